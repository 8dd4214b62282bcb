//! What the Khronos translator can keep, on request, for its own way back to LLVM IR.

use spirv::Op;
use throughline_ir::{AttributeValue, GlobalId, Md, Slot};

use crate::source;
use crate::spirv::writer::Words;
use crate::spirv::{Emitter, Id, Version};

/// The instructions of `NonSemantic.AuxData`.
const FUNCTION_METADATA: u32 = 0;
const FUNCTION_ATTRIBUTE: u32 = 1;

/// The source types of a kernel's arguments, as strings such as `kernel_arg_type.blur.float*,int,`.
pub(super) fn keep_argument_types(emitter: &mut Emitter, kernel: GlobalId) {
    let module = emitter.module;
    for property in ["kernel_arg_type", "kernel_arg_type_qual"] {
        let mut text = [property.as_bytes(), b".", &module.strings[module[kernel].name], b"."].concat();
        let values = source::property(module, kernel, property);
        text.extend(values.iter().flat_map(|&value| module.md_bytes(value).iter().chain(b",")));
        if !values.is_empty() {
            emitter.writer.string(&text);
        }
    }
}

/// The attributes of a function, and its attachments that hold only strings and numbers.
pub(super) fn keep_auxiliary_data(emitter: &mut Emitter, function: GlobalId) {
    let module = emitter.module;
    let id = emitter.globals[function].id;
    for attribute in module.attributes(module[function].attributes, Slot::Function) {
        let name = module.strings.text(attribute.name);
        let texts = match attribute.value {
            AttributeValue::Flag => vec![name.into_owned()],
            AttributeValue::Int(number) => vec![format!("{name}({number})")],
            AttributeValue::Arguments(text) => vec![format!("{name}({})", module.strings.text(text))],
            AttributeValue::Quoted(text) => vec![name.into_owned(), module.strings.text(text).into_owned()],
            AttributeValue::Type(ty) => vec![format!("{name}({})", module.display_type(ty))],
        };
        let strings: Words = texts.iter().map(|text| emitter.writer.string(text.as_bytes())).collect();
        add(emitter, FUNCTION_ATTRIBUTE, id, &strings);
    }
    for attachment in &module.metadata.attachments[module[function].attachments] {
        let is_word = |element: Md| {
            element.as_value().is_some_and(|value| module.as_u64(value).is_some_and(|number| number >> 32 == 0))
        };
        let elements = module.metadata.elements(attachment.node);
        if module.strings[attachment.kind] != *b"dbg"
            && elements.iter().all(|&element| element.as_string().is_some() || is_word(element))
        {
            let mut operands = Words::from_slice(&[emitter.writer.string(&module.strings[attachment.kind])]);
            operands.extend(elements.iter().map(|&element| match module.md_u64(element) {
                Some(number) => emitter.writer.word(number as u32),
                None => emitter.writer.string(module.md_bytes(element)),
            }));
            add(emitter, FUNCTION_METADATA, id, &operands);
        }
    }
}

/// These follow the functions, since a non-semantic instruction may not refer forward.
fn add(emitter: &mut Emitter, instruction: u32, function: Id, operands: &[Id]) {
    let writer = &mut emitter.writer;
    if writer.features.version < Version(6) {
        writer.features.add_extension("SPV_KHR_non_semantic_info");
    }
    let header =
        [writer.ty(Op::TypeVoid, &[]), writer.new_id(), writer.import("NonSemantic.AuxData"), instruction, function];
    writer.code.push_parts(Op::ExtInst, &header, operands);
}
