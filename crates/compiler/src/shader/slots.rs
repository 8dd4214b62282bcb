//! Takes pointers and handles out of memory where that can be done, even without optimisation.
//! One that stays there may have any root that is stored anywhere, which makes each access a switch.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::{Access, Flags, GlobalId, Inst, Module, Type, TypeKind, Value};

use crate::passes::sroa;

/// Whether a type, or any member of it, is one that `is_wanted` picks.
fn holds(module: &Module, ty: Type, is_wanted: fn(TypeKind) -> bool, known: &mut FxHashMap<Type, bool>) -> bool {
    if !module.types.is_aggregate(ty) {
        return is_wanted(module.types[ty]) && module.padding_bytes(ty).is_none();
    }
    known.get(&ty).copied().unwrap_or_else(|| {
        let found = module.types.parts(ty).any(|part| holds(module, part, is_wanted, known));
        *known.entry(ty).or_insert(found)
    })
}

pub(super) fn promote_references(module: &mut Module) {
    let known = RefCell::default();
    let is_reference = |kind| matches!(kind, TypeKind::Pointer { .. } | TypeKind::Target { .. });
    sroa::run_on(module, &|module, ty| holds(module, ty, is_reference, &mut known.borrow_mut()));
}

/// Clang keeps HLSL's handles in globals, which each entry point fills in for itself. They become slots.
pub(super) fn localize_handles(module: &mut Module, entries: &[GlobalId]) {
    let mut known = FxHashMap::default();
    let is_handle = |kind| matches!(kind, TypeKind::Target { .. });
    let is_holder = |&id: &GlobalId| {
        module[id].is_variable()
            && module[id].initializer.is_some()
            && holds(module, module[id].ty, is_handle, &mut known)
    };
    let holders: FxHashSet<GlobalId> = module.globals().iter().copied().filter(is_holder).collect();
    if !holders.is_empty() {
        entries.iter().for_each(|&entry| localize(&mut module.edit(entry), &holders));
    }
}

fn localize(edit: &mut Editor, holders: &FxHashSet<GlobalId>) {
    let mut slots = FxHashMap::<GlobalId, Value>::default();
    for user in edit.all_insts().collect::<Vec<Inst>>() {
        for position in 0..edit.operands(user).len() {
            let (base, offset) = edit.module.constant_base(edit.operand(user, position));
            let Some(global) = edit.module.as_global(base).filter(|global| holders.contains(global)) else { continue };
            let slot = *slots.entry(global).or_insert_with(|| {
                let ty = edit.module[global].ty;
                let align = edit.module[global].align;
                let first = edit.module[global].initializer;
                let mut build = edit.at_entry(Origin::Synthetic);
                let slot = build.alloca(ty, align);
                if let Some(first) = first.filter(|&first| !build.module().is_undefined(first)) {
                    build.store(first, slot, Access::aligned(align));
                }
                slot
            });
            let mut build = edit.after(slot.inst(), Origin::Synthetic);
            let bytes = build.int(Type::I32, offset);
            let address = if offset == 0 { slot } else { build.gep(Type::I8, slot, &[bytes], Flags::INBOUNDS) };
            edit.set_operand(user, position, address);
        }
    }
}
