//! The body of a function: its blocks, and the names of its values.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::instructions::Parsed;
use super::lexer::{Name, Token};
use super::{Key, Named, Parser, first_undefined};
use crate::edit::Operands;
use crate::*;

/// The function being read.
#[derive(Default)]
pub(super) struct Locals {
    pub body: Box<Body>,
    values: FxHashMap<Key, Named<Value>>,
    /// Each value that a record has named ahead of its definition, with the type that it gave.
    pub described_ahead: Vec<(Key, Type, Range<usize>)>,
    /// The number of the next value that has no name.
    next_number: u64,
}

impl Locals {
    pub fn reset(&mut self) {
        // Clearing the maps would cost the capacity of the largest function so far, for each small one.
        self.body.params.clear();
        *self = Self { body: std::mem::take(&mut self.body), ..Self::default() };
    }

    pub fn is_in_body(&self) -> bool {
        self.body.first_block.is_some()
    }

    /// The key of a new value, which is the next number unless it has a name.
    fn claim(&mut self, key: Option<Key>) -> Key {
        let key = key.filter(|&key| key != Key::Text(Str::EMPTY)).unwrap_or(Key::Number(self.next_number));
        if let Key::Number(number) = key {
            self.next_number = number.saturating_add(1);
        }
        key
    }
}

