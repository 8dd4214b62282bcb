//! Lowers calls of builtins to plain IR and to SPIR-V's own instructions.
//!
//! Each family is a function that knows its builtins by name. A declaration that none of them knows,
//! or whose arguments fit no builtin of that name, is the user's own and stays an import.

mod atomics;
mod conversions;
mod direct;
mod enqueue;
mod forms;
mod groups;
mod images;
mod library;
mod relational;
mod work_items;

use spirv::Op as Spirv;
use throughline_ir::edit::{Builder, Operands};
use throughline_ir::entity::SideTable;
use throughline_ir::*;

use super::handles::{Handle, HandleTypes};
use super::kernels::Kernels;
use crate::builtins::{MangledType, Scalar, Signature};
use crate::spirv::grammar::Syntax;
use crate::spirv::{Features, machine};

/// Builds what a call does and returns its value, or builds nothing and returns `None`.
type Family = fn(&mut Call) -> Result<Option<Value>>;

const FAMILIES: [Family; 9] = [
    direct::lower,
    work_items::lower,
    conversions::lower,
    images::lower,
    relational::lower,
    atomics::lower,
    groups::lower,
    enqueue::lower,
    library::lower,
];

/// The types of a result and then of the operands.
type Given = smallvec::SmallVec<[Type; 8]>;

/// What is known about a declared function, so that its name is read only once.
#[derive(Clone)]
struct Declared {
    signature: Signature,
    /// The families that may still know it.
    families: &'static [Family],
    instruction: Option<Syntax>,
}

/// One call of a builtin, and a builder that stands just before it.
struct Call<'a, 'm> {
    build: Builder<'a, 'm>,
    name: &'a str,
    signature: &'a Signature,
    /// The instruction that the name stands for, once a family has looked it up.
    instruction: &'a mut Option<Syntax>,
    arguments: Operands,
    result: Type,
    /// The type of the result, if the first argument is where to put it.
    indirect_result: Option<Type>,
    features: &'a Features,
    kernels: &'a Kernels,
    handles: &'a mut HandleTypes,
    /// Whether one of SPIR-V's instructions has been given types that it does not take.
    is_misfit: bool,
}

pub(super) fn lower(module: &mut Module, features: &Features, handles: &mut HandleTypes) -> Result<()> {
    let mut declared = SideTable::<GlobalId, Option<Box<Declared>>>::default();
    for &id in module.globals().iter().filter(|&&id| module[id].is_function() && !module[id].has_body()) {
        let signature = Signature::of(module, id);
        if signature.is_mangled
            || signature.name.starts_with(conversions::CONSTRAINED)
            || signature.name.starts_with("__")
            || signature.name == "printf"
        {
            declared[id] = Some(Box::new(Declared { signature, families: &FAMILIES, instruction: None }));
        }
    }
    let (variables, kernels) = (work_items::builtin_variables(module), Kernels::new(module));
    let mut calls = Vec::new();
    for function in module.defined_functions() {
        let mut edit = module.edit(function);
        work_items::lower_loads(&mut edit, &variables)?;
        calls.clear();
        calls.extend(
            edit.scan()
                .filter_map(|(inst, _)| Some((inst, edit.callee(inst).filter(|&callee| declared[callee].is_some())?))),
        );
        for &(inst, callee) in &calls {
            if let Some(declared) = &mut declared[callee] {
                lower_call(&mut edit, inst, callee, declared, features, &kernels, handles)?;
            }
        }
    }
    Ok(())
}

