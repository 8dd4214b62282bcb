//! HLSL as Clang lowers it. `llvm.spv.*` and `llvm.dx.*` mostly differ only in that prefix, so one table
//! serves both.

mod accesses;
mod resources;

use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{Ordering, Type};

pub(super) use resources::bind_resources;

use super::formula::{Call, Term};
use super::library::geometry::{self, dot};
use super::library::work_item::{by_axis, sync, wave};
use super::library::{rsqrt, update};
use super::{Reduction, ShaderOp, barrier};

/// The name of one of HLSL's intrinsics, without its prefix and the types of its overloads.
pub(super) fn stem(name: &str) -> Option<&str> {
    if name.starts_with("_Z20__spirv_SpecConstant") {
        return Some("spec.constant");
    }
    if name == "__hlsl_wave_get_lane_index" {
        return Some("wave.getlaneindex");
    }
    let name = name.strip_prefix("llvm.spv.").or(name.strip_prefix("llvm.dx."))?;
    let is_type = |part: &str| {
        let is_numbered = part.starts_with(['v', 'i', 'f', 'p']) && part[1..].starts_with(|c: char| c.is_ascii_digit());
        (is_numbered && !part.ends_with("packed"))
            || ["tspirv", "tdx", "sl_"].iter().any(|start| part.starts_with(start))
    };
    let end =
        name.match_indices('.').map(|(dot, _)| dot).find(|&dot| name[dot + 1..].split('.').next().is_some_and(is_type));
    Some(&name[..end.unwrap_or(name.len())])
}

/// Whether it matters which lanes run the intrinsic together.
pub(super) fn is_wave(stem: &str) -> bool {
    ["wave.", "quad.", "subgroup.ballot", "subgroup.prefix"].iter().any(|start| stem.starts_with(start))
}

/// `is_dx` tells `llvm.dx.*` from `llvm.spv.*`.
pub(super) fn lower<'c>(call: &Call<'c>, stem: &str, is_dx: bool) -> Option<Term<'c>> {
    match stem.split_once('.') {
        Some(("resource", name)) => accesses::lower(call, name),
        Some(("interlocked", name)) => update(name, true, Ordering::Monotonic, &call.arguments),
        _ => lower_group(call, stem).or_else(|| lower_wave(call, stem)).or_else(|| lower_math(call, stem, is_dx)),
    }
}

fn lower_group<'c>(call: &Call<'c>, stem: &str) -> Option<Term<'c>> {
    let code = call.code;
    let (name, wait) = stem.strip_suffix(".with.group.sync").map_or((stem, 0), |name| (name, barrier::WAIT));
    let op = match name {
        "group.memory.barrier" => return Some(sync(code, wait | barrier::SHARED)),
        "device.memory.barrier" => return Some(sync(code, wait | barrier::DEVICE)),
        "all.memory.barrier" => return Some(sync(code, wait | barrier::DEVICE | barrier::SHARED)),
        "spec.constant" if call.arguments.len() == 2 && call.arguments.iter().all(|term| term.value.is_const()) => {
            return Some(code.shader(ShaderOp::SpecConstant, call.ty, &call.arguments));
        }
        "thread.id" => ShaderOp::GlobalId,
        "thread.id.in.group" => ShaderOp::LocalId,
        "group.id" => ShaderOp::GroupId,
        "workgroup.size" => ShaderOp::GroupSize,
        "num.workgroups" => ShaderOp::GroupCount,
        "flattened.thread.id.in.group" => ShaderOp::LocalIndex,
        "wave.getlaneindex" | "subgroup.local.invocation.id" => ShaderOp::LaneIndex,
        "wave.get.lane.count" | "subgroup.size" => ShaderOp::LaneCount,
        "subgroup.id" => ShaderOp::WaveIndex,
        "num.subgroups" => ShaderOp::WaveCount,
        _ => return None,
    };
    let number = match call.arguments[..] {
        [axis] if op as u32 <= ShaderOp::GroupCount as u32 => {
            by_axis(axis, 0, |axis| code.shader(op, Type::I32, &[code.i32(axis)]))
        }
        [] if op as u32 > ShaderOp::GroupCount as u32 => code.shader(op, Type::I32, &[]),
        _ => return None,
    };
    Some(number.resize(call.ty, false))
}

