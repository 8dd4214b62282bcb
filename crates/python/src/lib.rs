//! `throughline._native`. It deals in plain values, and `python/throughline` makes the public types of them.

use std::ffi::OsString;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use throughline::{Diagnostic, ErrorKind, LinkedModule, Options};

/// The fields of Python's `Diagnostic`.
#[derive(IntoPyObject)]
struct Message {
    kind: &'static str,
    message: String,
    function: Option<String>,
    position: Option<(String, u32, u32)>,
    text: String,
}

/// Without `output`, the messages are errors.
#[derive(Default, IntoPyObject)]
struct Outcome {
    output: Option<Vec<u8>>,
    reflection: Option<String>,
    debug_report: Option<String>,
    messages: Vec<Message>,
}

const INPUT_NAME: &str = "<input>";

fn messages(diagnostics: &[Diagnostic], input: &[u8]) -> Vec<Message> {
    let describe = |diagnostic: &Diagnostic| {
        let module = diagnostic.linked_module().unwrap_or(INPUT_NAME);
        let in_text = || diagnostic.input_position(input).map(|(line, column)| (module, line, column));
        Message {
            kind: match diagnostic.kind() {
                ErrorKind::Invalid => "invalid",
                ErrorKind::Unsupported => "unsupported",
                ErrorKind::Limit => "limit",
                _ => "internal",
            },
            message: diagnostic.message().to_owned(),
            function: diagnostic.function().map(str::to_owned),
            position: diagnostic
                .source_position()
                .or_else(in_text)
                .map(|(file, line, column)| (file.to_owned(), line, column)),
            text: diagnostic.render(INPUT_NAME, input, false),
        }
    };
    diagnostics.iter().map(describe).collect()
}

/// `settings` are names and values for [`Options::set`].
#[pyfunction]
fn compile(
    python: Python,
    input: &[u8],
    settings: Vec<(String, String)>,
    link: Vec<(String, Vec<u8>)>,
) -> PyResult<Outcome> {
    let mut options = Options::default();
    for (name, value) in settings {
        options.set(&name, &value).map_err(|error| PyValueError::new_err(format!("{name} is `{value}`: {error}")))?;
    }
    options.link = link.into_iter().map(|(name, bytes)| LinkedModule::new(name, bytes)).collect();
    Ok(python.detach(|| match throughline::compile(input, &options) {
        Ok(output) => Outcome {
            messages: messages(&output.warnings, input),
            output: Some(output.bytes),
            reflection: output.reflection,
            debug_report: output.debug_report,
        },
        Err(error) => Outcome { messages: messages(error.diagnostics(), input), ..Outcome::default() },
    }))
}

/// The text, a warning if messages were lost, and the damage if there is any.
#[pyfunction]
fn read_log(python: Python, reflection: &str, buffer: &[u8]) -> PyResult<(String, Option<String>, Option<String>)> {
    let log = python.detach(|| throughline::read_log(reflection, buffer));
    let log = log.map_err(|error| PyValueError::new_err(error.to_string()))?;
    let warning = log.warning();
    Ok((log.text, warning, log.damage))
}

/// Runs the command, and gives its exit status.
#[pyfunction]
fn run_command(python: Python, arguments: Vec<OsString>) -> u8 {
    python.detach(|| throughline_cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{compile, read_log, run_command};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
