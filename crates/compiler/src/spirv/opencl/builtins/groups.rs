//! What work-items do together: barriers, fences, copies, and work-group and sub-group functions.

use spirv::{GroupOperation, MemorySemantics, Op as Spirv, Scope, StorageClass};
use throughline_ir::edit::Operands;
use throughline_ir::{BinaryOp, Result, Type, Value};

use super::Call;
use crate::spirv::grammar;
use crate::spirv::opencl::space;

pub(super) fn lower(call: &mut Call) -> Result<Option<Value>> {
    if let Some(name) = call.name.strip_prefix("intel_sub_group_") {
        return intel_subgroup(call, name);
    }
    if let Some(value) = synchronise(call)? {
        return Ok(Some(value));
    }
    match (call.name.strip_prefix("work_group_"), call.name.strip_prefix("sub_group_")) {
        (Some(name), _) => collective(call, name, Scope::Workgroup),
        (_, Some(name)) => collective(call, name, Scope::Subgroup),
        _ => memory(call),
    }
}

/// Looks a small integer up in a table of `bits` bits an entry. It folds if the index is constant.
fn look_up(call: &mut Call, entries: &[u32], bits: u32, index: Value) -> Result<Value> {
    let table = entries.iter().rev().fold(0, |table, entry| table << bits | entry);
    let (index, build) = (call.word(index)?, &mut call.build);
    let (table, shift) = (build.i32(table), build.binary_imm(BinaryOp::Mul, index, bits));
    let shifted = build.lshr(table, shift);
    Ok(build.binary_imm(BinaryOp::And, shifted, (1 << bits) - 1))
}

/// A `memory_scope`, or `default` without one.
fn scope(call: &mut Call, given: Option<&Value>, default: Scope) -> Result<Value> {
    let scopes = [Scope::Invocation, Scope::Workgroup, Scope::Device, Scope::CrossDevice, Scope::Subgroup];
    match given {
        Some(&given) => look_up(call, &scopes.map(|scope| scope as u32), 4, given),
        None => Ok(call.build.i32(default as u32)),
    }
}

/// The semantics for a set of `CLK_*_MEM_FENCE` flags. Without flags, there is nothing to order.
fn semantics(call: &mut Call, flags: Value, order: Value) -> Result<Value> {
    let (flags, build) = (call.word(flags)?, &mut call.build);
    let [buffers, images] = [(3, 8), (4, 9)].map(|(mask, shift)| {
        let bits = build.binary_imm(BinaryOp::And, flags, mask);
        build.binary_imm(BinaryOp::Shl, bits, shift)
    });
    let memory = build.or(buffers, images);
    Ok(if build.module().is_zero(memory) { memory } else { build.or(memory, order) })
}

fn synchronise(call: &mut Call) -> Result<Option<Value>> {
    use MemorySemantics as Order;
    let arguments = call.arguments.clone();
    let (op, group, order) = match (call.name, arguments.len()) {
        ("barrier", 1) | ("work_group_barrier", 1 | 2) => {
            (Spirv::ControlBarrier, Scope::Workgroup, Order::SEQUENTIALLY_CONSISTENT)
        }
        ("sub_group_barrier", 1 | 2) => (Spirv::ControlBarrier, Scope::Subgroup, Order::SEQUENTIALLY_CONSISTENT),
        ("intel_work_group_barrier_arrive", 1 | 2) => {
            (Spirv::ControlBarrierArriveINTEL, Scope::Workgroup, Order::RELEASE)
        }
        ("intel_work_group_barrier_wait", 1 | 2) => (Spirv::ControlBarrierWaitINTEL, Scope::Workgroup, Order::ACQUIRE),
        ("mem_fence", 1) => (Spirv::MemoryBarrier, Scope::Workgroup, Order::ACQUIRE_RELEASE),
        ("read_mem_fence", 1) => (Spirv::MemoryBarrier, Scope::Workgroup, Order::ACQUIRE),
        ("write_mem_fence", 1) => (Spirv::MemoryBarrier, Scope::Workgroup, Order::RELEASE),
        ("atomic_work_item_fence", 3) => (Spirv::MemoryBarrier, Scope::Workgroup, Order::RELAXED),
        _ => return Ok(None),
    };
    let orders = [
        Order::RELAXED,
        Order::ACQUIRE,
        Order::ACQUIRE,
        Order::RELEASE,
        Order::ACQUIRE_RELEASE,
        Order::SEQUENTIALLY_CONSISTENT,
    ];
    let order = match arguments[..] {
        [_, given, _] => look_up(call, &orders.map(|order| order.bits()), 5, given)?,
        _ => call.build.i32(order.bits()),
    };
    let operands = [
        call.build.i32(group as u32),
        scope(call, arguments[1..].last(), group)?,
        semantics(call, arguments[0], order)?,
    ];
    Ok(Some(call.core(op, Type::VOID, &operands[usize::from(op == Spirv::MemoryBarrier)..])))
}

