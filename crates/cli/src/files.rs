//! Reading inputs, and saying what went wrong.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use throughline::Diagnostic;

/// The name of standard input and of standard output.
pub const STANDARD_STREAM: &str = "-";

/// Why a command stopped.
pub struct Failure {
    /// Ready to print.
    pub text: String,
    /// Whether the command line is at fault, rather than a file.
    pub is_usage: bool,
}

impl Failure {
    pub fn new(message: impl std::fmt::Display) -> Self {
        Self { text: format!("error: {message}"), is_usage: false }
    }

    pub fn usage(message: impl std::fmt::Display) -> Self {
        Self { is_usage: true, ..Self::new(message) }
    }

    /// Gives the exit status.
    pub fn report(self) -> u8 {
        say(&self.text);
        if self.is_usage { 2 } else { 1 }
    }
}

/// Prints a line to standard error. If that is closed, there is nobody left to tell.
pub fn say(text: &str) {
    let _ = writeln!(anstream::stderr().lock(), "{text}");
}

pub struct Input {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let is_standard = path == Path::new(STANDARD_STREAM);
        let name = if is_standard { "<stdin>".to_owned() } else { path.display().to_string() };
        // One byte past the limit is enough to have an endless input refused.
        let mut bytes = Vec::new();
        let most = throughline::MAX_INPUT_BYTES as u64 + 1;
        let read = if is_standard {
            io::stdin().take(most).read_to_end(&mut bytes)
        } else {
            fs::File::open(path).and_then(|file| {
                bytes.reserve_exact(file.metadata()?.len().min(most) as usize + 1);
                file.take(most).read_to_end(&mut bytes)
            })
        };
        read.map_err(|error| Failure::new(format_args!("cannot read {name}: {error}")))?;
        Ok(Self { name, bytes })
    }

    pub fn render(&self, diagnostics: &[Diagnostic]) -> String {
        let colour = anstream::stderr().current_choice() != anstream::ColorChoice::Never;
        diagnostics.iter().map(|each| each.render(&self.name, &self.bytes, colour)).collect::<Vec<_>>().join("\n")
    }

    pub fn failure(&self, error: &throughline::Error) -> Failure {
        Failure { text: self.render(error.diagnostics()), is_usage: false }
    }

    pub fn warn(&self, warnings: &[Diagnostic]) {
        if !warnings.is_empty() {
            say(&self.render(warnings));
        }
    }
}
