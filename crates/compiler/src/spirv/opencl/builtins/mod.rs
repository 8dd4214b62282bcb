//! Lowers calls of builtins to plain IR and to SPIR-V's own instructions.
//!
//! A builtin that OpenCL lacks, or whose arguments fit no form of it, stays a call. That is an import, which the
//! user may define elsewhere, or for an intrinsic an error.

mod atomics;
mod conversions;
mod direct;
mod enqueue;
mod forms;
mod groups;
mod images;
mod library;
mod matrices;
mod memory;
mod relational;
mod work_items;

use spirv::Op as Spirv;
use throughline_ir::edit::{Builder, Operands};

use throughline_ir::*;

use super::handles::HandleTypes;
use crate::instrument::StringCopies;
use crate::source::builtins::{Builtin, Builtins, Declared, MangledType, Scalar, Signature, variables};
use crate::source::{Handle, space, stated_handle};
use crate::spirv::Features;
use crate::spirv::machine::Instruction;

/// The types of a result and then of the operands.
type Given = smallvec::SmallVec<[Type; 8]>;

/// One call of a builtin, and a builder that stands just before it.
struct Call<'a, 'm> {
    build: Builder<'a, 'm>,
    name: &'a str,
    signature: &'a Signature,

    arguments: Operands,
    result: Type,
    /// The type of the result, if the first argument is where to put it.
    indirect_result: Option<Type>,
    features: &'a Features,

    handles: &'a mut HandleTypes,
    /// Whether one of SPIR-V's instructions has been given types that it does not take.
    is_misfit: bool,
}

pub(super) fn lower(
    module: &mut Module,
    builtins: &Builtins,
    features: &Features,
    handles: &mut HandleTypes,
) -> Result<()> {
    let variables = variables::builtin_variables(module);
    let mut calls = Vec::new();
    let mut strings = StringCopies::default();
    for function in module.defined_functions() {
        let mut edit = module.edit(function);
        variables::lower_loads(&mut edit, &variables, |build, builtin| Some(work_items::read(build, builtin)))?;
        calls.clear();
        calls.extend(edit.scan_for(throughline_ir::Contents::CALLS).filter_map(|(inst, _)| {
            let callee = edit.callee(inst)?;
            Some((inst, callee, builtins.get(callee)?))
        }));
        for &(inst, callee, declared) in &calls {
            if declared.builtin == Builtin::PRINTF {
                strings.pass_to(&mut edit, inst);
            }
            lower_call(&mut edit, inst, callee, declared, features, handles)?;
        }
    }
    strings.remove_originals(module);
    Ok(())
}

/// Builds what a call does and gives its value, or builds nothing and gives `None`.
#[deny(clippy::wildcard_enum_match_arm)]
fn lower_builtin(call: &mut Call, builtin: Builtin) -> Result<Option<Value>> {
    match builtin {
        Builtin::Query(query) => work_items::lower(call, query.variable()).map(Some),
        Builtin::Variable(variable) => work_items::lower(call, variable).map(Some),
        Builtin::Library(function) => library::apply(call, function, call.arguments.clone()),
        Builtin::AccessVector(access) => library::vector_access(call, access),
        Builtin::Convert(conversion) => conversions::convert(call, conversion).map(Some),
        Builtin::ConvertAsTold { from_unsigned } => conversions::as_told(call, from_unsigned),
        Builtin::ConvertBfloat { to_bits } => Ok(Some(conversions::bfloat(call, to_bits))),
        Builtin::Test(test) => relational::test(call, test).map(Some),
        Builtin::Compare(predicate) => relational::compare(call, predicate),
        Builtin::Signs { of_all } => relational::signs(call, of_all).map(Some),
        Builtin::Dot => relational::dot(call).map(Some),
        Builtin::IntegerDot { signed, is_packed } => relational::integer_dot(call, signed, is_packed).map(Some),
        Builtin::Bits(function) => relational::bits(call, function).map(Some),
        Builtin::Atomic(operation, order) => atomics::lower(call, operation, order).map(Some),
        Builtin::Barrier(barrier) => memory::synchronise(call, barrier).map(Some),
        Builtin::Memory(function) => memory::lower(call, function).map(Some),
        Builtin::Collective(group, operation) => groups::collective(call, group, operation),
        Builtin::IntelSubgroup(function) => groups::intel_subgroup(call, function).map(Some),
        Builtin::Clock(group) => Ok(Some(groups::clock(call, group))),
        Builtin::Image(function) => images::lower(call, function),
        Builtin::Pipe { op, writes, group } => enqueue::pipe(call, op, writes, group).map(Some),
        Builtin::Enqueue(function) => enqueue::lower(call, function),
        Builtin::Instruction { op, rounding, saturates } => direct::lower(call, op, rounding, saturates).map(Some),
        Builtin::Shading(_) | Builtin::Resource(_) => Ok(None),
    }
}

