//! What Vulkan and Direct3D have in common: passes from LLVM IR to the plainer IR of a compute shader.
//!
//! A back end runs [`prepare`], legalises, runs [`lower_memory`], and ends with a pass from [`flow`].
//! It is left with entry points that have no parameters, call only LLVM's intrinsics, and reach the
//! world through [`ShaderOp`]s. The [`Interface`] says what those refer to.

mod arguments;
mod bindings;
mod calls;

pub(crate) mod flow;
mod formula;
mod images;

mod globals;
mod interface;
mod library;
mod lifetimes;
mod log;
mod memory;
mod narrow;
mod op;
mod range;
mod rounding;
mod slots;

use throughline_ir::{Module, Result, RmwOp, TypeKind};

pub(crate) use arguments::DEFAULT_LOCAL_BYTES;
pub(crate) use globals::Globals;
pub(crate) use images::{Level, Sampling, sampler_state, settle_images};
pub(crate) use interface::*;
pub(crate) use memory::{MemoryRules, lower_pointers, pack_narrow_lanes, parts_of_place};
pub(crate) use op::{ShaderOp, barrier, immediate};

use crate::legalize::Legal;
use crate::passes::{self, Runner};
use crate::source::Source;
use crate::source::builtins::Builtin;

/// The values that both platforms can hold, and the atomics that both have. Each adds its intrinsics.
pub(crate) const LEGAL: Legal = Legal {
    int_widths: &[32, 64],
    vector_lengths: &[2, 3, 4],
    aggregates: false,
    memcpy: false,
    natural_layout: false,
    intrinsic: |_, _| false,
    atomic: |op, ty| matches!(ty, TypeKind::Int(32 | 64)) && op.is_basic() && op != RmwOp::Nand,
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

#[derive(Clone, Copy, Default)]
pub(crate) struct Settings<'a> {
    pub optimizes: bool,
    /// Whether kernels get a hidden argument for the global offset, which is otherwise 0.
    pub has_global_offset: bool,
    /// Whether a kernel's global pointers are device addresses, on Vulkan.
    pub has_buffer_addresses: bool,
    /// Whether `vload_half` and `vstore_half` do without the device's conversions.
    pub has_portable_halves: bool,
    /// The size of each argument in shared memory, on Direct3D.
    pub local_bytes: &'a [u32],
}

/// Inlines everything into the entry points, and lowers their resources, builtins and arguments.
pub(crate) fn prepare(
    module: &mut Module,
    source: Source,
    settings: Settings,
    platform: Platform,
    runner: &mut Runner,
) -> Result<Interface> {
    if module.layout.big_endian {
        return Err(throughline_ir::Error::unsupported("a big-endian module cannot be a shader"));
    }
    let Source { entry_points, builtins, lasting_variables, .. } = source;
    if entry_points.is_empty() {
        return Err(throughline_ir::Error::unsupported("the module has no kernel and no shader entry point"));
    }
    let mut interface =
        Interface { entries: entry_points.into_iter().map(Entry::from).collect(), ..Interface::default() };
    if interface.entries.iter().any(|entry| entry.is_kernel) {
        globals::refuse_constructors(module)?;
    }
    interface.globals = Globals::lay_out(module, &lasting_variables)?;
    let functions: Vec<_> = interface.entries.iter().map(|entry| entry.function).collect();
    runner.run(module, "inline", |module| {
        lifetimes::mark(module, &functions);
        passes::inline::inline_all(module, &functions)?;
        module.fold_kernel_stubs(&functions);
        if platform == Platform::Vulkan {
            functions.iter().for_each(|&function| module.edit(function).declare_pointees());
        }
        Ok(())
    })?;
    runner.run(module, "promote-references", |module| {
        slots::localize_handles(module, &functions);
        // Without optimisation, Clang passes even the bindings of HLSL's resources through slots.
        let is_hlsl = interface.entries.iter().any(|entry| !entry.is_kernel);
        if settings.optimizes || is_hlsl {
            passes::sroa::run(module)
        } else {
            slots::promote_references(module)
        }
        Ok(())
    })?;
    runner.apply(module, &[passes::DEFINE_FROZEN])?;
    runner.run(module, "lower-builtins", |module| {
        bindings::bind_resources(module, &builtins, &mut interface, platform)?;
        images::lower_image_calls(module, &builtins, &interface, platform)?;
        calls::lower_calls(module, &builtins, &mut interface, platform, settings)
    })?;
    runner.run(module, "pass-arguments", |module| {
        arguments::pass_arguments(module, &mut interface, platform, settings)
    })?;
    if builtins.is_declared(module, Builtin::PRINTF) {
        let warnings =
            runner.run(module, "lower-printf", |module| log::lower_printing(module, &builtins, &mut interface))?;
        runner.warnings.extend(warnings);
    }
    runner.run(module, "share-slots", |module| {
        lifetimes::share(module, &functions);
        Ok(())
    })?;
    Ok(interface)
}

/// Lowers the pointers of legal code, and with them goes most of its need for 64-bit integers.
pub(crate) fn lower_memory(
    module: &mut Module,
    interface: &mut Interface,
    rules: MemoryRules,
    platform: Platform,
    runner: &mut Runner,
) -> Result<()> {
    const NARROW: &str = "narrow-integers";
    runner.run(module, NARROW, |module| {
        for entry in &interface.entries {
            narrow::narrow_operands(&mut module.edit(entry.function), entry.workgroup_size);
        }
        Ok(())
    })?;
    runner.run(module, "lower-pointers", |module| lower_pointers(module, interface, rules))?;
    runner.run(module, NARROW, |module| {
        for entry in &interface.entries {
            narrow::narrow_results(&mut module.edit(entry.function), entry.workgroup_size, platform);
        }
        Ok(())
    })
}
