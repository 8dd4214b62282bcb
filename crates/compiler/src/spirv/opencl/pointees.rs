//! Gives opaque pointers the pointees that SPIR-V wants.
//!
//! Pointers that flow into each other form a class, by union-find, and a class takes the first type
//! that it is used with. Classes that disagree stay apart: the emitter casts wherever one pointer
//! meets a use that wants another. So a poor guess costs a cast, never the right result. Only handles
//! depend on this, since an image that is spelled `ptr` cannot be cast into being one.

use smallvec::SmallVec;
use throughline_ir::entity::{SideTable, Table};
use throughline_ir::*;

use super::handles::HandleTypes;
use crate::source::builtins::Signature;
use crate::source::stated_handle;

entity!(
    /// A set of pointers with one pointee.
    Class
);

/// How many pointers deep a pointee is worked out. A slot may hold its own address.
const DEEPEST: u32 = 4;

#[derive(Clone, Copy, Default)]
struct Facts {
    parent: Option<Class>,
    pointee: Option<Type>,
    /// The class of the pointers that are stored here, if the pointee is an opaque pointer.
    content: Option<Class>,
}

#[derive(Default)]
struct Solver {
    classes: Table<Class, Facts>,
    /// Each function's result. Its parameters follow, and `insts` has the classes of its instructions.
    signatures: SideTable<GlobalId, Option<Class>>,
    insts: Vec<(Inst, Class)>,
    locals: SideTable<Inst, Option<Class>>,
}

fn is_opaque(types: &Types, ty: Type) -> bool {
    matches!(types[ty], TypeKind::Pointer { pointee: None, .. })
}

pub(super) fn assign(module: &mut Module, handles: &mut HandleTypes) {
    if module.dialect.typed_pointers {
        return;
    }
    let functions: Vec<GlobalId> = module.globals().iter().copied().filter(|&id| module[id].is_function()).collect();
    let mut solver = Solver::default();
    for &function in &functions {
        solver.seed_signature(module, function, handles);
    }
    let mut ends = Vec::with_capacity(functions.len());
    for &function in &functions {
        // Without these, each pointer has the type that its slot or its indexes give it, and meets no other.
        let has_choice = |body: &&Body| {
            solver.signatures[function].is_some() || body.may_hold(Contents::CALLS | Contents::FREE_POINTERS)
        };
        if let Some(body) = module.body(function).filter(has_choice) {
            solver.gather(module, function, body);
        }
        ends.push(solver.insts.len());
    }
    let mut start = 0;
    for (&function, end) in functions.iter().zip(ends) {
        solver.apply(module, function, start..end);
        start = end;
    }
}

/// The classes.
impl Solver {
    fn class(&mut self, pointee: Option<Type>) -> Class {
        self.classes.push(Facts { pointee, ..Facts::default() })
    }

    fn find(&mut self, mut class: Class) -> Class {
        while let Some(parent) = self.classes[class].parent {
            let above = self.classes[parent].parent.unwrap_or(parent);
            self.classes[class].parent = Some(above);
            class = above;
        }
        class
    }

    fn unite(&mut self, first: Option<Class>, second: Option<Class>) {
        let mut pair = first.zip(second);
        while let Some((first, second)) = pair {
            let first = self.find(first);
            let second = self.find(second);
            let kept = first.min(second);
            let merged = first.max(second);
            let ours = self.classes[kept];
            let theirs = self.classes[merged];
            if kept == merged || ours.pointee.zip(theirs.pointee).is_some_and(|(ours, theirs)| ours != theirs) {
                return;
            }
            self.classes[merged].parent = Some(kept);
            self.classes[kept] = Facts {
                parent: None,
                pointee: ours.pointee.or(theirs.pointee),
                content: ours.content.or(theirs.content),
            };
            pair = ours.content.zip(theirs.content);
        }
    }

    /// Notes that a pointer is used to reach a `pointee`. If that is an opaque pointer and the class
    /// agrees, returns the class of the pointers there.
    fn suggest(&mut self, types: &Types, pointer: Option<Class>, pointee: Type) -> Option<Class> {
        let class = self.find(pointer?);
        if *self.classes[class].pointee.get_or_insert(pointee) != pointee || !is_opaque(types, pointee) {
            return None;
        }
        let content = self.classes[class].content.unwrap_or_else(|| self.class(None));
        Some(*self.classes[class].content.insert(content))
    }

    /// The opaque pointer type `ty` with the pointee of `class`.
    fn resolve(&mut self, types: &mut Types, ty: Type, class: Class, depth: u32) -> Type {
        let class = self.find(class);
        let (TypeKind::Pointer { space, pointee: None }, Facts { pointee: Some(mut pointee), content, .. }) =
            (types[ty], self.classes[class])
        else {
            return ty;
        };
        if let Some(content) = content.filter(|_| depth < DEEPEST) {
            pointee = self.resolve(types, pointee, content, depth + 1);
        }
        types.pointer(space, Some(pointee))
    }
}

/// The facts.
impl Solver {
    fn of_signature(&self, function: GlobalId, position: usize) -> Option<Class> {
        self.signatures[function].map(|result| Class::new(result.index() + position))
    }

