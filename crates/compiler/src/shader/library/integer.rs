//! The integer and relational functions.

use throughline_ir::FloatPredicate;
use throughline_ir::intrinsic::Intrinsic::{self, *};

use crate::shader::formula::{Call, Term};

pub(super) fn lower<'c>(call: &Call<'c>, name: &str, signed: bool) -> Option<Term<'c>> {
    if !call.arguments.iter().all(|argument| argument.is_int()) {
        return None;
    }
    let either = |if_signed: Intrinsic, if_unsigned: Intrinsic| if signed { if_signed } else { if_unsigned };
    let (min, max) = (either(SMin, UMin), either(SMax, UMax));
    Some(match (name, &call.arguments[..]) {
        ("abs", &[x]) if signed => x.total(Abs),
        ("abs", &[x]) => x,
        ("abs_diff", &[x, y]) => x.with(max, y) - x.with(min, y),
        ("add_sat", &[x, y]) => x.with(either(SAddSat, UAddSat), y),
        ("sub_sat", &[x, y]) => x.with(either(SSubSat, USubSat), y),
        ("hadd", &[x, y]) => (x & y) + (x ^ y).shift_right(1, signed),
        ("rhadd", &[x, y]) => (x | y) - (x ^ y).shift_right(1, signed),
        ("min", &[x, y]) => x.with(min, y),
        ("max", &[x, y]) => x.with(max, y),
        ("clamp", &[x, low, high]) => x.with(max, low).with(min, high),
        ("clz", &[x]) => x.total(Ctlz),
        ("ctz", &[x]) => x.total(Cttz),
        ("popcount", &[x]) => x.count_ones(),
        ("rotate", &[x, count]) => x.intrinsic(Fshl, &[x, count]),
        ("mul24", &[x, y]) => x * y,
        ("mad24", &[x, y, z]) => x * y + z,
        ("mul_hi", &[x, y]) => high_product(x, y, signed),
        ("mad_hi", &[x, y, z]) => high_product(x, y, signed) + z,
        ("mad_sat", &[x, y, z]) => {
            let low = x * y + z;
            let carry = low.icmp(throughline_ir::IntPredicate::Ult, z).resize(x.ty(), false);
            let high = high_product(x, y, signed) + carry;
            if !signed {
                return Some(low.unless(high.differs(0), -1));
            }
            let sign = |x: Term<'c>| x.shift_right(x.width() - 1, true);
            let high = high + sign(z);
            low.unless(high.differs(sign(low)), sign(high) ^ ((1 << (x.width() - 1)) - 1))
        }
        ("upsample", &[high, low]) => (high.resize(call.ty, false) << high.width()) | low.resize(call.ty, false),
        _ => return None,
    })
}

/// The upper half of a product.
fn high_product<'c>(x: Term<'c>, y: Term<'c>, signed: bool) -> Term<'c> {
    let width = x.width();
    if width < 32 {
        let wide = x.ints(32);
        return ((x.resize(wide, signed) * y.resize(wide, signed)) >> width).resize(x.ty(), false);
    }
    // By halves, so that 32 bits do not take a device with 64.
    let (half, mask) = (width / 2, (1 << (width / 2)) - 1);
    let (x_low, x_high, y_low, y_high) = (x & mask, x.shift_right(half, signed), y & mask, y.shift_right(half, signed));
    let first = x_high * y_low + ((x_low * y_low) >> half);
    let second = x_low * y_high + (first & mask);
    x_high * y_high + first.shift_right(half, signed) + second.shift_right(half, signed)
}

pub(super) fn lower_relational<'c>(call: &Call<'c>, name: &str) -> Option<Term<'c>> {
    if !call.arguments.iter().all(|argument| argument.is_int() || argument.is_float()) {
        return None;
    }
    let holds = match (name, &call.arguments[..]) {
        ("bitselect", &[x, y, mask]) => {
            return Some((x.bits() ^ ((x.bits() ^ y.bits()) & mask.bits())).bitcast(call.ty));
        }
        ("select", &[x, y, pick]) => {
            return Some(x.unless(if pick.lane_count() == 1 { pick.differs(0) } else { pick.lt(0) }, y));
        }
        ("any", &[x]) => x.reduce(|a, b| a | b).lt(0),
        ("all", &[x]) => x.reduce(|a, b| a & b).lt(0),
        (_, [x, ..]) if !x.is_float() => return None,
        ("isequal", &[x, y]) => x.equals(y),
        ("isnotequal", &[x, y]) => x.differs(y),
        ("isgreater", &[x, y]) => x.gt(y),
        ("isgreaterequal", &[x, y]) => x.ge(y),
        ("isless", &[x, y]) => x.lt(y),
        ("islessequal", &[x, y]) => x.le(y),
        ("islessgreater", &[x, y]) => x.fcmp(FloatPredicate::One, y),
        ("isordered", &[x, y]) => !(x.is_nan() | y.is_nan()),
        ("isunordered", &[x, y]) => x.is_nan() | y.is_nan(),
        ("isnan", &[x]) => x.is_nan(),
        ("isinf", &[x]) => x.is_infinite(),
        ("isfinite", &[x]) => x.is_finite(),
        ("isnormal", &[x]) => x.is_normal(),
        ("signbit", &[x]) => x.has_sign(),
        _ => return None,
    };
    // True is -1 in a vector, and 1 otherwise.
    Some(holds.resize(call.ty, holds.lane_count() > 1))
}
