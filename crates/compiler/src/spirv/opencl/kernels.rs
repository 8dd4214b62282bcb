//! Entry points, and what the metadata of kernels says about them.

use rspirv::grammar::OperandKind;
use rustc_hash::FxHashMap;
use spirv::{Capability, ExecutionMode, ExecutionModel, Op, SourceLanguage};
use throughline_ir::{Error, GlobalId, Md, Module, Result, Type};

use super::{decorations, vector_compute};
use crate::source::audit::is_hinting_mode;
use crate::source::{EntryPoint, SubgroupSize, property};
use crate::spirv::Emitter;
use crate::spirv::emitter::Reference;
use crate::spirv::writer::Words;

/// The entries of `!spirv.ExecutionMode`, by the function that each is for.
pub(super) struct SpelledOutModes(FxHashMap<GlobalId, Vec<Md>>);

impl SpelledOutModes {
    pub fn new(module: &Module) -> Self {
        let mut modes = FxHashMap::<GlobalId, Vec<Md>>::default();
        for &node in module.named_metadata("spirv.ExecutionMode") {
            let subject = module.metadata.element(node, 0).as_value().and_then(|value| module.as_global(value));
            subject.into_iter().for_each(|function| modes.entry(function).or_default().push(node));
        }
        Self(modes)
    }

    fn of(&self, module: &Module, kernel: GlobalId) -> impl Iterator<Item = (Option<ExecutionMode>, Md)> {
        let mode = |node: Md| ExecutionMode::from_u32(module.md_u64(module.metadata.element(node, 1))? as u32);
        self.0.get(&kernel).into_iter().flatten().map(move |&node| (mode(node), node))
    }

    /// A default fast-math mode changes how every float operation is decorated, so it is settled first.
    pub fn require_float_controls(&self, emitter: &mut Emitter) -> Result<()> {
        let module = emitter.module;
        let mut modes = self.0.keys().flat_map(|&kernel| self.of(module, kernel));
        let features = &mut emitter.writer.features;
        if modes.any(|(mode, _)| mode == Some(ExecutionMode::FPFastMathDefault))
            && features.can_have(Capability::FloatControls2)
        {
            features.require(Capability::FloatControls2)?;
        }
        Ok(())
    }
}

pub(super) fn declare_entry_points(
    emitter: &mut Emitter,
    kernels: &[EntryPoint],
    spelled_out: &SpelledOutModes,
    may_contract: Option<bool>,
) -> Result<()> {
    let module = emitter.module;
    let reached = kernels.iter().map(|kernel| emitter.reachable_from(kernel.function)).collect::<Result<Vec<_>>>()?;
    for (kernel, reached) in kernels.iter().zip(&reached) {
        let implied = implied_modes(emitter, kernel, reached, may_contract);
        let written = implied.and_then(|implied| execution_modes(emitter, kernel.function, implied, spelled_out));
        written.map_err(|error| error.in_function(module, kernel.function))?;
    }
    for (&EntryPoint { function: kernel, .. }, reached) in kernels.iter().zip(&reached) {
        let header = [ExecutionModel::Kernel as u32, emitter.globals[kernel].id];
        let interface = emitter.interface(reached);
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

/// Writes the modes that metadata spells out, and those of `modes` that they leave open.
fn execution_modes(
    emitter: &mut Emitter,
    kernel: GlobalId,
    mut modes: Vec<(ExecutionMode, Words)>,
    spelled_out: &SpelledOutModes,
) -> Result<()> {
    let module = emitter.module;
    let id = emitter.globals[kernel].id;
    for (mode, node) in spelled_out.of(module, kernel) {
        // As with decorations, a hint is left out if its extension is not allowed.
        let is_available = |mode: ExecutionMode| emitter.writer.features.clone().require_operand(&mode.into()).is_ok();
        if mode.is_none_or(|mode| (mode as u32) < 4096 || !is_hinting_mode(mode) || is_available(mode)) {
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

/// Adds a mode without operands, unless metadata has spelled it out.
pub(super) fn add_mode(emitter: &mut Emitter, kernel: GlobalId, mode: ExecutionMode) -> Result<()> {
    let module = emitter.module;
    if SpelledOutModes::new(module).of(module, kernel).all(|(other, _)| other != Some(mode)) {
        emitter.writer.features.require_version(crate::spirv::Version(1), "a constructor or a destructor")?;
        emitter.writer.modes.push(Op::ExecutionMode, &[emitter.globals[kernel].id, mode as u32]);
    }
    Ok(())
}

/// The modes that follow from a kernel's attributes and code.
fn implied_modes(
    emitter: &Emitter,
    kernel: &EntryPoint,
    reached: &[Reference],
    may_contract: Option<bool>,
) -> Result<Vec<(ExecutionMode, Words)>> {
    let module = emitter.module;
    let hinted = property(module, kernel.function, "work_group_size_hint")
        .iter()
        .map(|&size| module.md_u64(size).map(|size| size as u32));
    let hinted = hinted.collect::<Option<Words>>().filter(|sizes| !sizes.is_empty() && !sizes.contains(&0));
    let subgroup_size = match kernel.subgroup_size {
        Some(SubgroupSize::Between { .. }) => {
            return Err(Error::unsupported("a range of sub-group sizes is not supported on OpenCL"));
        }
        Some(SubgroupSize::Exactly(size)) => Some(size),
        None => None,
    };
    // What an import does is unknown, and it is fused or not as the kernel that it is linked into says.
    let forbids_contraction = |reference: &Reference| matches!(*reference, Reference::Global(id) if emitter.forbids_contraction[id] || (module[id].is_function() && !module[id].has_body()));
    let may_contract = may_contract.unwrap_or_else(|| !reached.iter().any(forbids_contraction));
    let modes = [
        (ExecutionMode::LocalSize, kernel.workgroup_size.map(|size| Words::from_slice(&size))),
        (ExecutionMode::LocalSizeHint, hinted.map(|sizes| sizes.into_iter().chain([1, 1]).take(3).collect())),
        (ExecutionMode::VecTypeHint, vector_hint(module, property(module, kernel.function, "vec_type_hint"))),
        (ExecutionMode::SubgroupSize, subgroup_size.map(|size| Words::from_slice(&[size]))),
        (ExecutionMode::ContractionOff, (!may_contract).then(Words::new)),
    ];
    let stated = modes.into_iter().filter_map(|(mode, operands)| Some((mode, operands?)));
    Ok(stated.chain(vector_compute::modes(module, kernel.function)?).collect())
}

fn vector_hint(module: &Module, property: &[Md]) -> Option<Words> {
    let ty = module.constants[property.first()?.as_value()?.as_const()?].ty;
    let scalars = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];
    let scalar = scalars.iter().position(|&scalar| scalar == module.types.scalar(ty))? as u32;
    // A vector has its length in the upper half.
    Some(Words::from_slice(&[module.types.lanes(ty).map_or(scalar, |lanes| lanes << 16 | scalar)]))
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
