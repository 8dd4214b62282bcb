//! The intrinsics that work across lanes: reductions, rearrangements, matrices and masked accesses.

use throughline_ir::edit::{Builder, Editor};
use throughline_ir::intrinsic::Intrinsic::{self, *};
use throughline_ir::intrinsic::argument_align;
use throughline_ir::*;

use crate::legalize::rewrite::{Values, members, part_of_access, replace_by_blocks, when};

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

/// Combines the lanes in order, as the float reductions must.
fn reduce(build: &mut Builder, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Option<Value> {
    let step = match intrinsic {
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
    };
    let lanes: Values = arguments.iter().flat_map(|&argument| members(build, argument)).collect();
    lanes.into_iter().reduce(|total, lane| match step {
        Ok(op) => build.binary(op, total, lane),
        Err(intrinsic) => intrinsic.call(build, ty, &[total, lane]),
    })
}

/// Accesses each lane under a branch of its own.
pub(super) fn masked(edit: &mut Editor, inst: Inst, intrinsic: Intrinsic) {
    let ty = edit[inst].ty;
    let mut arguments = edit.copy_arguments(inst);
    let stores = matches!(intrinsic, MaskedStore | MaskedScatter);
    let position = usize::from(stores);
    // Until LLVM 22, the alignment is an argument.
    let stated =
        (arguments.len() == 4).then(|| arguments.remove(position + 1)).and_then(|align| edit.module.as_u64(align));
    let access =
        Access::aligned(stated.map_or(argument_align(edit.module, edit, inst, position), Align::new).max(Align::ONE));
    let address = arguments[position];
    let mask = arguments[position + 1];
    let data = arguments[if stores { 0 } else { 2 }];
    replace_by_blocks(edit, inst, |build| {
        let mut lanes = members(build, data);
        for (lane, index) in lanes.iter_mut().zip(0u32..) {
            let enabled = build.member(mask, index);
            let element = build.type_of(*lane);
            let given = *lane;
            let result = when(build, enabled, &[given], |build| {
                let (pointer, access) = match intrinsic {
                    MaskedGather | MaskedScatter => (build.member(address, index), access),
                    _ => {
                        part_of_access(build, address, access, build.edit.module.store_size(element) * u64::from(index))
                    }
                };
                if stores {
                    build.store(given, pointer, access);
                    return Values::new();
                }
                Values::from_slice(&[build.load(element, pointer, access)])
            });
            *lane = result.first().copied().unwrap_or(given);
        }
        (!stores).then(|| build.compose(ty, &lanes))
    });
}
