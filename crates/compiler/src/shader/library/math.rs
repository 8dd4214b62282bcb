//! The math functions.

use std::f64::consts::{FRAC_1_PI, LN_2, LOG2_10, LOG10_2};

use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{CastOp, Type};

use crate::shader::ShaderOp;
use crate::shader::formula::{Call, Term, Terms};

pub(in crate::shader) fn lower<'c>(call: &Call<'c>, name: &str) -> Option<Term<'c>> {
    let &first = call.arguments.first()?;
    if name == "nan" {
        return Some(call.code.float(call.ty, f64::NAN));
    }
    if !first.is_float() {
        return None;
    }
    // A second operand may be one scalar for all lanes.
    let spread = |&term: &Term<'c>| if term.is_pointer() { term } else { first.like(term) };
    let arguments: Terms = call.arguments.iter().map(spread).collect();
    if let Some(result) = of_any_width(name, &arguments) {
        return Some(result);
    }
    let widen = |&term: &Term<'c>| match term.is_float() && term.width() == 16 {
        true => term.refloat(term.shaped(Type::F32)),
        false => term,
    };
    let arguments: Terms = arguments.iter().map(widen).collect();
    let result = match name.strip_prefix("native_").or(name.strip_prefix("half_")) {
        Some(name) => native(name, &arguments).or_else(|| approximate(name, &arguments, call.ty)),
        None => approximate(name, &arguments, call.ty),
    };
    Some(result?.refloat(call.ty))
}

fn of_any_width<'c>(name: &str, arguments: &[Term<'c>]) -> Option<Term<'c>> {
    Some(match (name, arguments) {
        ("fabs", &[x]) => x.abs(),
        ("ceil", &[x]) => x.ceil(),
        ("floor", &[x]) => x.floor(),
        ("trunc", &[x]) => x.trunc(),
        ("rint", &[x]) => x.rint(),
        ("round", &[x]) => x.intrinsic(Intrinsic::Round, &[]),
        ("sqrt", &[x]) => x.sqrt().nan_if(x.lt(0.0)),
        ("copysign", &[x, y]) => x.copysign(y),
        ("fmax", &[x, y]) => x.max(y),
        ("fmin", &[x, y]) => x.min(y),
        ("maxmag", &[x, y]) => x.max(y).unless(x.abs().gt(y.abs()), x).unless(y.abs().gt(x.abs()), y),
        ("minmag", &[x, y]) => x.min(y).unless(x.abs().lt(y.abs()), x).unless(y.abs().lt(x.abs()), y),
        ("fdim", &[x, y]) => (x - y).unless(x.le(y), 0.0),
        ("fma", &[x, y, z]) => x.intrinsic(Intrinsic::Fma, &[y, z]),
        ("mad", &[x, y, z]) => x.intrinsic(Intrinsic::FMulAdd, &[y, z]),
        ("nextafter", &[x, y]) => x.next_after(y),
        ("ldexp", &[x, n]) => x.ldexp(n),
        ("ilogb", &[x]) => {
            (x.frexp().1 - 1).unless(x.is_zero(), i128::from(i32::MIN)).unless(!x.is_finite(), i128::from(i32::MAX))
        }
        ("logb", &[x]) => {
            let exponent = (x.frexp().1 - 1).cast(CastOp::SiToFp, x.ty());
            exponent.unless(x.is_zero(), f64::NEG_INFINITY).unless(!x.is_finite(), x.abs())
        }
        ("frexp", &[x, out]) => {
            let (mantissa, exponent) = x.frexp();
            out.give(exponent);
            mantissa
        }
        ("fract", &[x, out]) => {
            out.give(x.floor());
            let below_one = 1.0 - 0.5f64.powi(x.fraction_bits() as i32 + 1);
            (x - x.floor()).min(below_one).unless(x.is_infinite(), x.like(0.0).copysign(x)).unless(x.is_nan(), x)
        }
        ("modf", &[x, out]) => {
            out.give(x.trunc());
            (x - x.trunc()).unless(x.is_infinite(), 0.0).copysign(x)
        }
        _ => return None,
    })
}

/// The functions whose accuracy and special cases are the device's business.
fn native<'c>(name: &str, arguments: &[Term<'c>]) -> Option<Term<'c>> {
    Some(match (name, arguments) {
        ("recip", &[x]) => 1.0 / x,
        ("divide", &[x, y]) => x / y,
        ("sqrt", &[x]) => x.sqrt(),
        ("rsqrt", &[x]) => rsqrt(x),
        (_, [x, ..]) if x.is_double() => return None,
        ("log", &[x]) => x.intrinsic(Intrinsic::Log, &[]),
        ("log2", &[x]) => x.intrinsic(Intrinsic::Log2, &[]),
        ("log10", &[x]) => x.intrinsic(Intrinsic::Log2, &[]) * LOG10_2,
        ("powr", &[x, y]) => (x.log2() * y).exp2(),
        _ => return None,
    })
}

pub(in crate::shader) fn rsqrt(x: Term) -> Term {
    if x.is_double() { 1.0 / x.sqrt() } else { x.map_lanes(|x| x.code.shader(ShaderOp::Rsqrt, x.ty(), &[x])) }
}

