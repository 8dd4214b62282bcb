//! SPIR-V in another form: what `llvm-spirv` does in its reverse direction.

use throughline_ir as ir;

use super::command::{self, Finished};
use super::diagnostic::{Diagnostic, Error};
use super::{Output, inputs};
use crate::passes::{self, Runner};
use crate::source::spirv::{self as reader, SpecConstant, Spelling};
use crate::spirv::{extensions, text};

/// What [`translate_spirv`] writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpirvForm {
    /// Bitcode that LLVM 16 and later read.
    #[default]
    Bitcode,
    /// SPIR-V, with the lowest byte of each word first.
    Binary,
    /// The Khronos translator's text format.
    TranslatorText,
}

/// The names that bitcode gives to builtins, which its consumer links against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuiltinNames {
    /// Those of OpenCL C 1.2, such as `barrier` and `atomic_add`.
    #[default]
    OpenCl12,
    /// Those of OpenCL C 2.0, such as `work_group_barrier` and `atomic_fetch_add_explicit`.
    OpenCl20,
    /// SPIR-V's own, such as `__spirv_ControlBarrier`.
    Spirv,
}

/// The settings of [`translate_spirv`]. Start from the default, and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SpirvOptions {
    /// What to write.
    pub form: SpirvForm,
    /// For bitcode, the names of builtins.
    pub builtin_names: BuiltinNames,
    /// With [`BuiltinNames::Spirv`], builtin variables stay globals, rather than become calls.
    pub builtin_variables: bool,
    /// For bitcode, restores the attributes and metadata in `NonSemantic.AuxData`.
    pub restore_auxiliary_data: bool,
    /// For bitcode, the ids of specialisation constants, each with the bits of its value.
    pub spec_constants: Vec<(u32, u64)>,
    /// A module of a later version is refused.
    pub spirv_version: Option<(u8, u8)>,
    /// Items as in [`Options::spirv_extensions`](crate::Options::spirv_extensions). A module that declares a
    /// forbidden extension is refused. By default, none is forbidden.
    pub spirv_extensions: Vec<String>,
}

/// Turns SPIR-V for OpenCL, as a binary or in the translator's text format, into another form.
pub fn translate_spirv(input: &[u8], options: &SpirvOptions) -> Result<Output, Error> {
    command::translate_spirv(input, options).map(Finished::into_output)
}

/// The scalar specialisation constants of a SPIR-V module, in its order.
pub fn spec_constants(input: &[u8]) -> Result<Vec<SpecConstant>, Error> {
    reader::spec_constants(&inputs::spirv_binary(input)?).map_err(|error| Error::from(error).map(Diagnostic::at_word))
}

/// The module, if one is made, is left in `kept`.
pub(super) fn translate(binary: &[u8], options: &SpirvOptions, kept: &mut Option<ir::Module>) -> Result<Output, Error> {
    let words = reader::words_of(binary)?;
    refuse_forbidden(&words, options)?;
    if options.form == SpirvForm::Bitcode {
        return bitcode(&words, options, kept);
    }
    reader::check_instructions(&words)?;
    let binary: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let bytes = if options.form == SpirvForm::Binary { binary } else { text::translator_text(&binary) };
    Ok(Output { bytes, ..Output::default() })
}

fn refuse_forbidden(words: &[u32], options: &SpirvOptions) -> ir::Result<()> {
    let [_, major, minor, _] = words[1].to_be_bytes();
    if let Some((most_major, most_minor)) = options.spirv_version.filter(|&most| (major, minor) > most) {
        let message = format!("the module is SPIR-V {major}.{minor}, and at most {most_major}.{most_minor} is allowed");
        return Err(ir::Error::unsupported(message));
    }
    let is_forbidden = |name: &&String| extensions::is_allowed(&options.spirv_extensions, name) == Some(false);
    match reader::declared_extensions(words)?.iter().find(is_forbidden) {
        Some(name) => Err(ir::Error::unsupported(format!("the module uses {name}, which --spirv-ext forbids"))),
        None => Ok(()),
    }
}

fn bitcode(words: &[u32], options: &SpirvOptions, kept: &mut Option<ir::Module>) -> Result<Output, Error> {
    let spelling = match options.builtin_names {
        BuiltinNames::OpenCl12 => Spelling::OpenCl12,
        BuiltinNames::OpenCl20 => Spelling::OpenCl20,
        BuiltinNames::Spirv => Spelling::Friendly,
    };
    let settings = reader::Settings {
        spelling,
        calls_for_variables: spelling != Spelling::Friendly || !options.builtin_variables,
        restores_auxiliary_data: options.restore_auxiliary_data,
        spec_constants: &options.spec_constants,
    };
    let module = kept.insert(reader::read(words, settings).map_err(Error::of_faults)?);
    let mut runner = Runner::default();
    runner.apply(module, &[passes::REPAIR_DEBUG_INFO])?;
    let warnings = runner.warnings.into_iter().map(Diagnostic::warning).collect();
    Ok(Output { bytes: ir::write::modern_bitcode(module)?, warnings, ..Output::default() })
}
