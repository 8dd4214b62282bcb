//! Choices that may differ between the lanes of a wave, where a device takes them to be the same unless it is told.
//!
//! The source need not have made such a choice: an optimiser turns two accesses in two branches into one after a phi.

use throughline_ir::edit::Editor;
use throughline_ir::{Inst, IntPredicate, Machine, Op, Result, Value};

use crate::shader::{Interface, ResourceKind, ShaderOp, immediate};

/// How many instructions are looked at to show that one value is uniform.
const BUDGET: u32 = 64;

/// Marks the arrays of resources whose index may vary, and reads push constants only at fixed places.
pub(super) fn settle(edit: &mut Editor, interface: &mut Interface, bound: usize) -> Result<()> {
    let has_index = |&inst: &Inst| {
        matches!(ShaderOp::of(edit[inst].op), Some(ShaderOp::Handle | ShaderOp::BufferLoad))
            && !edit.operand(inst, 1).is_const()
    };
    for inst in edit.all_insts().filter(has_index).collect::<Vec<_>>() {
        let is_handle = ShaderOp::of(edit[inst].op) == Some(ShaderOp::Handle);
        let number = resource_of(edit, if is_handle { inst } else { edit.operand(inst, 0).inst() });
        let resource = &interface.resources[number];
        let varies = || !is_uniform(edit, interface, edit.operand(inst, 1), &mut { BUDGET });
        match resource.kind {
            _ if is_handle && resource.count != 1 && varies() => interface.resources[number].is_non_uniform = true,
            ResourceKind::PushConstants { bytes } if !is_handle && varies() => {
                edit.check_growth(inst, bound.saturating_sub(bytes as usize))?;
                choose_among_words(edit, inst, bytes / 4);
            }
            _ => {}
        }
    }
    Ok(())
}

fn resource_of(edit: &Editor, handle: Inst) -> usize {
    immediate(edit.module, edit.operand(handle, 0)) as usize
}

/// Whether a value is surely the same in a whole work-group.
fn is_uniform(edit: &Editor, interface: &Interface, value: Value, budget: &mut u32) -> bool {
    let Some(inst) = value.as_inst() else { return true };
    let op = edit[inst].op;
    let follows_operands = match ShaderOp::of(op) {
        Some(ShaderOp::GroupId | ShaderOp::GroupSize | ShaderOp::GroupCount | ShaderOp::SpecConstant) => true,
        Some(ShaderOp::Handle) => !interface.resources[resource_of(edit, inst)].is_writable,
        Some(ShaderOp::BufferLoad | ShaderOp::HighProduct) => true,
        Some(_) => false,
        None => matches!(
            op,
            Op::Binary(_)
                | Op::Cast(_)
                | Op::ICmp(_)
                | Op::Select
                | Op::Freeze
                | Op::ExtractElement
                | Op::InsertElement
        ),
    };
    *budget = budget.saturating_sub(1);
    follows_operands
        && *budget > 0
        && edit.operands(inst).iter().all(|&operand| is_uniform(edit, interface, operand, budget))
}

/// An index into push constants must be uniform (VUID-RuntimeSpirv-None-04745), and nothing can say otherwise.
fn choose_among_words(edit: &mut Editor, load: Inst, words: u32) {
    let ty = edit[load].ty;
    let [handle, index] = [0, 1].map(|position| edit.operand(load, position));
    let mut build = edit.instead_of(load);
    let mut chosen = build.module().zero(ty);
    for position in 0..words {
        let fixed = build.i32(position);
        let word = ShaderOp::BufferLoad.build(&mut build, ty, &[handle, fixed]);
        let is_this = build.icmp(IntPredicate::Eq, index, fixed);
        chosen = build.select(is_this, word, chosen);
    }
    edit.replace(load, chosen);
}
