//! Rewrites the records of an erased instruction in terms of its operands.

use smallvec::{SmallVec, smallvec};

use super::{Editor, Piece};
use crate::metadata::dwarf::{encoding, op};
use crate::metadata::{is_identity, operations, split_fragment, without_address_space};
use crate::{BinaryOp, CastOp, Inst, Op, RecordId, RecordKind, Value};

type Words = SmallVec<[u64; 16]>;

/// A chain of erased instructions would otherwise grow expressions, and the time, without bound.
const LONGEST_EXPRESSION: usize = 48;

/// How many instructions a lane is followed back through.
const LONGEST_TRAIL: usize = 64;

/// How to get an instruction's value back: run `steps` on `source`.
struct Recipe {
    source: Value,
    steps: Words,
}

fn add_offset(offset: i64) -> Words {
    match offset {
        0 => Words::new(),
        1.. => smallvec![op::PLUS_UCONST, offset.unsigned_abs()],
        _ => smallvec![op::CONSTU, offset.unsigned_abs(), op::MINUS],
    }
}

impl Editor<'_> {
    pub(super) fn salvage(&mut self, inst: Inst) {
        if matches!(self[inst].op, Op::InsertElement | Op::ShuffleVector)
            && self.is_described(inst)
            && let Some(lanes) = self.lanes_of(inst)
        {
            return self.describe_by_pieces(inst, &lanes);
        }
        let records = self.take_mentions(inst.into());
        let recipe = if records.is_empty() { None } else { self.recipe(inst) };
        for id in records {
            if recipe.as_ref().and_then(|recipe| self.apply(id, inst, recipe)).is_none() {
                self.lose(id, inst.into(), self.why_removed(inst));
            }
        }
    }

    /// The scalars that a vector was put together from.
    fn lanes_of(&mut self, vector: Inst) -> Option<SmallVec<[Piece; 4]>> {
        let ty = self[vector].ty;
        let bits = Some(self.module.bits_of(self.module.types.scalar(ty))).filter(|bits| bits % 8 == 0)?;
        let count = self.module.types.lanes(ty).filter(|&count| count <= 16)?;
        let piece = |lane: u64| Some(Piece { value: self.lane_of(vector.into(), lane)?, offset: lane * bits, bits });
        let mut lanes = (0..count.into()).map(piece).collect::<Option<SmallVec<[Piece; 4]>>>()?;
        // Clang stores a vector of three as one of four.
        if count == 4 && self.module.is_undefined(lanes[3].value) && !self.module.is_undefined(lanes[2].value) {
            lanes.pop();
        }
        Some(lanes)
    }

    fn lane_of(&mut self, mut vector: Value, mut lane: u64) -> Option<Value> {
        for _ in 0..LONGEST_TRAIL {
            let Some(inst) = vector.as_inst() else { return self.module.constant_member(vector, lane) };
            vector = match self[inst].op {
                Op::InsertElement if self.module.as_u64(self.operand(inst, 2))? == lane => {
                    return Some(self.operand(inst, 1)).filter(|&scalar| self.is_in_code(scalar));
                }
                Op::InsertElement => self.operand(inst, 0),
                Op::ShuffleVector => {
                    let mask = self.operand(inst, 2);
                    let choice = self.module.constant_member(mask, lane)?;
                    let Some(choice) = self.module.as_u64(choice) else {
                        let scalar = self.module.types.scalar(self[inst].ty);
                        return Some(self.module.poison(scalar));
                    };
                    let count = u64::from(self.module.types.lanes(self.type_of(self.operand(inst, 0)))?);
                    lane = choice % count;
                    self.operand(inst, usize::from(choice >= count))
                }
                _ => return None,
            };
            self.is_in_code(vector).then_some(())?;
        }
        None
    }

    /// Dead instructions may be erased in any order.
    fn is_in_code(&self, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| self.contains(inst))
    }

    /// What a user can do about a value that is gone depends on what it was.
    fn why_removed(&self, inst: Inst) -> &'static str {
        let types = &self.module.types;
        match self[inst].op {
            Op::Alloca { .. } => "nothing reads its memory; declare it `volatile` to keep it",
            _ if types.is_pointer(self[inst].ty) => {
                "it is a pointer that the code does not hold as a value; look at its index, or at what it points to"
            }
            _ if self.module.is_reference(self[inst].ty) => "it is a resource; look at the bindings of the launch",
            _ if types.is_aggregate(self[inst].ty) || types.lanes(self[inst].ty).is_some() => {
                "the code does not use it as a whole; copy the part that matters to a variable, or compile without optimisation"
            }
            _ => "the code does not need its value; store it to a buffer, or compile without optimisation",
        }
    }

    fn recipe(&self, inst: Inst) -> Option<Recipe> {
        let module = &*self.module;
        let ty = self[inst].ty;
        let mut source = *self.operands(inst).first()?;
        let steps = match self[inst].op {
            Op::Cast(CastOp::Bitcast) => Words::new(),
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr)
                if module.bits_of(ty) == module.bits_of(self.type_of(source)) =>
            {
                Words::new()
            }
            Op::Cast(cast @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) if module.types.lanes(ty).is_none() => {
                let sign = if cast == CastOp::SExt { encoding::SIGNED } else { encoding::UNSIGNED };
                let [from, to] = [self.type_of(source), ty].map(|ty| module.bits_of(ty));
                (from.max(to) <= 64).then(|| smallvec![op::LLVM_CONVERT, from, sign, op::LLVM_CONVERT, to, sign])?
            }
            Op::Gep(_) if module.types.is_pointer(ty) => add_offset(module.constant_offset(self, inst)?),
            Op::Binary(operation) if module.types.lanes(ty).is_none() => {
                let mut constant = self.operand(inst, 1);
                if operation.is_commutative() && source.is_const() {
                    std::mem::swap(&mut source, &mut constant);
                }
                // Only operations whose low bits do not depend on how the operand was extended.
                let code = match operation {
                    BinaryOp::Add => return Some(Recipe { source, steps: add_offset(module.as_i64(constant)?) }),
                    BinaryOp::Sub => {
                        return Some(Recipe { source, steps: add_offset(module.as_i64(constant)?.wrapping_neg()) });
                    }
                    BinaryOp::Mul => op::MUL,
                    BinaryOp::And => op::AND,
                    BinaryOp::Or => op::OR,
                    BinaryOp::Xor => op::XOR,
                    BinaryOp::Shl => op::SHL,
                    _ => return None,
                };
                smallvec![op::CONSTU, module.as_u64(constant)?, code]
            }
            _ => return None,
        };
        Some(Recipe { source, steps })
    }

    fn apply(&mut self, id: RecordId, inst: Inst, recipe: &Recipe) -> Option<()> {
        let old = Value::from(inst);
        if recipe.source == old || self.module.is_undefined(recipe.source) {
            return None;
        }
        if !recipe.steps.is_empty() {
            if self.record_address(id) == Some(old) {
                return None;
            }
            let words = self.extended_expression(id, inst, &recipe.steps)?;
            self.body_mut().records.table[id].expression = self.module.metadata.expression(&words);
        }
        self.substitute(id, old, recipe.source);
        Some(())
    }

    /// The record's expression, with `steps` run on the value of `inst` wherever that is read.
    fn extended_expression(&self, id: RecordId, inst: Inst, steps: &[u64]) -> Option<Words> {
        let record = self[id];
        let metadata = &self.module.metadata;
        let old = metadata.operations(record.expression);
        let (body, fragment) = split_fragment(old);
        // DWARF computes without wrapping at the value's width, so no more bits than that may show.
        let shown = fragment.map(|fragment| fragment.bits).or(metadata.variable_bits(record.variable));
        let is_pointer = self.module.types.is_pointer(self[inst].ty);
        let keeps_low_bits = |code: u64| {
            use op::*;
            matches!(code, CONSTU | PLUS | PLUS_UCONST | MINUS | MUL | AND | OR | XOR | SHL | STACK_VALUE | LLVM_ARG)
        };
        let wraps_alike = shown? <= self.module.bits_of(self[inst].ty)
            && without_address_space(body).all(|operation| keeps_low_bits(operation.code()));
        if !(is_pointer || wraps_alike) || old.len() + steps.len() > LONGEST_EXPRESSION {
            return None;
        }

        let mut words = if record.is_list { Words::new() } else { Words::from_slice(steps) };
        for operation in operations(body) {
            words.extend_from_slice(operation.words);
            if let [op::LLVM_ARG, position] = *operation.words
                && self.record_values(id).get(position as usize) == Some(&inst.into())
            {
                words.extend_from_slice(steps);
            }
        }
        // Without the mark, a computed value is taken for an address. An address stays one.
        let is_marked = operations(body).any(|operation| operation.code() == op::STACK_VALUE);
        if record.kind != RecordKind::Declare && !is_marked && (record.is_list || is_identity(body)) {
            words.push(op::STACK_VALUE);
        }
        words.extend_from_slice(&old[body.len()..]);
        Some(words)
    }
}
