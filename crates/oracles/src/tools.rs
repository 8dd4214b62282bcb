//! Where the tools are, and how they are run.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

/// The root of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new(".")).to_owned()
}

/// A path inside the folder that `scripts/oracles` fills.
pub fn installed(path: &str) -> PathBuf {
    env::var_os("THROUGHLINE_ORACLES").map_or_else(|| root().join(".oracles"), PathBuf::from).join(path)
}

/// The path of something that cargo has built beside the running test.
pub fn built(name: &str) -> PathBuf {
    let test = env::current_exe().unwrap_or_default();
    test.ancestors().nth(2).unwrap_or(&test).join(name)
}

pub fn throughline() -> Command {
    Command::new(built("throughline"))
}

pub fn spirv_tool(name: &str) -> Command {
    Command::new(installed("spirv-tools/bin").join(name))
}

pub fn clang() -> Command {
    Command::new(installed("clang/bin/clang-23"))
}

pub fn older_clang(version: u32) -> Command {
    Command::new(installed(&format!("clang-{version}/bin/clang-{version}")))
}

/// It has a `core` for NVIDIA's target, whose convention for kernels is not stable.
pub fn rustc() -> Command {
    let mut command = Command::new(installed("rust/bin/rustc"));
    // Cargo's path of libraries would lend it those of the compiler that built the tests.
    command.env("RUSTC_BOOTSTRAP", "1").env_remove("LD_LIBRARY_PATH");
    command
}

/// Runs a command, and returns its exit status, its output and its messages.
pub fn attempt(command: &mut Command) -> Result<(Option<i32>, String, String)> {
    let done = command
        .output()
        .with_context(|| format!("cannot start {:?}; `scripts/test` builds and installs it", command.get_program()))?;
    let [output, messages] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    Ok((done.status.code(), output, messages))
}

/// Runs a command that must succeed, and returns its output.
pub fn run(command: &mut Command) -> Result<String> {
    match attempt(command)? {
        (Some(0), output, _) => Ok(output),
        (status, output, messages) => bail!("{command:?} ended with {status:?}:\n{messages}{output}"),
    }
}
