//! Shortens the command's start on Linux. Most kernels compile in a millisecond or two, and the
//! dynamic loader's work would be a good part of that.

fn main() {
    let is = |name: &str, wanted: &str| std::env::var(name).is_ok_and(|value| value == wanted);
    let is_static = std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // At a fixed address, the grammar's tables need no relocation.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // As `-static-libgcc` does for C: with the unwinder built in, libc is the only library to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
