//! A second name for a function or a variable becomes the first.

use throughline_ir::{Error, GlobalId, GlobalKind, Module, Result, limits};

use super::substitution::Substitution;

pub(super) fn resolve(module: &mut Module) -> Result<()> {
    let mut substitution = Substitution::default();
    for alias in module.globals().to_vec() {
        add(module, alias, &mut substitution, 0)?;
    }
    substitution.apply_everywhere(module, |_, _, _, _| true);
    Ok(())
}

/// An alias may be of another, which must be resolved first.
fn add(module: &mut Module, alias: GlobalId, substitution: &mut Substitution, depth: usize) -> Result<()> {
    let address = module[alias].address;
    let is_open = module[alias].kind == GlobalKind::Alias && !substitution.0.contains_key(&address);
    let Some(target) = module[alias].initializer.filter(|_| is_open) else { return Ok(()) };
    if depth > limits::NESTING {
        let name = module.name_of(alias);
        return Err(Error::limit(format!("the alias `{name}` leads through more than {} others", limits::NESTING)));
    }
    let (base, offset) = module.constant_base(target);
    if let Some(next) = module.as_global(base) {
        add(module, next, substitution, depth + 1)?;
    }
    // Offsets are summed, so that a chain of aliases nests no deeper than one of them.
    let (base, more) = {
        let resolved = substitution.apply(module, base);
        module.constant_base(resolved)
    };
    let ty = module.constants[address.as_const().expect("a global's address is a constant")].ty;
    let resolved = module.constant_at(base, offset.wrapping_add(more), ty);
    substitution.0.insert(address, resolved);
    Ok(())
}
