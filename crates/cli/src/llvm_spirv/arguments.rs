//! The translator's flags. Each is honoured, refused, or said to have no effect on the job.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::parser::ValueSource;
use clap::{ArgAction, Command, CommandFactory, FromArgMatches, Parser, ValueEnum};
use throughline::{BuiltinNames, Contraction, DebugInfo, Emit, Options, SpirvForm, SpirvOptions, Target};

use super::{NAME, spec_constants};
use crate::{files, settings};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Forward,
    Regularize,
    ListSpecConstants,
    Reverse(SpirvForm),
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Environment {
    /// The names of OpenCL C 1.2
    #[default]
    #[value(name = "CL1.2")]
    OpenCl12,
    /// The names of OpenCL C 2.0
    #[value(name = "CL2.0")]
    OpenCl20,
    /// `__spirv_*`
    #[value(name = "SPV-IR")]
    Spirv,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum BuiltinFormat {
    #[default]
    Function,
    Global,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum DebugVersion {
    /// OpenCL.DebugInfo.100
    #[default]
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

#[derive(Clone, Copy, Default, ValueEnum)]
enum ContractionMode {
    /// Fuse only in kernels whose operations all allow it
    #[default]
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

/// Translates LLVM IR to SPIR-V, and back. Flags take one dash or two, and @FILE stands for those in a file.
#[derive(Default, Parser)]
#[command(name = NAME, args_override_self = true, mut_args = switch)]
pub struct Arguments {
    /// LLVM bitcode or text, or SPIR-V
    #[arg(value_name = "IN", default_value = files::STANDARD_STREAM)]
    pub input: PathBuf,
    /// Where to write [default: the input with .spv, .spt or .bc]
    #[arg(short, value_name = "OUT", allow_hyphen_values = true)]
    pub output: Option<PathBuf>,
    /// Translate SPIR-V to LLVM bitcode
    #[arg(short, group = "job")]
    r: bool,
    /// Write bitcode with only such types and instructions as SPIR-V has
    #[arg(short, group = "job")]
    s: bool,
    /// Turn a SPIR-V binary into the translator's text format
    #[arg(long, group = "job")]
    to_text: bool,
    /// Turn that text into a binary
    #[arg(long, group = "job")]
    to_binary: bool,
    /// List the specialisation constants of a SPIR-V module
    #[arg(long, group = "job")]
    spec_const_info: bool,
    /// With -r, the values of specialisation constants
    #[arg(long, value_name = "ID:TYPE:VALUE ...", value_parser = spec_constants::parse)]
    pub spec_const: Vec<std::vec::Vec<spec_constants::Value>>,
    /// With -r, the names of builtins
    #[arg(long, value_name = "NAME", value_enum, default_value_t)]
    spirv_target_env: Environment,
    /// With -r and SPV-IR, the form of builtin variables
    #[arg(long, value_name = "FORM", value_enum, default_value_t)]
    spirv_builtin_format: BuiltinFormat,
    /// Write the translator's own text format; -r reads it with or without this
    #[arg(long)]
    spirv_text: bool,
    /// Write what `spirv-dis --raw-id` prints
    #[arg(long, conflicts_with = "spirv_text")]
    spirv_tools_dis: bool,
    /// The highest SPIR-V version to use or accept
    #[arg(long, value_name = "1.N", value_parser = settings::checked("spirv-version"))]
    spirv_max_version: Option<String>,
    /// Allow (+) or forbid (-) extensions, by name or `all`
    #[arg(long, value_name = "+NAME,-NAME", allow_hyphen_values = true, value_parser = settings::checked("spirv-ext"))]
    spirv_ext: Vec<String>,
    /// The dialect of the debug info
    #[arg(long, value_name = "NAME", value_enum, default_value_t)]
    spirv_debug_info_version: DebugVersion,
    /// Whether float operations may be fused
    #[arg(long, value_name = "MODE", value_enum, default_value_t)]
    spirv_fp_contract: ContractionMode,
    /// Leave intrinsics without a lowering as imports: all, or those that start with a prefix
    #[arg(long, value_name = "PREFIXES", num_args = 0..=1, require_equals = true, value_delimiter = ',', default_missing_value = "")]
    spirv_allow_unknown_intrinsics: Vec<String>,
    /// Promote variables to values first, with the passes of -O1
    #[arg(long)]
    spirv_mem2reg: bool,
    /// Keep the attributes and metadata of functions in NonSemantic.AuxData, or restore them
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
}

/// The flags that only say how to write SPIR-V, and those that only say how to write bitcode from it.
const OF_FORWARD: &[&str] = &[
    "spirv_tools_dis",
    "spirv_debug_info_version",
    "spirv_fp_contract",
    "spirv_allow_unknown_intrinsics",
    "spirv_mem2reg",
];
const OF_REVERSE: &[&str] = &["spec_const", "spirv_target_env", "spirv_builtin_format"];

/// Gives a long flag with one dash its second one.
fn with_two_dashes(command: &Command, arguments: Vec<OsString>) -> Vec<OsString> {
    let is_long = |text: &str| command.get_arguments().any(|known| known.get_long() == text.split('=').next());
    let mut is_value = false;
    let fix = |argument: OsString| {
        let text = argument.to_str().unwrap_or_default();
        let follows_flag = std::mem::replace(&mut is_value, matches!(text, "-o" | "--o"));
        match text.strip_prefix('-') {
            Some(rest) if !follows_flag && (is_long(rest) || rest.starts_with("spirv-")) => format!("-{text}").into(),
            Some(rest @ ("-o" | "-r" | "-s")) if !follows_flag => rest.into(),
            Some(rest) if !follows_flag && rest.starts_with("-o=") => rest.into(),
            _ => argument,
        }
    };
    std::iter::once(NAME.into()).chain(arguments.into_iter().map(fix)).collect()
}

impl Arguments {
    /// Ends the program on a usage error, or after `--help` or `--version`.
    pub fn from_words(words: Vec<OsString>, llvm: u32) -> Self {
        Self::without_options(&words).unwrap_or_else(|| Self::with_options(words, llvm))
    }

    /// A line of only the files and the direction. Building the full parser takes a twentieth of a short run.
    fn without_options(words: &[OsString]) -> Option<Self> {
        let mut arguments = Self::default();
        let mut input = None;
        let mut words = words.iter().map(|word| word.to_str().filter(|word| !word.is_empty()));
        while let Some(word) = words.next() {
            match word? {
                "-r" => arguments.r = true,
                "-o" => arguments.output = Some(words.next()??.into()),
                path if !path.starts_with('-') && input.is_none() => input = Some(path.into()),
                _ => return None,
            }
        }
        Some(Self { input: input?, ..arguments })
    }

    #[inline(never)]
    fn with_options(words: Vec<OsString>, llvm: u32) -> Self {
        // PoCL's build takes a translator only if this is the version of its own LLVM.
        let version = format!("(throughline) {}\nLLVM version {llvm}.0.0", env!("CARGO_PKG_VERSION"));
        let mut command = Self::command().version(version);
        command.build();
        let words = with_two_dashes(&command, words);
        let matches = command.get_matches_from(words);
        let arguments = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        let idle: &[&[&str]] = match arguments.job() {
            Job::Forward => &[OF_REVERSE],
            Job::Reverse(SpirvForm::Bitcode) if matches!(arguments.spirv_target_env, Environment::Spirv) => {
                &[OF_FORWARD]
            }
            Job::Reverse(SpirvForm::Bitcode) => &[OF_FORWARD, &["spirv_builtin_format"]],
            Job::ListSpecConstants => &[OF_FORWARD, OF_REVERSE, &["output"]],
            _ => &[OF_FORWARD, OF_REVERSE],
        };
        for flag in
            idle.concat().into_iter().filter(|flag| matches.value_source(flag) == Some(ValueSource::CommandLine))
        {
            let flag = if flag == "output" { "-o".to_owned() } else { format!("--{}", flag.replace('_', "-")) };
            files::say(&format!("warning: {flag} has no effect on this job"));
        }
        arguments
    }

    pub fn job(&self) -> Job {
        let jobs = [
            (self.r, Job::Reverse(SpirvForm::Bitcode)),
            (self.to_text, Job::Reverse(SpirvForm::TranslatorText)),
            (self.to_binary, Job::Reverse(SpirvForm::Binary)),
            (self.s, Job::Regularize),
            (self.spec_const_info, Job::ListSpecConstants),
        ];
        jobs.into_iter().find(|(is_chosen, _)| *is_chosen).map_or(Job::Forward, |(_, job)| job)
    }

    pub fn output_extension(&self) -> &'static str {
        match self.job() {
            Job::Regularize => "regularized.bc",
            Job::Reverse(SpirvForm::Bitcode) => "bc",
            Job::Reverse(SpirvForm::TranslatorText) => "spt",
            Job::Forward if self.spirv_text => "spt",
            _ => "spv",
        }
    }

    pub fn spirv_options(&self, form: SpirvForm) -> SpirvOptions {
        let shared = self.options();
        let mut options = SpirvOptions::default();
        options.form = form;
        options.builtin_names = match self.spirv_target_env {
            Environment::OpenCl12 => BuiltinNames::OpenCl12,
            Environment::OpenCl20 => BuiltinNames::OpenCl20,
            Environment::Spirv => BuiltinNames::Spirv,
        };
        options.builtin_variables = self.spirv_builtin_format == BuiltinFormat::Global;
        options.restore_auxiliary_data = self.spirv_preserve_auxdata;
        options.spirv_version = shared.spirv_version;
        options.spirv_extensions = shared.spirv_extensions;
        options
    }

    pub fn options(&self) -> Options {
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
