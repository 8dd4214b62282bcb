//! The objects that each pointer may point into.
//!
//! A root is a pointer that is not worked out from another: a parameter, a slot, a global or the result
//! of a call. Every other pointer is one of its possible roots plus a byte offset, which
//! [`Module::gep_steps`] spells out. Handles, the values of target types, are followed in the same way.
//!
//! The analysis is inclusion-based, as Andersen's is. It follows addresses through integers and through memory,
//! and keeps apart what each object holds in each of its fields. So one pointer that escapes taints no other.

mod fact;
mod objects;
mod solver;

use rustc_hash::{FxHashMap, FxHashSet};

use self::fact::{Fact, Traits};
use crate::{Body, CastOp, Constant, Flags, GlobalId, Inst, ListPool, LocalTable, Module, Op, Type, TypeKind, Value};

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

    /// The constant pointer of type `ty` that lies `offset` bytes past another. It undoes [`Module::constant_base`].
    pub fn constant_at(&mut self, base: Value, offset: i64, ty: Type) -> Value {
        let cast = |module: &mut Self, pointer: Value, to: Type| {
            let from = pointer.as_const().map_or(to, |pointer| module.constants[pointer].ty);
            let op = if module.types.space(from) == module.types.space(to) {
                CastOp::Bitcast
            } else {
                CastOp::AddrSpaceCast
            };
            if from == to { pointer } else { module.constant_expr(to, Op::Cast(op), Flags::empty(), &[pointer]) }
        };
        if offset == 0 {
            return cast(self, base, ty);
        }
        let bytes = self.pointer_to(Type::I8, self.types.space_of(ty));
        let operands = [cast(self, base, bytes), self.int(Type::I64, offset)];
        let moved = self.constant_expr(bytes, Op::Gep(Type::I8), Flags::empty(), &operands);
        cast(self, moved, ty)
    }

    /// Each operand in `body` that is the address of a global: its user, its position, and the global.
    pub fn global_operands(&self, body: &Body) -> impl Iterator<Item = (Inst, usize, GlobalId)> {
        let operands = body
            .all_insts()
            .flat_map(|inst| body.operands(inst).iter().enumerate().map(move |operand| (inst, operand)));
        operands.filter_map(|(inst, (position, &operand))| Some((inst, position, self.as_global(operand)?)))
    }

    /// The globals and the expressions in a constant, each with its byte offset.
    pub fn addresses_in(&self, constant: Value) -> Vec<(u64, Value)> {
        let mut found = Vec::new();
        // A member that holds none is not searched twice, however often it is repeated.
        self.find_addresses(constant, 0, &mut found, &mut FxHashSet::default());
        found
    }

    fn find_addresses(&self, value: Value, offset: u64, found: &mut Vec<(u64, Value)>, barren: &mut FxHashSet<Value>) {
        let Some(data) = value.as_const().map(|constant| self.constants[constant]) else { return };
        match data.kind {
            Constant::Global(_) | Constant::Expr { .. } => found.push((offset, value)),
            Constant::Aggregate(members) if !barren.contains(&value) => {
                let before = found.len();
                for (&member, index) in self.value_lists[members].iter().zip(0..) {
                    self.find_addresses(member, offset.wrapping_add(self.member_offset(data.ty, index)), found, barren);
                }
                barren.extend((found.len() == before).then_some(value));
            }
            _ => {}
        }
    }
}

/// What the analysis cannot tell from the function alone.
pub struct World<'a> {
    /// Picks the instructions whose result points into their first operand, beside the usual ones.
    pub is_step: &'a dyn Fn(Inst) -> bool,
    /// Picks the roots whose memory other code can write. An address that is found there may be any number.
    pub is_foreign: &'a dyn Fn(Value) -> bool,
}

/// The possible roots of the pointers of one function. It is the whole truth only if no call there writes memory.
#[derive(Default)]
pub struct Roots {
    sets: ListPool<Value>,
    locals: LocalTable<Fact>,
    constants: FxHashMap<Value, Fact>,
    /// An instruction with more than [`limits::ROOTS`](crate::limits::ROOTS) roots. If there is one, sets may be
    /// incomplete.
    pub overflow: Option<Inst>,
}

