//! The headers of functions, and calls of them.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{FunctionControl, LinkageType, Op as Spirv};
use throughline_ir::{
    AttributeList, AttributeValue, CallInfo, CallSite, Convention, Global, GlobalId, GlobalKind, Linkage, List, Op,
    Result, Slot, Space, Str, TailKind, Type, Value,
};

use super::binary::{Id, Instruction, damaged};
use super::code::Values;
use super::kernels::Kernel;
use super::{Reader, Spelling};

#[derive(Default)]
pub(super) struct Functions {
    pub kernels: Vec<Kernel>,
    /// The functions that are kernels themselves, with their names.
    pub kernel_names: FxHashMap<Id, Str>,
    /// The entry points that only call the function that has taken their place, which they stand for.
    pub wrappers: FxHashMap<Id, Id>,
    /// The functions that must give their name up to a kernel.
    pub taken_names: FxHashSet<Str>,
    sites: FxHashMap<GlobalId, CallSite>,
    /// The attributes that each mask of controls stands for.
    controls: FxHashMap<FunctionControl, AttributeList>,
}

impl<'a> Reader<'a> {
    /// A function's instructions after its first, without lines and debug info.
    pub(super) fn plain_code(&self, function: Instruction<'a>) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let index = self.index;
        index.after(function).filter(move |&next| match next.op {
            Spirv::ExtInst => matches!(index.set_of(next), Ok(super::index::Set::Library) | Err(_)),
            op => !matches!(op, Spirv::Line | Spirv::NoLine | Spirv::Nop),
        })
    }

    pub(super) fn parameters(&self, function: Instruction<'a>) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        self.plain_code(function).take_while(|next| next.op == Spirv::FunctionParameter)
    }

    pub(super) fn has_body(&self, function: Instruction<'a>) -> bool {
        self.plain_code(function)
            .find(|next| next.op != Spirv::FunctionParameter)
            .is_some_and(|next| next.op != Spirv::FunctionEnd)
    }

    pub(super) fn with_flags(&mut self, list: AttributeList, names: &[&str]) -> AttributeList {
        let add =
            |list, name: &&str| self.module.with_attribute(list, Slot::Function, name, Some(AttributeValue::Flag));
        names.iter().fold(list, add)
    }

    pub(super) fn declare_function(&mut self, function: Instruction<'a>) -> Result<Value> {
        if let Some(&inner) = self.functions.wrappers.get(&function.id) {
            return self.constant(inner);
        }
        let [control, signature] = function.first()?;
        let signature = self.ty(signature)?;
        if !matches!(self.module.types[signature], throughline_ir::TypeKind::Function { .. }) {
            return Err(function.misfit());
        }
        let kernel_name = self.functions.kernel_names.get(&function.id).copied();
        let (name, linkage) = match (kernel_name, self.linkage(function.id)?) {
            (Some(name), _) => (name, Linkage::External),
            (None, linkage) if !self.has_body(function) => {
                (linkage.map_or_else(|| self.name_of(function.id), |it| Ok(it.0))?, Linkage::External)
            }
            (None, Some((name, _))) if self.functions.taken_names.contains(&name) => (name, Linkage::Internal),
            (None, Some((name, LinkageType::LinkOnceODR))) => (name, Linkage::LinkOnceOdr),
            (None, Some((name, _))) => (name, Linkage::External),
            (None, None) => (self.name_of(function.id)?, Linkage::Internal),
        };
        let mut global = Global::new(GlobalKind::Function, name, signature, Space::DEFAULT);
        global.linkage = linkage;
        if !self.module.strings[name].starts_with(b"llvm.") {
            global.convention = if kernel_name.is_some() { Convention::SPIR_KERNEL } else { Convention::SPIR_FUNC };
            global.attributes = self.function_attributes(function, FunctionControl::from_bits_retain(control))?;
        }
        let id = self.add_global(global);
        Ok(self.module[id].address)
    }

