//! Code that tells the host something while a kernel runs.
//!
//! `printf` is the one way out, on every target: a pass that wants to report something adds a call of it. OpenCL has
//! that function. A shader has a log instead: a buffer that gets the number of each message and the bits of its
//! values. The text stays behind in a [`Catalog`], and the two meet again on the host. `docs/printf.md` has the formats.
//!
//! [`run`] adds the code of `--watch` and `--check`, before any target has a say. `docs/running.md` has their text.

mod accesses;
mod bounds;
mod catalog;
mod constant_memory;
mod faults;
mod field;
mod nan;
mod pass;
mod places;
mod printer;
mod printf;
mod read;
mod strings;
mod watch;
mod write;

pub(crate) use catalog::Catalog;
pub(crate) use constant_memory::StringCopies;
pub(crate) use pass::{Settings, after_slots, run};
pub(crate) use places::sources;
pub(crate) use printf::lower_to_log;
pub use read::Log;
pub(crate) use read::read;
pub(crate) use write::{Buffer, Writer};

/// The words that a log starts with: how many after them are taken, and how many messages found no room.
const HEADER_WORDS: u32 = 2;
/// The greatest width or precision. C promises no longer conversion (C17, 7.21.6.1).
const LONGEST_FIELD: u32 = 4095;
