//! Entry points, and what the metadata of kernels says about them.

use rspirv::grammar::OperandKind;
use rustc_hash::FxHashMap;
use spirv::{Capability, ExecutionMode, ExecutionModel, Op, SourceLanguage};
use throughline_ir::{Convention, Error, GlobalId, Md, Module, Result, Type};

use super::decorations;
use crate::spirv::Emitter;
use crate::spirv::emitter::Reference;
use crate::spirv::writer::Words;
use crate::{Contraction, Options};

pub(super) struct Kernels {
    /// The entries of `!opencl.kernels`, where SPIR 1.2 has what later versions attach to a function.
    listed: FxHashMap<GlobalId, Md>,
    /// The entries of `!spirv.ExecutionMode`.
    modes: FxHashMap<GlobalId, Vec<Md>>,
}

/// The function that is the first element of a node.
fn subject(module: &Module, node: Md) -> Option<GlobalId> {
    module.as_global(module.metadata.element(node, 0).as_value()?)
}

impl Kernels {
    pub fn new(module: &Module) -> Self {
        let about =
            |name: &str| module.named_metadata(name).iter().filter_map(|&node| Some((subject(module, node)?, node)));
        let mut modes = FxHashMap::<GlobalId, Vec<Md>>::default();
        about("spirv.ExecutionMode").for_each(|(function, node)| modes.entry(function).or_default().push(node));
        Self { listed: about("opencl.kernels").collect(), modes }
    }

    pub fn is_kernel(module: &Module, function: GlobalId) -> bool {
        module[function].convention == Convention::SPIR_KERNEL && module[function].has_body()
    }

