//! The flags that `compile` and `explain` share. The library reads their values.

use std::path::PathBuf;

use throughline::{InvalidOption, LinkedModule, Options};

use crate::files::{Failure, Input};

/// A parser for clap that accepts what the option `name` does.
pub fn checked(name: &'static str) -> impl Fn(&str) -> Result<String, InvalidOption> + Clone {
    move |value| Options::default().set(name, value).map(|()| value.to_owned())
}

/// The options with these values, which [`checked`] has accepted.
pub fn options<'a>(values: impl IntoIterator<Item = (&'a str, &'a String)>) -> Options {
    let mut options = Options::default();
    for (name, value) in values {
        options.set(name, value).expect("the value has been checked");
    }
    options
}

const TARGETS: [&str; 3] = ["opencl", "vulkan", "dxil"];
const DEBUG_INFO: [&str; 4] = ["none", "lines", "opencl", "nonsemantic"];

#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct Settings {
    /// Join this module to the input first; may be repeated
    #[arg(long, value_name = "FILE")]
    pub link: Vec<PathBuf>,
    /// What to compile for [default: from the module's triple]
    #[arg(long, value_parser = TARGETS)]
    target: Option<String>,
    /// The debug info to write: none, only functions and lines, OpenCL.DebugInfo.100 or
    /// NonSemantic.Shader.DebugInfo.100 [default: what the input has, in the target's dialect]
    #[arg(long, value_parser = DEBUG_INFO)]
    debug: Option<String>,
    /// 0 runs only what the target needs; 1 also inlines and simplifies [default: 0]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = checked("O"), overrides_with = "level")]
    level: Option<String>,
    /// Compile only this kernel or shader
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// The work-group size of kernels that do not state one
    #[arg(long, value_name = "X,Y,Z", value_parser = checked("workgroup-size"))]
    workgroup_size: Option<String>,
    /// Pass the global offset as a hidden argument, on Vulkan and DXIL
    #[arg(long)]
    global_offset: bool,
    /// Make global pointers 64-bit device addresses, on Vulkan
    #[arg(long)]
    buffer_addresses: bool,
    /// Convert for vload_half and vstore_half in integers, for a Vulkan device that has no exact conversion
    #[arg(long)]
    portable_halves: bool,
    /// For DXIL, the size of each local argument, then of the shared array that is sized at launch
    #[arg(long, value_name = "N[,N...]", value_parser = checked("local-bytes"))]
    local_bytes: Option<String>,
    /// The lanes of a wavefront in code for AMD that does not name its chip
    #[arg(long, value_name = "32|64", value_parser = checked("wavefront-size"))]
    wavefront_size: Option<String>,
    /// Print each change of these source variables in one work-item: NAME, FUNCTION::NAME, `all`, or `private` for
    /// the work-item's own. FILE:LINE leaves only the changes on that line
    #[arg(long, value_name = "NAME[,NAME...]", value_parser = checked("watch"))]
    watch: Vec<String>,
    /// The global index of the work-item to watch [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = checked("watch-item"))]
    watch_item: Option<String>,
    /// Report these faults at run time: accesses out of bounds, and where a NaN is made
    #[arg(long, value_name = "bounds,nan", value_parser = checked("check"))]
    check: Vec<String>,
    /// Put the text of the source files in the debug info
    #[arg(long)]
    embed_source: bool,
    /// The shader model for DXIL, 6.0 to 6.8 [default: the lowest that the code needs]
    #[arg(long, value_name = "6.N", value_parser = checked("shader-model"))]
    shader_model: Option<String>,
    /// The highest SPIR-V version for OpenCL, 1.0 to 1.6
    #[arg(long, value_name = "1.N", value_parser = checked("spirv-version"))]
    spirv_version: Option<String>,
    /// Allow (+) or forbid (-) SPIR-V extensions for OpenCL, by name or `all`
    #[arg(long, value_name = "+NAME,-NAME", allow_hyphen_values = true, value_parser = checked("spirv-ext"))]
    spirv_ext: Vec<String>,
}

impl Settings {
    /// Takes one of the commonest flags, with its value from `rest`. `None` for any other, and for any fault.
    pub(crate) fn take_usual<'a>(&mut self, flag: &'a str, rest: &mut impl Iterator<Item = &'a str>) -> Option<()> {
        let (place, value) = match flag {
            "--target" => (&mut self.target, rest.next().filter(|value| TARGETS.contains(value))?),
            "--debug" => (&mut self.debug, rest.next().filter(|value| DEBUG_INFO.contains(value))?),
            "-O0" | "-O1" => (&mut self.level, &flag[2..]),
            _ => return None,
        };
        place.replace(value.to_owned()).is_none().then_some(())
    }

    /// Reads the modules to link, too.
    pub fn options(&self) -> Result<Options, Failure> {
        let given = [
            ("target", self.target.as_slice()),
            ("debug", self.debug.as_slice()),
            ("O", self.level.as_slice()),
            ("entry", self.entry.as_slice()),
            ("workgroup-size", self.workgroup_size.as_slice()),
            ("local-bytes", self.local_bytes.as_slice()),
            ("wavefront-size", self.wavefront_size.as_slice()),
            ("shader-model", self.shader_model.as_slice()),
            ("spirv-version", self.spirv_version.as_slice()),
            ("spirv-ext", &self.spirv_ext),
            ("watch", &self.watch),
            ("watch-item", self.watch_item.as_slice()),
            ("check", &self.check),
        ];
        let mut options =
            options(given.into_iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value))));
        options.global_offset = self.global_offset;
        options.buffer_addresses = self.buffer_addresses;
        options.portable_halves = self.portable_halves;
        options.embed_source = self.embed_source;
        for path in &self.link {
            let Input { name, bytes } = Input::read(path)?;
            options.link.push(LinkedModule::new(name, bytes.to_vec()));
        }
        Ok(options)
    }
}
