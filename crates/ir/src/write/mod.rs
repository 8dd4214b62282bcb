//! Writes the bitcode of LLVM 3.7, as much of it as DXIL uses.
//!
//! The module must have typed pointers. What 3.7 has no form for is an error, except that names of
//! local values and attachments are left out.

mod code;
mod constants;
mod metadata;
mod numbering;
pub(crate) mod stream;

use rustc_hash::FxHashMap;

use self::numbering::Numbering;
use self::stream::Stream;
use crate::bitcode::{LINKAGES, attribute, attribute_names, block, module, symbol, ty};
use crate::{AttributeValue, Error, FloatKind, GlobalId, Module, Result, Type, TypeKind, legacy};

/// The last attribute that LLVM 3.7 has.
const LAST_ATTRIBUTE: usize = 45;

/// The module as bitcode, whose bytes do not depend on its debug info.
pub fn bitcode(module: &Module) -> Result<Vec<u8>> {
    write(module, None)
}

/// The module as bitcode with its debug info. It takes the module, because it must first give that the form of 3.7.
pub fn bitcode_with_debug_info(mut module: Module) -> Result<Vec<u8>> {
    legacy::downgrade(&mut module);
    let calls = code::DebugCalls::declare(&mut module);
    write(&module, Some(calls))
}

fn write(module: &Module, debug_calls: Option<code::DebugCalls>) -> Result<Vec<u8>> {
    let mut ids = Numbering::new(module, debug_calls.is_some());
    if let Some(calls) = debug_calls {
        ids.values.add(calls.offset);
    }
    let mut writer = Writer { module, ids, stream: Stream::new(), debug_calls, record: Vec::new() };
    writer.module()?;
    Ok(writer.stream.finish())
}

struct Writer<'a> {
    module: &'a Module,
    ids: Numbering<'a>,
    stream: Stream,
    debug_calls: Option<code::DebugCalls>,
    /// The operands of the record that is being written.
    record: Vec<u64>,
}

#[cold]
fn no_form(what: impl std::fmt::Display) -> Error {
    Error::unsupported(format!("DXIL has no form for `{what}`"))
}

