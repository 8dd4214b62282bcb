//! Variable records: what a debugger should show for a variable from some position on.
//!
//! Records are not instructions. They hang in chains between instructions, outlive the ones around
//! them, and never count as uses. Only this crate can change them, so no pass can get them wrong.

use std::ops::Index;

use smallvec::SmallVec;

use crate::body::{Body, InstData};
use crate::entity;
use crate::entity::{Run, Table};
use crate::instruction::{CallSite, keywords};
use crate::metadata::{Attachments, Md};
use crate::module::Module;
use crate::types::Type;
use crate::value::{Block, Inst, LocalTable, Value};

entity!(
    /// A variable record of one function.
    pub RecordId
);
entity!(
    /// A record of the input. Every record that is made from it carries this on.
    pub RecordOrigin
);
entity!(
    /// An entry in the [`Ledger`].
    pub LossId
);
entity!(
    /// An interned [`RecordDetail`].
    pub DetailId
);

keywords!(
    /// What a record says of its variable. Its word follows `#dbg_`.
    RecordKind {
        /// From here on, the variable has this value.
        Value = "value",
        /// The variable lives at this address for all of its life.
        Declare = "declare",
        /// A value, with the address that it is stored to as a last operand.
        Assign = "assign",
        /// Like `Declare`, of a value that need not be an address.
        DeclareValue = "declare_value",
        /// A source label is here. It has no values, and its `variable` is a `DILabel`.
        Label = "label",
    }
);

/// The parts of a record that few have, or that only the printer needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RecordDetail {
    /// How the call of `llvm.dbg.*` was written, if the record was one.
    pub call: Option<CallSite>,
    /// The metadata on that call, apart from its location.
    pub attachments: Attachments,
    /// The `DIAssignID` of an `Assign`.
    pub assign_id: Md,
    /// The expression that applies to the address of an `Assign`.
    pub address_expression: Md,
}

/// One `#dbg_*` record, or one call of `llvm.dbg.*`. [`Body::record_values`] gives its values.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    /// What it says of the variable.
    pub kind: RecordKind,
    /// A `DILocalVariable`.
    pub variable: Md,
    /// The `DIExpression` that turns its values into the variable, or into a fragment of it.
    pub expression: Md,
    /// Its `inlinedAt` tells which inlined copy of the variable is meant.
    pub location: Md,
    /// Whether the values are a `DIArgList`, which the expression reads with `DW_OP_LLVM_arg`.
    pub is_list: bool,
    /// `None` for most.
    pub detail: Option<DetailId>,
    /// The record of the input that it is made from, for the debug report.
    pub origin: RecordOrigin,
    /// Why it has no value any more, if it had one in the input.
    pub loss: Option<LossId>,
    /// A place such as `!{}`, which is no value, is one `Constant::Metadata`.
    pub(crate) operands: Run,
    pub(crate) next: Option<RecordId>,
    /// In the first record of a chain: the last, unless some have been inserted after that since.
    pub(crate) near_last: Option<RecordId>,
}

impl Record {
    /// A record that is new to the module.
    pub(crate) fn new(ledger: &mut Ledger, kind: RecordKind, variable: Md, expression: Md, location: Md) -> Self {
        Self {
            kind,
            variable,
            expression,
            location,
            is_list: false,
            detail: None,
            origin: ledger.new_origin(),
            loss: None,
            operands: Run::default(),
            next: None,
            near_last: None,
        }
    }
}

/// The records at one position, linked by their `next`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Chain {
    first: Option<RecordId>,
}

#[derive(Clone, Default)]
pub(crate) struct Records {
    pub table: Table<RecordId, Record>,
    pub operands: Vec<Value>,
    /// Built on the first edit that needs it.
    pub mentions: Option<Box<Mentions>>,
}

entity!(Mention);

/// For each local value, a list of the records that may mention it.
#[derive(Clone, Default)]
pub(crate) struct Mentions {
    first: LocalTable<Option<Mention>>,
    links: Table<Mention, (RecordId, Option<Mention>)>,
}

