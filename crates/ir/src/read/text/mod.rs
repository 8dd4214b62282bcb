//! Reads LLVM's text format, by recursive descent with one token of lookahead.
//!
//! This file holds the parser's state and its handling of tokens. Each of the others reads one part
//! of the grammar.

mod attributes;
mod calls;
mod constants;
mod function;
mod globals;
mod instructions;
mod lexer;
mod metadata;
mod numbers;
mod types;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::function::Locals;
use self::lexer::{Lexer, Name, Survey, Token};
use crate::{AttributeSet, Error, GlobalId, Md, Module, Result, Str, Type, limits};

pub(super) fn read(text: &[u8]) -> Result<Module> {
    let lexer = Lexer::new(text);
    let survey = lexer::survey(lexer);
    if !survey.has_typed_pointers {
        return Parser::new(lexer, false).module(&survey);
    }
    // Since LLVM 17, `T*` is another way to write `ptr`, and the pointees in such a file need not agree.
    Parser::new(lexer, true).module(&survey).or_else(|typed| {
        Parser::new(lexer, false).module(&survey).map_err(|opaque| {
            let reach = |error: &Error| error.0.span.as_ref().map(|span| span.start);
            if reach(&typed) > reach(&opaque) { typed } else { opaque }
        })
    })
}

/// A name after its sigil, interned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Number(u64),
    Text(Str),
}

impl Key {
    fn text(self) -> Str {
        if let Self::Text(text) = self { text } else { Str::EMPTY }
    }
}

/// Something that may be used ahead of its definition.
#[derive(Clone)]
struct Named<T> {
    item: T,
    /// Its first use, until it is defined.
    undefined_at: Option<Range<usize>>,
}

/// The first use of anything that was never defined.
fn first_undefined<K, T>(table: &FxHashMap<K, Named<T>>) -> Option<Range<usize>> {
    table.values().filter_map(|named| named.undefined_at.clone()).min_by_key(|span| span.start)
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    depth: usize,
    module: Module,
    types: FxHashMap<Key, Named<Type>>,
    globals: FxHashMap<Key, Named<GlobalId>>,
    /// The number of the next global that has no name.
    next_global: u64,
    /// Intrinsics that are called ahead of a declaration, which LLVM lets a file leave out.
    called_intrinsics: Vec<(Key, Type)>,
    nodes: FxHashMap<u64, Named<Md>>,
    /// Where each `!name` is among the module's named metadata.
    named_positions: FxHashMap<Str, usize>,
    attribute_groups: FxHashMap<u64, AttributeSet>,
    /// The numbers behind the `DW_*` words met so far.
    enumerators: FxHashMap<(&'static str, &'a str), u64>,
    locals: Locals,
}

impl<'a> Parser<'a> {
    fn new(lexer: Lexer<'a>, typed_pointers: bool) -> Self {
        let mut module = Module::default();
        module.dialect.typed_pointers = typed_pointers;
        Self {
            lexer,
            token: Token::End,
            depth: 0,
            module,
            types: FxHashMap::default(),
            globals: FxHashMap::default(),
            next_global: 0,
            called_intrinsics: Vec::new(),
            nodes: FxHashMap::default(),
            named_positions: FxHashMap::default(),
            attribute_groups: FxHashMap::default(),
            enumerators: FxHashMap::default(),
            locals: Locals::default(),
        }
    }

    fn module(mut self, survey: &Survey) -> Result<Module> {
        for &at in &survey.attribute_groups {
            self.seek(at);
            self.attribute_group()?;
        }
        const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();
        self.seek(if self.lexer.text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
        while self.token != Token::End {
            self.top_level_entity()?;
        }
        self.declare_called_intrinsics();
        let undefined = [first_undefined(&self.types), first_undefined(&self.globals), first_undefined(&self.nodes)];
        match undefined.into_iter().flatten().min_by_key(|span| span.start) {
            Some(span) => Err(self.undefined(span)),
            None => Ok(self.module),
        }
    }

    fn seek(&mut self, at: usize) {
        self.lexer.seek(at);
        self.advance();
    }

    /// Moves on, and returns the token that was current.
    fn advance(&mut self) -> Token<'a> {
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    fn peek(&self) -> Token<'a> {
        self.lexer.clone().next()
    }

    /// The current token's bytes.
    fn span(&self) -> Range<usize> {
        self.lexer.start..self.lexer.end
    }

