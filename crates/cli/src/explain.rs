//! `throughline explain`

use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use throughline::{Focus, Style};

use crate::files::{self, Failure, Input};
use crate::outputs::{self, Guard};
use crate::settings::Settings;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  throughline explain kernel.bc -O1 --entry blur
  throughline explain kernel.bc --target vulkan --html kernel.html")]
pub struct Arguments {
    /// LLVM text or bitcode, SPIR-V for OpenCL, or a DXIL container; `-` is standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Write one self-contained page instead of text
    #[arg(long, value_name = "F")]
    html: Option<PathBuf>,
    /// Show only the code of this source line
    #[arg(long, value_name = "N")]
    line: Option<u64>,
    /// Show only the variables with this name
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// Also write what became of the debug info as JSON
    #[arg(long, value_name = "F.json")]
    debug_report: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let style = match (&arguments.html, AutoStream::choice(&std::io::stdout())) {
        (Some(_), _) => Style::Html,
        (None, ColorChoice::Never) => Style::Plain,
        (None, _) => Style::Colour,
    };
    let page = arguments.html.as_deref().unwrap_or(Path::new(files::STANDARD_STREAM));
    let guard = Guard::new(arguments.settings.link.iter().chain([&arguments.input]));
    guard.check(arguments.debug_report.as_deref().into_iter().chain([page]))?;
    let input = Input::read(&arguments.input)?;
    let mut options = arguments.settings.options()?;
    options.debug_report = arguments.debug_report.is_some();
    let mut focus = Focus::default();
    focus.line = arguments.line;
    focus.variable.clone_from(&arguments.variable);
    focus.source_folder = arguments.input.parent().map(Path::to_owned);
    let output =
        throughline::explain_part(&input.bytes, &options, style, &focus).map_err(|error| input.failure(&error))?;
    input.warn(&output.warnings);
    let mut written = Vec::from_iter(outputs::report(&arguments.debug_report, &output.debug_report));
    written.push((page, outputs::Content::Bytes(&output.bytes)));
    outputs::write_all(&written)
}
