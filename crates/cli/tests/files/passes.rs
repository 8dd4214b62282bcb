//! Runs each pass alone on a module. The tests with oracles use this too, for what Clang makes.

use anyhow::{Context, Result, bail};
use throughline::{ErrorKind, OptOptions, opt, passes, verify};

/// Checks that no pass drops a location or loses a variable without a reason, and that what each prints reads
/// back and verifies. Gives each distinct module that was printed, with the first pass that made it.
pub fn check_each(input: &[u8], modern: bool) -> Result<Vec<(&'static str, Vec<u8>)>> {
    // Some inputs have faulty debug info on purpose, which only one pass mends.
    let has_sound_debug_info = verify(input).is_ok();
    let mut printed: Vec<(&str, Vec<u8>)> = Vec::new();
    let mut options = OptOptions::default();
    options.modern = modern;
    for (pass, _) in passes() {
        options.passes = vec![pass.to_owned()];
        // `legalize` audits each of its steps.
        options.debugify_each = !pass.starts_with("legalize-");
        let output = match opt(input, &options) {
            Ok(output) => output.bytes,
            // A pass may refuse an input. Whatever the audit finds is an internal error.
            Err(error) if error.diagnostics().iter().all(|fault| fault.kind() != ErrorKind::Internal) => continue,
            Err(error) => bail!("{pass}: {error}"),
        };
        if printed.iter().any(|earlier| earlier.1 == output) {
            continue;
        }
        options.passes = vec!["strip-debug".to_owned()];
        options.debugify_each = false;
        let verdict = if has_sound_debug_info { verify(&output) } else { opt(&output, &options).map(drop) };
        verdict.with_context(|| format!("`{pass}` printed a faulty module"))?;
        printed.push((pass, output));
    }
    Ok(printed)
}
