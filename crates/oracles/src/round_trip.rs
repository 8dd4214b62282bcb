//! Takes SPIR-V for OpenCL back to LLVM IR, and on to SPIR-V again.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::targets::Target;
use crate::tools;

/// Runs `llvm-spirv -r`, which must have nothing to warn of.
pub fn read_back(module: &Path, flags: &[&str], bitcode: PathBuf) -> Result<PathBuf> {
    let mut command = tools::throughline();
    let (status, _, messages) =
        tools::attempt(command.args(["llvm-spirv", "-r"]).args(flags).arg(module).arg("-o").arg(&bitcode))?;
    ensure!(status == Some(0) && messages.is_empty(), "{command:?} ended with {status:?}:\n{messages}");
    Ok(bitcode)
}

/// Asks LLVM's reader and verifier. Faulty debug info is only a warning to them, so any message is a failure.
pub fn check_with_llvm(mut clang: Command, modules: &[PathBuf]) -> Result<()> {
    let flags = ["-cc1", "-triple", "spir64", "-Wno-override-module", "-emit-llvm-only", "-disable-llvm-passes"];
    let (status, _, messages) = tools::attempt(clang.args(flags).args(["-x", "ir"]).args(modules))?;
    ensure!(status == Some(0) && messages.is_empty(), "LLVM says:\n{messages}");
    Ok(())
}

/// `modules` are one input in two dialects of debug info. Gives what comes of the first through OpenCL C's names in
/// bitcode, and of the second as the input of `compile`.
pub fn compile_again(modules: [&Path; 2], flags: &[&str], scratch: &Path) -> Result<[PathBuf; 2]> {
    let bitcode = [
        read_back(modules[0], &["--spirv-target-env=CL2.0"], scratch.join("opencl.bc"))?,
        read_back(modules[1], &["--spirv-target-env=SPV-IR"], scratch.join("friendly.bc"))?,
    ];
    check_with_llvm(tools::older_clang(16), &bitcode)?;
    check_with_llvm(tools::clang(), &bitcode)?;
    Ok([
        Target::OpenCl.compile(&bitcode[0], flags, scratch.join("from-bitcode")).context("after `llvm-spirv -r`")?,
        Target::OpenCl.compile(modules[1], flags, scratch.join("from-spirv")).context("with SPIR-V as input")?,
    ])
}