impl Parser<'_> {
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.locals.body, value)
    }

    /// Takes the name of a parameter, if it has one.
    pub(super) fn parameter(&mut self, ty: Type) -> Result<()> {
        let span = self.span();
        let key = self.eat_local();
        let key = self.locals.claim(key);
        let item = Value::param(self.locals.body.params.len());
        self.locals.body.params.push(Param { ty, name: key.text() });
        match self.locals.values.insert(key, Named { item, undefined_at: None }) {
            Some(_) => Err(self.redefined(span)),
            None => Ok(()),
        }
    }

    fn eat_local(&mut self) -> Option<Key> {
        let Token::Local(name) = self.token else { return None };
        self.advance();
        Some(self.key(name))
    }

    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        let span = self.span();
        let Some(key) = self.eat_local() else { return self.constant(ty) };
        let start = span.start;
        let body = &mut self.locals.body;
        let unknown = || {
            let item = if ty == Type::LABEL { body.create_block().into() } else { body.reserve_inst(ty).into() };
            Named { item, undefined_at: Some(span) }
        };
        let value = self.locals.values.entry(key).or_insert_with(unknown).item;
        self.check_type(start, value, ty)
    }

    pub(super) fn typed_value(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// A typed value in a variable record. If nothing has named it yet, it is filled in at the end of the body.
    pub(super) fn described_value(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        let span = self.span();
        let Some(key) = self.eat_local() else { return self.constant(ty) };
        match self.locals.values.get(&key) {
            Some(named) => self.check_type(span.start, named.item, ty),
            None => {
                self.locals.described_ahead.push((key, ty, span));
                Ok(Value::VACANT)
            }
        }
    }

    fn fill_records(&mut self) -> Result<()> {
        let defined = |(key, ty, span): &(Key, Type, Range<usize>)| match self.locals.values.get(key) {
            Some(named) if self.type_of(named.item) == *ty => Ok(named.item),
            Some(named) => Err(self.mismatch(0, self.type_of(named.item), *ty).with_span(span.clone())),
            None => Err(self.undefined(span.clone())),
        };
        let values: Vec<Value> = self.locals.described_ahead.iter().map(defined).collect::<Result<_>>()?;
        self.locals.body.vacant_record_operands().zip(values).for_each(|(operand, value)| *operand = value);
        Ok(())
    }

    pub(super) fn block_name(&mut self) -> Result<Value> {
        if matches!(self.token, Token::Local(_)) {
            self.value(Type::LABEL)
        } else {
            Err(self.expected("a block's name"))
        }
    }

    /// What stands in for the value `key`, of type `ty`, if it was used ahead of its definition at `span`.
    fn placeholder(&self, key: Key, ty: Type, span: &Range<usize>) -> Result<Option<Value>> {
        match self.locals.values.get(&key) {
            None => Ok(None),
            Some(Named { undefined_at: None, .. }) => Err(self.redefined(span.clone())),
            Some(used) if self.type_of(used.item) == ty => Ok(Some(used.item)),
            Some(Named { item, undefined_at: Some(used_at) }) => {
                Err(self.mismatch(0, ty, self.type_of(*item)).with_span(used_at.clone()))
            }
        }
    }

    pub(super) fn body(&mut self, function: crate::GlobalId) -> Result<()> {
        self.expect(b'{')?;
        loop {
            self.block()?;
            while self.token == Token::Word("uselistorder") {
                self.skip_line();
            }
            if self.eat(b'}') {
                break;
            }
        }
        if let Some(span) = first_undefined(&self.locals.values) {
            return Err(self.undefined(span));
        }
        self.fill_records()?;
        self.module.finish_body(function, &mut self.locals.body);
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
        let span = self.span();
        let mut label = None;
        if let Token::Label(name) = self.token {
            label = Some(self.key(name));
            self.advance();
        }
        let key = self.locals.claim(label);
        let used = self.placeholder(key, Type::LABEL, &span)?;
        let body = &mut self.locals.body;
        let block = used.map_or_else(|| body.create_block(), Value::block);
        body.blocks[block].name = key.text();
        body.place_block(block, body.last_block);
        self.locals.values.insert(key, Named { item: block.into(), undefined_at: None });
        while !self.statement(block)? {}
        Ok(())
    }

    /// Reads an instruction or a record. Returns whether it ends the block.
    fn statement(&mut self, block: Block) -> Result<bool> {
        let span = self.span();
        let mut operands = Operands::new();
        if let Token::Hash(Name::Text(name)) = self.token {
            let record = self.debug_record(name, &mut operands)?;
            self.locals.body.append_record(block, record, &operands);
            return Ok(false);
        }
        let name = self.eat_local();
        if name.is_some() {
            self.expect(b'=')?;
        }
        let parsed = self.instruction(&mut operands)?;
        let mut attachments = SmallVec::new();
        while self.eat(b',') {
            if !self.attachment(&mut attachments)? {
                return Err(self.expected("metadata such as `!dbg !0`"));
            }
        }
        let debug = attachments.iter().position(|attachment| self.module.strings[attachment.kind] == *b"dbg");
        let location = debug.map_or(Md::NULL, |position| attachments.remove(position).node);
        let attachments = self.module.metadata.attachments.intern(&attachments);

        let mut data = match parsed {
            Parsed::Instruction(data) => data,
            Parsed::DebugIntrinsic(record, detail) => {
                let detail = Some(self.module.record_details.intern(RecordDetail { attachments, ..detail }));
                self.locals.body.append_record(block, Record { location, detail, ..record }, &operands);
                return Ok(false);
            }
        };
        data.source = Source { location, offset: span.start as u32 };
        data.attachments = attachments;
        let inst = match (data.ty, name) {
            (Type::VOID, None) => self.locals.body.create_inst(data, &operands),
            (Type::VOID | Type::LABEL, _) => {
                return Err(Error::invalid("this instruction has no value to name").with_span(span));
            }
            _ => self.define_value(name, &span, data, &operands)?,
        };
        self.locals.body.append(block, inst);
        Ok(data.op.is_terminator())
    }

    fn define_value(
        &mut self,
        name: Option<Key>,
        span: &Range<usize>,
        data: InstData,
        operands: &[Value],
    ) -> Result<Inst> {
        let key = self.locals.claim(name);
        let data = InstData { name: key.text(), ..data };
        let inst = match self.placeholder(key, data.ty, span)? {
            Some(reserved) => {
                self.locals.body.define_inst(reserved.inst(), data, operands);
                reserved.inst()
            }
            None => self.locals.body.create_inst(data, operands),
        };
        self.locals.values.insert(key, Named { item: inst.into(), undefined_at: None });
        Ok(inst)
    }
}
