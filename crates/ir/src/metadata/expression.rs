//! Reading a `DIExpression`, one operation at a time.

use super::dwarf::op;

/// One operation with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation<'a> {
    /// The code, then the arguments.
    pub words: &'a [u64],
}

impl Operation<'_> {
    /// Its `DW_OP_*`.
    pub fn code(self) -> u64 {
        self.words[0]
    }

    /// Whether the expression ended before all of the arguments.
    pub fn is_cut_short(self) -> bool {
        self.words.len() <= argument_count(self.code())
    }
}

/// The part of a variable that a record describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fragment {
    /// In bits, from the start of the variable.
    pub offset: u64,
    /// Its length.
    pub bits: u64,
}

impl Fragment {
    /// The first bit past it.
    pub fn end(self) -> u64 {
        self.offset.saturating_add(self.bits)
    }

    /// Whether they share a bit, so that a record of one outdates the other.
    pub fn overlaps(self, other: Self) -> bool {
        self.offset < other.end() && other.offset < self.end()
    }
}

/// How many words follow the operation `code` in LLVM's form of an expression.
pub fn argument_count(code: u64) -> usize {
    match code {
        op::LLVM_FRAGMENT | op::LLVM_CONVERT | op::LLVM_EXTRACT_BITS_SEXT | op::LLVM_EXTRACT_BITS_ZEXT => 2,
        op::BREGX | op::BIT_PIECE => 2,
        op::CONSTU | op::CONSTS | op::PLUS_UCONST | op::DEREF_SIZE | op::REGX | op::BREG0..=op::BREG31 => 1,
        op::LLVM_TAG_OFFSET | op::LLVM_ENTRY_VALUE | op::LLVM_ARG => 1,
        _ => 0,
    }
}

/// Splits an expression into its operations. The last may be cut short.
pub fn operations(mut words: &[u64]) -> impl Iterator<Item = Operation<'_>> {
    std::iter::from_fn(move || {
        let (operation, rest) = words.split_at(words.len().min(1 + argument_count(*words.first()?)));
        words = rest;
        Some(Operation { words: operation })
    })
}

/// An expression without the `DW_OP_LLVM_fragment` that may end it, and that fragment.
pub fn split_fragment(words: &[u64]) -> (&[u64], Option<Fragment>) {
    match operations(words).last().map(|last| last.words) {
        Some(&[op::LLVM_FRAGMENT, offset, bits]) => (&words[..words.len() - 3], Some(Fragment { offset, bits })),
        _ => (words, None),
    }
}

/// The operations of an expression without Clang's address-space tag, `constu N, swap, xderef`.
/// That looks like a load, but says nothing about a value, and optimisers leave it anywhere.
pub fn without_address_space(mut words: &[u64]) -> impl Iterator<Item = Operation<'_>> {
    std::iter::from_fn(move || {
        while let [op::CONSTU, _, op::SWAP, op::XDEREF, rest @ ..]
        | [op::LIT0..=op::LIT31, op::SWAP, op::XDEREF, rest @ ..] = words
        {
            words = rest;
        }
        let operation = operations(words).next()?;
        words = &words[operation.words.len()..];
        Some(operation)
    })
}

/// Whether an expression passes its value on unchanged, to the whole variable or to a fragment.
pub fn is_identity(words: &[u64]) -> bool {
    without_address_space(split_fragment(words).0).all(|operation| operation.code() == op::STACK_VALUE)
}
