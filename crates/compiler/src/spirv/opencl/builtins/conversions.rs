//! `convert_*`, with its rounding and saturation.

use spirv::Op as Spirv;
use throughline_ir::{CastOp, Constant, Result, Type, Value};

use super::Call;
use crate::builtins::{Conversion, Rounding};
use crate::spirv::machine;

/// LLVM's own conversions with a rounding mode.
pub(super) const CONSTRAINED: &str = "llvm.experimental.constrained.";

fn constrained(call: &mut Call, name: &str) -> Result<Option<Value>> {
    let (&[value, mode, _], Some(("sitofp" | "uitofp" | "fptrunc", _))) = (&call.arguments[..], name.split_once('.'))
    else {
        return Ok(None);
    };
    let module = &*call.build.edit.module;
    let Some(Constant::Metadata(mode)) = module.constant(mode) else { return Ok(None) };
    let rounding = Some(match module.md_bytes(mode) {
        b"round.towardzero" => Rounding::TowardZero,
        b"round.upward" => Rounding::Up,
        b"round.downward" => Rounding::Down,
        _ => return Ok(None),
    });
    convert(call, value, name.starts_with('u'), Conversion { to_unsigned: false, saturate: false, rounding }).map(Some)
}

pub(super) fn lower(call: &mut Call) -> Result<Option<Value>> {
    if let Some(name) = call.name.strip_prefix(CONSTRAINED) {
        return constrained(call, name);
    }
    let &[value] = &call.arguments[..] else { return Ok(None) };
    if let Some(rest) = call.name.strip_prefix("intel_convert_") {
        let op = if rest.starts_with("as_bfloat16") { Spirv::ConvertBF16ToFINTEL } else { Spirv::ConvertFToBF16INTEL };
        return Ok(rest.contains("bfloat16").then(|| call.core(op, call.result, &[value])));
    }
    let Some(conversion) = Conversion::parse(call.name) else { return Ok(None) };
    convert(call, value, call.signature.is_unsigned(0), conversion).map(Some)
}

fn convert(call: &mut Call, value: Value, from_unsigned: bool, conversion: Conversion) -> Result<Value> {
    let (from, to, types) = (call.type_of(value), call.result, call.types());
    let Conversion { to_unsigned, saturate, rounding } = conversion;
    let is_number = |ty: Type| types.scalar_bits(ty).is_some_and(|bits| bits >= 8);
    call.require(is_number(from) && is_number(to) && types.lanes(from) == types.lanes(to))?;
    let (from_float, to_float) = (types.float_kind(from).is_some(), types.float_kind(to).is_some());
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
    Ok(call.machine(machine::conversion(op, rounding, saturate), to, &[value]))
}
