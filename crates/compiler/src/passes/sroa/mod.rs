//! Splits a stack slot that is only accessed at known offsets into one slot for each part that is
//! used on its own, and then turns those into values.

mod partition;
mod pieces;

use std::ops::Range;

use smallvec::SmallVec;
use throughline_ir::edit::{Editor, Piece};
use throughline_ir::intrinsic::{Intrinsic, MemoryCall};
use throughline_ir::*;

use super::effects::Effects;
use super::mem2reg::{self, Filter};
use partition::{Span, partition};
use pieces::Pieces;

/// Each round can free the slots whose addresses were kept in those of the round before.
const MOST_ROUNDS: usize = 32;

pub(crate) fn run(module: &mut Module) {
    run_on(module, &|_, _| true);
}

/// Splits and promotes only the slots whose type is wanted.
pub(crate) fn run_on(module: &mut Module, is_wanted: Filter) {
    module.lower_assignments();
    let mut effects = Effects::default();
    for function in module.defined_functions() {
        let edit = &mut module.edit(function);
        for _ in 0..MOST_ROUNDS {
            for (slot, ty) in mem2reg::static_slots(edit, is_wanted) {
                if !mem2reg::is_promotable(edit, &mut effects, slot, ty) {
                    split(edit, &mut effects, slot, ty);
                }
            }
            if !mem2reg::promote(edit, &mut effects, is_wanted) {
                break;
            }
        }
        edit.compact_if_sparse();
    }
}

/// All that is done with a slot.
#[derive(Default)]
struct Usage {
    /// Loads and stores, with their offsets.
    accesses: Vec<(Inst, u64)>,
    /// Calls of `mem*`, with their bytes and whether they write to the slot.
    copies: Vec<(Inst, Intrinsic, Range<u64>, bool)>,
    /// Addresses and lifetime markers. Each comes after those that it uses.
    others: Vec<Inst>,
}

fn accessed_type(edit: &Editor, access: Inst) -> Type {
    if let [value, _] = *edit.operands(access) { edit.type_of(value) } else { edit[access].ty }
}

/// `None` if the address escapes, or is used at an offset that is unknown or outside the slot.
fn usage(edit: &Editor, effects: &mut Effects, slot: Inst, size: u64) -> Option<Usage> {
    let module = &*edit.module;
    let mut usage = Usage::default();
    let mut pending = vec![(slot, 0i64)];
    while let Some((address, offset)) = pending.pop() {
        let inside = |len: u64| u64::try_from(offset).ok().filter(|start| start.saturating_add(len) <= size);
        for Use { user, position } in edit.uses(address) {
            match edit[user].op {
                op @ (Op::Load(access) | Op::Store(access))
                    if access.is_simple() && op.address_position() == Some(position) =>
                {
                    usage.accesses.push((user, inside(module.store_size(accessed_type(edit, user)))?));
                }
                op @ (Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast))
                    if module.types.is_pointer(edit[user].ty) =>
                {
                    let added = if let Op::Gep(_) = op { module.constant_offset(edit, user)? } else { 0 };
                    pending.push((user, offset.checked_add(added)?));
                    usage.others.push(user);
                }
                _ => match effects.intrinsic(module, edit, user)? {
                    Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => usage.others.push(user),
                    kind @ (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => {
                        let call = MemoryCall::read(module, edit, user, kind);
                        let len = module.as_u64(call.length).filter(|_| !call.volatile)?;
                        let start = inside(len)?;
                        usage.copies.push((user, kind, start..start + len, position == 1));
                    }
                    _ => return None,
                },
            }
        }
    }
    usage.copies.sort_by_key(|copy| copy.0);
    let copies_to_itself = usage.copies.windows(2).any(|pair| pair[0].0 == pair[1].0);
    (!copies_to_itself).then_some(usage)
}

fn split(edit: &mut Editor, effects: &mut Effects, slot: Inst, ty: Type) -> Option<()> {
    let size = Some(edit.module.size_of(ty)).filter(|&size| size < 1 << 32)?;
    let usage = usage(edit, effects, slot, size)?;
    let parts = partition(edit, &usage, ty)?;
    let mut build = edit.instead_of(slot);
    let make_slot = |part: &Span| {
        let align = Align::new(build.module().align_of(part.ty));
        build.alloca(part.ty, align)
    };
    let pieces = Pieces { slots: parts.iter().map(make_slot).collect(), parts };

    for (access, offset) in usage.accesses {
        let ty = accessed_type(edit, access);
        let operands = edit.copy_operands(access);
        if let [value, _] = operands[..] {
            pieces.write(&mut edit.instead_of(access), offset, value);
            edit.erase(access);
        } else {
            let value = pieces.read(&mut edit.instead_of(access), offset, ty);
            edit.replace(access, value);
        }
    }
    for (call, kind, bytes, is_target) in usage.copies {
        let copy = MemoryCall::read(edit.module, edit, call, kind);
        pieces.copy(&mut edit.instead_of(call), &copy, bytes, is_target);
        edit.erase(call);
    }
    usage.others.iter().rev().for_each(|&inst| edit.erase(inst));
    let piece = |(part, &value): (&Span, _)| Piece { value, offset: part.start * 8, bits: (part.end - part.start) * 8 };
    let described: SmallVec<[Piece; 8]> = pieces.parts.iter().zip(&pieces.slots).map(piece).collect();
    edit.describe_slot_by_pieces(slot, size * 8, &described);
    edit.erase(slot);
    Some(())
}
