//! A GPU compiler back end. It reads LLVM IR, as text or bitcode from any LLVM from 3.7 to 23, and
//! writes SPIR-V for OpenCL or Vulkan, or DXIL.
//!
//! - The code is right, or there is an error.
//! - Debug info is never wrong: a variable shows its true value, or shows as unavailable.
//! - Debug info is free: the code is the same with it and without it.

mod builtins;
mod diagnostic;
mod dxil;
mod legalize;
mod opt;
mod options;
mod passes;
mod pipeline;
mod reflect;
mod report;
mod shader;
mod sources;
mod spirv;

pub use diagnostic::{Diagnostic, Error};
pub use opt::{OptOptions, opt, passes};
pub use options::{Contraction, DebugInfo, Emit, InvalidOption, Options, Target};
pub use pipeline::compile;
pub use report::{Style, explain};

/// Larger input is refused.
pub const MAX_INPUT_BYTES: usize = throughline_ir::limits::INPUT_BYTES;

/// What a successful run made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The binary, or the text that was asked for instead.
    pub bytes: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
    /// JSON, if [`Options::reflect`] asked for it.
    pub reflection: Option<String>,
    /// JSON, if [`Options::debug_report`] asked for it.
    pub debug_report: Option<String>,
    /// The tables and the modules in between, if [`OptOptions`] asked for any.
    pub log: String,
}

/// Checks a module's types, dominance and debug info. The error lists every fault.
pub fn verify(input: &[u8]) -> Result<(), Error> {
    let module = throughline_ir::read(input)?;
    let mut faults = throughline_ir::verify::code(&module);
    faults.extend(throughline_ir::verify::debug_info(&module));
    Error::unless_empty(faults)
}
