//! The geometric functions.

use super::math::rsqrt;
use crate::shader::formula::Term;

pub(super) fn dot<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    if x.ty() != y.ty() || !x.is_float() {
        return (x * y).reduce(|a, b| a + b);
    }
    let pairs = x.lanes().into_iter().zip(y.lanes());
    pairs.skip(1).fold(x.lane(0) * y.lane(0), |sum, (x, y)| x.mad(y, sum))
}

/// A power of two that keeps the squares of the lanes in range, and the vector times that.
fn scaled(x: Term) -> (Term, Term) {
    let limit = 2f64.powi(match x.width() {
        16 => 6,
        32 => 60,
        _ => 500,
    });
    let largest = x.abs().reduce(Term::max);
    let far = limit * limit.sqrt();
    let scale = largest.like(1.0).unless(largest.gt(limit), 1.0 / far).unless(largest.lt(1.0 / limit), far);
    (scale, x * scale)
}

pub(super) fn length(x: Term) -> Term {
    let (scale, x) = scaled(x);
    dot(x, x).sqrt() / scale
}

pub(super) fn fast_normalize(x: Term) -> Term {
    let square = dot(x, x);
    (x * rsqrt(square)).unless(square.equals(0.0), x)
}

pub(super) fn finite_normalize(x: Term) -> Term {
    fast_normalize(scaled(x).1)
}

pub(super) fn normalize(x: Term) -> Term {
    let direction = x.like(0.0).unless(x.is_infinite(), 1.0).copysign(x);
    fast_normalize(scaled(x).1.unless(x.is_infinite().reduce(|a, b| a | b), direction))
}

/// `None` unless both have three lanes, or four.
pub(super) fn cross<'c>(x: Term<'c>, y: Term<'c>) -> Option<Term<'c>> {
    (x.lane_count() >= 3 && x.ty() == y.ty()).then_some(())?;
    let code = x.code;
    let [x, y] = [x, y].map(Term::lanes);
    let minor = |a: usize, b: usize| x[a] * y[b] - x[b] * y[a];
    Some(code.vector(&[minor(1, 2), minor(2, 0), minor(0, 1), x[0].like(0.0)][..x.len().min(4)]))
}

pub(super) fn smoothstep([low, high, x]: [Term; 3]) -> Term {
    let share = ((x - low) / (high - low)).max(0.0).min(1.0);
    share * share * (3.0 - share * 2.0)
}
