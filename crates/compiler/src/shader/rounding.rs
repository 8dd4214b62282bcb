//! The operations that LLVM rounds correctly and a device need not.
//!
//! Vulkan ("Precision and Operation of SPIR-V Instructions") and Direct3D allow a `float` quotient to be 2.5 units off,
//! and a root more. Vulkan asks no more of a `double` than of a `float`. Drivers also convert in two steps, and so round
//! twice.

use throughline_ir::edit::Editor;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{BinaryOp, CastOp, Flags, FloatKind, Inst, Op, Type};

use super::Platform;
use crate::formula::{self, Term};
use crate::legalize::soft_float::{self, Mode};

/// What OpenCL asks of a `float` quotient, in units in the last place. Clang states it in `!fpmath`, and 3 for a root.
const QUOTIENT_ERROR: f64 = 2.5;

fn may_be_rough(edit: &Editor, inst: Inst) -> bool {
    let module = &*edit.module;
    let stated = module.attachment(edit[inst].attachments, "fpmath");
    let bound = (!stated.is_null()).then(|| module.metadata.element(stated, 0).as_value()).flatten();
    let bound = bound.and_then(|bound| module.as_bits(bound)).map(|bits| FloatKind::Single.decode(bits));
    edit[inst].flags.intersects(Flags::AFN | Flags::ARCP) || bound.is_some_and(|bound| bound >= QUOTIENT_ERROR)
}

fn is_root(edit: &Editor, inst: Inst) -> bool {
    edit.callee(inst).is_some_and(|callee| Intrinsic::of(edit.module, callee) == Some(Intrinsic::Sqrt))
}

fn round_correctly(edit: &mut Editor, inst: Inst) {
    formula::replace(edit, inst, Flags::empty(), |call| match call.arguments[..] {
        [x, y] => Some(soft_float::divide(x, y, Mode::NearestEven)),
        [x] => Some(soft_float::square_root(x, Mode::NearestEven)),
        _ => None,
    });
}

/// The `half` and `float` quotients and roots of a kernel's own code. The library's formulas allow for the device's.
pub(super) fn of_floats(edit: &mut Editor) {
    let is_wanted = |&inst: &Inst| {
        matches!(edit.module.types.scalar(edit[inst].ty), Type::F16 | Type::F32)
            && (edit[inst].op == Op::Binary(BinaryOp::FDiv) || is_root(edit, inst))
            && !may_be_rough(edit, inst)
    };
    for inst in edit.all_insts().filter(is_wanted).collect::<Vec<_>>() {
        round_correctly(edit, inst);
    }
}

/// The `double` quotients and roots, and the conversions. It comes after the library, which relies on it.
pub(super) fn of_wide_numbers(edit: &mut Editor, platform: Platform) {
    for inst in edit.all_insts().collect::<Vec<_>>() {
        let to = edit.module.types.scalar(edit[inst].ty);
        let from = |edit: &Editor| edit.module.types.scalar(edit.type_of(edit.operand(inst, 0)));
        match (edit[inst].op, to) {
            // Direct3D rounds this quotient correctly itself, and has no such root.
            (Op::Binary(BinaryOp::FDiv), Type::F64) if platform == Platform::Vulkan && !may_be_rough(edit, inst) => {
                round_correctly(edit, inst);
            }
            (Op::Call { .. }, Type::F64)
                if is_root(edit, inst) && (platform == Platform::Direct3D || !may_be_rough(edit, inst)) =>
            {
                round_correctly(edit, inst);
            }
            (Op::Cast(CastOp::FpTrunc), Type::F16) if from(edit) == Type::F64 && !may_be_rough(edit, inst) => {
                formula::replace(edit, inst, Flags::empty(), |call| {
                    Some(soft_float::convert(call.arguments[0], call.ty, Mode::NearestEven))
                });
            }
            (Op::Cast(cast @ (CastOp::SiToFp | CastOp::UiToFp)), Type::F32) if from(edit) == Type::I64 => {
                let is_widened = matches!(edit.op_of(edit.operand(inst, 0)), Some(Op::Cast(CastOp::ZExt)))
                    && edit.module.types.int_bits(edit.type_of(edit.operand(edit.operand(inst, 0).inst(), 0)))
                        <= Some(32);
                if !is_widened {
                    formula::replace(edit, inst, Flags::empty(), |call| {
                        Some(long_to_float(call.arguments[0], cast == CastOp::SiToFp))
                    });
                }
            }
            _ => {}
        }
    }
}

/// Converts the top 32 bits that matter. The lowest of them says whether any below are set, so one rounding is right.
fn long_to_float(x: Term, is_signed: bool) -> Term {
    let words = x.ints(32);
    let floats = x.shaped(Type::F32);
    let magnitude = if is_signed { x.total(Intrinsic::Abs) } else { x };
    let high = (magnitude >> 32).resize(words, false);
    let dropped = high.like(32) - high.total(Intrinsic::Ctlz);
    let count = dropped.resize(x.ty(), false);
    let kept = magnitude >> count;
    let top = kept.resize(words, false) | (kept << count).differs(magnitude).resize(words, false);
    let result = top.cast(CastOp::UiToFp, floats) * ((dropped + 127) << 23).bitcast(floats);
    if is_signed { result.unless(x.lt(0), -result) } else { result }
}
