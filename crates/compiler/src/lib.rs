//! A GPU compiler back end. It reads LLVM IR, as text or bitcode from any LLVM from 3.7 to 23, or SPIR-V for
//! OpenCL, and writes SPIR-V for OpenCL or Vulkan, or DXIL.
//!
//! - The code is right, or there is an error.
//! - Debug info is never wrong: a variable shows its true value, or shows as unavailable.
//! - Debug info is free: the code is the same with it and without it.

#![warn(missing_docs)]

// `tests/layers.rs` keeps the imports between these one-way.
mod driver;
mod dxil;
mod formula;
mod instrument;
mod legalize;
mod passes;
mod report;
mod shader;
mod source;
mod spirv;

#[doc(hidden)]
pub use driver::command;
pub use driver::diagnostic::{Diagnostic, Error, ErrorKind};
pub use driver::explain::{Focus, Style, explain, explain_part};
pub use driver::opt::{OptOptions, opt};
pub use driver::options::{Contraction, DebugInfo, Emit, InvalidOption, LinkedModule, Options, Target};
pub use driver::pass_table::passes;
pub use driver::pipeline::compile;
pub use driver::translate::{BuiltinNames, SpirvForm, SpirvOptions, spec_constants, translate_spirv};
pub use driver::{MAX_INPUT_BYTES, Output, read_log, verify};
pub use instrument::Log;
pub use source::spirv::SpecConstant;
