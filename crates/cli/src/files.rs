//! Reading inputs, writing outputs whole or not at all, and saying what went wrong.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use throughline::Diagnostic;

/// The name of standard input and of standard output.
pub const STANDARD_STREAM: &str = "-";

/// Why a command stopped, as text that is ready to print.
pub struct Failure(String);

impl Failure {
    pub fn new(message: impl std::fmt::Display) -> Self {
        Self(format!("error: {message}"))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn report(self) -> ExitCode {
        say(&self.0);
        ExitCode::FAILURE
    }
}

/// Prints a line to standard error. If that is closed, there is nobody left to tell.
pub fn say(text: &str) {
    let _ = writeln!(anstream::stderr().lock(), "{text}");
}

pub struct Input {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let is_standard = path == Path::new(STANDARD_STREAM);
        let name = if is_standard { "<stdin>".to_owned() } else { path.display().to_string() };
        // One byte past the limit is enough to have an endless input refused.
        let mut bytes = Vec::new();
        let most = throughline::MAX_INPUT_BYTES as u64 + 1;
        let read = if is_standard {
            io::stdin().take(most).read_to_end(&mut bytes)
        } else {
            fs::File::open(path).and_then(|file| {
                bytes.reserve_exact(file.metadata()?.len().min(most) as usize + 1);
                file.take(most).read_to_end(&mut bytes)
            })
        };
        read.map_err(|error| Failure::new(format_args!("cannot read {name}: {error}")))?;
        Ok(Self { name, bytes })
    }

    pub fn render(&self, diagnostics: &[Diagnostic]) -> String {
        // The stream takes the colours out again unless it is a terminal that wants them.
        diagnostics.iter().map(|each| each.render(&self.name, &self.bytes, true)).collect::<Vec<_>>().join("\n")
    }

    pub fn failure(&self, error: &throughline::Error) -> Failure {
        Failure(self.render(error.diagnostics()))
    }

    pub fn warn(&self, warnings: &[Diagnostic]) {
        if !warnings.is_empty() {
            say(&self.render(warnings));
        }
    }
}

/// Writes `bytes` to `path`. A file that is there already stays as it was unless all goes well.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let written = if path == Path::new(STANDARD_STREAM) {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush())
    } else {
        replace_file(path, bytes)
    };
    match written {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::new(format_args!("cannot write {}: {error}", path.display())))
        }
        _ => Ok(()),
    }
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming over a device, a pipe or a link would replace it rather than write to it.
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = if path.is_symlink() && existing.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft =
        tempfile::Builder::new().prefix(".throughline").make_in(folder, |draft| fs::File::create_new(draft))?;
    draft.write_all(bytes)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
        // Renaming over a file would make ext4 and Btrfs start to flush the new one, in this process's time.
        fs::remove_file(&path)?;
    }
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}
