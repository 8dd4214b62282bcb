//! Lets private arrays of one type share their memory if their lifetimes do not overlap. A driver keeps every variable
//! apart, so each inlined call would otherwise add to the memory of each work-item.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use throughline_ir::analysis::{Cfg, Dominators};
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{CastOp, GlobalId, Inst, Module, Op, Type};

use crate::passes::dce;
use crate::passes::inline::LARGE_SLOT;
/// These two keep the time linear: the markers that one function gets, and the loops in one lifetime.
const MOST_MARKERS: usize = 4096;
const MOST_LOOPS: usize = 1024;

fn large_slots(edit: &Editor) -> Vec<Inst> {
    let is_large = |&inst: &Inst| match edit[inst].op {
        Op::Alloca { ty, .. } => {
            edit.module.size_of(ty) >= LARGE_SLOT && edit.module.as_u64(edit.operand(inst, 0)) == Some(1)
        }
        _ => false,
    };
    edit.insts(edit.entry()).filter(is_large).collect()
}

fn intrinsic_of(edit: &Editor, inst: Inst) -> Option<Intrinsic> {
    Intrinsic::of(edit.module, edit.callee(inst)?)
}

/// Says that the arrays of each function last only as long as a call, which inlining would hide.
pub(super) fn mark(module: &mut Module, entries: &[GlobalId]) {
    let mut is_entry = SideTable::<GlobalId, bool>::default();
    entries.iter().for_each(|&entry| is_entry[entry] = true);
    for function in module.defined_functions().into_iter().filter(|&function| !is_entry[function]) {
        let edit = &mut module.edit(function);
        let mut slots = large_slots(edit);
        slots.retain(|&slot| {
            edit.uses(slot).all(|used| intrinsic_of(edit, used.user) != Some(Intrinsic::LifetimeStart))
        });
        if slots.is_empty() {
            continue;
        }
        let ends = edit.blocks().map(|block| edit.terminator(block));
        let returns: Vec<Inst> = ends.filter(|&end| edit[end].op == Op::Ret).collect();
        for slot in slots.into_iter().take(MOST_MARKERS / (returns.len() + 1)) {
            let overloads = [edit[slot].ty];
            let mut build = edit.after(slot, Origin::Replaces(slot));
            build.intrinsic(Intrinsic::LifetimeStart.name(), &overloads, Type::VOID, &[slot.into()]);
            for &end in &returns {
                edit.instead_of(end).intrinsic(Intrinsic::LifetimeEnd.name(), &overloads, Type::VOID, &[slot.into()]);
            }
        }
    }
}