/// Asynchronous copies, the generic address space, and the clock.
fn memory(call: &mut Call) -> Result<Option<Value>> {
    let (arguments, group) = (call.arguments.clone(), call.build.i32(Scope::Workgroup as u32));
    let value = match (call.name, &arguments[..]) {
        ("async_work_group_copy", &[to, from, count, event]) => {
            let stride = call.build.int(call.type_of(count), 1);
            copy(call, [group, to, from, count, stride, event], 0)?
        }
        ("async_work_group_strided_copy", &[to, from, count, stride, event]) => {
            copy(call, [group, to, from, count, stride, event], 0)?
        }
        ("wait_group_events", &[count, events]) => {
            let operands = [group, call.word(count)?, call.handle_pointer(events, "spirv.Event")?];
            call.core(Spirv::GroupWaitEvents, Type::VOID, &operands)
        }
        ("__to_global" | "__to_local" | "__to_private", &[pointer]) => explicit_cast(call, pointer)?,
        ("get_fence", &[pointer]) if call.is_pointer(pointer) => {
            let semantics = call.core(Spirv::GenericPtrMemSemantics, Type::I32, &[pointer]);
            call.build.binary_imm(BinaryOp::LShr, semantics, 8)
        }
        (name, []) if name.starts_with("clock_read_") => {
            let scopes = [("device", Scope::Device), ("work_group", Scope::Workgroup), ("sub_group", Scope::Subgroup)];
            let Some((_, scope)) = scopes.into_iter().find(|scope| name.ends_with(scope.0)) else { return Ok(None) };
            let scope = call.build.i32(scope as u32);
            call.core(Spirv::ReadClockKHR, call.result, &[scope])
        }
        _ => return Ok(None),
    };
    Ok(Some(value))
}

/// `OpGroupAsyncCopy`. The destination is the call's argument at `position`.
pub(super) fn copy(call: &mut Call, operands: [Value; 6], position: usize) -> Result<Value> {
    let [group, to, from, count, stride, event] = operands;
    let (element, size) = (call.pointee(position).ok_or_else(|| call.misfit())?, call.size_type());
    call.require(call.is_int(count) && call.is_int(stride))?;
    let (to, from) = (call.typed(to, element)?, call.typed(from, element)?);
    let (count, stride) = (call.build.resize(count, size, false), call.build.resize(stride, size, false));
    let (event, result) = (call.handle(event, "ocl_event")?, call.handle_type(call.result, "ocl_event")?);
    Ok(call.core(Spirv::GroupAsyncCopy, result, &[group, to, from, count, stride, event]))
}

/// The cast out of the generic address space that gives null for a pointer into another one.
pub(super) fn explicit_cast(call: &mut Call, pointer: Value) -> Result<Value> {
    let (space, class) = match call.types().space(call.result) {
        Some(space::PRIVATE) => (space::PRIVATE, StorageClass::Function),
        Some(space::GLOBAL) => (space::GLOBAL, StorageClass::CrossWorkgroup),
        Some(space::LOCAL) => (space::LOCAL, StorageClass::Workgroup),
        _ => return Err(call.misfit()),
    };
    call.require(call.types().space(call.type_of(pointer)) == Some(space::GENERIC))?;
    let (operands, result) = (
        [call.typed(pointer, Type::I8)?, call.build.i32(class as u32)],
        call.build.types().pointer(space, Some(Type::I8)),
    );
    Ok(call.core(Spirv::GenericCastToPtrExplicit, result, &operands))
}

