//! `explain`: a compile whose output is for people.

use throughline_ir::trace::Trace;

use super::diagnostic::Error;
use super::options::Options;
use super::{Output, inputs, pipeline};
use crate::report::{self, Listing};

/// The form of an explanation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Text without styles.
    Plain,
    /// With ANSI colours.
    Colour,
    /// One page that needs no other file.
    Html,
}

/// Compiles a module, and shows each source line beside the instructions that it became, with each
/// variable's value and where it becomes unavailable. The result is for people, and its layout may
/// change. It reads the source files that the debug info names, and does without those that are missing.
pub fn explain(input: &[u8], options: &Options, style: Style) -> Result<Output, Error> {
    inputs::with_module(input, &options.link, |module| {
        let mut trace = Trace::default();
        let output = pipeline::run(module, options, Some(&mut trace))?;
        let listing = Listing::new(module, &trace);
        let text = match style {
            Style::Html => report::html::render(&listing),
            Style::Plain | Style::Colour => report::terminal::render(&listing, style == Style::Colour),
        };
        Ok(Output { bytes: text.into_bytes(), ..output })
    })
}
