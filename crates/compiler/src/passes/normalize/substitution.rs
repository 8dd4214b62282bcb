//! Puts one constant in the place of another, however deep in expressions and aggregates it lies.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use throughline_ir::{Body, CastOp, ConstData, Constant, GlobalId, Inst, Module, Op, Value};

/// From the addresses of globals to constants of the same type. It also remembers each constant that it has seen.
#[derive(Default)]
pub(super) struct Substitution(pub FxHashMap<Value, Value>);

impl Substitution {
    pub fn apply(&mut self, module: &mut Module, value: Value) -> Value {
        if let Some(&known) = self.0.get(&value) {
            return known;
        }
        let Some(constant) = value.as_const().filter(|&constant| !module.constant_operands(constant).is_empty()) else {
            return value;
        };
        let old = SmallVec::<[Value; 4]>::from_slice(module.constant_operands(constant));
        let new: SmallVec<[Value; 4]> = old.iter().map(|&operand| self.apply(module, operand)).collect();
        let ConstData { ty, kind } = module.constants[constant];
        let result = match (kind, module.constant(new[0])) {
            _ if new == old => value,
            // A number is the same in every address space.
            (
                Constant::Expr { op: Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast), .. },
                Some(Constant::Expr { op: op @ Op::Cast(CastOp::IntToPtr), flags, operands }),
            ) => module.constant_expr(ty, op, flags, &[module.value_lists[operands][0]]),
            (Constant::Expr { op, flags, .. }, _) => module.constant_expr(ty, op, flags, &new),
            _ => module.aggregate(ty, &new),
        };
        *self.0.entry(value).or_insert(result)
    }

    /// Changes the first values of the program's variables, and the operands that `picks` picks by their position.
    pub fn apply_everywhere(&mut self, module: &mut Module, picks: impl Fn(&Module, &Body, Inst, usize) -> bool) {
        for id in module.globals().to_vec() {
            if let Some(first) = module[id].initializer.filter(|_| is_data(module, id)) {
                module[id].initializer = Some(self.apply(module, first));
            } else if module[id].has_body() {
                let mut edit = module.edit(id);
                for inst in edit.all_insts().collect::<Vec<_>>() {
                    for position in 0..edit.operands(inst).len() {
                        let old = edit.operand(inst, position);
                        if old.is_const() && picks(edit.module, &edit, inst, position) {
                            let new = self.apply(edit.module, old);
                            if new != old {
                                edit.set_operand(inst, position, new);
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Whether this is a variable of the program's, rather than one of LLVM's lists.
pub(super) fn is_data(module: &Module, id: GlobalId) -> bool {
    module[id].is_variable() && !module.strings[module[id].name].starts_with(b"llvm.")
}
