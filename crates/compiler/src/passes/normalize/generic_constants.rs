//! No memory is generic, yet SYCL puts some strings there. They move to global memory.

use throughline_ir::{Global, GlobalId, Module, Result};

use super::substitution::Substitution;
use crate::source::space;

pub(super) fn is_one(module: &Module, id: GlobalId) -> bool {
    let global = &module[id];
    let is_own = global.linkage.is_local() && global.is_constant && !global.externally_initialized;
    global.is_variable() && global.space == space::GENERIC && is_own
}

pub(super) fn run(module: &mut Module) -> Result<()> {
    let mut moved = module.globals().to_vec();
    moved.retain(|&id| is_one(module, id));
    let mut substitution = Substitution::default();
    for id in moved {
        let Global { ty, align, initializer, address, .. } = module[id];
        let name = module.strings.add(&format!("{}.global", module.name_of(id)));
        let twin = module.add_constant(name, ty, space::GLOBAL, initializer, align);
        let generic = module.pointer_to(ty, space::GENERIC);
        substitution.0.insert(address, module.constant_at(module[twin].address, 0, generic));
    }
    substitution.apply_everywhere(module, |_, _, _, _| true);
    module.retain_globals("it has moved to global memory", |module, id| !is_one(module, id));
    module.forget_removed_globals();
    Ok(())
}