fn lower_call(
    edit: &mut edit::Editor,
    inst: Inst,
    callee: GlobalId,
    declared: &Declared,
    features: &Features,
    handles: &mut HandleTypes,
) -> Result<()> {
    let arguments = edit.copy_arguments(inst);
    let InstData { op, ty: result, flags, .. } = edit[inst];
    let Op::Call { site, .. } = op else { return Ok(()) };
    let lists = [edit.module.call_sites[site].attributes, edit.module[callee].attributes];
    let indirect_result = lists.into_iter().filter(|_| result == Type::VOID).find_map(|list| {
        match edit.module.attribute(list, Slot::Param(0), "sret")? {
            AttributeValue::Type(ty) => Some(ty),
            _ => edit.module.types.pointee(edit.type_of(*arguments.first()?)),
        }
    });
    let signature = &declared.signature;
    let first_new = edit.inst_bound();
    let mut call = Call {
        build: edit.instead_of(inst),
        name: &signature.name,
        signature,
        arguments,
        result,
        indirect_result,
        features,
        handles,
        is_misfit: false,
    };
    call.build.set_fast_math(flags);
    let Some(mut value) = lower_builtin(&mut call, declared.builtin)? else { return Ok(()) };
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
        self.build.invalid(format!("the builtin `{}` is called with types that it does not have", self.name))
    }

    fn require(&self, holds: bool) -> Result<()> {
        if holds { Ok(()) } else { Err(self.misfit()) }
    }

    /// Adds one of SPIR-V's core instructions.
    fn machine(&mut self, instruction: Instruction, result: Type, operands: &[Value]) -> Value {
        let given: Given = [result].into_iter().chain(operands.iter().map(|&operand| self.type_of(operand))).collect();
        let module = &*self.build.edit.module;
        self.is_misfit |= !instruction.opcode().is_some_and(|op| forms::fits_core(module, op, &given, operands));
        self.build.inst(instruction.op(), result, operands).into()
    }

    fn core(&mut self, op: Spirv, result: Type, operands: &[Value]) -> Value {
        self.machine(Instruction::Core(op), result, operands)
    }

    /// The integer as wide as a pointer.
    fn size_type(&mut self) -> Type {
        let bits = self.build.module().layout.pointer_bits(space::GLOBAL);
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
        let value = self.arguments[position];
        let mangled = self.signature.params.get(position);
        match mangled.filter(|param| param.pointers == 0).and_then(MangledType::name) {
            Some(name) if self.is_pointer(value) && Handle::from_name(name).is_some() => {
                // Before Clang 3.9 a name lacks an image's access, which only a kernel's metadata has.
                let edit = &*self.build.edit;
                let lacks_access =
                    name.contains("image") && !["_ro", "_wo", "_rw"].iter().any(|access| name.ends_with(access));
                let stated = value
                    .as_param()
                    .filter(|_| lacks_access)
                    .and_then(|position| stated_handle(edit.module, edit.function(), position));
                self.handle(value, stated.as_deref().unwrap_or(name))
            }
            _ => Ok(value),
        }
    }
}
