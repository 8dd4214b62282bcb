//! The account of what became of the debug info: as JSON, as text for a terminal, and as a page.

mod account;
mod html;
mod listing;
mod ranges;
mod terminal;
mod trace;

pub(crate) use account::Intake;
pub(crate) use trace::{Event, Fate, Trace};

use self::listing::Listing;
use crate::{Error, Options, Output, pipeline};

/// The form of an explanation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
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
    let (mut module, mut trace) = (pipeline::read(input)?, Trace::default());
    let output = pipeline::run(&mut module, options, Some(&mut trace))?;
    let listing = Listing::new(&module, &trace);
    let text =
        if style == Style::Html { html::render(&listing) } else { terminal::render(&listing, style == Style::Colour) };
    Ok(Output { bytes: text.into_bytes(), ..output })
}
