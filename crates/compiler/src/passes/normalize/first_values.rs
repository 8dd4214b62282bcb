//! Shared memory starts undefined on every target, so an entry point fills each variable that has a first value.

use throughline_ir::edit::Origin;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{Global, GlobalId, Module, Result, Type, Value};

use crate::passes::dce;
use crate::source::{Source, space};

/// `CLK_LOCAL_MEM_FENCE`
const SHARED_FENCE: u32 = 1;

pub(super) fn is_needed(module: &Module, id: GlobalId) -> bool {
    module[id].is_variable()
        && module[id].space == space::SHARED
        && module[id].initializer.is_some_and(|first| !module.is_undefined(first))
}

/// Every work-item writes the same bytes, and none goes on until all have.
pub(super) fn run(module: &mut Module, source: &mut Source) -> Result<()> {
    let mut variables = module.globals().to_vec();
    variables.retain(|&id| is_needed(module, id));
    let used_by = |entry: GlobalId| {
        let is_used = dce::reachable(module, vec![module[entry].address]);
        (entry, (0..variables.len()).filter(|&at| is_used[variables[at]]).collect::<Vec<_>>())
    };
    let users: Vec<_> = source.entry_points.iter().map(|entry| used_by(entry.function)).collect();
    let contents: Vec<Value> = variables.iter().map(|&id| take_first_value(module, id)).collect();
    for (entry, used) in users.into_iter().filter(|user| !user.1.is_empty()) {
        let barrier = source.builtins.declare(module, "_Z7barrierj", Type::VOID, &[Type::I32]);
        let mut edit = module.edit(entry);
        let mut build = edit.at_entry(Origin::Prologue);
        for at in used {
            let Global { address, ty, align, .. } = build.module()[variables[at]];
            let bytes = build.module().size_of(ty);
            let align = build.module().align_or_natural(align, ty);
            let fill = if build.type_of(contents[at]) == Type::I8 { Intrinsic::Memset } else { Intrinsic::Memcpy };
            fill.call_on_memory(&mut build, address, contents[at], bytes, align);
        }
        let flags = build.i32(SHARED_FENCE);
        build.call(barrier, &[flags]);
    }
    Ok(())
}

/// Leaves the variable undefined. Returns the byte to fill it with, or the address of a constant to copy.
fn take_first_value(module: &mut Module, id: GlobalId) -> Value {
    let Global { ty, align, initializer, .. } = module[id];
    module[id].initializer = Some(module.undef(ty));
    module[id].is_constant = false;
    if initializer.is_none_or(|first| module.is_zero(first)) {
        return module.zero(Type::I8);
    }
    let name = module.strings.add(&format!("{}.first", module.name_of(id)));
    let constant = module.add_constant(name, ty, space::CONSTANT, initializer, align);
    module[constant].address
}
