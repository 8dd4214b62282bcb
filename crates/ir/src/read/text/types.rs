//! Types, and the definitions of named ones.

use smallvec::SmallVec;

use super::lexer::{Name, Token};
use super::{Named, Parser};
use crate::{FloatKind, Result, Space, Type, TypeKind, limits};

type TypeList = SmallVec<[Type; 8]>;

pub(super) fn starts_type(word: &str) -> bool {
    matches!(word, "ptr" | "void" | "label" | "metadata" | "token" | "target")
        || int_width(word).is_some()
        || float_kind(word).is_some()
}

/// The width of an integer type or a byte type.
fn int_width(word: &str) -> Option<u64> {
    word.strip_prefix(['i', 'b'])?.parse().ok()
}

fn float_kind(word: &str) -> Option<FloatKind> {
    FloatKind::ALL.into_iter().find(|kind| kind.name() == word)
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        let mut ty = self.nested(Self::base_type)?;
        for _ in 0..limits::NESTING {
            ty = match self.token {
                Token::Punctuation(b'*') | Token::Word("addrspace") => {
                    let space = self.address_space()?.unwrap_or(Space::DEFAULT);
                    self.expect(b'*')?;
                    self.module.pointer_to(ty, space)
                }
                Token::Punctuation(b'(') => self.nested(|parser| parser.function_type(ty))?,
                _ => return Ok(ty),
            };
        }
        Err(self
            .error(format!("this type is nested more than {} levels deep", limits::NESTING))
            .of_kind(crate::ErrorKind::Limit))
    }

    pub(super) fn address_space(&mut self) -> Result<Option<Space>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.in_brackets(|parser| {
            let layout = &parser.module.layout;
            let space = match parser.token {
                Token::String(b"A") => layout.alloca_space,
                Token::String(b"G") => layout.global_space,
                Token::String(b"P") => layout.program_space,
                _ => return parser.number().map(Space).map(Some),
            };
            parser.advance();
            Ok(Some(space))
        })
    }

    fn base_type(&mut self) -> Result<Type> {
        let span = self.span();
        let ty = match self.token {
            Token::Word("i32") => Type::I32,
            Token::Word("void") => Type::VOID,
            Token::Word("label") => Type::LABEL,
            Token::Word("metadata") => Type::METADATA,
            Token::Word("token") => Type::TOKEN,
            Token::Word("ptr") if self.module.dialect.typed_pointers => {
                return Err(self.error("`ptr` cannot be used beside typed pointers"));
            }
            Token::Word("ptr") => {
                self.advance();
                let space = self.address_space()?.unwrap_or(Space::DEFAULT);
                return Ok(self.module.types.pointer(space, None));
            }
            Token::Word("target") => return self.target_type(),
            Token::Word(word) => match (int_width(word), float_kind(word)) {
                (Some(bits), _) if (1..=limits::INTEGER_BITS.into()).contains(&bits) => {
                    self.module.dialect.byte_types |= word.starts_with('b');
                    self.module.types.int(bits as u32)
                }
                (Some(0), _) => return Err(self.error("an integer must have at least one bit")),
                (Some(_), _) => {
                    return Err(self
                        .error(format!("an integer may have at most {} bits", limits::INTEGER_BITS))
                        .of_kind(crate::ErrorKind::Limit));
                }
                (_, Some(kind)) => self.module.types.intern(TypeKind::Float(kind)),
                _ => return Err(self.expected("a type")),
            },
            Token::Local(name) => {
                let key = self.key(name);
                let types = &mut self.module.types;
                let unknown = || Named { item: types.named_struct(key.text()), undefined_at: Some(span) };
                self.types.entry(key).or_insert_with(unknown).item
            }
            Token::Punctuation(b'[' | b'{' | b'<') => {
                return match self.struct_fields()? {
                    Some((fields, packed)) => Ok(self.module.types.literal_struct(&fields, packed)),
                    None => self.array_or_vector_type(),
                };
            }
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        Ok(ty)
    }

    /// Whether `{` or `<{` comes next, and if so, whether it is the second.
    pub(super) fn eat_struct_opening(&mut self) -> Option<bool> {
        let packed = self.is_at(b'<') && self.peek() == Token::Punctuation(b'{') && self.eat(b'<');
        self.eat(b'{').then_some(packed)
    }

    fn struct_fields(&mut self) -> Result<Option<(TypeList, bool)>> {
        let Some(packed) = self.eat_struct_opening() else { return Ok(None) };
        let mut fields = TypeList::new();
        self.list(b'}', |parser| parser.ty().map(|field| fields.push(field)))?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Some((fields, packed)))
    }

    fn array_or_vector_type(&mut self) -> Result<Type> {
        let start = self.lexer.start;
        let is_array = self.advance() == Token::Punctuation(b'[');
        let is_scalable = !is_array && self.eat_word("vscale") && self.eat_word("x");
        let len: u64 = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(if is_array { b']' } else { b'>' })?;
        if is_array {
            return Ok(self.module.types.array(element, len));
        }
        let Some(len) = u32::try_from(len).ok().filter(|len| (1..=limits::VECTOR_LANES).contains(len)) else {
            let error = self.error_from(start, format!("a vector must have 1 to {} lanes", limits::VECTOR_LANES));
            return Err(if len == 0 { error } else { error.of_kind(crate::ErrorKind::Limit) });
        };
        let kind =
            if is_scalable { TypeKind::ScalableVector { element, len } } else { TypeKind::Vector { element, len } };
        Ok(self.module.types.intern(kind))
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        let mut params = TypeList::new();
        let mut variadic = false;
        self.expect(b'(')?;
        self.list(b')', |parser| {
            variadic = parser.eat_word("...");
            if variadic { Ok(()) } else { parser.ty().map(|param| params.push(param)) }
        })?;
        Ok(self.module.types.function(result, &params, variadic))
    }

    fn target_type(&mut self) -> Result<Type> {
        self.advance();
        self.in_brackets(|parser| {
            let name = parser.string()?;
            let mut types = TypeList::new();
            let mut ints = SmallVec::<[u32; 8]>::new();
            while parser.eat(b',') {
                match parser.token {
                    Token::Number(_) => ints.push(parser.number()?),
                    _ => types.push(parser.ty()?),
                }
            }
            Ok(parser.module.types.target(name, &types, &ints))
        })
    }

    /// `%name = type …`
    pub(super) fn type_definition(&mut self, name: Name) -> Result<()> {
        let span = self.span();
        let key = self.key(name);
        self.advance();
        self.expect(b'=')?;
        self.expect_word("type")?;
        let is_opaque = self.eat_word("opaque");
        let fields = if is_opaque { None } else { self.struct_fields()? };
        let alias = if is_opaque || fields.is_some() { None } else { Some(self.ty()?) };
        let ty = match (self.types.get(&key), alias) {
            (Some(Named { undefined_at: None, .. }), _) | (Some(_), Some(_)) => return Err(self.redefined(span)),
            (Some(used), None) => used.item,
            (None, alias) => alias.unwrap_or_else(|| self.module.types.named_struct(key.text())),
        };
        if let Some((fields, packed)) = fields {
            self.module.types.define_struct(ty, &fields, packed);
        }
        self.types.insert(key, Named { item: ty, undefined_at: None });
        Ok(())
    }
}
