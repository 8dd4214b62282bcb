//! What a back end wrote, in a form that is the same for every target. The debug report and
//! `explain` are both made from it. A back end fills one only when it is asked to.

use crate::{Block, GlobalId, Md, RecordId};

/// The events of every function, in the order of the output.
#[derive(Default)]
pub struct Trace {
    /// One flat list, in which a function or a block lasts until the next starts.
    pub events: Vec<Event>,
    /// Each `DIGlobalVariable` that has storage or a value in the output.
    pub globals: Vec<Md>,
}

/// Each id belongs to the module as the back end leaves it.
pub enum Event {
    /// A function starts.
    Function(GlobalId),
    /// A block starts, under this label.
    Block(Block, String),
    /// One instruction of the output, and the location that the output gives it.
    Code {
        /// A `DILocation`, or null.
        location: Md,
        /// The instruction, as the target's assembly spells it.
        text: String,
    },
    /// A variable record stands here, and this became of it.
    Record(RecordId, Fate),
}

/// What the output says for one variable record.
pub enum Fate {
    /// The variable has a value, or an address: this operand of the output.
    Shown(String),
    /// The record had no value left when the back end got it.
    Ended,
    /// The target cannot express it, for this reason, so it ends the variable's range instead.
    Lost(&'static str),
}
