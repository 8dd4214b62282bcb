//! What the steps share: a walk over the instructions that need one, and small control flow.

use smallvec::SmallVec;
use throughline_ir::edit::{Builder, Editor, Origin};
use throughline_ir::*;

use super::survey::{Needs, Survey};

pub(super) type Values = SmallVec<[Value; 8]>;

/// Calls `rewrite` on each instruction with these needs, also on those that it adds itself.
/// It goes backwards, so that splitting a block at each one takes linear time.
pub(super) fn for_each(
    survey: &mut Survey,
    edit: &mut Editor,
    needs: Needs,
    mut rewrite: impl FnMut(&mut Survey, &mut Editor, Inst) -> Result<()>,
) -> Result<()> {
    let mut pending: Vec<Inst> = edit.all_insts().collect();
    let mut known: usize = edit.inst_bound();
    while let Some(inst) = pending.pop() {
        if edit.contains(inst) && survey.inst(edit.module, edit, inst).intersects(needs) {
            rewrite(survey, edit, inst)?;
            edit.check_growth(inst, survey.bound)?;
            pending.extend((known..edit.inst_bound()).map(Inst::new));
            known = edit.inst_bound();
        }
    }
    Ok(())
}

/// Erases `inst` in favour of `value`, which is `None` if it has no result.
pub(super) fn finish(edit: &mut Editor, inst: Inst, value: Option<Value>) {
    match value {
        Some(value) => edit.replace(inst, value),
        None => edit.erase(inst),
    }
}

/// Replaces `inst` by code that may branch, with [`when`] and [`repeat`].
pub(super) fn replace_by_blocks(edit: &mut Editor, inst: Inst, code: impl FnOnce(&mut Builder) -> Option<Value>) {
    let head = edit.block_of(inst);
    let flags = edit[inst].flags;
    let tail = edit.split_before(inst);
    let mut build = edit.at_end(head, Origin::Replaces(inst));
    build.set_fast_math(flags);
    let value = code(&mut build);
    build.br(tail);
    finish(edit, inst, value);
}

/// Runs `code` only if `condition` holds. Gives its values, or else `otherwise`.
pub(super) fn when(
    build: &mut Builder,
    condition: Value,
    otherwise: &[Value],
    code: impl FnOnce(&mut Builder) -> Values,
) -> Values {
    if let Some(known) = build.module().as_u64(condition) {
        return if known != 0 { code(build) } else { otherwise.into() };
    }
    let head = build.block();
    let taken = build.edit.add_block(head);
    let join = build.edit.add_block(taken);
    build.cond_br(condition, taken, join);
    build.move_to_end(taken);
    let values = code(build);
    let taken = build.block();
    build.br(join);
    build.move_to_end(join);
    let merge = |(&value, &other)| build.phi(build.type_of(value), &[(value, taken), (other, head)]).into();
    values.iter().zip(otherwise).map(merge).collect()
}

/// A loop that runs at least once. `step` gives the next state, and whether to go round again.
pub(super) fn repeat<const N: usize>(
    build: &mut Builder,
    start: [Value; N],
    step: impl FnOnce(&mut Builder, [Value; N]) -> ([Value; N], Value),
) -> [Value; N] {
    let head = build.block();
    let body = build.edit.add_block(head);
    let exit = build.edit.add_block(body);
    build.br(body);
    build.move_to_end(body);
    let phis = start.map(|value| build.phi(build.type_of(value), &[(value, head)]));
    let (next, again) = step(build, phis.map(Value::from));
    let latch = build.block();
    for (phi, value) in phis.into_iter().zip(next) {
        build.edit.add_incoming(phi, value, latch);
    }
    build.cond_br(again, body, exit);
    build.move_to_end(exit);
    next
}

/// The lanes of a vector, or the members of an aggregate. A scalar is its own only lane.
pub(super) fn members(build: &mut Builder, whole: Value) -> Values {
    let ty = build.type_of(whole);
    (0..build.types().member_count(ty).unwrap_or(1)).map(|index| build.member(whole, index as u32)).collect()
}

/// The integer type, or vector of them, with the shape of `shape` and this width.
pub(super) fn int_like(build: &mut Builder, shape: Type, bits: u32) -> Type {
    let scalar = build.types().int(bits);
    build.types().shaped_like(shape, scalar)
}

/// The width of an integer or a float, or of those in a vector.
pub(super) fn width(build: &Builder, value: Value) -> u32 {
    build.edit.module.types.scalar_bits(build.type_of(value)).expect("the verifier allows only numbers here")
}

/// The integer type in which addresses like `pointer` are computed.
pub(super) fn index_type(build: &mut Builder, pointer: Value) -> Type {
    let ty = build.type_of(pointer);
    let module = build.module();
    module.types.int(module.layout.index_bits(module.types.space_of(ty)))
}

/// The address `offset` bytes into an access, and how it is accessed there.
pub(super) fn part_of_access(build: &mut Builder, pointer: Value, access: Access, offset: u64) -> (Value, Access) {
    let ty = index_type(build, pointer);
    let bytes = build.int(ty, offset);
    (build.offset(pointer, bytes), Access { align: access.align.at_offset(offset), ..access })
}

/// How a load or a store touches memory, with its alignment stated.
pub(super) fn stated_access(edit: &Editor, inst: Inst) -> Access {
    let access = edit[inst].op.access().unwrap_or_default();
    let ty = super::survey::accessed_type(edit.module, edit, inst);
    Access { align: edit.module.align_or_natural(access.align, ty), ..access }
}
