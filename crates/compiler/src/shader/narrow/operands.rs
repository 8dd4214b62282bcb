//! Wide operations whose operands fit in a word.

use throughline_ir::edit::{Builder, Editor};
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{BinaryOp, BinaryOp::*, CastOp, Inst, IntPredicate, Op, Type, Value};

use super::{extended, low_word};

use crate::shader::ShaderOp;
use crate::shader::range::Range;

/// How many sums deep a value is looked into for a low word of zero.
const DEPTH: u32 = 2;

pub(in crate::shader) fn narrow_operands(edit: &mut Editor, group_size: Option<[u32; 3]>) {
    let may_narrow = |&inst: &Inst| match edit[inst].op {
        Op::ICmp(_) | Op::Cast(CastOp::SiToFp | CastOp::UiToFp) => edit.type_of(edit.operand(inst, 0)) == Type::I64,
        Op::Binary(LShr | AShr | UDiv | SDiv | URem | SRem) | Op::Call { .. } | Op::ExtractElement | Op::Freeze => {
            edit[inst].ty == Type::I64
        }
        _ => false,
    };
    for inst in edit.all_insts().filter(may_narrow).collect::<Vec<_>>() {
        let operands = edit.copy_arguments(inst);
        let mut rewrite = Rewrite { build: edit.instead_of(inst), group_size };
        if let Some(value) = rewrite.in_words(inst, &operands) {
            edit.replace(inst, value);
        }
    }
}

struct Rewrite<'e, 'm> {
    build: Builder<'e, 'm>,
    group_size: Option<[u32; 3]>,
}

impl Rewrite<'_, '_> {
    fn is_within(&self, value: Value, bounds: Range) -> bool {
        Range::of(self.build.edit, self.group_size, value).is_within(bounds)
    }

    /// Whether the word that holds all of `value` is signed. One that could be either is not.
    fn sign_of_word(&self, value: Value) -> Option<bool> {
        let range = Range::of(self.build.edit, self.group_size, value);
        (range.is_within(Range::unsigned(32)) || range.is_within(Range::signed(32))).then_some(range.low < 0)
    }

    /// The same for one kind of word that holds each of the two.
    fn sign_of_words(&self, pair: [Value; 2]) -> Option<bool> {
        let hold = |bounds: Range| pair.iter().all(|&value| self.is_within(value, bounds));
        if hold(Range::unsigned(32)) { Some(false) } else { hold(Range::signed(32)).then_some(true) }
    }

    fn words(&mut self, pair: [Value; 2]) -> [Value; 2] {
        pair.map(|value| low_word(&mut self.build, value))
    }

    fn in_words(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        let ty = self.build.edit[inst].ty;
        let (word, is_signed) = match (self.build.edit[inst].op, operands) {
            (Op::ICmp(predicate), &[left, right]) => return self.compare(predicate, [left, right]),
            (Op::Cast(cast), &[value]) => {
                let is_signed = self.sign_of_word(value).filter(|&is_signed| !is_signed || cast == CastOp::SiToFp)?;
                let word = low_word(&mut self.build, value);
                return Some(self.build.cast(if is_signed { CastOp::SiToFp } else { CastOp::UiToFp }, word, ty));
            }
            (Op::Binary(op @ (LShr | AShr)), &[value, count]) => return self.shift(value, count, op == AShr),
            (Op::Binary(op), &[left, right]) => self.divide(op, [left, right])?,
            // LLVM freezes the operands that a quotient and a remainder share.
            (Op::Freeze, &[value]) => {
                let (source, is_signed) = extended(self.build.edit, value)?;
                (self.build.value(Op::Freeze, self.build.type_of(source), &[source]), is_signed)
            }
            (Op::ExtractElement, &[vector, lane]) => {
                let (source, is_signed) = extended(self.build.edit, vector)?;
                (self.build.extract_element(source, lane), is_signed)
            }
            (Op::Call { .. }, &[left, right]) => {
                use Intrinsic::{SMax, SMin, UMax, UMin};
                let intrinsic = Intrinsic::of(self.build.edit.module, self.build.edit.callee(inst)?)?;
                let of_unsigned = match intrinsic {
                    SMin | UMin => UMin,
                    SMax | UMax => UMax,
                    _ => return None,
                };
                let is_signed = self.sign_of_words([left, right])?;
                let words = self.words([left, right]);
                (if is_signed { intrinsic } else { of_unsigned }.call(&mut self.build, Type::I32, &words), is_signed)
            }
            _ => return None,
        };
        Some(self.build.resize(word, ty, is_signed))
    }

