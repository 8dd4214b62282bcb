//! Works out instructions whose result is plain from their operands.

use crate::constants::{sign_extend, truncate};
use crate::instruction::{BinaryOp, CastOp, IntPredicate, Op};
use crate::module::Module;
use crate::types::{Type, TypeKind};
use crate::value::Value;

impl BinaryOp {
    /// The result on integers of this width. `None` if it is poison or undefined.
    pub fn evaluate(self, left: u128, right: u128, bits: u32) -> Option<u128> {
        let signed_left = sign_extend(left, bits);
        let signed_right = sign_extend(right, bits);
        let shift = u32::try_from(right).ok().filter(|&shift| shift < bits);
        let result = match self {
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
            Self::UDiv => left.checked_div(right)?,
            Self::URem => left.checked_rem(right)?,
            Self::SDiv => signed_left.checked_div(signed_right)? as u128,
            Self::SRem => signed_left.checked_rem(signed_right)? as u128,
            Self::Shl => left << shift?,
            Self::LShr => left >> shift?,
            Self::AShr => (signed_left >> shift?) as u128,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem => return None,
        };
        Some(truncate(result, bits))
    }
}

impl CastOp {
    /// Whether it gives a float that may only be near its operand.
    pub fn rounds(self) -> bool {
        matches!(self, Self::FpTrunc | Self::SiToFp | Self::UiToFp)
    }
}

impl IntPredicate {
    /// Whether it holds for integers of this width.
    pub fn evaluate(self, left: u128, right: u128, bits: u32) -> bool {
        let order =
            if self.is_signed() { sign_extend(left, bits).cmp(&sign_extend(right, bits)) } else { left.cmp(&right) };
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }
}

impl Module {
    /// The value of type `ty` that `op` gives, if its constant operands settle that.
    /// The result is a constant or one of the operands.
    pub fn fold(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Binary(op), &[left, right]) => self.fold_binary(op, ty, left, right),
            (Op::ICmp(predicate), &[left, right]) => {
                let bits = self.types.int_bits(self.constants[left.as_const()?].ty)?;
                let holds = predicate.evaluate(self.as_splat_bits(left)?, self.as_splat_bits(right)?, bits);
                Some(self.int(ty, holds))
            }
            (Op::Cast(op), &[value]) => self.fold_cast(op, ty, value),
            (Op::Select, &[_, if_true, if_false]) if if_true == if_false => Some(if_true),
            (Op::Select, &[condition, if_true, if_false]) => {
                Some(if self.as_splat_bits(condition)? != 0 { if_true } else { if_false })
            }
            (Op::ExtractElement, &[vector, index]) => self.constant_member(vector, self.as_u64(index)?),
            (Op::ExtractValue(path), &[aggregate]) => (0..self.paths[path].len())
                .try_fold(aggregate, |value, depth| self.constant_member(value, self.paths[path][depth].into())),
            _ => None,
        }
    }

    fn fold_binary(&mut self, op: BinaryOp, ty: Type, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::*;
        let bits = self.types.int_bits(ty).filter(|&bits| bits <= 128)?;
        let (other, constant, known) = match (self.as_splat_bits(left), self.as_splat_bits(right)) {
            (Some(left), Some(right)) => return Some(self.from_bits(ty, op.evaluate(left, right, bits)?)),
            (None, Some(known)) => (left, right, known),
            (Some(known), None) if op.is_commutative() => (right, left, known),
            _ => return None,
        };
        let all_ones = known == truncate(u128::MAX, bits);
        match (op, known) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, 0) | (Mul | UDiv, 1) => Some(other),
            (Mul | And, 0) => Some(constant),
            (And, _) if all_ones => Some(other),
            (Or, _) if all_ones => Some(constant),
            _ => None,
        }
    }

    fn fold_cast(&mut self, op: CastOp, ty: Type, value: Value) -> Option<Value> {
        let from = self.constants[value.as_const()?].ty;
        let bits = self.types.scalar_bits(from)?;
        let known = self.as_splat_bits(value)?;
        let width = self.types.scalar_bits(ty).filter(|&width| width <= 128)?;
        if matches!(self.types[ty], TypeKind::ScalableVector { .. }) {
            return None;
        }
        let result = match op {
            CastOp::Trunc | CastOp::ZExt => known,
            CastOp::SExt => sign_extend(known, bits) as u128,
            CastOp::Bitcast if width == bits => known,
            _ => return None,
        };
        Some(self.from_bits(ty, result))
    }
}
