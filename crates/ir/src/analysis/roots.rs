//! The objects that each pointer may point into.
//!
//! A root is a pointer that is not worked out from another: a parameter, a slot, a global, the result
//! of a call, or `null`. Every other pointer is one of its possible roots plus a byte offset, which
//! [`Module::gep_steps`] spells out. Handles, the values of target types, are followed in the same way.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{
    Body, CastOp, Constant, Inst, List, ListPool, LocalTable, Module, Op, Space, Type, TypeKind, Value, limits,
};

/// OpenCL's generic address space, whose pointers may point into any other.
const GENERIC_SPACE: Space = Space(4);

impl Module {
    /// Whether values of this type have roots.
    pub fn is_reference(&self, ty: Type) -> bool {
        matches!(self.types[ty], TypeKind::Pointer { .. } | TypeKind::Target { .. })
    }

    /// What a constant pointer is made from by casts and constant offsets, and how far past that it is.
    /// Any other value is its own base.
    pub fn constant_base(&self, mut pointer: Value) -> (Value, i64) {
        let mut offset = 0i64;
        while let Some(Constant::Expr { op, operands, .. }) = self.constant(pointer) {
            let operands = &self.value_lists[operands];
            let step = match op {
                Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => Some(0),
                Op::Gep(source) => self.constant_gep_offset(source, &operands[1..]),
                _ => None,
            };
            let Some(step) = step else { break };
            pointer = operands[0];
            offset = offset.wrapping_add(step);
        }
        (pointer, offset)
    }
}

/// The possible roots of the pointers of one function.
///
/// A pointer that is loaded, or made from an integer, may have any root that the function stores or
/// turns into an integer. That is the whole truth only where no other code can supply pointers.
#[derive(Default)]
pub struct Roots {
    sets: ListPool<Value>,
    locals: LocalTable<List<Value>>,
    constants: FxHashMap<Value, List<Value>>,
    /// An instruction with more than [`limits::ROOTS`] roots. If there is one, sets may be incomplete.
    pub overflow: Option<Inst>,
}

impl Roots {
    /// Works out the roots of every pointer in `body`.
    pub fn new(module: &Module, body: &Body) -> Self {
        Self::with_steps(module, body, |_| false)
    }

    /// `is_step` picks the instructions whose result points into their first operand, beside the usual ones.
    pub fn with_steps(module: &Module, body: &Body, is_step: impl Fn(Inst) -> bool) -> Self {
        let mut roots = Self::default();
        for position in (0..body.params.len()).filter(|&position| module.is_reference(body.params[position].ty)) {
            roots.locals[Value::param(position)] = roots.sets.intern(&[Value::param(position)]);
        }
        let mut waiting = Vec::new();
        let mut escapes = Vec::new();
        let mut revivals = Vec::new();
        for inst in body.all_insts() {
            for &operand in body.operands(inst) {
                roots.note_constant(module, operand);
            }
            match body[inst].op {
                Op::Store(_) | Op::Cast(CastOp::PtrToInt) => escapes.push(body.operand(inst, 0)),
                Op::Load(_) | Op::Cast(CastOp::IntToPtr) if module.is_reference(body[inst].ty) => revivals.push(inst),
                _ if module.is_reference(body[inst].ty) => waiting.push(inst),
                _ => {}
            }
        }
        waiting.reverse();
        roots.propagate(module, body, &is_step, &mut waiting);
        if revivals.is_empty() {
            return roots;
        }

        // A revived pointer has only roots that escaped some other way, so one round is enough.
        let escaped: FxHashSet<Value> = escapes.iter().flat_map(|&value| roots.of(value)).copied().collect();
        let mut escaped = Vec::from_iter(escaped);
        escaped.sort_unstable();
        let mut by_type = FxHashMap::default();
        for inst in revivals {
            let ty = body[inst].ty;
            let fits = |root: &Value| {
                let root = module.type_of(body, *root);
                match (module.types.space(ty), module.types.space(root)) {
                    (Some(wanted), Some(space)) => wanted == space || wanted == GENERIC_SPACE,
                    (Some(_), None) => false,
                    (None, _) => root == ty,
                }
            };
            let candidates = || escaped.iter().copied().filter(fits).collect::<Vec<_>>();
            roots.locals[inst.into()] = *by_type.entry(ty).or_insert_with(|| roots.bounded_set(&candidates(), inst));
            waiting.extend(body.uses(inst).map(|used| used.user));
        }
        roots.propagate(module, body, &is_step, &mut waiting);
        roots
    }

    /// The possible roots of a value that the function uses, in a fixed order. `undef` has none.
    pub fn of(&self, value: Value) -> &[Value] {
        &self.sets[self.set(value)]
    }

    fn set(&self, value: Value) -> List<Value> {
        if value.is_const() { self.constants.get(&value).copied().unwrap_or_default() } else { self.locals[value] }
    }

    fn bounded_set(&mut self, roots: &[Value], inst: Inst) -> List<Value> {
        if roots.len() > limits::ROOTS {
            self.overflow.get_or_insert(inst);
        }
        self.sets.intern(&roots[..roots.len().min(limits::ROOTS)])
    }

    fn note_constant(&mut self, module: &Module, value: Value) {
        let is_reference = value.as_const().is_some_and(|constant| module.is_reference(module.constants[constant].ty));
        if is_reference && !module.is_undefined(value) {
            self.constants.entry(value).or_insert_with(|| self.sets.intern(&[module.constant_base(value).0]));
        }
    }

    fn propagate(&mut self, module: &Module, body: &Body, is_step: &impl Fn(Inst) -> bool, waiting: &mut Vec<Inst>) {
        let mut is_waiting = LocalTable::<bool>::default();
        waiting.retain(|&inst| !std::mem::replace(&mut is_waiting[inst.into()], true));
        while let Some(inst) = waiting.pop().filter(|_| self.overflow.is_none()) {
            is_waiting[inst.into()] = false;
            let set = match body[inst].op {
                _ if !module.is_reference(body[inst].ty) => continue,
                Op::Load(_) | Op::Cast(CastOp::IntToPtr) => continue,
                Op::Gep(_) | Op::Cast(_) | Op::Freeze => self.set(body.operand(inst, 0)),
                Op::Phi | Op::Select => {
                    let operands = body.operands(inst).iter();
                    let mut union: SmallVec<[Value; 8]> = operands.flat_map(|&value| self.of(value)).copied().collect();
                    union.sort_unstable();
                    union.dedup();
                    self.bounded_set(&union, inst)
                }
                _ if is_step(inst) => self.set(body.operand(inst, 0)),
                _ => self.sets.intern(&[inst.into()]),
            };
            if std::mem::replace(&mut self.locals[inst.into()], set) != set {
                let users = body.uses(inst).map(|used| used.user);
                waiting.extend(users.filter(|&user| !std::mem::replace(&mut is_waiting[user.into()], true)));
            }
        }
    }
}
