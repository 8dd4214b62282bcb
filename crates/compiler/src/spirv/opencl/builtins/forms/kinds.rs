//! The kinds of type in the forms of SPIR-V's instructions.
//!
//! Some have the names of the IR's own kinds, and are narrower: to SPIR-V a boolean is no integer, an image is no
//! pointer, and `bfloat` has no arithmetic.

use spirv::Op;
use throughline_ir::form::{self, Kind};
pub(super) use throughline_ir::form::{
    ANY, BOOL, BOOL_LANES, BOOLS, FLOAT_LANES, Forms, LANE, MAIN, PAIR, POINTERS, REST, SOME_LANES, VECTOR, VOID, WORD,
    has_form,
};
use throughline_ir::{FloatKind, Module, Space, Type, TypeKind};

use crate::source::{Handle, space};

fn is_ints(module: &Module, ty: Type) -> bool {
    module.types.int_bits(ty) > Some(1)
}

fn is_bfloat(module: &Module, ty: Type) -> bool {
    module.types.float_kind(ty) == Some(FloatKind::BFloat)
}

/// The width of integers that have as many lanes as `main`.
fn lane_bits(module: &Module, ty: Type, main: Type) -> Option<u32> {
    module.types.int_bits(ty).filter(|_| module.types.lanes(ty) == module.types.lanes(main))
}

fn points_into(module: &Module, ty: Type, space: Space) -> bool {
    POINTER.fits(module, ty, ty) && module.types.space(ty) == Some(space)
}

fn is_plain_handle(module: &Module, ty: Type, op: Op) -> bool {
    Handle::of(module, ty) == Some(Handle::Plain(op))
}

pub(super) const INTS: Kind = Kind::main(|module, ty, _| is_ints(module, ty));
pub(super) const FLOATS: Kind = Kind::main(|module, ty, _| form::FLOATS.fits(module, ty, ty) && !is_bfloat(module, ty));
pub(super) const NUMBERS: Kind =
    Kind::main(|module, ty, _| form::NUMBERS.fits(module, ty, ty) && !is_bfloat(module, ty));

pub(super) const INT: Kind = Kind::new(|module, ty, _| is_ints(module, ty) && module.types.lanes(ty).is_none());
/// An integer or a vector of them, whatever the main type is.
pub(super) const ANY_INTS: Kind = Kind::new(|module, ty, _| is_ints(module, ty));
pub(super) const INT_LANES: Kind = Kind::new(|module, ty, main| lane_bits(module, ty, main) > Some(1));
/// Integers with the lanes and the width of the main type.
pub(super) const SAME_WIDTH_INTS: Kind =
    Kind::new(|module, ty, main| is_ints(module, ty) && lane_bits(module, ty, main) == module.types.scalar_bits(main));
/// The same, but half as wide.
pub(super) const HALF_WIDTH_INTS: Kind = Kind::new(|module, ty, main| {
    lane_bits(module, ty, main).is_some_and(|bits| Some(2 * bits) == module.types.scalar_bits(main))
});
/// An `i32` for each lane of the main type.
pub(super) const WORD_LANES: Kind = Kind::new(|module, ty, main| lane_bits(module, ty, main) == Some(32));
/// A `size_t`.
pub(super) const SIZE: Kind =
    Kind::new(|module, ty, _| module.types[ty] == TypeKind::Int(module.layout.pointer_bits(space::GLOBAL)));
/// A `<4 x i32>`, with a bit for each lane of a sub-group.
pub(super) const BALLOT: Kind =
    Kind::new(|module, ty, _| module.types[ty] == TypeKind::Vector { element: Type::I32, len: 4 });

pub(super) const POINTER: Kind =
    Kind::new(|module, ty, _| module.types.is_pointer(ty) && Handle::of(module, ty).is_none());
pub(super) const GENERIC_POINTER: Kind = Kind::new(|module, ty, _| points_into(module, ty, space::GENERIC));
pub(super) const GLOBAL_POINTER: Kind = Kind::new(|module, ty, _| points_into(module, ty, space::GLOBAL));
/// A pointer to the main type.
pub(super) const READS_MAIN: Kind =
    Kind::new(|module, ty, main| POINTER.fits(module, ty, main) && module.types.pointee(ty) == Some(main));
/// The same, into memory that can be written.
pub(super) const WRITES_MAIN: Kind =
    Kind::new(|module, ty, main| READS_MAIN.fits(module, ty, main) && !points_into(module, ty, space::CONSTANT));
/// A pointer through which [`WORD_LANES`] can be written.
pub(super) const WRITES_WORDS: Kind = Kind::new(|module, ty, main| {
    let pointee = module.types.pointee(ty);
    pointee.is_some_and(|pointee| WORD_LANES.fits(module, pointee, main)) && !points_into(module, ty, space::CONSTANT)
});
pub(super) const LANE_POINTER: Kind =
    Kind::new(|module, ty, main| module.types.pointee(ty) == Some(module.types.scalar(main)));
pub(super) const HALF_POINTER: Kind = Kind::new(|module, ty, _| module.types.pointee(ty) == Some(Type::F16));

pub(super) const IMAGE: Kind = Kind::new(|module, ty, _| matches!(Handle::of(module, ty), Some(Handle::Image(_))));
pub(super) const SAMPLED_IMAGE: Kind =
    Kind::new(|module, ty, _| matches!(Handle::of(module, ty), Some(Handle::SampledImage(_))));
pub(super) const MATRIX: Kind = Kind::new(|module, ty, _| matches!(Handle::of(module, ty), Some(Handle::Matrix(..))));
pub(super) const PIPE: Kind = Kind::new(|module, ty, _| matches!(Handle::of(module, ty), Some(Handle::Pipe(_))));
pub(super) const SAMPLER: Kind = Kind::new(|module, ty, _| is_plain_handle(module, ty, Op::TypeSampler));
pub(super) const EVENT: Kind = Kind::new(|module, ty, _| is_plain_handle(module, ty, Op::TypeEvent));
pub(super) const DEVICE_EVENT: Kind = Kind::new(|module, ty, _| is_plain_handle(module, ty, Op::TypeDeviceEvent));
pub(super) const QUEUE: Kind = Kind::new(|module, ty, _| is_plain_handle(module, ty, Op::TypeQueue));
pub(super) const RESERVATION: Kind = Kind::new(|module, ty, _| is_plain_handle(module, ty, Op::TypeReserveId));
