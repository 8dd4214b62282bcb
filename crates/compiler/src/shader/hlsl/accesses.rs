//! The intrinsics that use HLSL's resources, whose names start with `resource.`.

use throughline_ir::Type;

use super::resources::kind_of;
use crate::shader::formula::{Call, Term};
use crate::shader::{ResourceKind, ShaderOp};

pub(super) fn lower<'c>(call: &Call<'c>, name: &str) -> Option<Term<'c>> {
    let (code, (&handle, rest)) = (call.code, call.arguments.split_first()?);
    if name == "nonuniformindex" {
        return Some(handle);
    }
    let handle_type = handle.ty();
    let (kind, _) = code.ask(|build| kind_of(build.module(), handle_type))?;
    let element = |index: Term<'c>| code.shader(ShaderOp::Element, Type::PTR, &[handle, index]);
    let result_lanes = code.ask(|build| build.types().lanes(call.ty).unwrap_or(1));
    let size_at = |level: Term<'c>| code.shader(ShaderOp::ImageSize, code.four(Type::I32), &[handle, level]);
    Some(match (name, kind, rest) {
        ("getpointer", _, &[index]) => code.shader(ShaderOp::Element, call.ty, &[handle, index]),
        ("getbasepointer", _, []) => code.shader(ShaderOp::Element, call.ty, &[handle, code.i32(0)]),
        ("load.typedbuffer", _, &[index]) if !code.ask(|build| build.types().is_aggregate(call.ty)) => {
            element(index).load(call.ty, 4)
        }
        ("store.typedbuffer", _, &[index, value]) => element(index).store(value, 4),
        ("updatecounter", _, &[step]) => code.shader(
            ShaderOp::UpdateCounter,
            call.ty,
            &[
                handle,
                code.int(Type::I32, step.constant().map(|step| step as i8).filter(|step| step.unsigned_abs() == 1)?),
            ],
        ),
        ("getdimensions.x", ResourceKind::Buffer { stride, .. }, []) => {
            code.shader(ShaderOp::BufferSize, Type::I32, &[handle]) / i128::from(stride.max(1))
        }
        ("getdimensions.x" | "getdimensions.xy" | "getdimensions.xyz", ResourceKind::Image(_), []) => {
            size_at(code.i32(0)).leading(result_lanes)
        }
        (_, ResourceKind::Image(_), &[level]) if name.starts_with("getdimensions.levels") => {
            let mut numbers = size_at(level).lanes();
            numbers.truncate(result_lanes as usize - 1);
            numbers.push(code.shader(ShaderOp::ImageLevels, Type::I32, &[handle]));
            code.vector(&numbers)
        }
        (_, ResourceKind::Image(image), _) => {
            let (four, texel) = (code.four(image.channel), code.i32(image.texel? as u32));
            let is_zero = |term: Term| code.ask(|build| build.module().is_zero(term.value));
            let whole = match (name, rest) {
                ("load.level", &[at, level, offset]) => {
                    let mut lanes = at.lanes();
                    lanes.iter_mut().zip(offset.lanes()).for_each(|(lane, offset)| *lane = *lane + offset);
                    code.shader(ShaderOp::TexelLoad, four, &[handle, code.vector(&lanes), level, texel])
                }
                ("samplelevel", &[sampler, at, level, offset]) if offset.value.is_const() => {
                    let operands = [handle, sampler, at, level, texel, offset];
                    code.shader(ShaderOp::Sample, four, &operands[..if is_zero(offset) { 5 } else { 6 }])
                }
                _ => return None,
            };
            whole.leading(result_lanes)
        }
        _ => return None,
    })
}
