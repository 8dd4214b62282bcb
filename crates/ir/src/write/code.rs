//! The body of a function: its ids, locations, names and attachments.

use rustc_hash::FxHashMap;

use super::instructions::Encoder;
use super::{Era, Writer};
use crate::bitcode::{block, code, md, symbol};
use crate::metadata::Attachments;
use crate::{Body, GlobalId, LocalTable, Md, Op, RecordId, Result, Type, Value};

/// The ids within one function. It keeps its memory from one function to the next.
#[derive(Default)]
pub(super) struct Locals {
    /// Of values, and of blocks.
    pub ids: LocalTable<u64>,
    pub next_value: u64,
    /// The metadata ids of local values, and of the records' lists of values. They follow those of the module.
    pub described: LocalTable<Option<u64>>,
    pub lists: FxHashMap<RecordId, u64>,
    /// How many have been written, with the calls that stand for records.
    pub instructions: u64,
    attached: Vec<(u64, Attachments)>,
    last_location: (Md, [u64; 4]),
}

impl Locals {
    /// Operands count back from the id of the next value.
    #[inline]
    pub fn relative(&self, id: u64) -> u64 {
        (self.next_value.wrapping_sub(id) as u32).into()
    }

    fn start(&mut self, body: &Body, first: u64) {
        self.described.clear();
        self.lists = FxHashMap::default();
        self.attached.clear();
        self.next_value = first + body.params.len() as u64;
        self.instructions = 0;
        self.last_location = Default::default();
        let results = body.all_insts().filter(|&inst| body[inst].ty != Type::VOID).map(Value::from);
        let values = (0..body.params.len()).map(Value::param).chain(results).zip(first..);
        values.chain(body.blocks().map(Value::from).zip(0..)).for_each(|(value, id)| self.ids[value] = id);
    }
}

impl Writer<'_> {
    pub(super) fn function(&mut self, function: GlobalId, body: &Body, locals: &mut Locals) -> Result<()> {
        locals.start(body, self.ids.values.items.len() as u64);
        self.stream.enter(block::FUNCTION);
        self.stream.record(code::BLOCK_COUNT, &[body.blocks().count() as u64]);
        if self.debug_calls.is_some() {
            self.local_metadata(body, locals);
        }
        for block in body.blocks() {
            // A call cannot stand before a phi, and none of these values can be seen there.
            let mut waiting = body.first(block);
            for inst in body.insts(block) {
                if let Some(calls) = self.debug_calls.filter(|_| body[inst].op != Op::Phi) {
                    let holders = std::iter::successors(waiting, |&held| body.next(held).filter(|_| held != inst));
                    for record in holders.flat_map(|holder| body.records_before(holder)) {
                        self.debug_call(body, locals, calls, record);
                    }
                    waiting = body.next(inst);
                }
                let code = Encoder { writer: self, body, locals }.instruction(inst);
                self.finish_record(code.map_err(|error| error.at(self.module, function, body[inst].source))?);
                if !body[inst].attachments.is_empty() {
                    locals.attached.push((locals.instructions, body[inst].attachments));
                }
                locals.instructions += 1;
                locals.next_value += u64::from(body[inst].ty != Type::VOID);
                self.location(locals, body[inst].source.location);
            }
        }
        if self.era == Era::Modern {
            self.local_names(body, locals);
            self.local_attachments(self.module[function].attachments, locals);
        }
        self.stream.leave();
        Ok(())
    }

    #[inline]
    pub(super) fn location(&mut self, locals: &mut Locals, location: Md) {
        if self.debug_calls.is_some() && !location.is_null() {
            let (last, last_fields) = locals.last_location;
            let fields = if location == last { last_fields } else { self.location_fields(location) };
            locals.last_location = (location, fields);
            match fields == last_fields {
                true => self.stream.record(code::SAME_LOCATION, &[]),
                false => self.stream.record(code::LOCATION, &fields),
            }
        }
    }

    fn local_names(&mut self, body: &Body, locals: &Locals) {
        let params = body.params.iter().enumerate().map(|(at, param)| (symbol::VALUE, Value::param(at), param.name));
        let results = body.scan().filter(|(_, data)| data.ty != Type::VOID);
        let results = results.map(|(inst, data)| (symbol::VALUE, inst.into(), data.name));
        let blocks = body.blocks().map(|block| (symbol::BLOCK, block.into(), body[block].name));
        self.stream.enter(block::SYMBOLS);
        for (code, value, name) in params.chain(results).chain(blocks).filter(|named| !named.2.is_empty()) {
            self.stream.record_with_text(code, &[locals.ids[value]], &self.module.strings[name]);
        }
        self.stream.leave();
    }

    fn local_attachments(&mut self, own: Attachments, locals: &Locals) {
        self.stream.enter(block::ATTACHMENTS);
        self.attachments(md::ATTACHMENT, None, own);
        locals.attached.iter().for_each(|&(inst, attached)| self.attachments(md::ATTACHMENT, Some(inst), attached));
        self.stream.leave();
    }
}
