//! Byte offsets as the sums that address arithmetic made them, so that an access can have its indexes back without
//! a division.

use rustc_hash::FxHashMap;
use throughline_ir::edit::{Builder, Editor};
use throughline_ir::{BinaryOp, Flags, Inst, Module, Op, Type, Value};

use crate::shader::narrow::{extended, low_word};
use crate::shader::range::Range;

/// How far into an expression [`known_alignment`] looks.
const DEPTH: u32 = 5;
/// No access needs more alignment than this.
const ENOUGH: u32 = 64;
/// The sign of a constant outside of this is in doubt, since pointers may have 32 bits.
const MODEST: Range = Range::signed(31);

/// A power of two that divides an offset.
pub(super) fn known_alignment(edit: &Editor, offset: Value) -> u32 {
    alignment(edit, offset, DEPTH)
}

fn alignment(edit: &Editor, value: Value, depth: u32) -> u32 {
    if let Some(number) = edit.module.as_u64(value) {
        return 1 << (number as u32 | ENOUGH).trailing_zeros();
    }
    let Some(inst) = value.as_inst().filter(|_| depth > 0) else { return 1 };
    let operand = |position: usize| alignment(edit, edit.operand(inst, position), depth - 1);
    match edit[inst].op {
        Op::Binary(BinaryOp::Add) => operand(0).min(operand(1)),
        Op::Binary(BinaryOp::Mul) => (operand(0) * operand(1)).min(ENOUGH),
        Op::Select => operand(1).min(operand(2)),
        _ => 1,
    }
}

/// Each access works out its own place. This leaves one of each equal step in a block, among those from `first_new` on.
pub(super) fn share_arithmetic(edit: &mut Editor, first_new: usize) {
    let is_step = |&inst: &Inst| inst.index() >= first_new && matches!(edit[inst].op, Op::Binary(_) | Op::Cast(_));
    let mut known = FxHashMap::default();
    for inst in edit.all_insts().filter(is_step).collect::<Vec<_>>() {
        let operands = edit.operands(inst);
        let key = (edit.block_of(inst), edit[inst].op, edit[inst].ty, operands[0], operands.get(1).copied());
        let first: Inst = *known.entry(key).or_insert(inst);
        if first != inst {
            edit.replace(inst, first.into());
        }
    }
}

/// An index and what each of its steps counts for.
#[derive(Clone, Copy)]
pub(super) struct Term {
    /// The low word of the index.
    pub word: Value,
    pub scale: u32,
    /// Of the whole index.
    range: Range,
}

impl Term {
    /// A step of a `getelementptr`. LLVM may have scaled the index of one that counts bytes, and that is undone.
    pub fn of(build: &mut Builder, group_size: Option<[u32; 3]>, mut index: Value, mut scale: u32) -> Self {
        if let Some((unscaled, factor)) = (scale == 1).then(|| unscaled(build.edit, index)).flatten() {
            index = unscaled;
            scale = factor;
        }
        // LLVM may mask off the high bits that the scale would drop, and so make a negative index look huge.
        let range = Some(Range::of(build.edit, group_size, index)).filter(|range| range.is_within(Range::signed(40)));
        Self { range: range.unwrap_or(Range::signed(64)), word: low_word(build, index), scale }
    }

    fn whole_range(self) -> Range {
        self.range.times(Range::only(self.scale.into()))
    }

    /// The sum of two terms, as one.
    fn merged(self, build: &mut Builder, other: Self) -> Self {
        let scale = gcd(self.scale, other.scale);
        let [first, second] = [self, other].map(|term| Self { scale: term.scale / scale, ..term });
        let [left, right] = [first, second].map(|term| build.binary_imm(BinaryOp::Mul, term.word, term.scale));
        Self { word: build.add(left, right), scale, range: first.whole_range().plus(second.whole_range()) }
    }
}

