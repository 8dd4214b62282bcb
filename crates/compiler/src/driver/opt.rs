//! `opt`: runs passes by name, and prints the module back.

use throughline_ir as ir;

use super::diagnostic::{Diagnostic, Error};
use super::pass_table::Listed;
use super::watch::Log;
use super::{Output, inputs, printing};
use crate::legalize;
use crate::passes::Runner;
use crate::passes::debugify::Audit;

/// The settings of [`opt`]. Start from the default, and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OptOptions {
    /// The names of the passes to run, in order.
    pub passes: Vec<String>,
    /// Prints what LLVM 22 reads, rather than the input's own dialect.
    pub modern: bool,
    /// Writes bitcode that LLVM 16 and later read, rather than text.
    pub bitcode: bool,
    /// Also runs each pass on a copy with made-up debug info, and logs what each step lost.
    /// A missing location, or a loss without a reason, is an error.
    pub debugify_each: bool,
    /// Logs the module after each run of these passes.
    pub print_after: Vec<String>,
    /// Gives back the input, a DXIL container, with its debug info repaired. The passes must not change its code.
    pub container: bool,
    /// Logs how long each step took.
    pub time_passes: bool,
}

/// Reads a module, runs passes on it, and writes it as LLVM text or bitcode.
pub fn opt(input: &[u8], options: &OptOptions) -> Result<Output, Error> {
    let passes = options.passes.iter().map(|name| Listed::named(name)).collect::<ir::Result<Vec<_>>>()?;
    inputs::with_unverified(input, |module| run(input, module, passes, options))
}

fn run(input: &[u8], module: &mut ir::Module, mut passes: Vec<Listed>, options: &OptOptions) -> Result<Output, Error> {
    let is_modern = options.modern || options.bitcode;
    if module.dialect.byte_types && !is_modern {
        return Err(ir::Error::unsupported("byte types can be printed only as integers, which `--modern` does").into());
    }
    let is_old = |data: &ir::ConstData| matches!(data.kind, ir::Constant::Expr { op, .. } if !op.is_modern_constant());
    if is_modern && module.constants.iter().any(|(_, data)| is_old(data)) {
        passes.push(Listed::Legalize(legalize::constants_step()));
    }
    if options.bitcode || !passes.is_empty() {
        Error::unless_empty(ir::verify::code(module))?;
    }

    if options.bitcode {
        // LLVM would drop all the debug info for one fault in it.
        passes.push(Listed::Pass(crate::passes::REPAIR_DEBUG_INFO));
    }

    let repair = options.container.then(|| super::repair::Repair::start(input, module)).transpose()?;
    let mut log = Log::new(&options.print_after);
    let mut audit = Audit::default();
    let mut warnings = Vec::new();
    for pass in passes {
        if options.debugify_each {
            let mut copy = module.clone();
            copy.strip_debug_info();
            copy.debugify();
            pass.run(&mut copy, &mut Runner::watched_by(&mut audit))?;
        }
        let mut runner = Runner::watched_by(&mut log);
        pass.run(module, &mut runner)?;
        warnings.extend(runner.warnings.into_iter().map(Diagnostic::warning));
        log.end_pass(pass.name(), module);
    }

    if let Some(repair) = repair {
        let log = log.finish(options.time_passes);
        return Ok(Output {
            bytes: repair.finish(std::mem::take(module), &mut warnings)?,
            warnings,
            log,
            ..Output::default()
        });
    }
    printing::declare_operations(module);
    let bytes = match (options.bitcode, options.modern) {
        (true, _) => ir::write::modern_bitcode(module)?,
        (false, true) => ir::print_modern(module)?,
        (false, false) => ir::print(module),
    };
    let mut log = log.finish(options.time_passes);
    if options.debugify_each {
        log += &audit.table();
        Error::unless_empty(audit.faults)?;
    }
    Ok(Output { bytes, warnings, log, ..Output::default() })
}
