//! The account of what became of the debug info.

mod trace;

pub(crate) use trace::{Event, Fate, Trace};
