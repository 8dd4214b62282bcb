//! Decides which globals are one, and whose definition counts, as the LangRef's "Linkage Types" says.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Outcome, Part, clash};
use crate::entity::SideTable;
use crate::{Error, Global, GlobalId, Linkage, TypeKind};

/// A global of one part.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Member {
    pub part: usize,
    pub id: GlobalId,
}

impl Member {
    pub fn global<'p>(self, parts: &'p [Part]) -> &'p Global {
        &parts[self.part].module[self.id]
    }

    fn is_code(self, parts: &[Part]) -> bool {
        matches!(parts[self.part].module.types[self.global(parts).ty], TypeKind::Function { .. })
    }
}

/// A global of the whole.
pub(super) struct Symbol {
    /// At most one of each part, in their order.
    pub members: SmallVec<[Member; 2]>,
    /// The definition that counts, or else the first declaration.
    pub winner: Member,
    /// Whether it is the arrays of all its members, end to end.
    pub is_appending: bool,
}

#[derive(Default)]
pub(super) struct Symbols {
    /// In the order in which they first appear.
    pub all: Vec<Symbol>,
    /// For each part, the position of each global's symbol.
    positions: Vec<SideTable<GlobalId, usize>>,
}

/// A stronger global takes the place of a weaker one. Among equals, the first stays.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WeakDeclaration,
    Declaration,
    Copy,
    LinkOnce,
    Weak,
    /// With its size.
    Common(u64),
    Strong,
}

fn strength(parts: &[Part], member: Member) -> Strength {
    let global = member.global(parts);
    match global.linkage {
        Linkage::ExternWeak => Strength::WeakDeclaration,
        _ if global.is_declaration() => Strength::Declaration,
        Linkage::AvailableExternally => Strength::Copy,
        Linkage::LinkOnce | Linkage::LinkOnceOdr => Strength::LinkOnce,
        Linkage::Weak | Linkage::WeakOdr => Strength::Weak,
        Linkage::Common => Strength::Common(parts[member.part].module.size_of(global.ty)),
        Linkage::External | Linkage::Appending | Linkage::Private | Linkage::Internal => Strength::Strong,
    }
}

impl Symbols {
    pub fn resolve(parts: &[Part]) -> Outcome<Self> {
        let mut symbols = Self::default();
        let mut by_name = FxHashMap::default();
        for (part, Part { module, .. }) in parts.iter().enumerate() {
            let mut positions = SideTable::default();
            for &id in module.globals() {
                let member = Member { part, id };
                let global = &module[id];
                let name = &module.strings[global.name];
                // Some intrinsics have lost a parameter over the years and kept their name. Each form stays.
                let form = name.starts_with(b"llvm.").then(|| module.types.params(global.ty).len());
                let new = symbols.all.len();
                let is_own = name.is_empty() || global.linkage.is_local();
                positions[id] = if is_own { new } else { *by_name.entry((name, form)).or_insert(new) };
                if positions[id] == new {
                    let is_appending = global.linkage == Linkage::Appending;
                    symbols.all.push(Symbol { members: smallvec![member], winner: member, is_appending });
                } else {
                    symbols.all[positions[id]].add(parts, member)?;
                }
            }
            symbols.positions.push(positions);
        }
        Ok(symbols)
    }

    pub fn position(&self, member: Member) -> usize {
        self.positions[member.part][member.id]
    }

    pub fn of(&self, member: Member) -> &Symbol {
        &self.all[self.position(member)]
    }
}

impl Symbol {
    fn add(&mut self, parts: &[Part], member: Member) -> Outcome<()> {
        let both = [self.winner, member];
        let name = parts[member.part].module.name_of(member.id);
        let refuse = |[was, is]: [String; 2]| {
            Err(clash(parts, both.map(|each| each.part), |first, second| {
                Error::invalid(format!("`{name}` is {was} in {first}, and {is} in {second}"))
            }))
        };
        let kinds = both.map(|each| match each.global(parts).linkage {
            Linkage::Appending => "an `appending` variable",
            _ if each.is_code(parts) => "a function",
            _ => "a variable",
        });
        if kinds[0] != kinds[1] {
            return refuse(kinds.map(str::to_owned));
        }
        // LLVM would cast the address, but no GPU finds a variable in another kind of memory.
        let spaces = both.map(|each| each.global(parts).space);
        if spaces[0] != spaces[1] && !self.is_appending {
            return refuse(spaces.map(|space| format!("in address space {space}")));
        }
        let [old, new] = both.map(|each| strength(parts, each));
        if old == Strength::Strong && new == Strength::Strong && !self.is_appending {
            return refuse(["defined", "again"].map(str::to_owned));
        }
        if new > old {
            self.winner = member;
        }
        self.members.push(member);
        Ok(())
    }
}