    /// From `start` to the end of the token before the current one.
    fn span_from(&self, start: usize) -> Range<usize> {
        start..self.lexer.previous_end.max(start)
    }

    fn quote(&self, span: Range<usize>) -> String {
        let first_line = self.lexer.text[span].split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default();
        String::from_utf8_lossy(&first_line[..first_line.len().min(60)])
            .escape_debug()
            .collect::<String>()
            .replace("\\\"", "\"")
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error::invalid(message).with_span(self.span())
    }

    fn error_from(&self, start: usize, message: impl Into<String>) -> Error {
        Error::invalid(message).with_span(self.span_from(start))
    }

    fn undefined(&self, span: Range<usize>) -> Error {
        Error::invalid(format!("`{}` is used but never defined", self.quote(span.clone()))).with_span(span)
    }

    fn redefined(&self, span: Range<usize>) -> Error {
        Error::invalid(format!("`{}` is defined twice", self.quote(span.clone()))).with_span(span)
    }

    #[cold]
    fn expected(&self, what: &str) -> Error {
        match self.token {
            Token::End => self.error(format!("expected {what}, but the file ends here")),
            _ => self.error(format!("expected {what}, found `{}`", self.quote(self.span()))),
        }
    }

    fn is_at(&self, punctuation: u8) -> bool {
        matches!(self.token, Token::Punctuation(found) if found == punctuation)
    }

    fn eat(&mut self, punctuation: u8) -> bool {
        self.is_at(punctuation).then(|| self.advance()).is_some()
    }

    fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(punctuation)))) }
    }

    /// Takes the current token if it is a word that `meaning` knows.
    fn keyword<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let Token::Word(word) = self.token else { return None };
        let found = meaning(word)?;
        self.advance();
        Some(found)
    }

    fn eat_word(&mut self, wanted: &str) -> bool {
        self.keyword(|word| (word == wanted).then_some(())).is_some()
    }

    fn expect_word(&mut self, wanted: &str) -> Result<()> {
        if self.eat_word(wanted) { Ok(()) } else { Err(self.expected(&format!("`{wanted}`"))) }
    }

    /// Takes a comma and the word after it, if that is `wanted`.
    fn eat_comma_and(&mut self, wanted: &str) -> bool {
        self.is_at(b',') && self.peek() == Token::Word(wanted) && self.eat(b',') && self.eat_word(wanted)
    }

    fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let Token::Number(digits) = self.token else { return Err(self.expected("a number")) };
        let number = digits.parse().map_err(|_| self.error("this number is out of range here"))?;
        self.advance();
        Ok(number)
    }

    fn intern(&mut self, raw: &[u8]) -> Str {
        self.module.strings.intern(&lexer::unescape(raw))
    }

    fn string(&mut self) -> Result<Str> {
        let Token::String(raw) = self.token else { return Err(self.expected("a string")) };
        self.advance();
        Ok(self.intern(raw))
    }

    fn key(&mut self, name: Name) -> Key {
        match name {
            Name::Number(number) => Key::Number(number),
            Name::Text(raw) => Key::Text(self.intern(raw)),
        }
    }

    /// Reads items between commas, up to and including `close`.
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                let missing = |parser: &Self| parser.expected(&format!("`,` or `{}`", char::from(close)));
                return if self.eat(close) { Ok(()) } else { Err(missing(self)) };
            }
        }
    }

    fn in_brackets<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let result = inside(self)?;
        self.expect(b')')?;
        Ok(result)
    }

    /// Passes over tokens up to a `,` (if `stops_at_comma`) or a closing bracket that is not nested,
    /// and returns their text.
    fn verbatim(&mut self, stops_at_comma: bool) -> Result<Str> {
        let start = self.lexer.start;
        let mut open = 0;
        loop {
            match self.token {
                Token::Punctuation(b'(' | b'{' | b'[') => open += 1,
                Token::Punctuation(b',') if open == 0 && stops_at_comma => break,
                Token::Punctuation(b')' | b'}' | b']') if open == 0 => break,
                Token::Punctuation(b')' | b'}' | b']') => open -= 1,
                Token::End | Token::Invalid => return Err(self.expected("a closing bracket")),
                _ => {}
            }
            self.advance();
        }
        Ok(self.module.strings.intern(&self.lexer.text[self.span_from(start)]))
    }

    /// Every recursion of the parser passes through here.
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            return Err(self
                .error(format!("this is nested more than {} levels deep", limits::NESTING))
                .of_kind(crate::ErrorKind::Limit));
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }
}
