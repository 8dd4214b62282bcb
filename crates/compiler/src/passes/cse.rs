//! Replaces an instruction by an equal one that dominates it, and a load by what is known to be there.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use throughline_ir::analysis::{Cfg, Dominators};
use throughline_ir::edit::Editor;
use throughline_ir::entity::SideTable;
use throughline_ir::metadata::Attachments;
use throughline_ir::*;

use super::effects::{Effect, Effects};

#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    ty: Type,
    operands: SmallVec<[Value; 4]>,
    attachments: Attachments,
    /// For what depends on more than its operands: the stretch of code in which nothing changes that.
    stretch: u32,
}

impl Key {
    fn load(ty: Type, pointer: Value, stretch: u32) -> Self {
        let operands = SmallVec::from_slice(&[pointer]);
        Self { op: Op::Load(Access::default()), ty, operands, attachments: Attachments::EMPTY, stretch }
    }
}

pub(crate) fn run(module: &mut Module) {
    let mut effects = Effects::default();
    for function in module.defined_functions() {
        eliminate(&mut module.edit(function), &mut effects);
    }
}

fn eliminate(edit: &mut Editor, effects: &mut Effects) {
    let cfg = Cfg::new(edit);
    let tree = Dominators::new(&cfg);
    // In preorder, an entry that does not dominate one block dominates no later one either.
    let mut known: FxHashMap<Key, (Value, Block)> = FxHashMap::default();
    let (mut stretches, mut memory_after) = (1.., SideTable::<Block, u32>::with_len(edit.block_bound()));
    let mut fresh = || stretches.next().unwrap_or(0);
    for &block in tree.preorder() {
        // Memory stays as it was along a lone edge. The set of work-items that run together does not.
        let mut together = fresh();
        let mut memory = if let [only] = *cfg.predecessors(block) { memory_after[only] } else { together };
        let mut next = edit.first_after_phis(block);
        while let Some(inst) = next.filter(|&inst| !edit[inst].op.is_terminator()) {
            next = edit.next(inst);
            let (InstData { op, ty, attachments, flags, .. }, effect) =
                (edit[inst], effects.of(edit.module, edit, inst));
            let mut operands = SmallVec::<[Value; 4]>::from_slice(edit.operands(inst));
            if matches!(op, Op::Binary(op) if op.is_commutative()) {
                operands.sort_unstable();
            }
            let key = match (effect, op) {
                (Effect::Any, _) => {
                    together = fresh();
                    memory = together;
                    if matches!(op, Op::Store(access) if access.is_simple()) {
                        known.insert(Key::load(edit.type_of(operands[0]), operands[1], memory), (operands[0], block));
                    }
                    continue;
                }
                (Effect::Reads, Op::Load(_)) => Key::load(ty, operands[0], memory),
                (Effect::Reads, _) => continue,
                (Effect::Converges, _) => Key { op, ty, operands, attachments, stretch: together },
                (Effect::None, _) => Key { op, ty, operands, attachments, stretch: 0 },
            };
            let entry = known.entry(key).or_insert((inst.into(), block));
            if !tree.dominates(entry.1, block) {
                *entry = (inst.into(), block);
            } else if entry.0 != inst.into() {
                if let Some(kept) = entry.0.as_inst().filter(|_| effect != Effect::Reads) {
                    edit.set_flags(kept, edit[kept].flags & flags);
                }
                edit.replace(inst, entry.0);
            }
        }
        memory_after[block] = memory;
    }
}
