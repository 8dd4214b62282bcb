//! Attributes. There is no list of the valid ones: a word is an attribute unless it must be
//! something else, so those of a newer LLVM read as well as any.

use smallvec::SmallVec;

use super::Parser;
use super::constants::starts_constant;
use super::instructions::starts_instruction;
use super::lexer::{Name, Token};
use super::types::starts_type;
use crate::{Attribute, AttributeSet, AttributeValue, Result, Str};

pub(super) type Attributes = SmallVec<[Attribute; 8]>;

fn ends_function_attributes(word: &str) -> bool {
    matches!(word, "define" | "declare" | "attributes" | "target" | "module" | "source_filename" | "uselistorder")
        || matches!(word, "section" | "partition" | "comdat" | "align" | "gc" | "prefix" | "prologue" | "personality")
        || starts_instruction(word)
}

impl Parser<'_> {
    /// The attributes before a result's type.
    pub(super) fn result_attributes(&mut self) -> Result<AttributeSet> {
        self.attribute_set(|word| word == "addrspace" || starts_type(word))
    }

    /// The attributes between a parameter's type and its name or value.
    pub(super) fn param_attributes(&mut self) -> Result<AttributeSet> {
        self.attribute_set(starts_constant)
    }

    fn attribute_set(&mut self, is_other: impl Fn(&str) -> bool) -> Result<AttributeSet> {
        let mut attributes = Attributes::new();
        while matches!(self.token, Token::String(_)) || matches!(self.token, Token::Word(word) if !is_other(word)) {
            attributes.push(self.attribute()?);
        }
        Ok(self.module.attribute_sets.intern(&attributes))
    }

    /// The attributes and groups after the parameters of a function or a call.
    pub(super) fn function_attributes(&mut self) -> Result<AttributeSet> {
        let mut attributes = Attributes::new();
        let mut group = AttributeSet::EMPTY;
        loop {
            match self.token {
                Token::Hash(Name::Number(number)) => {
                    attributes.extend_from_slice(&self.module.attribute_sets[group]);
                    // LLVM takes a group that is never defined to be empty.
                    group = self.attribute_groups.get(&number).copied().unwrap_or_default();
                    self.advance();
                }
                Token::String(_) => attributes.push(self.attribute()?),
                Token::Word(word) if !ends_function_attributes(word) && !self.is_misspelled_instruction() => {
                    attributes.push(self.attribute()?);
                }
                _ if attributes.is_empty() => return Ok(group),
                _ => {
                    attributes.extend_from_slice(&self.module.attribute_sets[group]);
                    return Ok(self.module.attribute_sets.intern(&attributes));
                }
            }
        }
    }

    fn is_misspelled_instruction(&self) -> bool {
        self.locals.is_in_body() && self.lexer.is_on_new_line()
    }

    /// `#N = { … }`
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        let Token::Hash(Name::Number(number)) = self.token else { return Err(self.expected("a group such as `#0`")) };
        self.advance();
        self.expect(b'=')?;
        self.expect(b'{')?;
        let set = self.attribute_set(|_| false)?;
        self.attribute_groups.insert(number, set);
        self.expect(b'}')
    }

    fn attribute(&mut self) -> Result<Attribute> {
        let Token::Word(word) = self.token else {
            let name = self.string()?;
            let value = if self.eat(b'=') { self.string()? } else { Str::EMPTY };
            return Ok(Attribute { name, value: AttributeValue::Quoted(value) });
        };
        self.advance();
        let value = if self.eat(b'=') || (word == "align" && !self.is_at(b'(')) {
            AttributeValue::Int(self.number()?)
        } else if self.is_at(b'(') {
            self.in_brackets(|parser| parser.attribute_arguments(word))?
        } else {
            AttributeValue::Flag
        };
        Ok(Attribute { name: self.module.strings.add(word), value })
    }

    fn attribute_arguments(&mut self, name: &str) -> Result<AttributeValue> {
        if matches!(name, "byval" | "sret" | "byref" | "inalloca" | "preallocated" | "elementtype") {
            self.ty().map(AttributeValue::Type)
        } else if matches!(self.token, Token::Number(_)) && self.peek() == Token::Punctuation(b')') {
            self.number().map(AttributeValue::Int)
        } else {
            self.verbatim(false).map(AttributeValue::Arguments)
        }
    }
}
