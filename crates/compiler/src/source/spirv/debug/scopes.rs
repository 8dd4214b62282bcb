//! Files, units, functions, blocks and variables.

use spirv::{Op as Spirv, SourceLanguage};
use throughline_ir::metadata::dwarf::{LANGUAGES, op, subprogram_flag};
use throughline_ir::metadata::{Attachment, Field, Kind};
use throughline_ir::{Md, Result, Str};

use super::{Description, flags_of, number};
use crate::source::spirv::index::Set;
use crate::source::spirv::{Entity, Reader};

const FULL_DEBUG: u64 = 1;
const LINE_TABLES_ONLY: u64 = 2;
const IMPORTED_DECLARATION: u64 = 0x08;
const IMPORTED_MODULE: u64 = 0x3A;
const IS_LOCAL: u64 = 4;
const IS_DEFINITION: u64 = 8;
const IS_OPTIMIZED: u64 = 0x2000;

fn is_scope(kind: Kind) -> bool {
    kind.is_local_scope() || matches!(kind, Kind::CompositeType | Kind::Namespace)
}

impl<'a> Reader<'a> {
    pub(super) fn file_at(&mut self, path: Str) -> Md {
        *self.debug.files.entry(path).or_insert_with(|| {
            let text = self.module.strings[path].to_vec();
            let (directory, name) = text
                .iter()
                .rposition(|&byte| byte == b'/')
                .filter(|&at| at > 0)
                .map_or((&[][..], &text[..]), |at| (&text[..at], &text[at + 1..]));
            let [directory, name] = [directory, name].map(|part| Md::string(self.module.strings.intern(part)));
            self.module.metadata.build(Kind::File, false, &[(Field::Filename, name), (Field::Directory, directory)])
        })
    }

