//! Replaces a module's debug instructions with code that logs them.

use std::collections::HashSet;

use anyhow::Result;
use spirv::Op;

use super::debug_info::{self, DebugInfo};
use super::logger::Logger;
use crate::binary::{Binary, Instruction};
use crate::targets::Target;

const DEREF: u32 = 0;
const STACK_VALUE: u32 = 7;
const FRAGMENT: u32 = 9;

/// A variable, or a piece of one, gets a value.
#[derive(Clone)]
pub struct Binding {
    pub name: String,
    pub inlined_at: u32,
    /// The offset and the size in bytes.
    pub piece: (usize, usize),
    pub operations: Vec<Vec<u32>>,
    /// How many bytes of the log hold the value. 0 if it is unavailable.
    pub logged_bytes: usize,
}

/// What an entry of the log means. The entry starts with the site's index.
pub enum Site {
    /// The address of `in` follows.
    Input,
    Binding(Binding),
    Line {
        line: u32,
        inlined_at: u32,
        call_line: u32,
    },
}

struct Rewriter {
    info: DebugInfo,
    logger: Logger,
    sites: Vec<Site>,
    undefined: HashSet<u32>,
    /// The variables of this function that live in memory, which is read again at each stop.
    declared: Vec<(Binding, u32)>,
    inlined_at: u32,
    line: u32,
    /// The place that the last stop of this block logged.
    stopped: Option<(u32, u32)>,
}

pub fn add_logging(binary: &mut Binary, target: Target) -> Result<Vec<Site>> {
    let original = binary.clone();
    let mut rewriter = Rewriter {
        info: DebugInfo::new(binary),
        logger: Logger::new(original.clone(), target),
        sites: Vec::new(),
        undefined: binary.all(Op::Undef).map(|operands| operands[1]).collect(),
        declared: Vec::new(),
        inlined_at: 0,
        line: 0,
        stopped: None,
    };
    let kernel =
        binary.all(Op::EntryPoint).find(|entry| crate::binary::string(&entry[2..]) == "test").map(|entry| entry[1]);
    let mut params = Vec::new();
    let mut is_kernel = false;
    let mut previous = Op::Nop;
    for instruction in &original.instructions[original.code_start()..] {
        let operands = &instruction.operands;
        match instruction.op {
            _ if original.is_debug(instruction) => {
                rewriter.debug_instruction(instruction);
                continue;
            }
            Op::Function => {
                (params, is_kernel, rewriter.declared) = (Vec::new(), Some(operands[1]) == kernel, Vec::new())
            }
            Op::FunctionParameter => params.push(operands[1]),
            Op::Label => (rewriter.inlined_at, rewriter.line, rewriter.stopped) = (0, 0, None),
            Op::Variable | Op::Phi | Op::FunctionEnd => {}
            // Nothing may stand between a merge and its branch.
            _ if matches!(previous, Op::LoopMerge | Op::SelectionMerge) => {}
            _ => {
                if let [_, input] = std::mem::take(&mut params)[..]
                    && is_kernel
                {
                    rewriter.site(Site::Input);
                    rewriter.logger.log_value(input);
                }
                rewriter.stop();
                // A call moves the debugger elsewhere, so what follows it is a new arrival.
                rewriter.stopped = rewriter.stopped.filter(|_| instruction.op != Op::FunctionCall);
            }
        }
        rewriter.logger.code.push(instruction.clone());
        previous = instruction.op;
    }
    *binary = rewriter.logger.finish();
    Ok(rewriter.sites)
}

impl Rewriter {
    fn site(&mut self, site: Site) {
        let index = self.logger.word(self.sites.len() as u32);
        self.logger.log_word(index);
        self.sites.push(site);
    }

    fn debug_instruction(&mut self, instruction: &Instruction) {
        match (instruction.op, &instruction.operands[..]) {
            (Op::Line, &[_, line, _]) => self.line = line,
            (Op::NoLine, _) | (_, &[_, _, _, debug_info::NO_LINE]) => self.line = 0,
            (_, &[_, _, _, debug_info::LINE, _, line, ..]) => self.line = self.info.constants[&line],
            (_, &[_, _, _, debug_info::SCOPE, _, ref call @ ..]) => {
                self.inlined_at = call.first().copied().unwrap_or(0)
            }
            (
                _,
                &[
                    _,
                    _,
                    _,
                    kind @ (debug_info::DECLARE | debug_info::VALUE),
                    variable,
                    value,
                    expression,
                    ref indexes @ ..,
                ],
            ) => {
                let mut binding = self.binding(variable, expression, indexes);
                let is_in_memory =
                    kind == debug_info::DECLARE || binding.operations.pop_if(|last| *last == [DEREF]).is_some();
                if is_in_memory && kind == debug_info::DECLARE {
                    self.declared.push((binding, value));
                } else if is_in_memory {
                    self.log_memory(binding, value);
                } else {
                    binding.logged_bytes =
                        if self.undefined.contains(&value) { 0 } else { self.logger.size_of_value(value) };
                    self.site(Site::Binding(binding.clone()));
                    if binding.logged_bytes != 0 {
                        self.logger.log_value(value);
                    }
                }
            }
            _ => {}
        }
    }

    fn binding(&self, variable: u32, expression: u32, indexes: &[u32]) -> Binding {
        let mut operations = self.info.operations(expression);
        let piece = match operations.pop_if(|last| last[0] == FRAGMENT) {
            Some(fragment) => (fragment[1] as usize / 8, fragment[2].div_ceil(8) as usize),
            None => self.info.piece(self.info.operands(variable)[1], indexes),
        };
        operations.retain(|operation| *operation != [STACK_VALUE]);
        Binding { name: self.info.name(variable), inlined_at: self.inlined_at, piece, operations, logged_bytes: 0 }
    }

    fn log_memory(&mut self, binding: Binding, address: u32) {
        let bytes = binding.piece.1;
        self.site(Site::Binding(Binding { logged_bytes: bytes, ..binding }));
        self.logger.log_memory(address, bytes);
    }

    /// Logs that code of the current line is about to run.
    fn stop(&mut self) {
        let line = self.line;
        let inlined_at = self.inlined_at;
        if line != 0 && self.stopped.replace((line, inlined_at)) != Some((line, inlined_at)) {
            for (binding, address) in self.declared.clone() {
                self.log_memory(binding, address);
            }
            let call_line = if inlined_at == 0 { 0 } else { self.info.literal(self.info.operands(inlined_at)[0]) };
            self.site(Site::Line { line, inlined_at, call_line });
        }
    }
}
