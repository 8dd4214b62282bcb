//! Images, texel buffers and samplers.

use spirv::{Capability, ImageFormat, ImageOperands, Op, StorageClass};
use throughline_ir::{Error, Machine, Module, Result, Type, Value};

use super::descriptors::Access;
use super::{bitcast, number, result_type};
use crate::shader::{Dimension, Image, Interface, ResourceKind, ShaderOp, immediate};
use crate::source::Texel;
use crate::spirv::writer::Words;
use crate::spirv::{Id, Typed};

/// Which operand of an operation is its [`Texel`].
fn texel_position(op: ShaderOp) -> Option<usize> {
    match op {
        ShaderOp::TexelLoad | ShaderOp::TexelStore => Some(3),
        ShaderOp::Sample => Some(4),
        _ => None,
    }
}

/// Gives each OpenCL image the kind of texel of its first access. A query of its size goes by that.
pub(super) fn settle_texels(module: &Module, interface: &mut Interface) {
    for body in interface.entries.iter().filter_map(|entry| module.body(entry.function)) {
        for (inst, data) in body.scan() {
            let Some(position) = ShaderOp::of(data.op).and_then(texel_position) else { continue };
            let number = |value| immediate(module, value) as usize;
            let resource = number(body.operand(body.operand(inst, 0).inst(), 0));
            if let ResourceKind::Image(image) = &mut interface.resources[resource].kind {
                image.texel.get_or_insert(Texel::ALL[number(body.operand(inst, position))]);
            }
        }
    }
}

impl Access<'_, '_> {
    pub fn image_op(&mut self, op: ShaderOp, image: Image) -> Result<Typed> {
        let stated = texel_position(op).map(|position| Texel::ALL[number(self.emitter, self.inst, position) as usize]);
        let texel = stated.or(image.texel).unwrap_or(Texel::Float);
        self.check_coordinates(op, image)?;
        let (ty, channel) = self.image_type(image, texel)?;
        let pointer = self.pointer(0, ty, &[], ty)?;
        if matches!(op, ShaderOp::Atomic | ShaderOp::CompareExchange) {
            let at = self.operand(1)?.id;
            let sample = self.emitter.writer.word(0);
            let ty = self.emitter.writer.pointer_type(StorageClass::Image, channel);
            let texel = self.emitter.emit(Op::ImageTexelPointer, ty, &[pointer, at, sample]).id;
            self.mark_non_uniform(0, texel);
            return self.atomic(op, texel, channel);
        }
        let handle = self.emitter.emit(Op::Load, ty, &[pointer]).id;
        self.mark_non_uniform(0, handle);
        let four = self.emitter.writer.ty(Op::TypeVector, &[channel, 4]);
        let is_storage = self.resource(0).is_writable;
        let has_levels = !is_storage && image.dimension != Dimension::Buffer;
        let level = ImageOperands::LOD.bits();
        let read = match (op, is_storage) {
            (ShaderOp::ImageSize, _) => return self.size(image, handle, has_levels),
            (ShaderOp::ImageLevels, false) if has_levels => {
                self.emitter.writer.features.require(Capability::ImageQuery)?;
                let ty = result_type(self.emitter, self.inst)?;
                return Ok(self.emitter.emit(Op::ImageQueryLevels, ty, &[handle]));
            }
            (ShaderOp::TexelStore, true) => {
                self.require_if(image.format == 0, Capability::StorageImageWriteWithoutFormat)?;
                let at = self.operand(1)?.id;
                let value = self.operand(2)?;
                let value = self.convert(value, four, image, texel).id;
                self.emitter.writer.code.push(Op::ImageWrite, &[handle, at, value]);
                return Ok(Typed::default());
            }
            (ShaderOp::TexelLoad, _) => {
                self.require_if(is_storage && image.format == 0, Capability::StorageImageReadWithoutFormat)?;
                let operands = [handle, self.operand(1)?.id, level, self.operand(2)?.id];
                let op = if is_storage { Op::ImageRead } else { Op::ImageFetch };
                self.emitter.emit(op, four, &operands[..if has_levels { 4 } else { 2 }])
            }
            (ShaderOp::Sample, false)
                if has_levels && matches!(self.resource(1).kind, ResourceKind::Sampler { .. }) =>
            {
                let sampled = self.sampled(Typed { id: handle, ty })?;
                let mut words = Words::from_slice(&[sampled, self.operand(2)?.id, level, self.operand(3)?.id]);
                if self.emitter.body().operands(self.inst).len() > 5 {
                    words[2] |= ImageOperands::CONST_OFFSET.bits();
                    words.push(self.operand(5)?.id);
                }
                self.emitter.emit(Op::ImageSampleExplicitLod, four, &words)
            }
            _ => return Err(Error::unsupported("this operation is not supported on this kind of image")),
        };
        let ty = result_type(self.emitter, self.inst)?;
        Ok(self.convert(read, ty, image, texel))
    }

