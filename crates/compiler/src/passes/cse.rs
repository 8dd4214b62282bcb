//! Replaces an instruction by an equal one that dominates it, and a load by what is known to be there.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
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
    /// A store has the key of a load that would read its value back.
    fn of(edit: &Editor, inst: Inst, stretch: u32) -> Self {
        let InstData { op, ty, attachments, .. } = edit[inst];
        let load = |ty, pointer| {
            let operands = SmallVec::from_slice(&[pointer]);
            Self { op: Op::Load(Access::default()), ty, operands, attachments: Attachments::EMPTY, stretch }
        };
        match (op, edit.operands(inst)) {
            (Op::Load(_), &[pointer]) => load(ty, pointer),
            (Op::Store(_), &[value, pointer]) => load(edit.type_of(value), pointer),
            (_, operands) => {
                let mut operands = SmallVec::from_slice(operands);
                if matches!(op, Op::Binary(op) if op.is_commutative()) {
                    operands.sort_unstable();
                }
                Self { op, ty, operands, attachments, stretch }
            }
        }
    }
}

/// It leaves its key to be worked out again, which keeps the table of a large function in the cache.
#[derive(Clone, Copy)]
struct Known {
    inst: Inst,
    stretch: u32,
    hash: u32,
}

impl Known {
    /// The table uses both ends of a hash.
    fn wide_hash(&self) -> u64 {
        u64::from(self.hash) << 32 | u64::from(self.hash)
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
    let mut known = HashTable::new();
    let mut stretches = 1..;
    let mut memory_after = SideTable::<Block, u32>::with_len(edit.block_bound());
    let mut fresh = || stretches.next().expect("the range has no end");
    for &block in tree.preorder() {
        // Memory stays as it was along a lone edge. The set of work-items that run together does not.
        let mut together = fresh();
        let mut memory = if let [only] = *cfg.predecessors(block) { memory_after[only] } else { together };
        let mut next = edit.first_after_phis(block);
        while let Some(inst) = next.filter(|&inst| !edit[inst].op.is_terminator()) {
            next = edit.next(inst);
            let effect = effects.of(edit.module, edit, inst);
            let stretch = match (effect, edit[inst].op) {
                (Effect::Any, op) => {
                    together = fresh();
                    memory = together;
                    if !matches!(op, Op::Store(access) if access.is_simple()) {
                        continue;
                    }
                    memory
                }
                (Effect::Reads, Op::Load(_)) => memory,
                (Effect::Reads, _) => continue,
                (Effect::Converges, _) => together,
                (Effect::None, _) => 0,
            };
            let key = Key::of(edit, inst, stretch);
            let new = Known { inst, stretch, hash: FxBuildHasher.hash_one(&key) as u32 };
            let is_same = |old: &Known| old.hash == new.hash && Key::of(edit, old.inst, old.stretch) == key;
            let earlier = known.entry(new.wide_hash(), is_same, Known::wide_hash).or_insert(new).into_mut();
            if !tree.dominates(edit.block_of(earlier.inst), block) {
                *earlier = new;
            } else if earlier.inst != inst {
                let kept = earlier.inst;
                if effect != Effect::Reads {
                    edit.set_flags(kept, edit[kept].flags & edit[inst].flags);
                }
                let value = if matches!(edit[kept].op, Op::Store(_)) { edit.operand(kept, 0) } else { kept.into() };
                edit.replace(inst, value);
            }
        }
        memory_after[block] = memory;
    }
}
