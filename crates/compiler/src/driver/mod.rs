//! The library's front door: its options, the pipeline, and the table of passes.
//!
//! This folder alone knows every stage, and no stage knows it. Each gets the settings that it needs as a type of
//! its own, so an option cannot reach a back end without passing through here.

pub mod command;
pub(crate) mod diagnostic;
pub(crate) mod explain;
mod idle_options;
mod inputs;
pub(crate) mod opt;
pub(crate) mod options;
pub(crate) mod pass_table;
pub(crate) mod pipeline;
mod printing;
mod repair;
pub(crate) mod translate;
mod watch;
mod whole_pieces;

use throughline_ir as ir;

use self::diagnostic::{Diagnostic, Error};

/// Larger input is refused.
pub const MAX_INPUT_BYTES: usize = ir::limits::INPUT_BYTES;

/// What a successful run made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The binary, or the text that was asked for instead.
    pub bytes: Vec<u8>,
    /// What was mended or left unused on the way.
    pub warnings: Vec<Diagnostic>,
    /// JSON, if [`Options::reflect`](crate::Options::reflect) asked for it.
    pub reflection: Option<String>,
    /// JSON, if [`Options::debug_report`](crate::Options::debug_report) asked for it.
    pub debug_report: Option<String>,
    /// The text of each source file that can be read, by the name that the kernel prints for it, if both
    /// [`Options::watch`](crate::Options::watch) and [`Options::embed_source`](crate::Options::embed_source) are set.
    pub sources: std::collections::BTreeMap<String, String>,
    /// The tables and the modules in between, if [`OptOptions`](crate::OptOptions) asked for any.
    pub log: String,
}

/// Turns what a kernel has printed on Vulkan or Direct3D into text. `reflection` is [`Output::reflection`], and
/// `buffer` holds the resource whose purpose is `log`.
///
/// The error is for a fault in the reflection. A buffer that is damaged still gives the messages before the damage.
pub fn read_log(reflection: &str, buffer: &[u8]) -> Result<crate::Log, Error> {
    Ok(crate::instrument::read(reflection, buffer)?)
}

/// Checks a module's types, dominance and debug info. The error lists every fault.
pub fn verify(input: &[u8]) -> Result<(), Error> {
    let check = |module: &mut ir::Module| {
        let mut faults = ir::verify::code(module);
        faults.extend(ir::verify::debug_info(module));
        Error::unless_empty(faults).map(|()| Output::default())
    };
    inputs::with_unverified(input, check).map(drop)
}
