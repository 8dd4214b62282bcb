//! LLVM 23's byte types hold raw memory. They are read as integers, which is how LLVM's own back ends see them.

use crate::{CastOp, Module, Type};

/// What a cast becomes. Bytes may be `bitcast` to and from pointers, which integers may not.
#[inline]
pub(super) fn cast(module: &Module, op: CastOp, from: Type, to: Type) -> CastOp {
    if op != CastOp::Bitcast || !module.dialect.byte_types {
        return op;
    }
    let types = &module.types;
    let holds = |bytes: Type, pointer: Type| {
        types.space(pointer).is_some()
            && types.int_bits(bytes).map(u64::from) == Some(module.bits_of(types.scalar(pointer)))
    };
    match (holds(from, to), holds(to, from)) {
        (true, _) => CastOp::IntToPtr,
        (_, true) => CastOp::PtrToInt,
        _ => op,
    }
}
