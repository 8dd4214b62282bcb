//! The operations that front ends write as calls of functions without a body.
//!
//! [`Builtin`] says what an operation means, and a table for each language says how it is spelled. Each target
//! matches on the enum with no wildcard, so a builtin cannot be missing from one of them unnoticed.

mod compiler_rt;
mod devicelib;
pub(crate) mod format;
mod hlsl;
mod instructions;
mod mangling;
mod meaning;
mod names;
mod opencl;
pub(super) mod runtime;
mod spirv;
mod table;
pub(crate) mod variables;

use throughline_ir::entity::SideTable;
use throughline_ir::{GlobalId, Module, Type};

pub(crate) use self::mangling::{MangledType, Scalar, Signature};
pub(crate) use self::meaning::*;
pub(crate) use self::names::{Conversion, Rounding, VectorAccess};
pub(crate) use self::opencl::opencl_name;
pub(crate) use self::spirv::{core_instruction, variable_named};
use self::table::Prototype;

/// A declared function that is a builtin.
#[derive(Clone)]
pub(crate) struct Declared {
    pub builtin: Builtin,
    /// Its name in the source, and what LLVM's types have lost.
    pub signature: Signature,
}

/// The builtin that each declared function of a module is.
pub(crate) struct Builtins(SideTable<GlobalId, Option<Box<Declared>>>);

impl Builtins {
    /// A function that no table has, or whose operands fit no builtin of its name, is the user's own.
    pub(super) fn of(module: &Module) -> Self {
        let mut all = SideTable::default();
        for &id in module.globals().iter().filter(|&&id| module[id].is_function() && !module[id].has_body()) {
            let signature = Signature::of(module, id);
            all[id] = find(module, id, &signature, false).map(|builtin| Box::new(Declared { builtin, signature }));
        }
        Self(all)
    }

    /// Declares a builtin that a pass wants to call.
    pub fn declare(&mut self, module: &mut Module, name: &str, result: Type, params: &[Type]) -> GlobalId {
        let ty = module.types.function(result, params, false);
        let id = module.declare_function(name, ty);
        self.adopt(module, id)
    }

    /// The same with exactly this type. Anything else of that name gets another, and keeps its meaning.
    pub fn declare_exactly(&mut self, module: &mut Module, name: &str, ty: Type) -> GlobalId {
        if let Some(other) = module.find_global(name).filter(|&id| module[id].ty != ty || module[id].has_body()) {
            let aside = module.strings.add(&format!("{name}.own"));
            module.rename(other, aside);
        }
        let id = module.declare_function(name, ty);
        self.adopt(module, id)
    }

    fn adopt(&mut self, module: &Module, id: GlobalId) -> GlobalId {
        let signature = Signature::of(module, id);
        if !module[id].has_body() {
            self.0[id] = find(module, id, &signature, false).map(|builtin| Box::new(Declared { builtin, signature }));
        }
        id
    }

    pub fn is_declared(&self, module: &Module, builtin: Builtin) -> bool {
        module.globals().iter().any(|&id| self.get(id).is_some_and(|declared| declared.builtin == builtin))
    }

    #[inline]
    pub fn get(&self, function: GlobalId) -> Option<&Declared> {
        self.0[function].as_deref()
    }
}

fn find(module: &Module, function: GlobalId, signature: &Signature, is_lenient: bool) -> Option<Builtin> {
    let prototype = Prototype { module, signature, params: module.types.params(module[function].ty), is_lenient };
    hlsl::find(prototype).or_else(|| spirv::find(prototype)).or_else(|| opencl::find(prototype))
}

/// Whether a function would be a builtin if it had other operands.
pub(crate) fn has_builtin_name(module: &Module, function: GlobalId) -> bool {
    find(module, function, &Signature::of(module, function), true).is_some()
}

/// Whether a name that no table has is still plainly that of a builtin, such as a vendor's.
pub(crate) fn has_builtin_prefix(name: &str) -> bool {
    let prefixes =
        ["__spirv_", "sub_group_", "work_group_", "async_work_group_", "intel_", "amd_", "arm_", "qcom_", "img_"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use throughline_ir::RmwOp;

    use super::*;

    fn builtin(declaration: &str) -> Option<Builtin> {
        let module = throughline_ir::read(format!("declare {declaration}").as_bytes()).unwrap();
        Builtins::of(&module).get(module.globals()[0]).map(|declared| declared.builtin)
    }

    #[test]
    fn operands_choose_among_the_builtins_of_one_name() {
        assert_eq!(builtin("i32 @_Z3minii(i32, i32)"), Some(Builtin::Library(Library::s_min)));
        assert_eq!(builtin("i32 @_Z3minjj(i32, i32)"), Some(Builtin::Library(Library::u_min)));
        assert_eq!(builtin("float @_Z3minff(float, float)"), Some(Builtin::Library(Library::fmin_common)));
        assert_eq!(
            builtin("i32 @_Z8atom_maxPU3AS1Vjj(ptr addrspace(1), i32)"),
            Some(Builtin::Atomic(Atomic::Update(RmwOp::UMax), Order::Relaxed))
        );
    }

    #[test]
    fn languages_agree_on_a_meaning() {
        for declaration in [
            "i64 @_Z12get_local_idj(i32)",
            "i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32)",
            "i32 @llvm.dx.thread.id.in.group(i32)",
        ] {
            assert_eq!(builtin(declaration), Some(Builtin::Query(Query::LocalId)), "{declaration}");
        }
        assert_eq!(builtin("float @__spirv_ocl_sin(float)"), builtin("float @_Z3sinf(float)"));
    }

    #[test]
    fn a_users_overload_is_no_builtin() {
        assert_eq!(builtin("i32 @_Z3sini(i32)"), None);
        assert_eq!(builtin("float @_Z3sinff(float, float)"), None);
        assert_eq!(builtin("float @step(float, float)"), None);
    }
}
