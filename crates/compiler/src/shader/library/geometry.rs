//! The common and geometric functions. HLSL has most of them too.

use std::f64::consts::PI;

use super::rsqrt;
use crate::shader::formula::{Call, Term};

pub(in crate::shader) fn dot<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    (x * y).reduce(|a, b| a + b)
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

fn length(x: Term) -> Term {
    let (scale, x) = scaled(x);
    dot(x, x).sqrt() / scale
}

fn normalize(x: Term) -> Term {
    let square = dot(x, x);
    (x * rsqrt(square)).unless(square.equals(0.0), x)
}

pub(in crate::shader) fn lower<'c>(call: &Call<'c>, name: &str) -> Option<Term<'c>> {
    if !call.arguments.iter().all(|argument| argument.is_float()) {
        return None;
    }
    Some(match (name, &call.arguments[..]) {
        ("min", &[x, y]) => x.min(y),
        ("max", &[x, y]) => x.max(y),
        ("clamp", &[x, low, high]) => x.max(low).min(high),
        ("degrees", &[x]) => x * (180.0 / PI),
        ("radians", &[x]) => x * (PI / 180.0),
        ("mix", &[x, y, share]) => x + (y - x) * share,
        ("step", &[edge, x]) => x.like(1.0).unless(x.lt(edge), 0.0),
        ("smoothstep", &[low, high, x]) => {
            let share = ((x - low) / (high - low)).max(0.0).min(1.0);
            share * share * (3.0 - share * 2.0)
        }
        ("sign", &[x]) => x.unless(x.gt(0.0), 1.0).unless(x.lt(0.0), -1.0).unless(x.is_nan(), 0.0),
        ("dot", &[x, y]) => dot(x, y),
        ("cross", &[x, y]) if x.lane_count() >= 3 && x.ty() == y.ty() => {
            let (x, y) = (x.lanes(), y.lanes());
            let minor = |a: usize, b: usize| x[a] * y[b] - x[b] * y[a];
            call.code.vector(&[minor(1, 2), minor(2, 0), minor(0, 1), x[0].like(0.0)][..x.len().min(4)])
        }
        ("length", &[x]) => length(x),
        ("distance", &[x, y]) => length(x - y),
        ("normalize", &[x]) => {
            let direction = x.like(0.0).unless(x.is_infinite(), 1.0).copysign(x);
            normalize(scaled(x).1.unless(x.is_infinite().reduce(|a, b| a | b), direction))
        }
        ("fast_length", &[x]) => dot(x, x).sqrt(),
        ("fast_distance", &[x, y]) => dot(x - y, x - y).sqrt(),
        ("fast_normalize", &[x]) => normalize(x),
        _ => return None,
    })
}
