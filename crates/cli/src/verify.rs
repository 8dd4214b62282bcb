//! `throughline verify`

use std::path::PathBuf;

use crate::files::{Failure, Input};

#[derive(clap::Args)]
pub struct Arguments {
    /// LLVM text or bitcode, SPIR-V for OpenCL, or a DXIL container; `-` is standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let input = Input::read(&arguments.input)?;
    throughline::verify(&input.bytes).map_err(|error| input.failure(&error))
}
