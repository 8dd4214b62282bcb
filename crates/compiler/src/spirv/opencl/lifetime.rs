//! The functions that run when a program is loaded and unloaded, which become kernels with a mode that says so.

use spirv::ExecutionMode;
use throughline_ir::edit::Origin;
use throughline_ir::{Convention, Global, GlobalId, GlobalKind, Module, Result, Space, Type};

use crate::source::{EntryPoint, Phase, is_kernel};

/// Makes one kernel of each list, since a module's initializers would run in no known order. Returns their modes.
pub(super) fn gather(module: &mut Module, kernels: &mut Vec<EntryPoint>) -> Result<Vec<(GlobalId, ExecutionMode)>> {
    let mut modes = Vec::new();
    for (phase, mode) in [(Phase::Start, ExecutionMode::Initializer), (Phase::End, ExecutionMode::Finalizer)] {
        let function = match phase.functions(module)?[..] {
            [] => continue,
            [only] if is_kernel(module, only) => only,
            ref all => call_in_turn(module, all, mode),
        };
        if kernels.iter().all(|kernel| kernel.function != function) {
            kernels.push(EntryPoint::kernel(module, function)?);
        }
        modes.push((function, mode));
    }
    Ok(modes)
}

fn call_in_turn(module: &mut Module, functions: &[GlobalId], mode: ExecutionMode) -> GlobalId {
    let name = module.strings.add(&format!("module.{mode:?}").to_lowercase());
    let signature = module.types.function(Type::VOID, &[], false);
    let kernel = module.add_global(Global::new(GlobalKind::Function, name, signature, Space::DEFAULT));
    module[kernel].convention = Convention::SPIR_KERNEL;
    let mut edit = module.define_function(kernel);
    let mut build = edit.at_entry(Origin::Synthetic);
    for &function in functions {
        build.call(function, &[]);
    }
    build.ret(None);
    kernel
}
