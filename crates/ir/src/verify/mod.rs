//! The verifier. It runs on every input, so that all later code may assume well-formed IR.

mod code;
pub(crate) mod debug_info;
mod operations;
mod scopes;
mod types;

pub use code::code;
pub use debug_info::debug_info;
