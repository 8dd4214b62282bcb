//! What the lanes of a wave work out together.

use throughline_ir::Type;

use crate::shader::ShaderOp;
use crate::shader::formula::{Call, Term};
use crate::source::builtins::{Collective, Group, Reduction, Span};

/// A wave operation on each lane of a vector, with the same further operand.
fn wave<'c>(op: ShaderOp, x: Term<'c>, more: Option<Term<'c>>) -> Term<'c> {
    x.map_lanes(|x| {
        let ty = if op == ShaderOp::WaveAllEqual { Type::I1 } else { x.ty() };
        more.map_or_else(|| x.code.shader(op, ty, &[x]), |more| x.code.shader(op, ty, &[x, more]))
    })
}

/// OpenCL C holds a truth in an `int`.
fn truth(x: Term) -> Term {
    if x.width() == 1 { x } else { x.differs(0) }
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, group: Group, operation: Collective) -> Option<Term<'c>> {
    use ShaderOp::*;
    if group == Group::Workgroup {
        return None;
    }
    let code = call.code;
    let given = &call.arguments;
    let vote = |op: ShaderOp, ty: Type| code.shader(op, ty, &[truth(given[0])]);
    let over = |op: ShaderOp, how: Reduction| wave(op, given[0], Some(code.i32(how as u32)));
    Some(match operation {
        Collective::Elect => code.shader(IsFirstLane, Type::I1, &[]).resize(call.ty, false),
        Collective::Any => vote(WaveAny, Type::I1).resize(call.ty, false),
        Collective::All => vote(WaveAll, Type::I1).resize(call.ty, false),
        Collective::AllEqual => wave(WaveAllEqual, given[0], None).resize(call.ty, false),
        Collective::Ballot => code.compose(call.ty, &vote(WaveBallot, code.four(Type::I32)).lanes()),
        Collective::CountTrue(Span::Whole) => vote(WaveCountBits, Type::I32),
        Collective::CountTrue(Span::BeforeThis) => vote(WavePrefixCountBits, Type::I32),
        Collective::Broadcast | Collective::Shuffle => wave(WaveRead, given[0], Some(given[1])),
        Collective::BroadcastFirst => wave(WaveReadFirst, given[0], None),
        Collective::QuadSwap(direction) => wave(QuadSwap, given[0], Some(code.i32(direction.into()))),
        Collective::Combine(Span::Whole, how) => over(WaveReduce, how),
        Collective::Combine(Span::BeforeThis, how @ (Reduction::Sum | Reduction::Product)) => over(WavePrefix, how),
        Collective::Combine(Span::UpToThis, Reduction::Sum) => over(WavePrefix, Reduction::Sum) + given[0],
        Collective::Combine(..)
        | Collective::CombineTruths(..)
        | Collective::CountTrue(_)
        | Collective::InverseBallot
        | Collective::BallotBit
        | Collective::BallotCount(_)
        | Collective::BallotLowest
        | Collective::BallotHighest
        | Collective::ShuffleXor
        | Collective::ShuffleUp
        | Collective::ShuffleDown
        | Collective::Rotate => return None,
    })
}
