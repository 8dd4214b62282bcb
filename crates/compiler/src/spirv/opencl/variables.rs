//! Global variables.

use rustc_hash::FxHashSet;
use spirv::{Capability, Decoration, Op, StorageClass};
use throughline_ir::entity::SideTable;
use throughline_ir::{Error, GlobalId, Module, Result};

use super::decorations;
use crate::source::space;
use crate::spirv::memory::alignment_word;
use crate::spirv::{Emitter, Typed};

/// The globals that an initializer names.
fn named_by(module: &Module, global: GlobalId) -> Vec<GlobalId> {
    let mut pending = Vec::from_iter(module[global].initializer);
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    while let Some(value) = pending.pop() {
        found.extend(module.as_global(value));
        let parts = value.as_const().map_or(&[][..], |constant| module.constant_operands(constant));
        let may_name_one = |&&part: &&_| module.as_bits(part).is_none() && seen.insert(part);
        pending.extend(parts.iter().filter(may_name_one));
    }
    found
}

/// Whether a variable is written even if no code uses it.
fn is_wanted(emitter: &Emitter, id: GlobalId) -> Result<bool> {
    let module = emitter.module;
    let global = &emitter.module[id];
    let name = &module.strings[global.name];
    if name == b"llvm.global_ctors" || name == b"llvm.global_dtors" {
        // Execution modes say the same, but Intel's runtime reads the lists.
        return Ok(emitter.writer.features.can_have(Capability::FunctionPointersINTEL));
    }
    let has_a_place = global.space != space::PRIVATE && module.strings[global.section] != *b"llvm.metadata";
    Ok(global.is_variable() && global.initializer.is_some() && has_a_place && !name.starts_with(b"llvm."))
}

/// Declares the variables so that each follows those that its initializer names. Doing that here,
/// with a stack, keeps a long chain of them from recursing.
pub(super) fn declare_all(emitter: &mut Emitter) -> Result<()> {
    #[derive(Clone, Copy, Default, PartialEq)]
    enum Progress {
        #[default]
        New,
        Waiting,
        Declared,
    }
    let module = emitter.module;
    let mut progress = SideTable::<GlobalId, Progress>::default();
    let mut stack = Vec::new();
    for &id in module.globals().iter().rev().filter(|&&id| !module[id].is_function()) {
        stack.push((id, false, is_wanted(emitter, id)?));
    }
    while let Some((id, is_ready, is_wanted)) = stack.pop() {
        match progress[id] {
            Progress::Waiting if is_ready => {
                progress[id] = Progress::Declared;
                if is_wanted && module[id].is_variable() {
                    emitter.address(id)?;
                }
            }
            Progress::Waiting => {
                return Err(Error::unsupported(format!(
                    "the initializer of `{}` leads back to it, which is not supported",
                    module.name_of(id)
                )));
            }
            Progress::New => {
                progress[id] = Progress::Waiting;
                stack.push((id, true, is_wanted));
                let named = named_by(module, id).into_iter().filter(|&other| !module[other].is_function());
                stack.extend(named.map(|other| (other, false, is_wanted)));
            }
            // It was first met as a part of something that is not written.
            Progress::Declared if is_wanted && module[id].is_variable() && emitter.globals[id].id == 0 => {
                progress[id] = Progress::New;
                stack.push((id, false, true));
            }
            Progress::Declared => {}
        }
    }
    Ok(())
}

pub(super) fn declare(emitter: &mut Emitter, variable: GlobalId) -> Result<Typed> {
    let module = emitter.module;
    let global = &emitter.module[variable];
    let named = |error: Error| error.reworded(|what| format!("{what}, in the variable `{}`", module.name_of(variable)));
    let class = emitter.storage_class(global.space).map_err(named)?;
    if matches!(class, StorageClass::Function | StorageClass::Generic)
        || module.strings[global.name].starts_with(b"__spirv_BuiltIn")
    {
        return Err(named(Error::unsupported(format!(
            "this use of a global in address space {} is not supported",
            global.space
        ))));
    }
    let held = emitter.ty(global.ty).map_err(named)?;
    let ty = emitter.pointer_type(global.space, global.ty).map_err(named)?;
    let initializer = global.initializer.filter(|&value| !module.is_undefined(value));
    let initializer = initializer.map(|value| emitter.constant_as(value, held)).transpose().map_err(named)?;
    // A constant that a decoration takes must come before what it decorates.
    let spelled_out = module.attachment(global.attachments, "spirv.Decorations");
    decorations::declare_operands(emitter, spelled_out).map_err(named)?;
    let operands: Vec<u32> = [class as u32].into_iter().chain(initializer).collect();
    let id = emitter.writer.distinct_value(Op::Variable, ty, &operands);

    emitter.writer.name(id, &module.strings[global.name]);
    if global.is_constant {
        emitter.writer.decorate(id, Decoration::Constant, &[]);
    }
    if let Some(bytes) = alignment_word(global.align) {
        emitter.writer.decorate(id, Decoration::Alignment, &[bytes]);
    }
    decorations::linkage(emitter, variable, id)?;
    super::vector_compute::decorate(emitter, variable, throughline_ir::Slot::Function, id).map_err(named)?;
    decorations::from_metadata(emitter, id, spelled_out).map_err(named)?;
    Ok(Typed { id, ty })
}
