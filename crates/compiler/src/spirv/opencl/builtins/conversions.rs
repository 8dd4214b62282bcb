//! `convert_*`, with its rounding and saturation.

use spirv::{Capability, Op as Spirv};
use throughline_ir::{CastOp, FloatKind, Result, Type, TypeKind, Value};

use super::Call;
use crate::source::builtins::Conversion;
use crate::spirv::machine::Instruction;

/// `None` leaves it to the legaliser: it rounds as a plain conversion does, or has a type that OpenCL C lacks.
pub(super) fn as_told(call: &mut Call, from_unsigned: bool) -> Result<Option<Value>> {
    let conversion = Conversion::as_told(call.build.edit.module, call.arguments[1], from_unsigned);
    let is_native = |ty: Type| {
        let lane = call.types().scalar(ty);
        matches!(lane, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64)
            && matches!(call.types().lanes(ty), None | Some(2..=4 | 8 | 16))
    };
    let conversion = conversion.filter(|_| is_native(call.result) && is_native(call.type_of(call.arguments[0])));
    conversion.map(|conversion| convert(call, conversion)).transpose()
}

pub(super) fn bfloat(call: &mut Call, to_bits: bool) -> Value {
    let value = call.arguments[0];
    let [from, to] = [call.type_of(value), call.result];
    let [floats, bits] = if to_bits { [from, to] } else { [to, from] };
    let has_types =
        call.types().scalar(floats) == Type::F32 && call.build.types().shaped_like(floats, Type::I16) == bits;
    if has_types && !call.features.can_have(Capability::BFloat16ConversionINTEL) {
        let lane = call.build.types().intern(TypeKind::Float(FloatKind::BFloat));
        let narrow = call.build.types().shaped_like(bits, lane);
        let [first, second] =
            if to_bits { [CastOp::FpTrunc, CastOp::Bitcast] } else { [CastOp::Bitcast, CastOp::FpExt] };
        let halfway = call.build.cast(first, value, narrow);
        return call.build.cast(second, halfway, to);
    }
    let op = if to_bits { Spirv::ConvertFToBF16INTEL } else { Spirv::ConvertBF16ToFINTEL };
    call.core(op, call.result, &[call.arguments[0]])
}

pub(super) fn convert(call: &mut Call, conversion: Conversion) -> Result<Value> {
    let value = call.arguments[0];
    let from = call.type_of(value);
    let to = call.result;
    let types = call.types();
    let Conversion { from_unsigned, to_unsigned, saturate, rounding } = conversion;
    let is_number = |ty: Type| types.scalar_bits(ty).is_some_and(|bits| bits >= 8);
    call.require(is_number(from) && is_number(to) && types.lanes(from) == types.lanes(to))?;
    let from_float = types.float_kind(from).is_some();
    let to_float = types.float_kind(to).is_some();
    let narrows = types.scalar_bits(to) < types.scalar_bits(from);
    let (op, rounding, saturate) = match (from_float, to_float) {
        (true, true) if from == to => return Ok(value),
        (true, true) => (Spirv::FConvert, rounding.filter(|_| narrows), false),
        (true, false) => (if to_unsigned { Spirv::ConvertFToU } else { Spirv::ConvertFToS }, rounding, saturate),
        (false, true) => (if from_unsigned { Spirv::ConvertUToF } else { Spirv::ConvertSToF }, rounding, false),
        (false, false) if saturate && from_unsigned != to_unsigned => {
            (if from_unsigned { Spirv::SatConvertUToS } else { Spirv::SatConvertSToU }, None, false)
        }
        (false, false) if saturate && narrows => {
            (if from_unsigned { Spirv::UConvert } else { Spirv::SConvert }, None, true)
        }
        (false, false) if narrows => return Ok(call.build.cast(CastOp::Trunc, value, to)),
        (false, false) => return Ok(call.build.resize(value, to, !from_unsigned)),
    };
    Ok(call.machine(Instruction::Pure { op, rounding, saturates: saturate }, to, &[value]))
}