/// The functions that are worked out in `float` or `double`, whatever `ty` is.
fn approximate<'c>(name: &str, arguments: &[Term<'c>], ty: Type) -> Option<Term<'c>> {
    Some(match (name, arguments) {
        ("sin", &[x]) => x.sin(),
        ("cos", &[x]) => x.cos(),
        ("tan", &[x]) => x.sin() / x.cos(),
        ("sinpi", &[x]) => x.sin_pi(0.0),
        ("cospi", &[x]) => x.sin_pi(1.0),
        ("tanpi", &[x]) => x.sin_pi(0.0) / x.sin_pi(1.0),
        ("sincos", &[x, out]) => {
            out.give(x.cos().refloat(ty));
            x.sin()
        }
        ("asin", &[x]) => x.asin(),
        ("acos", &[x]) => x.acos(),
        ("atan", &[x]) => x.atan(),
        ("atan2", &[y, x]) => y.atan2(x),
        ("asinpi", &[x]) => x.asin() * FRAC_1_PI,
        ("acospi", &[x]) => x.acos() * FRAC_1_PI,
        ("atanpi", &[x]) => x.atan() * FRAC_1_PI,
        ("atan2pi", &[y, x]) => y.atan2(x) * FRAC_1_PI,
        ("sinh", &[x]) => {
            let (root, rise) = ((x.abs() * 0.5).exp(), x.abs().exp_m1());
            ((rise + rise / (rise + 1.0)) * 0.5).unless(x.abs().gt(20.0), root * 0.5 * root).copysign(x)
        }
        ("cosh", &[x]) => {
            let root = (x.abs() * 0.5).exp();
            root * 0.5 * root + 0.5 / (root * root)
        }
        ("tanh", &[x]) => {
            let rise = (x.abs() * 2.0).exp_m1();
            (rise / (rise + 2.0)).unless(x.abs().gt(20.0), 1.0).copysign(x)
        }
        ("asinh", &[x]) => {
            let near = (x.abs() + x * x / (1.0 + (x * x + 1.0).sqrt())).ln_1p();
            near.unless(x.abs().gt(1e9), x.abs().ln() + LN_2).copysign(x)
        }
        ("acosh", &[x]) => {
            let near = (x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt()).ln_1p();
            near.unless(x.gt(1e9), x.ln() + LN_2).nan_if(x.lt(1.0))
        }
        ("atanh", &[x]) => ((x.abs() * 2.0 / (1.0 - x.abs())).ln_1p() * 0.5).copysign(x).nan_if(x.abs().gt(1.0)),
        ("exp", &[x]) => x.exp(),
        ("exp2", &[x]) => x.exp2(),
        ("exp10", &[x]) => (x * LOG2_10).exp2(),
        ("expm1", &[x]) => x.exp_m1(),
        ("log", &[x]) => x.ln(),
        ("log2", &[x]) => x.log2(),
        ("log10", &[x]) => x.log2() * LOG10_2,
        ("log1p", &[x]) => x.ln_1p(),
        ("rsqrt", &[x]) => rsqrt(x).unless(x.equals(0.0), 1.0 / x).nan_if(x.lt(0.0)),
        ("cbrt", &[x]) => {
            // One of Newton's steps undoes what the logarithm lost.
            let rough = (x.abs().log2() * (1.0 / 3.0)).exp2();
            let root = rough + (x.abs() / (rough * rough) - rough) * (1.0 / 3.0);
            root.copysign(x).unless(x.equals(0.0) | !x.is_finite(), x)
        }
        ("hypot", &[x, y]) => {
            let (large, small) = (x.abs().max(y.abs()), x.abs().min(y.abs()));
            let ratio = small / large;
            let length = (large * (ratio * ratio + 1.0).sqrt()).unless(large.equals(0.0), 0.0);
            length.nan_if(x.is_nan() | y.is_nan()).unless(large.is_infinite(), large)
        }
        ("powr", &[x, y]) => (x.log2() * y).exp2(),
        ("pow", &[x, y]) => {
            let is_whole = y.floor().equals(y);
            let result = signed_power(x, y, is_whole & y.is_odd()).nan_if(x.lt(0.0) & x.is_finite() & !is_whole);
            result.unless(y.equals(0.0) | x.equals(1.0) | (x.equals(-1.0) & y.is_infinite()), 1.0)
        }
        ("pown", &[x, n]) => {
            signed_power(x, n.cast(CastOp::SiToFp, x.ty()), (n & 1).differs(0)).unless(n.equals(0), 1.0)
        }
        ("rootn", &[x, n]) => {
            let is_odd = (n & 1).differs(0);
            signed_power(x, 1.0 / n.cast(CastOp::SiToFp, x.ty()), is_odd).nan_if(n.equals(0) | (x.lt(0.0) & !is_odd))
        }
        ("erf", &[x]) => x.erf(),
        ("erfc", &[x]) => x.erfc(),
        ("tgamma", &[x]) => x.tgamma(),
        ("lgamma", &[x]) => x.lgamma().0,
        ("lgamma_r", &[x, out]) => {
            let (result, is_negative) = x.lgamma();
            out.give(x.code.int(x.shaped(Type::I32), 1).unless(is_negative, -1));
            result
        }
        ("fmod", &[x, y]) => x.fmod(y),
        ("remainder", &[x, y]) => x.remquo(y).0,
        ("remquo", &[x, y, out]) => {
            let (rest, quotient) = x.remquo(y);
            out.give(quotient);
            rest
        }
        _ => return None,
    })
}

fn signed_power<'c>(x: Term<'c>, y: Term<'c>, is_odd: Term<'c>) -> Term<'c> {
    let magnitude = (x.abs().log2() * y).exp2();
    magnitude.unless(is_odd & x.has_sign(), -magnitude)
}
