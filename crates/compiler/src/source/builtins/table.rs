//! The form of a table of spellings.

use throughline_ir::{Module, Type};

use super::{Builtin, Signature};

/// A declared function, as a table sees it.
#[derive(Clone, Copy)]
pub(super) struct Prototype<'a> {
    pub module: &'a Module,
    pub signature: &'a Signature,
    pub params: &'a [Type],
    /// Whether any operands will do, so that only the name is looked up.
    pub is_lenient: bool,
}

/// What an operand must be. It tells overloads apart, and lets a target count on the number of operands.
/// Whether their types agree is for the target to check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    /// A float or a vector of them.
    Floats,
    /// An integer or a vector of them.
    Ints,
    /// Either of those.
    Numbers,
    Pointer,
    /// A target type, or a pointer that stands for one.
    Handle,
    Any,
    /// Any further operands, or none. It ends a row.
    Rest,
}

pub(super) struct Row {
    pub names: &'static [&'static str],
    pub operands: &'static [Operand],
    pub builtin: Builtin,
    /// What it is instead if the mangled name says that the first operand is unsigned, or points to such.
    pub if_unsigned: Option<Builtin>,
}

/// `"name" | "other" (Operand, …) => builtin, unsigned builtin;`. The first row that fits decides.
macro_rules! rows {
    (@unsigned) => { None };
    (@unsigned $builtin:expr) => { Some($builtin) };
    ($($($name:literal)|+ ($($operand:ident),*) => $builtin:expr $(, unsigned $unsigned:expr)?;)*) => {
        &[$($crate::source::builtins::table::Row {
            names: &[$($name),+],
            operands: &[$($crate::source::builtins::table::Operand::$operand),*],
            builtin: $builtin,
            if_unsigned: rows!(@unsigned $($unsigned)?),
        }),*]
    };
}
pub(super) use rows;

impl Prototype<'_> {
    pub fn takes(self, operands: &[Operand]) -> bool {
        let types = &self.module.types;
        let fits = |(operand, &ty): (&Operand, &Type)| match operand {
            Operand::Floats => types.float_kind(ty).is_some(),
            Operand::Ints => types.int_bits(ty).is_some(),
            Operand::Numbers => types.scalar_bits(ty).is_some(),
            Operand::Pointer => types.is_pointer(ty),
            Operand::Handle => self.module.is_reference(ty),
            Operand::Any | Operand::Rest => true,
        };
        let has_count = match operands {
            [fixed @ .., Operand::Rest] => self.params.len() >= fixed.len(),
            all => self.params.len() == all.len(),
        };
        self.is_lenient || has_count && operands.iter().zip(self.params).all(fits)
    }

    pub fn look_up(self, rows: &[Row], name: &str) -> Option<Builtin> {
        let row = rows.iter().find(|row| row.names.contains(&name) && self.takes(row.operands))?;
        Some(row.if_unsigned.filter(|_| self.signature.is_unsigned(0)).unwrap_or(row.builtin))
    }
}
