//! What a shader does with the resources that it binds itself.

use throughline_ir::Type;

use crate::shader::bindings::kind_of;
use crate::shader::formula::{Call, Term};
use crate::shader::{ResourceKind, ShaderOp};
use crate::source::builtins::ResourceFunction;

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, function: ResourceFunction) -> Option<Term<'c>> {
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
        ResourceFunction::LoadTyped if code.ask(|build| build.types().is_aggregate(call.ty)) => return None,
        ResourceFunction::LoadTyped => element(Type::PTR, given[1])?.load(call.ty, 4),
        ResourceFunction::StoreTyped => element(Type::PTR, given[1])?.store(given[2], 4),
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
            let mut numbers = size_at(given[1])?.lanes();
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
        ResourceFunction::SampleLevel => {
            let (four, texel) = texels()?;
            let offset = Some(given[4]).filter(|offset| offset.value.is_const())?;
            let operands = [handle, given[1], given[2], given[3], texel, offset];
            let has_offset = !code.ask(|build| build.module().is_zero(offset.value));
            code.shader(ShaderOp::Sample, four, &operands[..5 + usize::from(has_offset)]).leading(result_lanes)
        }
    })
}
