//! The code that appends a message to the log.

use throughline_ir::{Access, Align, Op, Ordering, RmwOp, Type};

use super::HEADER_WORDS;
use crate::formula::Term;

/// The log, as a kernel sees it.
#[derive(Clone, Copy)]
pub(crate) struct Buffer<'c> {
    pub start: Term<'c>,
    pub bytes: Term<'c>,
}

/// What follows the number of a message.
#[derive(Clone, Copy)]
pub(super) enum Item<'c> {
    Word(Term<'c>),
    /// Bytes, which fill whole words.
    Bytes {
        start: Term<'c>,
        count: Term<'c>,
    },
}

impl<'c> Item<'c> {
    fn words(self) -> Term<'c> {
        match self {
            Self::Word(word) => word.code.i32(1),
            Self::Bytes { count, .. } => (count + 3) >> 2,
        }
    }
}

/// How many bytes a string has before its NUL. No more than `most` are read.
pub(super) fn length_of<'c>(string: Term<'c>, most: Term<'c>) -> Term<'c> {
    let code = string.code;
    let step = |[length, end]: [Term<'c>; 2]| {
        let is_over = string.at(Type::I8, length).load(Type::I8, 1).equals(0);
        [(length + 1).unless(is_over, length), end.unless(is_over, 0)]
    };
    code.repeat([code.i32(0), most], |[length, end]| length.below(end), step)[0]
}

impl<'c> Buffer<'c> {
    fn update(self, position: u32, op: RmwOp, value: Term<'c>) -> Term<'c> {
        let address = self.start.at(Type::I32, value.code.i32(position));
        let access = Access { ordering: Ordering::Monotonic, ..Access::aligned(Align::new(4)) };
        value.code.term(|build| {
            let address = build.pointer_as(address.value, Type::I32);
            build.inst(Op::AtomicRmw(op, access), Type::I32, &[address, value.value]).into()
        })
    }

    fn store(self, position: Term<'c>, item: Item<'c>) {
        match item {
            Item::Word(word) => self.start.at(Type::I32, position).give(word),
            Item::Bytes { start, count } => {
                let step = |[done]: [Term<'c>; 1]| {
                    // The last byte is repeated, since what lies behind it may not be read.
                    let byte = |lane: i128| {
                        let byte = start.at(Type::I8, (done + lane).min(count - 1)).load(Type::I8, 1);
                        byte.resize(Type::I32, false) << (8 * lane)
                    };
                    self.store(
                        position + (done >> 2),
                        Item::Word((1..4).fold(byte(0), |word, lane| word | byte(lane))),
                    );
                    [done + 4]
                };
                count.code.repeat([count.code.i32(0)], |[done]| done.below(count), step);
            }
        }
    }

    /// Writes all of a message or none of it, and says which.
    pub(super) fn append(self, number: u32, items: &[Item<'c>]) -> Term<'c> {
        const TAKEN: u32 = 0;
        const LOST: u32 = 1;
        let code = self.start.code;
        let needed = items.iter().fold(code.i32(1), |words, item| words + item.words());
        let room = (self.bytes >> 2) - code.i32(HEADER_WORDS);
        let [is_written] = code.when(room.ge(0), [code.int(Type::I1, 0)], || {
            let first = self.update(TAKEN, RmwOp::Add, needed);
            let fits = first.below(room) & !(room - first).below(needed);
            code.only_if(fits, || {
                let mut position = first + code.i32(HEADER_WORDS);
                for item in [Item::Word(code.i32(number))].iter().chain(items) {
                    self.store(position, *item);
                    position = position + item.words();
                }
            });
            code.only_if(!fits, || {
                // Otherwise the count would wrap around in the end, and later messages overwrite the first.
                self.update(TAKEN, RmwOp::UMin, room);
                self.update(LOST, RmwOp::Add, code.i32(1));
            });
            [fits]
        });
        is_written
    }
}