/// An index as another times a constant, if no wrapping comes between the two.
fn unscaled(edit: &Editor, index: Value) -> Option<(Value, u32)> {
    let product = extended(edit, index).filter(|&(_, is_signed)| is_signed).map_or(index, |(source, _)| source);
    let Op::Binary(op @ (BinaryOp::Shl | BinaryOp::Mul)) = edit.op_of(product)? else { return None };
    let product = product.inst();
    let constant = u32::try_from(edit.module.as_i64(edit.operand(product, 1))?).ok()?;
    let factor = if op == BinaryOp::Shl { 1u32.checked_shl(constant)? } else { constant };
    // What a 64-bit product loses is a multiple of 2^32 even after a division by a power of two.
    let is_exact =
        edit[product].flags.contains(Flags::NSW) || (edit[product].ty == Type::I64 && factor.is_power_of_two());
    is_exact.then(|| (edit.operand(product, 0), factor))
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The sum of a few terms and a constant, in whole numbers that do not wrap. Where memory is accessed, it lies inside
/// an object, and so below 2^32.
#[derive(Clone, Copy, Default)]
pub(super) struct Offset {
    /// In the order of their steps.
    terms: [Option<Term>; 3],
    constant: i64,
}

impl Offset {
    /// For an offset of which nothing is known but its word.
    pub fn of(module: &Module, word: Value) -> Self {
        match module.as_i64(word).filter(|&number| Range::only(number.into()).is_within(MODEST)) {
            Some(constant) => Self { constant, ..Self::default() },
            None => Self::only(Term { word, scale: 1, range: Range::signed(64) }),
        }
    }

    fn only(term: Term) -> Self {
        Self { terms: [Some(term), None, None], constant: 0 }
    }

    fn terms(self) -> impl Iterator<Item = Term> {
        self.terms.into_iter().flatten()
    }

    pub fn known(self) -> Option<u64> {
        self.terms().next().is_none().then_some((self.constant as u32).into())
    }

    pub fn advanced(self, bytes: impl Into<i64>) -> Self {
        Self { constant: self.constant.wrapping_add(bytes.into()), ..self }
    }

    pub fn add(&mut self, build: &mut Builder, term: Term) {
        if term.scale != 0 {
            let suits = |slot: &Option<Term>| slot.is_none_or(|old| old.scale == term.scale);
            let slot = &mut self.terms[self.terms.iter().position(suits).unwrap_or(self.terms.len() - 1)];
            *slot = Some(slot.map_or(term, |old| old.merged(build, term)));
        }
    }

    /// Notes that memory is accessed here, so that a lone term is not negative.
    pub fn accessed(mut self) -> Self {
        if let ([Some(term), None, _], ..=0) = (&mut self.terms, self.constant) {
            term.range.low = term.range.low.max(0);
        }
        self
    }

    /// The constant comes last, where a driver can make it part of an instruction.
    pub fn word(self, build: &mut Builder) -> Value {
        let sum = self.terms().fold(build.i32(0), |sum, term| {
            let scaled = build.binary_imm(BinaryOp::Mul, term.word, term.scale);
            build.add(sum, scaled)
        });
        build.binary_imm(BinaryOp::Add, sum, self.constant as u32)
    }

    /// The terms that are multiples of `size`, counted in those, and the others.
    fn sorted_by(self, size: u32) -> [Self; 2] {
        let mut sides = [Self::default(); 2];
        for (position, term) in self.terms().enumerate() {
            match term.scale % size {
                0 => sides[0].terms[position] = Some(Term { scale: term.scale / size, ..term }),
                _ => sides[1].terms[position] = Some(term),
            }
        }
        sides
    }

    fn range(self) -> Range {
        self.terms().map(Term::whole_range).fold(Range::only(self.constant.into()), Range::plus)
    }

    fn has_modest_constant(self) -> bool {
        Range::only(self.constant.into()).is_within(MODEST)
    }

    /// The quotient and the remainder, if the terms fall into those two.
    pub fn parted(self, size: u32) -> Option<(Self, Self)> {
        if let Some(bytes) = self.known() {
            let [quotient, rest] = [bytes as u32 / size, bytes as u32 % size].map(|n| Self::default().advanced(n));
            return Some((quotient, rest));
        }
        let [quotient, rest] = self.sorted_by(size);
        let rest = rest.advanced(self.constant);
        let Range { low, high } = rest.range();
        let carry = low.div_euclid(size.into());
        let carry = i32::try_from(carry).ok().filter(|_| carry == high.div_euclid(size.into()))?;
        self.has_modest_constant()
            .then(|| (quotient.advanced(carry), rest.advanced(-i64::from(carry) * i64::from(size))))
    }

    /// The quotient and the remainder.
    pub fn divided(self, build: &mut Builder, size: u32) -> (Value, Self) {
        if let Some((quotient, rest)) = self.parted(size) {
            return (quotient.word(build), rest);
        }
        if !self.has_modest_constant() {
            let word = self.word(build);
            return Self::only(Term { word, scale: 1, range: Range::unsigned(32) }).divided(build, size);
        }
        // Neighbours can share the division, if what they have in common is itself an offset into the object.
        let is_shared = self.constant >= 0 && self.range().low >= self.constant.into();
        let apart = if is_shared { self.constant / i64::from(size) } else { 0 };
        let unit = self.terms().map(|term| term.scale).fold(size, gcd);
        let near = self.constant - apart * i64::from(size);
        let units = self.sorted_by(unit)[0].advanced(near.div_euclid(unit.into())).word(build);
        let count = size / unit;
        let [quotient, rest] = match count.is_power_of_two() {
            true => [(BinaryOp::LShr, count.ilog2()), (BinaryOp::And, count - 1)],
            false => [(BinaryOp::UDiv, count), (BinaryOp::URem, count)],
        }
        .map(|(op, by)| build.binary_imm(op, units, by));
        let rest = Self::only(Term { word: rest, scale: unit, range: Range::up_to((count - 1).into()) });
        (build.binary_imm(BinaryOp::Add, quotient, apart), rest.advanced(near.rem_euclid(unit.into())))
    }

    /// The same for a structured buffer, where the first step picks an element, and no later one leaves it.
    pub fn in_element(mut self, build: &mut Builder, stride: u32) -> (Value, Self) {
        match self.terms[0].filter(|first| first.scale == stride && self.parted(stride).is_none()) {
            Some(first) => {
                self.terms[0] = None;
                (first.word, self)
            }
            None => self.divided(build, stride),
        }
    }

    /// The start of the unit that this lies in, and how far into it. `unit` is a power of two.
    pub fn aligned_down(self, build: &mut Builder, unit: u32) -> (Self, Value) {
        if let Some((mut start, rest)) = self.parted(unit) {
            start.terms.iter_mut().flatten().for_each(|term| term.scale *= unit);
            start.constant *= i64::from(unit);
            return (start, rest.word(build));
        }
        let word = self.word(build);
        let [start, rest] = [!(unit - 1), unit - 1].map(|mask| build.binary_imm(BinaryOp::And, word, mask));
        (Self::of(build.module(), start), rest)
    }
}