fn lower_call(
    edit: &mut edit::Editor,
    inst: Inst,
    callee: GlobalId,
    declared: &mut Declared,
    features: &Features,
    kernels: &Kernels,
    handles: &mut HandleTypes,
) -> Result<()> {
    let (arguments, InstData { op, ty: result, flags, .. }) = (edit.copy_arguments(inst), edit[inst]);
    let Op::Call { site, .. } = op else { return Ok(()) };
    let lists = [edit.module.call_sites[site].attributes, edit.module[callee].attributes];
    let indirect_result = lists.into_iter().filter(|_| result == Type::VOID).find_map(|list| {
        match edit.module.attribute(list, Slot::Param(0), "sret")? {
            AttributeValue::Type(ty) => Some(ty),
            _ => edit.module.types.pointee(edit.type_of(*arguments.first()?)),
        }
    });
    let (Declared { signature, families, instruction }, first_new) = (declared, edit.inst_bound());
    let mut call = Call {
        build: edit.instead_of(inst),
        name: &signature.name,
        signature,
        instruction,
        arguments,
        result,
        indirect_result,
        features,
        kernels,
        handles,
        is_misfit: false,
    };
    call.build.set_fast_math(flags);
    for (position, family) in families.iter().enumerate() {
        let Some(mut value) = family(&mut call)? else { continue };
        *families = &families[position..];
        call.require(!call.is_misfit)?;
        if result == Type::VOID {
            edit.erase(inst);
            return Ok(());
        }
        let types = &call.build.edit.module.types;
        if types.is_pointer(result) && types.space(result) == types.space(call.build.type_of(value)) {
            value = call.build.bitcast(value, result);
        }
        if call.build.type_of(value) != result {
            return Err(call.misfit());
        }
        if value.as_inst().is_some_and(|made| made.index() >= first_new) {
            edit.replace_with_last(inst, value);
        } else {
            edit.replace(inst, value);
        }
        break;
    }
    Ok(())
}

impl Call<'_, '_> {
    fn types(&self) -> &Types {
        &self.build.edit.module.types
    }

    fn type_of(&self, value: Value) -> Type {
        self.build.type_of(value)
    }

    fn constant(&self, value: Value) -> Option<u64> {
        self.build.edit.module.as_u64(value)
    }

    fn is_float(&self, value: Value) -> bool {
        self.types().float_kind(self.type_of(value)).is_some()
    }

    fn is_int(&self, value: Value) -> bool {
        self.types().int_bits(self.type_of(value)).is_some()
    }

    fn is_pointer(&self, value: Value) -> bool {
        self.types().is_pointer(self.type_of(value))
    }

    /// The error for a builtin whose types are not the ones that its name promises.
    fn misfit(&self) -> Error {
        self.build.error(format!("the builtin `{}` is called with types that it does not have", self.name))
    }

    fn require(&self, holds: bool) -> Result<()> {
        if holds { Ok(()) } else { Err(self.misfit()) }
    }

    /// Adds one of SPIR-V's core instructions, as made by [`machine`].
    fn machine(&mut self, op: Op, result: Type, operands: &[Value]) -> Value {
        let given: Given = [result].into_iter().chain(operands.iter().map(|&operand| self.type_of(operand))).collect();
        let module = &*self.build.edit.module;
        self.is_misfit |= !machine::opcode(op).is_some_and(|op| forms::fits_core(module, op, &given, operands));
        self.build.inst(op, result, operands).into()
    }

    fn core(&mut self, op: Spirv, result: Type, operands: &[Value]) -> Value {
        self.machine(machine::core(op), result, operands)
    }

    /// The integer as wide as a pointer.
    fn size_type(&mut self) -> Type {
        let bits = self.build.module().layout.pointer_bits(super::space::GLOBAL);
        self.build.types().int(bits)
    }

    /// A scalar integer as an `i32`.
    fn word(&mut self, value: Value) -> Result<Value> {
        self.require(self.is_int(value) && self.types().lanes(self.type_of(value)).is_none())?;
        Ok(self.build.resize(value, Type::I32, false))
    }

    /// An integer as a boolean of the same shape.
    fn truth(&mut self, value: Value) -> Result<Value> {
        self.require(self.is_int(value))?;
        let is_boolean = self.types().scalar(self.type_of(value)) == Type::I1;
        Ok(if is_boolean { value } else { self.build.icmp_imm(IntPredicate::Ne, value, 0) })
    }

