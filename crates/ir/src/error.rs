//! What is wrong with a module, and where.

use std::fmt;
use std::ops::Range;

use crate::body::{Body, Source};
use crate::global::GlobalId;
use crate::metadata::{Field, Md};
use crate::module::Module;
use crate::value::Inst;

/// A result whose error is this crate's, unless it names another.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A place in the program that the module was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// As the debug info names it, without its directory.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u32,
}

/// Who is to blame for an error, and so what can be done about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]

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

/// All that is known about an error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Who is to blame.
    pub kind: ErrorKind,
    /// What is wrong, without where.
    pub message: String,
    /// The name of the function that it is in.
    pub function: Option<String>,
    /// From the debug info.
    pub position: Option<SourcePosition>,
    /// The bytes of the input that are at fault, if it is text. An empty range means "the rest of
    /// this line".
    pub span: Option<Range<usize>>,
}

/// A boxed [`Fault`], which keeps a `Result` small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub Box<Fault>);

impl Error {
    #[cold]
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Fault { kind, message, function: None, position: None, span: None }))
    }

    /// An error of the kind [`ErrorKind::Invalid`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message.into())
    }

    /// An error of the kind [`ErrorKind::Unsupported`].
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message.into())
    }

    /// An error of the kind [`ErrorKind::Limit`].
    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message.into())
    }

    /// A state that earlier steps should have ruled out.
    pub fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, format!("internal error: {message}"))
    }

    /// The same error with another kind.
    pub fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// The same error in other words, which keeps its kind and its place.
    pub fn reworded(mut self, words: impl FnOnce(&str) -> String) -> Self {
        self.0.message = words(&self.0.message);
        self
    }

    /// Says which bytes of the input's text are at fault.
    pub fn with_span(mut self, span: Range<usize>) -> Self {
        self.0.span = Some(span);
        self
    }

    /// Says which function the error is in, and its line. What the error already says stays.
    pub fn in_function(self, module: &Module, function: GlobalId) -> Self {
        self.at(module, function, Source::default())
    }

    /// Says where in `function` the error is. What the error already says stays.
    #[cold]
    pub fn at(mut self, module: &Module, function: GlobalId, source: Source) -> Self {
        let fault = &mut *self.0;
        fault.function.get_or_insert_with(|| module.name_of(function).into_owned());
        if fault.position.is_none() {
            fault.position = module.position(source.location).or(module.position(module.subprogram(function)));
        }
        if fault.span.is_none() && source.offset != 0 {
            fault.span = Some(source.offset as usize..source.offset as usize);
        }
        self
    }
}

impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if self.column != 0 { write!(f, ":{}", self.column) } else { Ok(()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)?;
        if let Some(function) = &self.0.function {
            write!(f, ", in function `{function}`")?;
        }
        self.0.position.as_ref().map_or(Ok(()), |position| write!(f, " at {position}"))
    }
}

impl std::error::Error for Error {}

impl Module {
    /// Makes an error name the function and the source line of `inst`.
    #[cold]
    pub fn error_at(&self, function: GlobalId, body: &Body, inst: Inst, error: Error) -> Error {
        error.at(self, function, body[inst].source)
    }

    /// The file and line of a location, a scope or a variable. `None` if it has no line.
    pub fn position(&self, node: Md) -> Option<SourcePosition> {
        let metadata = &self.metadata;
        let line = metadata.uint(node, Field::Line) as u32;
        let file = metadata.string(metadata.file_of(node), Field::Filename);
        let column = metadata.uint(node, Field::Column) as u32;
        (line != 0).then(|| SourcePosition { file: self.strings.text(file).into_owned(), line, column })
    }
}
