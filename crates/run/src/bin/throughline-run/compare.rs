//! `--compare`: finds the first difference between two runs.

use std::collections::HashMap;

use crate::history::{self, Change, Event};
use crate::run::Run;

/// Addresses differ from run to run, and where a value is unavailable there is nothing to compare.
fn says_nothing(word: &str) -> bool {
    word == "<unavailable>" || (word.starts_with("0x") && word.len() <= 18)
}

/// Integers must be equal. Floats may differ by `tolerance`, as a share of the larger.
fn are_close(a: &str, b: &str, tolerance: f64) -> bool {
    let is_integer = |word: &str| word.parse::<i128>().is_ok();
    let near = |(a, b): (f64, f64)| {
        let is_finite = a.is_finite() && b.is_finite();
        (a.is_nan() && b.is_nan()) || (is_finite && (a - b).abs() <= tolerance * a.abs().max(b.abs()))
    };
    a == b || (!(is_integer(a) && is_integer(b)) && a.parse().ok().zip(b.parse().ok()).is_some_and(near))
}

fn are_alike(a: &str, b: &str, tolerance: f64) -> bool {
    let [a, b] = [a, b].map(|value| value.split([' ', ',', '{', '}']).collect::<Vec<_>>());
    let is_alike = |(a, b): (&&str, &&str)| says_nothing(a) || says_nothing(b) || are_close(a, b, tolerance);
    a.len() == b.len() && a.iter().zip(&b).all(is_alike)
}

fn changes(printed: &str) -> Vec<Change<'_>> {
    let change = |event| if let Event::Change(change) = event { Some(change) } else { None };
    history::events(printed).filter_map(change).filter(|change| !says_nothing(change.value)).collect()
}

/// How many changes agree, and then the next of each side, unless both have ended.
fn first_difference<'t>(printed: [&'t str; 2], tolerance: f64) -> (usize, [Option<Change<'t>>; 2]) {
    let mut sides = printed.map(|printed| changes(printed).into_iter().peekable());
    let mut latest = HashMap::<&str, &str>::new();
    let mut agreed = 0;
    loop {
        let next = sides.each_mut().map(|side| side.peek().copied());
        if let [Some(a), Some(b)] = next
            && (a.place, a.name) == (b.place, b.name)
            && are_alike(a.value, b.value, tolerance)
        {
            latest.insert(a.name, a.value);
            sides.iter_mut().for_each(|side| _ = side.next());
            agreed += 1;
            continue;
        }
        // A float that moves by its last bit has changed on one side only.
        let is_slight =
            |change: &Change| latest.get(change.name).is_some_and(|old| are_alike(old, change.value, tolerance));
        if !sides.iter_mut().any(|side| side.next_if(is_slight).is_some()) {
            return (agreed, next);
        }
    }
}

/// The lines that say how the runs compare, and whether they agree.
pub fn compare(runs: [&Run; 2], tolerance: f64) -> (String, bool) {
    let [first, second] = runs.map(|run| &run.title);
    let (agreed, next) = first_difference(runs.map(|run| run.outcome.printed.as_str()), tolerance);
    // The history of a run whose log is full ends early.
    let is_cut = runs.iter().zip(&next).any(|(run, next)| run.outcome.lost > 0 && next.is_none());
    let spell = |change: Option<Change>| {
        change.map_or("changes nothing more".to_owned(), |Change { place: (file, line), name, value }| {
            format!("goes on to {file}:{line}: {name} = {value}")
        })
    };
    match next {
        [Some(a), Some(b)] if (a.place, a.name) == (b.place, b.name) => {
            let Change { place: (file, line), name, value } = a;
            return (
                format!("{file}:{line}: {name} differs: {value} on {first}, and {} on {second}\n", b.value),
                false,
            );
        }
        [a, b] if (a.is_some() || b.is_some()) && !is_cut => {
            return (
                format!("the runs part after {agreed} changes:\n  {first} {}\n  {second} {}\n", spell(a), spell(b)),
                false,
            );
        }
        _ => {}
    }
    for (a, b) in runs[0].buffers.iter().zip(&runs[1].buffers).filter(|(a, b)| a.bytes != b.bytes) {
        let mut pairs = a.elements().zip(b.elements()).enumerate();
        if let Some((index, (one, other))) = pairs.find(|(_, (one, other))| !are_close(one, other, tolerance)) {
            let advice = "the watched work-item agrees; choose another with --watch-item";
            return (
                format!("{}[{index}] differs: {one} on {first}, and {other} on {second}\n{advice}\n", a.name),
                false,
            );
        }
    }
    (format!("{first} and {second} agree on {agreed} changes, and on every buffer\n"), true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_and_addresses_are_no_difference() {
        let one = "k:1: p = 0x10\nk:2: x = {1, nan}\nk:3: x = {1.0000001, nan}\nk:4: n = 100000\n";
        let other = "k:1: p = 0x20\nk:2: x = {0.99999994, -nan}\nk:4: n = 100001\n";
        let (agreed, next) = first_difference([one, other], 1e-4);
        assert_eq!((agreed, next.map(|change| change.unwrap().value)), (1, ["100000", "100001"]));
        assert_eq!(first_difference([one, other], 0.0).0, 0);
        assert!(!are_close("inf", "1e30", 1e-4));
    }
}
