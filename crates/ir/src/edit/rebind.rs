//! Keeps records true when new control flow parts them from the definitions of their values.

use smallvec::SmallVec;

use super::Editor;
use crate::entity::SideTable;
use crate::{Block, Inst, Op, RecordId, RecordKind, Value};

impl Editor<'_> {
    /// Asks `carrier` what holds the result of an instruction in a block whose records show it. It gives
    /// the instruction itself, or a phi that stands for it there, or `None`, which ends the range.
    /// So does a value that comes later in the record's own block.
    pub fn rebind_records(&mut self, mut carrier: impl FnMut(&Self, Inst, Block) -> Option<Value>) {
        if self.records.table.is_empty() {
            return;
        }
        let mut is_passed = SideTable::<Inst, bool>::with_len(self.inst_bound());
        let mut next = Some(self.entry());
        while let Some(block) = next {
            next = self.next_block(block);
            let records: SmallVec<[(RecordId, Inst); 16]> =
                self.insts(block).flat_map(|inst| self.records_before(inst).map(move |id| (id, inst))).collect();
            let mut ahead = self.first(block);
            for (id, anchor) in records {
                while let Some(inst) = ahead.filter(|&inst| inst != anchor) {
                    is_passed[inst] = true;
                    ahead = self.next(inst);
                }
                // A declaration holds for the whole life of its variable, wherever it stands.
                if self[id].kind == RecordKind::Declare {
                    continue;
                }
                for old in self.copy_record_operands(id) {
                    let Some(inst) = old.as_inst().filter(|&inst| self.contains(inst)) else { continue };
                    let is_ahead = self.block_of(inst) == block && !is_passed[inst] && self[inst].op != Op::Phi;
                    match carrier(self, inst, block).filter(|_| !is_ahead) {
                        Some(new) if new == old => {}
                        Some(new) if !self.module.is_undefined(new) => self.substitute(id, old, new),
                        _ => self.lose(
                            id,
                            old,
                            "an optimiser moved its value away from this line; compile without optimisation",
                        ),
                    }
                }
            }
        }
    }
}
