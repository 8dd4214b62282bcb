//! `@FILE` stands for the arguments in that file, quoted as for a shell.

use std::ffi::OsString;
use std::fs;

use crate::files::Failure;

/// A file may name others, and so itself.
const MOST_FILES: usize = 256;

pub fn expand(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Failure> {
    let mut waiting: Vec<OsString> = arguments.collect();
    waiting.reverse();
    let mut expanded = Vec::new();
    let mut files = 0;
    while let Some(argument) = waiting.pop() {
        let Some(path) = argument.to_str().and_then(|text| text.strip_prefix('@')) else {
            expanded.push(argument);
            continue;
        };
        files += 1;
        if files > MOST_FILES {
            return Err(Failure::usage(format_args!(
                "more than {MOST_FILES} response files; does {path} name itself?"
            )));
        }
        let text =
            fs::read_to_string(path).map_err(|error| Failure::usage(format_args!("cannot read {path}: {error}")))?;
        let words = shlex::split(&text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"));
        let words = words.ok_or_else(|| Failure::usage(format_args!("a quotation in {path} has no end")))?;
        waiting.extend(words.into_iter().rev().map(OsString::from));
    }
    Ok(expanded)
}
