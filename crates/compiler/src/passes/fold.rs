//! Replaces instructions whose result is plain from their operands, or from what made those.

use smallvec::SmallVec;
use throughline_ir::analysis::{Cfg, Dominators};
use throughline_ir::edit::Editor;
use throughline_ir::{BinaryOp::*, CastOp::*, *};

use super::effects::Effects;
use super::evaluate;

/// How many instructions to look back through, which keeps a long chain from taking quadratic time.
const LOOKBACK: usize = 16;

pub(crate) fn run(module: &mut Module) {
    let mut effects = Effects::default();
    for function in module.defined_functions() {
        let edit = &mut module.edit(function);
        let cfg = Cfg::new(edit);
        let tree = Dominators::new(&cfg);
        let mut pending: Vec<Inst> = cfg.reverse_postorder().iter().flat_map(|&block| edit.insts(block)).collect();
        pending.reverse();
        // Going forwards reaches every user after its operands, but for the phis of loops.
        let mut phis = Vec::new();
        while let Some(inst) = pending.pop() {
            let known = edit.inst_bound();
            let simpler = match edit[inst].op {
                Op::Phi => only_value(edit, &tree, inst).or_else(|| {
                    phis.push(inst);
                    None
                }),
                _ => simplify(edit, &mut effects, inst),
            };
            simpler.into_iter().for_each(|value| edit.replace(inst, value));
            pending.extend((known..edit.inst_bound()).rev().map(Inst::new));
        }
        remove_trivial_phis(edit, &tree, phis);
    }
}

/// Removes those of these phis that have only one value, and the phis that then do.
pub(super) fn remove_trivial_phis(edit: &mut Editor, tree: &Dominators, mut pending: Vec<Inst>) {
    while let Some(phi) = pending.pop() {
        if let Some(value) = edit.contains(phi).then(|| only_value(edit, tree, phi)).flatten() {
            pending.extend(edit.uses(phi).map(|used| used.user).filter(|&user| edit[user].op == Op::Phi));
            edit.replace(phi, value);
        }
    }
}

fn only_value(edit: &mut Editor, tree: &Dominators, phi: Inst) -> Option<Value> {
    let mut values =
        edit.incoming(phi).map(|pair| pair.0).filter(|&value| value != phi.into() && !edit.module.is_undefined(value));
    let first = values.next();
    let block = edit.block_of(phi);
    if !values.all(|value| Some(value) == first) {
        return None;
    }
    drop(values);
    let is_available = |inst: Inst| edit.block_of(inst) != block && tree.dominates(edit.block_of(inst), block);
    match first {
        Some(value) => value.as_inst().is_none_or(is_available).then_some(value),
        None => Some(edit.module.undef(edit[phi].ty)),
    }
}

/// The operation and the first operand of the instruction that made `value`.
fn maker(edit: &Editor, value: Value) -> Option<(Op, Value)> {
    Some((edit.op_of(value)?, *edit.operands(value.inst()).first()?))
}

fn simplify(edit: &mut Editor, effects: &mut Effects, inst: Inst) -> Option<Value> {
    let InstData { op, ty, .. } = edit[inst];
    let operands = edit.copy_operands(inst);
    if let Some(value) =
        edit.module.fold(op, ty, &operands).or_else(|| evaluate::constant(edit.module, op, ty, &operands))
    {
        return Some(value);
    }
    match (op, &operands[..]) {
        (Op::Binary(op), &[left, right]) if !op.is_float() => binary(edit, inst, op, left, right),
        (Op::Cast(op), &[value]) => cast(edit, inst, op, value),
        (Op::ICmp(predicate), &[left, right]) => compare(edit, inst, predicate, left, right),
        (Op::FNeg, &[value]) => maker(edit, value).filter(|made| made.0 == Op::FNeg).map(|made| made.1),
        (Op::Freeze, &[value]) if edit.module.is_undefined(value) && edit.module.types.scalar_bits(ty).is_some() => {
            Some(edit.module.zero(ty))
        }
        (Op::Freeze, &[value]) => {
            (edit.module.as_bits(value).is_some() || edit.op_of(value) == Some(Op::Freeze)).then_some(value)
        }
        (Op::Select, &[condition, if_true, if_false]) if edit.type_of(condition) == ty => {
            let arms = [if_true, if_false].map(|arm| edit.module.as_splat_bits(arm));
            (arms == [Some(1), Some(0)]).then_some(condition)
        }
        // One that goes into a member stays, even at offset 0: SPIR-V types a pointer by what it reaches.
        (Op::Gep(_), &[base, index]) => (edit.type_of(base) == ty && edit.module.is_zero(index)).then_some(base),
        (Op::Load(access), &[pointer]) if access.is_simple() => evaluate::load(edit, pointer, ty),
        (Op::ExtractElement, &[vector, index]) => {
            let (source, lane) = lane_source(edit, vector, u32::try_from(edit.module.as_u64(index)?).ok()?)?;
            (source != vector).then(|| edit.instead_of(inst).member(source, lane))
        }
        (Op::ShuffleVector, _) => shuffle(edit, inst),
        (Op::ExtractValue(path), &[aggregate]) => extract_value(edit, inst, aggregate, path),
        (Op::Call { .. }, _) => {
            let intrinsic = effects.intrinsic(edit.module, edit, inst)?;
            evaluate::intrinsic(edit.module, intrinsic, ty, &operands[1..])
        }
        _ => None,
    }
}

