//! Storage buffers, uniform buffers and push constants, each as a struct that holds one array.

use spirv::{Capability, Decoration, MemorySemantics, Op, Scope};
use throughline_ir::{Error, Result, RmwOp, Type};

use super::descriptors::Access;
use super::{bitcast, number, result_type};
use crate::shader::{ResourceKind, ShaderOp};
use crate::spirv::{Id, Typed};

impl Access<'_, '_> {
    pub fn buffer_op(&mut self, op: ShaderOp) -> Result<Typed> {
        let ty = self.emitter.body()[self.inst].ty;
        match (op, self.resource(0).kind) {
            (ShaderOp::BufferLoad, ResourceKind::Uniform { bytes } | ResourceKind::PushConstants { bytes }) => {
                // An entry point can have only one variable of push constants, so these are always words.
                let index = self.operand(1)?.id;
                let word = self.emitter.ty(Type::I32)?;
                let pointer = self.element(Type::I32, Some(bytes.div_ceil(4).max(1)), index)?;
                let value = self.emitter.emit(Op::Load, word, &[pointer]);
                let ty = result_type(self.emitter, self.inst)?;
                Ok(bitcast(self.emitter, value, ty))
            }
            (ShaderOp::BufferLoad, _) => {
                let index = self.operand(1)?.id;
                let pointer = self.element(ty, None, index)?;
                let ty = result_type(self.emitter, self.inst)?;
                Ok(self.emitter.emit(Op::Load, ty, &[pointer]))
            }
            (ShaderOp::BufferStore, _) => {
                let index = self.operand(1)?.id;
                let value = self.operand(2)?.id;
                let pointer =
                    self.element(self.emitter.type_of(self.emitter.body().operand(self.inst, 2)), None, index)?;
                self.emitter.writer.code.push(Op::Store, &[pointer, value]);
                Ok(Typed::default())
            }
            (ShaderOp::Atomic | ShaderOp::CompareExchange, _) => {
                let index = self.operand(1)?.id;
                let pointer = self.element(ty, None, index)?;
                let ty = result_type(self.emitter, self.inst)?;
                self.atomic(op, pointer, ty)
            }
            (ShaderOp::UpdateCounter, ResourceKind::Counter { .. }) => {
                let zero = self.emitter.writer.word(0);
                let step = self.operand(1)?;
                let pointer = self.element(Type::I32, None, zero)?;
                let old = self.relaxed(Op::AtomicIAdd, step.ty, pointer, &[step.id]);
                let goes_up = number(self.emitter, self.inst, 1) == 1;
                Ok(if goes_up { old } else { self.emitter.emit(Op::IAdd, step.ty, &[old.id, step.id]) })
            }
            (ShaderOp::BufferSize, ResourceKind::Buffer { stride, .. }) => {
                let (unit, size) = if stride % 4 == 2 { (Type::I16, 2) } else { (Type::I32, 4) };
                let block = self.block(unit, None)?;
                let word = self.emitter.ty(Type::I32)?;
                let pointer = self.pointer(0, block, &[], block)?;
                let size = self.emitter.writer.word(size);
                let length = self.emitter.emit(Op::ArrayLength, word, &[pointer, 0]);
                Ok(self.emitter.emit(Op::IMul, word, &[length.id, size]))
            }
            _ => Err(Error::invalid(format!(
                "`{}` is not the kind of resource that this operation takes",
                self.resource(0).name
            ))),
        }
    }

    fn element(&mut self, ty: Type, length: Option<u32>, index: Id) -> Result<Id> {
        let block = self.block(ty, length)?;
        let element = self.emitter.ty(ty)?;
        let zero = self.emitter.writer.word(0);
        self.pointer(0, block, &[zero, index], element)
    }

    fn block(&mut self, ty: Type, length: Option<u32>) -> Result<Id> {
        let element = self.emitter.ty(ty)?;
        if let Some(&known) = self.descriptors.blocks.get(&(element, length)) {
            return Ok(known);
        }
        let module = self.emitter.module;
        let writer = &mut self.emitter.writer;
        match module.types.scalar_bits(ty) {
            Some(8) => writer.features.require(Capability::StorageBuffer8BitAccess)?,
            Some(16) => writer.features.require(Capability::StorageBuffer16BitAccess)?,
            _ => {}
        }
        let array = match length.map(|length| writer.word(length)) {
            Some(length) => writer.distinct_type(Op::TypeArray, &[element, length]),
            None => writer.distinct_type(Op::TypeRuntimeArray, &[element]),
        };
        let block = writer.distinct_type(Op::TypeStruct, &[array]);
        writer.decorate(array, Decoration::ArrayStride, &[module.store_size(ty) as u32]);
        writer.decorate(block, Decoration::Block, &[]);
        writer.decorations.push(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]);
        self.descriptors.blocks.insert((element, length), block);
        Ok(block)
    }

    fn relaxed(&mut self, op: Op, ty: Id, pointer: Id, values: &[Id]) -> Typed {
        let [scope, order] =
            [Scope::Device as u32, MemorySemantics::RELAXED.bits()].map(|word| self.emitter.writer.word(word));
        let orders = &[order; 2][..values.len()];
        self.emitter.emit(op, ty, &[&[pointer, scope], orders, values].concat())
    }

    /// An `Atomic` or a `CompareExchange` through a pointer to a `held`.
    pub fn atomic(&mut self, op: ShaderOp, pointer: Id, held: Id) -> Result<Typed> {
        let value = self.operand(3)?;
        let new = bitcast(self.emitter, value, held).id;
        self.emitter.require_atomic(Op::AtomicIAdd, self.emitter.body()[self.inst].ty)?;
        let old = if op == ShaderOp::Atomic {
            let op = crate::spirv::atomics::atomic_opcode(RmwOp::ALL[number(self.emitter, self.inst, 2) as usize])?;
            self.relaxed(op, held, pointer, &[new])
        } else {
            let expected = self.operand(2)?;
            let expected = bitcast(self.emitter, expected, held).id;
            self.relaxed(Op::AtomicCompareExchange, held, pointer, &[new, expected])
        };
        Ok(bitcast(self.emitter, old, value.ty))
    }
}
