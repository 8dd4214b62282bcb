//! Compiling for each target, validating the result, and running the kernel `test(out, in)`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::binary::{Binary, to_bytes, to_words};
use crate::opencl::{self, Argument};
use crate::tools::{self, run};

/// The length of `out` and of `in`.
pub const WORDS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    OpenCl,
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

impl Target {
    pub const ALL: &[Self] = &[Self::OpenCl];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenCl => "opencl",
        }
    }

    /// The values of `--debug` that give full debug info.
    pub fn dialects(self) -> &'static [&'static str] {
        match self {
            Self::OpenCl => &["opencl", "nonsemantic"],
        }
    }

    /// Compiles `source` into `output`, which the target's validator must accept.
    pub fn compile(self, source: &Path, flags: &[&str], output: PathBuf) -> Result<PathBuf> {
        run(tools::throughline()
            .arg("compile")
            .arg(source)
            .args(["--target", self.name()])
            .args(flags)
            .arg("-o")
            .arg(&output))?;
        match self {
            Self::OpenCl => run(tools::spirv_tool("spirv-val").arg(&output))?,
        };
        Ok(output)
    }

    /// Checks that two outputs differ only by the debug info in the first.
    pub fn check_same_code(self, described: &Path, plain: &Path) -> Result<()> {
        match self {
            Self::OpenCl => Binary::read(described)?.check_adds_only_debug_info(&Binary::read(plain)?),
        }
    }

    /// Runs `test` as one work-group of `items`.
    pub fn launch(self, module: &Path, items: u32) -> Result<Outcome> {
        let mut buffers = [vec![0; WORDS], input()].map(|words| Argument::Buffer(to_bytes(&words)));
        let printed = match self {
            Self::OpenCl => opencl::launch(module, "test", items, &mut buffers)?,
        };
        let [Argument::Buffer(out), _] = &buffers else { bail!("`out` is a buffer") };
        Ok(Outcome { out: to_words(out), printed })
    }
}
