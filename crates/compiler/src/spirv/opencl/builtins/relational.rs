//! Comparisons, tests, dot products and bit fields: the builtins that are core instructions.

use spirv::{Capability, Op as Spirv};
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{BinaryOp, FloatPredicate, IntPredicate, Result, Type, Value};

use super::Call;

use crate::source::builtins::{Bits, FloatTest};

pub(super) fn signs(call: &mut Call, of_all: bool) -> Result<Value> {
    let mut truth = call.build.icmp_imm(IntPredicate::Slt, call.arguments[0], 0);
    if call.type_of(truth) != Type::I1 {
        truth = call.core(if of_all { Spirv::All } else { Spirv::Any }, Type::I1, &[truth]);
    }
    call.as_result(truth)
}

pub(super) fn dot(call: &mut Call) -> Result<Value> {
    let factors = [call.arguments[0], call.arguments[1]];
    let ty = call.type_of(factors[0]);
    call.require(ty == call.type_of(factors[1]) && call.types().scalar(ty) == call.result)?;
    Ok(if ty == call.result {
        call.build.fmul(factors[0], factors[1])
    } else {
        call.core(Spirv::Dot, call.result, &factors)
    })
}

pub(super) fn bits(call: &mut Call, function: Bits) -> Result<Value> {
    let arguments = call.arguments.clone();
    let op = match function {
        Bits::Reverse => {
            call.require(call.type_of(arguments[0]) == call.result)?;
            return Ok(Intrinsic::BitReverse.call(&mut call.build, call.result, &arguments));
        }
        Bits::Insert => Spirv::BitFieldInsert,
        Bits::Extract { signed: true } => Spirv::BitFieldSExtract,
        Bits::Extract { signed: false } => Spirv::BitFieldUExtract,
    };
    Ok(call.core(op, call.result, &arguments))
}

pub(super) fn test(call: &mut Call, test: FloatTest) -> Result<Value> {
    let op = match test {
        FloatTest::Nan => Spirv::IsNan,
        FloatTest::Infinite => Spirv::IsInf,
        FloatTest::Finite => Spirv::IsFinite,
        FloatTest::Normal => Spirv::IsNormal,
        FloatTest::SignBit => Spirv::SignBitSet,
    };
    let value = call.arguments[0];
    let operand = call.type_of(value);
    let ty = call.build.types().shaped_like(operand, Type::I1);
    let truth = call.core(op, ty, &[value]);
    call.as_result(truth)
}

pub(super) fn compare(call: &mut Call, predicate: FloatPredicate) -> Result<Option<Value>> {
    let left = call.arguments[0];
    let right = call.arguments[1];
    if call.type_of(left) != call.type_of(right) {
        return Ok(None);
    }
    let truth = call.build.fcmp(predicate, left, right);
    call.as_result(truth).map(Some)
}

pub(super) fn integer_dot(call: &mut Call, signed: [bool; 2], is_packed: bool) -> Result<Value> {
    let accumulator = call.arguments.get(2).copied();
    let mut factors = [0, 1].map(|position| (call.arguments[position], signed[position]));
    // Of a mixed pair, SPIR-V has the signed one first.
    factors.sort_by_key(|factor| !factor.1);
    let [(left, left_signed), (right, right_signed)] = factors;
    let input = call.type_of(left);
    let result = call.result;
    let is_shaped = if is_packed { input == Type::I32 } else { call.types().lanes(input).is_some() };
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
        let format = is_packed.then(|| call.build.i32(0));
        let operands: Vec<Value> = [left, right].into_iter().chain(accumulator).chain(format).collect();
        return Ok(call.core(op, result, &operands));
    }
    let build = &mut call.build;
    let narrow = if is_packed { build.types().vector(Type::I8, 4) } else { input };
    let wide = build.types().shaped_like(narrow, result);
    let [left, right] = factors.map(|(factor, is_signed)| {
        let lanes = build.bitcast(factor, narrow);
        build.resize(lanes, wide, is_signed)
    });
    let products = build.binary(BinaryOp::Mul, left, right);
    let sum = Intrinsic::ReduceAdd.call(build, result, &[products]);
    let add = if left_signed { Intrinsic::SAddSat } else { Intrinsic::UAddSat };
    Ok(accumulator.map_or(sum, |accumulator| add.call(build, result, &[sum, accumulator])))
}
