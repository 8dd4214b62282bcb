//! One sweep over a module finds where everything is, so that no later step depends on the order of its sections.

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Op as Spirv};
use throughline_ir::entity::Table;
use throughline_ir::{Error, Result, entity};

use super::binary::{HEADER_WORDS, Id, Instruction, damaged, instructions};

/// SPIR-V's universal limit. A larger module may have an id for each word.
const USUAL_BOUND: usize = 4_194_303;
/// The Khronos translator's number among the tools that write SPIR-V.
const TRANSLATOR: u32 = 6;
/// Each extended instruction searches them.
const MOST_SETS: usize = 64;

/// A set of extended instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Set {
    Library,
    /// `OpenCL.DebugInfo.100` and the sets before it, whose numbers are literals.
    OpenClDebug,
    /// `NonSemantic.Shader.DebugInfo.100`, and its version 200.
    Debug100,
    Debug200,
    AuxiliaryData,
    /// Any other whose name says that it has no meaning.
    NonSemantic,
    Unknown,
}

entity!(Noted);

/// What is said of an id. 0 stands for nothing.
#[derive(Clone, Copy, Default)]
struct Notes {
    /// The position of its `OpName`.
    name: u32,
    /// One more than the position in `Index::decorations` of its last decoration.
    decoration: u32,
}

#[derive(Default)]
pub(super) struct Index<'a> {
    pub words: &'a [u32],
    /// The position of each id's instruction, or 0.
    definitions: Vec<u32>,
    /// By id, and only as far as the last that has any notes. Most ids are those of lines, and have none.
    noted: Vec<Option<Noted>>,
    notes: Table<Noted, Notes>,
    /// Each with the link to the one before it on the same id.
    decorations: Vec<(u32, u32)>,
    sets: Vec<(Id, Set)>,
    /// What describes the module or its entry points.
    header: Vec<u32>,
    /// Types, constants and variables.
    pub globals: Vec<u32>,
    pub functions: Vec<u32>,
    /// The extended instructions outside of functions.
    pub extended: Vec<u32>,
    /// How often each function is called by name.
    pub calls: FxHashMap<Id, u32>,
}

impl<'a> Index<'a> {
    pub fn new(words: &'a [u32]) -> Result<Self> {
        let mut index = Self { words, ..Self::default() };
        // The header's bound is only a hint: some tools get it wrong.
        index.definitions = vec![0; words.len().min(words[3] as usize)];
        let mut next = HEADER_WORDS;
        while let Some(instruction) = instructions(words, next).next().transpose()? {
            instruction.locate(index.add(instruction))?;
            next = if instruction.op == Spirv::Function { index.add_body(instruction)? } else { instruction.end() };
        }
        for group in index.each(Spirv::GroupDecorate).collect::<Vec<_>>() {
            group.locate(index.apply_group(group))?;
        }
        Ok(index)
    }

    /// Makes sure that `definitions` has a place for the id.
    #[inline(always)]
    fn admit(&mut self, id: Id) -> Result<usize> {
        if id as usize >= self.definitions.len() {
            self.raise_bound(id as usize)?;
        }
        Ok(id as usize)
    }

    #[cold]
    fn raise_bound(&mut self, id: usize) -> Result<()> {
        if id > USUAL_BOUND.max(self.words.len()) {
            return Err(damaged(format!("the id {id} is out of bounds")));
        }
        self.definitions.resize(id + 1, 0);
        Ok(())
    }

    fn notes_mut(&mut self, id: Id) -> Result<&mut Notes> {
        let id = self.admit(id)?;
        self.noted.resize(self.noted.len().max(id + 1), None);
        let noted = *self.noted[id].get_or_insert_with(|| self.notes.push(Notes::default()));
        Ok(&mut self.notes[noted])
    }

    #[inline(always)]
    fn notes(&self, id: Id) -> Option<Notes> {
        self.noted.get(id as usize)?.map(|noted| self.notes[noted])
    }

