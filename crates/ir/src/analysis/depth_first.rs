//! A depth-first search of a function's blocks, for what needs their order and not their predecessors.

use crate::entity::SideTable;
use crate::{Block, Body};

/// Reuse one with [`DepthFirst::compute`] to avoid allocating for each function.
#[derive(Clone, Default)]
pub struct DepthFirst {
    /// Blocks in the order in which the search finds them, each with its parent's index here.
    pub(super) preorder: Vec<(Block, u32)>,
    /// One more than each block's index in `preorder`, or 0 if it cannot be reached.
    pub(super) found: SideTable<Block, u32>,
    pub(super) edges: Edges,
    reverse_postorder: Vec<Block>,
    stack: Vec<(Block, u32, bool)>,
}

/// Each block's successors, packed. In a large body, following terminators misses the cache at every step,
/// one miss after another. Reading them once, in the order they are stored, lets the misses overlap.
#[derive(Clone, Default)]
pub(super) struct Edges {
    runs: SideTable<Block, (u32, u32)>,
    targets: Vec<Block>,
}

impl Edges {
    fn gather(&mut self, body: &Body) {
        self.runs.reset(body.block_bound());
        self.targets.clear();
        for (block, _) in body.blocks.iter() {
            let start = self.targets.len() as u32;
            body.successors(block).for_each(|target| self.targets.push(target));
            self.runs[block] = (start, self.targets.len() as u32);
        }
    }

    #[inline]
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let (start, end) = self.runs[block];
        self.targets[start as usize..end as usize].iter().copied()
    }
}

impl DepthFirst {
    /// Forgets the last body and searches this one, in the same memory.
    pub fn compute(&mut self, body: &Body) {
        self.edges.gather(body);
        self.preorder.clear();
        self.reverse_postorder.clear();
        self.found.reset(body.block_bound());
        self.stack.push((body.entry(), 0, false));
        while let Some((block, parent, is_finished)) = self.stack.pop() {
            if is_finished {
                self.reverse_postorder.push(block);
            } else if self.found[block] == 0 {
                let index = self.preorder.len() as u32;
                self.preorder.push((block, parent));
                self.found[block] = index + 1;
                self.stack.push((block, parent, true));
                // The last successor is searched first, which puts the first one first in the end.
                let unseen = self.edges.successors(block).filter(|&target| self.found[target] == 0);
                unseen.for_each(|target| self.stack.push((target, index, false)));
            }
        }
        self.reverse_postorder.reverse();
    }

    /// The blocks that the entry can reach. Each comes after its dominators, and after its predecessors but for back edges.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }
}
