//! Numbers in a string of bits, in the forms of LLVM's bitstream.

use super::damaged;
use crate::Result;
use crate::bitcode::CHAR6;

/// A position in a string of bits. Past the end it reads zeros, so that only a whole record needs a check.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    pub bytes: &'a [u8],
    pub position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.position >> 3;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => word,
            None => last_word(self.bytes, start),
        };
        u64::from_le_bytes(word) >> (self.position & 7)
    }

    #[inline(always)]
    pub fn fixed(&mut self, width: u8) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += usize::from(width);
        value
    }

    /// A number in chunks of this width, whose highest bit says that another follows.
    #[inline(always)]
    pub fn vbr(&mut self, width: u8) -> u64 {
        let more = 1 << (width - 1);
        let mut value = 0;
        let mut shift = 0u32;
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)).wrapping_shl(shift);
            if chunk & more == 0 {
                return value;
            }
            shift = shift.wrapping_add(u32::from(width) - 1);
        }
    }

    #[inline(always)]
    pub fn operand(&mut self, encoding: Encoding) -> u64 {
        let chunk = self.peek() & u64::from(encoding.mask);
        if chunk & u64::from(encoding.more) != 0 {
            return self.vbr(encoding.width);
        }
        self.position += usize::from(encoding.width);
        if encoding.is_character { CHAR6[chunk as usize & 63].into() } else { chunk | encoding.literal }
    }

    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    /// Checks a count of things that take at least `bits` each, all of which must lie before `end`.
    #[inline(always)]
    pub fn fitting(&self, count: u64, bits: u64, end: usize) -> Result<usize> {
        if count.saturating_mul(bits) > end.saturating_sub(self.position) as u64 {
            return Err(damaged("a record is longer than its block"));
        }
        Ok(count as usize)
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> [u8; 8] {
    std::array::from_fn(|offset| bytes.get(start + offset).copied().unwrap_or(0))
}

/// Numbers in chunks of 6 bits, one after another, as nearly all are. It takes nine chunks in one load. The lengths
/// of numbers are unpredictable, so it does not branch on them.
pub struct Numbers<'a> {
    pub bits: Bits<'a>,
    word: u64,
    /// The highest bit of each chunk in `word` that ends a number.
    ends: u64,
}

impl<'a> Numbers<'a> {
    const NINE_CHUNKS: u64 = 0x20_8208_2082_0820;
    const FOUR_CHUNKS: u64 = 0x82_0820;

    #[inline(always)]
    pub fn new(bits: Bits<'a>) -> Self {
        let word = bits.peek();
        Self { bits, word, ends: !word & Self::NINE_CHUNKS }
    }

    #[inline(always)]
    pub fn next(&mut self) -> u64 {
        if self.ends & Self::FOUR_CHUNKS == 0 {
            *self = Self::new(self.bits);
            if self.ends & Self::FOUR_CHUNKS == 0 {
                self.ends = 0;
                return self.bits.vbr(6);
            }
        }
        let width = self.ends.trailing_zeros() + 1;
        let chunks = self.word & (self.ends ^ (self.ends - 1));
        self.word >>= width;
        self.ends >>= width;
        self.bits.position += width as usize;
        let pairs = chunks & 0x1_F01F | chunks >> 1 & 0x3E_03E0;
        pairs & 0x3FF | pairs >> 2 & 0xF_FC00
    }
}

/// How an abbreviation stores an operand. The forms share their fields, so that reading one takes no jump.
#[derive(Clone, Copy)]
pub struct Encoding {
    /// Its value if it takes no bits, or else 0.
    literal: u64,
    mask: u32,
    /// The bit that says that another chunk follows, or 0.
    more: u32,
    width: u8,
    is_character: bool,
}

impl Encoding {
    pub const CHARACTER: Self = Self { is_character: true, ..Self::fixed(6) };

    pub const fn literal(literal: u64) -> Self {
        Self { literal, ..Self::fixed(0) }
    }

    /// Of at most 32 bits.
    pub const fn fixed(width: u8) -> Self {
        Self { literal: 0, mask: ((1u64 << width) - 1) as u32, more: 0, width, is_character: false }
    }

    /// In chunks of 2 to 32 bits.
    pub const fn variable(width: u8) -> Self {
        Self { more: 1 << (width - 1), ..Self::fixed(width) }
    }

    pub fn is_literal(self) -> bool {
        self.width == 0
    }
}
