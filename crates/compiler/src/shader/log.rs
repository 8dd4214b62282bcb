//! Gives each entry point that prints a buffer to print to.

use throughline_ir::{Error, Inst, Module, Result, Type};

use super::interface::handle;
use super::{Interface, Purpose, ShaderOp};
use crate::instrument::{self, Buffer};
use crate::source::builtins::{Builtin, Builtins};
use crate::source::space;

/// The arguments must have their bindings, since the log comes after them. Gives warnings.
pub(super) fn lower_printing(
    module: &mut Module,
    builtins: &Builtins,
    interface: &mut Interface,
) -> Result<Vec<Error>> {
    let mut warnings = Vec::new();
    for entry in 0..interface.entries.len() {
        let edit = &mut module.edit(interface.entries[entry].function);
        let prints = |&inst: &Inst| {
            edit.callee(inst).and_then(|callee| builtins.get(callee)).is_some_and(|it| it.builtin == Builtin::PRINTF)
        };
        let calls: Vec<Inst> = edit.all_insts().filter(prints).collect();
        if calls.is_empty() {
            continue;
        }
        let log = interface.add_hidden_buffer(entry, "log", Purpose::Log);
        let pointer = edit.module.pointer_to(Type::I32, space::GLOBAL);
        // Backwards, since each splits its block, at the cost of the block's tail.
        for &call in calls.iter().rev() {
            let warning = instrument::lower_to_log(edit, call, &mut interface.log, |code| {
                let start = code.term(|build| handle(build, log, pointer));
                Buffer { start, bytes: code.shader(ShaderOp::BufferSize, Type::I32, &[start]) }
            })?;
            warnings.extend(warning);
        }
    }
    warnings.reverse();
    Ok(warnings)
}
