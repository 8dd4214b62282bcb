//! Rewrites the records of a finished DXIL function so that PIX shows true values.
//!
//! PIX gives each scalar of a variable a register, and stores to it just after the instruction that a record
//! names. So a constant would get no store, a copy would show too early, and an expression would be ignored.
//! Each such record gets a *carrier*: an instruction at the record's own place that has the variable's value,
//! and that nothing uses. Only the copy of the module that debuggers read has those.
//!
//! Nor can PIX empty a register. Where a variable may lose its value, a flag beside it says so.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pix_types::{Unit, Views, alias, opaque, scalar, scalar_encoding};
use super::{Builder, Editor, Origin};
use crate::analysis::{Cfg, Dominators};
use crate::entity::SideTable;
use crate::metadata::dwarf::{encoding, op};
use crate::metadata::{Field, Fragment, Kind, split_fragment, without_address_space};
use crate::{BinaryOp, CastOp, Flags, Inst, Md, Op, Record, RecordId, RecordKind, Type, Value, legacy};

/// One of the registers that PIX makes for a variable.
#[derive(Clone, Copy)]
struct Register {
    /// Its bits in the variable as the source has it.
    place: Fragment,
    ty: Type,
    is_signed: bool,
    /// Whether a value has gone to it, and whether it may hold a false one.
    is_set: bool,
    may_be_stale: bool,
}

/// How the records of one variable place it.
#[derive(Default)]
struct Homes {
    has_values: bool,
    unit: Unit,
    /// PIX would mix up two of its slots.
    is_ambiguous: bool,
}

/// A record has set a register of its variable, or has left it stale.
struct Change {
    record: RecordId,
    anchor: Inst,
    register: usize,
    is_stale: bool,
}

