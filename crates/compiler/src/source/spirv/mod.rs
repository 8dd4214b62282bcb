//! SPIR-V for OpenCL as input.
//!
//! The reader takes what other tools really write, which often breaks the rules of order or of types, wherever the
//! meaning is plain. It trusts nothing: each id, count and type is looked up before use, and what it builds goes
//! through the verifier. Each error has the byte offset of its instruction as its span.

mod arithmetic;
mod binary;
mod calls;
mod code;
mod composites;
mod constants;
mod debug;
mod decorations;
mod entities;
mod evaluate;
mod functions;
mod index;
mod kernels;
mod memory;
mod types;
mod variables;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{AddressingModel, Op as Spirv};
use throughline_ir::{self as ir, DataLayout, Error, Md, Module, Result, Str, Type, Value, limits};

use self::binary::{Id, Instruction};
pub(crate) use self::binary::{is_spirv, words_of};
pub use self::constants::SpecConstant;
use self::entities::{Entities, Entity};
use self::index::Index;

/// How the calls that stand for SPIR-V's instructions are named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Spelling {
    OpenCl12,
    OpenCl20,
    /// `__spirv_*`
    Friendly,
    /// For a compile: whichever name every target knows. Specialisation constants stay such.
    #[default]
    Own,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Settings<'a> {
    pub spelling: Spelling,
    /// Whether builtin variables become calls, rather than stay globals.
    pub calls_for_variables: bool,
    pub restores_auxiliary_data: bool,
    /// The bits of specialisation constants, by their ids.
    pub spec_constants: &'a [(u32, u64)],
}

struct Reader<'a> {
    index: &'a Index<'a>,
    settings: Settings<'a>,
    module: Module,
    entities: Entities,
    /// The depth and the expanded size of each type and constant that has parts.
    extents: FxHashMap<Id, (usize, u64)>,
    /// How many definitions are being read for the sake of others.
    depth: usize,
    struct_names: FxHashSet<Str>,
    /// Whether it makes images from numbers. No name in OpenCL C would say their shapes, so their types must.
    makes_handles: bool,
    functions: functions::Functions,
    code: code::Code,
    calls: calls::Calls,
    debug: debug::Debug,
}

/// A module that has passed the verifier, or else its faults.
pub(crate) fn read(words: &[u32], settings: Settings) -> Result<Module, Vec<Error>> {
    let alone = |error| vec![error];
    let index = Index::new(words).map_err(alone)?;
    let mut reader = Reader::new(&index, settings);
    reader.whole_module().map_err(alone)?;
    let faults = ir::verify::code(&reader.module);
    if !faults.is_empty() {
        return Err(faults);
    }
    if settings.calls_for_variables {
        reader.call_for_builtin_variables().map_err(alone)?;
    }
    Ok(reader.module)
}

/// The scalar specialisation constants, in the order of the module.
pub(crate) fn spec_constants(input: &[u8]) -> Result<Vec<SpecConstant>> {
    let words = words_of(input)?;
    Reader::new(&Index::new(&words)?, Settings::default()).list_spec_constants()
}

/// Refuses words that cannot be cut into known instructions.
pub(crate) fn check_instructions(words: &[u32]) -> Result<()> {
    binary::instructions(words, binary::HEADER_WORDS).try_for_each(|instruction| instruction.map(drop))
}

/// The extensions that a module declares.
pub(crate) fn declared_extensions(words: &[u32]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for instruction in binary::instructions(words, binary::HEADER_WORDS) {
        let instruction = instruction?;
        match instruction.op {
            Spirv::Extension => {
                names.push(String::from_utf8_lossy(&instruction.locate(instruction.string(0))?).into_owned())
            }
            Spirv::MemoryModel => break,
            _ => {}
        }
    }
    Ok(names)
}

impl<'a> Reader<'a> {
    fn new(index: &'a Index<'a>, settings: Settings<'a>) -> Self {
        Self {
            index,
            settings,
            module: Module::default(),
            entities: Entities::new(index.bound()),
            extents: FxHashMap::default(),
            depth: 0,
            struct_names: FxHashSet::default(),
            makes_handles: index.has_capability(spirv::Capability::BindlessImagesINTEL),
            functions: functions::Functions::default(),
            code: code::Code::default(),
            calls: calls::Calls::default(),
            debug: debug::Debug::default(),
        }
    }

    fn whole_module(&mut self) -> Result<()> {
        let index = self.index;
        self.module.metadata.expect_nodes(index.words.len() / 16);
        self.choose_machine()?;
        self.check_spec_constants()?;
        self.find_kernels()?;
        let mut variables = Vec::new();
        for instruction in index.all(&index.globals).chain(index.all(&index.functions)) {
            match (self.entities[instruction.id], instruction.op, instruction.operands) {
                (Entity::Unread, Spirv::Constant, &[word])
                    if self.entities[instruction.ty] == Entity::Type(Type::I32) =>
                {
                    self.entities[instruction.id] = Entity::Word(word);
                }
                (Entity::Unread, ..) => drop(self.read_global(instruction)?),
                _ => {}
            }
            variables
                .extend(matches!(instruction.op, Spirv::Variable | Spirv::UntypedVariableKHR).then_some(instruction));
        }
        variables.into_iter().try_for_each(|variable| variable.locate(self.initialize_variable(variable)))?;
        self.read_debug_info()?;
        index.all(&index.functions).try_for_each(|function| self.function_body(function))?;
        self.describe_kernels()?;
        self.describe_module()?;
        ir::settle(&mut self.module)
    }

