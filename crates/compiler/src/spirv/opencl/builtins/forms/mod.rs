//! The types that SPIR-V's instructions take and give, which its grammar does not say. A module may
//! declare a builtin with any types at all.

mod core;
mod kinds;
mod library;
mod rules;

pub(super) use self::core::{fits_core, is_callable};
pub(super) use self::library::fits_library;