fn binary(edit: &mut Editor, inst: Inst, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    let ty = edit[inst].ty;
    match op {
        Sub | Xor if left == right => return Some(edit.module.zero(ty)),
        And | Or if left == right => return Some(left),
        _ => {}
    }
    let known = edit.module.as_splat_bits(right)?;
    let inner = left.as_inst().filter(|&inner| edit[inner].op == Op::Binary(op) && op.is_commutative());
    if let Some([base, first]) = inner.map(|inner| [0, 1].map(|position| edit.operand(inner, position)))
        && let Some(both) =
            edit.module.as_splat_bits(first).and_then(|_| edit.module.fold(Op::Binary(op), ty, &[first, right]))
    {
        return Some(edit.instead_of(inst).binary(op, base, both));
    }
    match op {
        UDiv if known.is_power_of_two() => Some(edit.instead_of(inst).binary_imm(LShr, left, known.ilog2())),
        URem if known.is_power_of_two() => Some(edit.instead_of(inst).binary_imm(And, left, (known - 1) as i128)),
        _ => None,
    }
}

fn cast(edit: &mut Editor, inst: Inst, op: CastOp, value: Value) -> Option<Value> {
    let ty = edit[inst].ty;
    if edit.type_of(value) == ty {
        return Some(value);
    }
    let (Op::Cast(inner), source) = maker(edit, value)? else { return None };
    let is_round_trip = edit.type_of(source) == ty;
    let build = &mut edit.instead_of(inst);
    match (inner, op) {
        (ZExt | SExt, Trunc) => Some(build.resize(source, ty, inner == SExt)),
        (ZExt, ZExt | SExt) | (SExt, SExt) | (Trunc, Trunc) | (Bitcast, Bitcast) => Some(build.cast(inner, source, ty)),
        (FpExt, FpTrunc) | (AddrSpaceCast, AddrSpaceCast) => is_round_trip.then_some(source),
        _ => None,
    }
}

fn compare(edit: &mut Editor, inst: Inst, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
    let ty = edit[inst].ty;
    if left == right && !edit.module.is_undefined(left) {
        return Some(edit.module.int(ty, predicate.evaluate(0, 0, 1)));
    }
    // C widens a truth value, only to test it again.
    let (Op::Cast(ZExt | SExt), flag) = maker(edit, left)? else { return None };
    match predicate {
        _ if edit.type_of(flag) != ty || !edit.module.is_zero(right) => None,
        IntPredicate::Ne => Some(flag),
        IntPredicate::Eq => Some(edit.instead_of(inst).not(flag)),
        _ => None,
    }
}

/// The earliest vector that has this lane, and where. It is a scalar if that was inserted.
/// `None` if the lane is undefined.
fn lane_source(edit: &Editor, mut vector: Value, mut lane: u32) -> Option<(Value, u32)> {
    let lanes = |vector: Value| edit.module.types.lanes(edit.type_of(vector));
    lanes(vector).filter(|&len| lane < len)?;
    for _ in 0..LOOKBACK {
        match (edit.op_of(vector), vector.as_inst().map_or(&[][..], |inst| edit.operands(inst))) {
            (Some(Op::InsertElement), &[rest, value, index]) => match edit.module.as_u64(index) {
                Some(index) if index == u64::from(lane) => return Some((value, 0)),
                Some(_) => vector = rest,
                None => break,
            },
            (Some(Op::ShuffleVector), &[first, second, mask]) => {
                let picked = edit.module.shuffle_lane(mask, lane)?;
                let len = lanes(first)?;
                (vector, lane) = if picked < len { (first, picked) } else { (second, picked - len) };
            }
            _ => break,
        }
    }
    Some((vector, lane))
}

/// Finds shuffles that put every lane back, as Clang's do when it stores three lanes as four.
fn shuffle(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let ty = edit[inst].ty;
    let mut whole = Value::from(inst);
    let len = edit.module.types.lanes(ty)?;
    // Where each defined lane is in `whole`.
    let mut places: SmallVec<[(u32, u32); 16]> = (0..len).map(|lane| (lane, lane)).collect();
    for _ in 0..2 {
        let shuffle = whole.as_inst().filter(|&inst| edit[inst].op == Op::ShuffleVector)?;
        let mask = edit.operand(shuffle, 2);
        places = places.iter().filter_map(|&(lane, at)| Some((lane, edit.module.shuffle_lane(mask, at)?))).collect();
        whole = edit.operand(shuffle, 0);
        let len = edit.module.types.lanes(edit.type_of(whole))?;
        if places.iter().any(|place| place.1 >= len) {
            return None;
        } else if edit.type_of(whole) == ty && places.iter().all(|(lane, at)| lane == at) {
            return Some(whole);
        }
    }
    None
}

fn extract_value(edit: &mut Editor, inst: Inst, aggregate: Value, path: List<u32>) -> Option<Value> {
    let wanted = SmallVec::<[u32; 4]>::from_slice(&edit.module.paths[path]);
    let mut source = aggregate;
    for _ in 0..4 * LOOKBACK {
        let Some((Op::InsertValue(inserted), rest)) = maker(edit, source) else { break };
        let inserted = &edit.module.paths[inserted];
        let value = edit.operand(source.inst(), 1);
        match wanted.strip_prefix(inserted) {
            Some([]) => return Some(value),
            Some(inside) => return Some(edit.instead_of(inst).extract_value(value, inside)),
            None if inserted.starts_with(&wanted) => break,
            None => source = rest,
        }
    }
    (source != aggregate && source.is_const()).then(|| edit.instead_of(inst).extract_value(source, &wanted))
}
