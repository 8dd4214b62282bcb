//! Reads back what `--watch` and `--check` have printed.

use serde::Serialize;

/// One line that a kernel has printed.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Event<'t> {
    Change(Change<'t>),
    /// A fault without debug info has no place.
    Fault {
        place: Option<(&'t str, u32)>,
        text: &'t str,
    },
    Text {
        text: &'t str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Change<'t> {
    pub place: (&'t str, u32),
    pub name: &'t str,
    pub value: &'t str,
}

/// Takes `:NUMBER` off the end.
fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, number) = text.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}

fn event(line: &str) -> Option<Event<'_>> {
    line.match_indices(": ").find_map(|(at, separator)| {
        let text = &line[at + separator.len()..];
        if (text.starts_with("out of bounds: ") || text.starts_with("NaN: ")) && text.contains(", in work-item (") {
            let place = split_number(&line[..at]).and_then(|(rest, _column)| split_number(rest));
            return Some(Event::Fault { place, text });
        }
        let (name, value) = text.split_once(" = ").filter(|(name, _)| !name.contains(' '))?;
        Some(Event::Change(Change { place: split_number(&line[..at])?, name, value }))
    })
}

pub fn events(printed: &str) -> impl Iterator<Item = Event<'_>> {
    printed.lines().map(|text| event(text).unwrap_or(Event::Text { text }))
}

/// The reports of the checks, and what the kernel prints itself.
pub fn without_changes(printed: &str) -> String {
    printed
        .lines()
        .filter(|line| !matches!(event(line), Some(Event::Change(_))))
        .flat_map(|line| [line, "\n"])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_line_is_told_apart() {
        let fault = "NaN: made by 0 / 0, in work-item (1, 0, 0)";
        let printed =
            format!("C:\\a: b.cl:7: p = {{x = 1}}\nk.cl:3:9: {fault}\nk, on no known line: {fault}\nsum: x = 1\n");
        assert_eq!(
            events(&printed).collect::<Vec<_>>(),
            [
                Event::Change(Change { place: ("C:\\a: b.cl", 7), name: "p", value: "{x = 1}" }),
                Event::Fault { place: Some(("k.cl", 3)), text: fault },
                Event::Fault { place: None, text: fault },
                Event::Text { text: "sum: x = 1" },
            ]
        );
    }
}
