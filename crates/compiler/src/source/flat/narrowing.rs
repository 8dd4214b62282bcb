//! Gives each flat pointer the one address space that it can lead into, and leaves the others generic.
//!
//! A pointer changes its type in place, so its records go on describing it. A use that needs a generic pointer gets a
//! cast of its own.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::*;

use super::inference::{Inference, Node, constant_space, slot_at};
use crate::source::{is_kernel, space};

/// `is_closed` picks the functions whose calls are all in sight.
pub(super) fn run(module: &mut Module, is_closed: impl Fn(GlobalId) -> bool) {
    let flat = module.types.pointer(space::GENERIC, None);
    let functions = module.defined_functions();
    functions.iter().for_each(|&function| settle_copies(&mut module.edit(function), flat, is_closed(function)));
    functions.iter().for_each(|&function| cast_punned_pointers(&mut module.edit(function), flat));
    let inference = Inference::new(module, flat, &is_closed);
    for &function in &functions {
        // Its types may change, so no other module can call it.
        if is_closed(function) && !is_kernel(module, function) {
            module[function].linkage = Linkage::Internal;
            module[function].visibility = Visibility::Default;
        }
    }
    for &function in &functions {
        Narrower { edit: module.edit(function), inference: &inference, flat }.retype_signature();
    }
    for &function in &functions {
        Narrower { edit: module.edit(function), inference: &inference, flat }.rewrite();
    }
}

/// A kernel's `byref` is a `byval` that it only reads. Any other function makes the copy that `byval` promises itself,
/// since its callers may pass memory of any kind.
fn settle_copies(edit: &mut Editor, flat: Type, is_closed: bool) {
    let function = edit.function();
    for position in 0..edit.params.len() {
        let slot = Slot::Param(position);
        let attributes = edit.module[function].attributes;
        let stated = |name: &str| edit.module.attribute(attributes, slot, name);
        let align =
            if let Some(AttributeValue::Int(bytes)) = stated("align") { Align::new(bytes) } else { Align::UNSTATED };
        match (stated("byref"), stated("byval"), is_kernel(edit.module, function)) {
            (held @ Some(_), _, true) => {
                let attributes = edit.module.with_attribute(attributes, slot, "byref", None);
                edit.module[function].attributes = edit.module.with_attribute(attributes, slot, "byval", held);
            }
            (_, Some(AttributeValue::Type(ty)), false) if is_closed && edit.params[position].ty == flat => {
                edit.module[function].attributes = edit.module.with_attribute(attributes, slot, "byval", None);
                let align = edit.module.align_or_natural(align, ty);
                let size = edit.module.size_of(ty);
                let one = edit.module.i32(1);
                let copy = edit.at_entry(Origin::Prologue).inst(Op::Alloca { ty, align }, flat, &[one]);
                let param = Value::param(position);
                edit.replace_uses(param, copy.into());
                Intrinsic::Memcpy.call_on_memory(
                    &mut edit.after(copy, Origin::Prologue),
                    copy.into(),
                    param,
                    size,
                    align,
                );
            }
            _ => {}
        }
    }
}

/// Unoptimised HIP makes a kernel's pointer flat by storing it in the slot of a flat one.
fn cast_punned_pointers(edit: &mut Editor, flat: Type) {
    let global = edit.module.types.pointer(space::GLOBAL, None);
    let is_pun = |&inst: &Inst| {
        matches!(edit[inst].op, Op::Store(_))
            && edit.type_of(edit.operand(inst, 0)) == global
            && slot_at(edit, edit.operand(inst, 1), flat).is_some()
    };
    for store in edit.scan().map(|(inst, _)| inst).filter(is_pun).collect::<Vec<_>>() {
        let pointer = edit.operand(store, 0);
        let cast = edit.instead_of(store).cast(CastOp::AddrSpaceCast, pointer, flat);
        edit.set_operand(store, 0, cast);
    }
}

struct Narrower<'a, 'm> {
    edit: Editor<'m>,
    inference: &'a Inference,
    flat: Type,
}

