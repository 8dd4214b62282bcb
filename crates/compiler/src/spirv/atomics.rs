//! Atomic instructions and fences, with their scopes and orderings.

use spirv::{Capability, MemorySemantics, Op, Scope};
use throughline_ir::{Access, Error, Ordering, Result, RmwOp, SyncScope, Type, Value};

use super::writer::Words;
use super::{Emitter, Id, Typed};

/// The bits of SPIR-V's memory semantics for an ordering.
fn ordering_semantics(ordering: Ordering) -> MemorySemantics {
    match ordering {
        Ordering::Acquire => MemorySemantics::ACQUIRE,
        Ordering::Release => MemorySemantics::RELEASE,
        Ordering::AcqRel => MemorySemantics::ACQUIRE_RELEASE,
        Ordering::SeqCst => MemorySemantics::SEQUENTIALLY_CONSISTENT,
        _ => MemorySemantics::RELAXED,
    }
}

pub(super) fn atomic_opcode(update: RmwOp) -> Result<Op> {
    Ok(match update {
        RmwOp::Xchg => Op::AtomicExchange,
        RmwOp::Add => Op::AtomicIAdd,
        RmwOp::Sub => Op::AtomicISub,
        RmwOp::And => Op::AtomicAnd,
        RmwOp::Or => Op::AtomicOr,
        RmwOp::Xor => Op::AtomicXor,
        RmwOp::Max => Op::AtomicSMax,
        RmwOp::Min => Op::AtomicSMin,
        RmwOp::UMax => Op::AtomicUMax,
        RmwOp::UMin => Op::AtomicUMin,
        RmwOp::FAdd => Op::AtomicFAddEXT,
        RmwOp::FMax => Op::AtomicFMaxEXT,
        RmwOp::FMin => Op::AtomicFMinEXT,
        _ => return Err(Error::unsupported(format!("`atomicrmw {}` is not supported", update.name()))),
    })
}

