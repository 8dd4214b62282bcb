//! What a shader does with the resources that it binds itself.

use throughline_ir::{Inst, Op, Type};

use crate::shader::bindings::kind_of;
use crate::shader::formula::{Call, Term};
use crate::shader::{Dimension, Image, Level, Platform, ResourceKind, Sampling, ShaderOp};
use crate::source::builtins::{ResourceFunction, SampledLevel};

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, function: ResourceFunction, platform: Platform) -> Option<Term<'c>> {
    let code = call.code;
    let given = &call.arguments;
    let handle = given[0];
    let handle_type = handle.ty();
    let kind = code.ask(|build| kind_of(build.module(), handle_type)).map(|(kind, _)| kind);
    let image = if let Some(ResourceKind::Image(image)) = kind { Some(image) } else { None };
    let element = |ty: Type, index: Term<'c>| kind.map(|_| code.shader(ShaderOp::Element, ty, &[handle, index]));
    let result_lanes = code.ask(|build| build.types().lanes(call.ty).unwrap_or(1));
    let size_at =
        |level: Term<'c>| image.map(|_| code.shader(ShaderOp::ImageSize, code.four(Type::I32), &[handle, level]));
    let texels = || Some((code.four(image?.channel), code.i32(image?.texel? as u32)));
    Some(match function {
        // In a shader they have become handles already, and a kernel cannot have them.
        ResourceFunction::Bind { .. } | ResourceFunction::BindCounter { .. } => return None,
        ResourceFunction::NonUniformIndex => given[0],
        ResourceFunction::ElementPointer => element(call.ty, given[1])?,
        ResourceFunction::BasePointer => element(call.ty, code.i32(0))?,
        ResourceFunction::Load => load(call, kind?, platform)?,
        ResourceFunction::Store => {
            let (&value, place) = given.split_last()?;
            address(kind?, place).store(value, UNKNOWN_ALIGNMENT)
        }
        ResourceFunction::LoadRow => {
            let bytes = code.ask(|build| build.types().array(Type::I8, 16));
            let fits =
                code.ask(|build| build.types().fields(call.ty).is_some() && build.module().size_of(call.ty) == 16);
            let is_constants = matches!(kind, Some(ResourceKind::Uniform { .. }));
            element(Type::PTR, code.i32(0)).filter(|_| fits && is_constants)?.at(bytes, given[1]).load(call.ty, 16)
        }
        ResourceFunction::UpdateCounter => {
            let step = given[1].constant().map(|step| step as i8).filter(|step| step.unsigned_abs() == 1)?;
            code.shader(ShaderOp::UpdateCounter, call.ty, &[handle, code.int(Type::I32, step)])
        }
        ResourceFunction::Size => {
            if let Some(ResourceKind::Buffer { stride, .. }) = kind {
                return Some(code.shader(ShaderOp::BufferSize, Type::I32, &[handle]) / i128::from(stride.max(1)));
            }
            size_at(code.i32(0))?.leading(result_lanes)
        }
        ResourceFunction::SizeAndLevels => {
            let mut numbers = size_at(given.get(1).copied().unwrap_or(code.i32(0)))?.lanes();
            numbers.truncate(result_lanes as usize - 1);
            numbers.push(code.shader(ShaderOp::ImageLevels, Type::I32, &[handle]));
            code.vector(&numbers)
        }
        ResourceFunction::LoadLevel => {
            let (four, texel) = texels()?;
            let mut at = given[1].lanes();
            at.iter_mut().zip(given[3].lanes()).for_each(|(lane, offset)| *lane = *lane + offset);
            code.shader(ShaderOp::TexelLoad, four, &[handle, code.vector(&at), given[2], texel]).leading(result_lanes)
        }
        ResourceFunction::Sample { level, compares } => sample(call, image?, level, compares, result_lanes)?,
        ResourceFunction::LevelOfDetail { is_clamped } => {
            let image = image?;
            let at = given[2].leading(image.dimension.axes() + u32::from(image.dimension == Dimension::Cube));
            code.shader(ShaderOp::LevelOfDetail, Type::F32, &[handle, given[1], at, code.i32(is_clamped.into())])
        }
    })
}

