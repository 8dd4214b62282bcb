//! The image functions.

use throughline_ir::{CastOp, Machine, Result, Type};

use crate::shader::arguments::NORMALIZED_COORDINATES;
use crate::shader::formula::{Call, Term};
use crate::shader::{Dimension, Image, ShaderOp};
use crate::source::builtins::{ImageFunction, ImageSize, Signature};
use crate::source::{Handle, Texel};

/// The image that a function's mangled name says that it is for.
fn image_in(signature: &Signature) -> Option<Image> {
    let Handle::Image(image) = Handle::from_name(signature.params.first()?.name()?)? else { return None };
    Image::of_kernel(image)
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, function: ImageFunction, signature: &Signature) -> Result<Option<Term<'c>>> {
    let first = call.arguments[0];
    let image = image_in(signature);
    Ok(match function {
        ImageFunction::MakeSampler => {
            first.constant().map(|_| call.code.shader(ShaderOp::ConstantSampler, call.ty, &[first]))
        }
        ImageFunction::Size(wanted) => image.map(|image| size(call, image, wanted)),
        ImageFunction::Read(texel) => image.map(|image| read(call, image, texel)).transpose()?.flatten(),
        ImageFunction::Write(texel) => image.and_then(|image| write(call, image, texel)),
        ImageFunction::ChannelType | ImageFunction::ChannelOrder | ImageFunction::Levels | ImageFunction::Samples => {
            None
        }
    })
}

fn size<'c>(call: &Call<'c>, image: Image, wanted: ImageSize) -> Term<'c> {
    let all = size_of(call.arguments[0]);
    let axes = image.dimension.axes();
    match wanted {
        ImageSize::Width => all.lane(0),
        ImageSize::Height => all.lane(1),
        ImageSize::Depth => all.lane(2),
        ImageSize::All if axes == 2 => all.leading(2),
        ImageSize::All => all,
        ImageSize::Layers => all.lane(axes).resize(call.ty, false),
    }
}

/// The operand that says how the channels are read, and the type of all four.
fn channels<'c>(call: &Call<'c>, texel: Texel) -> (Term<'c>, Type) {
    (call.code.i32(texel as u32), call.code.four(if texel == Texel::Float { Type::F32 } else { Type::I32 }))
}

fn write<'c>(call: &Call<'c>, image: Image, texel: Texel) -> Option<Term<'c>> {
    let [handle, at, value] = call.arguments[..] else { return None };
    (value.lane_count() == 4).then_some(())?;
    let (kind, four) = channels(call, texel);
    let value = if texel == Texel::Float { value.refloat(four) } else { value.resize(four, false) };
    Some(call.code.shader(ShaderOp::TexelStore, Type::VOID, &[handle, at.leading(image.coordinates()), value, kind]))
}

fn read<'c>(call: &Call<'c>, image: Image, texel: Texel) -> Result<Option<Term<'c>>> {
    let code = call.code;
    let (kind, four) = channels(call, texel);
    let result = match call.arguments[..] {
        [handle, at] => {
            code.shader(ShaderOp::TexelLoad, four, &[handle, at.leading(image.coordinates()), code.i32(0), kind])
        }
        [handle, sampler, at] => {
            // In SPIR 1.2 a sampler is its state.
            let made = sampler.constant().map(|_| code.shader(ShaderOp::ConstantSampler, Type::PTR, &[sampler]));
            let (sampler, at) = sampling(handle, image, made.unwrap_or(sampler), at.leading(image.coordinates()))?;
            code.shader(ShaderOp::Sample, four, &[handle, sampler, at, code.zero(Type::F32), kind])
        }
        _ => return Ok(None),
    };
    Ok(Some(if result.is_float() { result.refloat(call.ty) } else { result }))
}

fn size_of(handle: Term) -> Term {
    handle.code.shader(ShaderOp::ImageSize, handle.code.four(Type::I32), &[handle, handle.code.i32(0)])
}

/// The sampler and the float coordinates that read what OpenCL's would.
fn sampling<'c>(handle: Term<'c>, image: Image, sampler: Term<'c>, at: Term<'c>) -> Result<(Term<'c>, Term<'c>)> {
    let code = handle.code;
    let axes = image.dimension.axes();
    let is_whole = at.is_int();
    let mut lanes = at.lanes();
    if is_whole {
        lanes = at.cast(CastOp::SiToFp, at.shaped(Type::F32)).lanes();
        lanes.iter_mut().take(axes as usize).for_each(|lane| *lane = *lane + 0.5);
    }
    if !image.is_array && image.dimension != Dimension::Three {
        return Ok((sampler, if is_whole { code.vector(&lanes) } else { at }));
    }
    // Vulkan samples arrays and volumes only at normalised coordinates.
    let state = code.ask(|build| {
        let made = sampler
            .value
            .as_inst()
            .filter(|&inst| ShaderOp::of(build.edit[inst].op) == Some(ShaderOp::ConstantSampler))?;
        build.edit.module.as_u64(build.edit.operand(made, 0)).map(|state| state as u32)
    });
    match state {
        Some(state) if state & NORMALIZED_COORDINATES == 0 => {
            let size = size_of(handle);
            for (lane, axis) in lanes.iter_mut().zip(0..axes) {
                *lane = *lane / size.lane(axis).cast(CastOp::UiToFp, Type::F32);
            }
            let normalized =
                code.shader(ShaderOp::ConstantSampler, sampler.ty(), &[code.i32(state | NORMALIZED_COORDINATES)]);
            Ok((normalized, code.vector(&lanes)))
        }
        None if is_whole => Err(code.ask(|build| {
            build.unsupported(
                "reading an image array or a 3D image at integer coordinates takes a constant sampler, or none",
            )
        })),
        _ => Ok((sampler, code.vector(&lanes))),
    }
}
