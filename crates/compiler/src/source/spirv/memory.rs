//! Addresses, loads and stores, and the other instructions that LLVM has as instructions or intrinsics with effects.

use spirv::{MemoryAccess, Op as Spirv};
use throughline_ir::{Access, Align, AttributeList, AttributeValue, BinaryOp, Flags, Op, Result, Slot, Type, Value};

use super::Reader;
use super::binary::{Id, Instruction, damaged};
use super::code::{Placement, Values};

/// The first memory operand in `words`, and the words after it.
fn memory_operand(words: &[u32]) -> (Access, bool, &[u32]) {
    let Some((&bits, parameters)) = words.split_first() else { return (Access::default(), false, words) };
    let mask = MemoryAccess::from_bits_retain(bits);
    let align =
        parameters.first().filter(|_| mask.contains(MemoryAccess::ALIGNED)).map(|&bytes| Align::new(bytes.into()));
    let access =
        Access { volatile: mask.contains(MemoryAccess::VOLATILE), ..Access::aligned(align.unwrap_or_default()) };
    let plain = MemoryAccess::VOLATILE | MemoryAccess::NONTEMPORAL | MemoryAccess::NON_PRIVATE_POINTER;
    let rest = parameters.get((mask - plain).bits().count_ones() as usize..).unwrap_or_default();
    (access, mask.contains(MemoryAccess::NONTEMPORAL), rest)
}

impl<'a> Reader<'a> {
    /// A slot for one value, at the start of the function.
    pub(super) fn slot(&mut self, ty: Type) -> Result<Value> {
        let operands = [self.module.i32(1)];
        let op = Op::Alloca { ty, align: Align::UNSTATED };
        self.placed(Placement::Prologue, |reader| reader.emit(op, Type::PTR, &operands))
    }

    /// A new slot that holds `value`.
    pub(super) fn spill(&mut self, value: Value) -> Result<Value> {
        let slot = self.slot(self.type_of(value))?;
        self.emit(Op::Store(Access::default()), Type::VOID, &[value, slot]).map(|_| slot)
    }

    fn known_pointee(&mut self, pointer: Id) -> Result<Type> {
        self.pointee_of(pointer)?.ok_or_else(|| damaged(format!("%{pointer} is no pointer to a known type")))
    }

    fn size(&mut self, ty: Type) -> Value {
        self.module.int(self.size_type(), self.module.size_of(ty))
    }

    /// The operations on addresses, which may be on constants too.
    pub(super) fn address(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        use Spirv::*;
        let (is_untyped, steps_over_base) = match instruction.op {
            AccessChain | InBoundsAccessChain => (false, false),
            PtrAccessChain | InBoundsPtrAccessChain => (false, true),
            UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR => (true, false),
            UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR => (true, true),
            SizeOf => {
                let operand = instruction.get(0)?;
                let is_type = self.index.definition(operand)?.ty == 0;
                let held = if is_type { Some(self.ty(operand)?) } else { self.pointee_of(operand)? };
                let size = held.map(|held| self.size(held)).ok_or_else(|| instruction.misfit())?;
                return self.resize(size, ty, false).map(Some);
            }
            PtrDiff => return self.difference(instruction, ty).map(Some),
            _ => return Ok(None),
        };
        let first = instruction.get(0)?;
        let source = if is_untyped { self.ty(first)? } else { self.known_pointee(first)? };
        let mut operands = self.values(instruction.from(is_untyped.into()))?;
        if self.is_cooperative_matrix(source) && !steps_over_base {
            return Ok(None);
        } else if operands.is_empty() {
            return Err(instruction.too_short());
        } else if !steps_over_base {
            operands.insert(1, self.module.i32(0));
        }
        // LLVM wants the index of a field as an `i32`.
        let mut reached = source;
        for index in operands.iter_mut().skip(2) {
            let field = self.module.as_u64(*index).filter(|_| self.module.types.fields(reached).is_some());
            reached =
                self.module.types.member(reached, field.unwrap_or(u64::MAX)).ok_or_else(|| instruction.misfit())?;
            *index = field.map_or(*index, |field| self.module.i32(field as u32));
        }
        let flags = if instruction.name().contains("InBounds") { Flags::INBOUNDS } else { Flags::empty() };
        let base = self.module.types.scalar(self.type_of(operands[0]));
        let own = self.module.types.shaped_like(ty, base);
        let address = self.emit_with(Op::Gep(source), own, flags, &operands)?;
        self.fit_pointer(address, ty).map(Some)
    }

    fn difference(&mut self, instruction: Instruction, ty: Type) -> Result<Value> {
        let pointers = instruction.first::<2>()?;
        let element = self.pointee_of(pointers[0])?.unwrap_or(Type::I8);
        let size = self.size_type();
        let mut addresses = self.values(&pointers)?;
        for address in &mut addresses {
            *address = self.reinterpret(*address, size)?;
        }
        let bytes = self.binary(BinaryOp::Sub, addresses[0], addresses[1])?;
        let stride = self.size(element);
        self.binary(BinaryOp::SDiv, bytes, stride).and_then(|count| self.resize(count, ty, true))
    }

    fn load_or_store(&mut self, op: fn(Access) -> Op, ty: Type, operands: &[Value], words: &[u32]) -> Result<Value> {
        let (access, is_nontemporal, _) = memory_operand(words);
        let value = self.emit(op(access), ty, operands)?;
        if is_nontemporal {
            let node = self.numbers([1]);
            self.code.draft.data_mut(value.inst()).attachments =
                self.module.with_attachment(Default::default(), "nontemporal", node);
        }
        Ok(value)
    }

