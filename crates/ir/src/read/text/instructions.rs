//! Instructions, but for calls. Constant expressions share the ones that only compute.

use smallvec::SmallVec;

use super::Parser;
use super::lexer::Token;
use crate::edit::Operands;
use crate::read::bytes;
use crate::*;

pub(super) enum Parsed {
    Instruction(InstData),
    /// A call of `llvm.dbg.*`, which becomes a record.
    DebugIntrinsic(Record, RecordDetail),
}

/// An operation that only computes, with dummies for the parts that follow its opcode.
fn pure_opcode(word: &str) -> Option<Op> {
    Some(match word {
        "getelementptr" => Op::Gep(Type::VOID),
        "icmp" => Op::ICmp(IntPredicate::Eq),
        "fcmp" => Op::FCmp(FloatPredicate::False),
        "select" => Op::Select,
        "extractelement" => Op::ExtractElement,
        "insertelement" => Op::InsertElement,
        "shufflevector" => Op::ShuffleVector,
        "extractvalue" => Op::ExtractValue(List::EMPTY),
        "insertvalue" => Op::InsertValue(List::EMPTY),
        "fneg" => Op::FNeg,
        "freeze" => Op::Freeze,
        _ => BinaryOp::from_name(word).map(Op::Binary).or_else(|| CastOp::from_name(word).map(Op::Cast))?,
    })
}

/// Exceptions and computed jumps, which no GPU has.
fn is_unsupported(word: &str) -> bool {
    matches!(word, "invoke" | "landingpad" | "resume" | "indirectbr" | "callbr")
        || matches!(word, "catchswitch" | "catchpad" | "catchret" | "cleanuppad" | "cleanupret")
}

pub(super) fn starts_instruction(word: &str) -> bool {
    matches!(word, "call" | "tail" | "musttail" | "notail" | "load" | "store" | "alloca" | "phi" | "va_arg")
        || matches!(word, "br" | "ret" | "switch" | "unreachable" | "atomicrmw" | "cmpxchg" | "fence")
        || pure_opcode(word).is_some()
        || is_unsupported(word)
}