/// Shares the slots of the entry points, and takes away the markers of all that are large.
pub(super) fn share(module: &mut Module, entries: &[GlobalId]) {
    for &entry in entries {
        let edit = &mut module.edit(entry);
        let slots = large_slots(edit);
        if slots.len() > 1 {
            share_slots(edit, &slots);
        }
        for slot in large_slots(edit) {
            let is_marker = |&user: &Inst| {
                matches!(intrinsic_of(edit, user), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
            };
            let markers: Vec<Inst> = edit.uses(slot).map(|used| used.user).filter(is_marker).collect();
            markers.into_iter().for_each(|marker| edit.erase(marker));
        }
    }
    dce::remove_unused_intrinsics(module);
}

fn share_slots(edit: &mut Editor, slots: &[Inst]) {
    let timeline = Timeline::new(edit);
    let mut owners = SideTable::<Inst, Option<Inst>>::default();
    let mut is_entangled = SideTable::<Inst, bool>::default();
    let mut lives: Vec<_> = slots
        .iter()
        .filter_map(|&slot| Some((timeline.life(edit, &accesses(edit, slot, &mut owners, &mut is_entangled)?)?, slot)))
        .collect();
    lives.retain(|&(_, slot)| !is_entangled[slot]);
    lives.sort_unstable();
    // For each kind of slot, those that are kept, by the time at which they are free again.
    let mut kept = FxHashMap::<Op, BinaryHeap<Reverse<(u32, Inst)>>>::default();
    for ((start, end), slot) in lives {
        let alike = kept.entry(edit[slot].op).or_default();
        let mut home = slot;
        if let Some(&Reverse((_, free))) = alike.peek().filter(|Reverse((free_from, _))| *free_from < start) {
            alike.pop();
            edit.replace(slot, free.into());
            home = free;
        }
        alike.push(Reverse((end, home)));
    }
}

/// Every instruction that touches a slot, or marks its lifetime. `None` if its address gets out of sight, or if it
/// holds pointers, whose roots would mix with those of another slot.
fn accesses(
    edit: &Editor,
    slot: Inst,
    owners: &mut SideTable<Inst, Option<Inst>>,
    is_entangled: &mut SideTable<Inst, bool>,
) -> Option<Vec<Inst>> {
    use Intrinsic::{LifetimeEnd, LifetimeStart, Memcpy, Memmove, Memset};
    let is_pointer = |ty: Type| edit.module.is_reference(ty);
    let mut found = Vec::new();
    let mut pending = vec![slot];
    while let Some(address) = pending.pop() {
        for user in edit.uses(address).map(|used| used.user) {
            match edit[user].op {
                Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) | Op::Phi | Op::Select => {
                    match owners[user].replace(slot) {
                        None => pending.push(user),
                        Some(owner) if owner == slot => {}
                        Some(owner) => {
                            is_entangled[owner] = true;
                            return None;
                        }
                    }
                }
                Op::ICmp(_) => {}
                Op::Load(_) if !is_pointer(edit[user].ty) => found.push(user),
                Op::Store(_) if !is_pointer(edit.type_of(edit.operand(user, 0))) => found.push(user),
                _ if matches!(intrinsic_of(edit, user)?, LifetimeStart | LifetimeEnd | Memcpy | Memmove | Memset) => {
                    found.push(user);
                }
                _ => return None,
            }
        }
    }
    Some(found)
}

/// The instructions, numbered in reverse postorder.
struct Timeline {
    times: SideTable<Inst, Option<u32>>,
    dominators: Dominators,
    /// The time at which each edge that leads back arrives, and that at which it leaves. They are sorted.
    back_edges: Vec<(u32, u32)>,
}

impl Timeline {
    fn new(edit: &Editor) -> Self {
        let cfg = Cfg::new(edit);
        let mut times = SideTable::with_len(edit.inst_bound());
        let mut back_edges = Vec::new();
        let insts = cfg.reverse_postorder().iter().flat_map(|&block| edit.insts(block));
        for (inst, time) in insts.zip(0..) {
            times[inst] = Some(time);
            if edit[inst].op.is_terminator() {
                let passed = edit.successors(edit.block_of(inst)).filter_map(|next| times[edit.first(next)?]);
                back_edges.extend(passed.map(|arrival| (arrival, time)));
            }
        }
        back_edges.sort_unstable();
        Self { times, dominators: Dominators::new(&cfg), back_edges }
    }

    /// The times between which a slot may hold something. The first access must start its lifetime and dominate the
    /// others. Then a path that goes back past it comes through it again, so only the loops that begin later count.
    fn life(&self, edit: &Editor, accesses: &[Inst]) -> Option<(u32, u32)> {
        let timed = || accesses.iter().filter_map(|&inst| Some((self.times[inst]?, inst)));
        let (start, first) = timed().min()?;
        let (mut end, _) = timed().max()?;
        let is_dominated =
            |(_, inst): (u32, Inst)| self.dominators.dominates(edit.block_of(first), edit.block_of(inst));
        if intrinsic_of(edit, first)? != Intrinsic::LifetimeStart || !timed().all(is_dominated) {
            return None;
        }
        let later = &self.back_edges[self.back_edges.partition_point(|&(arrival, _)| arrival <= start)..];
        for (count, &(arrival, departure)) in later.iter().enumerate() {
            if arrival > end {
                break;
            }
            end = (count < MOST_LOOPS).then_some(end.max(departure))?;
        }
        Some((start, end))
    }
}
