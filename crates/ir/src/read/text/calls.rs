//! Calls, and the variable records that older LLVMs write as calls.

use smallvec::SmallVec;

use super::instructions::Parsed;
use super::lexer::{Name, Token};
use super::{Key, Parser};
use crate::edit::Operands;
use crate::*;

impl Parser<'_> {
    pub(super) fn call(&mut self, operands: &mut Operands) -> Result<Parsed> {
        let tail = self.keyword(TailKind::from_name).unwrap_or_default();
        self.expect_word("call")?;
        let flags = self.flags();
        let convention = self.convention()?;
        let mut sets = SmallVec::<[AttributeSet; 8]>::from_slice(&[AttributeSet::EMPTY, self.result_attributes()?]);
        let space = self.address_space()?.unwrap_or(self.module.layout.program_space);
        let written = self.ty()?;
        let mut info = CallInfo { signature: written, convention, tail, attributes: List::EMPTY, bundles: List::EMPTY };
        if let Token::Global(Name::Text(name)) = self.token
            && let Some(kind @ (b"value" | b"declare" | b"assign" | b"label" | b"addr")) =
                name.strip_prefix(b"llvm.dbg.")
        {
            return self.debug_intrinsic(kind, info, operands);
        }

        // The callee's type depends on the arguments, so it is read after them.
        let callee_at = (self.lexer, self.token);
        self.skip_callee()?;
        let mut params = SmallVec::<[Type; 8]>::new();
        operands.push(Value::VACANT);
        self.expect(b'(')?;
        self.list(b')', |parser| {
            let ty = parser.ty()?;
            params.push(ty);
            sets.push(if ty == Type::METADATA { AttributeSet::EMPTY } else { parser.param_attributes()? });
            operands.push(if ty == Type::METADATA { parser.metadata_as_value()? } else { parser.value(ty)? });
            Ok(())
        })?;
        if !matches!(self.module.types[written], TypeKind::Function { .. }) {
            info.signature = self.module.types.function(written, &params, false);
        }
        let arguments_end = (self.lexer, self.token);
        (self.lexer, self.token) = callee_at;
        operands[0] = self.callee(info.signature, space)?;
        (self.lexer, self.token) = arguments_end;

        sets[0] = self.function_attributes()?;
        info.attributes = self.module.attribute_list(&sets);
        let arguments = operands.len();
        info.bundles = self.bundles(operands)?;
        let bundled = u16::try_from(operands.len() - arguments)
            .map_err(|_| self.error("too many bundle operands").of_kind(crate::ErrorKind::Limit))?;
        let op = Op::Call { site: self.module.call_sites.intern(info), bundled };
        Ok(Parsed::Instruction(InstData { flags, ..InstData::new(op, self.module.types.result(info.signature)) }))
    }

    fn skip_callee(&mut self) -> Result<()> {
        match self.token {
            Token::Global(_) | Token::Local(_) | Token::Word("null" | "undef" | "poison") => drop(self.advance()),
            Token::Word("asm") => drop(self.constant(Type::PTR)?),
            Token::Word(_) => drop(self.constant_expression()?),
            _ => return Err(self.expected("a function to call")),
        }
        Ok(())
    }

    fn callee(&mut self, signature: Type, space: Space) -> Result<Value> {
        if let Token::Global(Name::Text(name)) = self.token
            && name.starts_with(b"llvm.")
        {
            let key = Key::Text(self.intern(name));
            if !self.globals.contains_key(&key) {
                self.called_intrinsics.push((key, signature));
            }
        }
        let pointer = self.module.pointer_to(signature, space);
        self.value(pointer)
    }

    fn bundles(&mut self, operands: &mut Operands) -> Result<List<Bundle>> {
        let mut bundles = SmallVec::<[Bundle; 2]>::new();
        if self.eat(b'[') {
            self.list(b']', |parser| {
                let tag = parser.string()?;
                let before = operands.len();
                parser.expect(b'(')?;
                parser.list(b')', |parser| {
                    let ty = parser.ty()?;
                    operands.push(if ty == Type::METADATA { parser.metadata_as_value()? } else { parser.value(ty)? });
                    Ok(())
                })?;
                bundles.push(Bundle { tag, operands: (operands.len() - before) as u16 });
                Ok(())
            })?;
        }
        Ok(self.module.bundles.intern(&bundles))
    }

    /// What follows the word `metadata` in a call: a typed value, or any other metadata.
    fn metadata_as_value(&mut self) -> Result<Value> {
        if !self.is_at_metadata() {
            return self.typed_value();
        }
        let md = self.metadata_operand()?;
        Ok(self.module.intern_constant(Type::METADATA, Constant::Metadata(md)))
    }

    /// Like [`Self::metadata_as_value`], in a variable record.
    fn record_operand(&mut self) -> Result<Value> {
        if self.is_at_metadata() { self.metadata_as_value() } else { self.described_value() }
    }

    fn is_at_metadata(&self) -> bool {
        matches!(self.token, Token::Metadata(_) | Token::Punctuation(b'!'))
    }

    /// The arguments of a record, from its `(` on. Each has `metadata` before it if `is_call`.
    fn record_arguments(
        &mut self,
        kind: RecordKind,
        is_call: bool,
        operands: &mut Operands,
    ) -> Result<(Record, RecordDetail)> {
        let mut record = Record::new(&mut self.module.ledger, kind, Md::NULL, Md::NULL, Md::NULL);
        let mut detail = RecordDetail::default();
        let start_argument = |parser: &mut Self, separator: u8| {
            parser.expect(separator)?;
            if is_call { parser.expect_word("metadata") } else { Ok(()) }
        };
        let next_node = |parser: &mut Self| start_argument(parser, b',').and_then(|()| parser.metadata_operand());

        start_argument(self, b'(')?;
        if kind == RecordKind::Label {
            record.variable = self.metadata_operand()?;
            return Ok((record, detail));
        }
        record.is_list = self.token == Token::Metadata(Name::Text(b"DIArgList"));
        if record.is_list {
            self.advance();
            self.expect(b'(')?;
            self.list(b')', |parser| parser.described_value().map(|value| operands.push(value)))?;
        } else {
            operands.push(self.record_operand()?);
        }
        // Before LLVM 6 an offset came next. One that is not zero has no meaning any more.
        if is_call && self.eat_comma_and("i64") && self.number::<i64>()? != 0 {
            for value in operands.iter_mut().rev() {
                let ahead = self.locals.described_ahead.pop_if(|_| *value == Value::VACANT);
                *value = self.module.poison(ahead.map_or_else(|| self.type_of(*value), |(_, ty, _)| ty));
            }
        }
        record.variable = next_node(self)?;
        record.expression = next_node(self)?;
        if kind == RecordKind::Assign {
            detail.assign_id = next_node(self)?;
            start_argument(self, b',')?;
            operands.push(self.record_operand()?);
            detail.address_expression = next_node(self)?;
        }
        Ok((record, detail))
    }

    /// `#dbg_value(…)` and its kin.
    pub(super) fn debug_record(&mut self, name: &[u8], operands: &mut Operands) -> Result<Record> {
        let kind = name.strip_prefix(b"dbg_").and_then(|kind| RecordKind::from_name(str::from_utf8(kind).ok()?));
        let kind = kind.ok_or_else(|| self.expected("an instruction"))?;
        self.advance();
        let (mut record, detail) = self.record_arguments(kind, false, operands)?;
        self.expect(b',')?;
        record.location = self.metadata_operand()?;
        self.expect(b')')?;
        record.detail = (kind == RecordKind::Assign).then(|| self.module.record_details.intern(detail));
        Ok(record)
    }

    fn debug_intrinsic(&mut self, name: &[u8], mut info: CallInfo, operands: &mut Operands) -> Result<Parsed> {
        self.module.dialect.debug_intrinsics = true;
        self.advance();
        let kind = str::from_utf8(name).ok().and_then(RecordKind::from_name).unwrap_or(RecordKind::Value);
        let (mut record, mut detail) = self.record_arguments(kind, true, operands)?;
        self.expect(b')')?;
        if name == b"addr" {
            record.expression = self.module.metadata.with_load(record.expression);
        }
        let set = self.function_attributes()?;
        info.attributes = self.module.attribute_list(&[set]);
        detail.call = Some(self.module.call_sites.intern(info));
        Ok(Parsed::DebugIntrinsic(record, detail))
    }
}
