//! LLVM's bitstream: blocks of records, some of them packed by abbreviations.

use super::bits::{Bits, Encoding, Numbers};
use super::damaged;
use crate::Result;
use crate::bitcode::{block, entry};
use crate::entity::Run;

/// More operands or abbreviations than any writer uses. Literals take no bits in a record, so
/// without a limit a small file could ask for a great deal of work.
const ABBREVIATION_LIMIT: usize = 128;

/// One operand of the definition of an abbreviation.
#[derive(Clone, Copy)]
enum Item {
    Scalar(Encoding),
    Array,
    Blob,
}

/// What follows a record's single numbers.
#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Encoding),
    Blob,
    /// No record can have this form. As in LLVM, that is a fault only once a record claims to.
    Impossible,
}

#[derive(Clone, Copy)]
struct Abbreviation {
    code: Encoding,
    scalars: Run,
    tail: Tail,
}

#[derive(Clone, Copy)]
struct Scope {
    id_width: u8,
    first_abbreviation: usize,
    first_encoding: usize,
    /// The position, in bits, of what follows the block.
    end: usize,
}

/// A block that has been passed over. [`Stream::enter`] reads it, now or later.
#[derive(Clone, Copy)]
pub struct BlockStart {
    pub id: u32,
    id_width: u8,
    start: usize,
    end: usize,
}

impl BlockStart {
    pub fn bits(self) -> usize {
        self.end - self.start
    }
}

pub enum Entry {
    End,
    Block(BlockStart),
    /// Its code. The rest is in [`Stream::operands`] and [`Stream::blob`].
    Record(u32),
}