    fn choose_machine(&mut self) -> Result<()> {
        const VECTORS: &str = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1";
        let stated =
            self.index.first(Spirv::MemoryModel).ok_or_else(|| binary::damaged("it has no `OpMemoryModel`"))?;
        let (triple, pointers) = match AddressingModel::from_u32(stated.locate(stated.get(0))?) {
            Some(AddressingModel::Physical32) => ("spir-unknown-unknown", "p:32:32-"),
            Some(AddressingModel::Physical64) => ("spir64-unknown-unknown", ""),
            // A library of plain arithmetic may do without addresses.
            Some(AddressingModel::Logical) if !self.index.has_capability(spirv::Capability::Shader) => {
                ("spir64-unknown-unknown", "")
            }
            Some(_) => return stated.locate(Err(kernels::shader_refusal())),
            None => return stated.locate(Err(binary::damaged("its addressing model is unknown"))),
        };
        self.module.triple = self.module.strings.add(triple);
        self.module.layout = DataLayout::parse(&format!("e-{pointers}{VECTORS}")).map_err(Error::internal)?;
        Ok(())
    }

    /// A type, a constant, a variable or a function, which is read now if it has not been.
    fn global(&mut self, id: Id) -> Result<Entity> {
        match self.entities[id] {
            Entity::Unread | Entity::Open => self.read_global(self.index.definition(id)?),
            _ => Ok(self.known(id)),
        }
    }

    /// What an id stands for so far, for a use that may need it as a value.
    fn known(&mut self, id: Id) -> Entity {
        if let Entity::Word(word) = self.entities[id] {
            self.entities[id] = Entity::Value(self.module.i32(word));
        }
        self.entities[id]
    }

    fn read_global(&mut self, definition: Instruction<'a>) -> Result<Entity> {
        let id = definition.id;
        if self.entities[id] == Entity::Open {
            return definition.locate(Err(binary::damaged(format!("%{id} is defined by itself"))));
        } else if self.depth > limits::NESTING {
            return definition.locate(Err(too_deep()));
        }
        self.entities[id] = Entity::Open;
        self.depth += 1;
        let entity = match definition.op {
            Spirv::Function => self.declare_function(definition).map(Entity::Value),
            Spirv::Variable | Spirv::UntypedVariableKHR => self.declare_variable(definition).map(Entity::Value),
            _ if definition.name().starts_with("Type") => self.read_type(definition).map(Entity::Type),
            _ => self.read_constant(definition),
        };
        self.depth -= 1;
        self.entities[id] = definition.locate(entity)?;
        Ok(self.entities[id])
    }

    /// Notes that `id` is made of `parts`. They may be shared, so a small file can hold what is too large to walk.
    fn measure(&mut self, id: Id, parts: &[Id]) -> Result<()> {
        const MOST_PARTS: u64 = 1 << 26;
        let extents = parts.iter().map(|part| self.extents.get(part).copied().unwrap_or((0, 1)));
        let (depth, size) = extents.fold((1, 1), |(depth, size), part| (depth.max(part.0 + 1), size + part.1));
        if depth >= limits::NESTING {
            return Err(too_deep());
        } else if size > MOST_PARTS {
            return Err(Error::limit(format!("a type or a constant has more than {MOST_PARTS} parts")));
        }
        self.extents.insert(id, (depth, size));
        Ok(())
    }

    /// The string that starts at an operand.
    fn string(&mut self, instruction: Instruction, position: usize) -> Result<Str> {
        Ok(self.module.strings.intern(&instruction.string(position)?))
    }

    /// What `OpName` calls an id, or the empty string.
    #[inline(always)]
    fn name_of(&mut self, id: Id) -> Result<Str> {
        match self.index.name(id) {
            Some(position) => self.name_at(position),
            None => Ok(Str::EMPTY),
        }
    }

    fn name_at(&mut self, position: u32) -> Result<Str> {
        let name = self.index.at(position);
        name.locate(self.string(name, 1))
    }

    fn is_opencl(&self) -> bool {
        matches!(self.settings.spelling, Spelling::OpenCl12 | Spelling::OpenCl20)
    }

    /// The integer as wide as a pointer.
    fn size_type(&self) -> Type {
        if self.module.layout.pointer_bits(super::space::GLOBAL) == 32 { Type::I32 } else { Type::I64 }
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = u32>) -> Md {
        let elements: Vec<Md> = numbers.into_iter().map(|number| self.module.md_i32(number)).collect();
        self.module.metadata.tuple(&elements)
    }
}

fn too_deep() -> Error {
    Error::limit(format!("a type or a constant is nested more than {} levels deep", limits::NESTING))
}

fn as_metadata(constant: Value) -> Md {
    constant.as_const().map_or(Md::NULL, Md::value)
}
