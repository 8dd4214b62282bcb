//! Gives the address spaces of a whole module other numbers.

use smallvec::SmallVec;

use super::Editor;
use crate::entity::SideTable;
use crate::intrinsic::Intrinsic;
use crate::*;

/// What [`Module::renumber_spaces`] is to do.
pub struct Renumbering<'a> {
    /// The layout in the new numbers.
    pub layout: DataLayout,
    /// The new space of a pointer. Several may become one.
    pub of_pointer: &'a dyn Fn(Space) -> Space,
    /// Where a global is to live. If its users want a pointer into another space, they get a cast.
    pub of_global: &'a dyn Fn(&Global) -> Space,
    /// The functions whose addresses become these numbers, wherever they are not called by name.
    pub numbers: &'a SideTable<GlobalId, Option<u32>>,
}

struct Rewriter<'a> {
    of_pointer: &'a dyn Fn(Space) -> Space,
    types: SideTable<Type, Option<Type>>,
    constants: SideTable<Const, Option<Value>>,
    sites: SideTable<CallSite, Option<CallSite>>,
}

impl Module {
    /// Rewrites every type, constant and instruction. All pointers come out opaque.
    pub fn renumber_spaces(&mut self, renumbering: Renumbering) {
        let Renumbering { layout, of_pointer, of_global, numbers } = renumbering;
        let mut rewriter = Rewriter {
            of_pointer,
            types: SideTable::default(),
            constants: SideTable::with_len(self.constants.len()),
            sites: SideTable::default(),
        };
        self.dialect.typed_pointers = false;
        let named = self.types.iter().filter(|(_, kind)| matches!(kind, TypeKind::Named(_))).map(|(ty, _)| ty);
        for ty in named.collect::<Vec<_>>() {
            if let Some(fields) = self.types.fields(ty).map(<[Type]>::to_vec) {
                let fields = rewriter.all_types(self, &fields);
                self.types.define_struct(ty, &fields, self.types.is_packed(ty));
            }
        }
        self.layout = layout;
        let globals = self.globals().to_vec();
        for &id in &globals {
            rewriter.move_global(self, id, of_global(&self[id]), numbers[id]);
        }
        for &id in &globals {
            self[id].initializer = self[id].initializer.map(|first| rewriter.value(self, first));
            if self[id].has_body() {
                rewriter.rewrite_body(&mut self.edit(id));
            }
        }
        let mut metadata = std::mem::take(&mut self.metadata);
        metadata.clear_values(|value| self.as_global(value).is_none() && rewriter.value(self, value) != value);
        self.metadata = metadata;
    }

    /// Casts a constant pointer into another address space. Casts in a row become one.
    pub fn constant_in_space(&mut self, mut pointer: Value, ty: Type) -> Value {
        let cast = Op::Cast(CastOp::AddrSpaceCast);
        while let Some(Constant::Expr { op, operands, .. }) = self.constant(pointer)
            && op == cast
        {
            pointer = self.value_lists[operands][0];
        }
        match self.constants[pointer.as_const().expect("the pointer is a constant")] {
            data if data.ty == ty => pointer,
            ConstData { kind: kind @ (Constant::Zero | Constant::Undef | Constant::Poison), .. } => {
                self.intern_constant(ty, kind)
            }
            _ => self.constant_expr(ty, cast, Flags::empty(), &[pointer]),
        }
    }
}

