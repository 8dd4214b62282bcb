//! The commands of `docs/front-ends.md`, which turn CUDA, HIP and Rust into IR.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};

use crate::tools;

const DEVICE_ONLY: &str = "--cuda-device-only -nogpuinc -nogpulib -fdeclspec -w -g -S -emit-llvm";

/// It lacks only its input and `-o`. `level` is `-O0` or `-O2`.
pub fn command(front_end: &str, level: &str) -> Result<Command> {
    let language = match front_end {
        "cuda" => "-x cuda --cuda-gpu-arch=sm_80 --cuda-feature=+ptx80 --cuda-noopt-device-debug",
        "hip" => "-x hip --offload-arch=gfx1030",
        "hip-amd-spirv" => "-x hip --offload-arch=amdgcnspirv",
        "hip-spirv" => "-x hip --offload=spirv64",
        "rust" => {
            let mut rustc = tools::rustc();
            rustc.args("--target nvptx64-nvidia-cuda -Ctarget-cpu=sm_70 -g --edition 2024".split(' '));
            rustc.args(["--crate-type=lib", "--emit=llvm-bc", &level.replace("-O", "-Copt-level=")]);
            return Ok(rustc);
        }
        _ => bail!("`{front_end}` is no front end"),
    };
    let mut clang = tools::clang();
    clang.args(language.split(' ').chain(DEVICE_ONLY.split(' '))).arg(level);
    Ok(clang)
}

/// The one that a file goes through unless it names others. Rust's kernels lie in folders of that name.
pub fn usual_for(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()? {
        "cu" => Some("cuda"),
        "rs" if path.parent()?.ends_with("rust") => Some("rust"),
        _ => None,
    }
}
