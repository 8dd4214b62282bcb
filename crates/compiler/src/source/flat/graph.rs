//! Who calls whom, and what the kernels need. A front end for CPUs leaves much else in a module.

use throughline_ir::entity::SideTable;
use throughline_ir::{Body, Const, Constant, GlobalId, Inst, Linkage, Module, Op, Value};

use crate::source::space;

const UNUSED: &str = "its function is never called";

/// Each call of each function by name, with its caller.
pub(super) type Callers = SideTable<GlobalId, Vec<(GlobalId, Inst)>>;

pub(super) fn callers(module: &Module) -> Callers {
    let mut callers = Callers::default();
    for (caller, body) in bodies(module) {
        for (inst, _) in body.scan() {
            if let Some(callee) = module.callee(body, inst) {
                callers[callee].push((caller, inst));
            }
        }
    }
    callers
}

pub(super) fn bodies(module: &Module) -> impl Iterator<Item = (GlobalId, &Body)> {
    module.globals().iter().filter_map(|&id| Some((id, module.body(id)?)))
}

/// Makes each call through an alias or a cast name its function, if it has that function's type.
pub(super) fn call_by_name(module: &mut Module) {
    for function in module.defined_functions() {
        let mut edit = module.edit(function);
        let module = &*edit.module;
        let target = |inst: Inst| {
            let Op::Call { site, .. } = edit[inst].op else { return None };
            let (base, 0) = module.constant_base(edit.operand(inst, 0)) else { return None };
            let callee = &module[module.behind_aliases(module.as_global(base)?)];
            (callee.ty == module.call_sites[site].signature && callee.address != edit.operand(inst, 0))
                .then_some((inst, callee.address))
        };
        for (call, address) in edit.scan().filter_map(|(inst, _)| target(inst)).collect::<Vec<_>>() {
            edit.set_operand(call, 0, address);
        }
    }
}

pub(super) fn is_indirect_call(module: &Module, body: &Body, inst: Inst) -> bool {
    matches!(body[inst].op, Op::Call { .. })
        && module.callee(body, inst).is_none()
        && !matches!(module.constant(body.operand(inst, 0)), Some(Constant::InlineAsm { .. }))
}

/// What some globals lead to.
#[derive(Default)]
pub(super) struct Reach {
    /// A function is used if it may run.
    is_used: SideTable<GlobalId, bool>,
    is_named: SideTable<GlobalId, bool>,
    /// Whether the functions whose addresses are taken may run.
    follows_addresses: bool,
    pub has_indirect_calls: bool,
    /// Without indirect calls, a function's address need only differ from all others.
    pub numbers: SideTable<GlobalId, Option<u32>>,
}

impl Reach {
    /// Removes the code and the variables that the chosen kernels and the host have no use for.
    pub fn prune(module: &mut Module, kernels: &[GlobalId], chosen: &[GlobalId]) -> Self {
        let is_list = |id: GlobalId| matches!(&*module.name_of(id), "llvm.global_ctors" | "llvm.global_dtors");
        let is_exported = |id: GlobalId| module[id].has_body() && !module[id].linkage.is_local();
        let mut roots = module.globals().to_vec();
        roots.retain(|&id| is_for_host(module, id) || is_list(id) || (kernels.is_empty() && is_exported(id)));
        let calls_unseen = kernels.is_empty() || roots.iter().any(|&id| is_list(id));
        let all = [&roots[..], kernels].concat();
        let mut reach = Self::of(module, &all, false);
        if reach.has_indirect_calls || calls_unseen {
            // One kernel may call what another has stored, so they must agree on all functions.
            reach = Self::of(module, &all, true);
        } else {
            if chosen.len() < kernels.len() {
                reach = Self::of(module, &[&roots[..], chosen].concat(), false);
            }
            let taken = module.globals().iter().filter(|&&id| module[id].is_function() && reach.is_named[id]);
            for (&function, number) in taken.zip(1..) {
                reach.numbers[function] = Some(number);
            }
        }
        for function in module.defined_functions().into_iter().filter(|&id| !reach.is_used[id]) {
            module.remove_body(function, UNUSED);
        }
        module.retain_globals(UNUSED, |module, id| {
            reach.is_used[id] || reach.is_named[id] || is_debug_intrinsic(module, id)
        });
        module.forget_removed_globals();
        reach
    }

    /// Whether the function may be called through a pointer.
    pub fn is_taken(&self, function: GlobalId) -> bool {
        self.follows_addresses && self.is_named[function]
    }

    pub fn of(module: &Module, roots: &[GlobalId], follows_addresses: bool) -> Self {
        let mut reach = Self { follows_addresses, ..Self::default() };
        let mut seen = SideTable::<Const, bool>::with_len(module.constants.len());
        let mut globals = roots.to_vec();
        let mut constants: Vec<Value> = Vec::new();
        while let Some(id) = globals.pop() {
            if std::mem::replace(&mut reach.is_used[id], true) {
                continue;
            }
            constants.extend(module[id].initializer);
            for (body, inst) in module.body(id).into_iter().flat_map(|body| body.scan().map(move |row| (body, row.0))) {
                let callee = module.callee(body, inst);
                globals.extend(callee);
                reach.has_indirect_calls |= is_indirect_call(module, body, inst);
                constants.extend(body.operands(inst)[usize::from(callee.is_some())..].iter().filter(|v| v.is_const()));
            }
            while let Some(value) = constants.pop() {
                let constant = value.as_const().expect("only constants wait here");
                if !std::mem::replace(&mut seen[constant], true) {
                    constants.extend(module.constant_operands(constant));
                    if let Some(named) = module.as_global(value) {
                        reach.is_named[named] = true;
                        globals.extend((follows_addresses || !module[named].is_function()).then_some(named));
                    }
                }
            }
        }
        reach
    }
}

/// Whether a variable keeps its value from one launch to the next, or is set by the host. These stay whichever kernel
/// is chosen, so that all agree on their places.
fn is_for_host(module: &Module, id: GlobalId) -> bool {
    let global = &module[id];
    global.is_variable()
        && global.initializer.is_some()
        && global.space != space::SHARED
        && (!global.is_constant || global.externally_initialized)
        // The second only names HIP's translation unit.
        && ![&b"llvm."[..], b"__hip_cuid_"].iter().any(|prefix| module.strings[global.name].starts_with(prefix))
}

/// Removes the declarations and the constants that only lowered calls used.
pub(super) fn drop_unused(module: &mut Module) {
    let is_spare = |id: GlobalId| {
        let global = &module[id];
        global.is_declaration()
            || (global.is_constant && matches!(global.linkage, Linkage::Private | Linkage::Internal))
    };
    let mut roots = module.globals().to_vec();
    roots.retain(|&id| !is_spare(id));
    let reach = Reach::of(module, &roots, true);
    module.retain_globals(UNUSED, |module, id| reach.is_used[id] || is_debug_intrinsic(module, id));
    module.forget_removed_globals();
}

/// Records stand for the calls of these.
fn is_debug_intrinsic(module: &Module, id: GlobalId) -> bool {
    module.strings[module[id].name].starts_with(b"llvm.dbg.")
}
