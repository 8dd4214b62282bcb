//! The file tests, as far as they need no outside tool: each `.ll` file's directives about text, a snapshot of
//! what it prints, and every pass on it. `docs/testing.md` says how to update the snapshots.

mod passes;
mod summary;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use throughline_oracles::file_test::{self, FileTest};

fn main() -> Result<()> {
    let paths = file_test::find(&["ll"])?;
    let mut trials = Vec::new();
    for path in &paths {
        let name = file_test::name_of(path);
        trials.push(trial(name.clone(), path.clone(), check_text));
        trials.push(trial(format!("{name} passes"), path.clone(), check_passes));
    }
    trials.push(trial("each snapshot has a test".to_owned(), paths, check_snapshots));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn trial<T: Send + 'static>(name: String, subject: T, check: fn(T) -> Result<()>) -> Trial {
    Trial::test(name, move || check(subject).map_err(|error| format!("{error:#}").into()))
}

fn snapshot_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/snapshots")
}

/// `tests/flow/loop.ll` has the snapshot `flow.loop`.
fn snapshot_name(path: &Path) -> String {
    file_test::name_of(&path.with_extension("")).trim_start_matches("tests/").replace('/', ".")
}

fn check_text(path: PathBuf) -> Result<()> {
    let test = FileTest::read(&path)?;
    // Messages name the input, and must be the same in any checkout.
    let input = Path::new(path.file_name().context("a file has a name")?);
    let subcommand = test.directives.words("RUN").join(" ");
    // Such a subcommand is the same for every target.
    let targets = if subcommand.is_empty() { &test.targets[..] } else { &test.targets[..1] };
    let mut snapshot = String::new();
    for &target in targets {
        let printed = test.check_text(input, target)?;
        let heading = if subcommand.is_empty() { target.name() } else { &subcommand };
        snapshot += &format!("== {heading}\n{}{}", printed.messages, summary::of(&printed.output));
    }
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(snapshot_folder());
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(snapshot_name(&path), snapshot));
    Ok(())
}

fn check_passes(path: PathBuf) -> Result<()> {
    let input = fs::read(&path)?;
    let printed = passes::check_each(&input, false)?;
    let is_sound = throughline::verify(&input).is_ok() && throughline::opt(&input, &Default::default()).is_ok();
    ensure!(!printed.is_empty() || !is_sound, "every pass refuses the module");
    Ok(())
}

fn check_snapshots(tests: Vec<PathBuf>) -> Result<()> {
    let wanted: Vec<String> = tests.iter().map(|path| snapshot_name(path) + ".snap").collect();
    for entry in fs::read_dir(snapshot_folder())? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        ensure!(!name.ends_with(".snap") || wanted.contains(&name), "no test has the snapshot {name}: remove it");
    }
    Ok(())
}
