//! Calls that name an instruction themselves, such as `__spirv_GroupIAdd`. The grammar knows them all, so only
//! those whose operands LLVM spells differently are mentioned here.

use spirv::{MemorySemantics as Semantics, Op as Spirv};
use throughline_ir::edit::Operands;
use throughline_ir::{Access, CastOp, Result, Type, Value};

use super::{Call, forms, matrices, memory};
use crate::source::Handle;
use crate::source::builtins::Rounding;
use crate::spirv::grammar::Syntax;
use crate::spirv::machine::Instruction;

pub(super) fn lower(call: &mut Call, op: Spirv, rounding: Option<Rounding>, saturates: bool) -> Result<Value> {
    let syntax = Syntax::of(rspirv::grammar::INSTRUCTION_TABLE.get(op));
    let has_result = call.result != Type::VOID || call.indirect_result.is_some();
    if let (Spirv::PtrCastToGeneric | Spirv::GenericCastToPtr, &[pointer, ..]) = (op, &call.arguments[..]) {
        let spaces = [call.type_of(pointer), call.result]
            .map(|ty| call.types().space(ty).filter(|_| call.types().is_pointer(ty)));
        call.require(matches!(spaces, [Some(from), Some(to)] if from != to))?;
        return Ok(call.build.cast(CastOp::AddrSpaceCast, pointer, call.result));
    }
    if !forms::is_callable(op) {
        return Err(call.build.unsupported(format!("`Op{}` cannot be called as a function", syntax.name)));
    }
    call.require(has_result == syntax.has_result_type())?;

    let mut operands =
        (0..call.arguments.len()).map(|position| call.argument(position)).collect::<Result<Operands>>()?;
    let destination = call.indirect_result.map(|_| operands.remove(0));
    let result = call.indirect_result.unwrap_or(call.result);
    let value = match (op, &operands[..]) {
        (Spirv::GenericCastToPtrExplicit, &[pointer, ..]) => memory::explicit_cast(call, pointer)?,
        (Spirv::GroupAsyncCopy, &[group, to, from, count, stride, event]) => {
            memory::copy(call, [group, to, from, count, stride, event], 1)?
        }
        (Spirv::AccessChain | Spirv::InBoundsAccessChain, &[matrix, index]) => {
            matrices::element(call, op, matrix, index)?
        }
        (Spirv::CooperativeMatrixLengthKHR, &[matrix]) => matrices::length(call, matrix)?,
        (Spirv::CooperativeMatrixMulAddKHR, &[left, right, addend, options]) => {
            matrices::multiply_add(call, [left, right, addend], options)?
        }
        _ if (Spirv::ConvertFToU..=Spirv::FConvert).contains(&op) => {
            call.machine(Instruction::Pure { op, rounding, saturates }, result, &operands)
        }
        _ if (Spirv::Any..=Spirv::FUnordGreaterThanEqual).contains(&op) && op != Spirv::Select => {
            // A front end may hold a boolean in an integer.
            if matches!(op, Spirv::Any | Spirv::All) {
                operands = operands.iter().map(|&operand| call.truth(operand)).collect::<Result<_>>()?;
            }
            let ty = call.build.types().shaped_like(result, Type::I1);
            let truth = call.core(op, ty, &operands);
            call.as_result(truth)?
        }
        _ => {
            if let (Spirv::AtomicCompareExchange | Spirv::AtomicCompareExchangeWeak, [_, _, success, failure, ..]) =
                (op, &mut operands[..])
            {
                fit_orders(call, success, failure);
            }
            type_pointers(call, op, syntax.name, result, &mut operands)?;
            let result = result_type(call, op, result)?;
            call.core(op, result, &operands)
        }
    };
    Ok(destination.map_or(value, |destination| call.build.store(value, destination, Access::default()).into()))
}

