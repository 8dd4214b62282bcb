//! What the fuzz targets share.

mod declarations;
pub mod findings;
pub mod mutate;
pub mod validator;

use throughline::OptOptions;

/// Reads, prints and verifies a module that starts with `magic`. Any error will do, but no panic.
pub fn read(magic: &[u8], input: &[u8]) {
    findings::watch(input, "", || {
        if input.starts_with(magic) && throughline::opt(input, &OptOptions::default()).is_ok() {
            let _ = throughline::verify(input);
        }
        Ok(())
    });
}
