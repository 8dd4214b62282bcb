//! Who uses each instruction, parameter and block.
//!
//! The lists are threaded through the operand pool. They cost nothing until a pass asks for them,
//! and from then on each change to an operand updates them in constant time.

use crate::body::Body;
use crate::entity;
use crate::entity::{Run, SideTable};
use crate::value::{Block, Inst, LocalTable, Value};

entity!(
    /// A position in the operand pool.
    Slot
);

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The instruction.
    pub user: Inst,
    /// Which of its operands.
    pub position: usize,
}

#[derive(Clone, Copy, Default)]
struct Link {
    user: Option<Inst>,
    previous: Option<Slot>,
    next: Option<Slot>,
}

#[derive(Clone, Default)]
pub(crate) struct UseLists {
    first: LocalTable<Option<Slot>>,
    links: SideTable<Slot, Link>,
}

impl UseLists {
    fn add(&mut self, value: Value, slot: Slot, user: Inst) {
        if value.is_const() {
            return;
        }
        let next = self.first[value].replace(slot);
        self.links[slot] = Link { user: Some(user), previous: None, next };
        if let Some(next) = next {
            self.links[next].previous = Some(slot);
        }
    }

    fn remove(&mut self, value: Value, slot: Slot) {
        if value.is_const() {
            return;
        }
        let Link { previous, next, .. } = self.links[slot];
        match previous {
            Some(previous) => self.links[previous].next = next,
            None => self.first[value] = next,
        }
        if let Some(next) = next {
            self.links[next].previous = previous;
        }
    }
}

impl Body {
    fn use_lists(&self) -> &UseLists {
        self.uses.get_or_init(|| {
            let mut lists = UseLists { links: SideTable::with_len(self.operands.len()), ..UseLists::default() };
            // Backwards, so that each list starts in the order of the instructions.
            for (inst, data) in self.insts.iter().rev() {
                for slot in data.operands.range().rev() {
                    lists.add(self.operands[slot], Slot::new(slot), inst);
                }
            }
            Box::new(lists)
        })
    }

    /// The uses of an instruction, a parameter or a block. Constants have none here, and variable
    /// records never count.
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> {
        let lists = self.use_lists();
        std::iter::successors(lists.first[value.into()], |&slot| lists.links[slot].next).filter_map(|slot| {
            let user = lists.links[slot].user?;
            Some(Use { user, position: slot.index() - self[user].operands.start as usize })
        })
    }

    /// Whether any code uses it. Variable records do not count.
    pub fn is_used(&self, value: impl Into<Value>) -> bool {
        self.use_lists().first[value.into()].is_some()
    }

    /// The source of each edge into `block`. A source may repeat.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        let branches = self.uses(block).filter(|used| self[used.user].op.is_terminator());
        branches.map(|used| self.block_of(used.user))
    }

    #[inline]
    pub(crate) fn add_uses(&mut self, inst: Inst) {
        if let Some(lists) = self.uses.get_mut() {
            for slot in self.insts[inst].operands.range() {
                lists.add(self.operands[slot], Slot::new(slot), inst);
            }
        }
    }

    pub(crate) fn set_operand(&mut self, inst: Inst, position: usize, value: Value) {
        assert!(position < self.insts[inst].operands.len as usize);
        let slot = self.insts[inst].operands.start as usize + position;
        let old = std::mem::replace(&mut self.operands[slot], value);
        if let Some(lists) = self.uses.get_mut() {
            lists.remove(old, Slot::new(slot));
            lists.add(value, Slot::new(slot), inst);
        }
    }

    /// Keeps the first `len` operands.
    pub(crate) fn truncate_operands(&mut self, inst: Inst, len: usize) {
        let run = self.insts[inst].operands;
        if let Some(lists) = self.uses.get_mut() {
            for slot in run.range().skip(len) {
                lists.remove(self.operands[slot], Slot::new(slot));
            }
        }
        self.insts[inst].operands.len = run.len.min(len as u32);
    }

    pub(crate) fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        let old = self.insts[inst].operands;
        self.truncate_operands(inst, 0);
        self.insts[inst].operands = if operands.len() <= old.len as usize {
            self.operands[old.range()][..operands.len()].copy_from_slice(operands);
            Run { start: old.start, len: operands.len() as u32 }
        } else {
            Run::append(&mut self.operands, operands)
        };
        self.add_uses(inst);
    }

    /// Takes constant time on average: a list that has to move takes as many vacant slots with it.
    pub(crate) fn push_operand(&mut self, inst: Inst, value: Value) {
        let old = self.insts[inst].operands;
        if old.len == 0 || self.operands.get(old.range().end) != Some(&Value::VACANT) {
            self.truncate_operands(inst, 0);
            let start = self.operands.len() as u32;
            self.operands.extend_from_within(old.range());
            self.operands.resize(self.operands.len() + old.len as usize + 4, Value::VACANT);
            self.insts[inst].operands = Run { start, len: old.len };
            self.add_uses(inst);
        }
        let slot = self.insts[inst].operands.range().end;
        self.operands[slot] = value;
        self.insts[inst].operands.len += 1;
        if let Some(lists) = self.uses.get_mut() {
            lists.add(value, Slot::new(slot), inst);
        }
    }
}
