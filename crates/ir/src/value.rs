//! What an instruction can take as an operand.

use std::num::NonZeroU32;

use crate::entity;
use crate::entity::KEY_BIT;

entity!(
    /// An instruction of one function.
    pub Inst
);
entity!(
    /// A basic block of one function.
    pub Block
);
entity!(
    /// An interned constant. The address of a global is one too.
    pub Const
);

/// An operand, packed into 32 bits. As in LLVM, blocks are operands of branches and phis.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(NonZeroU32);

/// A [`Value`], unpacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// The result of an instruction.
    Inst(Inst),
    /// The function's parameter at this position.
    Param(usize),
    /// A constant, which belongs to the module and not to a function.
    Const(Const),
    /// The target of a branch, or the source of an edge into a phi.
    Block(Block),
}

impl Value {
    /// Fills the slots of an operand pool that hold no operand.
    pub(crate) const VACANT: Self = Self::param((1 << 29) - 1);

    #[inline]
    const fn pack(tag: u32, index: usize) -> Self {
        Self(NonZeroU32::new((index as u32) << 2 | tag | KEY_BIT).expect("a bit is set"))
    }

    /// For tables with a row for each kind of value.
    #[inline]
    pub(crate) const fn tag_and_index(self) -> (usize, usize) {
        (self.0.get() as usize & 3, (self.0.get() & !KEY_BIT) as usize >> 2)
    }

    /// The function's parameter at this position.
    #[inline]
    pub const fn param(position: usize) -> Self {
        Self::pack(1, position)
    }

    /// What it is, for matching on.
    #[inline]
    pub const fn kind(self) -> ValueKind {
        let (tag, index) = self.tag_and_index();
        match tag {
            0 => ValueKind::Inst(Inst::new(index)),
            1 => ValueKind::Param(index),
            2 => ValueKind::Const(Const::new(index)),
            _ => ValueKind::Block(Block::new(index)),
        }
    }

    /// The instruction whose result this is, if it is one.
    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        if let ValueKind::Inst(inst) = self.kind() { Some(inst) } else { None }
    }

    /// The position of the parameter that this is, if it is one.
    #[inline]
    pub fn as_param(self) -> Option<usize> {
        if let ValueKind::Param(position) = self.kind() { Some(position) } else { None }
    }

    /// The constant that this is, if it is one.
    #[inline]
    pub fn as_const(self) -> Option<Const> {
        if let ValueKind::Const(constant) = self.kind() { Some(constant) } else { None }
    }

    /// The block that this is, if it is one.
    #[inline]
    pub fn as_block(self) -> Option<Block> {
        if let ValueKind::Block(block) = self.kind() { Some(block) } else { None }
    }

    /// Whether it is the same in every function, as the address of a global is too.
    #[inline]
    pub fn is_const(self) -> bool {
        self.as_const().is_some()
    }

    /// The block that this operand of a branch or a phi names.
    #[inline]
    pub fn block(self) -> Block {
        self.as_block().expect("the operand is a block")
    }

    /// The instruction behind a value that is known to be one.
    #[inline]
    pub fn inst(self) -> Inst {
        self.as_inst().expect("the value is an instruction")
    }
}

impl From<Inst> for Value {
    #[inline]
    fn from(inst: Inst) -> Self {
        Self::pack(0, inst.index())
    }
}

impl From<Const> for Value {
    #[inline]
    fn from(constant: Const) -> Self {
        Self::pack(2, constant.index())
    }
}

impl From<Block> for Value {
    #[inline]
    fn from(block: Block) -> Self {
        Self::pack(3, block.index())
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.kind().fmt(f)
    }
}

/// Facts about the instructions, parameters and blocks of one function. Constants have the default.
#[derive(Clone, Debug, Default)]
pub struct LocalTable<V> {
    rows: [Vec<V>; 4],
    default: V,
}

impl<V: Clone + Default> LocalTable<V> {
    /// Forgets every value, and keeps the memory.
    pub fn clear(&mut self) {
        self.rows.iter_mut().for_each(Vec::clear);
    }

    #[cold]
    fn grow(rows: &mut Vec<V>, index: usize) {
        rows.resize(index + 32, V::default());
    }
}

impl<V> std::ops::Index<Value> for LocalTable<V> {
    type Output = V;

    #[inline]
    fn index(&self, value: Value) -> &V {
        let (tag, index) = value.tag_and_index();
        self.rows[tag].get(index).unwrap_or(&self.default)
    }
}

impl<V: Clone + Default> std::ops::IndexMut<Value> for LocalTable<V> {
    /// Never index with a constant here: the table would grow to the size of the whole module.
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut V {
        debug_assert!(!value.is_const());
        let (tag, index) = value.tag_and_index();
        let rows = &mut self.rows[tag];
        if index >= rows.len() {
            Self::grow(rows, index);
        }
        &mut rows[index]
    }
}