impl Editor<'_> {
    /// Makes the debug info one that PIX reads right. This adds instructions, so it is only for the `ILDB` part.
    pub fn describe_for_pix(&mut self) {
        self.leave_ambiguous_slots();
        let mut registers = self.retype_variables();
        let cfg = Cfg::new(self);
        let dominators = Dominators::new(&cfg);
        let mut is_passed = SideTable::<Inst, bool>::default();
        let mut changes = Vec::new();
        for &block in cfg.reverse_postorder() {
            for anchor in self.insts(block).collect::<Vec<_>>() {
                for record in self.records_before(anchor).collect::<Vec<_>>() {
                    let Some(registers) = registers.get_mut(&self[record].variable) else { continue };
                    let is_ready = self
                        .record_values(record)
                        .iter()
                        .filter_map(|value| value.as_inst())
                        .all(|inst| is_passed[inst] && dominators.dominates(self.block_of(inst), block));
                    let is_first_block = block == self.entry();
                    for (register, is_stale) in self.carry(record, anchor, registers, is_ready) {
                        let own = &mut registers[register];
                        // A range that ends before it has started leaves nothing on show.
                        own.may_be_stale |= is_stale && (own.is_set || !is_first_block);
                        own.is_set |= !is_stale || !self.module.ends_range(self, record);
                        changes.push(Change { record, anchor, register, is_stale });
                    }
                }
                is_passed[anchor] = true;
            }
        }
        self.flag_stale_registers(&registers, &changes);
    }

    fn variable_homes(&self) -> Vec<(Md, Homes)> {
        let metadata = &self.module.metadata;
        let mut all = std::collections::BTreeMap::<Md, Homes>::new();
        let mut slots = FxHashMap::default();
        for id in self.records().filter(|&id| self[id].kind != RecordKind::Label) {
            let Record { kind, variable, expression, location, .. } = self[id];
            let homes = all.entry(variable).or_default();
            match self.record_values(id).first().map(|&slot| (slot, self.op_of(slot))) {
                Some((slot, Some(Op::Alloca { ty, .. }))) if kind == RecordKind::Declare => {
                    let unit = self.module.bits_of(self.module.types.member(ty, 0).unwrap_or(ty));
                    // PIX tells inlined copies apart only by the scope of the outermost call.
                    let caller = metadata.get(metadata.outermost_location(location), Field::Scope);
                    let key = (variable, caller, split_fragment(metadata.operations(expression)).1);
                    homes.is_ambiguous |= homes.unit.replace(unit).is_some_and(|other| other != unit);
                    homes.is_ambiguous |= slots.insert(key, slot).is_some_and(|other| other != slot);
                }
                _ => homes.has_values = true,
            }
        }
        all.into_iter().collect()
    }

    /// Describes by its values each variable whose memory PIX would not find.
    fn leave_ambiguous_slots(&mut self) {
        let is_ambiguous = |homes: &Homes| homes.is_ambiguous || (homes.unit.is_some() && homes.has_values);
        let variables: FxHashSet<Md> =
            self.variable_homes().into_iter().filter(|each| is_ambiguous(&each.1)).map(|each| each.0).collect();
        let is_declare =
            |&id: &RecordId| self[id].kind == RecordKind::Declare && variables.contains(&self[id].variable);
        let declares: Vec<RecordId> = self.records().filter(is_declare).collect();
        let touches = self.touches();
        let crowded = self.crowded_slots();
        for &id in &declares {
            if self.record_values(id).iter().any(|slot| crowded.contains(slot)) {
                self.module.ledger.log(self[id].origin, "too many inlined calls share its memory");
            } else if let Some(own) = self.record_values(id).first().and_then(|slot| touches.get(slot)) {
                self.describe_by_touches(id, own);
            }
        }
        self.remove_declares(&declares.into_iter().collect());
    }

    /// Gives each variable a type for PIX. Returns the registers of those that have values and no memory.
    fn retype_variables(&mut self) -> FxHashMap<Md, Vec<Register>> {
        let mut views = Views::default();
        let mut all = FxHashMap::default();
        for (variable, homes) in self.variable_homes() {
            let module = &mut *self.module;
            let old = module.metadata.get(variable, Field::Type);
            let bits = module.metadata.type_bits(old).unwrap_or_default();
            let narrow = scalar_encoding(module, old).filter(|&encoding| encoding != encoding::FLOAT && bits < 32);
            let is_declared = homes.unit.is_some();
            let new = match narrow.filter(|_| bits != 0) {
                // It is in the low bits of its slot, or a carrier extends it.
                Some(encoding) => scalar(module, old, if is_declared { bits } else { 32 }, encoding),
                None => views.of(module, old, homes.unit),
            };
            let leaves = module.metadata.leaves(new, &module.strings);
            // PIX itself declares a register that holds all of a variable, such as a union of words.
            let has_one_register = leaves.as_ref().is_some_and(|all| all.iter().any(|leaf| leaf.place.bits == bits));
            let new = match leaves {
                _ if (is_declared || has_one_register) && !module.metadata.is(new, Kind::BasicType) => {
                    alias(module, new)
                }
                None if !is_declared => opaque(module, old, bits),
                _ => new,
            };
            module.metadata.set(variable, Field::Type, new);
            let mut registers = Vec::<Register>::new();
            for leaf in leaves.filter(|_| !is_declared).unwrap_or_default() {
                let ty = match (module.metadata.type_encoding(leaf.ty), leaf.place.bits) {
                    (encoding::FLOAT, 16) => Type::F16,
                    (encoding::FLOAT, 32) => Type::F32,
                    (encoding::FLOAT, _) => Type::F64,
                    (_, bits) => module.types.int(bits as u32),
                };
                let place = Fragment { bits: leaf.place.bits.min(bits), ..leaf.place };
                let is_signed = module.metadata.is_signed_type(leaf.ty);
                if registers.last().is_none_or(|last| last.place != place) {
                    registers.push(Register { place, ty, is_signed, is_set: false, may_be_stale: false });
                }
            }
            all.insert(variable, registers);
        }
        all
    }

    /// Gives a record its carriers. Returns the registers that it is about, and whether each is left stale.
    fn carry(&mut self, id: RecordId, anchor: Inst, registers: &[Register], is_ready: bool) -> Vec<(usize, bool)> {
        let model = self[id];
        let (words, fragment) = split_fragment(self.module.metadata.operations(model.expression));
        let piece = fragment.unwrap_or(Fragment { offset: 0, bits: u64::MAX });
        let addend = addend(words.strip_prefix(&[op::LLVM_ARG, 0]).unwrap_or(words));
        let has_value =
            is_ready && !self.module.ends_range(self, id) && legacy::obstacle(self.module, self, id).is_none();
        let value = self.record_values(id).first().copied().zip(addend).filter(|_| has_value);
        let mut outcome = Vec::new();
        for (position, &register) in registers.iter().enumerate().filter(|each| each.1.place.overlaps(piece)) {
            let shift = register.place.offset.checked_sub(piece.offset).filter(|_| register.place.end() <= piece.end());
            let carrier = value.zip(shift).and_then(|(value, shift)| self.carrier(anchor, value, shift, register));
            outcome.push((position, carrier.is_none()));
            let Some(carrier) = carrier else { continue };
            let is_whole = register.place.offset == 0
                && self.module.metadata.variable_bits(model.variable) == Some(self.module.bits_of(register.ty));
            let words = [op::LLVM_FRAGMENT, register.place.offset, register.place.bits];
            let expression = self.module.metadata.expression(if is_whole { &[] } else { &words });
            let record = Record { kind: RecordKind::Value, expression, is_list: false, ..model };
            let is_only = register.place == piece || (is_whole && fragment.is_none());
            self.put_record_after((!is_only).then_some(id), id, record, &[carrier]);
        }
        outcome
    }

    /// An instruction just before `anchor` that has the bits of `value + addend` from `shift` on.
    fn carrier(
        &mut self,
        anchor: Inst,
        (mut value, addend): (Value, i64),
        mut shift: u64,
        to: Register,
    ) -> Option<Value> {
        let mut ty = self.type_of(value);
        let is_last = value.as_inst().is_some_and(|inst| self.previous(anchor) == Some(inst));
        let register_bits = self.module.bits_of(to.ty);
        if is_last && (ty, addend, shift, register_bits) == (to.ty, 0, 0, to.place.bits) {
            return Some(value);
        }
        if self.module.types.lanes(ty).is_some() {
            ty = self.module.types.scalar(ty);
            let lane_bits = self.module.bits_of(ty);
            value = self
                .module
                .constant_member(value, shift / lane_bits)
                .filter(|&lane| !self.module.is_undefined(lane))?;
            shift %= lane_bits;
        }
        let bits = u64::from(self.module.types.scalar_bits(ty).filter(|_| !self.module.types.is_pointer(ty))?);
        let is_int = self.module.types.int_bits(ty).is_some();
        let has_all_bits = shift + to.place.bits <= bits || (is_int && shift == 0 && bits == 1);
        (has_all_bits && (is_int || (addend == 0 && bits == register_bits))).then_some(())?;
        let word = self.module.types.int(register_bits as u32);
        let mut build = builder_before_records(self, anchor);
        if is_int {
            if addend != 0 {
                value = build.binary_imm(BinaryOp::Add, value, addend);
            }
            if shift != 0 {
                value = build.binary_imm(BinaryOp::LShr, value, shift);
            }
            value = build.resize(value, word, false);
            if let spare @ 1.. = register_bits - to.place.bits {
                value = build.binary_imm(BinaryOp::Shl, value, spare);
                value = build.binary_imm(if to.is_signed { BinaryOp::AShr } else { BinaryOp::LShr }, value, spare);
            }
        }
        Some(build.inst(Op::Cast(CastOp::Bitcast), to.ty, &[value]).into())
    }

    fn flag_stale_registers(&mut self, registers: &FxHashMap<Md, Vec<Register>>, changes: &[Change]) {
        let mut flags = FxHashMap::default();
        for &Change { record, anchor, register, is_stale } in changes {
            let model = self[record];
            let all = &registers[&model.variable];
            let Register { place, is_set, may_be_stale, .. } = all[register];
            if !(is_set && may_be_stale) {
                continue;
            }
            let variable = *flags.entry((model.variable, register)).or_insert_with(|| {
                let byte = if all.len() == 1 { String::new() } else { format!(" at byte {}", place.offset / 8) };
                let name = self.module.md_string("bool");
                let ty = self.module.basic_debug_type(name, 32, encoding::BOOLEAN);
                let flag = self.module.view_of_variable(model.variable, "", &format!("{byte} is stale"));
                self.module.metadata.set(flag, Field::Type, ty);
                flag
            });
            let mut build = builder_before_records(self, anchor);
            let truth = build.i32(is_stale.into());
            let carrier = build.inst(Op::Cast(CastOp::Bitcast), Type::I32, &[truth]);
            let expression = self.module.metadata.expression(&[]);
            let flag = Record { kind: RecordKind::Value, variable, expression, is_list: false, ..model };
            self.put_record_after(Some(record), record, flag, &[carrier.into()]);
        }
    }
}

/// Builds before the records of `anchor`, as part of the line that has just run.
fn builder_before_records<'e, 'm>(edit: &'e mut Editor<'m>, anchor: Inst) -> Builder<'e, 'm> {
    let origin = edit.previous(anchor).map_or(Origin::Synthetic, Origin::Replaces);
    let source = edit.source_of(origin);
    let block = edit.block_of(anchor);
    Builder { edit, block, next: Some(anchor), passes_records: false, source, flags: Flags::empty() }
}

/// What an expression adds to its value, if that is all that it does.
fn addend(words: &[u64]) -> Option<i64> {
    let mut sum = 0u64;
    let mut operations = without_address_space(words);
    while let Some(operation) = operations.next() {
        sum = match *operation.words {
            [op::STACK_VALUE] => sum,
            [op::PLUS_UCONST, number] => sum.wrapping_add(number),
            [op::CONSTU, number] => match operations.next()?.code() {
                op::PLUS => sum.wrapping_add(number),
                op::MINUS => sum.wrapping_sub(number),
                _ => return None,
            },
            _ => return None,
        };
    }
    Some(sum as i64)
}
