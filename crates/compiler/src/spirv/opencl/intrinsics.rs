//! What OpenCL can do without the legaliser's help, and how those intrinsics are written.

use spirv::{Capability, MemoryAccess, Op, OpenclStd100Op as Library};
use throughline_ir as ir;
use throughline_ir::intrinsic::{Intrinsic, MemoryCall};
use throughline_ir::{AsmFlags, CallSite, Constant, FloatKind, Inst, Result, RmwOp, Type, TypeKind};

use crate::legalize::Legal;
use crate::spirv::memory::alignment_word;
use crate::spirv::writer::{Words, append_string};
use crate::spirv::{Emitter, Features, Typed};

/// The instruction of OpenCL.std that does just what an intrinsic does, and how many of the
/// intrinsic's arguments it takes.
fn library_instruction(intrinsic: Intrinsic) -> Option<(Library, usize)> {
    use Intrinsic::*;
    Some(match intrinsic {
        Sqrt => (Library::sqrt, 1),
        Sin => (Library::sin, 1),
        Cos => (Library::cos, 1),
        Tan => (Library::tan, 1),
        Asin => (Library::asin, 1),
        Acos => (Library::acos, 1),
        Atan => (Library::atan, 1),
        Atan2 => (Library::atan2, 2),
        Sinh => (Library::sinh, 1),
        Cosh => (Library::cosh, 1),
        Tanh => (Library::tanh, 1),
        Pow => (Library::pow, 2),
        Powi => (Library::pown, 2),
        Ldexp => (Library::ldexp, 2),
        Exp => (Library::exp, 1),
        Exp2 => (Library::exp2, 1),
        Exp10 => (Library::exp10, 1),
        Log => (Library::log, 1),
        Log2 => (Library::log2, 1),
        Log10 => (Library::log10, 1),
        Fabs => (Library::fabs, 1),
        CopySign => (Library::copysign, 2),
        Floor => (Library::floor, 1),
        Ceil => (Library::ceil, 1),
        Trunc => (Library::trunc, 1),
        Rint | NearbyInt | RoundEven => (Library::rint, 1),
        Round => (Library::round, 1),
        Fma => (Library::fma, 3),
        FMulAdd => (Library::mad, 3),
        MinNum => (Library::fmin, 2),
        MaxNum => (Library::fmax, 2),
        Ctlz => (Library::clz, 1),
        Cttz => (Library::ctz, 1),
        Ctpop => (Library::popcount, 1),
        Abs => (Library::s_abs, 1),
        SMin => (Library::s_min, 2),
        SMax => (Library::s_max, 2),
        UMin => (Library::u_min, 2),
        UMax => (Library::u_max, 2),
        SAddSat => (Library::s_add_sat, 2),
        UAddSat => (Library::u_add_sat, 2),
        SSubSat => (Library::s_sub_sat, 2),
        USubSat => (Library::u_sub_sat, 2),
        _ => return None,
    })
}

fn library_takes(scalar: TypeKind) -> bool {
    use FloatKind::{Double, Half, Single};
    matches!(scalar, TypeKind::Int(8 | 16 | 32 | 64) | TypeKind::Float(Half | Single | Double))
}

fn keeps_intrinsic<const HINTS: bool>(intrinsic: Intrinsic, scalar: TypeKind) -> bool {
    if let (Intrinsic::Assume | Intrinsic::Expect, TypeKind::Int(1 | 8 | 16 | 32 | 64)) = (intrinsic, scalar) {
        return HINTS;
    }
    matches!(intrinsic, Intrinsic::StackSave | Intrinsic::StackRestore)
        || (library_takes(scalar) && library_instruction(intrinsic).is_some())
}

