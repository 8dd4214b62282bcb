//! SPIR-V's types for images, samplers, events and the other handles of a kernel.

use rustc_hash::FxHashMap;
use spirv::{AccessQualifier, Capability, Dim, ImageFormat, Op, Scope};
use throughline_ir::{Error, FloatKind, Module, Result, Type};

use crate::source::{Handle, Image};
use crate::spirv::{Emitter, Id};

fn declare_image(emitter: &mut Emitter, image: Image) -> Result<Id> {
    let Image { dimension: dimensions, depth, arrayed, multisampled, sampled, format, access, .. } = image;
    let is_scalar =
        image.texel == Type::VOID || emitter.module.types.scalar_bits(image.texel).is_some_and(|bits| bits >= 16);
    let known = (Dim::from_u32(dimensions), ImageFormat::from_u32(format), AccessQualifier::from_u32(access));
    let (Some(dimensions), Some(format), Some(access)) = known else { return Err(malformed("an image")) };
    if !is_scalar
        || emitter.module.types.lanes(image.texel).is_some()
        || depth > 2
        || arrayed > 1
        || multisampled > 1
        || sampled > 2
        || (image.is_storage() && multisampled == 1)
        || !matches!(dimensions, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimBuffer)
    {
        return Err(malformed("an image"));
    }
    let features = &mut emitter.writer.features;
    features.require(if access == AccessQualifier::ReadWrite {
        Capability::ImageReadWrite
    } else {
        Capability::ImageBasic
    })?;
    features.require_operand(&dimensions.into())?;
    if image.texel == Type::I64 {
        features.require(Capability::Int64ImageEXT)?;
    }
    features.require_operand(&format.into())?;
    let texel = emitter.value_type(image.texel)?;
    Ok(emitter.writer.ty(Op::TypeImage, &[&[texel], &image.operands()[..]].concat()))
}

fn malformed(what: &str) -> Error {
    Error::invalid(format!("the type of {what} has parameters that SPIR-V does not allow"))
}

/// Declares the type `ty`, which is this handle.
pub(super) fn declare(emitter: &mut Emitter, handle: Handle, ty: Type) -> Result<Id> {
    let (id, has_null) = match handle {
        Handle::Buffer { .. } | Handle::Texels { .. } | Handle::Constants { .. } => {
            return Err(emitter.unsupported_type("a shader's resource", ty));
        }
        Handle::Image(image) => (declare_image(emitter, image)?, false),
        Handle::SampledImage(image) if image.is_buffer() || image.is_storage() => {
            return Err(malformed("a sampled image"));
        }
        Handle::SampledImage(image) => {
            let image = declare_image(emitter, image)?;
            (emitter.writer.ty(Op::TypeSampledImage, &[image]), false)
        }
        Handle::Pipe(access @ 0..=2) => {
            emitter.writer.features.require(Capability::Pipes)?;
            (emitter.writer.ty(Op::TypePipe, &[access]), false)
        }
        Handle::Pipe(_) => return Err(malformed("a pipe")),
        Handle::Matrix(element, shape) => {
            emitter.writer.features.require(Capability::CooperativeMatrixKHR)?;
            let types = &emitter.module.types;
            if types.scalar_bits(element) <= Some(1)
                || types.lanes(element).is_some()
                || shape[0] != Scope::Subgroup as u32
                || shape[3] > 2
            {
                return Err(malformed("a cooperative matrix"));
            } else if types.float_kind(element) == Some(FloatKind::BFloat) {
                emitter.writer.features.require(Capability::BFloat16CooperativeMatrixKHR)?;
            }
            let [scope, rows, columns, usage] = shape.map(|number| emitter.writer.word(number));
            let element = emitter.value_type(element)?;
            (emitter.writer.ty(Op::TypeCooperativeMatrixKHR, &[element, scope, rows, columns, usage]), true)
        }
        Handle::Plain(op) => {
            let needs = rspirv::grammar::INSTRUCTION_TABLE.get(op).capabilities;
            emitter.writer.features.require_any(needs)?;
            (emitter.writer.ty(op, &[]), !matches!(op, Op::TypeSampler | Op::TypePipeStorage | Op::TypeNamedBarrier))
        }
    };
    emitter.handles.insert(id);
    emitter.nullable.insert(id, has_null);
    Ok(id)
}

/// The named structs that mark a pointer as a handle, one for each name.
#[derive(Default)]
pub(super) struct HandleTypes(FxHashMap<String, Option<Type>>);

impl HandleTypes {
    /// The pointee that makes a pointer the handle with this name, if there is such a handle.
    pub fn marker(&mut self, module: &mut Module, name: &str) -> Option<Type> {
        if let Some(&known) = self.0.get(name) {
            return known;
        }
        let marker = Handle::from_name(name).map(|_| {
            let name = module.strings.add(name);
            module.types.named_struct(name)
        });
        self.0.insert(name.to_owned(), marker);
        marker
    }
}
