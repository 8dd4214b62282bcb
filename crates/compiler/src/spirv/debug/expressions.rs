//! `DIExpression`s, as far as SPIR-V has their operations.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use throughline_ir::Md;
use throughline_ir::metadata::dwarf::op;
use throughline_ir::metadata::{Fragment, Kind, split_fragment, without_address_space};

use super::{Debug, Describer};
use crate::spirv::Id;
use crate::spirv::writer::Words;

const DEREF: u32 = 0;
const PLUS: u32 = 1;
const MINUS: u32 = 2;
const PLUS_CONSTANT: u32 = 3;
const SWAP: u32 = 5;
const STACK_VALUE: u32 = 7;
const PUSH: u32 = 8;
const FRAGMENT: u32 = 9;

/// An operation's number, then its operands.
type Step = SmallVec<[u32; 3]>;
type Steps = SmallVec<[Step; 4]>;

/// How a record uses its expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    AsItIs,
    /// Its one value comes in a `DIArgList`.
    OnList,
    /// It gives an address, and a `DebugValue` is to show what is there.
    Dereferenced,
    /// Only its fragment counts, for a record that ends a range.
    Ending,
}

#[derive(Clone, Copy)]
pub(super) struct Translation {
    pub id: Result<Id, &'static str>,
    /// Whether the variable's value is the record's own, with nothing computed.
    pub is_identity: bool,
    pub fragment: Option<Fragment>,
    /// The bits of the result that are right, if the expression truncates and the translation does not.
    pub low_bits: Option<u64>,
}

#[derive(Default)]
pub(super) struct Expressions {
    translations: FxHashMap<(Md, Usage), Translation>,
    operations: FxHashMap<Step, Id>,
    expressions: FxHashMap<Words, Id>,
}

const UNKNOWN_OPERATION: &str =
    "an optimiser left it as a formula that SPIR-V cannot state; compile without optimisation";
const WIDE_OPERAND: &str =
    "an optimiser left it as a formula with a number of over 32 bits; compile without optimisation";

fn steps(words: &[u64], usage: Usage) -> Result<Steps, &'static str> {
    let mut steps = Steps::new();
    let mut operations = without_address_space(words).peekable();
    if usage == Usage::OnList && operations.next().is_none_or(|first| first.words != [op::LLVM_ARG, 0]) {
        return Err("an optimiser left it as a formula in an order that SPIR-V cannot state; give Clang -O0");
    }
    let word = |number: u64| u32::try_from(number).map_err(|_| WIDE_OPERAND);
    while let Some(operation) = operations.next() {
        let step: &[u32] = match *operation.words {
            [op::DEREF] => &[DEREF],
            [op::PLUS] => &[PLUS],
            [op::MINUS] => &[MINUS],
            [op::SWAP] => &[SWAP],
            [op::STACK_VALUE] => &[STACK_VALUE],
            [op::PLUS_UCONST, number] => &[PLUS_CONSTANT, word(number)?],
            [literal @ op::LIT0..=op::LIT31] => &[PUSH, (literal - op::LIT0) as u32],
            // Adding a small negative number is subtracting a small positive one.
            [op::CONSTU | op::CONSTS, number] if (number as i64) < 0 => {
                let then =
                    operations.next_if(|next| matches!(next.code(), op::PLUS | op::MINUS)).ok_or(WIDE_OPERAND)?;
                steps.push(Step::from_slice(&[PUSH, word(number.wrapping_neg())?]));
                &[if then.code() == op::PLUS { MINUS } else { PLUS }]
            }
            [op::CONSTU | op::CONSTS, number] => &[PUSH, word(number)?],
            _ => return Err(UNKNOWN_OPERATION),
        };
        steps.push(Step::from_slice(step));
    }
    if usage == Usage::Dereferenced {
        steps.push(Step::from_slice(&[DEREF]));
    }
    Ok(steps)
}

/// An expression without the truncation that may end it, and the width that that leaves. A debugger
/// reads only as many of a value's low bits as the variable has.
fn without_truncation(words: &[u64]) -> (Vec<u64>, Option<u64>) {
    let operations: Vec<&[u64]> = without_address_space(words).map(|operation| operation.words).collect();
    match operations[..] {
        [ref first @ .., &[op::LLVM_CONVERT, from, _], &[op::LLVM_CONVERT, to, _], last @ &[op::STACK_VALUE]]
            if to <= from =>
        {
            ([&first.concat(), last].concat(), Some(to))
        }
        _ => (words.to_vec(), None),
    }
}

impl Describer<'_, '_> {
    #[inline]
    pub(super) fn expression(&mut self, node: Md, usage: Usage) -> Translation {
        self.expressions.translations.get(&(node, usage)).copied().unwrap_or_else(|| {
            let translation = self.translate(node, usage);
            self.expressions.translations.insert((node, usage), translation);
            translation
        })
    }

    fn translate(&mut self, node: Md, usage: Usage) -> Translation {
        let (words, fragment) = split_fragment(self.metadata.operations(node));
        let (words, low_bits) = if usage == Usage::Ending || self.emitter.is_shader {
            (words.into(), None)
        } else {
            without_truncation(words)
        };
        let steps = match usage {
            Usage::Ending => Ok(Steps::new()),
            _ if self.metadata.is(node, Kind::Expression) && words.len() <= 1024 => steps(&words, usage),
            _ => Err(UNKNOWN_OPERATION),
        };
        let is_identity = steps.as_ref().is_ok_and(|steps| steps.iter().all(|step| step[0] == STACK_VALUE));
        let id = steps.and_then(|mut steps| {
            if self.emitter.is_shader {
                // RenderDoc would show a computed value without the computation, and takes pieces as indexes.
                steps.retain(|step| step[0] != STACK_VALUE);
                if steps.iter().any(|step| step[0] != DEREF) {
                    return Err("it is a formula, which Vulkan's debuggers cannot compute; compile without optimisation, or store it to a buffer");
                }
            } else if let Some(Fragment { offset, bits }) = fragment {
                match (u32::try_from(offset), u32::try_from(bits)) {
                    (Ok(offset), Ok(bits)) => steps.push(Step::from_slice(&[FRAGMENT, offset, bits])),
                    _ if usage == Usage::Ending => {}
                    _ => return Err(WIDE_OPERAND),
                }
            }
            Ok(self.write_expression(steps))
        });
        Translation { id, is_identity, fragment, low_bits }
    }

    fn write_expression(&mut self, steps: Steps) -> Id {
        let mut operations = Words::new();
        for step in steps {
            let id = self.expressions.operations.get(&step).copied().unwrap_or_else(|| {
                let operands: Words = step.iter().map(|&number| self.literal(number)).collect();
                self.add(Debug::Operation, &operands)
            });
            operations.push(*self.expressions.operations.entry(step).or_insert(id));
        }
        let id = self
            .expressions
            .expressions
            .get(&operations)
            .copied()
            .unwrap_or_else(|| self.add(Debug::Expression, &operations));
        *self.expressions.expressions.entry(operations).or_insert(id)
    }
}
