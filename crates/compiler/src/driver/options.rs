//! What a caller can ask of a compile.

/// What to compile for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// SPIR-V for OpenCL.
    OpenCl,
    /// SPIR-V for Vulkan 1.3, with scalar block layout.
    Vulkan,
    /// A signed DXIL container for Direct3D 12.
    Dxil,
}

impl Target {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::OpenCl => "OpenCL",
            Self::Vulkan => "Vulkan",
            Self::Dxil => "DXIL",
        }
    }
}

/// How much debug info to write, and in which dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugInfo {
    /// None at all.
    None,
    /// Functions, scopes and lines, but no variables or types, in the target's usual dialect.
    Lines,
    /// `OpenCL.DebugInfo.100`
    OpenCl,
    /// `NonSemantic.Shader.DebugInfo.100`
    NonSemantic,
}

/// The form of the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// What a driver loads.
    #[default]
    Binary,
    /// SPIR-V as `spirv-dis --raw-id` prints it, or DXIL as LLVM text.
    Assembly,
    /// SPIR-V as `llvm-spirv -spirv-text` prints it.
    TranslatorText,
}

/// Whether an OpenCL driver may fuse float operations, such as a product and a sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contraction {
    /// Only in a kernel where every such operation has the flag `contract`.
    #[default]
    AsMarked,
    /// In no kernel.
    Never,
    /// In every kernel.
    Always,
}

/// A module for [`Options::link`].
#[derive(Clone)]
pub struct LinkedModule {
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
}

impl LinkedModule {
    /// `bytes` are LLVM text or bitcode, of any version. `name` is what messages call it.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

impl std::fmt::Debug for LinkedModule {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("LinkedModule").field("name", &self.name).finish_non_exhaustive()
    }
}

/// The settings of a compile. Start from the default, and set the fields that you need.
/// One that the target has no use for gives a warning.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The modules to join to the input before anything else, by LLVM's rules of linkage.
    pub link: Vec<LinkedModule>,
    /// By default, the module's triple decides.
    pub target: Option<Target>,
    /// By default, all that the input has, in the target's usual dialect.
    pub debug_info: Option<DebugInfo>,
    /// The binary, or text.
    pub emit: Emit,
    /// Runs the passes of `-O1`. Otherwise only those that the target needs run.
    pub optimize: bool,
    /// The one entry point to compile. By default, all of them.
    pub entry: Option<String>,
    /// The size of a work-group, for kernels that do not state one.
    pub workgroup_size: Option<[u32; 3]>,
    /// Gives kernels on Vulkan and DXIL a hidden argument for the global offset, which is otherwise 0.
    pub global_offset: bool,
    /// On Vulkan, makes a kernel's global pointers 64-bit device addresses, which buffers and structs can hold.
    pub buffer_addresses: bool,
    /// On Vulkan, makes `vload_half` and `vstore_half` work on the bits. That is slower, but it needs neither
    /// `shaderFloat16` nor `shaderDenormPreserveFloat16` of the device.
    pub portable_halves: bool,
    /// For DXIL, the size of each of a kernel's arguments in local memory, and then of the array that is sized at
    /// launch. A size that nothing needs is ignored.
    pub local_bytes: Vec<u32>,
    /// The lanes of a wavefront, 32 or 64, in code for AMD that does not name its chip.
    pub wavefront_size: Option<u32>,
    /// The shader model for DXIL, such as `(6, 6)`. By default, the lowest that the code needs.
    pub shader_model: Option<(u8, u8)>,
    /// The highest version of SPIR-V for OpenCL, such as `(1, 2)`. The output has the lowest that
    /// the code needs in any case.
    pub spirv_version: Option<(u8, u8)>,
    /// The extensions that SPIR-V for OpenCL may use, as items such as `+SPV_KHR_bfloat16` and
    /// `-all`. The last item that applies decides. By default, none.
    pub spirv_extensions: Vec<String>,
    /// For OpenCL, whether float operations may be fused.
    pub contraction: Contraction,
    /// For OpenCL, an LLVM intrinsic that has no lowering is left as an import, rather than an
    /// error, if its name starts with one of these.
    pub imported_intrinsics: Vec<String>,
    /// For OpenCL, keeps the attributes and metadata of functions in `NonSemantic.AuxData`.
    pub keep_auxiliary_data: bool,
    /// For OpenCL, keeps the source types of kernel arguments as strings.
    pub keep_argument_types: bool,
    /// Reads the files that the debug info names, and puts their text in the output.
    pub embed_source: bool,
    /// Makes one work-item print each change of these source variables. An item is `NAME`, `FUNCTION::NAME`, `all`,
    /// or `private` for all of the work-item's own. Items such as `FILE:LINE` leave only the changes on those lines.
    pub watch: Vec<String>,
    /// The global index of that work-item. By default, the first.
    pub watch_item: Option<[u32; 3]>,
    /// Makes the code report each read or write outside its object. Such a read gives 0, and such a write does nothing.
    pub check_bounds: bool,
    /// Makes the code report where it makes a NaN.
    pub check_nan: bool,
    /// Fills [`Output::reflection`](crate::Output::reflection).
    pub reflect: bool,
    /// Fills [`Output::debug_report`](crate::Output::debug_report).
    pub debug_report: bool,
}

/// An option is unknown, or its value makes no sense. The text says what was expected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidOption(String);

impl std::fmt::Display for InvalidOption {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "expected {}", self.0)
    }
}

impl std::error::Error for InvalidOption {}

