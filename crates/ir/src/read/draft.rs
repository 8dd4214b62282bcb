//! Builds bodies for a reader that lives in another crate. It checks nothing: the verifier does that afterwards.

use rustc_hash::FxHashMap;

use crate::entity::Run;
use crate::{
    Block, Body, GlobalId, Inst, InstData, Md, Module, Op, Param, Record, RecordKind, Source, Str, Type, Value,
};

/// One function's code while it is being read. It keeps its memory from one function to the next.
#[derive(Default)]
pub struct Draft {
    body: Body,
    last_of_prologue: Option<Inst>,
    /// What each stand-in has turned out to be.
    resolved: FxHashMap<Value, Value>,
}

impl std::ops::Deref for Draft {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl Draft {
    /// Adds the next parameter.
    pub fn add_param(&mut self, ty: Type, name: Str) -> Value {
        self.body.params.push(Param { ty, name });
        Value::param(self.body.params.len() - 1)
    }

    /// A block that can be jumped to, and that must be placed before the end.
    pub fn add_block(&mut self, name: Str) -> Block {
        let block = self.body.create_block();
        self.body.blocks[block].name = name;
        block
    }

    /// Puts a block after all that have been placed.
    pub fn place(&mut self, block: Block) {
        self.body.place_block(block, self.body.last_block);
    }

    /// Adds an instruction at the end of `block`.
    #[inline]
    pub fn append(&mut self, block: Block, op: Op, ty: Type, operands: &[Value], source: Source) -> Inst {
        let run = Run { start: self.body.operands.len() as u32, len: operands.len() as u32 };
        // They are too few for a call of `memcpy` to pay.
        operands.iter().for_each(|&operand| self.body.operands.push(operand));
        self.body.append_new(block, InstData { source, operands: run, ..InstData::new(op, ty) })
    }

    /// Adds an instruction at the start of the first block, after those that were added so before.
    pub fn add_to_prologue(&mut self, op: Op, ty: Type, operands: &[Value], source: Source) -> Inst {
        let entry = self.body.entry();
        let next = self.last_of_prologue.map_or(self.body.first(entry), |last| self.body.next(last));
        let inst = self.body.create_inst(InstData { source, ..InstData::new(op, ty) }, operands);
        self.body.link(inst, entry, next);
        *self.last_of_prologue.insert(inst)
    }

    /// For setting an instruction's name, flags and attachments.
    pub fn data_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.body.insts[inst]
    }

    /// For a phi, whose edges are known only at the end.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        self.body.set_operands(inst, operands);
    }

    /// Stands in for a value that is used ahead of its definition. It must be [resolved](Self::resolve).
    pub fn stand_in(&mut self, ty: Type) -> Value {
        self.body.reserve_inst(ty).into()
    }

    /// Says what a stand-in is. `value` must not be one itself.
    pub fn resolve(&mut self, stand_in: Value, value: Value) {
        self.resolved.insert(stand_in, value);
    }

    /// Adds a variable record after all that `block` holds so far. `nodes` are its variable, expression and location.
    pub fn append_record(
        &mut self,
        module: &mut Module,
        block: Block,
        kind: RecordKind,
        nodes: [Md; 3],
        value: Value,
        is_list: bool,
    ) {
        let record = Record::new(&mut module.ledger, kind, nodes[0], nodes[1], nodes[2]);
        self.body.append_record(block, Record { is_list, ..record }, &[value]);
    }

    /// Makes this the body of `function`, and starts afresh.
    pub fn finish(&mut self, module: &mut Module, function: GlobalId) {
        if !self.resolved.is_empty() {
            for operand in self.body.operands.iter_mut().chain(&mut self.body.records.operands) {
                *operand = self.resolved.get(operand).copied().unwrap_or(*operand);
            }
            self.resolved = FxHashMap::default();
        }
        self.last_of_prologue = None;
        module.finish_body(function, &mut self.body);
    }
}