impl Narrower<'_, '_> {
    fn narrowed(&mut self, node: Node) -> Option<Type> {
        let space = self.inference.space(self.edit.function(), node)?;
        Some(self.edit.module.types.pointer(space, None))
    }

    fn retype_signature(&mut self) {
        for position in 0..self.edit.params.len() {
            if let Some(ty) = self.narrowed(Node::Value(Value::param(position))) {
                self.edit.set_param_type(position, ty);
            }
        }
        if let Some(ty) = self.narrowed(Node::Result) {
            self.edit.set_result_type(ty);
        }
    }

    fn rewrite(&mut self) {
        let insts: Vec<Inst> = self.edit.all_insts().collect();
        for &inst in &insts {
            if let Some(ty) = self.narrowed(Node::Value(inst.into())) {
                self.edit.set_type(inst, ty);
            }
        }
        for &inst in &insts {
            self.fit_operands(inst);
        }
        for inst in insts {
            match self.edit[inst].op {
                Op::Alloca { align, .. } => {
                    if let Some(ty) = self.narrowed(Node::Content(inst)) {
                        self.edit.set_op(inst, Op::Alloca { ty, align });
                    }
                }
                Op::Cast(CastOp::AddrSpaceCast)
                    if self.edit.type_of(self.edit.operand(inst, 0)) == self.edit[inst].ty =>
                {
                    let pointer = self.edit.operand(inst, 0);
                    self.edit.replace(inst, pointer);
                }
                Op::Call { .. } => self.fit_call(inst),
                _ => {}
            }
        }
    }

    /// The type that a pointer which was flat has now, or can have if it is a constant.
    fn own_type(&mut self, value: Value) -> Option<Type> {
        if self.edit.type_of(value) != self.flat {
            return self.narrowed(Node::Value(value));
        }
        let space = constant_space(self.edit.module, value).unwrap_or(space::GENERIC);
        Some(self.edit.module.types.pointer(space, None))
    }

    fn fit_operands(&mut self, inst: Inst) {
        // A phi has one value for all edges from one block.
        let mut on_edges = FxHashMap::<Block, Value>::default();
        let compared = matches!(self.edit[inst].op, Op::ICmp(_)).then(|| self.common_type(inst));
        for position in usize::from(self.edit.callee(inst).is_some())..self.edit.operands(inst).len() {
            let old = self.edit.operand(inst, position);
            let Some(own) = self.own_type(old) else { continue };
            let wanted = compared.unwrap_or_else(|| self.wanted_type(inst, position, own));
            let new = match self.edit[inst].op {
                _ if self.edit.type_of(old) == wanted => continue,
                _ if old.is_const() => self.constant_as(old, own, wanted),
                Op::Phi => {
                    let block = self.edit.operand(inst, position + 1).block();
                    let origin = Origin::Replaces(self.edit.terminator(block));
                    *on_edges
                        .entry(block)
                        .or_insert_with(|| self.edit.at_end(block, origin).cast(CastOp::AddrSpaceCast, old, wanted))
                }
                _ => self.edit.instead_of(inst).cast(CastOp::AddrSpaceCast, old, wanted),
            };
            self.edit.set_operand(inst, position, new);
        }
    }

    fn constant_as(&mut self, pointer: Value, own: Type, wanted: Type) -> Value {
        let module = &mut *self.edit.module;
        let (base, offset) = module.constant_base(pointer);
        if own == wanted { module.constant_at(base, offset, own) } else { module.constant_in_space(pointer, wanted) }
    }

    /// The type in which two pointers can be compared.
    fn common_type(&mut self, comparison: Inst) -> Type {
        let sides = [0, 1].map(|position| self.edit.operand(comparison, position));
        match sides.map(|side| self.own_type(side)) {
            [Some(left), Some(right)] if left == right || self.edit.module.is_zero(sides[1]) => left,
            _ => self.flat,
        }
    }

