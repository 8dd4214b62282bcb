//! The dominator tree, by Lengauer and Tarjan's algorithm. It is near linear on every graph, and
//! never recurses, since real trees get thousands of levels deep.

use super::Cfg;
use crate::Block;
use crate::entity::SideTable;

const NONE: u32 = u32::MAX;

/// A block during the computation. Every field is an index into the search's preorder.
#[derive(Clone, Copy)]
struct Vertex {
    semi: u32,
    dominator: u32,
    /// The parent in the forest of finished vertices, whose paths get compressed.
    ancestor: u32,
    /// The vertex with the least `semi` on the path to `ancestor`.
    label: u32,
    /// The list of vertices whose semidominator this is.
    bucket: u32,
    next_in_bucket: u32,
}

#[derive(Clone, Copy, Default)]
struct TreeNode {
    parent: Option<Block>,
    /// The block's index in `preorder`.
    index: u32,
    /// How many blocks it dominates, itself included. 0 if it cannot be reached.
    size: u32,
    depth: u32,
    /// While the tree is being laid out: the index for its next child.
    free: u32,
}

/// Reuse one with [`Dominators::compute`] to avoid allocating for each function.
#[derive(Clone, Default)]
pub struct Dominators {
    nodes: SideTable<Block, TreeNode>,
    preorder: Vec<Block>,
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

impl Dominators {
    /// The tree of the blocks that `cfg` reaches.
    pub fn new(cfg: &Cfg) -> Self {
        let mut tree = Self::default();
        tree.compute(cfg);
        tree
    }

    /// Forgets the last tree and works out this graph's, in the same memory.
    pub fn compute(&mut self, cfg: &Cfg) {
        self.find_dominators(cfg);
        self.nodes.reset(0);
        for (vertex, &(block, _)) in self.vertices.iter().zip(&cfg.search.preorder).skip(1) {
            self.nodes[block].parent = Some(cfg.search.preorder[vertex.dominator as usize].0);
        }
        let order = cfg.reverse_postorder();
        for &block in order.iter().rev() {
            self.nodes[block].size += 1;
            if let Some(parent) = self.nodes[block].parent {
                self.nodes[parent].size += self.nodes[block].size;
            }
        }
        self.preorder.clear();
        self.preorder.extend_from_slice(order);
        for &block in order {
            if let Some(parent) = self.nodes[block].parent {
                let TreeNode { free, depth, .. } = self.nodes[parent];
                self.nodes[parent].free += self.nodes[block].size;
                self.nodes[block].index = free;
                self.nodes[block].depth = depth + 1;
            }
            self.nodes[block].free = self.nodes[block].index + 1;
            self.preorder[self.nodes[block].index as usize] = block;
        }
    }

    fn find_dominators(&mut self, cfg: &Cfg) {
        let fresh = |index| Vertex {
            semi: index,
            dominator: 0,
            ancestor: NONE,
            label: index,
            bucket: NONE,
            next_in_bucket: NONE,
        };
        self.vertices.clear();
        self.vertices.extend((0..cfg.search.preorder.len() as u32).map(fresh));
        for (index, &(block, parent)) in cfg.search.preorder.iter().enumerate().skip(1).rev() {
            for &predecessor in cfg.predecessors(block) {
                let least = self.least_on_path(cfg.search.found[predecessor] - 1);
                self.vertices[index].semi = self.vertices[index].semi.min(self.vertices[least].semi);
            }
            let semi = self.vertices[index].semi as usize;
            self.vertices[index].next_in_bucket = std::mem::replace(&mut self.vertices[semi].bucket, index as u32);
            self.vertices[index].ancestor = parent;
            let mut waiting = std::mem::replace(&mut self.vertices[parent as usize].bucket, NONE);
            while waiting != NONE {
                let least = self.least_on_path(waiting);
                let is_deferred = self.vertices[least].semi < self.vertices[waiting as usize].semi;
                self.vertices[waiting as usize].dominator = if is_deferred { least as u32 } else { parent };
                waiting = self.vertices[waiting as usize].next_in_bucket;
            }
        }
        for index in 1..self.vertices.len() {
            let Vertex { semi, dominator, .. } = self.vertices[index];
            if dominator != semi {
                self.vertices[index].dominator = self.vertices[dominator as usize].dominator;
            }
        }
    }

    /// The vertex with the least semidominator between `start` and the root of its finished tree.
    fn least_on_path(&mut self, start: u32) -> usize {
        let vertices = &mut self.vertices;
        let mut at = start;
        while vertices[at as usize].ancestor != NONE
            && vertices[vertices[at as usize].ancestor as usize].ancestor != NONE
        {
            self.path.push(at);
            at = vertices[at as usize].ancestor;
        }
        while let Some(at) = self.path.pop() {
            let above = vertices[vertices[at as usize].ancestor as usize];
            if vertices[above.label as usize].semi < vertices[vertices[at as usize].label as usize].semi {
                vertices[at as usize].label = above.label;
            }
            vertices[at as usize].ancestor = above.ancestor;
        }
        vertices[start as usize].label as usize
    }

    /// The immediate dominator. `None` for the entry, and for a block that cannot be reached.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent
    }

    /// How many other blocks dominate it.
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// Whether every path to `block` passes `above`. A block dominates itself.
    /// It is false if either cannot be reached.
    #[inline]
    pub fn dominates(&self, above: Block, block: Block) -> bool {
        let above = self.nodes[above];
        let block = self.nodes[block];
        block.size != 0 && block.index.wrapping_sub(above.index) < above.size
    }

    /// The reachable blocks, each just before those that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// `block`, then the others that it dominates.
    pub fn subtree(&self, block: Block) -> &[Block] {
        let TreeNode { index, size, .. } = self.nodes[block];
        &self.preorder[index as usize..][..size as usize]
    }
}
