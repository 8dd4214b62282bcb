//! Pipes, and kernels that enqueue other kernels.

use spirv::Op as Spirv;
use throughline_ir::edit::Operands;
use throughline_ir::{Access, CastOp, Constant, Flags, Op, Result, Type, Value};

use super::Call;
use crate::source::builtins::{Enqueue, Group};
use crate::source::space;

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower(call: &mut Call, function: Enqueue) -> Result<Option<Value>> {
    match function {
        Enqueue::Event(op) => event(call, op),
        Enqueue::Range { dimensions } => build_range(call, dimensions.into()),
        Enqueue::QueryKernel(op) => query_kernel(call, op),
        Enqueue::Kernel { has_events } => enqueue_kernel(call, has_events),
    }
}

pub(super) fn pipe(call: &mut Call, op: Spirv, writes: bool, group: Option<Group>) -> Result<Value> {
    use Spirv::*;
    // The position of a reservation among the arguments, and of the packet's address.
    let (reservation, packet) = match op {
        ReadPipe | WritePipe => (None, Some(1)),
        ReservedReadPipe | ReservedWritePipe => (Some(1), Some(3)),
        CommitReadPipe | CommitWritePipe | GroupCommitReadPipe | GroupCommitWritePipe => (Some(1), None),
        _ => (None, None),
    };
    let mut operands = call.arguments.clone();
    operands[0] = call.handle(operands[0], if writes { "ocl_pipe_wo" } else { "ocl_pipe_ro" })?;
    if let Some(position) = reservation {
        operands[position] = call.handle(operands[position], "ocl_reserveid")?;
    }
    if let Some(position) = packet {
        operands[position] = call.typed(operands[position], Type::I8)?;
    }
    if let Some(group) = group {
        operands.insert(0, call.build.i32(super::groups::scope_of(group) as u32));
    }
    let reserves = matches!(
        op,
        ReserveReadPipePackets | ReserveWritePipePackets | GroupReserveReadPipePackets | GroupReserveWritePipePackets
    );
    let result = if reserves { call.handle_type(call.result, "ocl_reserveid")? } else { call.result };
    Ok(call.core(op, result, &operands))
}

fn event(call: &mut Call, op: Spirv) -> Result<Option<Value>> {
    let result = match op {
        Spirv::IsValidEvent | Spirv::IsValidReserveId => Type::I1,
        Spirv::CreateUserEvent => call.handle_type(call.result, "ocl_clkevent")?,
        Spirv::GetDefaultQueue => call.handle_type(call.result, "ocl_queue")?,
        Spirv::EnqueueMarker => Type::I32,
        _ => Type::VOID,
    };
    let mut operands = Operands::new();
    for position in 0..call.arguments.len() {
        let argument = call.argument(position)?;
        operands.push(if op == Spirv::EnqueueMarker && position >= 2 {
            call.handle_pointer(argument, "spirv.DeviceEvent")?
        } else {
            argument
        });
    }
    let value = call.core(op, result, &operands);
    if result == Type::I1 { call.as_result(value).map(Some) } else { Ok(Some(value)) }
}

/// `ndrange_2D(global_size, local_size)` and its kin. Beyond one dimension, each size is an array.
fn build_range(call: &mut Call, dimensions: u64) -> Result<Option<Value>> {
    let Some(range) = call.indirect_result else { return Ok(None) };
    let size = call.size_type();
    let ty = if dimensions == 1 { size } else { call.build.types().array(size, dimensions) };
    let arguments = call.arguments.clone();
    let zero = call.build.module().zero(ty);
    let mut given = Operands::new();
    for &argument in &arguments[1..] {
        call.require(if dimensions == 1 { call.type_of(argument) == size } else { call.is_pointer(argument) })?;
        given.push(if dimensions == 1 { argument } else { call.build.load(ty, argument, Access::default()) });
    }
    let operands = match given[..] {
        [global] => [global, zero, zero],
        [global, local] => [global, local, zero],
        [offset, global, local] => [global, local, offset],
        _ => return Err(call.misfit()),
    };
    let value = call.core(Spirv::BuildNDRange, range, &operands);
    Ok(Some(call.build.store(value, arguments[0], Access::default()).into()))
}

