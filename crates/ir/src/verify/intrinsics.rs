//! The signatures of the intrinsics that the compiler gives a meaning to.

use crate::{Module, Type, TypeKind};

/// A pattern, and the names (after `llvm.`, before the overloads) that must fit it.
///
/// A pattern has a letter for each parameter, a colon, and the result. The capitals in a pattern
/// are all one type: `F` floats, `I` integers, `P` a pointer, `T` anything, and `E` is its element.
/// `f` and `i` are any floats or integers with as many lanes, and `w` is any vector. `n` is a
/// scalar integer, `b` is `i1`, `p` a pointer, `v` is `void` and `_` anything. `+` stands for any
/// further parameters, and a result of two letters is a struct.
const SIGNATURES: &[(&str, &str)] = &[
    ("F:F", "sqrt sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10 fabs floor ceil trunc"),
    ("F:F", "rint nearbyint round roundeven canonicalize arithmetic.fence"),
    ("FF:F", "atan2 pow copysign minnum maxnum minimum maximum minimumnum maximumnum"),
    ("FFF:F", "fma fmuladd"),
    ("Fn:F", "powi"),
    ("Fi:F", "ldexp"),
    ("F:i", "lround llround lrint llrint fptosi.sat fptoui.sat"),
    ("Fn:i", "is.fpclass"),
    ("F:Fi", "frexp"),
    ("F:FF", "modf sincos"),
    ("I:I", "ctpop bitreverse bswap"),
    ("I+:I", "ctlz cttz abs"),
    ("II:I", "smin smax umin umax clmul sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat"),
    ("II:i", "scmp ucmp"),
    ("III:I", "fshl fshr"),
    ("II:Ii", "sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow"),
    ("II:Ii", "smul.with.overflow umul.with.overflow"),
    ("I:f", "convert.from.fp16"),
    ("F:i", "convert.to.fp16"),
    ("I:E", "vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor"),
    ("I:E", "vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax"),
    ("F:E", "vector.reduce.fmin vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum"),
    ("EF:E", "vector.reduce.fadd vector.reduce.fmul vector.reduce.v2.fadd vector.reduce.v2.fmul"),
    ("T:T", "vector.reverse ssa.copy launder.invariant.group strip.invariant.group threadlocal.address"),
    ("wn:w", "vector.extract"),
    ("Twn:T", "vector.insert"),
    ("wwnnn:w", "matrix.multiply"),
    ("Tnn:T", "matrix.transpose"),
    ("p__+:w", "masked.load"),
    ("w__+:w", "masked.gather"),
    ("wp_+:v", "masked.store"),
    ("ww_+:v", "masked.scatter"),
    ("ppnn+:v", "memcpy memmove"),
    ("p_nn+:v", "memset"),
    ("T_:T", "ptrmask"),
    ("pb+:n", "objectsize"),
    ("_:b", "is.constant"),
    ("TT+:T", "expect"),
    ("T+:T", "annotation"),
    ("P+:P", "ptr.annotation"),
    ("_+:v", "lifetime.start lifetime.end stackrestore"),
    ("b:v", "assume"),
];

/// Whether the function `name` may have this signature. Any but a known intrinsic may.
pub(super) fn signature_fits(module: &Module, name: &[u8], signature: Type) -> bool {
    let Some(name) = name.strip_prefix(b"llvm.") else { return true };
    let name = name.strip_prefix(b"experimental.").unwrap_or(name);
    let is_stem = |stem: &str| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..]));
    let Some((params, result)) =
        SIGNATURES.iter().find(|entry| entry.1.split(' ').any(is_stem)).and_then(|entry| entry.0.split_once(':'))
    else {
        return true;
    };
    let types = &module.types;
    let (required, actual) = (params.trim_end_matches('+'), types.params(signature));
    let returned = types.result(signature);
    let results = if result.len() == 1 { &[returned] } else { types.fields(returned).unwrap_or_default() };
    if actual.len() < required.len()
        || (actual.len() > required.len() && required == params)
        || results.len() != result.len()
    {
        return false;
    }
    let mut pairs = required.bytes().zip(actual).chain(result.bytes().zip(results));
    let main = pairs.clone().find(|pair| b"FIPT".contains(&pair.0)).map_or(Type::VOID, |pair| *pair.1);
    pairs.all(|(letter, &ty)| {
        let same_lanes = types.lanes(ty) == types.lanes(main);
        match letter {
            b'F' | b'f' => types.float_kind(ty).is_some() && same_lanes && (letter == b'f' || ty == main),
            b'I' | b'i' => types.int_bits(ty).is_some() && same_lanes && (letter == b'i' || ty == main),
            b'P' | b'p' => types.is_pointer(ty) && (letter == b'p' || ty == main),
            b'T' => ty == main,
            b'E' => ty != main && ty == types.scalar(main),
            b'w' => ty != types.scalar(ty),
            b'n' => matches!(types[ty], TypeKind::Int(_)),
            b'b' => ty == Type::I1,
            b'v' => ty == Type::VOID,
            _ => true,
        }
    })
}
