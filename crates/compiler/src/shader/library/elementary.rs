//! The exponential, the logarithm and the circular functions. A device has these for `float`, and
//! for `double` they are series.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E, PI};

use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{CastOp, Type};

use crate::shader::formula::{Operand, Term};

/// ln 2 and π/2 in parts, each but the last so short that its product with a whole number is exact.
const LN_2_PARTS: [f64; 3] = [0.693359375, -0.0002121944271493703, -1.2905320270077144e-11];
const HALF_PI_PARTS: [f64; 3] = [1.570_796_326_734_125_6, 6.077_100_506_303_966e-11, 2.022_266_248_795_950_6e-21];

/// `atan(x) / x` from 0 to 1 as a polynomial in x², fitted by least squares to within half a unit of a `float`.
const ARCTANGENT: [f64; 9] = [
    1.0,
    -0.333331262,
    0.199931457,
    -0.142058963,
    0.106455983,
    -0.075086834,
    0.0426987396,
    -0.0160532709,
    0.00284232424,
];

pub(super) fn factorial(n: u32) -> f64 {
    (1..=n).map(f64::from).product()
}

pub(super) fn alternating(n: u32) -> f64 {
    if n.is_multiple_of(2) { 1.0 } else { -1.0 }
}

impl<'c> Term<'c> {
    /// A product and a sum, which the device may fuse.
    pub fn mad(self, factor: impl Operand<'c>, addend: impl Operand<'c>) -> Self {
        self.intrinsic(Intrinsic::FMulAdd, &[self.like(factor), self.like(addend)])
    }
    pub fn is_double(self) -> bool {
        self.width() == 64
    }

    /// The power series with these coefficients, to as many terms as `float` or `double` takes.
    pub fn series(self, [for_float, for_double]: [u32; 2], coefficient: impl Fn(u32) -> f64) -> Self {
        let last = if self.is_double() { for_double } else { for_float } - 1;
        (0..last).rev().fold(self.like(coefficient(last)), |sum, n| sum.mad(self, coefficient(n)))
    }

    /// `exp`, to within a few units in the last place even where the device's own is not.
    pub fn exp_by_series(self) -> Self {
        let x = self.max(-800.0).min(800.0);
        let twos = (x * LOG2_E).rint();
        let rest = LN_2_PARTS.into_iter().fold(x, |rest, part| rest - twos * part);
        let power = rest.series([8, 14], |n| 1.0 / factorial(n));
        power.ldexp(twos.cast(CastOp::FpToSi, self.shaped(Type::I32))).unless(self.is_nan(), self)
    }

    pub fn exp(self) -> Self {
        if self.is_double() { self.exp_by_series() } else { self.intrinsic(Intrinsic::Exp, &[]) }
    }

    pub fn exp2(self) -> Self {
        if !self.is_double() {
            return self.intrinsic(Intrinsic::Exp2, &[]);
        }
        let x = self.max(-1200.0).min(1200.0);
        let power = ((x - x.rint()) * LN_2).series([8, 14], |n| 1.0 / factorial(n));
        power.ldexp(x.rint().cast(CastOp::FpToSi, self.shaped(Type::I32))).unless(self.is_nan(), self)
    }

    /// `2 atanh(x)`, for |x| up to 0.2.
    pub fn twice_atanh_near_zero(self) -> Self {
        self * (self * self).series([6, 13], |n| 2.0 / f64::from(2 * n + 1))
    }

    /// The logarithm to a base, given the logarithms of 2 and of e to that base.
    fn logarithm(self, native: Intrinsic, of_two: f64, of_e: f64) -> Self {
        let result = if self.is_double() {
            let (mantissa, exponent) = self.frexp();
            let is_low = mantissa.lt(FRAC_1_SQRT_2);
            let mantissa = mantissa.unless(is_low, mantissa * 2.0);
            let exponent = exponent.unless(is_low, exponent - 1);
            let rest = ((mantissa - 1.0) / (mantissa + 1.0)).twice_atanh_near_zero();
            (exponent.cast(CastOp::SiToFp, self.ty()) * of_two + rest * of_e).unless(!self.is_finite(), self)
        } else {
            self.intrinsic(native, &[])
        };
        // A device may give anything at all for these.
        result.unless(self.equals(0.0), f64::NEG_INFINITY).nan_if(self.lt(0.0))
    }

    pub fn ln(self) -> Self {
        self.logarithm(Intrinsic::Log, LN_2, 1.0)
    }

    pub fn log2(self) -> Self {
        self.logarithm(Intrinsic::Log2, 1.0, LOG2_E)
    }

