//! Reads the Khronos translator's text format, which has the binary's words in order.
//!
//! Each instruction has a line of its own. The count that starts it is often wrong in files that people have
//! edited, and the line's end says the same, so it is counted anew.

use rspirv::grammar as tables;
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, LinkageType, MAGIC_NUMBER, Op};
use throughline_ir::{Error, Result};

use super::HEADER_WORDS;
use crate::source::builtins::core_instruction;

/// The lines that hold something, without their comments.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| line.first().is_some_and(|&first| first != b';'))
}

pub(crate) fn is_translator_text(input: &[u8]) -> bool {
    lines(input).next().is_some_and(|line| line.starts_with(MAGIC_NUMBER.to_string().as_bytes()))
}

/// The binary that the text stands for. Whether that makes sense is not checked.
pub(crate) fn from_translator_text(input: &[u8]) -> Result<Vec<u8>> {
    let mut parser = Parser::default();
    for line in lines(input) {
        let start = line.as_ptr().addr() - input.as_ptr().addr();
        parser.line(line).map_err(|error| error.with_span(start..start + line.len()))?;
    }
    Ok(parser.words.iter().flat_map(|word| word.to_le_bytes()).collect())
}

#[derive(Default)]
struct Parser<'a> {
    words: Vec<u32>,
    opcodes: FxHashMap<&'a str, Option<Op>>,
}

impl<'a> Parser<'a> {
    fn line(&mut self, mut rest: &'a [u8]) -> Result<()> {
        if self.words.len() < HEADER_WORDS {
            return self.operands(Op::Nop, rest);
        }
        let count = token(&mut rest);
        let name = token(&mut rest);
        match number(count) {
            None => return Err(Error::invalid("an instruction starts with its count of words")),
            // The translator leaves such an instruction out of the binary.
            Some(0) => return Ok(()),
            Some(_) => {}
        }
        let op = *self.opcodes.entry(name).or_insert_with(|| core_instruction(name));
        let op = op.ok_or_else(|| Error::unsupported(format!("the instruction `{name}` is not supported")))?;
        let start = self.words.len();
        self.words.push(op as u32);
        self.operands(op, rest)?;
        let count = u16::try_from(self.words.len() - start);
        self.words[start] |= u32::from(count.map_err(|_| Error::limit("an instruction has over 65,535 words"))?) << 16;
        Ok(())
    }

    fn operands(&mut self, op: Op, mut rest: &[u8]) -> Result<()> {
        loop {
            rest = rest.trim_ascii_start();
            match rest {
                [] | [b';', ..] => return Ok(()),
                [b'"', string @ ..] => rest = self.string(string)?,
                _ => {
                    let text = token(&mut rest);
                    let word = number(text).or_else(|| named(op, text));
                    self.words.push(word.ok_or_else(|| Error::invalid(format!("`{text}` is no operand of `{op:?}`")))?);
                }
            }
        }
    }

    /// Takes a string after its first quote, and gives what follows its last.
    fn string<'t>(&mut self, mut rest: &'t [u8]) -> Result<&'t [u8]> {
        let mut bytes = Vec::new();
        loop {
            match rest {
                [] => return Err(Error::invalid("this string has no end")),
                [b'"', after @ ..] => {
                    bytes.resize((bytes.len() / 4 + 1) * 4, 0);
                    self.words.extend(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
                    return Ok(after);
                }
                [b'\\', byte @ b'"', after @ ..] | [byte, after @ ..] => {
                    bytes.push(*byte);
                    rest = after;
                }
            }
        }
    }
}

fn token<'t>(rest: &mut &'t [u8]) -> &'t str {
    let text = rest.trim_ascii_start();
    let token;
    (token, *rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    str::from_utf8(token).unwrap_or("\u{FFFD}")
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().or_else(|| text.parse().ok().map(i32::cast_unsigned))
}

/// The few kinds of literal that the format writes by name. The sets of debug info agree on their numbers.
fn named(op: Op, name: &str) -> Option<u32> {
    match op {
        Op::Capability => name.parse::<Capability>().ok().map(|it| it as u32),
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
            let library = tables::OPENCL_STD_100_INSTRUCTION_TABLE.iter().map(|it| (it.opname, it.opcode.into()));
            let opencl = tables::OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE.iter().map(|it| (it.opname, it.opcode.into()));
            let shader = tables::NONSEMANTIC_SHADER_DEBUGINFO_100_INSTRUCTION_TABLE.iter();
            let mut all = library.chain(opencl).chain(shader.map(|it| (it.opname, it.opcode.into())));
            all.find(|&(known, _)| known == name).map(|(_, number)| number)
        }
        _ => {
            let decoration = name.parse::<Decoration>().ok().map(|it| it as u32);
            decoration.or_else(|| name.parse::<LinkageType>().ok().map(|it| it as u32))
        }
    }
}
