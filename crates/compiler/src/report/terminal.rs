//! An explanation as text in two columns: the source, and what it became.

use std::collections::BTreeSet;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::listing::{Function, Listing, Place, Row, Variable};

/// The width of the left column, in characters.
const SOURCE_WIDTH: usize = 56;

const HEADING: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const SOURCE: Style = AnsiColor::Cyan.on_default();
const AVAILABLE: Style = AnsiColor::Green.on_default();
const UNAVAILABLE: Style = AnsiColor::Yellow.on_default();

struct Page<'a> {
    listing: &'a Listing,
    text: String,
    colour: bool,
}

pub(crate) fn render(listing: &Listing, colour: bool) -> String {
    let mut page = Page { listing, text: String::new(), colour };
    listing.functions.iter().for_each(|function| page.function(function));
    page.text
}

impl Page<'_> {
    /// Names and source text come from the input, and must not act on the terminal.
    fn put(&mut self, style: Style, text: &str) {
        let style = if self.colour { style } else { Style::new() };
        let _ = write!(self.text, "{style}{}{style:#}", text.replace(char::is_control, "\u{FFFD}"));
    }

    fn line(&mut self, style: Style, text: &str) {
        self.put(style, text);
        self.text.push('\n');
    }

    fn row(&mut self, left: (Style, &str), right: (Style, &str)) {
        let mut shown: String = left.1.chars().take(SOURCE_WIDTH).collect();
        if shown.len() < left.1.len() {
            shown.pop();
            shown.push('…');
        }
        self.put(left.0, &format!("{shown:SOURCE_WIDTH$}"));
        self.put(FAINT, " │ ");
        self.line(right.0, right.1);
    }

    fn file_name(&self, place: Place) -> &str {
        self.listing.files[place.file].path.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    fn function(&mut self, function: &Function) {
        let place = function
            .place
            .map_or(String::new(), |place| format!(" ({}:{})", self.listing.files[place.file].path, place.line));
        self.line(HEADING, &format!("{}{place}", function.name));
        let mut last_place = None;
        let mut last_inlined = &None;
        for row in &function.rows {
            match row {
                Row::Label(_, label) => {
                    last_place = None;
                    self.row((FAINT, ""), (HEADING, &format!("{label}:")));
                }
                Row::Code { place, inlined, text } => {
                    if place.is_some() && std::mem::replace(&mut last_inlined, inlined) != inlined {
                        last_place = None;
                        self.row(
                            (FAINT, &format!("      in {}", inlined.as_ref().unwrap_or(&function.name))),
                            (FAINT, ""),
                        );
                    }
                    let is_new = std::mem::replace(&mut last_place, *place) != *place;
                    let source = place.filter(|_| is_new).map_or(String::new(), |place| self.source(place, function));
                    self.row((SOURCE, &source), (Style::new(), &format!("  {text}")));
                }
                Row::Change { variable, value } => {
                    let name = &function.variables[*variable].name;
                    match value {
                        Ok(value) => self.row((FAINT, ""), (AVAILABLE, &format!("    ● {name} = {value}"))),
                        Err(why) => {
                            self.row((FAINT, ""), (UNAVAILABLE, &format!("    ○ {name} is unavailable: {why}")))
                        }
                    }
                }
            }
        }
        for variable in &function.variables {
            let (style, lines) = lines_in_range(function, variable)
                .map_or((UNAVAILABLE, "on no line".to_owned()), |lines| (AVAILABLE, lines));
            self.line(style, &format!("  {} has a value {lines}", variable.name));
        }
        self.text.push('\n');
    }

    fn source(&self, place: Place, function: &Function) -> String {
        let is_elsewhere = function.place.is_none_or(|own| own.file != place.file);
        match self.listing.source(place) {
            Some(text) if !is_elsewhere => format!("{:5} {}", place.line, text.trim()),
            text => format!("{:5} [{}] {}", place.line, self.file_name(place), text.unwrap_or_default().trim()),
        }
    }
}

/// `on lines 3-5, 9`: those of the function's own file that have code while the variable has a value.
fn lines_in_range(function: &Function, variable: &Variable) -> Option<String> {
    let rows = variable.ranges.iter().flat_map(|range| &function.rows[range.clone()]);
    let places = rows.filter_map(|row| if let Row::Code { place, .. } = row { *place } else { None });
    let lines: BTreeSet<u64> = places
        .filter(|place| function.place.is_none_or(|own| own.file == place.file))
        .map(|place| place.line)
        .collect();
    let lines = Vec::from_iter(lines);
    let runs = lines.chunk_by(|line, next| line + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let plural = if lines.len() == 1 { "" } else { "s" };
    (!lines.is_empty()).then(|| format!("on line{plural} {}", runs.collect::<Vec<_>>().join(", ")))
}
