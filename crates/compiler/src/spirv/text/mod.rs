//! SPIR-V as text: what `spirv-dis --raw-id` prints, the Khronos translator's own format, and a
//! listing for people.

mod decode;
mod numbers;
mod parse;

use std::fmt::Write;

pub(super) use self::decode::instructions;
use rustc_hash::FxHashMap;
use spirv::Op;

use self::decode::{Decoder, Instruction, Item};
pub(crate) use self::parse::{from_translator_text, is_translator_text};
use super::writer::Word;
use super::{Id, Writer};

const HEADER_WORDS: usize = 5;

fn numbers(words: &[Word]) -> Vec<u32> {
    words.iter().copied().map(u32::from_le_bytes).collect()
}

/// Writes an instruction without its result. `name` spells an id.
fn write_assembly(text: &mut String, instruction: &Instruction, name: impl Fn(Id) -> String) {
    text.push_str(instruction.name);
    for item in &instruction.items {
        let operand = match item {
            Item::Result(_) => continue,
            Item::Id(id) => name(*id),
            Item::String(string) => format!("\"{}\"", string.replace('\\', "\\\\").replace('"', "\\\"")),
            Item::Literal { text, .. } => text.clone(),
        };
        text.push(' ');
        text.push_str(&operand);
    }
}

/// A module that this crate wrote, as assembly.
pub(crate) fn assembly(binary: &[u8]) -> Vec<u8> {
    let words = numbers(binary.as_chunks().0);
    let minor = words[1] >> 8 & 0xFF;
    let bound = words[3];
    let mut text = format!("; SPIR-V\n; Version: 1.{minor}\n; Generator: Khronos; 0\n; Bound: {bound}\n; Schema: 0\n");
    let mut decoder = Decoder::default();
    for words in instructions(&words[HEADER_WORDS..]) {
        let instruction = decoder.learn(words);
        let result = instruction.result().map_or(String::new(), |id| format!("%{id} = "));
        let _ = write!(text, "{result:>15}Op");
        write_assembly(&mut text, &instruction, |id| format!("%{id}"));
        text.push('\n');
    }
    text.into_bytes()
}

/// The same in the format of `llvm-spirv -spirv-text`, which is the binary's words in order.
pub(crate) fn translator_text(binary: &[u8]) -> Vec<u8> {
    let words = numbers(binary.as_chunks().0);
    let mut text: String =
        words[..HEADER_WORDS].iter().map(|word| format!("{word} ")).chain(["\n".to_owned()]).collect();
    let mut decoder = Decoder::default();
    let mut has_left_globals = false;
    for words in instructions(&words[HEADER_WORDS..]) {
        let instruction = decoder.learn(words);
        let starts_debug_info = instruction.op == Op::ExtInst && !has_left_globals;
        has_left_globals |= matches!(instruction.op, Op::ExtInst | Op::Function);
        if starts_debug_info || matches!(instruction.op, Op::Function | Op::Label | Op::FunctionEnd) {
            text.push('\n');
        }
        let _ = write!(text, "{} {} ", words.len(), instruction.name);
        for item in &instruction.items {
            let _ = match item {
                Item::Result(id) | Item::Id(id) => write!(text, "{id} "),
                Item::String(string) => write!(text, "\"{}\" ", string.replace('"', "\\\"")),
                Item::Literal { text: name, is_always_named: true, .. } => write!(text, "{name} "),
                Item::Literal { words, .. } => words.iter().try_for_each(|word| write!(text, "{word} ")),
            };
        }
        text.push_str(if instruction.op == Op::FunctionEnd { "\n\n" } else { "\n" });
    }
    text.into_bytes()
}

/// Prints the code of a module that is still being written, with types and constants spelled out.
pub(super) struct Listing {
    decoder: Decoder,
    names: FxHashMap<Id, String>,
}

impl Listing {
    pub fn new(writer: &Writer) -> Self {
        let mut listing = Self { decoder: Decoder::with_imports(&writer.imports), names: FxHashMap::default() };
        let mut given_names = FxHashMap::default();
        for words in instructions(&numbers(&writer.names.words)) {
            if let [Item::Id(id), Item::String(name)] = &listing.decoder.decode(words).items[..] {
                given_names.insert(*id, name.clone());
            }
        }
        let sections = [&writer.globals, &writer.declarations, &writer.code].map(|section| numbers(&section.words));
        for words in sections.iter().flat_map(|section| instructions(section)) {
            let instruction = listing.decoder.learn(words);
            let Some(id) = instruction.result() else { continue };
            let is_global = instruction.op == Op::Variable && words[3] != spirv::StorageClass::Function as u32;
            let name = match given_names.get(&id) {
                Some(name) if is_global || instruction.op == Op::Function => Some(format!("@{name}")),
                Some(name) if instruction.op == Op::TypeStruct => Some(name.clone()),
                _ => listing.short_form(&instruction, words),
            };
            listing.names.extend(name.filter(|name| name.len() <= 60).map(|name| (id, name)));
        }
        listing
    }

    fn name(&self, id: Id) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| format!("%{id}"))
    }

    fn short_form(&self, instruction: &Instruction, words: &[u32]) -> Option<String> {
        Some(match (instruction.op, &words[2..], instruction.items.last()?) {
            (Op::TypeInt, &[bits, _], _) => format!("i{bits}"),
            (Op::TypeFloat, &[bits], _) => format!("f{bits}"),
            (Op::TypeVector, &[element, lanes], _) => format!("{}x{lanes}", self.name(element)),
            (Op::TypeArray, &[element, len], _) => format!("{}[{}]", self.name(element), self.name(len)),
            (Op::TypePointer, &[_, pointee], _) => format!("{}*", self.name(pointee)),
            (Op::Constant, _, Item::Literal { text, .. }) => text.clone(),
            (Op::ConstantComposite, &[_, ref members @ ..], _) if members.len() <= 16 => {
                format!("({})", members.iter().map(|&member| self.name(member)).collect::<Vec<_>>().join(","))
            }
            (Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull | Op::Undef, ..) => {
                instruction.name.trim_start_matches("Constant").to_lowercase()
            }
            (Op::TypeStruct, ..) => return None,
            _ => instruction.name.strip_prefix("Type")?.to_lowercase(),
        })
    }

    /// One line for each instruction in `words`.
    pub fn instructions(&self, words: &[Word]) -> Vec<String> {
        let line = |words: &[u32]| {
            let mut instruction = self.decoder.decode(words);
            if instruction.op == Op::ExtInst {
                // The set is plain from the instruction's name.
                instruction.items.remove(2);
            }
            let mut text = instruction.result().map_or(String::new(), |id| format!("%{id} = "));
            write_assembly(&mut text, &instruction, |id| self.name(id));
            text
        };
        instructions(&numbers(words)).map(line).collect()
    }
}