fn one_of<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, InvalidOption> {
    let found = choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1);
    found.ok_or_else(|| InvalidOption(choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(" or ")))
}

fn version(text: &str, major: u8, highest_minor: u8) -> Result<(u8, u8), InvalidOption> {
    let found = (0..=highest_minor).find(|minor| text == format!("{major}.{minor}"));
    found.map(|minor| (major, minor)).ok_or_else(|| InvalidOption(format!("{major}.0 to {major}.{highest_minor}")))
}

fn workgroup_size(text: &str) -> Result<[u32; 3], InvalidOption> {
    let sizes: Option<Vec<u32>> =
        text.split(',').map(|size| size.trim().parse().ok().filter(|&size| size > 0)).collect();
    sizes
        .and_then(|sizes| sizes.try_into().ok())
        .ok_or_else(|| InvalidOption("three positive numbers, such as 64,1,1".to_owned()))
}

fn work_item(text: &str) -> Result<[u32; 3], InvalidOption> {
    let indexes = sizes(text).ok().and_then(|indexes| indexes.try_into().ok());
    indexes.ok_or_else(|| InvalidOption("three numbers, such as 5,0,0".to_owned()))
}

fn watched(item: &str) -> Result<String, InvalidOption> {
    let item = Some(item.trim()).filter(|item| !item.is_empty());
    item.map(str::to_owned).ok_or_else(|| InvalidOption("NAME, FUNCTION::NAME, FILE:LINE or all".to_owned()))
}

fn sizes(text: &str) -> Result<Vec<u32>, InvalidOption> {
    let sizes: Result<Vec<u32>, _> = text.split(',').map(|size| size.trim().parse()).collect();
    sizes.map_err(|_| InvalidOption("sizes in bytes, such as 1024,256".to_owned()))
}

fn extension(item: &str) -> Result<String, InvalidOption> {
    match item.strip_prefix(['+', '-']) {
        Some(name) if name == "all" || name.starts_with("SPV_") => Ok(item.to_owned()),
        _ => Err(InvalidOption("+ or -, then `all` or a name such as SPV_KHR_bfloat16".to_owned())),
    }
}

impl Options {
    /// Sets an option from text, by the name and the value that the command's flag has.
    /// A flag without a value takes `true` or `false`. On an error, nothing changes. The fields that only
    /// `llvm-spirv` has flags for go by their own names, such as `imported-intrinsics`.
    ///
    /// ```
    /// let mut options = throughline::Options::default();
    /// options.set("workgroup-size", "8,8,1")?;
    /// assert_eq!(options.workgroup_size, Some([8, 8, 1]));
    /// assert!(options.set("target", "metal").is_err());
    /// # Ok::<(), throughline::InvalidOption>(())
    /// ```
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), InvalidOption> {
        let switch = || one_of(value, &[("true", true), ("false", false)]);
        let targets = [("opencl", Target::OpenCl), ("vulkan", Target::Vulkan), ("dxil", Target::Dxil)];
        let levels = [
            ("none", DebugInfo::None),
            ("lines", DebugInfo::Lines),
            ("opencl", DebugInfo::OpenCl),
            ("nonsemantic", DebugInfo::NonSemantic),
        ];
        match name {
            "target" => self.target = Some(one_of(value, &targets)?),
            "debug" => self.debug_info = Some(one_of(value, &levels)?),
            "emit" => self.emit = one_of(value, &[("binary", Emit::Binary), ("asm", Emit::Assembly)])?,
            "O" => self.optimize = one_of(value, &[("0", false), ("1", true)])?,
            "entry" => self.entry = Some(value.to_owned()),
            "workgroup-size" => self.workgroup_size = Some(workgroup_size(value)?),
            "shader-model" => self.shader_model = Some(version(value, 6, 8)?),
            "spirv-version" => self.spirv_version = Some(version(value, 1, 6)?),
            "spirv-ext" => {
                self.spirv_extensions.append(&mut value.split(',').map(extension).collect::<Result<_, _>>()?)
            }
            "watch" => self.watch.append(&mut value.split(',').map(watched).collect::<Result<_, _>>()?),
            "watch-item" => self.watch_item = Some(work_item(value)?),
            "check" => {
                let check = |item| one_of(item, &[("bounds", "bounds"), ("nan", "nan")]);
                let checks: Vec<&str> = value.split(',').map(check).collect::<Result<_, _>>()?;
                self.check_bounds |= checks.contains(&"bounds");
                self.check_nan |= checks.contains(&"nan");
            }
            "local-bytes" => self.local_bytes = sizes(value)?,
            "wavefront-size" => self.wavefront_size = Some(one_of(value, &[("32", 32), ("64", 64)])?),
            "contraction" => {
                let modes = [("on", Contraction::AsMarked), ("off", Contraction::Never), ("fast", Contraction::Always)];
                self.contraction = one_of(value, &modes)?;
            }
            "imported-intrinsics" => self.imported_intrinsics.extend(value.split(',').map(str::to_owned)),
            "keep-auxiliary-data" => self.keep_auxiliary_data = switch()?,
            "keep-argument-types" => self.keep_argument_types = switch()?,
            "global-offset" => self.global_offset = switch()?,
            "buffer-addresses" => self.buffer_addresses = switch()?,
            "portable-halves" => self.portable_halves = switch()?,
            "embed-source" => self.embed_source = switch()?,
            "reflect" => self.reflect = switch()?,
            "debug-report" => self.debug_report = switch()?,
            _ => return Err(InvalidOption("the name of an option".to_owned())),
        }
        Ok(())
    }
}
