//! What each id of a module stands for.

use std::ops::{Index, IndexMut};

use throughline_ir::{Block, Md, Type, Value};

use super::binary::Id;

/// What an id has become.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Entity {
    #[default]
    Unread,
    /// It is being read, so a use of it is a cycle.
    Open,
    Type(Type),
    Value(Value),
    /// A 32-bit integer that has not been needed as a value. Most are lines and columns, which never are.
    Word(u32),
    /// A constant that depends on one which the host may set, with the value that it has by default.
    Specialisable(Value),
    /// Stands in for an instruction that comes later.
    Ahead(Value),
    Block(Block),
    /// Debug info.
    Node(Md),
    /// It has been read, and is nothing that code can use.
    Absent,
}

/// By id. It reaches only as far as ids have been read: the highest are mostly those of lines, which stand for nothing.
pub(super) struct Entities(Vec<Entity>);

impl Entities {
    pub fn new(bound: usize) -> Self {
        Self(Vec::with_capacity(bound))
    }

    #[cold]
    fn reach(&mut self, id: Id) {
        const STEP: usize = 512;
        let needed = id as usize + 1;
        self.0.resize((needed + STEP).min(self.0.capacity()).max(needed), Entity::Unread);
    }
}

impl Index<Id> for Entities {
    type Output = Entity;

    #[inline]
    fn index(&self, id: Id) -> &Entity {
        self.0.get(id as usize).unwrap_or(&Entity::Unread)
    }
}

impl IndexMut<Id> for Entities {
    /// The id must be one that the module defines.
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut Entity {
        if id as usize >= self.0.len() {
            self.reach(id);
        }
        &mut self.0[id as usize]
    }
}
