//! The math functions that take more than a line, and how their operands are made ready.

use std::f64::consts::LN_2;

use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{CastOp, Type};

use crate::shader::ShaderOp;
use crate::shader::formula::{Call, Term, Terms};

/// A function has up to three operands. The last one stands in for those that it lacks.
fn three<'c>(operands: &[Term<'c>]) -> [Term<'c>; 3] {
    [0, 1, 2].map(|position| operands[position.min(operands.len() - 1)])
}

impl<'c> Call<'c> {
    /// Applies a formula to the operands as they are.
    pub(super) fn with<T>(&self, formula: impl FnOnce([Term<'c>; 3]) -> T) -> T {
        formula(three(&self.arguments))
    }

    /// The operands, each with as many lanes as the first: a later one may be one scalar for all.
    fn spread(&self) -> Terms<'c> {
        self.arguments.iter().map(|&term| if term.is_pointer() { term } else { self.arguments[0].like(term) }).collect()
    }

    /// Applies a formula that is right for floats of any width.
    pub(super) fn exactly(&self, formula: impl FnOnce([Term<'c>; 3]) -> Term<'c>) -> Term<'c> {
        formula(three(&self.spread()))
    }

    /// Applies a formula in `float` or `double`, also to halves.
    pub(super) fn widened(&self, formula: impl FnOnce([Term<'c>; 3]) -> Term<'c>) -> Term<'c> {
        formula(self.without_halves()).refloat(self.ty)
    }

    fn without_halves(&self) -> [Term<'c>; 3] {
        let widen = |term: Term<'c>| {
            if term.is_float() && term.width() == 16 { term.refloat(term.shaped(Type::F32)) } else { term }
        };
        three(&self.spread().into_iter().map(widen).collect::<Terms>())
    }
}

impl Term<'_> {
    /// The device's own function, which it lacks for `double`.
    pub(super) fn native_or(self, native: Intrinsic, for_double: fn(Self) -> Self) -> Self {
        if self.is_double() { for_double(self) } else { self.intrinsic(native, &[]) }
    }
}

pub(super) fn rsqrt(x: Term) -> Term {
    if x.is_double() { 1.0 / x.sqrt() } else { x.map_lanes(|x| x.code.shader(ShaderOp::Rsqrt, x.ty(), &[x])) }
}

pub(super) fn ilogb([x, ..]: [Term; 3]) -> Term {
    (x.frexp().1 - 1).unless(x.is_zero(), i128::from(i32::MIN)).unless(!x.is_finite(), i128::from(i32::MAX))
}

pub(super) fn logb([x, ..]: [Term; 3]) -> Term {
    let exponent = (x.frexp().1 - 1).cast(CastOp::SiToFp, x.ty());
    exponent.unless(x.is_zero(), f64::NEG_INFINITY).unless(!x.is_finite(), x.abs())
}

pub(super) fn frexp([x, out, _]: [Term; 3]) -> Term {
    let (mantissa, exponent) = x.frexp();
    out.give(exponent);
    mantissa
}

pub(super) fn fract([x, out, _]: [Term; 3]) -> Term {
    out.give(x.floor());
    let below_one = 1.0 - 0.5f64.powi(x.fraction_bits() as i32 + 1);
    (x - x.floor()).min(below_one).unless(x.is_infinite(), x.like(0.0).copysign(x)).unless(x.is_nan(), x)
}

pub(super) fn modf([x, out, _]: [Term; 3]) -> Term {
    out.give(x.trunc());
    (x - x.trunc()).unless(x.is_infinite(), 0.0).copysign(x)
}

pub(super) fn sinh([x, ..]: [Term; 3]) -> Term {
    let root = (x.abs() * 0.5).exp();
    let rise = x.abs().exp_m1();
    ((rise + rise / (rise + 1.0)) * 0.5).unless(x.abs().gt(20.0), root * 0.5 * root).copysign(x)
}

pub(super) fn cosh([x, ..]: [Term; 3]) -> Term {
    let root = (x.abs() * 0.5).exp();
    root * 0.5 * root + 0.5 / (root * root)
}

pub(super) fn tanh([x, ..]: [Term; 3]) -> Term {
    let rise = (x.abs() * 2.0).exp_m1();
    (rise / (rise + 2.0)).unless(x.abs().gt(20.0), 1.0).copysign(x)
}

pub(super) fn asinh([x, ..]: [Term; 3]) -> Term {
    let near = (x.abs() + x * x / (1.0 + (x * x + 1.0).sqrt())).ln_1p();
    near.unless(x.abs().gt(1e9), x.abs().ln() + LN_2).copysign(x)
}

pub(super) fn acosh([x, ..]: [Term; 3]) -> Term {
    let near = (x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt()).ln_1p();
    near.unless(x.gt(1e9), x.ln() + LN_2).nan_if(x.lt(1.0))
}

pub(super) fn atanh([x, ..]: [Term; 3]) -> Term {
    ((x.abs() * 2.0 / (1.0 - x.abs())).ln_1p() * 0.5).copysign(x).nan_if(x.abs().gt(1.0))
}

pub(super) fn cbrt([x, ..]: [Term; 3]) -> Term {
    // One of Newton's steps undoes what the logarithm lost.
    let rough = (x.abs().log2() * (1.0 / 3.0)).exp2();
    let root = rough + (x.abs() / (rough * rough) - rough) * (1.0 / 3.0);
    root.copysign(x).unless(x.equals(0.0) | !x.is_finite(), x)
}

pub(super) fn finite_hypot<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    let large = x.abs().max(y.abs());
    let ratio = x.abs().min(y.abs()) / large;
    (large * ratio.mad(ratio, 1.0).sqrt()).unless(large.equals(0.0), 0.0)
}

pub(super) fn hypot([x, y, _]: [Term; 3]) -> Term {
    finite_hypot(x, y).nan_if(x.is_nan() | y.is_nan()).unless(x.is_infinite() | y.is_infinite(), f64::INFINITY)
}

pub(super) fn pow([x, y, _]: [Term; 3]) -> Term {
    let is_whole = y.floor().equals(y);
    let result = signed_power(x, y, is_whole & y.is_odd()).nan_if(x.lt(0.0) & x.is_finite() & !is_whole);
    result.unless(y.equals(0.0) | x.equals(1.0) | (x.equals(-1.0) & y.is_infinite()), 1.0)
}

pub(super) fn pown([x, n, _]: [Term; 3]) -> Term {
    signed_power(x, n.cast(CastOp::SiToFp, x.ty()), (n & 1).differs(0)).unless(n.equals(0), 1.0)
}

pub(super) fn rootn([x, n, _]: [Term; 3]) -> Term {
    let is_odd = (n & 1).differs(0);
    signed_power(x, 1.0 / n.cast(CastOp::SiToFp, x.ty()), is_odd).nan_if(n.equals(0) | (x.lt(0.0) & !is_odd))
}

pub(super) fn lgamma_r([x, out, _]: [Term; 3]) -> Term {
    let (result, is_negative) = x.lgamma();
    out.give(x.code.int(x.shaped(Type::I32), 1).unless(is_negative, -1));
    result
}

pub(super) fn remquo([x, y, out]: [Term; 3]) -> Term {
    let (rest, quotient) = x.remquo(y);
    out.give(quotient);
    rest
}

fn signed_power<'c>(x: Term<'c>, y: Term<'c>, is_odd: Term<'c>) -> Term<'c> {
    let magnitude = (x.abs().log2() * y).exp2();
    magnitude.unless(is_odd & x.has_sign(), -magnitude)
}
