//! Runs shaders on lavapipe, Mesa's Vulkan driver for the CPU, under Khronos's validation layer.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::driver::{self, Argument};
use crate::tools;

/// Where an [`Argument::Log`] is bound, in set 0.
pub const LOG_BINDING: u32 = 63;

/// The file that tells Vulkan's loader of lavapipe.
pub(crate) fn driver_manifest() -> PathBuf {
    tools::installed(&format!("vulkan/share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH))
}

/// Makes `command` find the driver, and has `run` start it. Any message of the validation layer is a failure.
pub fn with_driver(command: &mut Command, run: impl FnOnce(&mut Command) -> Result<String>) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let log = folder.path().join("validation");
    command
        .env("VK_DRIVER_FILES", driver_manifest())
        .env("LD_LIBRARY_PATH", std::env::join_paths(["vulkan/lib", "vulkan-layers/lib"].map(tools::installed))?)
        .env("VK_LAYER_PATH", tools::installed("vulkan-layers/share/vulkan/explicit_layer.d"))
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .env("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error,warn")
        .env("VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING", "false")
        .env("VK_KHRONOS_VALIDATION_LOG_FILENAME", &log);
    let result = run(command);
    let messages = std::fs::read_to_string(log);
    if let Ok(messages) = &messages {
        ensure!(messages.is_empty(), "Vulkan's validation layer finds fault:\n{messages}");
    }
    let printed = result?;
    messages.context("Vulkan's validation layer did not run; `scripts/oracles` installs it")?;
    Ok(printed.split_inclusive('\n').filter(|line| !line.starts_with("Validation Layer Info")).collect())
}

/// Where the reflection of a module is kept.
pub fn reflection_of(module: &Path) -> PathBuf {
    module.with_extension("json")
}

/// Runs `entry` as one work-group of `items`, and updates the buffers and images.
pub fn launch(module: &Path, entry: &str, items: u32, arguments: &mut [Argument]) -> Result<String> {
    let mut command = Command::new(tools::built("run-vulkan"));
    command.arg(module).arg(reflection_of(module)).args([entry, &items.to_string()]);
    with_driver(&mut command, |command| driver::run(command, arguments))
}
