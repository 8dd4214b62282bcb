//! The instructions that touch memory: variables, addresses, loads, stores and atomics.

use spirv::{Capability, Decoration, MemoryAccess, MemorySemantics, Op, Scope, StorageClass};
use throughline_ir::{Access, Align, Error, Flags, Inst, Ordering, Result, RmwOp, SyncScope, Type, Value};

use super::writer::Words;
use super::{Emitter, Id, Typed};

/// The bits of SPIR-V's memory semantics for an ordering.
pub(super) fn ordering_semantics(ordering: Ordering) -> MemorySemantics {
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
        _ => return Err(Error::new(format!("`atomicrmw {}` is not supported", update.name()))),
    })
}

/// An alignment as a literal, which has 32 bits.
pub(super) fn alignment_word(align: Align) -> Option<u32> {
    align.bytes().map(|bytes| bytes.min(1 << 31) as u32)
}

/// Variables and addresses.
impl Emitter<'_> {
    pub fn local_variable(&mut self, pointer: Type, ty: Type, count: u64, align: Align) -> Result<Typed> {
        let space = self.module.types.space(pointer).unwrap_or(0);
        if self.storage_class(space)? != StorageClass::Function {
            return Err(Error::new(format!("an `alloca` in address space {space} is not supported")));
        }
        let mut held = self.ty(ty)?;
        if count > 1 {
            let length = self.array_length(count)?;
            held = self.writer.ty(Op::TypeArray, &[held, length]);
        }
        let pointer = if count > 1 { self.pointer_to(space, held) } else { self.pointer_type(space, ty) }?;
        let variable = self.emit(Op::Variable, pointer, &[StorageClass::Function as u32]);
        if let Some(bytes) = alignment_word(align).filter(|_| !self.is_shader) {
            self.writer.decorate(variable.id, Decoration::Alignment, &[bytes]);
        }
        Ok(variable)
    }

    pub fn variable_length_array(&mut self, pointer: Type, element: Type, count: Value) -> Result<Typed> {
        let needed = self.writer.features.require(Capability::VariableLengthArrayINTEL);
        needed.map_err(|error| Error::new(format!("an `alloca` of a variable size is not supported: {error}")))?;
        let (ty, count) = (self.pointer_type(self.module.types.space(pointer).unwrap_or(0), element)?, self.id(count)?);
        Ok(self.emit(Op::VariableLengthArrayINTEL, ty, &[count]))
    }

    /// An operand that must be a real pointer, rather than an image that the IR spells as one.
    pub fn pointer(&mut self, value: Value) -> Result<Typed> {
        let found = self.value(value)?;
        self.check_pointer_cast(found.ty, found.ty).map(|()| found)
    }

    /// `pointer`, cast if need be to point to a `pointee`.
    #[inline]
    pub fn pointer_as(&mut self, pointer: Value, pointee: Type) -> Result<Id> {
        // A shader's pointers are exact already, and may have types with a layout of their own.
        if self.is_shader {
            return self.id(pointer);
        }
        let ty = self.pointer_type(self.module.types.space(self.type_of(pointer)).unwrap_or(0), pointee)?;
        self.value_as(pointer, ty)
    }

    /// The address space and the SPIR-V type of a `getelementptr`.
    pub fn gep_type(&mut self, source: Type, base: Type, indexes: &[Value]) -> Result<(u32, Id)> {
        let (module, mut reached) = (self.module, source);
        for &index in indexes.iter().skip(1) {
            reached = module.types.member(reached, module.as_u64(index).unwrap_or(0)).unwrap_or(reached);
        }
        let space = module.types.space(base).unwrap_or(0);
        if indexes.len() > 1 && module.types.is_pointer(reached) {
            let member = self.member_type(reached)?;
            return Ok((space, self.pointer_to(space, member)?));
        }
        Ok((space, self.pointer_type(space, reached)?))
    }

    pub fn gep(&mut self, source: Type, flags: Flags, base: Value, indexes: &[Value]) -> Result<Typed> {
        let Some((&first, rest)) = indexes.split_first() else { return self.value(base) };
        let (_, ty) = self.gep_type(source, self.type_of(base), indexes)?;
        let (op, indexes) = match (self.is_shader, flags.contains(Flags::INBOUNDS)) {
            (true, _) if self.module.is_zero(first) => (Op::AccessChain, rest),
            (true, _) => return Err(Error::new("this pointer arithmetic is not supported")),
            (false, true) => (Op::InBoundsPtrAccessChain, indexes),
            (false, false) => (Op::PtrAccessChain, indexes),
        };
        let mut words = Words::from_slice(&[self.pointer_as(base, source)?]);
        for &index in indexes {
            words.push(self.id(index)?);
        }
        Ok(self.emit(op, ty, &words))
    }

    /// The instruction and the result type that take `pointer` into another address space.
    pub fn space_cast(&mut self, pointer: Typed, space: u32) -> Result<(Op, Id)> {
        use StorageClass::{CrossWorkgroup, DeviceOnlyALTERA, Function, Generic, HostOnlyALTERA, Workgroup};
        self.check_pointer_cast(pointer.ty, pointer.ty)?;
        let (from, pointee) = self.pointees[&pointer.ty];
        let (from, into) = (StorageClass::from_u32(from).unwrap_or(Generic), self.storage_class(space)?);
        let op = match (from, into) {
            _ if from == into => Op::Bitcast,
            (Function | Workgroup | CrossWorkgroup, Generic) => Op::PtrCastToGeneric,
            (Generic, Function | Workgroup | CrossWorkgroup) => Op::GenericCastToPtr,
            (DeviceOnlyALTERA | HostOnlyALTERA, CrossWorkgroup) => Op::PtrCastToCrossWorkgroupALTERA,
            (CrossWorkgroup, DeviceOnlyALTERA | HostOnlyALTERA) => Op::CrossWorkgroupCastToPtrALTERA,
            _ => {
                return Err(Error::new(format!(
                    "an `addrspacecast` from {from:?} to {into:?} memory is not supported"
                )));
            }
        };
        Ok((op, self.pointer_to(space, pointee)?))
    }

    pub fn cast_space(&mut self, value: Value, to: Type) -> Result<Typed> {
        let pointer = self.value(value)?;
        // An image or an event that the IR spells as a pointer is in no address space.
        if !self.pointees.contains_key(&pointer.ty) {
            return Ok(pointer);
        }
        let space = self.module.types.space(to).unwrap_or(0);
        if self.module.is_zero(value) {
            let ty = self.pointer_type(space, Type::I8)?;
            return Ok(Typed { id: self.writer.constant(Op::ConstantNull, ty, &[]), ty });
        }
        let (op, ty) = self.space_cast(pointer, space)?;
        Ok(if ty == pointer.ty { pointer } else { self.emit(op, ty, &[pointer.id]) })
    }
}

