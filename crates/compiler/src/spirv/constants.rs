//! SPIR-V constants for the IR's constants, the addresses of globals among them.

use spirv::{Capability, Op};
use throughline_ir as ir;
use throughline_ir::{CastOp, Const, ConstData, Constant, Error, Flags, GlobalId, GlobalKind, Result, Type, Value};

use super::emitter::Reference;
use super::writer::Words;
use super::{Emitter, Id, Typed, opcodes};

impl Emitter<'_> {
    #[inline]
    pub fn constant(&mut self, constant: Const) -> Result<Typed> {
        let known = self.constants[constant];
        if known.id != 0 { Ok(known) } else { self.new_constant(constant) }
    }

    fn new_constant(&mut self, constant: Const) -> Result<Typed> {
        let ConstData { ty: ir_type, kind } = self.module.constants[constant];
        let references = self.reference_count;
        let typed = match kind {
            Constant::Global(global) => self.address(global)?,
            Constant::Expr { op, flags, operands } => {
                self.expression(op, flags, ir_type, &self.module.value_lists[operands])?
            }
            _ => {
                let ty = self.value_type(ir_type)?;
                Typed { id: self.plain_constant(kind, ir_type, ty)?, ty }
            }
        };
        // A constant that names a global is worked out again for each referrer, which must list it.
        if references == self.reference_count {
            self.constants[constant] = typed;
        }
        Ok(typed)
    }

    fn plain_constant(&mut self, kind: Constant, ir_type: Type, ty: Id) -> Result<Id> {
        Ok(match kind {
            Constant::Int(bit) if ir_type == Type::I1 => {
                self.writer.constant(if bit == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, &[])
            }
            Constant::Int(bits) | Constant::Float(bits) => {
                self.writer.number(ty, self.module.bits_of(ir_type) as u32, bits)
            }
            Constant::Zero => self.null(ir_type, ty)?,
            Constant::Undef | Constant::Poison => self.writer.constant(Op::Undef, ty, &[]),
            Constant::Bytes(bytes) => {
                let byte = self.ty(Type::I8)?;
                let bytes = self.module.strings[bytes].iter();
                let members: Words = bytes.map(|&value| self.writer.number(byte, 8, value.into())).collect();
                self.composite(ty, &members)
            }
            Constant::Aggregate(members) => {
                let mut ids = Words::new();
                for &member in &self.module.value_lists[members] {
                    let wanted = self.member_type(self.type_of(member))?;
                    ids.push(self.constituent(member, wanted)?);
                }
                self.composite(ty, &ids)
            }
            _ => return Err(self.unsupported_type("a constant", ir_type)),
        })
    }

    pub fn null(&mut self, ir_type: Type, ty: Id) -> Result<Id> {
        if !self.has_null(ir_type)? {
            return Err(self.unsupported_type("a zero", ir_type));
        }
        Ok(self.writer.constant(Op::ConstantNull, ty, &[]))
    }

    /// Images and samplers have no null value, and so neither has what holds one.
    fn has_null(&mut self, ty: Type) -> Result<bool> {
        let id = self.ty(ty)?;
        let types = &self.module.types;
        if let Some(&known) = self.nullable.get(&id) {
            return Ok(known);
        }
        let mut has_null = !matches!(types[ty], ir::TypeKind::Named(_)) || types.fields(ty).is_some();
        for part in types.parts(ty).filter(|_| types.is_aggregate(ty)) {
            has_null &= self.has_null(part)?;
        }
        self.nullable.insert(id, has_null);
        Ok(has_null)
    }

    pub fn composite(&mut self, ty: Id, members: &[Id]) -> Id {
        if members.iter().any(|member| self.late_constants.contains(member)) {
            self.late_constant(Op::SpecConstantComposite, ty, members).id
        } else {
            self.writer.constant(Op::ConstantComposite, ty, members)
        }
    }

    /// A constant whose value only the consumer knows.
    pub fn late_constant(&mut self, op: Op, ty: Id, operands: &[u32]) -> Typed {
        let id = self.writer.constant(op, ty, operands);
        self.late_constants.insert(id);
        Typed { id, ty }
    }

    /// A null or an undefined pointer has whichever pointer type is wanted.
    #[inline]
    pub fn retyped_constant(&mut self, value: Value, ty: Id) -> Option<Id> {
        let constant = self.module.constants[value.as_const()?];
        let op = match constant.kind {
            Constant::Zero if self.nullable.get(&ty) != Some(&false) => Op::ConstantNull,
            Constant::Undef | Constant::Poison => Op::Undef,
            _ => return None,
        };
        self.module.types.is_pointer(constant.ty).then(|| self.writer.constant(op, ty, &[]))
    }

    /// A constant as one of type `ty`, for use outside of functions.
    pub fn constant_as(&mut self, value: Value, ty: Id) -> Result<Id> {
        if let Some(retyped) = self.retyped_constant(value, ty) {
            return Ok(retyped);
        }
        let found = self.value(value)?;
        if found.ty == ty { Ok(found.id) } else { self.constant_cast(found, ty) }
    }

    /// The same, for a member of a composite. A variable is no constant, but a cast of one is.
    fn constituent(&mut self, value: Value, ty: Id) -> Result<Id> {
        match self.module.as_global(value) {
            Some(global) => self.address(global).and_then(|address| self.constant_cast(address, ty)),
            None => self.constant_as(value, ty),
        }
    }

    fn constant_cast(&mut self, pointer: Typed, ty: Id) -> Result<Id> {
        self.check_pointer_cast(pointer.ty, ty)?;
        Ok(self.late_constant(Op::SpecConstantOp, ty, &[Op::Bitcast as u32, pointer.id]).id)
    }

    pub fn address(&mut self, id: GlobalId) -> Result<Typed> {
        let id = self.module.behind_aliases(id);
        let global = &self.module[id];
        match global.kind {
            GlobalKind::Variable => {
                self.refer_to(Reference::Global(id));
                if self.globals[id].id == 0 {
                    let outer = self.referrer.replace(id);
                    self.globals[id] = self.hooks.variable(self, id)?;
                    self.referrer = outer;
                }
                Ok(self.globals[id])
            }
            // Clang stores the function of a block in its literal, and then always calls it by name.
            GlobalKind::Function
                if self.module.name_of(id).contains("_block_invoke")
                    && !self.writer.features.can_have(Capability::FunctionPointersINTEL) =>
            {
                let ty = self.pointer_type(global.space, Type::I8)?;
                Ok(Typed { id: self.writer.constant(Op::ConstantNull, ty, &[]), ty })
            }
            GlobalKind::Function => {
                self.writer.features.require(Capability::FunctionPointersINTEL)?;
                let ty = self.pointer_type(global.space, global.ty)?;
                let function = self.function_id(id);
                Ok(self.late_constant(Op::ConstantFunctionPointerINTEL, ty, &[function]))
            }
            _ => Err(Error::unsupported(format!("the alias `{}` is not supported", self.module.name_of(id)))),
        }
    }

    /// Code has had its constant expressions turned into instructions, so this is in an initializer.
    fn expression(&mut self, op: ir::Op, flags: Flags, result: Type, operands: &[Value]) -> Result<Typed> {
        let mut words = Words::new();
        let (opcode, ty) = match (op, operands) {
            (ir::Op::Gep(source), [base, indexes @ ..]) => {
                let (space, ty) = self.gep_type(source, self.type_of(*base), indexes)?;
                let base_type = self.pointer_type(space, source)?;
                words.push(self.constant_as(*base, base_type)?);
                for &index in indexes {
                    words.push(self.id(index)?);
                }
                let is_inside = flags.contains(Flags::INBOUNDS);
                (if is_inside { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain }, ty)
            }
            (ir::Op::Cast(CastOp::Bitcast), &[value]) if self.module.types.is_pointer(result) => {
                return self.value(value);
            }
            (ir::Op::Cast(CastOp::AddrSpaceCast), &[value]) if self.module.is_zero(value) => {
                let ty = self.ty(result)?;
                return Ok(Typed { id: self.null(result, ty)?, ty });
            }
            (ir::Op::Cast(CastOp::AddrSpaceCast), &[value]) => {
                let pointer = self.value(value)?;
                words.push(pointer.id);
                self.space_cast(pointer, self.module.types.space_of(result))?
            }
            (ir::Op::Cast(cast), &[value]) => {
                words.push(self.id(value)?);
                (opcodes::cast_opcode(cast), self.value_type(result)?)
            }
            (ir::Op::Binary(binary), &[left, right]) if self.module.types.scalar(result) != Type::I1 => {
                words.extend([self.id(left)?, self.id(right)?]);
                (opcodes::binary_opcode(binary), self.value_type(result)?)
            }
            _ => return Err(Error::unsupported(format!("`{}` is not supported in an initializer", op.name()))),
        };
        words.insert(0, opcode as u32);
        Ok(self.late_constant(Op::SpecConstantOp, ty, &words))
    }
}
