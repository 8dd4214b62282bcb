//! The natural loops of a reducible function. Each loop is named by its header.

use super::{Cfg, Dominators};
use crate::Block;
use crate::entity::SideTable;

#[derive(Clone, Copy, Default)]
struct Membership {
    /// The innermost loop that holds the block, apart from the one that it heads.
    around: Option<Block>,
    is_header: bool,
    /// How many loops are around it.
    depth: u32,
}

/// The loops as a forest: each block knows the header of the innermost loop around it.
#[derive(Clone, Default)]
pub struct Loops {
    blocks: SideTable<Block, Membership>,
}

impl Loops {
    /// Whether every cycle is entered only through a block that dominates it.
    pub fn are_reducible(cfg: &Cfg, dominators: &Dominators) -> bool {
        cfg.reverse_postorder().iter().all(|&block| {
            let is_sound = |&from: &Block| cfg.rank(from) < cfg.rank(block) || dominators.dominates(block, from);
            cfg.predecessors(block).iter().all(is_sound)
        })
    }

    /// Finds the loops. A cycle with several entries is none, so ask [`Self::are_reducible`] first.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        Self::stretched(cfg, dominators, &[])
    }

    /// For each `(header, block)` of `extras`, the loop also takes in `block` and the paths to it,
    /// although they never come back to the header.
    pub fn stretched(cfg: &Cfg, dominators: &Dominators, extras: &[(Block, Block)]) -> Self {
        let mut extras = extras.to_vec();
        extras.retain(|&(header, block)| dominators.dominates(header, block));
        extras.sort_unstable_by_key(|&(header, _)| cfg.rank(header));
        let mut blocks = SideTable::<Block, Membership>::default();
        // A union-find from each block to the outermost loop found around it so far.
        let mut outer = SideTable::<Block, Option<Block>>::default();
        let mut waiting = Vec::new();
        for &header in cfg.reverse_postorder().iter().rev() {
            waiting.extend(cfg.predecessors(header).iter().filter(|&&from| dominators.dominates(header, from)));
            let is_header = !waiting.is_empty();
            blocks[header].is_header = is_header;
            while let Some((_, block)) = extras.pop_if(|extra| extra.0 == header) {
                waiting.extend(is_header.then_some(block));
            }
            while let Some(mut block) = waiting.pop() {
                while let Some(above) = outer[block] {
                    outer[block] = outer[above].or(Some(above));
                    block = above;
                }
                if block != header {
                    outer[block] = Some(header);
                    blocks[block].around = Some(header);
                    waiting.extend(cfg.predecessors(block));
                }
            }
        }
        for &block in cfg.reverse_postorder() {
            blocks[block].depth = blocks[block].around.map_or(0, |header| blocks[header].depth + 1);
        }
        Self { blocks }
    }

    /// Whether a back edge leads to `block`.
    pub fn is_header(&self, block: Block) -> bool {
        self.blocks[block].is_header
    }

    /// The innermost loop that holds `block`, apart from the one that it heads.
    pub fn around(&self, block: Block) -> Option<Block> {
        self.blocks[block].around
    }

    /// How many loops hold `block`, apart from the one that it heads.
    pub fn depth(&self, block: Block) -> u32 {
        self.blocks[block].depth
    }
}
