//! Errors and warnings, and how they are shown.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use throughline_ir as ir;

/// Who is to blame for an error, and so what can be done about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input breaks the rules of its own format or language, or the options do not fit it.
    Invalid,
    /// The input is sound, but throughline cannot do it for this target, or with these options.
    Unsupported,
    /// The input is past a stated limit of throughline or of the target.
    Limit,
    /// A bug in throughline.
    Internal,
}

/// One error or warning. Its `Display` is one line; [`Diagnostic::render`] also shows the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    fault: ir::Error,
    is_warning: bool,
}

/// Why a run failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Diagnostic {
    pub(crate) fn warning(fault: ir::Error) -> Self {
        Self { fault, is_warning: true }
    }

    /// The kind of thing that is wrong.
    pub fn kind(&self) -> ErrorKind {
        match self.fault.0.kind {
            ir::ErrorKind::Invalid => ErrorKind::Invalid,
            ir::ErrorKind::Unsupported => ErrorKind::Unsupported,
            ir::ErrorKind::Limit => ErrorKind::Limit,
            ir::ErrorKind::Internal => ErrorKind::Internal,
        }
    }

    /// What is wrong, without where.
    pub fn message(&self) -> &str {
        &self.fault.0.message
    }

    /// The name of the function that it is in.
    pub fn function(&self) -> Option<&str> {
        self.fault.0.function.as_deref()
    }

    /// The file, line and column in the original program, if the input has debug info.
    pub fn source_position(&self) -> Option<(&str, u32, u32)> {
        self.fault.0.position.as_ref().map(|position| (position.file.as_str(), position.line, position.column))
    }

    /// The message as a compiler prints it. If `input` is text, the place in it is shown and
    /// underlined, under the name `input_name`. `colour` adds ANSI styles.
    pub fn render(&self, input_name: &str, input: &[u8], colour: bool) -> String {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let Some(excerpt) = self.fault.0.span.clone().and_then(|span| Excerpt::new(input, span)) else {
            let title = level.primary_title(format!("{input_name}: {self}"));
            return renderer.render(&[annotate_snippets::Group::with_title(title)]);
        };
        let snippet = Snippet::source(&excerpt.line).path(input_name).line_start(excerpt.line_number);
        let snippet = snippet.annotation(AnnotationKind::Primary.span(excerpt.underlined.clone()));
        renderer.render(&[level.primary_title(self.to_string()).element(snippet)])
    }
}

/// The line of the input that a diagnostic points into.
struct Excerpt {
    line: String,
    line_number: usize,
    underlined: Range<usize>,
}

impl Excerpt {
    fn new(input: &[u8], span: Range<usize>) -> Option<Self> {
        let (before, rest) = input.split_at_checked(span.start)?;
        let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let rest = rest.split(|&byte| byte == b'\n').next()?.trim_ascii_end();
        let (marked, after) = rest.split_at(if span.is_empty() { rest.len() } else { span.len().min(rest.len()) });
        // A terminal would obey control characters.
        let shown = |bytes| String::from_utf8_lossy(bytes).replace(|c: char| c.is_control() && c != '\t', "\u{FFFD}");
        let [before, marked, after] = [&before[line_start..], marked, after].map(shown);
        let before = before.trim_start_matches('\u{FEFF}');
        Some(Self {
            line: [before, &marked, &after].concat(),
            line_number: 1 + input[..line_start].iter().filter(|&&byte| byte == b'\n').count(),
            underlined: before.len()..before.len() + marked.len(),
        })
    }
}

impl Error {
    /// `Ok` if there are no faults.
    pub(crate) fn unless_empty(faults: Vec<ir::Error>) -> Result<(), Self> {
        let diagnostics: Vec<_> = faults.into_iter().map(|fault| Diagnostic { fault, is_warning: false }).collect();
        if diagnostics.is_empty() { Ok(()) } else { Err(Self { diagnostics }) }
    }

    /// The kind of the first fault.
    pub fn kind(&self) -> ErrorKind {
        self.diagnostics[0].kind()
    }

    /// Each fault. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

#[doc(hidden)]
impl From<ir::Error> for Error {
    fn from(fault: ir::Error) -> Self {
        Self { diagnostics: vec![Diagnostic { fault, is_warning: false }] }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.fault.fmt(f)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}