fn keeps_atomic<const ADDS: bool, const COMPARES: bool>(op: RmwOp, scalar: TypeKind) -> bool {
    use RmwOp::*;
    match (op, scalar) {
        (FAdd, TypeKind::Float(FloatKind::Half | FloatKind::Single | FloatKind::Double)) => ADDS,
        (FMin | FMax, TypeKind::Float(FloatKind::Half | FloatKind::Single | FloatKind::Double)) => COMPARES,
        (_, TypeKind::Int(32 | 64) | TypeKind::Float(FloatKind::Single | FloatKind::Double)) => {
            matches!(op, Xchg | Add | Sub | And | Or | Xor | Max | Min | UMax | UMin)
        }
        _ => false,
    }
}

/// What OpenCL can do without extensions.
pub(crate) const LEGAL: Legal = Legal {
    int_widths: &[8, 16, 32, 64],
    vector_lengths: &[2, 3, 4, 8, 16],
    aggregates: true,
    memcpy: true,
    natural_layout: true,
    intrinsic: keeps_intrinsic::<false>,
    atomic: keeps_atomic::<false, false>,
};

pub(super) fn legal(features: &Features) -> Legal {
    let adds = features.can_have(Capability::AtomicFloat32AddEXT) || features.can_have(Capability::AtomicFloat16AddEXT);
    let atomic = match (adds, features.can_have(Capability::AtomicFloat32MinMaxEXT)) {
        (false, false) => keeps_atomic::<false, false>,
        (false, true) => keeps_atomic::<false, true>,
        (true, false) => keeps_atomic::<true, false>,
        (true, true) => keeps_atomic::<true, true>,
    };
    let has_hints = features.can_have(Capability::ExpectAssumeKHR);
    Legal { intrinsic: if has_hints { keeps_intrinsic::<true> } else { LEGAL.intrinsic }, atomic, ..LEGAL }
}

/// Emits a call of an intrinsic that the legaliser has kept.
pub(super) fn emit(emitter: &mut Emitter, inst: Inst, intrinsic: Intrinsic) -> Result<Option<Typed>> {
    let arguments = emitter.body().arguments(inst);
    let result = emitter.body()[inst].ty;
    let has_arrays = emitter.writer.features.allows("SPV_INTEL_variable_length_array");
    Ok(Some(match (intrinsic, arguments) {
        (Intrinsic::Memcpy, [_, _, _, ..]) => copy_memory(emitter, inst)?,
        (Intrinsic::Assume, [_]) => emitter.machine_instruction(Op::AssumeTrueKHR, Type::VOID, arguments)?,
        (Intrinsic::Expect, [_, _, ..]) => emitter.machine_instruction(Op::ExpectKHR, result, &arguments[..2])?,
        (Intrinsic::StackSave, []) if has_arrays => {
            emitter.writer.features.require(Capability::VariableLengthArrayINTEL)?;
            let ty = emitter.pointer_type(crate::source::space::PRIVATE, Type::I8)?;
            emitter.emit(Op::SaveMemoryINTEL, ty, &[])
        }
        (Intrinsic::StackRestore, &[saved]) if has_arrays => {
            emitter.writer.features.require(Capability::VariableLengthArrayINTEL)?;
            let saved = emitter.pointer_as(saved, Type::I8)?;
            emitter.writer.code.push(Op::RestoreMemoryINTEL, &[saved]);
            Typed::default()
        }
        // Without arrays of variable length, the stack never moves.
        (Intrinsic::StackSave, []) => {
            emitter.ty(result).map(|ty| Typed { id: emitter.writer.constant(Op::Undef, ty, &[]), ty })?
        }
        (Intrinsic::StackRestore, _) => Typed::default(),
        _ => match library_instruction(intrinsic) {
            Some((instruction, count)) if count <= arguments.len() => {
                library_call(emitter, instruction, result, &arguments[..count])?
            }
            _ => return Ok(None),
        },
    }))
}

