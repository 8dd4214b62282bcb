//! Runs the constructors of a module's variables at compile time, so that what they compute is a first value.
//!
//! A shader has no other way to run them. It is all or nothing: if one does what cannot be known here, all stay.

use smallvec::SmallVec;
use throughline_ir::analysis::GepStep;
use throughline_ir::edit::Origin;
use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::*;

use crate::passes::{dce, evaluate};
use crate::source::{Phase, is_kernel, space};

const MOST_STEPS: u64 = 1 << 18;
const MOST_BYTES: u64 = 1 << 20;
const DEEPEST_CALLS: usize = 64;

pub(super) fn run(module: &mut Module) -> Result<()> {
    let constructors = Phase::Start.functions(module)?;
    let Some(first_values) = Interpreter::new(module).first_values(&constructors) else { return Ok(()) };
    for (variable, first) in first_values {
        module[variable].initializer = Some(first);
    }
    let list = module.find_global(Phase::Start.list_name());
    dce::retain(module, "", |id| Some(id) != list);
    // A host may still launch one, as Clang's manual tells it to.
    for kernel in constructors {
        if is_kernel(module, kernel) {
            module.remove_body(kernel, "its function ran at compile time");
            module.define_function(kernel).at_entry(Origin::Synthetic).ret(None);
        }
    }
    Ok(())
}

/// A variable or a slot.
struct Object {
    variable: Option<GlobalId>,
    bytes: Vec<u8>,
    is_written: bool,
    /// Addresses are made up, so they must never be read as numbers or be left in a variable.
    holds_address: bool,
}

/// Every value is a constant. A pointer is an `i64`: its object's number from 1, and below that 32 bits of offset.
struct Interpreter<'m> {
    module: &'m mut Module,
    objects: Vec<Object>,
    addresses: SideTable<GlobalId, Option<u64>>,
    steps: u64,
    bytes: u64,
}

impl<'m> Interpreter<'m> {
    fn new(module: &'m mut Module) -> Self {
        Self { module, objects: Vec::new(), addresses: SideTable::default(), steps: 0, bytes: 0 }
    }

    fn first_values(mut self, constructors: &[GlobalId]) -> Option<Vec<(GlobalId, Value)>> {
        (self.module.layout.pointer_bits(space::GLOBAL) == 64 && !self.module.layout.big_endian).then_some(())?;
        for &constructor in constructors {
            self.call(constructor, &[], 0)?;
        }
        let written = self.objects.iter().filter(|object| object.is_written).filter_map(|object| object.variable);
        let written: Vec<GlobalId> = written.collect();
        let first_value =
            |variable: GlobalId| Some((variable, self.read(self.addresses[variable]?, self.module[variable].ty)?));
        written.into_iter().map(first_value).collect()
    }

    fn spend(&mut self, steps: u64) -> Option<()> {
        self.steps = self.steps.saturating_add(steps);
        (self.steps <= MOST_STEPS).then_some(())
    }

    fn allocate(&mut self, variable: Option<GlobalId>, size: u64) -> Option<u64> {
        self.bytes = self.bytes.checked_add(size).filter(|&bytes| bytes <= MOST_BYTES)?;
        self.objects.push(Object { variable, bytes: vec![0; size as usize], is_written: false, holds_address: false });
        Some((self.objects.len() as u64) << 32)
    }

    fn address_of(&mut self, variable: GlobalId) -> Option<u64> {
        let Global { ty, space, initializer, externally_initialized, .. } = self.module[variable];
        if self.addresses[variable].is_none() {
            let is_known = !externally_initialized && (self.module[variable].is_constant || space::is_global(space));
            let first = initializer.filter(|&first| is_known && self.module.addresses_in(first).is_empty())?;
            let address = self.allocate(Some(variable), self.module.size_of(ty))?;
            self.write(address, ty, first)?;
            self.objects.last_mut()?.is_written = false;
            self.addresses[variable] = Some(address);
        }
        self.addresses[variable]
    }

    fn locate(&mut self, address: u64, size: u64) -> Option<(&mut Object, std::ops::Range<usize>)> {
        let object = self.objects.get_mut((address >> 32).checked_sub(1)? as usize)?;
        let start = address as u32 as usize;
        let end = start.checked_add(size.try_into().ok()?).filter(|&end| end <= object.bytes.len())?;
        Some((object, start..end))
    }

