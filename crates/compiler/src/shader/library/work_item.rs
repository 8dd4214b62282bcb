//! What a work-item can ask about its place in the launch.

use throughline_ir::Type;

use super::{Context, ballot};
use crate::shader::formula::{Call, Code, Term};
use crate::shader::{Platform, ShaderOp};
use crate::source::builtins::Query;

pub(super) fn along(code: Code, op: ShaderOp, axis: u32) -> Term {
    code.shader(op, Type::I32, &[code.i32(axis)])
}

pub(super) fn group_volume(code: Code) -> Term {
    along(code, ShaderOp::GroupSize, 0) * along(code, ShaderOp::GroupSize, 1) * along(code, ShaderOp::GroupSize, 2)
}

/// What `on_axis` gives for the call's axis, or `beyond` past the third. Without an axis, a vector of all three.
fn by_axis<'c>(call: &Call<'c>, beyond: u32, on_axis: impl Fn(u32) -> Term<'c>) -> Term<'c> {
    let Some(&axis) = call.arguments.first() else { return call.code.vector(&[0, 1, 2].map(on_axis)) };
    match axis.constant() {
        Some(known @ 0..3) => on_axis(known as u32),
        Some(_) => axis.code.i32(beyond),
        None => (0..3)
            .fold(axis.code.i32(beyond), |rest, known| rest.unless(axis.equals(i128::from(known)), on_axis(known))),
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(in crate::shader) fn lower<'c>(call: &Call<'c>, context: Context, query: Query) -> Term<'c> {
    use ShaderOp::*;
    let code = call.code;
    let plain = |op: ShaderOp| code.shader(op, Type::I32, &[]);
    let global_size = |axis| along(code, GroupSize, axis) * along(code, GroupCount, axis);
    // Direct3D's drivers deal out a row of work-items in order, so only other shapes have to be counted.
    let is_row = context.platform == Platform::Direct3D && matches!(context.group_size, Some([_, 1, 1]));
    let wave_index = || if is_row { plain(LocalIndex) / plain(LaneCount) } else { plain(WaveIndex) };
    let number = match query {
        Query::GlobalId => by_axis(call, 0, |axis| along(code, GlobalId, axis) + along(code, GlobalOffset, axis)),
        Query::LocalId => by_axis(call, 0, |axis| along(code, LocalId, axis)),
        Query::GroupId => by_axis(call, 0, |axis| along(code, GroupId, axis)),
        Query::LocalSize | Query::EnqueuedLocalSize => by_axis(call, 1, |axis| along(code, GroupSize, axis)),
        Query::GroupCount => by_axis(call, 1, |axis| along(code, GroupCount, axis)),
        Query::GlobalSize => by_axis(call, 1, global_size),
        Query::GlobalOffset => by_axis(call, 0, |axis| along(code, GlobalOffset, axis)),
        Query::Dimensions => code.i32(3),
        Query::LocalIndex => plain(LocalIndex),
        Query::GlobalIndex => {
            let id = |axis| along(code, GlobalId, axis);
            (id(2) * global_size(1) + id(1)) * global_size(0) + id(0)
        }
        Query::Lane => plain(LaneIndex),
        Query::FullSubgroupSize => plain(LaneCount),
        Query::SubgroupId => wave_index(),
        Query::SubgroupCount | Query::EnqueuedSubgroupCount if is_row => {
            (group_volume(code) - 1) / plain(LaneCount) + 1
        }
        Query::SubgroupCount | Query::EnqueuedSubgroupCount => plain(WaveCount),
        Query::SubgroupSize => plain(LaneCount).min(group_volume(code) - wave_index() * plain(LaneCount)),
        Query::LaneMask(order) => ballot::mask(code, order),
    };
    number.resize(call.ty, false)
}
