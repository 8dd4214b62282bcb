//! SPIR-V types for the IR's types.
//!
//! An opaque pointer points to bytes. So does every pointer inside an aggregate, which keeps types
//! from being recursive. Uses cast such pointers as they need to.

use spirv::{Capability, Decoration, Op, StorageClass};
use throughline_ir::{Error, FloatKind, Result, Space, Type, TypeKind};

use super::writer::Words;
use super::{Emitter, Id};

/// The limits of the specification's section "Universal Limits".
const MOST_FIELDS: usize = 16_383;
const MOST_PARAMS: usize = 255;

impl Emitter<'_> {
    #[inline(always)]
    pub fn ty(&mut self, ty: Type) -> Result<Id> {
        match self.types[ty] {
            0 => self.declare_type(ty),
            known => Ok(known),
        }
    }

    #[cold]
    fn declare_type(&mut self, ty: Type) -> Result<Id> {
        self.types[ty] = self.new_type(ty)?;
        Ok(self.types[ty])
    }

    /// The type of a value that code handles, which may need more than one that only lies in memory.
    #[inline(always)]
    pub fn value_type(&mut self, ty: Type) -> Result<Id> {
        if self.module.types.scalar(ty) == Type::F16 {
            self.writer.features.require(Capability::Float16)?;
        }
        self.ty(ty)
    }

    /// The type that a field or an element of the IR type `ty` has.
    pub fn member_type(&mut self, ty: Type) -> Result<Id> {
        match self.module.types[ty] {
            TypeKind::Pointer { space, pointee: Some(_) } => match self.hooks.special_type(self, ty)? {
                Some(special) => Ok(special),
                None => self.pointer_type(space, Type::I8),
            },
            _ => self.ty(ty),
        }
    }

    #[inline]
    pub fn pointer_type(&mut self, space: Space, pointee: Type) -> Result<Id> {
        if let Some(&id) = self.pointer_types.get(&(space, pointee)) {
            return Ok(id);
        }
        let target = self.ty(pointee)?;
        let id = self.pointer_to(space, target)?;
        self.pointer_types.insert((space, pointee), id);
        Ok(id)
    }

    /// A pointer to the SPIR-V type `pointee`.
    pub fn pointer_to(&mut self, space: Space, pointee: Id) -> Result<Id> {
        let class = self.storage_class(space)?;
        let id = self.writer.pointer_type(class, pointee);
        if self.pointees.insert(id, (class as u32, pointee)).is_none() {
            self.writer.features.require_operand(&class.into())?;
        }
        Ok(id)
    }

    pub fn storage_class(&self, space: Space) -> Result<StorageClass> {
        self.hooks
            .storage_class(space)
            .ok_or_else(|| Error::unsupported(format!("address space {space} is not supported")))
    }

    fn new_type(&mut self, ty: Type) -> Result<Id> {
        if let Some(special) = self.hooks.special_type(self, ty)? {
            return Ok(special);
        }
        let (op, operands, capability): (Op, &[u32], _) = match self.module.types[ty] {
            TypeKind::Void => (Op::TypeVoid, &[], None),
            TypeKind::Int(1) => (Op::TypeBool, &[], None),
            TypeKind::Int(8) => (Op::TypeInt, &[8, 0], Some(Capability::Int8)),
            TypeKind::Int(16) => (Op::TypeInt, &[16, 0], Some(Capability::Int16)),
            TypeKind::Int(32) => (Op::TypeInt, &[32, 0], None),
            TypeKind::Int(64) => (Op::TypeInt, &[64, 0], Some(Capability::Int64)),
            TypeKind::Float(FloatKind::Half) if self.is_shader => (Op::TypeFloat, &[16], Some(Capability::Float16)),
            TypeKind::Float(FloatKind::Half) => (Op::TypeFloat, &[16], Some(Capability::Float16Buffer)),
            TypeKind::Float(FloatKind::BFloat) => (Op::TypeFloat, &[16, 0], Some(Capability::BFloat16TypeKHR)),
            TypeKind::Float(FloatKind::Single) => (Op::TypeFloat, &[32], None),
            TypeKind::Float(FloatKind::Double) => (Op::TypeFloat, &[64], Some(Capability::Float64)),
            TypeKind::Vector { element, len: len @ (2..=4 | 8 | 16) } if !self.module.types.is_pointer(element) => {
                (Op::TypeVector, &[self.ty(element)?, len], (len > 4).then_some(Capability::Vector16))
            }
            // A pointee that SPIR-V lacks is no error until something is done with it.
            TypeKind::Pointer { space, pointee } => {
                let pointee = pointee.filter(|&pointee| self.is_shader || self.ty(pointee).is_ok());
                return self.pointer_type(space, pointee.unwrap_or(Type::I8));
            }
            // An array cannot be empty, and a struct can. Targets compute offsets past one themselves.
            TypeKind::Array { len: 0, .. } => (Op::TypeStruct, &[], None),
            TypeKind::Array { element, len } => {
                (Op::TypeArray, &[self.member_type(element)?, self.array_length(len)?], None)
            }
            TypeKind::Struct { .. } | TypeKind::Named(_) => return self.struct_type(ty),
            TypeKind::Function { variadic: false, .. } => return self.function_type(ty),
            _ => {
                return Err(Error::unsupported(format!(
                    "the type `{}` is not supported",
                    self.module.display_type(ty)
                )));
            }
        };
        self.writer.features.require_any(capability.as_slice())?;
        Ok(self.writer.ty(op, operands))
    }

    pub fn array_length(&mut self, len: u64) -> Result<Id> {
        if let Ok(len) = i32::try_from(len) {
            return Ok(self.writer.word(len as u32));
        }
        let ty = self.ty(Type::I64)?;
        Ok(self.writer.number(ty, 64, len))
    }

    fn struct_type(&mut self, ty: Type) -> Result<Id> {
        let types = &self.module.types;
        let name = &self.module.strings[types.name(ty)];
        let Some(fields) = types.fields(ty) else {
            let id = self.writer.new_id();
            self.writer.globals.push_string(Op::TypeOpaque, &[id], name, &[]);
            return Ok(id);
        };
        if fields.len() > MOST_FIELDS {
            return Err(Error::limit(format!("a struct has {} fields, and SPIR-V allows {MOST_FIELDS}", fields.len())));
        }
        let members = fields.iter().map(|&field| self.member_type(field)).collect::<Result<Words>>()?;
        let id = self.writer.distinct_type(Op::TypeStruct, &members);
        self.writer.name(id, name);
        if types.is_packed(ty) && !self.is_shader {
            self.writer.decorate(id, Decoration::CPacked, &[]);
        }
        Ok(id)
    }

    fn function_type(&mut self, signature: Type) -> Result<Id> {
        let count = self.module.types.params(signature).len();
        if count > MOST_PARAMS {
            return Err(Error::limit(format!("a function has {count} parameters, and SPIR-V allows {MOST_PARAMS}")));
        }
        let parts = self.module.types.parts(signature).map(|part| self.value_type(part)).collect::<Result<Words>>()?;
        Ok(self.writer.ty(Op::TypeFunction, &parts))
    }
}