/// What follows `work_group_` or `sub_group_`.
fn collective(call: &mut Call, name: &str, group: Scope) -> Result<Option<Value>> {
    use GroupOperation::{ExclusiveScan, InclusiveScan, Reduce};
    let mut operands = Operands::from_slice(&[call.build.i32(group as u32)]);
    let (op, operation, takes_truth, gives_truth) = match name {
        "all" => (Spirv::GroupAll, None, true, true),
        "any" => (Spirv::GroupAny, None, true, true),
        "broadcast" => (Spirv::GroupBroadcast, None, false, false),
        "elect" => (Spirv::GroupNonUniformElect, None, false, true),
        "non_uniform_all" => (Spirv::GroupNonUniformAll, None, true, true),
        "non_uniform_any" => (Spirv::GroupNonUniformAny, None, true, true),
        "non_uniform_all_equal" => (Spirv::GroupNonUniformAllEqual, None, false, true),
        "non_uniform_broadcast" => (Spirv::GroupNonUniformBroadcast, None, false, false),
        "broadcast_first" => (Spirv::GroupNonUniformBroadcastFirst, None, false, false),
        "ballot" => (Spirv::GroupNonUniformBallot, None, true, false),
        "inverse_ballot" => (Spirv::GroupNonUniformInverseBallot, None, false, true),
        "ballot_bit_extract" => (Spirv::GroupNonUniformBallotBitExtract, None, false, true),
        "ballot_bit_count" => (Spirv::GroupNonUniformBallotBitCount, Some(Reduce), false, false),
        "ballot_inclusive_scan" => (Spirv::GroupNonUniformBallotBitCount, Some(InclusiveScan), false, false),
        "ballot_exclusive_scan" => (Spirv::GroupNonUniformBallotBitCount, Some(ExclusiveScan), false, false),
        "ballot_find_lsb" => (Spirv::GroupNonUniformBallotFindLSB, None, false, false),
        "ballot_find_msb" => (Spirv::GroupNonUniformBallotFindMSB, None, false, false),
        "shuffle" => (Spirv::GroupNonUniformShuffle, None, false, false),
        "shuffle_xor" => (Spirv::GroupNonUniformShuffleXor, None, false, false),
        "shuffle_up" => (Spirv::GroupNonUniformShuffleUp, None, false, false),
        "shuffle_down" => (Spirv::GroupNonUniformShuffleDown, None, false, false),
        "rotate" | "clustered_rotate" => (Spirv::GroupNonUniformRotateKHR, None, false, false),
        _ => {
            let Some((op, operation)) = arithmetic(call, name) else { return Ok(None) };
            (op, Some(operation), name.contains("logical"), name.contains("logical"))
        }
    };
    operands.extend(operation.map(|operation| call.build.i32(operation as u32)));
    let arguments = call.arguments.clone();
    match arguments[..] {
        [value, ref rest @ ..] if takes_truth => {
            operands.extend([call.truth(value)?].into_iter().chain(rest.iter().copied()))
        }
        // The local id of a work-item is one vector.
        [value, first, _, ..] if op == Spirv::GroupBroadcast => {
            let element = call.type_of(first);
            call.require(arguments[1..].iter().all(|&index| call.type_of(index) == element) && call.is_int(first))?;
            let ty = call.build.types().vector(element, arguments.len() as u32 - 1);
            operands.extend([value, call.build.compose(ty, &arguments[1..])]);
        }
        _ => operands.extend(arguments),
    }
    let value = call.core(op, if gives_truth { Type::I1 } else { call.result }, &operands);
    if gives_truth { call.as_result(value).map(Some) } else { Ok(Some(value)) }
}

/// A reduction or a scan, such as `non_uniform_scan_inclusive_add`.
fn arithmetic(call: &Call, name: &str) -> Option<(Spirv, GroupOperation)> {
    let uniform = name.strip_prefix("non_uniform_").is_none() && !name.starts_with("clustered_");
    let forms = [
        ("reduce_", GroupOperation::Reduce),
        ("scan_inclusive_", GroupOperation::InclusiveScan),
        ("scan_exclusive_", GroupOperation::ExclusiveScan),
        ("clustered_reduce_", GroupOperation::ClusteredReduce),
    ];
    let name = name.trim_start_matches("non_uniform_");
    let (function, operation) =
        forms.into_iter().find_map(|(prefix, operation)| Some((name.strip_prefix(prefix)?, operation)))?;
    let is_float = call.is_float(*call.arguments.first()?);
    let (kind, sign) = if is_float { ("F", "F") } else { ("I", if call.signature.is_unsigned(0) { "U" } else { "S" }) };
    let (prefix, stem) = match function {
        "add" => (kind, "Add"),
        "mul" => (kind, "Mul"),
        "min" => (sign, "Min"),
        "max" => (sign, "Max"),
        "and" => ("Bitwise", "And"),
        "or" => ("Bitwise", "Or"),
        "xor" => ("Bitwise", "Xor"),
        "logical_and" => ("Logical", "And"),
        "logical_or" => ("Logical", "Or"),
        "logical_xor" => ("Logical", "Xor"),
        _ => return None,
    };
    let name = format!("Group{}{prefix}{stem}", if uniform { "" } else { "NonUniform" });
    let found = grammar::core_instruction(&name).or_else(|| grammar::core_instruction(&format!("{name}KHR")))?;
    Some((Spirv::from_u32(found.code)?, operation))
}

fn intel_subgroup(call: &mut Call, name: &str) -> Result<Option<Value>> {
    let mut operands = call.arguments.clone();
    let Some(&data) = operands.last() else { return Ok(None) };
    let (reads, writes) = (name.starts_with("block_read"), name.starts_with("block_write"));
    let on_image = operands.len() == 2 + usize::from(writes);
    let op = match name {
        "shuffle" => Spirv::SubgroupShuffleINTEL,
        "shuffle_down" => Spirv::SubgroupShuffleDownINTEL,
        "shuffle_up" => Spirv::SubgroupShuffleUpINTEL,
        "shuffle_xor" => Spirv::SubgroupShuffleXorINTEL,
        _ if on_image && (reads || writes) => {
            operands[0] = call.argument(0)?;
            if reads { Spirv::SubgroupImageBlockReadINTEL } else { Spirv::SubgroupImageBlockWriteINTEL }
        }
        _ if reads || writes => {
            let element = call.types().scalar(if reads { call.result } else { call.type_of(data) });
            operands[0] = call.typed(operands[0], element)?;
            if reads { Spirv::SubgroupBlockReadINTEL } else { Spirv::SubgroupBlockWriteINTEL }
        }
        _ => return collective(call, name, Scope::Subgroup),
    };
    Ok(Some(call.core(op, call.result, &operands)))
}
