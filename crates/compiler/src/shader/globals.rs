//! The buffer that holds a module's variables in global memory, and the constants that the host sets.
//!
//! Its layout depends on the module alone, so that kernels which are compiled one by one can share one buffer.

use rustc_hash::FxHashMap;
use throughline_ir::limits::VARIABLE_BYTES;
use throughline_ir::{Error, GlobalId, Module, Result};

use super::memory::write_bytes;
use crate::passes::dce;
use crate::source::Phase;

#[derive(Default)]
pub(crate) struct Globals {
    /// In the order of their offsets.
    pub variables: Vec<Variable>,
    /// A multiple of 4.
    pub size: u32,
    /// What the buffer starts with. The rest is zeros.
    pub initial: Vec<u8>,
    pub offsets: FxHashMap<GlobalId, u32>,
}

pub(crate) struct Variable {
    pub name: String,
    pub offset: u32,
    pub size: u32,
}

/// Nothing runs before a shader's first launch or after its last. HLSL's entry points call their own constructors.
pub(super) fn refuse_constructors(module: &Module) -> Result<()> {
    for phase in [Phase::Start, Phase::End] {
        let functions = phase.functions(module)?;
        let Some(&first) = functions.first() else { continue };
        let is_used = dce::reachable(module, functions.iter().map(|&function| module[function].address).collect());
        let has_effect = |&id: &GlobalId| match module[id].is_function() {
            true => !module[id].has_body() && !module.name_of(id).starts_with("llvm."),
            false => !module[id].is_constant,
        };
        if module.globals().iter().any(|id| is_used[*id] && has_effect(id)) {
            let message = format!("a shader cannot run the functions in `{}`", phase.list_name());
            return Err(Error::unsupported(message).in_function(module, first));
        }
    }
    Ok(())
}

impl Globals {
    /// Leaves out a variable that starts with an address in it, which is refused where it is used.
    pub(super) fn lay_out(module: &Module, variables: &[(GlobalId, String)]) -> Result<Self> {
        let first_value = |id: GlobalId| {
            module[id].initializer.filter(|&first| !module.is_zero(first) && !module.is_undefined(first))
        };
        let mut order: Vec<_> = variables.iter().collect();
        order.retain(|&&(id, _)| first_value(id).is_none_or(|first| module.addresses_in(first).is_empty()));
        // Zeros go last, where the reflection need not spell them out.
        order.sort_by_key(|&&(id, _)| first_value(id).is_none());
        let mut globals = Self::default();
        for (id, name) in order {
            let global = &module[*id];
            let size = module.size_of(global.ty);
            let align = global.align.bytes().unwrap_or(1).max(module.align_of(global.ty)).max(4);
            let offset = u64::from(globals.size).next_multiple_of(align);
            let room = if first_value(*id).is_some() { 4 * VARIABLE_BYTES } else { 1 << 31 };
            let end = offset.saturating_add(size);
            if end > room {
                return Err(Error::limit(format!("with `{name}`, the variables in global memory exceed {room} bytes")));
            }
            if let Some(first) = first_value(*id) {
                globals.initial.resize(end as usize, 0);
                write_bytes(module, first, &mut globals.initial[offset as usize..]).ok_or_else(|| {
                    Error::unsupported(format!("the variable `{name}` has a type that a shader cannot keep in memory"))
                })?;
            }
            globals.size = (end as u32).next_multiple_of(4).max(4);
            globals.offsets.insert(*id, offset as u32);
            globals.variables.push(Variable { name: name.clone(), offset: offset as u32, size: size as u32 });
        }
        let used = globals.initial.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        globals.initial.truncate(used);
        Ok(globals)
    }
}
