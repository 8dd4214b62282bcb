//! A shader has no pointers for a debugger to follow. Where a pointer always leads to one struct in a slot, as
//! `this` mostly does, that struct is declared in the pointer's place, and passes treat it as any other variable.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Editor;
use crate::metadata::dwarf::{op, tag};
use crate::metadata::{Field, is_identity, split_fragment};
use crate::{CastOp, Inst, Md, Module, Op, Record, RecordId, RecordKind, Value, limits};

/// What the name of such a variable starts with. No language has such a name.
const PREFIX: &str = "(*";

/// Each store to a slot gets a record for each variable in it, so their number must have a bound.
const MOST_IN_A_SLOT: usize = 64;

impl Module {
    /// Whether [`Editor::declare_pointees`] has made this variable. It has records outside of its own function.
    pub fn is_pointee(&self, variable: Md) -> bool {
        self.strings[self.metadata.string(variable, Field::Name)].starts_with(PREFIX.as_bytes())
    }
}

/// The one value that each slot ever holds, where it has been asked for.
type Contents = FxHashMap<Inst, Option<Value>>;

impl Editor<'_> {
    /// Declares `(*NAME)` instead of each such pointer. Code does not change.
    pub fn declare_pointees(&mut self) {
        let metadata = &self.module.metadata;
        let pointee = |variable: Md| {
            let ty = metadata.underlying_type(metadata.get(variable, Field::Type));
            let pointee = metadata.get(ty, Field::BaseType).some().filter(|_| metadata.is_pointer_type(ty))?;
            let tag = metadata.uint(metadata.underlying_type(pointee), Field::Tag);
            matches!(tag, tag::CLASS | tag::STRUCTURE).then_some(pointee)
        };
        let mut pointers = BTreeMap::<(Md, Md), Vec<RecordId>>::new();
        for id in self.records() {
            if let Some(pointee) = pointee(self[id].variable) {
                pointers.entry((self[id].variable, pointee)).or_default().push(id);
            }
        }
        let mut contents = Contents::default();
        let mut counts = FxHashMap::<Inst, usize>::default();
        for ((pointer, pointee), records) in pointers {
            // A second record in one call may give the pointer another value.
            let mut calls = FxHashSet::default();
            if !records.iter().all(|&id| calls.insert(self.module.metadata.get(self[id].location, Field::InlinedAt))) {
                continue;
            }
            // Inlined copies share a variable, so all of them change or none does.
            let targets: Option<Vec<_>> = records.iter().map(|&id| self.target(id, pointee, &mut contents)).collect();
            let Some(targets) = targets else { continue };
            targets.iter().for_each(|target| *counts.entry(target.0).or_default() += 1);
            if targets.iter().any(|target| counts[&target.0] > MOST_IN_A_SLOT) {
                continue;
            }
            let variable = self.module.view_of_variable(pointer, PREFIX, ")");
            self.module.metadata.set(variable, Field::Type, pointee);
            for (id, (slot, offset)) in records.into_iter().zip(targets) {
                let words = [op::PLUS_UCONST, offset];
                let expression = self.module.metadata.expression(if offset == 0 { &[] } else { &words });
                let record = Record { kind: RecordKind::Declare, variable, expression, ..self[id] };
                self.put_record_after(None, id, record, &[slot.into()]);
            }
        }
    }

    /// The slot that a record's pointer leads into, and how many bytes.
    fn target(&self, id: RecordId, pointee: Md, contents: &mut Contents) -> Option<(Inst, u64)> {
        let metadata = &self.module.metadata;
        let words = metadata.operations(self[id].expression);
        let is_plain = !self[id].is_list && is_identity(words) && split_fragment(words).1.is_none();
        let mut address = *self.record_values(id).first().filter(|_| is_plain)?;
        // The loads that are still to be followed.
        let mut loads = match self[id].kind {
            RecordKind::Declare => 1,
            RecordKind::Value => 0,
            _ => return None,
        };
        let mut offset = 0u64;
        for _ in 0..limits::NESTING {
            let inst = address.as_inst()?;
            address = match self[inst].op {
                Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => self.operand(inst, 0),
                Op::Gep(_) if loads == 0 => {
                    offset = offset.checked_add(u64::try_from(self.module.constant_offset(self, inst)?).ok()?)?;
                    self.operand(inst, 0)
                }
                Op::Load(_) => {
                    loads += 1;
                    self.operand(inst, 0)
                }
                Op::Alloca { ty, .. } if loads == 0 => {
                    let end = offset.checked_add(metadata.type_bits(pointee)? / 8)?;
                    return (end <= self.module.size_of(ty)).then_some((inst, offset));
                }
                Op::Alloca { .. } => {
                    loads -= 1;
                    (*contents.entry(inst).or_insert_with(|| self.only_content(inst)))?
                }
                _ => return None,
            };
        }
        None
    }

    /// What the one store to a slot stores, if nothing else can write there.
    fn only_content(&self, slot: Inst) -> Option<Value> {
        let mut addresses = vec![slot];
        let mut content = None;
        while let Some(address) = addresses.pop() {
            for used in self.uses(address) {
                let marks_lifetime =
                    || self.callee(used.user).is_some_and(|id| self.module.name_of(id).starts_with("llvm.lifetime."));
                match self[used.user].op {
                    Op::Load(_) => {}
                    Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => addresses.push(used.user),
                    Op::Store(_) if used.position == 1 && content.is_none() => {
                        content = Some(self.operand(used.user, 0))
                    }
                    _ if marks_lifetime() => {}
                    _ => return None,
                }
            }
        }
        content
    }
}
