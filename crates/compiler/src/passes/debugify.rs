//! Measures what a pass does to debug info, above all to the kind that `debugify` makes up.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashSet;
use throughline_ir::entity::SideTable;
use throughline_ir::metadata::Field;
use throughline_ir::*;

/// What a module's debug info covers at one moment.
struct Coverage {
    lines: FxHashSet<u64>,
    /// The records of the input that still give a value somewhere.
    records: FxHashSet<RecordOrigin>,
    variables: FxHashSet<Md>,
    without_location: Vec<Error>,
    /// How long the ledger is.
    losses: usize,
}

impl Coverage {
    fn of(module: &Module) -> Self {
        let (lines, records, variables, without_location) = Default::default();
        let mut coverage = Self { lines, records, variables, without_location, losses: module.ledger.losses.len() };
        for function in module.defined_functions().into_iter().filter(|&id| !module.subprogram(id).is_null()) {
            let Some(body) = module.body(function) else { continue };
            for (inst, data) in body.scan() {
                if data.source.location.is_null() {
                    let message = format!("a `{}` has no location", data.op.name());
                    coverage.without_location.push(module.error_at(function, body, inst, Error::internal(message)));
                }
                coverage.lines.insert(module.metadata.uint(data.source.location, Field::Line));
            }
            for id in body.records().filter(|&id| !module.ends_range(body, id)) {
                coverage.records.insert(body[id].origin);
                coverage.variables.insert(body[id].variable);
            }
        }
        coverage.lines.remove(&0);
        coverage
    }
}

/// What each step has lost.
#[derive(Default)]
pub(crate) struct Audit {
    rows: String,
    before: Option<Coverage>,
    /// Missing locations, losses without a reason, and faulty debug info.
    pub faults: Vec<Error>,
}

impl super::Watcher for Audit {
    fn before(&mut self, module: &Module) {
        self.before = Some(Coverage::of(module));
    }

    fn after(&mut self, step: &'static str, module: &Module) {
        let before = self.before.take().expect("the runner shows the module before each step");
        let after = Coverage::of(module);
        let mut reasons = SideTable::<RecordOrigin, Option<&str>>::default();
        module.ledger.losses.iter().skip(before.losses).for_each(|(_, loss)| reasons[loss.origin] = Some(loss.reason));
        let mut counts = BTreeMap::<Option<&str>, usize>::new();
        before.records.difference(&after.records).for_each(|&origin| *counts.entry(reasons[origin]).or_default() += 1);

        let lost: usize = counts.values().sum();
        counts.remove(&None);
        let unexplained = lost - counts.values().sum::<usize>();
        let lines = before.lines.difference(&after.lines).count();
        let missing = after.without_location.len();
        let numbers = [before.lines.len(), lines, missing, before.records.len(), lost, unexplained];
        self.rows += &row(step, numbers.map(|number| number.to_string()).each_ref().map(String::as_str));
        for (reason, count) in counts {
            // Writing to a string cannot fail.
            let _ = writeln!(self.rows, "  {count:>6}: {}", reason.unwrap_or_default());
        }

        let silent =
            (unexplained != 0).then(|| Error::internal(format!("{unexplained} variables were lost without a reason")));
        for mut fault in after.without_location.into_iter().chain(silent).chain(verify::debug_info(module)) {
            fault.0.message = format!("after `{step}`, {}", fault.0.message);
            self.faults.push(fault);
        }
    }
}

impl Audit {
    pub(crate) fn table(&self) -> String {
        row("step", ["lines", "lines gone", "no location", "variables", "lost", "no reason"]) + &self.rows
    }
}

fn row(step: &str, cells: [&str; 6]) -> String {
    format!("{step:<24}{}\n", cells.map(|cell| format!("{cell:>13}")).concat())
}

/// Compares a module with the counts that `debugify` left in it. An instruction without a location
/// is an error. Lines and variables that are gone may have been optimised away, so they are warnings.
pub(super) fn check(module: &Module) -> Result<Vec<Error>> {
    let count = |node: &Md| module.md_u64(module.metadata.element(*node, 0));
    let counts: Option<Vec<u64>> = module.named_metadata("llvm.debugify").iter().map(count).collect();
    let Some(&[lines, variables]) = counts.as_deref() else {
        return Err(Error::invalid("the module has no `!llvm.debugify`: run `debugify` before `check-debugify`"));
    };
    let coverage = Coverage::of(module);
    if let Some(missing) = coverage.without_location.into_iter().next() {
        return Err(missing);
    }
    let name = |&variable: &Md| module.strings.text(module.metadata.string(variable, Field::Name)).parse().ok();
    let named: FxHashSet<u64> = coverage.variables.iter().filter_map(name).collect();
    let warn = |(what, total, present): (&str, u64, &FxHashSet<u64>)| {
        let gone = total - present.iter().filter(|number| (1..=total).contains(number)).count() as u64;
        let first: Vec<String> =
            (1..=total).filter(|number| !present.contains(number)).take(20).map(|number| number.to_string()).collect();
        let more = if gone > 20 { ", ..." } else { "" };
        (gone != 0).then(|| Error::invalid(format!("{gone} of {total} {what} are gone: {}{more}", first.join(", "))))
    };
    Ok([("lines", lines, &coverage.lines), ("variables", variables, &named)].into_iter().filter_map(warn).collect())
}
