//! The frame that each location is in. Scopes nest thousands deep, so each is followed outwards only once.

use rustc_hash::FxHashMap;
use throughline_ir::Md;
use throughline_ir::metadata::{Field, Kind, Metadata};

/// A subprogram, and the call that it was inlined through.
pub(super) type Frame = (Md, Md);

#[derive(Default)]
pub(super) struct Homes {
    /// Null for a scope that is being followed, which ends a cycle.
    subprograms: FxHashMap<Md, Md>,
    path: Vec<Md>,
}

impl Homes {
    pub fn frame(&mut self, metadata: &Metadata, location: Md) -> Frame {
        (self.subprogram(metadata, metadata.get(location, Field::Scope)), metadata.get(location, Field::InlinedAt))
    }

    /// Null if the scope is in none.
    pub fn subprogram(&mut self, metadata: &Metadata, mut scope: Md) -> Md {
        while !scope.is_null() && !metadata.is(scope, Kind::Subprogram) {
            scope = self.subprograms.get(&scope).copied().unwrap_or_else(|| {
                self.subprograms.insert(scope, Md::NULL);
                self.path.push(scope);
                metadata.get(scope, Field::Scope)
            });
        }
        self.subprograms.extend(self.path.drain(..).map(|inner| (inner, scope)));
        scope
    }
}