    /// The values of a property such as `reqd_work_group_size`, or none.
    pub fn property<'m>(&self, module: &'m Module, function: GlobalId, name: &str) -> &'m [Md] {
        let metadata = &module.metadata;
        let attached = module.attachment(module[function].attachments, name).some().map(|node| metadata.elements(node));
        let listed = || {
            let properties =
                metadata.elements(*self.listed.get(&function)?).iter().map(|&node| metadata.elements(node));
            properties
                .filter_map(<[Md]>::split_first)
                .find(|(key, _)| module.md_bytes(**key) == name.as_bytes())
                .map(|found| found.1)
        };
        attached.or_else(listed).unwrap_or_default()
    }

    /// The name of the handle that a kernel's metadata says that an argument is.
    pub fn argument_handle(&self, module: &Module, kernel: GlobalId, position: usize) -> Option<String> {
        let text = |name: &str| {
            Some(String::from_utf8_lossy(module.md_bytes(*self.property(module, kernel, name).get(position)?)))
        };
        let base = text("kernel_arg_base_type").or_else(|| text("kernel_arg_type"))?;
        let kind = if text("kernel_arg_type_qual").is_some_and(|qualifiers| qualifiers.contains("pipe")) {
            "pipe"
        } else {
            base.strip_suffix("_t")?
        };
        let access = match text("kernel_arg_access_qual").as_deref() {
            Some("read_only") => "_ro",
            Some("write_only") => "_wo",
            Some("read_write") => "_rw",
            _ => "",
        };
        Some(format!("ocl_{kind}{access}"))
    }

    /// The kernel with this name, or else all of them.
    pub fn select(&self, module: &Module, name: Option<&str>) -> Result<Vec<GlobalId>> {
        let mut kernels = module.defined_functions();
        kernels.retain(|&id| Self::is_kernel(module, id) && name.is_none_or(|name| module.name_of(id) == name));
        match name {
            Some(name) if kernels.is_empty() => Err(Error::new(format!("there is no kernel named `{name}`"))),
            _ => Ok(kernels),
        }
    }

    fn spelled_out_modes(
        &self,
        module: &Module,
        kernel: GlobalId,
    ) -> impl Iterator<Item = (Option<ExecutionMode>, Md)> {
        let mode = |node: Md| ExecutionMode::from_u32(module.md_u64(module.metadata.element(node, 1))? as u32);
        self.modes.get(&kernel).into_iter().flatten().map(move |&node| (mode(node), node))
    }

    /// A default fast-math mode changes how every float operation is decorated, so it is settled first.
    pub fn require_float_controls(&self, emitter: &mut Emitter) -> Result<()> {
        let module = emitter.module;
        let mut modes = self.modes.keys().flat_map(|&kernel| self.spelled_out_modes(module, kernel));
        let features = &mut emitter.writer.features;
        if modes.any(|(mode, _)| mode == Some(ExecutionMode::FPFastMathDefault))
            && features.can_have(Capability::FloatControls2)
        {
            features.require(Capability::FloatControls2)?;
        }
        Ok(())
    }

    pub fn declare_entry_points(&self, emitter: &mut Emitter, kernels: &[GlobalId], options: &Options) -> Result<()> {
        let module = emitter.module;
        let reached = kernels.iter().map(|&kernel| emitter.reachable_from(kernel)).collect::<Result<Vec<_>>>()?;
        for (&kernel, reached) in kernels.iter().zip(&reached) {
            self.execution_modes(emitter, kernel, reached, options)
                .map_err(|error| error.in_function(module, kernel))?;
        }
        for (&kernel, reached) in kernels.iter().zip(&reached) {
            let (header, interface) =
                ([ExecutionModel::Kernel as u32, emitter.globals[kernel].id], emitter.interface(reached));
            emitter.writer.entry_points.push_string(
                Op::EntryPoint,
                &header,
                &module.strings[module[kernel].name],
                &interface,
            );
        }
        if kernels.is_empty() {
            emitter.writer.features.require(Capability::Linkage)?;
        }
        emitter.writer.strings.push(Op::Source, &source_language(module));
        Ok(())
    }

    fn execution_modes(
        &self,
        emitter: &mut Emitter,
        kernel: GlobalId,
        reached: &[Reference],
        options: &Options,
    ) -> Result<()> {
        let (module, id) = (emitter.module, emitter.globals[kernel].id);
        if module.types.result(module[kernel].ty) != Type::VOID {
            return Err(Error::new("a kernel that returns a value is not supported"));
        }
        let mut modes = self.implied_modes(emitter, kernel, reached, options);
        for (mode, node) in self.spelled_out_modes(module, kernel) {
            // As with decorations, a mode from an extension that is not allowed is left out.
            let is_available =
                |mode: ExecutionMode| emitter.writer.features.clone().require_operand(&mode.into()).is_ok();
            if mode.is_some_and(|mode| (mode as u32) < 4096 || is_available(mode)) {
                let elements = &module.metadata.elements(node)[1..];
                let (words, takes_ids) =
                    decorations::enumerant_with_operands(emitter, OperandKind::ExecutionMode, id, elements)?;
                if takes_ids {
                    emitter.writer.features.require_version(crate::spirv::Version(2), "an execution mode with ids")?;
                }
                modes.retain(|(implied, _)| Some(*implied) != mode);
                // A default fast-math mode says all that there is to say about contraction.
                modes.retain(|(implied, _)| {
                    mode != Some(ExecutionMode::FPFastMathDefault) || *implied != ExecutionMode::ContractionOff
                });
                emitter.writer.modes.push(if takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode }, &words);
            }
        }
        for (mode, operands) in modes {
            emitter.writer.features.require_operand(&mode.into())?;
            emitter.writer.modes.push_parts(Op::ExecutionMode, &[id, mode as u32], &operands);
        }
        Ok(())
    }

    /// The modes that follow from a kernel's attributes and code.
    fn implied_modes(
        &self,
        emitter: &Emitter,
        kernel: GlobalId,
        reached: &[Reference],
        options: &Options,
    ) -> Vec<(ExecutionMode, Words)> {
        let module = emitter.module;
        let numbers = |name: &str| -> Option<Words> {
            let values =
                self.property(module, kernel, name).iter().map(|&value| module.md_u64(value).map(|value| value as u32));
            values.collect::<Option<Words>>().filter(|values| !values.is_empty() && !values.contains(&0))
        };
        let size = |name: &str| numbers(name).map(|sizes| sizes.into_iter().chain([1, 1]).take(3).collect::<Words>());
        let subgroup_size = numbers("intel_reqd_sub_group_size").or_else(|| numbers("reqd_sub_group_size"));
        // What an import does is unknown, and it is fused or not as the kernel that it is linked into says.
        let forbids_contraction = |reference: &Reference| matches!(*reference, Reference::Global(id) if emitter.forbids_contraction[id] || (module[id].is_function() && !module[id].has_body()));
        let contraction_off = match options.contraction {
            Contraction::AsMarked => reached.iter().any(forbids_contraction),
            Contraction::Never => true,
            Contraction::Always => false,
        };
        let modes = [
            (
                ExecutionMode::LocalSize,
                size("reqd_work_group_size").or(options.workgroup_size.map(|size| Words::from_slice(&size))),
            ),
            (ExecutionMode::LocalSizeHint, size("work_group_size_hint")),
            (ExecutionMode::VecTypeHint, vector_hint(module, self.property(module, kernel, "vec_type_hint"))),
            (ExecutionMode::SubgroupSize, subgroup_size.map(|size| Words::from_slice(&size[..1]))),
            (ExecutionMode::ContractionOff, contraction_off.then(Words::new)),
        ];
        modes.into_iter().filter_map(|(mode, operands)| Some((mode, operands?))).collect()
    }
}

fn vector_hint(module: &Module, property: &[Md]) -> Option<Words> {
    let ty = module.constants[property.first()?.as_value()?.as_const()?].ty;
    let scalars = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];
    let scalar = scalars.iter().position(|&scalar| scalar == module.types.scalar(ty))? as u32;
    Some(Words::from_slice(&[module.types.lanes(ty).unwrap_or(0) << 16 | scalar]))
}

/// The operands of `OpSource`. Drivers choose their builtins by it.
fn source_language(module: &Module) -> [u32; 2] {
    let pair = |name: &str| {
        let node = *module.named_metadata(name).first()?;
        let [first, second] = [0, 1].map(|position| module.md_u64(module.metadata.element(node, position)));
        Some([first? as u32, second? as u32])
    };
    let version = |language: SourceLanguage, name: &str| {
        pair(name)
            .map(|[major, minor]| [language as u32, major.wrapping_mul(100_000).wrapping_add(minor.wrapping_mul(1000))])
    };
    let stated = pair("spirv.Source").filter(|stated| SourceLanguage::from_u32(stated[0]).is_some());
    stated
        .or_else(|| version(SourceLanguage::OpenCL_C, "opencl.ocl.version"))
        .unwrap_or([SourceLanguage::Unknown as u32, 0])
}
