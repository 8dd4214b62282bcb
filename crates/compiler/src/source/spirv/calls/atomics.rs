//! Atomics, barriers and fences as OpenCL C 1.2 and 2.0 have them.

use spirv::{MemorySemantics as Semantics, Op as Spirv, Scope};
use throughline_ir::{Access, BinaryOp, IntPredicate, Op, Result, Type, Value};

use super::{Argument, Arguments, Callee, Effects};
use crate::source::spirv::binary::{Id, Instruction};
use crate::source::spirv::code::Placement;
use crate::source::spirv::{Reader, Spelling};

/// What follows `atomic_` in OpenCL 1.2, and `atomic_fetch_` in 2.0.
fn update_name(op: Spirv) -> Option<&'static str> {
    use Spirv::*;
    Some(match op {
        AtomicIAdd | AtomicFAddEXT | AtomicIIncrement => "add",
        AtomicISub | AtomicIDecrement => "sub",
        AtomicSMin | AtomicUMin | AtomicFMinEXT => "min",
        AtomicSMax | AtomicUMax | AtomicFMaxEXT => "max",
        AtomicAnd => "and",
        AtomicOr => "or",
        AtomicXor => "xor",
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    /// Applies `work` to a scope or to memory semantics, as a constant if that is one.
    fn translated(&mut self, id: Id, work: impl FnOnce(&mut Self, Value) -> Result<Value>) -> Result<Value> {
        let value = self.value(id)?;
        self.placed(if value.is_const() { Placement::Constant } else { self.code.placement }, |reader| {
            reader.resize(value, Type::I32, false).and_then(|word| work(reader, word))
        })
    }

    /// The answer in the last row whose key `word` is, or else `usual`.
    fn look_up(&mut self, word: Value, rows: &[(u32, u32)], usual: u32) -> Result<Value> {
        let usual = self.module.i32(usual);
        rows.iter().try_fold(usual, |other, &(key, answer)| {
            let [key, answer] = [key, answer].map(|number| self.module.i32(number));
            self.compare(Op::ICmp(IntPredicate::Eq), word, key).and_then(|is_key| self.select(is_key, answer, other))
        })
    }

    fn masked(&mut self, word: Value, shift: u32, mask: u32) -> Result<Value> {
        let [shift, mask] = [shift, mask].map(|number| self.module.i32(number));
        self.binary(BinaryOp::LShr, word, shift).and_then(|shifted| self.binary(BinaryOp::And, shifted, mask))
    }

    fn scope(&mut self, id: Id) -> Result<Argument> {
        let rows = [(Scope::Invocation, 0), (Scope::Workgroup, 1), (Scope::Device, 2), (Scope::Subgroup, 4)];
        let scope =
            self.translated(id, |reader, word| reader.look_up(word, &rows.map(|row| (row.0 as u32, row.1)), 3))?;
        Ok(Argument::named(scope, "memory_scope"))
    }

    fn order(&mut self, id: Id) -> Result<Argument> {
        let rows = [
            (Semantics::empty(), 0),
            (Semantics::ACQUIRE, 2),
            (Semantics::RELEASE, 3),
            (Semantics::ACQUIRE_RELEASE, 4),
        ];
        let order = self.translated(id, |reader, word| {
            reader
                .masked(word, 0, 0x1E)
                .and_then(|order| reader.look_up(order, &rows.map(|row| (row.0.bits(), row.1)), 5))
        })?;
        Ok(Argument::named(order, "memory_order"))
    }

    /// `CLK_*_MEM_FENCE`
    fn fence_flags(&mut self, id: Id) -> Result<Argument> {
        let flags = self.translated(id, |reader, word| {
            let buffers = reader.masked(word, 8, 3)?;
            reader.masked(word, 9, 4).and_then(|images| reader.binary(BinaryOp::Or, buffers, images))
        })?;
        Ok(Argument::new(flags).unsigned())
    }

    pub(super) fn barrier_call(&mut self, instruction: Instruction<'a>) -> Result<Option<Value>> {
        let is_old = self.settings.spelling == Spelling::OpenCl12;
        let (name, arguments): (_, Arguments) = match instruction.op {
            Spirv::MemoryBarrier => {
                let [scope, semantics] = instruction.first()?;
                let all = [self.fence_flags(semantics)?, self.order(semantics)?, self.scope(scope)?];
                if is_old { ("mem_fence", all[..1].into()) } else { ("atomic_work_item_fence", all[..].into()) }
            }
            Spirv::ControlBarrier | Spirv::ControlBarrierArriveINTEL | Spirv::ControlBarrierWaitINTEL => {
                let [waiting, scope, semantics] = instruction.first()?;
                let waiting = self.value(waiting)?;
                let name = match (instruction.op, self.module.as_u64(waiting).and_then(|it| Scope::from_u32(it as u32)))
                {
                    (Spirv::ControlBarrierArriveINTEL, _) => "intel_work_group_barrier_arrive",
                    (Spirv::ControlBarrierWaitINTEL, _) => "intel_work_group_barrier_wait",
                    (_, Some(Scope::Subgroup)) => "sub_group_barrier",
                    (_, Some(Scope::Workgroup)) if is_old => "barrier",
                    (_, Some(Scope::Workgroup)) => "work_group_barrier",
                    _ => return Ok(None),
                };
                let all = [self.fence_flags(semantics)?, self.scope(scope)?];
                (name, all[..if is_old { 1 } else { 2 }].into())
            }
            _ => return Ok(None),
        };
        self.call_builtin(Callee::new(name, Type::VOID, Effects::Convergent), &arguments).map(Some)
    }

    pub(super) fn atomic_call(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        use Spirv::*;
        let op = instruction.op;
        // This checks the number of operands.
        let all = self.operands_in_order(instruction)?;
        let is_exchange = matches!(op, AtomicCompareExchange | AtomicCompareExchangeWeak);
        let mut values: Arguments = all.get(3 + usize::from(is_exchange)..).unwrap_or_default().into();
        let held = match (op, values.first()) {
            (AtomicFlagTestAndSet | AtomicFlagClear, _) => Type::I32,
            (AtomicStore, Some(stored)) => self.type_of(stored.value),
            _ if is_exchange || matches!(op, AtomicLoad | AtomicExchange) || update_name(op).is_some() => ty,
            _ => return Ok(None),
        };
        let is_unsigned = matches!(op, AtomicUMin | AtomicUMax);
        values.iter_mut().for_each(|value| value.is_unsigned = is_unsigned);
        let pointer = Argument { pointee: Some(held), qualifiers: "V", is_unsigned, ..all[0] };
        match self.settings.spelling {
            Spelling::OpenCl12 => self.old_atomic(instruction, pointer, values, held),
            _ => self.new_atomic(instruction, pointer, values, ty),
        }
        .map(Some)
    }

    /// These order nothing, so fences stand around one that must.
    fn old_atomic(
        &mut self,
        instruction: Instruction,
        pointer: Argument,
        mut values: Arguments,
        held: Type,
    ) -> Result<Value> {
        use Spirv::*;
        let op = instruction.op;
        let stem = match op {
            AtomicIIncrement => "inc",
            AtomicIDecrement => "dec",
            AtomicLoad => "add",
            AtomicCompareExchange | AtomicCompareExchangeWeak => "cmpxchg",
            _ => update_name(op).unwrap_or("xchg"),
        };
        match op {
            AtomicLoad | AtomicFlagClear => values.push(Argument::new(self.module.zero(held))),
            AtomicFlagTestAndSet => values.push(self.word(1)),
            _ => values.reverse(),
        }
        values.insert(0, pointer);
        let order = self.order(instruction.get(2)?)?;
        let all_memory = (!self.module.is_zero(order.value)).then(|| [self.word(3).unsigned()]);
        let fence = Callee::new("mem_fence", Type::VOID, Effects::Convergent);
        let name = format!("{}_{stem}", if held == Type::I64 { "atom" } else { "atomic" });
        all_memory.map(|flags| self.call_builtin(fence, &flags)).transpose()?;
        let old = self.call_builtin(Callee::new(&name, held, Effects::Memory), &values)?;
        all_memory.map(|flags| self.call_builtin(fence, &flags)).transpose()?;
        if op == AtomicFlagTestAndSet { self.int_as_truth(old) } else { Ok(old) }
    }

    fn new_atomic(
        &mut self,
        instruction: Instruction,
        pointer: Argument,
        mut values: Arguments,
        ty: Type,
    ) -> Result<Value> {
        use Spirv::*;
        let [_, scope, semantics] = instruction.first()?;
        let pointer = Argument { is_atomic: true, ..self.generic(pointer)? };
        let [order, scope] = [self.order(semantics)?, self.scope(scope)?];
        let stem = match instruction.op {
            AtomicLoad => "load".to_owned(),
            AtomicStore => "store".to_owned(),
            AtomicExchange => "exchange".to_owned(),
            AtomicFlagTestAndSet => "flag_test_and_set".to_owned(),
            AtomicFlagClear => "flag_clear".to_owned(),
            op => match update_name(op) {
                Some(name) => format!("fetch_{name}"),
                None => {
                    // It leaves the old value where the expected one was.
                    let slot = self.spill(values[1].value)?;
                    let expected = self.generic(Argument { pointee: Some(ty), ..Argument::new(slot) })?;
                    let arguments = [pointer, expected, values[0], order, self.order(instruction.get(3)?)?, scope];
                    self.call_builtin(
                        Callee::new("atomic_compare_exchange_strong_explicit", Type::I1, Effects::Memory),
                        &arguments,
                    )?;
                    return self.emit(Op::Load(Access::default()), ty, &[slot]);
                }
            },
        };
        if matches!(instruction.op, AtomicIIncrement | AtomicIDecrement) {
            let zero = self.module.zero(ty);
            values.push(Argument::new(self.like(zero, 1)?));
        }
        values.insert(0, pointer);
        values.extend([order, scope]);
        self.call_builtin(Callee::new(&format!("atomic_{stem}_explicit"), ty, Effects::Memory), &values)
    }
}
