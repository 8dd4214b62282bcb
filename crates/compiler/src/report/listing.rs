//! What `explain` shows, in a form that the terminal and the page share.

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use throughline_ir::metadata::dwarf::op;
use throughline_ir::metadata::{Field, Fragment, split_fragment, without_address_space};
use throughline_ir::trace::{Event, Fate, Trace};
use throughline_ir::{Block, Body, Error, GlobalId, Md, Module, Record, RecordKind};

use super::account::{cause, function_around, spare_kernel_bodies};
use super::ranges;
use crate::source::files;

/// A line of one of [`Listing::files`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub file: usize,
    pub line: u64,
}

pub(super) struct File {
    pub path: String,
    /// Empty if the file cannot be read.
    pub lines: Vec<String>,
}

pub(super) enum Row {
    Label(Block, String),
    Code {
        place: Option<Place>,
        inlined: Option<String>,
        text: String,
    },
    /// One of [`Function::variables`] changes: to this value, or to none for this reason.
    Change {
        variable: usize,
        value: Result<String, String>,
    },
}

/// A variable, or a piece of one, in one inlined copy of its function.
pub(super) struct Variable {
    pub name: String,
    /// The variable's node and the call that it was inlined through.
    pub identity: (Md, Md),
    pub piece: Option<Fragment>,
    /// The rows during which it has a value on every path.
    pub ranges: Vec<Range<usize>>,
}

pub(super) struct Function {
    pub name: String,
    pub place: Option<Place>,
    pub rows: Vec<Row>,
    pub variables: Vec<Variable>,
}

#[derive(Default)]
pub(crate) struct Listing {
    pub(super) files: Vec<File>,
    pub(super) functions: Vec<Function>,
    pub warnings: Vec<Error>,
    /// Where to look for a file that is not at its path.
    folder: Option<PathBuf>,
    by_node: FxHashMap<Md, usize>,
    by_path: FxHashMap<String, usize>,
}

impl Listing {
    /// With `variable`, it has only the variables of that name, and the functions that have one.
    pub fn new(module: &Module, trace: &Trace, folder: Option<PathBuf>, variable: Option<&str>) -> Self {
        let mut listing = Self { folder, ..Self::default() };
        let spare = spare_kernel_bodies(module);
        for events in trace.events.chunk_by(|_, next| !matches!(next, Event::Function(_))) {
            if let Event::Function(id) = events[0]
                && let Some(body) = module.body(id).filter(|_| !spare.contains(&id))
            {
                let function = listing.function(module, id, body, events, variable);
                listing.functions.extend((variable.is_none() || !function.variables.is_empty()).then_some(function));
            }
        }
        listing
    }

    pub fn is_empty(&self) -> bool {
        self.functions.is_empty()
    }

    /// Keeps the code of one line with the changes that follow it, and the functions that have such code.
    pub fn keep_line(&mut self, line: u64) {
        for function in &mut self.functions {
            let mut is_on_line = false;
            // How many rows are kept before each.
            let mut kept = vec![0];
            function.rows.retain(|row| {
                match row {
                    Row::Code { place, .. } => is_on_line = place.is_some_and(|place| place.line == line),
                    Row::Label(..) => is_on_line = false,
                    Row::Change { .. } => {}
                }
                kept.push(kept[kept.len() - 1] + usize::from(is_on_line));
                is_on_line
            });
            let ranges = function.variables.iter_mut().flat_map(|variable| &mut variable.ranges);
            ranges.for_each(|range| *range = kept[range.start]..kept[range.end]);
        }
        self.functions.retain(|function| !function.rows.is_empty());
    }

    /// The text of a line, if its file could be read.
    pub(super) fn source(&self, place: Place) -> Option<&str> {
        self.files[place.file].lines.get((place.line as usize).checked_sub(1)?).map(String::as_str)
    }

