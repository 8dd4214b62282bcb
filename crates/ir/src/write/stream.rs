//! Writes LLVM's bitstream. It uses no abbreviations, which no reader requires.

use crate::bitcode::{MAGIC, entry};

/// Enough for the ids that every block has.
const ID_WIDTH: u32 = 2;

pub struct Stream {
    bytes: Vec<u8>,
    /// The bits that do not fill a word yet, and how many they are.
    pending: (u64, u32),
    /// Where the content of each open block starts.
    open_blocks: Vec<usize>,
}

impl Stream {
    pub fn new() -> Self {
        Self { bytes: MAGIC.to_vec(), pending: (0, 0), open_blocks: Vec::new() }
    }

    #[inline]
    fn fixed(&mut self, value: u32, width: u32) {
        let (bits, count) = &mut self.pending;
        *bits |= u64::from(value) << *count;
        *count += width;
        if *count >= 32 {
            self.bytes.extend((*bits as u32).to_le_bytes());
            *bits >>= 32;
            *count -= 32;
        }
    }

    #[inline]
    fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed((value & (more - 1) | more) as u32, width);
            value >>= width - 1;
        }
        self.fixed(value as u32, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending.1) % 32);
    }

    pub fn enter(&mut self, block: u32) {
        self.fixed(entry::ENTER_BLOCK, ID_WIDTH);
        self.vbr(block.into(), 8);
        self.vbr(ID_WIDTH.into(), 4);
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
        self.fixed(entry::UNABBREVIATED, ID_WIDTH);
        self.vbr(code.into(), 6);
        self.vbr((operands.len() + text.len()) as u64, 6);
        operands.iter().for_each(|&operand| self.vbr(operand, 6));
        text.iter().for_each(|&byte| self.vbr(byte.into(), 6));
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
