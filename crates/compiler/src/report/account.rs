//! The debug report. `docs/debug-report.md` describes its format.
//!
//! It is kept by the records of the input. Passes copy and split those, and each copy carries its
//! origin, so a record has come out if any copy of it has.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use throughline_ir::entity::SideTable;
use throughline_ir::metadata::{Field, Kind};
use throughline_ir::trace::{Event, Fate, Trace};
use throughline_ir::{Md, Module, RecordKind, RecordOrigin, limits};

use crate::source::files;

const VERSION: u32 = 1;

/// The step that writes the output.
const LAST_STEP: &str = "emit";

/// What the input held, before any pass.
pub(crate) struct Intake(Vec<InputFunction>);

struct InputFunction {
    name: String,
    records: Vec<InputRecord>,
    labels: usize,
    /// Each line that has code, by its `DIFile`.
    lines: FxHashSet<(Md, u64)>,
}

struct InputRecord {
    origin: RecordOrigin,
    variable: Md,
    location: Md,
    has_value: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Counts {
    r#in: usize,
    out: usize,
    lost: usize,
}

#[derive(Serialize)]
struct Report {
    version: u32,
    records: Counts,
    functions: Vec<Function>,
}

#[derive(Serialize)]
struct Function {
    name: String,
    records: Counts,
    variables: Vec<Variable>,
    lines_without_code: BTreeSet<Line>,
    labels_lost: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
struct Line {
    file: String,
    line: u64,
}

#[derive(Serialize)]
struct Variable {
    name: String,
    declared_in: String,
    #[serde(flatten)]
    place: Line,
    records: Counts,
    losses: Vec<Loss>,
    partial_losses: Vec<Loss>,
}

#[derive(Serialize)]
struct Loss {
    line: u64,
    step: &'static str,
    reason: &'static str,
}

/// What became of the copies of one record.
#[derive(Clone, Copy, Default)]
struct Copies {
    is_shown: bool,
    is_written: bool,
    /// Why one of them ends a range in the output.
    ended: Option<(&'static str, &'static str)>,
    /// The last loss of one of them, which may have been its removal.
    logged: Option<(&'static str, &'static str)>,
}

impl Counts {
    fn add(&mut self, is_out: bool) {
        self.r#in += 1;
        *(if is_out { &mut self.out } else { &mut self.lost }) += 1;
    }
}

fn line_of(module: &Module, node: Md) -> (Md, u64) {
    (module.metadata.file_of(node), module.metadata.uint(node, Field::Line))
}

fn line(module: &Module, (file, line): (Md, u64)) -> Line {
    Line { file: files::path(module, file), line }
}

/// The name of the source function that a variable or a location is in.
pub(super) fn function_around(module: &Module, node: Md) -> String {
    let metadata = &module.metadata;
    let mut scopes =
        std::iter::successors(Some(node), |&scope| metadata.get(scope, Field::Scope).some()).take(64 * limits::NESTING);
    let subprogram = scopes.find(|&scope| metadata.is(scope, Kind::Subprogram)).unwrap_or_default();
    module.strings.text(metadata.string(subprogram, Field::Name)).into_owned()
}

impl Intake {
    pub fn new(module: &Module) -> Self {
        let function = |&id| {
            let body = module.body(id)?;
            let (labels, records): (Vec<_>, Vec<_>) =
                body.records().partition(|&record| body[record].kind == RecordKind::Label);
            let record = |record| {
                let throughline_ir::Record { origin, variable, location, .. } = body[record];
                InputRecord { origin, variable, location, has_value: !module.ends_range(body, record) }
            };
            Some(InputFunction {
                name: module.name_of(id).into_owned(),
                records: records.into_iter().map(record).collect(),
                labels: labels.len(),
                lines: body
                    .scan()
                    .map(|(_, data)| line_of(module, data.source.location))
                    .filter(|line| line.1 != 0)
                    .collect(),
            })
        };
        Self(module.globals().iter().filter_map(function).collect())
    }

