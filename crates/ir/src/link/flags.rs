//! Joins named metadata. Each list is those of the parts end to end, except that module flags merge as the
//! LangRef's "Module Flags Metadata" says.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::import::Import;
use super::{Blame, Outcome, Part, clash};
use crate::metadata::Metadata;
use crate::{Error, Md, Module, Str};

const FLAGS: &str = "llvm.module.flags";

/// What to do with two flags of one name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Behaviour {
    Error = 1,
    Warning,
    Require,
    Override,
    Append,
    AppendUnique,
    Max,
    Min,
}

impl Behaviour {
    fn of(module: &Module, flag: Md) -> Option<Self> {
        use Behaviour::*;
        let number = module.md_u64(module.metadata.element(flag, 0))?;
        [Error, Warning, Require, Override, Append, AppendUnique, Max, Min]
            .into_iter()
            .find(|&each| each as u64 == number)
    }
}

/// A flag of the whole, so far.
struct Flag {
    part: usize,
    node: Md,
    behaviour: Option<Behaviour>,
    /// The elements that later parts add to its value.
    appended: Vec<Md>,
}

/// Gives the warnings.
pub(super) fn merge_named_metadata(whole: &mut Module, parts: &[Part], imports: &[Import]) -> Outcome<Vec<Blame>> {
    let mut positions = FxHashMap::default();
    let mut flags = Vec::new();
    for (part, (Part { module: source, .. }, import)) in parts.iter().zip(imports).enumerate() {
        for (name, operands) in &source.metadata.named {
            let operands = operands.iter().map(|&operand| import.node(operand));
            if source.strings[*name] == *FLAGS.as_bytes() {
                flags.extend(operands.map(|node| Flag {
                    part,
                    node,
                    behaviour: Behaviour::of(whole, node),
                    appended: Vec::new(),
                }));
                continue;
            }
            let name = whole.strings.intern(&source.strings[*name]);
            let named = &mut whole.metadata.named;
            let position = *positions.entry(name).or_insert_with(|| {
                named.push((name, Vec::new()));
                named.len() - 1
            });
            named[position].1.extend(operands);
        }
    }
    merge_flags(whole, parts, flags)
}

fn merge_flags(whole: &mut Module, parts: &[Part], flags: Vec<Flag>) -> Outcome<Vec<Blame>> {
    let mut merged: Vec<Flag> = Vec::new();
    let mut positions = FxHashMap::<Str, usize>::default();
    let mut warnings = Vec::new();
    for flag in flags {
        let name = whole.metadata.element(flag.node, 1).as_string();
        // Requirements may share a name, and what is malformed is passed on as it is.
        let name = name.filter(|_| flag.behaviour.is_some_and(|behaviour| behaviour != Behaviour::Require));
        match name.map(|name| positions.entry(name)) {
            Some(Entry::Occupied(position)) => warnings.extend(merged[*position.get()].absorb(whole, parts, flag)?),
            Some(Entry::Vacant(position)) => {
                position.insert(merged.len());
                merged.push(flag);
            }
            None => merged.push(flag),
        }
    }
    let nodes: Vec<Md> = merged.iter().map(|flag| flag.finished(&mut whole.metadata)).collect();
    for requirement in merged.iter().filter(|flag| flag.behaviour == Some(Behaviour::Require)) {
        let metadata = &whole.metadata;
        let &[name, wanted] = metadata.elements(requirement.value(metadata)) else { continue };
        let found = name.as_string().and_then(|name| positions.get(&name)).copied();
        if found.is_none_or(|found| !are_alike(metadata, metadata.element(nodes[found], 2), wanted)) {
            let name = String::from_utf8_lossy(whole.md_bytes(name));
            return Err(clash(
                parts,
                [requirement.part, found.map_or(0, |found| merged[found].part)],
                |first, second| {
                    Error::invalid(format!(
                        "{first} requires a value for the module flag `{name}` that {second} does not give"
                    ))
                },
            ));
        }
    }
    if !nodes.is_empty() {
        *whole.named_metadata_mut(FLAGS) = nodes;
    }
    Ok(warnings)
}

impl Flag {
    fn value(&self, metadata: &Metadata) -> Md {
        metadata.element(self.node, 2)
    }

    /// Merges a later flag of the same name into this one. It may give a warning.
    ///
    /// Versions of LLVM give some flags different behaviours, such as "Dwarf Version" and "PIC Level", and its readers
    /// bring those up to date. Here the more forgiving of the two applies.
    fn absorb(&mut self, whole: &Module, parts: &[Part], later: Self) -> Outcome<Option<Blame>> {
        let metadata = &whole.metadata;
        let values = [self.value(metadata), later.value(metadata)];
        let [old, new] = values.map(|value| whole.md_u64(value));
        let says = |behaviour| [self.behaviour, later.behaviour].map(|each| each == Some(behaviour));
        let either = |behaviour| says(behaviour).contains(&true);
        let disagreement = || {
            let name = String::from_utf8_lossy(whole.md_bytes(metadata.element(self.node, 1)));
            clash(parts, [self.part, later.part], |first, second| {
                Error::invalid(format!("the module flag `{name}` has different values in {first} and in {second}"))
            })
        };
        let is_later_better = match says(Behaviour::Override) {
            [true, false] => false,
            [false, true] => true,
            _ if either(Behaviour::Append) || either(Behaviour::AppendUnique) => {
                self.appended.extend(metadata.elements(values[1]));
                false
            }
            _ if are_alike(metadata, values[0], values[1]) => false,
            _ if either(Behaviour::Max) => new > old,
            _ if either(Behaviour::Min) => new < old,
            _ if either(Behaviour::Warning) => return Ok(Some(disagreement())),
            _ => return Err(disagreement()),
        };
        if is_later_better {
            *self = later;
        }
        Ok(None)
    }

    /// Its node, with all that has been appended.
    fn finished(&self, metadata: &mut Metadata) -> Md {
        if self.appended.is_empty() {
            return self.node;
        }
        let mut elements = [metadata.elements(self.value(metadata)), &self.appended].concat();
        if self.behaviour == Some(Behaviour::AppendUnique) {
            // Equal nodes of two parts have different ids, so a tuple is known by what it holds.
            let mut seen = FxHashSet::default();
            elements.retain(|&md| {
                seen.insert(match metadata.elements(md) {
                    [] => Err(md),
                    held => Ok(held),
                })
            });
        }
        let value = metadata.tuple(&elements);
        metadata.tuple(&[metadata.element(self.node, 0), metadata.element(self.node, 1), value])
    }
}

/// Whether LLVM would make the two one node. They may be deep, or hold cycles.
fn are_alike(metadata: &Metadata, first: Md, second: Md) -> bool {
    let mut waiting = vec![(first, second)];
    let mut seen = FxHashSet::default();
    while let Some((first, second)) = waiting.pop() {
        if first == second || !seen.insert((first, second)) {
            continue;
        }
        let [left, right] = [first, second].map(|md| metadata.operands(md));
        let is_tuple = |md| metadata.is(md, crate::metadata::Kind::Tuple) && !metadata.is_distinct(md);
        if !is_tuple(first) || !is_tuple(second) || left.len() != right.len() {
            return false;
        }
        waiting.extend(left.iter().copied().zip(right.iter().copied()));
    }
    true
}
