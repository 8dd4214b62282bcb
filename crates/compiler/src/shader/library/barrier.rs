//! Barriers and fences.

use throughline_ir::Type;

use crate::shader::formula::{Call, Code, Term};
use crate::shader::{ShaderOp, barrier};
use crate::source::builtins::{Barrier, Group};

const CLK_LOCAL_MEM_FENCE: u64 = 1;
/// `CLK_GLOBAL_MEM_FENCE` and `CLK_IMAGE_MEM_FENCE`.
const CLK_RESOURCE_FENCES: u64 = 6;

pub(super) fn sync(code: Code, flags: u32) -> Term {
    code.shader(ShaderOp::Barrier, Type::VOID, &[code.i32(flags)])
}

/// The barrier flags for OpenCL's, or for all of them if they are not constant.
fn fences(flags: Term, resources: u32) -> u32 {
    let flags = flags.constant().unwrap_or(u64::MAX);
    (u32::from(flags & CLK_LOCAL_MEM_FENCE != 0) * barrier::SHARED)
        | (u32::from(flags & CLK_RESOURCE_FENCES != 0) * resources)
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, kind: Barrier) -> Option<Term<'c>> {
    let flags = match kind {
        // A work-item that waits has arrived, so the whole barrier can stand where the second half does.
        Barrier::Wait(_) | Barrier::SplitWait => {
            let has_scope = call.arguments.len() > 1;
            let is_of_wave = matches!(kind, Barrier::Wait(Group::Subgroup | Group::ActiveLanes));
            let waits = if is_of_wave { barrier::WAIT_FOR_WAVE } else { barrier::WAIT };
            waits | fences(call.arguments[0], if has_scope { barrier::DEVICE } else { barrier::GROUP })
        }
        Barrier::Fence(_) | Barrier::FenceAsTold | Barrier::SplitArrive => fences(call.arguments[0], barrier::DEVICE),
        Barrier::Fixed { waits, shared, device } => {
            (u32::from(waits) * barrier::WAIT)
                | (u32::from(shared) * barrier::SHARED)
                | (u32::from(device) * barrier::DEVICE)
        }
    };
    // A fence for no kind of memory does nothing.
    Some(if flags == 0 { call.arguments[0] } else { sync(call.code, flags) })
}
