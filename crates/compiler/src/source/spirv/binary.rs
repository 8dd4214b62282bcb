//! The words of a module, cut into instructions.

use std::fmt::Display;
use std::sync::LazyLock;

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
pub(crate) fn words_of(input: &[u8]) -> Result<Vec<u32>> {
    if input.len() > limits::INPUT_BYTES {
        return Err(Error::limit(format!("the input is larger than the limit of {} MiB", limits::INPUT_BYTES >> 20)));
    } else if !is_spirv(input) {
        return Err(Error::invalid("this is not a SPIR-V binary"));
    }
    let (words, rest) = input.as_chunks();
    if words.len() < HEADER_WORDS || !rest.is_empty() {
        return Err(at_word(damaged("it is cut short"), words.len()));
    }
    let words: Vec<u32> = match input.starts_with(&MAGIC_NUMBER.to_le_bytes()) {
        true => words.iter().copied().map(u32::from_le_bytes).collect(),
        false => words.iter().copied().map(u32::from_be_bytes).collect(),
    };
    match words[1].to_be_bytes() {
        [0, 1, 0..=6, 0] => Ok(words),
        [_, major, minor, _] => Err(at_word(Error::unsupported(format!("SPIR-V {major}.{minor} is not supported")), 1)),
    }
}

/// The grammar by opcode, since its own table is searched from the start.
static SYNTAX: LazyLock<Vec<Option<&'static Syntax>>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for entry in INSTRUCTION_TABLE.iter() {
        all.resize(all.len().max(entry.opcode as usize + 1), None);
        all[entry.opcode as usize].get_or_insert(entry);
    }
    all
});

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub op: Spirv,
    /// The position of its first word.
    pub at: u32,
    /// Its result's type and id, or 0 if it has none.
    pub ty: Id,
    pub id: Id,
    pub operands: &'a [u32],
    syntax: &'static Syntax,
}

#[inline]
fn syntax_of(opcode: u32) -> Result<&'static Syntax> {
    let known = SYNTAX.get(opcode as usize).copied().flatten();
    known.ok_or_else(|| Error::unsupported(format!("the instruction with the opcode {opcode} is not supported")))
}

impl<'a> Instruction<'a> {
    #[inline]
    pub fn at(words: &'a [u32], at: usize) -> Result<Self> {
        Self::decode(words, at).map_err(|error| at_word(error, at))
    }

    #[inline]
    fn decode(words: &'a [u32], at: usize) -> Result<Self> {
        let len = words[at] as usize >> 16;
        let mut operands =
            words.get(at + 1..at + len).ok_or_else(|| damaged("an instruction has an impossible length"))?;
        let syntax = syntax_of(words[at] & 0xFFFF)?;
        let mut results = [0; 2];
        for operand in syntax.operands.iter().take(2) {
            let position = match operand.kind {
                OperandKind::IdResultType => 0,
                OperandKind::IdResult => 1,
                _ => break,
            };
            let stated = operands.split_off_first().filter(|&&id| id != 0);
            results[position] = *stated.ok_or_else(|| damaged("an instruction lacks its result"))?;
        }
        Ok(Self { op: syntax.opcode, at: at as u32, ty: results[0], id: results[1], operands, syntax })
    }

    /// The same result, by another operation. `OpSpecConstantOp` holds one so.
    pub fn restated(self, opcode: u32, operands: &'a [u32]) -> Result<Self> {
        syntax_of(opcode).map(|syntax| Self { op: syntax.opcode, operands, syntax, ..self })
    }

    /// Without its `Op`.
    pub fn name(self) -> &'static str {
        self.syntax.opname
    }

    /// What the grammar says of the operands after the result.
    pub fn inputs(self) -> impl Iterator<Item = &'static grammar::LogicalOperand> {
        self.syntax.operands.iter().filter(|it| !matches!(it.kind, OperandKind::IdResultType | OperandKind::IdResult))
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
        let bytes: SmallVec<_> =
            words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        if bytes.len() == 4 * words.len() { Err(damaged("a string has no end")) } else { Ok(bytes) }
    }

    /// Blames this instruction for an error that blames no other.
    #[inline]
    pub fn locate<T>(self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| at_word(error, self.at as usize))
    }
}

/// The instructions from the word `start` on. The first error ends them.
pub(super) fn instructions(words: &[u32], mut start: usize) -> impl Iterator<Item = Result<Instruction<'_>>> {
    std::iter::from_fn(move || {
        let next = (start < words.len()).then(|| Instruction::at(words, start))?;
        start = next.as_ref().map_or(words.len(), |instruction| instruction.end());
        Some(next)
    })
}
