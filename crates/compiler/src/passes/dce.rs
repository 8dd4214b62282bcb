//! Removes the instructions, functions and variables that nothing needs.

use throughline_ir::edit::Editor;
use throughline_ir::entity::SideTable;
use throughline_ir::metadata::{Kind, Md};
use throughline_ir::*;

use super::effects::{Effect, Effects};

pub(crate) fn run(module: &mut Module) {
    let mut effects = Effects::default();
    for function in module.defined_functions() {
        let edit = &mut module.edit(function);
        remove_dead_code(edit, &mut effects);
        edit.compact_if_sparse();
    }
    remove_dead_globals(module, "its function is never called");
}

/// Starts from the instructions with effects, so that a cycle of phis does not keep itself alive.
pub(super) fn remove_dead_code(edit: &mut Editor, effects: &mut Effects) {
    let mut is_live = SideTable::<Inst, bool>::with_len(edit.inst_bound());
    let all = edit.scan().map(|(inst, _)| inst);
    let mut pending: Vec<Inst> = all.filter(|&inst| effects.of(edit.module, edit, inst) == Effect::Any).collect();
    pending.iter().for_each(|&inst| is_live[inst] = true);
    while let Some(inst) = pending.pop() {
        let operands = edit.operands(inst).iter().filter_map(|operand| operand.as_inst());
        pending.extend(operands.filter(|&operand| !std::mem::replace(&mut is_live[operand], true)));
    }
    // Users go before their operands, so that a record can be salvaged through a whole chain.
    pending.extend(edit.all_insts().filter(|&inst| !is_live[inst]));
    pending.iter().rev().for_each(|&inst| edit.erase(inst));
}

/// Erases the casts, addresses and choices among `values` that are no longer used, and those that only they used.
pub(crate) fn erase_unused(edit: &mut Editor, values: &[Value]) {
    let mut pending = values.to_vec();
    while let Some(value) = pending.pop() {
        let Some(inst) = value.as_inst().filter(|&inst| edit.contains(inst) && !edit.is_used(inst)) else { continue };
        if matches!(edit[inst].op, Op::Cast(_) | Op::Gep(_) | Op::Select | Op::Phi) {
            pending.extend(edit.operands(inst));
            edit.erase(inst);
        }
    }
}

/// Keeps what other modules can name, what metadata names, and all that those use.
pub(super) fn remove_dead_globals(module: &mut Module, reason: &'static str) {
    remove_if_unused(module, reason, |_| true);
}

/// The same, and keeps all that `may_go` rejects.
pub(crate) fn remove_if_unused(module: &mut Module, reason: &'static str, may_go: impl Fn(GlobalId) -> bool) {
    let is_root = |&id: &GlobalId| !may_go(id) || is_debug_intrinsic(module, id) || !is_discardable(module, id);
    let mut roots: Vec<Value> = module.globals().iter().copied().filter(is_root).map(|id| module[id].address).collect();
    roots.extend(named_by_metadata(module));
    let is_used = reachable(module, roots);
    retain(module, reason, |id| is_used[id]);
}

/// Whether the global can go if this module does not use it.
pub(super) fn is_discardable(module: &Module, id: GlobalId) -> bool {
    let linkage = module[id].linkage;
    let is_spare = matches!(linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::AvailableExternally);
    module[id].is_declaration() || (linkage.is_local() || is_spare) && !crate::source::is_entry_point(module, id)
}

/// The functions that named metadata holds on to, as it does with entry points.
pub(super) fn held_by_metadata(module: &Module) -> SideTable<GlobalId, bool> {
    let mut is_held = SideTable::default();
    named_by_metadata(module).into_iter().filter_map(|value| module.as_global(value)).for_each(|id| is_held[id] = true);
    is_held
}

/// Removes the globals that `keep` rejects. Debug info that names one says that it is gone.
pub(crate) fn retain(module: &mut Module, reason: &'static str, keep: impl Fn(GlobalId) -> bool) {
    if !module.globals().iter().all(|&id| keep(id)) {
        module.retain_globals(reason, |_, id| keep(id));
        module.forget_removed_globals();
    }
}

/// Removes the functions with a body that neither these nor any variable leads to.
pub(crate) fn keep_what_entries_need(module: &mut Module, entries: &[GlobalId]) {
    let is_root = |&id: &GlobalId| !module[id].has_body() && module[id].kind != GlobalKind::Alias;
    let roots = module.globals().iter().copied().filter(is_root).chain(entries.iter().copied());
    let is_used = reachable(module, roots.map(|id| module[id].address).collect());
    retain(module, "no entry point calls its function", |id| is_used[id]);
}

/// Removes the declarations of intrinsics that are no longer called.
pub(crate) fn remove_unused_intrinsics(module: &mut Module) {
    let is_root = |&id: &GlobalId| {
        !(module[id].is_declaration() && module.strings[module[id].name].starts_with(b"llvm."))
            || is_debug_intrinsic(module, id)
    };
    let roots = module.globals().iter().copied().filter(is_root).map(|id| module[id].address).collect();
    let is_used = reachable(module, roots);
    module.retain_globals("", |_, id| is_used[id]);
}

/// Records stand for the calls of these.
fn is_debug_intrinsic(module: &Module, id: GlobalId) -> bool {
    module.strings[module[id].name].starts_with(b"llvm.dbg.")
}

/// The constants in named metadata, such as `!dx.entryPoints`. Debug info keeps nothing alive.
fn named_by_metadata(module: &Module) -> Vec<Value> {
    let metadata = &module.metadata;
    let mut pending: Vec<Md> = metadata.named.iter().flat_map(|(_, nodes)| nodes.iter().copied()).collect();
    let mut seen = rustc_hash::FxHashSet::default();
    let mut found = Vec::new();
    while let Some(md) = pending.pop() {
        found.extend(md.as_value());
        if metadata.is(md, Kind::Tuple) && seen.insert(md) {
            pending.extend(metadata.elements(md));
        }
    }
    found
}

/// The globals that these constants use, directly or not.
pub(crate) fn reachable(module: &Module, mut pending: Vec<Value>) -> SideTable<GlobalId, bool> {
    let mut is_used = SideTable::default();
    let mut seen = SideTable::<Const, bool>::with_len(module.constants.len());
    while let Some(value) = pending.pop() {
        let Some(constant) = value.as_const().filter(|&constant| !std::mem::replace(&mut seen[constant], true)) else {
            continue;
        };
        pending.extend(module.constant_operands(constant));
        if let Some(id) = module.as_global(value) {
            let global = &module[id];
            is_used[id] = true;
            pending
                .extend([global.initializer, global.prefix, global.prologue, global.personality].into_iter().flatten());
            if let Some(body) = module.body(id) {
                let operands = body.scan().flat_map(|(inst, _)| body.operands(inst));
                pending.extend(operands.filter(|operand| operand.as_const().is_some_and(|constant| !seen[constant])));
            }
        }
    }
    is_used
}
