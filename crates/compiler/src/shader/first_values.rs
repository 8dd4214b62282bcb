//! Shared memory starts undefined on both platforms. A variable that is to start as zero is cleared.

use throughline_ir::edit::{Editor, Origin};
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{GlobalId, Module, Type};

use super::{ShaderOp, barrier};
use crate::passes::dce;
use crate::source::space;

pub(super) fn clear_shared_variables(module: &mut Module, entries: &[GlobalId]) {
    let starts_as_zero = |id: &GlobalId| {
        module[*id].space == space::SHARED && module[*id].initializer.is_some_and(|first| module.is_zero(first))
    };
    let variables: Vec<GlobalId> = module.globals().iter().copied().filter(starts_as_zero).collect();
    if variables.is_empty() {
        return;
    }
    for &entry in entries {
        let is_used = dce::reachable(module, vec![module[entry].address]);
        let used: Vec<GlobalId> = variables.iter().copied().filter(|&id| is_used[id]).collect();
        if !used.is_empty() {
            clear(&mut module.edit(entry), &used);
        }
    }
}

/// Every work-item writes the same zeros, and none goes on until all have.
fn clear(edit: &mut Editor, variables: &[GlobalId]) {
    let mut build = edit.at_entry(Origin::Prologue);
    for &id in variables {
        let module = build.module();
        let address = module[id].address;
        let ty = module[id].ty;
        let bytes = module.size_of(ty);
        let align = module.align_or_natural(module[id].align, ty);
        let zero = build.int(Type::I8, 0);
        Intrinsic::Memset.call_on_memory(&mut build, address, zero, bytes, align);
    }
    let flags = build.i32(barrier::WAIT | barrier::SHARED);
    ShaderOp::Barrier.build(&mut build, Type::VOID, &[flags]);
}
