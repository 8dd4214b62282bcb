//! Errors and warnings, and how they are shown.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use throughline_ir as ir;

use super::options::LinkedModule;
use crate::source::spirv::is_spirv;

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
    /// The name of the linked module that it is about, and the line there. The caller has only the input.
    linked: Option<(String, Option<Excerpt>)>,
}

/// Why a run failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Diagnostic {
    pub(crate) fn warning(fault: ir::Error) -> Self {
        Self { fault, is_warning: true, linked: None }
    }

    pub(super) fn span_mut(&mut self) -> &mut Option<Range<usize>> {
        &mut self.fault.0.span
    }

    /// The same about a SPIR-V binary, which has no lines to show.
    pub(super) fn at_word(mut self) -> Self {
        if let Some(span) = self.span_mut().take() {
            self.fault = self.fault.reworded(|words| format!("{words} (at word {})", span.start / 4));
        }
        self
    }

    /// The same, about `file` rather than about the input.
    pub(super) fn in_linked(mut self, file: &LinkedModule) -> Self {
        if is_spirv(&file.bytes) {
            self = self.at_word();
        }
        let excerpt = self.span_mut().take().and_then(|span| Excerpt::new(&file.bytes, span));
        Self { linked: Some((file.name.clone(), excerpt)), ..self }
    }

    /// The name of the [`LinkedModule`] that it is about, if it is not about the input.
    pub fn linked_module(&self) -> Option<&str> {
        self.linked.as_ref().map(|(name, _)| name.as_str())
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

    /// The line and the column in the text of `input`, or of its linked module, if that is text. Both count from 1.
    pub fn input_position(&self, input: &[u8]) -> Option<(u32, u32)> {
        let excerpt = self.excerpt(input)?;
        Some((excerpt.line_number as u32, 1 + excerpt.line[..excerpt.underlined.start].chars().count() as u32))
    }

    fn excerpt(&self, input: &[u8]) -> Option<Excerpt> {
        match &self.linked {
            Some((_, excerpt)) => excerpt.clone(),
            None => self.fault.0.span.clone().and_then(|span| Excerpt::new(input, span)),
        }
    }

    /// The message as a compiler prints it. If `input` is text, the place in it is shown and
    /// underlined, under the name `input_name`. `colour` adds ANSI styles. One about a linked module shows that
    /// module's name and text instead.
    pub fn render(&self, input_name: &str, input: &[u8], colour: bool) -> String {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let input_name = self.linked_module().unwrap_or(input_name);
        let Some(excerpt) = self.excerpt(input) else {
            let title = format!("{input_name}: {}", self.fault);
            // There is nothing to lay out or to escape, and loading the renderer would show in a short run.
            if !colour && title.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
                return format!("{}: {title}", if self.is_warning { "warning" } else { "error" });
            }
            return renderer.render(&[annotate_snippets::Group::with_title(level.primary_title(title))]);
        };
        let snippet = Snippet::source(&excerpt.line).path(input_name).line_start(excerpt.line_number);
        let snippet = snippet.annotation(AnnotationKind::Primary.span(excerpt.underlined.clone()));
        renderer.render(&[level.primary_title(self.fault.to_string()).element(snippet)])
    }
}

/// The line of the input that a diagnostic points into.
#[derive(Clone, Debug, PartialEq, Eq)]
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
        if faults.is_empty() { Ok(()) } else { Err(Self::of_faults(faults)) }
    }

    /// There must be at least one.
    pub(super) fn of_faults(faults: Vec<ir::Error>) -> Self {
        let diagnostics = faults.into_iter().map(|fault| Diagnostic { fault, is_warning: false, linked: None });
        Self { diagnostics: diagnostics.collect() }
    }

    pub(super) fn map(self, change: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        Self { diagnostics: self.diagnostics.into_iter().map(change).collect() }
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
        Self { diagnostics: vec![Diagnostic { fault, is_warning: false, linked: None }] }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(name) = self.linked_module() {
            write!(f, "{name}: ")?;
        }
        self.fault.fmt(f)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}
