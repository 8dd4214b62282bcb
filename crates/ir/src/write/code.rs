//! The body of a function.

use super::numbering::Numbered;
use super::{Writer, no_form};
use crate::bitcode::{BINARY_OPS, block, code, encode_signed, md};
use crate::{
    Access, BinaryOp, Body, CastOp, Flags, GlobalId, Inst, LocalTable, Md, Module, Op, RecordId, RecordKind, Result,
    TailKind, Type, Value,
};

/// Says that a call states its function's type.
const EXPLICIT_TYPE: u64 = 1 << 15;
const WHOLE_SYSTEM: u64 = 1;

/// What the calls that stand for variable records need.
#[derive(Clone, Copy)]
pub(super) struct DebugCalls {
    value: GlobalId,
    declare: GlobalId,
    /// The second argument of `llvm.dbg.value`.
    pub offset: Value,
}

impl DebugCalls {
    pub fn declare(module: &mut Module) -> Self {
        const MD: Type = Type::METADATA;
        module.retain_globals("", |module, id| !module.strings[module[id].name].starts_with(b"llvm.dbg."));
        let mut declare = |name: &str, params: &[Type]| {
            let signature = module.types.function(Type::VOID, params, false);
            module.declare_function(name, signature)
        };
        let value = declare("llvm.dbg.value", &[MD, Type::I64, MD, MD]);
        let declare = declare("llvm.dbg.declare", &[MD; 3]);
        Self { value, declare, offset: module.zero(Type::I64) }
    }
}

/// The ids within one function.
struct Locals<'a> {
    body: &'a Body,
    /// Of values, and of blocks.
    ids: LocalTable<u64>,
    next_value: u64,
    /// The local values that records describe. Their metadata ids follow those of the module.
    described: Numbered<Value>,
    last_location: [u64; 4],
}

