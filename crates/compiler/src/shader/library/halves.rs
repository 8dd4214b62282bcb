//! The halves of `vload_half` and `vstore_half`, where the device is not asked to convert them.
//!
//! OpenCL wants their subnormal numbers kept and their rounding exact. Vulkan lets a device's own conversions flush the
//! one (appendix "Precision and Operation of SPIR-V Instructions"), and Direct3D's rounds towards zero. So these work
//! on the bits, and with such floats as need no rounding and are never subnormal.

use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{CastOp, Type};

use crate::legalize::soft_float::{self, Mode};
use crate::shader::formula::Term;
use crate::shader::{Platform, ShaderOp};
use crate::source::builtins::Rounding;

/// How many more bits a float's fraction has than a half's.
const SPARE_BITS: i128 = 13;
/// How much larger a float's bias is, in the place of its exponent.
const REBIAS: i128 = 112 << 23;
const FLOAT_INFINITY: i128 = 0x7F80_0000;
const HALF_INFINITY: i128 = 0x7C00;
const HALF_NAN: i128 = 0x7E00;
const HALF_SIGN: i128 = 0x8000;
const LEAST_NORMAL: f64 = 1.0 / (1 << 14) as f64;

/// The float with the value of the half whose bits are in an `i16`.
pub(super) fn from_half(half: Term, platform: Platform) -> Term {
    let bits = half.resize(half.shaped(Type::I32), false);
    if platform == Platform::Direct3D {
        return bits.map_lanes(|bits| bits.code.shader(ShaderOp::HalfToFloat, Type::F32, &[bits]));
    }
    let ty = bits.shaped(Type::F32);
    // With twice the bias, the greatest exponent of a half becomes that of a float, and stays so in the product.
    let normal = (((bits & 0x7FFF) << SPARE_BITS) + 2 * REBIAS).bitcast(ty) * 0.5f64.powi(112);
    // This takes away the leading one that a subnormal half lacks. For any other half it is no less than `normal`.
    let subnormal = normal * 2.0 - LEAST_NORMAL;
    (normal.bits().with(Intrinsic::UMin, subnormal.bits()) | ((bits & HALF_SIGN) << 16)).bitcast(ty)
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
    let half = match rounding {
        None | Some(Rounding::NearestEven) => nearest(magnitude),
        Some(Rounding::TowardZero) => directed(magnitude, bits.lt(0).like(0)),
        Some(Rounding::Up) => directed(magnitude, bits.ge(0)),
        Some(Rounding::Down) => directed(magnitude, bits.lt(0)),
    };
    half.unless(magnitude.gt(FLOAT_INFINITY), HALF_NAN) | ((bits >> 16) & HALF_SIGN)
}

fn nearest(magnitude: Term) -> Term {
    let is_odd = (magnitude >> SPARE_BITS) & 1;
    let normal = (magnitude + is_odd + ((1 << (SPARE_BITS - 1)) - 1 - REBIAS)) >> SPARE_BITS;
    let size = magnitude.bitcast(magnitude.shaped(Type::F32));
    let subnormal = (size * 2f64.powi(24)).rint().cast(CastOp::FpToUi, magnitude.ty());
    normal.with(Intrinsic::UMin, HALF_INFINITY).unless(size.lt(LEAST_NORMAL), subnormal)
}

fn directed<'c>(magnitude: Term<'c>, rounds_away: Term<'c>) -> Term<'c> {
    // Everything too large rounds as the largest float below 65536 does.
    let finite = magnitude.min(0x477F_FFFF);
    let exponent = finite >> 23;
    let significand = (finite & 0x7F_FFFF) | (exponent.min(1) << 23);
    let shift = (exponent.like(126) - exponent).max(SPARE_BITS).min(25);
    let cut = ((exponent - 113).max(0) << 10) + (significand >> shift);
    let rest = significand & ((shift.like(1) << shift) - 1);
    cut.unless(rounds_away & rest.differs(0), cut + 1).unless(magnitude.equals(FLOAT_INFINITY), HALF_INFINITY)
}
