//! SPIR-V for OpenCL: physical addressing, and control flow as it comes.

mod auxiliary;
mod builtins;
mod decorations;
mod handles;
mod intrinsics;
mod kernels;
mod loops;
mod pointees;
mod prepare;
mod variables;

use spirv::{AddressingModel, Capability, MemoryModel, StorageClass};
use throughline_ir::analysis::Cfg;
use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{DataLayout, Error, GlobalId, Inst, Module, Op, Result, Type};

use self::handles::HandleTypes;
use super::emitter::Reference;
use super::{Emitter, Features, Hooks, Id, Layout, Typed, Version, Writer, debug};
use crate::Options;
pub(crate) use intrinsics::LEGAL;

use crate::legalize::legalize;
use crate::passes::Runner;
use crate::report::Trace;

/// The address spaces of the SPIR targets.
mod space {
    pub const PRIVATE: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const CONSTANT: u32 = 2;
    pub const LOCAL: u32 = 3;
    pub const GENERIC: u32 = 4;
    pub const DEVICE: u32 = 5;
    pub const HOST: u32 = 6;
    pub const CODE: u32 = 9;
}

/// Gives a module without a data layout the one that its triple implies, as LLVM's tools do.
pub(crate) fn assume_layout(module: &mut Module) {
    if module.layout.text().is_empty() {
        let triple = module.strings.text(module.triple);
        let is_32_bit = triple == "spir" || triple.starts_with("spir-") || triple.starts_with("spirv32");
        let text = if is_32_bit { "e-p:32:32-i64:64" } else { "e-i64:64" };
        module.layout = DataLayout::parse(text).unwrap_or_default();
    }
}

/// The minor version in a triple such as `spirv64v1.2`.
fn version_in_triple(triple: &str) -> Option<u8> {
    triple.split('-').next()?.split_once("1.")?.1.parse().ok()
}

pub(crate) fn compile(
    module: &mut Module,
    options: &Options,
    runner: &mut Runner,
    trace: Option<&mut Trace>,
) -> Result<Vec<u8>> {
    let addressing = match module.layout.pointer_bits(space::GLOBAL) {
        _ if module.layout.big_endian => return Err(Error::new("a big-endian data layout is not supported")),
        32 => AddressingModel::Physical32,
        64 => AddressingModel::Physical64,
        bits => return Err(Error::new(format!("pointers of {bits} bits are not supported"))),
    };
    let limits =
        [options.spirv_version.map(|(_, minor)| minor), version_in_triple(&module.strings.text(module.triple))];
    let highest = limits.into_iter().flatten().map(Version).fold(Version::LATEST, Version::min);
    let mut features = Features::new(highest, options.spirv_extensions.clone());
    features.require(Capability::Addresses)?;
    features.require(Capability::Kernel)?;

    let mut handles = HandleTypes::default();
    runner.run(module, "lower-opencl-builtins", |module| builtins::lower(module, &features, &mut handles))?;
    legalize(module, &intrinsics::legal(&features), runner)?;
    runner.run(module, "prepare-kernels", prepare::run)?;
    // From here on, pointers are cast where they are used, so the module would no longer verify.
    pointees::assign(module, &mut handles);

    let target = OpenCl::new(module, options, &features);
    let mut emitter = Emitter::new(module, &target, Writer::new(features, addressing, MemoryModel::OpenCL));
    emitter.imported_intrinsics = &options.imported_intrinsics;
    target.emit(&mut emitter)?;
    debug::describe(&mut emitter, options, runner, trace)?;
    emitter.writer.finish()
}

struct OpenCl<'a> {
    options: &'a Options,
    intrinsics: SideTable<GlobalId, Option<Intrinsic>>,
    kernels: kernels::Kernels,
    has_unified_memory: bool,
}

impl<'a> OpenCl<'a> {
    fn new(module: &Module, options: &'a Options, features: &Features) -> Self {
        let mut intrinsics = SideTable::default();
        for &id in module.globals().iter().filter(|&&id| module[id].is_function() && !module[id].has_body()) {
            intrinsics[id] = Intrinsic::of(module, id);
        }
        let has_unified_memory = features.can_have(Capability::USMStorageClassesALTERA);
        Self { options, intrinsics, kernels: kernels::Kernels::new(module), has_unified_memory }
    }

    fn emit(&self, emitter: &mut Emitter) -> Result<()> {
        let module = emitter.module;
        let entries = self.kernels.select(module, self.options.entry.as_deref())?;
        self.kernels.require_float_controls(emitter)?;
        variables::declare_all(emitter)?;

        // Every definition is written, unless one kernel was asked for. Declarations follow use.
        let mut pending = if self.options.entry.is_some() { entries.clone() } else { module.defined_functions() };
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
        self.kernels.declare_entry_points(emitter, &entries, self.options)?;
        for &kernel in entries.iter().filter(|_| self.options.keep_argument_types) {
            auxiliary::keep_argument_types(emitter, &self.kernels, kernel);
        }
        for &function in pending.iter().filter(|&&id| self.options.keep_auxiliary_data && module[id].is_function()) {
            auxiliary::keep_auxiliary_data(emitter, function);
        }
        Ok(())
    }
}

impl Hooks for OpenCl<'_> {
    fn is_shader(&self) -> bool {
        false
    }

    fn storage_class(&self, space: u32) -> Option<StorageClass> {
        Some(match space {
            space::PRIVATE => StorageClass::Function,
            space::DEVICE if self.has_unified_memory => StorageClass::DeviceOnlyALTERA,
            space::HOST if self.has_unified_memory => StorageClass::HostOnlyALTERA,
            space::GLOBAL | space::DEVICE | space::HOST => StorageClass::CrossWorkgroup,
            space::CONSTANT => StorageClass::UniformConstant,
            space::LOCAL => StorageClass::Workgroup,
            space::GENERIC => StorageClass::Generic,
            space::CODE => StorageClass::CodeSectionINTEL,
            _ => return None,
        })
    }

    fn special_type(&self, emitter: &mut Emitter, ty: Type) -> Result<Option<Id>> {
        handles::Handle::of(emitter.module, ty).map(|handle| handle.declare(emitter)).transpose()
    }

    fn variable(&self, emitter: &mut Emitter, variable: GlobalId) -> Result<Typed> {
        variables::declare(emitter, variable)
    }

    fn decorate_function(&self, emitter: &mut Emitter, function: GlobalId, id: Id, params: &[Typed]) -> Result<()> {
        decorations::function(emitter, &self.kernels, function, id, params)
    }

    fn lay_out(&self, emitter: &mut Emitter, _: GlobalId, cfg: &Cfg, layout: &mut Layout) -> Result<()> {
        loops::add_hints(emitter, cfg, layout)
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