    fn place(&mut self, module: &Module, node: Md) -> Option<Place> {
        let file = module.metadata.file_of(node);
        let line = module.metadata.uint(node, Field::Line);
        if line == 0 {
            return None;
        }
        let file = *self.by_node.entry(file).or_insert_with(|| {
            *self.by_path.entry(files::path(module, file)).or_insert_with_key(|path| {
                let lines = files::text(module, file, self.folder.as_deref(), &mut self.warnings)
                    .unwrap_or_default()
                    .lines()
                    .map(|line| line.replace('\t', "    "))
                    .collect();
                self.files.push(File { path: path.clone(), lines });
                self.files.len() - 1
            })
        });
        Some(Place { file, line })
    }

    fn function(
        &mut self,
        module: &Module,
        id: GlobalId,
        body: &Body,
        events: &[Event],
        only: Option<&str>,
    ) -> Function {
        let name = module.name_of(id).into_owned();
        let place = self.place(module, module.subprogram(id));
        let mut function = Function { name, place, rows: Vec::new(), variables: Vec::new() };
        let mut positions = FxHashMap::default();
        for event in events {
            function.rows.push(match event {
                Event::Function(_) => continue,
                Event::Block(block, label) => Row::Label(*block, label.clone()),
                Event::Code { location, text } => Row::Code {
                    place: self.place(module, *location),
                    inlined: inlining(module, *location),
                    text: text.clone(),
                },
                Event::Record(record, fate) => {
                    let record = &body[*record];
                    let name = module.strings.text(module.metadata.string(record.variable, Field::Name));
                    // A view of a variable has a remark after its name.
                    if only.is_some_and(|only| name.split(" (").next() != Some(only)) {
                        continue;
                    }
                    let identity = (record.variable, module.metadata.get(record.location, Field::InlinedAt));
                    let piece = split_fragment(module.metadata.operations(record.expression)).1;
                    let variable = *positions.entry((identity, piece)).or_insert_with(|| {
                        function.variables.push(Variable {
                            name: variable_name(module, record, piece),
                            identity,
                            piece,
                            ranges: Vec::new(),
                        });
                        function.variables.len() - 1
                    });
                    Row::Change { variable, value: value(module, record, fate) }
                }
            });
        }
        ranges::compute(body, &function.rows, &mut function.variables);
        function
    }
}

/// `square, called at line 11`, if the location is in an inlined copy.
fn inlining(module: &Module, location: Md) -> Option<String> {
    let call = module.metadata.get(location, Field::InlinedAt).some()?;
    Some(format!("{}, called at line {}", function_around(module, location), module.metadata.uint(call, Field::Line)))
}

fn variable_name(module: &Module, record: &Record, piece: Option<Fragment>) -> String {
    let mut name = module.strings.text(module.metadata.string(record.variable, Field::Name)).into_owned();
    if let Some(piece) = piece {
        name += &format!(" [bits {}..{}]", piece.offset, piece.end());
    }
    inlining(module, record.location).map_or(name.clone(), |inlining| format!("{name} (in {inlining})"))
}

fn value(module: &Module, record: &Record, fate: &Fate) -> Result<String, String> {
    let Fate::Shown(operand) = fate else {
        return Err(cause(module, record, fate)
            .map_or("it has no value here in the input".to_owned(), |(step, reason)| format!("{reason} ({step})")));
    };
    let mut stack = vec![operand.clone()];
    for operation in without_address_space(split_fragment(module.metadata.operations(record.expression)).0) {
        let top = stack.pop().unwrap_or_default();
        let result = match *operation.words {
            [op::DEREF] => format!("*({top})"),
            [op::PLUS_UCONST, number] => format!("{top} + {number}"),
            [op::PLUS] => format!("{} + {top}", stack.pop().unwrap_or_default()),
            [op::MINUS] => format!("{} - {top}", stack.pop().unwrap_or_default()),
            [op::CONSTU | op::CONSTS, number] => {
                stack.push(top);
                (number as i64).to_string()
            }
            [op::STACK_VALUE] | [op::LLVM_ARG, 0] | [op::LLVM_CONVERT, ..] => top,
            _ => return Ok(format!("computed from {operand}")),
        };
        stack.push(result);
    }
    let result = stack.pop().unwrap_or_default();
    Ok(if record.kind == RecordKind::Declare { format!("in memory at {result}") } else { result })
}
