//! The builtins that are instructions of OpenCL.std: math, integer, common and geometric functions,
//! vector loads and stores, and `printf`.

use spirv::OpenclStd100Op as Library;
use throughline_ir::edit::Operands;
use throughline_ir::{Result, Type, Value};

use super::Call;
use crate::builtins::VectorAccess;
use crate::spirv::grammar::{self, Syntax};
use crate::spirv::machine;

pub(super) fn lower(call: &mut Call) -> Result<Option<Value>> {
    if let Some(access) = VectorAccess::parse(call.name) {
        return vector_access(call, access);
    }
    if call.instruction.is_none() {
        *call.instruction = find(call);
    }
    let Some(instruction) = call.instruction.and_then(|syntax| Library::from_u32(syntax.code)) else { return Ok(None) };
    apply(call, instruction, call.arguments.clone())
}

/// One name in OpenCL C may be three instructions: for floats, and for signed and unsigned integers.
fn find(call: &Call) -> Option<Syntax> {
    let first = *call.arguments.first()?;
    let name = match call.name {
        "clamp" if call.is_float(first) => "fclamp",
        "max" if call.is_float(first) => "fmax_common",
        "min" if call.is_float(first) => "fmin_common",
        name => name,
    };
    let sign = if call.signature.is_unsigned(0) { 'u' } else { 's' };
    let is_reserved = call.signature.is_mangled || name == "printf";
    grammar::library_instruction(name)
        .or_else(|| grammar::library_instruction(&format!("{sign}_{name}")))
        .filter(|_| is_reserved)
}

fn vector_access(call: &mut Call, access: VectorAccess) -> Result<Option<Value>> {
    let VectorAccess { is_store, is_half, is_aligned, lanes, rounding } = access;
    let instruction = match (is_store, is_half, is_aligned, lanes, rounding) {
        (false, false, ..) => Library::vloadn,
        (false, _, _, None, _) => Library::vload_half,
        (false, _, false, ..) => Library::vload_halfn,
        (false, ..) => Library::vloada_halfn,
        (true, false, ..) => Library::vstoren,
        (true, _, _, None, None) => Library::vstore_half,
        (true, _, _, None, Some(_)) => Library::vstore_half_r,
        (true, _, false, _, None) => Library::vstore_halfn,
        (true, _, false, ..) => Library::vstore_halfn_r,
        (true, _, true, _, None) => Library::vstorea_halfn,
        (true, ..) => Library::vstorea_halfn_r,
    };
    let mut operands = call.arguments.clone();
    let literal = if is_store { rounding.map(|mode| mode as u32) } else { lanes };
    operands.extend(literal.map(|literal| call.build.i32(literal)));
    apply(call, instruction, operands)
}

/// Adds `instruction`, once its operands have the types that it wants. `None` if they cannot.
pub(super) fn apply(call: &mut Call, instruction: Library, mut operands: Operands) -> Result<Option<Value>> {
    use Library::*;
    let result = call.result;
    let Some(&first) = operands.first() else { return Ok(None) };
    match instruction {
        printf if call.is_pointer(first) && result == Type::I32 => {
            for operand in &mut operands {
                if call.is_pointer(*operand) {
                    *operand = call.typed(*operand, Type::I8)?;
                }
            }
        }
        printf => return Ok(None),
        prefetch => {
            let pointee = call.pointee(0).unwrap_or(Type::I8);
            operands[0] = call.typed(first, pointee)?;
        }
        _ if (vloadn..=vstorea_halfn_r).contains(&instruction) => {
            let (data, position) = if result == Type::VOID { (call.type_of(first), 2) } else { (result, 1) };
            if !operands
                .get(position)
                .is_some_and(|&address| call.is_pointer(address) && call.is_int(operands[position - 1]))
            {
                return Ok(None);
            }
            let element = if matches!(instruction, vloadn | vstoren) { call.types().scalar(data) } else { Type::F16 };
            let size = call.size_type();
            operands[position - 1] = call.build.resize(operands[position - 1], size, false);
            operands[position] = call.typed(operands[position], element)?;
        }
        _ if !fits(call, instruction, &operands) => return Ok(None),
        _ => {
            for operand in &mut operands {
                if call.is_pointer(*operand) {
                    let counts = matches!(instruction, frexp | lgamma_r | remquo);
                    let pointee = if counts { call.build.types().shaped_like(result, Type::I32) } else { result };
                    *operand = call.typed(*operand, pointee)?;
                } else {
                    // OpenCL C lets one scalar stand for every lane.
                    *operand = call.build.splat(result, *operand);
                }
            }
        }
    }
    Ok(Some(call.machine(machine::opencl(instruction), result, &operands)))
}

/// Whether the operands of an instruction that computes have the types that it is defined on.
fn fits(call: &Call, instruction: Library, operands: &[Value]) -> bool {
    use Library::*;
    let types = call.types();
    let (result, on_floats) = (types.scalar(call.result), instruction <= fast_normalize);
    let is_ordinary = |position: usize, scalar: Type| match (instruction, position) {
        (fract | modf | sincos | frexp | lgamma_r, 1) | (remquo, 2) => types.is_pointer(scalar),
        (ldexp | pown | rootn, 1) => scalar == Type::I32,
        (ilogb, _) => types.float_kind(scalar).is_some(),
        (nan | u_upsample | s_upsample, _) | (select | shuffle2, 2) | (shuffle, 1) => types.int_bits(scalar).is_some(),
        _ => scalar == result,
    };
    let has_result = match instruction {
        ilogb => result == Type::I32,
        shuffle | shuffle2 | bitselect | select => types.scalar_bits(result).is_some(),
        _ if on_floats => types.float_kind(result).is_some(),
        _ => types.int_bits(result).is_some(),
    };
    has_result
        && operands
            .iter()
            .enumerate()
            .all(|(position, &operand)| is_ordinary(position, types.scalar(call.type_of(operand))))
}
