//! Gives the entry point of an HLSL shader its debug info.
//!
//! Clang wraps the source's entry function in one that has no subprogram, and inlines it there, along
//! with the initializers of the globals. Their locations then lead to no function at all.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Editor;
use super::inline::inlined_through;
use crate::metadata::dwarf::flag;
use crate::metadata::{Field, Kind, Metadata};
use crate::{Inst, Md, Module, RecordId, Slot, limits};

impl Module {
    pub(super) fn adopt_shader_subprograms(&mut self) {
        let mut functions = self.defined_functions();
        let is_wrapper = |&id: &_| {
            self.has_attribute(self[id].attributes, Slot::Function, "hlsl.shader") && self.subprogram(id).is_null()
        };
        if !functions.iter().any(is_wrapper) {
            return;
        }
        let mut attached: FxHashSet<Md> = functions.iter().map(|&id| self.subprogram(id)).collect();
        functions.retain(is_wrapper);
        functions.into_iter().for_each(|function| self.edit(function).adopt(&mut attached));
    }
}

/// The subprogram at the outer end of a location's chain of calls.
fn home(metadata: &Metadata, location: Md) -> Option<Md> {
    let scopes = std::iter::successors(metadata.outermost_location(location).some(), |&inner| {
        metadata.get(inner, Field::Scope).some()
    });
    scopes.take(limits::NESTING).find(|&scope| metadata.is(scope, Kind::Subprogram))
}

impl Editor<'_> {
    fn adopt(&mut self, attached: &mut FxHashSet<Md>) {
        let insts: Vec<Inst> = self.all_insts().collect();
        let records: Vec<RecordId> = self.records().collect();
        let called = |edit: &Self, inst: Inst| edit.module.subprogram(edit.callee(inst)?).some();
        let name = self.module[self.function()].name;
        let metadata = &self.module.metadata;
        let homes = insts.iter().filter_map(|&inst| home(metadata, self[inst].source.location).or(called(self, inst)));
        let Some(model) = homes.min_by_key(|&home| metadata.string(home, Field::Name) != name) else { return };

        // The wrapper is the source's function if nothing else is, and otherwise one that the compiler made.
        let is_own = metadata.string(model, Field::Name) == name && attached.insert(model);
        let function = self.function();
        let module = &mut *self.module;
        let own = if is_own { model } else { module.metadata.duplicate(model, true) };
        if !is_own {
            let flags = module.metadata.int(flag::ARTIFICIAL);
            let cleared = [Field::LinkageName, Field::RetainedNodes, Field::Declaration].map(|field| (field, Md::NULL));
            for (field, value) in [(Field::Name, Md::string(name)), (Field::Flags, flags)].into_iter().chain(cleared) {
                module.metadata.set(own, field, value);
            }
        }
        module[function].attachments = module.with_attachment(module[function].attachments, "dbg", own);

        let call = module.metadata.location(0, 0, own, Md::NULL);
        let mut moved = FxHashMap::default();
        module.metadata.set_distinct(call, true);
        let mut rehome = |metadata: &mut Metadata, location: Md| match home(metadata, location) {
            Some(home) if home != own => inlined_through(metadata, location, call, &mut moved),
            _ => location,
        };
        for inst in insts {
            let location = self[inst].source.location.some().or(called(self, inst).map(|_| call)).unwrap_or_default();
            let (module, body) = self.parts();
            body.insts[inst].source.location = rehome(&mut module.metadata, location);
        }
        for id in records {
            let (module, body) = self.parts();
            body.records.table[id].location = rehome(&mut module.metadata, body[id].location);
        }
    }
}
