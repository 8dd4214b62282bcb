//! The types that SPIR-V's instructions take and give, which its grammar does not say. A module may
//! declare a builtin with any types at all.

mod core;
mod library;
mod rules;

use spirv::Op;
use throughline_ir::{FloatKind, Module, Type, TypeKind};

pub(super) use self::core::{fits_core, is_callable};
pub(super) use self::library::fits_library;
use crate::spirv::opencl::handles::Handle;
use crate::spirv::opencl::space;

/// Whether `given`, a result and then the operands, has one of the forms in `forms`.
///
/// Beside the letters of [`Types::have_form`](throughline_ir::Types::have_form), in which an integer
/// is never a boolean here:
///
/// | Letters | What they stand for |
/// |---|---|
/// | `c d` | Any integers, and any floats. |
/// | `j h z` | Integers with the main type's lanes: as wide as it, half as wide, or of 32 bits. |
/// | `s u` | A `size_t`, and a `<4 x i32>`. |
/// | `r t y` | A pointer to the main type, one that can be written, and such a one to `z`. |
/// | `l H` | A pointer to one lane of the main type, and to a `half`. |
/// | `G K` | A generic pointer, and a global one. |
/// | `A B S C` | An image, a sampled image, a sampler and a cooperative matrix. |
/// | `E D Q L R` | An event, a device event, a queue, a pipe and a reservation. |
fn has_form(module: &Module, given: &[Type], forms: &str) -> bool {
    let types = &module.types;
    let other = |letter: u8, ty: Type, main: Type| {
        let int_bits = |ty: Type| types.int_bits(ty).filter(|_| types.lanes(ty) == types.lanes(main));
        let is_writable = || types.space(ty) != Some(space::CONSTANT);
        let is_plain = |op: Op| Handle::of(module, ty) == Some(Handle::Plain(op));
        match letter {
            b'c' => types.int_bits(ty).is_some(),
            b'd' => types.float_kind(ty).is_some(),
            b'j' => int_bits(ty).is_some() && int_bits(ty) == types.scalar_bits(main),
            b'h' => int_bits(ty).is_some_and(|bits| Some(2 * bits) == types.scalar_bits(main)),
            b'z' => int_bits(ty) == Some(32),
            b's' => types[ty] == TypeKind::Int(module.layout.pointer_bits(space::GLOBAL)),
            b'u' => types[ty] == TypeKind::Vector { element: Type::I32, len: 4 },
            b'r' => types.pointee(ty) == Some(main),
            b't' => types.pointee(ty) == Some(main) && is_writable(),
            b'y' => types.pointee(ty).and_then(int_bits) == Some(32) && is_writable(),
            b'l' => types.pointee(ty) == Some(types.scalar(main)),
            b'H' => types.pointee(ty) == Some(Type::F16),
            b'G' => types.is_pointer(ty) && types.space(ty) == Some(space::GENERIC),
            b'K' => types.is_pointer(ty) && types.space(ty) == Some(space::GLOBAL),
            b'A' => matches!(Handle::of(module, ty), Some(Handle::Image(_))),
            b'B' => matches!(Handle::of(module, ty), Some(Handle::SampledImage(_))),
            b'C' => matches!(Handle::of(module, ty), Some(Handle::Matrix(..))),
            b'L' => matches!(Handle::of(module, ty), Some(Handle::Pipe(_))),
            b'S' => is_plain(Op::TypeSampler),
            b'E' => is_plain(Op::TypeEvent),
            b'D' => is_plain(Op::TypeDeviceEvent),
            b'Q' => is_plain(Op::TypeQueue),
            _ => is_plain(Op::TypeReserveId),
        }
    };
    let is_misused = |(letter, &ty): (u8, &Type)| match letter {
        b'I' | b'i' | b'n' | b'c' | b'j' => types.scalar(ty) == Type::I1,
        b'F' | b'N' | b'd' => types.float_kind(ty) == Some(FloatKind::BFloat),
        b'p' | b'r' | b't' | b'G' | b'K' => Handle::of(module, ty).is_some(),
        _ => false,
    };
    forms.split(' ').any(|form| types.have_form(given, form, other) && !form.bytes().zip(given).any(is_misused))
}
