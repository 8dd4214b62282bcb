//! The forms of the instructions of OpenCL.std.

use spirv::OpenclStd100Op as Library;
use throughline_ir::{FloatKind, Module, Type};

use super::kinds::*;
use crate::source::space;

pub fn fits_library(module: &Module, instruction: Library, given: &[Type]) -> bool {
    use Library::*;
    let forms: Forms = match instruction {
        fract | modf | sincos => &[&[FLOATS, FLOATS, WRITES_MAIN]],
        frexp | lgamma_r => &[&[FLOATS, FLOATS, WRITES_WORDS]],
        remquo => &[&[FLOATS, FLOATS, FLOATS, WRITES_WORDS]],
        ldexp | pown | rootn => &[&[FLOATS, FLOATS, WORD_LANES]],
        ilogb => &[&[WORD_LANES, FLOATS]],
        nan => &[&[FLOATS, SAME_WIDTH_INTS]],
        length | fast_length => &[&[LANE, FLOATS]],
        distance | fast_distance => &[&[LANE, FLOATS, FLOATS]],
        u_upsample | s_upsample => &[&[INTS, HALF_WIDTH_INTS, HALF_WIDTH_INTS]],
        bitselect => &[&[INTS, INTS, INTS, INTS], &[FLOATS, FLOATS, FLOATS, FLOATS]],
        select => &[&[INTS, INTS, INTS, SAME_WIDTH_INTS], &[FLOATS, FLOATS, FLOATS, SAME_WIDTH_INTS]],
        shuffle => &[&[VECTOR, SOME_LANES, SAME_WIDTH_INTS]],
        shuffle2 => &[&[VECTOR, SOME_LANES, SOME_LANES, SAME_WIDTH_INTS]],
        vloadn => &[&[VECTOR, SIZE, LANE_POINTER, WORD]],
        vstoren => &[&[VOID, VECTOR, SIZE, LANE_POINTER]],
        vload_half => &[&[FLOATS, SIZE, HALF_POINTER]],
        vload_halfn | vloada_halfn => &[&[FLOATS, SIZE, HALF_POINTER, WORD]],
        vstore_half | vstore_halfn | vstorea_halfn => &[&[VOID, FLOATS, SIZE, HALF_POINTER]],
        vstore_half_r | vstore_halfn_r | vstorea_halfn_r => &[&[VOID, FLOATS, SIZE, HALF_POINTER, WORD]],
        printf => &[&[WORD, POINTER, REST]],
        prefetch => &[&[VOID, GLOBAL_POINTER, SIZE]],
        _ if instruction <= fast_normalize => {
            &[&[FLOATS, FLOATS], &[FLOATS, FLOATS, FLOATS], &[FLOATS, FLOATS, FLOATS, FLOATS]]
        }
        _ => &[&[INTS, INTS], &[INTS, INTS, INTS], &[INTS, INTS, INTS, INTS]],
    };
    if !has_form(module, given, forms) {
        return false;
    }
    let types = &module.types;
    let gives_length = matches!(instruction, length | fast_length | distance | fast_distance);
    let main = given[usize::from(given[0] == Type::VOID || gives_length)];
    let lanes = types.lanes(main).unwrap_or(1);
    let bits = types.scalar_bits(main);
    let is_writable = || types.space(given[3]) != Some(space::CONSTANT);
    match instruction {
        cross => matches!(lanes, 3 | 4),
        length | fast_length | distance | fast_distance | normalize | fast_normalize => lanes <= 4,
        s_mad24 | u_mad24 | s_mul24 | u_mul24 => bits == Some(32),
        shuffle => lanes != 3 && types.lanes(given[1]) != Some(3),
        shuffle2 => lanes != 3 && types.lanes(given[1]) != Some(3) && given[1] == given[2],
        vloadn => bits > Some(1),
        vstoren => bits > Some(1) && is_writable(),
        vload_half => lanes == 1,
        vload_halfn | vloada_halfn => lanes > 1,
        vstore_half | vstore_half_r => lanes == 1 && bits > Some(16) && is_writable(),
        vstore_halfn | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r => {
            lanes > 1 && bits > Some(16) && is_writable()
        }
        printf => given.iter().all(|&ty| types.float_kind(ty) != Some(FloatKind::BFloat)),
        prefetch => types.pointee(main).is_some_and(|element| types.scalar_bits(element) > Some(1)),
        _ => true,
    }
}