pub struct Stream<'a> {
    /// It never shrinks, and has room for the single numbers of any abbreviation.
    operands: Vec<u64>,
    len: usize,
    pub blob: &'a [u8],
    bits: Bits<'a>,
    scope: Scope,
    outer_scopes: Vec<Scope>,
    encodings: Vec<Encoding>,
    /// How many of those outlive their block, since an inherited abbreviation may be among them.
    lasting_encodings: usize,
    abbreviations: Vec<Abbreviation>,
    /// The abbreviations that each kind of block starts with.
    inherited: [Vec<Abbreviation>; 32],
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            operands: vec![0; ABBREVIATION_LIMIT],
            len: 0,
            blob: &[],
            bits: Bits::new(bytes),
            scope: Scope { id_width: 2, first_abbreviation: 0, first_encoding: 0, end: bytes.len() * 8 },
            outer_scopes: Vec::new(),
            encodings: Vec::new(),
            lasting_encodings: 0,
            abbreviations: Vec::new(),
            inherited: Default::default(),
        }
    }

    /// The next block at the top of the file. Padding may follow the last.
    pub fn next_top_block(&mut self) -> Result<Option<BlockStart>> {
        if self.bits.fixed(2) != entry::ENTER_BLOCK.into() {
            return Ok(None);
        }
        self.pass_block().map(Some)
    }

    /// Starts on a block. After its [`Entry::End`], the stream is at what follows that block.
    pub fn enter(&mut self, block: BlockStart) {
        self.outer_scopes.push(self.scope);
        self.scope = Scope {
            id_width: block.id_width,
            first_abbreviation: self.abbreviations.len(),
            first_encoding: self.encodings.len(),
            end: block.end,
        };
        self.abbreviations.extend_from_slice(self.inherited.get(block.id as usize).map_or(&[], Vec::as_slice));
        self.bits.position = block.start;
    }

    #[inline(never)]
    pub fn next(&mut self) -> Result<Entry> {
        self.inlined_next()
    }

    /// For the loop over a function's records, which are most of a file.
    #[inline(always)]
    pub fn inlined_next(&mut self) -> Result<Entry> {
        loop {
            match self.bits.fixed(self.scope.id_width) as u32 {
                id @ entry::UNABBREVIATED.. => return self.record(id).map(Entry::Record),
                entry::END_BLOCK => return self.leave().map(|()| Entry::End),
                entry::ENTER_BLOCK => return self.pass_block().map(Entry::Block),
                entry::DEFINE_ABBREVIATION => {
                    let abbreviation = self.abbreviation()?;
                    self.abbreviations.push(abbreviation);
                }
            }
        }
    }

    /// The operands of the next record, if it has this code, exactly `COUNT` of them and no abbreviation. One
    /// comparison tells. The code must take two chunks, and the count one.
    #[inline(always)]
    pub fn next_if<const CODE: u32, const COUNT: usize>(&mut self) -> Option<[u64; COUNT]> {
        const { assert!(matches!(CODE, 32..1024) && COUNT < 32) };
        let chunks = u64::from(CODE & 31 | 32 | CODE >> 5 << 6) | (COUNT as u64) << 12;
        let mut bits = self.bits;
        if bits.fixed(self.scope.id_width + 18) != chunks << self.scope.id_width | u64::from(entry::UNABBREVIATED) {
            return None;
        }
        let mut numbers = Numbers::new(bits);
        let mut operands = [0; COUNT];
        for operand in &mut operands {
            *operand = numbers.next();
        }
        // What is wrong with it is left for `next` to say.
        (numbers.bits.position <= self.scope.end).then(|| self.bits.position = numbers.bits.position)?;
        Some(operands)
    }

    /// The code of the next record of a block that has no blocks of interest in it.
    #[inline]
    pub fn next_record(&mut self) -> Result<Option<u32>> {
        loop {
            match self.next()? {
                Entry::End => return Ok(None),
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(_) => {}
            }
        }
    }

    /// Reads the block that gives abbreviations to other blocks.
    pub fn block_info(&mut self, info: BlockStart) -> Result<()> {
        self.enter(info);
        let mut target = block::INFO as usize;
        loop {
            match self.bits.fixed(self.scope.id_width) as u32 {
                entry::END_BLOCK => return self.leave(),
                entry::ENTER_BLOCK => drop(self.pass_block()?),
                entry::DEFINE_ABBREVIATION => {
                    let abbreviation = self.abbreviation()?;
                    if let Some(list) = self.inherited.get_mut(target).filter(|list| list.len() < ABBREVIATION_LIMIT) {
                        list.push(abbreviation);
                        self.lasting_encodings = self.encodings.len();
                    }
                }
                id => {
                    if let (1, Some(&block)) = (self.record(id)?, self.operands().first()) {
                        target = block as usize;
                    }
                }
            }
        }
    }

    fn leave(&mut self) -> Result<()> {
        self.bits.align();
        if self.bits.position != self.scope.end {
            return Err(damaged("a block does not end where its length says"));
        }
        self.abbreviations.truncate(self.scope.first_abbreviation);
        self.encodings.truncate(self.scope.first_encoding.max(self.lasting_encodings));
        self.scope = self.outer_scopes.pop().unwrap_or(self.scope);
        Ok(())
    }

    fn pass_block(&mut self) -> Result<BlockStart> {
        let id = self.bits.vbr(8);
        let id_width = self.bits.vbr(4);
        self.bits.align();
        let words = self.bits.fixed(32);
        let start = self.bits.position;
        if start as u64 + words * 32 > self.scope.end as u64 {
            return Err(damaged("it is cut short"));
        }
        if !(2..=32).contains(&id_width) {
            return Err(damaged("a block has a malformed header"));
        }
        self.bits.position += words as usize * 32;
        Ok(BlockStart {
            id: id.try_into().unwrap_or(u32::MAX),
            id_width: id_width as u8,
            start,
            end: self.bits.position,
        })
    }

    #[inline(never)]
    fn abbreviation(&mut self) -> Result<Abbreviation> {
        let count = self.bits.vbr(5);
        if !(1..=ABBREVIATION_LIMIT as u64).contains(&count) {
            return Err(damaged("an abbreviation is malformed"));
        }
        let first = self.encodings.len();
        // "Abbreviations" in LLVM's "Bitcode File Format": the element of an array follows it, and ends the list.
        let mut tail = Tail::None;
        let mut awaits_element = false;
        for _ in 0..count {
            match (self.item()?, tail, std::mem::take(&mut awaits_element)) {
                (Item::Scalar(element), _, true) if !element.is_literal() => tail = Tail::Array(element),
                (Item::Scalar(scalar), Tail::None, _) => self.encodings.push(scalar),
                (Item::Blob, Tail::None, _) => tail = Tail::Blob,
                (item, before, _) => {
                    awaits_element = matches!((item, before), (Item::Array, Tail::None));
                    tail = Tail::Impossible;
                }
            }
        }
        let Some(&code) = self.encodings.get(first).filter(|_| !matches!(tail, Tail::Impossible)) else {
            return Ok(Abbreviation { code: Encoding::literal(0), scalars: Run::default(), tail: Tail::Impossible });
        };
        let scalars = Run { start: first as u32 + 1, len: (self.encodings.len() - first - 1) as u32 };
        Ok(Abbreviation { code, scalars, tail })
    }

    #[inline(always)]
    fn item(&mut self) -> Result<Item> {
        if self.bits.fixed(1) == 1 {
            return Ok(Item::Scalar(Encoding::literal(self.bits.vbr(8))));
        }
        Ok(match self.bits.fixed(3) {
            kind @ (1 | 2) => Item::Scalar(match (kind, self.bits.vbr(5)) {
                (_, 0) => Encoding::literal(0),
                (1, width @ ..=32) => Encoding::fixed(width as u8),
                (2, width @ 2..=32) => Encoding::variable(width as u8),
                _ => return Err(damaged("an abbreviation has an impossible width")),
            }),
            3 => Item::Array,
            4 => Item::Scalar(Encoding::CHARACTER),
            5 => Item::Blob,
            _ => return Err(damaged("an abbreviation has an unknown encoding")),
        })
    }

    /// Those of the last record.
    #[inline(always)]
    pub fn operands(&self) -> &[u64] {
        &self.operands[..self.len]
    }

    #[inline(never)]
    fn grow(&mut self, len: usize) {
        self.operands.resize(self.operands.len().max(len), 0);
    }

    #[inline(always)]
    fn record(&mut self, id: u32) -> Result<u32> {
        // A copy, so that the position stays in a register.
        let mut bits = self.bits;
        let code;
        if id == entry::UNABBREVIATED {
            let mut numbers = Numbers::new(bits);
            code = numbers.next();
            let count = numbers.next();
            // A count that the buffer has room for needs no check before the one on the whole record.
            if count > self.operands.len() as u64 {
                self.grow(numbers.bits.fitting(count, 6, self.scope.end)?);
            }
            self.len = count as usize;
            for operand in &mut self.operands[..count as usize] {
                *operand = numbers.next();
            }
            self.bits.position = numbers.bits.position;
        } else {
            let abbreviation = self.abbreviations.get(self.scope.first_abbreviation + (id as usize - 4));
            let abbreviation = abbreviation.ok_or_else(|| damaged("a record has an unknown abbreviation"))?;
            code = bits.operand(abbreviation.code);
            let scalars = &self.encodings[abbreviation.scalars.range()];
            for (operand, &encoding) in self.operands.iter_mut().zip(scalars) {
                *operand = bits.operand(encoding);
            }
            self.len = scalars.len();
            self.bits.position = bits.position;
            if !matches!(abbreviation.tail, Tail::None) {
                self.tail(abbreviation.tail)?;
            }
        }
        if self.bits.position > self.scope.end {
            return Err(damaged("a record is longer than its block"));
        }
        Ok(code.try_into().unwrap_or(u32::MAX))
    }

    #[inline(never)]
    fn tail(&mut self, tail: Tail) -> Result<()> {
        let mut bits = self.bits;
        let count = bits.vbr(6);
        match tail {
            Tail::None | Tail::Impossible => return Err(damaged("a record has a malformed abbreviation")),
            Tail::Array(element) => {
                let first = self.len;
                self.len += bits.fitting(count, 1, self.scope.end)?;
                self.grow(self.len);
                for operand in &mut self.operands[first..self.len] {
                    *operand = bits.operand(element);
                }
            }
            Tail::Blob => {
                let len = bits.fitting(count, 8, self.scope.end)?;
                bits.align();
                self.blob = bits.bytes.get(bits.position / 8..bits.position / 8 + len).unwrap_or_default();
                bits.position += len * 8;
                bits.align();
            }
        }
        self.bits = bits;
        Ok(())
    }
}

