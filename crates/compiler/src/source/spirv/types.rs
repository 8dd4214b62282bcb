//! Types. Pointers become opaque, so what one points to is asked of its SPIR-V type.

use smallvec::SmallVec;
use spirv::{Decoration, Op as Spirv, StorageClass};
use throughline_ir::{Error, FloatKind, Result, Space, Str, Type, TypeKind, limits};

use super::binary::{Id, Instruction, damaged};
use super::{Entity, Reader};
use crate::source::space;

/// The address space of the pointer that OpenCL C has for a handle.
pub(super) fn space_of_handle(op: Spirv) -> Space {
    match op {
        Spirv::TypeSampler => space::CONSTANT,
        Spirv::TypeEvent | Spirv::TypeDeviceEvent | Spirv::TypeQueue | Spirv::TypeReserveId => space::PRIVATE,
        _ => space::GLOBAL,
    }
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(super) fn ty(&mut self, id: Id) -> Result<Type> {
        if let Entity::Type(ty) = self.entities[id] { Ok(ty) } else { self.unread_type(id) }
    }

    #[cold]
    fn unread_type(&mut self, id: Id) -> Result<Type> {
        match self.index.definition(id)?.name().starts_with("Type").then(|| self.global(id)).transpose()? {
            Some(Entity::Type(ty)) => Ok(ty),
            _ => Err(damaged(format!("%{id} is used as a type, and is none"))),
        }
    }

    /// A type that values can have.
    pub(super) fn value_type(&mut self, id: Id) -> Result<Type> {
        let ty = self.ty(id)?;
        match self.module.types[ty] {
            TypeKind::Void | TypeKind::Function { .. } => Err(damaged(format!("no value can have the type %{id}"))),
            _ => Ok(ty),
        }
    }

    /// The instruction that defines the type of a value.
    pub(super) fn type_definition(&self, value: Id) -> Result<Instruction<'a>> {
        match self.index.definition(value)?.ty {
            0 => Err(damaged(format!("%{value} is used as a value, and is none"))),
            ty => self.index.definition(ty),
        }
    }

    /// What the pointer type `id` points to. `None` for any other type, or if it does not say.
    pub(super) fn pointee_id(&self, id: Id) -> Result<Option<Id>> {
        let definition = self.index.definition(id)?;
        (definition.op == Spirv::TypePointer).then(|| definition.get(1)).transpose()
    }

    /// The same for the type of a value.
    pub(super) fn pointee_of(&mut self, value: Id) -> Result<Option<Type>> {
        self.pointee_id(self.type_definition(value)?.id)?.map(|pointee| self.ty(pointee)).transpose()
    }

    pub(super) fn space(&self, class: u32) -> Result<Space> {
        Ok(match StorageClass::from_u32(class) {
            Some(StorageClass::Function | StorageClass::CodeSectionINTEL) => space::PRIVATE,
            Some(StorageClass::Private) => space::STATIC,
            Some(StorageClass::DeviceOnlyALTERA) if !self.is_opencl() => space::DEVICE,
            Some(StorageClass::HostOnlyALTERA) if !self.is_opencl() => space::HOST,
            Some(StorageClass::CrossWorkgroup | StorageClass::DeviceOnlyALTERA | StorageClass::HostOnlyALTERA) => {
                space::GLOBAL
            }
            Some(StorageClass::UniformConstant) => space::CONSTANT,
            Some(StorageClass::Workgroup) => space::SHARED,
            Some(StorageClass::Generic) => space::GENERIC,
            Some(StorageClass::Input) => space::INPUT,
            Some(other) => return Err(Error::unsupported(format!("the storage class `{other:?}` is not supported"))),
            None => return Err(damaged(format!("there is no storage class {class}"))),
        })
    }

    pub(super) fn pointer(&mut self, space: Space) -> Type {
        self.module.types.pointer(space, None)
    }

    /// The operands of an instruction, and of those that go on from it.
    pub(super) fn continued(&self, instruction: Instruction<'a>, sequel: Spirv) -> SmallVec<[Id; 16]> {
        let sequels = self.index.after(instruction).take_while(|next| next.op == sequel);
        [instruction].into_iter().chain(sequels).flat_map(|part| part.operands).copied().collect()
    }

    fn value_types(&mut self, whole: Id, ids: &[Id]) -> Result<SmallVec<[Type; 8]>> {
        let types = ids.iter().map(|&id| self.value_type(id)).collect::<Result<_>>()?;
        self.measure(whole, ids).map(|()| types)
    }

    pub(super) fn read_type(&mut self, instruction: Instruction<'a>) -> Result<Type> {
        let id = instruction.id;
        let kind = match instruction.op {
            Spirv::TypeVoid => TypeKind::Void,
            Spirv::TypeBool => TypeKind::Int(1),
            Spirv::TypeInt => match instruction.get(0)? {
                bits @ 1..=limits::INTEGER_BITS => TypeKind::Int(bits),
                bits => return Err(damaged(format!("an integer cannot have {bits} bits"))),
            },
            Spirv::TypeFloat => TypeKind::Float(match (instruction.get(0)?, instruction.from(1)) {
                (16, []) => FloatKind::Half,
                (16, [0]) => FloatKind::BFloat,
                (32, []) => FloatKind::Single,
                (64, []) => FloatKind::Double,
                (bits, _) => return Err(Error::unsupported(format!("this float of {bits} bits is not supported"))),
            }),
            Spirv::TypeVector => {
                let [element, len] = instruction.first()?;
                let element = self.ty(element)?;
                let is_lane = matches!(
                    self.module.types[element],
                    TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer { .. }
                );
                if !is_lane || !(1..=limits::VECTOR_LANES).contains(&len) {
                    return Err(instruction.misfit());
                }
                TypeKind::Vector { element, len }
            }
            Spirv::TypeMatrix | Spirv::TypeArray | Spirv::TypeRuntimeArray => {
                let len = match instruction.op {
                    Spirv::TypeMatrix => instruction.get(1)?.into(),
                    Spirv::TypeArray => self.number(instruction.get(1)?)?,
                    _ => 0,
                };
                TypeKind::Array { element: self.value_types(id, &instruction.first::<1>()?)?[0], len }
            }
            Spirv::TypePointer | Spirv::TypeUntypedPointerKHR => {
                TypeKind::Pointer { space: self.space(instruction.get(0)?)?, pointee: None }
            }
            Spirv::TypeFunction => {
                let result = self.ty(instruction.get(0)?)?;
                let params = self.value_types(id, instruction.from(1))?;
                if matches!(self.module.types[result], TypeKind::Function { .. }) {
                    return Err(instruction.misfit());
                }
                return Ok(self.module.types.function(result, &params, false));
            }
            Spirv::TypeOpaque => {
                let name = self.string(instruction, 0)?;
                return Ok(self.named_struct(name, id));
            }
            Spirv::TypeStruct => {
                let fields = self.value_types(id, &self.continued(instruction, Spirv::TypeStructContinuedINTEL))?;
                let is_packed = self.index.decoration(id, Decoration::CPacked).is_some();
                let name = self.name_of(id)?;
                let ty = self.named_struct(name, id);
                self.module.types.define_struct(ty, &fields, is_packed);
                return Ok(ty);
            }
            _ => return self.handle_type(instruction),
        };
        Ok(self.module.types.intern(kind))
    }

    fn named_struct(&mut self, wanted: Str, id: Id) -> Type {
        let mut name = if wanted.is_empty() { self.module.strings.add("structtype") } else { wanted };
        while !self.struct_names.insert(name) {
            name = self.module.strings.add(&format!("{}.{id}", self.module.strings.text(name)));
        }
        self.module.types.named_struct(name)
    }

    /// The type and the numbers that a handle's target type has.
    pub(super) fn handle_parameters(&mut self, handle: Instruction<'a>) -> Result<(Option<Type>, SmallVec<[u32; 8]>)> {
        let image = match handle.op {
            Spirv::TypeImage => handle,
            Spirv::TypeSampledImage | Spirv::TypeVmeImageINTEL => self.index.definition(handle.get(0)?)?,
            Spirv::TypeCooperativeMatrixKHR => {
                let [element, shape @ ..] = handle.first::<5>()?;
                let shape = shape.into_iter().map(|id| Ok(self.number(id)? as u32)).collect::<Result<_>>()?;
                return Ok((Some(self.scalar_type(element)?), shape));
            }
            Spirv::TypePipe | Spirv::TypeBufferSurfaceINTEL => return Ok((None, handle.first::<1>()?[..].into())),
            _ if handle.operands.is_empty() => return Ok((None, SmallVec::new())),
            _ => return Err(Error::unsupported(format!("`Op{}` is not supported", handle.name()))),
        };
        if image.op != Spirv::TypeImage {
            return Err(handle.misfit());
        }
        let [texel, numbers @ ..] = image.first::<7>()?;
        // Without an access qualifier it is read-only, which is 0.
        let access = image.from(7).first().copied().unwrap_or_default();
        Ok((Some(self.scalar_type(texel)?), numbers.into_iter().chain([access]).collect()))
    }

    fn scalar_type(&mut self, id: Id) -> Result<Type> {
        match self.index.definition(id)?.op {
            Spirv::TypeVoid | Spirv::TypeInt | Spirv::TypeFloat => self.ty(id),
            _ => Err(damaged(format!("%{id} is no type of number"))),
        }
    }

    fn handle_type(&mut self, handle: Instruction<'a>) -> Result<Type> {
        let (part, numbers) = self.handle_parameters(handle)?;
        if self.is_opencl() && handle.op != Spirv::TypeCooperativeMatrixKHR && !self.makes_handles {
            return Ok(self.pointer(space_of_handle(handle.op)));
        }
        let name = self.module.strings.add(&handle.name().replacen("Type", "spirv.", 1));
        Ok(self.module.types.target(name, part.as_slice(), &numbers))
    }
}