/// What a pointer is a cast of.
fn without_casts(call: &Call, mut pointer: Value) -> Value {
    let edit = &*call.build.edit;
    for _ in 0..8 {
        pointer =
            match (pointer.as_inst().map(|inst| (edit[inst].op, edit.operands(inst))), edit.module.constant(pointer)) {
                (Some((Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), operands)), _) => operands[0],
                (_, Some(Constant::Expr { op: Op::Cast(_), operands, .. })) => edit.module.value_lists[operands][0],
                _ => break,
            };
    }
    pointer
}

/// The type of the variable that a pointer is the address of.
fn variable_type(call: &Call, pointer: Value) -> Result<Type> {
    let variable = without_casts(call, pointer);
    let edit = &*call.build.edit;
    match (edit.op_of(variable), edit.module.as_global(variable)) {
        (Some(Op::Alloca { ty, .. }), _) => Ok(ty),
        (_, Some(global)) if edit.module[global].is_variable() => Ok(edit.module[global].ty),
        _ => Err(call.build.unsupported(format!("`{}` must be given the address of a variable", call.name))),
    }
}

/// The operands that name a block: its function, then the address, size and alignment of what it captures.
fn block(call: &mut Call, invoke: Value, literal: Value) -> Result<[Value; 4]> {
    let function = without_casts(call, invoke);
    let module = &*call.build.edit.module;
    if !module.as_global(function).is_some_and(|id| module[id].has_body()) {
        return Err(call.build.unsupported("a block that is only known at run time is not supported"));
    }
    let captures = variable_type(call, literal)?;
    let [size, align] = [module.size_of(captures), module.align_of(captures)].map(|bytes| bytes as u32);
    Ok([function, call.typed(literal, Type::I8)?, call.build.i32(size), call.build.i32(align)])
}

fn load_range(call: &mut Call, range: Value) -> Result<Value> {
    if !call.is_pointer(range) {
        return Ok(range);
    }
    let ty = variable_type(call, range)?;
    Ok(call.build.load(ty, range, Access::default()))
}

fn query_kernel(call: &mut Call, op: Spirv) -> Result<Option<Value>> {
    let arguments = call.arguments.clone();
    let [ref range @ .., invoke, literal] = arguments[..] else { return Ok(None) };
    let mut operands = range.iter().map(|&range| load_range(call, range)).collect::<Result<Operands>>()?;
    operands.extend(block(call, invoke, literal)?);
    Ok(Some(call.core(op, call.result, &operands)))
}

fn enqueue_kernel(call: &mut Call, has_events: bool) -> Result<Option<Value>> {
    let arguments = call.arguments.clone();
    let [queue, flags, range, ref rest @ ..] = arguments[..] else { return Ok(None) };
    let generic = call.build.module().pointer_to(Type::I8, space::GENERIC);
    let none = call.build.i32(0);
    let null = call.build.module().zero(generic);
    let ([count, waited, returned], rest) = match rest.split_first_chunk() {
        Some((events, rest)) if has_events => (*events, rest),
        _ => ([none, null, null], rest),
    };
    let [invoke, literal, ref sizes @ ..] = *rest else { return Ok(None) };
    let mut operands =
        Operands::from_slice(&[call.handle(queue, "ocl_queue")?, flags, load_range(call, range)?, count]);
    for events in [waited, returned] {
        operands.push(call.handle_pointer(events, "spirv.DeviceEvent")?);
    }
    operands.extend(block(call, invoke, literal)?);
    // The sizes of the block's local buffers come as a count and an array.
    if let [count, array] = *sizes {
        let count =
            call.constant(count).filter(|&count| count < 256 && call.is_pointer(array)).ok_or_else(|| call.misfit())?;
        let size = call.size_type();
        for index in 0..count {
            let index = call.build.i32(index as u32);
            let address = call.build.gep(size, array, &[index], Flags::INBOUNDS);
            let bytes = call.build.load(size, address, Access::default());
            operands.push(call.word(bytes)?);
        }
    }
    Ok(Some(call.core(Spirv::EnqueueKernel, call.result, &operands)))
}