impl Writer<'_> {
    fn module(&mut self) -> Result<()> {
        let module = self.module;
        let globals = self.ids.globals.clone();
        self.stream.enter(block::MODULE);
        self.stream.record(module::VERSION, &[1]);
        self.attributes();
        self.types()?;
        self.stream.record_with_text(module::TRIPLE, &[], &module.strings[module.triple]);
        self.stream.record_with_text(module::LAYOUT, &[], module.layout.text().as_bytes());
        globals.iter().try_for_each(|&id| self.global(id))?;
        self.constants()?;
        self.metadata();
        self.stream.enter(block::SYMBOLS);
        for (&id, number) in globals.iter().zip(0..).filter(|(id, _)| !module[**id].name.is_empty()) {
            self.stream.record_with_text(symbol::VALUE, &[number], &module.strings[module[id].name]);
        }
        self.stream.leave();
        for &id in &globals {
            module.body(id).map_or(Ok(()), |body| self.function(id, body))?;
        }
        self.stream.leave();
        Ok(())
    }

    /// Writes the operands that have been gathered as a record.
    fn finish_record(&mut self, code: u32) {
        self.stream.record(code, &self.record);
        self.record.clear();
    }

    fn attributes(&mut self) {
        let module = self.module;
        let used_sets =
            |list| module.attribute_lists[list].iter().copied().zip(0u32..).filter(|(set, _)| !set.is_empty());
        if self.ids.attribute_lists.items.is_empty() {
            return;
        }
        let mut groups = FxHashMap::default();
        self.stream.enter(block::ATTRIBUTE_GROUPS);
        for (set, slot) in self.ids.attribute_lists.items.clone().into_iter().flat_map(used_sets) {
            let id = groups.len() as u64 + 1;
            if *groups.entry((set, slot)).or_insert(id) != id {
                continue;
            }
            self.record.extend([id, slot.wrapping_sub(1).into()]);
            for attribute in &module.attribute_sets[set] {
                let name = &module.strings[attribute.name];
                let number = attribute_names().take(LAST_ATTRIBUTE).position(|other| other.as_bytes() == name);
                match (attribute.value, number.map(|position| position as u64 + 1)) {
                    (AttributeValue::Flag, Some(number)) => self.record.extend([0, number]),
                    (AttributeValue::Int(value), Some(number)) => self.record.extend([1, number, value]),
                    (AttributeValue::Quoted(value), _) => {
                        let text = [&[4], name, &[0], &module.strings[value], &[0]].concat();
                        self.record.extend(text.into_iter().map(u64::from));
                    }
                    _ => {}
                }
            }
            self.finish_record(attribute::GROUP);
        }
        self.stream.leave();
        self.stream.enter(block::ATTRIBUTES);
        for list in self.ids.attribute_lists.items.clone() {
            self.record.extend(used_sets(list).map(|group| groups[&group]));
            self.finish_record(attribute::LIST);
        }
        self.stream.leave();
    }

    fn types(&mut self) -> Result<()> {
        self.stream.enter(block::TYPES);
        self.stream.record(ty::COUNT, &[self.ids.types.items.len() as u64]);
        self.ids.types.items.clone().into_iter().try_for_each(|ty| self.ty(ty))?;
        self.stream.leave();
        Ok(())
    }

    fn ty(&mut self, ty: Type) -> Result<()> {
        let module = self.module;
        let types = &self.module.types;
        let (code, before, after) = match types[ty] {
            TypeKind::Void => (ty::VOID, None, None),
            TypeKind::Label => (ty::LABEL, None, None),
            TypeKind::Metadata => (ty::METADATA, None, None),
            TypeKind::Int(bits) => (ty::INTEGER, Some(bits.into()), None),
            TypeKind::Float(FloatKind::Half) => (ty::HALF, None, None),
            TypeKind::Float(FloatKind::Single) => (ty::FLOAT, None, None),
            TypeKind::Float(FloatKind::Double) => (ty::DOUBLE, None, None),
            TypeKind::Pointer { space, pointee: Some(_) } => (ty::POINTER, None, Some(space.0.into())),
            TypeKind::Vector { len, .. } => (ty::VECTOR, Some(len.into()), None),
            TypeKind::Array { len, .. } => (ty::ARRAY, Some(len), None),
            TypeKind::Struct { packed, .. } => (ty::LITERAL_STRUCT, Some(packed.into()), None),
            TypeKind::Function { variadic, .. } => (ty::FUNCTION, Some(variadic.into()), None),
            TypeKind::Named(_) => {
                if !types.name(ty).is_empty() {
                    self.stream.record_with_text(ty::NAME, &[], &module.strings[types.name(ty)]);
                }
                let code = if types.fields(ty).is_some() { ty::NAMED_STRUCT } else { ty::OPAQUE };
                (code, Some(types.is_packed(ty).into()), None)
            }
            _ => return Err(no_form(module.display_type(ty))),
        };
        self.record.extend(before.into_iter().chain(types.parts(ty).map(|part| self.ids.types.id(part))).chain(after));
        self.finish_record(code);
        Ok(())
    }

    fn global(&mut self, id: GlobalId) -> Result<()> {
        let global = &self.module[id];
        // Of the numbers that stand for a linkage, the first is the one that 3.7 writes, but for the weak kinds.
        let numbers = (0..).zip(LINKAGES).filter(|entry| entry.1 == global.linkage).map(|entry| entry.0);
        let linkage = numbers.min_by_key(|&number| (number < 16, number)).expect("each linkage has a number");
        let ty = self.ids.types.id(global.ty);
        let align = global.align.encoded().into();
        if global.is_variable() {
            let flags = u64::from(global.space.0) << 2 | 2 | u64::from(global.is_constant);
            let initializer = global.initializer.map_or(0, |value| self.ids.values.optional_id(value));
            self.stream.record(module::VARIABLE, &[ty, flags, initializer, linkage, align, 0]);
        } else if global.is_function() {
            let attributes = self.ids.attribute_lists.optional_id(global.attributes);
            self.record.extend([ty, global.convention.0.into(), global.is_declaration().into(), linkage, attributes]);
            self.record.extend([0; 10]);
            self.finish_record(module::FUNCTION);
        } else {
            return Err(no_form("alias"));
        }
        Ok(())
    }
}
