//! A short notation for the types of an overloaded operation.

use crate::{Type, Types};

impl Types {
    /// Whether `given`, a result and then the operands, has this form, with a letter for each type.
    ///
    /// | Letters | What they stand for |
    /// |---|---|
    /// | `F I M N P V T` | One main type: of floats, integers, booleans, any of those, or pointers; a vector; or any. |
    /// | `f i m q` | Floats, integers, booleans or pointers, with as many lanes as the main type. |
    /// | `e v` | One of its lanes, and a vector of such. |
    /// | `2 o x` | A struct of it and: another, a flag, or an exponent. |
    /// | `n k b w p` | One integer, `i1`, `i8`, `i32` or pointer. |
    /// | `- _ *` | `void`, any type, and any further types. |
    ///
    /// `other` judges any other letter, given the type and the main type.
    pub fn have_form(&self, given: &[Type], form: &str, other: impl Fn(u8, Type, Type) -> bool) -> bool {
        let has_count = form.strip_suffix('*').map_or(given.len() == form.len(), |form| given.len() >= form.len());
        let pairs = || form.bytes().take_while(|&letter| letter != b'*').zip(given.iter().copied());
        let main = pairs().find(|pair| b"FIMNPVT".contains(&pair.0)).map_or(Type::VOID, |pair| pair.1);
        let is_shaped = |ty: Type| self.lanes(ty) == self.lanes(main);
        let second = |ty: Type| match self.fields(ty) {
            Some(&[first, second]) if first == main && is_shaped(second) => second,
            _ => Type::VOID,
        };
        let fits = |(letter, ty): (u8, Type)| match letter {
            b'F' => ty == main && self.float_kind(ty).is_some(),
            b'I' => ty == main && self.int_bits(ty).is_some(),
            b'M' => ty == main && self.scalar(ty) == Type::I1,
            b'N' => ty == main && self.scalar_bits(ty).is_some(),
            b'P' => ty == main && self.space(ty).is_some(),
            b'V' => ty == main && self.lanes(ty).is_some(),
            b'T' => ty == main,
            b'f' => is_shaped(ty) && self.float_kind(ty).is_some(),
            b'i' => is_shaped(ty) && self.int_bits(ty).is_some(),
            b'm' => is_shaped(ty) && self.scalar(ty) == Type::I1,
            b'q' => is_shaped(ty) && self.space(ty).is_some(),
            b'e' => ty == self.scalar(main),
            b'v' => self.lanes(ty).is_some() && self.scalar(ty) == self.scalar(main),
            b'2' => second(ty) == main,
            b'o' => self.int_bits(second(ty)) == Some(1),
            b'x' => self.int_bits(second(ty)).is_some(),
            b'n' => self.scalar(ty) == ty && self.int_bits(ty).is_some(),
            b'k' => ty == Type::I1,
            b'b' => ty == Type::I8,
            b'w' => ty == Type::I32,
            b'p' => self.is_pointer(ty),
            b'-' => ty == Type::VOID,
            b'_' => true,
            _ => other(letter, ty, main),
        };
        has_count && pairs().all(fits)
    }
}
