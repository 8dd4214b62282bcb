//! Rewrites the few things that are fine in LLVM but have no form in a SPIR-V kernel.

use rustc_hash::FxHashMap;
use throughline_ir::analysis::GepStep;
use throughline_ir::edit::{Editor, Operands, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::*;

use super::constants;
use crate::source::{EntryPoint, Handle, is_kernel, space};

pub(super) fn run(module: &mut Module, kernels: &mut [EntryPoint]) -> Result<()> {
    constants::copy_private_tables(module, &kernels.iter().map(|kernel| kernel.function).collect::<Vec<_>>())?;
    let functions = module.defined_functions();
    let is_loose = |ty: Type| module.types.scalar_bits(ty).is_some() && module.align_of(ty) < module.store_size(ty);
    let has_loose_types = module.types.iter().any(|(ty, _)| is_loose(ty) && module.types.scalar_bits(ty) <= Some(64));
    let mut twins = FxHashMap::default();
    let mut holds_empty = SideTable::<Type, Option<bool>>::default();
    let has_empty_arrays = module.types.iter().any(|(_, kind)| matches!(kind, TypeKind::Array { len: 0, .. }));
    for &function in &functions {
        let mut edit = module.edit(function);
        constants::cast_to_twins(&mut edit, &mut twins);
        simplify_spaces(&mut edit);
        branch_between_handles(&mut edit);
        if has_loose_types {
            state_alignments(&mut edit);
        }
        if has_empty_arrays {
            step_over_empty_arrays(&mut edit, &mut holds_empty);
        }
    }
    let wrappers = separate_called_kernels(module, &functions);
    // Entry points stay in the order of their definitions.
    kernels.sort_by_key(|kernel| wrappers.get(&kernel.function).copied());
    for kernel in kernels {
        kernel.function = wrappers.get(&kernel.function).copied().unwrap_or(kernel.function);
        super::arguments::make_legal(&mut module.edit(kernel.function));
    }
    Ok(())
}

/// Variables are only ever private, and casts only lead to and from the generic address space.
fn simplify_spaces(edit: &mut Editor) {
    let module = &*edit.module;
    let is_affected = |&(inst, data): &(Inst, &InstData)| match data.op {
        Op::Alloca { .. } => module.types.space(data.ty) == Some(space::GENERIC),
        Op::Cast(CastOp::AddrSpaceCast) => {
            stopover(module.types.space(edit.type_of(edit.operand(inst, 0))), module.types.space(data.ty)).is_some()
        }

        _ => false,
    };
    let mut pending: Vec<Inst> =
        edit.scan_for(Contents::OTHER_SPACES).filter(is_affected).map(|(inst, _)| inst).collect();
    while let Some(inst) = pending.pop() {
        let InstData { op, ty, .. } = edit[inst];
        let first = edit.operand(inst, 0);
        let from = edit.module.types.space(edit.type_of(first));
        let pointee = edit.module.types.pointee(ty);
        if let Op::Alloca { .. } = op {
            let private = edit.module.types.pointer(space::PRIVATE, pointee);
            let mut build = edit.instead_of(inst);
            let variable = build.like(inst, private, &[first]);
            let generic = build.cast(CastOp::AddrSpaceCast, variable.into(), ty);
            edit.replace(inst, generic);
        } else if let Some(space) = stopover(from, edit.module.types.space(ty)).filter(|_| !edit.module.is_zero(first))
        {
            let halfway = edit.module.types.pointer(space, pointee);
            let halfway = edit.instead_of(inst).inst(op, halfway, &[first]);
            edit.set_operand(inst, 0, halfway);
            pending.extend([halfway, inst]);
        }
    }
}

/// An access that states no alignment has the data layout's in LLVM, and its type's size in SPIR-V.
fn state_alignments(edit: &mut Editor) {
    for inst in edit.all_insts().collect::<Vec<_>>() {
        let stated =
            |access: Access, ty: Type| Access { align: edit.module.align_or_natural(access.align, ty), ..access };
        let op = match edit[inst].op {
            Op::Load(access) => Op::Load(stated(access, edit[inst].ty)),
            Op::Store(access) => Op::Store(stated(access, edit.type_of(edit.operand(inst, 0)))),
            _ => continue,
        };
        edit.set_op(inst, op);
    }
}

/// Optimisers make selects of images and samplers, and SPIR-V has only phis of them.
fn branch_between_handles(edit: &mut Editor) {
    let is_affected = |data: &InstData| matches!(data.op, Op::Select) && Handle::of(edit.module, data.ty).is_some();
    if !edit.scan_for(Contents::SELECTS).any(|(_, data)| is_affected(data)) {
        return;
    }
    let selects: Vec<Inst> = edit.all_insts().filter(|&inst| is_affected(&edit[inst])).collect();
    for select in selects.into_iter().rev() {
        let head = edit.block_of(select);
        let operands = edit.copy_operands(select);
        let ty = edit[select].ty;
        let tail = edit.split_before(select);
        let detour = edit.add_block(head);
        let mut build = edit.at_end(head, Origin::Replaces(select));
        build.cond_br(operands[0], detour, tail);
        build.move_to_end(detour);
        build.br(tail);
        let phi = edit.instead_of(select).phi(ty, &[(operands[1], detour), (operands[2], head)]);
        edit.replace(select, phi.into());
    }
}

/// The address space that a cast has to pass through, if it has no instruction of its own.
fn stopover(from: Option<Space>, to: Option<Space>) -> Option<Space> {
    use space::{DEVICE, GENERIC, GLOBAL, HOST, PRIVATE, SHARED};
    match (from?, to?) {
        (GLOBAL, DEVICE | HOST) | (DEVICE | HOST, GLOBAL) => None,
        (DEVICE | HOST, PRIVATE | SHARED | GENERIC | DEVICE | HOST) | (PRIVATE | SHARED | GENERIC, DEVICE | HOST) => {
            Some(GLOBAL)
        }
        (PRIVATE | GLOBAL | SHARED, PRIVATE | GLOBAL | SHARED) => Some(GENERIC),
        _ => None,
    }
}

fn holds_empty_array(types: &Types, ty: Type, known: &mut SideTable<Type, Option<bool>>) -> bool {
    let holds = known[ty].unwrap_or_else(|| {
        matches!(types[ty], TypeKind::Array { len: 0, .. })
            || (types.is_aggregate(ty) && types.parts(ty).any(|part| holds_empty_array(types, part, known)))
    });
    *known[ty].insert(holds)
}

/// SPIR-V has no empty array to index, so such addresses are computed in bytes.
fn step_over_empty_arrays(edit: &mut Editor, known: &mut SideTable<Type, Option<bool>>) {
    let affected = |(inst, data): (Inst, &InstData)| match data.op {
        Op::Gep(source) if holds_empty_array(&edit.module.types, source, known) => Some((inst, source)),
        _ => None,
    };
    for (inst, source) in edit.scan().filter_map(affected).collect::<Vec<_>>() {
        let operands = edit.copy_operands(inst);
        let ty = edit[inst].ty;
        let steps: Vec<GepStep> = edit.module.gep_steps(source, &operands[1..]).collect();
        let bits = edit.module.layout.index_bits(edit.module.types.space_of(ty));
        let mut build = edit.instead_of(inst);
        let index_type = build.types().int(bits);
        let zero = build.int(index_type, 0);
        let offset = build.add_steps(zero, steps);
        let address = build.gep(Type::I8, operands[0], &[offset], Flags::empty());
        let address = build.bitcast(address, ty);
        edit.replace(inst, address);
    }
}

/// An entry point cannot be called. A kernel that is called becomes a plain function, and a new
/// kernel with its name calls that. Gives the new kernel for each old one.
fn separate_called_kernels(module: &mut Module, functions: &[GlobalId]) -> FxHashMap<GlobalId, GlobalId> {
    let mut wrappers = FxHashMap::default();
    let mut called = Vec::new();
    for body in functions.iter().filter_map(|&function| module.body(function)) {
        let callees = body
            .scan_for(Contents::CALLS)
            .filter(|(_, data)| matches!(data.op, Op::Call { .. }))
            .filter_map(|(inst, _)| module.callee(body, inst));
        called.extend(callees.filter(|&callee| is_kernel(module, callee)));
    }
    called.sort_unstable();
    called.dedup();
    for inner in called {
        let Global { name, ty, space, attributes, attachments, .. } = module[inner];
        let inner_name = module.strings.add(&format!("{}.body", module.name_of(inner)));
        module.rename(inner, inner_name);
        module[inner].convention = Convention::SPIR_FUNC;
        module[inner].linkage = Linkage::Internal;
        let mut entry = Global::new(GlobalKind::Function, name, ty, space);
        entry.convention = Convention::SPIR_KERNEL;
        entry.attributes = attributes;
        entry.attachments = module.with_attachment(attachments, "dbg", Md::NULL);
        let entry = module.add_global(entry);
        hand_over_metadata(module, inner, entry);

        let mut edit = module.define_function(entry);
        let arguments: Operands = (0..edit.params.len()).map(Value::param).collect();
        let mut build = edit.at_entry(Origin::Synthetic);
        let result = build.call(inner, &arguments);
        let has_result = build.type_of(result) != Type::VOID;
        build.ret(has_result.then_some(result));
        wrappers.insert(inner, entry);
    }
    wrappers
}

/// Makes the spelled-out execution modes name `to` rather than `from`.
fn hand_over_metadata(module: &mut Module, from: GlobalId, to: GlobalId) {
    let [from, to] = [from, to].map(|id| module[id].address.as_const().map_or(Md::NULL, Md::value));
    for node in module.named_metadata("spirv.ExecutionMode").to_vec() {
        if module.metadata.element(node, 0) == from {
            module.metadata.set_element(node, 0, to);
        }
    }
}