    /// `None` for any other instruction. One without a result gives a value that must not be used.
    #[inline]
    pub(super) fn access(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        use Spirv::*;
        Ok(Some(match instruction.op {
            Load => {
                let pointer = instruction.get(0)?;
                let address = self.value(pointer)?;
                if address.is_const()
                    && let Some(sampler) = self.sampler_in(self.index.definition(pointer)?)?
                {
                    return self.value(sampler.id).map(Some);
                }
                self.load_or_store(Op::Load, ty, &[address], instruction.from(1))?
            }
            Store => {
                let [pointer, value] = instruction.first()?;
                let operands = [self.value(value)?, self.value(pointer)?];
                self.load_or_store(Op::Store, Type::VOID, &operands, instruction.from(2))?
            }
            Variable | UntypedVariableKHR => {
                let (held, first) = self.variable_parts(instruction)?;
                let count = self.module.i32(1);
                let slot = self.alloca(instruction, held, count)?;
                if let Some(first) = first.map(|first| self.value(first)).transpose()? {
                    self.emit(Op::Store(Access::default()), Type::VOID, &[first, slot])?;
                }
                self.fit_pointer(slot, ty)?
            }
            VariableLengthArrayINTEL => {
                let held = self.known_pointee(instruction.id)?;
                self.value(instruction.get(0)?).and_then(|count| self.alloca(instruction, held, count))?
            }
            UntypedVariableLengthArrayINTEL => {
                let held = self.value_type(instruction.get(0)?)?;
                self.value(instruction.get(1)?).and_then(|count| self.alloca(instruction, held, count))?
            }
            CopyMemory | CopyMemorySized => self.copy(instruction)?,
            LifetimeStart | LifetimeStop => self.lifetime(instruction)?,
            _ => return self.like_intrinsic(instruction, ty),
        }))
    }

    fn alloca(&mut self, instruction: Instruction, ty: Type, count: Value) -> Result<Value> {
        let align = self.alignment(instruction.id)?;
        self.emit(Op::Alloca { ty, align }, Type::PTR, &[count])
    }

    fn copy(&mut self, instruction: Instruction) -> Result<Value> {
        let pointers = instruction.first::<2>()?;
        let mut arguments = self.values(&pointers)?;
        let is_sized = instruction.op == Spirv::CopyMemorySized;
        arguments.push(match (is_sized, self.pointee_of(pointers[0])?) {
            (true, _) => self.value(instruction.get(2)?)?,
            (false, Some(held)) => self.size(held),
            (false, None) => self.known_pointee(pointers[1]).map(|held| self.size(held))?,
        });
        let (to, _, rest) = memory_operand(instruction.from(2 + usize::from(is_sized)));
        let from = if rest.is_empty() { to } else { memory_operand(rest).0 };
        let overloads = [0, 1, 2].map(|position| self.type_of(arguments[position]));
        arguments.push(self.module.bool(to.volatile || from.volatile));
        let call = self.intrinsic("llvm.memcpy", &overloads, Type::VOID, &arguments)?;
        if let Op::Call { site, bundled } = self.code.draft[call.inst()].op {
            let mut info = self.module.call_sites[site];
            info.attributes = [to, from].iter().enumerate().fold(AttributeList::EMPTY, |list, (position, access)| {
                self.module.with_attribute(
                    list,
                    Slot::Param(position),
                    "align",
                    access.align.bytes().map(AttributeValue::Int),
                )
            });
            self.code.draft.data_mut(call.inst()).op = Op::Call { site: self.module.call_sites.intern(info), bundled };
        }
        Ok(call)
    }

    /// LLVM takes this promise only of a whole slot.
    fn lifetime(&mut self, instruction: Instruction) -> Result<Value> {
        let pointer = self.value(instruction.get(0)?)?;
        if !matches!(self.code.draft.op_of(pointer), Some(Op::Alloca { .. })) {
            return Ok(pointer);
        }
        let name = if instruction.op == Spirv::LifetimeStart { "llvm.lifetime.start" } else { "llvm.lifetime.end" };
        let whole = self.module.int(Type::I64, -1);
        self.intrinsic(name, &[Type::PTR], Type::VOID, &[whole, pointer])
    }

    fn like_intrinsic(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        let (name, count) = match instruction.op {
            Spirv::BitReverse => ("llvm.bitreverse", 1),
            Spirv::FmaKHR => ("llvm.fma", 3),
            Spirv::ArithmeticFenceEXT => ("llvm.arithmetic.fence", 1),
            Spirv::ExpectKHR => ("llvm.expect", 2),
            Spirv::AssumeTrueKHR => ("llvm.assume", 1),
            Spirv::SaveMemoryINTEL => ("llvm.stacksave", 0),
            Spirv::RestoreMemoryINTEL => ("llvm.stackrestore", 1),
            _ => return Ok(None),
        };
        let arguments: Values =
            self.values(instruction.operands.get(..count).ok_or_else(|| instruction.too_short())?)?;
        let is_overloaded = count > 0 && ty != Type::VOID;
        self.intrinsic(name, if is_overloaded { std::slice::from_ref(&ty) } else { &[] }, ty, &arguments).map(Some)
    }
}