impl Parser<'_> {
    pub(super) fn instruction(&mut self, operands: &mut Operands) -> Result<Parsed> {
        let start = self.lexer.start;
        if let Some((op, flags)) = self.pure_operation()? {
            let (op, ty) = self.pure_operands(start, op, operands)?;
            return Ok(Parsed::Instruction(InstData { flags, ..InstData::new(op, ty) }));
        }
        let word = match self.token {
            Token::Word("call" | "tail" | "musttail" | "notail") => return self.call(operands),
            Token::Word(word) if is_unsupported(word) => {
                return Err(self.error(format!("`{word}` is not supported")).of_kind(crate::ErrorKind::Unsupported));
            }
            Token::Word(word) if starts_instruction(word) => word,
            _ => return Err(self.expected("an instruction")),
        };
        self.advance();
        let flags = if word == "phi" { self.flags() } else { Flags::empty() };
        let (op, ty) = match word {
            "phi" => self.phi(operands)?,
            "alloca" => self.alloca(operands)?,
            "load" | "store" | "atomicrmw" | "cmpxchg" => return self.memory_access(start, word, operands),
            "fence" => {
                let scope = self.sync_scope()?;
                (Op::Fence(self.ordering()?, scope), Type::VOID)
            }
            "va_arg" => {
                operands.push(self.typed_value()?);
                self.expect(b',')?;
                (Op::VaArg, self.ty()?)
            }
            _ => (self.terminator(word, operands)?, Type::VOID),
        };
        Ok(Parsed::Instruction(InstData { flags, ..InstData::new(op, ty) }))
    }

    pub(super) fn flags(&mut self) -> Flags {
        let named = |word: &str| Flags::WORDS.iter().find(|entry| entry.1 == word).map(|entry| entry.0);
        std::iter::from_fn(|| self.keyword(named)).collect()
    }

    /// The opcode, flags and predicate of an operation that only computes, if one comes next.
    pub(super) fn pure_operation(&mut self) -> Result<Option<(Op, Flags)>> {
        let Some(op) = self.keyword(pure_opcode) else { return Ok(None) };
        let flags = self.flags();
        let op = match op {
            Op::ICmp(_) => self.keyword(IntPredicate::from_name).map(Op::ICmp),
            Op::FCmp(_) => self.keyword(FloatPredicate::from_name).map(Op::FCmp),
            _ => Some(op),
        };
        Ok(Some((op.ok_or_else(|| self.expected("a predicate"))?, flags)))
    }

    /// Takes a comma, unless what follows it is an index or a trailing part of the instruction.
    pub(super) fn eat_comma_before_operand(&mut self) -> bool {
        self.is_at(b',')
            && !matches!(self.peek(), Token::Metadata(_) | Token::Number(_) | Token::Word("align" | "addrspace"))
            && self.eat(b',')
    }

    fn typed_operands(&mut self, operands: &mut Operands) -> Result<()> {
        loop {
            operands.push(self.typed_value()?);
            if !self.eat_comma_before_operand() {
                return Ok(());
            }
        }
    }

    fn pure_operands(&mut self, start: usize, mut op: Op, operands: &mut Operands) -> Result<(Op, Type)> {
        if let Op::Gep(source) = &mut op {
            *source = self.ty()?;
            self.expect(b',')?;
        }
        if matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_)) {
            let ty = self.ty()?;
            operands.push(self.value(ty)?);
            self.expect(b',')?;
            operands.push(self.value(ty)?);
        } else {
            self.typed_operands(operands)?;
        }
        self.finish_pure_operation(start, op, operands)
    }

    /// Reads what follows the operands, and works out the type of the result.
    pub(super) fn finish_pure_operation(&mut self, start: usize, mut op: Op, operands: &[Value]) -> Result<(Op, Type)> {
        let types: SmallVec<[Type; 4]> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        if let Op::ExtractValue(path) | Op::InsertValue(path) = &mut op {
            let mut indexes = SmallVec::<[u32; 4]>::new();
            while self.is_at(b',') && matches!(self.peek(), Token::Number(_)) && self.eat(b',') {
                indexes.push(self.number()?);
            }
            *path = self.module.paths.intern(&indexes);
        }
        let module = &mut self.module;
        let ty = match (op, &types[..]) {
            (Op::Cast(cast), &[from]) => {
                self.expect_word("to")?;
                let to = self.ty()?;
                op = Op::Cast(bytes::cast(&self.module, cast, from, to));
                Some(to)
            }
            (Op::Binary(_), &[ty, _]) | (Op::FNeg | Op::Freeze, &[ty]) | (Op::Select, &[_, ty, _]) => Some(ty),
            (Op::InsertElement, &[ty, _, _]) | (Op::InsertValue(_), &[ty, _]) => Some(ty),
            (Op::ICmp(_) | Op::FCmp(_), &[ty, _]) => Some(module.types.shaped_like(ty, Type::I1)),
            (Op::ExtractElement, &[ty, _]) => Some(module.types.scalar(ty)),
            (Op::ShuffleVector, &[ty, _, mask]) => Some(module.types.shaped_like(mask, module.types.scalar(ty))),
            (Op::ExtractValue(path), &[ty]) => module.types.member_at(ty, &module.paths[path]),
            (Op::Gep(source), &[base, ref indexes @ ..]) => {
                self.check_pointee(start, base, source)?;
                self.module.gep_type(source, base, operands[1..].iter().copied().zip(indexes.iter().copied()))
            }
            _ => None,
        };
        Ok((op, ty.ok_or_else(|| self.error_from(start, format!("these operands do not fit `{}`", op.name())))?))
    }

    fn check_pointee(&self, start: usize, pointer: Type, wanted: Type) -> Result<()> {
        let types = &self.module.types;
        match types.pointee(types.scalar(pointer)) {
            Some(pointee) if pointee != wanted => Err(self.mismatch(start, wanted, pointee)),
            _ => Ok(()),
        }
    }

    fn phi(&mut self, operands: &mut Operands) -> Result<(Op, Type)> {
        let ty = self.ty()?;
        while self.eat(b'[') {
            operands.push(self.value(ty)?);
            self.expect(b',')?;
            operands.push(self.block_name()?);
            self.expect(b']')?;
            self.eat_comma_before_operand();
        }
        Ok((Op::Phi, ty))
    }

    fn trailing_alignment(&mut self) -> Result<Align> {
        let is_stated = self.is_at(b',') && self.peek() == Token::Word("align") && self.eat(b',');
        if is_stated { self.alignment() } else { Ok(Align::UNSTATED) }
    }

    fn alloca(&mut self, operands: &mut Operands) -> Result<(Op, Type)> {
        if let Token::Word(word @ ("inalloca" | "swifterror")) = self.token {
            return Err(self.error(format!("`{word}` is not supported")).of_kind(crate::ErrorKind::Unsupported));
        }
        let ty = self.ty()?;
        operands.push(if self.eat_comma_before_operand() { self.typed_value()? } else { self.module.i32(1) });
        let align = self.trailing_alignment()?;
        let has_space = self.is_at(b',') && self.peek() == Token::Word("addrspace") && self.eat(b',');
        let space = if has_space { self.address_space()? } else { None };
        Ok((Op::Alloca { ty, align }, self.module.pointer_to(ty, space.unwrap_or(Space::DEFAULT))))
    }

    fn sync_scope(&mut self) -> Result<SyncScope> {
        let name = if self.eat_word("singlethread") {
            self.module.strings.add("singlethread")
        } else if self.eat_word("syncscope") {
            self.in_brackets(Self::string)?
        } else {
            Str::EMPTY
        };
        self.module.sync_scope(name).ok_or_else(|| {
            self.error("a module may have at most 255 synchronisation scopes").of_kind(crate::ErrorKind::Limit)
        })
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.keyword(Ordering::from_name).ok_or_else(|| self.expected("an atomic ordering"))
    }

    fn memory_access(&mut self, start: usize, word: &str, operands: &mut Operands) -> Result<Parsed> {
        let is_atomic = self.eat_word("atomic") || matches!(word, "atomicrmw" | "cmpxchg");
        let weak = self.eat_word("weak");
        let mut access = Access { volatile: self.eat_word("volatile"), ..Access::default() };
        let flags =
            if word == "atomicrmw" && self.eat_word("elementwise") { Flags::ELEMENTWISE } else { Flags::empty() };
        let update = if word == "atomicrmw" { self.keyword(RmwOp::from_name) } else { None };
        let loaded = if word == "load" { Some(self.ty()?) } else { None };
        if loaded.is_some() {
            self.expect(b',')?;
        }
        self.typed_operands(operands)?;
        if is_atomic {
            access.scope = self.sync_scope()?;
            access.ordering = self.ordering()?;
        }
        let failure = if word == "cmpxchg" { self.ordering()? } else { Ordering::NotAtomic };
        access.align = self.trailing_alignment()?;

        let (op, pointer, held, result) = match (word, loaded, update, &operands[..]) {
            (_, Some(ty), _, &[pointer]) => (Op::Load(access), pointer, ty, ty),
            ("store", _, _, &[value, pointer]) => (Op::Store(access), pointer, self.type_of(value), Type::VOID),
            (_, _, Some(update), &[pointer, value]) => {
                (Op::AtomicRmw(update, access), pointer, self.type_of(value), self.type_of(value))
            }
            ("cmpxchg", _, _, &[pointer, value, _]) => {
                let ty = self.type_of(value);
                (
                    Op::CmpXchg { access, failure, weak },
                    pointer,
                    ty,
                    self.module.types.literal_struct(&[ty, Type::I1], false),
                )
            }
            _ => return Err(self.error_from(start, format!("these operands do not fit `{word}`"))),
        };
        self.check_pointee(start, self.type_of(pointer), held)?;
        Ok(Parsed::Instruction(InstData { flags, ..InstData::new(op, result) }))
    }

    fn label(&mut self) -> Result<Value> {
        self.expect_word("label")?;
        self.block_name()
    }

    fn terminator(&mut self, word: &str, operands: &mut Operands) -> Result<Op> {
        match word {
            "ret" => {
                let ty = self.ty()?;
                if ty != Type::VOID {
                    operands.push(self.value(ty)?);
                }
                Ok(Op::Ret)
            }
            "br" if self.token == Token::Word("label") => {
                operands.push(self.label()?);
                Ok(Op::Br)
            }
            "br" => {
                operands.push(self.typed_value()?);
                for _ in 0..2 {
                    self.expect(b',')?;
                    operands.push(self.label()?);
                }
                Ok(Op::CondBr)
            }
            "switch" => {
                operands.push(self.typed_value()?);
                self.expect(b',')?;
                operands.push(self.label()?);
                self.expect(b'[')?;
                while !self.eat(b']') {
                    operands.push(self.typed_constant()?);
                    self.expect(b',')?;
                    operands.push(self.label()?);
                }
                Ok(Op::Switch)
            }
            _ => Ok(Op::Unreachable),
        }
    }
}
