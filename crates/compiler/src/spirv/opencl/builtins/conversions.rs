//! `convert_*`, with its rounding and saturation.

use spirv::Op as Spirv;
use throughline_ir::{CastOp, Result, Type, Value};

use super::Call;
use crate::source::builtins::Conversion;
use crate::spirv::machine::Instruction;

/// `None` if it rounds as a plain conversion does, which is what the legaliser makes of it.
pub(super) fn as_told(call: &mut Call, from_unsigned: bool) -> Result<Option<Value>> {
    let conversion = Conversion::as_told(call.build.edit.module, call.arguments[1], from_unsigned);
    conversion.map(|conversion| convert(call, conversion)).transpose()
}

pub(super) fn bfloat(call: &mut Call, to_bits: bool) -> Value {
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
