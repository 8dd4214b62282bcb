//! Barriers, fences, the copies that a group makes together, and the generic address space.

use spirv::{MemorySemantics, Op as Spirv, Scope, StorageClass};
use throughline_ir::{BinaryOp, Ordering, Result, Type, Value};

use super::Call;
use super::groups::scope_of;
use crate::source::builtins::{Barrier, Memory};
use crate::source::space;

/// Looks a small integer up in a table of `bits` bits an entry. It folds if the index is constant.
fn look_up(call: &mut Call, entries: &[u32], bits: u32, index: Value) -> Result<Value> {
    let table = entries.iter().rev().fold(0, |table, entry| table << bits | entry);
    let index = call.word(index)?;
    let build = &mut call.build;
    let table = build.i32(table);
    let shift = build.binary_imm(BinaryOp::Mul, index, bits);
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
    let flags = call.word(flags)?;
    let build = &mut call.build;
    let [buffers, images] = [(3, 8), (4, 9)].map(|(mask, shift)| {
        let bits = build.binary_imm(BinaryOp::And, flags, mask);
        build.binary_imm(BinaryOp::Shl, bits, shift)
    });
    let memory = build.or(buffers, images);
    Ok(if build.module().is_zero(memory) { memory } else { build.or(memory, order) })
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn synchronise(call: &mut Call, barrier: Barrier) -> Result<Value> {
    use MemorySemantics as Order;
    let mut arguments = call.arguments.clone();
    let (op, group, order) = match barrier {
        Barrier::Wait(group) => (Spirv::ControlBarrier, scope_of(group), Order::SEQUENTIALLY_CONSISTENT),
        Barrier::SplitArrive => (Spirv::ControlBarrierArriveINTEL, Scope::Workgroup, Order::RELEASE),
        Barrier::SplitWait => (Spirv::ControlBarrierWaitINTEL, Scope::Workgroup, Order::ACQUIRE),
        Barrier::Fence(Ordering::Acquire) => (Spirv::MemoryBarrier, Scope::Workgroup, Order::ACQUIRE),
        Barrier::Fence(Ordering::Release) => (Spirv::MemoryBarrier, Scope::Workgroup, Order::RELEASE),
        Barrier::Fence(_) => (Spirv::MemoryBarrier, Scope::Workgroup, Order::ACQUIRE_RELEASE),
        Barrier::FenceAsTold => (Spirv::MemoryBarrier, Scope::Workgroup, Order::RELAXED),
        Barrier::Fixed { waits, shared, device } => {
            // The `CLK_*` flags, and `memory_scope_work_group` or `memory_scope_device`.
            let given = [u32::from(shared) | (u32::from(device) * 6), 1 + u32::from(device)];
            arguments.extend(given.map(|word| call.build.i32(word)));
            (if waits { Spirv::ControlBarrier } else { Spirv::MemoryBarrier }, Scope::Workgroup, Order::ACQUIRE_RELEASE)
        }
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
    Ok(call.core(op, Type::VOID, &operands[usize::from(op == Spirv::MemoryBarrier)..]))
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower(call: &mut Call, function: Memory) -> Result<Value> {
    let given = call.arguments.clone();
    let group = call.build.i32(Scope::Workgroup as u32);
    match function {
        Memory::Copy => {
            let stride = call.build.int(call.type_of(given[2]), 1);
            copy(call, [group, given[0], given[1], given[2], stride, given[3]], 0)
        }
        Memory::StridedCopy => copy(call, [group, given[0], given[1], given[2], given[3], given[4]], 0),
        Memory::WaitForCopies => {
            let operands = [group, call.word(given[0])?, call.handle_pointer(given[1], "spirv.Event")?];
            Ok(call.core(Spirv::GroupWaitEvents, Type::VOID, &operands))
        }
        Memory::Narrow => explicit_cast(call, given[0]),
        Memory::FenceOf => {
            let semantics = call.core(Spirv::GenericPtrMemSemantics, Type::I32, &given);
            Ok(call.build.binary_imm(BinaryOp::LShr, semantics, 8))
        }
    }
}

/// `OpGroupAsyncCopy`. The destination is the call's argument at `position`.
pub(super) fn copy(call: &mut Call, operands: [Value; 6], position: usize) -> Result<Value> {
    let [group, to, from, count, stride, event] = operands;
    let element = call.pointee(position).ok_or_else(|| call.misfit())?;
    let size = call.size_type();
    call.require(call.is_int(count) && call.is_int(stride))?;
    let to = call.typed(to, element)?;
    let from = call.typed(from, element)?;
    let count = call.build.resize(count, size, false);
    let stride = call.build.resize(stride, size, false);
    let event = call.handle(event, "ocl_event")?;
    let result = call.handle_type(call.result, "ocl_event")?;
    Ok(call.core(Spirv::GroupAsyncCopy, result, &[group, to, from, count, stride, event]))
}

/// The cast out of the generic address space that gives null for a pointer into another one.
pub(super) fn explicit_cast(call: &mut Call, pointer: Value) -> Result<Value> {
    let (space, class) = match call.types().space(call.result) {
        Some(space::PRIVATE) => (space::PRIVATE, StorageClass::Function),
        Some(space::GLOBAL) => (space::GLOBAL, StorageClass::CrossWorkgroup),
        Some(space::SHARED) => (space::SHARED, StorageClass::Workgroup),
        _ => return Err(call.misfit()),
    };
    call.require(call.types().space(call.type_of(pointer)) == Some(space::GENERIC))?;
    let operands = [call.typed(pointer, Type::I8)?, call.build.i32(class as u32)];
    let result = call.build.types().pointer(space, Some(Type::I8));
    Ok(call.core(Spirv::GenericCastToPtrExplicit, result, &operands))
}
