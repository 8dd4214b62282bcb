//! Pointers to constant strings.

use rustc_hash::FxHashMap;
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::{CastOp, Constant, GlobalId, Inst, Module, Op, Type, Value};

/// What a pointer is made from by casts and constant offsets, and how far past that it is.
pub(super) fn base_of(edit: &Editor, mut pointer: Value) -> (Value, i64) {
    let mut offset = 0_i64;
    // Code that cannot be reached may make a pointer from itself.
    for _ in 0..edit.inst_bound() {
        let Some(inst) = pointer.as_inst() else { break };
        let step = match edit[inst].op {
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => Some(0),
            Op::Gep(source) => edit.module.constant_gep_offset(source, &edit.operands(inst)[1..]),
            _ => None,
        };
        let Some(step) = step else { break };
        pointer = edit.operand(inst, 0);
        offset = offset.wrapping_add(step);
    }
    let (base, more) = edit.module.constant_base(pointer);
    (base, offset.wrapping_add(more))
}

/// The bytes of a constant from `offset` on, up to a NUL or the end of their array.
fn text_at(module: &Module, mut constant: Value, mut offset: u64) -> Option<&[u8]> {
    loop {
        let data = module.constants[constant.as_const()?];
        match data.kind {
            Constant::Bytes(bytes) => {
                return module.strings[bytes].get(offset as usize..)?.split(|&byte| byte == 0).next();
            }
            Constant::Zero => return Some(&[]),
            Constant::Aggregate(members) => {
                let index = match module.types.fields(data.ty) {
                    Some(_) => module.field_at(data.ty, offset)?,
                    None => offset.checked_div(module.member_offset(data.ty, 1))?,
                };
                constant = *module.value_lists[members].get(index as usize)?;
                offset -= module.member_offset(data.ty, index);
            }
            _ => return None,
        }
    }
}

/// A string that no one can change.
pub(super) struct Literal {
    pub variable: GlobalId,
    pub text: Vec<u8>,
}

impl Literal {
    pub fn at(edit: &Editor, pointer: Value) -> Option<Self> {
        let (base, offset) = base_of(edit, pointer);
        let variable = edit.module.as_global(base)?;
        let global = &edit.module[variable];
        let content = global.initializer.filter(|_| global.is_constant && !global.externally_initialized)?;
        Some(Self { variable, text: text_at(edit.module, content, offset.try_into().ok()?)?.to_vec() })
    }
}

/// A pointer that is one of several literals. Optimisers make these of calls that differ only in their strings.
pub(super) struct Choice {
    pointer: Value,
    /// The phis and selects that choose.
    joins: Vec<Inst>,
    literals: Vec<Literal>,
    /// Which literal each of the pointers that they choose from is.
    positions: FxHashMap<Value, usize>,
}

/// The positions of the operands that a phi or a select chooses from.
fn alternatives(edit: &Editor, join: Inst) -> Vec<usize> {
    let operands = edit.operands(join).iter().enumerate();
    let is_pointer =
        |operand: Value| operand.as_block().is_none() && edit.module.types.is_pointer(edit.type_of(operand));
    operands.filter(|&(_, &operand)| is_pointer(operand)).map(|(position, _)| position).collect()
}

fn as_join(edit: &Editor, pointer: Value) -> Option<Inst> {
    let (base, 0) = base_of(edit, pointer) else { return None };
    base.as_inst().filter(|&inst| matches!(edit[inst].op, Op::Phi | Op::Select))
}

impl Choice {
    pub fn of(edit: &Editor, pointer: Value) -> Option<Self> {
        let mut choice = Self { pointer, joins: Vec::new(), literals: Vec::new(), positions: FxHashMap::default() };
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = vec![pointer];
        while let Some(pointer) = pending.pop() {
            if let Some(join) = as_join(edit, pointer) {
                if seen.insert(join) {
                    choice.joins.push(join);
                    pending.extend(alternatives(edit, join).into_iter().map(|position| edit.operand(join, position)));
                }
            } else if !edit.module.is_undefined(pointer) && !choice.positions.contains_key(&pointer) {
                choice.positions.insert(pointer, choice.literals.len());
                choice.literals.push(Literal::at(edit, pointer)?);
            }
        }
        (!choice.literals.is_empty()).then_some(choice)
    }

    pub fn literals(&self) -> &[Literal] {
        &self.literals
    }

    /// Makes the same choice among `values`, of which there is a constant for each literal.
    pub fn among(&self, edit: &mut Editor, values: &[Value]) -> Value {
        let ty: Type = edit.type_of(values[0]);
        let mut twins = FxHashMap::default();
        for &join in &self.joins {
            let op = edit[join].op;
            let mut operands = edit.copy_operands(join);
            alternatives(edit, join).into_iter().for_each(|position| operands[position] = values[0]);
            twins.insert(join, edit.before(join, Origin::Replaces(join)).inst(op, ty, &operands));
        }
        // Any value will do for `undef`.
        let twin_of = |edit: &Editor, pointer: Value| match as_join(edit, pointer) {
            Some(join) => twins[&join].into(),
            None => self.positions.get(&pointer).map_or(values[0], |&position| values[position]),
        };
        for join in &self.joins {
            for position in alternatives(edit, *join) {
                edit.set_operand(twins[join], position, twin_of(edit, edit.operand(*join, position)));
            }
        }
        twin_of(edit, self.pointer)
    }
}
