//! The work-item, synchronisation and sub-group functions.

use throughline_ir::Type;

use crate::shader::formula::{Call, Code, Term};
use crate::shader::{Reduction, ShaderOp, barrier};

const CLK_LOCAL_MEM_FENCE: u64 = 1;
/// `CLK_GLOBAL_MEM_FENCE` and `CLK_IMAGE_MEM_FENCE`.
const CLK_RESOURCE_FENCES: u64 = 6;

pub(in crate::shader) fn sync(code: Code, flags: u32) -> Term {
    code.shader(ShaderOp::Barrier, Type::VOID, &[code.i32(flags)])
}

fn along(code: Code, op: ShaderOp, axis: u32) -> Term {
    code.shader(op, Type::I32, &[code.i32(axis)])
}

pub(super) fn group_volume(code: Code) -> Term {
    along(code, ShaderOp::GroupSize, 0) * along(code, ShaderOp::GroupSize, 1) * along(code, ShaderOp::GroupSize, 2)
}

/// What `on_axis` gives for an axis that may not be constant, or `beyond` past the third.
pub(in crate::shader) fn by_axis<'c>(axis: Term<'c>, beyond: u32, on_axis: impl Fn(u32) -> Term<'c>) -> Term<'c> {
    match axis.constant() {
        Some(known @ 0..3) => on_axis(known as u32),
        Some(_) => axis.code.i32(beyond),
        None => (0..3)
            .fold(axis.code.i32(beyond), |rest, known| rest.unless(axis.equals(i128::from(known)), on_axis(known))),
    }
}

/// A wave operation on each lane of a vector, with the same further operands.
pub(in crate::shader) fn wave<'c>(op: ShaderOp, x: Term<'c>, more: Option<Term<'c>>) -> Term<'c> {
    x.map_lanes(|x| {
        let ty = if op == ShaderOp::WaveAllEqual { Type::I1 } else { x.ty() };
        more.map_or_else(|| x.code.shader(op, ty, &[x]), |more| x.code.shader(op, ty, &[x, more]))
    })
}

/// The barrier flags for OpenCL's, or for all of them if they are not constant.
fn fences(flags: Term, resources: u32) -> u32 {
    let flags = flags.constant().unwrap_or(u64::MAX);
    (u32::from(flags & CLK_LOCAL_MEM_FENCE != 0) * barrier::SHARED)
        | (u32::from(flags & CLK_RESOURCE_FENCES != 0) * resources)
}

pub(super) fn lower<'c>(call: &Call<'c>, name: &str, signed: bool) -> Option<Term<'c>> {
    use ShaderOp::*;
    let code = call.code;
    let plain = |op: ShaderOp| code.shader(op, Type::I32, &[]);
    let global_size = |axis| along(code, GroupSize, axis) * along(code, GroupCount, axis);
    let number = match (name, &call.arguments[..]) {
        ("get_global_id" | "__spirv_BuiltInGlobalInvocationId", &[axis]) => {
            by_axis(axis, 0, |axis| along(code, GlobalId, axis) + along(code, GlobalOffset, axis))
        }
        ("get_local_id" | "__spirv_BuiltInLocalInvocationId", &[axis]) => {
            by_axis(axis, 0, |axis| along(code, LocalId, axis))
        }
        ("get_group_id" | "__spirv_BuiltInWorkgroupId", &[axis]) => by_axis(axis, 0, |axis| along(code, GroupId, axis)),
        ("get_local_size" | "get_enqueued_local_size" | "__spirv_BuiltInWorkgroupSize", &[axis]) => {
            by_axis(axis, 1, |axis| along(code, GroupSize, axis))
        }
        ("get_num_groups" | "__spirv_BuiltInNumWorkgroups", &[axis]) => {
            by_axis(axis, 1, |axis| along(code, GroupCount, axis))
        }
        ("get_global_size" | "__spirv_BuiltInGlobalSize", &[axis]) => by_axis(axis, 1, global_size),
        ("get_global_offset" | "__spirv_BuiltInGlobalOffset", &[axis]) => {
            by_axis(axis, 0, |axis| along(code, GlobalOffset, axis))
        }
        ("get_work_dim", []) => code.i32(3),
        ("get_local_linear_id", []) => plain(LocalIndex),
        ("get_global_linear_id", []) => {
            let id = |axis| along(code, GlobalId, axis);
            (id(2) * global_size(1) + id(1)) * global_size(0) + id(0)
        }
        ("get_sub_group_local_id", []) => plain(LaneIndex),
        ("get_max_sub_group_size", []) => plain(LaneCount),
        ("get_sub_group_id", []) => plain(WaveIndex),
        ("get_num_sub_groups" | "get_enqueued_num_sub_groups", []) => plain(WaveCount),
        ("get_sub_group_size", []) => plain(LaneCount).min(group_volume(code) - plain(WaveIndex) * plain(LaneCount)),
        ("sub_group_any", &[x]) => code.shader(WaveAny, Type::I1, &[x.differs(0)]),
        ("sub_group_all", &[x]) => code.shader(WaveAll, Type::I1, &[x.differs(0)]),
        ("sub_group_broadcast" | "sub_group_shuffle", &[x, lane]) => return Some(wave(WaveRead, x, Some(lane))),
        ("barrier" | "work_group_barrier", &[flags]) => {
            return Some(sync(code, barrier::WAIT | fences(flags, barrier::GROUP)));
        }
        ("work_group_barrier", &[flags, _]) => return Some(sync(code, barrier::WAIT | fences(flags, barrier::DEVICE))),
        ("mem_fence" | "read_mem_fence" | "write_mem_fence" | "atomic_work_item_fence", &[flags, ..]) => {
            return Some(
                Some(fences(flags, barrier::DEVICE))
                    .filter(|&flags| flags != 0)
                    .map_or(flags, |flags| sync(code, flags)),
            );
        }
        (_, &[x]) => return collective(name.strip_prefix("sub_group_")?, x, signed),
        _ => return None,
    };
    Some(number.resize(call.ty, false))
}

fn collective<'c>(name: &str, x: Term<'c>, signed: bool) -> Option<Term<'c>> {
    let (form, operation) = name.rsplit_once('_')?;
    let reduction = match (operation, signed || x.is_float()) {
        ("add", _) => Reduction::Sum,
        ("min", true) => Reduction::Min,
        ("max", true) => Reduction::Max,
        ("min", false) => Reduction::UMin,
        ("max", false) => Reduction::UMax,
        _ => return None,
    };
    let over = |op: ShaderOp| wave(op, x, Some(x.code.i32(reduction as u32)));
    match (form, reduction) {
        ("reduce", _) => Some(over(ShaderOp::WaveReduce)),
        ("scan_exclusive", Reduction::Sum) => Some(over(ShaderOp::WavePrefix)),
        ("scan_inclusive", Reduction::Sum) => Some(over(ShaderOp::WavePrefix) + x),
        _ => None,
    }
}
