//! The source files that debug info names.

use std::io::{self, ErrorKind};
use std::path::Path;

use md5::{Digest, Md5};
use rustc_hash::FxHashMap;
use throughline_ir::metadata::{Field, Kind};
use throughline_ir::{Error, Md, Module};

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
/// One that is not at its path may be in `folder`.
pub(crate) fn text(module: &Module, file: Md, folder: Option<&Path>, warnings: &mut Vec<Error>) -> io::Result<String> {
    let embedded = &module.strings[module.metadata.string(file, Field::Source)];
    if !embedded.is_empty() {
        return Ok(clean(embedded));
    }
    let path = path(module, file);
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let bytes = read(Path::new(&path)).or_else(|error| read(&folder.ok_or(error)?.join(name)))?;
    let text = clean(&bytes);
    // Clang's checksum is MD5, the only kind with 32 digits. Other line ends make no other file.
    let stated = module.strings.text(module.metadata.string(file, Field::Checksum));
    let is_stated = |bytes: &[u8]| hex::encode(Md5::digest(bytes)).eq_ignore_ascii_case(&stated);
    if stated.len() == 32
        && !(is_stated(&bytes) || is_stated(text.as_bytes()) || is_stated(text.replace('\n', "\r\n").as_bytes()))
    {
        warnings.push(Error::invalid(format!("the source file `{path}` has changed since it was compiled")));
    }
    Ok(text)
}

fn clean(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes).replace('\0', " ");
    text.trim_start_matches('\u{FEFF}').lines().flat_map(|line| [line, "\n"]).collect()
}

/// Gives each `DIFile` the text that a DXIL module holds for it.
pub(crate) fn adopt_dxil_sources(module: &mut Module) {
    let metadata = &module.metadata;
    let contents = module.named_metadata("dx.source.contents").iter();
    let texts: FxHashMap<_, _> =
        contents.map(|&file| (module.md_bytes(metadata.element(file, 0)), metadata.element(file, 1))).collect();
    let with_text = |file: Md| {
        let name = module.md_bytes(metadata.get(file, Field::Filename));
        Some((file, *texts.get(name).or(texts.get(path(module, file).as_bytes()))?))
    };
    let files = metadata.nodes().map(Md::from).filter(|&node| metadata.is(node, Kind::File));
    for (file, text) in files.filter_map(with_text).collect::<Vec<_>>() {
        module.metadata.set(file, Field::Source, text);
    }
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

/// Finds the text to embed for each file. Text that cannot be what the debug info means is left out.
pub(crate) struct Embedder {
    /// The last line that the debug info names in each file.
    last_lines: FxHashMap<String, u64>,
}

impl Embedder {
    pub fn new(module: &Module) -> Self {
        let metadata = &module.metadata;
        let mut by_node = FxHashMap::<Md, u64>::default();
        let mut last_lines = FxHashMap::default();
        for node in metadata.nodes().map(Md::from) {
            let last = by_node.entry(metadata.file_of(node)).or_default();
            *last = metadata.uint(node, Field::Line).max(*last);
        }
        for (file, line) in by_node {
            let last: &mut u64 = last_lines.entry(path(module, file)).or_default();
            *last = line.max(*last);
        }
        Self { last_lines }
    }

    pub fn text(&self, module: &Module, file: Md, warnings: &mut Vec<Error>) -> Option<String> {
        let path = Some(path(module, file)).filter(|path| !path.is_empty())?;
        let last_line = self.last_lines.get(&path).map_or(1, |&line| line.max(1));
        let trouble = match text(module, file, None, warnings) {
            Ok(text) if text.lines().count() as u64 >= last_line => return Some(text),
            Ok(_) => format!("it has changed, and no longer has a line {last_line}"),
            Err(error) => error.to_string(),
        };
        warnings.push(Error::invalid(format!("the source file `{path}` is not embedded: {trouble}")));
        None
    }
}
