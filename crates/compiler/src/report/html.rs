//! An explanation as one page that needs no other file. All that comes from the input is escaped.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use html_escape::encode_safe as escape;

use super::listing::{Function, Listing, Place, Row};

/// Lines without code are shown too, where at most this many stand between two that have some.
const LONGEST_GAP: u64 = 12;

pub(crate) fn render(listing: &Listing) -> String {
    let mut page = String::new();
    // Writing to a string cannot fail.
    let _ = write_page(&mut page, listing);
    page
}

fn write_page(page: &mut String, listing: &Listing) -> fmt::Result {
    page.push_str(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>throughline explain</title>\n",
    );
    page.push_str("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    writeln!(page, "<style>\n{}</style>", include_str!("page.css"))?;
    page.push_str("<header><h1>throughline explain</h1><label>Function <select>");
    for function in &listing.functions {
        write!(page, "<option>{}</option>", escape(&function.name))?;
    }
    page.push_str(
        "</select></label><p>Point at a line or an instruction. Click to scroll to the other side.</p></header>\n",
    );
    for (position, function) in listing.functions.iter().enumerate() {
        writeln!(page, "<main{}>", if position == 0 { "" } else { " hidden" })?;
        source(page, listing, function)?;
        code(page, function)?;
        variables(page, function)?;
        page.push_str("</main>\n");
    }
    writeln!(page, "<script>\n{}</script>\n</html>", include_str!("page.js"))
}

fn source(page: &mut String, listing: &Listing, function: &Function) -> fmt::Result {
    let with_code: BTreeSet<Place> =
        function.rows.iter().filter_map(|row| if let Row::Code { place, .. } = row { *place } else { None }).collect();
    let mut places = Vec::from_iter(with_code.iter().copied().chain(function.place));
    // The function's own file comes first.
    places.sort_by_key(|place| (function.place.is_none_or(|own| own.file != place.file), *place));
    page.push_str("<section class=\"source\" aria-label=\"Source\">\n");
    if places.is_empty() {
        page.push_str("<h2>This function has no debug info</h2>\n");
    }
    for run in places.chunk_by(|place, next| place.file == next.file && next.line - place.line <= LONGEST_GAP) {
        let first = run[0];
        let last = run[run.len() - 1];
        let file = &listing.files[first.file];
        writeln!(page, "<h2>{}{}</h2>", escape(&file.path), if file.lines.is_empty() { " (not found)" } else { "" })?;
        for place in (first.line..=last.line).map(|line| Place { line, ..first }) {
            let class = if with_code.contains(&place) { "" } else { " class=\"idle\"" };
            let text = escape(listing.source(place).unwrap_or_default());
            writeln!(page, "<div{class} data-place=\"{}:{}\"><b>{1}</b>{text}</div>", place.file, place.line)?;
        }
    }
    writeln!(page, "</section>")
}

fn code(page: &mut String, function: &Function) -> fmt::Result {
    page.push_str("<section class=\"code\" aria-label=\"Code\">\n");
    for row in &function.rows {
        match row {
            Row::Label(_, label) => writeln!(page, "<div class=\"label\"><b></b>{}:</div>", escape(label)),
            Row::Code { place: None, text, .. } => writeln!(page, "<div><b></b>  {}</div>", escape(text)),
            Row::Code { place: Some(Place { file, line }), inlined, text } => {
                let title =
                    inlined.as_ref().map_or(String::new(), |inlined| format!(" title=\"in {}\"", escape(inlined)));
                writeln!(page, "<div data-place=\"{file}:{line}\"{title}><b>{line}</b>  {}</div>", escape(text))
            }
            Row::Change { variable, value } => {
                let name = escape(&function.variables[*variable].name);
                match value {
                    Ok(value) => writeln!(page, "<div class=\"value\"><b></b>    ● {name} = {}</div>", escape(value)),
                    Err(why) => {
                        writeln!(page, "<div class=\"gone\"><b></b>    ○ {name} is unavailable: {}</div>", escape(why))
                    }
                }
            }
        }?;
    }
    writeln!(page, "</section>")
}

fn variables(page: &mut String, function: &Function) -> fmt::Result {
    page.push_str("<section class=\"variables\" aria-label=\"Variables\"><h2>Where each variable has a value, from the first instruction to the last</h2>\n");
    for variable in &function.variables {
        write!(page, "<div><span title=\"{0}\">{0}</span>", escape(&variable.name))?;
        write!(page, "<svg viewBox=\"0 0 {} 1\" preserveAspectRatio=\"none\">", function.rows.len())?;
        for range in &variable.ranges {
            write!(page, "<rect x=\"{}\" width=\"{}\" height=\"1\"/>", range.start, range.len())?;
        }
        page.push_str("<path/></svg></div>\n");
    }
    writeln!(page, "</section>")
}
