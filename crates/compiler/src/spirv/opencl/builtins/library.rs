//! The builtins that are instructions of OpenCL.std: math, integer, common and geometric functions,
//! vector loads and stores, and `printf`.

use spirv::OpenclStd100Op as Library;
use throughline_ir::edit::Operands;
use throughline_ir::{Machine, Result, Type, TypeKind, Value};

use super::{Call, Given, forms};
use crate::source::builtins::VectorAccess;
use crate::spirv::machine::Instruction;

pub(super) fn vector_access(call: &mut Call, access: VectorAccess) -> Result<Option<Value>> {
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
    let mut given = Given::from_slice(&[call.result]);
    given.extend((0..operands.len()).map(|position| wanted_type(call, instruction, &operands, position)));
    if !forms::fits_library(call.build.edit.module, instruction, &given) {
        // Any other name may be an overload that another module defines.
        call.require(instruction != Library::printf)?;
        return Ok(None);
    }
    if let (Library::vloadn | Library::vload_halfn | Library::vloada_halfn, &[.., lanes]) = (instruction, &operands[..])
    {
        call.require(call.constant(lanes) == call.types().lanes(call.result).map(u64::from))?;
    }
    for (operand, &ty) in operands.iter_mut().zip(&given[1..]) {
        *operand = match call.types().lanes(ty) {
            _ if call.types().is_pointer(ty) => call.build.bitcast(*operand, ty),
            Some(_) => call.build.splat(ty, *operand),
            None => call.build.resize(*operand, ty, false),
        };
    }
    Ok(Some(call.build.inst(Instruction::Library(instruction).op(), call.result, &operands).into()))
}

/// The type that an operand can be given, and that `instruction` is likeliest to want.
fn wanted_type(call: &mut Call, instruction: Library, operands: &[Value], position: usize) -> Type {
    use Library::*;
    let ty = call.type_of(operands[position]);
    let result = call.result;
    let moves_vectors = (vloadn..=vstorea_halfn_r).contains(&instruction);
    if let TypeKind::Pointer { space, .. } = call.types()[ty] {
        let pointee = match instruction {
            printf => Type::I8,
            prefetch => call.pointee(0).unwrap_or(Type::I8),
            vloadn => call.types().scalar(result),
            vstoren => call.types().scalar(call.type_of(operands[0])),
            _ if moves_vectors => Type::F16,
            frexp | lgamma_r | remquo => call.build.types().shaped_like(result, Type::I32),
            _ => result,
        };
        return if pointee == Type::VOID { ty } else { call.build.types().pointer(space, Some(pointee)) };
    }
    let is_offset = position == usize::from(result == Type::VOID) && (moves_vectors || instruction == prefetch);
    match call.types()[ty] {
        TypeKind::Int(2..) if is_offset => call.size_type(),
        // OpenCL C lets one scalar stand for every lane.
        TypeKind::Int(_) | TypeKind::Float(_) if !moves_vectors => call.build.types().shaped_like(result, ty),
        _ => ty,
    }
}
