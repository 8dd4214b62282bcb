//! Shortens the start of the release command on Linux. Most kernels compile in a millisecond or two, and
//! loading the program would take as long again.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=order.ld");
    println!("cargo::rerun-if-env-changed=THROUGHLINE_SHARED_LIBC");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    if variable("PROFILE") != "release" || !variable("TARGET").ends_with("-linux-gnu") {
        return Ok(());
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    // At a fixed address, the grammar's tables need no relocation.
    let mut savings = vec![vec!["-no-pie".to_owned()]];
    // With the usual functions side by side, there are fewer pages to map.
    savings.push(vec![format!("-T{}/order.ld", variable("CARGO_MANIFEST_DIR"))]);
    if env::var_os("THROUGHLINE_SHARED_LIBC").is_none() {
        savings.push(static_libc(&folder)?);
    }
    let mut arguments = Vec::new();
    for saving in savings {
        if gives_working_program(&[&arguments[..], &saving].concat(), &folder) == Some(true) {
            arguments.extend(saving);
        }
    }
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}

/// Does for one program what `crt-static` does for a whole build, where it would rule out the C API's library.
/// Linker scripts take the place of the shared libraries that `std` names.
fn static_libc(folder: &Path) -> io::Result<Vec<String>> {
    for (name, archives) in [("c", "-l:libc.a -lgcc -lgcc_eh"), ("m", "-l:libm.a"), ("gcc_s", "-lgcc_eh")] {
        fs::write(folder.join(format!("lib{name}.so")), format!("GROUP({archives})"))?;
    }
    Ok(vec!["-static".to_owned(), format!("-L{}", folder.display())])
}

/// Not every system has a static libc, and mold and gold do not take `order.ld`.
fn gives_working_program(arguments: &[String], folder: &Path) -> Option<bool> {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    fs::write(&source, "fn main() { std::thread::spawn(|| panic!()).join().unwrap_err(); }").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(source).arg("-o").arg(&program).args(["--target", &env::var("TARGET").ok()?]);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    Some(rustc.output().ok()?.status.success() && Command::new(program).output().ok()?.status.success())
}
