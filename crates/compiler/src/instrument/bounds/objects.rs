//! The objects that pointers lead into: their names and their sizes.

use rustc_hash::FxHashMap;
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::metadata::{Field, is_identity};
use throughline_ir::{BinaryOp, Constant, Inst, Op, RecordKind, Type, Value};

use crate::instrument::Settings;
use crate::instrument::places::variable_of_global;
use crate::instrument::strings::{Literal, base_of};
use crate::source::builtins::{Builtin, Builtins, ResourceFunction};
use crate::source::{EntryPoint, Handle, Parameter, ParameterKind, demangled, space};

pub(super) struct Object {
    /// As a report calls it.
    pub name: String,
    /// In bytes.
    pub size: Value,
    /// How far into the object its root points.
    pub start: Value,
    /// Whether the root and the size can be used anywhere in the function.
    pub is_everywhere: bool,
}

pub(super) struct Objects<'a> {
    pub builtins: &'a mut Builtins,
    /// The integers that offsets and sizes are worked out in.
    pub index_type: Type,
    all: Vec<Object>,
    numbers: FxHashMap<Value, Option<u32>>,
    /// What the debug info calls slots and parameters.
    names: FxHashMap<Value, String>,
}

impl std::ops::Index<u32> for Objects<'_> {
    type Output = Object;

    fn index(&self, number: u32) -> &Object {
        &self.all[number as usize]
    }
}

/// The first variable that lives in each slot, and the one that each parameter is.
fn source_names(edit: &Editor) -> FxHashMap<Value, String> {
    let metadata = &edit.module.metadata;
    let mut names = FxHashMap::default();
    for id in edit.records() {
        let record = edit[id];
        let &[mut value] = edit.record_values(id) else { continue };
        while let Some(cast) = value.as_inst().filter(|&inst| matches!(edit[inst].op, Op::Cast(_))) {
            value = edit.operand(cast, 0);
        }
        let is_named = record.kind == RecordKind::Declare || value.as_param().is_some();
        let name = edit.module.strings.text(metadata.string(record.variable, Field::Name));
        if is_named && !name.is_empty() && is_identity(metadata.operations(record.expression)) {
            names.entry(value).or_insert_with(|| name.into_owned());
        }
    }
    names
}

impl<'a> Objects<'a> {
    /// Gives the entry point a hidden parameter with the size of each of its buffers.
    pub fn new(edit: &mut Editor, entry: &mut EntryPoint, builtins: &'a mut Builtins, settings: &Settings) -> Self {
        let bits = if entry.is_kernel { edit.module.layout.index_bits(space::GLOBAL) } else { 32 };
        let index_type = edit.module.types.int(bits);
        let names = source_names(edit);
        let mut objects = Self { builtins, index_type, all: Vec::new(), numbers: FxHashMap::default(), names };
        for position in 0..edit.params.len() {
            let param = Value::param(position);
            let Parameter { name, kind } = Parameter::of(edit.module, edit.function(), edit, position);
            let name = objects.names.get(&param).cloned().unwrap_or(name);
            let size = match kind {
                ParameterKind::Value { ty, .. } => edit.module.size_of(ty).into(),
                ParameterKind::Pointer(space) if space == space::SHARED || !settings.has_buffer_addresses => None,
                ParameterKind::Pointer(_) | ParameterKind::Handle(_) | ParameterKind::Other => continue,
            };
            let size = match size {
                Some(bytes) => edit.module.int(index_type, bytes),
                None => {
                    let hidden = if name.is_empty() { format!("size{position}") } else { format!("{name}.size") };
                    let hidden = edit.module.strings.add(&hidden);
                    let size = edit.add_param(if settings.is_shader { Type::I32 } else { Type::I64 }, hidden);
                    entry.sizes_of.push(position);
                    edit.at_entry(Origin::Prologue).resize(size, index_type, false)
                }
            };
            let start = edit.module.zero(index_type);
            let name = quoted(&name, &format!("argument {position}"));
            objects.add(param, Some(Object { name, size, start, is_everywhere: true }));
        }
        objects
    }

    fn add(&mut self, root: Value, object: Option<Object>) -> Option<u32> {
        let number = object.is_some().then_some(self.all.len() as u32);
        self.all.extend(object);
        self.numbers.insert(root, number);
        number
    }

