//! Edits to the control-flow graph.

use smallvec::SmallVec;

use super::{Editor, Origin};
use crate::{Block, Inst, Op, Use, Value};

impl Editor<'_> {
    /// A new empty block, placed after `previous`.
    pub fn add_block(&mut self, previous: Block) -> Block {
        let body = self.body_mut();
        let block = body.create_block();
        body.place_block(block, Some(previous));
        block
    }

    /// Changes only the order of the blocks. `None` makes `block` the entry.
    pub fn move_block(&mut self, block: Block, previous: Option<Block>) {
        if previous != Some(block) {
            self.body_mut().unplace_block(block);
            self.body_mut().place_block(block, previous);
        }
    }

    /// Gives a phi its value for one more edge.
    pub fn add_incoming(&mut self, phi: Inst, value: Value, predecessor: Block) {
        self.body_mut().push_operand(phi, value);
        self.body_mut().push_operand(phi, predecessor.into());
    }

    /// Removes the pair at `index` from a phi. The last pair takes its place.
    pub fn remove_incoming(&mut self, phi: Inst, index: usize) {
        let last = self.operands(phi).len() - 2;
        for half in 0..2 {
            self.set_operand(phi, 2 * index + half, self.operand(phi, last + half));
        }
        self.body_mut().truncate_operands(phi, last);
    }

    /// The places where phis name `predecessor`. Each `position` is that of the block in its pair.
    pub fn phi_entries(&self, predecessor: Block) -> SmallVec<[Use; 8]> {
        self.uses(predecessor).filter(|used| self[used.user].op == Op::Phi).collect()
    }

    /// Moves `inst` and all that follows it into a new block, which it returns. The old block keeps
    /// the records before `inst`, and is left without a terminator.
    ///
    /// The cost is the length of the new block, so split a block from its end towards its start.
    pub fn split_before(&mut self, inst: Inst) -> Block {
        let head = self.block_of(inst);
        let tail = self.add_block(head);
        self.move_tail(inst, tail);
        let body = self.body_mut();
        body.blocks[head].trailing = std::mem::take(&mut body.insts[inst].records);
        tail
    }

    /// Moves all of `block` to the end of `predecessor`, which must be its only one, and whose
    /// terminator goes. The cost is the length of `block`.
    pub fn merge_into_predecessor(&mut self, block: Block, predecessor: Block) {
        while let Some(phi) = { self.phis(block).next() } {
            self.replace(phi, self.operand(phi, 0));
        }
        self.erase(self.terminator(predecessor));
        if let Some(first) = self.first(block) {
            self.move_tail(first, predecessor);
            let body = self.body_mut();
            let waiting = std::mem::take(&mut body.blocks[predecessor].trailing);
            body.insts[first].records = body.records.join(waiting, body.insts[first].records);
        }
        self.body_mut().unplace_block(block);
    }

    /// Appends `first` and all that follows it to `target`, which takes over the outgoing edges.
    fn move_tail(&mut self, first: Inst, target: Block) {
        let source = self.block_of(first);
        for entry in self.phi_entries(source) {
            self.set_operand(entry.user, entry.position, target);
        }
        let body = self.body_mut();
        let stays = body.insts[first].previous;
        let last = body.blocks[source].last;
        body.blocks[source].last = stays;
        match stays {
            Some(stays) => body.insts[stays].next = None,
            None => body.blocks[source].first = None,
        }
        let previous = std::mem::replace(&mut body.blocks[target].last, last);
        body.insts[first].previous = previous;
        match previous {
            Some(previous) => body.insts[previous].next = Some(first),
            None => body.blocks[target].first = Some(first),
        }
        let mut moved = Some(first);
        while let Some(inst) = moved {
            body.insts[inst].block = Some(target);
            moved = body.insts[inst].next;
        }
    }

    fn operands_that_are(&self, user: Inst, block: Block) -> impl Iterator<Item = Use> {
        let positions = self.operands(user).iter().enumerate().filter(move |&(_, &operand)| operand == block.into());
        positions.map(move |(position, _)| Use { user, position })
    }

    /// Puts a new block on all the edges from `from` to `to`, which become one edge into `to`.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Block {
        let middle = self.add_block(from);
        let branch = self.terminator(from);
        // Each edge of a switch may be split in turn, and so may each into a block. The search is at the narrower end.
        let width = self.operands(branch).len();
        let (edges, mut entries): (SmallVec<[Use; 8]>, SmallVec<[Use; 8]>) = if self.uses(to).nth(width).is_none() {
            let entries = self.phis(to).flat_map(|phi| self.operands_that_are(phi, from));
            (self.uses(to).filter(|used| used.user == branch).collect(), entries.collect())
        } else {
            let entries = self.phi_entries(from).into_iter().filter(|entry| self.block_of(entry.user) == to);
            (self.operands_that_are(branch, to).collect(), entries.collect())
        };
        edges.into_iter().for_each(|edge| self.set_operand(branch, edge.position, middle));
        self.at_end(middle, Origin::Replaces(branch)).br(to);
        entries.sort_unstable_by_key(|entry| (entry.user, std::cmp::Reverse(entry.position)));
        for (index, entry) in entries.iter().enumerate() {
            if entries.get(index + 1).is_some_and(|other| other.user == entry.user) {
                self.remove_incoming(entry.user, entry.position / 2);
            } else {
                self.set_operand(entry.user, entry.position, middle);
            }
        }
        middle
    }

    /// Erases a block with its code and its records, which are logged as lost for `reason`.
    /// Only blocks that are about to go too may still branch to it.
    pub fn erase_block(&mut self, block: Block, reason: &'static str) {
        let mut entries = self.phi_entries(block);
        entries.sort_unstable_by_key(|entry| std::cmp::Reverse(entry.position));
        for entry in entries {
            self.remove_incoming(entry.user, entry.position / 2);
        }
        // The records go first, so that none of them is salvaged only to be dropped.
        let mut next = self.first(block);
        loop {
            self.discard_records(block, next, reason);
            let Some(inst) = next else { break };
            next = self.next(inst);
        }
        while let Some(inst) = self.last(block) {
            self.erase(inst);
        }
        self.body_mut().unplace_block(block);
    }
}
