//! Changes to the parameters and the result of the function being edited. The pass must fix the
//! calls itself.

use smallvec::SmallVec;

use super::Editor;
use crate::{AttributeSet, Param, Slot, Str, Type, Value};

impl Editor<'_> {
    /// For a type with the same bits, such as a pointer with another pointee.
    pub fn set_param_type(&mut self, position: usize, ty: Type) {
        self.body_mut().params[position].ty = ty;
        self.set_result_type(self.result_type());
    }

    /// Adds a last parameter.
    pub fn add_param(&mut self, ty: Type, name: Str) -> Value {
        let body = self.body_mut();
        body.params.push(Param { ty, name });
        body.uses.take();
        body.records.mentions = None;
        self.set_result_type(self.result_type());
        Value::param(self.params.len() - 1)
    }

    /// What the function returns.
    pub fn result_type(&self) -> Type {
        self.module.types.result(self.module[self.function].ty)
    }

    /// Changes only the signature. Each `ret` and each call is the caller's to mend.
    pub fn set_result_type(&mut self, result: Type) {
        let params: SmallVec<[Type; 16]> = self.params.iter().map(|param| param.ty).collect();
        let old = self.module[self.function].ty;
        let space = self.module[self.function].space;
        let variadic = self.module.types.is_variadic(old);
        let signature = self.module.types.function(result, &params, variadic);
        self.module.retype(self.function, signature, space);
    }

    /// Keeps only the parameters at the positions in `kept`, in that order and with their
    /// attributes. No code may use the others. This renumbers every [`Value::param`].
    pub fn keep_params(&mut self, kept: &[usize]) {
        let mut renumbered = vec![None; self.params.len()];
        for (new, &old) in kept.iter().enumerate() {
            renumbered[old] = Some(Value::param(new));
        }
        for old in (0..renumbered.len()).filter(|&old| renumbered[old].is_none()) {
            self.lose_descriptions(
                Value::param(old),
                "the parameter that held its value was removed; look at the argument in the caller or the host",
            );
        }

        let function = self.function;
        let (module, body) = self.parts();
        for operand in body.operands.iter_mut().chain(&mut body.records.operands) {
            if let Some(position) = operand.as_param() {
                // The pools also hold operands that nothing owns any more.
                *operand = renumbered.get(position).copied().flatten().unwrap_or(*operand);
            }
        }
        body.uses.take();
        body.records.mentions = None;
        body.params = kept.iter().map(|&old| body.params[old]).collect();

        let slots = [Slot::Function, Slot::Result].into_iter().chain(kept.iter().map(|&old| Slot::Param(old)));
        let sets: Vec<AttributeSet> =
            slots.map(|slot| module.attribute_set(module[function].attributes, slot)).collect();
        module[function].attributes = module.attribute_list(&sets);
        self.set_result_type(self.result_type());
    }
}
