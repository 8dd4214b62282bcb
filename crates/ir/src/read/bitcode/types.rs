//! The table of types.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::stream::{BlockStart, Operands, Stream};
use super::{Reader, damaged};
use crate::bitcode::ty;
use crate::{Error, FloatKind, Result, Space, Str, Type, TypeKind, limits};

/// The named structs that have been used ahead of their definitions.
type Ahead = FxHashMap<u64, Type>;

pub(super) fn address_space(number: u64) -> Result<Space> {
    if number < 1 << 24 { Ok(Space(number as u32)) } else { Err(damaged("an address space is out of range")) }
}

impl Reader<'_> {
    pub(super) fn type_table(&mut self, stream: &mut Stream, block: BlockStart) -> Result<()> {
        let mut ahead = Ahead::default();
        let mut name = Str::EMPTY;
        stream.enter(block);
        while let Some(code) = stream.next_record()? {
            match code {
                ty::COUNT => {}
                ty::NAME => name = self.string(&stream.operands),
                _ => {
                    let ty = self.type_record(code, Operands(&stream.operands), &mut name, &mut ahead)?;
                    self.types.push(ty);
                }
            }
        }
        if ahead.is_empty() { Ok(()) } else { Err(damaged("a type is used but never defined")) }
    }

    fn part(&mut self, id: u64, ahead: &mut Ahead) -> Type {
        match usize::try_from(id).ok().and_then(|id| self.types.get(id)) {
            Some(&ty) => ty,
            None => *ahead.entry(id).or_insert_with(|| self.module.types.named_struct(Str::EMPTY)),
        }
    }

    fn parts(&mut self, ids: &[u64], ahead: &mut Ahead) -> SmallVec<[Type; 16]> {
        ids.iter().map(|&id| self.part(id, ahead)).collect()
    }

    fn type_record(&mut self, code: u32, mut record: Operands, name: &mut Str, ahead: &mut Ahead) -> Result<Type> {
        let kind = match code {
            ty::VOID => TypeKind::Void,
            ty::LABEL => TypeKind::Label,
            ty::METADATA => TypeKind::Metadata,
            ty::TOKEN => TypeKind::Token,
            ty::HALF => TypeKind::Float(FloatKind::Half),
            ty::BFLOAT => TypeKind::Float(FloatKind::BFloat),
            ty::FLOAT => TypeKind::Float(FloatKind::Single),
            ty::DOUBLE => TypeKind::Float(FloatKind::Double),
            ty::X86_FP80 => TypeKind::Float(FloatKind::X86Extended),
            ty::FP128 => TypeKind::Float(FloatKind::Quad),
            ty::PPC_FP128 => TypeKind::Float(FloatKind::DoubleDouble),
            ty::INTEGER | ty::BYTE => match u32::try_from(record.next()?) {
                Ok(bits @ 1..=limits::INTEGER_BITS) => {
                    self.module.dialect.byte_types |= code == ty::BYTE;
                    TypeKind::Int(bits)
                }
                _ => return Err(damaged("an integer type has an impossible width")),
            },
            ty::POINTER => {
                self.module.dialect.typed_pointers = true;
                let pointee = Some(self.part(record.next()?, ahead));
                TypeKind::Pointer { space: address_space(record.or_zero())?, pointee }
            }
            ty::OPAQUE_POINTER => TypeKind::Pointer { space: address_space(record.next()?)?, pointee: None },
            ty::ARRAY => TypeKind::Array { len: record.next()?, element: self.part(record.next()?, ahead) },
            ty::VECTOR => {
                let Ok(len @ 1..=limits::VECTOR_LANES) = u32::try_from(record.next()?) else {
                    return Err(Error::limit(format!("a vector must have from 1 to {} lanes", limits::VECTOR_LANES)));
                };
                let element = self.part(record.next()?, ahead);
                match record.or_zero() {
                    0 => TypeKind::Vector { element, len },
                    _ => TypeKind::ScalableVector { element, len },
                }
            }
            ty::LITERAL_STRUCT => {
                let packed = record.next()? != 0;
                let fields = self.parts(record.0, ahead);
                return Ok(self.module.types.literal_struct(&fields, packed));
            }
            ty::FUNCTION => {
                let variadic = record.next()? != 0;
                let result = self.part(record.next()?, ahead);
                let params = self.parts(record.0, ahead);
                return Ok(self.module.types.function(result, &params, variadic));
            }
            ty::TARGET => {
                let count = record.next()?;
                let types = self.parts(record.take(count)?, ahead);
                let ints: SmallVec<[u32; 8]> = record.0.iter().map(|&int| int as u32).collect();
                return Ok(self.module.types.target(std::mem::take(name), &types, &ints));
            }
            ty::NAMED_STRUCT | ty::OPAQUE => {
                let id = self.types.len() as u64;
                let ty = self.part(id, ahead);
                let packed = record.or_zero() != 0;
                let fields = self.parts(record.0, ahead);
                ahead.remove(&id);
                if let TypeKind::Named(id) = self.module.types[ty] {
                    self.module.types.structs[id].name = std::mem::take(name);
                }
                if code == ty::NAMED_STRUCT {
                    self.module.types.define_struct(ty, &fields, packed);
                }
                return Ok(ty);
            }
            _ => {
                return Err(Error::unsupported(format!(
                    "the kind of type with the bitcode number {code} is not supported"
                )));
            }
        };
        Ok(self.module.types.intern(kind))
    }
}
