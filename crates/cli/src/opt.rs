//! `throughline opt`

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use throughline::OptOptions;

use crate::files::{self, Failure, Input};
use crate::outputs;

#[derive(clap::Args)]
pub struct Arguments {
    /// LLVM text or bitcode, SPIR-V for OpenCL, or a DXIL container; `-` is standard input
    #[arg(value_name = "IN", required_unless_present = "list_passes")]
    input: Option<PathBuf>,
    /// Where to write the module; for a container, a name that ends in .dxil or .cso gets it back repaired
    #[arg(short, long, value_name = "OUT", default_value = files::STANDARD_STREAM)]
    output: PathBuf,
    /// The passes to run, in order
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = pass_names(), hide_possible_values = true)]
    passes: Vec<String>,
    /// Print what LLVM 22 reads, rather than the input's own dialect
    #[arg(long)]
    modern: bool,
    /// Write bitcode for LLVM 16 and later, rather than text
    #[arg(long, conflicts_with = "modern")]
    bitcode: bool,
    /// List the passes, and stop
    #[arg(long)]
    list_passes: bool,
    /// Try each pass on made-up debug info, and print a table of what it lost
    #[arg(long)]
    debugify_each: bool,
    /// Print the module to standard error after this pass
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_names(), hide_possible_values = true)]
    print_after: Vec<String>,
    /// Print how long each pass took
    #[arg(long)]
    time_passes: bool,
}

fn pass_names() -> PossibleValuesParser {
    throughline::passes().map(|(name, _)| name).into()
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Some(input) = arguments.input.as_ref().filter(|_| !arguments.list_passes) else {
        let list: String = throughline::passes().map(|(name, summary)| format!("{name:<24}{summary}\n")).collect();
        return outputs::write(files::STANDARD_STREAM, list.as_bytes());
    };
    let input = Input::read(input)?;
    let mut options = OptOptions::default();
    options.passes.clone_from(&arguments.passes);
    options.modern = arguments.modern;
    options.bitcode = arguments.bitcode;
    options.debugify_each = arguments.debugify_each;
    options.print_after.clone_from(&arguments.print_after);
    options.container =
        !arguments.bitcode && arguments.output.extension().is_some_and(|end| end == "dxil" || end == "cso");
    options.time_passes = arguments.time_passes;
    let output = throughline::opt(&input.bytes, &options).map_err(|error| input.failure(&error))?;
    input.warn(&output.warnings);
    if !output.log.is_empty() {
        files::say(output.log.trim_end());
    }
    outputs::write(&arguments.output, &output.bytes)
}
