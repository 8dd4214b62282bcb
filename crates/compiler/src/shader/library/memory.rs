//! Vector loads and stores, shuffles, and the copies that a group makes together.

use throughline_ir::{CastOp, Space, Type};

use super::Context;
use super::barrier::sync;
use super::halves::{from_half, to_half};
use super::work_item::group_volume;
use crate::shader::formula::{Call, Term};
use crate::shader::{ShaderOp, barrier};
use crate::source::builtins::{Memory, Scalar, Signature, VectorAccess};
use crate::source::space;

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, function: Memory, signature: &Signature) -> Option<Term<'c>> {
    let given = &call.arguments;
    let is_in = |space: Space| call.code.shader(ShaderOp::InSpace, Type::I1, &[given[0], call.code.i32(space.0)]);
    match function {
        Memory::WaitForCopies => Some(sync(call.code, barrier::WAIT | barrier::GROUP | barrier::SHARED)),
        Memory::Copy => copy(signature, given[0], given[1], given[2], given[2].like(1)).map(|()| given[3]),
        Memory::StridedCopy => copy(signature, given[0], given[1], given[2], given[3]).map(|()| given[4]),
        Memory::Narrow => {
            let wanted = call.code.ask(|build| build.types().space(call.ty))?;
            let narrowed = call.code.term(|build| build.cast(CastOp::AddrSpaceCast, given[0].value, call.ty));
            Some(call.code.zero(call.ty).unless(is_in(wanted), narrowed))
        }
        // `CLK_LOCAL_MEM_FENCE` or `CLK_GLOBAL_MEM_FENCE`. Private memory needs no fence, so either will do.
        Memory::FenceOf => Some(call.code.i32(2).unless(is_in(space::SHARED), 1)),
    }
}

pub(super) fn pick<'c>(lanes: &[Term<'c>], mask: Term<'c>) -> Term<'c> {
    let mask = mask & (lanes.len().next_power_of_two() as i128 - 1);
    let fill = |lane: Term<'c>| mask.like(lane);
    (1..).zip(&lanes[1..]).fold(fill(lanes[0]), |picked, (index, &lane)| picked.unless(mask.equals(index), lane))
}

pub(super) fn access_vector<'c>(call: &Call<'c>, access: VectorAccess, context: Context) -> Option<Term<'c>> {
    let (value, index, pointer) = match (access.is_store, &call.arguments[..]) {
        (false, &[index, pointer]) => (call.code.zero(call.ty), index, pointer),
        (true, &[value, index, pointer]) => (value, index, pointer),
        _ => return None,
    };
    if value.width() < 8 {
        return None;
    }
    // Drivers take a double to a half in two steps, and so round twice.
    let is_native = context.device_converts(access) && !value.is_double();
    let scalar = if is_native {
        Type::F16
    } else if access.is_half {
        Type::I16
    } else {
        call.code.ask(|build| build.edit.module.types.scalar(build.type_of(value.value)))
    };
    let lanes = value.lane_count();
    let size = call.code.ask(|build| build.module().size_of(scalar));
    let room = if access.is_aligned { lanes.next_power_of_two() } else { lanes };
    let element = call.code.ask(|build| build.types().array(scalar, room.into()));
    let address = pointer.at(element, index);
    let stored = value.shaped(scalar);
    Some(match (access.is_store, access.is_half) {
        (false, _) if is_native => address.load(stored, size).refloat(call.ty),
        (true, _) if is_native => address.store(value.refloat(stored), size),
        (false, false) => address.load(stored, size),
        (false, true) => from_half(address.load(stored, size), context.platform).refloat(call.ty),
        (true, false) => address.store(value, size),
        (true, true) => address.store(to_half(value, access.rounding).resize(stored, false), size),
    })
}

/// Each work-item copies its share. `stride` is for the side that is not local memory.
fn copy<'c>(signature: &Signature, to: Term<'c>, from: Term<'c>, count: Term<'c>, stride: Term<'c>) -> Option<()> {
    let code = to.code;
    let pointee = signature.params.iter().find(|param| param.pointers == 1)?;
    let scalar = match pointee.scalar {
        Scalar::Signed(bits) | Scalar::Unsigned(bits) => code.ask(|build| build.types().int(bits)),
        Scalar::Float(bits) => [Type::F16, Type::F32, Type::F64][bits as usize / 32],
        _ => return None,
    };
    let (element, size, is_gather) = code.ask(|build| {
        let element = pointee.lanes.map_or(scalar, |lanes| build.types().vector(scalar, lanes.next_power_of_two()));
        let space = build.edit.module.types.space(build.type_of(to.value));
        (element, build.module().size_of(element), space == Some(crate::source::space::SHARED))
    });
    let [count, stride] = [count, stride].map(|number| number.resize(Type::I32, false));
    let first = code.shader(ShaderOp::LocalIndex, Type::I32, &[]);
    let volume = group_volume(code);
    code.repeat(
        [first],
        |[index]| index.lt(count),
        |[index]| {
            let (to_index, from_index) = if is_gather { (index, index * stride) } else { (index * stride, index) };
            to.at(element, to_index).store(from.at(element, from_index).load(element, size), size);
            [index + volume]
        },
    );
    Some(())
}
