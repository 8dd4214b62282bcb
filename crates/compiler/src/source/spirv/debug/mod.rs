//! Debug info, from `OpenCL.DebugInfo.100`, the NonSemantic sets 100 and 200, and plain `OpLine`.
//!
//! Descriptions refer to each other in cycles, and forwards where they may not. So each gets an empty node first, and
//! its fields once all have one. An operand of the wrong kind is left out: it costs a name or a type, never a value.

mod code;
mod expressions;
mod scopes;
mod types;

use rustc_hash::FxHashMap;
use spirv::Op as Spirv;
use throughline_ir::metadata::dwarf::flag;
use throughline_ir::metadata::{Field, Kind};
use throughline_ir::{Error, Md, Result, Str};

use super::binary::{Id, Instruction};
use super::index::Set;
use super::{Entity, Reader};

/// The instructions, by the numbers that the sets give them.
mod number {
    macro_rules! numbers {
        ($($name:ident = $number:literal),*) => { $(pub const $name: u32 = $number;)* };
    }
    numbers! {
        UNIT = 1, BASIC = 2, POINTER = 3, QUALIFIER = 4, ARRAY = 5, VECTOR = 6, TYPEDEF = 7, SIGNATURE = 8, ENUM = 9,
        COMPOSITE = 10, MEMBER = 11, INHERITANCE = 12, POINTER_TO_MEMBER = 13, TEMPLATE = 14, TEMPLATE_PARAMETER = 15,
        GLOBAL_VARIABLE = 18, DECLARATION = 19, FUNCTION = 20, BLOCK = 21, DISCRIMINATOR = 22, SCOPE = 23, NO_SCOPE = 24,
        INLINED_AT = 25, LOCAL_VARIABLE = 26, DECLARE = 28, VALUE = 29, OPERATION = 30, EXPRESSION = 31, IMPORT = 34,
        SOURCE = 35, DEFINITION = 101, SOURCE_CONTINUED = 102, LINE = 103, NO_LINE = 104, ENTRY_POINT = 107,
        SUBRANGE = 110, MODULE = 200
    }
}

#[derive(Default)]
pub(super) struct Debug {
    units: Vec<Md>,
    /// By their paths.
    files: FxHashMap<Str, Md>,
    /// By the ids of their functions.
    subprograms: FxHashMap<Id, Md>,
    /// The function that each local scope is in.
    owners: FxHashMap<Md, Md>,
    /// What the units and the functions list, which is known only at the end.
    lists: Vec<(Md, Field, Md)>,
    code: code::Position,
}

/// One debug instruction. Its operands are those after its number.
#[derive(Clone, Copy)]
struct Description<'a> {
    instruction: Instruction<'a>,
    set: Set,
    number: u32,
}

impl Description<'_> {
    fn operand(self, position: usize) -> Option<u32> {
        self.instruction.operands.get(position).copied()
    }

    fn len(self) -> usize {
        self.instruction.operands.len()
    }
}

