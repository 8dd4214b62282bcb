//! Checks at run time that debug info tells the truth.
//!
//! A module is rewritten to log each `DebugValue` that it passes and each line that it arrives at.
//! Replaying that log gives what a debugger would show at each stop.

mod debug_info;
mod dxil;
mod instrument;
mod logger;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use self::instrument::{Binding, Site};
use crate::binary::Binary;
use crate::directives::{Directives, number};
use crate::targets::Target;

/// The bytes of a variable. `None` is unavailable.
type Bytes = Vec<Option<u8>>;

/// An arrival at a line, with what each variable shows there.
pub struct Stop {
    pub line: u32,
    /// The line of the call that this code was inlined through, or 0.
    pub call_line: u32,
    pub variables: HashMap<String, Bytes>,
}

/// Runs `test` as one work-item. Returns its stops, and the address of `in` if it has one.
pub fn stops(target: Target, module: &Path) -> Result<(Vec<Stop>, Option<u64>)> {
    let (sites, log) = if target == Target::Dxil {
        dxil::sites_and_log(module)?
    } else {
        let mut binary = Binary::read(module)?;
        let sites = instrument::add_logging(&mut binary, target)?;
        let instrumented = module.with_extension("watched");
        binary.write(&instrumented)?;
        (sites, logger::run(target, &instrumented)?)
    };
    let mut log = log.into_iter();

    let mut stops = Vec::<Stop>::new();
    let mut input = None;
    let mut place = None;
    // Each inlined copy of a function has variables of its own.
    let mut state = HashMap::<(u32, String), Bytes>::new();
    while let Some(site) = log.next() {
        let mut take = |bytes: usize| -> Vec<u8> {
            log.by_ref().take(bytes.div_ceil(4)).flat_map(u32::to_le_bytes).take(bytes).collect()
        };
        match sites.get(site as usize).context("the log is out of step")? {
            Site::Input => input = Some(u64::from_le_bytes(take(8).try_into().ok().context("the log is cut short")?)),
            Site::Binding(binding) => {
                let value = take(binding.logged_bytes);
                update(state.entry((binding.inlined_at, binding.name.clone())).or_default(), binding, &value)?;
            }
            &Site::Line { line, inlined_at, call_line }
                if place.replace((line, inlined_at)) != Some((line, inlined_at)) =>
            {
                // The variables of the function that holds an inlined call are in sight too.
                let visible =
                    [0, inlined_at].into_iter().flat_map(|copy| state.iter().filter(move |entry| entry.0.0 == copy));
                stops.push(Stop {
                    line,
                    call_line,
                    variables: visible.map(|(key, bytes)| (key.1.clone(), bytes.clone())).collect(),
                });
            }
            Site::Line { .. } => {}
        }
    }
    Ok((stops, input))
}

fn update(variable: &mut Bytes, binding: &Binding, value: &[u8]) -> Result<()> {
    let mut bytes: Bytes = value.iter().copied().map(Some).collect();
    if !binding.operations.is_empty() && !value.is_empty() {
        let start = value.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        bytes = evaluate(start, &binding.operations)?.to_le_bytes().map(Some).to_vec();
    }
    let (offset, len) = binding.piece;
    bytes.resize(len, (!value.is_empty()).then_some(0));
    variable.resize(variable.len().max(offset + len), None);
    variable[offset..offset + len].copy_from_slice(&bytes);
    Ok(())
}

/// Runs the operations of a `DebugExpression` on a value.
fn evaluate(value: u64, operations: &[Vec<u32>]) -> Result<u64> {
    let mut stack = vec![value];
    for operation in operations {
        let top = stack.pop().context("the expression's stack is empty")?;
        let result = match operation[..] {
            [1] => stack.pop().context("nothing to add to")?.wrapping_add(top),
            [2] => stack.pop().context("nothing to subtract from")?.wrapping_sub(top),
            [3, number] => top.wrapping_add(number.into()),
            [8, number] => {
                stack.push(top);
                number.into()
            }
            _ => bail!("the operation {operation:?} is not known here"),
        };
        stack.push(result);
    }
    stack.pop().context("the expression has no result")
}

/// A variable as words between commas, with `?` for one that is unavailable.
fn show(bytes: Option<&Bytes>, input: Option<u64>) -> String {
    let whole = |bytes: &[Option<u8>]| {
        bytes.iter().rev().try_fold(0u64, |number, byte| Some(number << 8 | u64::from((*byte)?)))
    };
    match bytes.filter(|bytes| bytes.iter().any(Option::is_some)) {
        None => "?".to_owned(),
        Some(bytes) if bytes.len() == 8 && input.is_some() && whole(bytes) == input => "in".to_owned(),
        Some(bytes) => bytes
            .chunks(4)
            .map(|word| whole(word).map_or("?".to_owned(), |word| word.to_string()))
            .collect::<Vec<_>>()
            .join(","),
    }
}

/// Whether `shown` is what a test wants: words, `?`, `in`, `_` for any word, or several of these
/// around `/`.
fn agrees(wanted: &str, shown: &str) -> bool {
    wanted.split('/').any(|wanted| {
        let same = |(wanted, shown): (&str, &str)| {
            (wanted == "_" && shown != "?")
                || wanted == shown
                || number(wanted).is_ok_and(|word| word.to_string() == shown)
        };
        wanted.split(',').count() == shown.split(',').count() && wanted.split(',').zip(shown.split(',')).all(same)
    })
}

/// Checks each `SHOWS: [TARGET] LINE NAME = VALUE…`, which has a value for each arrival at the line.
pub fn check(target: Target, module: &Path, directives: &Directives) -> Result<()> {
    let (stops, input) = stops(target, module)?;
    let variables = match target {
        Target::Dxil => dxil::variables(module)?,
        Target::OpenCl | Target::Vulkan => debug_info::DebugInfo::new(&Binary::read(module)?).variables(),
    };
    for directive in directives.all("SHOWS") {
        let words: Vec<&str> = directive.split_whitespace().collect();
        let words = match &words[..] {
            [only_on, rest @ ..] if *only_on == target.name() => rest,
            [only_on, ..] if only_on.starts_with(char::is_alphabetic) => continue,
            all => all,
        };
        let [line, name, "=", wanted @ ..] = words else { bail!("`{directive}` is malformed") };
        let line = number(line)?;
        // Otherwise any misspelt name would pass for a variable that is unavailable.
        ensure!(*name == "@call" || variables.iter().any(|known| known == name), "the debug info has no `{name}`");
        let value = |stop: &Stop| {
            if *name == "@call" { stop.call_line.to_string() } else { show(stop.variables.get(*name), input) }
        };
        let shown: Vec<String> = stops.iter().filter(|stop| stop.line == line).map(value).collect();
        let holds =
            shown.len() == wanted.len() && wanted.iter().zip(&shown).all(|(wanted, shown)| agrees(wanted, shown));
        ensure!(holds, "in {}, `{directive}` does not hold: a debugger shows {shown:?}", module.display());
    }
    Ok(())
}
