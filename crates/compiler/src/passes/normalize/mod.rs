//! Spells out in plain code what LLVM can say and no target can, before any other pass looks at the module.
//!
//! One scan finds the steps that a module needs, and most need none.

mod aliases;
mod assembly;
mod constructors;
mod first_values;
mod generic_constants;
mod indirect_calls;
mod loop_slots;
mod substitution;
pub(crate) mod traps;

use throughline_ir::{Constant, Contents, GlobalId, GlobalKind, Inst, Module, Op, Result};

use super::Runner;
use crate::source::{Phase, Source};

/// What a target can do as it is, through extensions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Native {
    pub function_pointers: bool,
    pub assembly: bool,
}

/// Instructions of one kind, each with its function. Those of one function are together.
type Sites = Vec<(GlobalId, Inst)>;

#[derive(Default)]
struct Findings {
    assembly: Sites,
    traps: Sites,
    late_slots: Sites,
    has_indirect_calls: bool,
}

impl Findings {
    fn of(module: &Module) -> Self {
        let mut found = Self::default();
        let traps = traps::intrinsics(module);
        for function in module.defined_functions() {
            let Some(body) = module.body(function) else { continue };
            for (inst, data) in body.scan_for(Contents::CALLS | Contents::LATE_SLOTS) {
                match data.op {
                    Op::Alloca { .. } if body.block_of(inst) != body.entry() => found.late_slots.push((function, inst)),
                    Op::Call { .. } => match module.constant(body.operand(inst, 0)) {
                        Some(Constant::Global(callee)) if traps.contains(&callee) => found.traps.push((function, inst)),
                        Some(Constant::InlineAsm { .. }) => found.assembly.push((function, inst)),
                        Some(_) => {}
                        None => found.has_indirect_calls = true,
                    },
                    _ => {}
                }
            }
        }
        found
    }
}

pub(crate) fn run(module: &mut Module, source: &mut Source, native: Native, runner: &mut Runner) -> Result<()> {
    let any =
        |module: &Module, holds: fn(&Module, GlobalId) -> bool| module.globals().iter().any(|&id| holds(module, id));
    if any(module, |module, id| module[id].kind == GlobalKind::Alias) {
        runner.run(module, "resolve-aliases", aliases::resolve)?;
    }
    if any(module, generic_constants::is_one) {
        runner.run(module, "move-generic-constants", generic_constants::run)?;
    }
    let found = Findings::of(module);
    loop_slots::refuse_lasting(module, &found.late_slots)?;
    if !found.assembly.is_empty() && !native.assembly {
        runner.run(module, "drop-empty-assembly", |module| assembly::drop_empty(module, &found.assembly))?;
    }
    if !found.traps.is_empty() {
        runner.run(module, "end-at-traps", |module| traps::end_blocks(module, &found.traps))?;
    }
    // The rest needs to know all callers, and a library's are in other modules.
    if source.entry_points.is_empty() {
        return Ok(());
    }
    // HLSL's entry points call their own.
    if module.find_global(Phase::Start.list_name()).is_some() && source.entry_points.iter().all(|entry| entry.is_kernel)
    {
        runner.run(module, "run-constructors", constructors::run)?;
    }
    if !native.function_pointers && (found.has_indirect_calls || any(module, indirect_calls::is_virtual_table)) {
        runner.run(module, "switch-indirect-calls", indirect_calls::run)?;
    }
    if any(module, first_values::is_needed) {
        runner.run(module, "fill-shared-memory", |module| first_values::run(module, source))?;
    }

    Ok(())
}
