//! `opt`: runs passes by name, and prints the module back.

use throughline_ir as ir;

use crate::passes::debugify::Audit;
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
    /// Also runs each pass on a copy with made-up debug info, and logs what each step lost.
    /// A missing location, or a loss without a reason, is an error.
    pub debugify_each: bool,
    /// Logs the module after each run of these passes.
    pub print_after: Vec<String>,
    /// Logs how long each step took.
    pub time_passes: bool,
}

/// The name of each pass that [`opt`] can run, and what it does.
pub fn passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    passes::all().map(|pass| (pass.name, pass.summary))
}

/// Reads a module, runs passes on it, and prints it as LLVM text.
pub fn opt(input: &[u8], options: &OptOptions) -> Result<Output, Error> {
    let mut module = ir::read(input)?;
    if module.dialect.byte_types && !options.modern {
        return Err(ir::Error::new("byte types can be printed only as integers, which `--modern` does").into());
    }
    let is_old = |data: &ir::ConstData| matches!(data.kind, ir::Constant::Expr { op, .. } if !op.is_modern_constant());
    let expands_constants = options.modern && module.constants.iter().any(|(_, data)| is_old(data));
    if !options.passes.is_empty() || expands_constants {
        Error::unless_empty(ir::verify::code(&module))?;
    }
    let times = options.time_passes.then(Vec::new);
    let mut runner = Runner { print_after: options.print_after.clone(), times, ..Runner::default() };
    let mut auditor = Runner { audit: options.debugify_each.then(Audit::default), ..Runner::default() };
    for name in options.passes.chunks(1) {
        if options.debugify_each {
            let mut copy = module.clone();
            copy.strip_debug_info();
            copy.debugify();
            passes::run_named(&mut copy, &mut auditor, name)?;
        }
        passes::run_named(&mut module, &mut runner, name)?;
    }
    if expands_constants {
        passes::run_named(&mut module, &mut runner, &["legalize-constants"])?;
    }
    let bytes = if options.modern { ir::print_modern(&module)? } else { ir::print(&module) };
    let mut log = runner.take_log();
    if let Some(audit) = auditor.audit {
        log += &audit.table();
        Error::unless_empty(audit.faults)?;
    }
    let warnings = runner.warnings.into_iter().map(Diagnostic::warning).collect();
    Ok(Output { bytes, warnings, log, ..Output::default() })
}
