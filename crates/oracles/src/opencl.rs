//! Runs kernels on a CPU OpenCL driver. That happens in a process of its own, so that a crash in the
//! driver fails one test, and so that what a kernel prints can be read.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::tools;

/// The side of the square RGBA float images.
pub const IMAGE_SIDE: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Buffer(Vec<u8>),
    Image(Vec<u8>),
    Value(Vec<u8>),
    /// Local memory of this many bytes.
    Local(usize),
}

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
    let (folder, mut command) = (tempfile::tempdir()?, Command::new(tools::built("run-opencl")));
    with_driver(&mut command).arg(module).args(["", kernel, &items.to_string()]);
    let file = |position: usize| folder.path().join(position.to_string());
    for (position, argument) in arguments.iter().enumerate() {
        let (kind, bytes) = match argument {
            Argument::Buffer(bytes) => ("buffer", bytes),
            Argument::Image(bytes) => ("image", bytes),
            Argument::Value(bytes) => ("value", bytes),
            Argument::Local(size) => ("local", &vec![0; *size]),
        };
        std::fs::write(file(position), bytes)?;
        command.arg(kind).arg(file(position));
    }
    let printed = tools::run(&mut command)?;
    for (position, argument) in arguments.iter_mut().enumerate() {
        if let Argument::Buffer(bytes) | Argument::Image(bytes) = argument {
            *bytes = std::fs::read(file(position))?;
        }
    }
    Ok(printed)
}
