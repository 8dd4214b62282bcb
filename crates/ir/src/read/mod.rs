//! Turns a file into a [`Module`]. Its content, not its name, decides the format.

mod nesting;
mod text;

use crate::{Error, Module, Result, limits};

/// Reads LLVM text or bitcode. The module may still be ill-formed: that is for the verifier to find.
pub fn read(input: &[u8]) -> Result<Module> {
    if input.len() > limits::INPUT_BYTES {
        return Err(Error::new(format!("the input is larger than the limit of {} MiB", limits::INPUT_BYTES >> 20)));
    }
    let module = text::read(input)?;
    nesting::check_types(&module)?;
    Ok(module)
}
