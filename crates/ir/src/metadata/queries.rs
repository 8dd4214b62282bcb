//! Questions about debug info that take a walk over several nodes.
//!
//! Faulty input may hold a cycle anywhere, so each walk is bounded.

use super::dwarf::{encoding, subprogram_flag, tag};
use super::{Field, Kind, Md, Metadata};
use crate::limits;

impl Metadata {
    /// A type without its typedefs and qualifiers. A member gives its type.
    pub fn underlying_type(&self, mut ty: Md) -> Md {
        for _ in 0..limits::NESTING {
            let transparent = matches!(
                self.uint(ty, Field::Tag),
                tag::TYPEDEF
                    | tag::TEMPLATE_ALIAS
                    | tag::MEMBER
                    | tag::INHERITANCE
                    | tag::CONST
                    | tag::VOLATILE
                    | tag::RESTRICT
                    | tag::ATOMIC
                    | tag::IMMUTABLE
            );
            if !(transparent && self.is(ty, Kind::DerivedType)) {
                return ty;
            }
            ty = self.get(ty, Field::BaseType);
        }
        Md::NULL
    }

    /// The size of a type, if it states one.
    pub fn type_bits(&self, ty: Md) -> Option<u64> {
        [ty, self.underlying_type(ty)].into_iter().map(|ty| self.uint(ty, Field::Size)).find(|&bits| bits != 0)
    }

    /// The size of a variable's type, if it states one.
    pub fn variable_bits(&self, variable: Md) -> Option<u64> {
        self.type_bits(self.get(variable, Field::Type))
    }

    /// The `DW_ATE_*` of a basic type, or of the one behind an enum. Otherwise 0.
    pub fn type_encoding(&self, ty: Md) -> u64 {
        let mut ty = self.underlying_type(ty);
        if self.uint(ty, Field::Tag) == tag::ENUMERATION {
            ty = self.underlying_type(self.get(ty, Field::BaseType));
        }
        self.uint(ty, Field::Encoding)
    }

    /// Whether a debugger would extend a value of this type by its sign.
    pub fn is_signed_type(&self, ty: Md) -> bool {
        matches!(self.type_encoding(ty), encoding::SIGNED | encoding::SIGNED_CHAR)
    }

    /// The `DISPFlag*` of a subprogram, also where they are separate fields, as before LLVM 8.
    pub fn subprogram_flags(&self, subprogram: Md) -> u64 {
        self.as_int(self.get(subprogram, Field::SpFlags)).map_or_else(
            || {
                // In that form, a subprogram is a definition unless it says otherwise.
                let definition = self.as_int(self.get(subprogram, Field::IsDefinition)) != Some(0);
                self.uint(subprogram, Field::Virtuality) & 3
                    | (u64::from(self.uint(subprogram, Field::IsLocal) != 0) * subprogram_flag::LOCAL_TO_UNIT)
                    | (u64::from(definition) * subprogram_flag::DEFINITION)
                    | (u64::from(self.uint(subprogram, Field::IsOptimized) != 0) * subprogram_flag::OPTIMIZED)
            },
            |flags| flags as u64,
        )
    }

    /// The location, in the function that holds the code, of the outermost call that `location`
    /// was inlined through. It is `location` itself if that was not inlined.
    pub fn outermost_location(&self, location: Md) -> Md {
        let calls = std::iter::successors(location.some(), |&inner| self.get(inner, Field::InlinedAt).some());
        calls.take(self.node_count()).last().unwrap_or_default()
    }

    /// Whether two locations are the same place in the same inlined copy.
    pub fn same_place(&self, a: Md, b: Md) -> bool {
        let fields = [Field::Line, Field::Column, Field::Scope, Field::InlinedAt];
        a == b || fields.into_iter().all(|field| self.get(a, field) == self.get(b, field))
    }
}
