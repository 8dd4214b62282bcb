//! `throughline compile`

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::error::ErrorKind;
use indicatif::{ParallelProgressIterator, ProgressBar};
use rayon::prelude::*;
use throughline::{Emit, Options, Output};

use crate::files::{self, Failure, Input};
use crate::settings::Settings;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
    Binary,
    /// What `spirv-dis --raw-id` prints, or LLVM text for DXIL
    Asm,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  throughline compile kernel.bc -o kernel.spv
  throughline compile kernel.ll --target vulkan -O1 --reflect kernel.json -o kernel.spv
  throughline compile kernels/*.bc --out-dir build --debug lines")]
pub struct Arguments {
    /// LLVM text or bitcode; `-` is standard input
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    /// Where to write the output; `-` is standard output [default: the input's name in this folder,
    /// with .spv or .dxil, and standard output for text]
    #[arg(short, long, value_name = "OUT", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Write one file for each input into this folder, compiling in parallel
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// The form of the output
    #[arg(long, default_value = "binary")]
    emit: Form,
    /// Write the entry points, bindings and argument offsets as JSON
    #[arg(long, value_name = "F.json")]
    reflect: Option<PathBuf>,
    /// Write what became of the debug info as JSON
    #[arg(long, value_name = "F.json")]
    debug_report: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

fn usage_error(message: &str) -> ! {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let mut options = arguments.settings.options();
    options.emit = if arguments.emit == Form::Asm { Emit::Assembly } else { Emit::Binary };
    options.reflect = arguments.reflect.is_some();
    options.debug_report = arguments.debug_report.is_some();
    if arguments.inputs.len() > 1 {
        check_batch(arguments, &options);
    }
    if let Some(folder) = &arguments.out_dir {
        std::fs::create_dir_all(folder)
            .map_err(|error| Failure::new(format_args!("cannot create {}: {error}", folder.display())))?;
    }
    if let [input] = &arguments.inputs[..] {
        return compile(input, arguments, &options, &files::say);
    }
    // The bar is hidden unless standard error is a terminal.
    let progress = ProgressBar::new(arguments.inputs.len() as u64);
    let say = |text: &str| progress.suspend(|| files::say(text));
    let outcomes = arguments
        .inputs
        .par_iter()
        .progress_with(progress.clone())
        .map(|input| compile(input, arguments, &options, &say));
    let failed = outcomes.filter_map(Result::err).inspect(|failure| say(failure.text())).count();
    progress.finish_and_clear();
    if failed == 0 {
        Ok(())
    } else {
        Err(Failure::new(format_args!("{failed} of {} inputs failed", arguments.inputs.len())))
    }
}

/// Stops unless each of several inputs has an output of its own.
fn check_batch(arguments: &Arguments, options: &Options) {
    if arguments.out_dir.is_none() {
        usage_error("several inputs need --out-dir");
    }
    if options.reflect || options.debug_report {
        usage_error("--reflect and --debug-report name one file, so they take one input");
    }
    // Some file systems ignore case.
    let mut stems = HashMap::new();
    for input in &arguments.inputs {
        if let Some(other) = stems.insert(input.file_stem().unwrap_or_default().to_ascii_lowercase(), input) {
            usage_error(&format!("{} and {} would be written to the same file", other.display(), input.display()));
        }
    }
}

fn compile(path: &Path, arguments: &Arguments, options: &Options, say: &dyn Fn(&str)) -> Result<(), Failure> {
    let input = Input::read(path)?;
    let output = throughline::compile(&input.bytes, options).map_err(|error| input.failure(&error))?;
    if !output.warnings.is_empty() {
        say(&input.render(&output.warnings));
    }
    // The main output comes last, so that any failure leaves it as it was.
    for (path, json) in [(&arguments.reflect, &output.reflection), (&arguments.debug_report, &output.debug_report)] {
        if let (Some(path), Some(json)) = (path, json) {
            files::write(path, json.as_bytes())?;
        }
    }
    files::write(&destination(path, arguments, &output), &output.bytes)
}

fn destination(input: &Path, arguments: &Arguments, output: &Output) -> PathBuf {
    let is_text = arguments.emit == Form::Asm;
    let folder = match (&arguments.output, &arguments.out_dir) {
        (Some(path), _) => return path.clone(),
        (_, Some(folder)) => folder.as_path(),
        _ if is_text || input == Path::new(files::STANDARD_STREAM) => return files::STANDARD_STREAM.into(),
        _ => Path::new(""),
    };
    let mut name = input.file_stem().unwrap_or_default().to_owned();
    name.push(match output.bytes.get(..4) {
        Some(b"DXBC") => ".dxil",
        Some(b"; SP") => ".spvasm",
        _ if is_text => ".dxil.ll",
        _ => ".spv",
    });
    folder.join(name)
}
