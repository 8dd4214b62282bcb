//! Tells the records where a value has gone.

use smallvec::SmallVec;

use super::{Editor, Operands};
use crate::metadata::dwarf::{encoding, op};
use crate::metadata::{Field, Fragment, is_identity, split_fragment, without_address_space};
use crate::{Block, Inst, Record, RecordId, RecordKind, Value};

/// A value that holds some of the bits of a larger one, in its own lowest bits.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// `poison` if nothing holds these bits.
    pub value: Value,
    /// Where the bits lie in the larger value, as it is laid out in memory.
    pub offset: u64,
    /// How many bits it holds.
    pub bits: u64,
}

impl Editor<'_> {
    /// Makes the records of `old` describe `new`, which has the same bits, or for an integer is the
    /// same one zero-extended. Code goes on using `old`.
    pub fn describe_by(&mut self, old: impl Into<Value>, new: Value) {
        let old = old.into();
        if old == new {
            return;
        }
        for record in self.take_mentions(old) {
            if self.module.is_undefined(new) {
                self.lose(record, old, "its value is undefined here; initialise it");
            } else {
                self.substitute(record, old, new);
            }
        }
    }

    /// Makes the records of the integer `old` describe `new`, which is it zero-extended. A signed
    /// variable with more bits than `old` gets its sign back from the expression.
    pub fn describe_by_wider(&mut self, old: impl Into<Value>, new: Value) {
        let old = old.into();
        let bits = self.module.bits_of(self.type_of(old));
        for id in self.take_mentions(old) {
            let record = self[id];
            let metadata = &self.module.metadata;
            let words = metadata.operations(record.expression);
            let (steps, fragment) = split_fragment(words);
            let shown = metadata.variable_bits(record.variable).filter(|&shown| shown > bits && fragment.is_none());
            let is_signed = metadata.is_signed_type(metadata.get(record.variable, Field::Type));
            match shown.filter(|_| is_signed && !record.is_list && is_identity(steps)) {
                Some(shown) => {
                    let [from, to] = [bits, shown].map(|bits| [op::LLVM_CONVERT, bits, encoding::SIGNED]);
                    let expression = self.module.metadata.expression(&[&from[..], &to, &[op::STACK_VALUE]].concat());
                    self.body_mut().records.table[id].expression = expression;
                }
                None if keeps_low_bits(steps) => {}
                None => {
                    self.lose(id, old, "its integer type had to be widened; give it 32 or 64 bits");
                    continue;
                }
            }
            self.substitute(id, old, new);
        }
    }

    /// Whether a record may describe `value`. This can save work, but must never decide on code.
    pub fn is_described(&mut self, value: impl Into<Value>) -> bool {
        let records = &mut self.body_mut().records;
        !records.table.is_empty() && records.mentions_mut().contains(value.into())
    }

    /// Makes the records of `old` describe the pieces that it has been split into.
    /// The pieces must cover all of it but padding.
    pub fn describe_by_pieces(&mut self, old: impl Into<Value>, pieces: &[Piece]) {
        let old = old.into();
        for id in self.take_mentions(old) {
            let record = self[id];
            let words = self.module.metadata.operations(record.expression);
            let whole = split_fragment(words).1.or_else(|| {
                self.module.metadata.variable_bits(record.variable).map(|bits| Fragment { offset: 0, bits })
            });
            let plain = matches!(record.kind, RecordKind::Value | RecordKind::Assign)
                && self.record_values(id) == [old]
                && !record.is_list
                && is_identity(words);
            match whole.filter(|whole| plain && pieces.iter().any(|piece| piece.offset < whole.bits)) {
                Some(whole) => self.split_record(id, whole, pieces),
                None => self.lose(id, old, "its type had to be split up; copy the part that matters to a variable"),
            }
        }
    }

    /// Ends the ranges of the variables that `old` gave a value, and logs `reason` for each.
    pub fn lose_descriptions(&mut self, old: impl Into<Value>, reason: &'static str) {
        let old = old.into();
        for record in self.take_mentions(old) {
            self.lose(record, old, reason);
        }
    }

    /// Makes a record end its variable's range, for this reason.
    pub fn lose_record(&mut self, id: RecordId, reason: &'static str) {
        Operands::from_slice(self.record_values(id)).into_iter().for_each(|value| self.lose(id, value, reason));
    }

    pub(crate) fn take_mentions(&mut self, value: Value) -> SmallVec<[RecordId; 2]> {
        let records = &mut self.body_mut().records;
        if records.table.is_empty() { SmallVec::new() } else { records.take_mentions(value) }
    }

    pub(crate) fn copy_record_operands(&self, id: RecordId) -> Operands {
        Operands::from_slice(self.record_operands(id))
    }

    pub(crate) fn substitute(&mut self, id: RecordId, old: Value, new: Value) {
        let mut operands = self.copy_record_operands(id);
        operands.iter_mut().filter(|operand| **operand == old).for_each(|operand| *operand = new);
        self.body_mut().records.set_operands(id, &operands);
    }

    /// Makes a record do without `old`. Unless that was only the address of an assignment, the
    /// record ends its variable's range from now on.
    pub(crate) fn lose(&mut self, id: RecordId, old: Value, reason: &'static str) {
        if self.record_values(id).contains(&old) && !self.module.ends_range(self, id) {
            let (module, body) = self.parts();
            let record = &mut body.records.table[id];
            record.loss = Some(module.ledger.log(record.origin, reason));
        }
        let poison = self.module.poison(self.type_of(old));
        self.substitute(id, old, poison);
    }

    /// Turns one record of `whole` into one for each piece that lies inside it.
    fn split_record(&mut self, id: RecordId, whole: Fragment, pieces: &[Piece]) {
        let model = Record { kind: RecordKind::Value, ..self[id] };
        let mut words: SmallVec<[u64; 8]> = SmallVec::new();
        let old_words = split_fragment(self.module.metadata.operations(model.expression)).0;
        words.extend(without_address_space(old_words).flat_map(|operation| operation.words.iter().copied()));
        let prefix = words.len();
        let variable_bits = self.module.metadata.variable_bits(model.variable);
        let mut previous: Option<RecordId> = None;
        for piece in pieces.iter().filter(|piece| piece.offset < whole.bits) {
            let offset = whole.offset.saturating_add(piece.offset);
            let bits = piece.bits.min(whole.bits - piece.offset);
            words.truncate(prefix);
            if offset != 0 || Some(bits) != variable_bits {
                words.extend([op::LLVM_FRAGMENT, offset, bits]);
            }
            let is_lost = self.module.is_undefined(piece.value);
            let loss = is_lost
                .then(|| self.module.ledger.log(model.origin, "its value is undefined here; initialise it"))
                .or(model.loss);
            let record = Record { expression: self.module.metadata.expression(&words), loss, ..model };
            previous = Some(self.put_record_after(previous, id, record, &[piece.value]));
        }
    }

    /// Overwrites the record `first` if `previous` is `None`, and otherwise adds one after `previous`.
    pub(super) fn put_record_after(
        &mut self,
        previous: Option<RecordId>,
        first: RecordId,
        record: Record,
        operands: &[Value],
    ) -> RecordId {
        let records = &mut self.body_mut().records;
        match previous {
            None => {
                let Record { next, near_last, .. } = records.table[first];
                records.table[first] = Record { next, near_last, ..record };
                records.set_operands(first, operands);
                first
            }
            Some(previous) => records.insert_after(previous, record, operands),
        }
    }

    /// Removes the records before `next`, or at the end of `block`, and logs `reason` for each.
    pub(crate) fn discard_records(&mut self, block: Block, next: Option<Inst>, reason: &'static str) {
        let (module, body) = self.parts();
        let chain = std::mem::take(body.chain_at(block, next));
        let ids: SmallVec<[RecordId; 8]> = body.records.iter(chain).collect();
        for id in ids {
            module.ledger.log(body[id].origin, reason);
            body.records.set_operands(id, &[]);
        }
    }
}

/// Whether an expression reads no bit above its values' own, or says how to extend them first.
fn keeps_low_bits(words: &[u64]) -> bool {
    let mut codes = without_address_space(words).map(|operation| operation.code());
    codes
        .find(|code| matches!(*code, op::LLVM_CONVERT | op::SHRA | op::DIV | op::MOD))
        .is_none_or(|code| code == op::LLVM_CONVERT)
}
