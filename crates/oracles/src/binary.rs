//! A SPIR-V binary as a list of instructions, read without any help from the compiler under test.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use spirv::Op;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    pub operands: Vec<u32>,
}

impl Instruction {
    pub fn new(op: Op, operands: &[u32]) -> Self {
        Self { op, operands: operands.to_vec() }
    }
}

pub fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.chunks_exact(4).map(|word| u32::from_le_bytes([word[0], word[1], word[2], word[3]])).collect()
}

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The string that starts these operands.
pub fn string(words: &[u32]) -> String {
    String::from_utf8_lossy(to_bytes(words).split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

#[derive(Clone)]
pub struct Binary {
    pub header: Vec<u32>,
    pub instructions: Vec<Instruction>,
    /// The imported sets by their ids.
    pub imports: HashMap<u32, String>,
}

impl Binary {
    pub fn read(path: &Path) -> Result<Self> {
        let words = to_words(&std::fs::read(path)?);
        let (header, mut rest) = words.split_at_checked(5).context("the module has no header")?;
        let mut instructions = Vec::new();
        while let Some(&first) = rest.first() {
            let (own, after) =
                rest.split_at_checked((first as usize >> 16).max(1)).context("an instruction is cut short")?;
            instructions.push(Instruction::new(Op::from_u32(first & 0xFFFF).context("an unknown opcode")?, &own[1..]));
            rest = after;
        }
        let imports = instructions.iter().filter(|each| each.op == Op::ExtInstImport);
        let imports = imports.map(|import| (import.operands[0], string(&import.operands[1..]))).collect();
        Ok(Self { header: header.to_vec(), instructions, imports })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let mut words = self.header.clone();
        for Instruction { op, operands } in &self.instructions {
            words.push((operands.len() as u32 + 1) << 16 | *op as u32);
            words.extend(operands);
        }
        Ok(std::fs::write(path, to_bytes(&words))?)
    }

    pub fn new_id(&mut self) -> u32 {
        self.header[3] += 1;
        self.header[3] - 1
    }

    /// The operands of each instruction with this opcode.
    pub fn all(&self, op: Op) -> impl Iterator<Item = &[u32]> {
        self.instructions.iter().filter(move |each| each.op == op).map(|each| &each.operands[..])
    }

    /// Where the functions start among the instructions.
    pub fn code_start(&self) -> usize {
        self.instructions.iter().position(|each| each.op == Op::Function).unwrap_or(self.instructions.len())
    }

    pub fn is_debug(&self, instruction: &Instruction) -> bool {
        matches!(instruction.op, Op::Line | Op::NoLine)
            || (instruction.op == Op::ExtInst && self.imports[&instruction.operands[2]].contains("DebugInfo"))
    }

    /// Checks that this module is `plain` with debug info added: word for word the same code,
    /// version and capabilities, and everything else of `plain` unchanged too.
    pub fn check_adds_only_debug_info(&self, plain: &Self) -> Result<()> {
        ensure!(self.header[1] == plain.header[1], "debug info changed the version");
        ensure!(self.all(Op::Capability).eq(plain.all(Op::Capability)), "debug info changed the capabilities");
        let code = self.instructions[self.code_start()..].iter().filter(|each| !self.is_debug(each));
        ensure!(code.eq(&plain.instructions[plain.code_start()..]), "debug info changed the code");
        let mut own = self.instructions.iter();
        let missing = plain.instructions[..plain.code_start()].iter().find(|&wanted| !own.any(|each| each == wanted));
        ensure!(missing.is_none(), "debug info changed {missing:?}");
        Ok(())
    }
}