    #[inline(always)]
    fn define(&mut self, Instruction { id, at, .. }: Instruction) -> Result<()> {
        if id != 0 {
            let place = self.admit(id)?;
            if std::mem::replace(&mut self.definitions[place], at) != 0 {
                return Err(defined_twice(id));
            }
        }
        Ok(())
    }

    /// Gives the position after the function's end.
    #[inline(never)]
    fn add_body(&mut self, function: Instruction) -> Result<usize> {
        for instruction in instructions(self.words, function.end()) {
            let instruction = instruction?;
            instruction.locate(self.define(instruction))?;
            match instruction.op {
                Spirv::Function => return instruction.locate(Err(damaged("a function starts inside another"))),
                Spirv::FunctionCall => *self.calls.entry(instruction.locate(instruction.get(0))?).or_default() += 1,
                Spirv::FunctionEnd => return Ok(instruction.end()),
                _ => {}
            }
        }
        function.locate(Err(damaged("a function has no end")))
    }

    /// An instruction outside of functions.
    #[inline(always)]
    fn add(&mut self, instruction: Instruction) -> Result<()> {
        use Spirv::*;
        let Instruction { op, at, id, .. } = instruction;
        self.define(instruction)?;
        match op {
            Function => self.functions.push(at),
            Name => self.notes_mut(instruction.get(0)?)?.name = at,
            Decorate | DecorateId | DecorateString => self.decorate(instruction.first::<2>()?[0], at)?,
            ExtInstImport if self.sets.len() < MOST_SETS => self.sets.push((id, set_named(&instruction.string(0)?))),
            ExtInstImport => {}
            ExtInst | ExtInstWithForwardRefsKHR => self.extended.push(at),
            Nop | Line | NoLine | MemberName | SourceContinued | DecorationGroup | TypeForwardPointer => {}
            // Each is read with the instruction that it goes on from.
            TypeStructContinuedINTEL | ConstantCompositeContinuedINTEL | SpecConstantCompositeContinuedINTEL => {}
            Capability | Extension | MemoryModel | EntryPoint | ExecutionMode | ExecutionModeId | String | Source
            | SourceExtension | ModuleProcessed | GroupDecorate | MemberDecorate | MemberDecorateString
            | GroupMemberDecorate => self.header.push(at),
            _ if id != 0 => self.globals.push(at),
            _ => return Err(damaged(format!("`Op{}` stands outside of a function", instruction.name()))),
        }
        Ok(())
    }

    fn decorate(&mut self, target: Id, at: u32) -> Result<()> {
        let link = self.decorations.len() as u32 + 1;
        let previous = std::mem::replace(&mut self.notes_mut(target)?.decoration, link);
        self.decorations.push((at, previous));
        Ok(())
    }

    fn apply_group(&mut self, instruction: Instruction) -> Result<()> {
        let members: Vec<u32> = self.decorations(instruction.get(0)?).map(|member| member.at).collect();
        for &target in instruction.from(1) {
            members.iter().try_for_each(|&at| self.decorate(target, at))?;
            if self.decorations.len() > 16 * self.words.len() {
                return Err(Error::limit("groups of decorations stand for more than 16 in each word of the module"));
            }
        }
        Ok(())
    }

    /// More than the highest id.
    pub fn bound(&self) -> usize {
        self.definitions.len()
    }

    pub fn is_from_translator(&self) -> bool {
        self.words[2] >> 16 == TRANSLATOR
    }

