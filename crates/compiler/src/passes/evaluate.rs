//! Works out operations on constants that the builder leaves alone: floats, vectors, loads of
//! constant variables, and intrinsics.

use smallvec::SmallVec;
use throughline_ir::edit::Editor;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{BinaryOp::*, CastOp::*, *};

/// Longer constant vectors are not worth building again for each lane that changes.
const MOST_LANES: u32 = 16;

pub(super) fn constant(module: &mut Module, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    if operands.is_empty() || !operands.iter().all(|operand| operand.is_const()) {
        return None;
    }
    let Some(len) = module.types.lanes(ty) else { return scalar(module, op, ty, operands) };
    let source_len = module.types.lanes(module.constants[operands[0].as_const()?].ty).filter(|_| len <= MOST_LANES)?;
    let element = module.types.scalar(ty);
    let lane = |index: u32| match op {
        Op::InsertElement if module.as_u64(operands[2])? == u64::from(index) => Some(operands[1]),
        Op::InsertElement => module.constant_member(operands[0], index.into()),
        Op::ShuffleVector => match module.shuffle_lane(operands[2], index) {
            Some(picked) => {
                module.constant_member(operands[usize::from(picked >= source_len)], (picked % source_len).into())
            }
            None => Some(module.poison(element)),
        },
        Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select if source_len == len => {
            let lanes = operands.iter().map(|&operand| module.constant_member(operand, index.into()));
            let lanes: SmallVec<[Value; 3]> = lanes.collect::<Option<_>>()?;
            module.fold(op, element, &lanes).or_else(|| scalar(module, op, element, &lanes))
        }
        _ => None,
    };
    let lanes: SmallVec<[Value; 16]> = (0..len).map(lane).collect::<Option<_>>()?;
    Some(module.aggregate(ty, &lanes))
}

/// A float on which every device agrees: no NaN, whose bits vary, and no subnormal, which some flush.
fn ordinary(module: &Module, value: Value) -> Option<f64> {
    let kind = module.types.float_kind(module.constants[value.as_const()?].ty).filter(|kind| kind.bits() <= 64)?;
    let bits = module.as_bits(value)?;
    let is_subnormal = (1..1 << kind.fraction_bits()).contains(&truncate(bits, kind.bits() - 1));
    Some(kind.decode(bits)).filter(|number| !number.is_nan() && !is_subnormal)
}

fn scalar(module: &mut Module, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let float = |position: usize| ordinary(module, operands[position]);
    // A double has more than twice the digits of any narrower float, so rounding twice does no harm.
    let number = match op {
        Op::Binary(FAdd) => float(0)? + float(1)?,
        Op::Binary(FSub) => float(0)? - float(1)?,
        Op::Binary(FMul) => float(0)? * float(1)?,
        Op::Binary(FDiv) => float(0)? / float(1)?,
        Op::FNeg => -float(0)?,
        Op::Cast(FpExt | FpTrunc) => float(0)?,
        Op::Cast(SiToFp) => module.as_i64(operands[0]).filter(|int| int.unsigned_abs() < 1 << 53)? as f64,
        Op::Cast(UiToFp) => module.as_u64(operands[0]).filter(|&int| int < 1 << 53)? as f64,
        Op::Cast(cast @ (FpToSi | FpToUi)) => {
            let whole = float(0)? as i128;
            let bits = module.types.int_bits(ty).filter(|&bits| bits <= 64)?;
            let range = if cast == FpToSi { -1 << (bits - 1)..1 << (bits - 1) } else { 0..1 << bits };
            return range.contains(&whole).then(|| module.int(ty, whole));
        }
        Op::FCmp(predicate) => {
            // The predicate's number has a bit each for equal, greater and less.
            let bit = [4, 1, 2][(float(0)?.partial_cmp(&float(1)?)? as i8 + 1) as usize];
            return Some(module.bool(predicate as u8 & bit != 0));
        }
        _ => return None,
    };
    module.types.float_kind(ty).filter(|kind| kind.bits() <= 64)?;
    let result = module.float(ty, number);
    ordinary(module, result).map(|_| result)
}

/// What a load finds at a known offset in a constant variable.
pub(super) fn load(edit: &mut Editor, mut pointer: Value, ty: Type) -> Option<Value> {
    let mut offset = 0i64;
    for _ in 0..8 {
        let module = &*edit.module;
        let (op, operands) = match module.constant(pointer) {
            Some(Constant::Expr { op, operands, .. }) => (op, &module.value_lists[operands]),
            Some(_) => break,
            None => (edit.op_of(pointer)?, edit.operands(pointer.inst())),
        };
        match op {
            Op::Gep(source) => offset = offset.checked_add(module.constant_gep_offset(source, &operands[1..])?)?,
            Op::Cast(Bitcast | AddrSpaceCast) => {}
            _ => return None,
        }
        pointer = operands[0];
    }
    let module = &mut *edit.module;
    let global = &module[module.as_global(pointer)?];
    let is_settled = global.is_constant && !global.externally_initialized && !global.linkage.is_interposable();
    let mut value = global.initializer.filter(|_| is_settled)?;
    let mut offset = u64::try_from(offset).ok()?;
    loop {
        let found = module.constants[value.as_const()?].ty;
        if found == ty && offset == 0 {
            // Other things, such as samplers, are known by their variable.
            return module.types.scalar_bits(ty).map(|_| value);
        }
        let index = match module.types.fields(found) {
            Some(_) => module.field_at(found, offset)?,
            None if module.types.is_aggregate(found) => offset.checked_div(module.member_offset(found, 1))?,
            None => return None,
        };
        offset -= module.member_offset(found, index);
        value = module.constant_member(value, index)?;
    }
}

pub(super) fn intrinsic(module: &mut Module, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Option<Value> {
    let predicate = match intrinsic {
        Intrinsic::Expect => return Some(arguments[0]),
        Intrinsic::SMin => IntPredicate::Slt,
        Intrinsic::SMax => IntPredicate::Sgt,
        Intrinsic::UMin => IntPredicate::Ult,
        Intrinsic::UMax => IntPredicate::Ugt,
        _ => return None,
    };
    let holds =
        predicate.evaluate(module.as_bits(arguments[0])?, module.as_bits(arguments[1])?, module.types.int_bits(ty)?);
    Some(arguments[usize::from(!holds)])
}
