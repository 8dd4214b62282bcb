//! The code of one function: blocks and instructions in arenas, ordered by linked lists.
//!
//! Other crates only read a body. Readers build one with the crate-private methods here, and passes
//! change one through the editor.

use std::cell::OnceCell;
use std::ops::Index;

use crate::contents::Contents;
use crate::entity::{Run, Table};
use crate::instruction::{Flags, Op};
use crate::intern::Str;
use crate::metadata::{Attachments, Md};
use crate::records::{Chain, Records};
use crate::types::Type;
use crate::uses::UseLists;
use crate::value::{Block, Inst, Value};

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// Its `!dbg`: a `DILocation`, or null.
    pub location: Md,
    /// Where it starts in the input, if that is text, for messages. Otherwise 0.
    pub offset: u32,
}

/// An instruction, but for its operands, which [`Body::operands`] finds in the pool.
#[derive(Clone, Copy, Debug)]
pub struct InstData {
    /// What it does.
    pub op: Op,
    /// The type of its result, or `void`.
    pub ty: Type,
    /// What it promises, such as `nsw`.
    pub flags: Flags,
    /// Empty for a numbered value.
    pub name: Str,
    /// Where it came from.
    pub source: Source,
    /// All but `!dbg`.
    pub attachments: Attachments,
    pub(crate) operands: Run,
    /// `None` once it has been erased.
    pub(crate) block: Option<Block>,
    pub(crate) previous: Option<Inst>,
    pub(crate) next: Option<Inst>,
    /// The variable records just before it.
    pub(crate) records: Chain,
}

impl InstData {
    #[inline]
    pub(crate) fn new(op: Op, ty: Type) -> Self {
        Self {
            op,
            ty,
            flags: Flags::empty(),
            name: Str::EMPTY,
            source: Source::default(),
            attachments: Attachments::EMPTY,
            operands: Run::default(),
            block: None,
            previous: None,
            next: None,
            records: Chain::default(),
        }
    }
}

/// A basic block. [`Body::insts`] gives its code.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockData {
    /// Empty for a numbered block.
    pub name: Str,
    pub(crate) placed: bool,
    pub(crate) first: Option<Inst>,
    pub(crate) last: Option<Inst>,
    pub(crate) previous: Option<Block>,
    pub(crate) next: Option<Block>,
    /// Records after the last instruction. They wait for the next one that is appended.
    pub(crate) trailing: Chain,
}

/// A parameter of a function that has a body. Code refers to it as [`Value::param`].
#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// The same as in the function's signature.
    pub ty: Type,
    /// Empty for a numbered parameter.
    pub name: Str,
}

/// The code of one function. What is erased keeps its index, so ids stay valid across edits.
#[derive(Clone, Default)]
pub struct Body {
    /// In the order of the signature.
    pub params: Vec<Param>,
    pub(crate) insts: Table<Inst, InstData>,
    pub(crate) blocks: Table<Block, BlockData>,
    pub(crate) operands: Vec<Value>,
    pub(crate) first_block: Option<Block>,
    pub(crate) last_block: Option<Block>,
    pub(crate) records: Records,
    /// What it is known not to hold.
    pub(crate) lacks: Contents,
    /// Built when first asked for, and kept up to date from then on.
    pub(crate) uses: OnceCell<Box<UseLists>>,
}

impl Index<Inst> for Body {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst]
    }
}

impl Index<Block> for Body {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

/// Order.
impl Body {
    /// One more than the highest index of an instruction, for sizing tables.
    pub fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    /// One more than the highest index of a block, for sizing tables.
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// The block that runs first.
    #[inline]
    pub fn entry(&self) -> Block {
        self.first_block.expect("a body has a block")
    }

    /// The blocks in the order of the text, whether or not they can be reached.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        std::iter::successors(self.first_block, |&block| self.blocks[block].next)
    }

