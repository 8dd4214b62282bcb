//! Each pass keeps a program's results. LLVM compiles random modules for this machine, before the
//! pass and after it, and both must print the same. `THROUGHLINE_SEEDS=100` tries more programs.

mod programs;

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use throughline::OptOptions;
use throughline_oracles::tools::{self, run};

fn output_of(module: &[u8]) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let [source, object, program] = ["module.ll", "module.o", "program"].map(|name| scratch.path().join(name));
    fs::write(&source, module)?;
    run(tools::clang().args(["-O0", "-w", "-fPIC", "-c"]).arg(&source).arg("-o").arg(&object))?;
    run(Command::new("cc").arg(&object).args(["-lm", "-o"]).arg(&program))?;
    run(&mut Command::new(&program))
}

/// Also checks that no step drops a location, or loses a variable without a reason.
fn check(passes: &str) -> Result<()> {
    let mut options = OptOptions::default();
    options.passes = passes.split(',').map(str::to_owned).collect();
    options.debugify_each = true;
    // Each list of passes gets programs of its own.
    let first: u64 = passes.bytes().map(u64::from).sum::<u64>() << 20;
    for seed in first..first + env::var("THROUGHLINE_SEEDS").map_or(Ok(2), |count| count.parse())? {
        let module = programs::generate(seed);
        let changed = throughline::opt(module.as_bytes(), &options).with_context(|| format!("seed {seed}"))?;
        let expected = output_of(module.as_bytes())?;
        let found = output_of(&changed.bytes)?;
        if expected.is_empty() || expected != found {
            let difference = expected.lines().zip(found.lines()).find(|(expected, found)| expected != found);
            bail!("seed {seed}: the first lines that differ are {difference:?}, from:\n{module}");
        }
    }
    Ok(())
}

macro_rules! keeps_results {
    ($($test:ident: $passes:literal,)*) => {
        $(#[test]
        fn $test() -> Result<()> {
            check($passes)
        })*
    };
}

keeps_results! {
    inline: "inline",
    sroa: "sroa",
    mem2reg: "mem2reg",
    fold: "fold",
    cse: "cse",
    simplify_cfg: "simplify-cfg",
    dce: "dce",
    legalize: "legalize",
    scalarize: "scalarize",
    everything_with_debug_info: "debugify,optimize,scalarize,optimize,repair-debug-info",
}