    /// The report, from the module as the back end left it and from what that wrote.
    pub fn report(&self, module: &Module, trace: &Trace) -> String {
        let (copies, lines) = outcome(module, trace);
        let lines: FxHashSet<Line> = lines.into_iter().map(|place| line(module, place)).collect();
        let mut report = Report { version: VERSION, records: Counts::default(), functions: Vec::new() };
        for input in &self.0 {
            let mut records = Counts::default();
            let mut variables = Vec::new();
            let mut positions = FxHashMap::default();
            for record in &input.records {
                let position = *positions.entry(record.variable).or_insert_with(|| {
                    variables.push(Variable::new(module, record.variable));
                    variables.len() - 1
                });
                let is_out = variables[position].add(module, record, copies[record.origin]);
                records.add(is_out);
                report.records.add(is_out);
            }
            let lines_without_code =
                input.lines.iter().map(|&place| line(module, place)).filter(|line| !lines.contains(line)).collect();
            report.functions.push(Function {
                name: input.name.clone(),
                records,
                variables,
                lines_without_code,
                labels_lost: input.labels,
            });
        }
        serde_json::to_string_pretty(&report).unwrap_or_default() + "\n"
    }
}

/// What became of each record, and the lines that have code.
fn outcome(module: &Module, trace: &Trace) -> (SideTable<RecordOrigin, Copies>, FxHashSet<(Md, u64)>) {
    let mut copies = SideTable::<RecordOrigin, Copies>::default();
    let mut lines = FxHashSet::default();
    let mut body = None;
    for (_, loss) in module.ledger.losses.iter() {
        copies[loss.origin].logged = Some((loss.step, loss.reason));
    }
    for event in &trace.events {
        match (event, body) {
            (&Event::Function(function), _) => body = module.body(function),
            (&Event::Code { location, .. }, _) => _ = lines.insert(line_of(module, location)),
            (Event::Record(record, fate), Some(body)) => {
                let copies = &mut copies[body[*record].origin];
                copies.is_written = true;
                copies.is_shown |= matches!(fate, Fate::Shown(_));
                copies.ended = copies.ended.or(cause(module, &body[*record], fate));
            }
            _ => {}
        }
    }
    (copies, lines)
}

/// The step and the reason that took a record's value away, if it had one and shows none.
pub(super) fn cause(
    module: &Module,
    record: &throughline_ir::Record,
    fate: &Fate,
) -> Option<(&'static str, &'static str)> {
    match fate {
        Fate::Shown(_) => None,
        Fate::Ended => record.loss.map(|loss| (module.ledger.losses[loss].step, module.ledger.losses[loss].reason)),
        Fate::Lost(reason) => Some((LAST_STEP, reason)),
    }
}

impl Variable {
    fn new(module: &Module, node: Md) -> Self {
        Self {
            name: module.strings.text(module.metadata.string(node, Field::Name)).into_owned(),
            declared_in: function_around(module, node),
            place: line(module, line_of(module, node)),
            records: Counts::default(),
            losses: Vec::new(),
            partial_losses: Vec::new(),
        }
    }

    /// Enters a record, and returns whether it came out.
    fn add(&mut self, module: &Module, record: &InputRecord, copies: Copies) -> bool {
        let is_out = copies.is_shown || (copies.is_written && !record.has_value);
        let loss = |(step, reason)| Loss { line: line_of(module, record.location).1, step, reason };
        if is_out {
            self.partial_losses.extend(copies.ended.filter(|_| record.has_value).map(loss));
        } else {
            let unexplained =
                if copies.is_written { "its variable is never given a value" } else { "its code is not in the output" };
            self.losses.push(loss(copies.ended.or(copies.logged).unwrap_or((LAST_STEP, unexplained))));
        }
        self.records.add(is_out);
        is_out
    }
}
