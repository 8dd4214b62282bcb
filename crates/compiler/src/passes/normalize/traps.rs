//! `llvm.trap` ends the work-item. No target can do that but by returning from the entry point, which the
//! legaliser makes of a trap that stands there.

use throughline_ir::edit::Origin;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{Error, GlobalId, Module, Op, Result};

use super::Sites;
use crate::passes::{Runner, inline, simplify_cfg};

/// The declarations that trap.
pub(super) fn intrinsics(module: &Module) -> Vec<GlobalId> {
    let is_trap = |&id: &GlobalId| {
        module[id].is_function() && !module[id].has_body() && Intrinsic::of(module, id) == Some(Intrinsic::Trap)
    };
    module.globals().iter().copied().filter(is_trap).collect()
}

/// Removes what follows each trap. `__builtin_trap` leaves the rest of its block in place.
pub(super) fn end_blocks(module: &mut Module, traps: &Sites) -> Result<()> {
    for traps in traps.chunk_by(|a, b| a.0 == b.0) {
        let mut edit = module.edit(traps[0].0);
        for &(_, trap) in traps.iter().rev() {
            if let Some(next) = edit.next(trap).filter(|&next| edit[next].op != Op::Unreachable) {
                let block = edit.block_of(trap);
                edit.split_before(next);
                edit.at_end(block, Origin::Replaces(trap)).unreachable();
            }
        }
        simplify_cfg::remove_unreachable(&mut edit);
    }
    Ok(())
}

/// For a target that keeps its calls: inlines each function that may trap into the kernels.
pub(crate) fn bring_into_kernels(module: &mut Module, kernels: &[GlobalId], runner: &mut Runner) -> Result<()> {
    let traps = intrinsics(module);
    if traps.is_empty() {
        return Ok(());
    }
    let first_trap = |module: &Module, function: GlobalId| {
        let body = module.body(function)?;
        body.all_insts().find(|&inst| module.callee(body, inst).is_some_and(|callee| traps.contains(&callee)))
    };
    if kernels.is_empty() {
        let message = "a trap can only return from its function here, since the module has no kernel to end";
        let warning = module.defined_functions().into_iter().find_map(|function| {
            let trap = first_trap(module, function)?;
            Some(module.error_at(function, module.body(function)?, trap, Error::unsupported(message)))
        });
        runner.warnings.extend(warning);
        return Ok(());
    }
    runner.run(module, "inline", |module| {
        inline::inline_needed(module, kernels, "it may trap", |module, function| first_trap(module, function).is_some())
    })
}
