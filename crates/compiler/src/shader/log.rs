//! Gives each entry point that prints a buffer to print to.

use throughline_ir::edit::Origin;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{Align, Error, Flags, Inst, Module, Op, Result, Type};

use super::interface::handle;
use super::{Interface, Purpose, ShaderOp};
use crate::formula::{Code, Site, Term};
use crate::instrument::{self, Buffer, Writer};
use crate::source::builtins::{Builtin, Builtins};
use crate::source::space;

fn start_of(code: Code<'_>, log: u32) -> Term<'_> {
    code.term(|build| {
        let pointer = build.module().pointer_to(Type::I32, space::GLOBAL);
        handle(build, log, pointer)
    })
}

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
        let is_end = |&inst: &Inst| {
            edit[inst].op == Op::Ret
                || edit.callee(inst).and_then(|id| Intrinsic::of(edit.module, id)) == Some(Intrinsic::Trap)
        };
        let ends: Vec<Inst> = edit.all_insts().filter(is_end).collect();
        let writer = {
            let first = instrument::after_slots(edit);
            let site = Site::new(edit, first, Flags::empty());
            let code = site.call().code;
            let start = start_of(code, log);
            let bytes = code.shader(ShaderOp::BufferSize, Type::I32, &[start]);
            let slot = || code.term(|build| build.edit.at_entry(Origin::Prologue).alloca(Type::I32, Align::new(4)));
            Writer::open(start, bytes, interface.entries[entry].has_one_printer, slot)
        };
        for end in ends {
            let site = Site::new(edit, end, Flags::empty());
            Buffer { start: start_of(site.call().code, log), writer }.close();
        }
        // Backwards, since each splits its block, at the cost of the block's tail.
        for &call in calls.iter().rev() {
            let warning = instrument::lower_to_log(edit, call, &mut interface.log, |code| Buffer {
                start: start_of(code, log),
                writer,
            })?;
            warnings.extend(warning);
        }
    }
    warnings.reverse();
    Ok(warnings)
}
