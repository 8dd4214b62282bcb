//! Stores a body afresh, in the order of its code.
//!
//! Promotion erases most of an unoptimised function, and expansions are stored far from where they run.
//! In a large body, every later pass would then pay a cache miss for each instruction.

use super::{Editor, Operands};
use crate::entity::Run;
use crate::{Block, BlockData, Body, Inst, InstData, LocalTable, Value, ValueKind};

impl Editor<'_> {
    /// Every instruction, block and record may get a new number, so the caller must hold none.
    pub fn compact(&mut self) {
        *self.body_mut() = self.compacted();
    }

    /// Does [`Self::compact`] if a third of the instructions are erased ones.
    pub fn compact_if_sparse(&mut self) {
        if 3 * self.scan().count() <= 2 * self.inst_bound() {
            self.compact();
        }
    }
}

impl Body {
    fn compacted(&self) -> Self {
        let (insts, operands) =
            self.scan().fold((0, 0), |(insts, operands), (_, data)| (insts + 1, operands + data.operands.len as usize));
        let mut order = Vec::with_capacity(insts);
        let mut new = Self { params: self.params.clone(), ..Self::default() };
        let mut numbers = LocalTable::default();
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
