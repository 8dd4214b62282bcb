//! Entry points, and the metadata that OpenCL's runtimes read of them and of the module.

use rspirv::dr::Operand;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, ExecutionMode, ExecutionModel, Op as Spirv, SourceLanguage};
use throughline_ir::edit::Origin;
use throughline_ir::{
    AttributeValue, Convention, Error, Global, GlobalId, GlobalKind, Linkage, Md, Result, Slot, Space, Str, Type, Value,
};

use super::binary::{Id, Instruction, damaged};
use super::{Reader, as_metadata};
use crate::source::{Phase, space};

#[derive(Clone, Copy)]
pub(super) struct Kernel {
    name: Str,
    /// The function that the entry point names, and the one that has its code.
    entry: Id,
    body: Id,
}

pub(super) fn shader_refusal() -> Error {
    Error::unsupported("the SPIR-V is a shader's, and only that of OpenCL kernels is supported as input")
}

impl<'a> Reader<'a> {
    pub(super) fn find_kernels(&mut self) -> Result<()> {
        let index = self.index;
        let named: FxHashSet<Id> = index.each(Spirv::EntryPoint).filter_map(|it| it.operands.get(1).copied()).collect();
        for stated in index.each(Spirv::EntryPoint) {
            stated.locate(self.add_kernel(stated, &named))?;
        }
        self.check_member_decorations()
    }

    /// LLVM lets nothing call a kernel. So a function that is called, or has two names, gets a kernel that calls it.
    fn add_kernel(&mut self, stated: Instruction<'a>, entries: &FxHashSet<Id>) -> Result<()> {
        let [model, entry] = stated.first()?;
        if model != ExecutionModel::Kernel as u32 {
            return Err(shader_refusal());
        }
        let name = self.string(stated, 2)?;
        let function = self.index.definition(entry)?;
        if function.op != Spirv::Function || !self.has_body(function) {
            return Err(damaged("an entry point is no function with a body"));
        } else if !self.functions.taken_names.insert(name) || self.module.strings[name].starts_with(b"llvm.") {
            return Err(damaged("two entry points have one name, or one has the name of an intrinsic"));
        }
        let is_free = |reader: &Self, id: Id| {
            !reader.functions.kernel_names.contains_key(&id) && !reader.functions.wrappers.contains_key(&id)
        };
        let mut body = entry;
        if is_free(self, entry) && !self.index.calls.contains_key(&entry) {
            body = self.only_callee(function, name)?.filter(|inner| !entries.contains(inner)).unwrap_or(entry);
            self.functions.kernel_names.insert(body, name);
            self.functions.wrappers.extend((body != entry).then_some((entry, body)));
        } else if self.functions.kernel_names.contains_key(&entry) || self.functions.wrappers.contains_key(&entry) {
            body = self.functions.wrappers.remove(&entry).unwrap_or(entry);
            self.functions.kernel_names.remove(&body);
            self.functions.kernels.iter_mut().filter(|it| it.entry == entry).for_each(|it| it.body = entry);
            body = entry;
        }
        self.functions.kernels.push(Kernel { name, entry, body });
        Ok(())
    }

    /// The translator puts a kernel's code into a function of the same name, which the entry point only calls.
    fn only_callee(&mut self, function: Instruction<'a>, name: Str) -> Result<Option<Id>> {
        let mut code = self.plain_code(function).skip_while(|next| next.op == Spirv::FunctionParameter);
        let first = [code.next(), code.next(), code.next(), code.next()];
        let [Some(_), Some(call), Some(end), Some(last)] = first else { return Ok(None) };
        if (call.op, end.op, last.op) != (Spirv::FunctionCall, Spirv::Return, Spirv::FunctionEnd) {
            return Ok(None);
        }
        let inner = self.index.definition(call.get(0)?)?;
        let passes_all = self.parameters(function).map(|param| param.id).eq(call.from(1).iter().copied());
        let is_same = inner.op == Spirv::Function && inner.from(1) == function.from(1) && self.has_body(inner);
        let own_name = match self.linkage(inner.id)? {
            Some((own, _)) => own,
            None => self.name_of(inner.id)?,
        };
        Ok((passes_all && is_same && own_name == name && self.index.calls.get(&inner.id) == Some(&1))
            .then_some(inner.id))
    }

