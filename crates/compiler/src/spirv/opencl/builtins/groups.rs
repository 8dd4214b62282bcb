//! What the work-items of a work-group or a sub-group work out together.

use spirv::{GroupOperation, Op as Spirv, Scope};
use throughline_ir::edit::Operands;
use throughline_ir::{Result, Type, Value};

use super::Call;
use crate::source::builtins::{Collective, Group, IntelSubgroup, Reduction, Span};

pub(super) fn scope_of(group: Group) -> Scope {
    match group {
        Group::Workgroup => Scope::Workgroup,
        Group::Subgroup | Group::ActiveLanes => Scope::Subgroup,
    }
}

pub(super) fn clock(call: &mut Call, group: Option<Group>) -> Value {
    let scope = call.build.i32(group.map_or(Scope::Device, scope_of) as u32);
    call.core(Spirv::ReadClockKHR, call.result, &[scope])
}

fn group_operation(span: Span) -> GroupOperation {
    match span {
        Span::Whole => GroupOperation::Reduce,
        Span::UpToThis => GroupOperation::InclusiveScan,
        Span::BeforeThis => GroupOperation::ExclusiveScan,
        Span::Cluster => GroupOperation::ClusteredReduce,
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn collective(call: &mut Call, group: Group, operation: Collective) -> Result<Option<Value>> {
    use Spirv::*;
    let pick = |[uniform, non_uniform]: [Spirv; 2]| if group == Group::ActiveLanes { non_uniform } else { uniform };
    let is_float = call.arguments.first().is_some_and(|&first| call.is_float(first));
    let (op, span) = match operation {
        Collective::All => (pick([GroupAll, GroupNonUniformAll]), None),
        Collective::Any => (pick([GroupAny, GroupNonUniformAny]), None),
        Collective::Broadcast => (pick([GroupBroadcast, GroupNonUniformBroadcast]), None),
        Collective::AllEqual => (GroupNonUniformAllEqual, None),
        Collective::Elect => (GroupNonUniformElect, None),
        Collective::BroadcastFirst => (GroupNonUniformBroadcastFirst, None),
        Collective::Ballot => (GroupNonUniformBallot, None),
        Collective::InverseBallot => (GroupNonUniformInverseBallot, None),
        Collective::BallotBit => (GroupNonUniformBallotBitExtract, None),
        Collective::BallotCount(span) => (GroupNonUniformBallotBitCount, Some(span)),
        Collective::BallotLowest => (GroupNonUniformBallotFindLSB, None),
        Collective::BallotHighest => (GroupNonUniformBallotFindMSB, None),
        Collective::Shuffle => (GroupNonUniformShuffle, None),
        Collective::ShuffleXor => (GroupNonUniformShuffleXor, None),
        Collective::ShuffleUp => (GroupNonUniformShuffleUp, None),
        Collective::ShuffleDown => (GroupNonUniformShuffleDown, None),
        Collective::Rotate => (GroupNonUniformRotateKHR, None),
        Collective::Combine(span, how) => (pick(arithmetic(how, is_float)), Some(span)),
        Collective::CombineTruths(span, Reduction::And) => {
            (pick([GroupLogicalAndKHR, GroupNonUniformLogicalAnd]), Some(span))
        }
        Collective::CombineTruths(span, Reduction::Or) => {
            (pick([GroupLogicalOrKHR, GroupNonUniformLogicalOr]), Some(span))
        }
        Collective::CombineTruths(span, _) => (pick([GroupLogicalXorKHR, GroupNonUniformLogicalXor]), Some(span)),
        // Only shaders have these.
        Collective::CountTrue(_) | Collective::QuadSwap(_) => return Ok(None),
    };
    let is_vote = matches!(operation, Collective::All | Collective::Any | Collective::CombineTruths(..));
    let takes_truth = is_vote || operation == Collective::Ballot;
    let gives_truth = is_vote
        || matches!(
            operation,
            Collective::AllEqual | Collective::Elect | Collective::InverseBallot | Collective::BallotBit
        );

    let mut operands = Operands::from_slice(&[call.build.i32(scope_of(group) as u32)]);
    operands.extend(span.map(|span| call.build.i32(group_operation(span) as u32)));
    let arguments = call.arguments.clone();
    match arguments[..] {
        [value, ref rest @ ..] if takes_truth => {
            operands.extend([call.truth(value)?].into_iter().chain(rest.iter().copied()))
        }
        // The local id of a work-item is one vector.
        [value, first, _, ..] if op == GroupBroadcast => {
            let element = call.type_of(first);
            call.require(
                arguments[1..]
                    .iter()
                    .all(|&index| call.type_of(index) == element && call.types().lanes(element).is_none()),
            )?;
            let ty = call.build.types().vector(element, arguments.len() as u32 - 1);
            operands.extend([value, call.build.compose(ty, &arguments[1..])]);
        }
        _ => operands.extend(arguments),
    }
    let value = call.core(op, if gives_truth { Type::I1 } else { call.result }, &operands);
    if gives_truth { call.as_result(value).map(Some) } else { Ok(Some(value)) }
}

/// The instruction for all of a group, and the one for its active lanes.
fn arithmetic(how: Reduction, is_float: bool) -> [Spirv; 2] {
    use Spirv::*;
    match (how, is_float) {
        (Reduction::Sum, false) => [GroupIAdd, GroupNonUniformIAdd],
        (Reduction::Sum, true) => [GroupFAdd, GroupNonUniformFAdd],
        (Reduction::Product, false) => [GroupIMulKHR, GroupNonUniformIMul],
        (Reduction::Product, true) => [GroupFMulKHR, GroupNonUniformFMul],
        (Reduction::Min, false) => [GroupSMin, GroupNonUniformSMin],
        (Reduction::Min, true) => [GroupFMin, GroupNonUniformFMin],
        (Reduction::Max, false) => [GroupSMax, GroupNonUniformSMax],
        (Reduction::Max, true) => [GroupFMax, GroupNonUniformFMax],
        (Reduction::UMin, _) => [GroupUMin, GroupNonUniformUMin],
        (Reduction::UMax, _) => [GroupUMax, GroupNonUniformUMax],
        (Reduction::And, _) => [GroupBitwiseAndKHR, GroupNonUniformBitwiseAnd],
        (Reduction::Or, _) => [GroupBitwiseOrKHR, GroupNonUniformBitwiseOr],
        (Reduction::Xor, _) => [GroupBitwiseXorKHR, GroupNonUniformBitwiseXor],
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn intel_subgroup(call: &mut Call, function: IntelSubgroup) -> Result<Value> {
    let mut operands = call.arguments.clone();
    let op = match function {
        IntelSubgroup::Shuffle => Spirv::SubgroupShuffleINTEL,
        IntelSubgroup::ShuffleDown => Spirv::SubgroupShuffleDownINTEL,
        IntelSubgroup::ShuffleUp => Spirv::SubgroupShuffleUpINTEL,
        IntelSubgroup::ShuffleXor => Spirv::SubgroupShuffleXorINTEL,
        IntelSubgroup::BlockRead | IntelSubgroup::BlockWrite => {
            let writes = function == IntelSubgroup::BlockWrite;
            // An image comes with coordinates, and a pointer alone.
            if operands.len() == 2 + usize::from(writes) {
                operands[0] = call.argument(0)?;
                if writes { Spirv::SubgroupImageBlockWriteINTEL } else { Spirv::SubgroupImageBlockReadINTEL }
            } else {
                let data = if writes { call.type_of(operands[1]) } else { call.result };
                operands[0] = call.typed(operands[0], call.types().scalar(data))?;
                if writes { Spirv::SubgroupBlockWriteINTEL } else { Spirv::SubgroupBlockReadINTEL }
            }
        }
    };
    Ok(call.core(op, call.result, &operands))
}
