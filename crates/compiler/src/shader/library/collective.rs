//! What the lanes of a wave work out together.

use throughline_ir::Type;
use throughline_ir::intrinsic::Intrinsic;

use super::{Context, ballot, workgroup};
use crate::shader::formula::{Call, Code, Term, Terms};
use crate::shader::{Platform, ShaderOp};
use crate::source::builtins::{Collective, Group, IntelSubgroup, Reduction, Span};

/// A wave operation on each lane of a vector, with the same further operands.
fn wave<'c>(op: ShaderOp, x: Term<'c>, more: &[Term<'c>]) -> Term<'c> {
    x.map_lanes(|x| {
        let ty = if op == ShaderOp::WaveAllEqual { Type::I1 } else { x.ty() };
        x.code.shader(op, ty, &[&[x], more].concat())
    })
}

fn read<'c>(x: Term<'c>, lane: Term<'c>) -> Term<'c> {
    wave(ShaderOp::WaveRead, x, &[lane])
}

pub(super) fn lane_index(code: Code) -> Term {
    code.shader(ShaderOp::LaneIndex, Type::I32, &[])
}

pub(super) fn lane_count(code: Code) -> Term {
    code.shader(ShaderOp::LaneCount, Type::I32, &[])
}

/// OpenCL C holds a truth in an `int`.
pub(super) fn truth(x: Term) -> Term {
    if x.width() == 1 { x } else { x.differs(0) }
}

impl Reduction {
    pub(super) fn combine<'c>(self, x: Term<'c>, y: Term<'c>) -> Term<'c> {
        match self {
            Self::Sum => x + y,
            Self::Product => x * y,
            Self::Min => x.min(y),
            Self::Max => x.max(y),
            Self::UMin => x.with(Intrinsic::UMin, y),
            Self::UMax => x.with(Intrinsic::UMax, y),
            Self::And => x & y,
            Self::Or => x | y,
            Self::Xor => x ^ y,
        }
    }

    /// What it gives for no values like `x`.
    pub(super) fn identity(self, x: Term) -> Term {
        let sign = 1 << (x.width() - 1);
        match (self, x.is_float()) {
            (Self::Product, true) => x.like(1.0),
            (Self::Min, true) => x.like(f64::INFINITY),
            (Self::Max, true) => x.like(f64::NEG_INFINITY),
            (Self::Product, false) => x.like(1),
            (Self::Min, false) => x.like(sign - 1),
            (Self::Max, false) => x.like(sign),
            (Self::UMin | Self::And, _) => x.like(-1),
            (Self::Sum | Self::UMax | Self::Or | Self::Xor, _) => x.code.zero(x.ty()),
        }
    }
}

/// Combines the active lanes among `count` from `first` on, as far as they are below `end`. Every lane must read as
/// often as the others, since one that has left the loop could not be read.
fn lane_by_lane<'c>(x: Term<'c>, how: Reduction, first: Term<'c>, count: Term<'c>, end: Term<'c>) -> Term<'c> {
    let code = x.code;
    let active = code.shader(ShaderOp::WaveBallot, code.four(Type::I32), &[code.int(Type::I1, 1)]);
    let step = |[done, total]: [Term<'c>; 2]| {
        let lane = first + done;
        [done + 1, total.unless(ballot::bit(active, lane) & lane.below(end), how.combine(total, read(x, lane)))]
    };
    code.repeat([code.i32(0), how.identity(x)], |[done, _]| done.below(count), step)[1]
}

pub(super) fn reduce(x: Term, how: Reduction) -> Term {
    wave(ShaderOp::WaveReduce, x, &[x.code.i32(how as u32)])
}

/// `None` if the size of a cluster is not a constant power of two.
fn combine<'c>(call: &Call<'c>, platform: Platform, x: Term<'c>, span: Span, how: Reduction) -> Option<Term<'c>> {
    let code = x.code;
    let is_native = platform == Platform::Vulkan;
    Some(match span {
        Span::Whole => reduce(x, how),
        Span::UpToThis => how.combine(combine(call, platform, x, Span::BeforeThis, how)?, x),
        Span::BeforeThis if is_native || matches!(how, Reduction::Sum | Reduction::Product) => {
            wave(ShaderOp::WavePrefix, x, &[code.i32(how as u32)])
        }
        Span::BeforeThis => lane_by_lane(x, how, code.i32(0), lane_count(code), lane_index(code)),
        Span::Cluster => {
            let size = u32::try_from(call.arguments[1].constant()?).ok().filter(|size| size.is_power_of_two())?;
            let size = code.i32(size);
            match is_native {
                true => wave(ShaderOp::WaveCluster, x, &[code.i32(how as u32), size]),
                false => lane_by_lane(x, how, lane_index(code) & -size, size, lane_count(code)),
            }
        }
    })
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, context: Context, group: Group, operation: Collective) -> Option<Term<'c>> {
    use ShaderOp::*;
    if group == Group::Workgroup {
        return workgroup::lower(call, context, operation);
    }
    let code = call.code;
    let given = &call.arguments;
    let word = |position: usize| given[position].resize(Type::I32, false);
    let vote = |op: ShaderOp, ty: Type| code.shader(op, ty, &[truth(given[0])]);
    let bits = || Some(given[0]).filter(|bits| bits.ty() == code.four(Type::I32));
    Some(match operation {
        Collective::Elect => code.shader(IsFirstLane, Type::I1, &[]).resize(call.ty, false),
        Collective::Any => vote(WaveAny, Type::I1).resize(call.ty, false),
        Collective::All => vote(WaveAll, Type::I1).resize(call.ty, false),
        Collective::AllEqual => {
            let are_equal = wave(WaveAllEqual, given[0], &[]);
            let is_one_answer = code.zero(call.ty).lane_count() == 1;
            if is_one_answer { are_equal.reduce(|a, b| a & b) } else { are_equal }.resize(call.ty, false)
        }
        Collective::Ballot => code.compose(call.ty, &vote(WaveBallot, code.four(Type::I32)).lanes()),
        Collective::InverseBallot => ballot::bit(bits()?, lane_index(code)).resize(call.ty, false),
        Collective::BallotBit => ballot::bit(bits()?, word(1)).resize(call.ty, false),
        Collective::BallotCount(span) => ballot::count(bits()?, span)?.resize(call.ty, false),
        Collective::BallotLowest => ballot::lowest(bits()?).resize(call.ty, false),
        Collective::BallotHighest => ballot::highest(bits()?).resize(call.ty, false),
        Collective::CountTrue(Span::Whole) => vote(WaveCountBits, Type::I32),
        Collective::CountTrue(Span::BeforeThis) => vote(WavePrefixCountBits, Type::I32),
        Collective::CountTrue(Span::UpToThis | Span::Cluster) => return None,
        Collective::Broadcast | Collective::Shuffle => read(given[0], word(1)),
        Collective::ShuffleXor => read(given[0], lane_index(code) ^ word(1)),
        Collective::ShuffleUp => read(given[0], (lane_index(code) - word(1)) & (lane_count(code) - 1)),
        Collective::ShuffleDown => read(given[0], (lane_index(code) + word(1)) & (lane_count(code) - 1)),
        Collective::Rotate => {
            let within = if given.len() > 2 { word(2) } else { lane_count(code) } - 1;
            read(given[0], (lane_index(code) & !within) | ((lane_index(code) + word(1)) & within))
        }
        Collective::BroadcastFirst => wave(WaveReadFirst, given[0], &[]),
        Collective::QuadSwap(direction) => wave(QuadSwap, given[0], &[code.i32(direction.into())]),
        Collective::Combine(span, how) => combine(call, context.platform, given[0], span, how)?,
        Collective::CombineTruths(span, how) => {
            let ones = truth(given[0]).resize(given[0].ints(32), false);
            combine(call, context.platform, ones, span, how)?.differs(0).resize(call.ty, false)
        }
    })
}

