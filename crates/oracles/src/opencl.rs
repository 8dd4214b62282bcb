//! Runs kernels on a CPU OpenCL driver.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use spirv::{ExecutionMode, Op};

use crate::binary::Binary;
use crate::driver::{self, Argument};
use crate::tools;

/// Makes `command`, or a program that it starts, find the driver.
pub fn with_driver(command: &mut Command) -> &mut Command {
    command
        .env("OPENCL_DYLIB_PATH", tools::installed("opencl/lib/libOpenCL.so.1"))
        .env("OCL_ICD_VENDORS", tools::installed("opencl/etc/OpenCL/vendors"))
        // The driver's vectoriser miscompiles some valid kernels.
        .env("CL_CONFIG_USE_VECTORIZER", "False")
}

/// Runs `kernel` as one work-group of `items`, and updates the buffers and images.
/// Returns what it printed.
pub fn launch(module: &Path, kernel: &str, items: u32, arguments: &mut [Argument]) -> Result<String> {
    let mut command = Command::new(tools::built("run-opencl"));

    with_driver(&mut command).arg(module).args(["", kernel, &items.to_string()]);
    // Its vectoriser is what gives it sub-groups of a chosen size.
    if Binary::read(module)?.all(Op::ExecutionMode).any(|mode| mode[1] == ExecutionMode::SubgroupSize as u32) {
        command.env_remove("CL_CONFIG_USE_VECTORIZER");
    }
    driver::run(&mut command, arguments)
}