    fn wanted_type(&mut self, inst: Inst, position: usize, own: Type) -> Type {
        let InstData { op, ty, .. } = self.edit[inst];
        match op {
            _ if op.address_position() == Some(position) => own,
            Op::Gep(_) | Op::Phi | Op::Select | Op::Freeze => self.edit.module.types.scalar(ty),
            Op::Cast(CastOp::AddrSpaceCast) if own == ty => own,
            // A generic pointer to global memory has the bits that the host knows, as those in its buffers do.
            Op::Cast(CastOp::PtrToInt) if self.edit.module.types.space_of(own) == space::GLOBAL => own,
            Op::Store(_) => {
                let slot = slot_at(&self.edit, self.edit.operand(inst, 1), self.flat);
                slot.and_then(|slot| self.narrowed(Node::Content(slot))).unwrap_or(self.flat)
            }
            Op::Ret => self.edit.result_type(),
            Op::Call { .. } => match self.edit.callee(inst) {
                _ if position > self.edit.arguments(inst).len() => own,
                Some(callee) if takes_any_space(self.edit.module, callee) => own,
                Some(callee) if tested_space(self.edit.module, callee).is_some() => own,
                Some(callee) => self
                    .edit
                    .module
                    .types
                    .params(self.edit.module[callee].ty)
                    .get(position - 1)
                    .copied()
                    .unwrap_or(self.flat),
                None => self.flat,
            },
            _ => self.flat,
        }
    }

    /// Makes a call agree with its arguments, and with its callee.
    fn fit_call(&mut self, call: Inst) {
        let (Some(mut callee), Op::Call { site, bundled }) = (self.edit.callee(call), self.edit[call].op) else {
            return;
        };
        let edit = &mut self.edit;
        let types: SmallVec<[Type; 4]> = edit.arguments(call).iter().map(|&argument| edit.type_of(argument)).collect();
        let is_changed = !types.starts_with(edit.module.types.params(edit.module[callee].ty));
        if let Some(tested) = tested_space(edit.module, callee).filter(|_| is_changed) {
            let is_there = edit.module.types.space_of(types[0]) == tested;
            let answer = if is_there { edit.arguments(call)[0] } else { edit.module.zero(edit[call].ty) };
            return edit.replace(call, answer);
        }
        if let Some(intrinsic) = Intrinsic::of(edit.module, callee).filter(|_| is_changed) {
            let mut overloads = types.clone();
            overloads.retain(|ty| edit.module.types.is_pointer(*ty));
            overloads.extend(types.get(2).copied());
            let signature = edit.module.types.function(Type::VOID, &types, false);
            callee = edit.module.declare_intrinsic(intrinsic.name(), &overloads, signature);
            edit.set_operand(call, 0, edit.module[callee].address);
        }
        let mut info = edit.module.call_sites[site];
        info.signature = edit.module[callee].ty;
        for slot in (0..types.len()).map(Slot::Param) {
            let is_copied = |list: AttributeList| edit.module.has_attribute(list, slot, "byval");
            if is_copied(info.attributes)
                && edit.module[callee].has_body()
                && !is_copied(edit.module[callee].attributes)
            {
                info.attributes = edit.module.with_attribute(info.attributes, slot, "byval", None);
            }
        }
        let site = edit.module.call_sites.intern(info);
        edit.set_op(call, Op::Call { site, bundled });
    }
}

fn takes_any_space(module: &Module, function: GlobalId) -> bool {
    use Intrinsic::*;
    matches!(Intrinsic::of(module, function), Some(Memcpy | Memmove | Memset | LifetimeStart | LifetimeEnd))
}

/// The space that a function such as OpenCL's `to_global` asks about.
fn tested_space(module: &Module, function: GlobalId) -> Option<Space> {
    let global = &module[function];
    let is_test = matches!(&module.strings[global.name], b"__to_global" | b"__to_local" | b"__to_private")
        && !global.has_body()
        && module.types.params(global.ty).len() == 1;
    is_test.then(|| module.types.space(module.types.result(global.ty))).flatten()
}
