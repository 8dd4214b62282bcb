//! What the memory of one root may hold, by where in it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::fact::{Fact, Offsets, Traits};
use crate::Inst;

/// Past this many patterns of stores at unknown offsets, further ones are taken to be anywhere.
const MOST_PATTERNS: usize = 16;

/// The bytes that an access touches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Extent {
    pub offsets: Offsets,
    pub size: u64,
}

impl Extent {
    pub const ANYWHERE: Self = Self { offsets: Offsets::ANY, size: 1 };
}

#[derive(Default)]
pub(super) struct Object {
    /// What is stored at known offsets, by offset and size.
    exact: BTreeMap<(i64, u64), Fact>,
    widest: u64,
    patterns: Vec<(Extent, Fact)>,
    /// The instructions that read it.
    pub readers: Vec<Inst>,
    /// Whether it has changed since they did.
    pub is_stale: bool,
    /// The answers to reads, which spare each of many from looking at all the stores.
    pub known: FxHashMap<Extent, Fact>,
}

impl Object {
    pub fn cell(&mut self, mut extent: Extent) -> &mut Fact {
        if extent.offsets.stride == 0 {
            self.widest = self.widest.max(extent.size);
            return self.exact.entry((extent.offsets.first, extent.size)).or_default();
        }
        let find =
            |patterns: &[(Extent, Fact)], extent: Extent| patterns.iter().position(|pattern| pattern.0 == extent);
        if self.patterns.len() >= MOST_PATTERNS && find(&self.patterns, extent).is_none() {
            extent = Extent::ANYWHERE;
        }
        let position = find(&self.patterns, extent).unwrap_or_else(|| {
            self.patterns.push((extent, Fact::default()));
            self.patterns.len() - 1
        });
        &mut self.patterns[position].1
    }

    /// All that a read may find.
    pub fn contents(&self, read: Extent) -> impl Iterator<Item = Fact> {
        let Offsets { first, stride } = read.offsets;
        let near = match stride {
            0 => (first.saturating_sub_unsigned(self.widest), 0)..=(first.saturating_add_unsigned(read.size), 0),
            _ => (i64::MIN, 0)..=(i64::MAX, u64::MAX),
        };
        let exact = self
            .exact
            .range(near)
            .map(|(&(first, size), &fact)| (Extent { offsets: Offsets::exactly(first), size }, fact));
        let all = exact.chain(self.patterns.iter().copied());
        all.filter(move |(cell, _)| cell.offsets.overlap(cell.size, read.offsets, read.size)).map(
            move |(cell, fact)| {
                // Two accesses that step alike, past other fields, are surely to the same field.
                let is_sure =
                    cell.offsets.stride == stride && (stride == 0 || u64::from(stride) >= cell.size.max(read.size));
                fact.recast(Traits::DATA, if is_sure { Traits::NUMBER } else { Traits::BLURRED })
            },
        )
    }
}