    /// The sine of `self` plus this many quarter turns, for |self| up to π/4.
    fn sine_in_quarter(self, quarters: Self) -> Self {
        let quarters = (quarters - (quarters * 0.25).floor() * 4.0).cast(CastOp::FpToSi, self.shaped(Type::I32));
        let sine = self * (self * self).series([5, 9], |n| alternating(n) / factorial(2 * n + 1));
        let cosine = (self * self).series([6, 10], |n| alternating(n) / factorial(2 * n));
        let result = sine.unless((quarters & 1).differs(0), cosine);
        result.unless((quarters & 2).differs(0), -result)
    }

    fn sine(self, native: Intrinsic, more_quarters: f64) -> Self {
        if !self.is_double() {
            return self.intrinsic(native, &[]);
        }
        let quarters = (self * FRAC_2_PI).rint();
        let rest = HALF_PI_PARTS.into_iter().fold(self, |rest, part| rest - quarters * part);
        rest.sine_in_quarter(quarters + more_quarters)
    }

    pub fn sin(self) -> Self {
        self.sine(Intrinsic::Sin, 0.0)
    }

    pub fn cos(self) -> Self {
        self.sine(Intrinsic::Cos, 1.0)
    }

    /// The sine of π times `self`, plus this many quarter turns.
    pub fn sin_pi(self, more_quarters: f64) -> Self {
        let within_turn = self - (self * 0.5).trunc() * 2.0;
        let quarters = (within_turn * 2.0).rint();
        ((within_turn - quarters * 0.5) * PI).sine_in_quarter(quarters + more_quarters)
    }

    pub fn atan(self) -> Self {
        if !self.is_double() {
            return self.intrinsic(Intrinsic::Atan, &[]);
        }
        let is_steep = self.abs().gt(1.0);
        let slope = self.abs().unless(is_steep, 1.0 / self.abs());
        let halve = |slope: Self| slope / (1.0 + (slope * slope + 1.0).sqrt());
        let small = halve(halve(slope));
        let angle = small * (small * small).series([6, 13], |n| 4.0 * alternating(n) / f64::from(2 * n + 1));
        angle.unless(is_steep, FRAC_PI_2 - angle).copysign(self)
    }

    /// `atan`, from 0 to 1. A device's own would first bring its operand into that range again.
    fn shallow_atan(self) -> Self {
        if self.is_double() {
            return self.atan();
        }
        self * (self * self).series([ARCTANGENT.len() as u32; 2], |n| ARCTANGENT[n as usize])
    }

    /// The angle of the point (`x`, `self`), given the smaller of their magnitudes over the larger.
    fn angle(self, x: Self, slope: Self) -> Self {
        let angle = slope.unless(self.equals(0.0), 0.0).shallow_atan();
        let angle = angle.unless(self.abs().gt(x.abs()), FRAC_PI_2 - angle);
        angle.unless(x.has_sign(), PI - angle).copysign(self)
    }

    fn smaller_over_larger(self, other: Self) -> Self {
        self.abs().min(other.abs()) / self.abs().max(other.abs())
    }

    pub fn finite_atan2(self, x: Self) -> Self {
        self.angle(x, self.smaller_over_larger(x))
    }

    pub fn atan2(self, x: Self) -> Self {
        let slope = self.smaller_over_larger(x).unless(self.abs().equals(x.abs()), 1.0);
        self.angle(x, slope).nan_if(self.is_nan() | x.is_nan())
    }

    /// The other side of a right triangle with this one and a hypotenuse of 1.
    pub fn other_side(self) -> Self {
        ((1.0 - self) * (1.0 + self)).sqrt()
    }

    /// Whether its magnitude is above 1, or it is a NaN.
    fn is_past_one(self) -> Self {
        self.magnitude_bits().gt(self.like(1.0).bits())
    }

    pub fn asin(self) -> Self {
        self.finite_atan2(self.other_side()).nan_if(self.is_past_one())
    }

    pub fn acos(self) -> Self {
        self.other_side().finite_atan2(self).nan_if(self.is_past_one())
    }

    pub fn exp_m1(self) -> Self {
        let near_zero = self * self.series([8, 15], |n| 1.0 / factorial(n + 1));
        (self.exp() - 1.0).unless(self.abs().lt(0.5), near_zero)
    }

    pub fn ln_1p(self) -> Self {
        (self + 1.0).ln().unless(self.abs().lt(0.33), (self / (self + 2.0)).twice_atanh_near_zero())
    }
}
