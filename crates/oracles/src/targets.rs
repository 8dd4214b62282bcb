//! Compiling for each target, validating the result, and running the kernel `test(out, in)`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::binary::{Binary, to_bytes, to_words};
use crate::driver::Argument;
use crate::tools::{self, run};
use crate::{dxil, opencl, vulkan};

/// The length of `out` and of `in`.
pub const WORDS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    OpenCl,
    Vulkan,
    Dxil,
}

/// What a run of `test` left behind.
pub struct Outcome {
    pub out: Vec<u32>,
    pub printed: String,
}

/// The words of `in`.
pub fn input() -> Vec<u32> {
    (0..WORDS as u32).map(|index| 3 * index + 1).collect()
}

/// `out` and `in`.
pub fn buffers() -> [Argument; 2] {
    [vec![0; WORDS], input()].map(|words| Argument::Buffer(to_bytes(&words)))
}

impl Target {
    pub const ALL: &[Self] = &[Self::OpenCl, Self::Vulkan, Self::Dxil];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenCl => "opencl",
            Self::Vulkan => "vulkan",
            Self::Dxil => "dxil",
        }
    }

    /// What Clang compiles HLSL for.
    pub fn hlsl_triple(self) -> &'static str {
        match self {
            Self::OpenCl | Self::Vulkan => "spirv1.6-unknown-vulkan1.3-compute",
            Self::Dxil => "dxil-pc-shadermodel6.6-compute",
        }
    }

    /// The values of `--debug` that give full debug info.
    pub fn dialects(self) -> &'static [&'static str] {
        match self {
            Self::OpenCl => &["opencl", "nonsemantic"],
            Self::Vulkan | Self::Dxil => &["nonsemantic"],
        }
    }

    /// Compiles `source` into `output`, which the target's validator must accept.
    pub fn compile(self, source: &Path, flags: &[&str], output: PathBuf) -> Result<PathBuf> {
        self.compile_unchecked(source, flags, &output)?;
        self.validate(&output).map(|()| output)
    }

    /// Compiles `source` into `output`, with its reflection beside it.
    pub fn compile_unchecked(self, source: &Path, flags: &[&str], output: &Path) -> Result<()> {
        run(tools::throughline()
            .arg("compile")
            .arg(source)
            .args(["--target", self.name()])
            .args(flags)
            .arg("--reflect")
            .arg(vulkan::reflection_of(output))
            .arg("-o")
            .arg(output))
        .map(drop)
    }

    /// Asks the target's validator.
    pub fn validate(self, output: &Path) -> Result<()> {
        match self {
            Self::OpenCl => run(tools::spirv_tool("spirv-val").arg(output)).map(drop),
            Self::Vulkan => run(tools::spirv_tool("spirv-val")
                .args(["--target-env", "vulkan1.3", "--scalar-block-layout"])
                .arg(output))
            .map(drop),
            Self::Dxil => dxil::validate(output),
        }
    }

    /// Checks that two outputs differ only by the debug info in the first.
    pub fn check_same_code(self, described: &Path, plain: &Path) -> Result<()> {
        match self {
            Self::OpenCl | Self::Vulkan => Binary::read(described)?.check_adds_only_debug_info(&Binary::read(plain)?),
            Self::Dxil => dxil::check_same_code(described, plain),
        }
    }

    /// Runs `test` as one work-group of `items`.
    pub fn launch(self, module: &Path, items: u32) -> Result<Outcome> {
        let mut buffers = buffers();
        let printed = match self {
            Self::OpenCl => opencl::launch(module, "test", items, &mut buffers)?,
            Self::Vulkan => vulkan::launch(module, "test", items, &mut buffers)?,
            Self::Dxil => vulkan::launch(&dxil::for_vulkan(module)?, "main", items, &mut buffers)?,
        };
        let [Argument::Buffer(out), _] = &buffers else { bail!("`out` is a buffer") };
        Ok(Outcome { out: to_words(out), printed })
    }
}
