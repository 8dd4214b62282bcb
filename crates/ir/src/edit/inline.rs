//! Copies a function's body into the place of a call.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Editor, Operands, Origin};
use crate::metadata::{Attachment, Attachments, Field, Kind, Metadata};
use crate::*;

/// What the callee's values and locations become in one copy.
struct Instance<'a> {
    callee: &'a Body,
    arguments: Operands,
    locals: LocalTable<Option<Value>>,
    /// The call's location. It is distinct, which tells this copy from others on the same line.
    call: Md,
    /// Whether both functions have debug info, so that the callee's can carry over.
    keeps_debug_info: bool,
    nodes: FxHashMap<Md, Md>,
}

impl Editor<'_> {
    /// Replaces a call of another function, which has a body, by a copy of that. The new
    /// instructions are those from the old [`Body::inst_bound`] on.
    ///
    /// A callee with several blocks splits the call's block, so inline from the end of a block back.
    pub fn inline_call(&mut self, call: Inst, function: GlobalId) {
        let callee = self.module[function].body.take().expect("the callee has a body");
        let location = self[call].source.location.some().unwrap_or_else(|| self.line_zero());
        let keeps_debug_info = [self.function, function].iter().all(|&id| !self.module.subprogram(id).is_null());
        let mut copy = Instance {
            callee: &callee,
            arguments: self.copy_arguments(call),
            locals: LocalTable::default(),
            call: if keeps_debug_info { self.module.metadata.duplicate(location, true) } else { location },
            keeps_debug_info,
            nodes: FxHashMap::default(),
        };
        let result = self.copy_body(call, &mut copy);
        self.module[function].body = Some(callee);
        match result {
            Some(result) => self.replace(call, result),
            None => self.erase(call),
        }
    }

    fn copy_body(&mut self, call: Inst, copy: &mut Instance) -> Option<Value> {
        let callee = copy.callee;
        let head = self.block_of(call);
        let is_straight =
            callee.next_block(callee.entry()).is_none() && callee[callee.terminator(callee.entry())].op == Op::Ret;
        let tail = (!is_straight).then(|| self.split_before(call));
        let mut previous = None;
        for block in callee.blocks() {
            let new = previous.map_or(head, |previous| self.add_block(previous));
            copy.locals[block.into()] = Some(new.into());
            previous = Some(new);
            for inst in callee.insts(block).filter(|&inst| callee[inst].op != Op::Ret) {
                copy.locals[inst.into()] = Some(self.body_mut().reserve_inst(callee[inst].ty).into());
            }
        }

        let mut returns: SmallVec<[(Value, Block); 4]> = SmallVec::new();
        let next = is_straight.then_some(call);
        for old_block in callee.blocks() {
            let block = copy.value(old_block.into()).block();
            for old in callee.insts(old_block) {
                self.copy_records(copy, old, block, next);
                let operands: Operands = callee.operands(old).iter().map(|&operand| copy.value(operand)).collect();
                let data = self.copy_data(copy, old);
                if data.op == Op::Ret {
                    returns.extend(operands.first().map(|&value| (value, block)));
                    if let Some(tail) = tail {
                        let body = self.body_mut();
                        let branch = body.create_inst(InstData { op: Op::Br, ..data }, &[tail.into()]);
                        body.append(block, branch);
                    }
                    continue;
                }
                let new = copy.value(old.into()).inst();
                let body = self.body_mut();
                body.define_inst(new, data, &operands);
                // In the entry, a slot is made once however often the code runs.
                if matches!(data.op, Op::Alloca { .. }) && old_block == callee.entry() && operands[0].is_const() {
                    body.link(new, body.entry(), body.first(body.entry()));
                } else {
                    body.link(new, block, next);
                    body.insts[new].records = std::mem::take(body.chain_at(block, next));
                }
            }
        }
        let ty = self[call].ty;
        match returns[..] {
            [] => None,
            [(value, _)] => Some(value),
            _ => Some(self.before(call, Origin::Replaces(call)).phi(ty, &returns).into()),
        }
    }

    fn copy_data(&mut self, copy: &mut Instance, old: Inst) -> InstData {
        let InstData { mut op, ty, flags, name, mut source, attachments, .. } = copy.callee[old];
        let module = &mut *self.module;
        if let Op::Call { site, .. } = &mut op
            && module.call_sites[*site].tail != TailKind::None
        {
            // It may now be given the address of a slot of the function that it is in.
            *site = module.call_sites.intern(CallInfo { tail: TailKind::None, ..module.call_sites[*site] });
        }
        source.location = if copy.keeps_debug_info { copy.location(module, source.location) } else { copy.call };
        InstData { flags, name, source, attachments: copy.attachments(module, attachments), ..InstData::new(op, ty) }
    }

    fn copy_records(&mut self, copy: &mut Instance, old: Inst, block: Block, next: Option<Inst>) {
        let callee = copy.callee;
        let (module, body) = self.parts();
        for id in callee.records_before(old) {
            if !copy.keeps_debug_info {
                module.ledger.log(
                    callee[id].origin,
                    "it was inlined into a function without debug info; compile that one with -g too",
                );
                continue;
            }
            let record = Record { location: copy.location(module, callee[id].location), ..callee[id] };
            let operands = &callee.records.operands[record.operands.range()];
            let operands: Operands = operands.iter().map(|&operand| copy.value(operand)).collect();
            let new = body.records.create(record, &operands);
            let earlier = *body.chain_at(block, next);
            *body.chain_at(block, next) = body.records.join(earlier, new);
        }
    }
}

