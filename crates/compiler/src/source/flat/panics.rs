//! A call that never returns becomes a trap.
//!
//! Rust and Zig format a panic's message through pointers to functions, and with recursion. No shader can do that, and
//! no device shows the message. The call stays only if it is plain code that leaves a trace, such as a `printf`.

use throughline_ir::edit::{Editor, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{Body, CastOp, GlobalId, Inst, Module, Op, Slot, Type, Value};

use super::{graph, printing};

/// How many casts and steps are followed to the slot that an address is in.
const LONGEST_CHAIN: usize = 16;

/// What a function and all that it calls may do.
#[derive(Clone, Copy, Default)]
struct Conduct {
    /// It prints, or writes to memory that may be another function's.
    leaves_trace: bool,
    /// It is known in full: it has no recursion, no pointer to a function, and no call of a function that is missing.
    is_plain: bool,
}

pub(super) fn trap(module: &mut Module) {
    let never_returns = |body: &Body, inst: Inst| {
        let Op::Call { site, .. } = body[inst].op else { return false };
        let callee = module.callee(body, inst);
        let lists =
            callee.map(|callee| module[callee].attributes).into_iter().chain([module.call_sites[site].attributes]);
        lists.into_iter().any(|list| module.has_attribute(list, Slot::Function, "noreturn"))
            && callee.is_some_and(|callee| !module.strings[module[callee].name].starts_with(b"llvm."))
    };
    let mut calls: Vec<(GlobalId, Inst)> = Vec::new();
    for (function, body) in graph::bodies(module) {
        calls.extend(
            body.blocks()
                .filter_map(|block| body.insts(block).find(|&inst| never_returns(body, inst)))
                .map(|call| (function, call)),
        );
    }
    if calls.is_empty() {
        return;
    }
    let conducts = conducts(module);
    for (function, call) in calls {
        let mut edit = module.edit(function);
        let conduct = conducts[edit.callee(call).expect("only calls by name were picked")];
        if !(conduct.is_plain && conduct.leaves_trace) {
            replace_by_trap(&mut edit, call);
        }
    }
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

/// Callees come first, so a function that leads into a cycle never has its turn, and is not plain.
fn conducts(module: &Module) -> SideTable<GlobalId, Conduct> {
    let callers = graph::callers(module);
    let functions = module.globals().iter().copied().filter(|&id| module[id].is_function());
    let mut waits = SideTable::<GlobalId, usize>::default();
    functions.clone().flat_map(|id| &callers[id]).for_each(|&(caller, _)| waits[caller] += 1);
    let mut ready: Vec<GlobalId> = functions.filter(|&id| waits[id] == 0).collect();
    let mut conducts = SideTable::<GlobalId, Conduct>::default();
    let mut tables = SideTable::default();
    while let Some(function) = ready.pop() {
        conducts[function] = match module.body(function) {
            Some(body) => body.scan().fold(Conduct { leaves_trace: false, is_plain: true }, |so_far, (inst, _)| {
                let step = conduct_of(module, body, inst, &conducts, &mut tables);
                Conduct {
                    leaves_trace: so_far.leaves_trace || step.leaves_trace,
                    is_plain: so_far.is_plain && step.is_plain,
                }
            }),
            None => {
                let name = module.name_of(function);
                let prints = printing::prints(&name);
                let is_known = ["llvm.", "__nv", "__oc"].iter().any(|prefix| name.starts_with(prefix));
                Conduct { leaves_trace: prints || name.contains(".atomic."), is_plain: prints || is_known }
            }
        };
        for &(caller, _) in &callers[function] {
            waits[caller] -= 1;
            ready.extend((waits[caller] == 0).then_some(caller));
        }
    }
    conducts
}

/// `tables` says of each global that has been asked about whether it is a function or holds one.
fn conduct_of(
    module: &Module,
    body: &Body,
    inst: Inst,
    conducts: &SideTable<GlobalId, Conduct>,
    tables: &mut SideTable<GlobalId, Option<bool>>,
) -> Conduct {
    let global = |value: Value| module.as_global(module.constant_base(value).0);
    let is_function = |value: Value| global(value).is_some_and(|id| module[id].is_function());
    let names_function = body.arguments(inst).iter().filter_map(|&operand| global(operand)).any(|id| {
        *tables[id].get_or_insert_with(|| {
            let held = module[id].initializer.map(|first| module.addresses_in(first)).unwrap_or_default();
            module[id].is_function() || held.into_iter().any(|(_, address)| is_function(address))
        })
    });
    let called = match module.callee(body, inst) {
        Some(callee) => conducts[callee],
        // Inline assembly may do anything.
        None => Conduct {
            leaves_trace: matches!(body[inst].op, Op::Call { .. }),
            is_plain: !graph::is_indirect_call(module, body, inst),
        },
    };
    Conduct {
        leaves_trace: called.leaves_trace || writes_outside(module, body, inst),
        is_plain: called.is_plain && !names_function,
    }
}