    /// A boolean as the call's result. In a vector, OpenCL's true has all bits set.
    fn as_result(&mut self, truth: Value) -> Result<Value> {
        let lanes = self.types().lanes(self.result);
        self.require(self.types().int_bits(self.result).is_some() && lanes == self.types().lanes(self.type_of(truth)))?;
        Ok(self.build.resize(truth, self.result, lanes.is_some()))
    }

    /// `pointer` as a pointer that is known to point to a `pointee`, for one of SPIR-V's instructions.
    fn typed(&mut self, pointer: Value, pointee: Type) -> Result<Value> {
        let space = self
            .types()
            .space(self.type_of(pointer))
            .filter(|_| self.is_pointer(pointer))
            .ok_or_else(|| self.misfit())?;
        let ty = self.build.types().pointer(space, Some(pointee));
        Ok(self.build.bitcast(pointer, ty))
    }

    /// The scalar or vector that a mangled name gives, without its pointers.
    fn mangled_type(&mut self, mangled: &MangledType) -> Option<Type> {
        let scalar = match mangled.scalar {
            Scalar::Signed(bits) | Scalar::Unsigned(bits) => self.build.types().int(bits),
            Scalar::Float(16) => Type::F16,
            Scalar::Float(32) => Type::F32,
            Scalar::Float(_) => Type::F64,
            _ => return None,
        };
        match mangled.lanes {
            Some(lanes @ (2..=4 | 8 | 16)) => Some(self.build.types().vector(scalar, lanes)),
            lanes => lanes.map_or(Some(scalar), |_| None),
        }
    }

    /// What the argument at `position` points to, by its type or else by the function's name.
    fn pointee(&mut self, position: usize) -> Option<Type> {
        let mangled = self.signature.params.get(position).filter(|param| param.pointers == 1);
        self.types().pointee(self.type_of(*self.arguments.get(position)?)).or_else(|| self.mangled_type(mangled?))
    }

    /// `ty` if it is a handle already. If it is a plain pointer, the same as the handle `name`.
    fn handle_type(&mut self, ty: Type, name: &str) -> Result<Type> {
        let module = &mut *self.build.edit.module;
        if Handle::of(module, ty).is_some() {
            return Ok(ty);
        }
        match (module.types[ty], self.handles.marker(module, name)) {
            (TypeKind::Pointer { space, .. }, Some(marker)) => Ok(module.types.pointer(space, Some(marker))),
            _ => Err(self.misfit()),
        }
    }

    /// `value`, known to be a handle: the one called `name` unless its type says which.
    fn handle(&mut self, value: Value, name: &str) -> Result<Value> {
        let ty = self.handle_type(self.type_of(value), name)?;
        Ok(self.build.bitcast(value, ty))
    }

    /// `pointer` as a pointer to handles of the target type with this name.
    fn handle_pointer(&mut self, pointer: Value, target: &str) -> Result<Value> {
        let name = self.build.module().strings.add(target);
        let handle = self.build.types().target(name, &[], &[]);
        self.typed(pointer, handle)
    }

    /// The argument at `position`, as a handle if its mangled type is one.
    fn argument(&mut self, position: usize) -> Result<Value> {
        let (value, mangled) = (self.arguments[position], self.signature.params.get(position));
        match mangled.filter(|param| param.pointers == 0).and_then(MangledType::name) {
            Some(name) if self.is_pointer(value) && Handle::from_name(name).is_some() => {
                // Before Clang 3.9 a name lacks an image's access, which only a kernel's metadata has.
                let edit = &*self.build.edit;
                let lacks_access =
                    name.contains("image") && !["_ro", "_wo", "_rw"].iter().any(|access| name.ends_with(access));
                let stated = value
                    .as_param()
                    .filter(|_| lacks_access)
                    .and_then(|position| self.kernels.argument_handle(edit.module, edit.function(), position));
                self.handle(value, stated.as_deref().unwrap_or(name))
            }
            _ => Ok(value),
        }
    }
}
