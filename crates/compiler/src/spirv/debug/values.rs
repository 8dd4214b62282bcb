//! The constants that debug info shows. It may add `bool` and 32-bit types, and has any other type
//! only if the code does.

use spirv::{Capability, Op};
use throughline_ir::metadata::dwarf::encoding;
use throughline_ir::{ConstData, Constant, Md, Type, TypeKind, Value, sign_extend, truncate};

use super::Describer;
use crate::spirv::Id;

pub(super) const MISSING_TYPE: &str =
    "its constant has a type that the code does not use; declare it `volatile` to keep the type";

impl Describer<'_, '_> {
    /// What a record shows to say that its variable is unavailable.
    /// Intel's runtime crashes on `DebugInfoNone`, so only a module that is made for RenderDoc has that. RenderDoc
    /// fills an `OpUndef` with 0xCC bytes, so in any other shader its type has no bytes.
    pub(super) fn unavailable(&mut self) -> Id {
        if self.is_for_renderdoc {
            return self.none();
        }
        let writer = &mut self.emitter.writer;
        let ty = if self.emitter.is_shader {
            // RenderDoc lists the members of a value that has some, and otherwise reads it as the variable's type.
            let parts = [writer.ty(Op::TypeStruct, &[]), writer.word(1)];
            writer.ty(Op::TypeArray, &parts)
        } else {
            writer.word_type()
        };
        self.emitter.writer.constant(Op::Undef, ty, &[])
    }

    /// Whether a type can be declared without another capability.
    fn is_free(&self, ty: Type) -> bool {
        let has = |capability: Capability| self.emitter.writer.features.has(capability);
        match (ty, self.module.types[ty]) {
            (Type::I1 | Type::I32 | Type::F32, _) => true,
            (Type::I8, _) => has(Capability::Int8),
            (Type::I16, _) => has(Capability::Int16),
            (Type::I64, _) => has(Capability::Int64),
            (Type::F16, _) => has(Capability::Float16),
            (Type::F64, _) => has(Capability::Float64),
            (_, TypeKind::Vector { element, len }) => {
                (matches!(len, 2..=4) || (matches!(len, 8 | 16) && has(Capability::Vector16))) && self.is_free(element)
            }
            _ => false,
        }
    }

    /// An integer of `bits` bits in the narrowest type that holds it and is free, extended to that.
    fn integer(&mut self, value: i128, bits: u32) -> Option<Id> {
        let widths = [(8, Type::I8), (16, Type::I16), (32, Type::I32), (64, Type::I64)];
        let (width, ty) = widths.into_iter().find(|&(width, ty)| width >= bits && self.is_free(ty))?;
        let ty = self.emitter.ty(ty).ok()?;
        Some(self.emitter.writer.number(ty, width, truncate(value as u128, width) as u64))
    }

    /// An integer constant with the width and the sign of the debug type `ty`.
    pub(super) fn number_of_type(&mut self, value: Value, ty: Md) -> Option<Id> {
        let own_bits = self.module.types.int_bits(self.emitter.type_of(value))?;
        let number = self.module.as_bits(value)?;
        let bits = self.metadata.type_bits(ty).unwrap_or(own_bits.into());
        let bits = u32::try_from(bits).ok()?;
        let is_signed = self.metadata.is_signed_type(ty) && own_bits > 1;
        let narrowest = own_bits.min(bits);
        self.integer(if is_signed { sign_extend(number, narrowest) } else { truncate(number, narrowest) as i128 }, bits)
    }

    /// The constant of the debug type `ty` that has these bits.
    pub(super) fn bits_of_type(&mut self, value: u64, ty: Md) -> Option<Id> {
        let bits = u32::try_from(self.metadata.type_bits(ty)?).ok()?;
        let float = [(16, Type::F16), (32, Type::F32), (64, Type::F64)].into_iter().find(|entry| entry.0 == bits);
        match (self.metadata.type_encoding(ty), float) {
            (encoding::FLOAT, float) => {
                let ty = self.emitter.ty(float.filter(|float| self.is_free(float.1))?.1).ok()?;
                Some(self.emitter.writer.number(ty, bits, truncate(value.into(), bits) as u64))
            }
            _ if self.metadata.is_signed_type(ty) => self.integer(sign_extend(value.into(), bits), bits),
            _ => self.integer(truncate(value.into(), bits) as i128, bits),
        }
    }

    /// The constant of a record. `whole` is the variable's type if the constant is all of its value.
    pub(super) fn constant(&mut self, value: Value, whole: Option<Md>) -> Result<Id, &'static str> {
        let Some(ConstData { ty, kind }) = value.as_const().map(|constant| self.module.constants[constant]) else {
            return Err(MISSING_TYPE);
        };
        let module = self.module;
        let encoding = whole.map_or(0, |whole| self.metadata.type_encoding(whole));
        let is_scalar = |whole: &Md| {
            encoding != 0 || module.metadata.type_bits(*whole).is_some_and(|bits| bits <= module.bits_of(ty))
        };
        let id = match (kind, module.types[ty]) {
            (Constant::Int(number), _) if encoding == encoding::BOOLEAN && number <= 1 => {
                let boolean = self.emitter.writer.ty(Op::TypeBool, &[]);
                Some(self.emitter.writer.constant(
                    if number == 0 { Op::ConstantFalse } else { Op::ConstantTrue },
                    boolean,
                    &[],
                ))
            }
            (Constant::Int(number), _) if encoding == encoding::FLOAT => {
                whole.and_then(|whole| self.bits_of_type(number, whole))
            }
            (Constant::Int(_) | Constant::Wide(_), TypeKind::Int(bits)) => match whole.filter(is_scalar) {
                Some(whole) => self.number_of_type(value, whole),
                None => module.as_bits(value).and_then(|number| self.integer(number as i128, bits)),
            },
            (Constant::Zero, TypeKind::Pointer { space, .. }) => {
                self.integer(0, module.layout.pointer_bits(space)).or_else(|| self.integer(0, 32))
            }
            (Constant::Global(global), _) => {
                let id = Some(self.emitter.globals[global].id).filter(|&id| id != 0 && module[global].is_variable());
                return id.ok_or(
                    "it points to a function, or to a variable that no code uses; look at its assignment in the source",
                );
            }
            (Constant::Expr { .. }, _) => return Err("its value is a constant address; look at what it points to"),
            _ if self.is_free(ty) && self.is_plain(value) => self.emitter.id(value).ok(),
            _ => value.as_const().map(|constant| self.emitter.constants[constant].id).filter(|&id| id != 0),
        };
        id.ok_or(MISSING_TYPE)
    }

    /// Whether each lane of a vector is a number or undefined.
    fn is_plain(&self, value: Value) -> bool {
        let lanes = value.as_const().map_or(&[][..], |constant| self.module.constant_operands(constant));
        lanes.iter().all(|&lane| self.module.as_bits(lane).is_some() || self.module.is_undefined(lane))
    }
}