    pub(super) fn read_sources(&mut self, all: &[Description<'a>]) -> Result<()> {
        let mut texts: Vec<(Md, Vec<u8>)> = Vec::new();
        for &each in all {
            each.instruction.locate(self.read_source(each, &mut texts))?;
        }
        // LLVM 16 wants the text of all of a unit's files, or of none.
        if texts.iter().all(|entry| !entry.1.is_empty()) {
            for (file, text) in texts {
                let text = Md::string(self.module.strings.intern(&text));
                self.module.metadata.set(file, Field::Source, text);
            }
        }
        Ok(())
    }

    fn read_source(&mut self, each: Description, texts: &mut Vec<(Md, Vec<u8>)>) -> Result<()> {
        let text_at = match (each.number, each.set) {
            (number::SOURCE, Set::Debug200) if each.len() > 2 => 3,
            (number::SOURCE, _) => 1,
            (number::SOURCE_CONTINUED, _) => 0,
            _ => return Ok(()),
        };
        let text = self.string_field(each, text_at)?;
        let mut text = self.module.md_bytes(text).to_vec();
        if each.number == number::SOURCE {
            let path = self.string_field(each, 0)?.as_string().unwrap_or_default();
            let file = self.file_at(path);
            self.entities[each.instruction.id] = Entity::Node(file);
            // The translator has a checksum in place of the text, or in version 200 before it.
            let stated = if text_at == 3 { self.string_field(each, 2)? } else { Md::NULL };
            let digits = match text.strip_prefix(b"//__CSK_") {
                Some(rest) => rest.rsplit(|&byte| byte == b':').next().unwrap_or_default().to_vec(),
                None => self.module.md_bytes(stated).to_vec(),
            };
            text.truncate(if text.starts_with(b"//__CSK_") { 0 } else { text.len() });
            let kind =
                [32, 40, 64].iter().position(|&len| len == digits.len() && digits.iter().all(u8::is_ascii_hexdigit));
            if let Some(kind) = kind {
                let fields = [
                    (Field::ChecksumKind, self.int_field(kind as u64 + 1)),
                    (Field::Checksum, Md::string(self.module.strings.intern(&digits))),
                ];
                self.set_fields(file, &fields);
            }
            texts.push((file, Vec::new()));
        }
        texts.last_mut().into_iter().for_each(|last| last.1.append(&mut text));
        Ok(())
    }

    pub(super) fn add_unit(&mut self, unit: Md) {
        self.debug.units.push(unit);
        self.module.named_metadata_mut("llvm.dbg.cu").push(unit);
        self.add_flag(2, "Debug Info Version", 3);
    }

    fn add_flag(&mut self, behaviour: u32, name: &str, value: u32) {
        if self.module.module_flag(name).is_null() {
            let flag = [self.module.md_i32(behaviour), self.module.md_string(name), self.module.md_i32(value)];
            let flag = self.module.metadata.tuple(&flag);
            self.module.named_metadata_mut("llvm.module.flags").push(flag);
        }
    }

    fn describe_unit(&mut self, unit: Md, file: Md, language: u64, emission: u64) {
        let name = match SourceLanguage::from_u32(language as u32) {
            Some(SourceLanguage::OpenCL_C) => "DW_LANG_OpenCL",
            Some(SourceLanguage::OpenCL_CPP | SourceLanguage::CPP_for_OpenCL | SourceLanguage::SYCL) => {
                "DW_LANG_C_plus_plus_14"
            }
            _ => "DW_LANG_C99",
        };
        let is_named = !self.module.metadata.string(file, Field::Filename).is_empty();
        let unknown = self.module.strings.add("<unknown>");
        let fields = [
            (Field::File, if is_named { file } else { self.file_at(unknown) }),
            (Field::Language, self.int_field(LANGUAGES.number(name).expect("DWARF has these languages"))),
            (Field::EmissionKind, self.int_field(emission)),
        ];
        self.set_fields(unit, &fields);
    }

    /// The unit and the subprogram for a function that has only `OpLine`.
    pub(super) fn plain_subprogram(&mut self, name: Str, file: Md, line: u32) -> Md {
        if self.debug.units.is_empty() {
            let unit = self.module.metadata.build(Kind::CompileUnit, true, &[]);
            self.add_unit(unit);
            self.describe_unit(unit, file, SourceLanguage::OpenCL_C as u64, LINE_TABLES_ONLY);
        }
        let fields = [
            (Field::Name, Md::string(name)),
            (Field::Scope, file),
            (Field::File, file),
            (Field::Line, self.int_field(line.into())),
            (Field::Type, self.unknown_signature()),
            (Field::SpFlags, self.int_field(subprogram_flag::DEFINITION)),
            (Field::Unit, self.debug.units[0]),
        ];
        self.module.metadata.build(Kind::Subprogram, true, &fields)
    }

    fn unknown_signature(&mut self) -> Md {
        let types = self.module.metadata.tuple(&[]);
        self.module.metadata.build(Kind::SubroutineType, false, &[(Field::Types, types)])
    }

    /// The scope that an operand names. A unit is none.
    pub(super) fn parent(&self, owner: Description, position: usize) -> Result<Md> {
        self.node(owner, position, is_scope)
    }

    /// The unit that an operand names, or else the first.
    fn unit(&self, owner: Description, position: usize) -> Result<Md> {
        let named = self.node(owner, position, |kind| kind == Kind::CompileUnit)?.some();
        Ok(named.or(self.debug.units.first().copied()).unwrap_or_default())
    }

    pub(super) fn fill_scope(&mut self, each: Description<'a>, node: Md) -> Result<()> {
        match (each.number, self.module.metadata.kind(node)) {
            (number::UNIT, _) => {
                let file = self.node(each, 2, |kind| kind == Kind::File)?;
                self.describe_unit(node, file, self.number_operand(each, 3)?, FULL_DEBUG);
                self.add_flag(7, "Dwarf Version", (self.number_operand(each, 1)? as u32).clamp(2, 5));
                let producer = if each.set == Set::Debug200 { self.string_field(each, 4)? } else { self.producer()? };
                self.module.metadata.set(node, Field::Producer, producer);
            }
            (number::ENTRY_POINT, _) => {
                let fields = [(Field::Producer, self.string_field(each, 2)?)];
                self.set_fields(self.unit(each, 1)?, &fields);
            }
            (number::FUNCTION | number::DECLARATION, _) => self.fill_subprogram(each, node)?,
            (number::DEFINITION, _) => self.define_subprogram(each)?,
            (number::BLOCK | number::DISCRIMINATOR, Some(kind @ (Kind::LexicalBlock | Kind::LexicalBlockFile))) => {
                let parent = self.node(each, each.len() - 1, Kind::is_local_scope)?;
                self.set_place(node, each, 0)?;
                let more = match kind {
                    Kind::LexicalBlock => {
                        (Field::Column, self.number_operand(each, 2).map(|it| self.int_field(it & 0xFFFF))?)
                    }
                    _ => (Field::Discriminator, self.number_field(each, 1)?),
                };
                self.set_fields(node, &[(Field::Scope, parent), more]);
                self.debug.owners.extend(self.debug.owners.get(&parent).copied().map(|owner| (node, owner)));
            }
            (number::BLOCK, _) => {
                let fields = [(Field::Scope, self.parent(each, 3)?), (Field::Name, self.string_field(each, 4)?)];
                self.set_fields(node, &fields);
            }
            (number::MODULE, _) => {
                let fields = [(Field::Scope, self.parent(each, 3)?), (Field::Name, self.string_field(each, 0)?)];
                self.set_fields(node, &fields);
            }
            (number::INLINED_AT, _) => {
                let has_column = each.set == Set::Debug200 && self.described(each, 1)?.is_none();
                let scope = 1 + usize::from(has_column);
                let fields = [
                    (Field::Line, self.number_field(each, 0)?),
                    (Field::Column, if has_column { self.number_field(each, 1)? } else { Md::NULL }),
                    (Field::Scope, self.node(each, scope, Kind::is_local_scope)?),
                    (Field::InlinedAt, self.node(each, scope + 1, |kind| kind == Kind::Location)?),
                ];
                self.set_fields(node, &fields);
            }
            _ => {}
        }
        Ok(())
    }

    fn producer(&mut self) -> Result<Md> {
        // Only the first unit gets it, so that the search is made once.
        for step in self.index.each(Spirv::ModuleProcessed).take(if self.debug.units.len() == 1 { 64 } else { 0 }) {
            if let Some(name) = step.string(0)?.strip_prefix(b"Debug info producer: ") {
                return Ok(Md::string(self.module.strings.intern(name)));
            }
        }
        Ok(Md::NULL)
    }

    /// `DebugFunctionDefinition`
    pub(super) fn define_subprogram(&mut self, each: Description) -> Result<()> {
        let node = self.node(each, 0, |kind| kind == Kind::Subprogram)?;
        self.debug.subprograms.extend(each.operand(1).zip(node.some()));
        Ok(())
    }

    fn fill_subprogram(&mut self, each: Description<'a>, node: Md) -> Result<()> {
        self.set_place(node, each, 2)?;
        let is_defined = each.number == number::FUNCTION;
        let bits = self.number_operand(each, 7)?;
        let own_flags = [
            (bits & IS_LOCAL != 0, subprogram_flag::LOCAL_TO_UNIT),
            (is_defined, subprogram_flag::DEFINITION),
            (bits & IS_OPTIMIZED != 0, subprogram_flag::OPTIMIZED),
        ];
        let signature = self.node(each, 1, |kind| kind == Kind::SubroutineType)?.some();
        let fields = [
            (Field::Type, signature.unwrap_or_else(|| self.unknown_signature())),
            (Field::Scope, self.parent(each, 5)?.some().unwrap_or(self.module.metadata.get(node, Field::File))),
            (Field::LinkageName, self.string_field(each, 6)?),
            (Field::Flags, self.int_field(flags_of(bits & !0x10))),
            (Field::SpFlags, self.module.metadata.int(own_flags.iter().filter(|it| it.0).map(|it| it.1).sum::<u64>())),
        ];
        self.set_fields(node, &fields);
        if !is_defined {
            return Ok(());
        }
        let fields = [(Field::ScopeLine, self.number_field(each, 8)?), (Field::Unit, self.unit(each, 5)?)];
        self.set_fields(node, &fields);
        self.debug.owners.insert(node, node);
        // Tools differ on which of the last operands are there.
        for (position, &id) in each.instruction.operands.iter().enumerate().skip(9) {
            if self.index.definition(id)?.op == Spirv::Function {
                self.debug.subprograms.insert(id, node);
            } else if self.described(each, position)?.is_some_and(|it| it.number == number::DECLARATION) {
                let declaration = self.node(each, position, |_| true)?;
                self.module.metadata.set(node, Field::Declaration, declaration);
            }
        }
        // LLVM wants a declaration for each method that is defined.
        let metadata = &mut self.module.metadata;
        let is_method = metadata.kind(metadata.get(node, Field::Scope)) == Some(Kind::CompositeType);
        if is_method && metadata.get(node, Field::Declaration).is_null() {
            let shared =
                [Field::Name, Field::LinkageName, Field::Scope, Field::File, Field::Line, Field::Type, Field::Flags];
            let declaration =
                metadata.build(Kind::Subprogram, false, &shared.map(|field| (field, metadata.get(node, field))));
            metadata.set(node, Field::Declaration, declaration);
        }
        Ok(())
    }

    pub(super) fn fill_variable(&mut self, each: Description<'a>, node: Md) -> Result<()> {
        if each.number == number::IMPORT {
            return self.fill_import(each, node);
        } else if !matches!(each.number, number::LOCAL_VARIABLE | number::GLOBAL_VARIABLE) {
            return Ok(());
        }
        self.set_place(node, each, 2)?;
        let ty = self.node(each, 1, |kind| kind.is_type() && kind != Kind::SubroutineType)?;
        let scope = self.parent(each, 5)?;
        self.set_fields(node, &[(Field::Type, ty), (Field::Scope, scope)]);
        if each.number == number::GLOBAL_VARIABLE {
            return if ty.is_null() { Ok(()) } else { self.bind_global_variable(each, node, scope) };
        }
        let flags = flags_of(self.number_operand(each, 6)? & 0x120);
        let argument = u16::try_from(self.number_operand(each, 7)?).unwrap_or_default();
        let fields = [(Field::Flags, self.int_field(flags)), (Field::Arg, self.int_field(argument.into()))];
        self.set_fields(node, &fields);
        self.debug.lists.extend(self.debug.owners.get(&scope).map(|&owner| (owner, Field::RetainedNodes, node)));
        Ok(())
    }

    fn bind_global_variable(&mut self, each: Description<'a>, node: Md, scope: Md) -> Result<()> {
        let bits = self.number_operand(each, 8)?;
        let unit = self.unit(each, 5)?;
        let fields = [
            (Field::Scope, scope.some().unwrap_or(unit)),
            (Field::LinkageName, self.string_field(each, 6)?),
            (Field::IsLocal, self.module.metadata.int(bits & IS_LOCAL != 0)),
            (Field::IsDefinition, self.module.metadata.int(bits & IS_DEFINITION != 0)),
        ];
        self.set_fields(node, &fields);
        let place = each.operand(7).and_then(|id| match self.known(id) {
            Entity::Value(value) => Some(value),
            _ => None,
        });
        let number = place.and_then(|value| self.module.as_bits(value)).and_then(|bits| u64::try_from(bits).ok());
        let steps = number.map_or(Vec::new(), |bits| vec![op::CONSTU, bits, op::STACK_VALUE]);
        let expression = self.node(each, 7, |kind| kind == Kind::Expression)?.some();
        let fields =
            [(Field::Var, node), (Field::Expr, expression.unwrap_or_else(|| self.module.metadata.expression(&steps)))];
        let binding = self.module.metadata.build(Kind::GlobalVariableExpression, false, &fields);
        self.debug.lists.push((unit, Field::Globals, binding));
        if let Some(global) =
            place.and_then(|value| self.module.as_global(value)).filter(|&id| self.module[id].is_variable())
        {
            let mut attached = self.module.metadata.attachments[self.module[global].attachments].to_vec();
            attached.truncate(8);
            attached.push(Attachment { kind: self.module.strings.add("dbg"), node: binding });
            self.module[global].attachments = self.module.metadata.attachments.intern(&attached);
        }
        Ok(())
    }

    /// The translator has one more operand before the source, so they are counted from the end.
    fn fill_import(&mut self, each: Description<'a>, node: Md) -> Result<()> {
        let Some(source) = each.len().checked_sub(5).filter(|&source| source > 1) else { return Ok(()) };
        let entity =
            self.node(each, source + 1, |kind| is_scope(kind) || kind.is_type() || kind == Kind::GlobalVariable)?;
        let scope = self.parent(each, source + 4)?;
        let unit = self.unit(each, source + 4)?;
        let tag = if self.number_operand(each, 1)? == 0 { IMPORTED_MODULE } else { IMPORTED_DECLARATION };
        let file = self.node(each, source, |kind| kind == Kind::File)?;
        let fields = [
            (Field::Tag, self.int_field(tag)),
            (Field::Name, self.string_field(each, 0)?),
            (Field::Entity, entity),
            (Field::File, file),
            (Field::Line, if file.is_null() { Md::NULL } else { self.number_field(each, source + 2)? }),
            (Field::Scope, scope.some().unwrap_or(unit)),
        ];
        self.set_fields(node, &fields);
        // Versions of LLVM disagree on where one inside a function is listed.
        if !entity.is_null() && !self.module.metadata.kind(scope).is_some_and(Kind::is_local_scope) {
            self.debug.lists.push((unit, Field::Imports, node));
        }
        Ok(())
    }
}