    fn kernel_that_calls(&mut self, inner: GlobalId, name: Str) -> GlobalId {
        let Global { ty, attributes, .. } = self.module[inner];
        let mut kernel = Global::new(GlobalKind::Function, name, ty, Space::DEFAULT);
        kernel.convention = Convention::SPIR_KERNEL;
        kernel.attributes = attributes;
        let kernel = self.add_global(kernel);
        let arguments: Vec<Value> = (0..self.module.types.params(ty).len()).map(Value::param).collect();
        let mut edit = self.module.define_function(kernel);
        let mut build = edit.at_entry(Origin::Synthetic);
        build.call(inner, &arguments);
        build.ret(None);
        kernel
    }

    pub(super) fn describe_kernels(&mut self) -> Result<()> {
        let index = self.index;
        let mut modes = FxHashMap::<Id, Vec<Instruction>>::default();
        for mut mode in index.each(Spirv::ExecutionMode).chain(index.each(Spirv::ExecutionModeId)) {
            let [entry, _] = mode.locate(mode.first())?;
            mode.operands = mode.from(1);
            modes.entry(entry).or_default().push(mode);
        }
        let stated_types = self.stated_argument_types()?;
        let mut phases = [Vec::new(), Vec::new()];
        let mut may_contract = true;
        for Kernel { name, entry, body } in std::mem::take(&mut self.functions.kernels) {
            let mut kernel = self.function(body)?;
            if !self.functions.kernel_names.contains_key(&body) {
                kernel = self.kernel_that_calls(kernel, name);
            }
            let definition = index.definition(body)?;
            definition.locate(self.describe_arguments(kernel, definition, &stated_types))?;
            for &mode in modes.get(&entry).into_iter().flatten() {
                match ExecutionMode::from_u32(mode.operands[0]) {
                    Some(ExecutionMode::Initializer) => phases[0].push(kernel),
                    Some(ExecutionMode::Finalizer) => phases[1].push(kernel),
                    Some(ExecutionMode::ContractionOff) => may_contract = false,
                    kind => mode.locate(self.apply_mode(kernel, kind, mode))?,
                }
            }
        }
        self.list_phase(Phase::Start, &phases[0]);
        self.list_phase(Phase::End, &phases[1]);
        if may_contract {
            self.module.named_metadata_mut("opencl.enable.FP_CONTRACT");
        }
        Ok(())
    }

