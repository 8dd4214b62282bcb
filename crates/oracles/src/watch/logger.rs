//! SPIR-V code that appends words to a log. A kernel prints them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use spirv::{Capability, Op, StorageClass};

use crate::binary::{Binary, Instruction, to_words};
use crate::targets::Target;

const PRINTF: u32 = 184;

/// Runs an instrumented module, and returns its log.
pub fn run(target: Target, module: &Path) -> Result<Vec<u32>> {
    Ok(target.launch(module, 1)?.printed.lines().filter_map(|line| line.strip_prefix('#')?.parse().ok()).collect())
}

pub struct Logger {
    /// What comes before the functions, without debug info.
    binary: Binary,
    pub code: Vec<Instruction>,
    /// The declaration of each type, and the type of each value.
    types: HashMap<u32, Instruction>,
    type_of: HashMap<u32, u32>,
    library: u32,
    format: u32,
}

impl Logger {
    pub fn new(original: Binary, _: Target) -> Self {
        let mut binary = original.clone();
        binary.instructions.truncate(original.code_start());
        binary.instructions.retain(|each| !original.is_debug(each));
        let types = original.instructions.iter().filter(|each| format!("{:?}", each.op).starts_with("Type"));
        let types: HashMap<u32, Instruction> = types.map(|ty| (ty.operands[0], ty.clone())).collect();
        let values = original.instructions.iter().filter(|each| each.op >= Op::ConstantTrue || each.op == Op::ExtInst);
        let values = values
            .filter(|each| each.operands.len() > 1 && types.contains_key(&each.operands[0]) && each.op != Op::Decorate);
        let type_of = values.map(|value| (value.operands[1], value.operands[0])).collect();
        let mut logger = Self { binary, code: Vec::new(), types, type_of, library: 0, format: 0 };
        logger.declare_printing();
        logger
    }

    fn declare_printing(&mut self) {
        self.library = self.binary.new_id();
        let import = [&[self.library], &to_words(b"OpenCL.std\0\0")[..]].concat();
        let position = self.binary.instructions.iter().position(|each| each.op == Op::MemoryModel).unwrap_or(0);
        self.binary.instructions.insert(position, Instruction::new(Op::ExtInstImport, &import));
        for capability in [Capability::Int8, Capability::Int64] {
            self.binary.instructions.insert(0, Instruction::new(Op::Capability, &[capability as u32]));
        }
        let (byte, length, space) = (self.int_type(8), self.word(5), StorageClass::UniformConstant as u32);
        let characters = b"#%u\n\0".map(|character| self.declare(Op::Constant, byte, &[character.into()]));
        let text = self.ty(Op::TypeArray, &[byte, length]);
        let (content, pointer) =
            (self.declare(Op::ConstantComposite, text, &characters), self.ty(Op::TypePointer, &[space, text]));
        self.format = self.declare(Op::Variable, pointer, &[space, content]);
        if self.binary.header[1] >= 0x1_0400 {
            let entries = self.binary.instructions.iter_mut().filter(|each| each.op == Op::EntryPoint);
            entries.for_each(|entry| entry.operands.push(self.format));
        }
    }

    pub fn finish(mut self) -> Binary {
        self.binary.instructions.append(&mut self.code);
        self.binary
    }

    fn ty(&mut self, op: Op, operands: &[u32]) -> u32 {
        let known =
            self.types.values().find(|ty| ty.op == op && ty.operands[1..] == *operands).map(|ty| ty.operands[0]);
        known.unwrap_or_else(|| {
            let id = self.binary.new_id();
            self.types.insert(id, Instruction::new(op, &[&[id], operands].concat()));
            self.binary.instructions.push(self.types[&id].clone());
            id
        })
    }

    fn int_type(&mut self, bits: u32) -> u32 {
        self.ty(Op::TypeInt, &[bits, 0])
    }

    fn declare(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.binary.new_id();
        self.binary.instructions.push(Instruction::new(op, &[&[ty, id], operands].concat()));
        id
    }

    pub fn word(&mut self, value: u32) -> u32 {
        let ty = self.int_type(32);
        self.declare(Op::Constant, ty, &[value])
    }

    fn emit(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.binary.new_id();
        self.code.push(Instruction::new(op, &[&[ty, id], operands].concat()));
        self.type_of.insert(id, ty);
        id
    }

    pub fn log_word(&mut self, word: u32) {
        let ty = self.int_type(32);
        self.emit(Op::ExtInst, ty, &[self.library, PRINTF, self.format, word]);
    }

    fn size_of(&self, ty: u32) -> usize {
        match (self.types[&ty].op, &self.types[&ty].operands[..]) {
            (Op::TypeBool, _) => 1,
            (Op::TypeInt | Op::TypeFloat, &[_, bits, ..]) => bits as usize / 8,
            (Op::TypePointer, _) => 8,
            // Narrower lanes would not lie in the log as they do in memory.
            (Op::TypeVector, &[_, lane, lanes]) if self.size_of(lane) >= 4 => self.size_of(lane) * lanes as usize,
            _ => 0,
        }
    }

    /// The bytes that [`Self::log_value`] logs. 0 for a value that it cannot.
    pub fn size_of_value(&self, value: u32) -> usize {
        self.size_of(self.type_of[&value])
    }

    pub fn log_value(&mut self, value: u32) {
        let (ty, word) = (self.types[&self.type_of[&value]].clone(), self.int_type(32));
        let simpler = match (ty.op, &ty.operands[1..]) {
            (Op::TypeInt, [32, _]) => return self.log_word(value),
            (Op::TypeVector, &[lane, lanes]) => {
                return (0..lanes).for_each(|index| {
                    let lane = self.emit(Op::CompositeExtract, lane, &[value, index]);
                    self.log_value(lane);
                });
            }
            (Op::TypeBool, _) => {
                let operands = [value, self.word(1), self.word(0)];
                self.emit(Op::Select, word, &operands)
            }
            (Op::TypeInt | Op::TypeFloat, [64, ..]) => {
                let pair = self.ty(Op::TypeVector, &[word, 2]);
                self.emit(Op::Bitcast, pair, &[value])
            }
            (Op::TypeInt, _) => self.emit(Op::UConvert, word, &[value]),
            (op, operands) => {
                let (op, bits) =
                    if op == Op::TypePointer { (Op::ConvertPtrToU, 64) } else { (Op::Bitcast, operands[0]) };
                let integer = self.int_type(bits);
                self.emit(op, integer, &[value])
            }
        };
        self.log_value(simpler);
    }

    /// Logs `bytes` bytes from `address` on, as whole words.
    pub fn log_memory(&mut self, address: u32, bytes: usize) {
        let (class, word) = (self.types[&self.type_of[&address]].operands[1], self.int_type(32));
        let pointer = self.ty(Op::TypePointer, &[class, word]);
        let first = self.emit(Op::Bitcast, pointer, &[address]);
        for index in 0..bytes.div_ceil(4) as u32 {
            let index = self.word(index);
            let element = self.emit(Op::PtrAccessChain, pointer, &[first, index]);
            let loaded = self.emit(Op::Load, word, &[element]);
            self.log_word(loaded);
        }
    }
}
