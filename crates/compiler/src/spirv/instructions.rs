//! The instructions that compute: arithmetic, casts, comparisons, vectors, aggregates and calls.

use spirv::{Capability, Decoration, FPFastMathMode, Op};
use throughline_ir as ir;
use throughline_ir::{
    BinaryOp, CastOp, Error, Flags, FloatKind, FloatPredicate, Inst, IntPredicate, Machine, Result, Type, Value,
};

use super::machine::Instruction;
use super::opcodes::{binary_opcode, cast_opcode, float_comparison, int_comparison};
use super::writer::Words;
use super::{Emitter, Id, Typed};

impl Emitter<'_> {
    /// Emits anything but a phi or a terminator. The result is all zero if there is no value.
    #[inline(always)]
    pub fn instruction(&mut self, inst: Inst, data: &ir::InstData) -> Result<Typed> {
        if (matches!(data.op, ir::Op::Call { .. } | ir::Op::Machine { .. }) || !data.attachments.is_empty())
            && let Some(value) = self.hooks.instruction(self, inst)?
        {
            return Ok(value);
        }
        // The commonest need none of the registers and the stack that the others do.
        match (data.op, self.body().operands_of(data)) {
            (ir::Op::Load(access), &[pointer]) => self.load(data, pointer, access),
            (ir::Op::Store(access), &[value, pointer]) => self.store(data, value, pointer, access),
            _ => self.plain_instruction(inst),
        }
    }

    /// The same, without asking the target.
    pub fn plain_instruction(&mut self, inst: Inst) -> Result<Typed> {
        let data = &self.body()[inst];
        let operands = self.body().operands(inst);
        match (data.op, operands) {
            (ir::Op::Load(access), &[pointer]) => self.load(data, pointer, access),
            (ir::Op::Store(access), &[value, pointer]) => self.store(data, value, pointer, access),
            (ir::Op::Binary(op), &[left, right]) => self.binary(op, data, left, right),
            (ir::Op::Gep(source), [base, indexes @ ..]) => self.gep(source, data.flags, *base, indexes),
            (ir::Op::Cast(op), &[value]) => {
                let result = self.cast(op, value, data.ty)?;
                // A driver takes a conversion there and back for none at all, unless it has this.
                if self.is_shader
                    && op.rounds()
                    && !data.flags.contains(Flags::REASSOC)
                    && self.module.types.scalar(self.type_of(value)) != Type::I1
                {
                    self.writer.decorate(result.id, Decoration::NoContraction, &[]);
                }
                Ok(result)
            }
            (ir::Op::ICmp(predicate), &[left, right]) => self.compare_ints(predicate, left, right, data.ty),
            (ir::Op::FCmp(predicate), &[left, right]) => self.compare_floats(predicate, left, right, data.ty),
            (ir::Op::Select, &[condition, if_true, if_false]) => self.select(condition, if_true, if_false, data.ty),
            (ir::Op::FNeg, _) => self.arithmetic(Op::FNegate, data.ty, operands),
            // Consumers give undefined behaviour a meaning of their own, so only a constant needs choosing.
            (ir::Op::Freeze, &[value]) if self.module.is_undefined(value) => {
                let ty = self.value_type(data.ty)?;
                Ok(Typed { id: self.null(data.ty, ty)?, ty })
            }
            (ir::Op::Freeze, &[value]) => self.value(value),
            (ir::Op::ExtractElement | ir::Op::InsertElement, [.., index]) => self.lane(data, operands, *index),
            (ir::Op::ShuffleVector, &[first, second, mask]) => self.shuffle(first, second, mask, data.ty),
            (ir::Op::ExtractValue(path), &[aggregate]) => {
                let mut words = Words::from_slice(&self.module.paths[path]);
                words.insert(0, self.id(aggregate)?);
                self.value_type(data.ty)?;
                let ty = self.member_type(data.ty)?;
                Ok(self.emit(Op::CompositeExtract, ty, &words))
            }
            (ir::Op::InsertValue(path), &[aggregate, value]) => {
                let path = &self.module.paths[path];
                let member = self.member_type(self.module.types.member_at(data.ty, path).unwrap_or(Type::VOID))?;
                let mut words = Words::from_slice(&[self.value_as(value, member)?, self.id(aggregate)?]);
                words.extend_from_slice(path);
                let ty = self.ty(data.ty)?;
                Ok(self.emit(Op::CompositeInsert, ty, &words))
            }
            (ir::Op::Call { site, .. }, _) => self.call(inst, self.module.call_sites[site].signature),
            (ir::Op::Machine { .. }, _) => match Instruction::of(data.op) {
                Some(instruction) => self.machine(instruction, data.ty, operands),
                None => Err(Error::internal("an operation of another target has reached SPIR-V")),
            },
            (ir::Op::AtomicRmw(op, access), &[pointer, value]) => self.atomic_update(op, access, pointer, value),
            (ir::Op::CmpXchg { access, failure, .. }, _) => self.compare_exchange(access, failure, data.ty, operands),
            (ir::Op::Fence(ordering, scope), _) => self.fence(ordering, scope),
            (ir::Op::Alloca { ty, .. }, &[count]) => self.variable_length_array(data.ty, ty, count),
            _ => Err(Error::unsupported(format!("`{}` is not supported", data.op.name()))),
        }
    }

    /// An instruction whose operands are all ids.
    #[inline]
    pub fn simple(&mut self, op: Op, result: Type, operands: &[Value]) -> Result<Typed> {
        let ty = self.value_type(result)?;
        if let &[left, right] = operands {
            let ids = [self.id(left)?, self.id(right)?];
            return Ok(self.emit(op, ty, &ids));
        }
        let mut words = Words::new();
        for &operand in operands {
            words.push(self.id(operand)?);
        }
        Ok(self.emit(op, ty, &words))
    }

    /// The same, for one that SPIR-V does not have on `bfloat`. It is done on `float`, which is exact
    /// enough for the rounding back to be right.
    #[inline]
    fn arithmetic(&mut self, op: Op, result: Type, operands: &[Value]) -> Result<Typed> {
        let operand = self.type_of(operands[0]);
        if self.module.types.float_kind(operand) != Some(FloatKind::BFloat) {
            return self.simple(op, result, operands);
        }
        let wide = self.shaped_like(operand, Type::F32)?;
        let mut words = Words::new();
        for &operand in operands {
            let narrow = self.id(operand)?;
            words.push(self.emit(Op::FConvert, wide, &[narrow]).id);
        }
        let ty = self.value_type(result)?;
        if result != operand {
            return Ok(self.emit(op, ty, &words));
        }
        let exact = self.emit(op, wide, &words);
        Ok(self.emit(Op::FConvert, ty, &[exact.id]))
    }

    /// `scalar`, or a vector of it as long as `shape`.
    pub fn shaped_like(&mut self, shape: Type, scalar: Type) -> Result<Id> {
        let scalar = self.ty(scalar)?;
        Ok(self.module.types.lanes(shape).map_or(scalar, |lanes| self.writer.ty(Op::TypeVector, &[scalar, lanes])))
    }

    /// The constant of type `ty` that has `lane` in each lane.
    fn splat(&mut self, ty: Type, lane: Id) -> Result<Typed> {
        let lanes = self.module.types.lanes(ty);
        let ty = self.value_type(ty)?;
        Ok(Typed { id: lanes.map_or(lane, |lanes| self.composite(ty, &Words::from_elem(lane, lanes as usize))), ty })
    }

    /// The constant of type `ty` that has these bits in each lane.
    pub fn splat_bits(&mut self, ty: Type, bits: u64) -> Result<Id> {
        let scalar = self.module.types.scalar(ty);
        let id = self.value_type(scalar)?;
        let width = self.module.bits_of(scalar) as u32;
        let lane = self.writer.number(id, width, ir::truncate(bits.into(), width) as u64);
        Ok(self.splat(ty, lane)?.id)
    }

    fn binary(&mut self, op: BinaryOp, data: &ir::InstData, left: Value, right: Value) -> Result<Typed> {
        // Vulkan leaves `OpSRem` undefined for negative operands.
        if op == BinaryOp::SRem && self.is_shader {
            let quotient = self.simple(Op::SDiv, data.ty, &[left, right])?;
            let left = self.id(left)?;
            let right = self.id(right)?;
            let whole = self.emit(Op::IMul, quotient.ty, &[quotient.id, right]);
            return Ok(self.emit(Op::ISub, whole.ty, &[left, whole.id]));
        }
        let opcode = match op {
            _ if self.module.types.scalar(data.ty) != Type::I1 => binary_opcode(op),
            BinaryOp::And => Op::LogicalAnd,
            BinaryOp::Or => Op::LogicalOr,
            BinaryOp::Xor => Op::LogicalNotEqual,
            _ => return Err(self.unsupported_type(&format!("`{}`", op.name()), data.ty)),
        };
        let result = self.arithmetic(opcode, data.ty, &[left, right])?;
        if op.is_float() {
            self.decorate_float(result.id, op, data)?;
        } else if data.flags.intersects(Flags::NSW | Flags::NUW) && self.states_wrapping {
            self.decorate_wrapping(result.id, op, data.flags);
        }
        Ok(result)
    }

    fn decorate_float(&mut self, id: Id, op: BinaryOp, data: &ir::InstData) -> Result<()> {
        let may_fuse = matches!(op, BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul);
        if may_fuse && !data.flags.contains(Flags::CONTRACT) {
            if self.is_shader {
                self.writer.decorate(id, Decoration::NoContraction, &[]);
            } else if let Some(function) = self.referrer {
                self.forbids_contraction[function] = true;
            }
        }
        let meanings = [
            (Flags::NNAN, FPFastMathMode::NOT_NAN),
            (Flags::NINF, FPFastMathMode::NOT_INF),
            (Flags::NSZ, FPFastMathMode::NSZ),
            (Flags::ARCP, FPFastMathMode::ALLOW_RECIP),
            (Flags::FAST, FPFastMathMode::FAST),
        ];
        let mode: FPFastMathMode =
            meanings.iter().filter(|entry| data.flags.contains(entry.0)).map(|entry| entry.1).collect();
        if !mode.is_empty() && !self.is_shader && self.module.types.float_kind(data.ty) != Some(FloatKind::BFloat) {
            let mode = self.fast_math_mode(mode, data.flags);
            self.writer.decorate(id, Decoration::FPFastMathMode, &[mode.bits()]);
        }
        Ok(())
    }

    /// With `SPV_KHR_float_controls2`, the flags that `Fast` stands for have bits of their own.
    fn fast_math_mode(&self, mut mode: FPFastMathMode, flags: Flags) -> FPFastMathMode {
        if self.writer.features.has(Capability::FloatControls2) {
            mode -= FPFastMathMode::FAST;
            mode.set(FPFastMathMode::ALLOW_CONTRACT, flags.contains(Flags::CONTRACT));
            mode.set(FPFastMathMode::ALLOW_REASSOC, flags.contains(Flags::REASSOC));
            mode.set(FPFastMathMode::ALLOW_TRANSFORM, flags.contains(Flags::CONTRACT | Flags::REASSOC));
        }
        mode
    }

    fn decorate_wrapping(&mut self, id: Id, op: BinaryOp, flags: Flags) {
        if matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl) {
            self.writer.features.add_extension(super::emitter::WRAPPING_EXTENSION);
            for (flag, decoration) in [(Flags::NSW, Decoration::NoSignedWrap), (Flags::NUW, Decoration::NoUnsignedWrap)]
            {
                if flags.contains(flag) {
                    self.writer.decorate(id, decoration, &[]);
                }
            }
        }
    }

    fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Result<Typed> {
        let types = &self.module.types;
        let from = self.type_of(value);
        match op {
            CastOp::Bitcast if from == to => self.value(value),
            // Without a pointee to take on, the pointer stays as it is until a use wants another.
            CastOp::Bitcast if types.is_pointer(to) && types.pointee(to).is_none() => self.value(value),
            CastOp::Bitcast if types.is_pointer(to) => {
                let ty = self.ty(to)?;
                Ok(Typed { id: self.value_as(value, ty)?, ty })
            }
            CastOp::AddrSpaceCast => self.cast_space(value, to),
            CastOp::Trunc if types.scalar(to) == Type::I1 => {
                let value = self.value(value)?;
                let one = self.splat_bits(from, 1)?;
                let ty = self.ty(to)?;
                let lowest = self.emit(Op::BitwiseAnd, value.ty, &[value.id, one]);
                Ok(self.emit(Op::IEqual, ty, &[lowest.id, one]))
            }
            _ if types.scalar(from) == Type::I1 => {
                let sign: i8 = if matches!(op, CastOp::SExt | CastOp::SiToFp) { -1 } else { 1 };
                let set = types.float_kind(to).map_or(sign as u64, |kind| kind.encode(sign.into()) as u64);
                let operands = [self.id(value)?, self.splat_bits(to, set)?, self.splat_bits(to, 0)?];
                let ty = self.ty(to)?;
                Ok(self.emit(Op::Select, ty, &operands))
            }
            CastOp::PtrToInt | CastOp::PtrToAddr => {
                let pointer = self.pointer(value)?;
                let ty = self.ty(to)?;
                Ok(self.emit(Op::ConvertPtrToU, ty, &[pointer.id]))
            }
            CastOp::IntToPtr if self.ty(to).is_ok_and(|ty| !self.pointees.contains_key(&ty)) => {
                Err(self.unsupported_type("a cast of an integer to a handle", to))
            }
            _ => self.simple(cast_opcode(op), to, &[value]),
        }
    }

    fn compare_ints(&mut self, predicate: IntPredicate, left: Value, right: Value, result: Type) -> Result<Typed> {
        let operand = self.type_of(left);
        if let Some(space) = self.module.types.space(operand) {
            // Comparing pointers directly would take SPIR-V 1.4.
            let integer = self.ty(if self.module.layout.pointer_bits(space) > 32 { Type::I64 } else { Type::I32 })?;
            let mut addresses = [0; 2];
            for (address, pointer) in addresses.iter_mut().zip([left, right]) {
                let pointer = self.pointer(pointer)?;
                *address = self.emit(Op::ConvertPtrToU, integer, &[pointer.id]).id;
            }
            let ty = self.ty(result)?;
            return Ok(self.emit(int_comparison(predicate), ty, &addresses));
        }
        let op = match predicate {
            _ if self.module.types.scalar(operand) != Type::I1 => int_comparison(predicate),
            IntPredicate::Eq => Op::LogicalEqual,
            IntPredicate::Ne => Op::LogicalNotEqual,
            _ => return Err(self.unsupported_type("an ordering", operand)),
        };
        self.simple(op, result, &[left, right])
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, left: Value, right: Value, result: Type) -> Result<Typed> {
        match float_comparison(predicate) {
            op @ (Op::ConstantFalse | Op::ConstantTrue) => {
                let ty = self.ty(Type::I1)?;
                let lane = self.writer.constant(op, ty, &[]);
                self.splat(result, lane)
            }
            // Only kernels have these two.
            op @ (Op::Ordered | Op::Unordered) if self.is_shader => {
                let first = self.arithmetic(Op::IsNan, result, &[left])?;
                let second = self.arithmetic(Op::IsNan, result, &[right])?;
                let either = self.emit(Op::LogicalOr, first.ty, &[first.id, second.id]);
                Ok(if op == Op::Ordered { self.emit(Op::LogicalNot, either.ty, &[either.id]) } else { either })
            }
            op => self.arithmetic(op, result, &[left, right]),
        }
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value, result: Type) -> Result<Typed> {
        let ty = self.value_type(result)?;
        let mut chooser = self.value(condition)?;
        let types = &self.module.types;
        if types.scalar_bits(result).is_none() && !self.pointees.contains_key(&ty) {
            return Err(self.unsupported_type("a `select`", result));
        }
        // One condition for all lanes would take SPIR-V 1.4.
        if let Some(lanes) = types.lanes(result).filter(|_| self.type_of(condition) == Type::I1) {
            let conditions = self.shaped_like(result, Type::I1)?;
            chooser = self.emit(Op::CompositeConstruct, conditions, &Words::from_elem(chooser.id, lanes as usize));
        }
        let operands = [chooser.id, self.value_as(if_true, ty)?, self.value_as(if_false, ty)?];
        Ok(self.emit(Op::Select, ty, &operands))
    }

    /// `extractelement` or `insertelement`.
    fn lane(&mut self, data: &ir::InstData, operands: &[Value], index: Value) -> Result<Typed> {
        let is_insert = data.op == ir::Op::InsertElement;
        let Some(index) = self.module.as_u64(index) else {
            return self.simple(
                if is_insert { Op::VectorInsertDynamic } else { Op::VectorExtractDynamic },
                data.ty,
                operands,
            );
        };
        let ty = self.value_type(data.ty)?;
        let vector = self.id(operands[0])?;
        if Some(index) >= self.module.types.member_count(self.type_of(operands[0])) {
            return Ok(Typed { id: self.writer.constant(Op::Undef, ty, &[]), ty });
        }
        Ok(if is_insert {
            let value = self.id(operands[1])?;
            self.emit(Op::CompositeInsert, ty, &[value, vector, index as u32])
        } else {
            self.emit(Op::CompositeExtract, ty, &[vector, index as u32])
        })
    }

    fn shuffle(&mut self, first: Value, second: Value, mask: Value, result: Type) -> Result<Typed> {
        let ty = self.value_type(result)?;
        let mut words = Words::from_slice(&[self.id(first)?, self.id(second)?]);
        let lanes = 0..self.module.types.lanes(result).expect("a shuffle gives a vector");
        words.extend(lanes.map(|lane| self.module.shuffle_lane(mask, lane).unwrap_or(u32::MAX)));
        Ok(self.emit(Op::VectorShuffle, ty, &words))
    }

    fn call(&mut self, inst: Inst, mut signature: Type) -> Result<Typed> {
        let module = self.module;
        let body = self.body();
        let (op, target) = match module.callee(body, inst) {
            Some(callee) => {
                let name = &module.strings[module[callee].name];
                let is_imported = || self.imported_intrinsics.iter().any(|prefix| name.starts_with(prefix.as_bytes()));
                if name.starts_with(b"llvm.") && !is_imported() || module.types.is_variadic(module[callee].ty) {
                    return Err(Error::unsupported(format!("a call of `{}` is not supported", module.name_of(callee))));
                }
                signature = module[callee].ty;
                (Op::FunctionCall, self.function_id(callee))
            }
            None => {
                self.writer.features.require(Capability::FunctionPointersINTEL)?;
                let callee = body.operand(inst, 0);
                let pointer = self.pointer_type(module.types.space_of(self.type_of(callee)), signature)?;
                (Op::FunctionPointerCallINTEL, self.value_as(callee, pointer)?)
            }
        };
        let params = module.types.params(signature);
        let arguments = body.arguments(inst);
        let result = module.types.result(signature);
        let agrees = |a: Type, b: Type| {
            a == b || module.types.space(a).is_some_and(|space| Some(space) == module.types.space(b))
        };
        if params.len() != arguments.len() || !agrees(result, body[inst].ty) {
            return Err(Error::unsupported("a call whose type differs from its function's is not supported"));
        }
        let mut words = Words::from_slice(&[target]);
        for (&argument, &param) in arguments.iter().zip(params) {
            let ty = self.value_type(param)?;
            words.push(self.value_as(argument, ty)?);
        }
        let ty = self.value_type(result)?;
        let value = self.emit(op, ty, &words);
        Ok(if result == Type::VOID { Typed::default() } else { value })
    }
}
