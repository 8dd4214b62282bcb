//! Turns a log into text, on the host. Neither the log nor its catalog is trusted.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use throughline_ir::{Error, Result, limits, truncate};

use super::HEADER_WORDS;
use super::catalog::{Catalog, Part, VERSION};
use super::field::Layout;
use crate::source::builtins::format::{self, Class, Conversion, Piece};

/// What a log buffer holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Log {
    /// The messages, in the order in which they were written. What is not UTF-8 is replaced by U+FFFD.
    pub text: String,
    /// How many messages found no room.
    pub lost: u32,
    /// Why the rest of the log cannot be read, if it cannot.
    pub damage: Option<String>,
}

impl Log {
    /// A sentence about the lost messages, if there are any.
    pub fn warning(&self) -> Option<String> {
        let lost = match self.lost {
            0 => return None,
            1 => "1 message was".to_owned(),
            count => format!("{count} messages were"),
        };
        Some(format!("the log is full: {lost} lost"))
    }
}

/// A [`Part`] that is known to be sound.
enum Step<'a> {
    Text(&'a str),
    Field(Conversion<'a>, u32),
}

impl<'a> Step<'a> {
    fn of(part: &'a Part) -> Result<Self> {
        let (format, bits) = match part {
            Part::Text(text) => return Ok(Self::Text(text)),
            Part::Field { format, bits } => (format, *bits),
        };
        match format::pieces(format.as_bytes()).collect::<Vec<_>>()[..] {
            [Piece::Conversion(conversion, _)]
                if [16, 32, 64].contains(&bits) || (bits == 8 && conversion.class != Class::Float) =>
            {
                Ok(Self::Field(conversion, bits))
            }
            _ => Err(Error::invalid(format!(
                "the reflection has a field {format:?} of {bits} bits, which means nothing"
            ))),
        }
    }
}

/// What is left of a log.
struct Words<'a>(&'a [u8]);

impl Iterator for Words<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        let word;
        (word, self.0) = self.0.split_first_chunk()?;
        Some(u32::from_le_bytes(*word))
    }
}

impl Words<'_> {
    /// `None` if the log ends first.
    fn put(&mut self, out: &mut Vec<u8>, step: &Step) -> Option<()> {
        let (conversion, bits) = match *step {
            Step::Text(text) => {
                out.extend(text.as_bytes());
                return Some(());
            }
            Step::Field(conversion, bits) => (conversion, bits),
        };
        let layout = Layout::new(conversion, self)?;
        if conversion.class == Class::String {
            let length = self.next()? as usize;
            let padded;
            (padded, self.0) = self.0.split_at_checked(length.checked_next_multiple_of(4)?)?;
            layout.put_string(out, &padded[..length]);
            return Some(());
        }
        for lane in 0..conversion.lanes.unwrap_or(1) {
            let low = u128::from(self.next()?);
            let value = if bits == 64 { low | u128::from(self.next()?) << 32 } else { truncate(low, bits) };
            out.extend((lane > 0).then_some(b','));
            layout.put_number(out, value, bits);
        }
        Some(())
    }
}

fn catalog_in(reflection: &str) -> Result<Catalog> {
    #[derive(Deserialize)]
    struct Reflection {
        log: Option<serde_json::Value>,
    }
    let damaged = |error: serde_json::Error| Error::invalid(format!("this is no reflection file: {error}"));
    let reflection: Reflection = serde_json::from_str(reflection.trim_start_matches('\u{FEFF}')).map_err(damaged)?;
    let log = reflection.log.ok_or_else(|| Error::invalid("the module that this reflection describes has no log"))?;
    if log["version"] != VERSION {
        return Err(Error::unsupported(format!("the log has version {}, and only {VERSION} is known", log["version"])));
    }
    serde_json::from_value(log).map_err(damaged)
}

/// The error is for a fault in the reflection.
pub(crate) fn read(reflection: &str, buffer: &[u8]) -> Result<Log> {
    let catalog = catalog_in(reflection)?;
    let mut messages = FxHashMap::default();
    for (&number, parts) in &catalog.messages {
        messages.insert(number, parts.iter().map(Step::of).collect::<Result<Vec<_>>>()?);
    }
    let mut words = Words(buffer);
    let (Some(taken), Some(lost)) = (words.next(), words.next()) else {
        let damage = format!("a log has at least {} bytes, and this has {}", 4 * HEADER_WORDS, buffer.len());
        return Ok(Log { damage: Some(damage), ..Log::default() });
    };
    let written = words.0.get(..(taken as usize).saturating_mul(4));
    words.0 = written.unwrap_or(words.0);
    let end = 4 * HEADER_WORDS as usize + words.0.len();

    let mut text = Vec::new();
    let damage = loop {
        let place = end - words.0.len();
        let cut_short = || Some(format!("the log is cut short at byte {place}"));
        let steps = match words.next() {
            None if written.is_none() => break cut_short(),
            None => break None,
            // The first message that did not fit has left its room empty.
            Some(0) if lost > 0 && written.is_some() && words.0.iter().all(|&byte| byte == 0) => break None,
            Some(number) => messages.get(&number),
        };
        let Some(steps) = steps else {
            break Some(format!(
                "no message starts at byte {place}: the log was not cleared, is damaged, or is another module's"
            ));
        };
        let before = text.len();
        if !steps.iter().all(|step| text.len() <= limits::INPUT_BYTES && words.put(&mut text, step).is_some()) {
            let is_long = text.len() > limits::INPUT_BYTES;
            text.truncate(before);
            let too_long = || Some(format!("the text is longer than the limit of {} MiB", limits::INPUT_BYTES >> 20));
            break if is_long { too_long() } else { cut_short() };
        }
    };
    Ok(Log { text: String::from_utf8_lossy(&text).into_owned(), lost, damage })
}
