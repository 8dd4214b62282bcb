//! Writes the outputs of a run: all of them or none, and each in one step.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use throughline::command::Finished;

use crate::files::{Failure, STANDARD_STREAM};

/// Linux gives up on a path after this many links.
const MOST_LINKS: usize = 40;

/// What one output holds.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Bytes(&'a [u8]),
    /// A run's binary, which is put together as it is written.
    Finished(&'a Finished),
}

impl Content<'_> {
    fn size(self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Finished(finished) => finished.size(),
        }
    }

    fn write_to(self, sink: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Bytes(bytes) => sink.write_all(bytes),
            Self::Finished(finished) => finished.write_to(sink),
        }
    }
}

/// What a path leads to.
enum Place {
    StandardOutput,
    /// A file that the caller has open, named as `/dev/stdout` or `/dev/fd/3`. It may hold text already.
    #[cfg(unix)]
    Descriptor(std::os::fd::RawFd),
    /// A device or a pipe, which a rename would remove rather than write to.
    Special,
    /// A regular file, or none yet. No part of this path is a link.
    File(PathBuf),
}

impl Place {
    fn of(path: &Path) -> io::Result<Self> {
        if path == Path::new(STANDARD_STREAM) {
            return Ok(Self::StandardOutput);
        }
        // Links are followed one at a time, since the one that names a descriptor leads on to its file.
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let ends_like_folder = path.to_string_lossy().ends_with(std::path::is_separator);
            let Some(name) = path.file_name().filter(|_| !ends_like_folder) else { return Ok(Self::Special) };
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let folder = fs::canonicalize(folder)?;
            #[cfg(unix)]
            if let Some(number) = name.to_str().and_then(|name| name.parse().ok())
                && ["/dev/fd", "/proc/self/fd"].iter().any(|own| fs::canonicalize(own).is_ok_and(|own| own == folder))
            {
                return fs::symlink_metadata(&path).map(|_| Self::Descriptor(number));
            }
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(found) if !found.is_file() => return Ok(Self::Special),
                _ => return Ok(Self::File(folder.join(name))),
            }
        }
        // Opening it makes the system say what is wrong.
        Ok(Self::Special)
    }
}

/// Writes one output, as [`write_all`] does.
pub fn write(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Failure> {
    write_all(&[(path.as_ref(), Content::Bytes(bytes))])
}

/// Writes each output to its path. No file is touched until all have drafts, and every stream has taken its bytes.
pub fn write_all(outputs: &[(&Path, Content)]) -> Result<(), Failure> {
    let blame = |path: &Path, error: io::Error| Failure::new(format_args!("cannot write {}: {error}", path.display()));
    let place = |&(path, _): &(&Path, _)| Place::of(path).map_err(|error| blame(path, error));
    let places = outputs.iter().map(place).collect::<Result<Vec<_>, _>>()?;
    let mut drafts = Vec::new();
    for (&(path, content), place) in outputs.iter().zip(&places) {
        if let Place::File(file) = place {
            drafts.push((path, draft(file, content).map_err(|error| blame(path, error))?, file));
        }
    }
    for (&(path, content), place) in outputs.iter().zip(&places) {
        let written = match place {
            Place::StandardOutput => send(io::stdout().lock(), content),
            // Opening the path anew would not move the caller's position, so its next write would land on this one.
            #[cfg(unix)]
            Place::Descriptor(number) => filedescriptor::FileDescriptor::dup(number)
                .map_err(io::Error::other)
                .and_then(|copy| send(copy, content)),
            Place::Special => File::options().write(true).open(path).and_then(|device| send(device, content)),
            Place::File(_) => Ok(()),
        };
        written.map_err(|error| blame(path, error))?;
    }
    // A rename replaces a file in one step, so a reader or another run never finds it missing.
    drafts
        .into_iter()
        .try_for_each(|(path, draft, file)| draft.persist(file).map_err(|failed| blame(path, failed.error)))
}

fn send(mut stream: impl Write, content: Content) -> io::Result<()> {
    match content.write_to(&mut stream).and_then(|()| stream.flush()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// A file beside `file`, with its permissions, which removes itself unless it is renamed.
fn draft(file: &Path, content: Content) -> io::Result<TempPath> {
    let folder = file.parent().expect("the path is a folder and a name");
    let mut draft = tempfile::Builder::new().prefix(".throughline").make_in(folder, |draft| File::create_new(draft))?;
    // ext4 starts writing a file out when it replaces another, unless it has its blocks. This is only a hint.
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fallocate(draft.as_file(), rustix::fs::FallocateFlags::KEEP_SIZE, 0, content.size() as u64);
    content.write_to(draft.as_file_mut())?;
    match fs::metadata(file) {
        Ok(existing) => draft.as_file().set_permissions(existing.permissions())?,
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        // Such as a name that is too long, which would otherwise fail only after other outputs are in place.
        Err(error) => return Err(error),
    }
    Ok(draft.into_temp_path())
}

/// Tells one regular file from another, however each is named.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// Its device and its inode.
    #[cfg(unix)]
    Numbers(u64, u64),
    Path(PathBuf),
}

impl Identity {
    /// `stream` is the path of what `-` stands for.
    fn of(path: &Path, stream: &str) -> Option<Self> {
        let path = if path == Path::new(STANDARD_STREAM) { Path::new(stream) } else { path };
        #[cfg(unix)]
        if let Ok(found) = fs::metadata(path) {
            use std::os::unix::fs::MetadataExt;
            return found.is_file().then(|| Self::Numbers(found.dev(), found.ino()));
        }
        let Ok(Place::File(file)) = Place::of(path) else { return None };
        Some(Self::Path(fs::canonicalize(&file).unwrap_or(file)))
    }
}

/// The inputs of a run, which none of its outputs may replace.
pub struct Guard<'a>(HashMap<Identity, &'a Path>);

impl<'a> Guard<'a> {
    pub fn new(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self(inputs.into_iter().filter_map(|path| Some((Identity::of(path, "/dev/stdin")?, path.as_path()))).collect())
    }

    /// Refuses an output that is an input, or another output. Outputs may share a stream, where none is lost.
    pub fn check<'p>(&self, outputs: impl IntoIterator<Item = &'p Path>) -> Result<(), Failure> {
        let mut earlier = HashMap::new();
        let is_replaced = |path: &Path| matches!(Place::of(path), Ok(Place::File(_)));
        for path in outputs {
            let Some(identity) = Identity::of(path, "/dev/stdout") else { continue };
            let name = path.display();
            if let Some(input) = self.0.get(&identity) {
                return Err(Failure::usage(format_args!("the output {name} is the input {}", input.display())));
            }
            if let Some(other) = earlier.insert(identity, path).filter(|other| is_replaced(other) || is_replaced(path))
            {
                return Err(Failure::usage(format_args!("the outputs {} and {name} are one file", other.display())));
            }
        }
        Ok(())
    }

    /// Checks the outputs, and writes them as [`write_all`] does.
    pub fn write_all(&self, outputs: &[(&Path, Content)]) -> Result<(), Failure> {
        self.check(outputs.iter().map(|output| output.0))?;
        write_all(outputs)
    }
}

/// A report, if it was asked for.
pub fn report<'a>(path: &'a Option<PathBuf>, json: &'a Option<String>) -> Option<(&'a Path, Content<'a>)> {
    Some((path.as_deref()?, Content::Bytes(json.as_deref()?.as_bytes())))
}
