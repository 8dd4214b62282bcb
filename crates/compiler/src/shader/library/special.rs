//! The error function and the gamma function.

use std::f64::consts::{FRAC_2_SQRT_PI, PI, TAU};

use super::elementary::{alternating, factorial};
use crate::shader::formula::Term;

/// The Bernoulli numbers B2, B4 and so on.
const BERNOULLI: [f64; 8] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0, -3617.0 / 510.0];
/// The power series of 1 / Γ(1 + x).
const RECIPROCAL_GAMMA: [f64; 21] = [
    1.0,
    0.5772156649015329,
    -0.6558780715202539,
    -0.04200263503409524,
    0.16653861138229148,
    -0.04219773455554433,
    -0.009621971527876973,
    0.0072189432466631,
    -0.0011651675918590652,
    -0.00021524167411495098,
    0.0001280502823881162,
    -2.013485478078824e-05,
    -1.2504934821426706e-06,
    1.133027231981696e-06,
    -2.056338416977607e-07,
    6.116095104481416e-09,
    5.002007644469223e-09,
    -1.18127457048702e-09,
    1.0434267116911005e-10,
    7.782263439905071e-12,
    -3.696805618642206e-12,
];
/// Past this, Γ overflows or underflows.
const LAST_GAMMA: f64 = 200.0;
/// Stirling's series is good from here on.
const STIRLING_START: u32 = 8;

impl Term<'_> {
    fn erf_near_zero(self) -> Self {
        let coefficient = |n| FRAC_2_SQRT_PI * alternating(n) / factorial(n) / f64::from(2 * n + 1);
        self * (self * self).series([7, 13], coefficient)
    }

    /// `erfc` from 0.5 on: the trapezoid rule on its integral, less the residue at the pole.
    fn erfc_tail(self) -> Self {
        let (step, nodes) = if self.is_double() { (0.5, 13) } else { (0.7, 6) };
        let x = self.min(30.0);
        let square = x * x;
        let squares = (1..=nodes).rev().map(|node| (f64::from(node) * step).powi(2));
        // The host's own `exp` could round otherwise, and the output must be the same everywhere.
        let sum = squares.fold(0.5 / square, |sum, node| sum + libm::exp(-node) / (square + node));
        // The square of the rounded part is exact, so the exponential magnifies no error.
        let rounded = (x * 64.0).floor() * (1.0 / 64.0);
        let bell = (-rounded * rounded).exp_by_series() * ((rounded - x) * (rounded + x)).exp_by_series();
        let residue = (2.0 / ((x * (TAU / step)).exp() - 1.0)).unless(x.ge(PI / step), 0.0);
        (x * (2.0 * step / PI) * sum * bell - residue).unless(self.is_nan(), self)
    }

    pub fn erf(self) -> Self {
        (1.0 - self.abs().erfc_tail()).copysign(self).unless(self.abs().lt(0.5), self.erf_near_zero())
    }

    pub fn erfc(self) -> Self {
        let tail = self.abs().erfc_tail();
        tail.unless(self.lt(0.0), 2.0 - tail).unless(self.abs().lt(0.5), 1.0 - self.erf_near_zero())
    }

    /// For a positive `self`: a logarithm and a divisor, with Γ = exp(logarithm) / divisor.
    fn stirling(self) -> (Self, Self) {
        let is_small = self.lt(f64::from(STIRLING_START));
        let product = (1..STIRLING_START).fold(self, |product, step| product * (self + f64::from(step)));
        let z = self.unless(is_small, self + f64::from(STIRLING_START));
        let coefficient = |n: u32| BERNOULLI[n as usize] / f64::from((2 * n + 2) * (2 * n + 1));
        let correction = (1.0 / (z * z)).series([3, 8], coefficient) / z;
        let logarithm = (z - 0.5) * (z.ln() - 1.0) + (0.5 * TAU.ln() - 0.5) + correction;
        (logarithm, product.unless(!is_small, 1.0))
    }

    /// Steps from the nearest whole number to 1, with Γ(x + 1) = x Γ(x).
    pub fn tgamma(self) -> Self {
        let x = self.max(-LAST_GAMMA).min(LAST_GAMMA);
        let whole = x.rint();
        let one = x.like(1.0);
        let goes_up = whole.lt(1.0);
        let step = (-one).unless(goes_up, 1.0);
        let near_one = 1.0 / (x - whole).series([11, 21], |n| RECIPROCAL_GAMMA[n as usize]);
        let [result, ..] = self.code.repeat(
            [near_one, (x - 1.0).unless(goes_up, x), (whole - 1.0).abs()],
            |[.., left]| left.reduce(Self::max).gt(0.0),
            |[result, factor, left]| {
                let next = (result * factor).unless(goes_up, result / factor);
                [result.unless(left.gt(0.0), next), factor + step, left - 1.0]
            },
        );
        let is_pole = self.lt(0.0) & self.floor().equals(self);
        result.unless(self.lt(-LAST_GAMMA), 0.0).nan_if(is_pole | self.is_nan())
    }

    /// The logarithm of the magnitude of Γ, and whether Γ is negative.
    pub fn lgamma(self) -> (Self, Self) {
        let (logarithm, divisor) = self.abs().stirling();
        let positive = logarithm - divisor.ln();
        let sine = self.sin_pi(0.0);
        let result = positive.unless(self.lt(0.0), (PI / (self * sine).abs()).ln() - positive);
        let result = result.unless(self.equals(1.0) | self.equals(2.0), 0.0).unless(self.is_infinite(), f64::INFINITY);
        (result, self.lt(0.0) & sine.lt(0.0))
    }
}
