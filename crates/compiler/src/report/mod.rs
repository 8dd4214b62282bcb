//! What a compile says of itself: the reflection, and the account of what became of the debug info, as JSON,
//! as text for a terminal, and as a page.

mod account;
pub(crate) mod html;
mod listing;
mod ranges;
pub(crate) mod reflection;
mod shared_memory;
pub(crate) mod terminal;

pub(crate) use account::Intake;
pub(crate) use listing::Listing;
