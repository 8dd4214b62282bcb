//! `opt`: runs passes by name, and prints the module back.

use throughline_ir as ir;

use crate::passes::{self, Runner};
use crate::{Diagnostic, Error, Output};

/// The settings of [`opt`]. Start from the default, and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OptOptions {
    /// The names of the passes to run, in order.
    pub passes: Vec<String>,
    /// Prints what LLVM 22 reads, rather than the input's own dialect.
    pub modern: bool,
}

/// Reads a module, runs passes on it, and prints it as LLVM text.
pub fn opt(input: &[u8], options: &OptOptions) -> Result<Output, Error> {
    let mut module = ir::read(input)?;
    if !options.passes.is_empty() {
        Error::unless_empty(ir::verify::code(&module))?;
    }
    let mut runner = Runner::default();
    passes::run_named(&mut module, &mut runner, &options.passes)?;
    let warnings = runner.warnings.into_iter().map(Diagnostic::warning).collect();
    Ok(Output { bytes: ir::print(&module, options.modern), warnings, ..Output::default() })
}
