//! SPIR-V for OpenCL: physical addressing, and control flow as it comes.

mod arguments;
mod auxiliary;
mod builtins;
mod constants;
mod decorations;
mod handles;
mod intrinsics;
mod kernels;
mod lifetime;
mod long_tables;
mod loops;
mod pointees;
mod prepare;
mod variables;
mod vector_compute;

use spirv::{AddressingModel, Capability, MemoryModel, StorageClass};
use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::trace::Trace;
use throughline_ir::{Error, GlobalId, Inst, Module, Op, Result, Space, Type};

use self::handles::HandleTypes;
use super::emitter::Reference;
use super::{Binary, DebugSettings, Emitter, Features, Hooks, Id, Layout, Typed, Version, Writer, debug};
use crate::source::{EntryPoint, Handle, Source, is_kernel, space};
pub(crate) use intrinsics::LEGAL;

use crate::legalize::{legalize, remove_bfloat};
use crate::passes::normalize::{Native, traps};
use crate::passes::{self, Runner};

pub(crate) struct Settings<'a> {
    /// The minor number.
    pub highest_version: Option<u8>,
    /// Items such as `+SPV_KHR_bfloat16` and `-all`.
    pub extensions: &'a [String],
    /// Whether a driver may fuse float operations. Without an answer, their flags decide.
    pub may_contract: Option<bool>,
    /// The prefixes of the intrinsics that are left for a linker if nothing lowers them.
    pub imported_intrinsics: &'a [String],
    /// Whether the functions that no entry point reaches are written too.
    pub exports_functions: bool,
    pub keeps_auxiliary_data: bool,
    pub keeps_argument_types: bool,
    pub debug: DebugSettings,
}

/// What these extensions let a module keep.
pub(crate) fn native(extensions: &[String]) -> Native {
    let features = Features::new(Version::LATEST, extensions.to_vec());
    Native {
        function_pointers: features.can_have(Capability::FunctionPointersINTEL),
        assembly: features.can_have(Capability::AsmINTEL),
    }
}

/// Only these can differ from SPIR-V's own layout: the alignment of numbers and vectors, and what follows from it.
fn refuse_odd_layout(module: &mut Module) -> Result<()> {
    let bits = module.layout.pointer_bits(space::GLOBAL);
    let spaces = [space::PRIVATE, space::CONSTANT, space::SHARED, space::GENERIC];
    if spaces.iter().any(|&space| module.layout.pointer_bits(space) != bits) {
        return Err(Error::unsupported("a data layout with pointers of several widths is not supported on OpenCL"));
    }
    let pointer = module.pointer_to(Type::I8, space::GLOBAL);
    let scalars = [Type::F16, Type::F32, Type::F64, pointer];
    match scalars.into_iter().find(|&ty| module.size_of(ty) != module.store_size(ty)) {
        Some(ty) => Err(Error::unsupported(format!(
            "a data layout that pads `{}` is not supported on OpenCL",
            module.display_type(ty)
        ))),
        None => Ok(()),
    }
}

pub(crate) fn compile(
    module: &mut Module,
    source: Source,
    settings: &Settings,
    runner: &mut Runner,
    trace: Option<&mut Trace>,
) -> Result<Binary> {
    runner.warnings.extend(crate::source::warn_of_missing_bodies(module, &source));

    let Source { entry_points: mut kernels, builtins, .. } = source;
    if let Some(shader) = kernels.iter().find(|entry| !entry.is_kernel) {
        let message = "a shader is not supported on OpenCL, which has only kernels; choose --target vulkan or dxil";
        return Err(Error::unsupported(message).in_function(module, shader.function));
    }
    let addressing = match module.layout.pointer_bits(space::GLOBAL) {
        _ if module.layout.big_endian => return Err(Error::unsupported("a big-endian data layout is not supported")),
        32 => AddressingModel::Physical32,
        64 => AddressingModel::Physical64,
        bits => return Err(Error::unsupported(format!("pointers of {bits} bits are not supported"))),
    };
    let highest = settings.highest_version.map_or(Version::LATEST, |minor| Version(minor).min(Version::LATEST));
    let mut features = Features::new(highest, settings.extensions.to_vec());
    features.require(Capability::Addresses)?;
    features.require(Capability::Kernel)?;

    refuse_odd_layout(module)?;
    let lifetime_modes = lifetime::gather(module, &mut kernels)?;
    let functions: Vec<GlobalId> = kernels.iter().map(|kernel| kernel.function).collect();
    traps::bring_into_kernels(module, &functions, runner)?;
    runner.apply(module, &[passes::DEFINE_FROZEN])?;
    let mut handles = HandleTypes::default();
    runner
        .run(module, "lower-opencl-builtins", |module| builtins::lower(module, &builtins, &features, &mut handles))?;
    let legal = intrinsics::legal(&features);
    if !features.can_have(Capability::BFloat16TypeKHR) {
        remove_bfloat(module, &legal, runner)?;
    }
    legalize(module, &legal, runner)?;
    runner.run(module, "prepare-kernels", |module| prepare::run(module, &mut kernels))?;
    // From here on, pointers are cast where they are used, so the module would no longer verify.
    long_tables::cut(module);
    pointees::assign(module, &mut handles);
    kernels.iter().for_each(|kernel| arguments::align_local_memory(module, kernel.function));

    let target = OpenCl::new(module, settings, &features);
    let mut emitter = Emitter::new(module, &target, Writer::new(features, addressing, MemoryModel::OpenCL));
    emitter.imported_intrinsics = settings.imported_intrinsics;
    target.emit(&mut emitter, &kernels)?;
    for (function, mode) in lifetime_modes.into_iter().filter(|mode| is_kernel(module, mode.0)) {
        kernels::add_mode(&mut emitter, function, mode)?;
    }
    debug::describe(&mut emitter, settings.debug, runner, trace)?;
    emitter.writer.finish()
}

