//! Which types may be parts of which, and which have a size.

use crate::entity::SideTable;
use crate::{Module, Type, TypeKind};

/// What is wrong with the parts of a type.
pub(super) fn fault(module: &Module, ty: Type) -> Option<&'static str> {
    use TypeKind::*;
    let types = &module.types;
    let all_parts = |allowed: fn(TypeKind) -> bool| types.parts(ty).all(|part| allowed(types[part]));
    let (is_valid, fault) = match types[ty] {
        Vector { .. } | ScalableVector { .. } => (
            all_parts(|part| matches!(part, Int(_) | Float(_) | Pointer { .. } | Target { .. })),
            "a vector can hold only numbers and pointers",
        ),
        Array { .. } | Struct { .. } | Named(_) => (
            all_parts(|part| !matches!(part, Void | Label | Metadata | Token | Function { .. })),
            "an array or a struct cannot hold this",
        ),
        Pointer { .. } => {
            (all_parts(|part| !matches!(part, Void | Label | Metadata | Token)), "a pointer cannot point to this")
        }
        Function { result, params, .. } => (
            !matches!(types[result], Label | Metadata | Function { .. })
                && types.lists[params].iter().all(|&param| !matches!(types[param], Void | Label | Function { .. })),
            "a function cannot take or return this",
        ),
        _ => return None,
    };
    (!is_valid).then_some(fault)
}

/// For each type, whether memory can hold it.
pub(super) fn sized_types(module: &Module) -> SideTable<Type, Option<bool>> {
    fn is_sized(module: &Module, ty: Type, known: &mut SideTable<Type, Option<bool>>) -> bool {
        use TypeKind::*;
        let answer = known[ty].unwrap_or_else(|| match module.types[ty] {
            Void | Label | Metadata | Token | Function { .. } => false,
            Named(_) if module.types.fields(ty).is_none() => false,
            Array { .. } | Struct { .. } | Named(_) => module.types.parts(ty).all(|part| is_sized(module, part, known)),
            _ => true,
        });
        *known[ty].insert(answer)
    }
    let mut known = SideTable::with_len(module.types.count());
    for (ty, _) in module.types.iter() {
        is_sized(module, ty, &mut known);
    }
    known
}
