//! Accesses through a pointer to a texel, as HLSL's `buffer[i]` and `texture[xy]` are written.

use smallvec::SmallVec;
use throughline_ir::edit::Builder;
use throughline_ir::{Result, Type, Value};

use super::access::Action;
use super::cells::update_resource;
use super::offset::Offset;
use super::pointers::Pointer;
use crate::shader::{Image, ShaderOp};
use crate::source::Texel;

pub(super) fn access(
    build: &mut Builder,
    handle: Value,
    image: Image,
    pointer: Pointer,
    action: Action,
) -> Result<Option<Value>> {
    let ty = action.ty(build);
    let scalar = build.types().scalar(ty);
    let lanes = build.types().lanes(ty).unwrap_or(1);
    let size = build.module().size_of(image.channel) as u32;
    let Some(texel) = image.texel.filter(|_| build.module().size_of(scalar) == u64::from(size) && lanes <= 4) else {
        return Err(build.unsupported("an access to a texel that is not to whole channels"));
    };
    let axes = (image.dimension.axes() + u32::from(image.is_array)).min(3);
    let coordinates = match axes {
        1 => pointer.coordinates[0],
        _ => {
            let ty = build.types().vector(Type::I32, axes);
            build.compose(ty, &pointer.coordinates[..axes as usize])
        }
    };
    let four = build.types().vector(image.channel, 4);
    let texel = build.i32(texel as u32);
    let zero = build.i32(0);
    let load = |build: &mut Builder| ShaderOp::TexelLoad.build(build, four, &[handle, coordinates, zero, texel]);
    let channel = |build: &mut Builder, lane: u32| {
        Offset::of(build.module(), pointer.offset).advanced(lane * size).divided(build, size).0
    };
    match action {
        Action::Load(_) => {
            let whole = load(build);
            let lanes: SmallVec<[Value; 4]> = (0..lanes)
                .map(|lane| {
                    let channel = channel(build, lane);
                    let value = build.extract_element(whole, channel);
                    build.bitcast(value, scalar)
                })
                .collect();
            Ok(Some(build.compose(ty, &lanes)))
        }
        Action::Store(value) => {
            let is_whole = pointer.offset == zero && lanes >= image.channels;
            let mut whole = if is_whole { build.module().zero(four) } else { load(build) };
            for lane in 0..lanes {
                let channel = channel(build, lane);
                let value = build.member(value, lane);
                let value = build.bitcast(value, image.channel);
                whole = build.insert_element(whole, value, channel);
            }
            ShaderOp::TexelStore.build(build, Type::VOID, &[handle, coordinates, whole, texel]);
            Ok(None)
        }
        _ if image.channels != 1 || image.texel == Some(Texel::Float) => {
            Err(build.unsupported("an atomic operation on a texel that is not one integer"))
        }
        _ => Ok(Some(update_resource(build, handle, coordinates, action))),
    }
}
