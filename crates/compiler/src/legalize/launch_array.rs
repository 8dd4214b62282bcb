//! Shared memory that is sized at launch, as CUDA's `extern __shared__`, becomes a kernel's last argument.

use rustc_hash::FxHashMap;
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::{AttributeValue, Body, Error, GlobalId, Inst, Module, Result, Slot, Type};

use super::{Legal, constants_step, legalize_through};
use crate::passes::{Runner, dce, inline};
use crate::source::{EntryPoint, is_sized_at_launch, space};

/// What CUDA promises, whatever the arrays' types are.
const LEAST_ALIGNMENT: u64 = 16;

/// A library keeps its arrays, since its callers are in other modules.
pub(crate) fn pass_launch_array(module: &mut Module, entries: &[EntryPoint], runner: &mut Runner) -> Result<()> {
    if entries.is_empty() || !module.globals().iter().any(|&id| is_sized_at_launch(module, &module[id])) {
        return Ok(());
    }
    // An argument cannot stand in a constant expression.
    legalize_through(module, &Legal::SCALAR, runner, constants_step())?;
    runner.run(module, "pass-launch-array", |module| {
        let functions: Vec<GlobalId> = entries.iter().map(|entry| entry.function).collect();
        let is_user =
            |module: &Module, id: GlobalId| module.body(id).is_some_and(|body| uses(module, body).next().is_some());
        inline::inline_needed(module, &functions, "it uses shared memory that is sized at launch", is_user)?;
        for entry in entries {
            let mut edit = module.edit(entry.function);
            let found: Vec<_> = uses(edit.module, &edit).collect();
            match found.first() {
                Some(&(user, ..)) if !entry.is_kernel => {
                    return Err(edit.unsupported(user, "only a kernel can have shared memory that is sized at launch"));
                }
                Some(_) => pass_as_argument(&mut edit, &found),
                None => {}
            }
        }
        remove_arrays(module, &functions)
    })
}

/// Each instruction that uses such an array, the position of that operand, and the array.
fn uses(module: &Module, body: &Body) -> impl Iterator<Item = (Inst, usize, GlobalId)> {
    module.global_operands(body).filter(|&(.., global)| is_sized_at_launch(module, &module[global]))
}

fn pass_as_argument(edit: &mut Editor, uses: &[(Inst, usize, GlobalId)]) {
    let function = edit.function();
    let position = edit.params.len();
    let align = uses.iter().filter_map(|used| edit.module[used.2].align.bytes()).fold(LEAST_ALIGNMENT, u64::max);
    let pointer = edit.module.pointer_to(Type::I8, space::SHARED);
    let argument = edit.add_param(pointer, edit.module[uses[0].2].name);
    let attributes = edit.module[function].attributes;
    edit.module[function].attributes =
        edit.module.with_attribute(attributes, Slot::Param(position), "align", Some(AttributeValue::Int(align)));
    let mut views = FxHashMap::default();
    for &(user, operand, array) in uses {
        let ty = edit.type_of(edit.module[array].address);
        let view = *views.entry(ty).or_insert_with(|| edit.at_entry(Origin::Prologue).bitcast(argument, ty));
        edit.set_operand(user, operand, view);
    }
}

/// Nothing is left to define the arrays, so the functions that still name one go with them.
fn remove_arrays(module: &mut Module, entries: &[GlobalId]) -> Result<()> {
    let is_used = dce::reachable(module, entries.iter().map(|&entry| module[entry].address).collect());
    let arrays = module.globals().iter().copied().filter(|&id| is_sized_at_launch(module, &module[id]));
    if let Some(array) = arrays.into_iter().find(|&id| is_used[id]) {
        let name = module.name_of(array);
        return Err(Error::unsupported(format!(
            "a variable cannot start with the address of `{name}`, which is sized at launch"
        )));
    }
    dce::keep_what_entries_need(module, entries);
    Ok(())
}
