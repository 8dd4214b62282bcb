//! Writes LLVM's bitstream. It uses no abbreviations, which no reader requires.

use crate::bitcode::{MAGIC, entry};

/// Enough for the ids that every block has.
const ID_WIDTH: u32 = 2;

pub struct Stream {
    bytes: Vec<u8>,
    pending: Pending,
    /// Where the content of each open block starts.
    open_blocks: Vec<usize>,
}

/// The bits that do not fill a word yet.
#[derive(Clone, Copy, Default)]
struct Pending {
    bits: u64,
    count: u32,
}

impl Pending {
    #[inline(always)]
    fn fixed(&mut self, bytes: &mut Vec<u8>, value: u32, width: u32) {
        self.bits |= u64::from(value) << self.count;
        self.count += width;
        if self.count >= 32 {
            bytes.extend_from_slice(&(self.bits as u32).to_le_bytes());
            self.bits >>= 32;
            self.count -= 32;
        }
    }

    /// Every operand has this form, so it is written five chunks at a time.
    #[inline(always)]
    fn vbr6(&mut self, bytes: &mut Vec<u8>, mut value: u64) {
        /// The bit of each chunk that says that another follows.
        const MORE: u32 = 0x2082_0820;
        let spread = |bits: u32| {
            bits & 31 | (bits & 31 << 5) << 1 | (bits & 31 << 10) << 2 | (bits & 31 << 15) << 3 | (bits & 31 << 20) << 4
        };
        if value < 32 {
            return self.fixed(bytes, value as u32, 6);
        }
        while value >> 25 != 0 {
            self.fixed(bytes, spread(value as u32) | MORE, 30);
            value >>= 25;
        }
        let before_last = 6 * (value.ilog2() / 5);
        self.fixed(bytes, spread(value as u32) | MORE & ((1 << before_last) - 1), before_last + 6);
    }
}

impl Stream {
    pub fn new() -> Self {
        Self { bytes: MAGIC.to_vec(), pending: Pending::default(), open_blocks: Vec::new() }
    }

    fn fixed(&mut self, value: u32, width: u32) {
        self.pending.fixed(&mut self.bytes, value, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending.count) % 32);
    }

    pub fn enter(&mut self, block: u32) {
        self.fixed(entry::ENTER_BLOCK, ID_WIDTH);
        // Both have a variable width, and fit one chunk of it.
        self.fixed(block, 8);
        self.fixed(ID_WIDTH, 4);
        self.align();
        self.fixed(0, 32);
        self.open_blocks.push(self.bytes.len());
    }

    pub fn leave(&mut self) {
        self.fixed(entry::END_BLOCK, ID_WIDTH);
        self.align();
        if let Some(start) = self.open_blocks.pop() {
            let words = (self.bytes.len() - start) as u32 / 4;
            self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        }
    }

    /// A record of these numbers and then this text.
    pub fn record_with_text(&mut self, code: u32, operands: &[u64], text: &[u8]) {
        // A copy stays in registers.
        let mut pending = self.pending;
        let bytes = &mut self.bytes;
        pending.fixed(bytes, entry::UNABBREVIATED, ID_WIDTH);
        pending.vbr6(bytes, code.into());
        pending.vbr6(bytes, (operands.len() + text.len()) as u64);
        operands.iter().for_each(|&operand| pending.vbr6(bytes, operand));
        text.iter().for_each(|&byte| pending.vbr6(bytes, byte.into()));
        self.pending = pending;
    }

    pub fn record(&mut self, code: u32, operands: &[u64]) {
        self.record_with_text(code, operands, &[]);
    }

    /// A block that only lists names, if there are any.
    pub fn names<'n>(&mut self, block: u32, names: impl Iterator<Item = &'n [u8]>) {
        let mut names = names.peekable();
        if names.peek().is_some() {
            self.enter(block);
            names.for_each(|name| self.record_with_text(1, &[], name));
            self.leave();
        }
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }
}
