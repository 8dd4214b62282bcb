//! What the name of an OpenCL builtin says, for every target.

mod mangling;
mod names;

pub(crate) use mangling::{MangledType, Scalar, Signature};
pub(crate) use names::{Conversion, Rounding, VectorAccess};
