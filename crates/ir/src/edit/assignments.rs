//! Turns the records of assignment tracking into plain declares and values that are never stale.
//!
//! A `#dbg_assign` gives both a value and the memory that it is stored to, and either may be out of
//! date. The memory is, once a store has been removed or moved. The value is, once anything else
//! writes to the memory.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Editor;
use crate::metadata::{Field, Fragment, split_fragment};
use crate::*;

const LINK: &str = "DIAssignID";

/// The slot of a variable, or of a fragment of one.
struct Home {
    slot: Inst,
    /// The record that goes with the slot itself.
    marker: RecordId,
    part: Fragment,
    /// The other records of that part.
    others: Vec<RecordId>,
    /// Whether each of those comes right after its store.
    is_in_step: bool,
}

impl Module {
    /// Leaves only values, declares and labels. It costs one look at each record if that is so already.
    pub fn lower_assignments(&mut self) {
        for function in self.defined_functions() {
            let mut edit = self.edit(function);
            let is_unusual = |kind| matches!(kind, RecordKind::Assign | RecordKind::DeclareValue);
            if edit.records.table.iter().any(|(_, record)| is_unusual(record.kind)) {
                // The order of a use list depends on when it was built, and code may follow that order.
                let had_use_lists = edit.uses.get().is_some();
                edit.lower_assignments();
                if !had_use_lists {
                    edit.body_mut().uses.take();
                }
            }
        }
    }
}

impl Editor<'_> {
    fn lower_assignments(&mut self) {
        let mut removed = FxHashSet::default();
        for Home { slot, marker, others, is_in_step, .. } in self.homes() {
            if is_in_step {
                self.declare_home(marker, slot);
                for &id in &others {
                    self.module.ledger.log(self[id].origin, "its variable's address says the same");
                }
                removed.extend(others);
            } else if !self.has_only_linked_writes(slot) {
                for id in others {
                    for value in self.copy_record_operands(id) {
                        self.lose(
                            id,
                            value,
                            "an optimiser removed some of the stores to it; give Clang -O0, and throughline -O1",
                        );
                    }
                }
            }
        }
        self.body_mut().retain_records(|id| !removed.contains(&id));
        for id in self.records.table.keys() {
            if matches!(self[id].kind, RecordKind::Assign | RecordKind::DeclareValue) {
                let values = super::Operands::from_slice(self.record_values(id));
                let records = &mut self.body_mut().records;
                records.table[id] = Record { kind: RecordKind::Value, detail: None, ..records.table[id] };
                records.set_operands(id, &values);
            }
        }
        for inst in self.insts.keys() {
            if !self.link_of(inst).is_null() {
                let attachments = self.module.with_attachment(self[inst].attachments, LINK, Md::NULL);
                self.set_attachments(inst, attachments);
            }
        }
    }

    fn link_of(&self, inst: Inst) -> Md {
        self.module.attachment(self[inst].attachments, LINK)
    }

    fn detail_of(&self, id: RecordId) -> RecordDetail {
        self[id].detail.map(|detail| self.module.record_details[detail]).unwrap_or_default()
    }

    fn homes(&self) -> Vec<Home> {
        let metadata = &self.module.metadata;
        let subject = |id: RecordId| (self[id].variable, metadata.get(self[id].location, Field::InlinedAt));
        let part = |id: RecordId| {
            split_fragment(metadata.operations(self[id].expression)).1.unwrap_or(Fragment { offset: 0, bits: u64::MAX })
        };
        let is_linked = |id: RecordId, inst: Inst| self.detail_of(id).assign_id.some() == Some(self.link_of(inst));
        let mut homes = Vec::new();
        let mut by_variable = FxHashMap::<_, SmallVec<[usize; 1]>>::default();
        for marker in self.records() {
            let slot = self.record_address(marker).and_then(Value::as_inst);
            if let Some(slot) =
                slot.filter(|&slot| matches!(self[slot].op, Op::Alloca { .. }) && is_linked(marker, slot))
            {
                by_variable.entry(subject(marker)).or_default().push(homes.len());
                homes.push(Home { slot, marker, part: part(marker), others: Vec::new(), is_in_step: true });
            }
        }
        for inst in self.all_insts() {
            for id in self.records_before(inst) {
                for &index in by_variable.get(&subject(id)).into_iter().flatten() {
                    let home = &mut homes[index];
                    if id != home.marker && home.part.overlaps(part(id)) {
                        home.others.push(id);
                        home.is_in_step &= self.previous(inst).is_some_and(|store| is_linked(id, store))
                            && self.record_address(id).is_some_and(|address| !self.module.is_undefined(address))
                            && !matches!(self.previous(inst).map(|store| self[store].op), Some(Op::Alloca { .. }));
                    }
                }
            }
        }
        homes
    }

    fn declare_home(&mut self, marker: RecordId, slot: Inst) {
        let metadata = &self.module.metadata;
        let value_words = metadata.operations(self[marker].expression);
        let fragment = &value_words[split_fragment(value_words).0.len()..];
        let words = [metadata.operations(self.detail_of(marker).address_expression), fragment].concat();
        let expression = self.module.metadata.expression(&words);
        let records = &mut self.body_mut().records;
        let old = records.table[marker];
        records.table[marker] = Record { kind: RecordKind::Declare, expression, detail: None, is_list: false, ..old };
        records.set_operands(marker, &[slot.into()]);
    }

    /// Whether each instruction that may write to the slot has a record of its own.
    fn has_only_linked_writes(&self, slot: Inst) -> bool {
        let mut addresses = vec![slot];
        while let Some(address) = addresses.pop() {
            for Use { user, position } in self.uses(address) {
                let name = self.callee(user).map_or(&[][..], |callee| &self.module.strings[self.module[callee].name]);
                match self[user].op {
                    Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => addresses.push(user),
                    Op::Load(_) => {}
                    Op::Store(_) | Op::Call { .. } if position == 1 && !self.link_of(user).is_null() => {}
                    _ if name.starts_with(b"llvm.lifetime.") || name.starts_with(b"llvm.mem") && position == 2 => {}
                    _ => return false,
                }
            }
        }
        true
    }
}
