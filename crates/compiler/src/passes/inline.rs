//! Replaces calls by copies of their callees.
//!
//! Copies go from the top down, into the functions that stay. No body is built only to be copied
//! again, so the time is linear in the result.

use throughline_ir::edit::{Editor, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::*;

use super::effects::Effects;
use super::{convergence, dce};

/// A function of up to this many instructions is worth a copy at each call.
const SMALL: u64 = 40;
/// The limit for a function that is called once, but stays because other modules can name it.
const SMALL_IF_CALLED_ONCE: u64 = 400;
/// The bytes of a variable that is worth sharing. A smaller one ends up in registers, which a driver shares by itself.
pub(crate) const LARGE_SLOT: u64 = 64;
/// Inlining can double a function at each level of calls, so it needs a limit.
const LARGEST_RESULT: u64 = limits::ADDED_INSTRUCTIONS as u64;

/// Inlines small functions, and those that are called once.
pub(crate) fn run(module: &mut Module) {
    let graph = CallGraph::new(module, &module.defined_functions());
    let mut sizes = SideTable::<GlobalId, u64>::default();
    let mut inlined = SideTable::<GlobalId, bool>::default();
    let mut is_kept = dce::held_by_metadata(module);
    let mut passes_function = SideTable::<GlobalId, bool>::default();
    for &function in &graph.postorder {
        let body = module.body(function).expect("the graph holds functions with a body");
        for (user, _) in passed_functions(module, body) {
            passes_function[module.callee(body, user).unwrap_or(function)] = true;
        }
    }
    for &function in &graph.postorder {
        sizes[function] = graph.size(module, function, |callee| if inlined[callee] { sizes[callee] } else { 0 });
        let global = &module[function];
        let has = |name| module.has_attribute(module[function].attributes, Slot::Function, name);
        is_kept[function] |= !dce::is_discardable(module, function);
        let limit = match graph.call_counts[function] {
            1 if !is_kept[function] => LARGEST_RESULT,
            1 => SMALL_IF_CALLED_ONCE,
            // Each copy would add a large array to its caller's memory.
            _ if has_large_slot(module, function) => 0,
            _ => SMALL,
        };
        let limit = if has("alwaysinline") { limit.max(LARGEST_RESULT >> 8) } else { limit };
        // Clang at -O0 marks everything with both, which says nothing of what the author wants.
        let is_refused = has("noinline") && !has("optnone") || global.linkage.is_interposable();
        inlined[function] = sizes[function] <= limit
            && !is_refused
            && !passes_function[function]
            && !graph.is_recursive[function]
            && !module.types.is_variadic(global.ty);
    }
    let mut room = LARGEST_RESULT;
    let takes_copies = |&&function: &&GlobalId| {
        let added = sizes[function] - graph.size(module, function, |_| 0);
        let fits = (is_kept[function] || !inlined[function]) && added <= room;
        room -= if fits { added } else { 0 };
        fits
    };
    let callers: Vec<GlobalId> = graph.postorder.iter().filter(takes_copies).copied().collect();
    inline_into(module, &callers, |callee| inlined[callee]);
    dce::remove_dead_globals(module, "no entry point calls its function");
}

/// Inlines every call in these functions, whatever the callees' attributes say, and removes the
/// other functions that have a body.
pub(crate) fn inline_all(module: &mut Module, entries: &[GlobalId]) -> Result<()> {
    let graph = CallGraph::new(module, entries);
    for &function in &graph.postorder {
        let body = module.body(function).expect("the graph holds functions with a body");
        if let Some((user, passed)) = passed_functions(module, body).next() {
            let message = format!("a pointer to the function `{}` is not supported", module.name_of(passed));
            return Err(module.error_at(function, body, user, Error::unsupported(message)));
        }
    }
    force(module, &graph, entries, "as this target needs", |_| true)?;
    dce::keep_what_entries_need(module, entries);
    Ok(())
}

/// Inlines into these functions each one that `is_needed` picks, and those on the way to it. `why` says what
/// such a function does.
pub(crate) fn inline_needed(
    module: &mut Module,
    entries: &[GlobalId],
    why: &str,
    is_needed: impl Fn(&Module, GlobalId) -> bool,
) -> Result<()> {
    let graph = CallGraph::new(module, entries);
    let mut callers = SideTable::<GlobalId, Vec<GlobalId>>::default();
    for &caller in &graph.postorder {
        graph.callees[caller].iter().for_each(|&callee| callers[callee].push(caller));
    }
    let mut is_inlined = SideTable::<GlobalId, bool>::default();
    let mut pending = graph.postorder.clone();
    pending.retain(|&function| !callers[function].is_empty() && is_needed(module, function));
    if pending.is_empty() {
        return Ok(());
    }
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut is_inlined[function], true) {
            pending.extend(&callers[function]);
        }
    }
    force(module, &graph, entries, &format!("as it must be since {why}"), |function| is_inlined[function])?;
    dce::remove_dead_globals(module, "no entry point calls its function");
    Ok(())
}