    #[inline(always)]
    pub fn at(&self, position: u32) -> Instruction<'a> {
        Instruction::at(self.words, position as usize).expect("the sweep has been over it")
    }

    pub fn all(&self, positions: &[u32]) -> impl Iterator<Item = Instruction<'a>> {
        positions.iter().map(|&position| self.at(position))
    }

    /// The instructions after this one.
    pub fn after(&self, instruction: Instruction) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let words = self.words;
        let mut start = instruction.end();
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let next = Instruction::at(words, start)?;
                start += (words[start] >> 16) as usize;
                Some(next)
            },
        )
    }

    /// Those in the header that have this opcode.
    pub fn each(&self, op: Spirv) -> impl Iterator<Item = Instruction<'a>> {
        self.header.iter().filter(move |&&at| self.has_opcode(at, op)).map(|&at| self.at(at))
    }

    #[inline]
    pub fn has_opcode(&self, position: u32, op: Spirv) -> bool {
        self.words[position as usize] & 0xFFFF == op as u32
    }

    pub fn first(&self, op: Spirv) -> Option<Instruction<'a>> {
        self.each(op).next()
    }

    pub fn has_capability(&self, wanted: Capability) -> bool {
        self.each(Spirv::Capability).any(|stated| stated.operands == [wanted as u32])
    }

    /// Where the instruction that defines an id starts.
    #[inline(always)]
    pub fn position(&self, id: Id) -> Result<u32> {
        self.definitions.get(id as usize).copied().filter(|&at| at != 0).ok_or_else(|| undefined(id))
    }

    #[inline]
    pub fn definition(&self, id: Id) -> Result<Instruction<'a>> {
        self.position(id).map(|position| self.at(position))
    }

    /// Where an id's `OpName` starts.
    #[inline(always)]
    pub fn name(&self, id: Id) -> Option<u32> {
        self.notes(id).map(|notes| notes.name).filter(|&at| at != 0)
    }

    /// From the last to the first. The operands of each are its kind, and then its own.
    #[inline]
    pub fn decorations(&self, id: Id) -> impl Iterator<Item = Instruction<'a>> {
        let linked = |link: u32| self.decorations.get((link as usize).wrapping_sub(1));
        let last = self.notes(id).and_then(|notes| linked(notes.decoration));
        std::iter::successors(last, move |entry| linked(entry.1)).map(|entry| {
            let mut decoration = self.at(entry.0);
            decoration.operands = decoration.from(1);
            decoration
        })
    }

    #[inline]
    pub fn is_decorated(&self, id: Id) -> bool {
        self.notes(id).is_some_and(|notes| notes.decoration != 0)
    }

    pub fn decoration(&self, id: Id, kind: Decoration) -> Option<Instruction<'a>> {
        self.decorations(id).find(|decoration| decoration.operands[0] == kind as u32)
    }

    /// The first operand of a decoration.
    pub fn decoration_word(&self, id: Id, kind: Decoration) -> Result<Option<u32>> {
        self.decoration(id, kind).map(|decoration| decoration.locate(decoration.get(1))).transpose()
    }

    /// The set that an extended instruction is of.
    #[inline(always)]
    pub fn set_of(&self, instruction: Instruction) -> Result<Set> {
        let [set, _] = instruction.first()?;
        let known = self.sets.iter().find(|import| import.0 == set);
        known.map(|import| import.1).ok_or_else(|| unknown_set(set))
    }
}

#[cold]
fn defined_twice(id: Id) -> Error {
    damaged(format!("%{id} is defined twice"))
}

#[cold]
fn undefined(id: Id) -> Error {
    damaged(format!("%{id} is not defined"))
}

#[cold]
fn unknown_set(id: Id) -> Error {
    damaged(format!("%{id} is not among the first {MOST_SETS} sets of instructions"))
}

fn set_named(name: &[u8]) -> Set {
    match name {
        b"OpenCL.std" => Set::Library,
        b"OpenCL.DebugInfo.100" | b"SPIRV.debug" => Set::OpenClDebug,
        b"NonSemantic.Shader.DebugInfo.100" => Set::Debug100,
        b"NonSemantic.Shader.DebugInfo.200" => Set::Debug200,
        b"NonSemantic.AuxData" => Set::AuxiliaryData,
        _ if name.starts_with(b"NonSemantic.") => Set::NonSemantic,
        _ => Set::Unknown,
    }
}
