//! `explain`: a compile whose output is for people.

use std::path::PathBuf;

use throughline_ir as ir;
use throughline_ir::trace::Trace;

use super::diagnostic::{Diagnostic, Error};
use super::options::Options;
use super::{Output, inputs, pipeline};
use crate::dxil;
use crate::report::{self, Intake, Listing};
use crate::source::files;

/// What [`explain_part`] shows, and where it finds the source. Start from the default, which is everything.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Focus {
    /// Only the code of the source lines with this number.
    pub line: Option<u64>,
    /// Only the variables with this name.
    pub variable: Option<String>,
    /// Where to look for a source file that is not where the debug info says.
    pub source_folder: Option<PathBuf>,
}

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
    explain_part(input, options, style, &Focus::default())
}

/// [`explain`], for one line or one variable. A DXIL container is shown as it is, and not compiled.
pub fn explain_part(input: &[u8], options: &Options, style: Style, focus: &Focus) -> Result<Output, Error> {
    inputs::with_module(input, &options.link, |module| {
        let mut trace = Trace::default();
        let mut output = Output::default();
        if ir::is_container(input) {
            files::adopt_dxil_sources(module);
            module.defined_functions().into_iter().for_each(|function| dxil::record(module, function, &mut trace));
            output.debug_report = options.debug_report.then(|| Intake::new(module).report(module, &trace));
        } else {
            output = pipeline::run(module, options, Some(&mut trace))?.into_output();
        }
        let mut listing = Listing::new(module, &trace, focus.source_folder.clone(), focus.variable.as_deref());
        output.warnings.extend(listing.warnings.drain(..).map(Diagnostic::warning));
        if let Some(name) = focus.variable.as_ref().filter(|_| listing.is_empty()) {
            return Err(ir::Error::invalid(format!("no variable `{name}` has a record in the output")).into());
        }
        if let Some(line) = focus.line {
            listing.keep_line(line);
            if listing.is_empty() {
                return Err(ir::Error::invalid(format!("line {line} has no code in the output")).into());
            }
        }
        let text = match style {
            Style::Html => report::html::render(&listing),
            Style::Plain | Style::Colour => report::terminal::render(&listing, style == Style::Colour),
        };
        Ok(Output { bytes: text.into_bytes(), ..output })
    })
}
