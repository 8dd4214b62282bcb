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

#[cold]
pub(super) fn unknown_kind() -> Error {
    Error::unsupported("the module uses `x86_amx`, `x86_mmx` or a type of a later LLVM, which is not supported")
}

impl Reader<'_> {
    pub(super) fn type_table(&mut self, stream: &mut Stream, block: BlockStart) -> Result<()> {
        let mut ahead = Ahead::default();
        let mut name = Str::EMPTY;
        stream.enter(block);
        while let Some(code) = stream.next_record()? {
            match code {
                ty::COUNT => {}
                ty::NAME => name = self.string(stream.operands()),
                _ => {
                    let ty = self.type_record(code, Operands(stream.operands()), &mut name, &mut ahead)?;
                    self.types.push(ty);
                }
            }
        }
        if ahead.is_empty() { Ok(()) } else { Err(damaged("a type is used but never defined")) }
    }

    fn part(&mut self, id: u64, ahead: &mut Ahead) -> Result<Type> {
        match usize::try_from(id).ok().and_then(|id| self.types.get(id)) {
            Some(&ty) => ty.ok_or_else(unknown_kind),
            None => Ok(*ahead.entry(id).or_insert_with(|| self.module.types.named_struct(Str::EMPTY))),
        }
    }

    fn parts(&mut self, ids: &[u64], ahead: &mut Ahead) -> Result<SmallVec<[Type; 16]>> {
        ids.iter().map(|&id| self.part(id, ahead)).collect()
    }

    fn type_record(
        &mut self,
        code: u32,
        mut record: Operands,
        name: &mut Str,
        ahead: &mut Ahead,
    ) -> Result<Option<Type>> {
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
                let pointee = Some(self.part(record.next()?, ahead)?);
                TypeKind::Pointer { space: address_space(record.or_zero())?, pointee }
            }
            ty::OPAQUE_POINTER => TypeKind::Pointer { space: address_space(record.next()?)?, pointee: None },
            ty::ARRAY => TypeKind::Array { len: record.next()?, element: self.part(record.next()?, ahead)? },
            ty::VECTOR => {
                let len = match u32::try_from(record.next()?) {
                    Ok(0) => return Err(damaged("a vector has no lanes")),
                    Ok(len @ ..=limits::VECTOR_LANES) => len,
                    _ => return Err(Error::limit(format!("a vector must have 1 to {} lanes", limits::VECTOR_LANES))),
                };
                let element = self.part(record.next()?, ahead)?;
                match record.or_zero() {
                    0 => TypeKind::Vector { element, len },
                    _ => TypeKind::ScalableVector { element, len },
                }
            }
            ty::LITERAL_STRUCT => {
                let packed = record.next()? != 0;
                let fields = self.parts(record.0, ahead)?;
                return Ok(Some(self.module.types.literal_struct(&fields, packed)));
            }
            ty::FUNCTION => {
                let variadic = record.next()? != 0;
                let result = self.part(record.next()?, ahead)?;
                let params = self.parts(record.0, ahead)?;
                return Ok(Some(self.module.types.function(result, &params, variadic)));
            }
            ty::TARGET => {
                let count = record.next()?;
                let types = self.parts(record.take(count)?, ahead)?;
                let ints: SmallVec<[u32; 8]> = record.0.iter().map(|&int| int as u32).collect();
                return Ok(Some(self.module.types.target(std::mem::take(name), &types, &ints)));
            }
            ty::NAMED_STRUCT | ty::OPAQUE => {
                let id = self.types.len() as u64;
                let ty = self.part(id, ahead)?;
                let packed = record.or_zero() != 0;
                let fields = self.parts(record.0, ahead)?;
                ahead.remove(&id);
                if let TypeKind::Named(id) = self.module.types[ty] {
                    self.module.types.structs[id].name = std::mem::take(name);
                }
                if code == ty::NAMED_STRUCT {
                    self.module.types.define_struct(ty, &fields, packed);
                }
                return Ok(Some(ty));
            }
            _ => return Ok(None),
        };
        Ok(Some(self.module.types.intern(kind)))
    }
}

#[cfg(test)]
mod tests {
    use crate::bitcode::{block, module, ty};
    use crate::write::stream::Stream;
    use crate::{ErrorKind, Module, Result, Type};

    /// Reads a module whose types are `x86_amx`, `float` and `float*`, with a variable of the type numbered `held`.
    fn with_variable(held: u64) -> Result<Module> {
        const X86_AMX: u32 = 24;
        const HAS_OWN_TYPE: u64 = 2;
        let mut stream = Stream::new();
        stream.enter(block::MODULE);
        stream.record(module::VERSION, &[1]);
        stream.enter(block::TYPES);
        stream.record(X86_AMX, &[]);
        stream.record(ty::FLOAT, &[]);
        stream.record(ty::POINTER, &[1, 0]);
        stream.leave();
        stream.record(module::VARIABLE, &[held, HAS_OWN_TYPE, 0, 0, 0, 0]);
        stream.leave();
        crate::read(&stream.finish())
    }

    #[test]
    fn an_unsupported_type_is_refused_only_where_it_is_used() {
        let module = with_variable(1).unwrap();
        assert_eq!(module[module.globals()[0]].ty, Type::F32);
        assert_eq!(with_variable(0).err().unwrap().0.kind, ErrorKind::Unsupported);
    }
}