    /// How many members a type has, if each lies in bytes of its own.
    fn members(&mut self, ty: Type) -> Option<Option<u64>> {
        let count = self.module.types.member_count(ty);
        let has_odd_lanes =
            self.module.types.lanes(ty).is_some() && self.module.types.scalar_bits(ty).is_none_or(|bits| bits % 8 != 0);
        self.spend(count.unwrap_or(1) / 16).filter(|()| !has_odd_lanes).map(|()| count)
    }

    fn read(&mut self, address: u64, ty: Type) -> Option<Value> {
        if let Some(count) = self.members(ty)? {
            let member = |index: u64| {
                self.read(address + self.module.member_offset(ty, index), self.module.types.member(ty, index)?)
            };
            let members: Vec<Value> = (0..count).map(member).collect::<Option<_>>()?;
            return Some(self.module.aggregate(ty, &members));
        }
        let is_pointer = self.module.types.is_pointer(ty);
        let size = Some(self.module.store_size(ty))
            .filter(|&size| size <= 16 && (is_pointer || self.module.types.scalar_bits(ty).is_some()))?;
        let (object, range) = self.locate(address, size)?;
        let bits = object.bytes[range].iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        match (is_pointer, object.holds_address) {
            (true, _) if bits == 0 => Some(self.module.zero(ty)),
            (true, true) => Some(self.module.from_bits(Type::I64, bits)),
            (false, false) => Some(self.module.from_bits(ty, bits)),
            _ => None,
        }
    }

    fn write(&mut self, address: u64, ty: Type, value: Value) -> Option<()> {
        let is_blank = self.module.is_zero(value) || self.module.is_undefined(value);
        if let Some(count) = self.members(ty)?.filter(|_| !is_blank) {
            return (0..count).try_for_each(|index| {
                let member = self.module.constant_member(value, index)?;
                self.write(address + self.module.member_offset(ty, index), self.module.types.member(ty, index)?, member)
            });
        }
        let bits = if is_blank { 0 } else { self.module.as_bits(value)? };
        let is_address = self.module.types.is_pointer(ty) && bits != 0;
        let (object, range) = self.locate(address, self.module.store_size(ty))?;
        let bytes = bits.to_le_bytes().into_iter().chain(std::iter::repeat(0));
        object.bytes[range].iter_mut().zip(bytes).for_each(|(byte, new)| *byte = new);
        object.is_written = true;
        object.holds_address |= is_address;
        (!is_address || object.variable.is_none()).then_some(())
    }

    fn constant(&mut self, value: Value) -> Option<Value> {
        let (base, offset) = self.module.constant_base(value);
        match self.module.constant(base)? {
            Constant::Global(variable) if self.module[variable].is_variable() => {
                let address = self.address_of(variable)?;
                Some(self.module.int(Type::I64, address.wrapping_add_signed(offset)))
            }
            _ => Some(value).filter(|_| self.module.addresses_in(value).is_empty()),
        }
    }

    fn address(&self, pointer: Value) -> Option<u64> {
        if self.module.is_zero(pointer) { Some(0) } else { self.module.as_u64(pointer) }
    }

