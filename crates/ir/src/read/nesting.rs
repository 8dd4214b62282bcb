//! Refuses types that contain themselves or nest too deeply, so that all later code may recurse.

use crate::entity::SideTable;
use crate::{Error, Module, Result, Type, TypeKind, entity, limits};

/// Marks a type whose parts are being measured.
const IN_PROGRESS: usize = usize::MAX;

pub(super) fn check_types(module: &Module) -> Result<()> {
    let mut depths = SideTable::with_len(2 * module.types.count());
    module.types.iter().try_for_each(|(ty, _)| depth(module, ty, false, 0, &mut depths).map(drop))
}

entity!(
    /// A type, either held by value or behind a pointer.
    Position
);

/// A named struct behind a pointer counts as a leaf: that is the one way in which a type may recur.
fn depth(
    module: &Module,
    ty: Type,
    behind_pointer: bool,
    above: usize,
    depths: &mut SideTable<Position, usize>,
) -> Result<usize> {
    let too_deep = || Error::limit(format!("a type is nested more than {} levels deep", limits::NESTING));
    let position = Position::new(2 * ty.index() + usize::from(behind_pointer));
    match depths[position] {
        _ if behind_pointer && matches!(module.types[ty], TypeKind::Named(_)) => Ok(0),
        0 if above > limits::NESTING => Err(too_deep()),
        0 => {
            depths[position] = IN_PROGRESS;
            let mut deepest = 0;
            for part in module.types.parts(ty) {
                let behind_pointer = behind_pointer || module.types.is_pointer(ty);
                deepest = deepest.max(depth(module, part, behind_pointer, above + 1, depths)?);
            }
            depths[position] = deepest + 1;
            if deepest > limits::NESTING { Err(too_deep()) } else { Ok(deepest + 1) }
        }
        IN_PROGRESS => Err(Error::invalid("a struct type contains itself")),
        known => Ok(known),
    }
}
