//! Works out `OpSpecConstantOp`. LLVM has few constant expressions left, so all that does not need an address is folded.

use smallvec::SmallVec;
use throughline_ir::{BinaryOp, CastOp, Flags, Module, Op, Type, Value, sign_extend};

/// The result may have another type than `ty`, if the operands are wrong.
pub(super) fn evaluate(module: &mut Module, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
    let is_number = |&operand: &Value| module.as_bits(operand).is_some() && type_of(module, operand) == Some(ty);
    let is_arithmetic = matches!(op, Op::Binary(_)) && operands.iter().all(is_number);
    fold(module, op, ty, operands).unwrap_or_else(|| match is_arithmetic {
        // A shift that goes too far, or a division by zero.
        true => module.undef(ty),
        false => module.constant_expr(ty, op, flags, operands),
    })
}

fn type_of(module: &Module, value: Value) -> Option<Type> {
    Some(module.constants[value.as_const()?].ty)
}

fn members(module: &mut Module, value: Value) -> Option<SmallVec<[Value; 16]>> {
    let count = module.types.member_count(type_of(module, value)?).filter(|&count| count <= 1 << 10)?;
    (0..count).map(|index| module.constant_member(value, index)).collect()
}

fn with_member(module: &mut Module, whole: Value, path: &[u32], new: Value) -> Option<Value> {
    let Some((&first, rest)) = path.split_first() else {
        return (type_of(module, whole) == type_of(module, new)).then_some(new);
    };
    let mut all = members(module, whole)?;
    let member = all.get_mut(first as usize)?;
    *member = with_member(module, *member, rest, new)?;
    Some(module.aggregate(type_of(module, whole)?, &all))
}

fn fold(module: &mut Module, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    match (op, operands) {
        (Op::InsertValue(path), &[whole, new]) => {
            let path = SmallVec::<[u32; 4]>::from_slice(&module.paths[path]);
            with_member(module, whole, &path, new)
        }
        (Op::InsertElement, &[whole, new, lane]) => with_member(module, whole, &[module.as_u64(lane)? as u32], new),
        (Op::ExtractElement | Op::ExtractValue(_), _) => module.fold(op, ty, operands),
        (Op::ShuffleVector, &[first, second, mask]) => {
            let mut lanes = members(module, first)?;
            lanes.extend(members(module, second)?);
            let undefined = module.undef(module.types.scalar(ty));
            let pick =
                |lane| module.shuffle_lane(mask, lane).map_or(Some(undefined), |at| lanes.get(at as usize).copied());
            let picked: SmallVec<[Value; 16]> = (0..module.types.lanes(ty)?).map(pick).collect::<Option<_>>()?;
            Some(module.aggregate(ty, &picked))
        }
        (Op::Select, &[condition, ..]) if type_of(module, condition) == Some(Type::I1) => module.fold(op, ty, operands),
        (Op::Cast(CastOp::Bitcast), _) => module.types.scalar_bits(ty).and_then(|_| module.fold(op, ty, operands)),
        _ => match module.types.lanes(ty) {
            Some(len) => {
                let lane = |lane: u32| {
                    let own: Option<SmallVec<[Value; 3]>> =
                        operands.iter().map(|&operand| module.constant_member(operand, lane.into())).collect();
                    fold(module, op, module.types.scalar(ty), &own?)
                };
                let lanes: SmallVec<[Value; 16]> = (0..len).map(lane).collect::<Option<_>>()?;
                Some(module.aggregate(ty, &lanes))
            }
            None => module
                .types
                .scalar_bits(ty)
                .and_then(|_| on_floats(module, op, ty, operands).or_else(|| module.fold(op, ty, operands))),
        },
    }
}

/// A `double` has more than twice the digits of the narrower floats, so rounding through it gives the right result.
fn on_floats(module: &mut Module, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let float = |position: usize| {
        let value = *operands.get(position)?;
        Some(module.types.float_kind(type_of(module, value)?)?.decode(module.as_bits(value)?))
    };
    let result = match op {
        Op::FNeg => -float(0)?,
        Op::Binary(BinaryOp::FAdd) => float(0)? + float(1)?,
        Op::Binary(BinaryOp::FSub) => float(0)? - float(1)?,
        Op::Binary(BinaryOp::FMul) => float(0)? * float(1)?,
        Op::Binary(BinaryOp::FDiv) => float(0)? / float(1)?,
        Op::Binary(BinaryOp::FRem) => float(0)? % float(1)?,
        Op::FCmp(predicate) => {
            // A predicate's number has a bit each for equal, greater, less and unordered.
            let bit = float(0)?.partial_cmp(&float(1)?).map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]);
            return Some(module.int(ty, predicate as u8 >> bit & 1));
        }
        Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => float(0)?,
        Op::Cast(CastOp::FpToSi | CastOp::FpToUi) => return Some(module.int(ty, float(0)? as i128)),
        Op::Cast(cast @ (CastOp::SiToFp | CastOp::UiToFp)) => {
            let bits = module.as_u64(operands[0])?.into();
            let width = module.types.int_bits(type_of(module, operands[0])?)?;
            let number = if cast == CastOp::SiToFp { sign_extend(bits, width) } else { bits as i128 };
            if ty == Type::F32 { f64::from(number as f32) } else { number as f64 }
        }
        _ => return None,
    };
    module.types.float_kind(ty).map(|_| module.float(ty, result))
}