/// The lowering of pointers knows that a shader's scalars are aligned.
const UNKNOWN_ALIGNMENT: u64 = 1;

/// The bytes from an element's start to a member. A buffer of bytes has only an index, and the rest is undefined.
fn member_offset<'c>(kind: ResourceKind, place: &[Term<'c>]) -> Option<Term<'c>> {
    place.get(2).copied().filter(|_| matches!(kind, ResourceKind::Buffer { stride: 2.., .. }))
}

/// `place` is `handle, index, byte offset?`.
fn address<'c>(kind: ResourceKind, place: &[Term<'c>]) -> Term<'c> {
    let element = place[0].code.shader(ShaderOp::Element, Type::PTR, &place[..2]);
    member_offset(kind, place).map_or(element, |offset| element.at(Type::I8, offset))
}

fn load<'c>(call: &Call<'c>, kind: ResourceKind, platform: Platform) -> Option<Term<'c>> {
    let code = call.code;
    let given = &call.arguments[..];
    let with_status = code.ask(|build| match build.edit.module.types.fields(call.ty) {
        Some(&[ty, Type::I1]) => Some(ty),
        _ => None,
    });
    let Some(ty) = with_status else { return Some(address(kind, given).load(call.ty, UNKNOWN_ALIGNMENT)) };
    let is_status_used = code.ask(|build| {
        let edit = &*build.edit;
        let takes_value =
            |user: Inst| matches!(edit[user].op, Op::ExtractValue(path) if edit.module.paths[path][0] == 0);
        !edit.uses(call.inst).all(|used| takes_value(used.user))
    });
    let ask = |place| code.shader(ShaderOp::IsMapped, Type::I1, &[given[0], place]);
    let is_mapped = match kind {
        _ if !is_status_used => code.int(Type::I1, 1),
        _ if platform == Platform::Vulkan => return None,
        ResourceKind::Buffer { stride: 2.., .. } => {
            ask(code.vector(&[given[1], member_offset(kind, given).unwrap_or(code.i32(0))]))
        }
        ResourceKind::Buffer { .. } => ask(given[1]),
        ResourceKind::Image(image) if image.dimension == Dimension::Buffer => ask(given[1]),
        _ => return None,
    };
    Some(code.compose(call.ty, &[address(kind, given).load(ty, UNKNOWN_ALIGNMENT), is_mapped]))
}

fn sample<'c>(call: &Call<'c>, image: Image, level: SampledLevel, compares: bool, lanes: u32) -> Option<Term<'c>> {
    let code = call.code;
    let (&place, rest) = call.arguments.split_first_chunk()?;
    let mut rest = rest.iter().copied();
    let reference = if compares { Some(rest.next()?) } else { None };
    let level = match level {
        SampledLevel::Implicit => Level::Implicit,
        SampledLevel::Biased => Level::Biased(rest.next()?),
        SampledLevel::Stated => Level::Stated(rest.next()?),
        SampledLevel::First => Level::Stated(code.zero(Type::F32)),
        SampledLevel::Gradients => Level::Gradients(rest.next()?, rest.next()?),
        SampledLevel::Gathered { names_channel } => {
            let channel = if names_channel { rest.next()?.constant().filter(|&channel| channel < 4)? } else { 0 };
            Level::Gathered(code.i32(channel as u32))
        }
    };
    let offset = rest.next().filter(|offset| !code.ask(|build| build.module().is_zero(offset.value)));
    let sampling = Sampling { level, reference, offset, least_level: rest.next() };
    let ty = match level {
        _ if !compares => code.four(image.channel),
        Level::Gathered(_) => code.four(Type::F32),
        _ => Type::F32,
    };
    let result = sampling.build(code, ty, place, image.texel?).leading(lanes);
    Some(if compares { result.refloat(call.ty) } else { result })
}
