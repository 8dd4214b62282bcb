//! NVIDIA's target: NVVM's intrinsics, and libdevice. Most of either are one instruction of PTX, and named after it.

mod intrinsics;
mod libdevice;
mod reflect;

pub(super) use self::reflect::answer_questions;
use super::device::Meaning;

pub(super) fn meaning(name: &str) -> Option<Meaning> {
    match name.strip_prefix("__nv_") {
        Some(function) => libdevice::meaning(function),
        None => intrinsics::meaning(name.strip_prefix("llvm.nvvm.")?),
    }
}

/// The opcode of a conversion between two of PTX's types. `rounding` is `rn` or one of its kin.
fn conversion(from: &str, to: &str, rounding: &str, more: &str) -> Meaning {
    let to_whole = if to.starts_with(['s', 'u']) { "i" } else { "" };
    Meaning::ptx(format!("cvt.{rounding}{to_whole}{more}.{to}.{from}"))
}