    /// A quotient or a remainder as a word, and whether that is signed.
    fn divide(&mut self, op: BinaryOp, pair: [Value; 2]) -> Option<(Value, bool)> {
        let of_unsigned = if matches!(op, UDiv | SDiv) { UDiv } else { URem };
        let [dividend, divisor] = [self.sign_of_word(pair[0])?, self.sign_of_word(pair[1])?];
        let is_signed = op != of_unsigned && (dividend || divisor);
        // The least word divided by -1 does not fit.
        let fits = if is_signed { dividend && self.is_within(pair[1], Range::unsigned(31)) } else { !dividend };
        let [left, right] = fits.then(|| self.words(pair))?;
        let word = self.build.binary(if is_signed { op } else { of_unsigned }, left, right);
        if !divisor {
            return Some((word, is_signed));
        }
        // As in `get_global_id(0) / width`. Taken as unsigned, a negative divisor is greater than any word.
        let is_negative = self.build.icmp_imm(IntPredicate::Slt, right, 0);
        let settled = if op == UDiv { self.build.i32(0) } else { left };
        Some((self.build.select(is_negative, settled, word), false))
    }

    fn compare(&mut self, predicate: IntPredicate, pair: [Value; 2]) -> Option<Value> {
        use IntPredicate::*;
        let signs = [self.sign_of_word(pair[0])?, self.sign_of_word(pair[1])?];
        let common = self.sign_of_words(pair);
        let [left, right] = self.words(pair);
        // Extending the sign keeps both orders.
        let in_words = match predicate {
            _ if common == Some(true) => predicate,
            Slt => Ult,
            Sle => Ule,
            Sgt => Ugt,
            Sge => Uge,
            _ => predicate,
        };
        let holds = self.build.icmp(in_words, left, right);
        if common.is_some() {
            return Some(holds);
        }
        // One is signed and the other unsigned, as in `get_global_id(0) < count`. A negative one settles the answer.
        let is_negative = self.build.icmp_imm(Slt, if signs[0] { left } else { right }, 0);
        let [left, right] = signs.map(|is_signed| if is_signed { u64::MAX.into() } else { 0 });
        let settled = self.build.module().bool(predicate.evaluate(left, right, 64));
        Some(self.build.select(is_negative, settled, holds))
    }

    fn shift(&mut self, value: Value, count: Value, is_signed: bool) -> Option<Value> {
        if let Some(count) = self.build.module().as_u64(count).filter(|&count| count < 64)
            && let Some(high) = self.high_word(value, count)
        {
            let word = self.build.binary_imm(if is_signed { AShr } else { LShr }, high, count.saturating_sub(32));
            let wide = self.build.resize(word, Type::I64, is_signed);
            return Some(self.build.binary_imm(Shl, wide, 32u64.saturating_sub(count)));
        }
        let may_be_negative = self.sign_of_word(value)?;
        if (may_be_negative && !is_signed) || !self.is_within(count, Range::up_to(31)) {
            return None;
        }
        let [value, count] = self.words([value, count]);
        let word = self.build.binary(if may_be_negative { AShr } else { LShr }, value, count);
        Some(self.build.resize(word, Type::I64, may_be_negative))
    }

    /// The high word of `value`, if a shift down by `count` needs no more, and it can be had from words.
    fn high_word(&mut self, value: Value, count: u64) -> Option<Value> {
        if self.is_raised(value, DEPTH) {
            return Some(self.lowered(value));
        }
        let edit = &*self.build.edit;
        let product = value.as_inst().filter(|&inst| count >= 32 && edit[inst].op == Op::Binary(Mul))?;
        let factors = [0, 1].map(|position| edit.operand(product, position));
        let is_signed = self.sign_of_words(factors)?;
        let [left, right] = self.words(factors);
        let is_signed = self.build.i32(is_signed.into());
        Some(ShaderOp::HighProduct.build(&mut self.build, Type::I32, &[left, right, is_signed]))
    }

    /// Whether the low word is zero. LLVM spells `(long)((int)x + 1)` as `((x << 32) + (1 << 32)) >> 32`.
    fn is_raised(&self, value: Value, depth: u32) -> bool {
        let edit = &*self.build.edit;
        let is_raised = |position: usize| depth > 0 && self.is_raised(edit.operand(value.inst(), position), depth - 1);
        match edit.op_of(value) {
            Some(Op::Binary(Shl)) => matches!(edit.module.as_u64(edit.operand(value.inst(), 1)), Some(32..64)),
            Some(Op::Binary(Add | Sub | Or)) => is_raised(0) && is_raised(1),
            Some(Op::Binary(Mul)) => is_raised(1),
            _ => edit.module.as_u64(value).is_some_and(|number| number as u32 == 0),
        }
    }

    /// The high word of a value that [`Self::is_raised`].
    fn lowered(&mut self, value: Value) -> Value {
        let Some(Op::Binary(op)) = self.build.edit.op_of(value) else {
            let shifted = self.build.binary_imm(LShr, value, 32);
            return low_word(&mut self.build, shifted);
        };
        let [left, right] = [0, 1].map(|position| self.build.edit.operand(value.inst(), position));
        let left = if matches!(op, Shl | Mul) { low_word(&mut self.build, left) } else { self.lowered(left) };
        let right = if op == Shl {
            let count = self.build.binary_imm(Sub, right, 32);
            low_word(&mut self.build, count)
        } else {
            self.lowered(right)
        };
        self.build.binary(op, left, right)
    }
}
