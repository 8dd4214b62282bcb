//! Which variables and lines `--watch` names.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use throughline_ir::metadata::{Field, Kind};
use throughline_ir::{Error, Md, Module, Result, SourcePosition};

use crate::instrument::places::function_of;

const MOST_SUGGESTIONS: usize = 5;

pub(in crate::instrument) struct Selection {
    variables: FxHashSet<Md>,
    /// Each item that is a name, with its variables.
    named: Vec<(String, Vec<Md>)>,
    /// If there are any, only the changes on these lines are printed.
    lines: Vec<(String, u32)>,
    /// The variables and the lines that some change has been found for.
    seen: FxHashSet<Md>,
    seen_lines: BTreeSet<(String, u32)>,
}

struct Variable {
    node: Md,
    name: String,
    function: String,
}

fn variables(module: &Module) -> Vec<Variable> {
    let metadata = &module.metadata;
    let name_of = |node: Md| module.strings.text(metadata.string(node, Field::Name));
    let is_variable = |&node: &Md| matches!(metadata.kind(node), Some(Kind::LocalVariable | Kind::GlobalVariable));
    let describe = |node: Md| {
        let function = name_of(function_of(module, metadata.get(node, Field::Scope)));
        // A template's name has its arguments.
        let function = function.split_once('<').map_or(&*function, |(name, _)| name);
        Variable { node, name: name_of(node).into_owned(), function: function.to_owned() }
    };
    metadata.nodes().map(Md::from).filter(is_variable).map(describe).filter(|it| !it.name.is_empty()).collect()
}

fn unknown(item: &str, all: &[Variable]) -> Error {
    let spell =
        |it: &Variable| if item.contains("::") { format!("{}::{}", it.function, it.name) } else { it.name.clone() };
    let ranked: BTreeSet<_> = all.iter().map(spell).map(|name| (strsim::osa_distance(item, &name), name)).collect();
    let near: Vec<String> = ranked.iter().take(MOST_SUGGESTIONS).map(|(_, name)| format!("`{name}`")).collect();
    Error::invalid(format!("there is no variable `{item}` to watch; the nearest names are {}", near.join(", ")))
}

/// Whether `wanted` is the end of `path`, in whole names.
fn is_file(path: &str, wanted: &str) -> bool {
    path.strip_suffix(wanted).is_some_and(|folder| folder.is_empty() || folder.ends_with(['/', '\\']))
}

impl Selection {
    pub fn new(module: &Module, items: &[String]) -> Result<Self> {
        let all = variables(module);
        if all.is_empty() {
            return Err(Error::invalid("the module describes no variable to watch; compile its source with -g"));
        }
        let is_private = |it: &Variable| module.metadata.is(it.node, Kind::LocalVariable);
        let mut variables = FxHashSet::default();
        let mut named = Vec::new();
        let mut lines = Vec::new();
        for item in items {
            if let Some((file, line)) = item.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)))
            {
                lines.push((file.to_owned(), line));
                continue;
            }
            let mut path = item.rsplit("::");
            let name = path.next().unwrap_or_default();
            let function = path.next();
            let is_group = |it: &Variable| match name {
                "all" => true,
                "private" => is_private(it),
                _ => false,
            };
            let in_function = all.iter().filter(|it| function.is_none_or(|function| it.function == function));
            let found: Vec<&Variable> = in_function.filter(|it| it.name == name || is_group(it)).collect();
            let nodes: Vec<Md> = found.iter().map(|it| it.node).collect();
            variables.extend(&nodes);
            match found.first() {
                None => return Err(unknown(item, &all)),
                Some(first) if !is_group(first) => named.push((item.clone(), nodes)),
                Some(_) => {}
            }
        }
        if lines.len() == items.len() {
            variables.extend(all.iter().map(|it| it.node));
        }
        Ok(Self { variables, named, lines, seen: FxHashSet::default(), seen_lines: BTreeSet::new() })
    }

    pub(super) fn has(&self, variable: Md) -> bool {
        self.variables.contains(&variable)
    }

    /// Takes note of a change, and says whether it is to be printed.
    pub(super) fn admit(&mut self, variable: Md, at: &SourcePosition) -> bool {
        self.seen.insert(variable);
        self.seen_lines.insert((at.file.clone(), at.line));
        self.lines.is_empty() || self.lines.iter().any(|(file, line)| *line == at.line && is_file(&at.file, file))
    }

    /// Refuses a line with nothing to print, and warns of each such name.
    pub fn finish(&self) -> Result<Vec<Error>> {
        for (file, line) in &self.lines {
            let mut near: Vec<_> = self.seen_lines.iter().collect();
            near.sort_by_key(|(path, other)| (!is_file(path, file), other.abs_diff(*line)));
            if near.first().is_none_or(|(path, other)| other != line || !is_file(path, file)) {
                let near: Vec<_> =
                    near.iter().take(MOST_SUGGESTIONS).map(|(path, line)| format!("{path}:{line}")).collect();
                let advice = if near.is_empty() { String::new() } else { format!("; some do at {}", near.join(", ")) };
                return Err(Error::invalid(format!("no watched variable changes at {file}:{line}{advice}")));
            }
        }
        let idle = self.named.iter().filter(|(_, nodes)| !nodes.iter().any(|node| self.seen.contains(node)));
        let warn = |(item, _): &(String, _)| {
            Error::unsupported(format!(
                "`{item}` has no changes to watch: it was optimised out, or no code here sets it"
            ))
        };
        Ok(idle.map(warn).collect())
    }
}
