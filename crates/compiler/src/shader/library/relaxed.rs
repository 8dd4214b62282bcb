//! The short forms of functions, for calls whose fast-math flags allow them.
//!
//! They are OpenCL's own for `-cl-fast-relaxed-math` ("Relative Error as ULPs"): no operand or result is a NaN or
//! infinite, but zeros, negative bases and large operands still give what they should.

use std::f64::consts::{FRAC_1_PI, LOG2_E, LOG10_2};

use throughline_ir::Flags;
use throughline_ir::intrinsic::Intrinsic::{Exp2, Log, Log2};

use super::{geometry, math};
use crate::shader::formula::{Call, Term};
use crate::source::builtins::Library;

/// Below this, `sinh` and `tanh` are nearer to their operand than to what a difference of exponentials gives.
const NEARLY_LINEAR: f64 = 1.0 / 128.0;
/// Stands for the logarithm of 0, which a device leaves undefined. Times 0 it is 0.
const LOG_OF_ZERO: f64 = -1e30;

/// `None` if the call must have the function's full form.
pub(super) fn lower<'c>(call: &Call<'c>, function: Library) -> Option<Term<'c>> {
    use Library::*;
    let flags = call.code.ask(|build| build.edit[call.inst].flags);
    if function == sqrt && flags.contains(Flags::NNAN) {
        return Some(call.exactly(|[x, ..]| x.sqrt()));
    }
    let is_relaxed = flags.contains(Flags::AFN | Flags::NNAN | Flags::NINF);
    if !is_relaxed || call.arguments.first()?.is_double() {
        return None;
    }
    let formula: fn([Term<'c>; 3]) -> Term<'c> = match function {
        rsqrt => |[x, ..]| math::rsqrt(x),
        log => |[x, ..]| x.intrinsic(Log, &[]),
        log2 => |[x, ..]| x.intrinsic(Log2, &[]),
        log10 => |[x, ..]| x.intrinsic(Log2, &[]) * LOG10_2,
        powr => |[x, y, _]| magnitude_to(x, y),
        pow => |[x, y, _]| magnitude_to(x, y).copysign(x.unless(!y.is_odd(), 0.0)),
        sinh => |[x, ..]| (half_exp_of(x) - half_exp_of(-x)).unless(x.abs().lt(NEARLY_LINEAR), x),
        cosh => |[x, ..]| half_exp_of(x) + half_exp_of(-x),
        tanh => |[x, ..]| {
            let square = (x.min(10.0) * (2.0 * LOG2_E)).intrinsic(Exp2, &[]);
            (1.0 - 2.0 / (square + 1.0)).unless(x.abs().lt(NEARLY_LINEAR), x)
        },
        atan2 => |[y, x, _]| y.finite_atan2(x),
        atan2pi => |[y, x, _]| y.finite_atan2(x) * FRAC_1_PI,
        asin => |[x, ..]| x.finite_atan2(x.other_side()),
        acos => |[x, ..]| x.other_side().finite_atan2(x),
        hypot => |[x, y, _]| math::finite_hypot(x, y),
        normalize => |[x, ..]| geometry::finite_normalize(x),
        _ => return None,
    };
    Some(call.widened(formula))
}

fn magnitude_to<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    (x.abs().intrinsic(Log2, &[]).unless(x.equals(0.0), LOG_OF_ZERO) * y).intrinsic(Exp2, &[])
}

/// Half of `exp(x)`, which is finite wherever `cosh(x)` is.
fn half_exp_of(x: Term) -> Term {
    x.mad(LOG2_E, -1.0).intrinsic(Exp2, &[])
}
