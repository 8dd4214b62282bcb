//! The flags that `compile` and `explain` share.

use clap::ValueEnum;
use throughline::{DebugInfo, Options, Target};

#[derive(Clone, Copy, ValueEnum)]
enum TargetName {
    Opencl,
    Vulkan,
    Dxil,
}

#[derive(Clone, Copy, ValueEnum)]
enum DebugName {
    /// No debug info
    None,
    /// Functions and lines, without variables
    Lines,
    /// OpenCL.DebugInfo.100
    Opencl,
    /// NonSemantic.Shader.DebugInfo.100
    Nonsemantic,
}

#[derive(clap::Args)]
pub struct Settings {
    /// What to compile for [default: from the module's triple]
    #[arg(long)]
    target: Option<TargetName>,
    /// The debug info to write [default: what the input has, in the target's dialect]
    #[arg(long)]
    debug: Option<DebugName>,
    /// 0 runs only what the target needs; 1 also inlines and simplifies
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 0, value_parser = clap::value_parser!(u8).range(0..=1), overrides_with = "level")]
    level: u8,
    /// Compile only this kernel or shader
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// The work-group size of kernels that do not state one
    #[arg(long, value_name = "X,Y,Z", value_parser = workgroup_size)]
    workgroup_size: Option<[u32; 3]>,
    /// Pass the global offset as a hidden argument, on Vulkan and DXIL
    #[arg(long)]
    global_offset: bool,
    /// Put the text of the source files in the debug info
    #[arg(long)]
    embed_source: bool,
    /// The shader model for DXIL, 6.0 to 6.8 [default: the lowest that the code needs]
    #[arg(long, value_name = "6.N", value_parser = |text: &str| version(text, 6, 8))]
    shader_model: Option<(u8, u8)>,
    /// The highest SPIR-V version for OpenCL, 1.0 to 1.6
    #[arg(long, value_name = "1.N", value_parser = spirv_version)]
    spirv_version: Option<(u8, u8)>,
    /// Allow (+) or forbid (-) SPIR-V extensions for OpenCL, by name or `all`
    #[arg(long, value_name = "+NAME,-NAME", value_delimiter = ',', allow_hyphen_values = true, value_parser = extension)]
    spirv_ext: Vec<String>,
}

fn workgroup_size(text: &str) -> Result<[u32; 3], String> {
    let sizes: Option<Vec<u32>> =
        text.split(',').map(|size| size.trim().parse().ok().filter(|&size| size > 0)).collect();
    sizes
        .and_then(|sizes| sizes.try_into().ok())
        .ok_or_else(|| "expected three positive numbers, such as 64,1,1".to_owned())
}

fn version(text: &str, major: u8, highest_minor: u8) -> Result<(u8, u8), String> {
    let found = (0..=highest_minor).find(|minor| text == format!("{major}.{minor}"));
    found.map(|minor| (major, minor)).ok_or_else(|| format!("expected {major}.0 to {major}.{highest_minor}"))
}

pub fn spirv_version(text: &str) -> Result<(u8, u8), String> {
    version(text, 1, 6)
}

pub fn extension(item: &str) -> Result<String, String> {
    match item.strip_prefix(['+', '-']) {
        Some(name) if name == "all" || name.starts_with("SPV_") => Ok(item.to_owned()),
        _ => Err("expected + or -, then `all` or a name such as SPV_KHR_bfloat16".to_owned()),
    }
}

impl Settings {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.target = self.target.map(|target| match target {
            TargetName::Opencl => Target::OpenCl,
            TargetName::Vulkan => Target::Vulkan,
            TargetName::Dxil => Target::Dxil,
        });
        options.debug_info = self.debug.map(|debug| match debug {
            DebugName::None => DebugInfo::None,
            DebugName::Lines => DebugInfo::Lines,
            DebugName::Opencl => DebugInfo::OpenCl,
            DebugName::Nonsemantic => DebugInfo::NonSemantic,
        });
        options.optimize = self.level > 0;
        options.entry.clone_from(&self.entry);
        options.workgroup_size = self.workgroup_size;
        options.global_offset = self.global_offset;
        options.embed_source = self.embed_source;
        options.shader_model = self.shader_model;
        options.spirv_version = self.spirv_version;
        options.spirv_extensions.clone_from(&self.spirv_ext);
        options
    }
}
