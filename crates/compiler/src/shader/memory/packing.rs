//! Moves vectors of narrow lanes as words. A target without those lanes would otherwise access each by itself, and
//! take two atomic operations to store one.

use throughline_ir::edit::Editor;
use throughline_ir::{Access, Inst, Op, Type};

use crate::source::space;

/// It comes before the legaliser, which splits such vectors. Pointer lowering cuts up a word that is not aligned.
pub(crate) fn pack_narrow_lanes(edit: &mut Editor, narrowest_bytes: u32) {
    let is_access = |&inst: &Inst| matches!(edit[inst].op, Op::Load(access) | Op::Store(access) if !access.is_atomic());
    for inst in edit.all_insts().filter(is_access).collect::<Vec<_>>() {
        let (stored, pointer, access) = match (edit[inst].op, edit.operands(inst)) {
            (Op::Load(access), &[pointer]) => (None, pointer, access),
            (Op::Store(access), &[value, pointer]) => (Some(value), pointer, access),
            _ => continue,
        };
        let ty = stored.map_or(edit[inst].ty, |value| edit.type_of(value));
        let types = &edit.module.types;
        let is_narrow = matches!(types.int_bits(ty), Some(bits @ (8 | 16)) if bits < 8 * narrowest_bytes);
        // A private variable keeps its own type, which its debug info describes.
        if !is_narrow || types.lanes(ty).is_none() || types.space(edit.type_of(pointer)) == Some(space::PRIVATE) {
            continue;
        }
        let packed = match edit.module.bits_of(ty) {
            16 => Type::I16,
            32 => Type::I32,
            bits if bits % 32 == 0 => edit.module.types.vector(Type::I32, (bits / 32) as u32),
            _ => continue,
        };
        let access = Access { align: edit.module.align_or_natural(access.align, ty), ..access };
        let mut build = edit.instead_of(inst);
        if let Some(value) = stored {
            let words = build.bitcast(value, packed);
            build.store(words, pointer, access);
            edit.erase(inst);
        } else {
            let words = build.load(packed, pointer, access);
            let value = build.bitcast(words, ty);
            edit.replace(inst, value);
        }
    }
}
