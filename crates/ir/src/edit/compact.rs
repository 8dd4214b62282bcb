//! Closes the gaps that erased code leaves in a body.
//!
//! Promotion erases most of an unoptimised function. Each instruction that is left then has a cache line
//! to itself, and every later pass would pay a miss for it.

use super::{Editor, Operands};
use crate::entity::Run;
use crate::{Block, BlockData, Body, Inst, InstData, LocalTable, Value, ValueKind};

impl Editor<'_> {
    /// If a third of the instructions are erased ones, stores the rest afresh, in order.
    ///
    /// Every instruction, block and record may get a new number, so the caller must hold none.
    pub fn compact(&mut self) {
        let (insts, operands) =
            self.scan().fold((0, 0), |(insts, operands), (_, data)| (insts + 1, operands + data.operands.len as usize));
        if 3 * insts <= 2 * self.inst_bound() {
            *self.body_mut() = self.compacted(insts, operands);
        }
    }
}

impl Body {
    fn compacted(&self, insts: usize, operands: usize) -> Self {
        let mut order = Vec::with_capacity(insts);
        let (mut new, mut numbers) = (Self { params: self.params.clone(), ..Self::default() }, LocalTable::default());
        new.insts.reserve(insts);
        new.operands.reserve(operands);
        new.blocks.reserve(self.block_bound());
        new.records.table.reserve(self.records.table.len());
        for old in self.blocks() {
            let block: Block = new.blocks.push(BlockData { name: self[old].name, ..BlockData::default() });
            new.place_block(block, new.last_block);
            numbers[old.into()] = Some(Value::from(block));
            for inst in self.insts(old) {
                numbers[inst.into()] = Some(Inst::new(order.len()).into());
                order.push((inst, block));
            }
        }
        let renumbered = |&value: &Value| match value.kind() {
            ValueKind::Inst(_) | ValueKind::Block(_) => numbers[value].expect("nothing mentions what is erased"),
            ValueKind::Param(_) | ValueKind::Const(_) => value,
        };

        for (old, block) in order {
            for record in self.records_before(old) {
                let operands: Operands =
                    self.records.operands[self[record].operands.range()].iter().map(renumbered).collect();
                new.append_record(block, self[record], &operands);
            }
            let run = Run { start: new.operands.len() as u32, ..self[old].operands };
            new.operands.extend(self.operands(old).iter().map(renumbered));
            let inst = new.insts.push(InstData { operands: run, ..self[old] });
            new.append(block, inst);
        }
        new
    }
}
