//! The part of the control-flow graph that the entry can reach.

use super::DepthFirst;
use crate::entity::SideTable;
use crate::{Block, Body};

/// Reuse one with [`Cfg::compute`] to avoid allocating for each function.
#[derive(Clone, Default)]
pub struct Cfg {
    pub(super) search: DepthFirst,
    ranks: SideTable<Block, u32>,
    /// The start and end of each block's run in `predecessors`.
    runs: SideTable<Block, (u32, u32)>,
    predecessors: Vec<Block>,
}

impl Cfg {
    /// The graph of `body` as it is now.
    pub fn new(body: &Body) -> Self {
        let mut cfg = Self::default();
        cfg.compute(body);
        cfg
    }

    /// Forgets the last body and works out this one's graph, in the same memory.
    pub fn compute(&mut self, body: &Body) {
        self.search.compute(body);
        self.ranks.reset(body.block_bound());
        self.runs.reset(body.block_bound());
        for (rank, &block) in (0..).zip(self.search.reverse_postorder()) {
            self.ranks[block] = rank;
            self.search.edges.successors(block).for_each(|target| self.runs[target].1 += 1);
        }
        let mut total = 0;
        for &block in self.search.reverse_postorder() {
            total += std::mem::replace(&mut self.runs[block], (total, total)).1;
        }
        self.predecessors.resize(total as usize, body.entry());
        for &block in self.search.reverse_postorder() {
            for target in self.search.edges.successors(block) {
                self.predecessors[self.runs[target].1 as usize] = block;
                self.runs[target].1 += 1;
            }
        }
    }

    /// Each block comes after its dominators, and after its predecessors but for back edges.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        self.search.reverse_postorder()
    }

    /// The index of a reachable block in [`Self::reverse_postorder`].
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.ranks[block]
    }

    /// Whether some path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.search.found[block] != 0
    }

    /// The reachable source of each edge into `block`, by rank. Repeated ones are side by side.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let (start, end) = self.runs[block];
        &self.predecessors[start as usize..end as usize]
    }
}
