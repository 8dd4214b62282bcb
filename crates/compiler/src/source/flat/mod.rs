//! Modules for NVIDIA's and AMD's targets, and HIP for SPIR-V, whose plain pointers may lead to any memory.
//!
//! Such a module leaves here as one that an OpenCL front end could have written.

mod calls;
mod debug_info;
mod graph;
mod inference;
mod integers;
pub(super) mod kernels;
mod narrowing;
mod panics;
mod printing;
mod spaces;
mod strings;

use throughline_ir::{Error, GlobalId, Module, Result};

use self::graph::Reach;
use super::{Choice, EntryPoint, Family, is_kernel, space};

/// SYCL is no such module, but asserts as HIP does. It has its own name for `printf`, which OpenCL C's must keep.
pub(super) fn lower_assertions(module: &mut Module) -> Result<()> {
    let asserts = module.find_global("__assert_fail").is_some_and(|id| !module[id].has_body());
    if !asserts || module.find_global("printf").is_some() {
        return Ok(());
    }
    printing::lower(module, &Reach::of(module, module.globals(), true))
}

/// NVIDIA's warps have these, as do the wavefronts of AMD's newer chips.
const USUAL_LANES: u32 = 32;

/// The kernels must have been adopted. Those of `chosen` that use a warp are given its size, with a warning if that
/// is a guess.
pub(super) fn settle(
    module: &mut Module,
    family: Family,
    choice: Choice,
    chosen: &mut [EntryPoint],
) -> Result<Option<Error>> {
    calls::drop_library_bodies(module, family);
    graph::call_by_name(module);
    let mut kernels = module.defined_functions();
    kernels.retain(|&function| is_kernel(module, function));
    // A library's callers are in other modules.
    let is_whole = !kernels.is_empty();
    if is_whole {
        panics::trap(module);
    }
    let chosen_functions: Vec<GlobalId> = chosen.iter().map(|entry| entry.function).collect();
    let reach = Reach::prune(module, &kernels, &chosen_functions);
    space::refuse_unknown(module, family)?;
    super::nvptx::answer_questions(module)?;
    spaces::renumber(module, family, &reach)?;
    let known_lanes =
        if family.is_amd() { super::amdgpu::lanes(module, choice.wavefront_size)? } else { Some(USUAL_LANES) };
    calls::lower(module, family, known_lanes.unwrap_or(USUAL_LANES), chosen, &reach)?;
    let may_differ = |kernel: &&EntryPoint| {
        kernel.subgroup_size.is_some() && kernel.most_items.is_none_or(|most| most > USUAL_LANES)
    };
    let warning = chosen.iter().find(may_differ).filter(|_| known_lanes.is_none()).map(|kernel| {
        let message = "the module names no chip, so its wavefronts are taken to have 32 lanes; give --wavefront-size";
        Error::unsupported(message).in_function(module, kernel.function)
    });
    printing::lower(module, &reach)?;
    integers::recover_pointers(module)?;
    narrowing::run(module, |function| is_whole && !reach.is_taken(function));
    debug_info::settle(module);
    graph::drop_unused(module);
    module.triple = module.strings.add(if module.layout.pointer_bits(space::GLOBAL) == 32 { "spir" } else { "spir64" });
    Ok(warning)
}
