//! The words of a module, cut into instructions.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::{LazyLock, OnceLock};

use rspirv::grammar::{self, INSTRUCTION_TABLE, OperandKind};
use smallvec::SmallVec;
use spirv::{MAGIC_NUMBER, Op as Spirv};
use throughline_ir::{Error, Result, limits};

pub(super) type Id = u32;
type Syntax = grammar::BaseInstruction<'static, Spirv>;

pub(super) const HEADER_WORDS: usize = 5;

pub(crate) fn is_spirv(input: &[u8]) -> bool {
    input.starts_with(&MAGIC_NUMBER.to_le_bytes()) || input.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

#[cold]
pub(super) fn damaged(what: impl Display) -> Error {
    Error::invalid(format!("the SPIR-V is damaged: {what}"))
}

/// Gives an error the offset of a word, unless it has one.
#[cold]
pub(super) fn at_word(mut error: Error, position: usize) -> Error {
    error.0.span.get_or_insert(4 * position..4 * position);
    error
}

/// The words of a module in either byte order. It has a header, of a version that is known.
pub(crate) fn words_of(input: &[u8]) -> Result<Cow<'_, [u32]>> {
    if input.len() > limits::INPUT_BYTES {
        return Err(Error::limit(format!("the input is larger than the limit of {} MiB", limits::INPUT_BYTES >> 20)));
    } else if !is_spirv(input) {
        return Err(Error::invalid("this is not a SPIR-V binary"));
    }
    let (words, rest) = input.as_chunks::<4>();
    if words.len() < HEADER_WORDS || !rest.is_empty() {
        return Err(at_word(damaged("it is cut short"), words.len()));
    }
    let words: Cow<[u32]> = match bytemuck::try_cast_slice(input) {
        Ok(native @ [MAGIC_NUMBER, ..]) => native.into(),
        _ if words[0] == MAGIC_NUMBER.to_le_bytes() => words.iter().copied().map(u32::from_le_bytes).collect(),
        _ => words.iter().copied().map(u32::from_be_bytes).collect(),
    };
    match words[1].to_be_bytes() {
        [0, 1, 0..=6, 0] => Ok(words),
        [_, major, minor, _] => Err(at_word(Error::unsupported(format!("SPIR-V {major}.{minor} is not supported")), 1)),
    }
}

/// The part of an instruction's grammar that every sweep needs.
#[derive(Clone, Copy)]
struct Shape {
    op: Spirv,
    has_type: bool,
    has_result: bool,
}

/// The grammar by opcode, since its own table is searched from the start.
struct Grammar {
    /// SPIR-V's own opcodes have few gaps, and the vendors' have many.
    core: [Option<&'static Syntax>; 512],
    core_shapes: [Option<Shape>; 512],
    of_vendors: OnceLock<Vec<&'static Syntax>>,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let mut core = [None; 512];
    for syntax in INSTRUCTION_TABLE.iter() {
        core.get_mut(syntax.opcode as usize).into_iter().for_each(|place| _ = place.get_or_insert(syntax));
    }
    Grammar { core, core_shapes: core.map(|syntax| syntax.map(Shape::new)), of_vendors: OnceLock::new() }
});

fn syntax_of(opcode: u32) -> Option<&'static Syntax> {
    GRAMMAR.core.get(opcode as usize).copied().unwrap_or_else(|| {
        let all = GRAMMAR.of_vendors.get_or_init(|| {
            let mut all: Vec<_> = INSTRUCTION_TABLE.iter().collect();
            all.sort_by_key(|syntax| syntax.opcode as u32);
            all
        });
        let found = all.get(all.partition_point(|syntax| (syntax.opcode as u32) < opcode));
        found.copied().filter(|found| found.opcode as u32 == opcode)
    })
}

impl Shape {
    fn new(syntax: &'static Syntax) -> Self {
        let has = |kind| syntax.operands.iter().take(2).any(|operand| operand.kind == kind);
        Self { op: syntax.opcode, has_type: has(OperandKind::IdResultType), has_result: has(OperandKind::IdResult) }
    }