/// Inlines the functions that `is_inlined` picks, or says why that cannot be done.
fn force(
    module: &mut Module,
    graph: &CallGraph,
    entries: &[GlobalId],
    need: &str,
    is_inlined: impl Fn(GlobalId) -> bool,
) -> Result<()> {
    let mut sizes = SideTable::<GlobalId, u64>::default();
    for &function in &graph.postorder {
        let body = module.body(function).expect("the graph holds functions with a body");
        let cannot = |callee: GlobalId| graph.is_recursive[callee] || module.types.is_variadic(module[callee].ty);
        if let Some((call, callee)) = calls(module, body).find(|&(_, callee)| is_inlined(callee) && cannot(callee)) {
            let kind = if graph.is_recursive[callee] { "recursive" } else { "variadic" };
            let message =
                format!("the call of the {kind} function `{}` cannot be inlined, {need}", module.name_of(callee));
            return Err(module.error_at(function, body, call, Error::unsupported(message)));
        }
        sizes[function] = graph.size(module, function, |callee| if is_inlined(callee) { sizes[callee] } else { 0 });
    }
    let mut room = LARGEST_RESULT;
    for &entry in entries {
        room = room.checked_sub(sizes[entry] - graph.size(module, entry, |_| 0)).ok_or_else(|| {
            let message =
                format!("inlining, which this target needs, would add more than {LARGEST_RESULT} instructions");
            Error::limit(message).in_function(module, entry)
        })?;
    }
    inline_into(module, entries, is_inlined);
    Ok(())
}

fn has_large_slot(module: &Module, function: GlobalId) -> bool {
    let is_large = |data: &InstData| matches!(data.op, Op::Alloca { ty, .. } if module.size_of(ty) >= LARGE_SLOT);
    module.body(function).is_some_and(|body| body.insts(body.entry()).any(|inst| is_large(&body[inst])))
}

/// The calls of functions that have a body.
fn calls(module: &Module, body: &Body) -> impl Iterator<Item = (Inst, GlobalId)> {
    let all = body.scan().filter_map(|(inst, _)| Some((inst, module.callee(body, inst)?)));
    all.filter(|&(_, callee)| module[callee].has_body())
}

/// The functions that are arguments or results. Inlining can turn these into calls that the graph lacks, and
/// so into recursion that it does not show.
fn passed_functions(module: &Module, body: &Body) -> impl Iterator<Item = (Inst, GlobalId)> {
    let passed = move |(inst, data): (Inst, &InstData)| {
        let values = match data.op {
            Op::Call { .. } => &body.operands(inst)[1..],
            Op::Ret => body.operands(inst),
            _ => &[],
        };
        values.iter().filter_map(move |&value| Some((inst, module.as_global(value)?)))
    };
    body.scan().flat_map(passed).filter(|&(_, function)| module[function].is_function())
}

#[derive(Default)]
struct CallGraph {
    /// Callees come before their callers, but for recursion.
    postorder: Vec<GlobalId>,
    /// One for each call.
    callees: SideTable<GlobalId, Vec<GlobalId>>,
    call_counts: SideTable<GlobalId, u32>,
    /// At least one function of each cycle.
    is_recursive: SideTable<GlobalId, bool>,
}

impl CallGraph {
    fn new(module: &Module, roots: &[GlobalId]) -> Self {
        let mut graph = Self::default();
        // `Some(false)` while a function is on the path, and `Some(true)` after.
        let mut is_done = SideTable::<GlobalId, Option<bool>>::default();
        let mut stack: Vec<(GlobalId, bool)> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((function, is_leaving)) = stack.pop() {
            match (is_done[function], module.body(function)) {
                _ if is_leaving => {
                    is_done[function] = Some(true);
                    graph.postorder.push(function);
                }
                (Some(false), _) => graph.is_recursive[function] = true,
                (None, Some(body)) => {
                    is_done[function] = Some(false);
                    stack.push((function, true));
                    for (_, callee) in calls(module, body) {
                        graph.callees[function].push(callee);
                        graph.call_counts[callee] += 1;
                        stack.push((callee, false));
                    }
                }
                _ => {}
            }
        }
        graph
    }

