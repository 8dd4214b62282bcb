//! What the commands `throughline` and `throughline-run` share. **It is internal to them**, and may change in any release.

pub mod files;
pub mod outputs;
pub mod settings;
