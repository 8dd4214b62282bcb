//! Removes branches, and the blocks that only pass control on.

use smallvec::SmallVec;

use super::{Editor, Operands, Origin};
use crate::metadata::{Field, split_fragment};
use crate::{Block, Inst, Op, Record, RecordId, RecordKind, Use};

/// How far to look for a record that makes another needless. Missing one only adds a record.
const LOOKAHEAD: usize = 32;

impl Editor<'_> {
    /// Makes `block` branch to `target` alone, which must be one of its successors.
    pub fn branch_only_to(&mut self, block: Block, target: Block) {
        let mut entries = self.phi_entries(block);
        entries.sort_unstable_by_key(|entry| (entry.user, std::cmp::Reverse(entry.position)));
        for (index, entry) in entries.iter().enumerate() {
            let repeats = entries.get(index + 1).is_some_and(|other| other.user == entry.user);
            if repeats || self.block_of(entry.user) != target {
                self.remove_incoming(entry.user, entry.position / 2);
            }
        }
        let branch = self.terminator(block);
        let attachments = self.module.with_attachment(self[branch].attachments, "prof", crate::Md::NULL);
        self.set_attachments(branch, attachments);
        self.set_op(branch, Op::Br);
        self.set_operands(branch, &[target.into()]);
    }

    /// Erases a block that holds only a branch to `target`, and sends its predecessors there.
    /// If `target` has phis, none of them may be its predecessor already.
    pub fn bypass_block(&mut self, block: Block, target: Block) {
        let edges: SmallVec<[Use; 4]> = self.uses(block).filter(|used| self[used.user].op.is_terminator()).collect();
        for entry in self.phi_entries(block) {
            let value = self.operand(entry.user, entry.position - 1);
            edges.iter().for_each(|edge| self.add_incoming(entry.user, value, self.block_of(edge.user)));
        }
        edges.iter().for_each(|edge| self.set_operand(edge.user, edge.position, target));
        self.erase_passage(
            block,
            target,
            "the branch that set its value had no code left; compile without optimisation",
        );
    }

    /// Turns the conditional branch of `head` into selects. Each of its two targets is `join`, or a
    /// block that only `head` reaches, that only goes to `join`, and whose code can always run.
    pub fn branch_to_select(&mut self, head: Block, join: Block) {
        let branch = self.terminator(head);
        let condition = self.operand(branch, 0);
        let arms = [1, 2].map(|side| self.operand(branch, side).block());
        for arm in arms.into_iter().filter(|&arm| arm != join) {
            while let Some(inst) = self.first(arm).filter(|&inst| !self[inst].op.is_terminator()) {
                self.move_before(inst, branch);
            }
        }
        for phi in self.phis(join).collect::<SmallVec<[Inst; 4]>>() {
            let first_is_true = self.operand(phi, 1).block() == if arms[0] == join { head } else { arms[0] };
            let [if_true, if_false] = (if first_is_true { [0, 2] } else { [2, 0] }).map(|at| self.operand(phi, at));
            let selected = self.before(branch, Origin::Replaces(branch)).select(condition, if_true, if_false);
            self.replace(phi, selected);
        }
        self.branch_only_to(head, join);
        for arm in arms.into_iter().filter(|&arm| arm != join) {
            self.erase_passage(
                arm,
                join,
                "the branch that set its value became a select; compile without optimisation",
            );
        }
    }

    /// Erases a block that is down to its branch. What its records said holds on only some of the
    /// ways into `target`, so there they end their ranges, unless `target` gives a value itself.
    fn erase_passage(&mut self, block: Block, target: Block, reason: &'static str) {
        let branch = self.terminator(block);
        let start = self.first_after_phis(target).expect("a block has a terminator");
        let records: SmallVec<[RecordId; 8]> = self.records_before(branch).collect();
        for &id in records.iter().rev() {
            let record = self[id];
            let mut operands = self.copy_record_operands(id);
            if matches!(record.kind, RecordKind::Declare | RecordKind::DeclareValue) {
                self.body_mut().add_record(start, true, record, &operands);
            } else {
                let loss = record.loss.or_else(|| Some(self.module.ledger.log(record.origin, reason)));
                if record.kind != RecordKind::Label && !self.is_set_at(start, record) {
                    operands = operands.iter().map(|&operand| self.poison_like(operand)).collect::<Operands>();
                    self.body_mut().add_record(start, true, Record { loss, ..record }, &operands);
                }
            }
        }
        let body = self.body_mut();
        body.insts[branch].records = body.records.retain(body.insts[branch].records, |_| false);
        self.erase_block(block, reason);
    }

    /// Whether a record just before `inst` describes the same part of the same variable.
    fn is_set_at(&self, inst: Inst, record: Record) -> bool {
        let metadata = &self.module.metadata;
        let subject = |record: Record| {
            let fragment = split_fragment(metadata.operations(record.expression)).1;
            (record.variable, metadata.get(record.location, Field::InlinedAt), fragment)
        };
        self.records_before(inst).take(LOOKAHEAD).any(|other| subject(self[other]) == subject(record))
    }

    pub(super) fn poison_like(&mut self, value: crate::Value) -> crate::Value {
        let ty = self.type_of(value);
        if ty == crate::Type::METADATA { value } else { self.module.poison(ty) }
    }
}