    /// The block after this one in the text, which need not be a successor.
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next
    }

    /// The instructions of a block, in order.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        std::iter::successors(self.blocks[block].first, |&inst| self.insts[inst].next)
    }

    /// Every instruction, block by block.
    #[inline]
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        // Unlike `flat_map`, this stays in registers when a `for` loop drives it.
        let mut next_block = self.first_block;
        let mut next: Option<Inst> = None;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                loop {
                    if let Some(inst) = next {
                        next = self.insts[inst].next;
                        return Some(inst);
                    }
                    BlockData { first: next, next: next_block, .. } = self.blocks[next_block?];
                }
            },
        )
    }

    /// Every instruction, in no particular order. This is the fastest way to search a body.
    #[inline]
    pub fn scan(&self) -> impl Iterator<Item = (Inst, &InstData)> {
        self.insts.iter().filter(|(_, data)| data.block.is_some())
    }

    /// The phis that start a block.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).take_while(|&inst| matches!(self[inst].op, Op::Phi))
    }

    /// `None` only while the block is being built.
    pub fn first(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first
    }

    /// Unlike [`Self::terminator`], this also serves a block that is being built.
    pub fn last(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last
    }

    /// The first place in a block where other code may stand.
    pub fn first_after_phis(&self, block: Block) -> Option<Inst> {
        self.insts(block).find(|&inst| self[inst].op != Op::Phi)
    }

    /// The last instruction of a finished block.
    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self.blocks[block].last.expect("a block ends in a terminator")
    }

    /// The instruction after this one in its block.
    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next
    }

    /// The instruction before this one in its block.
    pub fn previous(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].previous
    }

    /// The block that holds `inst`, which must not have been erased.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block.expect("the instruction has not been erased")
    }

    /// Whether the instruction has not been erased.
    #[inline]
    pub fn contains(&self, inst: Inst) -> bool {
        self.insts[inst].block.is_some()
    }

    /// Whether the block has not been erased.
    pub fn contains_block(&self, block: Block) -> bool {
        self.blocks[block].placed
    }
}

/// Operands.
impl Body {
    /// In the order that [`Op`] lists for each operation.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        self.operands_of(&self.insts[inst])
    }

    /// The same, for an instruction of this body that has been looked up.
    #[inline]
    pub fn operands_of(&self, data: &InstData) -> &[Value] {
        &self.operands[data.operands.range()]
    }

    /// One of [`Self::operands`]. It must exist.
    #[inline]
    pub fn operand(&self, inst: Inst, position: usize) -> Value {
        self.operands(inst)[position]
    }

    /// The operation that made `value`, if an instruction did.
    pub fn op_of(&self, value: Value) -> Option<Op> {
        Some(self[value.as_inst()?].op)
    }

    /// The arguments of a call, or the operands of anything else.
    #[inline]
    pub fn arguments(&self, inst: Inst) -> &[Value] {
        let operands = self.operands(inst);
        match self[inst].op {
            Op::Call { bundled, .. } => &operands[1..operands.len() - usize::from(bundled)],
            _ => operands,
        }
    }

    /// The value and the predecessor for each edge into a phi.
    pub fn incoming(&self, phi: Inst) -> impl ExactSizeIterator<Item = (Value, Block)> {
        self.operands(phi).chunks_exact(2).map(|pair| (pair[0], pair[1].block()))
    }

    /// The constant and the target of each case of a switch.
    pub fn cases(&self, switch: Inst) -> impl ExactSizeIterator<Item = (Value, Block)> {
        self.operands(switch)[2..].chunks_exact(2).map(|pair| (pair[0], pair[1].block()))
    }

    /// The target of each edge that leaves `block`. A target may repeat.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        let end = self.blocks[block].last.filter(|&last| self[last].op.is_terminator());
        end.map_or(&[][..], |end| self.operands(end)).iter().filter_map(|operand| operand.as_block())
    }
}

/// Building, for readers and the editor. None of this looks after debug info.
impl Body {
    /// A block that is not in the function until it is placed.
    pub(crate) fn create_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Puts `block` after `previous`, or first if that is `None`.
    pub(crate) fn place_block(&mut self, block: Block, previous: Option<Block>) {
        let link = match previous {
            Some(previous) => &mut self.blocks[previous].next,
            None => &mut self.first_block,
        };
        let next = link.replace(block);
        match next {
            Some(next) => self.blocks[next].previous = Some(block),
            None => self.last_block = Some(block),
        }
        let data = &mut self.blocks[block];
        data.placed = true;
        data.previous = previous;
        data.next = next;
    }

