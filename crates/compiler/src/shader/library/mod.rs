//! Every builtin, written out over LLVM's intrinsics and [`ShaderOp`](super::ShaderOp)s.
//!
//! The tables in `source/` have checked the number and the kinds of the operands. A formula that meets types that
//! do not agree says so to its [`Site`](crate::formula::Site), and the call is refused.

mod atomic;
mod ballot;
mod barrier;
mod collective;
mod convert;
mod elementary;
mod exact;
mod functions;
mod geometry;
mod halves;
mod integer;
mod math;
mod memory;
mod relaxed;
mod resource;
mod shading;
mod special;
mod work_item;
mod workgroup;

use throughline_ir::Result;

pub(super) use self::convert::saturated;
pub(super) use self::functions::lower as lower_function;
pub(super) use self::work_item::lower as query;
pub(super) use self::workgroup::number_waves;
use super::formula::{Call, Term};
use super::{Platform, ShaderOp};
use crate::formula::values;
use crate::legalize::soft_float;
use crate::source::builtins::{Builtin, Declared, Rounding, VectorAccess};

/// What a formula may know of its entry point.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub platform: Platform,
    /// `None` if the host sets it.
    pub group_size: Option<[u32; 3]>,
    /// Whether the entry point may ask the device for exact conversions of halves.
    pub converts_halves: bool,
}

impl Context {
    /// An entry point has one rounding for all its conversions, which is to the nearest.
    pub fn device_converts(self, access: VectorAccess) -> bool {
        self.converts_halves && access.is_half && matches!(access.rounding, None | Some(Rounding::NearestEven))
    }
}

/// The result of the call, or `None` if a shader cannot have this builtin.
#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, declared: &Declared, context: Context) -> Result<Option<Term<'c>>> {
    let code = call.code;
    let restated = code.ask(|build| declared.builtin.restated(build.module(), &values(&call.arguments)));
    let (builtin, call) = match restated {
        Some((builtin, operands)) => {
            (builtin, &Call { arguments: operands.into_iter().map(|value| Term { value, code }).collect(), ..*call })
        }
        None => (declared.builtin, call),
    };
    Ok(match builtin {
        Builtin::Query(query) => Some(work_item::lower(call, context, query)),
        Builtin::Library(function) => functions::lower(call, function),
        Builtin::Shading(function) => shading::lower(call, function),
        Builtin::Convert(conversion) => convert::lower(call, conversion),
        Builtin::ConvertBfloat { to_bits } => match (call.arguments[0], to_bits) {
            (x, true) => (x.is_float() && x.width() == 32).then(|| soft_float::to_bfloat_bits(x)),
            (x, false) => (x.width() == 16).then(|| soft_float::from_bfloat_bits(x)),
        },
        Builtin::IntegerDot { signed, is_packed } => integer::dot(call, signed, is_packed),
        Builtin::Bits(function) => Some(integer::bits(call, function)),
        Builtin::IntelSubgroup(function) => collective::intel(call, function),
        Builtin::AccessVector(access) => memory::access_vector(call, access, context),
        Builtin::Test(test) => Some(integer::test(call, test)),
        Builtin::Compare(predicate) => Some(integer::compare(call, predicate)),
        Builtin::Signs { of_all } => Some(integer::signs(call, of_all)),
        Builtin::Dot => Some(call.with(|[x, y, _]| geometry::dot(x, y))),
        Builtin::Atomic(operation, order) => atomic::lower(call, operation, order),
        Builtin::Barrier(kind) => barrier::lower(call, kind),
        Builtin::Collective(group, operation) => collective::lower(call, context, group, operation),
        Builtin::Memory(function) => memory::lower(call, function, &declared.signature),
        // `images` has taken every call that it has a formula for.
        Builtin::Image(_) => None,
        Builtin::Resource(function) => resource::lower(call, function, context.platform),
        Builtin::Instruction { op, .. } => {
            let is_constant = op == spirv::Op::SpecConstant && call.arguments.iter().all(|term| term.value.is_const());
            is_constant.then(|| call.code.shader(ShaderOp::SpecConstant, call.ty, &call.arguments))
        }
        // The legaliser has expanded each such conversion that it could.
        Builtin::ConvertAsTold { .. }
        | Builtin::Clock(_)
        | Builtin::Pipe { .. }
        | Builtin::Enqueue(_)
        | Builtin::Variable(_) => None,
    })
}
