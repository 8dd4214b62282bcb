//! The instructions that become calls of builtins, under the mangled names that consumers link against.
//!
//! Where OpenCL C has a name it comes from the tables that read such names. Any other instruction, and every one in
//! SPIR-V-friendly IR, is called as `__spirv_Name`.

mod atomics;
mod enqueue;
mod friendly;
mod groups;
mod images;
mod library;
mod mangle;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration, Op as Spirv};
use throughline_ir::{
    AttributeList, AttributeValue, Convention, Global, GlobalId, GlobalKind, IntPredicate, Op, Result, Slot, Space,
    Str, Type, Value,
};

use self::mangle::Mangler;
use super::binary::{Id, Instruction};
use super::code::Values;
use super::{Reader, Spelling};
use crate::source::builtins::{Builtin, Query, opencl_name};

#[derive(Default)]
pub(super) struct Calls {
    mangler: Mangler,
    declared: FxHashMap<(Str, Type), GlobalId>,
}

/// A value, with what its type in C has beyond that in LLVM.
#[derive(Clone, Copy)]
struct Argument {
    value: Value,
    /// The id of its type in SPIR-V, or 0.
    source: Id,
    /// What it points to, whatever SPIR-V says.
    pointee: Option<Type>,
    /// An enum or another type with a name of its own.
    name: Option<&'static str>,
    is_unsigned: bool,
    /// `K` for a pointer to `const`, and `V` for one to `volatile`.
    qualifiers: &'static str,
    is_atomic: bool,
}

type Arguments = SmallVec<[Argument; 8]>;

impl Argument {
    fn new(value: Value) -> Self {
        Self { value, source: 0, pointee: None, name: None, is_unsigned: false, qualifiers: "", is_atomic: false }
    }

    fn unsigned(self) -> Self {
        Self { is_unsigned: true, ..self }
    }

    fn to_const(self) -> Self {
        Self { qualifiers: "K", ..self }
    }

    fn named(value: Value, name: &'static str) -> Self {
        Self { name: Some(name), ..Self::new(value) }
    }
}

fn mark_unsigned(arguments: &mut [Argument], positions: impl IntoIterator<Item = usize>) {
    for position in positions.into_iter().take(arguments.len()) {
        arguments.get_mut(position).into_iter().for_each(|argument| argument.is_unsigned = true);
    }
}

/// What an optimiser may do with a call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effects {
    None,
    Memory,
    /// It also waits for other work-items.
    Convergent,
}

/// A builtin that is about to be declared.
#[derive(Clone, Copy)]
struct Callee<'n> {
    name: &'n str,
    result: Type,
    effects: Effects,
    is_mangled: bool,
}

impl<'n> Callee<'n> {
    fn new(name: &'n str, result: Type, effects: Effects) -> Self {
        Self { name, result, effects, is_mangled: true }
    }

    /// Clang itself writes the calls of some, under plain names.
    fn reserved(name: &'n str, result: Type) -> Self {
        Self { is_mangled: !name.starts_with("__"), ..Self::new(name, result, Effects::Convergent) }
    }
}

impl<'a> Reader<'a> {
    fn argument(&mut self, id: Id) -> Result<Argument> {
        Ok(Argument { source: self.index.definition(id)?.ty, ..Argument::new(self.value(id)?) })
    }

    fn arguments(&mut self, ids: &[Id]) -> Result<Arguments> {
        ids.iter().map(|&id| self.argument(id)).collect()
    }

    fn word(&mut self, number: u32) -> Argument {
        Argument::new(self.module.i32(number))
    }

    /// OpenCL C has an `int` for a truth.
    fn truth_as_int(&mut self, value: Value) -> Result<Value> {
        if self.type_of(value) == Type::I1 { self.resize(value, Type::I32, false) } else { Ok(value) }
    }

    fn int_as_truth(&mut self, value: Value) -> Result<Value> {
        let zero = self.like(value, 0)?;
        self.compare(Op::ICmp(IntPredicate::Ne), value, zero)
    }

    fn generic(&mut self, argument: Argument) -> Result<Argument> {
        let ty = self.pointer(crate::source::space::GENERIC);
        Ok(Argument { value: self.fit_pointer(argument.value, ty)?, ..argument })
    }

