//! Every builtin, written out over LLVM's intrinsics and [`ShaderOp`](super::ShaderOp)s.
//!
//! The tables in `source/` have checked the number and the kinds of the operands. A formula that meets types that
//! do not agree says so to its [`Site`](super::formula::Site), and the call is refused.

mod atomic;
mod barrier;
mod collective;
mod convert;
mod elementary;
mod exact;
mod functions;
mod geometry;
mod integer;
mod math;
mod memory;
mod resource;
mod shading;
mod special;
mod work_item;

use throughline_ir::Result;

pub(super) use self::functions::lower as lower_function;
use super::ShaderOp;
use super::formula::{Call, Term};
use crate::source::builtins::{Builtin, Conversion, Declared};

/// The result of the call, or `None` if a shader cannot have this builtin.
#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, declared: &Declared) -> Result<Option<Term<'c>>> {
    Ok(match declared.builtin {
        Builtin::Query(query) => work_item::lower(call, query),
        Builtin::Library(function) => functions::lower(call, function),
        Builtin::Shading(function) => shading::lower(call, function),
        Builtin::Convert(conversion) => convert::lower(call, conversion),
        Builtin::ConvertAsTold { from_unsigned } => {
            let told =
                call.code.ask(|build| Conversion::as_told(build.module(), call.arguments[1].value, from_unsigned));
            told.and_then(|conversion| convert::lower(call, conversion))
        }
        Builtin::AccessVector(access) => memory::access_vector(call, access),
        Builtin::Test(test) => Some(integer::test(call, test)),
        Builtin::Compare(predicate) => Some(integer::compare(call, predicate)),
        Builtin::Signs { of_all } => Some(integer::signs(call, of_all)),
        Builtin::Dot => Some(call.with(|[x, y, _]| geometry::dot(x, y))),
        Builtin::Atomic(operation, order) => atomic::lower(call, operation, order),
        Builtin::Barrier(kind) => barrier::lower(call, kind),
        Builtin::Collective(group, operation) => collective::lower(call, group, operation),
        Builtin::Memory(function) => memory::lower(call, function, &declared.signature),
        // `images` has taken every call that it has a formula for.
        Builtin::Image(_) => None,
        Builtin::Resource(function) => resource::lower(call, function),
        Builtin::Instruction { op, .. } => {
            let is_constant = op == spirv::Op::SpecConstant && call.arguments.iter().all(|term| term.value.is_const());
            is_constant.then(|| call.code.shader(ShaderOp::SpecConstant, call.ty, &call.arguments))
        }
        Builtin::ConvertBfloat { .. }
        | Builtin::IntegerDot { .. }
        | Builtin::Bits(_)
        | Builtin::IntelSubgroup(_)
        | Builtin::Clock(_)
        | Builtin::Pipe { .. }
        | Builtin::Enqueue(_)
        | Builtin::Variable(_) => None,
    })
}