    /// `Pure` and `Const` are left out, since tools disagree on which is which. Any function may wait at a barrier.
    fn function_attributes(&mut self, function: Instruction<'a>, control: FunctionControl) -> Result<AttributeList> {
        let flags: &[&str] = match control {
            _ if control.contains(FunctionControl::OPT_NONE_EXT) => &["convergent", "noinline", "nounwind", "optnone"],
            _ if control.contains(FunctionControl::DONT_INLINE) => &["convergent", "noinline", "nounwind"],
            _ if control.contains(FunctionControl::INLINE) => &["alwaysinline", "convergent", "nounwind"],
            _ => &["convergent", "nounwind"],
        };
        let known = self.functions.controls.get(&control).copied();
        let list = known.unwrap_or_else(|| self.with_flags(AttributeList::EMPTY, flags));
        self.functions.controls.insert(control, list);
        let mut list = self.parameter_attributes(list, Slot::Result, function.id, function.ty)?;
        for (position, param) in self.parameters(function).enumerate() {
            if position >= 1 << 10 {
                return param.locate(Err(throughline_ir::Error::limit("a function has more than 1024 parameters")));
            }
            list = param.locate(self.parameter_attributes(list, Slot::Param(position), param.id, param.ty))?;
        }
        Ok(list)
    }

    /// The global that a function has become.
    pub(super) fn function(&mut self, id: Id) -> Result<GlobalId> {
        let address = (self.index.definition(id)?.op == Spirv::Function).then(|| self.constant(id)).transpose()?;
        address
            .and_then(|address| self.module.as_global(address))
            .ok_or_else(|| damaged(format!("%{id} is no function")))
    }

    fn call_site(&mut self, signature: Type, convention: Convention, attributes: AttributeList) -> CallSite {
        let info = CallInfo { signature, convention, tail: TailKind::None, attributes, bundles: List::EMPTY };
        self.module.call_sites.intern(info)
    }

    /// Calls a function by name. The call repeats how the arguments are passed.
    pub(super) fn call(&mut self, callee: GlobalId, arguments: &[Value]) -> Result<Value> {
        let Global { ty, convention, attributes, address, .. } = self.module[callee];
        let site = match self.functions.sites.get(&callee) {
            Some(&site) => site,
            None => {
                let mut sets = self.module.attribute_lists[attributes].to_vec();
                sets.iter_mut().take(1).for_each(|of_function| *of_function = List::EMPTY);
                let attributes = self.module.attribute_list(&sets);
                let site = self.call_site(ty, convention, attributes);
                *self.functions.sites.entry(callee).or_insert(site)
            }
        };
        self.call_at(site, address, arguments)
    }

    fn call_at(&mut self, site: CallSite, callee: Value, arguments: &[Value]) -> Result<Value> {
        let result = self.module.types.result(self.module.call_sites[site].signature);
        let operands: Values = [callee].into_iter().chain(arguments.iter().copied()).collect();
        self.emit(Op::Call { site, bundled: 0 }, result, &operands)
    }

    /// `OpFunctionCall`, or a call of a pointer or of assembly.
    pub(super) fn call_instruction(&mut self, instruction: Instruction<'a>, result: Type) -> Result<Value> {
        let mut arguments = self.values(instruction.from(1))?;
        if instruction.op == Spirv::FunctionCall {
            let callee = self.function(instruction.get(0)?)?;
            // LLVM's back end passes a pointer as it is where the function takes one of another space.
            for position in 0..arguments.len().min(self.module.types.params(self.module[callee].ty).len()) {
                let wanted = self.module.types.params(self.module[callee].ty)[position];
                arguments[position] = self.fit_pointer(arguments[position], wanted)?;
            }
            return self.call(callee, &arguments);
        }
        let params: smallvec::SmallVec<[Type; 8]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let signature = self.module.types.function(result, &params, false);
        let convention =
            if instruction.op == Spirv::AsmCallINTEL { Convention::default() } else { Convention::SPIR_FUNC };
        let site = self.call_site(signature, convention, AttributeList::EMPTY);
        let callee = self.value(instruction.get(0)?)?;
        let callee = self.fit_pointer(callee, Type::PTR)?;
        self.call_at(site, callee, &arguments)
    }

    /// Calls one of LLVM's own functions.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        overloads: &[Type],
        result: Type,
        arguments: &[Value],
    ) -> Result<Value> {
        let params: smallvec::SmallVec<[Type; 4]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let signature = self.module.types.function(result, &params, false);
        let callee = self.module.declare_intrinsic(name, overloads, signature);
        self.call(callee, arguments)
    }

    /// Whether a `float` quotient or root says how far OpenCL lets it be off. A consumer's build option may ask for more.
    pub(super) fn states_error_bounds(&self) -> bool {
        self.settings.spelling == Spelling::Own
    }
}
