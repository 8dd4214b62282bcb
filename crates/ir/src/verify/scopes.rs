//! Follows scopes and locations out to their subprogram. Each node is walked once.

use smallvec::SmallVec;

use crate::entity::SideTable;
use crate::metadata::dwarf::subprogram_flag;
use crate::metadata::{Field, Kind, Md, Metadata, Node};

pub(super) struct Scopes {
    /// The subprogram that each node leads to, if it has been reached.
    roots: SideTable<Node, Option<Node>>,
}

/// The root of a node whose chain is broken, and of one that is being walked, which ends a cycle.
const NOWHERE: Node = Node::new(i32::MAX as usize);

#[inline]
fn unless_nowhere(root: Node) -> Md {
    if root == NOWHERE { Md::NULL } else { root.into() }
}

impl Scopes {
    pub fn new(metadata: &Metadata) -> Self {
        Self { roots: SideTable::with_capacity(metadata.node_count()) }
    }

    /// The subprogram definition that a local scope is in, or null.
    #[inline]
    pub fn subprogram(&mut self, metadata: &Metadata, scope: Md) -> Md {
        if !metadata.kind(scope).is_some_and(Kind::is_local_scope) {
            return Md::NULL;
        }
        self.follow(scope, |_, at| match metadata.kind(at) {
            Some(Kind::Subprogram) if metadata.subprogram_flags(at) & subprogram_flag::DEFINITION != 0 => Err(at),
            Some(Kind::LexicalBlock | Kind::LexicalBlockFile) => {
                let outer = metadata.get(at, Field::Scope);
                if metadata.kind(outer).is_some_and(Kind::is_local_scope) { Ok(outer) } else { Err(Md::NULL) }
            }
            _ => Err(Md::NULL),
        })
    }

    /// The subprogram of the function whose code has this location, or null if any link is broken.
    #[inline]
    pub fn owner(&mut self, metadata: &Metadata, location: Md) -> Md {
        // Few locations are used twice, so only the calls that they share are remembered.
        let [_, _, scope, call] = metadata.location_parts(location);
        let own = self.subprogram(metadata, scope);
        if own.is_null() || call.is_null() {
            return own;
        } else if !metadata.is(call, Kind::Location) {
            return Md::NULL;
        }
        self.follow(call, |scopes, at| {
            let own = scopes.subprogram(metadata, metadata.get(at, Field::Scope));
            match metadata.get(at, Field::InlinedAt).some() {
                Some(call) if !own.is_null() => {
                    if metadata.is(call, Kind::Location) {
                        Ok(call)
                    } else {
                        Err(Md::NULL)
                    }
                }
                _ => Err(own),
            }
        })
    }

    /// Takes steps from `start` until one gives the root instead of the next node.
    #[inline(always)]
    fn follow(&mut self, start: Md, step: impl Fn(&mut Self, Md) -> Result<Md, Md>) -> Md {
        start.as_node().and_then(|node| self.roots[node]).map_or_else(|| self.walk(start, step), unless_nowhere)
    }

    #[inline(never)]
    fn walk(&mut self, start: Md, step: impl Fn(&mut Self, Md) -> Result<Md, Md>) -> Md {
        let mut path = SmallVec::<[Node; 8]>::new();
        let mut at = start;
        let root = loop {
            let Some(node) = at.as_node() else { break Md::NULL };
            if let Some(known) = self.roots[node] {
                break unless_nowhere(known);
            }
            self.roots[node] = Some(NOWHERE);
            path.push(node);
            match step(self, at) {
                Ok(next) => at = next,
                Err(root) => break root,
            }
        };
        path.into_iter().for_each(|node| self.roots[node] = root.as_node().or(Some(NOWHERE)));
        root
    }
}
