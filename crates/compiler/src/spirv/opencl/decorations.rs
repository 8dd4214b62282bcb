//! Linkage, the attributes of parameters, and the decorations that metadata asks for.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};
use smallvec::SmallVec;
use spirv::{Capability, Decoration, FunctionParameterAttribute as Attribute, LinkageType, Op};
use throughline_ir::{Align, AttributeValue, Error, GlobalId, Linkage, Md, Module, Result, Slot};

use super::vector_compute;
use crate::source;
use crate::source::audit::is_hinting_decoration;
use crate::spirv::memory::alignment_word;
use crate::spirv::writer::{Word, Words, append_string};
use crate::spirv::{Emitter, Id, Typed, grammar};

pub(super) fn linkage(emitter: &mut Emitter, global: GlobalId, id: Id) -> Result<()> {
    let global = &emitter.module[global];
    let strings = &emitter.module.strings;
    let features = &mut emitter.writer.features;
    let kind = match global.linkage {
        _ if global.is_declaration() => LinkageType::Import,
        Linkage::Private | Linkage::Internal | Linkage::AvailableExternally => return Ok(()),
        _ if global.name.is_empty() => return Ok(()),
        Linkage::LinkOnceOdr | Linkage::WeakOdr if features.allows("SPV_KHR_linkonce_odr") => {
            features.add_extension("SPV_KHR_linkonce_odr");
            LinkageType::LinkOnceODR
        }
        _ => LinkageType::Export,
    };
    features.require(Capability::Linkage)?;
    let target = [id, Decoration::LinkageAttributes as u32];
    emitter.writer.decorations.push_string(Op::Decorate, &target, &strings[global.name], &[kind as u32]);
    Ok(())
}

pub(super) fn function(emitter: &mut Emitter, function: GlobalId, id: Id, params: &[Typed]) -> Result<()> {
    let module = emitter.module;
    let global = &emitter.module[function];
    if !source::is_kernel(module, function) {
        linkage(emitter, function, id)?;
    }
    if module.has_attribute(global.attributes, Slot::Function, "referenced-indirectly")
        && emitter.writer.features.require(Capability::IndirectReferencesINTEL).is_ok()
    {
        emitter.writer.decorate(id, Decoration::ReferencedIndirectlyINTEL, &[]);
    }
    attributes(emitter, function, Slot::Result, Typed { id, ty: 0 }, b"");
    [Slot::Function, Slot::Result]
        .into_iter()
        .try_for_each(|slot| vector_compute::decorate(emitter, function, slot, id))?;
    from_metadata(emitter, id, module.attachment(global.attachments, "spirv.Decorations"))?;

    let [names, qualifiers, more] = ["kernel_arg_name", "kernel_arg_type_qual", "spirv.ParameterDecorations"]
        .map(|name| source::property(module, function, name));
    for (position, &param) in params.iter().enumerate() {
        let of_param = |list: &[Md]| list.get(position).copied().unwrap_or_default();
        let own_name = module.body(function).map(|body| body.params[position].name);
        emitter.writer.name(param.id, &module.strings[of_param(names).as_string().or(own_name).unwrap_or_default()]);
        // Decorations that are spelled out stand in for the ones that would be worked out.
        let spelled_out = of_param(more);
        let start = emitter.writer.decorations.words.len();
        attributes(emitter, function, Slot::Param(position), param, module.md_bytes(of_param(qualifiers)));
        vector_compute::decorate(emitter, function, Slot::Param(position), param.id)?;
        for &decoration in module.metadata.elements(spelled_out) {
            add_unless_present(emitter, param.id, decoration, start)?;
        }
    }
    Ok(())
}

/// Decorates a result or a parameter. `qualifiers` are those of a kernel's argument in the source.
fn attributes(emitter: &mut Emitter, function: GlobalId, slot: Slot, target: Typed, qualifiers: &[u8]) {
    let module = emitter.module;
    let is_pointer = emitter.pointees.contains_key(&target.ty);
    let mut found = SmallVec::<[Attribute; 4]>::new();
    for attribute in module.attributes(module[function].attributes, slot) {
        found.push(match (&module.strings[attribute.name], attribute.value) {
            (b"zeroext", _) => Attribute::Zext,
            (b"signext", _) => Attribute::Sext,
            _ if !is_pointer => continue,
            (b"byval", _) => Attribute::ByVal,
            (b"sret", _) => Attribute::Sret,
            (b"noalias", _) => Attribute::NoAlias,
            (b"readonly", _) => Attribute::NoWrite,
            (b"nocapture", _) => Attribute::NoCapture,
            (b"captures", AttributeValue::Arguments(what)) if module.strings[what] == *b"none" => Attribute::NoCapture,
            (b"align", AttributeValue::Int(bytes)) => {
                if let Some(bytes) = alignment_word(Align::new(bytes)) {
                    emitter.writer.decorate(target.id, Decoration::Alignment, &[bytes]);
                }
                continue;
            }
            _ => continue,
        });
    }
    for qualifier in qualifiers.split(|&byte| byte == b' ').filter(|_| is_pointer) {
        match qualifier {
            b"restrict" => found.push(Attribute::NoAlias),
            b"volatile" => emitter.writer.decorate(target.id, Decoration::Volatile, &[]),
            _ => {}
        }
    }
    found.sort_unstable();
    found.dedup();
    for attribute in found {
        emitter.writer.decorate(target.id, Decoration::FuncParamAttr, &[attribute as u32]);
    }
}