/// Loads and stores.
impl Emitter<'_> {
    /// Appends the memory operands of an access.
    #[inline]
    pub fn memory_operands(&self, inst: Inst, access: Access, words: &mut Words) {
        let alignment = alignment_word(access.align).filter(|_| !self.is_shader);
        let mut mask = MemoryAccess::NONE;
        mask.set(MemoryAccess::VOLATILE, access.volatile);
        mask.set(MemoryAccess::ALIGNED, alignment.is_some());
        let attachments = self.body()[inst].attachments;
        mask.set(
            MemoryAccess::NONTEMPORAL,
            !attachments.is_empty() && !self.module.attachment(attachments, "nontemporal").is_null(),
        );
        if !mask.is_empty() {
            words.push(mask.bits());
            words.extend(alignment);
        }
    }

    #[inline]
    pub fn load(&mut self, inst: Inst, pointer: Value, access: Access) -> Result<Typed> {
        let held = self.body()[inst].ty;
        if access.is_atomic() {
            return self.atomic(Op::AtomicLoad, access, held, pointer, None, &[]);
        }
        let (ty, mut words) = (self.value_type(held)?, Words::new());
        words.push(self.pointer_as(pointer, held)?);
        self.memory_operands(inst, access, &mut words);
        Ok(self.emit(Op::Load, ty, &words))
    }

    #[inline]
    pub fn store(&mut self, inst: Inst, value: Value, pointer: Value, access: Access) -> Result<Typed> {
        let held = self.type_of(value);
        self.require_writable(pointer)?;
        if access.is_atomic() {
            return self.atomic(Op::AtomicStore, access, held, pointer, None, &[value]);
        }
        let mut words = Words::new();
        if self.module.types.is_pointer(held) && !self.is_shader {
            words.extend(self.stored_pointer(value, pointer)?);
        } else {
            words.extend([self.pointer_as(pointer, held)?, self.id(value)?]);
        }
        self.memory_operands(inst, access, &mut words);
        self.writer.code.push(Op::Store, &words);
        Ok(Typed::default())
    }

    #[inline]
    pub fn require_writable(&self, pointer: Value) -> Result<()> {
        match self.module.types.space(self.type_of(pointer)).and_then(|space| self.hooks.storage_class(space)) {
            Some(StorageClass::UniformConstant) => Err(Error::new("constant memory cannot be written, or be atomic")),
            _ => Ok(()),
        }
    }

    /// The address and the value for a store of a pointer. If the slot holds pointers of that kind,
    /// the value is cast, and otherwise the address.
    fn stored_pointer(&mut self, value: Value, slot: Value) -> Result<[Id; 2]> {
        let (address, stored) = (self.pointer(slot)?, self.value(value)?);
        let held = self.pointees[&address.ty].1;
        if stored.ty == held || self.check_pointer_cast(stored.ty, held).is_ok() || self.handles.contains(&held) {
            return Ok([address.id, self.value_as(value, held)?]);
        }
        let ty = self.pointer_to(self.module.types.space(self.type_of(slot)).unwrap_or(0), stored.ty)?;
        Ok([self.value_as(slot, ty)?, stored.id])
    }
}

/// Atomics.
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
    fn atomic(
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
        let (pointer, expected, replacement) = (operands[0], operands[1], operands[2]);
        let held = self.module.types.member(result, 0).unwrap_or(Type::VOID);
        let mut old =
            self.atomic(Op::AtomicCompareExchange, access, held, pointer, Some(failure), &[replacement, expected])?;
        let (expected, boolean) = (self.atomic_operand(expected, old.ty)?, self.ty(Type::I1)?);
        let succeeded = self.emit(Op::IEqual, boolean, &[old.id, expected]);
        if self.module.types.is_pointer(held) {
            let ty = self.member_type(held)?;
            old = self.emit(Op::ConvertUToPtr, ty, &[old.id]);
        }
        let ty = self.ty(result)?;
        Ok(self.emit(Op::CompositeConstruct, ty, &[old.id, succeeded.id]))
    }
}
