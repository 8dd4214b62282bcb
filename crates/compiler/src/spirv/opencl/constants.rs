//! Constants in memory that a SPIR-V kernel cannot reach as the input does.
//!
//! Front ends for CPUs leave constants in address space 0, which is private memory here. CUDA makes generic
//! pointers to constant memory, which OpenCL cannot.

use rustc_hash::FxHashMap;
use throughline_ir::analysis::Roots;
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::*;

use crate::passes::inline;
use crate::source::{is_kernel, space};

fn is_private_table(global: &Global) -> bool {
    global.is_variable() && global.space == space::PRIVATE && global.is_constant && global.initializer.is_some()
}

/// Private memory belongs to a function, so each function that reads a constant there gets a copy.
pub(super) fn copy_private_tables(module: &mut Module, kernels: &[GlobalId]) -> Result<()> {
    if !module.globals().iter().any(|&id| is_private_table(&module[id])) {
        return Ok(());
    }
    // A kernel outlives every use of its copy. In any other function, the address must not get out.
    let leaks = |module: &Module, function: GlobalId| first_leak(module, function).is_some();
    inline::inline_needed(module, kernels, "it passes on the address of a constant in address space 0", leaks)?;
    for function in module.defined_functions() {
        let leak = first_leak(module, function);
        let edit = &mut module.edit(function);
        if let Some(user) = leak {
            let message = "passing on the address of a constant in address space 0 is not supported outside a kernel";
            return Err(edit.unsupported(user, message));
        }
        let mut copies = FxHashMap::<GlobalId, Value>::default();
        for (user, position, table) in table_uses(edit.module, edit).collect::<Vec<_>>() {
            let Global { ty, align, initializer: Some(content), .. } = edit.module[table] else { continue };
            let copy = *copies.entry(table).or_insert_with(|| {
                let mut build = edit.at_entry(Origin::Prologue);
                let copy = build.alloca(ty, align);
                build.store(content, copy, Access::aligned(align));
                copy
            });
            edit.set_operand(user, position, copy);
        }
    }
    Ok(())
}

fn table_uses(module: &Module, body: &Body) -> impl Iterator<Item = (Inst, usize, GlobalId)> {
    module.global_operands(body).filter(|&(.., global)| is_private_table(&module[global]))
}

/// An instruction through which the address of a table may leave a function that is no kernel.
fn first_leak(module: &Module, function: GlobalId) -> Option<Inst> {
    let body = module.body(function).filter(|_| !is_kernel(module, function))?;
    let mut pending: Vec<(Inst, usize)> =
        table_uses(module, body).map(|(user, position, _)| (user, position)).collect();
    while let Some((user, position)) = pending.pop() {
        match body[user].op {
            Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {
                pending.extend(body.uses(user).map(|used| (used.user, used.position)));
            }
            Op::Load(_) | Op::ICmp(_) | Op::Machine { .. } => {}
            Op::Store(_) if position == 1 => {}
            _ if module.callee(body, user).is_some_and(|callee| module.name_of(callee).starts_with("llvm.")) => {}
            _ => return Some(user),
        }
    }
    None
}

/// Makes each cast out of constant memory lead to a twin of its variable in global memory. One whose variable is
/// not known stays, to be refused.
pub(super) fn cast_to_twins(edit: &mut Editor, twins: &mut FxHashMap<GlobalId, GlobalId>) {
    let space_of = |value: Value| edit.module.types.space(edit.type_of(value));
    let leaves_constants = |&(inst, data): &(Inst, &InstData)| {
        matches!(data.op, Op::Cast(CastOp::AddrSpaceCast))
            && space_of(edit.operand(inst, 0)) == Some(space::CONSTANT)
            && matches!(space_of(inst.into()), Some(space::GENERIC | space::GLOBAL))
    };
    let casts: Vec<Inst> =
        edit.scan_for(throughline_ir::Contents::OTHER_SPACES).filter(leaves_constants).map(|(inst, _)| inst).collect();
    if casts.is_empty() {
        return;
    }
    let roots = Roots::new(edit.module, edit);
    for cast in casts {
        let pointer = edit.operand(cast, 0);
        let (&[root], false) = (roots.of(pointer), roots.might_be_number(pointer)) else { continue };
        let is_settled =
            |&id: &GlobalId| edit.module[id].initializer.is_some() && !edit.module[id].externally_initialized;
        let Some(variable) = edit.module.as_global(root).filter(is_settled) else { continue };
        let twin = *twins.entry(variable).or_insert_with(|| add_twin(edit.module, variable));
        let ty = edit[cast].ty;
        let mut build = edit.instead_of(cast);
        let mut address = build.module()[twin].address;
        if pointer != root {
            let bits = build.module().layout.pointer_bits(space::CONSTANT);
            let integer = build.types().int(bits);
            let [here, start] = [pointer, root].map(|pointer| build.cast(CastOp::PtrToInt, pointer, integer));
            let offset = build.sub(here, start);
            address = build.gep(Type::I8, address, &[offset], Flags::empty());
        }
        let is_global = build.types().space(ty) == Some(space::GLOBAL);
        let mut result = build.cast(if is_global { CastOp::Bitcast } else { CastOp::AddrSpaceCast }, address, ty);
        if matches!(build.edit.op_of(pointer), Some(Op::Phi | Op::Select | Op::Load(_))) {
            let [null, new_null] = [build.type_of(pointer), ty].map(|ty| build.module().zero(ty));
            let is_null = build.icmp(IntPredicate::Eq, pointer, null);
            result = build.select(is_null, new_null, result);
        }
        edit.replace(cast, result);
    }
}

fn add_twin(module: &mut Module, variable: GlobalId) -> GlobalId {
    let Global { ty, align, initializer, .. } = module[variable];
    let name = module.strings.add(&format!("{}.global", module.name_of(variable)));
    module.add_constant(name, ty, space::GLOBAL, initializer, align)
}