    fn seed_signature(&mut self, module: &mut Module, function: GlobalId, handles: &mut HandleTypes) {
        let Global { ty, attributes, .. } = module[function];
        if !module.types.parts(ty).any(|part| is_opaque(&module.types, part)) {
            return;
        }
        self.signatures[function] = Some(self.class(None));
        let mangled = if module[function].has_body() { Signature::default() } else { Signature::of(module, function) };
        for position in 0..module.types.params(ty).len() {
            let passed = ["byval", "sret", "byref"].into_iter().find_map(|name| {
                match module.attribute(attributes, Slot::Param(position), name) {
                    Some(AttributeValue::Type(pointee)) => Some(pointee),
                    _ => None,
                }
            });
            let declared =
                mangled.params.get(position).filter(|param| param.pointers == 0).and_then(|param| param.name());
            let is_pointer = is_opaque(&module.types, module.types.params(ty)[position]);
            let handle =
                is_pointer.then(|| stated_handle(module, function, position).or(declared.map(str::to_owned))).flatten();
            let pointee = passed.or_else(|| handles.marker(module, &handle?));
            self.class(pointee);
        }
    }

    /// The class of a pointer. `None` for one that says nothing, such as null.
    fn of(&mut self, module: &Module, function: GlobalId, body: &Body, value: Value) -> Option<Class> {
        match value.kind() {
            ValueKind::Inst(inst) => self.locals[inst].or_else(|| {
                let TypeKind::Pointer { pointee, .. } = module.types[body[inst].ty] else { return None };
                let class = self.class(pointee);
                self.insts.push((inst, class));
                Some(*self.locals[inst].insert(class))
            }),
            ValueKind::Param(position) => self.of_signature(function, position + 1),
            _ => {
                module.as_global(value).filter(|&id| module[id].is_variable()).map(|id| self.class(Some(module[id].ty)))
            }
        }
    }

    fn gather(&mut self, module: &Module, function: GlobalId, body: &Body) {
        let types = &module.types;
        self.locals.reset(body.inst_bound());
        for (inst, data) in body.scan() {
            let operands = body.operands(inst);
            let of = |solver: &mut Self, value: Value| solver.of(module, function, body, value);
            let result = if types.is_pointer(data.ty) { of(self, inst.into()) } else { None };
            match (data.op, operands) {
                (Op::Alloca { ty, .. }, _) => drop(self.suggest(types, result, ty)),
                (Op::Load(_), &[address]) | (Op::Store(_) | Op::AtomicRmw(..), &[_, address])
                    if types.is_pointer(module.type_of(body, address)) =>
                {
                    let value = if data.ty == Type::VOID { operands[0] } else { inst.into() };
                    let address = of(self, address);
                    if let Some(content) = self.suggest(types, address, module.type_of(body, value)) {
                        let value = of(self, value);
                        self.unite(Some(content), value);
                    }
                }
                (Op::Gep(source), [base, indexes @ ..]) => {
                    let step = |ty: Type, &index: &Value| module.indexed_type(ty, index);
                    self.suggest(types, result, indexes.iter().skip(1).fold(source, step));
                    // Optimisers write most offsets in bytes, whatever lies there.
                    if source != Type::I8 {
                        let base = of(self, *base);
                        self.suggest(types, base, source);
                    }
                }
                (Op::Phi | Op::Select | Op::Freeze | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), _)
                    if result.is_some() =>
                {
                    for &operand in operands.iter().filter(|&&operand| types.is_pointer(module.type_of(body, operand)))
                    {
                        let operand = of(self, operand);
                        self.unite(result, operand);
                    }
                }
                (Op::Ret, &[value]) if types.is_pointer(module.type_of(body, value)) => {
                    let value = of(self, value);
                    self.unite(self.of_signature(function, 0), value);
                }
                (Op::Call { .. }, _) => {
                    // An intrinsic takes any pointer, and would tie all of its callers' pointers together.
                    let callee = module
                        .callee(body, inst)
                        .filter(|&callee| !module.strings[module[callee].name].starts_with(b"llvm."));
                    let Some(callee) = callee.filter(|&callee| self.signatures[callee].is_some()) else { continue };
                    self.unite(result, self.of_signature(callee, 0));
                    for (position, (&argument, &param)) in
                        body.arguments(inst).iter().zip(types.params(module[callee].ty)).enumerate()
                    {
                        let argument = if types.is_pointer(param) { of(self, argument) } else { None };
                        self.unite(self.of_signature(callee, position + 1), argument);
                    }
                }
                _ => {}
            }
        }
    }

    fn apply(&mut self, module: &mut Module, function: GlobalId, insts: std::ops::Range<usize>) {
        if self.signatures[function].is_some() {
            self.retype(module, function);
        }
        if !insts.is_empty() {
            self.retype_code(module, function, insts);
        }
    }

    fn retype(&mut self, module: &mut Module, function: GlobalId) {
        let Global { ty, space, .. } = module[function];
        let mut parts: SmallVec<[Type; 16]> = module.types.parts(ty).collect();
        for (position, part) in parts.iter_mut().enumerate() {
            if let Some(class) = self.of_signature(function, position) {
                *part = self.resolve(&mut module.types, *part, class, 0);
            }
        }
        let signature = module.types.function(parts[0], &parts[1..], module.types.is_variadic(ty));
        module.retype(function, signature, space);
    }

    fn retype_code(&mut self, module: &mut Module, function: GlobalId, insts: std::ops::Range<usize>) {
        let mut edit = module.edit(function);
        for index in insts {
            let (inst, class) = self.insts[index];
            let opaque = edit[inst].ty;
            let ty = self.resolve(&mut edit.module.types, opaque, class, 0);
            match (edit[inst].op, edit.module.types.pointee(ty)) {
                (Op::Alloca { ty: held, align }, Some(pointee))
                    if is_opaque(&edit.module.types, held)
                        && edit.module.types.space(pointee) == edit.module.types.space(held) =>
                {
                    edit.set_op(inst, Op::Alloca { ty: pointee, align });
                }
                (Op::Phi | Op::Select | Op::Load(_) | Op::Cast(CastOp::IntToPtr), _) => edit.set_type(inst, ty),
                // Every other instruction has a type that follows from its operands.
                _ => {}
            }
        }
    }
}