impl Emitter<'_> {
    fn scope(&mut self, scope: SyncScope) -> Id {
        let scope = match &self.module.strings[self.module.sync_scope_name(scope)] {
            b"singlethread" | b"work_item" | b"workitem" => Scope::Invocation,
            b"subgroup" | b"sub_group" | b"wavefront" => Scope::Subgroup,
            b"workgroup" | b"work_group" => Scope::Workgroup,
            b"device" | b"agent" => Scope::Device,
            _ if self.is_shader => Scope::Device,
            _ => Scope::CrossDevice,
        };
        self.writer.word(scope as u32)
    }

    /// An ordering in LLVM covers all of memory.
    fn semantics(&mut self, mut ordering: Ordering, op: Op) -> Id {
        let mut memory = MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::CROSS_WORKGROUP_MEMORY;
        if self.is_shader {
            memory = MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::UNIFORM_MEMORY;
            ordering = match (ordering, op) {
                (Ordering::SeqCst, Op::AtomicLoad) => Ordering::Acquire,
                (Ordering::SeqCst, Op::AtomicStore) => Ordering::Release,
                _ => ordering.min(Ordering::AcqRel),
            };
        }
        let order = ordering_semantics(ordering);
        self.writer.word(if order.is_empty() { order } else { order | memory }.bits())
    }

    pub fn fence(&mut self, ordering: Ordering, scope: SyncScope) -> Result<Typed> {
        let operands = [self.scope(scope), self.semantics(ordering, Op::MemoryBarrier)];
        self.writer.code.push(Op::MemoryBarrier, &operands);
        Ok(Typed::default())
    }

    /// Requires what an atomic instruction needs for a value of this type.
    pub fn require_atomic(&mut self, op: Op, ty: Type) -> Result<()> {
        use Capability::*;
        let capability = match (op, ty) {
            (Op::AtomicFAddEXT, Type::F16) => AtomicFloat16AddEXT,
            (Op::AtomicFAddEXT, Type::F32) => AtomicFloat32AddEXT,
            (Op::AtomicFAddEXT, Type::F64) => AtomicFloat64AddEXT,
            (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Type::F16) => AtomicFloat16MinMaxEXT,
            (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Type::F32) => AtomicFloat32MinMaxEXT,
            (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Type::F64) => AtomicFloat64MinMaxEXT,
            (Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT, _) => {
                return Err(self.unsupported_type("an atomic", ty));
            }
            (_, Type::I64) => Int64Atomics,
            (_, Type::I8 | Type::I16 | Type::I32) => return Ok(()),
            (Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange, Type::F16 | Type::F32 | Type::F64) => return Ok(()),
            _ => return Err(self.unsupported_type("an atomic", ty)),
        };
        self.writer.features.require(capability)?;
        if op == Op::AtomicFAddEXT {
            self.writer.features.add_extension("SPV_EXT_shader_atomic_float_add");
        }
        Ok(())
    }

    /// An atomic instruction on a `held`. A pointer is handled as the integer of its address.
    pub fn atomic(
        &mut self,
        op: Op,
        access: Access,
        held: Type,
        pointer: Value,
        failure: Option<Ordering>,
        values: &[Value],
    ) -> Result<Typed> {
        let is_pointer = self.module.types.is_pointer(held);
        let number = if !is_pointer {
            held
        } else if self.module.bits_of(held) > 32 {
            Type::I64
        } else {
            Type::I32
        };
        self.require_atomic(op, number)?;
        self.require_writable(pointer)?;
        let ty = self.value_type(number)?;
        // The ordering on success may not be the weaker one.
        let ordering = match (access.ordering, failure) {
            (Ordering::Release, Some(Ordering::Acquire)) => Ordering::AcqRel,
            (ordering, failure) => ordering.max(failure.unwrap_or_default()),
        };
        let mut words = Words::from_slice(&[
            self.pointer_as(pointer, number)?,
            self.scope(access.scope),
            self.semantics(ordering, op),
        ]);
        words.extend(failure.map(|failure| self.semantics(failure, Op::AtomicLoad)));
        for &value in values {
            words.push(self.atomic_operand(value, ty)?);
        }
        if op == Op::AtomicStore {
            self.writer.code.push(op, &words);
            return Ok(Typed::default());
        }
        let old = self.emit(op, ty, &words);
        if !is_pointer || failure.is_some() {
            return Ok(old);
        }
        let ty = self.ty(held)?;
        Ok(self.emit(Op::ConvertUToPtr, ty, &[old.id]))
    }

    fn atomic_operand(&mut self, value: Value, ty: Id) -> Result<Id> {
        if !self.module.types.is_pointer(self.type_of(value)) {
            return self.id(value);
        }
        let pointer = self.pointer(value)?;
        Ok(self.emit(Op::ConvertPtrToU, ty, &[pointer.id]).id)
    }

    pub fn atomic_update(&mut self, update: RmwOp, access: Access, pointer: Value, value: Value) -> Result<Typed> {
        let op = atomic_opcode(update)?;
        self.atomic(op, access, self.type_of(value), pointer, None, &[value])
    }

    pub fn compare_exchange(
        &mut self,
        access: Access,
        failure: Ordering,
        result: Type,
        operands: &[Value],
    ) -> Result<Typed> {
        let pointer = operands[0];
        let expected = operands[1];
        let replacement = operands[2];
        let held = self.module.types.member(result, 0).unwrap_or(Type::VOID);
        let mut old =
            self.atomic(Op::AtomicCompareExchange, access, held, pointer, Some(failure), &[replacement, expected])?;
        let expected = self.atomic_operand(expected, old.ty)?;
        let boolean = self.ty(Type::I1)?;
        let succeeded = self.emit(Op::IEqual, boolean, &[old.id, expected]);
        if self.module.types.is_pointer(held) {
            let ty = self.member_type(held)?;
            old = self.emit(Op::ConvertUToPtr, ty, &[old.id]);
        }
        let ty = self.ty(result)?;
        Ok(self.emit(Op::CompositeConstruct, ty, &[old.id, succeeded.id]))
    }
}
