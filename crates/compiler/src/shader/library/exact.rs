//! Float functions with exact results, worked out on the bits.

use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{CastOp, Type};

use crate::shader::formula::{Operand, Term};

impl<'c> Term<'c> {
    pub fn copysign(self, sign: impl Operand<'c>) -> Self {
        self.with(Intrinsic::CopySign, sign)
    }

    pub fn nan_if(self, condition: Self) -> Self {
        self.unless(condition, f64::NAN)
    }

    /// Whether a whole number is odd.
    pub fn is_odd(self) -> Self {
        (self * 0.5).floor().differs(self * 0.5)
    }

    /// The significand as an integer with its leading one in place, and the unbiased exponent.
    fn unpack(self) -> (Self, Self) {
        let magnitude = self.magnitude_bits();
        let fraction = self.fraction_bits();
        let shift = (magnitude.total(Intrinsic::Ctlz) - (self.width() - fraction - 1)).max(0);
        let significand = ((magnitude << shift) & ((1 << fraction) - 1)) | (1 << fraction);
        (significand, (magnitude >> fraction).max(1) - shift - self.bias())
    }

    /// A float in [0.5, 1) and an `i32` exponent.
    pub fn frexp(self) -> (Self, Self) {
        let (significand, exponent) = self.unpack();
        let fraction = self.fraction_bits();
        let is_special = self.is_zero() | !self.is_finite();
        let mantissa = (significand + ((self.bias() - 2) << fraction)).bitcast(self.ty()).copysign(self);
        let exponent = (exponent + 1).unless(is_special, 0).resize(self.shaped(Type::I32), true);
        (mantissa.unless(is_special, self), exponent)
    }

    pub fn ldexp(self, exponent: Self) -> Self {
        self.with(Intrinsic::Ldexp, exponent)
    }

    pub fn next_after(self, towards: Self) -> Self {
        let grows = self.lt(towards) ^ self.has_sign();
        let next = (self.bits() - 1).unless(grows, self.bits() + 1).bitcast(self.ty());
        let least = self.bits().like(1).bitcast(self.ty()).copysign(towards);
        let next = next.unless(self.is_zero(), least).unless(self.equals(towards), towards);
        next.nan_if(self.is_nan() | towards.is_nan())
    }

    /// `fmod` of the magnitudes, and the low bits of the quotient, by long division.
    fn divide_exactly(self, divisor: Self) -> (Self, Self) {
        let (top, top_exponent) = self.unpack();
        let (bottom, bottom_exponent) = divisor.unpack();
        let room = self.width() - self.fraction_bits() - 1;
        let left = (top_exponent - bottom_exponent).unless(!self.is_finite() | divisor.is_zero(), 0);
        let [rest, quotient, _] = self.code.repeat(
            [top % bottom, top / bottom, left.max(0)],
            |[_, _, left]| left.reduce(|a, b| a | b).differs(0),
            |[rest, quotient, left]| {
                let step = left.min(room);
                let rest = rest << step;
                [rest % bottom, (quotient << step) + rest / bottom, left - step]
            },
        );
        let scale = (bottom_exponent - self.fraction_bits()).resize(self.shaped(Type::I32), true);
        let rest = rest.cast(CastOp::UiToFp, self.ty()).ldexp(scale);
        let is_smaller = self.magnitude_bits().lt(divisor.magnitude_bits());
        (rest.unless(is_smaller, self.abs()), quotient.unless(is_smaller, 0))
    }

    fn cannot_divide(self, divisor: Self) -> Self {
        !self.is_finite() | divisor.is_zero() | divisor.is_nan()
    }

    pub fn fmod(self, divisor: Self) -> Self {
        self.divide_exactly(divisor).0.copysign(self).nan_if(self.cannot_divide(divisor))
    }

    /// The remainder that is nearest to zero, and the low bits of the quotient with its sign.
    pub fn remquo(self, divisor: Self) -> (Self, Self) {
        let (rest, quotient) = self.divide_exactly(divisor);
        let size = divisor.abs();
        let beyond = size - rest;
        let rounds_up = rest.gt(beyond) | (rest.equals(beyond) & (quotient & 1).differs(0));
        let rest = rest.unless(rounds_up, -beyond);
        let quotient = quotient.unless(rounds_up, quotient + 1) & 127;
        let quotient = quotient.unless(self.has_sign() ^ divisor.has_sign(), -quotient);
        let is_undefined = self.cannot_divide(divisor);
        let quotient = quotient.unless(is_undefined, 0).resize(self.shaped(Type::I32), true);
        (rest.unless(self.has_sign(), -rest).nan_if(is_undefined), quotient)
    }
}
