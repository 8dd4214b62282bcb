//! The file tests that ask Clang, validators and drivers. `crates/cli/tests/files` checks the rest.

#[path = "../../cli/tests/files/passes.rs"]
mod passes;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use throughline_oracles::file_test::{self, FileTest};
use throughline_oracles::targets::{Target, WORDS};
use throughline_oracles::tools::{self, run};
use throughline_oracles::{front_ends, round_trip, watch};

const HLSL_FLAGS: &str = "-x hlsl -std=hlsl202x -hlsl-entry main -fnative-half-type -fnative-int16-type \
    -debug-info-kind=limited -dwarf-version=4 -emit-llvm-bc";

/// One file on one target. A source file is also at one of Clang's levels.
#[derive(Clone)]
struct Test {
    file: FileTest,
    target: Target,
    level: Option<&'static str>,
    /// For CUDA, HIP and Rust.
    front_end: Option<String>,
}

fn main() -> Result<()> {
    let mut trials = Vec::new();
    for path in file_test::find(&["ll", "cl", "clcpp", "hlsl", "cu", "rs"])? {
        let usual = front_ends::usual_for(&path);
        if usual.is_none() && path.extension().is_some_and(|extension| extension == "rs") {
            continue;
        }
        let name = file_test::name_of(&path);
        let file = match FileTest::read(&path) {
            Ok(file) => file,
            Err(error) => {
                trials.push(Trial::test(name, move || Err(format!("{error:#}").into())));
                continue;
            }
        };
        // A file that names a level wants only that one.
        let clang_flags = file.directives.words("CLANG");
        let is_wanted = |level: &&str| clang_flags.iter().all(|flag| !flag.starts_with("-O") || flag == level);
        let levels: Vec<Option<&str>> =
            if file.is_ir() { vec![None] } else { ["-O0", "-O2"].into_iter().filter(is_wanted).map(Some).collect() };
        ensure!(!levels.is_empty(), "{name} asks Clang for a level other than -O0 and -O2");
        let named = file.directives.words("FRONTS");
        let front_ends: Vec<Option<&str>> =
            if named.is_empty() { vec![usual] } else { named.into_iter().map(Some).collect() };
        for (position, &target) in file.targets.iter().enumerate() {
            for (&level, front_end) in
                levels.iter().flat_map(|level| front_ends.iter().map(move |front_end| (level, front_end)))
            {
                let test = Test { file: file.clone(), target, level, front_end: front_end.map(str::to_owned) };
                let through = front_end.map(|front_end| format!(" {front_end}")).unwrap_or_default();
                let name = format!("{name}{through} {}{}", target.name(), level.unwrap_or_default());
                if position == 0 {
                    trials.push(test.trial(format!("{name} passes"), Test::check_passes));
                }
                if file.is_compiled() || !file.is_ir() {
                    trials.push(test.trial(name, Test::run));
                }
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

impl Test {
    fn trial(&self, name: String, check: fn(&Self, &Path) -> Result<()>) -> Trial {
        let test = self.clone();
        Trial::test(name, move || {
            check(&test, tempfile::tempdir()?.path()).map_err(|error| format!("{error:#}").into())
        })
    }

    fn run(&self, scratch: &Path) -> Result<()> {
        let directives = &self.file.directives;
        let source = self.ir(scratch)?;
        if self.file.checks_text() && !self.file.is_ir() {
            self.file.check_text(&source, self.target)?;
        }
        if !self.file.is_compiled() {
            return Ok(());
        }
        let outputs = self.compile(&source, scratch)?;
        if directives.has("EXPECT") {
            self.check_run(&outputs[0])?;
        }
        if self.target == Target::OpenCl && !self.is_instrumented() {
            self.check_round_trip(&outputs, scratch)?;
        }
        let mut watched = outputs.iter().filter(|_| directives.has("SHOWS"));
        watched.try_for_each(|output| watch::check(self.target, output, directives))
    }

    fn is_instrumented(&self) -> bool {
        self.file.directives.words("FLAGS").iter().any(|flag| ["--watch", "--check"].contains(flag))
    }

    fn check_round_trip(&self, outputs: &[PathBuf], scratch: &Path) -> Result<()> {
        let flags = self.file.directives.words("FLAGS");
        for module in round_trip::compile_again([&outputs[0], &outputs[1]], &flags, scratch)? {
            if self.file.directives.has("EXPECT") {
                self.check_run(&module).with_context(|| format!("in {}", module.display()))?;
            }
        }
        Ok(())
    }

    /// What each pass prints must satisfy LLVM's verifier as well as throughline's, if the input does.
    fn check_passes(&self, scratch: &Path) -> Result<()> {
        let source = self.ir(scratch)?;
        let mut printed = Vec::new();
        for (pass, text) in passes::check_each(&fs::read(&source)?, true)? {
            printed.push(scratch.join(format!("after-{pass}.ll")));
            fs::write(&printed[printed.len() - 1], text)?;
        }
        let llvm_accepts = |modules: &[PathBuf]| round_trip::check_with_llvm(tools::clang(), modules);
        match llvm_accepts(&printed) {
            Err(error) if !printed.is_empty() && llvm_accepts(&[source]).is_ok() => Err(error),
            _ => Ok(()),
        }
    }

    /// The file itself, or what Clang makes of it.
    fn ir(&self, scratch: &Path) -> Result<PathBuf> {
        let path = &self.file.path;
        let Some(level) = self.level else { return Ok(path.clone()) };
        let output = scratch.join("kernel.bc");
        if let Some(front_end) = &self.front_end {
            let flags = self.file.directives.words("CLANG");
            return run(front_ends::command(front_end, level)?.args(flags).arg(path).arg("-o").arg(&output))
                .map(|_| output);
        }
        let language = match path.extension().and_then(|extension| extension.to_str()) {
            Some("cl") => "--target=spir64 -cl-std=CL1.2 -g -c -emit-llvm".to_owned(),
            Some("clcpp") => "--target=spir64 -cl-std=CLC++2021 -g -c -emit-llvm".to_owned(),
            // Clang's driver would look for a header that its packages leave out.
            _ => format!("-cc1 -triple {} {HLSL_FLAGS}", self.target.hlsl_triple()),
        };
        run(tools::clang()
            .args(language.split_whitespace())
            .args([level, "-w"])
            .args(self.file.directives.words("CLANG"))
            .arg(path)
            .arg("-o")
            .arg(&output))?;
        Ok(output)
    }

    /// Compiles in each dialect, and checks that debug info changes no code. Returns the outputs.
    fn compile(&self, source: &Path, scratch: &Path) -> Result<Vec<PathBuf>> {
        let target = self.target;

        let flags = self.file.flags(target)?;
        let mut flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        if let Some(position) = flags.iter().position(|&flag| flag == "--debug") {
            flags.drain(position..position + 2);
        }
        let strip = |module: &Path, name: &str| {
            let stripped = scratch.join(name);
            run(tools::throughline().args(["opt", "--passes", "strip-debug", "-o"]).arg(&stripped).arg(module))
                .map(|_| stripped)
        };
        let mut links = Vec::new();
        let mut stripped_links = Vec::new();
        for name in self.file.directives.words("LINK") {
            let module = self.file.folder().join(name);
            links.push(format!("--link={}", module.display()));
            stripped_links.push(format!("--link={}", strip(&module, name)?.display()));
        }
        let plain_flags: Vec<&str> = flags.iter().copied().chain(stripped_links.iter().map(String::as_str)).collect();
        flags.extend(links.iter().map(String::as_str));
        // What these print comes from the debug info, so they are held only to giving the same code without writing it.
        if self.is_instrumented() {
            let plain = target.compile(source, &[&flags[..], &["--debug", "none"]].concat(), scratch.join("plain"))?;
            let output = target.compile(source, &flags, scratch.join("described"))?;
            return target.check_same_code(&output, &plain).map(|()| vec![output]);
        }
        let plain = target.compile(&strip(source, "stripped.ll")?, &plain_flags, scratch.join("plain"))?;
        let plain_bytes = fs::read(&plain)?;
        let mut outputs = Vec::new();
        for dialect in target.dialects().iter().chain(&["lines"]) {
            let output = scratch.join(dialect);
            target.compile_unchecked(source, &[&flags[..], &["--debug", dialect]].concat(), &output)?;
            // Without debug info all are alike, and validators are most of a test's time.
            if fs::read(&output)? != plain_bytes {
                target.validate(&output)?;
                target.check_same_code(&output, &plain).with_context(|| format!("with --debug {dialect}"))?;
            }
            outputs.extend((*dialect != "lines").then_some(output));
        }
        Ok(outputs)
    }

    fn check_run(&self, module: &Path) -> Result<()> {
        let directives = &self.file.directives;
        let outcome = self.target.launch(module, self.file.items()?)?;
        let mut expected = directives.numbers("EXPECT")?;
        let shown = outcome.out.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1).max(expected.len());
        ensure!(expected.len() <= WORDS, "`out` has only {WORDS} words");
        expected.resize(WORDS, 0);
        ensure!(
            outcome.out == expected,
            "the kernel wrote {:?}\n      and not {:?}",
            &outcome.out[..shown],
            &expected[..shown]
        );
        directives.check_lines("PRINTS-JUST", &outcome.printed)?;
        directives.check_mentions("PRINTS", &outcome.printed)
    }
}
