//! Bounds on an integer, from the few instructions that made it. Each question costs constant time.

use throughline_ir::edit::Editor;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{BinaryOp, Block, CastOp, Inst, IntPredicate, Machine, Op, Value};

use super::{ShaderOp, immediate};

/// How many instructions one question may look at.
const BUDGET: u32 = 24;

/// The least and the greatest value, both included. Integers count as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub const fn only(number: i128) -> Self {
        Self { low: number, high: number }
    }

    pub const fn signed(bits: u32) -> Self {
        Self { low: -(1 << (bits - 1)), high: (1 << (bits - 1)) - 1 }
    }

    pub const fn unsigned(bits: u32) -> Self {
        Self::up_to((1 << bits) - 1)
    }

    pub const fn up_to(high: i128) -> Self {
        Self { low: 0, high }
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn plus(self, other: Self) -> Self {
        Self { low: self.low.saturating_add(other.low), high: self.high.saturating_add(other.high) }
    }

    pub fn times(self, other: Self) -> Self {
        let by =
            |factor: i128| Self::only(self.low.saturating_mul(factor)).or(Self::only(self.high.saturating_mul(factor)));
        by(other.low).or(by(other.high))
    }

    fn or(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The same bits, of this many, taken as unsigned.
    fn as_unsigned(self, bits: u32) -> Self {
        if self.low >= 0 { self } else { Self::unsigned(bits) }
    }

    /// `value` is a scalar of up to 64 bits. `group_size` is `None` if the host sets it.
    pub fn of(edit: &Editor, group_size: Option<[u32; 3]>, value: Value) -> Self {
        Question { edit, group_size, budget: BUDGET }.range(value)
    }
}

struct Question<'a, 'm> {
    edit: &'a Editor<'m>,
    group_size: Option<[u32; 3]>,
    budget: u32,
}

impl Question<'_, '_> {
    fn width(&self, value: Value) -> u32 {
        self.edit.module.bits_of(self.edit.type_of(value)).min(64) as u32
    }

    fn range(&mut self, value: Value) -> Range {
        if let Some(number) = self.edit.module.as_i64(value) {
            return Range::only(number.into());
        }
        let any = Range::signed(self.width(value));
        let Some(inst) = value.as_inst().filter(|_| self.budget > 0) else { return any };
        self.budget -= 1;
        // What does not fit has wrapped.
        self.without_wrapping(inst).filter(|range| range.is_within(any)).unwrap_or(any)
    }

    fn operand(&mut self, inst: Inst, position: usize) -> Range {
        self.range(self.edit.operand(inst, position))
    }

    fn without_wrapping(&mut self, inst: Inst) -> Option<Range> {
        let edit = self.edit;
        match edit[inst].op {
            Op::Cast(CastOp::ZExt) => Some(self.operand(inst, 0).as_unsigned(self.width(edit.operand(inst, 0)))),
            Op::Cast(CastOp::SExt | CastOp::Trunc) => Some(self.operand(inst, 0)),
            Op::Binary(op) => self.binary(inst, op),
            Op::Select => Some(self.operand(inst, 1).or(self.operand(inst, 2))),
            Op::Phi => self.phi(inst),
            Op::Call { .. } => self.extreme(inst, Intrinsic::of(edit.module, edit.callee(inst)?)?),
            op => {
                let size = self.group_size?.map(i128::from);
                match ShaderOp::of(op)? {
                    ShaderOp::LocalId => Some(size[immediate(edit.module, edit.operand(inst, 0)) as usize]),
                    ShaderOp::LocalIndex => Some(size.iter().product()),
                    _ => None,
                }
                .map(|count| Range::up_to(count - 1))
            }
        }
    }

    fn binary(&mut self, inst: Inst, op: BinaryOp) -> Option<Range> {
        use BinaryOp::*;
        let bits = self.width(inst.into());
        let right = self.operand(inst, 1);
        let left = self.operand(inst, 0);
        let [unsigned_left, unsigned_right] = [left, right].map(|side| side.as_unsigned(bits));
        let shifts = right.is_within(Range::up_to(i128::from(bits) - 1));
        Some(match op {
            Add => left.plus(right),
            Sub => left.plus(right.times(Range::only(-1))),
            Mul => left.times(right),
            Shl if shifts => left.times(Range { low: 1 << right.low, high: 1 << right.high }),
            LShr if shifts => Range::up_to(unsigned_left.high >> right.low),
            AShr if shifts => Range { low: left.low >> right.low, high: left.high >> right.low }.or(Range::only(0)),
            And => Range::up_to(unsigned_left.high.min(unsigned_right.high)),
            Or if unsigned_left.high + unsigned_right.high < 1 << (bits - 1) => left.plus(right).or(left).or(right),
            Xor => Range::unsigned(128 - (unsigned_left.high | unsigned_right.high).leading_zeros()),
            UDiv => Range::up_to(unsigned_left.high / unsigned_right.low.max(1)),
            URem if unsigned_right.low > 0 => Range::up_to(unsigned_left.high.min(unsigned_right.high - 1)),
            SDiv if left.low >= 0 && right.low > 0 => Range::up_to(left.high / right.low),
            SRem if left.low >= 0 && right.low > 0 => Range::up_to(left.high.min(right.high - 1)),
            _ => return None,
        })
    }

    fn extreme(&mut self, call: Inst, intrinsic: Intrinsic) -> Option<Range> {
        use Intrinsic::{SMax, SMin, UMax, UMin};
        let pick = match intrinsic {
            SMin | UMin => i128::min,
            SMax | UMax => i128::max,
            _ => return None,
        };
        let bits = self.width(call.into());
        let [left, right] = [1, 2].map(|position| {
            let range = self.operand(call, position);
            if matches!(intrinsic, UMin | UMax) { range.as_unsigned(bits) } else { range }
        });
        Some(Range { low: pick(left.low, right.low), high: pick(left.high, right.high) })
    }

    fn phi(&mut self, phi: Inst) -> Option<Range> {
        let edit = self.edit;
        let &[first, first_block, second, second_block] = edit.operands(phi) else { return None };
        let is_step = |value: Value| {
            edit.op_of(value) == Some(Op::Binary(BinaryOp::Add)) && edit.operand(value.inst(), 0) == phi.into()
        };
        match [first, second].map(is_step) {
            [false, true] => self.counter(phi, first, second.inst(), second_block.block()),
            [true, false] => self.counter(phi, second, first.inst(), first_block.block()),
            _ => Some(self.range(first).or(self.range(second))),
        }
    }

    /// A phi that counts up from `start`. It becomes `next` only if the test at the end of `latch` lets it.
    fn counter(&mut self, phi: Inst, start: Value, next: Inst, latch: Block) -> Option<Range> {
        use IntPredicate::*;
        let edit = self.edit;
        let branch = Some(edit.terminator(latch)).filter(|&branch| edit[branch].op == Op::CondBr)?;
        let [test, if_true, if_false] = [0, 1, 2].map(|position| edit.operand(branch, position));
        let Op::ICmp(predicate) = edit.op_of(test).filter(|_| if_true != if_false)? else { return None };
        let tested = edit.operand(test.inst(), 0);
        let tests_next = tested == next.into();
        if !tests_next && tested != phi.into() {
            return None;
        }
        let start = self.range(start);
        let step = self.operand(next, 1);
        let limit = self.operand(test.inst(), 1);
        let meets_limit =
            step == Range::only(1) && limit.low == limit.high && start.high + i128::from(tests_next) <= limit.low;
        let greatest_tested = match (predicate, if_true.block() == edit.block_of(phi)) {
            (Slt, true) | (Sge, false) => limit.high - 1,
            (Ult, true) | (Uge, false) if limit.low >= 0 => limit.high - 1,
            (Ne, true) | (Eq, false) if meets_limit => limit.high - 1,
            _ => return None,
        };
        let high = start.high.max(greatest_tested + if tests_next { 0 } else { step.high });
        let never_wraps = high + step.high <= Range::signed(self.width(phi.into())).high;
        (start.low >= 0 && step.low >= 0 && never_wraps).then_some(Range { low: start.low, high })
    }
}
