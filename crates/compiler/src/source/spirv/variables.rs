//! Variables outside of functions, and the names and linkage of all globals.

use rustc_hash::FxHashSet;
use spirv::{BuiltIn, Decoration, LinkageType, Op as Spirv};
use throughline_ir::{
    Constant, Error, Global, GlobalId, GlobalKind, Linkage, Module, Result, Str, Type, UnnamedAddr, Value,
};

use super::Reader;
use super::binary::{Id, Instruction, damaged};
use crate::source::builtins::variables;
use crate::source::space;

impl<'a> Reader<'a> {
    /// The name that other modules know an id by, if any does, and whether it is an import.
    pub(super) fn linkage(&mut self, id: Id) -> Result<Option<(Str, LinkageType)>> {
        let Some(stated) = self.index.decoration(id, Decoration::LinkageAttributes) else { return Ok(None) };
        let name = stated.locate(self.string(stated, 1))?;
        let kind =
            stated.operands.get(2 + self.module.strings[name].len() / 4).copied().and_then(LinkageType::from_u32);
        stated.locate(kind.map(|kind| Some((name, kind))).ok_or_else(|| damaged("a linkage is of no known kind")))
    }

    /// Adds a global. One that no other module can name gives way to it.
    pub(super) fn add_global(&mut self, global: Global) -> GlobalId {
        let name = global.name;
        let holder = self
            .module
            .global_named(name)
            .filter(|&id| !global.linkage.is_local() && self.module[id].linkage.is_local());
        holder.into_iter().for_each(|holder| self.module.rename(holder, Str::EMPTY));
        let id = self.module.add_global(global);
        holder.into_iter().for_each(|holder| self.module.rename(holder, name));
        id
    }

    /// What a variable holds, and the id of its first value.
    pub(super) fn variable_parts(&mut self, variable: Instruction<'a>) -> Result<(Type, Option<Id>)> {
        let (held, first) = match variable.op {
            Spirv::Variable => (self.pointee_id(variable.ty)?.ok_or_else(|| variable.misfit())?, variable.from(1)),
            _ => (variable.get(1)?, variable.from(2)),
        };
        Ok((self.value_type(held)?, first.first().copied()))
    }

