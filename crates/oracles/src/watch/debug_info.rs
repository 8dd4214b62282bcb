//! Reads the debug instructions of a module, in either dialect, as a debugger would.

use std::collections::HashMap;

use spirv::Op;

use crate::binary::{Binary, string};

pub const SCOPE: u32 = 23;
const LOCAL_VARIABLE: u32 = 26;
pub const DECLARE: u32 = 28;
pub const VALUE: u32 = 29;
pub const LINE: u32 = 103;
pub const NO_LINE: u32 = 104;

pub struct DebugInfo {
    is_non_semantic: bool,
    /// The number and the operands of each instruction outside of functions.
    nodes: HashMap<u32, (u32, Vec<u32>)>,
    pub constants: HashMap<u32, u32>,
    strings: HashMap<u32, String>,
}

impl DebugInfo {
    pub fn new(binary: &Binary) -> Self {
        let nodes = binary.instructions[..binary.code_start()]
            .iter()
            .filter(|each| each.op == Op::ExtInst && binary.is_debug(each));
        Self {
            is_non_semantic: binary.imports.values().any(|name| name.starts_with("NonSemantic")),
            nodes: nodes.map(|node| (node.operands[1], (node.operands[3], node.operands[4..].to_vec()))).collect(),
            constants: binary.all(Op::Constant).map(|operands| (operands[1], operands[2])).collect(),
            strings: binary.all(Op::String).map(|operands| (operands[0], string(&operands[1..]))).collect(),
        }
    }

    pub fn operands(&self, id: u32) -> &[u32] {
        &self.nodes[&id].1
    }

    pub fn literal(&self, operand: u32) -> u32 {
        if self.is_non_semantic { self.constants[&operand] } else { operand }
    }

    /// The name of a variable.
    pub fn name(&self, id: u32) -> String {
        self.strings[&self.operands(id)[0]].clone()
    }

    /// The names of all local variables.
    pub fn variables(&self) -> Vec<String> {
        self.nodes.iter().filter(|(_, node)| node.0 == LOCAL_VARIABLE).map(|(&id, _)| self.name(id)).collect()
    }

    /// Each operation of an expression, as its number and its operands.
    pub fn operations(&self, expression: u32) -> Vec<Vec<u32>> {
        self.operands(expression)
            .iter()
            .map(|&operation| self.operands(operation).iter().map(|&word| self.literal(word)).collect())
            .collect()
    }

    /// A type without its typedefs and qualifiers.
    fn underlying(&self, ty: u32) -> (u32, &[u32]) {
        match &self.nodes[&ty] {
            (4, operands) => self.underlying(operands[0]),
            (7, operands) => self.underlying(operands[1]),
            (number, operands) => (*number, operands),
        }
    }

    /// The size of a type in bytes.
    pub fn size(&self, ty: u32) -> usize {
        let constant = |id: &u32| self.constants[id] as usize;
        match self.underlying(ty) {
            (2, operands) => constant(&operands[1]) / 8,
            (3, _) => 8,
            (5, operands) => self.size(operands[0]) * operands[1..].iter().map(constant).product::<usize>(),
            (6, operands) => self.size(operands[0]) * self.literal(operands[1]) as usize,
            (9, operands) => constant(&operands[6]) / 8,
            (10, operands) => constant(&operands[7]) / 8,
            _ => 0,
        }
    }

    /// The offset and the size, in bytes, of the part of a type that `indexes` lead to.
    pub fn piece(&self, ty: u32, indexes: &[u32]) -> (usize, usize) {
        let index = |position: usize| self.constants[&indexes[position]] as usize;
        let (start, inner, used) = match self.underlying(ty) {
            _ if indexes.is_empty() => return (0, self.size(ty)),
            (10, operands) => {
                let member = self.operands(operands[9 + index(0)]);
                (self.constants[&member[5]] as usize / 8, member[1], 1)
            }
            (6, operands) => (index(0) * self.size(operands[0]), operands[0], 1),
            (_, operands) => {
                let lengths = operands[1..].iter().map(|length| self.constants[length] as usize);
                let element =
                    lengths.enumerate().fold(0, |element, (position, length)| element * length + index(position));
                (element * self.size(operands[0]), operands[0], operands.len() - 1)
            }
        };
        let (offset, size) = self.piece(inner, &indexes[used..]);
        (start + offset, size)
    }
}
