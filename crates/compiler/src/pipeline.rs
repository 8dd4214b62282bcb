//! The steps of a compile, in order: read, verify, passes, and then a back end.

use throughline_ir as ir;
use throughline_ir::Module;

use crate::passes::{self, Runner};
use crate::report::{Intake, Trace};
use crate::{DebugInfo, Diagnostic, Emit, Error, Options, Output, Target, dxil, legalize, reflect, spirv};

/// Compiles a module, given as LLVM text or bitcode.
///
/// ```
/// let kernel = r#"
///     target triple = "spir64"
///     define spir_kernel void @clear(ptr addrspace(1) %out) {
///       store i32 0, ptr addrspace(1) %out
///       ret void
///     }"#;
/// let output = throughline::compile(kernel.as_bytes(), &throughline::Options::default())?;
/// assert_eq!(output.bytes[..4], 0x0723_0203_u32.to_le_bytes());
/// # Ok::<(), throughline::Error>(())
/// ```
pub fn compile(input: &[u8], options: &Options) -> Result<Output, Error> {
    let mut module = read(input)?;
    run(&mut module, options, None)
}

/// Reads a module, and refuses it if its code is ill-formed.
pub(crate) fn read(input: &[u8]) -> Result<Module, Error> {
    let module = ir::read(input)?;
    Error::unless_empty(ir::verify::code(&module))?;
    Ok(module)
}

pub(crate) fn run(module: &mut Module, options: &Options, trace: Option<&mut Trace>) -> Result<Output, Error> {
    let target = options.target.map_or_else(|| target_of(module), Ok)?;
    legalize::refuse_scalable_vectors(module)?;
    let (mut runner, mut own_trace) = (Runner::default(), Trace::default());
    let intake = options.debug_report.then(|| Intake::new(module));
    let mut trace = trace.or(options.debug_report.then_some(&mut own_trace));
    spirv::opencl::assume_layout(module);
    let preparation: &[&str] = match options.debug_info {
        Some(DebugInfo::None) => &["strip-debug"],
        Some(DebugInfo::Lines) => &["strip-variables", "repair-debug-info"],
        _ => &["repair-debug-info", "lower-assignments"],
    };
    passes::run_named(module, &mut runner, preparation)?;
    if options.optimize {
        passes::optimize(module, &mut runner)?;
    }
    let mut output = match target {
        Target::OpenCl => Output {
            reflection: options.reflect.then(|| reflect::opencl(module)).transpose()?,
            bytes: spirv::opencl::compile(module, options, &mut runner, trace.as_deref_mut())?,
            ..Output::default()
        },
        Target::Vulkan => spirv::vulkan::compile(module, options, &mut runner, trace.as_deref_mut())?,
        Target::Dxil => dxil::compile(module, options, &mut runner, trace.as_deref_mut())?,
    };
    output.debug_report = intake.zip(trace).map(|(intake, trace)| intake.report(module, trace));
    match options.emit {
        Emit::Assembly if target != Target::Dxil => output.bytes = spirv::text::assembly(&output.bytes),
        Emit::TranslatorText if target != Target::Dxil => output.bytes = spirv::text::translator_text(&output.bytes),
        _ => {}
    }
    output.warnings = runner.warnings.into_iter().map(Diagnostic::warning).collect();
    Ok(output)
}

fn target_of(module: &Module) -> ir::Result<Target> {
    let triple = module.strings.text(module.triple);
    if triple.starts_with("dxil") {
        Ok(Target::Dxil)
    } else if triple.starts_with("spir") {
        Ok(if triple.contains("vulkan") { Target::Vulkan } else { Target::OpenCl })
    } else if triple.is_empty() {
        Err(ir::Error::new("the module has no target triple; choose a target with --target"))
    } else {
        Err(ir::Error::new(format!(
            "the triple `{triple}` is not one for SPIR-V or DXIL; choose a target with --target"
        )))
    }
}
