//! Finds the facts of a function's values, by letting them flow until nothing changes.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::fact::{Fact, Offsets, Traits};
use super::objects::{Extent, Object};
use super::{Roots, World};
use crate::analysis::{Cfg, GepStep};
use crate::{BinaryOp, Body, CastOp, Constant, Flags, Inst, LocalTable, Module, Op, Value, limits};

/// A mask below this leaves too little of an address to make one from.
const LEAST_ADDRESS_MASK: u64 = 1 << 24;

/// No memory lies below this address.
const LEAST_ADDRESS: u64 = 1 << 12;

pub(super) struct Solver<'a> {
    module: &'a Module,
    body: &'a Body,
    world: &'a World<'a>,
    roots: Roots,
    /// Under `None` is all the memory that others can write, since any two parts of it may be the same.
    objects: FxHashMap<Option<Value>, Object>,
    readings: FxHashSet<(Inst, Option<Value>)>,
    stale: Vec<Option<Value>>,
    waiting: VecDeque<Inst>,
    is_waiting: LocalTable<bool>,
    /// Whether any pointer is loaded or made from a number. If none is, numbers and memory do not matter.
    follows_numbers: bool,
    /// Whether all roots have arrived, so that a value without any can be taken for a number.
    has_all_roots: bool,
    current: Option<Inst>,
}

pub(super) fn solve(module: &Module, body: &Body, world: &World) -> Roots {
    let order: Vec<Inst> = Cfg::new(body).reverse_postorder().iter().flat_map(|&block| body.insts(block)).collect();
    let revives = |&inst: &Inst| {
        module.is_reference(body[inst].ty)
            && (body[inst].op.access().is_some() || body[inst].op == Op::Cast(CastOp::IntToPtr))
    };
    let mut solver = Solver {
        module,
        body,
        world,
        roots: Roots::default(),
        objects: FxHashMap::default(),
        readings: FxHashSet::default(),
        stale: Vec::new(),
        waiting: VecDeque::new(),
        is_waiting: LocalTable::default(),
        follows_numbers: order.iter().any(revives),
        has_all_roots: false,
        current: None,
    };
    for (position, param) in body.params.iter().enumerate() {
        let value = Value::param(position);
        solver.roots.locals[value] =
            if module.is_reference(param.ty) { solver.root(value) } else { Fact::only(Traits::NUMBER) };
    }
    for &operand in order.iter().flat_map(|&inst| body.operands(inst)) {
        if operand.as_const().is_some_and(|constant| module.is_reference(module.constants[constant].ty)) {
            solver.fact(operand);
        }
    }
    solver.settle(&order);
    if solver.follows_numbers {
        solver.has_all_roots = true;
        solver.settle(&order);
    }
    solver.roots
}

/// Whether each member of a constant is zero or undefined.
fn is_blank(module: &Module, constant: Value) -> bool {
    let is_empty = |&value: &Value| module.is_zero(value) || module.is_undefined(value);
    match module.constant(constant) {
        Some(Constant::Aggregate(members)) => module.value_lists[members].iter().all(is_empty),
        _ => is_empty(&constant),
    }
}

