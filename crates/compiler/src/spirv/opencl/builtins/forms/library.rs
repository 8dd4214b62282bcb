//! The forms of the instructions of OpenCL.std.

use spirv::OpenclStd100Op as Library;
use throughline_ir::{FloatKind, Module, Type};

use super::has_form;
use crate::spirv::opencl::space;

pub fn fits_library(module: &Module, instruction: Library, given: &[Type]) -> bool {
    use Library::*;
    let forms = match instruction {
        fract | modf | sincos => "FFt",
        frexp | lgamma_r => "FFy",
        remquo => "FFFy",
        ldexp | pown | rootn => "FFz",
        ilogb => "zF",
        nan => "Fj",
        length | fast_length => "eF",
        distance | fast_distance => "eFF",
        u_upsample | s_upsample => "Ihh",
        bitselect => "IIII FFFF",
        select => "IIIj FFFj",
        shuffle => "Vvj",
        shuffle2 => "Vvvj",
        vloadn => "Vslw",
        vstoren => "-Vsl",
        vload_half => "FsH",
        vload_halfn | vloada_halfn => "FsHw",
        vstore_half | vstore_halfn | vstorea_halfn => "-FsH",
        vstore_half_r | vstore_halfn_r | vstorea_halfn_r => "-FsHw",
        printf => "wp*",
        prefetch => "-Ks",
        _ if instruction <= fast_normalize => "FF FFF FFFF",
        _ => "II III IIII",
    };
    if !has_form(module, given, forms) {
        return false;
    }
    let types = &module.types;
    let main = given[usize::from(given[0] == Type::VOID || forms.starts_with('e'))];
    let (lanes, bits) = (types.lanes(main).unwrap_or(1), types.scalar_bits(main).unwrap_or(0));
    let is_writable = || types.space(given[3]) != Some(space::CONSTANT);
    match instruction {
        cross => matches!(lanes, 3 | 4),
        length | fast_length | distance | fast_distance | normalize | fast_normalize => lanes <= 4,
        s_mad24 | u_mad24 | s_mul24 | u_mul24 => bits == 32,
        shuffle => lanes != 3 && types.lanes(given[1]) != Some(3),
        shuffle2 => lanes != 3 && types.lanes(given[1]) != Some(3) && given[1] == given[2],
        vloadn => bits > 1,
        vstoren => bits > 1 && is_writable(),
        vload_half => lanes == 1,
        vload_halfn | vloada_halfn => lanes > 1,
        vstore_half | vstore_half_r => lanes == 1 && bits > 16 && is_writable(),
        vstore_halfn | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r => lanes > 1 && bits > 16 && is_writable(),
        printf => given.iter().all(|&ty| types.float_kind(ty) != Some(FloatKind::BFloat)),
        prefetch => types.pointee(main).is_some_and(|element| types.scalar_bits(element) > Some(1)),
        _ => true,
    }
}