    /// The number of the object that `root` points into, if its size is known.
    pub fn number_of(&mut self, edit: &mut Editor, root: Value) -> Option<u32> {
        self.numbers.get(&root).copied().unwrap_or_else(|| {
            let object = self.describe(edit, root);
            self.add(root, object)
        })
    }

    fn describe(&mut self, edit: &mut Editor, root: Value) -> Option<Object> {
        let start = edit.module.zero(self.index_type);
        let (name, size) = match (edit.module.constant(root), edit.op_of(root)) {
            (Some(Constant::Zero), _) => ("the null pointer".to_owned(), start),
            (Some(Constant::Global(id)), _) => {
                let module = &mut *edit.module;
                let bytes = Some(module[id].ty).filter(|_| module[id].is_variable()).map(|ty| module.size_of(ty));
                let bytes = bytes.filter(|&bytes| bytes > 0 || !module[id].is_declaration())?;
                let stated = module.strings.text(module.metadata.string(variable_of_global(module, id), Field::Name));
                let symbol = module.name_of(id);
                let name = if stated.is_empty() { demangled(&symbol).map_or(symbol, Into::into) } else { stated };
                (quoted(&name, "a variable"), module.int(self.index_type, bytes))
            }
            (_, Some(Op::Alloca { ty, .. })) => {
                let slot = root.inst();
                let own_name = || edit.module.strings.text(edit[slot].name).into_owned();
                let name = quoted(&self.names.get(&root).cloned().unwrap_or_else(own_name), "a private variable");
                let stride = edit.module.size_of(ty);
                let count = edit.operand(slot, 0);
                let mut build = edit.instead_of(slot);
                let count = build.resize(count, self.index_type, false);
                (name, build.binary_imm(BinaryOp::Mul, count, stride))
            }
            (_, Some(Op::Call { .. })) => return self.describe_element(edit, root.inst()),
            _ => return None,
        };
        let is_everywhere = root.as_inst().is_none_or(|slot| size.is_const() && edit.block_of(slot) == edit.entry());
        Some(Object { name, size, start, is_everywhere })
    }

    /// The buffer of a shader that a call gives an element of.
    fn describe_element(&mut self, edit: &mut Editor, call: Inst) -> Option<Object> {
        let builtin = self.builtins.get(edit.callee(call)?)?.builtin;
        let (Builtin::Resource(ResourceFunction::ElementPointer), &[handle, index]) = (builtin, edit.arguments(call))
        else {
            return None;
        };
        let ty = edit.type_of(handle);
        let stride = match Handle::of(edit.module, ty)? {
            Handle::Buffer { element, .. } if edit.type_of(index) == Type::I32 => edit.module.size_of(element),
            _ => return None,
        };
        let name = quoted(&name_of_buffer(edit, handle).unwrap_or_default(), "a buffer");
        let signature = edit.module.types.function(Type::I32, &[ty], false);
        let symbol = format!("llvm.spv.resource.getdimensions.x.i{}", ty.index());
        let length_of = self.builtins.declare_exactly(edit.module, &symbol, signature);
        let mut build = edit.instead_of(call);
        let length = build.call(length_of, &[handle]);
        let [size, start] = [length, index].map(|count| {
            let count = build.resize(count, self.index_type, false);
            build.binary_imm(BinaryOp::Mul, count, stride)
        });
        Some(Object { name, size, start, is_everywhere: false })
    }
}

/// A handle comes from the call that binds it, which ends with its name, or from a global that has that name.
fn name_of_buffer(edit: &Editor, handle: Value) -> Option<String> {
    let maker = handle.as_inst()?;
    let last = *edit.arguments(maker).last()?;
    if let Some(literal) = Literal::at(edit, last) {
        return Some(String::from_utf8_lossy(&literal.text).into_owned());
    }
    let symbol = edit.module.name_of(edit.module.as_global(base_of(edit, last).0)?);
    Some(demangled(&symbol).unwrap_or_else(|| symbol.into_owned()))
}

fn quoted(name: &str, otherwise: &str) -> String {
    if name.is_empty() { otherwise.to_owned() } else { format!("`{name}`") }
}
