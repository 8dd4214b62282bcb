//! Finds the file tests, and checks what needs only the command. `docs/testing.md` has their format.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::directives::Directives;
use crate::targets::Target;
use crate::tools::{self, attempt};

/// The paths of the files under `tests/` and `examples/` with one of these extensions, in order.
pub fn find(extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for folder in ["tests", "examples"] {
        for entry in walkdir::WalkDir::new(tools::root().join(folder)).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|found| extensions.iter().any(|&wanted| found == wanted)) {
                paths.push(path);
            }
        }
    }
    Ok(paths)
}

/// A test's path from the root of the repository, with `/` on every system.
pub fn name_of(path: &Path) -> String {
    path.strip_prefix(tools::root()).unwrap_or(path).display().to_string().replace('\\', "/")
}

/// A file whose directives are sound.
#[derive(Clone)]
pub struct FileTest {
    pub path: PathBuf,
    pub directives: Directives,
    /// At least one.
    pub targets: Vec<Target>,
}

/// What one run of the command printed.
pub struct Printed {
    pub output: String,
    pub messages: String,
}

impl FileTest {
    /// Refuses a file that expects nothing, or something that no run would check.
    pub fn read(path: &Path) -> Result<Self> {
        let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        let directives = Directives::parse(&text)?;
        let test = Self { path: path.to_owned(), targets: targets(&text, &directives)?, directives };
        let has = |name| test.directives.has(name);
        let asserts = has("EXPECT") || has("SHOWS") || test.checks_text();
        ensure!(asserts || path.starts_with(tools::root().join("examples")), "the test expects nothing");
        ensure!(test.is_compiled() || !(has("EXPECT") || has("SHOWS")), "nothing runs, so no result is checked");
        ensure!(has("EXPECT") || !(has("PRINTS") || has("PRINTS-JUST")), "PRINTS is checked only with EXPECT");
        ensure!(test.checks_text() || !has("RUN"), "nothing checks what RUN prints");
        ensure!(!(test.is_ir() && has("CLANG")), "IR does not go through Clang");
        ensure!(
            path.extension().is_some_and(|extension| extension == "cu") || !has("FRONTS"),
            "only CUDA has several front ends"
        );
        for shown in test.directives.all("SHOWS") {
            let is_run = |target: &Target| shown.split_whitespace().next() == Some(target.name());
            let is_limited = shown.starts_with(char::is_alphabetic);
            ensure!(!is_limited || test.targets.iter().any(is_run), "`{shown}` is for no target of this test");
        }
        Ok(test)
    }

    /// Whether it needs no front end.
    pub fn is_ir(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "ll")
    }

    /// Whether a directive is about what the command prints.
    pub fn checks_text(&self) -> bool {
        ["ERROR", "WARNING", "CHECK", "CHECK-NEXT", "CHECK-NOT"].into_iter().any(|name| self.directives.has(name))
    }

    /// Whether it must compile for each of its targets.
    pub fn is_compiled(&self) -> bool {
        !self.directives.has("ERROR") && (self.directives.has("EXPECT") || !self.directives.has("RUN"))
    }

    /// The work-items in its one group.
    pub fn items(&self) -> Result<u32> {
        Ok(self.directives.numbers("ITEMS")?.first().copied().unwrap_or(1))
    }

    /// The flags for `compile`. DXIL has one entry point, and must know the size of its group.
    pub fn flags(&self, target: Target) -> Result<Vec<String>> {
        let mut flags: Vec<String> = self.directives.words("FLAGS").into_iter().map(str::to_owned).collect();
        let is_hlsl = self.path.extension().is_some_and(|extension| extension == "hlsl");
        if target == Target::Dxil && self.directives.has("EXPECT") && !is_hlsl {
            flags.extend(["--entry=test".to_owned(), format!("--workgroup-size={},1,1", self.items()?)]);
        }
        Ok(flags)
    }

    /// The folder that holds it.
    pub fn folder(&self) -> &Path {
        self.path.parent().expect("a file has a folder")
    }

    /// Runs the test's subcommand on `ir` in the test's folder, and checks what it prints, or how it fails.
    pub fn check_text(&self, ir: &Path, target: Target) -> Result<Printed> {
        let directives = &self.directives;
        let mut command = tools::throughline();
        if directives.has("RUN") {
            command.args(directives.words("RUN"));
        } else {
            command.args(["compile", "--emit", "asm", "--target", target.name()]).args(self.flags(target)?);
        }
        command.args(directives.words("LINK").into_iter().flat_map(|module| ["--link", module]));
        command.arg(ir).current_dir(self.folder()).env("NO_COLOR", "1");
        let (status, output, messages) = attempt(&mut command)?;
        ensure!(status == Some(directives.has("ERROR").into()), "{command:?} ended with {status:?}:\n{messages}");
        directives.check_mentions("ERROR", &messages)?;
        directives.check_mentions("WARNING", &messages)?;
        directives.check(&output).with_context(|| format!("on {}", target.name()))?;
        Ok(Printed { output, messages })
    }
}

fn targets(text: &str, directives: &Directives) -> Result<Vec<Target>> {
    let named = directives.words("TARGETS");
    if let Some(unknown) = named.iter().find(|&&name| Target::ALL.iter().all(|target| target.name() != name)) {
        bail!("`{unknown}` is no target");
    }
    let triple = text.lines().find(|line| line.starts_with("target triple")).unwrap_or_default();
    let own = ["vulkan", "dxil"].into_iter().find(|name| triple.contains(name));
    let is_hlsl = text.contains("[numthreads");
    let is_wanted = |target: &Target| match () {
        _ if !named.is_empty() => named.contains(&target.name()),
        _ if directives.has("RUN") && !directives.has("EXPECT") => *target == Target::OpenCl,
        _ if is_hlsl => *target != Target::OpenCl,
        _ if directives.has("EXPECT") && own.is_none() => true,
        _ => target.name() == own.unwrap_or("opencl"),
    };
    Ok(Target::ALL.iter().copied().filter(is_wanted).collect())
}
