//! Conversions, with saturation and rounding modes, and the halves of `vload_half` and `vstore_half`.

use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{CastOp, IntPredicate, Type};

use crate::legalize::soft_float::{self, Mode};
use crate::shader::formula::{Call, Term};
use crate::source::builtins::{Conversion, Rounding};

pub(super) fn lower<'c>(call: &Call<'c>, conversion: Conversion) -> Option<Term<'c>> {
    let Conversion { from_unsigned, to_unsigned, saturate, rounding } = conversion;
    let signed = !from_unsigned;
    let x = call.arguments[0];
    let model = call.code.zero(call.ty);
    if !(8..=64).contains(&model.width()) || x.width() < 8 || model.shaped(Type::I1) != x.shaped(Type::I1) {
        return None;
    }
    Some(match (x.is_float(), model.is_float()) {
        (true, true) => match directed(rounding).filter(|_| model.width() < x.width()) {
            Some(mode) => soft_float::convert(x, call.ty, mode),
            None => x.refloat(call.ty),
        },
        (false, true) => match directed(rounding).filter(|_| x.width() > model.fraction_bits()) {
            Some(mode) => soft_float::from_integer(x, signed, call.ty, mode),
            None => x.cast(if signed { CastOp::SiToFp } else { CastOp::UiToFp }, call.ty),
        },
        (true, false) => {
            let whole = match rounding {
                Some(Rounding::NearestEven) => x.rint(),
                Some(Rounding::Up) => x.ceil(),
                Some(Rounding::Down) => x.floor(),
                Some(Rounding::TowardZero) | None => x,
            };
            let saturating = if to_unsigned { Intrinsic::FpToUiSat } else { Intrinsic::FpToSiSat };
            match saturate {
                true => call.code.term(|build| saturating.call(build, call.ty, &[whole.value])),
                false => whole.cast(if to_unsigned { CastOp::FpToUi } else { CastOp::FpToSi }, call.ty),
            }
        }
        (false, false) => {
            let range = |width: i128, signed: bool| match signed {
                true => (-(1i128 << (width - 1)), (1i128 << (width - 1)) - 1),
                false => (0, (1 << width) - 1),
            };
            let (from_low, from_high) = range(x.width(), signed);
            let (low, high) = range(model.width(), !to_unsigned);
            let x = if saturate && low > from_low { x.max(low) } else { x };
            let min = if signed { Intrinsic::SMin } else { Intrinsic::UMin };
            if saturate && high < from_high { x.with(min, high) } else { x }.resize(call.ty, signed)
        }
    })
}

/// Where a directed rounding takes a number of this sign away from zero. `None` if it is to nearest.
fn rounds_away(rounding: Option<Rounding>, is_negative: Term) -> Option<Term> {
    match rounding? {
        Rounding::NearestEven => None,
        Rounding::TowardZero => Some(is_negative.like(0)),
        Rounding::Up => Some(!is_negative),
        Rounding::Down => Some(is_negative),
    }
}

fn directed(rounding: Option<Rounding>) -> Option<Mode> {
    match rounding? {
        Rounding::NearestEven => None,
        Rounding::TowardZero => Some(Mode::TowardZero),
        Rounding::Up => Some(Mode::Up),
        Rounding::Down => Some(Mode::Down),
    }
}

/// The float with the value of the half whose bits are in an `i32`.
pub(super) fn from_half(bits: Term) -> Term {
    let magnitude = bits & 0x7FFF;
    let ty = bits.shaped(Type::F32);
    let subnormal = (magnitude.cast(CastOp::UiToFp, ty) * 0.5f64.powi(24)).bits();
    let wide = (magnitude << 13) + (112 << 23);
    let wide = wide.unless(magnitude.ge(0x7C00), wide + (112 << 23)).unless(magnitude.lt(0x400), subnormal);
    (wide | ((bits & 0x8000) << 16)).bitcast(ty)
}

/// The bits of the half that a float or a double rounds to, in an `i32`.
pub(super) fn to_half(x: Term, rounding: Option<Rounding>) -> Term {
    let bits = if x.is_double() {
        // A last bit that is set when anything was cut off keeps the second rounding right.
        let cut = soft_float::convert(x, x.shaped(Type::F32), Mode::TowardZero);
        cut.bits() | cut.refloat(x.ty()).differs(x).resize(x.shaped(Type::I32), false)
    } else {
        x.bits()
    };
    let magnitude = bits & 0x7FFF_FFFF;
    // Everything too large rounds as the largest float below 65536 does.
    let finite = magnitude.min(0x477F_FFFF);
    let exponent = finite >> 23;
    let significand = (finite & 0x7F_FFFF) | (exponent.min(1) << 23);
    let shift = (exponent.like(126) - exponent).max(13).min(25);
    let cut = ((exponent - 113).max(0) << 10) + (significand >> shift);
    let rest = significand & ((shift.like(1) << shift) - 1);
    let middle = shift.like(1) << (shift - 1);
    let grows = match rounds_away(rounding, bits.lt(0)) {
        Some(away) => away & rest.differs(0),
        None => (rest + (cut & 1)).icmp(IntPredicate::Ugt, middle),
    };
    let half = cut.unless(grows, cut + 1).unless(magnitude.equals(0x7F80_0000), 0x7C00);
    half.unless(magnitude.gt(0x7F80_0000), 0x7E00) | ((bits >> 16) & 0x8000)
}
