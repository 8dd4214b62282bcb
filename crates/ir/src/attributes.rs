//! Attributes, kept by name so that the ones this crate has never heard of survive a round trip.

use smallvec::SmallVec;

use crate::intern::{List, Str};
use crate::module::Module;
use crate::types::Type;

/// What follows an attribute's name, which also decides how it is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttributeValue {
    /// `nounwind`
    Flag,
    /// `align 4`, `dereferenceable(8)`
    Int(u64),
    /// `byval(%struct.Pair)`
    Type(Type),
    /// `memory(argmem: read)`: the text between the brackets.
    Arguments(Str),
    /// `"key"="value"`, or `"key"` if the value is empty.
    Quoted(Str),
}

/// A promise or a hint about a function, a result, a parameter or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    /// The keyword, or the key of a quoted attribute.
    pub name: Str,
    /// The rest.
    pub value: AttributeValue,
}

/// The attributes of one function, result, parameter or variable.
pub type AttributeSet = List<Attribute>;

/// The sets of a function or a call, in the order of [`Slot`]. Empty sets at the end are left out.
pub type AttributeList = List<AttributeSet>;

/// What a set of attributes describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The function or the call as a whole.
    Function,
    /// What it returns.
    Result,
    /// The parameter at this position, from 0.
    Param(usize),
}

impl Slot {
    /// Where the slot's set stands in an [`AttributeList`].
    pub fn position(self) -> usize {
        match self {
            Self::Function => 0,
            Self::Result => 1,
            Self::Param(position) => 2 + position,
        }
    }
}

impl Module {
    /// Interns `sets`, which are in the order of [`Slot`].
    pub fn attribute_list(&mut self, sets: &[AttributeSet]) -> AttributeList {
        let used = sets.iter().rposition(|set| !set.is_empty()).map_or(0, |last| last + 1);
        self.attribute_lists.intern(&sets[..used])
    }

    /// The set in one slot, as an id that can be compared or put in another list.
    #[inline]
    pub fn attribute_set(&self, list: AttributeList, slot: Slot) -> AttributeSet {
        self.attribute_lists[list].get(slot.position()).copied().unwrap_or_default()
    }

    /// The attributes in one slot.
    #[inline]
    pub fn attributes(&self, list: AttributeList, slot: Slot) -> &[Attribute] {
        &self.attribute_sets[self.attribute_set(list, slot)]
    }

    /// The value of the attribute `name`, if the slot has it.
    pub fn attribute(&self, list: AttributeList, slot: Slot, name: &str) -> Option<AttributeValue> {
        let named = |attribute: &&Attribute| self.strings[attribute.name] == *name.as_bytes();
        self.attributes(list, slot).iter().find(named).map(|attribute| attribute.value)
    }

    /// Whether the slot has the attribute `name`, with any value.
    pub fn has_attribute(&self, list: AttributeList, slot: Slot, name: &str) -> bool {
        self.attribute(list, slot, name).is_some()
    }

    /// `list` with the attribute `name` set to `value`, or removed if that is `None`.
    pub fn with_attribute(
        &mut self,
        list: AttributeList,
        slot: Slot,
        name: &str,
        value: Option<AttributeValue>,
    ) -> AttributeList {
        let name = self.strings.add(name);
        let others = self.attributes(list, slot).iter().copied().filter(|other| other.name != name);
        let set: SmallVec<[Attribute; 8]> = others.chain(value.map(|value| Attribute { name, value })).collect();
        let mut sets = SmallVec::<[AttributeSet; 8]>::from_slice(&self.attribute_lists[list]);
        sets.resize(sets.len().max(slot.position() + 1), AttributeSet::EMPTY);
        sets[slot.position()] = self.attribute_sets.intern(&set);
        self.attribute_list(&sets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_stays_in_its_slot_and_leaves_no_trace_once_removed() {
        let mut module = Module::default();
        let plain = module.with_attribute(List::EMPTY, Slot::Function, "nounwind", Some(AttributeValue::Flag));
        let aligned = module.with_attribute(plain, Slot::Param(2), "align", Some(AttributeValue::Int(4)));
        let realigned = module.with_attribute(aligned, Slot::Param(2), "align", Some(AttributeValue::Int(8)));
        assert_eq!(module.attribute(realigned, Slot::Param(2), "align"), Some(AttributeValue::Int(8)));
        assert_eq!(module.attributes(realigned, Slot::Param(2)).len(), 1);
        assert!(
            [Slot::Result, Slot::Param(1), Slot::Param(9)]
                .iter()
                .all(|&slot| !module.has_attribute(realigned, slot, "align"))
        );
        assert_eq!(module.with_attribute(realigned, Slot::Param(2), "align", None), plain);
    }
}
