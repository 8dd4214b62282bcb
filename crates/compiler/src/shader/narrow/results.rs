//! Wide operations of which only the low word is used.

use throughline_ir::analysis::Cfg;
use throughline_ir::edit::{Editor, Origin, Piece};
use throughline_ir::entity::SideTable;
use throughline_ir::{BinaryOp::*, CastOp, Inst, LocalTable, Op, Type, Value};

use super::{extended, is_wide, low_word, word_type};
use crate::shader::Platform;
use crate::shader::range::Range;

pub(in crate::shader) fn narrow_results(edit: &mut Editor, group_size: Option<[u32; 3]>, platform: Platform) {
    let is_narrow = find_narrow(edit, group_size);
    if !edit.scan().any(|(inst, _)| is_narrow[inst]) {
        return;
    }
    let cfg = Cfg::new(edit);
    let order = cfg.reverse_postorder().iter().flat_map(|&block| edit.insts(block));
    let narrow: Vec<Inst> = order.filter(|&inst| is_narrow[inst]).collect();
    let first_new = edit.inst_bound();
    let mut words = Words::default();
    for &inst in &narrow {
        words.0[inst] = Some(words.rebuild(edit, inst));
    }
    for &inst in &narrow {
        let word = words.of(edit, inst.into());
        if edit[inst].op == Op::Phi {
            for (value, from) in edit.incoming(inst).collect::<Vec<_>>() {
                let incoming = words.of(edit, value);
                edit.add_incoming(word.inst(), incoming, from);
            }
        }
        // Vulkan's debuggers cannot put a number together from pieces.
        if platform == Platform::Direct3D
            && edit[inst].ty == Type::I64
            && edit.is_described(inst)
            && Range::of(edit, group_size, inst.into()).is_within(Range::unsigned(32))
        {
            let pieces = [(word, 0), (edit.module.i32(0), 32)].map(|(value, offset)| Piece { value, offset, bits: 32 });
            edit.describe_by_pieces(inst, &pieces);
        }
        edit.lose_descriptions(inst, "only its low 32 bits are worked out");
    }
    // What takes the place of a value of the input stays, even if it is unused.
    let mut stands_in = LocalTable::<bool>::default();
    // Backwards, since the word of a later instruction may be the truncation of an earlier one.
    for &inst in narrow.iter().rev() {
        let cuts = edit.uses(inst).map(|used| used.user).filter(|&user| edit[user].op == Op::Cast(CastOp::Trunc));
        for cut in cuts.collect::<Vec<_>>() {
            let ty = edit[cut].ty;
            let word = words.of(edit, inst.into());
            let value = edit.instead_of(cut).trunc(word, ty);
            if !value.is_const() {
                stands_in[value] = true;
            }
            edit.replace(cut, value);
        }
    }
    narrow.iter().rev().for_each(|&inst| edit.erase(inst));
    for inst in (first_new..edit.inst_bound()).rev().map(Inst::new) {
        if edit.contains(inst) && !edit.is_used(inst) && !stands_in[inst.into()] {
            edit.erase(inst);
        }
    }
}

/// The wide instructions whose high word nothing needs.
fn find_narrow(edit: &Editor, group_size: Option<[u32; 3]>) -> SideTable<Inst, bool> {
    let mut is_narrow = SideTable::with_len(edit.inst_bound());
    let mut is_any = false;
    for (inst, _) in edit.scan().filter(|&(inst, _)| is_wide(edit, inst.into())) {
        is_narrow[inst] = depends_on_low_words(edit, group_size, inst);
        is_any |= is_narrow[inst];
    }
    if !is_any {
        return is_narrow;
    }
    let needs_all = |&inst: &Inst| !is_narrow[inst] && edit[inst].op != Op::Cast(CastOp::Trunc);
    let mut pending: Vec<Inst> = edit.scan().map(|(inst, _)| inst).filter(needs_all).collect();
    while let Some(inst) = pending.pop() {
        let operands = edit.operands(inst).iter().filter_map(|operand| operand.as_inst());
        pending.extend(operands.filter(|&operand| std::mem::take(&mut is_narrow[operand])));
    }
    is_narrow
}

/// Whether the low words of the operands settle that of the result.
fn depends_on_low_words(edit: &Editor, group_size: Option<[u32; 3]>, inst: Inst) -> bool {
    match edit[inst].op {
        Op::Binary(Shl) => {
            let count = edit.operand(inst, 1);
            edit.module.as_splat_bits(count).is_some()
                || (edit[inst].ty == Type::I64 && Range::of(edit, group_size, count).is_within(Range::up_to(31)))
        }
        Op::Binary(op) => matches!(op, Add | Sub | Mul | And | Or | Xor),
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => true,
        op => matches!(op, Op::Cast(CastOp::ZExt | CastOp::SExt) | Op::Select | Op::Phi | Op::Freeze),
    }
}

/// The low word of each wide instruction that has been asked for.
#[derive(Default)]
struct Words(SideTable<Inst, Option<Value>>);

impl Words {
    fn of(&mut self, edit: &mut Editor, value: Value) -> Value {
        let Some(inst) = value.as_inst() else { return low_word(&mut edit.at_entry(Origin::Synthetic), value) };
        *self.0[inst].get_or_insert_with(|| low_word(&mut edit.after(inst, Origin::Replaces(inst)), value))
    }

    /// A phi has no edges yet.
    fn rebuild(&mut self, edit: &mut Editor, inst: Inst) -> Value {
        let op = edit[inst].op;
        let ty = word_type(edit, inst.into());
        if op == Op::Phi {
            return edit.instead_of(inst).phi(ty, &[]).into();
        }
        if let Some((source, is_signed)) = extended(edit, inst.into()) {
            return edit.instead_of(inst).resize(source, ty, is_signed);
        }
        if op == Op::Binary(Shl) && edit.module.as_splat_bits(edit.operand(inst, 1)) >= Some(32) {
            return edit.module.zero(ty);
        }
        let mut operands = edit.copy_operands(inst);
        for operand in &mut operands {
            if is_wide(edit, *operand) {
                *operand = self.of(edit, *operand);
            }
        }
        edit.instead_of(inst).value(op, ty, &operands)
    }
}