fn lower_wave<'c>(call: &Call<'c>, stem: &str) -> Option<Term<'c>> {
    use ShaderOp::*;
    let code = call.code;
    let whole = |op: ShaderOp| code.shader(op, call.ty, &call.arguments);
    let over = |op: ShaderOp, x: Term<'c>, how: Reduction| wave(op, x, Some(code.i32(how as u32)));
    Some(match (stem, &call.arguments[..]) {
        ("wave.is.first.lane", []) => whole(IsFirstLane),
        ("wave.any", [_]) => whole(WaveAny),
        ("wave.all", [_]) => whole(WaveAll),
        ("wave.active.countbits", [_]) => whole(WaveCountBits),
        ("subgroup.prefix.bit.count" | "wave.prefix.bit.count", [_]) => whole(WavePrefixCountBits),
        ("wave.ballot" | "subgroup.ballot", &[x]) => {
            code.compose(call.ty, &code.shader(WaveBallot, code.four(Type::I32), &[x]).lanes())
        }
        ("wave.all.equal", &[x]) => wave(WaveAllEqual, x, None),
        ("wave.readlane", &[x, lane]) => wave(WaveRead, x, Some(lane)),
        ("wave.readlane.first", &[x]) => wave(WaveReadFirst, x, None),
        ("wave.reduce.sum" | "wave.reduce.usum", &[x]) => over(WaveReduce, x, Reduction::Sum),
        ("wave.product" | "wave.uproduct", &[x]) => over(WaveReduce, x, Reduction::Product),
        ("wave.reduce.min", &[x]) => over(WaveReduce, x, Reduction::Min),
        ("wave.reduce.max", &[x]) => over(WaveReduce, x, Reduction::Max),
        ("wave.reduce.umin", &[x]) => over(WaveReduce, x, Reduction::UMin),
        ("wave.reduce.umax", &[x]) => over(WaveReduce, x, Reduction::UMax),
        ("wave.reduce.and", &[x]) => over(WaveReduce, x, Reduction::And),
        ("wave.reduce.or", &[x]) => over(WaveReduce, x, Reduction::Or),
        ("wave.reduce.xor", &[x]) => over(WaveReduce, x, Reduction::Xor),
        ("wave.prefix.sum" | "wave.prefix.usum", &[x]) => over(WavePrefix, x, Reduction::Sum),
        ("wave.prefix.product" | "wave.prefix.uproduct", &[x]) => over(WavePrefix, x, Reduction::Product),
        ("quad.read.across.x", &[x]) => wave(QuadSwap, x, Some(code.i32(0))),
        ("quad.read.across.y", &[x]) => wave(QuadSwap, x, Some(code.i32(1))),
        ("quad.read.across.diagonal", &[x]) => wave(QuadSwap, x, Some(code.i32(2))),
        _ => return None,
    })
}