struct OpenCl<'a> {
    settings: &'a Settings<'a>,
    intrinsics: SideTable<GlobalId, Option<Intrinsic>>,
    may_have_loop_hints: bool,
    has_unified_memory: bool,
}

impl<'a> OpenCl<'a> {
    fn new(module: &Module, settings: &'a Settings<'a>, features: &Features) -> Self {
        let mut intrinsics = SideTable::default();
        for &id in module.globals().iter().filter(|&&id| module[id].is_function() && !module[id].has_body()) {
            intrinsics[id] = Intrinsic::of(module, id);
        }
        let has_unified_memory = features.can_have(Capability::USMStorageClassesALTERA);
        Self { settings, intrinsics, may_have_loop_hints: loops::may_have_hints(module), has_unified_memory }
    }

    fn emit(&self, emitter: &mut Emitter, kernels: &[EntryPoint]) -> Result<()> {
        let module = emitter.module;
        let modes = kernels::SpelledOutModes::new(module);
        modes.require_float_controls(emitter)?;
        variables::declare_all(emitter)?;

        // Every definition is written, unless one kernel was asked for. Declarations follow use.
        let mut pending = match self.settings.exports_functions {
            true => module.defined_functions(),
            false => kernels.iter().map(|kernel| kernel.function).collect(),
        };
        let mut is_queued: SideTable<GlobalId, bool> = SideTable::default();
        pending.extend(module.globals().iter().filter(|&&id| module[id].is_variable()));
        pending.iter().for_each(|&id| is_queued[id] = true);
        let mut next = 0;
        while let Some(&id) = pending.get(next) {
            if module[id].is_function() {
                emitter.function(id)?;
            }
            for &reference in &emitter.references[id] {
                if let Reference::Global(other) = reference
                    && !std::mem::replace(&mut is_queued[other], true)
                {
                    pending.push(other);
                }
            }
            next += 1;
        }
        kernels::declare_entry_points(emitter, kernels, &modes, self.settings.may_contract)?;
        for kernel in kernels.iter().filter(|_| self.settings.keeps_argument_types) {
            auxiliary::keep_argument_types(emitter, kernel.function);
        }
        for &function in pending.iter().filter(|&&id| self.settings.keeps_auxiliary_data && module[id].is_function()) {
            auxiliary::keep_auxiliary_data(emitter, function);
        }
        Ok(())
    }
}

impl Hooks for OpenCl<'_> {
    fn is_shader(&self) -> bool {
        false
    }

    fn storage_class(&self, space: Space) -> Option<StorageClass> {
        Some(match space {
            space::PRIVATE => StorageClass::Function,
            space::DEVICE if self.has_unified_memory => StorageClass::DeviceOnlyALTERA,
            space::HOST if self.has_unified_memory => StorageClass::HostOnlyALTERA,
            space::GLOBAL | space::DEVICE | space::HOST => StorageClass::CrossWorkgroup,
            space::CONSTANT => StorageClass::UniformConstant,
            space::SHARED => StorageClass::Workgroup,
            space::GENERIC => StorageClass::Generic,
            space::CODE => StorageClass::CodeSectionINTEL,
            _ => return None,
        })
    }

    fn special_type(&self, emitter: &mut Emitter, ty: Type) -> Result<Option<Id>> {
        Handle::of(emitter.module, ty).map(|handle| handles::declare(emitter, handle, ty)).transpose()
    }

    fn variable(&self, emitter: &mut Emitter, variable: GlobalId) -> Result<Typed> {
        variables::declare(emitter, variable)
    }

    fn decorate_function(&self, emitter: &mut Emitter, function: GlobalId, id: Id, params: &[Typed]) -> Result<()> {
        decorations::function(emitter, function, id, params)
    }

    fn lay_out(&self, emitter: &mut Emitter, _: GlobalId, layout: &mut Layout) -> Result<()> {
        layout.search.compute(emitter.body());
        layout.order.extend_from_slice(layout.search.reverse_postorder());
        if self.may_have_loop_hints { loops::add_hints(emitter, layout) } else { Ok(()) }
    }

    fn instruction(&self, emitter: &mut Emitter, inst: Inst) -> Result<Option<Typed>> {
        let body = emitter.body();
        if let Some(intrinsic) = emitter.module.callee(body, inst).and_then(|callee| self.intrinsics[callee]) {
            return intrinsics::emit(emitter, inst, intrinsic);
        }
        if let Op::Call { site, .. } = body[inst].op
            && let Some(call) = intrinsics::inline_assembly(emitter, inst, site)?
        {
            return Ok(Some(call));
        }
        let decorations = emitter.module.attachment(body[inst].attachments, "spirv.Decorations");
        if decorations.is_null() {
            return Ok(None);
        }
        let value = emitter.plain_instruction(inst)?;
        decorations::from_metadata(emitter, value.id, decorations).map(|()| Some(value))
    }
}
