//! `throughline llvm-spirv`: the command line of the Khronos translator, in its forward direction.
//! A flag is either honoured or refused.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use clap::{ArgAction, CommandFactory, Parser, ValueEnum};
use throughline::{Contraction, DebugInfo, Emit, Options, Target};

use crate::files::{self, Failure, Input};
use crate::outputs::{self, Guard};
use crate::settings;

pub const NAME: &str = "llvm-spirv";

#[derive(Clone, Copy, ValueEnum)]
enum DebugVersion {
    /// OpenCL.DebugInfo.100
    #[value(name = "ocl-100")]
    OpenCl,
    /// The same as ocl-100, since validators reject the older set
    Legacy,
    /// NonSemantic.Shader.DebugInfo.100
    #[value(name = "nonsemantic-shader-100")]
    NonSemantic,
    /// The same as nonsemantic-shader-100, since validators reject what 200 adds
    #[value(name = "nonsemantic-shader-200")]
    NonSemanticExtended,
}

#[derive(Clone, Copy, ValueEnum)]
enum ContractionMode {
    /// Fuse only in kernels whose operations all allow it
    On,
    /// Never fuse
    Off,
    /// Fuse in every kernel
    Fast,
}

/// A flag that LLVM's tools also take as `--flag=false`.
fn switch(argument: clap::Arg) -> clap::Arg {
    if !matches!(argument.get_action(), ArgAction::SetTrue) {
        return argument;
    }
    let optional_value = argument.action(ArgAction::Set).num_args(0..=1).require_equals(true).value_name("BOOL");
    optional_value
        .value_parser(BoolishValueParser::new())
        .default_value("false")
        .default_missing_value("true")
        .hide_default_value(true)
        .hide_possible_values(true)
}

/// Translates LLVM bitcode or text to SPIR-V. Flags take one dash or two.
#[derive(Parser)]
#[command(name = NAME, version = concat!("(throughline) ", env!("CARGO_PKG_VERSION")), args_override_self = true, mut_args = switch)]
struct Arguments {
    /// LLVM bitcode or text
    #[arg(value_name = "IN", default_value = files::STANDARD_STREAM)]
    input: PathBuf,
    /// Where to write [default: the input with .spv, or .spt for text]
    #[arg(short, value_name = "OUT", allow_hyphen_values = true)]
    output: Option<PathBuf>,
    /// Write the translator's own text format
    #[arg(long)]
    spirv_text: bool,
    /// Write what `spirv-dis --raw-id` prints
    #[arg(long, conflicts_with = "spirv_text")]
    spirv_tools_dis: bool,
    /// The highest SPIR-V version to use
    #[arg(long, value_name = "1.N", value_parser = settings::checked("spirv-version"))]
    spirv_max_version: Option<String>,
    /// Allow (+) or forbid (-) extensions, by name or `all`
    #[arg(long, value_name = "+NAME,-NAME", allow_hyphen_values = true, value_parser = settings::checked("spirv-ext"))]
    spirv_ext: Vec<String>,
    /// The dialect of the debug info
    #[arg(long, value_name = "NAME", default_value = "ocl-100")]
    spirv_debug_info_version: DebugVersion,
    /// Whether float operations may be fused
    #[arg(long, value_name = "MODE", default_value = "on")]
    spirv_fp_contract: ContractionMode,
    /// Leave intrinsics without a lowering as imports: all, or those that start with a prefix
    #[arg(long, value_name = "PREFIXES", num_args = 0..=1, require_equals = true, value_delimiter = ',', default_missing_value = "")]
    spirv_allow_unknown_intrinsics: Vec<String>,
    /// Promote variables to values first, with the passes of -O1
    #[arg(long)]
    spirv_mem2reg: bool,
    /// Keep the attributes and metadata of functions in NonSemantic.AuxData
    #[arg(long)]
    spirv_preserve_auxdata: bool,
    /// Keep the source types of kernel arguments as strings
    #[arg(long)]
    preserve_ocl_kernel_arg_type_metadata_through_string: bool,
    /// Always so: constant expressions in code become instructions
    #[arg(long)]
    spirv_lower_const_expr: bool,
    /// Always so: kernel arguments keep their names
    #[arg(long)]
    spirv_gen_kernel_arg_name_md: bool,
    /// Always so: llvm.fmuladd becomes mad
    #[arg(long)]
    spirv_replace_fmuladd_with_ocl_mad: bool,
    /// Permits debug operations that validators reject. None is written: such a value is unavailable
    #[arg(long)]
    spirv_allow_extra_diexpressions: bool,
    /// Not supported: the reverse direction
    #[arg(short)]
    r: bool,
}

