//! Runs shaders on lavapipe, Mesa's Vulkan driver for the CPU.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::driver::{self, Argument};
use crate::tools;

/// Where an [`Argument::Log`] is bound, in set 0.
pub const LOG_BINDING: u32 = 63;

/// Makes `command` find the driver.
pub fn with_driver(command: &mut Command) -> &mut Command {
    let manifest = format!("vulkan/share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
    command.env("VK_DRIVER_FILES", tools::installed(&manifest)).env("LD_LIBRARY_PATH", tools::installed("vulkan/lib"))
}

/// Where the reflection of a module is kept.
pub fn reflection_of(module: &Path) -> PathBuf {
    module.with_extension("json")
}

/// Runs `entry` as one work-group of `items`, and updates the buffers and images.
pub fn launch(module: &Path, entry: &str, items: u32, arguments: &mut [Argument]) -> Result<String> {
    let mut command = Command::new(tools::built("run-vulkan"));
    with_driver(&mut command).arg(module).arg(reflection_of(module)).args([entry, &items.to_string()]);
    driver::run(&mut command, arguments)
}
