//! The operations that LLVM has as instructions. They serve code and `OpSpecConstantOp` alike.

use spirv::{Decoration, Op as Spirv};
use throughline_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Op, Result, Type, TypeKind, Value};

use super::binary::{Instruction, damaged};
use super::{Reader, Spelling};

/// What OpenCL asks of a `float` quotient, in units in the last place.
const QUOTIENT_ERROR: f32 = 2.5;

/// Those with two operands, which are LLVM's own.
#[inline]
fn of_two(op: Spirv) -> Option<Op> {
    use {BinaryOp as B, FloatPredicate as F, IntPredicate as I, Spirv::*};
    Some(match op {
        IAdd => Op::Binary(B::Add),
        ISub => Op::Binary(B::Sub),
        IMul => Op::Binary(B::Mul),
        UDiv => Op::Binary(B::UDiv),
        SDiv => Op::Binary(B::SDiv),
        UMod => Op::Binary(B::URem),
        SRem => Op::Binary(B::SRem),
        FAdd => Op::Binary(B::FAdd),
        FSub => Op::Binary(B::FSub),
        FMul => Op::Binary(B::FMul),
        FDiv => Op::Binary(B::FDiv),
        FRem => Op::Binary(B::FRem),
        ShiftLeftLogical => Op::Binary(B::Shl),
        ShiftRightLogical => Op::Binary(B::LShr),
        ShiftRightArithmetic => Op::Binary(B::AShr),
        BitwiseAnd | LogicalAnd => Op::Binary(B::And),
        BitwiseOr | LogicalOr => Op::Binary(B::Or),
        BitwiseXor => Op::Binary(B::Xor),
        IEqual | LogicalEqual | PtrEqual => Op::ICmp(I::Eq),
        INotEqual | LogicalNotEqual | PtrNotEqual => Op::ICmp(I::Ne),
        UGreaterThan => Op::ICmp(I::Ugt),
        SGreaterThan => Op::ICmp(I::Sgt),
        UGreaterThanEqual => Op::ICmp(I::Uge),
        SGreaterThanEqual => Op::ICmp(I::Sge),
        ULessThan => Op::ICmp(I::Ult),
        SLessThan => Op::ICmp(I::Slt),
        ULessThanEqual => Op::ICmp(I::Ule),
        SLessThanEqual => Op::ICmp(I::Sle),
        FOrdEqual => Op::FCmp(F::Oeq),
        FUnordEqual => Op::FCmp(F::Ueq),
        FOrdNotEqual | LessOrGreater => Op::FCmp(F::One),
        FUnordNotEqual => Op::FCmp(F::Une),
        FOrdLessThan => Op::FCmp(F::Olt),
        FUnordLessThan => Op::FCmp(F::Ult),
        FOrdGreaterThan => Op::FCmp(F::Ogt),
        FUnordGreaterThan => Op::FCmp(F::Ugt),
        FOrdLessThanEqual => Op::FCmp(F::Ole),
        FUnordLessThanEqual => Op::FCmp(F::Ule),
        FOrdGreaterThanEqual => Op::FCmp(F::Oge),
        FUnordGreaterThanEqual => Op::FCmp(F::Uge),
        Ordered => Op::FCmp(F::Ord),
        Unordered => Op::FCmp(F::Uno),
        VectorExtractDynamic => Op::ExtractElement,
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        self.emit(Op::Binary(op), self.type_of(left), &[left, right])
    }

    /// An integer constant with the type of `model`, in each lane.
    pub(super) fn like(&mut self, model: Value, number: i64) -> Result<Value> {
        let ty = self.type_of(model);
        let is_plain = self.module.types.int_bits(ty).is_some_and(|bits| bits <= 128);
        is_plain
            .then(|| self.module.int(ty, number))
            .ok_or_else(|| damaged("an operand is no integer of up to 128 bits"))
    }

    pub(super) fn compare(&mut self, op: Op, left: Value, right: Value) -> Result<Value> {
        let ty = self.module.types.shaped_like(self.type_of(left), Type::I1);
        self.emit(op, ty, &[left, right])
    }

    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Result<Value> {
        self.emit(Op::Select, self.type_of(if_true), &[condition, if_true, if_false])
    }

    fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Result<Value> {
        if self.type_of(value) == ty { Ok(value) } else { self.emit(Op::Cast(op), ty, &[value]) }
    }

    /// Truncates or extends an integer or a float.
    pub(super) fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Result<Value> {
        let types = &self.module.types;
        let narrows = types.scalar_bits(ty) < types.scalar_bits(self.type_of(value));
        let op = match (types.float_kind(ty), narrows) {
            (Some(_), true) => CastOp::FpTrunc,
            (Some(_), false) => CastOp::FpExt,
            (None, true) => CastOp::Trunc,
            (None, false) if is_signed => CastOp::SExt,
            (None, false) => CastOp::ZExt,
        };
        self.cast(op, value, ty)
    }

    /// A pointer in the address space of `ty`. Any other value stays as it is.
    pub(super) fn fit_pointer(&mut self, value: Value, ty: Type) -> Result<Value> {
        let are_pointers = [self.type_of(value), ty].iter().all(|&each| self.module.types.is_pointer(each));
        if are_pointers { self.cast(CastOp::AddrSpaceCast, value, ty) } else { Ok(value) }
    }

    /// The same bits as another type. Unlike LLVM's cast, SPIR-V's also goes between pointers and numbers.
    pub(super) fn reinterpret(&mut self, value: Value, ty: Type) -> Result<Value> {
        let from = self.type_of(value);
        let size = self.size_type();
        match [from, ty].map(|each| self.module.types.space(each).is_some()) {
            [true, true] => self.cast(CastOp::AddrSpaceCast, value, ty),
            [true, false] => {
                let address = self.module.types.shaped_like(from, size);
                self.cast(CastOp::PtrToInt, value, address).and_then(|it| self.cast(CastOp::Bitcast, it, ty))
            }
            [false, true] => {
                let address = self.module.types.shaped_like(ty, size);
                self.cast(CastOp::Bitcast, value, address).and_then(|it| self.cast(CastOp::IntToPtr, it, ty))
            }
            [false, false] => self.cast(CastOp::Bitcast, value, ty),
        }
    }

    pub(super) fn is_cooperative_matrix(&self, ty: Type) -> bool {
        matches!(self.module.types[ty], TypeKind::Target { name, .. } if self.module.strings[name].ends_with(b"MatrixKHR"))
    }

    /// `None` if LLVM has no instructions for it.
    #[inline]
    pub(super) fn operation(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        if self.is_cooperative_matrix(ty) && !matches!(instruction.op, Spirv::CopyObject | Spirv::Select) {
            return Ok(None);
        }
        let Some(op) = of_two(instruction.op) else { return self.other_operation(instruction, ty) };
        let [left, right] = instruction.first()?;
        let left = self.value(left)?;
        let mut right = self.value(right)?;
        match op {
            // The count may have any width.
            Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) => right = self.resize(right, ty, false)?,
            Op::ICmp(_) => right = self.fit_pointer(right, self.type_of(left))?,
            _ => {}
        }
        let value = self.emit(op, ty, &[left, right])?;
        if op == Op::Binary(BinaryOp::FDiv)
            && self.module.types.scalar(ty) == Type::F32
            && self.states_error_bounds()
            && let Some(inst) = value.as_inst()
        {
            self.code.draft.data_mut(inst).attachments = self.with_error_bound(Default::default(), QUOTIENT_ERROR);
        }
        Ok(Some(value))
    }

    fn other_operation(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        use Spirv::*;
        let operand = |reader: &mut Self, position: usize| reader.value(instruction.get(position)?);
        Ok(Some(match instruction.op {
            ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert => {
                let has = |kind| self.index.decoration(instruction.id, kind).is_some();
                if has(Decoration::FPRoundingMode) || has(Decoration::SaturatedConversion) {
                    return Ok(None);
                }
                let value = operand(self, 0)?;
                match self.vector_conversion(instruction.op, value, ty)? {
                    Some(call) => call,
                    None => self.convert(instruction.op, value, ty)?,
                }
            }
            ConvertPtrToU => operand(self, 0).and_then(|value| self.cast(CastOp::PtrToInt, value, ty))?,
            ConvertUToPtr => operand(self, 0).and_then(|value| self.cast(CastOp::IntToPtr, value, ty))?,
            Bitcast
            | PtrCastToGeneric
            | GenericCastToPtr
            | PtrCastToCrossWorkgroupALTERA
            | CrossWorkgroupCastToPtrALTERA => operand(self, 0).and_then(|value| self.reinterpret(value, ty))?,
            CopyObject => operand(self, 0)?,
            FNegate => operand(self, 0).and_then(|value| self.emit(Op::FNeg, ty, &[value]))?,
            SNegate => {
                let value = operand(self, 0)?;
                self.like(value, 0).and_then(|zero| self.binary(BinaryOp::Sub, zero, value))?
            }
            Not | LogicalNot => {
                let value = operand(self, 0)?;
                self.like(value, -1).and_then(|ones| self.binary(BinaryOp::Xor, value, ones))?
            }
            Select | VectorInsertDynamic => {
                let operands = self.values(&instruction.first::<3>()?)?;
                self.emit(if instruction.op == Select { Op::Select } else { Op::InsertElement }, ty, &operands)?
            }
            SMod | FMod => {
                let operands = self.values(&instruction.first::<2>()?)?;
                self.modulo(operands[0], operands[1])?
            }
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended if self.settings.spelling != Spelling::Friendly => {
                let operands = self.values(&instruction.first::<2>()?)?;
                let halves = self.extended(instruction.op, operands[0], operands[1])?;
                self.compose(ty, &halves)?
            }
            _ => return self.composite_operation(instruction, ty),
        }))
    }

    fn convert(&mut self, op: Spirv, value: Value, ty: Type) -> Result<Value> {
        let kinds = [self.type_of(value), ty].map(|each| self.module.types.float_kind(each));
        match (op, kinds) {
            (Spirv::ConvertFToU, _) => self.cast(CastOp::FpToUi, value, ty),
            (Spirv::ConvertFToS, _) => self.cast(CastOp::FpToSi, value, ty),
            (Spirv::ConvertUToF, _) => self.cast(CastOp::UiToFp, value, ty),
            (Spirv::ConvertSToF, _) => self.cast(CastOp::SiToFp, value, ty),
            // Between `half` and `bfloat`, neither holds the other.
            (_, [Some(from), Some(to)]) if from != to && from.bits() == to.bits() => {
                let wide = self.module.types.shaped_like(ty, Type::F32);
                self.resize(value, wide, true).and_then(|wide| self.resize(wide, ty, true))
            }
            _ => self.resize(value, ty, op == Spirv::SConvert),
        }
    }

    /// The remainder with the sign of the divisor.
    fn modulo(&mut self, left: Value, right: Value) -> Result<Value> {
        let ty = self.type_of(left);
        let (remainder, sum, is_less, differs) = match self.module.types.float_kind(ty) {
            Some(_) => (BinaryOp::FRem, BinaryOp::FAdd, Op::FCmp(FloatPredicate::Olt), Op::FCmp(FloatPredicate::One)),
            None => (BinaryOp::SRem, BinaryOp::Add, Op::ICmp(IntPredicate::Slt), Op::ICmp(IntPredicate::Ne)),
        };
        let zero = self.module.zero(ty);
        let remainder = self.binary(remainder, left, right)?;
        let signs = [self.compare(is_less, remainder, zero)?, self.compare(is_less, right, zero)?];
        let disagree = self.binary(BinaryOp::Xor, signs[0], signs[1])?;
        let is_inexact = self.compare(differs, remainder, zero)?;
        let needs_more = self.binary(BinaryOp::And, disagree, is_inexact)?;
        let more = self.binary(sum, remainder, right)?;
        self.select(needs_more, more, remainder)
    }

    /// The low and the high half of a sum, a difference or a product, which OpenCL C has no one function for.
    fn extended(&mut self, op: Spirv, left: Value, right: Value) -> Result<[Value; 2]> {
        let ty = self.type_of(left);
        let is_below = Op::ICmp(IntPredicate::Ult);
        let (low, carries) = match op {
            Spirv::IAddCarry => {
                let sum = self.binary(BinaryOp::Add, left, right)?;
                (sum, self.compare(is_below, sum, left)?)
            }
            Spirv::ISubBorrow => (self.binary(BinaryOp::Sub, left, right)?, self.compare(is_below, left, right)?),
            _ => {
                return Ok([
                    self.binary(BinaryOp::Mul, left, right)?,
                    self.high_product(left, right, op == Spirv::SMulExtended)?,
                ]);
            }
        };
        Ok([low, self.resize(carries, ty, false)?])
    }
}
