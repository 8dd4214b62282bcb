//! The math of shading languages.

use throughline_ir::Type;
use throughline_ir::intrinsic::Intrinsic;

use super::geometry::dot;
use super::math::rsqrt;
use crate::shader::ShaderOp;
use crate::shader::formula::{Call, Term};
use crate::source::builtins::{Derivative, Shading};

fn is_set(x: Term) -> Term {
    if x.is_float() { x.differs(0.0) } else { x.differs(0) }
}

fn to_half(x: Term) -> Term {
    x.map_lanes(|x| x.code.shader(ShaderOp::FloatToHalf, Type::I32, &[x]))
}

fn from_half(x: Term) -> Term {
    x.map_lanes(|x| x.code.shader(ShaderOp::HalfToFloat, Type::F32, &[x]))
}

/// Vulkan has these only for 32 bits.
fn derivative(x: Term, kind: Derivative) -> Option<Term> {
    let code = x.code;
    let of_lane = |lane| code.shader(ShaderOp::Derivative, Type::F32, &[lane, code.i32(kind as u32)]);
    (x.width() <= 32).then(|| x.refloat(x.shaped(Type::F32)).map_lanes(of_lane).refloat(x.ty()))
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, function: Shading) -> Option<Term<'c>> {
    let code = call.code;
    let [x, y, z] = call.with(|operands| operands);
    Some(match function {
        Shading::Like(function) => super::functions::lower(call, function)?,
        Shading::AllSet => is_set(x).reduce(|a, b| a & b).resize(call.ty, false),
        Shading::AnySet => is_set(x).reduce(|a, b| a | b).resize(call.ty, false),
        Shading::Sign => {
            let zero = code.zero(x.ty());
            x.gt(zero).resize(call.ty, false) - x.lt(zero).resize(call.ty, false)
        }
        Shading::Fraction => x - x.floor(),
        Shading::Rsqrt => rsqrt(x),
        Shading::Saturate => x.max(0.0).min(1.0),
        Shading::MultiplyAdd => x * y + z,
        Shading::Dot => dot(x, y),
        Shading::DotOfLanes => {
            let (left, right) = call.arguments.split_at(call.arguments.len() / 2);
            left.iter().chain(right).all(|lane| lane.ty() == call.ty && lane.lane_count() == 1).then_some(())?;
            dot(code.vector(left), code.vector(right))
        }
        Shading::HalfDotAdd => {
            let (sum, lanes) = if x.lane_count() == 1 {
                (x, call.arguments[1..].into())
            } else {
                (z, [x.lanes(), y.lanes()].concat())
            };
            let [a, b, c, d] = <[Term; 4]>::try_from(lanes).ok()?.map(|half| half.refloat(call.ty));
            sum + (a * c + b * d)
        }
        Shading::PackedDot { signed } => {
            let byte = |word: Term<'c>, at: i128| (word << (24 - 8 * at)).shift_right(24, signed);
            x + (0..4).map(|at| byte(y, at) * byte(z, at)).reduce(|a, b| a + b)?
        }
        Shading::Normalize => x * rsqrt(dot(x, x)),
        Shading::Reflect => call.with(|[ray, normal, _]| ray - normal * (dot(ray, normal) * 2.0)),
        Shading::Refract => call.with(|[ray, normal, ratio]| {
            let cosine = dot(ray, normal);
            let square = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            (ray * ratio - normal * (ratio * cosine + square.sqrt())).unless(square.lt(0.0), 0.0)
        }),
        Shading::FaceForward => {
            call.with(|[normal, ray, reference]| (-normal).unless(dot(ray, reference).lt(0.0), normal))
        }
        Shading::LowestBit => x.total(Intrinsic::Cttz).unless(x.equals(0), -1).resize(call.ty, true),
        Shading::HighestBit { signed, from_top } => {
            let x = if signed { x ^ x.shift_right(x.width() - 1, true) } else { x };
            let zeros = x.total(Intrinsic::Ctlz);
            if from_top { zeros.unless(x.equals(0), -1) } else { x.like(x.width() - 1) - zeros }.resize(call.ty, true)
        }
        Shading::ToHalfBits => to_half(x),
        Shading::FromHalfBits => from_half(x),
        Shading::PackHalves => (x.lane_count() == 2).then(|| to_half(x.lane(0)) | (to_half(x.lane(1)) << 16))?,
        Shading::UnpackHalves => (x.ty() == Type::I32).then(|| code.vector(&[from_half(x), from_half(x >> 16)]))?,
        Shading::JoinDouble => {
            (x.ty() == y.ty() && x.width() == 32).then_some(())?;
            let join = |(low, high)| code.vector(&[low, high]).bitcast(Type::F64);
            code.vector(&x.lanes().into_iter().zip(y.lanes()).map(join).collect::<Vec<_>>())
        }
        Shading::Derivative(kind) => derivative(x, kind)?,
        Shading::FilterWidth => derivative(x, Derivative::CoarseX)?.abs() + derivative(x, Derivative::CoarseY)?.abs(),
        Shading::SplitDouble => {
            let words = code.ask(|build| build.types().vector(Type::I32, 2));
            code.compose(call.ty, &[0, 1].map(|half| x.map_lanes(|x| x.bitcast(words).lane(half))))
        }
    })
}
