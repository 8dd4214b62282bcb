//! OpenCL C's image functions, and samplers.

use spirv::{Dim, ImageOperands as Mask, Op as Spirv};
use throughline_ir::{BinaryOp, Result, Type, Value};

use super::{Argument, Arguments, Callee, Effects};
use crate::source::spirv::Reader;
use crate::source::spirv::binary::{Id, Instruction};

/// OpenCL's numbers for the first channel order and the first channel type, which SPIR-V counts from 0.
const FIRST_ORDER: i64 = 0x10B0;
const FIRST_TYPE: i64 = 0x10D0;

impl<'a> Reader<'a> {
    /// The `CLK_*` flags of an `OpConstantSampler`.
    pub(in crate::source::spirv) fn sampler_flags(&mut self, sampler: Instruction) -> Result<Value> {
        match sampler.first()? {
            [addressing @ ..=4, normalized @ ..=1, filter @ ..=1] => {
                Ok(self.module.i32(normalized | addressing << 1 | 0x10 << filter))
            }
            _ => Err(sampler.misfit()),
        }
    }

    pub(in crate::source::spirv) fn make_sampler(&mut self, sampler: Instruction) -> Result<Value> {
        let flags = Argument::new(self.sampler_flags(sampler)?);
        let ty = self.value_type(sampler.ty)?;
        let callee = Callee { effects: Effects::None, ..Callee::reserved("__translate_sampler_initializer", ty) };
        self.call_builtin(callee, &[flags])
    }

    /// OpenCL C has no such value, so it is made only where it cannot be taken apart again.
    pub(in crate::source::spirv) fn sampled_image(&mut self, definition: Instruction<'a>) -> Result<Value> {
        for part in definition.first::<2>()? {
            if self.index.definition(part)?.op == Spirv::SampledImage {
                return Err(definition.misfit());
            }
        }
        self.value_type(definition.ty).and_then(|ty| self.friendly_call(definition, ty))
    }

    fn parts_of_sampled(&self, id: Id) -> Result<Option<[Id; 2]>> {
        let definition = self.index.definition(id)?;
        (definition.op == Spirv::SampledImage).then(|| definition.first()).transpose()
    }

    pub(super) fn image_call(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        let first = instruction.get(0)?;
        let sampled = self.parts_of_sampled(first)?;
        let image = sampled.map_or(first, |parts| parts[0]);
        let shape = self.type_definition(image)?;
        if shape.op != Spirv::TypeImage {
            return Ok(None);
        }
        let (name, offset) = match instruction.op {
            Spirv::Image => return self.value(image).map(Some),
            Spirv::ImageRead | Spirv::ImageWrite | Spirv::ImageSampleExplicitLod => {
                let handles = self.arguments(sampled.as_ref().map_or(std::slice::from_ref(&image), |both| both))?;
                return self.texel_call(instruction, handles, shape, ty);
            }
            Spirv::ImageQuerySize => return self.image_size(image, shape, ty).map(Some),
            Spirv::ImageQuerySizeLod => {
                let level = self.value(instruction.get(1)?)?;
                return self.module.is_zero(level).then(|| self.image_size(image, shape, ty)).transpose();
            }
            Spirv::ImageQueryOrder => ("get_image_channel_order", FIRST_ORDER),
            Spirv::ImageQueryFormat => ("get_image_channel_data_type", FIRST_TYPE),
            Spirv::ImageQueryLevels => ("get_image_num_mip_levels", 0),
            Spirv::ImageQuerySamples => ("get_image_num_samples", 0),
            _ => return Ok(None),
        };
        let answer = self.ask_image(name, image, Type::I32)?;
        let offset = self.like(answer, offset)?;
        self.binary(BinaryOp::Sub, answer, offset).and_then(|answer| self.resize(answer, ty, false)).map(Some)
    }

    fn ask_image(&mut self, name: &str, image: Id, ty: Type) -> Result<Value> {
        let image = self.argument(image)?;
        self.call_builtin(Callee::new(name, ty, Effects::None), &[image])
    }

    fn image_size(&mut self, image: Id, shape: Instruction, ty: Type) -> Result<Value> {
        let [_, dimension, _, arrayed] = shape.first()?;
        let mut sizes = match Dim::from_u32(dimension) {
            Some(Dim::Dim1D | Dim::DimBuffer) => vec![self.ask_image("get_image_width", image, Type::I32)?],
            dimension => {
                let count: u32 = if dimension == Some(Dim::Dim3D) { 3 } else { 2 };
                let all = self.module.types.vector(Type::I32, count.next_power_of_two());
                let all = self.ask_image("get_image_dim", image, all)?;
                (0..count).map(|axis| self.member(all, axis)).collect::<Result<_>>()?
            }
        };
        if arrayed == 1 {
            sizes.push(self.ask_image("get_image_array_size", image, self.size_type())?);
        }
        let lane = self.module.types.scalar(ty);
        for size in &mut sizes {
            *size = self.resize(*size, lane, false)?;
        }
        if lane == ty { Ok(sizes[0]) } else { self.compose(ty, &sizes) }
    }

    fn texel_call(
        &mut self,
        instruction: Instruction,
        mut arguments: Arguments,
        shape: Instruction,
        ty: Type,
    ) -> Result<Option<Value>> {
        let is_write = instruction.op == Spirv::ImageWrite;
        let options = instruction.from(2 + usize::from(is_write));
        let mask = options.first().map_or(Mask::NONE, |&bits| Mask::from_bits_retain(bits));
        let known = Mask::LOD | Mask::GRAD | Mask::SAMPLE | Mask::SIGN_EXTEND | Mask::ZERO_EXTEND | Mask::NONTEMPORAL;
        if !known.contains(mask) {
            return Ok(None);
        }
        arguments.push(self.argument(instruction.get(1)?)?);
        let extras = self.arguments(options.get(1..).unwrap_or_default())?;
        // The first level needs no extension.
        let is_first_level =
            mask.contains(Mask::LOD) && extras.first().is_some_and(|level| self.module.is_zero(level.value));
        arguments.extend(extras.into_iter().skip(is_first_level.into()));
        let is_unsigned = mask.contains(Mask::ZERO_EXTEND);
        let texel = is_write.then(|| self.argument(instruction.get(2)?)).transpose()?;
        arguments.extend(texel.map(|texel| Argument { is_unsigned, ..texel }));
        let lane = self.module.types.scalar(texel.map_or(ty, |texel| self.type_of(texel.value)));
        let suffix = match lane {
            Type::F32 => "f",
            Type::F16 => "h",
            Type::I32 if is_unsigned => "ui",
            Type::I32 => "i",
            _ => return Ok(None),
        };
        let name = format!("{}_image{suffix}", if is_write { "write" } else { "read" });
        // A depth is one number, and any other texel is four, however many SPIR-V asks for.
        let result = match (is_write, shape.get(2)? == 1) {
            (true, _) => ty,
            (false, true) => lane,
            (false, false) => self.module.types.vector(lane, 4),
        };
        let value = self.call_builtin(Callee::new(&name, result, Effects::Memory), &arguments)?;
        Ok(Some(match self.module.types.lanes(ty) {
            _ if result == ty => value,
            None => self.member(value, 0)?,
            Some(_) if result == lane => {
                let zeros = self.module.zero(ty);
                self.with_member(zeros, 0, value)?
            }
            Some(lanes) => self.shuffle(value, value, &(0..lanes.min(4)).map(Some).collect::<Vec<_>>())?,
        }))
    }
}