    /// The instructions of `function`, with what each callee adds.
    fn size(&self, module: &Module, function: GlobalId, added: impl Fn(GlobalId) -> u64) -> u64 {
        let own = module.body(function).map_or(0, |body| body.scan().count()) as u64;
        self.callees[function].iter().fold(own, |size, &callee| size.saturating_add(added(callee)))
    }
}

fn inline_into(module: &mut Module, callers: &[GlobalId], is_inlined: impl Fn(GlobalId) -> bool) {
    // A link between a store and its record must not be copied to another function.
    module.lower_assignments();
    let mut effects = Effects::default();
    for &caller in callers {
        let edit = &mut module.edit(caller);
        let inlined_callee = |edit: &Editor, inst: Inst| {
            edit.callee(inst).filter(|&id| id != caller && edit.module[id].has_body() && is_inlined(id))
        };
        let calls: Vec<Inst> = edit.all_insts().filter(|&inst| inlined_callee(edit, inst).is_some()).collect();
        let mut pending = cut_between(edit, &calls);
        while let Some((call, cut)) = pending.pop() {
            if let Some(cut) = cut {
                let rest = edit.block_of(call);
                let start = edit.block_of(cut);
                edit.merge_into_predecessor(rest, start);
            }
            let Some(callee) = inlined_callee(edit, call) else { continue };
            copy_by_value_arguments(edit, call, callee);
            let token =
                convergence::token_position(edit.module, edit, call).map(|position| edit.operand(call, position));
            let first_new = edit.inst_bound();
            edit.inline_call(call, callee);
            for inst in (first_new..edit.inst_bound()).map(Inst::new) {
                match (effects.intrinsic(edit.module, edit, inst), token) {
                    (Some(Intrinsic::ConvergenceEntry), Some(token)) => edit.replace(inst, token),
                    (Some(intrinsic), None) if intrinsic.is_convergence_token() => convergence::drop_token(edit, inst),
                    (None, _) if matches!(edit[inst].op, Op::Call { .. }) => pending.push((inst, None)),
                    _ => {}
                }
            }
        }
    }
}

/// Gives each call a block of its own for now. Returns the calls, last first, each with the branch that cut it off.
///
/// Inlining can then go from first to last without moving the rest of a long block each time. That order
/// stores the copies as they are laid out, which spares every later pass a cache miss for each.
fn cut_between(edit: &mut Editor, calls: &[Inst]) -> Vec<(Inst, Option<Inst>)> {
    let cut_off = |(index, &call): (usize, &Inst)| {
        let block = edit.block_of(call);
        let cut = calls[..index].last().is_some_and(|&earlier| edit.block_of(earlier) == block).then(|| {
            let rest = edit.split_before(call);
            edit.at_end(block, Origin::Synthetic).br(rest)
        });
        (call, cut)
    };
    calls.iter().enumerate().rev().map(cut_off).collect()
}

/// Makes the copy that `byval` promises the callee.
fn copy_by_value_arguments(edit: &mut Editor, call: Inst, callee: GlobalId) {
    for (position, argument) in edit.copy_arguments(call).into_iter().enumerate() {
        let module = &*edit.module;
        let pointer = edit.type_of(argument);
        let attribute = |name| module.attribute(module[callee].attributes, Slot::Param(position), name);
        let ty = match attribute("byval") {
            Some(AttributeValue::Type(ty)) => Some(ty),
            Some(_) => module.types.pointee(pointer),
            None => None,
        };
        let Some(ty) = ty else { continue };
        let stated =
            if let Some(AttributeValue::Int(bytes)) = attribute("align") { Align::new(bytes) } else { Align::UNSTATED };
        let align = module.align_or_natural(stated, ty);
        let size = module.size_of(ty);
        let slot = edit.at_entry(Origin::Prologue).alloca(ty, align);
        let build = &mut edit.instead_of(call);
        Intrinsic::Memcpy.call_on_memory(build, slot, argument, size, align);
        let copy = build.cast(CastOp::AddrSpaceCast, slot, pointer);
        edit.set_operand(call, position + 1, copy);
    }
}
