//! SPIR-V code that appends words to a log. An OpenCL kernel prints them, and a shader puts them in a buffer.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use spirv::{Capability, Decoration, Op, Scope, StorageClass};

use crate::binary::{Binary, Instruction, to_words};
use crate::driver::Argument;
use crate::targets::{Target, buffers};
use crate::vulkan::{self, LOG_BINDING};

const PRINTF: u32 = 184;
const LOG_BYTES: usize = 1 << 22;

/// Runs an instrumented module, and returns its log.
pub fn run(target: Target, module: &Path) -> Result<Vec<u32>> {
    if target != Target::OpenCl {
        let mut arguments = [&buffers()[..], &[Argument::Log(vec![0; LOG_BYTES])]].concat();
        vulkan::launch(module, "test", 1, &mut arguments)?;
        let Some(Argument::Log(log)) = arguments.last() else { bail!("the log is the last argument") };
        // The first word counts the others.
        let words = to_words(log);
        return Ok(words.get(1..=words[0] as usize).context("the log is full")?.to_vec());
    }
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
    /// The format string, or the buffer.
    variable: u32,
    is_shader: bool,
    /// How many words the code logs so far.
    logged: usize,
}

impl Logger {
    pub fn new(original: Binary, target: Target) -> Self {
        let mut binary = original.clone();
        binary.instructions.truncate(original.code_start());
        binary.instructions.retain(|each| !original.is_debug(each));
        let types = original.instructions.iter().filter(|each| format!("{:?}", each.op).starts_with("Type"));
        let types: HashMap<u32, Instruction> = types.map(|ty| (ty.operands[0], ty.clone())).collect();
        let values = original.instructions.iter().filter(|each| each.op >= Op::ConstantTrue || each.op == Op::ExtInst);
        let values = values
            .filter(|each| each.operands.len() > 1 && types.contains_key(&each.operands[0]) && each.op != Op::Decorate);
        let type_of = values.map(|value| (value.operands[1], value.operands[0])).collect();
        let mut logger = Self {
            binary,
            code: Vec::new(),
            types,
            type_of,
            library: 0,
            variable: 0,
            is_shader: target != Target::OpenCl,
            logged: 0,
        };
        if logger.is_shader {
            logger.declare_buffer()
        } else {
            logger.declare_printing()
        }
        if logger.binary.header[1] >= 0x1_0400 {
            let entries = logger.binary.instructions.iter_mut().filter(|each| each.op == Op::EntryPoint);
            entries.for_each(|entry| entry.operands.push(logger.variable));
        }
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
        let byte = self.int_type(8);
        let length = self.word(5);
        let space = StorageClass::UniformConstant as u32;
        let characters = b"#%u\n\0".map(|character| self.declare(Op::Constant, byte, &[character.into()]));
        let text = self.ty(Op::TypeArray, &[byte, length]);
        let content = self.declare(Op::ConstantComposite, text, &characters);
        let pointer = self.ty(Op::TypePointer, &[space, text]);
        self.variable = self.declare(Op::Variable, pointer, &[space, content]);
    }

    fn declare_buffer(&mut self) {
        let first_type =
            self.binary.instructions.iter().position(|each| (Op::TypeVoid..=Op::TypeFunction).contains(&each.op));
        let word = self.int_type(32);
        let class = StorageClass::StorageBuffer as u32;
        let [array, block] = [self.binary.new_id(), self.binary.new_id()];
        self.binary.instructions.extend([
            Instruction::new(Op::TypeRuntimeArray, &[array, word]),
            Instruction::new(Op::TypeStruct, &[block, array]),
        ]);
        let pointer = self.ty(Op::TypePointer, &[class, block]);
        self.variable = self.declare(Op::Variable, pointer, &[class]);
        let decorations = [
            Instruction::new(Op::Decorate, &[array, Decoration::ArrayStride as u32, 4]),
            Instruction::new(Op::Decorate, &[block, Decoration::Block as u32]),
            Instruction::new(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]),
            Instruction::new(Op::Decorate, &[self.variable, Decoration::DescriptorSet as u32, 0]),
            Instruction::new(Op::Decorate, &[self.variable, Decoration::Binding as u32, LOG_BINDING]),
        ];
        let position = first_type.unwrap_or_default();
        self.binary.instructions.splice(position..position, decorations);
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
        self.logged += 1;
        if !self.is_shader {
            self.emit(Op::ExtInst, ty, &[self.library, PRINTF, self.variable, word]);
            return;
        }
        let pointer = self.ty(Op::TypePointer, &[StorageClass::StorageBuffer as u32, ty]);
        let [zero, one, scope] = [0, 1, Scope::Device as u32].map(|number| self.word(number));
        let count = self.emit(Op::AccessChain, pointer, &[self.variable, zero, zero]);
        let before = self.emit(Op::AtomicIAdd, ty, &[count, scope, zero, one]);
        let position = self.emit(Op::IAdd, ty, &[before, one]);
        let slot = self.emit(Op::AccessChain, pointer, &[self.variable, zero, position]);
        self.code.push(Instruction::new(Op::Store, &[slot, word]));
    }

    fn size_of(&self, ty: u32) -> usize {
        match (self.types[&ty].op, &self.types[&ty].operands[..]) {
            (Op::TypeBool, _) => 1,
            (Op::TypeInt | Op::TypeFloat, &[_, bits, ..]) => bits as usize / 8,
            (Op::TypePointer, _) if !self.is_shader => 8,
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
        let ty = self.types[&self.type_of[&value]].clone();
        let word = self.int_type(32);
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

    /// Logs each scalar in a value, until the code logs `end` words in all.
    fn log_members(&mut self, value: u32, end: usize) {
        let ty = self.types[&self.type_of[&value]].clone();
        let members = match (ty.op, &ty.operands[1..]) {
            (Op::TypeStruct, members) => members.to_vec(),
            (Op::TypeVector, &[lane, lanes]) => vec![lane; lanes as usize],
            (Op::TypeArray, &[element, length]) => {
                let length = self
                    .binary
                    .all(Op::Constant)
                    .find(|constant| constant[1] == length)
                    .map_or(0, |constant| constant[2]);
                vec![element; length as usize]
            }
            _ if self.logged + self.size_of(ty.operands[0]).div_ceil(4) <= end => return self.log_value(value),
            _ => return,
        };
        for (member, index) in members.into_iter().zip(0..) {
            let member = self.emit(Op::CompositeExtract, member, &[value, index]);
            self.log_members(member, end);
        }
    }

    /// Logs `bytes` bytes from `address` on, as whole words.
    pub fn log_memory(&mut self, address: u32, bytes: usize) {
        if self.is_shader {
            // A shader cannot cast a pointer, so this goes by the variable's own type.
            let end = self.logged + bytes.div_ceil(4);
            let held = self.types[&self.type_of[&address]].operands[2];
            let whole = self.emit(Op::Load, held, &[address]);
            let zero = self.word(0);
            self.log_members(whole, end);
            return (self.logged..end).for_each(|_| self.log_word(zero));
        }
        let class = self.types[&self.type_of[&address]].operands[1];
        let word = self.int_type(32);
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
