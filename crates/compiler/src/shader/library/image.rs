//! The image functions.

use throughline_ir::{CastOp, Result, Type};

use crate::builtins::Signature;
use crate::shader::arguments::{NORMALIZED_COORDINATES, image_named};
use crate::shader::formula::{Call, Term};
use crate::shader::{Dimension, Image, ShaderOp, Texel};

pub(super) fn lower<'c>(call: &Call<'c>, signature: &Signature) -> Result<Option<Term<'c>>> {
    let (code, name) = (call.code, signature.name.as_str());
    if let ("__translate_sampler_initializer", &[state]) = (name, &call.arguments[..]) {
        return Ok(state.constant().map(|_| code.shader(ShaderOp::ConstantSampler, call.ty, &[state])));
    }
    let image = signature.params.first().and_then(|first| image_named(first.name()?));
    let (Some(image), Some((&handle, rest))) = (image, call.arguments.split_first()) else { return Ok(None) };
    let axes = image.dimension.axes();
    let numbers = axes + u32::from(image.is_array);
    let size = || size_of(handle);
    let suffix = name.strip_prefix("read_image").or(name.strip_prefix("write_image"));
    let (texel, channel) = match suffix {
        Some("f" | "h") => (Texel::Float, Type::F32),
        Some("i") => (Texel::Signed, Type::I32),
        Some("ui") => (Texel::Unsigned, Type::I32),
        _ => {
            return Ok(match name {
                "get_image_width" => Some(size().lane(0)),
                "get_image_height" => Some(size().lane(1)),
                "get_image_depth" => Some(size().lane(2)),
                "get_image_dim" if axes == 2 => Some(size().leading(2)),
                "get_image_dim" => Some(size()),
                "get_image_array_size" => Some(size().lane(axes).resize(call.ty, false)),
                _ => None,
            });
        }
    };
    let (texel, four) = (code.i32(texel as u32), code.four(channel));
    let result = match (name.starts_with("read"), rest) {
        (false, &[at, value]) if value.lane_count() == 4 => {
            let value = if channel == Type::F32 { value.refloat(four) } else { value.resize(four, false) };
            return Ok(Some(code.shader(
                ShaderOp::TexelStore,
                Type::VOID,
                &[handle, at.leading(numbers), value, texel],
            )));
        }
        (true, &[at]) => code.shader(ShaderOp::TexelLoad, four, &[handle, at.leading(numbers), code.i32(0), texel]),
        (true, &[sampler, at]) => {
            // In SPIR 1.2 a sampler is its state.
            let sampler = if sampler.constant().is_some() {
                code.shader(ShaderOp::ConstantSampler, Type::PTR, &[sampler])
            } else {
                sampler
            };
            let (sampler, at) = sampling(handle, image, sampler, at.leading(numbers))?;
            let level = code.zero(Type::F32);
            code.shader(ShaderOp::Sample, four, &[handle, sampler, at, level, texel])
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
    let (code, axes, is_whole) = (handle.code, image.dimension.axes(), at.is_int());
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
            build.error("reading an image array or a 3D image at integer coordinates takes a constant sampler, or none")
        })),
        _ => Ok((sampler, code.vector(&lanes))),
    }
}