/// The operands of a record that have not been read yet.
#[derive(Clone, Copy)]
pub struct Operands<'a>(pub &'a [u64]);

impl<'a> Operands<'a> {
    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.optional().ok_or_else(|| damaged("a record is too short"))
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    /// For an operand that older writers leave out.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u64]> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.0.split_off(..count).ok_or_else(|| damaged("a record is too short"))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Packs fields, each a value and its width, lowest bit first. A width of 0 pads to a whole word.
    fn pack(fields: &[(u64, usize)]) -> Vec<u8> {
        let mut bits = Vec::new();
        for &(value, width) in fields {
            bits.extend((0..width).map(|bit| (value >> bit & 1) as u8));
            if width == 0 {
                bits.resize(bits.len().next_multiple_of(32), 0);
            }
        }
        bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |packed, bit| packed << 1 | bit)).collect()
    }

    /// The code and the operands of each record of a block with these fields, whose ids have 3 bits.
    fn records(fields: &[&[(u64, usize)]]) -> Result<Vec<(u32, Vec<u64>)>> {
        let content = pack(&[&fields.concat()[..], &[(0, 3), (0, 0)]].concat());
        let header = pack(&[(1, 2), (8, 8), (3, 4), (0, 0), (content.len() as u64 / 4, 32)]);
        let bytes = [header, content].concat();
        let mut stream = Stream::new(&bytes);
        let block = stream.next_top_block()?.unwrap();
        stream.enter(block);
        let mut found = Vec::new();
        while let Some(code) = stream.next_record()? {
            found.push((code, stream.operands().to_vec()));
        }
        Ok(found)
    }

    const LITERAL_7: &[(u64, usize)] = &[(1, 1), (7, 8)];
    const ARRAY: &[(u64, usize)] = &[(0, 1), (3, 3)];
    const SIX_BIT_CHARACTER: &[(u64, usize)] = &[(0, 1), (4, 3)];

    #[test]
    fn the_quick_way_to_read_a_number_agrees_with_the_plain_one() {
        for value in (0..64).flat_map(|bit| [(1u64 << bit) - 1, 1 << bit]).chain([u64::MAX]) {
            let chunks = (64 - value.leading_zeros()).div_ceil(5).max(1);
            let chunk = |index: u32| (value >> (5 * index) & 31 | u64::from(index + 1 < chunks) << 5, 6);
            let bytes = pack(&(0..chunks).map(chunk).collect::<Vec<_>>());
            assert_eq!(Bits::new(&bytes).vbr(6), value);
            // Short numbers in front put it at each place in a word, and across the end of one.
            for before in 0..12 {
                let fields = [vec![(7, 6); before], (0..chunks).map(chunk).collect(), vec![(9, 6)]].concat();
                let bytes = pack(&fields);
                let mut numbers = Numbers::new(Bits::new(&bytes));
                let found: Vec<u64> = (0..before + 2).map(|_| numbers.next()).collect();
                assert_eq!(found, [vec![7; before], vec![value, 9]].concat());
                assert_eq!(numbers.bits.position, 6 * fields.len());
            }
        }
    }

    #[test]
    fn an_abbreviation_supplies_literals_and_widths() {
        let definition = [&[(2, 3), (3, 5)], LITERAL_7, ARRAY, SIX_BIT_CHARACTER].concat();
        let record = [(4, 3), (2, 6), (0, 6), (63, 6)];
        assert_eq!(records(&[&definition, &record]).unwrap(), [(7, vec![b'a'.into(), b'_'.into()])]);
    }

    #[test]
    fn an_impossible_abbreviation_is_a_fault_only_once_it_is_used() {
        let array_of_literals = [&[(2, 3), (3, 5)], LITERAL_7, ARRAY, LITERAL_7].concat();
        let array_in_the_middle = [&[(2, 3), (4, 5)], LITERAL_7, ARRAY, SIX_BIT_CHARACTER, LITERAL_7].concat();
        let array_at_the_end = [&[(2, 3), (2, 5)], LITERAL_7, ARRAY].concat();
        let array_for_the_code = [&[(2, 3), (2, 5)], ARRAY, SIX_BIT_CHARACTER].concat();
        for definition in [array_of_literals, array_in_the_middle, array_at_the_end, array_for_the_code] {
            let plain_record = [(3, 3), (9, 6), (1, 6), (5, 6)];
            assert_eq!(records(&[&definition, &plain_record]).unwrap(), [(9, vec![5])]);
            assert!(records(&[&definition, &[(4, 3), (0, 6)]]).is_err());
        }
    }
}
