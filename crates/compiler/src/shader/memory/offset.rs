//! Arithmetic on byte offsets, which looks into how they were made so that it can undo their scaling.

use throughline_ir::edit::{Builder, Editor};
use throughline_ir::{BinaryOp, CastOp, Op, Type, Value};

/// How far into an expression these functions look.
const DEPTH: u32 = 5;
/// No access needs more alignment than this.
const ENOUGH: u32 = 64;

/// A power of two that divides an offset.
pub(super) fn known_alignment(edit: &Editor, offset: Value) -> u32 {
    alignment(edit, offset, DEPTH)
}

fn alignment(edit: &Editor, value: Value, depth: u32) -> u32 {
    if let Some(number) = edit.module.as_u64(value) {
        return 1 << (number as u32 | ENOUGH).trailing_zeros();
    }
    let Some(inst) = value.as_inst().filter(|_| depth > 0) else { return 1 };
    let operand = |position: usize| alignment(edit, edit.operand(inst, position), depth - 1);
    match edit[inst].op {
        Op::Binary(BinaryOp::Add) => operand(0).min(operand(1)),
        Op::Binary(BinaryOp::Mul) => (operand(0) * operand(1)).min(ENOUGH),
        Op::Select => operand(1).min(operand(2)),
        _ => 1,
    }
}

/// An index as an `i32`. No object is larger than that can count.
pub(super) fn narrow(build: &mut Builder, index: Value) -> Value {
    let widened = index.as_inst().filter(|&inst| matches!(build.edit[inst].op, Op::Cast(CastOp::ZExt | CastOp::SExt)));
    let source = widened.map(|inst| build.edit.operand(inst, 0)).filter(|&source| build.type_of(source) == Type::I32);
    source.unwrap_or_else(|| build.resize(index, Type::I32, true))
}

pub(super) fn advance(build: &mut Builder, offset: Value, bytes: u32) -> Value {
    build.binary_imm(BinaryOp::Add, offset, bytes)
}

/// The quotient and the remainder of an offset that lies inside an object.
pub(crate) fn divide_offset(build: &mut Builder, offset: Value, divisor: u32) -> (Value, Value) {
    if !offset.is_const() && is_scaled(build.edit, offset, divisor, DEPTH) {
        return (unscale(build, offset, divisor), build.i32(0));
    }
    if divisor.is_power_of_two() {
        let quotient = build.binary_imm(BinaryOp::LShr, offset, divisor.trailing_zeros());
        return (quotient, build.binary_imm(BinaryOp::And, offset, divisor - 1));
    }
    (build.binary_imm(BinaryOp::UDiv, offset, divisor), build.binary_imm(BinaryOp::URem, offset, divisor))
}

/// Whether `value` is a sum of multiples of `divisor`. A huge constant is not, since its sign is in doubt.
fn is_scaled(edit: &Editor, value: Value, divisor: u32, depth: u32) -> bool {
    if let Some(number) = edit.module.as_i64(value) {
        return number.abs() < 1 << 30 && number % i64::from(divisor) == 0;
    }
    let Some(inst) = value.as_inst().filter(|_| depth > 0) else { return false };
    let operand = |position: usize| is_scaled(edit, edit.operand(inst, position), divisor, depth - 1);
    match edit[inst].op {
        Op::Binary(BinaryOp::Add) => edit.operand(inst, 1).is_const() && operand(0) && operand(1),
        Op::Binary(BinaryOp::Mul) => edit.operand(inst, 1).is_const() && operand(1),
        _ => false,
    }
}

fn unscale(build: &mut Builder, value: Value, divisor: u32) -> Value {
    if let Some(number) = build.module().as_i64(value) {
        return build.int(Type::I32, number / i64::from(divisor));
    }
    let [left, right] = [0, 1].map(|position| build.edit.operand(value.inst(), position));
    let right = unscale(build, right, divisor);
    if build.edit[value.inst()].op == Op::Binary(BinaryOp::Mul) {
        return build.mul(left, right);
    }
    let left = unscale(build, left, divisor);
    build.add(left, right)
}
