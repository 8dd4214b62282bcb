//! Mends faulty debug info, and keeps all of it that is sound.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Editor, Operands};
use crate::metadata::{Field, Kind, split_fragment};
use crate::verify::debug_info::{DebugFault, Remedy, faults};
use crate::*;

/// Past this many, changes are only counted.
const MOST_LISTED: usize = 100;
/// A variable with more inlined copies than this loses all of its records if one is in doubt.
const MOST_COPIES: usize = 16;

const FAULTY: &str = "the input's debug info for it is faulty; report that to the makers of the front end";

impl Module {
    /// Says what it changed. Afterwards each location leads to its function's subprogram, and each
    /// record has a variable in the scope of its location, and a sound expression.
    pub fn repair_debug_info(&mut self) -> Vec<Error> {
        self.adopt_shader_subprograms();
        let faults = faults(self);
        let describe = |fault: &DebugFault| fault.error(self, format!("{}; {}", fault.problem, outcome(fault.remedy)));
        let mut changes: Vec<Error> = faults.iter().take(MOST_LISTED).map(describe).collect();
        if faults.len() > MOST_LISTED {
            changes.push(Error::invalid(format!(
                "{} more faults in the debug info were mended",
                faults.len() - MOST_LISTED
            )));
        }
        for group in faults.chunk_by(|a, b| a.global == b.global) {
            group.iter().for_each(|fault| self.mend(fault));
            if let Some(function) = group[0].global.filter(|&id| self[id].has_body()) {
                self.edit(function).mend(group);
            }
        }
        changes
    }

    fn mend(&mut self, fault: &DebugFault) {
        match (fault.remedy, fault.global) {
            (Remedy::AddVersion, _) => self.set_debug_info_version(),
            (Remedy::ListUnit(unit), _) => self.named_metadata_mut("llvm.dbg.cu").push(unit),
            (Remedy::UnlistOthers, _) => {
                let mut units = std::mem::take(self.named_metadata_mut("llvm.dbg.cu"));
                units.retain(|&unit| self.metadata.is(unit, Kind::CompileUnit));
                *self.named_metadata_mut("llvm.dbg.cu") = units;
            }
            (Remedy::MakeDistinct(node), _) => self.metadata.set_distinct(node, true),
            (Remedy::SetField(node, field, value), _) => self.metadata.set(node, field, value),
            (Remedy::Unretain(subprogram, stray), _) => {
                let mut nodes = self.metadata.list(subprogram, Field::RetainedNodes).to_vec();
                nodes.retain(|&node| node != stray);
                let nodes = self.metadata.tuple(&nodes);
                self.metadata.set(subprogram, Field::RetainedNodes, nodes);
            }
            (Remedy::Strip | Remedy::Discard, Some(id)) => self.strip_global(id, FAULTY),
            _ => {}
        }
    }

    pub(super) fn set_debug_info_version(&mut self) {
        self.remove_module_flags(&["Debug Info Version"]);
        let flag = [self.md_i32(2), self.md_string("Debug Info Version"), self.md_i32(3)];
        let flag = self.metadata.tuple(&flag);
        self.named_metadata_mut("llvm.module.flags").push(flag);
    }
}

fn outcome(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::AddVersion | Remedy::ListUnit(_) | Remedy::MakeDistinct(_) => "it is now",
        Remedy::SetField(_, _, Md::NULL) => "the field was cleared",
        Remedy::SetField(..) => "it was put in the first",
        Remedy::Strip | Remedy::Discard => "its debug info was removed",
        Remedy::Relocate(_, Md::NULL) | Remedy::RelocateLoop(..) => "it is now in its own function, on no line",
        Remedy::Relocate(..) => "it is now at the call that it was inlined through",
        Remedy::Rehome(..) => "it is now in its variable's scope",
        Remedy::EndCopies(_) | Remedy::EndRange(_) => "the variable is unavailable from there",
        Remedy::DropFragment(_) => "it now describes the variable itself",
        Remedy::UnlistOthers | Remedy::Unretain(..) | Remedy::Remove(_) => "it was removed",
    }
}

impl Editor<'_> {
    fn mend(&mut self, faults: &[DebugFault]) {
        let mut removed = FxHashSet::default();
        let mut doubtful = Vec::new();
        for fault in faults {
            match fault.remedy {
                Remedy::Relocate(inst, location) => {
                    self.body_mut().insts[inst].source.location = location.some().unwrap_or_else(|| self.line_zero());
                }
                Remedy::RelocateLoop(identity, position) => {
                    let location = self.line_zero();
                    self.module.metadata.set_element(identity, position, location);
                }
                Remedy::Rehome(id, call) => self.body_mut().records.table[id].location = self.in_own_scope(id, call),
                Remedy::DropFragment(id) => {
                    let steps = split_fragment(self.module.metadata.operations(self[id].expression)).0.to_vec();
                    self.body_mut().records.table[id].expression = self.module.metadata.expression(&steps);
                }
                Remedy::EndRange(id) => {
                    let (record, operands) = self.ended(id);
                    let records = &mut self.body_mut().records;
                    records.table[id] = record;
                    records.set_operands(id, &operands);
                }
                Remedy::EndCopies(id) => doubtful.push(id),
                Remedy::Remove(id) => _ = removed.insert(id),
                _ => {}
            }
        }
        removed.extend(&doubtful);
        self.end_copies(&doubtful, &mut removed);
        let lost: Vec<RecordId> = self.records().filter(|id| removed.contains(id)).collect();
        let (module, body) = self.parts();
        lost.into_iter().for_each(|id| _ = module.ledger.log(body[id].origin, FAULTY));
        body.retain_records(|id| !removed.contains(&id));
    }

    fn in_own_scope(&mut self, id: RecordId, call: Md) -> Md {
        let scope = self.module.metadata.get(self[id].variable, Field::Scope);
        self.module.metadata.location(0, 0, scope, call)
    }

    /// A record that ends the range of all of this one's variable.
    fn ended(&mut self, id: RecordId) -> (Record, Operands) {
        let old = self[id];
        let poison = self.module.poison(Type::I32);
        let expression = self.module.metadata.expression(&[]);
        let loss = Some(self.module.ledger.log(old.origin, FAULTY));
        let record = Record { kind: RecordKind::Value, expression, loss, is_list: false, detail: None, ..old };
        (record, Operands::from_slice(&[poison]))
    }

    /// Dropping a record would leave the value before it on show, in whichever copy it meant.
    fn end_copies(&mut self, doubtful: &[RecordId], removed: &mut FxHashSet<RecordId>) {
        let mut copies: FxHashMap<Md, Vec<Md>> = doubtful.iter().map(|&id| (self[id].variable, Vec::new())).collect();
        for id in self.records().filter(|id| !removed.contains(id) && self[*id].kind != RecordKind::Label) {
            let call = self.module.metadata.get(self[id].location, Field::InlinedAt);
            let calls =
                copies.get_mut(&self[id].variable).filter(|calls| calls.len() <= MOST_COPIES && !calls.contains(&call));
            calls.into_iter().for_each(|calls| calls.push(call));
        }
        removed.extend(
            self.records().filter(|&id| copies.get(&self[id].variable).is_some_and(|calls| calls.len() > MOST_COPIES)),
        );
        for &id in doubtful {
            for &call in
                Some(&copies[&self[id].variable]).filter(|calls| calls.len() <= MOST_COPIES).into_iter().flatten()
            {
                let (record, operands) = self.ended(id);
                let location = self.in_own_scope(id, call);
                self.body_mut().records.insert_after(id, Record { location, ..record }, &operands);
            }
        }
    }
}