impl Writer<'_> {
    pub(super) fn function(&mut self, function: GlobalId, body: &Body) -> Result<()> {
        let first = self.ids.values.items.len() as u64;
        let next_value = first + body.params.len() as u64;
        let mut locals = Locals {
            body,
            ids: LocalTable::default(),
            next_value,
            described: Numbered::default(),
            last_location: [0; 4],
        };
        let results = body.all_insts().filter(|&inst| body[inst].ty != Type::VOID).map(Value::from);
        let values = (0..body.params.len()).map(Value::param).chain(results).zip(first..);
        values.chain(body.blocks().map(Value::from).zip(0..)).for_each(|(value, id)| locals.ids[value] = id);

        self.stream.enter(block::FUNCTION);
        self.stream.record(code::BLOCK_COUNT, &[body.blocks().count() as u64]);
        if self.debug_calls.is_some() {
            self.stream.enter(block::METADATA);
            for &value in body.records().flat_map(|record| body.record_values(record)) {
                if !value.is_const() && locals.described.add(value) {
                    self.stream.record(md::VALUE, &[self.type_id(&locals, value), locals.ids[value]]);
                }
            }
            self.stream.leave();
        }
        for inst in body.all_insts() {
            // A call cannot stand before a phi, and none of these values can be seen there.
            if let Some(calls) = self.debug_calls.filter(|_| body[inst].op != Op::Phi) {
                let phis = std::iter::successors(body.previous(inst), |&phi| body.previous(phi));
                let phis: Vec<Inst> = phis.take_while(|&phi| body[phi].op == Op::Phi).collect();
                for record in phis.into_iter().rev().chain([inst]).flat_map(|inst| body.records_before(inst)) {
                    self.debug_call(&mut locals, calls, record);
                }
            }
            let code =
                self.instruction(&locals, inst).map_err(|error| error.at(self.module, function, body[inst].source))?;
            self.finish_record(code);
            locals.next_value += u64::from(body[inst].ty != Type::VOID);
            self.location(&mut locals, body[inst].source.location);
        }
        self.stream.leave();
        Ok(())
    }

    fn location(&mut self, locals: &mut Locals, location: Md) {
        if self.debug_calls.is_some() && !location.is_null() {
            let fields = self.location_fields(location);
            match std::mem::replace(&mut locals.last_location, fields) == fields {
                true => self.stream.record(code::SAME_LOCATION, &[]),
                false => self.stream.record(code::LOCATION, &fields),
            }
        }
    }

    fn debug_call(&mut self, locals: &mut Locals, calls: DebugCalls, id: RecordId) {
        let record = &locals.body[id];
        let ids = &self.ids;
        let place = locals.body.record_values(id).first().and_then(|&value| match value.as_const() {
            Some(constant) => ids.metadata.find(Md::value(constant)),
            None => Some(ids.metadata.items.len() as u64 + locals.described.id(value)),
        });
        let [Some(place), Some(variable), Some(expression)] =
            [place, ids.metadata.find(record.variable), ids.metadata.find(record.expression)]
        else {
            return;
        };
        let callee = &self.module[if record.kind == RecordKind::Declare { calls.declare } else { calls.value }];
        let offset = (record.kind != RecordKind::Declare).then(|| ids.values.id(calls.offset));
        let operands = [ids.values.id(callee.address), place].into_iter().chain(offset).chain([variable, expression]);
        self.record.extend([0, EXPLICIT_TYPE, ids.types.id(callee.ty)]);
        self.record.extend(operands.map(|id| relative(locals, id)));
        self.finish_record(code::CALL);
        self.location(locals, record.location);
    }

    fn type_id(&self, locals: &Locals, value: Value) -> u64 {
        self.ids.types.id(self.module.type_of(locals.body, value))
    }

    fn absolute(&self, locals: &Locals, value: Value) -> u64 {
        if value.is_const() { self.ids.values.id(value) } else { locals.ids[value] }
    }

    /// Operands whose types the reader knows.
    fn values(&mut self, locals: &Locals, values: &[Value]) {
        for &value in values {
            self.record.push(relative(locals, self.absolute(locals, value)));
        }
    }

    /// Operands that are each followed by their type, if they are defined further on.
    fn typed_values(&mut self, locals: &Locals, values: &[Value]) {
        for &value in values {
            self.values(locals, &[value]);
            if self.absolute(locals, value) >= locals.next_value {
                self.record.push(self.type_id(locals, value));
            }
        }
    }

    /// The first `typed` operands as [`Self::typed_values`], the others as [`Self::values`], and then `rest`.
    fn fields(&mut self, locals: &Locals, operands: &[Value], typed: usize, rest: &[u64]) {
        self.typed_values(locals, &operands[..typed]);
        self.values(locals, &operands[typed..]);
        self.record.extend(rest);
    }

    fn instruction(&mut self, locals: &Locals, inst: Inst) -> Result<u32> {
        let module = self.module;
        let data = &locals.body[inst];
        let operands = locals.body.operands(inst);
        let ty = self.ids.types.id(data.ty);
        let all = operands.len();
        let plain = |access: Access| [access.align.encoded().into(), access.volatile.into()];
        let atomic = |access: Access| [access.volatile.into(), access.ordering as u64, WHOLE_SYSTEM];
        let mut write = |code: u32, operands: &[Value], typed: usize, rest: &[u64]| {
            self.fields(locals, operands, typed, rest);
            code
        };
        let code = match (data.op, operands) {
            (Op::Binary(op), _) => {
                let number = BINARY_OPS.iter().position(|&(int, float)| int == op || float == Some(op));
                write(code::BINARY, operands, 1, &[number.expect("each operation has a number") as u64])
            }
            (Op::Cast(op), _) if op != CastOp::PtrToAddr => write(code::CAST, operands, 1, &[ty, op as u64]),
            (Op::ICmp(predicate), _) => write(code::COMPARE, operands, 1, &[predicate as u64 + 32]),
            (Op::FCmp(predicate), _) => write(code::COMPARE, operands, 1, &[predicate as u64]),
            (Op::Select, &[condition, a, b]) => {
                write(code::SELECT, &[a, b], 1, &[]);
                write(code::SELECT, &[condition], 1, &[])
            }
            (Op::Load(access), _) if !access.is_atomic() => {
                write(code::LOAD, operands, 1, &[ty]);
                write(code::LOAD, &[], 0, &plain(access))
            }
            (Op::Store(access), &[value, pointer]) if !access.is_atomic() => {
                write(code::STORE, &[pointer, value], 2, &plain(access))
            }
            (Op::AtomicRmw(op, access), _) if op.is_basic() => {
                write(code::OLD_RMW, operands, 1, &[op as u64]);
                write(code::OLD_RMW, &[], 0, &atomic(access))
            }
            (Op::CmpXchg { access, failure, weak }, _) => {
                write(code::CMPXCHG, operands, 2, &atomic(access));
                write(code::CMPXCHG, &[], 0, &[failure as u64, weak.into()])
            }
            (Op::ExtractValue(path), _) => {
                write(code::EXTRACT_VALUE, operands, 1, &[]);
                self.record.extend(module.paths[path].iter().map(|&index| u64::from(index)));
                code::EXTRACT_VALUE
            }
            (Op::Ret, _) => write(code::RET, operands, all, &[]),
            (Op::Unreachable, _) => code::UNREACHABLE,
            (Op::Br | Op::CondBr, _) => {
                let (condition, targets) = operands.split_at(all / 2);
                for &target in targets {
                    write(code::BR, &[], 0, &[locals.ids[target]]);
                }
                write(code::BR, condition, 0, &[])
            }
            _ => return self.instruction_with_leading_fields(locals, inst),
        };
        self.record.extend(optional_flags(data.op, data.flags));
        Ok(code)
    }

    fn instruction_with_leading_fields(&mut self, locals: &Locals, inst: Inst) -> Result<u32> {
        let data = &locals.body[inst];
        let operands = locals.body.operands(inst);
        Ok(match (data.op, operands) {
            (Op::Call { site, bundled: 0 }, _) => {
                let info = self.module.call_sites[site];
                let markers =
                    EXPLICIT_TYPE | u64::from(info.convention.0) << 1 | u64::from(info.tail == TailKind::Tail);
                let attributes = self.ids.attribute_lists.optional_id(info.attributes);
                self.record.extend([attributes, markers, self.ids.types.id(info.signature)]);
                let (fixed, variable) = operands.split_at(1 + self.module.types.params(info.signature).len());
                self.fields(locals, fixed, 1, &[]);
                self.typed_values(locals, variable);
                code::CALL
            }
            (Op::Gep(source), _) => {
                self.record.extend([data.flags.contains(Flags::INBOUNDS).into(), self.ids.types.id(source)]);
                self.typed_values(locals, operands);
                code::GEP
            }
            (Op::Alloca { ty, align }, &[count]) => {
                const STATES_TYPE: u64 = 64;
                let count = [self.type_id(locals, count), self.absolute(locals, count)];
                self.record.extend([
                    self.ids.types.id(ty),
                    count[0],
                    count[1],
                    u64::from(align.encoded()) | STATES_TYPE,
                ]);
                code::ALLOCA
            }
            (Op::Phi, _) => {
                self.record.push(self.ids.types.id(data.ty));
                for (value, source) in locals.body.incoming(inst) {
                    let distance = locals.next_value as i64 - self.absolute(locals, value) as i64;
                    self.record.extend([encode_signed(distance), locals.ids[source.into()]]);
                }
                code::PHI
            }
            (Op::Switch, &[selector, ref rest @ ..]) => {
                self.record.push(self.type_id(locals, selector));
                self.values(locals, &[selector]);
                rest.iter().for_each(|&operand| self.record.push(self.absolute(locals, operand)));
                code::SWITCH
            }
            (op, _) => return Err(no_form(op.name())),
        })
    }
}

/// Operands count back from the id of the next value.
fn relative(locals: &Locals, id: u64) -> u64 {
    (locals.next_value.wrapping_sub(id) as u32).into()
}

fn optional_flags(op: Op, flags: Flags) -> Option<u64> {
    use BinaryOp::*;
    let meanings: &[Flags] = match op {
        Op::Binary(Add | Sub | Mul | Shl) => &[Flags::NUW, Flags::NSW],
        Op::Binary(UDiv | SDiv | LShr | AShr) => &[Flags::EXACT],
        Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::FCmp(_) => {
            &[Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP]
        }
        _ => &[],
    };
    let bits = meanings.iter().zip(0..).map(|(&flag, position)| u64::from(flags.contains(flag)) << position).sum();
    (bits != 0).then_some(bits)
}
