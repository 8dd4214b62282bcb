//! Does in 32 bits what need not be done in 64.
//!
//! A `size_t` has 64 bits, but the ids that it is made from and the offsets that it becomes have 32. A GPU takes several
//! instructions for a wide operation, and many devices have none. [`narrow_operands`] goes by what the operands can
//! be, before pointers are lowered. [`narrow_results`] goes by what is used of each result, after that.

mod operands;
mod results;

use throughline_ir::edit::{Builder, Editor, Operands};
use throughline_ir::{CastOp, Op, Type, Value};

pub(super) use operands::narrow_operands;
pub(super) use results::narrow_results;

/// The value that `value` extends, and whether it does so with its sign.
pub(super) fn extended(edit: &Editor, value: Value) -> Option<(Value, bool)> {
    let Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)) = edit.op_of(value)? else { return None };
    Some((edit.operand(value.inst(), 0), cast == CastOp::SExt))
}

/// Whether a scalar, or each lane of a vector, is a 64-bit integer.
fn is_wide(edit: &Editor, value: Value) -> bool {
    edit.module.types.scalar(edit.type_of(value)) == Type::I64
}

/// A word for each lane of `value`.
fn word_type(edit: &mut Editor, value: Value) -> Type {
    let shape = edit.type_of(value);
    edit.module.types.shaped_like(shape, Type::I32)
}

/// The low 32 bits of a wide integer, or a narrow one with its sign.
pub(super) fn low_word(build: &mut Builder, value: Value) -> Value {
    let ty = word_type(build.edit, value);
    if build.module().is_undefined(value) {
        return build.module().zero(ty);
    }
    if let Some(lanes) = build.types().lanes(ty).filter(|_| value.is_const()) {
        let low_lane = |lane: u32| {
            let lane = build.member(value, lane);
            low_word(build, lane)
        };
        let lanes: Operands = (0..lanes).map(low_lane).collect();
        return build.compose(ty, &lanes);
    }
    let (source, is_signed) =
        extended(build.edit, value).filter(|_| is_wide(build.edit, value)).unwrap_or((value, true));
    build.resize(source, ty, is_signed)
}