    /// The constant that a variable of samplers holds.
    pub(super) fn sampler_in(&mut self, variable: Instruction<'a>) -> Result<Option<Instruction<'a>>> {
        if variable.op != Spirv::Variable || variable.get(0)? != spirv::StorageClass::UniformConstant as u32 {
            return Ok(None);
        }
        let first = self.variable_parts(variable)?.1.map(|first| self.index.definition(first)).transpose()?;
        Ok(first.filter(|first| first.op == Spirv::ConstantSampler))
    }

    pub(super) fn declare_variable(&mut self, variable: Instruction<'a>) -> Result<Value> {
        let id = variable.id;
        let pointer = self.ty(variable.ty)?;
        let space = self.module.types.space(pointer).ok_or_else(|| variable.misfit())?;
        let ty = if self.sampler_in(variable)?.is_some() { Type::I32 } else { self.variable_parts(variable)?.0 };
        let builtin = self.index.decoration_word(id, Decoration::BuiltIn)?;
        let (name, linkage) = match (builtin.map(BuiltIn::from_u32), self.linkage(id)?) {
            (Some(Some(builtin)), _) => {
                (self.module.strings.add(&format!("__spirv_BuiltIn{builtin:?}")), Linkage::External)
            }
            (Some(None), _) => return Err(Error::unsupported("this builtin variable is not supported")),
            (None, Some((name, LinkageType::LinkOnceODR))) => (name, Linkage::LinkOnceOdr),
            (None, Some((name, _))) => (name, Linkage::External),
            (None, None) => (self.name_of(id)?, Linkage::Internal),
        };
        // A module may declare one builtin twice.
        let same =
            self.module.global_named(name).filter(|&other| builtin.is_some() && self.module[other].space == space);
        if let Some(same) = same {
            return Ok(self.module[same].address);
        }
        let is_constant =
            builtin.is_some() || space == space::CONSTANT || self.index.decoration(id, Decoration::Constant).is_some();
        let mut global = Global::new(GlobalKind::Variable, name, ty, space);
        global.linkage = if self.module.strings[name].starts_with(b"llvm.") { Linkage::Appending } else { linkage };
        global.is_constant = is_constant;
        global.align = self.alignment(id)?;
        if is_constant && linkage.is_local() && self.module.types.member(ty, 0) == Some(Type::I8) {
            global.unnamed_addr = UnnamedAddr::Global;
        }
        let global = self.add_global(global);
        Ok(self.module[global].address)
    }

    /// It comes after all declarations, since first values may name each other.
    pub(super) fn initialize_variable(&mut self, variable: Instruction<'a>) -> Result<()> {
        let address = self.constant(variable.id)?;
        let id = self.module.as_global(address).ok_or_else(|| variable.misfit())?;
        let Global { ty, space, attachments, .. } = self.module[id];
        let is_declared = self.index.decoration(variable.id, Decoration::BuiltIn).is_some()
            || matches!(self.linkage(variable.id)?, Some((_, LinkageType::Import)));
        self.module[id].initializer = match (self.sampler_in(variable)?, self.variable_parts(variable)?.1) {
            (Some(sampler), _) => Some(self.sampler_flags(sampler)?),
            (None, Some(first)) => Some(self.constant(first)?),
            (None, None) if is_declared => None,
            (None, None) if space::is_global(space) => Some(self.module.zero(ty)),
            (None, None) => Some(self.module.undef(ty)),
        };
        if self.module[id].initializer.is_some_and(|first| self.type_of(first) != ty) {
            return Err(variable.misfit());
        }
        self.module[id].attachments = self.with_other_decorations(attachments, variable.id)?;
        Ok(())
    }

    /// Turns each load from a builtin variable into calls, and removes the variables that nothing else needs.
    pub(super) fn call_for_builtin_variables(&mut self) -> Result<()> {
        let builtins = variables::builtin_variables(&self.module);
        let mut callees = Vec::new();
        for id in self.module.globals().to_vec() {
            if let Some(&builtin) = builtins.get(&id) {
                callees.push((builtin, self.declare_query(builtin)?));
            }
        }
        let module = &mut self.module;
        let mut constants: Vec<Value> = module.globals().iter().filter_map(|&id| module[id].initializer).collect();
        for function in module.defined_functions().into_iter().filter(|_| !builtins.is_empty()) {
            let edit = &mut module.edit(function);
            variables::lower_loads(edit, &builtins, |build, builtin| {
                let callee = callees.iter().find(|callee| callee.0 == builtin)?.1;
                let ty = variables::type_of(build.edit.module, builtin);
                if build.edit.module.types.params(build.edit.module[callee].ty).is_empty() {
                    return Some(build.call(callee, &[]));
                }
                let lanes = [0, 1, 2].map(|axis| {
                    let axis = build.i32(axis);
                    build.call(callee, &[axis])
                });
                Some(build.compose(ty, &lanes))
            })?;
            for (inst, _) in edit.scan() {
                let operands = edit.operands(inst).iter().filter(|operand| operand.is_const());
                constants.extend(operands.filter(|&&operand| may_hold_variable(edit.module, operand)));
            }
        }
        let mut is_used = FxHashSet::default();
        while let Some(value) = constants.pop() {
            let unseen = value.as_const().filter(|_| is_used.insert(value));
            constants.extend(unseen.map_or(&[][..], |constant| module.constant_operands(constant)));
        }
        module.retain_globals("", |module, id| !builtins.contains_key(&id) || is_used.contains(&module[id].address));
        Ok(())
    }
}

fn may_hold_variable(module: &Module, value: Value) -> bool {
    match module.constant(value) {
        Some(Constant::Global(id)) => module[id].is_variable(),
        kind => matches!(kind, Some(Constant::Expr { .. } | Constant::Aggregate(_))),
    }
}