impl Solver<'_> {
    fn wake(&mut self, inst: Inst) {
        let matters = self.follows_numbers || self.module.is_reference(self.body[inst].ty);
        if matters && !std::mem::replace(&mut self.is_waiting[inst.into()], true) {
            self.waiting.push_back(inst);
        }
    }

    fn settle(&mut self, order: &[Inst]) {
        order.iter().for_each(|&inst| self.wake(inst));
        while self.roots.overflow.is_none() {
            // Readers wait until the stores have come to rest, so that many stores cost each of them one look.
            let Some(inst) = self.waiting.pop_front() else {
                if self.stale.is_empty() {
                    return;
                }
                for key in std::mem::take(&mut self.stale) {
                    let object = self.object(key);
                    object.is_stale = false;
                    object.readers.clone().into_iter().for_each(|reader| self.wake(reader));
                }
                continue;
            };
            self.is_waiting[inst.into()] = false;
            self.current = Some(inst);
            let old = self.roots.locals[inst.into()];
            let found = self.evaluate(inst);
            let mut new = self.join([old, found]);
            if self.has_all_roots && new.roots.is_empty() {
                new = new.recast(Traits::BLURRED, Traits::NUMBER);
            }
            if new != old {
                self.roots.locals[inst.into()] = new;
                let body = self.body;
                body.uses(inst).for_each(|used| self.wake(used.user));
            }
        }
    }

    fn root(&mut self, value: Value) -> Fact {
        Fact { roots: self.roots.sets.intern(&[value]), ..Fact::default() }
    }

    fn join(&mut self, facts: impl IntoIterator<Item = Fact>) -> Fact {
        let mut joined = Fact::default();
        let mut more = SmallVec::<[Value; 8]>::new();
        for fact in facts {
            joined.traits |= fact.traits;
            if joined.roots.is_empty() {
                joined = Fact { traits: joined.traits, ..fact };
            } else if !fact.roots.is_empty() {
                joined.offsets = joined.offsets.join(fact.offsets);
                if fact.roots != joined.roots {
                    more.extend_from_slice(&self.roots.sets[fact.roots]);
                }
            }
        }
        if !more.is_empty() {
            more.extend_from_slice(&self.roots.sets[joined.roots]);
            more.sort_unstable();
            more.dedup();
            if more.len() > limits::ROOTS {
                self.roots.overflow = self.roots.overflow.or(self.current);
                more.truncate(limits::ROOTS);
            }
            joined.roots = self.roots.sets.intern(&more);
        }
        joined
    }

    fn join_values(&mut self, values: &[Value]) -> Fact {
        let facts: SmallVec<[Fact; 4]> =
            values.iter().filter(|value| value.as_block().is_none()).map(|&value| self.fact(value)).collect();
        self.join(facts)
    }

    fn fact(&mut self, value: Value) -> Fact {
        let module = self.module;
        let Some(constant) = value.as_const() else { return self.roots.locals[value] };
        let simple = match module.constants[constant].kind {
            Constant::Undef | Constant::Poison => Some(Fact::default()),
            Constant::Global(_) | Constant::Expr { .. } | Constant::Aggregate(_) => None,
            _ => Some(Fact::only(if module.is_zero(value) { Traits::ZERO } else { Traits::NUMBER })),
        };
        if let Some(known) = simple.or_else(|| self.roots.constants.get(&value).copied()) {
            return known;
        }
        let (base, offset) = module.constant_base(value);
        let fact = match module.constant(base) {
            Some(Constant::Global(_)) => Fact { offsets: Offsets::exactly(offset), ..self.root(base) },
            Some(Constant::Zero) => Fact::only(if offset == 0 { Traits::ZERO } else { Traits::NUMBER }),
            _ => self.arithmetic(module.constant_operands(constant)),
        };
        self.roots.constants.insert(value, fact);
        fact
    }

    /// A result that may be made of any address among `operands`. It is a number only if all of them are.
    fn arithmetic(&mut self, operands: &[Value]) -> Fact {
        let mut is_number = true;
        let mut might_be_number = true;
        let mut facts = SmallVec::<[Fact; 4]>::new();
        for &operand in operands {
            let fact = self.fact(operand);
            let is_bare = self.has_all_roots && fact.roots.is_empty();
            is_number &= fact.traits.contains(Traits::NUMBER) || is_bare;
            might_be_number &= fact.traits.intersects(Traits::NUMBER | Traits::BLURRED | Traits::MARK) || is_bare;
            facts.push(fact);
        }
        let roots = self.join(facts).roots;
        let mut traits = Traits::empty();
        traits.set(Traits::NUMBER, is_number);
        traits.set(Traits::BLURRED, might_be_number && !is_number);
        if roots.is_empty() {
            Fact::only(traits)
        } else {
            Fact { roots, offsets: Offsets::ANY, traits: traits | Traits::STRAYS }
        }
    }

    fn evaluate(&mut self, inst: Inst) -> Fact {
        let module = self.module;
        let body = self.body;
        let operands = body.arguments(inst);
        let is_reference = |value: Value| module.is_reference(module.type_of(body, value));
        match body[inst].op {
            Op::Phi | Op::Freeze | Op::ExtractValue(_) => self.join_values(operands),
            Op::Select => self.join_values(&operands[1..]),
            Op::Cast(CastOp::IntToPtr)
                if module.as_u64(operands[0]).is_some_and(|mark| (1..LEAST_ADDRESS).contains(&mark)) =>
            {
                Fact::only(Traits::MARK)
            }
            Op::Cast(
                CastOp::Bitcast | CastOp::AddrSpaceCast | CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr,
            ) => self.fact(operands[0]),
            Op::ExtractElement => self.fact(operands[0]),
            // The number may be in another lane than the address.
            Op::InsertElement | Op::ShuffleVector | Op::InsertValue(_) => {
                self.join_values(&operands[..2]).recast(Traits::NUMBER, Traits::BLURRED)
            }
            Op::Gep(source) => {
                let mut fact = self.fact(operands[0]);
                if !fact.roots.is_empty() {
                    fact.offsets =
                        module.gep_steps(source, &operands[1..]).fold(fact.offsets, |offsets, step| match step {
                            GepStep::Bytes(bytes) => offsets.plus(bytes),
                            GepStep::Scaled { index, stride } => {
                                offsets.plus_any_multiple(stride.saturating_mul(self.known_factor(index)))
                            }
                        });
                }
                fact.traits.set(
                    Traits::STRAYS,
                    fact.traits.contains(Traits::STRAYS) || !body[inst].flags.contains(Flags::INBOUNDS),
                );
                fact
            }
            Op::Load(_) => self.load(inst, operands[0], inst.into()),
            Op::Store(_) => self.store(operands[1], operands[0]),
            Op::AtomicRmw(..) | Op::CmpXchg { .. } => {
                let value = operands[operands.len() - 1];
                self.store(operands[0], value);
                let old = self.load(inst, operands[0], value);
                if old.roots.is_empty() { old } else { Fact { offsets: Offsets::ANY, ..old } }
            }
            _ if is_reference(inst.into()) && (self.world.is_step)(inst) => {
                Fact { offsets: Offsets::ANY, ..self.fact(operands[0]) }
            }
            _ if is_reference(inst.into()) => self.root(inst.into()),
            op if op.is_terminator() => Fact::default(),
            Op::ICmp(_) | Op::FCmp(_) => Fact::only(Traits::NUMBER),
            _ if operands.iter().any(|&operand| is_reference(operand)) => Fact::only(Traits::NUMBER),
            op => {
                let mut fact = self.arithmetic(operands);
                // A distance, or the low bits of an address, is a number too.
                let is_measure = match op {
                    Op::Binary(BinaryOp::Sub) => {
                        !self.fact(operands[1]).roots.is_empty() && self.is_whole_address(operands[1])
                    }
                    Op::Binary(BinaryOp::And) => {
                        module.as_u64(operands[1]).is_some_and(|mask| mask < LEAST_ADDRESS_MASK)
                    }
                    Op::Binary(BinaryOp::URem | BinaryOp::SRem) => true,
                    _ => false,
                };
                fact.traits.set(Traits::NUMBER, is_measure || fact.traits.contains(Traits::NUMBER));
                fact
            }
        }
    }

    fn is_whole_address(&mut self, value: Value) -> bool {
        !self.fact(value).traits.contains(Traits::NUMBER)
    }

    /// A number that an index is a multiple of. Optimisers scale indexes themselves, and then step in bytes.
    fn known_factor(&self, index: Value) -> u64 {
        let constant = |inst: Inst| self.module.as_u64(self.body.operand(inst, 1));
        let factor = index.as_inst().and_then(|inst| match self.body[inst].op {
            Op::Binary(BinaryOp::Shl) => 1u64.checked_shl(constant(inst)?.try_into().ok()?),
            Op::Binary(BinaryOp::Mul) if self.body[inst].flags.contains(Flags::NSW) => constant(inst),
            _ => None,
        });
        factor.filter(|factor| (1..1 << 16).contains(factor)).unwrap_or(1)
    }

    /// The objects that an access may touch, and where.
    fn touched(&mut self, address: Value, value: Value) -> SmallVec<[(Option<Value>, Extent); 4]> {
        let fact = self.fact(address);
        let extent =
            Extent { offsets: fact.offsets, size: self.module.store_size(self.module.type_of(self.body, value)) };
        let own = self.roots.sets[fact.roots].iter().filter(|&&root| !(self.world.is_foreign)(root));
        let mut touched: SmallVec<[_; 4]> = own.map(|&root| (Some(root), extent)).collect();
        if touched.len() < self.roots.sets[fact.roots].len() || fact.traits.contains(Traits::NUMBER) {
            touched.push((None, Extent::ANYWHERE));
        }
        touched
    }

    fn load(&mut self, inst: Inst, address: Value, value: Value) -> Fact {
        let mut found = SmallVec::<[Fact; 4]>::new();
        if !self.follows_numbers {
            return Fact::default();
        }
        for (key, extent) in self.touched(address, value) {
            if self.readings.insert((inst, key)) {
                self.object(key).readers.push(inst);
            }
            let object = self.object(key);
            found.push(match object.known.get(&extent) {
                Some(&known) => known,
                None => {
                    let contents: SmallVec<[Fact; 4]> = object.contents(extent).collect();
                    let fact = self.join(contents);
                    *self.object(key).known.entry(extent).or_insert(fact)
                }
            });
        }
        self.join(found)
    }

    fn store(&mut self, address: Value, value: Value) -> Fact {
        let ty = self.module.type_of(self.body, value);
        let is_pointer = self.module.is_reference(ty);
        let fact = self.fact(value);
        for (key, extent) in self.touched(address, value) {
            // Distances and hashes of addresses are written to buffers all the time, and never come back as pointers.
            if key.is_some() || is_pointer || !fact.traits.contains(Traits::NUMBER) {
                self.write(key, extent, if is_pointer { fact } else { fact.recast(Traits::NUMBER, Traits::DATA) });
            }
        }
        Fact::default()
    }

    fn write(&mut self, key: Option<Value>, extent: Extent, fact: Fact) {
        let old = *self.object(key).cell(extent);
        let new = self.join([old, fact]);
        let object = self.object(key);
        if new != old {
            *object.cell(extent) = new;
            if !object.known.is_empty() {
                object.known = FxHashMap::default();
            }
            if !std::mem::replace(&mut object.is_stale, true) {
                self.stale.push(key);
            }
        }
    }

    /// The object of a root, which starts with what its initializer holds.
    fn object(&mut self, key: Option<Value>) -> &mut Object {
        if let std::collections::hash_map::Entry::Vacant(new) = self.objects.entry(key) {
            new.insert(Object::default());
            match key.map(|root| self.module.as_global(root).and_then(|global| self.module[global].initializer)) {
                None => self.write(key, Extent::ANYWHERE, Fact::only(Traits::NUMBER)),
                Some(Some(initializer)) => {
                    // Rust copies each `None` from such a constant.
                    let rest = if is_blank(self.module, initializer) { Traits::ZERO } else { Traits::BLURRED };
                    self.write(key, Extent::ANYWHERE, Fact::only(rest));
                    for (offset, address) in self.module.addresses_in(initializer) {
                        let size = self.module.store_size(self.module.type_of(self.body, address));
                        let fact = self.fact(address);
                        self.write(key, Extent { offsets: Offsets::exactly(offset as i64), size }, fact);
                    }
                }
                Some(None) => {}
            }
        }
        self.objects.entry(key).or_default()
    }
}
