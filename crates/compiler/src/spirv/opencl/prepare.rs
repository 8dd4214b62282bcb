//! Rewrites the few things that are fine in LLVM but have no form in a SPIR-V kernel.

use rustc_hash::FxHashMap;
use throughline_ir::analysis::GepStep;
use throughline_ir::edit::{Editor, Operands, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::*;

use crate::source::{EntryPoint, Handle, is_kernel, space};

pub(super) fn run(module: &mut Module, kernels: &mut [EntryPoint]) -> Result<()> {
    let functions = module.defined_functions();
    let mut holds_empty = SideTable::<Type, Option<bool>>::default();
    let has_empty_arrays = module.types.iter().any(|(_, kind)| matches!(kind, TypeKind::Array { len: 0, .. }));
    let is_private_table =
        |global: &Global| global.is_variable() && global.space == space::PRIVATE && global.is_constant;
    let has_private_tables = module.globals().iter().any(|&id| is_private_table(&module[id]));
    for &function in &functions {
        let mut edit = module.edit(function);
        simplify_spaces_and_callees(&mut edit);
        branch_between_handles(&mut edit);
        if has_empty_arrays {
            step_over_empty_arrays(&mut edit, &mut holds_empty);
        }
        if has_private_tables {
            copy_private_tables(&mut edit)?;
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

/// Variables are only ever private, casts only lead to and from the generic address space, and a call
/// names a function rather than an alias of it.
fn simplify_spaces_and_callees(edit: &mut Editor) {
    let module = &*edit.module;
    let is_affected = |&(inst, data): &(Inst, &InstData)| match data.op {
        Op::Alloca { .. } => module.types.space(data.ty) == Some(space::GENERIC),
        Op::Cast(CastOp::AddrSpaceCast) => {
            stopover(module.types.space(edit.type_of(edit.operand(inst, 0))), module.types.space(data.ty)).is_some()
        }
        Op::Call { .. } => {
            module.as_global(edit.operand(inst, 0)).is_some_and(|callee| module[callee].kind == GlobalKind::Alias)
        }
        _ => false,
    };
    let mut pending: Vec<Inst> = edit.scan().filter(is_affected).map(|(inst, _)| inst).collect();
    while let Some(inst) = pending.pop() {
        let InstData { op, ty, .. } = edit[inst];
        let first = edit.operand(inst, 0);
        let from = edit.module.types.space(edit.type_of(first));
        let pointee = edit.module.types.pointee(ty);
        if let Op::Call { site, .. } = op {
            let target = edit.module.as_global(first).map(|alias| &edit.module[edit.module.behind_aliases(alias)]);
            if let Some(target) =
                target.filter(|target| target.is_function() && target.ty == edit.module.call_sites[site].signature)
            {
                edit.set_operand(inst, 0, target.address);
            }
        } else if let Op::Alloca { .. } = op {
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

/// Optimisers make selects of images and samplers, and SPIR-V has only phis of them.
fn branch_between_handles(edit: &mut Editor) {
    let is_affected = |data: &InstData| data.op == Op::Select && Handle::of(edit.module, data.ty).is_some();
    if !edit.scan().any(|(_, data)| is_affected(data)) {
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

/// Private memory belongs to a function, so each function that reads a constant there gets a copy.
fn copy_private_tables(edit: &mut Editor) -> Result<()> {
    let mut copies = FxHashMap::<GlobalId, Value>::default();
    let mut ordered = Vec::new();
    for inst in edit.all_insts().collect::<Vec<_>>() {
        for position in 0..edit.operands(inst).len() {
            let Some(id) = edit.module.as_global(edit.operand(inst, position)) else { continue };
            let Global { ty, align, space: space::PRIVATE, is_constant: true, initializer: Some(content), .. } =
                edit.module[id]
            else {
                continue;
            };
            let copy = *copies.entry(id).or_insert_with(|| {
                let mut build = edit.at_entry(Origin::Prologue);
                let copy = build.alloca(ty, align);
                build.store(content, copy, Access::aligned(align));
                ordered.push(copy);
                copy
            });
            edit.set_operand(inst, position, copy);
        }
    }
    // A kernel outlives every use of its copy. In any other function, the address must not get out.
    if !is_kernel(edit.module, edit.function()) {
        while let Some(address) = ordered.pop() {
            for used in edit.uses(address) {
                let is_intrinsic =
                    edit.callee(used.user).is_some_and(|callee| edit.module.name_of(callee).starts_with("llvm."));
                match edit[used.user].op {
                    Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => ordered.push(used.user.into()),
                    Op::Load(_) | Op::ICmp(_) | Op::Machine { .. } => {}
                    Op::Store(_) if used.position == 1 => {}
                    _ if is_intrinsic => {}
                    _ => {
                        return Err(edit.unsupported(
                            used.user,
                            "passing on the address of a constant in address space 0 is not supported",
                        ));
                    }
                }
            }
        }
    }
    Ok(())
}

/// An entry point cannot be called. A kernel that is called becomes a plain function, and a new
/// kernel with its name calls that. Gives the new kernel for each old one.
fn separate_called_kernels(module: &mut Module, functions: &[GlobalId]) -> FxHashMap<GlobalId, GlobalId> {
    let mut wrappers = FxHashMap::default();
    let mut called = Vec::new();
    for body in functions.iter().filter_map(|&function| module.body(function)) {
        let callees = body
            .scan()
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
