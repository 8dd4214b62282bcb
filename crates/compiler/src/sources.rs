//! The source files that debug info names.

use std::io::{self, ErrorKind};
use std::path::Path;

use throughline_ir::metadata::Field;
use throughline_ir::{Md, Module};

/// Nothing that a person wrote is larger, and debug info may name any file at all.
const LARGEST_SOURCE: u64 = 64 << 20;

/// The path of a `DIFile`, with its directory unless it is absolute already, on any system.
pub(crate) fn path(module: &Module, file: Md) -> String {
    let [directory, name] =
        [Field::Directory, Field::Filename].map(|field| module.strings.text(module.metadata.string(file, field)));
    let is_absolute = name.starts_with(['/', '\\']) || name.as_bytes().get(1) == Some(&b':');
    if is_absolute || directory.is_empty() {
        name.into_owned()
    } else {
        format!("{}/{name}", directory.trim_end_matches('/'))
    }
}

/// The text of a `DIFile`, from the node itself or else from disk, with `\n` at the end of each line.
pub(crate) fn text(module: &Module, file: Md) -> io::Result<String> {
    let embedded = &module.strings[module.metadata.string(file, Field::Source)];
    let bytes = if embedded.is_empty() { read(Path::new(&path(module, file)))? } else { embedded.to_vec() };
    let text = String::from_utf8_lossy(&bytes).replace('\0', " ");
    Ok(text.trim_start_matches('\u{FEFF}').lines().flat_map(|line| [line, "\n"]).collect())
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let facts = std::fs::metadata(path)?;
    if !facts.is_file() || facts.len() > LARGEST_SOURCE {
        return Err(io::Error::new(
            ErrorKind::InvalidInput,
            format!("it is no regular file of at most {} MiB", LARGEST_SOURCE >> 20),
        ));
    }
    std::fs::read(path)
}
