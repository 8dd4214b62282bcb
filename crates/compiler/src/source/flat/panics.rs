//! A call that never returns becomes a trap.
//!
//! Rust and Zig format a panic's message through pointers to functions, and with recursion. No shader can do that, and
//! no device shows the message. The call stays only if it is plain code that leaves a trace, such as a `printf`.

use throughline_ir::edit::{Editor, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{Block, Body, CastOp, GlobalId, Inst, Module, Op, Slot, Type, Value};

use super::graph::{self, Callers};
use super::printing;
use crate::source::builtins;

/// How many casts and steps are followed to the slot that an address is in.
const LONGEST_CHAIN: usize = 16;

pub(super) fn trap(module: &mut Module) {
    let mut calls: Vec<(GlobalId, Inst)> = Vec::new();
    for (function, body) in graph::bodies(module) {
        calls.extend(body.blocks().filter_map(|block| final_call(module, body, block)).map(|call| (function, call)));
    }
    if calls.is_empty() {
        return;
    }
    let callers = graph::callers(module);
    let is_plain = plain_functions(module, &callers);
    let leaves_trace = leaving_traces(module, &callers, &is_plain);
    for (function, call) in calls {
        let mut edit = module.edit(function);
        let callee = edit.callee(call).expect("only calls by name were picked");
        if !(is_plain[callee] && leaves_trace[callee]) {
            replace_by_trap(&mut edit, call);
        }
    }
}

fn never_returns(module: &Module, body: &Body, inst: Inst) -> bool {
    let (Op::Call { site, .. }, Some(callee)) = (body[inst].op, module.callee(body, inst)) else { return false };
    let lists = [module[callee].attributes, module.call_sites[site].attributes];
    lists.into_iter().any(|list| module.has_attribute(list, Slot::Function, "noreturn"))
        && !module.strings[module[callee].name].starts_with(b"llvm.")
}

fn final_call(module: &Module, body: &Body, block: Block) -> Option<Inst> {
    body.insts(block).find(|&inst| never_returns(module, body, inst))
}

fn replace_by_trap(edit: &mut Editor, call: Inst) {
    let trap = edit.before(call, Origin::Replaces(call)).intrinsic(Intrinsic::Trap.name(), &[], Type::VOID, &[]).inst();
    edit.erase(call);
    // What has just been written to the function's own slots was the message.
    let before = std::iter::successors(edit.previous(trap), |&inst| edit.previous(inst));
    let is_idle = |&inst: &Inst| {
        let is_call = matches!(edit[inst].op, Op::Call { .. });
        !writes_outside(edit.module, edit, inst) && (!is_call || written_address(edit.module, edit, inst).is_some())
    };
    for inst in before.take_while(is_idle).collect::<Vec<_>>() {
        let is_simple = edit[inst].op.access().is_none_or(|access| access.is_simple());
        if is_simple && !edit.is_used(inst) && !matches!(edit[inst].op, Op::Alloca { .. } | Op::Fence(..)) {
            edit.erase(inst);
        }
    }
}

fn written_address(module: &Module, body: &Body, inst: Inst) -> Option<Value> {
    match body[inst].op {
        Op::Load(_) => None,
        Op::Call { .. } => {
            let intrinsic = Intrinsic::of(module, module.callee(body, inst)?)?;
            let writes = matches!(intrinsic, Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset);
            body.arguments(inst).first().copied().filter(|_| writes)
        }
        op => op.address_position().map(|position| body.operand(inst, position)),
    }
}

fn writes_outside(module: &Module, body: &Body, inst: Inst) -> bool {
    let base = |&pointer: &Value| match body.op_of(pointer)? {
        Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => Some(body.operand(pointer.inst(), 0)),
        _ => None,
    };
    let root = std::iter::successors(written_address(module, body, inst), base).take(LONGEST_CHAIN).last();
    root.is_some_and(|root| !matches!(body.op_of(root), Some(Op::Alloca { .. })))
}

/// The functions that are known in full, apart from their own panics: they lead to no recursion, no call through a
/// pointer, and no function that is missing. Callees come first, so one that leads into a cycle never has its turn.
fn plain_functions(module: &Module, callers: &Callers) -> SideTable<GlobalId, bool> {
    let returns = |&&(caller, call): &&(GlobalId, Inst)| {
        module.body(caller).is_some_and(|body| !never_returns(module, body, call))
    };
    let functions = module.globals().iter().copied().filter(|&id| module[id].is_function());
    let mut waits = SideTable::<GlobalId, usize>::default();
    functions.clone().flat_map(|id| &callers[id]).filter(returns).for_each(|&(caller, _)| waits[caller] += 1);
    let mut ready: Vec<GlobalId> = functions.filter(|&id| waits[id] == 0).collect();
    let mut is_plain = SideTable::default();
    while let Some(function) = ready.pop() {
        is_plain[function] = match module.body(function) {
            Some(body) => !body.scan().any(|(inst, _)| graph::is_indirect_call(module, body, inst)),
            None => {
                let name = module.name_of(function);
                let is_vendors = ["llvm.", "__nv", "__oc"].iter().any(|prefix| name.starts_with(prefix));
                is_vendors || printing::prints(&name) || builtins::has_builtin_name(module, function)
            }
        };
        for &(caller, _) in callers[function].iter().filter(returns).filter(|_| is_plain[function]) {
            waits[caller] -= 1;
            ready.extend((waits[caller] == 0).then_some(caller));
        }
    }
    is_plain
}

/// The functions that print or may write to another's memory, themselves or through plain ones.
fn leaving_traces(
    module: &Module,
    callers: &Callers,
    is_plain: &SideTable<GlobalId, bool>,
) -> SideTable<GlobalId, bool> {
    let does_itself = |&function: &GlobalId| match module.body(function) {
        // Inline assembly may do anything.
        Some(body) => body.scan().any(|(inst, data)| {
            writes_outside(module, body, inst)
                || (matches!(data.op, Op::Call { .. }) && module.callee(body, inst).is_none())
        }),
        None => {
            let name = module.name_of(function);
            printing::prints(&name) || name.contains("atomic") || name.contains(".store.")
        }
    };
    let mut pending: Vec<GlobalId> =
        module.globals().iter().copied().filter(|&id| is_plain[id]).filter(does_itself).collect();
    let mut leaves_trace = SideTable::default();
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut leaves_trace[function], true) {
            pending.extend(callers[function].iter().map(|call| call.0).filter(|&caller| is_plain[caller]));
        }
    }
    leaves_trace
}
