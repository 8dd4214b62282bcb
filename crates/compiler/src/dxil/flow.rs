//! The shape of control flow that the validator demands, and that drivers know from DXC.

use throughline_ir::analysis::Cfg;
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::{Block, Op};

/// Makes each loop reducible, with one back edge and an exit, and puts the blocks in order.
pub(super) fn run(edit: &mut Editor) {
    crate::shader::flow::make_reducible(edit);
    let cfg = Cfg::new(edit);
    let can_return = end_in_returns(edit, &cfg);
    for &header in cfg.reverse_postorder() {
        let predecessors = cfg.predecessors(header);
        let latches = &predecessors[predecessors.partition_point(|&block| cfg.rank(block) < cfg.rank(header))..];
        if latches.len() > 1 || (latches.len() == 1 && !can_return[header]) {
            let latch = join_back_edges(edit, &cfg, header, latches);
            if can_return[header] {
                edit.at_end(latch, Origin::Synthetic).br(header);
            } else {
                let (exit, always) = (edit.add_block(latch), edit.module.bool(true));
                edit.at_end(latch, Origin::Synthetic).cond_br(always, header, exit);
                edit.at_end(exit, Origin::Synthetic).ret(None);
            }
        }
    }
    for pair in Cfg::new(edit).reverse_postorder().windows(2) {
        edit.move_block(pair[1], Some(pair[0]));
    }
}

/// DXIL has no `unreachable`, so that returns. Tells from which blocks a path leads to a return.
fn end_in_returns(edit: &mut Editor, cfg: &Cfg) -> SideTable<Block, bool> {
    let (mut can_return, mut pending) = (SideTable::with_len(edit.block_bound()), Vec::new());
    for &block in cfg.reverse_postorder() {
        let last = edit.terminator(block);
        if matches!(edit[last].op, Op::Ret | Op::Unreachable) {
            edit.set_op(last, Op::Ret);
            pending.push(block);
        }
    }
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut can_return[block], true) {
            pending.extend(cfg.predecessors(block));
        }
    }
    can_return
}

/// Leads the edges from `latches` to `header` into a new block, which is left without a terminator.
fn join_back_edges(edit: &mut Editor, cfg: &Cfg, header: Block, latches: &[Block]) -> Block {
    let joined = edit.add_block(header);
    for same in latches.chunk_by(|a, b| a == b) {
        let branch = edit.terminator(same[0]);
        for position in 0..edit.operands(branch).len() {
            if edit.operand(branch, position) == header.into() {
                edit.set_operand(branch, position, joined);
            }
        }
    }
    for phi in edit.phis(header).collect::<Vec<_>>() {
        let (back, mut kept): (Vec<_>, Vec<_>) =
            edit.incoming(phi).partition(|edge| cfg.rank(edge.1) >= cfg.rank(header));
        let (ty, are_same) = (edit[phi].ty, back.iter().all(|edge| edge.0 == back[0].0));
        let value = if are_same { back[0].0 } else { edit.at_end(joined, Origin::Synthetic).phi(ty, &back).into() };
        kept.push((value, joined));
        edit.set_operands(phi, &kept.into_iter().flat_map(|(value, block)| [value, block.into()]).collect::<Vec<_>>());
    }
    joined
}