    fn apply_mode(&mut self, kernel: GlobalId, kind: Option<ExecutionMode>, mode: Instruction) -> Result<()> {
        use ExecutionMode::*;
        let mut elements = self.spelled_out(mode, kind.map(Operand::from))?;
        let name = match kind {
            Some(LocalSize | LocalSizeId) => "reqd_work_group_size",
            Some(LocalSizeHint | LocalSizeHintId) => "work_group_size_hint",
            Some(SubgroupSize) => "intel_reqd_sub_group_size",
            Some(VecTypeHint) => {
                let word = mode.get(1)?;
                let scalars = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];
                let scalar = *scalars.get(word as usize & 0xFFFF).ok_or_else(|| damaged("a hint has no known type"))?;
                let ty = if word >> 16 > 1 { self.module.types.vector(scalar, word >> 16) } else { scalar };
                elements.truncate(1);
                elements.extend([as_metadata(self.module.undef(ty)), self.module.md_i32(1)]);
                "vec_type_hint"
            }
            _ => {
                elements.insert(0, as_metadata(self.module[kernel].address));
                let node = self.module.metadata.tuple(&elements);
                self.module.named_metadata_mut("spirv.ExecutionMode").push(node);
                return Ok(());
            }
        };
        self.attach(kernel, name, &elements[1..]);
        Ok(())
    }

    pub(super) fn attach(&mut self, function: GlobalId, name: &str, elements: &[Md]) {
        let node = self.module.metadata.tuple(elements);
        self.module[function].attachments = self.module.with_attachment(self.module[function].attachments, name, node);
    }

    fn list_phase(&mut self, phase: Phase, kernels: &[GlobalId]) {
        const LAST_PRIORITY: u32 = 65535;
        let module = &mut self.module;
        if kernels.is_empty() || module.find_global(phase.list_name()).is_some() {
            return;
        }
        let entry = module.types.literal_struct(&[Type::I32, Type::PTR, Type::PTR], false);
        let ty = module.types.array(entry, kernels.len() as u64);
        let [priority, null] = [module.i32(LAST_PRIORITY), module.zero(Type::PTR)];
        let entries: Vec<Value> =
            kernels.iter().map(|&id| module.aggregate(entry, &[priority, module[id].address, null])).collect();
        let mut list = Global::new(GlobalKind::Variable, module.strings.add(phase.list_name()), ty, space::GLOBAL);
        list.linkage = Linkage::Appending;
        list.initializer = Some(module.aggregate(ty, &entries));
        module.add_global(list);
    }

    /// From strings such as `kernel_arg_type.blur.float*,int,`, by what comes before the types.
    fn stated_argument_types(&mut self) -> Result<FxHashMap<String, Vec<String>>> {
        let mut found = FxHashMap::default();
        // With debug info, nearly all are names.
        let may_be_one = |string: &Instruction| string.operands.starts_with(&[u32::from_le_bytes(*b"kern")]);
        for string in self.index.each(Spirv::String).filter(may_be_one) {
            let text = string.locate(string.string(0))?;
            let text = String::from_utf8_lossy(&text);
            let parts = text.strip_prefix("kernel_arg_type").and_then(|_| text.match_indices('.').nth(1));
            let Some((key, list)) = parts.map(|(dot, _)| (&text[..dot], &text[dot + 1..])) else { continue };
            // A template's arguments have commas too.
            let mut depth = 0i32;
            let is_separator = |character: char| {
                depth += i32::from(character == '<') - i32::from(character == '>');
                character == ',' && depth == 0
            };
            found.insert(key.to_owned(), list.split_terminator(is_separator).map(str::to_owned).collect());
        }
        Ok(found)
    }

    fn describe_arguments(
        &mut self,
        kernel: GlobalId,
        function: Instruction<'a>,
        stated: &FxHashMap<String, Vec<String>>,
    ) -> Result<()> {
        let names = ["addr_space", "access_qual", "type", "type_qual", "base_type", "name"];
        let stated =
            ["type", "type_qual"].map(|list| stated.get(&format!("kernel_arg_{list}.{}", self.module.name_of(kernel))));
        let mut lists = names.map(|_| Vec::new());
        for (position, param) in self.parameters(function).enumerate() {
            let ty = self.index.definition(param.ty)?;
            let attribute = |name| self.module.attribute(self.module[kernel].attributes, Slot::Param(position), name);
            let is_copied = matches!(attribute("byval"), Some(AttributeValue::Type(_)));
            let is_unsigned = attribute("zeroext").is_some();
            let qualifiers = [
                ("volatile", self.index.decoration(param.id, Decoration::Volatile).is_some()),
                ("restrict", attribute("noalias").is_some()),
                ("pipe", ty.op == Spirv::TypePipe),
            ];
            let qualifiers: Vec<&str> = qualifiers.into_iter().filter(|it| it.1).map(|it| it.0).collect();
            let (space, access) = match ty.op {
                Spirv::TypeImage | Spirv::TypePipe => (space::GLOBAL, self.handle_parameters(ty)?.1.last().copied()),
                Spirv::TypePointer | Spirv::TypeUntypedPointerKHR => (self.space(ty.get(0)?)?, None),
                _ => (space::PRIVATE, None),
            };
            let access = access.and_then(|access| ["read_only", "write_only", "read_write"].get(access as usize));
            let base = self.source_type(if is_copied { ty.get(1)? } else { param.ty }, 0)?;
            let base = if is_unsigned && ty.op == Spirv::TypeInt { format!("u{base}") } else { base };
            let [own_type, own_qualifiers] = stated.map(|list| list?.get(position).cloned());
            let texts = [
                access.copied().unwrap_or("none").to_owned(),
                own_type.unwrap_or_else(|| base.clone()),
                own_qualifiers.unwrap_or_else(|| qualifiers.join(" ")),
                base,
            ];
            lists[0].push(self.module.md_i32(space.0));
            lists[1..].iter_mut().zip(texts).for_each(|(list, text)| list.push(self.module.md_string(&text)));
            lists[5].push(Md::string(self.name_of(param.id)?));
        }
        names.iter().zip(&lists).for_each(|(name, list)| self.attach(kernel, &format!("kernel_arg_{name}"), list));
        Ok(())
    }

    /// A type as OpenCL C writes it. SPIR-V's integers have no sign.
    fn source_type(&mut self, id: Id, depth: usize) -> Result<String> {
        let definition = self.index.definition(id)?;
        Ok(match definition.op {
            Spirv::TypePointer if depth < 8 => self.source_type(definition.get(1)?, depth + 1)? + "*",
            Spirv::TypePointer | Spirv::TypeUntypedPointerKHR => "void*".to_owned(),
            Spirv::TypeArray | Spirv::TypeRuntimeArray | Spirv::TypeMatrix => "array".to_owned(),
            Spirv::TypeStruct | Spirv::TypeOpaque => {
                let ty = self.ty(id)?;
                let name = self.module.strings.text(self.module.types.name(ty));
                let is_tagged = name.starts_with("struct.") || name.starts_with("union.");
                if is_tagged { name.replacen('.', " ", 1) } else { name.into_owned() }
            }
            Spirv::TypeImage => format!("{}_t", self.image_name(definition)?),
            Spirv::TypePipe => "pipe".to_owned(),
            Spirv::TypeSampler => "sampler_t".to_owned(),
            Spirv::TypeQueue => "queue_t".to_owned(),
            Spirv::TypeDeviceEvent => "clk_event_t".to_owned(),
            _ => self.ty(id).map(|ty| self.number_name(ty, false))?,
        })
    }

    pub(super) fn describe_module(&mut self) -> Result<()> {
        let index = self.index;
        let mut pairs = Vec::new();
        for (name, op) in [("spirv.MemoryModel", Spirv::MemoryModel), ("spirv.Source", Spirv::Source)] {
            pairs.extend(index.first(op).map(|stated| Ok((name, stated.locate(stated.first::<2>())?))).transpose()?);
        }
        let [language, version] = pairs.get(1).map_or([SourceLanguage::Unknown as u32, 0], |source| source.1);
        pairs.push(("opencl.spir.version", if version <= 102_000 { [1, 2] } else { [2, 0] }));
        if language == SourceLanguage::OpenCL_C as u32 {
            pairs.push(("opencl.ocl.version", [version / 100_000, version / 1000 % 100]));
        }
        for (name, pair) in pairs {
            let node = self.numbers(pair);
            self.module.named_metadata_mut(name).push(node);
        }
        let extensions = index.each(Spirv::SourceExtension).map(|it| it.locate(self.string(it, 0)).map(Md::string));
        let extensions = extensions.collect::<Result<Vec<Md>>>()?;
        let extensions = self.module.metadata.tuple(&extensions);
        self.module.named_metadata_mut("opencl.used.extensions").push(extensions);
        if self.settings.restores_auxiliary_data {
            index.all(&index.extended).try_for_each(|it| it.locate(self.restore_auxiliary_data(it)))?;
        }
        Ok(())
    }

    /// `NonSemantic.AuxData` has the attributes of a function, and its metadata.
    fn restore_auxiliary_data(&mut self, instruction: Instruction<'a>) -> Result<()> {
        if self.index.set_of(instruction)? != super::index::Set::AuxiliaryData || instruction.get(1)? > 1 {
            return Ok(());
        }
        let [_, is_attribute, function, name] = instruction.first()?;
        let function = self.function(function)?;
        let name = self.text(name)?;
        let name = self.module.strings.text(name).into_owned();
        let mut values = Vec::new();
        for &id in instruction.from(4) {
            let is_text = self.index.definition(id)?.op == Spirv::String;
            values.push(if is_text { Md::string(self.text(id)?) } else { as_metadata(self.constant(id)?) });
        }
        if is_attribute == 0 && name != "dbg" {
            self.attach(function, &name, &values);
        } else if is_attribute == 1 {
            let (name, value) = match (values.first().and_then(|value| value.as_string()), name.split_once('(')) {
                (Some(text), _) => (&name[..], AttributeValue::Quoted(text)),
                (None, Some((name, rest))) => {
                    (name, AttributeValue::Arguments(self.module.strings.add(rest.trim_end_matches(')'))))
                }
                (None, None) if throughline_ir::attribute_names().any(|known| known == name) => {
                    (&name[..], AttributeValue::Flag)
                }
                (None, None) => (&name[..], AttributeValue::Quoted(Str::EMPTY)),
            };
            let list = self.module[function].attributes;
            self.module[function].attributes = self.module.with_attribute(list, Slot::Function, name, Some(value));
        }
        Ok(())
    }

    /// The text of an `OpString`.
    pub(super) fn text(&mut self, id: Id) -> Result<Str> {
        if let super::Entity::Node(known) = self.entities[id]
            && let Some(text) = known.as_string()
        {
            return Ok(text);
        }
        let definition = self.index.definition(id)?;
        if definition.op != Spirv::String {
            return Err(damaged(format!("%{id} is used as a string, and is none")));
        }
        let text = definition.locate(self.string(definition, 0))?;
        self.entities[id] = super::Entity::Node(Md::string(text));
        Ok(text)
    }
}