/// Declares the constants that a list of decorations takes as ids.
pub(super) fn declare_operands(emitter: &mut Emitter, list: Md) -> Result<()> {
    let module = emitter.module;
    for (&kind, operands) in
        module.metadata.elements(list).iter().filter_map(|&each| module.metadata.elements(each).split_first())
    {
        // `from_metadata` refuses one without a number.
        let Some(kind) = module.md_u64(kind) else { continue };
        let parameters = grammar::parameters(OperandKind::Decoration, kind as u32);
        for (operand, _) in operands.iter().zip(parameters).filter(|(_, parameter)| grammar::is_id(parameter.kind)) {
            operand.as_value().map(|value| emitter.id(value)).transpose()?;
        }
    }
    Ok(())
}

/// Adds each decoration of a list such as `!spirv.Decorations`.
pub(super) fn from_metadata(emitter: &mut Emitter, target: Id, list: Md) -> Result<()> {
    let start = emitter.writer.decorations.words.len();
    let decorations = if target == 0 { &[] } else { emitter.module.metadata.elements(list) };
    decorations.iter().try_for_each(|&decoration| add_unless_present(emitter, target, decoration, start))
}

/// The number of a decoration or an execution mode. SYCL still has those of a draft of `SPV_INTEL_global_variable_host_access`
/// and `SPV_INTEL_global_variable_fpga_decorations`, whose operands are the same.
fn number_of(module: &Module, kind: OperandKind, elements: &[Md]) -> Option<u32> {
    Some(match (kind, module.md_u64(*elements.first()?)? as u32) {
        (OperandKind::Decoration, 6147) => Decoration::HostAccessINTEL as u32,
        (OperandKind::Decoration, 6148) => Decoration::InitModeALTERA as u32,
        (OperandKind::Decoration, 6149) => Decoration::ImplementInRegisterMapALTERA as u32,
        (_, number) => number,
    })
}

/// Adds a decoration, unless the same one has been written since the word `start`.
fn add_unless_present(emitter: &mut Emitter, target: Id, decoration: Md, start: usize) -> Result<()> {
    let elements = emitter.module.metadata.elements(decoration);
    // A hint is left out if its extension is not allowed.
    let kind = number_of(emitter.module, OperandKind::Decoration, elements).and_then(Decoration::from_u32);
    if kind.is_some_and(|kind| {
        kind as u32 >= 4096
            && is_hinting_decoration(kind)
            && emitter.writer.features.clone().require_operand(&kind.into()).is_err()
    }) {
        return Ok(());
    }
    let (words, takes_ids) = enumerant_with_operands(emitter, OperandKind::Decoration, target, elements)?;
    let is_same = |written: &[Word]| written.iter().copied().map(u32::from_le_bytes).eq(words.iter().copied());
    if !emitter.writer.decorations.words[start..].windows(words.len()).any(is_same) {
        emitter.writer.decorations.push(if takes_ids { Op::DecorateId } else { Op::Decorate }, &words);
    }
    Ok(())
}

/// The operands of a decoration or an execution mode on `target`, from the metadata that spells it
/// out. Also whether some of them are ids.
pub(super) fn enumerant_with_operands(
    emitter: &mut Emitter,
    kind: OperandKind,
    target: Id,
    elements: &[Md],
) -> Result<(Words, bool)> {
    let module = emitter.module;
    let mut words = Words::from_slice(&[target]);
    let number = number_of(module, kind, elements);
    let number = number.ok_or_else(|| Error::invalid(format!("metadata for a {kind:?} must start with its number")))?;
    let parameters = grammar::parameters(kind, number);
    let name = format!("{kind:?} {number}");
    emitter.literal_operand(&name, kind, number, &mut words)?;
    if parameters.len() != elements.len() - 1 && parameters.iter().all(|each| each.quantifier == OperandQuantifier::One)
    {
        return Err(Error::invalid(format!("{name} takes {} operands", parameters.len())));
    }
    for (&element, &LogicalOperand { kind, .. }) in elements[1..].iter().zip(&parameters) {
        match (element.as_value(), kind) {
            (None, OperandKind::LiteralString) => append_string(&mut words, module.md_bytes(element)),
            // An undefined value stands for its type.
            (Some(value), _) if grammar::is_id(kind) && module.is_undefined(value) => {
                words.push(emitter.value(value)?.ty)
            }
            (Some(value), _) if grammar::is_id(kind) => words.push(emitter.id(value)?),
            (Some(value), _) if kind != OperandKind::LiteralString => {
                let word = module
                    .as_bits(value)
                    .ok_or_else(|| Error::invalid(format!("an operand of {name} must be a number")))?;
                emitter.literal_operand(&name, kind, word as u32, &mut words)?;
            }
            _ => return Err(Error::invalid(format!("an operand of {name} is of the wrong kind"))),
        }
    }
    Ok((words, parameters.iter().any(|parameter| grammar::is_id(parameter.kind))))
}
