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

/// The one or two chunks of each number below 1024, and from bit 12 on their width.
static SHORT_FORMS: [u16; 1024] = {
    let mut forms = [0; 1024];
    let mut value = 0;
    while value < 1024 {
        forms[value as usize] = if value < 32 { 6 << 12 | value } else { 12 << 12 | value >> 5 << 6 | 32 | value & 31 };
        value += 1;
    }
    forms
};

/// The bits of a small number, and how many they are.
#[inline(always)]
fn short_form(value: u64) -> Option<(u32, u32)> {
    let form = u32::from(*SHORT_FORMS.get(usize::try_from(value).ok()?)?);
    Some((form & 0xFFF, form >> 12))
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

    /// Every operand has this form, so it is written two chunks at a time.
    #[inline(always)]
    fn vbr6(&mut self, bytes: &mut Vec<u8>, mut value: u64) {
        /// The bit of each chunk that says that another follows.
        const MORE: u32 = 0x820;
        loop {
            if let Some((bits, width)) = short_form(value) {
                return self.fixed(bytes, bits, width);
            }
            let low = value as u32 & 31 | (value as u32 & 31 << 5) << 1 | MORE;
            value >>= 10;
            if let Some((bits, width)) = short_form(value) {
                return self.fixed(bytes, bits << 12 | low, width + 12);
            }
            self.fixed(bytes, low, 12);
        }
    }

    #[inline(always)]
    fn start_record(&mut self, bytes: &mut Vec<u8>, code: u32, len: usize) {
        let (code, code_width) = short_form(code.into()).expect("the codes of records are small");
        let start = entry::UNABBREVIATED | code << ID_WIDTH;
        let start_width = ID_WIDTH + code_width;
        match short_form(len as u64) {
            Some((len, width)) => self.fixed(bytes, start | len << start_width, start_width + width),
            None => {
                self.fixed(bytes, start, start_width);
                self.vbr6(bytes, len as u64);
            }
        }
    }
}

impl Stream {
    pub fn new() -> Self {
        Self { bytes: MAGIC.to_vec(), pending: Pending::default(), open_blocks: Vec::new() }
    }

    /// Makes room, so that the bytes need not move. What stays unused is never touched.
    pub fn reserve(&mut self, bytes: usize) {
        self.bytes.reserve(bytes);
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
        pending.start_record(bytes, code, operands.len() + text.len());
        operands.iter().for_each(|&operand| pending.vbr6(bytes, operand));
        text.iter().for_each(|&byte| pending.vbr6(bytes, byte.into()));
        self.pending = pending;
    }

    pub fn record(&mut self, code: u32, operands: &[u64]) {
        self.inlined_record(code, operands);
    }

    /// For the commonest records, whose length and code are known where they are written.
    #[inline(always)]
    pub fn inlined_record(&mut self, code: u32, operands: &[u64]) {
        let mut pending = self.pending;
        pending.start_record(&mut self.bytes, code, operands.len());
        for &operand in operands {
            pending.vbr6(&mut self.bytes, operand);
        }
        self.pending = pending;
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