fn lower_math<'c>(call: &Call<'c>, stem: &str, is_dx: bool) -> Option<Term<'c>> {
    let code = call.code;
    let is_set = |x: Term<'c>| if x.is_float() { x.differs(0.0) } else { x.differs(0) };
    let to_half = |x: Term<'c>| x.map_lanes(|x| code.shader(ShaderOp::FloatToHalf, Type::I32, &[x]));
    let from_half = |x: Term<'c>| x.map_lanes(|x| code.shader(ShaderOp::HalfToFloat, Type::F32, &[x]));
    // DXIL counts from the top, and SPIR-V from the bottom. Both give -1 if no bit is set.
    let highest = |x: Term<'c>| {
        let zeros = x.total(Intrinsic::Ctlz);
        if is_dx { zeros.unless(x.equals(0), -1) } else { x.like(x.width() - 1) - zeros }.resize(call.ty, true)
    };
    let packed_dot = |x: Term<'c>, y: Term<'c>, signed: bool| {
        let byte = |word: Term<'c>, at: i128| (word << (24 - 8 * at)).shift_right(24, signed);
        (0..4).map(|at| byte(x, at) * byte(y, at)).reduce(|a, b| a + b)
    };
    Some(match (stem, &call.arguments[..]) {
        ("all", &[x]) => is_set(x).reduce(|a, b| a & b),
        ("any", &[x]) => is_set(x).reduce(|a, b| a | b),
        ("isnan", &[x]) => x.is_nan(),
        ("isinf", &[x]) => x.is_infinite(),
        ("isfinite", &[x]) => x.is_finite(),
        ("isnormal", &[x]) => x.is_normal(),
        ("sign", &[x]) => {
            let zero = code.zero(x.ty());
            x.gt(zero).resize(call.ty, false) - x.lt(zero).resize(call.ty, false)
        }
        ("frac", &[x]) => x - x.floor(),
        ("rsqrt", &[x]) => rsqrt(x),
        ("saturate", &[x]) => x.max(0.0).min(1.0),
        ("nclamp" | "sclamp", &[x, low, high]) => x.max(low).min(high),
        ("uclamp", &[x, low, high]) => x.with(Intrinsic::UMax, low).with(Intrinsic::UMin, high),
        ("imad" | "umad", &[x, y, z]) => x * y + z,
        ("fdot" | "sdot" | "udot", &[x, y]) => dot(x, y),
        ("dot2" | "dot3" | "dot4", both) if !both.is_empty() && both.len() % 2 == 0 => {
            let (x, y) = both.split_at(both.len() / 2);
            dot(code.vector(x), code.vector(y))
        }
        ("dot4add.i8packed", &[sum, x, y]) => sum + packed_dot(x, y, true)?,
        ("dot4add.u8packed", &[sum, x, y]) => sum + packed_dot(x, y, false)?,
        ("normalize", &[x]) => x * rsqrt(dot(x, x)),
        ("reflect", &[ray, normal]) => ray - normal * (dot(ray, normal) * 2.0),
        ("refract", &[ray, normal, ratio]) => {
            let cosine = dot(ray, normal);
            let square = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            (ray * ratio - normal * (ratio * cosine + square.sqrt())).unless(square.lt(0.0), 0.0)
        }
        ("faceforward", &[normal, ray, reference]) => (-normal).unless(dot(ray, reference).lt(0.0), normal),
        ("firstbitlow", &[x]) => x.total(Intrinsic::Cttz).unless(x.equals(0), -1).resize(call.ty, true),
        ("firstbituhigh", &[x]) => highest(x),
        ("firstbitshigh", &[x]) => highest(x ^ x.shift_right(x.width() - 1, true)),
        ("legacyf32tof16", &[x]) => to_half(x),
        ("legacyf16tof32", &[x]) => from_half(x),
        ("asdouble", &[low, high]) if low.ty() == high.ty() && low.is_int() && low.width() == 32 => {
            let join = |(low, high)| code.vector(&[low, high]).bitcast(Type::F64);
            code.vector(&low.lanes().into_iter().zip(high.lanes()).map(join).collect::<Vec<_>>())
        }
        ("splitdouble", &[x]) if x.is_double() => {
            let words = code.ask(|build| build.types().vector(Type::I32, 2));
            code.compose(call.ty, &[0, 1].map(|half| x.map_lanes(|x| x.bitcast(words).lane(half))))
        }
        ("packhalf2x16", &[x]) if x.lane_count() == 2 => to_half(x.lane(0)) | (to_half(x.lane(1)) << 16),
        ("unpackhalf2x16", &[x]) if x.ty() == Type::I32 => code.vector(&[from_half(x), from_half(x >> 16)]),
        ("lerp", _) => geometry::lower(call, "mix")?,
        ("length", _) => geometry::lower(call, "fast_length")?,
        ("distance", _) => geometry::lower(call, "fast_distance")?,
        ("cross" | "degrees" | "radians" | "step" | "smoothstep", _) => geometry::lower(call, stem)?,
        _ => return None,
    })
}