/// `None` for the block accesses of images, which see their bytes.
#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn intel<'c>(call: &Call<'c>, function: IntelSubgroup) -> Option<Term<'c>> {
    let code = call.code;
    let [first, second, distance] = call.with(|operands| operands);
    let lane = lane_index(code);
    let count = lane_count(code);
    let word = || distance.resize(Type::I32, false);
    // A block has the first element of every lane, then the second of every lane, and so on.
    let place = |element: Type, index: u32| first.at(element, lane + count * i128::from(index));
    Some(match (function, call.arguments.len()) {
        (IntelSubgroup::Shuffle, _) => read(first, word()),
        (IntelSubgroup::ShuffleXor, _) => read(first, lane ^ word()),
        (IntelSubgroup::ShuffleUp, _) => {
            let source = (lane - word()) & (count - 1);
            read(second, source).unless(lane.below(word()), read(first, source))
        }
        (IntelSubgroup::ShuffleDown, _) => {
            let source = (lane + word()) & (count - 1);
            read(second, source).unless((lane + word()).below(count), read(first, source))
        }
        (IntelSubgroup::BlockRead, 1) => {
            let model = code.zero(call.ty);
            let element = model.lane(0).ty();
            let load = |index: u32| place(element, index).load(element, model.width() as u64 / 8);
            code.compose(call.ty, &(0..model.lane_count()).map(load).collect::<Terms>())
        }
        (IntelSubgroup::BlockWrite, 2) => {
            second.lanes().into_iter().zip(0..).for_each(|(value, index)| place(value.ty(), index).give(value));
            first
        }
        (IntelSubgroup::BlockRead | IntelSubgroup::BlockWrite, _) => return None,
    })
}
