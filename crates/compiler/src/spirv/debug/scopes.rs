//! Units, namespaces, functions, lexical blocks and inlined calls.

use smallvec::SmallVec;
use spirv::{Op, SourceLanguage};
use throughline_ir::Md;
use throughline_ir::metadata::dwarf::{self, subprogram_flag, tag};
use throughline_ir::metadata::{Field, Kind};

use super::{Debug, Describer, IN_PROGRESS, UNDESCRIBED, flags};
use crate::spirv::Id;

/// The version of the instruction sets.
const VERSION: u32 = 0x1_0000;

impl Describer<'_, '_> {
    /// Describes the units, with the enums, types and variables that they list.
    pub(super) fn units(&mut self) {
        let module = self.module;
        let metadata = self.metadata;
        self.functions.reserve(self.emitter.definitions.len());
        for &function in &self.emitter.definitions {
            self.functions.entry(module.subprogram(function)).or_insert(self.emitter.globals[function].id);
        }
        let units = module.named_metadata("llvm.dbg.cu");
        self.unit = self.compilation_unit(units.first().copied().unwrap_or_default());
        let first = self.unit;
        self.global_variables();
        for &unit in units {
            self.unit = self.compilation_unit(unit);
            for &ty in [Field::Enums, Field::RetainedTypes].into_iter().flat_map(|field| metadata.list(unit, field)) {
                self.ty(ty);
            }
            metadata.list(unit, Field::Globals).iter().for_each(|&variable| self.global_variable(variable, None));
        }
        self.unit = first;
    }

    fn compilation_unit(&mut self, unit: Md) -> Id {
        if self.known(unit) != 0 {
            return self.known(unit);
        }
        let dwarf_version =
            self.module.md_u64(self.module.module_flag("Dwarf Version")).map_or(4, |version| version as u32);
        let source = self.file(self.metadata.file_of(unit)).source;
        let operands =
            [self.literal(VERSION), self.literal(dwarf_version), source, self.literal(self.language(unit) as u32)];
        let id = self.add(Debug::CompilationUnit, &operands);
        self.remember(unit, id)
    }

    fn language(&self, unit: Md) -> SourceLanguage {
        let name = dwarf::LANGUAGES.name(self.metadata.uint(unit, Field::Language));
        match name.or(dwarf::LANGUAGE_NAMES.name(self.metadata.uint(unit, Field::SourceLanguageName))) {
            Some("HLSL") => SourceLanguage::HLSL,
            Some("GLSL") => SourceLanguage::GLSL,
            Some("OpenCL" | "OpenCL_C") => SourceLanguage::OpenCL_C,
            Some("OpenCL_CPP") => SourceLanguage::OpenCL_CPP,
            // gdb knows no other as C++, and only in C++ does it look for members and captures through `this`.
            Some("CPP_for_OpenCL" | "SYCL" | "HIP") if !self.emitter.is_shader => SourceLanguage::OpenCL_CPP,
            Some("CPP_for_OpenCL") => SourceLanguage::CPP_for_OpenCL,
            Some("SYCL") => SourceLanguage::SYCL,
            // Front ends give the language that theirs is built on.
            Some(name) if name.starts_with("C_plus_plus") && !self.emitter.is_shader => SourceLanguage::OpenCL_CPP,
            Some("C" | "C89" | "C99" | "C11" | "C17") if !self.emitter.is_shader => SourceLanguage::OpenCL_C,
            _ => SourceLanguage::Unknown,
        }
    }

    /// The scope that `node` is declared in.
    pub(super) fn parent(&mut self, node: Md) -> Id {
        self.scope(self.metadata.get(node, Field::Scope))
    }

    /// Any scope. The unit stands in for one that SPIR-V lacks, or that is still being described.
    #[inline]
    pub(super) fn scope(&mut self, scope: Md) -> Id {
        match self.metadata.kind(scope) {
            Some(kind @ (Kind::Subprogram | Kind::LexicalBlock))
                if !matches!(self.known(scope), 0 | IN_PROGRESS)
                    && (kind == Kind::LexicalBlock || self.is_scope(scope)) =>
            {
                self.known(scope)
            }
            _ => self.new_scope(scope),
        }
    }

    /// A subprogram that is only declared is no scope.
    #[inline]
    fn is_scope(&self, node: Md) -> bool {
        !self.metadata.is(node, Kind::Subprogram)
            || self.metadata.subprogram_flags(node) & subprogram_flag::DEFINITION != 0
            || self.functions.contains_key(&node)
    }

