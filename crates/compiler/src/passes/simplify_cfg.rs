//! Removes branches that have one outcome, blocks that do nothing, and small diamonds.
//!
//! No code is copied, and only plain arithmetic moves, so the work-items that run a convergent
//! call together stay the same. A loop keeps the blocks that enter it and that close it.

use throughline_ir::analysis::Cfg;
use throughline_ir::edit::Editor;
use throughline_ir::entity::SideTable;
use throughline_ir::*;

/// One round does nearly all. The limit keeps the time linear on any input.
const MOST_ROUNDS: usize = 8;
/// How much work may run in vain to save a branch.
const MOST_SPECULATED: usize = 2;
const MOST_SELECTS: usize = 4;

pub(crate) fn run(module: &mut Module) {
    let mut cfg = Cfg::default();
    for function in module.defined_functions() {
        let edit = &mut module.edit(function);
        for _ in 0..MOST_ROUNDS {
            let settled = settle_branches(edit);
            cfg.compute(edit);
            let erased = erase_blocks_outside(edit, &cfg);
            let merged = merge_chains(edit, &cfg);
            if merged {
                cfg.compute(edit);
            }
            if !(shorten_paths(edit, &cfg) || settled || erased || merged) {
                break;
            }
        }
        edit.compact_if_sparse();
    }
}

/// Returns the graph of the blocks that are left.
pub(crate) fn remove_unreachable(edit: &mut Editor) -> Cfg {
    let cfg = Cfg::new(edit);
    erase_blocks_outside(edit, &cfg);
    cfg
}

/// Whether there was any block that the entry cannot reach.
fn erase_blocks_outside(edit: &mut Editor, cfg: &Cfg) -> bool {
    let dead: Vec<Block> = edit.blocks().filter(|&block| !cfg.is_reachable(block)).collect();
    dead.iter().rev().for_each(|&block| edit.erase_block(block, "its code can never run"));
    !dead.is_empty()
}

fn settle_branches(edit: &mut Editor) -> bool {
    let settled = |block: Block| Some((block, known_target(edit, block)?));
    let settled: Vec<(Block, Block)> = edit.blocks().filter_map(settled).collect();
    settled.iter().for_each(|&(block, target)| edit.branch_only_to(block, target));
    !settled.is_empty()
}

fn known_target(edit: &Editor, block: Block) -> Option<Block> {
    let branch = edit.terminator(block);
    let op = edit[branch].op;
    let operands = edit.operands(branch);
    if !matches!(op, Op::CondBr | Op::Switch) {
        return None;
    }
    let first = operands[1].block();
    match edit.module.as_bits(operands[0]) {
        Some(0) if op == Op::CondBr => Some(operands[2].block()),
        Some(_) if op == Op::CondBr => Some(first),
        Some(_) => Some(edit.cases(branch).find(|case| case.0 == operands[0]).map_or(first, |case| case.1)),
        None => edit.successors(block).all(|target| target == first).then_some(first),
    }
}

/// The target of a block that ends in a plain branch to another.
fn only_successor(edit: &Editor, block: Block) -> Option<Block> {
    let branch = edit.terminator(block);
    (edit[branch].op == Op::Br).then(|| edit.operand(branch, 0).block()).filter(|&target| target != block)
}

fn has_predecessors(edit: &Editor, block: Block, count: usize) -> bool {
    edit.predecessors(block).take(count + 1).count() == count
}

/// The first block of each chain takes in the others, so that each instruction moves once.
fn merge_chains(edit: &mut Editor, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in cfg.reverse_postorder() {
        while edit.contains_block(block)
            && let Some(next) = only_successor(edit, block).filter(|&next| has_predecessors(edit, next, 1))
        {
            edit.merge_into_predecessor(next, block);
            changed = true;
        }
    }
    changed
}

/// Goes from the end backwards, so that each edge is sent to its last target at once.
fn shorten_paths(edit: &mut Editor, cfg: &Cfg) -> bool {
    let mut changed = false;
    let mut starts_loop = SideTable::<Block, bool>::with_len(edit.block_bound());
    for &block in cfg.reverse_postorder() {
        starts_loop[block] = cfg.predecessors(block).iter().any(|&source| cfg.rank(source) >= cfg.rank(block));
    }
    for &block in cfg.reverse_postorder().iter().rev() {
        if let Some(join) = diamond(edit, block) {
            edit.branch_to_select(block, join);
            changed = true;
        } else if let Some(target) =
            only_successor(edit, block).filter(|&target| !starts_loop[target] && !starts_loop[block])
            && can_bypass(edit, block, target)
        {
            edit.bypass_block(block, target);
            changed = true;
        }
    }
    changed
}

fn can_bypass(edit: &Editor, block: Block, target: Block) -> bool {
    let is_empty = block != edit.entry() && edit.first(block) == edit.last(block);
    let reaches_target = |source: Block| {
        // A source with many edges is taken to, rather than searched again for each of them.
        edit.successors(source).nth(MOST_SELECTS).is_some() || edit.successors(source).any(|other| other == target)
    };
    is_empty && (edit.phis(target).next().is_none() || !edit.predecessors(block).any(reaches_target))
}

/// The block where the two ways out of `head` meet again, if both can simply run.
fn diamond(edit: &Editor, head: Block) -> Option<Block> {
    let (Op::CondBr, &[_, first, second]) = (edit[edit.terminator(head)].op, edit.operands(edit.terminator(head)))
    else {
        return None;
    };
    let is_cheap = |(position, inst): (usize, Inst)| match edit[inst].op {
        Op::Br => true,
        _ if position >= MOST_SPECULATED => false,
        Op::Binary(op) => !matches!(
            op,
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem | BinaryOp::FDiv | BinaryOp::FRem
        ),
        op => matches!(op, Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::Select),
    };
    let past = |arm: Block| {
        only_successor(edit, arm)
            .filter(|_| has_predecessors(edit, arm, 1) && edit.insts(arm).enumerate().all(is_cheap))
    };
    let first = first.block();
    let second = second.block();
    let join = match (past(first), past(second)) {
        (Some(join), _) if join == second => join,
        (_, Some(join)) if join == first => join,
        (Some(join), Some(other)) if join == other => join,
        _ => return None,
    };
    // Shader targets can tell where a pointer or a handle comes from more easily in a phi.
    let is_number = |(position, phi): (usize, Inst)| {
        position < MOST_SELECTS && edit.module.types.scalar_bits(edit[phi].ty).is_some()
    };
    (join != head && has_predecessors(edit, join, 2) && edit.phis(join).enumerate().all(is_number)).then_some(join)
}
