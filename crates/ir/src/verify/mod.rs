//! The verifier. It runs on every input, so that all later code may assume well-formed IR.

mod code;
mod intrinsics;
mod operations;
mod types;

pub use code::code;
