//! Proves that an integer is not negative.

use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{BinaryOp::*, *};

/// How many values one proof may look at.
const BUDGET: u32 = 64;

pub(super) fn is_not_negative(module: &Module, body: &Body, value: Value) -> bool {
    Proof { module, body, budget: BUDGET, assumed: Vec::new() }.holds(value)
}

struct Proof<'a> {
    module: &'a Module,
    body: &'a Body,
    budget: u32,
    /// The phis whose proof is under way. Round a loop, it goes by induction.
    assumed: Vec<Inst>,
}

impl Proof<'_> {
    fn holds(&mut self, value: Value) -> bool {
        let module = self.module;
        let body = self.body;
        let Some(inst) = value.as_inst() else { return module.as_i64(value).is_some_and(|number| number >= 0) };
        if self.budget == 0 || self.assumed.contains(&inst) {
            return self.budget != 0;
        }
        self.budget -= 1;
        let operands = body.arguments(inst);
        let cannot_wrap = body[inst].flags.contains(Flags::NSW);
        let intrinsic = module.callee(body, inst).and_then(|callee| Intrinsic::of(module, callee));
        let at_least = |least: u64| module.as_u64(operands[1]).is_some_and(|number| number >= least);
        match (body[inst].op, intrinsic) {
            (Op::Cast(CastOp::ZExt), _) => true,
            (Op::Binary(LShr), _) if at_least(1) => true,
            (Op::Binary(UDiv), _) if at_least(2) => true,
            (Op::Cast(CastOp::SExt) | Op::Binary(LShr | AShr | UDiv | SRem), _) => self.holds(operands[0]),
            (Op::Binary(Shl) | Op::Cast(CastOp::Trunc), _) if cannot_wrap => self.holds(operands[0]),
            (Op::Binary(And | URem), _) | (_, Some(Intrinsic::UMin | Intrinsic::SMax)) => self.any(operands),
            (Op::Binary(Or | Xor | SDiv), _) | (_, Some(Intrinsic::UMax | Intrinsic::SMin)) => self.all(operands),
            (Op::Binary(Add | Mul), _) if cannot_wrap => self.all(operands),
            (Op::Binary(Add | Mul | Shl), _) => {
                let width = module.bits_of(body[inst].ty);
                significant_bits(module, body, value, 6).is_some_and(|bits| bits < width)
            }
            (Op::Select, _) => self.all(&operands[1..]),
            (Op::Phi, _) => {
                self.assumed.push(inst);
                let holds = body.incoming(inst).all(|(value, _)| self.holds(value));
                self.assumed.pop();
                holds
            }
            _ => {
                let bounds = module.metadata.elements(module.attachment(body[inst].attachments, "range"));
                let bound = |md: Md| module.as_i64(md.as_value()?);
                let is_positive = |range: &[Md]| {
                    bound(range[0]).zip(bound(range[1])).is_some_and(|(low, high)| (0..high).contains(&low))
                };
                bounds.len() >= 2 && bounds.chunks_exact(2).all(is_positive)
            }
        }
    }

    fn all(&mut self, values: &[Value]) -> bool {
        values.iter().all(|&value| self.holds(value))
    }

    fn any(&mut self, values: &[Value]) -> bool {
        values.iter().any(|&value| self.holds(value))
    }
}

/// How many of the lowest bits of a value can be set.
fn significant_bits(module: &Module, body: &Body, value: Value, depth: u32) -> Option<u64> {
    if let Some(number) = module.as_u64(value) {
        return Some((u64::BITS - number.leading_zeros()).into());
    }
    let inst = value.as_inst()?;
    let depth = depth.checked_sub(1)?;
    let of = |position: usize| {
        let operand = body.operand(inst, position);
        significant_bits(module, body, operand, depth).unwrap_or(module.bits_of(module.type_of(body, operand)))
    };
    match body[inst].op {
        Op::Cast(CastOp::ZExt) => Some(of(0)),
        Op::Binary(And | URem) => Some(of(0).min(of(1))),
        Op::Binary(Or | Xor) => Some(of(0).max(of(1))),
        Op::Binary(Add) => Some(of(0).max(of(1)).saturating_add(1)),
        Op::Binary(Mul) => Some(of(0).saturating_add(of(1))),
        Op::Binary(Shl) => Some(of(0).saturating_add(module.as_u64(body.operand(inst, 1))?)),
        Op::Binary(LShr) => {
            Some(of(0).min(module.bits_of(body[inst].ty)).saturating_sub(module.as_u64(body.operand(inst, 1))?))
        }
        _ => None,
    }
}
