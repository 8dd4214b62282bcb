//! Variables, addresses, loads and stores.

use spirv::{Capability, Decoration, MemoryAccess, Op, StorageClass};
use throughline_ir::{Access, Align, Error, Flags, InstData, Result, Space, Type, Value};

use super::writer::Words;
use super::{Emitter, Id, Typed};

/// An alignment as a literal, which has 32 bits.
pub(super) fn alignment_word(align: Align) -> Option<u32> {
    align.bytes().map(|bytes| bytes.min(1 << 31) as u32)
}

/// Variables and addresses.
impl Emitter<'_> {
    pub fn local_variable(&mut self, pointer: Type, ty: Type, count: u64, align: Align) -> Result<Typed> {
        let space = self.module.types.space_of(pointer);
        if self.storage_class(space)? != StorageClass::Function {
            return Err(Error::unsupported(format!("an `alloca` in address space {space} is not supported")));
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
        needed
            .map_err(|error| error.reworded(|why| format!("an `alloca` of a variable size is not supported: {why}")))?;
        let ty = self.pointer_type(self.module.types.space_of(pointer), element)?;
        let count = self.id(count)?;
        Ok(self.emit(Op::VariableLengthArrayINTEL, ty, &[count]))
    }

    /// An operand that must be a real pointer, rather than an image that the IR spells as one.
    pub fn pointer(&mut self, value: Value) -> Result<Typed> {
        let found = self.value(value)?;
        self.check_pointer_cast(found.ty, found.ty).map(|()| found)
    }

    /// `pointer`, cast if need be to point to a `pointee`.
    #[inline(always)]
    pub fn pointer_as(&mut self, pointer: Value, pointee: Type) -> Result<Id> {
        let local = self.locals[pointer];
        if local.id != 0 && local.ty == self.latest_pointers[pointee] {
            return Ok(local.id);
        }
        self.other_pointer_as(pointer, pointee)
    }

    #[inline(never)]
    fn other_pointer_as(&mut self, pointer: Value, pointee: Type) -> Result<Id> {
        // A shader's pointers are exact already, and may have types with a layout of their own.
        if self.is_shader {
            return self.id(pointer);
        }
        let ty = self.pointer_type(self.space_of(pointer)?, pointee)?;
        self.latest_pointers[pointee] = ty;
        self.value_as(pointer, ty)
    }

    /// The address space and the SPIR-V type of a `getelementptr`.
    pub fn gep_type(&mut self, source: Type, base: Type, indexes: &[Value]) -> Result<(Space, Id)> {
        let module = self.module;
        let mut reached = source;
        for &index in indexes.iter().skip(1) {
            reached = module.indexed_type(reached, index);
        }
        let space = module.types.space_of(base);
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
            (true, _) => return Err(Error::unsupported("this pointer arithmetic is not supported")),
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
    pub fn space_cast(&mut self, pointer: Typed, space: Space) -> Result<(Op, Id)> {
        use StorageClass::{CrossWorkgroup, DeviceOnlyALTERA, Function, Generic, HostOnlyALTERA, Workgroup};
        self.check_pointer_cast(pointer.ty, pointer.ty)?;
        let (from, pointee) = self.pointees[&pointer.ty];
        let from = StorageClass::from_u32(from).unwrap_or(Generic);
        let into = self.storage_class(space)?;
        let op = match (from, into) {
            _ if from == into => Op::Bitcast,
            (Function | Workgroup | CrossWorkgroup, Generic) => Op::PtrCastToGeneric,
            (Generic, Function | Workgroup | CrossWorkgroup) => Op::GenericCastToPtr,
            (DeviceOnlyALTERA | HostOnlyALTERA, CrossWorkgroup) => Op::PtrCastToCrossWorkgroupALTERA,
            (CrossWorkgroup, DeviceOnlyALTERA | HostOnlyALTERA) => Op::CrossWorkgroupCastToPtrALTERA,
            _ => {
                return Err(Error::unsupported(format!(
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
        let space = self.module.types.space_of(to);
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
    /// The memory operands of an access: the mask and the alignment, and how many of the two are written.
    #[inline(always)]
    fn memory_words(&self, data: &InstData, access: Access) -> ([u32; 2], usize) {
        let alignment = alignment_word(access.align).filter(|_| !self.is_shader);
        let mut mask = MemoryAccess::NONE;
        mask.set(MemoryAccess::VOLATILE, access.volatile);
        mask.set(MemoryAccess::ALIGNED, alignment.is_some());
        let attachments = data.attachments;
        mask.set(
            MemoryAccess::NONTEMPORAL,
            !attachments.is_empty() && !self.module.attachment(attachments, "nontemporal").is_null(),
        );
        match alignment {
            Some(bytes) => ([mask.bits(), bytes], 2),
            None => ([mask.bits(); 2], usize::from(!mask.is_empty())),
        }
    }

    #[inline(never)]
    pub fn load(&mut self, data: &InstData, pointer: Value, access: Access) -> Result<Typed> {
        let held = data.ty;
        if access.is_atomic() {
            return self.atomic(Op::AtomicLoad, access, held, pointer, None, &[]);
        }
        let ty = self.value_type(held)?;
        let address = self.pointer_as(pointer, held)?;
        let ([mask, alignment], len) = self.memory_words(data, access);
        let id = self.writer.new_id();
        self.writer.code.push_first(Op::Load, [ty, id, address, mask, alignment], 3 + len);
        Ok(Typed { id, ty })
    }

    #[inline(never)]
    pub fn store(&mut self, data: &InstData, value: Value, pointer: Value, access: Access) -> Result<Typed> {
        let held = self.type_of(value);
        self.require_writable(pointer)?;
        if access.is_atomic() {
            return self.atomic(Op::AtomicStore, access, held, pointer, None, &[value]);
        }
        let [address, stored] = match self.module.types.is_pointer(held) && !self.is_shader {
            true => self.stored_pointer(value, pointer)?,
            false => [self.pointer_as(pointer, held)?, self.id(value)?],
        };
        let ([mask, alignment], len) = self.memory_words(data, access);
        self.writer.code.push_first(Op::Store, [address, stored, mask, alignment], 2 + len);
        Ok(Typed::default())
    }

    #[inline]
    pub fn require_writable(&self, pointer: Value) -> Result<()> {
        match self.module.types.space(self.type_of(pointer)).and_then(|space| self.hooks.storage_class(space)) {
            Some(StorageClass::UniformConstant) => {
                Err(Error::invalid("constant memory cannot be written, or be atomic"))
            }
            _ => Ok(()),
        }
    }

    /// The address and the value for a store of a pointer. If the slot holds pointers of that kind,
    /// the value is cast, and otherwise the address.
    #[inline(never)]
    fn stored_pointer(&mut self, value: Value, slot: Value) -> Result<[Id; 2]> {
        let address = self.pointer(slot)?;
        let stored = self.value(value)?;
        let held = self.pointees[&address.ty].1;
        if stored.ty == held || self.check_pointer_cast(stored.ty, held).is_ok() || self.handles.contains(&held) {
            return Ok([address.id, self.value_as(value, held)?]);
        }
        let ty = self.pointer_to(self.module.types.space_of(self.type_of(slot)), stored.ty)?;
        Ok([self.value_as(slot, ty)?, stored.id])
    }
}
