//! Follows the variables that live in a stack slot, when that is split or turned into values.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Editor, Piece};
use crate::metadata::dwarf::op;
use crate::metadata::{Fragment, split_fragment, without_address_space};
use crate::{Inst, Md, Record, RecordId, RecordKind, Type, Value};

type Words = SmallVec<[u64; 8]>;

/// Where a declared variable, or a fragment of it, lies in a slot.
pub(super) struct Placement {
    /// In bits from the start of the slot.
    pub start: u64,
    pub part: Fragment,
    /// What to do with the pointer that lies there, if the variable is only reached through it.
    pub indirection: Words,
}

/// The variables of the slots that are being turned into values. Passes cannot look inside.
#[derive(Default)]
pub struct Promotion {
    /// For each slot, the record to repeat for each value that it takes.
    models: FxHashMap<Inst, SmallVec<[(Record, bool); 1]>>,
    declares: FxHashSet<RecordId>,
}

impl Editor<'_> {
    pub(super) fn placement(&self, id: RecordId, slot_bits: u64) -> Option<Placement> {
        let record = self[id];
        let metadata = &self.module.metadata;
        if record.kind != RecordKind::Declare || record.is_list {
            return None;
        }
        let (steps, fragment) = split_fragment(metadata.operations(record.expression));
        let mut start = 0u64;
        let mut indirection = Words::new();
        for operation in without_address_space(steps) {
            match *operation.words {
                [op::PLUS_UCONST, bytes] if indirection.is_empty() => {
                    start = start.checked_add(bytes.checked_mul(8)?)?
                }
                [op::DEREF] => indirection.push(op::DEREF),
                [op::PLUS_UCONST, _] => indirection.extend_from_slice(operation.words),
                _ => return None,
            }
        }
        let bits = metadata.variable_bits(record.variable).or(slot_bits.checked_sub(start))?;
        Some(Placement { start, part: fragment.unwrap_or(Fragment { offset: 0, bits }), indirection })
    }

    /// `words`, for this part of the variable.
    pub(super) fn expression_for(&mut self, variable: Md, mut words: Words, part: Fragment) -> Md {
        if part.offset != 0 || self.module.metadata.variable_bits(variable).is_some_and(|bits| bits != part.bits) {
            words.extend([op::LLVM_FRAGMENT, part.offset, part.bits]);
        }
        self.module.metadata.expression(&words)
    }

    /// Declares the variables of `slot` in the smaller slots that take its place, which are in order.
    pub fn describe_slot_by_pieces(&mut self, slot: Inst, bits: u64, pieces: &[Piece]) {
        for id in self.take_mentions(slot.into()) {
            let model = self[id];
            let mut previous = None;
            if let Some(Placement { start, part, indirection }) = self.placement(id, bits) {
                let end = start.saturating_add(if indirection.is_empty() { part.bits } else { 1 });
                for piece in pieces.iter().filter(|piece| piece.offset < end && start < piece.offset + piece.bits) {
                    let from = start.max(piece.offset);
                    let to = end.min(piece.offset + piece.bits);
                    let mut words = Words::new();
                    if from != piece.offset {
                        words.extend([op::PLUS_UCONST, (from - piece.offset) / 8]);
                    }
                    words.extend_from_slice(&indirection);
                    let held = Fragment { offset: part.offset.saturating_add(from - start), bits: to - from };
                    let expression =
                        self.expression_for(model.variable, words, if indirection.is_empty() { held } else { part });
                    previous =
                        Some(self.put_record_after(previous, id, Record { expression, ..model }, &[piece.value]));
                }
            }
            if previous.is_none() {
                self.lose(id, slot.into(), "the memory that it was in, or pointed to, was split up; look at the variable that owns that, or leave out -O1");
            }
        }
    }

    /// Takes over the variables of `slot`, which holds one value of type `ty` at a time.
    pub fn start_promotion(&mut self, promotion: &mut Promotion, slot: Inst, ty: Type) {
        let bits = self.module.bits_of(ty);
        let padded_bits = self.module.size_of(ty).saturating_mul(8);
        let is_int = self.module.types.lanes(ty).is_none() && self.module.types.int_bits(ty).is_some();
        for id in self.take_mentions(slot.into()) {
            let variable = self[id].variable;
            let expression = self.placement(id, padded_bits).and_then(|Placement { start, mut part, indirection }| {
                if let [_, steps @ ..] = &indirection[..] {
                    let words = steps.iter().copied().chain([op::DEREF]).collect();
                    return (start == 0).then(|| self.expression_for(variable, words, part));
                }
                if start != 0 || part.bits < bits && !is_int {
                    let words = Words::from_slice(&[op::CONSTU, start, op::SHR, op::STACK_VALUE]);
                    return (is_int && start + part.bits <= bits).then(|| self.expression_for(variable, words, part));
                }
                if part.bits > padded_bits {
                    part.bits = bits;
                }
                Some(self.expression_for(variable, Words::new(), part))
            });
            match expression {
                Some(expression) => {
                    let model = Record { kind: RecordKind::Value, expression, detail: None, ..self[id] };
                    promotion.models.entry(slot).or_default().push((model, false));
                    promotion.declares.insert(id);
                }
                None => self.lose(id, slot.into(), "the memory that it was in, or pointed to, became a value; look at the variable that owns that, or leave out -O1"),
            }
        }
    }

    /// Says that `slot` holds `value` from the store or the phi `inst` on.
    pub fn slot_holds(&mut self, promotion: &mut Promotion, slot: Inst, value: Value, inst: Inst) {
        for (model, is_used) in promotion.models.get_mut(&slot).into_iter().flatten() {
            let is_phi = self[inst].op == crate::Op::Phi;
            let next = if is_phi { self.first_after_phis(self.block_of(inst)).unwrap_or(inst) } else { inst };
            let loss = self
                .module
                .is_undefined(value)
                .then(|| self.module.ledger.log(model.origin, "its value is undefined here; initialise it"));
            self.body_mut().add_record(next, is_phi, Record { loss, ..*model }, &[value]);
            *is_used = true;
        }
    }

    /// Removes the declares that values have replaced.
    pub fn finish_promotion(&mut self, promotion: Promotion) {
        if promotion.declares.is_empty() {
            return;
        }
        let unset = promotion.models.values().flatten().filter(|(_, is_used)| !is_used);
        let mut unset: Vec<_> = unset.map(|(model, _)| model.origin).collect();
        unset.sort_unstable();
        unset
            .into_iter()
            .for_each(|origin| _ = self.module.ledger.log(origin, "it is never given a value; initialise it"));
        self.body_mut().retain_records(|id| !promotion.declares.contains(&id));
    }
}
