//! The part of the control-flow graph that the entry can reach.

use crate::entity::SideTable;
use crate::{Block, Body};

/// Reuse one with [`Cfg::compute`] to avoid allocating for each function.
#[derive(Clone, Default)]
pub struct Cfg {
    /// Blocks in the order in which a depth-first search finds them, each with its parent's index here.
    pub(super) preorder: Vec<(Block, u32)>,
    /// One more than each block's index in `preorder`, or 0 if it cannot be reached.
    pub(super) found: SideTable<Block, u32>,
    reverse_postorder: Vec<Block>,
    ranks: SideTable<Block, u32>,
    /// The start and end of each block's run in `predecessors`.
    runs: SideTable<Block, (u32, u32)>,
    predecessors: Vec<Block>,
    stack: Vec<(Block, u32, bool)>,
    edges: Edges,
}

/// Each block's successors, packed. In a large body, following terminators misses the cache at every step,
/// one miss after another. Reading them once, in the order they are stored, lets the misses overlap.
#[derive(Clone, Default)]
struct Edges {
    runs: SideTable<Block, (u32, u32)>,
    targets: Vec<Block>,
}

impl Edges {
    fn gather(&mut self, body: &Body) {
        self.runs.reset(body.block_bound());
        self.targets.clear();
        for (block, _) in body.blocks.iter() {
            let start = self.targets.len() as u32;
            self.targets.extend(body.successors(block));
            self.runs[block] = (start, self.targets.len() as u32);
        }
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let (start, end) = self.runs[block];
        self.targets[start as usize..end as usize].iter().copied()
    }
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
        self.edges.gather(body);
        self.search(body);
        self.ranks.reset(body.block_bound());
        self.runs.reset(body.block_bound());
        for (rank, &block) in (0..).zip(&self.reverse_postorder) {
            self.ranks[block] = rank;
            self.edges.successors(block).for_each(|target| self.runs[target].1 += 1);
        }
        let mut total = 0;
        for &block in &self.reverse_postorder {
            total += std::mem::replace(&mut self.runs[block], (total, total)).1;
        }
        self.predecessors.resize(total as usize, body.entry());
        for &block in &self.reverse_postorder {
            for target in self.edges.successors(block) {
                self.predecessors[self.runs[target].1 as usize] = block;
                self.runs[target].1 += 1;
            }
        }
    }

    fn search(&mut self, body: &Body) {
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
                self.stack.extend(self.edges.successors(block).map(|target| (target, index, false)));
            }
        }
        self.reverse_postorder.reverse();
    }

    /// Each block comes after its dominators, and after its predecessors but for back edges.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// The index of a reachable block in [`Self::reverse_postorder`].
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.ranks[block]
    }

    /// Whether some path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.found[block] != 0
    }

    /// The reachable source of each edge into `block`, by rank. Repeated ones are side by side.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let (start, end) = self.runs[block];
        &self.predecessors[start as usize..end as usize]
    }
}
