//! What stands at the top level of a module: its header, variables, aliases and function headers.

use smallvec::SmallVec;

use super::lexer::{Name, Token};
use super::{Key, Named, Parser};
use crate::*;

impl Parser<'_> {
    pub(super) fn top_level_entity(&mut self) -> Result<()> {
        match self.token {
            Token::Metadata(name) => self.metadata_definition(name),
            Token::Local(name) => self.type_definition(name),
            Token::Global(name) => self.variable_or_alias(name),
            Token::Comdat(name) => self.comdat_definition(name),
            Token::Word("define" | "declare") => self.function(),
            Token::Word("attributes") => {
                self.advance();
                self.attribute_group()
            }
            Token::Word("source_filename" | "target" | "module") => self.header_line(),
            // The order of use lists, and the summaries for ThinLTO, mean nothing to the code.
            Token::Word("uselistorder" | "uselistorder_bb") | Token::Punctuation(b'^') => {
                self.skip_line();
                Ok(())
            }
            _ => Err(self.expected("a function, a global, a type or metadata")),
        }
    }

    pub(super) fn skip_line(&mut self) {
        while self.advance() != Token::End && !self.lexer.is_on_new_line() {}
    }

    fn header_line(&mut self) -> Result<()> {
        let first = self.advance();
        if first == Token::Word("module") {
            self.expect_word("asm")?;
            let line = self.string()?;
            let all = [&self.module.strings[self.module.module_asm], &self.module.strings[line], b"\n"].concat();
            self.module.module_asm = self.module.strings.intern(&all);
            return Ok(());
        }
        let is_target = first == Token::Word("target");
        let is_triple = is_target && self.eat_word("triple");
        if is_target && !is_triple {
            self.expect_word("datalayout")?;
        }
        self.expect(b'=')?;
        let start = self.lexer.start;
        let text = self.string()?;
        if is_triple {
            self.module.triple = text;
        } else if is_target {
            self.module.layout = DataLayout::parse(&self.module.strings.text(text))
                .map_err(|item| self.error_from(start, format!("`{item}` makes no sense in a data layout")))?;
        } else {
            self.module.source_filename = text;
        }
        Ok(())
    }

    fn comdat_name(&mut self, name: Name) -> Str {
        self.advance();
        match name {
            Name::Text(raw) => self.intern(raw),
            Name::Number(number) => self.module.strings.add(&number.to_string()),
        }
    }

    fn comdat_definition(&mut self, name: Name) -> Result<()> {
        let name = self.comdat_name(name);
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let kind = self.keyword(|word| ComdatKind::from_name(&word.replace("noduplicates", "nodeduplicate")));
        self.module.comdats.push((name, kind.ok_or_else(|| self.expected("a kind of comdat"))?));
        Ok(())
    }

    /// The words that may start any global. Returns whether a linkage was among them.
    fn linkage_and_visibility(&mut self, global: &mut Global) -> bool {
        let linkage = self.keyword(Linkage::from_name);
        global.linkage = linkage.unwrap_or(Linkage::External);
        global.dso_local = self.eat_word("dso_local");
        self.eat_word("dso_preemptable");
        global.visibility = self.keyword(Visibility::from_name).unwrap_or(Visibility::Default);
        global.dll_storage = self.keyword(DllStorage::from_name).unwrap_or(DllStorage::None);
        linkage.is_some()
    }

    fn variable_or_alias(&mut self, name: Name) -> Result<()> {
        let span = self.span();
        let key = self.key(name);
        self.advance();
        self.expect(b'=')?;
        let mut global = Global::new(GlobalKind::Variable, key.text(), Type::VOID, Space::DEFAULT);
        let has_linkage = self.linkage_and_visibility(&mut global);
        if self.eat_word("thread_local") {
            let model =
                |parser: &mut Self| parser.keyword(ThreadLocal::from_name).ok_or_else(|| parser.expected("a model"));
            global.thread_local = if self.is_at(b'(') { self.in_brackets(model)? } else { ThreadLocal::GeneralDynamic };
        }
        global.unnamed_addr = self.keyword(UnnamedAddr::from_name).unwrap_or(UnnamedAddr::None);
        global.space = self.address_space()?.unwrap_or(Space::DEFAULT);
        global.externally_initialized = self.eat_word("externally_initialized");
        match self.token {
            Token::Word("global") => {}
            Token::Word("constant") => global.is_constant = true,
            Token::Word("alias") => global.kind = GlobalKind::Alias,
            Token::Word("ifunc") => global.kind = GlobalKind::IFunc,
            _ => return Err(self.expected("`global`, `constant` or `alias`")),
        }
        self.advance();
        global.ty = self.ty()?;
        if !global.is_variable() {
            self.expect(b',')?;
            let is_expression =
                matches!(self.token, Token::Word(word) if super::instructions::starts_instruction(word));
            let target = if is_expression { self.constant_expression()? } else { self.typed_constant()? };
            global.space = self.module.types.space(self.type_of(target)).unwrap_or(Space::DEFAULT);
            global.initializer = Some(target);
        } else if !(has_linkage && matches!(global.linkage, Linkage::External | Linkage::ExternWeak)) {
            global.initializer = Some(self.constant(global.ty)?);
        }

        let mut attachments = SmallVec::new();
        while self.eat(b',') {
            if !self.global_property(&mut global)? && !self.attachment(&mut attachments)? {
                return Err(self.expected("`align`, `section`, `comdat` or metadata"));
            }
        }
        global.attachments = self.module.metadata.attachments.intern(&attachments);
        if !self.lexer.is_on_new_line() {
            let set = self.function_attributes()?;
            global.attributes = self.module.attribute_list(&[set]);
        }
        self.define_global(key, span, global).map(drop)
    }

    /// Reads one of the properties that end a global, if one comes next.
    fn global_property(&mut self, global: &mut Global) -> Result<bool> {
        let Token::Word(word) = self.token else { return Ok(false) };
        match word {
            "align" => global.align = self.alignment()?,
            "section" | "partition" | "gc" => {
                self.advance();
                *match word {
                    "section" => &mut global.section,
                    "partition" => &mut global.partition,
                    _ => &mut global.gc,
                } = self.string()?;
            }
            "prefix" | "prologue" | "personality" => {
                self.advance();
                *match word {
                    "prefix" => &mut global.prefix,
                    "prologue" => &mut global.prologue,
                    _ => &mut global.personality,
                } = Some(self.typed_constant()?);
            }
            "comdat" => {
                self.advance();
                global.comdat = global.name;
                if self.is_at(b'(') {
                    global.comdat = self.in_brackets(|parser| match parser.token {
                        Token::Comdat(name) => Ok(parser.comdat_name(name)),
                        _ => Err(parser.expected("a comdat such as `$name`")),
                    })?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// `align N`
    pub(super) fn alignment(&mut self) -> Result<Align> {
        let start = self.lexer.start;
        self.expect_word("align")?;
        match self.number::<u64>()? {
            bytes if bytes == 0 || Align::new(bytes).bytes() == Some(bytes) => Ok(Align::new(bytes)),
            _ => Err(self.error_from(start, "an alignment must be a power of two, up to 2^32")),
        }
    }

    fn define_global(&mut self, key: Key, span: std::ops::Range<usize>, global: Global) -> Result<GlobalId> {
        let key = if key == Key::Text(Str::EMPTY) { Key::Number(self.next_global) } else { key };
        if let Key::Number(number) = key {
            self.next_global = number.saturating_add(1);
        }
        let pointer = self.module.pointer_to(global.ty, global.space);
        let id = match self.globals.get(&key) {
            None => self.module.reserve_global(pointer),
            Some(Named { undefined_at: None, .. }) => return Err(self.redefined(span)),
            Some(&Named { item, undefined_at: Some(ref used_at) }) => {
                let used_as = self.type_of(self.module[item].address);
                if used_as != pointer {
                    return Err(self.mismatch(0, pointer, used_as).with_span(used_at.clone()));
                }
                item
            }
        };
        self.globals.insert(key, Named { item: id, undefined_at: None });
        self.module.define_global(id, global);
        Ok(id)
    }

    pub(super) fn declare_called_intrinsics(&mut self) {
        for (key, signature) in std::mem::take(&mut self.called_intrinsics) {
            if self.globals.get(&key).is_some_and(|named| named.undefined_at.is_some()) {
                let global = Global::new(GlobalKind::Function, key.text(), signature, self.module.layout.program_space);
                // If this fails, the intrinsic is still undefined, and is reported as that.
                let _ = self.define_global(key, 0..0, global);
            }
        }
    }

    pub(super) fn convention(&mut self) -> Result<Convention> {
        if self.eat_word("cc") {
            return self.number().map(Convention);
        }
        let named = |word: &str| Convention::WORDS.iter().find(|entry| entry.1 == word).map(|entry| entry.0);
        let number = self.keyword(|word| named(word).or_else(|| word.strip_prefix("cc")?.parse().ok()));
        Ok(number.map_or(Convention::default(), Convention))
    }

    fn function(&mut self) -> Result<()> {
        let has_body = self.advance() == Token::Word("define");
        let mut attachments = SmallVec::new();
        while !has_body && self.attachment(&mut attachments)? {}
        let mut global = Global::new(GlobalKind::Function, Str::EMPTY, Type::VOID, Space::DEFAULT);
        self.linkage_and_visibility(&mut global);
        global.convention = self.convention()?;
        let mut sets = SmallVec::<[AttributeSet; 16]>::from_slice(&[AttributeSet::EMPTY, self.result_attributes()?]);
        let result = self.ty()?;
        let Token::Global(name) = self.token else { return Err(self.expected("the function's name")) };
        let span = self.span();
        let key = self.key(name);
        self.advance();
        global.name = key.text();

        let mut params = SmallVec::<[Type; 16]>::new();
        let mut variadic = false;
        self.locals.reset();
        self.expect(b'(')?;
        self.list(b')', |parser| {
            variadic = parser.eat_word("...");
            if !variadic {
                let ty = parser.ty()?;
                params.push(ty);
                sets.push(parser.param_attributes()?);
                parser.parameter(ty)?;
            }
            Ok(())
        })?;
        global.ty = self.module.types.function(result, &params, variadic);
        global.unnamed_addr = self.keyword(UnnamedAddr::from_name).unwrap_or(UnnamedAddr::None);
        global.space = self.address_space()?.unwrap_or(self.module.layout.program_space);
        loop {
            let more = self.function_attributes()?;
            let all = [sets[0], more].map(|set| &self.module.attribute_sets[set]);
            sets[0] = if sets[0].is_empty() { more } else { self.module.attribute_sets.intern(&all.concat()) };
            if !self.global_property(&mut global)? {
                break;
            }
        }
        while has_body && self.attachment(&mut attachments)? {}
        global.attributes = self.module.attribute_list(&sets);
        global.attachments = self.module.metadata.attachments.intern(&attachments);

        let id = self.define_global(key, span, global)?;
        if has_body {
            self.body(id).map_err(|error| error.at(&self.module, id, Source::default()))?;
        }
        self.locals.reset();
        Ok(())
    }
}
