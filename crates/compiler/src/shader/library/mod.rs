//! OpenCL C's builtin functions, written out over LLVM's intrinsics and [`ShaderOp`](super::ShaderOp)s.
//!
//! Each file holds one table, a `match` from a name and its arguments to a formula.

mod atomic;
mod convert;
mod elementary;
mod exact;
pub(super) mod geometry;
mod image;
mod integer;
mod math;
mod memory;
mod special;
pub(super) mod work_item;

pub(super) use atomic::update;
pub(super) use math::{lower as lower_math, rsqrt};

use throughline_ir::Result;

use super::formula::{Call, Term};
use crate::builtins::Signature;

/// The result of the call, or `None` if this is no builtin function that a shader can have.
pub(super) fn lower<'c>(call: &Call<'c>, signature: &Signature) -> Result<Option<Term<'c>>> {
    let name = signature.name.as_str();
    let signed = !signature.is_unsigned(0);
    if let Some(result) = image::lower(call, signature)? {
        return Ok(Some(result));
    }
    // Only a mangled name is sure to be a builtin, rather than a function that was not linked in.
    let tables = || {
        (work_item::lower(call, name, signed))
            .or_else(|| convert::lower(call, name, signed))
            .or_else(|| memory::lower(call, signature))
            .or_else(|| atomic::lower(call, name, signed))
            .or_else(|| integer::lower_relational(call, name))
            .or_else(|| integer::lower(call, name, signed))
            .or_else(|| geometry::lower(call, name))
            .or_else(|| math::lower(call, name))
    };
    Ok(signature.is_mangled.then(tables).flatten())
}
