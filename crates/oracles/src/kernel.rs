//! Source text that a test holds itself, and what Clang makes of it.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;
use tempfile::TempDir;

use crate::driver::Argument;
use crate::targets::Target;
use crate::tools::{self, run};
use crate::vulkan::reflection_of;
use crate::{dxil, front_ends, opencl, vulkan};

pub struct Kernel {
    folder: TempDir,
    pub source: PathBuf,
    pub bitcode: PathBuf,
}

impl Kernel {
    /// OpenCL C 1.2, unless `flags` say otherwise.
    pub fn new(source: &str, flags: &str) -> Result<Self> {
        Self::through_clang(
            "kernel.cl",
            source,
            &format!("--target=spir64 -cl-std=CL1.2 -cl-kernel-arg-info -g -c -emit-llvm {flags}"),
        )
    }

    pub fn hlsl(source: &str, target: Target, flags: &str) -> Result<Self> {
        let triple = target.hlsl_triple();
        let flags = format!("-cc1 -triple {triple} -x hlsl -hlsl-entry main -emit-llvm-bc -O2 {flags}");
        Self::through_clang("shader.hlsl", source, &flags)
    }

    pub fn cuda(source: &str) -> Result<Self> {
        Self::through(&mut front_ends::command("cuda", "-O2")?, "kernel.cu", source)
    }

    fn through_clang(name: &str, text: &str, flags: &str) -> Result<Self> {
        Self::through(tools::clang().args(flags.split_whitespace()), name, text)
    }

    fn through(front_end: &mut Command, name: &str, text: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let source = folder.path().join(name);
        let bitcode = folder.path().join("kernel.bc");
        std::fs::write(&source, text)?;
        run(front_end.arg(&source).arg("-o").arg(&bitcode))?;
        Ok(Self { folder, source, bitcode })
    }

    /// A valid module, with its reflection beside it.
    pub fn compile(&self, target: Target, flags: &[&str]) -> Result<PathBuf> {
        target.compile(&self.bitcode, flags, self.folder.path().join(target.name()))
    }

    /// Runs the kernel `test` as one work-group of `items`, and updates the buffers and images.
    pub fn launch(&self, target: Target, items: u32, arguments: &mut [Argument]) -> Result<String> {
        match target {
            Target::OpenCl => opencl::launch(&self.compile(target, &[])?, "test", items, arguments),
            // lavapipe does not promise to keep subnormal halves.
            Target::Vulkan => vulkan::launch(&self.compile(target, &["--portable-halves"])?, "test", items, arguments),
            Target::Dxil => {
                let container = self.compile(target, &["--workgroup-size", &format!("{items},1,1")])?;
                vulkan::launch(&dxil::for_vulkan(&container)?, "main", items, arguments)
            }
        }
    }

    pub fn reflect(&self, target: Target, flags: &[&str]) -> Result<Value> {
        Ok(serde_json::from_slice(&std::fs::read(reflection_of(&self.compile(target, flags)?))?)?)
    }
}
