//! Turns stack slots that are only loaded and stored as a whole into values.
//!
//! All slots are renamed in one walk of the dominator tree. Each meeting point of a slot's stores
//! is noted, but becomes a phi only once a load needs it, so no slot needs a liveness walk.

use smallvec::SmallVec;
use throughline_ir::analysis::{Cfg, Dominators};
use throughline_ir::edit::{Editor, Origin, Promotion};
use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::*;

use super::effects::Effects;
use super::{fold, simplify_cfg};

/// Many variables that all change between many exits need a phi operand for each pair. A function gets this many for
/// each of its instructions, and this many besides. The slots that would need more stay in memory.
const OPERANDS_PER_INSTRUCTION: usize = 4;
const SPARE_OPERANDS: usize = 1 << 16;

pub(crate) fn run(module: &mut Module) {
    module.lower_assignments();
    let mut effects = Effects::default();
    for function in module.defined_functions() {
        promote(&mut module.edit(function), &mut effects, &|_, _| true);
    }
}

/// Chooses slots by their type.
pub(crate) type Filter<'a> = &'a dyn Fn(&Module, Type) -> bool;

/// The slots that are made once, with the type of the one thing that each holds.
pub(super) fn static_slots(edit: &Editor, is_wanted: Filter) -> Vec<(Inst, Type)> {
    let slot = |inst: Inst| match edit[inst].op {
        Op::Alloca { ty, .. } if edit.module.as_u64(edit.operand(inst, 0)) == Some(1) => Some((inst, ty)),
        _ => None,
    };
    edit.insts(edit.entry()).filter_map(slot).filter(|slot| is_wanted(edit.module, slot.1)).collect()
}