impl Rewriter<'_> {
    fn all_types(&mut self, module: &mut Module, types: &[Type]) -> SmallVec<[Type; 8]> {
        types.iter().map(|&ty| self.ty(module, ty)).collect()
    }

    fn ty(&mut self, module: &mut Module, old: Type) -> Type {
        if let Some(known) = self.types[old] {
            return known;
        }
        let kind = module.types[old];
        let parts: SmallVec<[Type; 8]> = match kind {
            // A named struct changes in place.
            TypeKind::Pointer { .. } | TypeKind::Named(_) | TypeKind::Target { .. } => SmallVec::new(),
            _ => module.types.parts(old).collect(),
        };
        let parts = self.all_types(module, &parts);
        let new = match kind {
            TypeKind::Pointer { space, .. } => module.types.pointer((self.of_pointer)(space), None),
            TypeKind::Vector { len, .. } => module.types.vector(parts[0], len),
            TypeKind::Array { len, .. } => module.types.array(parts[0], len),
            TypeKind::Struct { packed, .. } => module.types.literal_struct(&parts, packed),
            TypeKind::Function { variadic, .. } => module.types.function(parts[0], &parts[1..], variadic),
            _ => old,
        };
        *self.types[old].insert(new)
    }

    fn move_global(&mut self, module: &mut Module, id: GlobalId, space: Space, number: Option<u32>) {
        let Global { address, ty: old, attributes, .. } = module[id];
        let constant = address.as_const().expect("a global's address is a constant");
        let wanted = self.ty(module, module.constants[constant].ty);
        let new = self.ty(module, old);
        module[id].attributes = self.attributes(module, attributes, old);
        module.retype(id, new, space);
        // An intrinsic's name has the spaces of its overloads, and must be free for the one that has them now.
        if new != old && Intrinsic::of(module, id).is_some() {
            let name = module.strings.add(&format!("{}.renumbered", module.name_of(id)));
            module.rename(id, name);
        }
        self.constants[constant] = Some(match number {
            Some(number) => {
                let integer = module.types.int(module.bits_of(wanted) as u32);
                let number = module.int(integer, number);
                module.constant_expr(wanted, Op::Cast(CastOp::IntToPtr), Flags::empty(), &[number])
            }
            None => module.constant_in_space(address, wanted),
        });
    }

    /// Before LLVM 12, `byval` and `sret` may leave their type to the pointer in the old `signature`.
    fn attributes(&mut self, module: &mut Module, list: AttributeList, signature: Type) -> AttributeList {
        let mut sets = SmallVec::<[AttributeSet; 8]>::from_slice(&module.attribute_lists[list]);
        for (position, set) in sets.iter_mut().skip(Slot::Param(0).position()).enumerate() {
            let pointee = module.types.params(signature).get(position).and_then(|&param| module.types.pointee(param));
            let mut attributes = SmallVec::<[Attribute; 8]>::from_slice(&module.attribute_sets[*set]);
            for attribute in &mut attributes {
                let held = match attribute.value {
                    AttributeValue::Type(held) => Some(held),
                    _ => pointee.filter(|_| matches!(&module.strings[attribute.name], b"byval" | b"sret")),
                };
                if let Some(held) = held {
                    attribute.value = AttributeValue::Type(self.ty(module, held));
                }
            }
            *set = module.attribute_sets.intern(&attributes);
        }
        module.attribute_list(&sets)
    }

    fn op(&mut self, module: &mut Module, op: Op) -> Op {
        match op {
            Op::Alloca { ty, align } => Op::Alloca { ty: self.ty(module, ty), align },
            Op::Gep(source) => Op::Gep(self.ty(module, source)),
            Op::Call { site, bundled } => {
                let new = self.sites[site].unwrap_or_else(|| {
                    let info = module.call_sites[site];
                    let attributes = self.attributes(module, info.attributes, info.signature);
                    let signature = self.ty(module, info.signature);
                    module.call_sites.intern(CallInfo { signature, attributes, ..info })
                });
                Op::Call { site: *self.sites[site].insert(new), bundled }
            }
            _ => op,
        }
    }

    fn value(&mut self, module: &mut Module, old: Value) -> Value {
        let Some(constant) = old.as_const() else { return old };
        if let Some(known) = self.constants[constant] {
            return known;
        }
        let ConstData { ty: old_type, kind } = module.constants[constant];
        let ty = self.ty(module, old_type);
        let mut operands = SmallVec::<[Value; 4]>::from_slice(module.constant_operands(constant));
        operands.iter_mut().for_each(|operand| *operand = self.value(module, *operand));
        let new = match kind {
            Constant::Aggregate(_) => module.aggregate(ty, &operands),
            Constant::Expr { op: Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), .. }
                if module.types.space(ty).is_some() =>
            {
                module.constant_in_space(operands[0], ty)
            }
            Constant::Expr { op, flags, .. } => {
                let op = self.op(module, op);
                module.constant_expr(ty, op, flags, &operands)
            }
            // Only a global that has been removed is not known yet.
            Constant::Global(_) => old,
            _ if ty == old_type => old,
            _ => module.intern_constant(ty, kind),
        };
        *self.constants[constant].insert(new)
    }

    fn rewrite_body(&mut self, edit: &mut Editor) {
        let calls: Vec<_> = edit.scan().filter_map(|(inst, _)| Some((inst, edit.callee(inst)?))).collect();
        let (module, body) = edit.parts();
        body.uses.take();
        body.records.mentions = None;
        body.params.iter_mut().for_each(|param| param.ty = self.ty(module, param.ty));
        for inst in body.insts.keys() {
            let data = &mut body.insts[inst];
            data.ty = self.ty(module, data.ty);
            data.op = self.op(module, data.op);
        }
        body.operands.iter_mut().for_each(|operand| *operand = self.value(module, *operand));
        // A record shows an address in any space, so it needs no cast.
        for operand in body.records.operands.iter_mut().filter(|operand| operand.is_const()) {
            let new = self.value(module, *operand);
            let (base, offset) = module.constant_base(new);
            *operand = if offset == 0 && module.as_global(base).is_some() { base } else { new };
        }
        for (call, callee) in calls {
            edit.set_operand(call, 0, edit.module[callee].address);
        }
        let is_idle = |&(inst, data): &(Inst, &InstData)| {
            matches!(data.op, Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast))
                && edit.type_of(edit.operand(inst, 0)) == data.ty
        };
        for cast in edit.scan().filter(is_idle).map(|(inst, _)| inst).collect::<Vec<_>>() {
            edit.replace(cast, edit.operand(cast, 0));
        }
    }
}