impl Roots {
    /// For a function that owns only its slots.
    pub fn new(module: &Module, body: &Body) -> Self {
        let is_foreign = |root: Value| !matches!(body.op_of(root), Some(Op::Alloca { .. }));
        Self::in_world(module, body, &World { is_step: &|_| false, is_foreign: &is_foreign })
    }

    /// For a function of which the caller knows more.
    pub fn in_world(module: &Module, body: &Body, world: &World) -> Self {
        solver::solve(module, body, world)
    }

    fn fact(&self, value: Value) -> Fact {
        if value.is_const() { self.constants.get(&value).copied().unwrap_or_default() } else { self.locals[value] }
    }

    /// The possible roots of a pointer that the function uses, in a fixed order. `null` and `undef` have none.
    pub fn of(&self, pointer: Value) -> &[Value] {
        &self.sets[self.fact(pointer).roots]
    }

    /// Whether the pointer may have been made from a number that was no address of this function's.
    pub fn may_be_number(&self, pointer: Value) -> bool {
        self.fact(pointer).traits.contains(Traits::NUMBER)
    }

    /// The same, and also if it may be a small constant, or shares its memory with numbers in a way that the
    /// analysis cannot tell apart.
    pub fn might_be_number(&self, pointer: Value) -> bool {
        self.fact(pointer).traits.intersects(Traits::NUMBER | Traits::BLURRED | Traits::MARK)
    }

    /// Whether the pointer may be far outside its object: not all the steps to it are `inbounds`.
    pub fn may_stray(&self, pointer: Value) -> bool {
        self.fact(pointer).traits.contains(Traits::STRAYS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names of the roots of `%it`, and whether it may be a number.
    fn roots_of_it(code: &str) -> (Vec<String>, bool) {
        let text = format!(
            "define void @f(ptr %buffer, i64 %n, i1 %c) {{\n%a = alloca i32\n%b = alloca i32\n{code}\nret void\n}}"
        );
        let module = crate::read(text.as_bytes()).unwrap();
        let body = module.body(module.globals()[0]).unwrap();
        let name = |value: Value| {
            value.as_inst().map_or("buffer".to_owned(), |inst| module.strings.text(body[inst].name).into_owned())
        };
        let it = body.all_insts().find(|&inst| name(inst.into()) == "it").unwrap().into();
        let roots = Roots::new(&module, body);
        (roots.of(it).iter().map(|&root| name(root)).collect(), roots.may_be_number(it))
    }

    #[test]
    fn fields_at_a_varying_index_stay_apart() {
        let code = "%s = alloca [4 x {ptr, ptr, i64}]
            %first = getelementptr {ptr, ptr, i64}, ptr %s, i64 %n, i32 0
            %second = getelementptr {ptr, ptr, i64}, ptr %s, i64 %n, i32 1
            %third = getelementptr {ptr, ptr, i64}, ptr %s, i64 %n, i32 2
            store ptr %a, ptr %first
            store ptr %b, ptr %second
            store i64 %n, ptr %third
            %it = load ptr, ptr %second";
        assert_eq!(roots_of_it(code), (vec!["b".to_owned()], false));
    }

    #[test]
    fn an_address_keeps_its_root_through_arithmetic_and_memory() {
        let code = "%slot = alloca i64
            %other = ptrtoint ptr %b to i64
            %x = ptrtoint ptr %a to i64
            %low = and i64 %x, 15
            %y = sub i64 %x, %low
            %z = add i64 %y, %n
            store i64 %z, ptr %slot
            %it = load ptr, ptr %slot";
        assert_eq!(roots_of_it(code), (vec!["a".to_owned()], false));
    }

    #[test]
    fn a_number_is_no_address_whatever_else_has_escaped() {
        let x = "%x = ptrtoint ptr %a to i64\n";
        for code in [
            "%it = inttoptr i64 %n to ptr",
            "%it = load ptr, ptr %buffer",
            "%y = select i1 %c, i64 %x, i64 %n\n%it = inttoptr i64 %y to ptr",
            "%low = and i64 %x, 7\n%y = add i64 %n, %low\n%it = inttoptr i64 %y to ptr",
            "%s = alloca i64\nstore ptr %a, ptr %s\nstore i64 %n, ptr %s\n%it = load ptr, ptr %s",
        ] {
            assert!(roots_of_it(&format!("{x}{code}")).1, "{code}");
        }
    }
}