fn library_call(emitter: &mut Emitter, instruction: Library, result: Type, arguments: &[ir::Value]) -> Result<Typed> {
    let types = &emitter.module.types;
    if !library_takes(types[types.scalar(result)]) {
        return Err(emitter.unsupported_type(&format!("`{instruction:?}` with a result"), result));
    }
    let ty = emitter.value_type(result)?;
    let mut words = Words::from_slice(&[emitter.writer.import("OpenCL.std"), instruction as u32]);
    for (position, &argument) in arguments.iter().enumerate() {
        let mut value = emitter.value(argument)?;
        let mut wanted = ty;
        // The exponent is an `int` for each lane. LLVM's may be narrower, and one for all lanes.
        if position == 1 && matches!(instruction, Library::pown | Library::ldexp) {
            let exponent = emitter.type_of(argument);
            if types.int_bits(exponent).is_some_and(|bits| bits < 32) {
                let wider = emitter.shaped_like(exponent, Type::I32)?;
                value = emitter.emit(Op::SConvert, wider, &[value.id]);
            }
            wanted = emitter.shaped_like(result, Type::I32)?;
            if let Some(lanes) = types.lanes(result).filter(|_| value.ty == emitter.writer.word_type()) {
                value = emitter.emit(Op::CompositeConstruct, wanted, &Words::from_elem(value.id, lanes as usize));
            }
        }
        if value.ty != wanted {
            return Err(
                emitter.unsupported_type(&format!("`{instruction:?}` with an argument"), emitter.type_of(argument))
            );
        }
        words.push(value.id);
    }
    Ok(emitter.emit(Op::ExtInst, ty, &words))
}

fn copy_memory(emitter: &mut Emitter, inst: Inst) -> Result<Typed> {
    let module = emitter.module;
    let body = emitter.body();
    let call = MemoryCall::read(module, body, inst, Intrinsic::Memcpy);
    emitter.require_writable(call.target)?;
    let mask = if call.volatile { MemoryAccess::ALIGNED | MemoryAccess::VOLATILE } else { MemoryAccess::ALIGNED };
    let operands = [
        emitter.pointer_as(call.target, Type::I8)?,
        emitter.pointer_as(call.source, Type::I8)?,
        emitter.id(call.length)?,
        mask.bits(),
        alignment_word(call.target_align.min(call.source_align)).unwrap_or(1),
    ];
    emitter.writer.code.push(Op::CopyMemorySized, &operands);
    Ok(Typed::default())
}

/// Emits a call of inline assembly, if this is one.
pub(super) fn inline_assembly(emitter: &mut Emitter, inst: Inst, site: CallSite) -> Result<Option<Typed>> {
    let module = emitter.module;
    let body = emitter.body();
    let Some(Constant::InlineAsm { text, constraints, flags }) = module.constant(body.operand(inst, 0)) else {
        return Ok(None);
    };
    let needed = emitter.writer.features.require(Capability::AsmINTEL);
    needed.map_err(|error| error.reworded(|why| format!("inline assembly is not supported: {why}")))?;
    let signature = module.call_sites[site].signature;
    let mut words = Words::new();
    append_string(&mut words, &module.strings[module.triple]);
    let target = emitter.writer.ty(Op::AsmTargetINTEL, &words);
    let result = emitter.value_type(module.types.result(signature))?;
    let mut words = Words::from_slice(&[emitter.ty(signature)?, target]);
    append_string(&mut words, &module.strings[text]);
    append_string(&mut words, &module.strings[constraints]);
    let assembly = emitter.writer.distinct_value(Op::AsmINTEL, result, &words);
    if flags.contains(AsmFlags::SIDE_EFFECT) {
        emitter.writer.decorate(assembly, spirv::Decoration::SideEffectsINTEL, &[]);
    }
    let mut words = Words::from_slice(&[assembly]);
    for (&argument, &param) in body.arguments(inst).iter().zip(module.types.params(signature)) {
        let ty = emitter.value_type(param)?;
        words.push(emitter.value_as(argument, ty)?);
    }
    let value = emitter.emit(Op::AsmCallINTEL, result, &words);
    Ok(Some(if body[inst].ty == Type::VOID { Typed::default() } else { value }))
}