    /// Blocks nest without limit, so they are described from the outside in, without recursion.
    #[inline(never)]
    fn new_scope(&mut self, mut scope: Md) -> Id {
        let metadata = self.metadata;
        let mut inner = SmallVec::<[Md; 8]>::new();
        let nests =
            |kind: Kind| matches!(kind, Kind::LexicalBlock | Kind::LexicalBlockFile | Kind::Namespace | Kind::Module);
        while metadata.kind(scope).is_some_and(nests) && self.known(scope) == 0 {
            self.remember(scope, IN_PROGRESS);
            inner.push(scope);
            scope = metadata.get(scope, Field::Scope);
        }
        let is_class = matches!(metadata.uint(scope, Field::Tag), tag::CLASS | tag::STRUCTURE | tag::UNION);
        let mut id = match metadata.kind(scope) {
            _ if self.known(scope) == IN_PROGRESS => None,
            Some(Kind::Subprogram) if self.is_scope(scope) => self.subprogram(scope),
            Some(Kind::CompileUnit) => Some(self.compilation_unit(scope)),
            Some(Kind::CompositeType) if is_class => self.ty(scope),
            Some(kind) if nests(kind) => Some(self.known(scope)),
            _ => None,
        }
        .unwrap_or(self.unit);
        for &scope in inner.iter().rev() {
            if !metadata.is(scope, Kind::LexicalBlockFile) {
                let mut operands = self.with_position(&[], scope);
                operands.push(id);
                if !metadata.is(scope, Kind::LexicalBlock) {
                    operands.push(self.string_field(scope, Field::Name));
                }
                id = self.add(Debug::LexicalBlock, &operands);
            }
            self.remember(scope, id);
        }
        id
    }

    /// A function, or its declaration.
    pub(super) fn subprogram(&mut self, node: Md) -> Option<Id> {
        match self.known(node) {
            0 if self.metadata.is(node, Kind::Subprogram) => {}
            known => return Some(known).filter(|&known| known != 0 && known != IN_PROGRESS),
        }
        self.remember(node, IN_PROGRESS);
        let outer_unit = self.unit;
        if self.metadata.is(self.metadata.get(node, Field::Unit), Kind::CompileUnit) {
            self.unit = self.compilation_unit(self.metadata.get(node, Field::Unit));
        }
        let id = self.nested(|describer| Some(describer.new_subprogram(node)));
        self.unit = outer_unit;
        self.remember(node, id.unwrap_or(UNDESCRIBED));
        if let Some(id) = id.filter(|_| self.is_scope(node)) {
            self.template(node, id);
        }
        id
    }

    fn new_subprogram(&mut self, node: Md) -> Id {
        let metadata = self.metadata;
        let first = [self.string_field(node, Field::Name), self.function_type(metadata.get(node, Field::Type))];
        let mut operands = self.with_position(&first, node);
        let meanings = [
            (subprogram_flag::LOCAL_TO_UNIT, flags::LOCAL),
            (subprogram_flag::DEFINITION, flags::DEFINITION),
            (subprogram_flag::OPTIMIZED, flags::OPTIMIZED),
        ];
        let own_flags = meanings.iter().filter(|meaning| metadata.subprogram_flags(node) & meaning.0 != 0);
        let flags = own_flags.fold(self.flags(node), |all, meaning| all | meaning.1);
        operands.extend([self.parent(node), self.string_field(node, Field::LinkageName), self.literal(flags)]);
        if !self.is_scope(node) {
            return self.add(Debug::FunctionDeclaration, &operands);
        }
        operands.push(self.literal(metadata.uint(node, Field::ScopeLine) as u32));
        if !self.is_non_semantic {
            operands.push(self.functions.get(&node).copied().unwrap_or_else(|| self.none()));
        }
        let declaration = metadata.get(node, Field::Declaration);
        if !self.is_scope(declaration) {
            operands.extend(self.subprogram(declaration));
        }
        self.add(Debug::Function, &operands)
    }

    /// Says which function a shader starts in.
    pub(super) fn entry_point(&mut self, function: Id, subprogram: Md) {
        let unit = self.metadata.get(subprogram, Field::Unit);
        let strings = [Field::Producer, Field::Flags].map(|field| self.string_field(unit, field));
        let unit = self.scope(unit);
        self.add(Debug::EntryPoint, &[function, unit, strings[0], strings[1]]);
    }

    /// The call that code was inlined through, by the location of that call. 0 for null.
    #[inline]
    pub(super) fn inlined_at(&mut self, call: Md) -> Id {
        if call.is_null() { UNDESCRIBED } else { self.inlined_through(call) }
    }

    fn inlined_through(&mut self, mut call: Md) -> Id {
        let mut inner = SmallVec::<[Md; 8]>::new();
        while self.metadata.is(call, Kind::Location) && self.known(call) == 0 {
            self.remember(call, IN_PROGRESS);
            inner.push(call);
            call = self.metadata.get(call, Field::InlinedAt);
        }
        let mut id = Some(self.known(call))
            .filter(|&id| id != IN_PROGRESS && self.metadata.is(call, Kind::Location))
            .unwrap_or(UNDESCRIBED);
        for &call in inner.iter().rev() {
            let operands = [self.literal(self.metadata.uint(call, Field::Line) as u32), self.parent(call), id];
            id = self.add(Debug::InlinedAt, &operands[..if id == 0 { 2 } else { 3 }]);
            self.remember(call, id);
        }
        id
    }

    /// The number of an argument. See [`ARGUMENT_NUMBERS`](crate::spirv::writer::ARGUMENT_NUMBERS).
    pub(super) fn argument_number(&mut self, number: u32) -> u32 {
        if !self.is_non_semantic || number > crate::spirv::writer::ARGUMENT_NUMBERS {
            return self.literal(number);
        }
        if self.argument_numbers >> (number - 1) & 1 == 0 {
            self.argument_numbers |= 1 << (number - 1);
            let ty = self.emitter.writer.word_type();
            self.emitter.writer.globals.push(Op::Constant, &[ty, number, number]);
        }
        number
    }
}