    pub(crate) fn unplace_block(&mut self, block: Block) {
        let BlockData { previous, next, .. } = self.blocks[block];
        match previous {
            Some(previous) => self.blocks[previous].next = next,
            None => self.first_block = next,
        }
        match next {
            Some(next) => self.blocks[next].previous = previous,
            None => self.last_block = previous,
        }
        self.blocks[block].placed = false;
    }

    /// An instruction that is in no block until it is linked.
    #[inline(always)]
    pub(crate) fn create_inst(&mut self, data: InstData, operands: &[Value]) -> Inst {
        let operands = Run::append(&mut self.operands, operands);
        let inst = self.insts.push(InstData { operands, ..data });
        self.add_uses(inst);
        inst
    }

    /// Stands in for an instruction that is used ahead of its definition.
    pub(crate) fn reserve_inst(&mut self, ty: Type) -> Inst {
        self.insts.push(InstData::new(Op::Unreachable, ty))
    }

    pub(crate) fn define_inst(&mut self, reserved: Inst, data: InstData, operands: &[Value]) {
        self.insts[reserved] = InstData { operands: Run::append(&mut self.operands, operands), ..data };
        self.add_uses(reserved);
    }

    /// Puts `inst` last in `block`, after any records that wait there.
    #[inline]
    pub(crate) fn append(&mut self, block: Block, inst: Inst) {
        self.link(inst, block, None);
        self.insts[inst].records = std::mem::take(&mut self.blocks[block].trailing);
    }

    /// For readers: a new instruction, last in `block`. Its operands are in the pool already.
    #[inline(always)]
    pub(crate) fn append_new(&mut self, block: Block, data: InstData) -> Inst {
        debug_assert!(self.uses.get().is_none());
        let inst = Inst::new(self.insts.len());
        let holder = &mut self.blocks[block];
        let previous = holder.last.replace(inst);
        let records = std::mem::take(&mut holder.trailing);
        match previous {
            Some(previous) => self.insts[previous].next = Some(inst),
            None => holder.first = Some(inst),
        }
        self.insts.push(InstData { block: Some(block), previous, records, ..data })
    }

    /// Puts `inst` before `next`, or last in `block`. Records stay on the instructions they are on.
    #[inline]
    pub(crate) fn link(&mut self, inst: Inst, block: Block, next: Option<Inst>) {
        let link = match next {
            Some(next) => &mut self.insts[next].previous,
            None => &mut self.blocks[block].last,
        };
        let previous = link.replace(inst);
        match previous {
            Some(previous) => self.insts[previous].next = Some(inst),
            None => self.blocks[block].first = Some(inst),
        }
        let data = &mut self.insts[inst];
        data.block = Some(block);
        data.previous = previous;
        data.next = next;
    }

    /// Takes `inst` out of its block. The records before it stay where they are in the block.
    pub(crate) fn unlink(&mut self, inst: Inst) {
        let InstData { previous, next, records, .. } = self.insts[inst];
        let block = self.block_of(inst);
        match previous {
            Some(previous) => self.insts[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.insts[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
        let later = *self.chain_at(block, next);
        *self.chain_at(block, next) = self.records.join(records, later);
        let data = &mut self.insts[inst];
        data.block = None;
        data.previous = None;
        data.next = None;
        data.records = Chain::default();
    }

    /// The records before `next`, or at the end of `block`.
    pub(crate) fn chain_at(&mut self, block: Block, next: Option<Inst>) -> &mut Chain {
        match next {
            Some(next) => &mut self.insts[next].records,
            None => &mut self.blocks[block].trailing,
        }
    }

    /// For readers: makes room for about this many instructions, so that the tables need not move.
    pub(crate) fn expect_insts(&mut self, count: usize) {
        self.insts.reserve(count);
        self.operands.reserve(2 * count);
    }

    /// A copy without spare capacity. This body is left empty, with its memory, for the next function.
    pub(crate) fn take_compact(&mut self) -> Box<Self> {
        // Spare capacity this large is mostly whole pages that nothing has touched, and the first edit needs some.
        if self.insts.len() > 256 {
            return Box::new(std::mem::take(self));
        }
        let copy = Box::new(self.clone());
        self.params.clear();
        self.insts.clear();
        self.blocks.clear();
        self.operands.clear();
        self.records.table.clear();
        self.records.operands.clear();
        (self.first_block, self.last_block, self.records.mentions, self.uses) = Default::default();
        copy
    }
}
