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

/// How much debug info to write, and in which dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugInfo {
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
    Never,
    Always,
}

/// The settings of a compile. Start from the default, and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// By default, the module's triple decides.
    pub target: Option<Target>,
    /// By default, all that the input has, in the target's usual dialect.
    pub debug_info: Option<DebugInfo>,
    pub emit: Emit,
    /// Runs the passes of `-O1`. Otherwise only those that the target needs run.
    pub optimize: bool,
    /// The one entry point to compile. By default, all of them.
    pub entry: Option<String>,
    /// The size of a work-group, for kernels that do not state one.
    pub workgroup_size: Option<[u32; 3]>,
    /// Gives kernels on Vulkan and DXIL a hidden argument for the global offset, which is otherwise 0.
    pub global_offset: bool,
    /// The shader model for DXIL, such as `(6, 6)`. By default, the lowest that the code needs.
    pub shader_model: Option<(u8, u8)>,
    /// The highest version of SPIR-V for OpenCL, such as `(1, 2)`. The output has the lowest that
    /// the code needs in any case.
    pub spirv_version: Option<(u8, u8)>,
    /// The extensions that SPIR-V for OpenCL may use, as items such as `+SPV_KHR_bfloat16` and
    /// `-all`. The last item that applies decides. By default, none.
    pub spirv_extensions: Vec<String>,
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
    /// Fills [`Output::reflection`](crate::Output::reflection).
    pub reflect: bool,
    /// Fills [`Output::debug_report`](crate::Output::debug_report).
    pub debug_report: bool,
}
