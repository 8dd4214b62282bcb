//! The intrinsics that work across lanes: reductions, rearrangements and matrices.

use throughline_ir::edit::Builder;
use throughline_ir::intrinsic::Intrinsic::{self, *};

use throughline_ir::*;

use crate::legalize::rewrite::{Values, members};

/// A product of matrices may take this many multiplications.
const LARGEST_PRODUCT: u64 = 1 << 16;

pub(super) fn expand(build: &mut Builder, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Option<Value> {
    let module = &*build.edit.module;
    let number =
        |position: usize| module.as_u64(*arguments.get(position)?).and_then(|number| u16::try_from(number).ok());
    let number = |position| number(position).map(u32::from);
    let len_of = |position: usize| module.types.lanes(build.type_of(*arguments.get(position)?));
    let len = module.types.lanes(ty);
    let first = *arguments.first()?;
    let picked: Vec<u32> = match intrinsic {
        VectorReverse => (0..len?).rev().collect(),
        VectorExtract => Some(number(1)?..number(1)? + len?).filter(|lanes| Some(lanes.end) <= len_of(0))?.collect(),
        // Matrices are stored column by column.
        MatrixTranspose => {
            let rows = number(1)?;
            let columns = number(2)?;
            (0..len.filter(|&len| len == rows * columns)?).map(|lane| lane % columns * rows + lane / columns).collect()
        }
        VectorInsert => {
            let start = number(2)? as usize;
            let mut lanes = members(build, first);
            let new = members(build, arguments[1]);
            lanes.get_mut(start..start + new.len())?.copy_from_slice(&new);
            return Some(build.compose(ty, &lanes));
        }
        MatrixMultiply => {
            let rows = number(2)?;
            let inner = number(3)?;
            let columns = number(4)?;
            let fits = [len_of(0)?, len_of(1)?, len?] == [rows * inner, inner * columns, rows * columns];
            let is_small = u64::from(len?) * u64::from(inner) <= LARGEST_PRODUCT;
            return (fits && is_small).then(|| multiply(build, ty, first, arguments[1], rows as usize, inner as usize));
        }
        _ => return reduce(build, intrinsic, ty, arguments),
    };
    let unused = build.edit.module.poison(build.type_of(first));
    Some(build.shuffle(first, unused, picked.into_iter().map(Some)))
}

fn multiply(build: &mut Builder, ty: Type, left: Value, right: Value, rows: usize, inner: usize) -> Value {
    let left = members(build, left);
    let right = members(build, right);
    let (times, plus) = if build.types().float_kind(ty).is_some() {
        (BinaryOp::FMul, BinaryOp::FAdd)
    } else {
        (BinaryOp::Mul, BinaryOp::Add)
    };
    let mut lanes = Values::new();
    for column in right.chunks_exact(inner) {
        for row in 0..rows {
            let first = build.binary(times, left[row], column[0]);
            lanes.push((1..inner).fold(first, |sum, step| {
                let term = build.binary(times, left[step * rows + row], column[step]);
                build.binary(plus, sum, term)
            }));
        }
    }
    build.compose(ty, &lanes)
}

/// The instruction, or else the intrinsic, with which a reduction combines two lanes.
pub(super) fn reduction_step(intrinsic: Intrinsic) -> Option<Result<BinaryOp, Intrinsic>> {
    Some(match intrinsic {
        ReduceAdd => Ok(BinaryOp::Add),
        ReduceMul => Ok(BinaryOp::Mul),
        ReduceAnd => Ok(BinaryOp::And),
        ReduceOr => Ok(BinaryOp::Or),
        ReduceXor => Ok(BinaryOp::Xor),
        ReduceFAdd => Ok(BinaryOp::FAdd),
        ReduceFMul => Ok(BinaryOp::FMul),
        ReduceSMin => Err(SMin),
        ReduceSMax => Err(SMax),
        ReduceUMin => Err(UMin),
        ReduceUMax => Err(UMax),
        ReduceFMin => Err(MinNum),
        ReduceFMax => Err(MaxNum),
        ReduceFMinimum => Err(Minimum),
        ReduceFMaximum => Err(Maximum),
        _ => return None,
    })
}

/// Combines the lanes in order, as the float reductions must.
fn reduce(build: &mut Builder, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Option<Value> {
    let step = reduction_step(intrinsic)?;
    let lanes: Values = arguments.iter().flat_map(|&argument| members(build, argument)).collect();
    lanes.into_iter().reduce(|total, lane| match step {
        Ok(op) => build.binary(op, total, lane),
        Err(intrinsic) => intrinsic.call(build, ty, &[total, lane]),
    })
}
