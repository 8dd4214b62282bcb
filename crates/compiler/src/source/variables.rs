//! The variables of a module that the host has a hand in.

use throughline_ir::{Global, GlobalId, Module};

use super::space;

/// Those that outlive a launch and can change, with their names. The names are kept since passes may drop a variable.
pub(super) fn lasting(module: &Module) -> Vec<(GlobalId, String)> {
    let lasts = |&id: &GlobalId| {
        let global = &module[id];
        let is_written = space::is_global(global.space) && !global.is_constant;
        let is_set =
            global.externally_initialized && (space::is_global(global.space) || global.space == space::CONSTANT);
        global.is_variable()
            && global.initializer.is_some()
            && (is_written || is_set)
            && !module.strings[global.name].starts_with(b"llvm.")
    };
    module.globals().iter().copied().filter(lasts).map(|id| (id, module.name_of(id).into_owned())).collect()
}

/// Whether this is CUDA's `extern __shared__`: shared memory whose size the launch gives. All such arrays are one.
pub(crate) fn is_sized_at_launch(module: &Module, global: &Global) -> bool {
    global.is_variable() && global.space == space::SHARED && global.is_declaration() && module.size_of(global.ty) == 0
}