/// LLVM's flags for those of the sets.
fn flags_of(bits: u64) -> u64 {
    let meanings = [
        (0x10, flag::FWD_DECL),
        (0x20, flag::ARTIFICIAL),
        (0x40, flag::EXPLICIT),
        (0x80, flag::PROTOTYPED),
        (0x100, flag::OBJECT_POINTER),
        (0x200, flag::STATIC_MEMBER),
        (0x4000, flag::ENUM_CLASS),
        (0x8000, flag::PASS_BY_VALUE),
    ];
    // LLVM has private and protected the other way round.
    let access = [0, 2, 1, 3][bits as usize & 3];
    meanings.iter().filter(|meaning| bits & meaning.0 != 0).fold(access, |all, meaning| all | meaning.1)
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn description(&self, instruction: Instruction<'a>) -> Result<Option<Description<'a>>> {
        if !matches!(instruction.op, Spirv::ExtInst | Spirv::ExtInstWithForwardRefsKHR) {
            return Ok(None);
        }
        self.description_in(instruction, self.index.set_of(instruction)?)
    }

    #[inline(always)]
    fn description_in(&self, mut instruction: Instruction<'a>, set: Set) -> Result<Option<Description<'a>>> {
        match set {
            Set::OpenClDebug | Set::Debug100 | Set::Debug200 => {
                let number = instruction.operands[1];
                instruction.operands = instruction.from(2);
                Ok(Some(Description { instruction, set, number }))
            }
            Set::Library | Set::AuxiliaryData | Set::NonSemantic => Ok(None),
            Set::Unknown => self.refuse_set(instruction.operands[0]).map(|()| None),
        }
    }

    #[cold]
    fn refuse_set(&self, set: Id) -> Result<()> {
        let name = self.index.definition(set)?.string(0)?;
        let name = String::from_utf8_lossy(&name);
        Err(Error::unsupported(format!("the instructions of `{}` are not supported", name.escape_debug())))
    }

    /// The description that an operand names.
    fn described(&self, owner: Description, position: usize) -> Result<Option<Description<'a>>> {
        owner.operand(position).map_or(Ok(None), |id| self.description(self.index.definition(id)?))
    }

    /// The node that an operand names, if it is of a kind that `fits`.
    #[inline(always)]
    fn node(&self, owner: Description, position: usize, fits: impl Fn(Kind) -> bool) -> Result<Md> {
        let Some(id) = owner.operand(position) else { return Ok(Md::NULL) };
        match self.entities[id] {
            Entity::Node(node) if self.module.metadata.kind(node).is_some_and(fits) => Ok(node),
            _ => self.index.position(id).map(|_| Md::NULL),
        }
    }

    /// The number that an operand names. `None` for `DebugInfoNone`, or anything else.
    #[inline(always)]
    fn constant_operand(&self, owner: Description, position: usize) -> Result<Option<u64>> {
        let Some(id) = owner.operand(position) else { return Ok(None) };
        match self.entities[id] {
            Entity::Word(word) => Ok(Some(word.into())),
            Entity::Value(value) => Ok(self.module.as_u64(value)),
            _ => self.index.position(id).map(|_| None),
        }
    }

    /// An operand that is a literal in one set and a constant in the others. All have 0 for what is not known.
    #[inline(always)]
    fn number_operand(&self, owner: Description, position: usize) -> Result<u64> {
        let number = match owner.set {
            Set::OpenClDebug => owner.operand(position).map(u64::from),
            _ => self.constant_operand(owner, position)?,
        };
        Ok(number.unwrap_or_default())
    }

    /// A number as a field, which is left out if it is 0.
    fn int_field(&mut self, number: u64) -> Md {
        if number == 0 { Md::NULL } else { self.module.metadata.int(number) }
    }

    fn number_field(&mut self, owner: Description, position: usize) -> Result<Md> {
        self.number_operand(owner, position).map(|number| self.int_field(number & u64::from(u32::MAX)))
    }

    fn size_field(&mut self, owner: Description, position: usize) -> Result<Md> {
        Ok(self.constant_operand(owner, position)?.map_or(Md::NULL, |number| self.int_field(number)))
    }

    fn string_field(&mut self, owner: Description, position: usize) -> Result<Md> {
        let Some(id) = owner.operand(position) else { return Ok(Md::NULL) };
        let text = self.index.has_opcode(self.index.position(id)?, Spirv::String).then(|| self.text(id)).transpose()?;
        Ok(text.filter(|text| !text.is_empty()).map_or(Md::NULL, Md::string))
    }

    #[inline]
    fn set_fields(&mut self, node: Md, fields: &[(Field, Md)]) {
        fields.iter().for_each(|&(field, value)| self.module.metadata.set(node, field, value));
    }

    /// Sets the file and the line from the operands at `source`, and the name from the first.
    fn set_place(&mut self, node: Md, owner: Description, source: usize) -> Result<()> {
        let file = self.node(owner, source, |kind| kind == Kind::File)?;
        // LLVM allows no line without a file.
        let line = if file.is_null() { Md::NULL } else { self.number_field(owner, source + 1)? };
        let name = if source == 0 { Md::NULL } else { self.string_field(owner, 0)? };
        self.set_fields(node, &[(Field::Name, name), (Field::File, file), (Field::Line, line)]);
        Ok(())
    }

    pub(super) fn read_debug_info(&mut self) -> Result<()> {
        let index = self.index;
        let mut all = Vec::with_capacity(index.extended.len());
        for instruction in index.all(&index.extended) {
            all.extend(instruction.locate(self.description(instruction))?);
        }
        self.read_sources(&all)?;
        self.read_descriptions(&all)?;
        let mut lists = std::mem::take(&mut self.debug.lists);
        lists.sort_by_key(|entry| (entry.0, entry.1 as u8));
        for list in lists.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let elements: Vec<Md> = list.iter().map(|entry| entry.2).collect();
            let elements = self.module.metadata.tuple(&elements);
            self.module.metadata.set(list[0].0, list[0].1, elements);
        }
        Ok(())
    }

    fn read_descriptions(&mut self, all: &[Description<'a>]) -> Result<()> {
        for &each in all.iter().filter(|each| each.number != number::SOURCE) {
            let node = each.instruction.locate(self.empty_node(each))?;
            self.entities[each.instruction.id] = Entity::Node(node);
        }
        // An instance of a template stands for its type or function.
        for &each in all.iter().filter(|each| each.number == number::TEMPLATE) {
            self.entities[each.instruction.id] = Entity::Node(each.instruction.locate(self.node(each, 0, |_| true))?);
        }
        self.fill_nodes(all, Self::fill_scope)?;
        self.fill_nodes(all, Self::fill_type)?;
        self.fill_nodes(all, Self::finish_type)?;
        self.fill_nodes(all, Self::fill_variable)
    }

    fn fill_nodes(
        &mut self,
        all: &[Description<'a>],
        fill: impl Fn(&mut Self, Description<'a>, Md) -> Result<()>,
    ) -> Result<()> {
        for &each in all {
            if let Entity::Node(node) = self.entities[each.instruction.id] {
                each.instruction.locate(fill(self, each, node))?;
            }
        }
        Ok(())
    }

    fn empty_node(&mut self, each: Description<'a>) -> Result<Md> {
        use number::*;
        let (kind, is_distinct) = match each.number {
            EXPRESSION => return self.expression(each),
            UNIT => (Kind::CompileUnit, true),
            // One without a name and a size stands for `void`.
            BASIC if self.string_field(each, 0)?.is_null() && self.size_field(each, 1)?.is_null() => {
                return Ok(Md::NULL);
            }
            BASIC => (Kind::BasicType, false),
            POINTER | QUALIFIER | TYPEDEF | MEMBER | INHERITANCE | POINTER_TO_MEMBER => (Kind::DerivedType, false),
            ARRAY | VECTOR | ENUM => (Kind::CompositeType, false),
            COMPOSITE => (Kind::CompositeType, true),
            SIGNATURE => (Kind::SubroutineType, false),
            SUBRANGE => (Kind::Subrange, false),
            TEMPLATE_PARAMETER if self.described(each, 2)?.is_some() => (Kind::TemplateTypeParameter, false),
            TEMPLATE_PARAMETER => (Kind::TemplateValueParameter, false),
            GLOBAL_VARIABLE => (Kind::GlobalVariable, true),
            DECLARATION => (Kind::Subprogram, false),
            FUNCTION => (Kind::Subprogram, true),
            BLOCK if each.len() == 4 && self.is_local_scope(each, 3)? => (Kind::LexicalBlock, true),
            BLOCK | MODULE => (Kind::Namespace, false),
            DISCRIMINATOR if self.is_local_scope(each, 2)? => (Kind::LexicalBlockFile, false),
            INLINED_AT => (Kind::Location, true),
            // Two copies of a macro make variables with equal fields, which LLVM would take for one.
            LOCAL_VARIABLE => (Kind::LocalVariable, true),
            IMPORT => (Kind::ImportedEntity, false),
            _ => return Ok(Md::NULL),
        };
        let node = self.module.metadata.build(kind, is_distinct, &[]);
        if kind == Kind::CompileUnit {
            self.add_unit(node);
        }
        Ok(node)
    }

    fn is_local_scope(&self, owner: Description, position: usize) -> Result<bool> {
        let parent = self.described(owner, position)?;
        Ok(parent.is_some_and(|it| {
            matches!(it.number, number::FUNCTION | number::DISCRIMINATOR | number::TEMPLATE)
                || (it.number == number::BLOCK && it.len() == 4)
        }))
    }
}
