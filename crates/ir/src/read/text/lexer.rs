//! Cuts LLVM text into tokens, which borrow from it. Comments and strings may hold any bytes.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A keyword, a type such as `i32`, or an enumerator.
    Word(&'a str),
    /// An integer or a float, in any notation that starts with a digit or a sign.
    Number(&'a str),
    /// `"…"`, with its escapes still in it.
    String(&'a [u8]),
    /// `c"…"`
    Bytes(&'a [u8]),
    /// `name:`
    Label(Name<'a>),
    /// `%name`
    Local(Name<'a>),
    /// `@name`
    Global(Name<'a>),
    /// `$name`
    Comdat(Name<'a>),
    /// `!name`
    Metadata(Name<'a>),
    /// `#0` or `#dbg_value`
    Hash(Name<'a>),
    Punctuation(u8),
    /// Something that starts no token, or a string that never ends.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name<'a> {
    Number(u64),
    /// With its escapes still in it.
    Text(&'a [u8]),
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub text: &'a [u8],
    /// The start of the text, as far as it is UTF-8. Words in it need no check of their own.
    checked: &'a str,
    /// Where the last token started and ended, and where the one before it ended.
    pub start: usize,
    pub end: usize,
    pub previous_end: usize,
}

static IS_NAME_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

fn is_name_byte(byte: u8) -> bool {
    IS_NAME_BYTE[usize::from(byte)]
}

#[inline]
fn unquoted_name(bytes: &[u8]) -> Name<'_> {
    let digit = |number: u64, byte: &u8| number.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into());
    bytes.iter().try_fold(0, digit).map_or(Name::Text(bytes), Name::Number)
}

/// Resolves `\\` and `\0A`. Any other backslash stands for itself.
pub fn unescape(raw: &[u8]) -> Cow<'_, [u8]> {
    if !raw.contains(&b'\\') {
        return Cow::Borrowed(raw);
    }
    let mut bytes = Vec::with_capacity(raw.len());
    let mut rest = raw;
    loop {
        let hex = |digit: &u8| char::from(*digit).to_digit(16);
        let (byte, len) = match rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => {
                hex(high).zip(hex(low)).map_or((b'\\', 1), |(high, low)| ((high * 16 + low) as u8, 3))
            }
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let checked = str::from_utf8(text).or_else(|error| str::from_utf8(&text[..error.valid_up_to()]));
        Self { text, checked: checked.unwrap_or_default(), start: 0, end: 0, previous_end: 0 }
    }

    pub fn seek(&mut self, at: usize) {
        self.start = at;
        self.end = at;
        self.previous_end = at;
    }

    /// The last token, which is ASCII.
    #[inline]
    fn word(&self) -> &'a str {
        let span = self.start..self.end;
        self.checked.get(span.clone()).unwrap_or_else(|| str::from_utf8(&self.text[span]).unwrap_or_default())
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.end).copied()
    }

    fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.text[self.end..];
        let len = rest.iter().position(|&byte| !keep(byte)).unwrap_or(rest.len());
        self.end += len;
        &rest[..len]
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.end += usize::from(found);
        found
    }

    /// Most tokens follow the last one directly, or after one space.
    #[inline(always)]
    fn skip_blanks(&mut self) {
        self.eat(b' ');
        if self.peek().is_some_and(|byte| byte <= b' ' || byte == b';' || byte == b'/') {
            self.skip_lines_and_comments();
        }
    }

    fn skip_lines_and_comments(&mut self) {
        loop {
            self.take_while(|byte| byte.is_ascii_whitespace());
            match self.text[self.end..] {
                [b';', ..] => drop(self.take_while(|byte| byte != b'\n' && byte != b'\r')),
                [b'/', b'*', ref rest @ ..] => {
                    let len = rest.windows(2).position(|pair| pair == b"*/");
                    self.end = len.map_or(self.text.len(), |len| self.end + len + 4);
                }
                _ => return,
            }
        }
    }

    /// The rest of a string whose opening quote has been read.
    fn string(&mut self) -> Option<&'a [u8]> {
        let content = self.take_while(|byte| byte != b'"');
        self.eat(b'"').then_some(content)
    }

    fn name(&mut self) -> Option<Name<'a>> {
        if self.eat(b'"') {
            return self.string().map(Name::Text);
        }
        Some(self.take_while(is_name_byte)).filter(|name| !name.is_empty()).map(unquoted_name)
    }

    pub fn next(&mut self) -> Token<'a> {
        self.previous_end = self.end;
        self.skip_blanks();
        self.start = self.end;
        let Some(first) = self.peek() else { return Token::End };
        self.end += 1;
        let token = match first {
            b'%' => self.name().map(Token::Local),
            b'@' => self.name().map(Token::Global),
            b'#' => self.name().map(Token::Hash),
            b'$' => self.name().map(|name| if self.eat(b':') { self.label() } else { Token::Comdat(name) }),
            b'!' => Some(match self.take_while(|byte| is_name_byte(byte) || byte == b'\\') {
                [] => Token::Punctuation(b'!'),
                name => Token::Metadata(unquoted_name(name)),
            }),
            b'"' => self
                .string()
                .map(|text| if self.eat(b':') { Token::Label(Name::Text(text)) } else { Token::String(text) }),
            b'c' if self.eat(b'"') => self.string().map(Token::Bytes),
            b'=' | b',' | b'*' | b'|' | b'^' | b':' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' => {
                Some(Token::Punctuation(first))
            }
            _ if is_name_byte(first) || first == b'+' => Some(self.word_or_number(first)),
            _ => None,
        };
        token.unwrap_or(Token::Invalid)
    }

    fn label(&self) -> Token<'a> {
        Token::Label(unquoted_name(&self.text[self.start..self.end - 1]))
    }

    #[inline(always)]
    fn word_or_number(&mut self, first: u8) -> Token<'a> {
        self.take_while(is_name_byte);
        if self.eat(b':') {
            return self.label();
        }
        if !(first.is_ascii_digit() || matches!(first, b'-' | b'+')) {
            return Token::Word(self.word());
        }
        if matches!(self.text[self.end - 1], b'e' | b'E' | b'p' | b'P') && self.eat(b'+') {
            self.take_while(|byte| byte.is_ascii_digit());
        }
        Token::Number(self.word())
    }

    /// Whether the last token is on a later line than the one before it.
    pub fn is_on_new_line(&self) -> bool {
        self.text[self.previous_end..self.start].contains(&b'\n')
    }
}