/// SYCL passes one order for both outcomes. In SPIR-V an exchange that fails cannot release, since it writes nothing,
/// and one that succeeds must order at least as much.
fn fit_orders(call: &mut Call, success: &mut Value, failure: &mut Value) {
    const NONE: Semantics = Semantics::empty();
    const ORDERS: Semantics = Semantics::ACQUIRE
        .union(Semantics::RELEASE)
        .union(Semantics::ACQUIRE_RELEASE)
        .union(Semantics::SEQUENTIALLY_CONSISTENT);
    let semantics = |value: Value| {
        call.constant(value)
            .filter(|_| call.type_of(value) == Type::I32)
            .map(|bits| Semantics::from_bits_retain(bits as u32))
    };
    let (Some(on_success), Some(on_failure)) = (semantics(*success), semantics(*failure)) else { return };
    let failing = match on_failure & ORDERS {
        Semantics::ACQUIRE_RELEASE => Semantics::ACQUIRE,
        Semantics::RELEASE => NONE,
        order => order,
    };
    let succeeding = match (on_success & ORDERS, failing) {
        (Semantics::RELEASE, Semantics::ACQUIRE) => Semantics::ACQUIRE_RELEASE,
        (NONE, _) | (_, Semantics::SEQUENTIALLY_CONSISTENT) => failing,
        (order, _) => order,
    };
    *success = call.build.i32(((on_success - ORDERS) | succeeding).bits());
    *failure = call.build.i32(((on_failure - ORDERS) | failing).bits());
}

/// Gives each pointer among `operands` the pointee that the instruction wants.
fn type_pointers(call: &mut Call, op: Spirv, name: &str, result: Type, operands: &mut [Value]) -> Result<()> {
    let skipped = usize::from(call.indirect_result.is_some());
    let stored = operands.get(if op == Spirv::AtomicStore { 3 } else { 1 }).map(|&value| call.type_of(value));
    let mut first = None;
    for (position, operand) in operands.iter_mut().enumerate() {
        let module = &*call.build.edit.module;
        let is_function = module.as_global(*operand).is_some_and(|id| module[id].is_function());
        if !call.is_pointer(*operand) || is_function || Handle::of(module, call.type_of(*operand)).is_some() {
            continue;
        }
        let pointee = match op {
            Spirv::GroupWaitEvents => {
                *operand = call.handle_pointer(*operand, "spirv.Event")?;
                continue;
            }
            Spirv::AtomicFlagTestAndSet | Spirv::AtomicFlagClear => Some(Type::I32),
            Spirv::Store | Spirv::AtomicStore if position == 0 => stored,
            Spirv::SubgroupBlockWriteINTEL => stored.map(|data| call.types().scalar(data)),
            Spirv::SubgroupBlockReadINTEL => Some(call.types().scalar(result)),
            Spirv::CooperativeMatrixLoadKHR | Spirv::CooperativeMatrixStoreKHR => {
                let matrix = if result == Type::VOID { stored } else { Some(result) };
                let element = matrix.and_then(|matrix| Handle::element_of_matrix(module, matrix));
                call.pointee(position + skipped).or(element)
            }
            _ if position == 0 && (op == Spirv::Load || name.starts_with("Atomic")) => Some(result),
            Spirv::PtrEqual | Spirv::PtrNotEqual | Spirv::PtrDiff | Spirv::CopyMemory => {
                Some(*first.get_or_insert(call.pointee(position).unwrap_or(Type::I8)))
            }
            _ => call.pointee(position + skipped),
        };
        if let Some(pointee) = pointee {
            *operand = call.typed(*operand, pointee)?;
        }
    }
    Ok(())
}

/// The type of a result that LLVM spells as a plain pointer.
fn result_type(call: &mut Call, op: Spirv, result: Type) -> Result<Type> {
    if call.types().space(result).is_none() || call.types().pointee(result).is_some() {
        return Ok(result);
    }
    let handle = match op {
        Spirv::ConstantSampler => "ocl_sampler",
        Spirv::CreateUserEvent => "ocl_clkevent",
        Spirv::GetDefaultQueue => "ocl_queue",
        _ => return Ok(result),
    };
    call.handle_type(result, handle)
}
