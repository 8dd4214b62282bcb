//! Runs each file under `tests/` and `examples/` as its comments say. `docs/testing.md` has the format.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use throughline_oracles::directives::Directives;
use throughline_oracles::targets::{Target, WORDS};
use throughline_oracles::tools::{self, attempt, run};
use throughline_oracles::watch;

const HLSL_FLAGS: &str = "-x hlsl -std=hlsl202x -hlsl-entry main -fnative-half-type -fnative-int16-type \
                          -debug-info-kind=limited -dwarf-version=4 -emit-llvm-bc";

/// One file on one target. A source file is also at one of Clang's levels.
struct Test {
    path: PathBuf,
    directives: Directives,
    target: Target,
    level: Option<&'static str>,
}

fn main() -> Result<()> {
    let root = tools::root();
    let mut trials = Vec::new();
    for entry in ["tests", "examples"]
        .into_iter()
        .flat_map(|folder| walkdir::WalkDir::new(root.join(folder)).sort_by_file_name())
    {
        let path = entry?.into_path();
        let levels: &[Option<&str>] = match path.extension().and_then(|extension| extension.to_str()) {
            Some("ll") => &[None],
            Some("cl" | "clcpp" | "hlsl") => &[Some("-O0"), Some("-O2")],
            _ => continue,
        };
        let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        for (position, target) in targets(&text).into_iter().enumerate() {
            for &level in levels {
                let test = Test { path: path.clone(), directives: Directives::parse(&text), target, level };
                // A file that names a level wants only that one.
                if test.directives.words("CLANG").iter().any(|flag| flag.starts_with("-O") && Some(*flag) != level) {
                    continue;
                }
                let name =
                    format!("{} {}{}", path.strip_prefix(&root)?.display(), target.name(), level.unwrap_or_default());
                if position == 0 && !test.directives.has("ERROR") {
                    let test = Test { path: path.clone(), directives: Directives::parse(&text), ..test };
                    let run = move || test.debugify_each().map_err(|error| format!("{error:#}").into());
                    trials.push(Trial::test(format!("{name} debugify-each"), run));
                }
                trials.push(Trial::test(name, move || test.run().map_err(|error| format!("{error:#}").into())));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn targets(text: &str) -> Vec<Target> {
    let directives = Directives::parse(text);
    let triple = text.lines().find(|line| line.starts_with("target triple")).unwrap_or_default();
    let own = ["vulkan", "dxil"].into_iter().find(|name| triple.contains(name));
    let is_hlsl = text.contains("[numthreads");
    let is_wanted = |target: &Target| match directives.words("TARGETS") {
        named if !named.is_empty() => named.contains(&target.name()),
        _ if directives.has("RUN") && !directives.has("EXPECT") => *target == Target::OpenCl,
        _ if is_hlsl => *target != Target::OpenCl,
        _ if directives.has("EXPECT") && own.is_none() => true,
        _ => target.name() == own.unwrap_or("opencl"),
    };
    Target::ALL.iter().copied().filter(is_wanted).collect()
}

impl Test {
    fn run(&self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let directives = &self.directives;
        let source = self.ir(scratch.path())?;
        let asserts = ["EXPECT", "ERROR", "WARNING", "SHOWS"].into_iter().any(|name| directives.has(name))
            || directives.has_checks();
        ensure!(asserts || self.path.starts_with(tools::root().join("examples")), "the test expects nothing");
        if directives.has("ERROR") || directives.has("WARNING") || directives.has_checks() {
            self.check_text(&source)?;
        }
        if directives.has("ERROR") || (directives.has("RUN") && !directives.has("EXPECT")) {
            return Ok(());
        }
        let outputs = self.compile(&source, scratch.path())?;
        if directives.has("EXPECT") {
            self.check_run(&outputs[0])?;
        }
        let watched = outputs.iter().filter(|_| directives.has("SHOWS"));
        watched.into_iter().try_for_each(|output| watch::check(self.target, output, directives))
    }

    /// No pass may drop a location, or lose a variable without a reason.
    fn debugify_each(&self) -> Result<()> {
        let input = fs::read(self.ir(tempfile::tempdir()?.path())?)?;
        let mut options = throughline::OptOptions::default();
        // `legalize` runs each of its steps, and checks after each.
        for (pass, _) in throughline::passes().filter(|(pass, _)| !pass.starts_with("legalize-")) {
            options.passes = vec![pass.to_owned()];
            options.debugify_each = true;
            let Err(error) = throughline::opt(&input, &options) else { continue };
            // A pass may refuse an input, but not because of its debug info.
            options.debugify_each = false;
            let is_refusal =
                throughline::opt(&input, &options).is_err() && !error.to_string().contains("internal error");
            ensure!(is_refusal, "{pass}: {error}");
        }
        Ok(())
    }

    fn items(&self) -> Result<u32> {
        Ok(self.directives.numbers("ITEMS")?.first().copied().unwrap_or(1))
    }

    /// DXIL has one entry point, and must know the size of its group.
    fn flags(&self) -> Result<Vec<String>> {
        let mut flags: Vec<String> = self.directives.words("FLAGS").into_iter().map(str::to_owned).collect();
        let is_hlsl = self.path.extension().is_some_and(|extension| extension == "hlsl");
        if self.target == Target::Dxil && self.directives.has("EXPECT") && !is_hlsl {
            flags.extend(["--entry=test".to_owned(), format!("--workgroup-size={},1,1", self.items()?)]);
        }
        Ok(flags)
    }

    /// The file itself, or what Clang makes of it.
    fn ir(&self, scratch: &Path) -> Result<PathBuf> {
        let Some(level) = self.level else { return Ok(self.path.clone()) };
        let language = match self.path.extension().and_then(|extension| extension.to_str()) {
            Some("cl") => "--target=spir64 -cl-std=CL1.2 -g -c -emit-llvm".to_owned(),
            Some("clcpp") => "--target=spir64 -cl-std=CLC++2021 -g -c -emit-llvm".to_owned(),
            // Clang's driver would look for a header that its packages leave out.
            _ => format!("-cc1 -triple {} {HLSL_FLAGS}", self.target.hlsl_triple()),
        };
        let output = scratch.join("kernel.bc");
        run(tools::clang()
            .args(language.split_whitespace())
            .args([level, "-w"])
            .args(self.directives.words("CLANG"))
            .arg(&self.path)
            .arg("-o")
            .arg(&output))?;
        Ok(output)
    }

    /// Checks what a subcommand prints, or how it fails.
    fn check_text(&self, source: &Path) -> Result<()> {
        let directives = &self.directives;
        let mut command = tools::throughline();
        if directives.has("RUN") {
            command.args(directives.words("RUN"));
        } else {
            command.args(["compile", "--emit", "asm", "--target", self.target.name()]).args(self.flags()?);
        }
        let (status, output, messages) =
            attempt(command.arg(source).current_dir(self.path.parent().context("a file has a folder")?))?;
        ensure!(status == Some(directives.has("ERROR").into()), "{command:?} ended with {status:?}:\n{messages}");
        directives.check_mentions("ERROR", &messages)?;
        directives.check_mentions("WARNING", &messages)?;
        directives.check(&output)
    }

    /// Compiles in each dialect, and checks that debug info changes no code. Returns the outputs.
    fn compile(&self, source: &Path, scratch: &Path) -> Result<Vec<PathBuf>> {
        let target = self.target;
        let stripped = scratch.join("stripped.ll");
        let flags = self.flags()?;
        let mut flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        if let Some(position) = flags.iter().position(|&flag| flag == "--debug") {
            flags.drain(position..position + 2);
        }
        run(tools::throughline().args(["opt", "--passes", "strip-debug", "-o"]).arg(&stripped).arg(source))?;
        let plain = target.compile(&stripped, &flags, scratch.join("plain"))?;
        let mut outputs = Vec::new();
        for dialect in target.dialects().iter().chain(&["lines"]) {
            let output =
                target.compile(source, &[&flags[..], &["--debug", dialect]].concat(), scratch.join(dialect))?;
            target.check_same_code(&output, &plain).with_context(|| format!("with --debug {dialect}"))?;
            outputs.extend((*dialect != "lines").then_some(output));
        }
        Ok(outputs)
    }

    fn check_run(&self, module: &Path) -> Result<()> {
        let outcome = self.target.launch(module, self.items()?)?;
        let mut expected = self.directives.numbers("EXPECT")?;
        let shown = outcome.out.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1).max(expected.len());
        expected.resize(WORDS, 0);
        ensure!(
            outcome.out == expected,
            "the kernel wrote {:?}\n      and not {:?}",
            &outcome.out[..shown],
            &expected[..shown]
        );
        self.directives.check_mentions("PRINTS", &outcome.printed)
    }
}
