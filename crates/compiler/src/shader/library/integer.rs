//! The integer and relational functions.

use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{FloatPredicate, IntPredicate, Type};

use crate::shader::ShaderOp;
use crate::shader::formula::{Call, Term, Terms};
use crate::source::builtins::{Bits, FloatTest};

pub(super) fn saturating_mad<'c>([x, y, z]: [Term<'c>; 3], signed: bool) -> Term<'c> {
    let low = x * y + z;
    let carry = low.icmp(IntPredicate::Ult, z).resize(x.ty(), false);
    let high = high_product(x, y, signed) + carry;
    if !signed {
        return low.unless(high.differs(0), -1);
    }
    let sign = |x: Term<'c>| x.shift_right(x.width() - 1, true);
    let high = high + sign(z);
    low.unless(high.differs(sign(low)), sign(high) ^ ((1 << (x.width() - 1)) - 1))
}

/// The upper half of a product.
pub(super) fn high_product<'c>(x: Term<'c>, y: Term<'c>, signed: bool) -> Term<'c> {
    let width = x.width();
    if width < 32 {
        let wide = x.ints(32);
        return ((x.resize(wide, signed) * y.resize(wide, signed)) >> width).resize(x.ty(), false);
    }
    if width == 32 && x.ty() == y.ty() {
        let code = x.code;
        let high = |(x, y)| code.shader(ShaderOp::HighProduct, Type::I32, &[x, y, code.i32(signed.into())]);
        return code.vector(&x.lanes().into_iter().zip(y.lanes()).map(high).collect::<Terms>());
    }
    let half = width / 2;
    let mask = (1 << (width / 2)) - 1;
    let x_low = x & mask;
    let x_high = x.shift_right(half, signed);
    let y_low = y & mask;
    let y_high = y.shift_right(half, signed);
    let first = x_high * y_low + ((x_low * y_low) >> half);
    let second = x_low * y_high + (first & mask);
    x_high * y_high + first.shift_right(half, signed) + second.shift_right(half, signed)
}

/// True is -1 in a vector, and 1 otherwise.
fn as_result<'c>(call: &Call<'c>, holds: Term<'c>) -> Term<'c> {
    holds.resize(call.ty, holds.lane_count() > 1)
}

pub(super) fn signs<'c>(call: &Call<'c>, of_all: bool) -> Term<'c> {
    as_result(call, call.arguments[0].reduce(|a, b| if of_all { a & b } else { a | b }).lt(0))
}

pub(super) fn test<'c>(call: &Call<'c>, test: FloatTest) -> Term<'c> {
    let x = call.arguments[0];
    let holds = match test {
        FloatTest::Nan => x.is_nan(),
        FloatTest::Infinite => x.is_infinite(),
        FloatTest::Finite => x.is_finite(),
        FloatTest::Normal => x.is_normal(),
        FloatTest::SignBit => x.has_sign(),
    };
    as_result(call, holds)
}

pub(super) fn compare<'c>(call: &Call<'c>, predicate: FloatPredicate) -> Term<'c> {
    let holds = call.with(|[x, y, _]| match predicate {
        FloatPredicate::Ord => !(x.is_nan() | y.is_nan()),
        FloatPredicate::Uno => x.is_nan() | y.is_nan(),
        _ => x.fcmp(predicate, y),
    });
    as_result(call, holds)
}

/// With a sum to add to, only that addition saturates.
pub(super) fn dot<'c>(call: &Call<'c>, signed: [bool; 2], is_packed: bool) -> Option<Term<'c>> {
    let [left, right] = [0, 1].map(|side| {
        let factor = call.arguments[side];
        let byte = |at: i128| (factor << (24 - 8 * at)).shift_right(24, signed[side]);
        let lanes: Terms =
            if is_packed || factor.ty() == Type::I32 { (0..4).map(byte).collect() } else { factor.lanes() };
        lanes.into_iter().map(|lane| lane.resize(call.ty, signed[side])).collect::<Terms>()
    });
    (left.len() == right.len()).then_some(())?;
    let sum = left.into_iter().zip(right).map(|(x, y)| x * y).reduce(|a, b| a + b)?;
    let add = if signed.contains(&true) { Intrinsic::SAddSat } else { Intrinsic::UAddSat };
    Some(call.arguments.get(2).map_or(sum, |&earlier| sum.with(add, earlier)))
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn bits<'c>(call: &Call<'c>, function: Bits) -> Term<'c> {
    let base = call.arguments[0];
    // A field may be as wide as its base, or be empty and start at its end. No shift may go that far.
    let field = |position: usize| {
        let [offset, count] =
            [position, position + 1].map(|at| base.like(call.arguments[at].resize(base.lane(0).ty(), false)));
        let last = base.width() - 1;
        (offset & last, ((base.like(1) << (count & last)) - 1).unless(count.gt(last), -1))
    };
    match function {
        Bits::Reverse => base.intrinsic(Intrinsic::BitReverse, &[]),
        Bits::Insert => {
            let (offset, mask) = field(2);
            (base & !(mask << offset)) | ((call.arguments[1] & mask) << offset)
        }
        Bits::Extract { signed } => {
            let (offset, mask) = field(1);
            let bits = (base >> offset) & mask;
            let sign = mask ^ (mask >> 1);
            if signed { (bits ^ sign) - sign } else { bits }
        }
    }
}
