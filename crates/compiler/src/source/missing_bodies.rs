//! Functions that OpenCL C calls and does not define. Most are C99's `inline` functions, which Clang gives no body
//! unless it optimises.

use rustc_hash::FxHashSet;
use throughline_ir::{Error, GlobalId, Module};

use super::Source;
use super::builtins::{Signature, has_builtin_name};

/// What to tell the user about such a function, if it may be one.
pub(crate) fn advice_on_missing_body(module: &Module, function: GlobalId) -> Option<&'static str> {
    let is_c = !module.named_metadata("opencl.ocl.version").is_empty()
        && module.named_metadata("opencl.cxx.version").is_empty();
    let is_users = || {
        let name = Signature::of(module, function).name;
        !name.starts_with("__") && !name.starts_with("llvm.") && !has_builtin_name(module, function)
    };
    (is_c && is_users()).then_some("if it is `inline`, make it `static` too, or give Clang -fgnu89-inline")
}

/// A warning at the first call of each. They stay imports, since another module may define them.
pub(crate) fn warn_of_missing_bodies(module: &Module, source: &Source) -> Vec<Error> {
    let is_import = |&id: &GlobalId| {
        module[id].is_function()
            && !module[id].has_body()
            && source.builtins.get(id).is_none()
            && advice_on_missing_body(module, id).is_some()
    };
    let mut imports: FxHashSet<GlobalId> = module.globals().iter().copied().filter(is_import).collect();
    let mut warnings = Vec::new();
    // A library without kernels is there to be linked.
    if imports.is_empty() || source.entry_points.is_empty() {
        return warnings;
    }
    for (caller, body) in module.globals().iter().filter_map(|&id| Some((id, module.body(id)?))) {
        for (inst, data) in body.scan_for(throughline_ir::Contents::CALLS) {
            let Some(callee) = module.callee(body, inst).filter(|callee| imports.remove(callee)) else { continue };
            let name = Signature::of(module, callee).name;
            let advice = advice_on_missing_body(module, callee).expect("only those with advice are kept");
            let message = format!("`{name}` has no body, so the module must be linked with one that has it; {advice}");
            warnings.push(Error::unsupported(message).at(module, caller, data.source));
        }
    }
    warnings
}