    /// Gives anything if the function has no result.
    fn call(&mut self, function: GlobalId, arguments: &[Value], depth: usize) -> Option<Value> {
        let copies = (0..arguments.len())
            .any(|at| self.module.has_attribute(self.module[function].attributes, Slot::Param(at), "byval"));
        self.spend(self.module.body(function)?.inst_bound() as u64 / 8)
            .filter(|()| depth < DEEPEST_CALLS && !copies)?;
        let body = &self.module.body(function)?.clone();
        let mut values = SideTable::<Inst, Option<Value>>::default();
        let mut block = body.entry();
        let mut previous = None;
        loop {
            let given =
                |interpreter: &mut Self, values: &SideTable<Inst, Option<Value>>, value: Value| match value.kind() {
                    ValueKind::Inst(inst) => values[inst],
                    ValueKind::Param(position) => arguments.get(position).copied(),
                    ValueKind::Const(_) => interpreter.constant(value),
                    ValueKind::Block(_) => Some(value),
                };
            let arriving = |phi: Inst| {
                Some((phi, given(self, &values, body.incoming(phi).find(|edge| Some(edge.1) == previous)?.0)?))
            };
            for (phi, value) in body.phis(block).map(arriving).collect::<Option<Vec<_>>>()? {
                values[phi] = Some(value);
            }
            previous = Some(block);
            for inst in body.insts(block).filter(|&inst| body[inst].op != Op::Phi) {
                self.spend(body.operands(inst).len().max(1) as u64)?;
                let operands = body.arguments(inst).iter().map(|&operand| given(self, &values, operand));
                let operands: SmallVec<[Value; 4]> = operands.collect::<Option<_>>()?;
                match body[inst].op {
                    Op::Ret => return Some(operands.first().copied().unwrap_or(self.module.i32(0))),
                    Op::Br => block = operands[0].block(),
                    Op::CondBr => block = operands[2 - self.module.as_u64(operands[0])? as usize].block(),
                    Op::Switch => {
                        self.module.as_bits(operands[0])?;
                        block = body
                            .cases(inst)
                            .find(|case| case.0 == operands[0])
                            .map_or(operands[1].block(), |case| case.1);
                    }
                    _ => values[inst] = Some(self.step(body, inst, &operands, depth)?),
                }
            }
        }
    }

    fn step(&mut self, body: &Body, inst: Inst, operands: &[Value], depth: usize) -> Option<Value> {
        let InstData { op, ty, .. } = body[inst];
        let type_at =
            |interpreter: &Self, position: usize| interpreter.module.type_of(body, body.operand(inst, position));
        let address = match op {
            Op::Alloca { ty, .. } => {
                self.allocate(None, self.module.size_of(ty).checked_mul(self.module.as_u64(operands[0])?)?)?
            }
            Op::Gep(source) if self.module.types.is_pointer(ty) => {
                let step = |address: u64, step: GepStep| {
                    if let GepStep::Bytes(bytes) = step { Some(address.wrapping_add_signed(bytes)) } else { None }
                };
                self.module.gep_steps(source, &operands[1..]).try_fold(self.address(operands[0])?, step)?
            }
            Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast) if self.module.types.is_pointer(ty) => {
                self.address(operands[0])?
            }
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr) => return None,
            Op::ICmp(predicate) if self.module.types.is_pointer(type_at(self, 0)) => {
                let holds =
                    predicate.evaluate(self.address(operands[0])?.into(), self.address(operands[1])?.into(), 64);
                return Some(self.module.bool(holds));
            }
            Op::Load(access) if access.is_simple() => return self.read(self.address(operands[0])?, ty),
            Op::Store(access) if access.is_simple() => {
                return self.write(self.address(operands[1])?, type_at(self, 0), operands[0]).map(|()| operands[0]);
            }
            Op::Call { .. } => return self.call_any(self.module.callee(body, inst)?, ty, operands, depth),
            Op::Freeze => return Some(operands[0]).filter(|&value| self.module.as_bits(value).is_some()),
            Op::InsertElement if self.module.types.space(ty).is_some() => return None,
            _ => {
                return self
                    .module
                    .fold(op, ty, operands)
                    .or_else(|| evaluate::constant(self.module, op, ty, operands));
            }
        };
        Some(self.module.int(Type::I64, address))
    }

    fn call_any(&mut self, callee: GlobalId, ty: Type, arguments: &[Value], depth: usize) -> Option<Value> {
        let intrinsic = match Intrinsic::of(self.module, callee) {
            None => return self.call(callee, arguments, depth + 1),
            Some(hint) if hint.is_hint() => return Some(self.module.i32(0)),
            Some(intrinsic @ (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)) => intrinsic,
            Some(other) => return evaluate::intrinsic(self.module, other, ty, arguments),
        };
        let &[target, source, size, ..] = arguments else { return None };
        let size = self.module.as_u64(size).filter(|&size| size <= MOST_BYTES)?;
        self.spend(size / 16)?;
        let bytes = if intrinsic == Intrinsic::Memset {
            vec![self.module.as_u64(source)? as u8; size as usize]
        } else {
            let (object, range) = self.locate(self.address(source)?, size).filter(|found| !found.0.holds_address)?;
            object.bytes[range].to_vec()
        };
        let (object, range) = self.locate(self.address(target)?, size)?;
        object.bytes[range].copy_from_slice(&bytes);
        object.is_written = true;
        Some(target)
    }
}
