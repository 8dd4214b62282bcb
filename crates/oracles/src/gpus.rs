//! The compilers of two GPU drivers, which work without their GPUs: AMD's for Vulkan, and Intel's for OpenCL.
//! They show what a driver for the CPU forgives.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tools::{self, attempt, installed, run};
use crate::vulkan::reflection_of;

const LIBRARIES: &str = "gpu/usr/lib/x86_64-linux-gnu";

/// What RADV prints of an entry point for a Radeon RX 6800, with this word in `RADV_DEBUG`.
fn amd_report(module: &Path, entry: &str, subject: &str) -> Result<String> {
    let mut command = Command::new(tools::built("build-vulkan"));
    command.arg(module).arg(reflection_of(module)).arg(entry);
    command.env("LD_LIBRARY_PATH", std::env::join_paths([installed(LIBRARIES), installed("vulkan/lib")])?);
    command.env("VK_DRIVER_FILES", installed("gpu/radv.json"));
    command.env("RADV_FORCE_FAMILY", "navi21").env("RADV_DEBUG", format!("{subject},nocache"));
    let (status, _, listing) = attempt(&mut command)?;
    ensure!(status == Some(0), "AMD's compiler ended with {status:?}:\n{listing}");
    Ok(listing)
}

/// The cycles for which one wave keeps a unit busy, by the compiler's own estimate.
pub fn amd_cycles(module: &Path, entry: &str) -> Result<u32> {
    let report = amd_report(module, entry, "shaderstats")?;
    let cycles = report.lines().find_map(|line| line.strip_prefix("Inverse Throughput: "));
    Ok(cycles.with_context(|| format!("there is no estimate in:\n{report}"))?.parse()?)
}

/// The machine code that RADV makes of an entry point.
pub fn amd_assembly(module: &Path, entry: &str) -> Result<String> {
    let listing = amd_report(module, entry, "shaders")?;
    Ok(listing
        .rsplit_once("\nBB0:\n")
        .with_context(|| format!("there is no machine code in:\n{listing}"))?
        .1
        .to_owned())
}

/// What Intel's compiler tells its runtime about the kernels of a module, for Tiger Lake. It is YAML.
pub fn intel_kernel_info(module: &Path) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let ocloc = || {
        let mut command = Command::new(installed("gpu/usr/bin/ocloc"));
        command.env("LD_LIBRARY_PATH", installed(LIBRARIES)).current_dir(folder.path());
        command
    };
    let flags =
        ["-spirv_input", "-device", "tgllp", "--format", "zebin", "-output", "kernels", "-output_no_suffix", "-q"];
    run(ocloc().args(["compile", "-file"]).arg(module).args(flags))?;
    // The binary is an ELF file, with that text as one of its sections.
    let binary = fs::read(folder.path().join("kernels"))?;
    let text = String::from_utf8_lossy(&binary);
    let info = text.split_once("\nkernels:").and_then(|(_, rest)| rest.split("\n...").next());
    Ok(info.context("Intel's compiler describes no kernels")?.to_owned())
}
