//! `throughline opt`

use std::path::PathBuf;

use throughline::OptOptions;

use crate::files::{self, Failure, Input};

#[derive(clap::Args)]
pub struct Arguments {
    /// LLVM text or bitcode, or a DXIL container; `-` is standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where to write the module
    #[arg(short, long, value_name = "OUT", default_value = files::STANDARD_STREAM)]
    output: PathBuf,
    /// The passes to run, in order
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    passes: Vec<String>,
    /// Print what LLVM 22 reads, rather than the input's own dialect
    #[arg(long)]
    modern: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let input = Input::read(&arguments.input)?;
    let mut options = OptOptions::default();
    options.passes.clone_from(&arguments.passes);
    options.modern = arguments.modern;
    let output = throughline::opt(&input.bytes, &options).map_err(|error| input.failure(&error))?;
    input.warn(&output.warnings);
    files::write(&arguments.output, &output.bytes)
}