impl Mentions {
    fn add(&mut self, id: RecordId, operands: &[Value]) {
        for &value in operands.iter().filter(|value| !value.is_const()) {
            self.first[value] = Some(self.links.push((id, self.first[value])));
        }
    }

    pub fn contains(&self, value: Value) -> bool {
        self.first[value].is_some()
    }

    fn take(&mut self, value: Value) -> impl Iterator<Item = RecordId> {
        let first = if self.contains(value) { self.first[value].take() } else { None };
        std::iter::successors(first, |&mention| self.links[mention].1).map(|mention| self.links[mention].0)
    }
}

impl Records {
    /// A new record, alone in its chain.
    #[inline]
    pub fn create(&mut self, record: Record, operands: &[Value]) -> Chain {
        let id = self.table.push(Record { next: None, near_last: None, ..record });
        self.set_operands(id, operands);
        Chain { first: Some(id) }
    }

    /// A new record, just after `previous` in its chain.
    pub fn insert_after(&mut self, previous: RecordId, record: Record, operands: &[Value]) -> RecordId {
        let id = self.table.push(Record { next: self.table[previous].next, near_last: None, ..record });
        self.table[previous].next = Some(id);
        self.set_operands(id, operands);
        id
    }

    #[inline]
    pub fn set_operands(&mut self, id: RecordId, operands: &[Value]) {
        self.table[id].operands = Run::append(&mut self.operands, operands);
        if let Some(mentions) = &mut self.mentions {
            mentions.add(id, operands);
        }
    }

    /// The records of `first`, then those of `second`.
    #[inline]
    pub fn join(&mut self, first: Chain, second: Chain) -> Chain {
        let (Some(head), Some(middle)) = (first.first, second.first) else {
            return Chain { first: first.first.or(second.first) };
        };
        let mut last = self.table[head].near_last.unwrap_or(head);
        while let Some(next) = self.table[last].next {
            last = next;
        }
        self.table[last].next = Some(middle);
        self.table[head].near_last = self.table[middle].near_last.take().or(Some(middle));
        first
    }

    #[inline]
    pub fn iter(&self, chain: Chain) -> impl Iterator<Item = RecordId> {
        std::iter::successors(chain.first, |&id| self.table[id].next)
    }

    /// `chain` without the records that `keep` rejects, which stop mentioning anything.
    pub fn retain(&mut self, chain: Chain, mut keep: impl FnMut(RecordId) -> bool) -> Chain {
        let mut kept = Chain::default();
        let mut next = chain.first;
        while let Some(id) = next {
            next = self.table[id].next.take();
            self.table[id].near_last = None;
            if keep(id) {
                kept = self.join(kept, Chain { first: Some(id) });
            } else {
                self.set_operands(id, &[]);
            }
        }
        kept
    }

    /// The records that mention the local `value`. The caller must make them stop mentioning it.
    pub fn take_mentions(&mut self, value: Value) -> SmallVec<[RecordId; 2]> {
        let mut found: SmallVec<_> = self.mentions_mut().take(value).collect();
        found.sort_unstable();
        found.dedup();
        found.retain(|id| self.operands[self.table[*id].operands.range()].contains(&value));
        found
    }

    pub fn mentions_mut(&mut self) -> &mut Mentions {
        self.mentions.get_or_insert_with(|| {
            let mut mentions = Box::<Mentions>::default();
            for (id, record) in self.table.iter() {
                mentions.add(id, &self.operands[record.operands.range()]);
            }
            mentions
        })
    }
}

impl Index<RecordId> for Body {
    type Output = Record;

    #[inline]
    fn index(&self, id: RecordId) -> &Record {
        &self.records.table[id]
    }
}

/// Reading records, for printers and back ends.
impl Body {
    /// The records between `inst` and the instruction before it, in order.
    #[inline]
    pub fn records_before(&self, inst: Inst) -> impl Iterator<Item = RecordId> {
        self.records_of(&self[inst])
    }

