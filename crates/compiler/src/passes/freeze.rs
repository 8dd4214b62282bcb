//! Makes `freeze` hold on targets that lack it.
//!
//! A frozen value is the same at each use, and SPIR-V's and DXIL's undefined values need not be. A driver's optimiser
//! sees through any copy. So each source of an undefined value that leads to a `freeze` is given a defined one.

use smallvec::SmallVec;
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{
    BinaryOp, CastOp, Constant, Contents, Flags, GlobalId, Inst, LocalTable, Module, Op, Type, Value,
};

/// The flags whose broken promise gives poison.
const PROMISES: Flags = Flags::NSW.union(Flags::NUW).union(Flags::EXACT).union(Flags::NNAN).union(Flags::NINF);

pub(crate) fn run(module: &mut Module) {
    let mut is_intrinsic = SideTable::<GlobalId, Option<bool>>::default();
    for function in module.defined_functions() {
        let Some(body) = module.body(function) else { continue };
        let mut pending: Vec<Inst> = body
            .scan_for(Contents::FREEZES)
            .filter(|(_, data)| matches!(data.op, Op::Freeze))
            .map(|(inst, _)| inst)
            .collect();
        if pending.is_empty() {
            continue;
        }
        let edit = &mut module.edit(function);
        let mut seen = LocalTable::<bool>::default();
        while let Some(inst) = pending.pop() {
            if std::mem::replace(&mut seen[inst.into()], true) {
                continue;
            }
            match edit[inst].op {
                Op::Alloca { .. } => clear_slot(edit, inst, &mut pending),
                Op::Call { .. } => {
                    let Some(callee) = edit.callee(inst) else { continue };
                    if *is_intrinsic[callee]
                        .get_or_insert_with(|| Intrinsic::of(edit.module, callee).is_some_and(Intrinsic::is_pure))
                    {
                        define_operands(edit, inst, &mut pending);
                    }
                }
                _ => define_operands(edit, inst, &mut pending),
            }
        }
    }
}

fn define_operands(edit: &mut Editor, inst: Inst, pending: &mut Vec<Inst>) {
    if !matches!(edit[inst].op, Op::Gep(_)) {
        edit.set_flags(inst, edit[inst].flags - PROMISES);
    }
    for (position, operand) in edit.copy_operands(inst).into_iter().enumerate() {
        pending.extend(operand.as_inst());
        let defined = defined(edit.module, operand);
        if defined != operand {
            edit.set_operand(inst, position, defined);
        }
    }
    // A shift by the width or more is poison too.
    if let Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) = edit[inst].op
        && let Some(width) = edit.module.types.int_bits(edit[inst].ty)
        && edit.module.as_splat_bits(edit.operand(inst, 1)).is_none_or(|count| count >= width.into())
    {
        let count = edit.operand(inst, 1);
        let mut build = edit.instead_of(inst);
        let count = match width.is_power_of_two() {
            true => build.binary_imm(BinaryOp::And, count, width - 1),
            false => build.binary_imm(BinaryOp::URem, count, width),
        };
        edit.set_operand(inst, 1, count);
    }
}

/// The constant with zeros for its undefined lanes.
fn defined(module: &mut Module, value: Value) -> Value {
    let Some(data) = value.as_const().map(|constant| module.constants[constant]) else { return value };
    let is_handle = module.is_reference(data.ty) && !module.types.is_pointer(data.ty);
    match data.kind {
        Constant::Undef | Constant::Poison if !is_handle => module.zero(data.ty),
        Constant::Aggregate(lanes) if module.types.lanes(data.ty).is_some() => {
            let mut lanes = SmallVec::<[Value; 16]>::from_slice(&module.value_lists[lanes]);
            lanes.iter_mut().for_each(|lane| *lane = defined(module, *lane));
            module.aggregate(data.ty, &lanes)
        }
        _ => value,
    }
}

/// Memory that a frozen value is loaded from starts as zeros, and what is stored in it must be defined as well.
fn clear_slot(edit: &mut Editor, slot: Inst, pending: &mut Vec<Inst>) {
    let Op::Alloca { ty, align } = edit[slot].op else { return };
    let mut addresses = vec![slot];
    let mut markers = Vec::new();
    while let Some(address) = addresses.pop() {
        for used in edit.uses(address) {
            match edit[used.user].op {
                Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) if used.user != address => {
                    addresses.push(used.user)
                }
                Op::Store(_) if used.position == 1 => pending.push(used.user),
                _ if edit
                    .callee(used.user)
                    .is_some_and(|callee| edit.module.name_of(callee).starts_with("llvm.lifetime.")) =>
                {
                    markers.push(used.user);
                }
                _ => {}
            }
        }
    }
    // They would make the memory undefined again.
    markers.into_iter().for_each(|marker| edit.erase(marker));
    let Some(count) = edit.module.as_u64(edit.operand(slot, 0)) else { return };
    let align = edit.module.align_or_natural(align, ty);
    let mut build = edit.after(slot, Origin::Synthetic);
    if count == 1 && (build.types().scalar_bits(ty).is_some() || build.types().is_pointer(ty)) {
        let zero = build.module().zero(ty);
        build.store(zero, slot.into(), throughline_ir::Access::aligned(align));
    } else if !build.module().is_reference(ty) {
        let zero = build.int(Type::I8, 0);
        let bytes = build.module().size_of(ty).saturating_mul(count);
        Intrinsic::Memset.call_on_memory(&mut build, slot.into(), zero, bytes, align);
    }
}
