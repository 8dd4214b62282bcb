//! Shortens the command's start on Linux. Most kernels compile in a millisecond or two, and loading the
//! program would be a good part of that.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    let is = |name: &str, wanted: &str| env::var(name).is_ok_and(|value| value == wanted);
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // At a fixed address, the grammar's tables need no relocation.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // As `-static-libgcc` does for C: with the unwinder built in, libc is the only library to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
        // With the usual functions side by side, there are fewer pages to map.
        let order = format!("-T{}/order.ld", env::var("CARGO_MANIFEST_DIR").unwrap_or_default());
        if is("PROFILE", "release") && links_with(&order) == Some(true) {
            println!("cargo::rustc-link-arg-bins={order}");
        }
    }
    println!("cargo::rerun-if-changed=order.ld");
}

/// Whether this build's linker takes `argument`. LLD and GNU ld take a script with `INSERT`; mold and gold do not.
fn links_with(argument: &str) -> Option<bool> {
    let folder = PathBuf::from(env::var_os("OUT_DIR")?);
    std::fs::write(folder.join("probe.rs"), "fn main() {}").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(folder.join("probe.rs")).arg("--out-dir").arg(&folder).args(["--target", &env::var("TARGET").ok()?]);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Some(rustc.arg(format!("-Clink-arg={argument}")).output().ok()?.status.success())
}
