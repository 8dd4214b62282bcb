//! Constants, and the addresses of globals.

use smallvec::SmallVec;

use super::instructions::starts_instruction;
use super::lexer::{Name, Token, unescape};
use super::{Named, Parser};
use crate::edit::Operands;
use crate::{AsmFlags, Constant, Error, Op, Result, Type, TypeKind, Value};

fn is_number_word(word: &str) -> bool {
    matches!(word.as_bytes(), [b'f' | b'u' | b's', b'0', b'x', ..])
}

pub(super) fn starts_constant(word: &str) -> bool {
    matches!(word, "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" | "splat" | "asm")
        || matches!(word, "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth")
        || is_number_word(word)
        || starts_instruction(word)
}

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Value> {
        let start = self.lexer.start;
        let value = self.nested(|parser| parser.unchecked_constant(ty))?;
        self.module.check_constant_sizes()?;
        self.check_type(start, value, ty)
    }

    /// `value`, which was read from `start` on, if it has the type `wanted`.
    pub(super) fn check_type(&self, start: usize, value: Value, wanted: Type) -> Result<Value> {
        let found = self.type_of(value);
        if found == wanted { Ok(value) } else { Err(self.mismatch(start, found, wanted)) }
    }

    #[cold]
    pub(super) fn mismatch(&self, start: usize, found: Type, wanted: Type) -> Error {
        let [found, wanted] = [found, wanted].map(|ty| self.module.display_type(ty));
        self.error_from(start, format!("this has type `{found}`, but `{wanted}` is expected"))
    }

    fn unchecked_constant(&mut self, ty: Type) -> Result<Value> {
        let value = match self.token {
            Token::Number(literal) => return self.number_constant(ty, literal),
            Token::Word(literal) if is_number_word(literal) => return self.number_constant(ty, literal),
            Token::Global(name) => self.global_address(name, ty)?,
            Token::Word(word @ ("true" | "false")) => self.module.bool(word == "true"),
            Token::Word("undef") => self.module.undef(ty),
            Token::Word("poison") => self.module.poison(ty),
            Token::Word("zeroinitializer") => self.module.zero(ty),
            Token::Word("null") if self.module.types.is_pointer(ty) => self.module.zero(ty),
            Token::Word("none") if ty == Type::TOKEN => self.module.zero(ty),
            Token::Bytes(raw) => self.module.bytes(&unescape(raw)),
            Token::Punctuation(b'[' | b'{' | b'<') => return self.aggregate(ty),
            Token::Word("splat") if self.module.types.lanes(ty).is_some() => {
                self.advance();
                let start = self.lexer.start;
                let lane = self.in_brackets(Self::typed_constant)?;
                self.check_type(start, lane, self.module.types.scalar(ty))?;
                return Ok(self.module.splat(ty, lane));
            }
            Token::Word("asm") => return self.inline_asm(ty),
            Token::Word(word @ ("blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth")) => {
                return Err(self.error(format!("`{word}` is not supported")).of_kind(crate::ErrorKind::Unsupported));
            }
            Token::Word(word) if starts_instruction(word) => return self.constant_expression(),
            _ => return Err(self.expected(&format!("a value of type `{}`", self.module.display_type(ty)))),
        };
        self.advance();
        Ok(value)
    }

    fn global_address(&mut self, name: Name, ty: Type) -> Result<Value> {
        if !self.module.types.is_pointer(ty) {
            return Err(self.error(format!("this is a pointer, but `{}` is expected", self.module.display_type(ty))));
        }
        let key = self.key(name);
        let span = self.span();
        let module = &mut self.module;
        let unknown = || Named { item: module.reserve_global(ty), undefined_at: Some(span) };
        let id = self.globals.entry(key).or_insert_with(unknown).item;
        Ok(self.module[id].address)
    }

    fn aggregate(&mut self, ty: Type) -> Result<Value> {
        let start = self.lexer.start;
        let packed = self.eat_struct_opening();
        let (close, fits) = match packed {
            Some(packed) => (b'}', self.module.types.fields(ty).is_some() && self.module.types.is_packed(ty) == packed),
            None if self.advance() == Token::Punctuation(b'[') => {
                (b']', matches!(self.module.types[ty], TypeKind::Array { .. }))
            }
            None => (b'>', self.module.types.lanes(ty).is_some()),
        };
        let mut members = SmallVec::<[Value; 16]>::new();
        self.list(close, |parser| {
            let start = parser.lexer.start;
            let member = parser.typed_constant()?;
            let wanted = parser.module.types.member(ty, members.len() as u64).unwrap_or(parser.type_of(member));
            parser.check_type(start, member, wanted).map(|member| members.push(member))
        })?;
        if packed == Some(true) {
            self.expect(b'>')?;
        }
        if !fits || self.module.types.member_count(ty) != Some(members.len() as u64) {
            return Err(
                self.error_from(start, format!("this is no constant of type `{}`", self.module.display_type(ty)))
            );
        }
        // LLVM keeps an array of bytes as a string, however it was written.
        let is_bytes = matches!(self.module.types[ty], TypeKind::Array { element: Type::I8, .. });
        let byte = |&member: &Value| self.module.as_u64(member).filter(|_| is_bytes).map(|byte| byte as u8);
        Ok(match members.iter().map(byte).collect::<Option<Vec<u8>>>().filter(|_| is_bytes) {
            Some(bytes) => self.module.bytes(&bytes),
            None => self.module.aggregate(ty, &members),
        })
    }

    fn inline_asm(&mut self, ty: Type) -> Result<Value> {
        self.advance();
        let mut flags = AsmFlags::empty();
        for (word, flag) in ["sideeffect", "alignstack", "inteldialect", "unwind"].into_iter().zip(AsmFlags::all()) {
            flags.set(flag, self.eat_word(word));
        }
        let text = self.string()?;
        self.expect(b',')?;
        let constraints = self.string()?;
        Ok(self.module.intern_constant(ty, Constant::InlineAsm { text, constraints, flags }))
    }

    /// `opcode flags (operands)`, with any opcode that some LLVM has allowed.
    pub(super) fn constant_expression(&mut self) -> Result<Value> {
        let start = self.lexer.start;
        let Some((mut op, flags)) = self.pure_operation()? else { return Err(self.expected("a constant")) };
        if self.eat_word("inrange") {
            self.in_brackets(|parser| parser.verbatim(false))?;
        }
        self.expect(b'(')?;
        if let Op::Gep(source) = &mut op {
            *source = self.ty()?;
            self.expect(b',')?;
        }
        let mut operands = Operands::new();
        loop {
            self.eat_word("inrange");
            operands.push(self.typed_constant()?);
            if !self.eat_comma_before_operand() {
                break;
            }
        }
        let (op, ty) = self.finish_pure_operation(start, op, &operands)?;
        self.expect(b')')?;
        Ok(self.module.constant_expr(ty, op, flags, &operands))
    }
}