    fn check_coordinates(&self, op: ShaderOp, image: Image) -> Result<()> {
        let operands = self.emitter.body().operands(self.inst);
        let emitter = &*self.emitter;
        let lanes = |&value: &Value| emitter.module.types.lanes(emitter.type_of(value)).unwrap_or(1);
        let axes = image.dimension.axes();
        let is_cube = image.dimension == Dimension::Cube;
        let wanted = axes + u32::from(image.is_array) + u32::from(is_cube);
        let fits = match (op, operands) {
            (ShaderOp::ImageSize | ShaderOp::ImageLevels, _) => true,
            (ShaderOp::Sample, [_, _, at, _, _, offset @ ..]) => {
                lanes(at) == wanted && offset.iter().all(|offset| lanes(offset) == axes && !is_cube)
            }
            (_, [_, at, ..]) => lanes(at) == wanted && !is_cube,
            _ => false,
        };
        if fits { Ok(()) } else { Err(Error::invalid("the coordinates are not those of this kind of image")) }
    }

    fn require_if(&mut self, is_needed: bool, capability: Capability) -> Result<()> {
        if is_needed { self.emitter.writer.features.require(capability) } else { Ok(()) }
    }

    /// The type of the image, and of one of its channels.
    fn image_type(&mut self, image: Image, texel: Texel) -> Result<(Id, Id)> {
        use Capability::*;
        let is_storage = self.resource(0).is_writable;
        let is_wide = self.emitter.module.bits_of(image.channel) == 64;
        if is_wide && texel == Texel::Float {
            return Err(Error::unsupported("Vulkan has no images or typed buffers of `double`"));
        }
        if is_wide {
            self.emitter.ty(Type::I64)?;

            self.emitter.writer.features.require(Int64ImageEXT)?;
        }
        let [for_sampled, for_storage] = match (image.dimension, image.is_array) {
            (Dimension::One, _) => [Sampled1D, Image1D],
            (Dimension::Buffer, _) => [SampledBuffer, ImageBuffer],
            (Dimension::Cube, true) => [SampledCubeArray, ImageCubeArray],
            _ => [Shader, Shader],
        };
        let writer = &mut self.emitter.writer;
        writer.features.require(if is_storage { for_storage } else { for_sampled })?;
        let format =
            ImageFormat::from_u32(image.format).ok_or_else(|| Error::invalid("an image has an unknown format"))?;
        writer.features.require_operand(&format.into())?;
        let channel = match texel {
            Texel::Float => writer.ty(Op::TypeFloat, &[32]),
            _ => writer.ty(Op::TypeInt, &[if is_wide { 64 } else { 32 }, u32::from(texel == Texel::Signed)]),
        };
        let operands =
            [channel, image.dimension as u32, 0, image.is_array.into(), 0, 1 + u32::from(is_storage), image.format];
        Ok((writer.ty(Op::TypeImage, &operands), channel))
    }

    /// Turns the four channels of an image into those of the source, or the other way round.
    fn convert(&mut self, value: Typed, ty: Id, image: Image, texel: Texel) -> Typed {
        match (self.emitter.module.bits_of(image.channel), texel) {
            (32.., _) => bitcast(self.emitter, value, ty),
            (_, Texel::Float) => self.emitter.emit(Op::FConvert, ty, &[value.id]),
            (_, Texel::Signed) => self.emitter.emit(Op::SConvert, ty, &[value.id]),
            (_, Texel::Unsigned) => self.emitter.emit(Op::UConvert, ty, &[value.id]),
        }
    }

    fn sampled(&mut self, image: Typed) -> Result<Id> {
        let sampler = self.emitter.writer.ty(Op::TypeSampler, &[]);
        let both = self.emitter.writer.ty(Op::TypeSampledImage, &[image.ty]);
        let pointer = self.pointer(1, sampler, &[], sampler)?;
        let sampler = self.emitter.emit(Op::Load, sampler, &[pointer]).id;
        self.mark_non_uniform(1, sampler);
        let sampled = self.emitter.emit(Op::SampledImage, both, &[image.id, sampler]).id;
        self.mark_non_uniform(usize::from(self.resource(1).is_non_uniform), sampled);
        Ok(sampled)
    }

    fn size(&mut self, image: Image, handle: Id, has_levels: bool) -> Result<Typed> {
        self.emitter.writer.features.require(Capability::ImageQuery)?;
        let count = image.dimension.axes() + u32::from(image.is_array);
        let word = self.emitter.writer.word_type();
        let ty = if count == 1 { word } else { self.emitter.writer.ty(Op::TypeVector, &[word, count]) };
        let level = self.operand(1)?.id;
        let four = result_type(self.emitter, self.inst)?;
        let size = match has_levels {
            true => self.emitter.emit(Op::ImageQuerySizeLod, ty, &[handle, level]),
            false => self.emitter.emit(Op::ImageQuerySize, ty, &[handle]),
        };
        let zero = self.emitter.writer.word(0);
        Ok(self.emitter.emit(Op::CompositeConstruct, four, &[size.id, zero, zero, zero][..5 - count as usize]))
    }
}
