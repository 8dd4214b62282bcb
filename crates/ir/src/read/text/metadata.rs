//! Metadata. The fields of debug-info nodes come from the schema.

use smallvec::SmallVec;

use super::lexer::{Name, Token};
use super::{Named, Parser};
use crate::metadata::dwarf::{self, Names};
use crate::metadata::{Attachment, FieldType, Kind};
use crate::{Md, Result, Str};

type Fields = SmallVec<[Md; 32]>;

impl<'a> Parser<'a> {
    /// `!0 = …` or `!name = !{…}`
    pub(super) fn metadata_definition(&mut self, name: Name) -> Result<()> {
        let span = self.span();
        self.advance();
        self.expect(b'=')?;
        let number = match name {
            Name::Number(number) => number,
            Name::Text(raw) => return self.named_metadata(raw),
        };
        let node = self.node()?;
        let entry = self.nodes.entry(number).or_insert(Named { item: node, undefined_at: Some(0..0) });
        let reserved = entry.item;
        if entry.undefined_at.take().is_none() {
            return Err(self.redefined(span));
        }
        self.module.metadata.define(reserved, node);
        Ok(())
    }

    fn named_metadata(&mut self, raw: &[u8]) -> Result<()> {
        let name = self.intern(raw);
        let mut nodes = Vec::new();
        self.expect(b'!')?;
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.metadata_operand().map(|node| nodes.push(node)))?;
        let named = &mut self.module.metadata.named;
        match self.named_positions.get(&name) {
            Some(&position) => named[position].1.extend(nodes),
            None => {
                self.named_positions.insert(name, named.len());
                named.push((name, nodes));
            }
        }
        Ok(())
    }

    /// Reads `!kind !node`, if it comes next.
    pub(super) fn attachment(&mut self, attachments: &mut SmallVec<[Attachment; 4]>) -> Result<bool> {
        let Token::Metadata(Name::Text(raw)) = self.token else { return Ok(false) };
        self.advance();
        attachments.push(Attachment { kind: self.intern(raw), node: self.metadata_operand()? });
        Ok(true)
    }

    /// Whatever may be an element of a tuple.
    pub(super) fn metadata_operand(&mut self) -> Result<Md> {
        match self.token {
            Token::Metadata(Name::Number(number)) => {
                let span = self.span();
                let metadata = &mut self.module.metadata;
                let unknown = || Named { item: metadata.reserve(), undefined_at: Some(span) };
                let node = self.nodes.entry(number).or_insert_with(unknown).item;
                self.advance();
                Ok(node)
            }
            Token::Punctuation(b'!') if matches!(self.peek(), Token::String(_)) => {
                self.advance();
                self.string().map(Md::string)
            }
            Token::Punctuation(b'!') | Token::Metadata(_) | Token::Word("distinct") => self.nested(Self::node),
            Token::Word("null") => self.expect_word("null").map(|()| Md::NULL),
            _ => Ok(self.typed_constant()?.as_const().map_or(Md::NULL, Md::value)),
        }
    }

    fn node(&mut self) -> Result<Md> {
        let distinct = self.eat_word("distinct");
        let Token::Metadata(Name::Text(name)) = self.token else {
            if !self.eat(b'!') {
                return Err(self.expected("a metadata node"));
            }
            return self.tuple(distinct);
        };
        self.advance();
        self.expect(b'(')?;
        match str::from_utf8(name).ok().and_then(Kind::from_name) {
            Some(Kind::Expression) => self.expression(),
            Some(kind) => self.debug_node(kind, distinct, Fields::from_elem(Md::NULL, kind.fields().len())),
            None => {
                let name = Md::string(self.intern(name));
                self.debug_node(Kind::Unknown, distinct, Fields::from_slice(&[name]))
            }
        }
    }

    fn tuple(&mut self, distinct: bool) -> Result<Md> {
        let mut elements = Fields::new();
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.metadata_operand().map(|element| elements.push(element)))?;
        Ok(self.module.metadata.add(Kind::Tuple, distinct, &elements))
    }

    fn debug_node(&mut self, kind: Kind, distinct: bool, mut fields: Fields) -> Result<Md> {
        self.list(b')', |parser| {
            let Token::Label(Name::Text(label)) = parser.token else {
                return Err(parser.expected("a field such as `name:`"));
            };
            parser.advance();
            if let Some(position) = kind.fields().iter().position(|field| field.name().as_bytes() == label) {
                fields[position] = parser.field(kind.field_type(kind.fields()[position]))?;
            } else {
                let is_metadata = matches!(parser.token, Token::Metadata(_) | Token::Punctuation(b'!'));
                let value = if is_metadata { parser.metadata_operand()? } else { Md::verbatim(parser.verbatim(true)?) };
                fields.extend([Md::string(parser.intern(label)), value]);
            }
            Ok(())
        })?;
        let used = fields.iter().rposition(|field| !field.is_null()).map_or(0, |last| last + 1);
        Ok(self.module.metadata.add(kind, distinct, &fields[..used]))
    }

    fn field(&mut self, ty: FieldType) -> Result<Md> {
        let start = (self.lexer, self.token);
        let number = match (ty, self.token) {
            (FieldType::Enum(names) | FieldType::Flags(names), _) => self.named_numbers(names).map(i128::from),
            (_, Token::String(_)) => return self.string().map(Md::string),
            (_, Token::Number(_)) => self.number().ok(),
            (FieldType::Bool, Token::Word(word @ ("true" | "false"))) => {
                self.eat_word(word).then_some((word == "true").into())
            }
            (FieldType::Operand, Token::Punctuation(b'{')) => return self.nested(|parser| parser.tuple(false)),
            (FieldType::Operand, _) => return self.metadata_operand(),
            _ => return Err(self.expected("the field's value")),
        };
        if let Some(number) = number {
            return Ok(self.module.metadata.int(number));
        }
        (self.lexer, self.token) = start;
        self.verbatim(true).map(Md::verbatim)
    }

    /// Numbers and names from `names`, joined by `|`. `None` if one is unknown.
    fn named_numbers(&mut self, names: &'static Names) -> Option<u64> {
        let mut all = 0;
        loop {
            all |= self.named_number(names)?;
            if !self.eat(b'|') {
                return Some(all);
            }
        }
    }

    fn named_number(&mut self, names: &'static Names) -> Option<u64> {
        let Token::Word(word) = self.token else { return self.number().ok() };
        let key: (&'static str, &'a str) = (names.prefix, word);
        // Families without a prefix share words such as `None`, and are too short to need the cache.
        let cached = self.enumerators.get(&key).copied().filter(|_| !names.prefix.is_empty());
        let number = cached.or_else(|| names.number(word))?;
        if cached.is_none() {
            self.enumerators.insert(key, number);
        }
        self.advance();
        Some(number)
    }

    fn expression(&mut self) -> Result<Md> {
        let start = (self.lexer, self.token);
        let mut words = SmallVec::<[u64; 16]>::new();
        let known = self.list(b')', |parser| {
            let word = parser.named_number(dwarf::OPERATIONS).or_else(|| parser.named_number(dwarf::ENCODINGS));
            word.map(|word| words.push(word)).ok_or_else(|| parser.expected("an operation"))
        });
        if known.is_ok() {
            return Ok(self.module.metadata.expression(&words));
        }
        // Some forks have operations of their own. Such an expression is kept, but never evaluated.
        (self.lexer, self.token) = start;
        let fields =
            [self.module.md_string("DIExpression"), Md::string(Str::EMPTY), Md::verbatim(self.verbatim(false)?)];
        self.expect(b')')?;
        Ok(self.module.metadata.add(Kind::Unknown, false, &fields))
    }
}
