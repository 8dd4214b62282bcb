//! Facts worked out from code. An analysis describes a body as it was: an edit does not update it.

mod cfg;
mod depth_first;
mod dominators;
mod loops;
mod offsets;
mod roots;
#[cfg(test)]
mod tests;

pub use cfg::Cfg;
pub use depth_first::DepthFirst;
pub use dominators::Dominators;
pub use loops::Loops;
pub use offsets::GepStep;
pub use roots::{Roots, World};
