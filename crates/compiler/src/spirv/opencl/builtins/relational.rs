//! Comparisons, tests, dot products and bit fields: the builtins that are core instructions.

use spirv::{Capability, Op as Spirv};
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{BinaryOp, FloatPredicate, IntPredicate, Result, Type, Value};

use super::Call;

pub(super) fn lower(call: &mut Call) -> Result<Option<Value>> {
    let arguments = call.arguments.clone();
    let value = match (call.name, &arguments[..]) {
        ("any" | "all", &[value]) if call.is_int(value) => {
            let mut truth = call.build.icmp_imm(IntPredicate::Slt, value, 0);
            if call.type_of(truth) != Type::I1 {
                truth = call.core(if call.name == "any" { Spirv::Any } else { Spirv::All }, Type::I1, &[truth]);
            }
            call.as_result(truth)?
        }
        ("dot", &[left, right]) if call.is_float(left) => {
            call.require(
                call.type_of(left) == call.type_of(right) && call.types().scalar(call.type_of(left)) == call.result,
            )?;
            if call.type_of(left) == call.result {
                call.build.fmul(left, right)
            } else {
                call.core(Spirv::Dot, call.result, &arguments)
            }
        }
        (name, &[left, _, ..]) if name.starts_with("dot") && call.is_int(left) => return integer_dot(call),
        ("bit_reverse", &[value]) if call.is_int(value) => {
            call.require(call.type_of(value) == call.result)?;
            Intrinsic::BitReverse.call(&mut call.build, call.result, &[value])
        }
        ("bitfield_insert", [_, _, _, _]) => call.core(Spirv::BitFieldInsert, call.result, &arguments),
        ("bitfield_extract_signed", [_, _, _]) => call.core(Spirv::BitFieldSExtract, call.result, &arguments),
        ("bitfield_extract_unsigned", [_, _, _]) => call.core(Spirv::BitFieldUExtract, call.result, &arguments),
        (name, &[value]) if call.is_float(value) => {
            let Some(op) = test(name) else { return Ok(None) };
            let operand = call.type_of(value);
            let ty = call.build.types().shaped_like(operand, Type::I1);
            let truth = call.core(op, ty, &[value]);
            call.as_result(truth)?
        }
        (name, &[left, right]) if call.is_float(left) && call.type_of(left) == call.type_of(right) => {
            let Some(predicate) = comparison(name) else { return Ok(None) };
            let truth = call.build.fcmp(predicate, left, right);
            call.as_result(truth)?
        }
        _ => return Ok(None),
    };
    Ok(Some(value))
}

fn test(name: &str) -> Option<Spirv> {
    Some(match name {
        "isnan" => Spirv::IsNan,
        "isinf" => Spirv::IsInf,
        "isfinite" => Spirv::IsFinite,
        "isnormal" => Spirv::IsNormal,
        "signbit" => Spirv::SignBitSet,
        _ => return None,
    })
}

fn comparison(name: &str) -> Option<FloatPredicate> {
    Some(match name {
        "isequal" => FloatPredicate::Oeq,
        "isnotequal" => FloatPredicate::Une,
        "isgreater" => FloatPredicate::Ogt,
        "isgreaterequal" => FloatPredicate::Oge,
        "isless" => FloatPredicate::Olt,
        "islessequal" => FloatPredicate::Ole,
        "islessgreater" => FloatPredicate::One,
        "isordered" => FloatPredicate::Ord,
        "isunordered" => FloatPredicate::Uno,
        _ => return None,
    })
}

/// `dot` and `dot_acc_sat` of small integers, in vectors or packed as in `dot_4x8packed_su_int`.
fn integer_dot(call: &mut Call) -> Result<Option<Value>> {
    let (stem, packed) =
        call.name.split_once("_4x8packed_").map_or((call.name, None), |(stem, signs)| (stem, Some(signs)));
    let accumulator = match (stem, &call.arguments[..]) {
        ("dot", [_, _]) => None,
        ("dot_acc_sat", &[_, _, accumulator]) => Some(accumulator),
        _ => return Ok(None),
    };
    let is_signed = |position: usize| {
        packed.map_or(!call.signature.is_unsigned(position), |signs| signs.as_bytes().get(position) == Some(&b's'))
    };
    let mut factors = [0, 1].map(|position| (call.arguments[position], is_signed(position)));
    // Of a mixed pair, SPIR-V has the signed one first.
    factors.sort_by_key(|factor| !factor.1);
    let [(left, left_signed), (right, right_signed)] = factors;
    let (input, result) = (call.type_of(left), call.result);
    let is_shaped = if packed.is_some() { input == Type::I32 } else { call.types().lanes(input).is_some() };
    call.require(
        is_shaped
            && input == call.type_of(right)
            && result == Type::I32
            && accumulator.is_none_or(|sum| call.type_of(sum) == result),
    )?;

    if call.features.allows("SPV_KHR_integer_dot_product") && call.features.can_have(Capability::DotProduct) {
        let ops =
            [[Spirv::UDot, Spirv::SUDot, Spirv::SDot], [Spirv::UDotAccSat, Spirv::SUDotAccSat, Spirv::SDotAccSat]];
        let op = ops[usize::from(accumulator.is_some())][usize::from(left_signed) + usize::from(right_signed)];
        let format = packed.map(|_| call.build.i32(0));
        let operands: Vec<Value> = [left, right].into_iter().chain(accumulator).chain(format).collect();
        return Ok(Some(call.core(op, result, &operands)));
    }
    let build = &mut call.build;
    let narrow = if packed.is_some() { build.types().vector(Type::I8, 4) } else { input };
    let wide = build.types().shaped_like(narrow, result);
    let [left, right] = factors.map(|(factor, is_signed)| {
        let lanes = build.bitcast(factor, narrow);
        build.resize(lanes, wide, is_signed)
    });
    let products = build.binary(BinaryOp::Mul, left, right);
    let sum = Intrinsic::ReduceAdd.call(build, result, &[products]);
    let add = if left_signed { Intrinsic::SAddSat } else { Intrinsic::UAddSat };
    Ok(Some(accumulator.map_or(sum, |accumulator| add.call(build, result, &[sum, accumulator]))))
}
