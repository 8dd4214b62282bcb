//! Removes debug info: all of it, or all but the lines.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Editor;
use crate::metadata::{Field, Kind};
use crate::*;

const STRIPPED: &str = "debug info was stripped";
const LINE_TABLES_ONLY: u32 = 2;

impl Module {
    /// Removes all debug info, and logs each variable record as lost. The code stays as it is.
    pub fn strip_debug_info(&mut self) {
        self.globals().to_vec().into_iter().for_each(|id| self.strip_global(id, STRIPPED));
        self.remove_module_flags(&[
            "Debug Info Version",
            "Dwarf Version",
            "CodeView",
            "debug-info-assignment-tracking",
        ]);
        let strings = &self.strings;
        self.metadata
            .named
            .retain(|(name, _)| !strings[*name].starts_with(b"llvm.dbg.") && strings[*name] != *b"llvm.debugify");
        self.remove_debug_intrinsics();
    }

    /// Keeps functions, scopes and lines, and removes variables and types.
    pub fn strip_variables(&mut self) {
        for id in self.globals().to_vec() {
            if self[id].has_body() {
                self.edit(id).strip_records(STRIPPED);
            } else {
                self.strip_global(id, STRIPPED);
            }
        }
        let metadata = &mut self.metadata;
        let no_types = metadata.tuple(&[]);
        let lines_only = metadata.int(LINE_TABLES_ONLY);
        let signature = metadata.build(Kind::SubroutineType, false, &[(Field::Types, no_types)]);
        for node in metadata.nodes().map(Md::from) {
            use Field::*;
            let (cleared, set): (&[Field], &[(Field, Md)]) = match metadata.kind(node) {
                Some(Kind::CompileUnit) => {
                    (&[Enums, RetainedTypes, Globals, Imports, Macros], &[(EmissionKind, lines_only)])
                }
                Some(Kind::Subprogram) => (
                    &[RetainedNodes, Variables, TemplateParams, Declaration, ContainingType, ThrownTypes],
                    &[(Type, signature), (Scope, metadata.get(node, File))],
                ),
                _ => continue,
            };
            cleared.iter().for_each(|&field| metadata.set(node, field, Md::NULL));
            set.iter().for_each(|&(field, value)| metadata.set(node, field, value));
        }
        self.remove_debug_intrinsics();
    }

    pub(super) fn strip_global(&mut self, id: GlobalId, reason: &'static str) {
        self[id].attachments = self.with_attachment(self[id].attachments, "dbg", Md::NULL);
        if self[id].has_body() {
            let mut edit = self.edit(id);
            edit.strip_records(reason);
            edit.strip_locations();
        }
    }

    pub(super) fn remove_module_flags(&mut self, names: &[&str]) {
        let mut flags = std::mem::take(self.named_metadata_mut("llvm.module.flags"));
        flags
            .retain(|&flag| !names.iter().any(|name| self.md_bytes(self.metadata.element(flag, 1)) == name.as_bytes()));
        *self.named_metadata_mut("llvm.module.flags") = flags;
        let strings = &self.strings;
        self.metadata.named.retain(|(name, nodes)| !nodes.is_empty() || strings[*name] != *b"llvm.module.flags");
    }

    fn remove_debug_intrinsics(&mut self) {
        self.retain_globals(STRIPPED, |module, id| {
            module[id].has_body() || !module.strings[module[id].name].starts_with(b"llvm.dbg.")
        });
    }
}

impl Editor<'_> {
    fn strip_records(&mut self, reason: &'static str) {
        let (module, body) = self.parts();
        body.records().for_each(|id| _ = module.ledger.log(body[id].origin, reason));
        body.records = Default::default();
        for data in body.insts.values_mut() {
            data.records = Default::default();
            for kind in ["DIAssignID", "heapallocsite"] {
                if !module.attachment(data.attachments, kind).is_null() {
                    data.attachments = module.with_attachment(data.attachments, kind, Md::NULL);
                }
            }
        }
    }

    fn strip_locations(&mut self) {
        let (module, body) = self.parts();
        let mut loops = FxHashMap::default();
        for data in body.insts.values_mut() {
            data.source.location = Md::NULL;
            if let Some(old) = module.attachment(data.attachments, "llvm.loop").some() {
                let new = *loops.entry(old).or_insert_with(|| loop_without_locations(module, old));
                data.attachments = module.with_attachment(data.attachments, "llvm.loop", new);
            }
        }
    }
}

/// Null if the node says nothing else.
fn loop_without_locations(module: &mut Module, old: Md) -> Md {
    let metadata = &mut module.metadata;
    let mut kept = SmallVec::<[Md; 4]>::from_slice(metadata.elements(old));
    kept.retain(|element| !metadata.is(*element, Kind::Location));
    if kept.len() == metadata.elements(old).len() {
        return old;
    } else if kept.len() <= 1 {
        return Md::NULL;
    }
    let new = metadata.add(Kind::Tuple, true, &kept);
    metadata.set_element(new, 0, new);
    new
}
