//! Addresses that pass through integers, as those of inline PTX do.

use throughline_ir::edit::{Builder, Editor};
use throughline_ir::{BinaryOp, CastOp, Constant, Flags, Inst, Module, Op, Result, Type, Value};

use crate::source::space;

/// How many operations are searched for the pointer that a short address was made from.
const DEEPEST: usize = 8;

/// Turns an integer back into the pointer that it was. For an address of 32 bits there is no other way, since a
/// target's shared memory need not lie so low.
pub(super) fn recover_pointers(module: &mut Module) -> Result<()> {
    for function in module.defined_functions() {
        let mut edit = module.edit(function);
        let casts = edit.scan().filter(|(_, data)| data.op == Op::Cast(CastOp::IntToPtr));
        let casts = casts.filter(|(_, data)| edit.module.types.is_pointer(data.ty)).map(|(inst, _)| inst);
        for cast in casts.collect::<Vec<_>>() {
            recover(&mut edit, cast)?;
        }
    }
    Ok(())
}

fn recover(edit: &mut Editor, cast: Inst) -> Result<()> {
    let ty = edit[cast].ty;
    let address = edit.operand(cast, 0);
    let is_full = edit.module.bits_of(edit.type_of(address)) >= edit.module.bits_of(ty);
    let is_local = matches!(edit.module.types.space_of(ty), space::SHARED | space::PRIVATE);
    let pointer = match operation(edit, address) {
        Some((Op::Cast(CastOp::PtrToInt), [pointer, _])) if is_full => pointer,
        _ if is_local && (!is_full || widened(edit, address).is_some()) => {
            let message = "an address of 32 bits is not supported unless it is plainly that of a pointer, plus offsets";
            pointer_behind(&mut edit.instead_of(cast), address, DEEPEST)
                .ok_or_else(|| edit.unsupported(cast, message))?
        }
        _ => return Ok(()),
    };
    let pointer = edit.instead_of(cast).cast(CastOp::AddrSpaceCast, pointer, ty);
    edit.replace(cast, pointer);
    if let Some(unused) =
        address.as_inst().filter(|&inst| matches!(edit[inst].op, Op::Cast(CastOp::PtrToInt)) && !edit.is_used(inst))
    {
        edit.erase(unused);
    }
    Ok(())
}

/// The operation behind an instruction or a constant, with its first and its last operand.
fn operation(edit: &Editor, value: Value) -> Option<(Op, [Value; 2])> {
    let (op, operands) = match edit.module.constant(value) {
        Some(Constant::Expr { op, operands, .. }) => (op, &edit.module.value_lists[operands]),
        _ => (edit.op_of(value)?, edit.operands(value.inst())),
    };
    Some((op, [*operands.first()?, *operands.last()?]))
}

/// The integer of which this one has only the low word.
fn widened(edit: &Editor, address: Value) -> Option<Value> {
    match operation(edit, address)? {
        (Op::Cast(CastOp::ZExt | CastOp::SExt), [short, _]) => Some(short),
        (Op::Binary(BinaryOp::And), [long, mask]) if edit.module.as_u64(mask) == Some(u32::MAX.into()) => Some(long),
        _ => None,
    }
}

/// It builds nothing unless it succeeds.
fn pointer_behind(build: &mut Builder, address: Value, depth: usize) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    if let Some(other) = widened(build.edit, address) {
        return pointer_behind(build, other, depth);
    }
    let (op, [left, right]) = operation(build.edit, address)?;
    let is_sum = op == Op::Binary(BinaryOp::Add)
        || address.as_inst().is_some_and(|inst| build.edit[inst].flags.contains(Flags::DISJOINT));
    match op {
        Op::Cast(CastOp::PtrToInt) => Some(left),
        Op::Cast(CastOp::Trunc) if build.type_of(address) == Type::I32 => pointer_behind(build, left, depth),
        _ if is_sum => [[left, right], [right, left]].into_iter().find_map(|[base, offset]| {
            let base = pointer_behind(build, base, depth)?;
            let offset = build.resize(offset, Type::I32, true);
            Some(build.gep(Type::I8, base, &[offset], Flags::empty()))
        }),
        _ => None,
    }
}
