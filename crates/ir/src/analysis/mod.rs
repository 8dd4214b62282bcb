//! Facts worked out from code. An analysis describes a body as it was: an edit does not update it.

mod cfg;
mod dominators;
mod offsets;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use offsets::GepStep;