    #[inline(always)]
    fn of(opcode: u32) -> Option<Self> {
        match GRAMMAR.core_shapes.get(opcode as usize) {
            Some(&shape) => shape,
            None => syntax_of(opcode).map(Self::new),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub op: Spirv,
    /// The position of its first word.
    pub at: u32,
    /// Its result's type and id, or 0 if it has none.
    pub ty: Id,
    pub id: Id,
    pub operands: &'a [u32],
}

fn unknown(opcode: u32) -> Error {
    Error::unsupported(format!("the instruction with the opcode {opcode} is not supported"))
}

/// Why there is no instruction at a word.
#[cold]
fn fault_at(words: &[u32], at: usize) -> Error {
    let [len, opcode] = [words[at] >> 16, words[at] & 0xFFFF];
    let fault = match Shape::of(opcode) {
        _ if len == 0 || at + len as usize > words.len() => damaged("an instruction has an impossible length"),
        Some(_) => damaged("an instruction lacks its result"),
        None => unknown(opcode),
    };
    at_word(fault, at)
}

impl<'a> Instruction<'a> {
    #[inline(always)]
    pub fn at(words: &'a [u32], at: usize) -> Option<Self> {
        let first = *words.get(at)?;
        let rest = words.get(at + 1..at + (first >> 16) as usize)?;
        // With debug info, most are these.
        if let (true, &[ty @ 1..=u32::MAX, id @ 1..=u32::MAX, ref operands @ ..]) =
            (first & 0xFFFF == Spirv::ExtInst as u32, rest)
        {
            return Some(Self { op: Spirv::ExtInst, at: at as u32, ty, id, operands });
        }
        let Shape { op, has_type, has_result } = Shape::of(first & 0xFFFF)?;
        // No instruction has a type without a result.
        let (ty, id, operands) = match (has_type, has_result, rest) {
            (_, false, operands) => (0, 0, operands),
            (true, _, &[ty @ 1..=u32::MAX, id @ 1..=u32::MAX, ref operands @ ..]) => (ty, id, operands),
            (false, _, &[id @ 1..=u32::MAX, ref operands @ ..]) => (0, id, operands),
            _ => return None,
        };
        Some(Self { op, at: at as u32, ty, id, operands })
    }

    /// The same result, by another operation. `OpSpecConstantOp` holds one so.
    pub fn restated(self, opcode: u32, operands: &'a [u32]) -> Result<Self> {
        let Shape { op, .. } = Shape::of(opcode).ok_or_else(|| unknown(opcode))?;
        Ok(Self { op, operands, ..self })
    }

    fn syntax(self) -> &'static Syntax {
        syntax_of(self.op as u32).expect("its opcode came from the grammar")
    }

    /// Without its `Op`.
    pub fn name(self) -> &'static str {
        self.syntax().opname
    }

    /// What the grammar says of the operands after the result.
    pub fn inputs(self) -> impl Iterator<Item = &'static grammar::LogicalOperand> {
        self.syntax().operands.iter().filter(|it| !matches!(it.kind, OperandKind::IdResultType | OperandKind::IdResult))
    }

    /// The position of the word after it.
    pub fn end(self) -> usize {
        self.at as usize + 1 + usize::from(self.ty != 0) + usize::from(self.id != 0) + self.operands.len()
    }

    #[cold]
    pub fn too_short(self) -> Error {
        damaged(format!("`Op{}` has too few operands", self.name()))
    }

    /// The error for operands or a result of the wrong type.
    #[cold]
    pub fn misfit(self) -> Error {
        damaged(format!("`Op{}` has types that do not fit it", self.name()))
    }

    #[inline]
    pub fn get(self, position: usize) -> Result<u32> {
        self.operands.get(position).copied().ok_or_else(|| self.too_short())
    }

    #[inline]
    pub fn first<const COUNT: usize>(self) -> Result<[u32; COUNT]> {
        self.operands.first_chunk().copied().ok_or_else(|| self.too_short())
    }

    /// The operands from one on, if there are any.
    #[inline]
    pub fn from(self, position: usize) -> &'a [u32] {
        self.operands.get(position..).unwrap_or_default()
    }

    /// The string that starts at an operand. It takes `len / 4 + 1` words.
    pub fn string(self, position: usize) -> Result<SmallVec<[u8; 64]>> {
        let words = self.from(position);
        let last = words.iter().position(|word| word.to_le_bytes().contains(&0));
        let last = last.ok_or_else(|| damaged("a string has no end"))?;
        let mut bytes = SmallVec::from_elem(0, 4 * (last + 1));
        bytes.as_chunks_mut().0.iter_mut().zip(words).for_each(|(four, word)| *four = word.to_le_bytes());
        bytes.truncate(4 * last + words[last].to_le_bytes().iter().take_while(|&&byte| byte != 0).count());
        Ok(bytes)
    }

    /// Blames this instruction for an error that blames no other.
    #[inline]
    pub fn locate<T>(self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| at_word(error, self.at as usize))
    }
}

/// The instructions from the word `start` on. The first error ends them.
pub(super) fn instructions(words: &[u32], mut start: usize) -> impl Iterator<Item = Result<Instruction<'_>>> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let at = start;
            let first = *words.get(at)?;
            let Some(next) = Instruction::at(words, at) else {
                start = words.len();
                return Some(Err(fault_at(words, at)));
            };
            start += (first >> 16) as usize;
            Some(Ok(next))
        },
    )
}