    /// One name may be needed with two results, as `read_imagef` is. Then the second gets a suffix.
    fn declare(&mut self, name: Str, signature: Type, effects: Effects, result_slot: Option<Type>) -> GlobalId {
        if let Some(&known) = self.calls.declared.get(&(name, signature)) {
            return known;
        }
        let same =
            |&id: &GlobalId| self.module[id].ty == signature && self.module[id].convention == Convention::SPIR_FUNC;
        let id = self.module.global_named(name).filter(same).filter(|&id| !self.module[id].linkage.is_local());
        let id = id.unwrap_or_else(|| {
            let mut global = Global::new(GlobalKind::Function, name, signature, Space::DEFAULT);
            global.convention = Convention::SPIR_FUNC;
            let flags: &[&str] = match effects {
                Effects::None => &["nounwind", "willreturn"],
                Effects::Memory => &["nounwind"],
                Effects::Convergent => &["convergent", "nounwind"],
            };
            let list = self.with_flags(AttributeList::EMPTY, flags);
            let memory = (effects == Effects::None).then(|| AttributeValue::Arguments(self.module.strings.add("none")));
            let list = self.module.with_attribute(list, Slot::Function, "memory", memory);
            global.attributes =
                self.module.with_attribute(list, Slot::Param(0), "sret", result_slot.map(AttributeValue::Type));
            self.add_global(global)
        });
        *self.calls.declared.entry((name, signature)).or_insert(id)
    }

    /// A struct comes back through a slot, which is no part of the name.
    fn call_builtin(&mut self, callee: Callee, arguments: &[Argument]) -> Result<Value> {
        let name =
            if callee.is_mangled { self.mangle(callee.name, arguments)? } else { self.module.strings.add(callee.name) };
        let in_slot = self.module.types.fields(callee.result).map(|_| callee.result);
        let slot = in_slot.map(|ty| self.slot(ty)).transpose()?;
        let values: Values = slot.into_iter().chain(arguments.iter().map(|argument| argument.value)).collect();
        let params: SmallVec<[Type; 8]> = values.iter().map(|&value| self.type_of(value)).collect();
        let signature =
            self.module.types.function(if slot.is_some() { Type::VOID } else { callee.result }, &params, false);
        let effects = if slot.is_some() && callee.effects == Effects::None { Effects::Memory } else { callee.effects };
        let function = self.declare(name, signature, effects, in_slot);
        let result = self.call(function, &values)?;
        slot.map_or(Ok(result), |slot| self.emit(Op::Load(Default::default()), callee.result, &[slot]))
    }

    /// An instruction that LLVM has no form for.
    pub(super) fn builtin(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Value> {
        if instruction.op == Spirv::ExtInst {
            return self.library_call(instruction, ty);
        }
        let name = instruction.name();
        let named = match self.settings.spelling {
            Spelling::Friendly => None,
            _ if name.starts_with("Image") => self.image_call(instruction, ty)?,
            _ if name.starts_with("GetKernel")
                || matches!(instruction.op, Spirv::EnqueueKernel | Spirv::BuildNDRange) =>
            {
                self.enqueue_call(instruction, ty)?
            }
            Spelling::Own => None,
            _ if self.is_cooperative_matrix(ty) => None,
            _ if name.starts_with("Atomic") => self.atomic_call(instruction, ty)?,
            _ if name.contains("Barrier") => self.barrier_call(instruction)?,
            _ if name.contains("Pipe") => self.pipe_call(instruction, ty)?,
            _ if name.starts_with("Group") || name.starts_with("Subgroup") => self.group_call(instruction, ty)?,
            _ => match self.math_call(instruction, ty)? {
                Some(value) => Some(value),
                None => self.event_call(instruction, ty)?,
            },
        };
        named.map_or_else(|| self.friendly_call(instruction, ty), Ok)
    }

    /// The function that reads a builtin variable: all of it, or the axis that it is given.
    pub(super) fn declare_query(&mut self, builtin: BuiltIn) -> Result<GlobalId> {
        let size = self.size_type();
        let ty = crate::source::builtins::variables::type_of(&mut self.module, builtin);
        let has_axes = self.module.types.lanes(ty) == Some(3);
        let query = Query::of_variable(builtin).filter(|_| self.is_opencl());
        let in_opencl = query.and_then(|query| opencl_name(Builtin::Query(query)));
        let axis = has_axes.then(|| Argument { is_unsigned: in_opencl.is_some(), ..self.word(0) });
        let name = self.mangle(in_opencl.unwrap_or(&format!("__spirv_BuiltIn{builtin:?}")), axis.as_slice())?;
        let signature = match has_axes {
            true => self.module.types.function(size, &[Type::I32], false),
            false => self.module.types.function(ty, &[], false),
        };
        Ok(self.declare(name, signature, Effects::None, None))
    }

    /// The value that the host gives a specialisation constant.
    pub(super) fn ask_host(&mut self, id: Id, default: Value) -> Result<Value> {
        let number =
            self.index.decoration_word(id, Decoration::SpecId)?.expect("only one with a number is specialisable");
        let arguments = [self.word(number), Argument::new(default)];
        self.call_builtin(Callee::new("__spirv_SpecConstant", self.type_of(default), Effects::None), &arguments)
    }
}
