//! OpenCL's image functions.

use throughline_ir::edit::Editor;
use throughline_ir::{Flags, Inst, Module, Result, Type};

use super::addressing::{Read, Rules, known_state};
use super::{Level, Sampling};
use crate::shader::calls::{is_plain, replace_call};
use crate::shader::formula::{Call, Term};
use crate::shader::{Fact, Image, Interface, Platform, ShaderOp};
use crate::source::builtins::{Builtin, Builtins, ImageFunction, ImageSize, Signature};
use crate::source::{Handle, Texel};

/// The image that a function's mangled name says that it is for.
fn image_in(signature: &Signature) -> Option<Image> {
    let Handle::Image(image) = Handle::from_name(signature.params.first()?.name()?)? else { return None };
    Image::of_kernel(image)
}

/// A call that has no formula stays, and is refused with those of the other builtins.
pub(in crate::shader) fn lower_image_calls(
    module: &mut Module,
    builtins: &Builtins,
    interface: &Interface,
    platform: Platform,
) -> Result<()> {
    for entry in &interface.entries {
        let edit = &mut module.edit(entry.function);
        let describe = |inst: Inst| {
            let declared = builtins.get(edit.callee(inst)?)?;
            let Builtin::Image(function) = declared.builtin else { return None };
            let has_plain_types = edit.arguments(inst).iter().all(|&value| is_plain(edit.module, edit.type_of(value)));
            has_plain_types.then(|| (inst, function, image_in(&declared.signature)))
        };
        let mut calls: Vec<_> = edit.all_insts().filter_map(describe).collect();
        // Samplers go first, since the reads look at what has become of them.
        for (inst, ..) in calls.extract_if(.., |call| call.1 == ImageFunction::MakeSampler) {
            replace_call(edit, inst, Flags::empty(), |call| Ok(constant_sampler(call.arguments[0], call.ty)))?;
        }
        let asks_for_states = calls.iter().any(|&(inst, function, image)| needs_state(edit, inst, function, image));
        let rules = Rules { platform, asks_for_states };
        for (inst, function, image) in calls {
            let Some(image) = image else { continue };
            // The device's own division is near enough for a coordinate, and an exact one is long.
            replace_call(edit, inst, Flags::ARCP, |call| lower(call, function, image, rules))?;
        }
    }
    Ok(())
}

/// Whether this reads through a sampler that is not known, and that Vulkan lets be only a normalised one.
fn needs_state(edit: &Editor, call: Inst, function: ImageFunction, image: Option<Image>) -> bool {
    let (ImageFunction::Read(_), Some(image), &[_, sampler, _]) = (function, image, edit.arguments(call)) else {
        return false;
    };
    !image.is_multisampled && !image.takes_unnormalized() && known_state(edit, sampler).is_none()
}

fn constant_sampler(state: Term, ty: Type) -> Option<Term> {
    state.constant().map(|_| state.code.shader(ShaderOp::ConstantSampler, ty, &[state]))
}

#[deny(clippy::wildcard_enum_match_arm)]
fn lower<'c>(call: &Call<'c>, function: ImageFunction, image: Image, rules: Rules) -> Result<Option<Term<'c>>> {
    let code = call.code;
    let handle = call.arguments[0];
    let told = |fact: Fact| code.shader(ShaderOp::Describe, Type::I32, &[handle, code.i32(fact as u32)]);
    let count = || code.shader(ShaderOp::ImageLevels, Type::I32, &[handle]);
    Ok(match function {
        ImageFunction::MakeSampler => None,
        ImageFunction::Size(wanted) => Some(size(call, image, wanted)),
        ImageFunction::Read(texel) => read(call, image, texel, rules)?,
        ImageFunction::Write(texel) => write(call, image, texel)?,
        ImageFunction::ChannelType => Some(told(Fact::ChannelType)),
        ImageFunction::ChannelOrder => Some(told(Fact::ChannelOrder)),
        ImageFunction::Levels => (!image.is_multisampled).then(count),
        ImageFunction::Samples => image.is_multisampled.then(count),
    })
}

fn size<'c>(call: &Call<'c>, image: Image, wanted: ImageSize) -> Term<'c> {
    let code = call.code;
    let all = code.shader(ShaderOp::ImageSize, code.four(Type::I32), &[call.arguments[0], code.i32(0)]);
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

/// The type of all four channels.
fn channels(call: &Call, texel: Texel) -> Type {
    call.code.four(if texel == Texel::Float { Type::F32 } else { Type::I32 })
}

fn write<'c>(call: &Call<'c>, image: Image, texel: Texel) -> Result<Option<Term<'c>>> {
    let code = call.code;
    let (handle, at, value) = match call.arguments[..] {
        [handle, at, value] => (handle, at, value),
        [handle, at, level, value] if level.constant() == Some(0) => (handle, at, value),
        [_, _, _, _] => {
            return Err(code.ask(|build| build.unsupported("a shader can write only the first mip level of an image")));
        }
        _ => return Ok(None),
    };
    if value.lane_count() != image.channels {
        return Ok(None);
    }
    let four = channels(call, texel);
    let value = if image.is_depth { code.vector(&[value; 4]) } else { value };
    let value = if texel == Texel::Float { value.refloat(four) } else { value.resize(four, false) };
    let operands = [handle, at.leading(image.coordinates()), value, code.i32(texel as u32)];
    Ok(Some(code.shader(ShaderOp::TexelStore, Type::VOID, &operands)))
}

fn read<'c>(call: &Call<'c>, image: Image, texel: Texel, rules: Rules) -> Result<Option<Term<'c>>> {
    let code = call.code;
    let four = channels(call, texel);
    let load = |handle: Term<'c>, at: Term<'c>, level: Term<'c>| {
        code.shader(
            ShaderOp::TexelLoad,
            four,
            &[handle, at.leading(image.coordinates()), level, code.i32(texel as u32)],
        )
    };
    let result = match call.arguments[..] {
        [handle, at] => load(handle, at, code.i32(0)),
        [handle, at, sample] if image.is_multisampled => load(handle, at, sample),
        [handle, sampler, at, ref rest @ ..] if at.lane_count() >= image.coordinates() => {
            let axes = image.dimension.axes();
            let level = match *rest {
                [] => None,
                [level] => Some(Level::Stated(level)),
                [along_x, along_y] => Some(Level::Gradients(along_x.leading(axes), along_y.leading(axes))),
                _ => return Ok(None),
            };
            // In SPIR 1.2 a sampler is its state.
            let sampler = constant_sampler(sampler, Type::PTR).unwrap_or(sampler);
            let read = Read::new(handle, image, sampler, at.leading(image.coordinates()), level, rules);
            if read.is_better_as_a_load(texel) {
                let (at, level) = read.for_load()?;
                load(handle, at, level)
            } else {
                let (sampler, at) = read.for_sampler();
                let level = level.unwrap_or(Level::Stated(code.zero(Type::F32)));
                Sampling::at(level).build(code, four, [handle, sampler, at], texel)
            }
        }
        _ => return Ok(None),
    };
    let result = result.leading(image.channels);
    Ok(Some(if result.is_float() { result.refloat(call.ty) } else { result }))
}
