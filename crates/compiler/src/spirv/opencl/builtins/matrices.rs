//! The calls on cooperative matrices whose types differ from those of SPIR-V's instructions.

use spirv::{Capability, Op as Spirv};
use throughline_ir::edit::Editor;
use throughline_ir::{CastOp, FloatKind, Op, Result, Type, TypeKind, Value};

use super::Call;
use crate::source::Handle;

/// The operands that `SPV_INTEL_joint_matrix` adds to a product. Khronos has not registered them, so no validator
/// takes them. The first lets the factors lose precision; the others say that 16-bit integers are `bfloat`s.
const FACTORS_ARE_TF32: u64 = 0x20;
const FACTORS_ARE_BFLOAT: u64 = 0x40;
const ADDEND_IS_BFLOAT: u64 = 0x80;
const RESULT_IS_BFLOAT: u64 = 0x100;
const INTEL_OPERANDS: u64 = FACTORS_ARE_TF32 | FACTORS_ARE_BFLOAT | ADDEND_IS_BFLOAT | RESULT_IS_BFLOAT;

/// A pointer to one of the elements that this work-item holds.
pub(super) fn element(call: &mut Call, op: Spirv, pointer: Value, index: Value) -> Result<Value> {
    let matrix = matrix_behind(call.build.edit, pointer);
    let element = matrix.and_then(|matrix| Handle::element_of_matrix(call.build.edit.module, matrix));
    let space =
        call.types().space(call.result).filter(|&space| call.types().space(call.type_of(pointer)) == Some(space));
    let (Some(matrix), Some(element), Some(space)) = (matrix, element, space) else { return Err(call.misfit()) };
    let pointer = call.typed(pointer, matrix)?;
    let result = call.build.types().pointer(space, Some(element));
    Ok(call.core(op, result, &[pointer, index]))
}

/// The type of what `pointer` was made to point to. SYCL wraps each matrix in a struct, and may have arrays of those.
fn matrix_behind(edit: &Editor, pointer: Value) -> Option<Type> {
    const MOST_STEPS: usize = 16;
    let types = &edit.module.types;
    let base = |&pointer: &Value| match edit.op_of(pointer)? {
        Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast) | Op::Gep(Type::I8) => Some(edit.operand(pointer.inst(), 0)),
        _ => None,
    };
    let stated = |pointer: Value| match edit.op_of(pointer) {
        Some(Op::Alloca { ty, .. }) => Some(ty),
        Some(Op::Gep(source)) if source != Type::I8 => {
            let member = |ty: Type, &index: &Value| match types.fields(ty) {
                Some(_) => types.member(ty, edit.module.as_u64(index)?),
                None => types.member(ty, 0),
            };
            edit.operands(pointer.inst()).iter().skip(2).try_fold(source, member)
        }
        _ => types.pointee(edit.type_of(pointer)),
    };
    let whole = std::iter::successors(Some(pointer), base).take(MOST_STEPS).find_map(stated);
    // A struct of several fields could hold another matrix at the offset that was stepped over.
    let only_member = |&ty: &Type| types.member(ty, 0).filter(|_| types.fields(ty).is_none_or(|all| all.len() == 1));
    std::iter::successors(whole, only_member).last()
}

/// The length may be declared as a `size_t`.
pub(super) fn length(call: &mut Call, matrix: Value) -> Result<Value> {
    call.require(call.types().int_bits(call.result).is_some() && call.types().lanes(call.result).is_none())?;
    let length = call.core(Spirv::CooperativeMatrixLengthKHR, Type::I32, &[matrix]);
    Ok(call.build.resize(length, call.result, false))
}

pub(super) fn multiply_add(call: &mut Call, mut matrices: [Value; 3], operands: Value) -> Result<Value> {
    let operands = call.constant(operands).filter(|&bits| bits <= u32::MAX.into()).ok_or_else(|| call.misfit())?;
    let has_bfloat = call.features.can_have(Capability::BFloat16CooperativeMatrixKHR);
    let bfloat = call.build.types().intern(TypeKind::Float(FloatKind::BFloat));
    for (matrix, flag) in matrices.iter_mut().zip([FACTORS_ARE_BFLOAT, FACTORS_ARE_BFLOAT, ADDEND_IS_BFLOAT]) {
        if operands & flag != 0 {
            *matrix = if has_bfloat { cast(call, *matrix, bfloat)? } else { as_float(call, *matrix)? };
        }
    }
    let result = match operands & RESULT_IS_BFLOAT {
        0 => call.result,
        _ if has_bfloat => holding(call, call.result, bfloat)?,
        _ => {
            return Err(call.build.unsupported(
                "a product of matrices that gives `bfloat16` needs the extension SPV_KHR_bfloat16; \
                 allow it with --spirv-ext=+SPV_KHR_bfloat16",
            ));
        }
    };
    let [left, right, addend] = matrices;
    let registered = call.build.i32((operands & !INTEL_OPERANDS) as u32);
    let sum = call.core(Spirv::CooperativeMatrixMulAddKHR, result, &[left, right, addend, registered]);
    Ok(if result == call.result { sum } else { call.core(Spirv::Bitcast, call.result, &[sum]) })
}

/// The type of a matrix of the same shape as `bits`, which holds 16-bit integers.
fn holding(call: &mut Call, bits: Type, element: Type) -> Result<Type> {
    let module = call.build.module();
    let Some(Handle::Matrix(Type::I16, shape)) = Handle::of(module, bits) else { return Err(call.misfit()) };
    let name = module.strings.add("spirv.CooperativeMatrixKHR");
    Ok(module.types.target(name, &[element], &shape))
}

fn cast(call: &mut Call, bits: Value, element: Type) -> Result<Value> {
    let ty = holding(call, call.type_of(bits), element)?;
    Ok(call.core(Spirv::Bitcast, ty, &[bits]))
}

/// A `bfloat` is the upper half of a `float`. Matrices have no shift.
fn as_float(call: &mut Call, bits: Value) -> Result<Value> {
    let words = holding(call, call.type_of(bits), Type::I32)?;
    let floats = holding(call, call.type_of(bits), Type::F32)?;
    let wide = call.core(Spirv::UConvert, words, &[bits]);
    let scale = call.build.i32(1 << 16);
    let shifted = call.core(Spirv::MatrixTimesScalar, words, &[wide, scale]);
    Ok(call.core(Spirv::Bitcast, floats, &[shifted]))
}
