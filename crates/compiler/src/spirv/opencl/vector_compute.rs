//! The marks of Intel's explicit SIMD (ESIMD and C for Metal), which `SPV_INTEL_vector_compute` carries.
//!
//! They choose another compiler in the driver, and another meaning for the code. So without the extension each is an
//! error, unlike a hint.

use spirv::{Capability, Decoration, ExecutionMode};
use throughline_ir::{Attribute, AttributeValue, Error, GlobalId, Module, Result, Slot};

use crate::spirv::writer::Words;
use crate::spirv::{Emitter, Id};

const DECORATIONS: [(&str, Decoration); 10] = [
    ("VCFunction", Decoration::VectorComputeFunctionINTEL),
    ("VCStackCall", Decoration::StackCallINTEL),
    ("VCCallable", Decoration::VectorComputeCallableFunctionINTEL),
    ("VCSIMTCall", Decoration::SIMTCallINTEL),
    ("VCArgumentIOKind", Decoration::FuncParamIOKindINTEL),
    ("VCMediaBlockIO", Decoration::MediaBlockIOINTEL),
    ("VCSingleElementVector", Decoration::SingleElementVectorINTEL),
    ("VCGlobalVariable", Decoration::VectorComputeVariableINTEL),
    ("VCByteOffset", Decoration::GlobalVariableOffsetINTEL),
    ("VCVolatile", Decoration::Volatile),
];

const MODES: [(&str, ExecutionMode); 2] = [
    ("VCSLMSize", ExecutionMode::SharedLocalMemorySizeINTEL),
    ("VCNamedBarrierCount", ExecutionMode::NamedBarrierCountINTEL),
];

fn number(module: &Module, name: &str, value: AttributeValue) -> Result<u32> {
    let AttributeValue::Quoted(text) = value else { return Err(Error::invalid(format!("`{name}` has no value"))) };
    module.strings.text(text).parse().map_err(|_| Error::invalid(format!("`{name}` must be a number of 32 bits")))
}

/// Decorates a function, one of its parameters or a variable.
pub(super) fn decorate(emitter: &mut Emitter, global: GlobalId, slot: Slot, target: Id) -> Result<()> {
    let module = emitter.module;
    let is_mark = |attribute: &Attribute| matches!(module.strings[attribute.name], [b'V', b'C', ..] | [b'C', b'M', ..]);
    if !module.attributes(module[global].attributes, slot).iter().any(is_mark) {
        return Ok(());
    }
    // Intel's compiler keeps its own mark of a kernel beside the one that it makes of it for SPIR-V.
    let has = |name: &str| module.has_attribute(module[global].attributes, slot, name);
    if has("CMGenxMain") && !has("VCFunction") {
        return Err(Error::unsupported("the attribute `CMGenxMain` is not supported without `VCFunction`"));
    }
    for attribute in module.attributes(module[global].attributes, slot) {
        if !module.strings[attribute.name].starts_with(b"VC") {
            continue;
        }
        let name = module.strings.text(attribute.name);
        let Some(&(_, decoration)) = DECORATIONS.iter().find(|known| known.0 == name) else {
            if MODES.iter().any(|known| known.0 == name) {
                continue;
            }
            return Err(Error::unsupported(format!("the vector-compute attribute `{name}` is not supported")));
        };
        let required = emitter.writer.features.require(Capability::VectorComputeINTEL);
        required.map_err(|error| error.reworded(|what| format!("for the attribute `{name}`, {what}")))?;
        let takes_number = matches!(
            decoration,
            Decoration::SIMTCallINTEL | Decoration::FuncParamIOKindINTEL | Decoration::GlobalVariableOffsetINTEL
        );
        let operand = takes_number.then(|| number(module, &name, attribute.value)).transpose()?;
        emitter.writer.decorate(target, decoration, operand.as_slice());
    }
    Ok(())
}

/// A size or a count of 0 asks for nothing.
pub(super) fn modes(module: &Module, kernel: GlobalId) -> Result<Vec<(ExecutionMode, Words)>> {
    let mut modes = Vec::new();
    for (name, mode) in MODES {
        let stated = module.attribute(module[kernel].attributes, Slot::Function, name);
        let stated = stated.map(|value| number(module, name, value)).transpose()?;
        modes.extend(stated.filter(|&number| number != 0).map(|number| (mode, Words::from_slice(&[number]))));
    }
    Ok(modes)
}
