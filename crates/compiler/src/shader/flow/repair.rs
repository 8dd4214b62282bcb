//! Restores SSA form after paths have been joined.
//!
//! Every path that really runs still passes a definition before its uses, but the graph now has others
//! that do not. Phis carry the value along the real paths, with `poison` from the rest.

use rustc_hash::FxHashMap;
use throughline_ir::analysis::{Cfg, Dominators};
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::{Block, Inst, Op, Value};

/// Ends the records that are ahead of their values already, so that no later phi is taken for them.
pub(super) fn settle_records(edit: &mut Editor, dominators: &Dominators) {
    edit.rebind_records(|edit, inst, block| dominators.dominates(edit.block_of(inst), block).then_some(inst.into()));
}

/// `is_new_header` picks the blocks that were put on a cycle, between a definition and its uses.
pub(super) fn repair_ssa(edit: &mut Editor, is_new_header: impl Fn(Block) -> bool) {
    let cfg = Cfg::new(edit);
    let mut repair = Repair::new(&cfg, is_new_header);
    repeat_addresses(edit, &repair.dominators);
    for user in edit.all_insts().collect::<Vec<_>>() {
        for position in 0..edit.operands(user).len() {
            let Some(definition) = edit.operand(user, position).as_inst() else { continue };
            let is_phi = edit[user].op == Op::Phi;
            let block = if is_phi { edit.operand(user, position + 1).block() } else { edit.block_of(user) };
            let value = repair.reaching(edit, definition, block);
            if value != definition.into() {
                edit.set_operand(user, position, value);
            }
        }
    }
    while let Some((definition, phi)) = repair.unfilled.pop() {
        for &predecessor in cfg.predecessors(edit.block_of(phi)) {
            let value = repair.reaching(edit, definition, predecessor);
            edit.add_incoming(phi, value, predecessor);
        }
    }
    edit.rebind_records(|edit, definition, block| match repair.source(edit.block_of(definition), block) {
        Source::Definition => Some(definition.into()),
        Source::Nothing => None,
        Source::Join(join) => repair.phis.get(&(definition, join)).map(|&phi| phi.into()),
    });
    erase_trivial_phis(edit, &cfg);
}

/// A shader has no phis of pointers, so the address of a variable's element is computed again where it
/// would need one.
fn repeat_addresses(edit: &mut Editor, dominators: &Dominators) {
    let is_variable =
        |edit: &Editor, base: Value| base.as_inst().is_none_or(|base| matches!(edit[base].op, Op::Alloca { .. }));
    let mut stranded = Vec::new();
    for (user, _) in edit.scan().filter(|(_, data)| data.op != Op::Phi) {
        for (position, operand) in edit.operands(user).iter().enumerate() {
            if let Some(address) = operand.as_inst()
                && matches!(edit[address].op, Op::Gep(_))
                && is_variable(edit, edit.operand(address, 0))
                && !dominators.dominates(edit.block_of(address), edit.block_of(user))
            {
                stranded.push((user, position, address));
            }
        }
    }
    for (user, position, address) in stranded {
        let ty = edit[address].ty;
        let operands = edit.copy_operands(address);
        let copy = edit.before(user, Origin::Replaces(user)).like(address, ty, &operands);
        edit.set_operand(user, position, copy);
    }
}

fn erase_trivial_phis(edit: &mut Editor, cfg: &Cfg) {
    let phis: Vec<Inst> = cfg.reverse_postorder().iter().flat_map(|&block| edit.phis(block)).collect();
    for phi in phis {
        let mut values = edit.incoming(phi).map(|(value, _)| value).filter(|&value| value != phi.into());
        let only = values.next().filter(|&first| values.all(|value| value == first));
        drop(values);
        if let Some(value) = only {
            edit.replace(phi, value);
        }
    }
}

/// Where a block gets a value from.
enum Source {
    Definition,
    Nothing,
    /// A phi in this block.
    Join(Block),
}

struct Repair<'c, F> {
    cfg: &'c Cfg,
    dominators: Dominators,
    /// A far ancestor of each block in the dominator tree, spaced so that any climb takes log n steps.
    leaps: SideTable<Block, Option<Block>>,
    is_new_header: F,
    phis: FxHashMap<(Inst, Block), Inst>,
    unfilled: Vec<(Inst, Inst)>,
}

impl<'c, F: Fn(Block) -> bool> Repair<'c, F> {
    fn new(cfg: &'c Cfg, is_new_header: F) -> Self {
        let dominators = Dominators::new(cfg);
        let mut leaps = SideTable::<Block, Option<Block>>::default();
        for &block in cfg.reverse_postorder() {
            let Some(parent) = dominators.parent(block) else { continue };
            let once = leaps[parent].unwrap_or(parent);
            let twice = leaps[once].unwrap_or(once);
            let depth = |block| dominators.depth(block);
            leaps[block] = Some(if depth(parent) - depth(once) == depth(once) - depth(twice) { twice } else { parent });
        }
        Self { cfg, dominators, leaps, is_new_header, phis: FxHashMap::default(), unfilled: Vec::new() }
    }

    fn source(&self, home: Block, mut block: Block) -> Source {
        let dominators = &self.dominators;
        if dominators.dominates(home, block) {
            return Source::Definition;
        }
        // Only a block whose immediate dominator is above the definition can need a phi.
        let is_below = |above: &Block| !dominators.dominates(*above, home);
        while let Some(above) = self.leaps[block].filter(is_below).or(dominators.parent(block).filter(is_below)) {
            block = above;
        }
        if is_below(&block) && self.cfg.predecessors(block).len() > 1 {
            return Source::Join(block);
        }
        // From a block above the definition, a real path passes the definition again before any use.
        let above = if is_below(&block) { dominators.parent(block) } else { Some(block) };
        above.filter(|&above| (self.is_new_header)(above)).map_or(Source::Nothing, Source::Join)
    }

    fn reaching(&mut self, edit: &mut Editor, definition: Inst, block: Block) -> Value {
        let ty = edit[definition].ty;
        match self.source(edit.block_of(definition), block) {
            Source::Definition => definition.into(),
            Source::Nothing => edit.module.poison(ty),
            Source::Join(join) => (*self.phis.entry((definition, join)).or_insert_with(|| {
                let phi = edit.at_end(join, Origin::Synthetic).phi(ty, &[]);
                self.unfilled.push((definition, phi));
                phi
            }))
            .into(),
        }
    }
}