pub(super) fn is_lifetime_marker(edit: &Editor, effects: &mut Effects, inst: Inst) -> bool {
    matches!(effects.intrinsic(edit.module, edit, inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
}

pub(super) fn is_promotable(edit: &Editor, effects: &mut Effects, slot: Inst, ty: Type) -> bool {
    edit.uses(slot).all(|Use { user, position }| match edit[user].op {
        Op::Load(access) => access.is_simple() && edit[user].ty == ty,
        Op::Store(access) => access.is_simple() && position == 1 && edit.type_of(edit.operand(user, 0)) == ty,
        Op::Cast(CastOp::Bitcast) => edit.uses(user).all(|used| is_lifetime_marker(edit, effects, used.user)),
        _ => is_lifetime_marker(edit, effects, user),
    })
}

/// Whether there was any slot to promote, and room for all of them.
pub(super) fn promote(edit: &mut Editor, effects: &mut Effects, is_wanted: Filter) -> bool {
    let mut slots = static_slots(edit, is_wanted);
    slots.retain(|&(slot, ty)| is_promotable(edit, effects, slot, ty));
    if slots.is_empty() {
        return false;
    }
    let cfg = simplify_cfg::remove_unreachable(edit);
    let tree = Dominators::new(&cfg);
    let mut renamer = Renamer { slots, ..Renamer::default() };
    for (number, &(slot, ty)) in renamer.slots.iter().enumerate() {
        renamer.numbers[slot.into()] = Some(number as u32);
        renamer.current.push(Content::Value(edit.module.undef(ty)));
    }
    let is_complete = renamer.find_meetings(edit, &cfg, &tree);
    for &(slot, ty) in renamer.slots.iter().filter(|&&(slot, _)| renamer.numbers[slot.into()].is_some()) {
        edit.start_promotion(&mut renamer.promotion, slot, ty);
    }
    renamer.rename(edit, &tree);
    renamer.finish(edit, &tree);
    is_complete
}

#[derive(Clone, Copy)]
enum Content {
    Value(Value),
    /// An index into `meetings`.
    Meeting(u32),
}

/// A block where a slot may hold different values, depending on the way in.
struct Meeting {
    slot: u32,
    block: Block,
    incoming: SmallVec<[(Content, Block); 2]>,
    phi: Option<Inst>,
}

#[derive(Default)]
struct Renamer {
    slots: Vec<(Inst, Type)>,
    numbers: LocalTable<Option<u32>>,
    current: Vec<Content>,
    meetings: Vec<Meeting>,
    meetings_at: SideTable<Block, SmallVec<[u32; 4]>>,
    /// The meetings that have become phis.
    needed: Vec<u32>,
    promotion: Promotion,
}

impl Renamer {
    /// The promoted slot that a load or a store accesses.
    fn slot_of(&self, body: &Body, inst: Inst) -> Option<u32> {
        self.numbers[body.operand(inst, body[inst].op.address_position()?)]
    }

    /// Whether there was room for those of every slot. One that stays in memory loses its number.
    fn find_meetings(&mut self, body: &Body, cfg: &Cfg, tree: &Dominators) -> bool {
        let mut stores: Vec<SmallVec<[Block; 2]>> = vec![SmallVec::new(); self.slots.len()];
        let mut crosses_blocks = vec![false; self.slots.len()];
        // A store that comes before every other access. The slot is dead outside of what that
        // dominates, so the counter of an inner loop costs nothing in the loops around it.
        let mut births: Vec<Option<Block>> = vec![None; self.slots.len()];
        let mut frontiers = SideTable::<Block, SmallVec<[Block; 2]>>::with_len(body.block_bound());
        for &block in cfg.reverse_postorder() {
            for inst in body.insts(block) {
                let Some(slot) = self.slot_of(body, inst).map(|slot| slot as usize) else { continue };
                if stores[slot].is_empty() && !crosses_blocks[slot] {
                    births[slot] = matches!(body[inst].op, Op::Store(_)).then_some(block);
                }
                births[slot].take_if(|birth| !tree.dominates(*birth, block));
                match body[inst].op {
                    _ if stores[slot].last() == Some(&block) => {}
                    Op::Store(_) => stores[slot].push(block),
                    _ => crosses_blocks[slot] = true,
                }
            }
            for &predecessor in cfg.predecessors(block) {
                let mut above = Some(predecessor);
                while let Some(at) =
                    above.filter(|&at| Some(at) != tree.parent(block) && frontiers[at].last() != Some(&block))
                {
                    frontiers[at].push(block);
                    above = tree.parent(at);
                }
            }
        }
        let mut last_slot = SideTable::<Block, Option<u32>>::with_len(body.block_bound());
        let mut room = Some(OPERANDS_PER_INSTRUCTION * body.scan().count() + SPARE_OPERANDS);
        for (slot, mut pending) in (0..).zip(stores).filter(|(slot, _)| crosses_blocks[*slot as usize]) {
            let first = self.meetings.len();
            while let Some(source) = pending.pop().filter(|_| room.is_some()) {
                for &block in &frontiers[source] {
                    let is_alive =
                        births[slot as usize].is_none_or(|birth| birth != block && tree.dominates(birth, block));
                    if is_alive && last_slot[block].replace(slot) != Some(slot) {
                        room = room.and_then(|room| room.checked_sub(cfg.predecessors(block).len()));
                        self.meetings.push(Meeting { slot, block, incoming: SmallVec::new(), phi: None });
                        pending.push(block);
                    }
                }
            }
            if room.is_none() {
                self.meetings.truncate(first);
                self.numbers[self.slots[slot as usize].0.into()] = None;
            }
        }
        for (meeting, index) in self.meetings.iter().zip(0..) {
            self.meetings_at[meeting.block].push(index);
        }
        room.is_some()
    }

    fn rename(&mut self, edit: &mut Editor, tree: &Dominators) {
        // Each change to `current`, with the depth of its block and what it overwrote.
        let mut changes: Vec<(u32, u32, Content)> = Vec::new();
        for &block in tree.preorder() {
            let depth = tree.depth(block);
            while let Some((_, slot, old)) = changes.pop_if(|change| change.0 >= depth) {
                self.current[slot as usize] = old;
            }
            let mut set = |current: &mut [Content], slot: u32, content| {
                changes.push((depth, slot, std::mem::replace(&mut current[slot as usize], content)));
            };
            for &meeting in &self.meetings_at[block] {
                set(&mut self.current, self.meetings[meeting as usize].slot, Content::Meeting(meeting));
            }
            let mut next = edit.first(block);
            while let Some(inst) = next {
                next = edit.next(inst);
                let Some(slot) = self.slot_of(edit, inst) else { continue };
                if let [value, _] = *edit.operands(inst) {
                    set(&mut self.current, slot, Content::Value(value));
                    edit.slot_holds(&mut self.promotion, self.slots[slot as usize].0, value, inst);
                    edit.erase(inst);
                } else {
                    let value = self.value_of(edit, self.current[slot as usize]);
                    edit.replace(inst, value);
                }
            }
            for successor in edit.successors(block) {
                for &meeting in &self.meetings_at[successor] {
                    let meeting = &mut self.meetings[meeting as usize];
                    meeting.incoming.push((self.current[meeting.slot as usize], block));
                }
            }
        }
    }

    fn value_of(&mut self, edit: &mut Editor, content: Content) -> Value {
        let index = match content {
            Content::Value(value) => return value,
            Content::Meeting(index) => index,
        };
        let meeting = &mut self.meetings[index as usize];
        let make = || {
            self.needed.push(index);
            edit.at_end(meeting.block, Origin::Synthetic).phi(self.slots[meeting.slot as usize].1, &[])
        };
        (*meeting.phi.get_or_insert_with(make)).into()
    }

    fn finish(mut self, edit: &mut Editor, tree: &Dominators) {
        let mut phis = Vec::new();
        while let Some(index) = self.needed.pop() {
            let phi = self.value_of(edit, Content::Meeting(index)).inst();
            let meeting = &mut self.meetings[index as usize];
            edit.slot_holds(&mut self.promotion, self.slots[meeting.slot as usize].0, phi.into(), phi);
            for (content, predecessor) in std::mem::take(&mut meeting.incoming) {
                let value = self.value_of(edit, content);
                edit.add_incoming(phi, value, predecessor);
            }
            phis.push(phi);
        }
        edit.finish_promotion(self.promotion);
        fold::remove_trivial_phis(edit, tree, phis);
        for (slot, _) in self.slots.into_iter().filter(|&(slot, _)| self.numbers[slot.into()].is_some()) {
            erase_with_users(edit, slot);
        }
    }
}

/// Erases a slot whose only users are lifetime markers and casts for them.
fn erase_with_users(edit: &mut Editor, inst: Inst) {
    while let Some(used) = { edit.uses(inst).next() } {
        erase_with_users(edit, used.user);
    }
    edit.erase(inst);
}