impl Instance<'_> {
    fn value(&self, old: Value) -> Value {
        old.as_param().map_or_else(|| self.locals[old].unwrap_or(old), |position| self.arguments[position])
    }

    fn location(&mut self, module: &mut Module, old: Md) -> Md {
        inlined_through(&mut module.metadata, old, self.call, &mut self.nodes)
    }

    /// Each copy of a loop gets an identity of its own. Facts about aliasing held for one call only.
    fn attachments(&mut self, module: &mut Module, old: Attachments) -> Attachments {
        let mut new: SmallVec<[Attachment; 4]> = SmallVec::from_slice(&module.metadata.attachments[old]);
        new.retain(|attachment| !matches!(&module.strings[attachment.kind], b"alias.scope" | b"noalias"));
        for attachment in &mut new {
            if module.strings[attachment.kind] == *b"llvm.loop" {
                attachment.node = self.loop_identity(module, attachment.node);
            }
        }
        module.metadata.attachments.intern(&new)
    }

    fn loop_identity(&mut self, module: &mut Module, old: Md) -> Md {
        if let Some(&known) = self.nodes.get(&old) {
            return known;
        }
        let mut elements: SmallVec<[Md; 4]> = SmallVec::new();
        for position in 0..module.metadata.elements(old).len() {
            match module.metadata.element(old, position) {
                element if !module.metadata.is(element, Kind::Location) => elements.push(element),
                location if self.keeps_debug_info => elements.push(self.location(module, location)),
                _ => {}
            }
        }
        let new = module.metadata.add(Kind::Tuple, true, &elements);
        if elements.first() == Some(&old) {
            module.metadata.set_element(new, 0, new);
        }
        *self.nodes.entry(old).or_insert(new)
    }
}

/// `old`, with `call` at the outer end of its chain of calls. `known` has the earlier answers for that call.
pub(super) fn inlined_through(metadata: &mut Metadata, old: Md, call: Md, known: &mut FxHashMap<Md, Md>) -> Md {
    let mut chain: SmallVec<[Md; 4]> = SmallVec::new();
    let mut outer = old;
    while !outer.is_null() && !known.contains_key(&outer) {
        // The entry also ends a walk that goes round in a circle.
        known.insert(outer, call);
        chain.push(outer);
        outer = metadata.get(outer, Field::InlinedAt);
    }
    let start = known.get(&outer).copied().unwrap_or(if old.is_null() { old } else { call });
    chain.into_iter().rfold(start, |call, inner| {
        let [line, column] = [Field::Line, Field::Column].map(|field| metadata.uint(inner, field) as u32);
        let new = metadata.location(line, column, metadata.get(inner, Field::Scope), call);
        metadata.set_distinct(new, metadata.is_distinct(inner));
        known.insert(inner, new);
        new
    })
}
