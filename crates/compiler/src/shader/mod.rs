//! What Vulkan and Direct3D have in common: passes from LLVM IR to the plainer IR of a compute shader.
//!
//! A back end runs [`prepare`], legalises, runs [`lower_pointers`], and ends with a pass from [`flow`].
//! It is left with entry points that have no parameters, call only LLVM's intrinsics, and reach the
//! world through [`ShaderOp`]s. The [`Interface`] says what those refer to.

mod arguments;
mod calls;
mod entries;
mod first_values;
pub(crate) mod flow;
mod formula;
mod hlsl;
mod interface;
mod library;
mod memory;
mod op;
mod slots;

use throughline_ir::{Module, Result, RmwOp, TypeKind};

pub(crate) use arguments::{NORMALIZED_COORDINATES, argument_name, by_value, opaque_kind};
pub(crate) use entries::find as find_entries;
pub(crate) use interface::*;
pub(crate) use memory::{MemoryRules, SHARED_SPACE, divide_offset, lower_pointers};
pub(crate) use op::{Reduction, ShaderOp, Texel, barrier};

use crate::Options;
use crate::legalize::{Legal, legalize};
use crate::passes::{self, Runner};

/// The values that both platforms can hold, and the atomics that both have. Each adds its intrinsics.
pub(crate) const LEGAL: Legal = Legal {
    int_widths: &[32, 64],
    vector_lengths: &[2, 3, 4],
    aggregates: false,
    memcpy: false,
    intrinsic: |_, _| false,
    atomic: |op, ty| matches!(ty, TypeKind::Int(32 | 64)) && op <= RmwOp::UMin && op != RmwOp::Nand,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Platform {
    Vulkan,
    Direct3D,
}

impl Platform {
    fn name(self) -> &'static str {
        match self {
            Self::Vulkan => "Vulkan",
            Self::Direct3D => "DXIL",
        }
    }
}

/// Inlines everything into the entry points, and lowers their resources, builtins and arguments.
pub(crate) fn prepare(
    module: &mut Module,
    options: &Options,
    platform: Platform,
    runner: &mut Runner,
) -> Result<Interface> {
    if module.layout.big_endian {
        return Err(throughline_ir::Error::new("a big-endian module cannot be a shader"));
    }
    let mut interface = Interface { entries: entries::find(module, options)?, ..Interface::default() };
    let functions: Vec<_> = interface.entries.iter().map(|entry| entry.function).collect();
    runner.run(module, "inline", |module| passes::inline::inline_all(module, &functions))?;
    runner.run(module, "promote-references", |module| {
        slots::localize_handles(module, &functions);
        // Without optimisation, Clang passes even the bindings of HLSL's resources through slots.
        let is_hlsl = interface.entries.iter().any(|entry| !entry.is_kernel);
        if options.optimize || is_hlsl {
            passes::sroa::run(module)
        } else {
            slots::promote_references(module)
        }
        Ok(())
    })?;
    runner.run(module, "lower-builtins", |module| {
        first_values::clear_shared_variables(module, &functions);
        hlsl::bind_resources(module, &mut interface, platform)?;
        calls::lower_calls(module, &interface, platform)
    })?;
    runner.run(module, "pass-arguments", |module| {
        arguments::pass_arguments(module, &mut interface, platform, options.global_offset)
    })?;
    Ok(interface)
}

/// `opt --passes lower-builtins`
pub(crate) fn lower_builtins_pass(module: &mut Module, runner: &mut Runner) -> Result<()> {
    prepare(module, &Options::default(), Platform::Vulkan, runner).map(drop)
}

/// `opt --passes lower-pointers`, for a target that has only words.
pub(crate) fn lower_pointers_pass(module: &mut Module, runner: &mut Runner) -> Result<()> {
    let mut interface = prepare(module, &Options::default(), Platform::Vulkan, runner)?;
    legalize(module, &Legal { aggregates: false, memcpy: false, ..crate::spirv::opencl::LEGAL }, runner)?;
    runner.run(module, "lower-pointers", |module| lower_pointers(module, &mut interface, MemoryRules::WORDS))
}
