//! Chooses one part's copy of each group of globals, as the LangRef's "Comdats" says.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::import::Import;
use super::symbols::Member;
use super::{Outcome, Part, clash};
use crate::{ComdatKind, Error, GlobalKind, Linkage, Module, Str, Type, TypeKind, Value};

/// One part's copy of a group.
#[derive(Clone, Copy)]
struct Group {
    part: usize,
    name: Str,
    kind: ComdatKind,
}

/// What has been decided.
#[derive(Default)]
pub(super) struct Choice {
    kept: Vec<Group>,
    /// The members of the copies that lost.
    pub discarded: FxHashSet<Member>,
    /// Initializers that have to be equal, which shows only once they are in one module.
    must_match: Vec<[(Group, Value); 2]>,
}

/// Turns the members of each copy that loses into declarations.
pub(super) fn choose(parts: &mut [Part]) -> Outcome<Choice> {
    let mut choice = Choice::default();
    let mut positions = FxHashMap::<&[u8], usize>::default();
    let mut lost = FxHashSet::default();
    for (part, Part { module, .. }) in parts.iter().enumerate() {
        for &(name, kind) in &module.comdats {
            let group = Group { part, name, kind };
            match positions.entry(&module.strings[name]) {
                Entry::Occupied(position) => {
                    let loser = choice.compare(parts, *position.get(), group)?;
                    lost.extend(loser.map(|loser| (loser.part, loser.name)));
                }
                Entry::Vacant(position) => {
                    position.insert(choice.kept.len());
                    choice.kept.push(group);
                }
            }
        }
    }
    for (part, Part { module, .. }) in parts.iter_mut().enumerate() {
        let mut members = module.globals().to_vec();
        // An alias belongs to the group of what it stands for.
        members.retain(|&id| lost.contains(&(part, module[module.behind_aliases(id)].comdat)));
        for id in members {
            choice.discarded.insert(Member { part, id });
            module[id].comdat = Str::EMPTY;
            // Nothing else could stand in for a local one.
            if !module[id].linkage.is_local() {
                module.remove_body(id, "another copy of its function was linked");
                let is_code = matches!(module.types[module[id].ty], TypeKind::Function { .. });
                let global = &mut module[id];
                global.kind = if is_code { GlobalKind::Function } else { GlobalKind::Variable };
                global.linkage = Linkage::External;
                global.initializer = None;
                global.attachments = Default::default();
            }
        }
    }
    Ok(choice)
}

impl Choice {
    /// Keeps the better of `later` and the copy at `position`. Gives the other, unless both stay.
    fn compare(&mut self, parts: &[Part], position: usize, later: Group) -> Outcome<Option<Group>> {
        use ComdatKind::*;
        let earlier = self.kept[position];
        let refuse = |what: &str| disagreement(parts, [earlier, later], what);
        let kind = match (earlier.kind, later.kind) {
            (Any, Largest) | (Largest, Any) => Largest,
            (first, second) if first == second => first,
            _ => return Err(refuse("has different rules")),
        };
        let leader = |group: Group| {
            leader(&parts[group.part].module, group.name).ok_or_else(|| refuse("needs a variable of its own name"))
        };
        let size = |group: Group| leader(group).map(|(ty, _)| parts[group.part].module.size_of(ty));
        let is_later_better = match kind {
            NoDeduplicate => return Ok(None),
            Any => false,
            Largest => size(later)? > size(earlier)?,
            SameSize if size(later)? != size(earlier)? => return Err(refuse("has different sizes")),
            SameSize => false,
            ExactMatch => {
                self.must_match.push([(earlier, leader(earlier)?.1), (later, leader(later)?.1)]);
                false
            }
        };
        self.kept[position] = Group { kind, ..if is_later_better { later } else { earlier } };
        Ok(Some(if is_later_better { earlier } else { later }))
    }

    /// Lists the groups in the whole, once the constants are there.
    pub fn finish(&self, module: &mut Module, parts: &[Part], imports: &[Import]) -> Outcome<()> {
        for &[(first, first_value), (second, second_value)] in &self.must_match {
            if imports[first.part].value(first_value) != imports[second.part].value(second_value) {
                return Err(disagreement(parts, [first, second], "has different contents"));
            }
        }
        for group in &self.kept {
            let name = module.strings.intern(&parts[group.part].module.strings[group.name]);
            module.comdats.push((name, group.kind));
        }
        Ok(())
    }
}

/// The type and the initializer of the variable that a group is named after.
fn leader(module: &Module, name: Str) -> Option<(Type, Value)> {
    let variable = &module[module.behind_aliases(module.global_named(name)?)];
    Some((variable.ty, variable.initializer.filter(|_| variable.is_variable())?))
}

fn disagreement(parts: &[Part], groups: [Group; 2], what: &str) -> super::Blame {
    let name = parts[groups[0].part].module.strings.text(groups[0].name);
    clash(parts, groups.map(|group| group.part), |first, second| {
        Error::invalid(format!("the comdat `{name}` {what} in {first} and in {second}"))
    })
}
