//! Conversions, with saturation and rounding modes.

use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{CastOp, FloatPredicate, Type};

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
            match saturate {
                true => saturated(whole, call.ty, !to_unsigned),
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

/// A float as an integer of type `ty`, or the nearest that this has. A NaN is 0.
pub(in crate::shader) fn saturated(x: Term, ty: Type, is_signed: bool) -> Term {
    let x = if x.width() == 16 { x.refloat(x.shaped(Type::F32)) } else { x };
    let digits = x.code.zero(ty).width() - i128::from(is_signed);
    let limit = 2f64.powi(digits as i32);
    let cast = if is_signed { CastOp::FpToSi } else { CastOp::FpToUi };
    // The greater of a NaN and a number is the number, on both platforms.
    let raised = x.max(if is_signed { -limit } else { 0.0 });
    let whole = if digits <= x.fraction_bits() {
        raised.min(limit - 1.0).cast(cast, x.ints(x.code.zero(ty).width().max(32))).resize(ty, is_signed)
    } else {
        raised.cast(cast, ty).unless(x.ge(limit), (1 << digits) - 1)
    };
    if is_signed { whole.unless(x.fcmp(FloatPredicate::Uno, x), 0) } else { whole }
}

fn directed(rounding: Option<Rounding>) -> Option<Mode> {
    match rounding? {
        Rounding::NearestEven => None,
        Rounding::TowardZero => Some(Mode::TowardZero),
        Rounding::Up => Some(Mode::Up),
        Rounding::Down => Some(Mode::Down),
    }
}
