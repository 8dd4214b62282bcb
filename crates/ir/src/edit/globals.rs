//! Keeps debug info from naming a global that has been removed.

use crate::entity::SideTable;
use crate::{Const, GlobalId, Module, Value};

/// Finds the constants that are made of a removed global.
struct Removed {
    exists: SideTable<GlobalId, bool>,
    known: SideTable<Const, Option<bool>>,
}

impl Removed {
    fn is_in(&mut self, module: &Module, value: Value) -> bool {
        let Some(constant) = value.as_const() else { return false };
        self.known[constant].unwrap_or_else(|| {
            let found = module.as_global(value).is_some_and(|id| !self.exists[id])
                || module.constant_operands(constant).iter().any(|&operand| self.is_in(module, operand));
            *self.known[constant].insert(found)
        })
    }
}

impl Module {
    /// Ends each record that names a removed global, and makes each such metadata operand null.
    pub fn forget_removed_globals(&mut self) {
        let mut removed = Removed { exists: SideTable::default(), known: SideTable::with_len(self.constants.len()) };
        self.globals().iter().for_each(|&id| removed.exists[id] = true);
        for function in self.defined_functions() {
            let mut edit = self.edit(function);
            if !edit.records.operands.iter().any(|&operand| operand.is_const() && removed.is_in(edit.module, operand)) {
                continue;
            }
            for id in edit.records.table.keys() {
                for operand in edit.copy_record_operands(id) {
                    if removed.is_in(edit.module, operand) {
                        edit.lose(id, operand, "it points to a global that was removed or moved; look at that global");
                    }
                }
            }
        }
        let mut metadata = std::mem::take(&mut self.metadata);
        metadata.clear_values(|value| removed.is_in(self, value));
        self.metadata = metadata;
    }
}
