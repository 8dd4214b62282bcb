//! Variable records, as calls of `llvm.dbg.*`. LLVM 19 and later turn those into records of their own.

use smallvec::SmallVec;

use super::code::Locals;
use super::instructions::EXPLICIT_TYPE;
use super::{Era, Writer};
use crate::bitcode::{block, md};
use crate::{Body, Constant, GlobalId, Md, Module, RecordId, RecordKind, Type, Value};

/// What those calls need.
#[derive(Clone, Copy)]
pub(super) struct DebugCalls {
    /// By the kind of record. One without a callee is not written.
    callees: [Option<GlobalId>; RecordKind::ALL.len()],
    /// The second argument of LLVM 3.7's `llvm.dbg.value`.
    pub offset: Option<Value>,
    /// The place of a record that has none: `!{}`.
    pub nowhere: Md,
}

fn declare(module: &mut Module, kind: RecordKind, params: &[Type]) -> GlobalId {
    let signature = module.types.function(Type::VOID, params, false);
    module.declare_function(&format!("llvm.dbg.{}", kind.name()), signature)
}

fn remove_declarations(module: &mut Module) {
    module.retain_globals("", |module, id| !module.strings[module[id].name].starts_with(b"llvm.dbg."));
}

impl DebugCalls {
    pub fn for_dxil(module: &mut Module) -> Self {
        const MD: Type = Type::METADATA;
        remove_declarations(module);
        let mut callees = [Some(declare(module, RecordKind::Value, &[MD, Type::I64, MD, MD])); _];
        callees[RecordKind::Declare as usize] = Some(declare(module, RecordKind::Declare, &[MD; 3]));
        callees[RecordKind::Label as usize] = None;
        Self { callees, offset: Some(module.zero(Type::I64)), nowhere: Md::NULL }
    }

    pub fn modern(module: &mut Module) -> Self {
        remove_declarations(module);
        let mut is_used = [false; RecordKind::ALL.len()];
        for body in module.globals().iter().filter_map(|&id| module.body(id)) {
            body.records.table.iter().for_each(|(_, record)| is_used[record.kind as usize] = true);
        }
        let callee = |position: usize| {
            let (kind, count) = match RecordKind::ALL[position] {
                RecordKind::Value | RecordKind::DeclareValue => (RecordKind::Value, 3),
                RecordKind::Declare => (RecordKind::Declare, 3),
                RecordKind::Assign => (RecordKind::Assign, 6),
                RecordKind::Label => (RecordKind::Label, 1),
            };
            is_used[position].then(|| declare(module, kind, &[Type::METADATA; 6][..count]))
        };
        Self { callees: std::array::from_fn(callee), offset: None, nowhere: module.metadata.tuple(&[]) }
    }

    pub fn writes(&self, kind: RecordKind) -> bool {
        self.callees[kind as usize].is_some()
    }
}

impl Writer<'_> {
    /// Gives ids to the local values that are used as metadata, and to the lists of values.
    pub(super) fn local_metadata(&mut self, body: &Body, locals: &mut Locals) {
        let module = self.module;
        let is_modern = self.era == Era::Modern;
        let mut next = self.ids.metadata.items.len() as u64;
        let described = body.records().flat_map(|id| body.record_operands(id).iter().copied());
        let calls = self.ids.has_metadata_arguments.then(|| body.all_insts()).into_iter().flatten();
        let passed = calls.flat_map(|call| super::numbering::metadata_arguments(module, body, call));
        let mut values = described.chain(passed).peekable();
        if is_modern && values.peek().is_none() && body.records.table.is_empty() {
            return;
        }
        self.stream.enter(block::METADATA);
        values.for_each(|value| {
            if !value.is_const() && locals.described[value].is_none() {
                locals.described[value] = Some(next);
                next += 1;
                self.stream.record(md::VALUE, &[self.ids.types.id(module.type_of(body, value)), locals.ids[value]]);
            }
        });
        let has_lists = is_modern && body.records.table.iter().any(|(_, record)| record.is_list);
        for id in has_lists.then(|| body.records()).into_iter().flatten().filter(|&id| body[id].is_list) {
            let ids: Option<SmallVec<[u64; 4]>> =
                body.record_values(id).iter().map(|&value| self.metadata_id(locals, value)).collect();
            if let Some(ids) = ids {
                self.stream.record(md::ARG_LIST, &ids);
                locals.lists.insert(id, next);
                next += 1;
            }
        }
        self.stream.leave();
    }

    /// The id of a value that is used as metadata. `None` if it names a global that is gone.
    pub(super) fn metadata_id(&self, locals: &Locals, value: Value) -> Option<u64> {
        match (value.as_const(), self.module.constant(value)) {
            (_, Some(Constant::Metadata(md))) => self.ids.metadata.find(md),
            (Some(constant), _) => self.ids.metadata.find(Md::value(constant)),
            (None, _) => locals.described[value],
        }
    }

    pub(super) fn debug_call(&mut self, body: &Body, locals: &mut Locals, calls: DebugCalls, id: RecordId) {
        let record = &body[id];
        let ids = &self.ids;
        let Some(callee) = calls.callees[record.kind as usize].map(|callee| &self.module[callee]) else { return };
        let node = |md: Md| ids.metadata.find(md);
        let place = |value: Option<Value>| value.and_then(|value| self.metadata_id(locals, value));
        let first = match record.is_list && self.era == Era::Modern {
            true => locals.lists.get(&id).copied(),
            false => place(body.record_values(id).first().copied()),
        };
        let mut arguments = SmallVec::<[Option<u64>; 6]>::new();
        if record.kind == RecordKind::Label {
            arguments.push(node(record.variable));
        } else {
            arguments.push(first.or(node(calls.nowhere)));
            let offset = calls.offset.filter(|_| record.kind != RecordKind::Declare);
            if let Some(offset) = offset {
                arguments.push(ids.values.find(offset));
            }
            arguments.push(node(record.variable));
            arguments.push(node(record.expression));
        }
        if let (RecordKind::Assign, Era::Modern, Some(detail)) = (record.kind, self.era, record.detail) {
            let detail = self.module.record_details[detail];
            let address = place(body.record_address(id)).or(node(calls.nowhere));
            arguments.extend([node(detail.assign_id), address, node(detail.address_expression)]);
        }
        if arguments.contains(&None) {
            return;
        }
        self.record.extend([0, EXPLICIT_TYPE, ids.types.id(callee.ty), locals.relative(ids.values.id(callee.address))]);
        arguments.iter().flatten().for_each(|&id| self.record.push(locals.relative(id)));
        self.finish_debug_call();
        locals.instructions += 1;
        self.location(locals, record.location);
    }
}