/// What the parser must know before it starts.
#[derive(Default)]
pub struct Survey {
    /// Whether any pointer type is written with `*`.
    pub has_typed_pointers: bool,
    /// Where the `#` of each `attributes #N` is. They come last in a file, but calls need them.
    pub attribute_groups: Vec<usize>,
}

pub fn survey(mut lexer: Lexer) -> Survey {
    let text = lexer.text;
    let mut found = Survey::default();
    loop {
        // Whole chunks without a branch, which the compiler turns into vector compares.
        let is_plain = |byte: u8| (byte != b';') & (byte != b'/') & (byte != b'"') & (byte != b'*') & (byte != b'#');
        let chunks = text[lexer.end..].as_chunks::<16>().0.iter();
        lexer.end += 16 * chunks.take_while(|chunk| chunk.iter().fold(true, |all, &byte| all & is_plain(byte))).count();
        lexer.take_while(is_plain);
        lexer.skip_blanks();
        let Some(byte) = lexer.peek() else { return found };
        if byte == b'#' && text[..lexer.end].trim_ascii_end().ends_with(b"attributes") {
            found.attribute_groups.push(lexer.end);
        }
        found.has_typed_pointers |= byte == b'*';
        lexer.end += 1;
        if byte == b'"' {
            lexer.string();
        }
    }
}
