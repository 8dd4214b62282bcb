//! The formula for each function of the library. Those that take more than a line are in the files beside this one.

use std::f64::consts::{FRAC_1_PI, LOG2_10, LOG10_2, PI};

use throughline_ir::intrinsic::Intrinsic;

use super::{geometry, integer, math, memory, relaxed};
use crate::shader::formula::{Call, Term};
use crate::source::builtins::Library;

#[deny(clippy::wildcard_enum_match_arm)]
pub(in crate::shader) fn lower<'c>(call: &Call<'c>, function: Library) -> Option<Term<'c>> {
    use Intrinsic::{Abs, Ctlz, Cttz, Fshl, SAddSat, SMax, SMin, SSubSat, UAddSat, UMax, UMin, USubSat};
    use Library::*;
    if let Some(short) = relaxed::lower(call, function) {
        return Some(short);
    }
    Some(match function {
        fabs => call.exactly(|[x, ..]| x.abs()),
        ceil => call.exactly(|[x, ..]| x.ceil()),
        floor => call.exactly(|[x, ..]| x.floor()),
        trunc => call.exactly(|[x, ..]| x.trunc()),
        rint => call.exactly(|[x, ..]| x.rint()),
        round => call.exactly(|[x, ..]| x.intrinsic(Intrinsic::Round, &[])),
        sqrt => call.exactly(|[x, ..]| x.sqrt().nan_if(x.lt(0.0))),
        copysign => call.exactly(|[x, y, _]| x.copysign(y)),
        fmax => call.exactly(|[x, y, _]| x.max(y)),
        fmin => call.exactly(|[x, y, _]| x.min(y)),
        maxmag => call.exactly(|[x, y, _]| x.max(y).unless(x.abs().gt(y.abs()), x).unless(y.abs().gt(x.abs()), y)),
        minmag => call.exactly(|[x, y, _]| x.min(y).unless(x.abs().lt(y.abs()), x).unless(y.abs().lt(x.abs()), y)),
        fdim => call.exactly(|[x, y, _]| (x - y).unless(x.le(y), 0.0)),
        fma => call.exactly(|[x, y, z]| x.intrinsic(Intrinsic::Fma, &[y, z])),
        mad => call.exactly(|[x, y, z]| x.intrinsic(Intrinsic::FMulAdd, &[y, z])),
        nextafter => call.exactly(|[x, y, _]| x.next_after(y)),
        ldexp => call.exactly(|[x, n, _]| x.ldexp(n)),
        ilogb => call.exactly(math::ilogb),
        logb => call.exactly(math::logb),
        frexp => call.exactly(math::frexp),
        fract => call.exactly(math::fract),
        modf => call.exactly(math::modf),
        nan => call.code.float(call.ty, f64::NAN),

        // The accuracy and the special cases of these are the device's business.
        native_recip | half_recip => call.widened(|[x, ..]| 1.0 / x),
        native_divide | half_divide => call.widened(|[x, y, _]| x / y),
        native_sqrt | half_sqrt => call.widened(|[x, ..]| x.sqrt()),
        native_rsqrt | half_rsqrt => call.widened(|[x, ..]| math::rsqrt(x)),
        native_log | half_log => call.widened(|[x, ..]| x.native_or(Intrinsic::Log, Term::ln)),
        native_log2 | half_log2 => call.widened(|[x, ..]| x.native_or(Intrinsic::Log2, Term::log2)),
        native_log10 | half_log10 => call.widened(|[x, ..]| x.native_or(Intrinsic::Log2, Term::log2) * LOG10_2),

        sin | native_sin | half_sin => call.widened(|[x, ..]| x.sin()),
        cos | native_cos | half_cos => call.widened(|[x, ..]| x.cos()),
        tan | native_tan | half_tan => call.widened(|[x, ..]| x.sin() / x.cos()),
        sinpi => call.widened(|[x, ..]| x.sin_pi(0.0)),
        cospi => call.widened(|[x, ..]| x.sin_pi(1.0)),
        tanpi => call.widened(|[x, ..]| x.sin_pi(0.0) / x.sin_pi(1.0)),
        sincos => call.widened(|[x, out, _]| {
            out.give(x.cos().refloat(call.ty));
            x.sin()
        }),
        asin => call.widened(|[x, ..]| x.asin()),
        acos => call.widened(|[x, ..]| x.acos()),
        atan => call.widened(|[x, ..]| x.atan()),
        atan2 => call.widened(|[y, x, _]| y.atan2(x)),
        asinpi => call.widened(|[x, ..]| x.asin() * FRAC_1_PI),
        acospi => call.widened(|[x, ..]| x.acos() * FRAC_1_PI),
        atanpi => call.widened(|[x, ..]| x.atan() * FRAC_1_PI),
        atan2pi => call.widened(|[y, x, _]| y.atan2(x) * FRAC_1_PI),
        sinh => call.widened(math::sinh),
        cosh => call.widened(math::cosh),
        tanh => call.widened(math::tanh),
        asinh => call.widened(math::asinh),
        acosh => call.widened(math::acosh),
        atanh => call.widened(math::atanh),
        exp | native_exp | half_exp => call.widened(|[x, ..]| x.exp()),
        exp2 | native_exp2 | half_exp2 => call.widened(|[x, ..]| x.exp2()),
        exp10 | native_exp10 | half_exp10 => call.widened(|[x, ..]| (x * LOG2_10).exp2()),
        expm1 => call.widened(|[x, ..]| x.exp_m1()),
        log => call.widened(|[x, ..]| x.ln()),
        log2 => call.widened(|[x, ..]| x.log2()),
        log10 => call.widened(|[x, ..]| x.log2() * LOG10_2),
        log1p => call.widened(|[x, ..]| x.ln_1p()),
        rsqrt => call.widened(|[x, ..]| math::rsqrt(x).unless(x.equals(0.0), 1.0 / x).nan_if(x.lt(0.0))),
        cbrt => call.widened(math::cbrt),
        hypot => call.widened(math::hypot),
        powr | native_powr | half_powr => call.widened(|[x, y, _]| (x.log2() * y).exp2()),
        pow => call.widened(math::pow),
        pown => call.widened(math::pown),
        rootn => call.widened(math::rootn),
        erf => call.widened(|[x, ..]| x.erf()),
        erfc => call.widened(|[x, ..]| x.erfc()),
        tgamma => call.widened(|[x, ..]| x.tgamma()),
        lgamma => call.widened(|[x, ..]| x.lgamma().0),
        lgamma_r => call.widened(math::lgamma_r),
        fmod => call.widened(|[x, y, _]| x.fmod(y)),
        remainder => call.widened(|[x, y, _]| x.remquo(y).0),
        remquo => call.widened(math::remquo),

        fmin_common => call.with(|[x, y, _]| x.min(y)),
        fmax_common => call.with(|[x, y, _]| x.max(y)),
        fclamp => call.with(|[x, low, high]| x.max(low).min(high)),
        degrees => call.with(|[x, ..]| x * (180.0 / PI)),
        radians => call.with(|[x, ..]| x * (PI / 180.0)),
        mix => call.with(|[x, y, share]| (y - x).mad(share, x)),
        step => call.with(|[edge, x, _]| x.like(1.0).unless(x.lt(edge), 0.0)),
        smoothstep => call.with(geometry::smoothstep),
        sign => call.with(|[x, ..]| x.unless(x.gt(0.0), 1.0).unless(x.lt(0.0), -1.0).unless(x.is_nan(), 0.0)),
        cross => call.with(|[x, y, _]| geometry::cross(x, y))?,
        length => call.with(|[x, ..]| geometry::length(x)),
        distance => call.with(|[x, y, _]| geometry::length(x - y)),
        normalize => call.with(|[x, ..]| geometry::normalize(x)),
        fast_length => call.with(|[x, ..]| geometry::dot(x, x).sqrt()),
        fast_distance => call.with(|[x, y, _]| geometry::dot(x - y, x - y).sqrt()),
        fast_normalize => call.with(|[x, ..]| geometry::fast_normalize(x)),

        s_abs => call.with(|[x, ..]| x.total(Abs)),
        u_abs => call.arguments[0],
        s_abs_diff => call.with(|[x, y, _]| x.with(SMax, y) - x.with(SMin, y)),
        u_abs_diff => call.with(|[x, y, _]| x.with(UMax, y) - x.with(UMin, y)),
        s_add_sat => call.with(|[x, y, _]| x.with(SAddSat, y)),
        u_add_sat => call.with(|[x, y, _]| x.with(UAddSat, y)),
        s_sub_sat => call.with(|[x, y, _]| x.with(SSubSat, y)),
        u_sub_sat => call.with(|[x, y, _]| x.with(USubSat, y)),
        s_hadd | u_hadd => call.with(|[x, y, _]| (x & y) + (x ^ y).shift_right(1, function == s_hadd)),
        s_rhadd | u_rhadd => call.with(|[x, y, _]| (x | y) - (x ^ y).shift_right(1, function == s_rhadd)),
        s_min => call.with(|[x, y, _]| x.with(SMin, y)),
        u_min => call.with(|[x, y, _]| x.with(UMin, y)),
        s_max => call.with(|[x, y, _]| x.with(SMax, y)),
        u_max => call.with(|[x, y, _]| x.with(UMax, y)),
        s_clamp => call.with(|[x, low, high]| x.with(SMax, low).with(SMin, high)),
        u_clamp => call.with(|[x, low, high]| x.with(UMax, low).with(UMin, high)),
        clz => call.with(|[x, ..]| x.total(Ctlz)),
        ctz => call.with(|[x, ..]| x.total(Cttz)),
        popcount => call.with(|[x, ..]| x.count_ones()),
        rotate => call.with(|[x, count, _]| x.intrinsic(Fshl, &[x, count])),
        s_mul24 | u_mul24 => call.with(|[x, y, _]| x * y),
        s_mad24 | u_mad24 => call.with(|[x, y, z]| x * y + z),
        s_mul_hi | u_mul_hi => call.with(|[x, y, _]| integer::high_product(x, y, function == s_mul_hi)),
        s_mad_hi | u_mad_hi => call.with(|[x, y, z]| integer::high_product(x, y, function == s_mad_hi) + z),
        s_mad_sat | u_mad_sat => call.with(|operands| integer::saturating_mad(operands, function == s_mad_sat)),
        s_upsample | u_upsample => {
            call.with(|[high, low, _]| (high.resize(call.ty, false) << high.width()) | low.resize(call.ty, false))
        }

        bitselect => call.with(|[x, y, mask]| (x.bits() ^ ((x.bits() ^ y.bits()) & mask.bits())).bitcast(call.ty)),
        select => {
            call.with(|[x, y, pick]| x.unless(if pick.lane_count() == 1 { pick.differs(0) } else { pick.lt(0) }, y))
        }
        shuffle => call.with(|[x, mask, _]| memory::pick(&x.lanes(), mask)),
        shuffle2 => call.with(|[x, y, mask]| memory::pick(&[x.lanes(), y.lanes()].concat(), mask)),
        prefetch => call.arguments[0],
        vloadn | vstoren | vload_half | vload_halfn | vloada_halfn | vstore_half | vstore_half_r | vstore_halfn
        | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r | printf => return None,
    })
}
