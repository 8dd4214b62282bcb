//! The types that an overloaded operation can have, as a list of kinds: its result, then its operands.
//!
//! Most overloads vary in one type. The first kind in a form that can stand for that *main type* fixes it,
//! and the others are told by how they relate to it. `[BOOL_LANES, FLOATS, FLOATS]` is a comparison.

use crate::{Module, Type};

/// The forms of one operation. Any of them will do.
pub type Forms = &'static [&'static [Kind]];

/// A set of types, which may depend on the main type.
#[derive(Clone, Copy)]
pub struct Kind {
    role: Role,
    /// It is given the type in question, and the main type.
    test: fn(&Module, Type, Type) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Main,
    Other,
    Rest,
}

impl Kind {
    /// The types that pass `test`, which is given the type in question and the main type.
    pub const fn new(test: fn(&Module, Type, Type) -> bool) -> Self {
        Self { role: Role::Other, test }
    }

    /// The main type itself, which must pass `test`.
    pub const fn main(test: fn(&Module, Type, Type) -> bool) -> Self {
        Self { role: Role::Main, test }
    }

    /// Whether `ty` is of this kind, in a form with this main type.
    pub fn fits(self, module: &Module, ty: Type, main: Type) -> bool {
        (self.role != Role::Main || ty == main) && (self.test)(module, ty, main)
    }
}

/// Whether `given`, a result and then the operands, has one of `forms`.
pub fn has_form(module: &Module, given: &[Type], forms: Forms) -> bool {
    forms.iter().any(|form| {
        let is_open = form.last().is_some_and(|last| last.role == Role::Rest);
        let has_count = if is_open { given.len() + 1 >= form.len() } else { given.len() == form.len() };
        let main = form.iter().zip(given).find(|pair| pair.0.role == Role::Main).map_or(Type::VOID, |pair| *pair.1);
        has_count && form.iter().zip(given).all(|(kind, &ty)| kind.fits(module, ty, main))
    })
}

fn has_lanes_of(module: &Module, ty: Type, main: Type) -> bool {
    module.types.lanes(ty) == module.types.lanes(main)
}

/// The second field of a struct whose first is the main type, if the two have as many lanes. Otherwise `void`.
fn companion(module: &Module, ty: Type, main: Type) -> Type {
    match module.types.fields(ty) {
        Some(&[first, second]) if first == main && has_lanes_of(module, second, main) => second,
        _ => Type::VOID,
    }
}

/// The main type: a float, or a vector of them.
pub const FLOATS: Kind = Kind::main(|module, ty, _| module.types.float_kind(ty).is_some());
/// The main type: an integer, or a vector of them.
pub const INTS: Kind = Kind::main(|module, ty, _| module.types.int_bits(ty).is_some());
/// The main type: an `i1`, or a vector of them.
pub const BOOLS: Kind = Kind::main(|module, ty, _| module.types.scalar(ty) == Type::I1);
/// The main type: any of the three above.
pub const NUMBERS: Kind = Kind::main(|module, ty, _| module.types.scalar_bits(ty).is_some());
/// The main type: a pointer, or a vector of them.
pub const POINTERS: Kind = Kind::main(|module, ty, _| module.types.space(ty).is_some());
/// The main type: any vector.
pub const VECTOR: Kind = Kind::main(|module, ty, _| module.types.lanes(ty).is_some());
/// The main type, whatever it is.
pub const MAIN: Kind = Kind::main(|_, _, _| true);

/// Floats, with as many lanes as the main type.
pub const FLOAT_LANES: Kind =
    Kind::new(|module, ty, main| has_lanes_of(module, ty, main) && FLOATS.fits(module, ty, ty));
/// Integers, with as many lanes as the main type.
pub const INT_LANES: Kind = Kind::new(|module, ty, main| has_lanes_of(module, ty, main) && INTS.fits(module, ty, ty));
/// Booleans, with as many lanes as the main type.
pub const BOOL_LANES: Kind = Kind::new(|module, ty, main| has_lanes_of(module, ty, main) && BOOLS.fits(module, ty, ty));
/// Pointers, with as many lanes as the main type.
pub const POINTER_LANES: Kind =
    Kind::new(|module, ty, main| has_lanes_of(module, ty, main) && POINTERS.fits(module, ty, ty));
/// One lane of the main type.
pub const LANE: Kind = Kind::new(|module, ty, main| ty == module.types.scalar(main));
/// A vector of any length, of the main type's lanes.
pub const SOME_LANES: Kind = Kind::new(|module, ty, main| {
    module.types.lanes(ty).is_some() && module.types.scalar(ty) == module.types.scalar(main)
});

/// A struct of two of the main type.
pub const PAIR: Kind = Kind::new(|module, ty, main| companion(module, ty, main) == main);
/// A struct of the main type and a flag for each lane.
pub const WITH_FLAG: Kind = Kind::new(|module, ty, main| module.types.int_bits(companion(module, ty, main)) == Some(1));
/// A struct of the main type and an integer for each lane.
pub const WITH_EXPONENT: Kind =
    Kind::new(|module, ty, main| module.types.int_bits(companion(module, ty, main)).is_some());

/// One integer of any width.
pub const INT: Kind = Kind::new(|module, ty, _| module.types.scalar(ty) == ty && module.types.int_bits(ty).is_some());
/// One `i1`.
pub const BOOL: Kind = Kind::new(|_, ty, _| ty == Type::I1);
/// One `i8`.
pub const BYTE: Kind = Kind::new(|_, ty, _| ty == Type::I8);
/// One `i32`.
pub const WORD: Kind = Kind::new(|_, ty, _| ty == Type::I32);
/// One pointer.
pub const POINTER: Kind = Kind::new(|module, ty, _| module.types.is_pointer(ty));
/// No result.
pub const VOID: Kind = Kind::new(|_, ty, _| ty == Type::VOID);
/// Any one type.
pub const ANY: Kind = Kind::new(|_, _, _| true);
/// Any further types, or none. It ends a form.
pub const REST: Kind = Kind { role: Role::Rest, test: |_, _, _| true };

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_kinds_follow_the_main_type() {
        let mut module = Module::default();
        let [floats, flags] = [Type::F32, Type::I1].map(|lane| module.types.vector(lane, 4));
        let comparison: Forms = &[&[BOOL_LANES, FLOATS, FLOATS]];
        assert!(has_form(&module, &[flags, floats, floats], comparison));
        assert!(!has_form(&module, &[Type::I1, floats, floats], comparison));
        assert!(!has_form(&module, &[flags, floats, Type::F32], comparison));
        assert!(!has_form(&module, &[flags, floats], comparison));
    }

    #[test]
    fn the_rest_may_be_empty() {
        let module = Module::default();
        let open: Forms = &[&[VOID, WORD, REST]];
        assert!(has_form(&module, &[Type::VOID, Type::I32], open));
        assert!(has_form(&module, &[Type::VOID, Type::I32, Type::F32, Type::PTR], open));
        assert!(!has_form(&module, &[Type::VOID], open));
    }
}
