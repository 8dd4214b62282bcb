//! One instruction holds all the members of a constant, so a longer array is cut into rows, with the same bytes.

use rustc_hash::FxHashMap;
use throughline_ir::{Constant, Module, Type, TypeKind, Value};

use crate::spirv::LONGEST_CONSTANT;

const ROW: u64 = 1 << 12;

/// Code reaches a variable through a cast whatever its type is, so only the variable changes.
pub(super) fn cut(module: &mut Module) {
    if !module.types.iter().any(|(_, kind)| matches!(*kind, TypeKind::Array { len, .. } if len > LONGEST_CONSTANT)) {
        return;
    }
    let mut cutter = Cutter::default();
    for id in module.globals().to_vec() {
        let is_spelled_out = |&first: &Value| !module.is_zero(first) && !module.is_undefined(first);
        let Some(first) = module[id].initializer.filter(is_spelled_out).filter(|_| module[id].is_variable()) else {
            continue;
        };
        let ty = cutter.ty(module, module[id].ty);
        // A larger one is refused when it is written.
        if ty != module[id].ty && module.size_of(ty) <= 4 * throughline_ir::limits::VARIABLE_BYTES {
            module[id].initializer = Some(cutter.value(module, first));
            module.retype(id, ty, module[id].space);
        }
    }
}

#[derive(Default)]
struct Cutter {
    types: FxHashMap<Type, Type>,
    values: FxHashMap<Value, Value>,
}

impl Cutter {
    fn ty(&mut self, module: &mut Module, ty: Type) -> Type {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let cut = match (module.types[ty], module.types.fields(ty).map(<[Type]>::to_vec)) {
            (TypeKind::Array { element, len }, _) => {
                let element = self.ty(module, element);
                if len > LONGEST_CONSTANT {
                    rows_and_rest(module, element, len)
                } else {
                    module.types.array(element, len)
                }
            }
            (_, Some(old)) => {
                let new: Vec<Type> = old.iter().map(|&field| self.ty(module, field)).collect();
                if new == old { ty } else { module.types.literal_struct(&new, module.types.is_packed(ty)) }
            }
            _ => ty,
        };
        *self.types.entry(ty).or_insert(cut)
    }

    fn value(&mut self, module: &mut Module, value: Value) -> Value {
        let Some(data) = value.as_const().map(|constant| module.constants[constant]) else { return value };
        let ty = self.ty(module, data.ty);
        let Some(count) = module.types.member_count(data.ty).filter(|_| ty != data.ty) else { return value };
        if matches!(data.kind, Constant::Zero | Constant::Undef | Constant::Poison) {
            return module.intern_constant(ty, data.kind);
        }
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        let member = |index: u64| {
            let member = module.constant_member(value, index).expect("an aggregate has all its members");
            self.value(module, member)
        };
        let mut members: Vec<Value> = (0..count).map(member).collect();
        if count > LONGEST_CONSTANT && module.types.fields(data.ty).is_none() {
            let (whole, rest) = members.split_at((count / ROW * ROW) as usize);
            let rows: Vec<Value> = whole.chunks(ROW as usize).map(|row| array_of(module, row)).collect();
            members =
                [&rows[..], rest].iter().filter(|part| !part.is_empty()).map(|part| array_of(module, part)).collect();
        }
        let cut = module.aggregate(ty, &members);
        *self.values.entry(value).or_insert(cut)
    }
}

fn rows_and_rest(module: &mut Module, element: Type, len: u64) -> Type {
    let row = module.types.array(element, ROW);
    let parts = [module.types.array(row, len / ROW), module.types.array(element, len % ROW)];
    module.types.literal_struct(&parts[..if len.is_multiple_of(ROW) { 1 } else { 2 }], false)
}

fn array_of(module: &mut Module, members: &[Value]) -> Value {
    let element = module.constants[members[0].as_const().expect("the members are constants")].ty;
    let ty = module.types.array(element, members.len() as u64);
    module.aggregate(ty, members)
}