/// Gives a long flag with one dash its second one.
fn with_two_dashes(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut command = Arguments::command();
    command.build();
    let is_long = |text: &str| command.get_arguments().any(|known| known.get_long() == text.split('=').next());
    let mut is_value = false;
    let fix = |argument: OsString| {
        let text = argument.to_str().unwrap_or_default();
        let follows_flag = std::mem::replace(&mut is_value, matches!(text, "-o" | "--o"));
        match text.strip_prefix('-') {
            Some(rest) if !follows_flag && (is_long(rest) || rest.starts_with("spirv-")) => format!("-{text}").into(),
            Some(rest @ ("-o" | "-r")) if !follows_flag => rest.into(),
            Some(rest) if !follows_flag && rest.starts_with("-o=") => rest.into(),
            _ => argument,
        }
    };
    std::iter::once(NAME.into()).chain(arguments.map(fix)).collect()
}

/// Whether the program was started as `llvm-spirv` or `llvm-spirv-19`.
pub fn is_own_name(program: &Path) -> bool {
    let suffix = program.file_stem().and_then(|stem| stem.to_str()?.strip_prefix(NAME));
    suffix.is_some_and(|suffix| {
        suffix.is_empty() || suffix.strip_prefix('-').is_some_and(|version| version.parse::<u32>().is_ok())
    })
}

/// Runs the command with the arguments after its name.
pub fn run(arguments: impl Iterator<Item = OsString>) -> Result<(), Failure> {
    let arguments = Arguments::parse_from(with_two_dashes(arguments));
    if arguments.r {
        return Err(Failure::new("-r, the translation from SPIR-V to LLVM IR, is not supported"));
    }
    let input = Input::read(&arguments.input)?;
    let output = throughline::compile(&input.bytes, &arguments.options()).map_err(|error| input.failure(&error))?;
    input.warn(&output.warnings);
    let beside_input = match arguments.input.to_str() {
        Some(files::STANDARD_STREAM) => arguments.input.clone(),
        _ => arguments.input.with_extension(if arguments.spirv_text { "spt" } else { "spv" }),
    };
    match &arguments.output {
        // As with the translator, that may be the input.
        Some(path) => outputs::write(path, &output.bytes),
        None => Guard::new([&arguments.input]).write_all(&[(&beside_input, &output.bytes)]),
    }
}

impl Arguments {
    fn options(&self) -> Options {
        let version = self.spirv_max_version.iter().map(|version| ("spirv-version", version));
        let mut options = settings::options(version.chain(self.spirv_ext.iter().map(|items| ("spirv-ext", items))));
        options.target = Some(Target::OpenCl);
        options.emit = match (self.spirv_text, self.spirv_tools_dis) {
            (true, _) => Emit::TranslatorText,
            (_, true) => Emit::Assembly,
            _ => Emit::Binary,
        };
        options.debug_info = Some(match self.spirv_debug_info_version {
            DebugVersion::OpenCl | DebugVersion::Legacy => DebugInfo::OpenCl,
            DebugVersion::NonSemantic | DebugVersion::NonSemanticExtended => DebugInfo::NonSemantic,
        });
        options.contraction = match self.spirv_fp_contract {
            ContractionMode::On => Contraction::AsMarked,
            ContractionMode::Off => Contraction::Never,
            ContractionMode::Fast => Contraction::Always,
        };
        options.optimize = self.spirv_mem2reg;
        options.imported_intrinsics.clone_from(&self.spirv_allow_unknown_intrinsics);
        options.keep_auxiliary_data = self.spirv_preserve_auxdata;
        options.keep_argument_types = self.preserve_ocl_kernel_arg_type_metadata_through_string;
        options
    }
}
