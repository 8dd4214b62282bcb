//! `DebugExpression`, with the operations that the translator adds to the ten of the sets.

use smallvec::SmallVec;
use throughline_ir::metadata::argument_count;
use throughline_ir::metadata::dwarf::op;
use throughline_ir::{Md, Result};

use super::{Description, number};
use crate::source::spirv::Reader;

/// DWARF's operation for one of SPIR-V's, if LLVM has it and it names no register.
fn dwarf_operation(number: u64) -> Option<u64> {
    use op::*;
    const OVER: u64 = 0x14;
    const EQ: u64 = 0x29;
    Some(match number {
        4 => return None,
        0..=10 => {
            [DEREF, PLUS, MINUS, PLUS_UCONST, BIT_PIECE, SWAP, XDEREF, STACK_VALUE, CONSTU, LLVM_FRAGMENT, LLVM_CONVERT]
                [number as usize]
        }
        20 => CONSTS,
        21 => DUP,
        23 => OVER,
        27..=37 => [AND, DIV, MOD, MUL, NEG, NOT, OR, SHL, SHR, SHRA, XOR][number as usize - 27],
        39..=44 => EQ + number - 39,
        46..=77 => LIT0 + number - 46,
        146 => DEREF_SIZE,
        165 => LLVM_ARG,
        _ => return None,
    })
}

impl Reader<'_> {
    /// Null if it has an operation that cannot be read, which makes its variable unavailable.
    pub(super) fn expression(&mut self, each: Description) -> Result<Md> {
        let mut words = SmallVec::<[u64; 16]>::new();
        for position in 0..each.len() {
            let Some(step) = self.described(each, position)?.filter(|step| step.number == number::OPERATION) else {
                return Ok(Md::NULL);
            };
            let code = dwarf_operation(self.number_operand(step, 0)?);
            let Some(code) = code.filter(|&code| argument_count(code) + 1 == step.len()) else { return Ok(Md::NULL) };
            words.push(code);
            for argument in 1..step.len() {
                let argument = self.number_operand(step, argument)?;
                // The translator keeps only the low 32 bits, so a large number may have been a negative one.
                if argument >> 31 == 1 && self.index.is_from_translator() {
                    return Ok(Md::NULL);
                }
                words.push(argument);
            }
        }
        Ok(self.module.metadata.expression(&words))
    }
}