    /// The same, for an instruction of this body that has been looked up.
    #[inline]
    pub fn records_of(&self, data: &InstData) -> impl Iterator<Item = RecordId> + use<'_> {
        self.records.iter(data.records)
    }

    /// Every record, block by block.
    pub fn records(&self) -> impl Iterator<Item = RecordId> {
        let mut holders = self.all_insts();
        let mut next = None;
        std::iter::from_fn(move || {
            let id = next.or_else(|| holders.find_map(|inst| self[inst].records.first))?;
            next = self[id].next;
            Some(id)
        })
    }

    /// The values that the record's expression reads, and then the address of an `Assign`.
    #[inline]
    pub(crate) fn record_operands(&self, id: RecordId) -> &[Value] {
        &self.records.operands[self[id].operands.range()]
    }

    /// The values that the record's expression reads.
    #[inline]
    pub fn record_values(&self, id: RecordId) -> &[Value] {
        let operands = self.record_operands(id);
        &operands[..operands.len().saturating_sub(usize::from(self[id].kind == RecordKind::Assign))]
    }

    /// The address of an `Assign`.
    pub fn record_address(&self, id: RecordId) -> Option<Value> {
        let operands = self.record_operands(id);
        operands.last().copied().filter(|_| self[id].kind == RecordKind::Assign)
    }

    /// Removes the records that `keep` rejects. The caller accounts for them.
    pub(crate) fn retain_records(&mut self, mut keep: impl FnMut(RecordId) -> bool) {
        for inst in self.insts.values_mut() {
            inst.records = self.records.retain(inst.records, &mut keep);
        }
    }

    /// Adds a record before `next`: after the others that are there, or if `first` before them.
    pub(crate) fn add_record(&mut self, next: Inst, first: bool, record: Record, operands: &[Value]) {
        let new = self.records.create(record, operands);
        let old = self.insts[next].records;
        self.insts[next].records = if first { self.records.join(new, old) } else { self.records.join(old, new) };
    }

    /// For readers: the record operands that they left as [`Value::VACANT`], in the order they were read.
    ///
    /// A record may name a value ahead of its definition. Reserving the instruction then would change its
    /// number, and so the order in which passes meet it: debug info would change the code.
    pub(crate) fn vacant_record_operands(&mut self) -> impl Iterator<Item = &mut Value> {
        self.records.operands.iter_mut().filter(|operand| **operand == Value::VACANT)
    }

    /// For readers: puts a record after all that `block` holds so far.
    #[inline]
    pub(crate) fn append_record(&mut self, block: Block, record: Record, operands: &[Value]) {
        let new = self.records.create(record, operands);
        self.blocks[block].trailing = self.records.join(self.blocks[block].trailing, new);
    }
}

impl Module {
    /// Whether the record says that its variable is unavailable.
    pub fn ends_range(&self, body: &Body, id: RecordId) -> bool {
        let missing = |&value: &Value| self.is_undefined(value) || self.type_of(body, value) == Type::METADATA;
        let values = body.record_values(id);
        values.iter().any(missing) || (values.is_empty() && !body[id].is_list)
    }
}

/// A record lost its value, or was removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loss {
    /// Which record.
    pub origin: RecordOrigin,
    /// The pass that is to blame.
    pub step: &'static str,
    /// Why, in words for the debug report.
    pub reason: &'static str,
}

/// The account of every variable record that came in, and of every loss since.
#[derive(Clone, Default)]
pub struct Ledger {
    /// The pass that is running. It gets the blame for each loss.
    pub step: &'static str,
    /// In the order in which they happened.
    pub losses: Table<LossId, Loss>,
    origins: usize,
}

impl Ledger {
    pub(crate) fn new_origin(&mut self) -> RecordOrigin {
        self.origins += 1;
        RecordOrigin::new(self.origins - 1)
    }

    /// Notes a loss, and blames the pass that is running.
    pub fn log(&mut self, origin: RecordOrigin, reason: &'static str) -> LossId {
        self.losses.push(Loss { origin, step: self.step, reason })
    }
}
