//! The integers that stand for pointers, in memory and after `ptrtoint`.
//!
//! An address is the made-up base of its root plus the offset. The bases lie far enough apart that sums,
//! differences and comparisons come out as they would in flat memory. Null has the base 0.

use smallvec::SmallVec;
use throughline_ir::edit::{Builder, Editor};
use throughline_ir::{BinaryOp, CastOp, Constant, Error, IntPredicate, Module, Op, Result, Type, Value};

use super::pointers::Pointer;
use super::variables::variable_type;
use super::{Lowering, Place};

/// Marks the high word of a made-up 64-bit address. No device has addresses with this bit and without the next.
const TAG: u32 = 1 << 30;
/// Roots are four high words apart, so that an offset can borrow from that word without hiding the root.
const ROOT_SHIFT: u32 = 2;

/// With 32 bits, variables lie below this and buffers share all the rest.
const FIRST_BUFFER: u32 = 1 << 28;
/// The room on each side of a variable, which is also its alignment.
const MARGIN: u32 = 1 << 16;
/// More than any device has of shared memory.
const LARGEST_LOCAL_ARGUMENT: u64 = 1 << 18;

/// The bases that 32-bit addresses have been given so far. Only what needs one gets one.
#[derive(Default)]
pub(super) struct NarrowBases {
    by_root: rustc_hash::FxHashMap<u32, u32>,
    variable_bytes: u32,
    buffers: u32,
}

impl Lowering<'_> {
    /// How far before its root a pointer may be. Offsets are 32 bits, and the rest of them lie after it.
    pub(super) fn reach_back(&self, pointer: Value) -> u32 {
        // `inbounds` allows none, but loops that count down often stop just before their array.
        if self.roots.may_stray(pointer) { 1 << 30 } else { MARGIN }
    }

    /// The high word of the 64-bit address of `value`, whose low word is the offset.
    pub(super) fn high_word(&self, build: &mut Builder, value: Value, pointer: Pointer) -> Value {
        let spread = build.binary_imm(BinaryOp::Shl, pointer.root, ROOT_SHIFT);
        let tagged = build.binary_imm(BinaryOp::Or, spread, TAG);
        let is_null = build.icmp_imm(IntPredicate::Eq, pointer.root, 0);
        let base = build.select(is_null, spread, tagged);
        let is_before = build.icmp_imm(IntPredicate::Uge, pointer.offset, self.reach_back(value).wrapping_neg());
        let borrow = build.zext(is_before, Type::I32);
        build.sub(base, borrow)
    }

    /// The integer for `value`, which has these parts.
    pub(super) fn encode(&mut self, build: &mut Builder, value: Value, pointer: Pointer) -> Result<Value> {
        let ty = build.type_of(value);
        if build.module().bits_of(ty) == 64 {
            let high = self.high_word(build, value, pointer);
            let [high, low] = [high, pointer.offset].map(|word| build.zext(word, Type::I64));
            let high = build.binary_imm(BinaryOp::Shl, high, 32);
            return Ok(build.or(low, high));
        }
        let mut base = build.i32(0);
        for number in self.places_of(build.edit, value) {
            let own = self.narrow_base(build.edit, number).map_err(|error| build.locate(error))?;
            let own = build.i32(own);
            let is_this = build.icmp_imm(IntPredicate::Eq, pointer.root, number);
            base = build.select(is_this, own, base);
        }
        Ok(build.add(pointer.offset, base))
    }

    /// The parts of `value`, whose address is an integer or a pair of words.
    pub(super) fn decode(&mut self, build: &mut Builder, value: Value, address: Value) -> Result<Pointer> {
        let zero = build.i32(0);
        let ty = build.type_of(value);
        if build.module().bits_of(ty) != 64 {
            return self.decode_narrow(build, value, address);
        }
        let pair = build.types().vector(Type::I32, 2);
        let halves = build.bitcast(address, pair);
        let low = build.member(halves, 0);
        let high = build.member(halves, 1);
        if !build.types().is_pointer(ty) {
            return Ok(Pointer { index: low, ..Pointer::at(high, zero, zero) });
        }
        let repaid = build.binary_imm(BinaryOp::Add, high, 1 << (ROOT_SHIFT - 1));
        // A number must come out as no root at all, and null as root 0.
        let untagged = match self.is_flat(build.edit, value) {
            true => build.binary_imm(BinaryOp::Xor, repaid, TAG),
            false => build.binary_imm(BinaryOp::And, repaid, !TAG),
        };
        Ok(Pointer::at(build.binary_imm(BinaryOp::LShr, untagged, ROOT_SHIFT), low, zero))
    }

    fn decode_narrow(&mut self, build: &mut Builder, value: Value, address: Value) -> Result<Pointer> {
        let mut bases = SmallVec::<[(u32, u32); 4]>::new();
        for number in self.places_of(build.edit, value) {
            bases.push((self.narrow_base(build.edit, number).map_err(|error| build.locate(error))?, number));
        }
        bases.sort_unstable();
        // A buffer may be of any size, so the next one's base may lie inside it.
        if bases.iter().filter(|&&(base, _)| base >= FIRST_BUFFER).count() > 1 {
            return Err(build.unsupported("a 32-bit pointer in memory or in an integer may point into several buffers"));
        }
        let zero = build.i32(0);
        let mut root = zero;
        let mut start = zero;
        for (position, &(base, number)) in bases.iter().enumerate() {
            let lowest = if position == 0 { 1 } else { base - MARGIN };
            let is_this = build.icmp_imm(IntPredicate::Uge, address, lowest);
            let [base, number] = [base, number].map(|word| build.i32(word));
            root = build.select(is_this, number, root);
            start = build.select(is_this, base, start);
        }
        Ok(Pointer::at(root, build.sub(address, start), zero))
    }

    fn narrow_base(&mut self, edit: &Editor, number: u32) -> Result<u32> {
        let bases = &mut self.narrow_bases;
        if let Some(&base) = bases.by_root.get(&number) {
            return Ok(base);
        }
        let base = match self.places[number as usize] {
            Place::Null => 0,
            Place::Resource(_) => {
                // One more may be bound for the module's variables.
                let count = self.interface.entries[self.entry].resources.len() as u32 + 1;
                let room = FIRST_BUFFER.wrapping_neg() / count / MARGIN * MARGIN;
                bases.buffers += 1;
                FIRST_BUFFER.wrapping_add(room.wrapping_mul(bases.buffers - 1))
            }
            Place::Variable(variable) => {
                let size = match edit.module.size_of(variable_type(edit, variable)) {
                    0 => LARGEST_LOCAL_ARGUMENT,
                    size => size,
                };
                let base = bases.variable_bytes + 2 * MARGIN;
                let end = u64::from(base).saturating_add(size);
                if end > u64::from(FIRST_BUFFER - 4 * MARGIN) {
                    return Err(Error::limit("more variables have their address taken than 32 bits can keep apart"));
                }
                bases.variable_bytes = (end as u32).next_multiple_of(MARGIN);
                base
            }
        };
        Ok(*bases.by_root.entry(number).or_insert(base))
    }

    /// The integer for an address in a variable's first value, if it is a number or a variable plus a number.
    pub(super) fn constant_address(&mut self, edit: &Editor, constant: Value) -> Option<u64> {
        let (base, offset) = origin_of(edit.module, constant);
        if let Some(number) = edit.module.as_u64(base) {
            return Some(number.wrapping_add_signed(offset));
        }
        let (number, start) = self.locate(edit, base)?;
        let base = match edit.module.bits_of(edit.type_of(constant)) {
            _ if number == 0 => 0,
            64 => u64::from(number << ROOT_SHIFT | TAG) << 32,
            _ => self.narrow_base(edit, number).ok()?.into(),
        };
        Some((base + u64::from(start)).wrapping_add_signed(offset))
    }
}

/// What a constant address is made from by casts and offsets, and how far past that it is.
pub(super) fn origin_of(module: &Module, mut constant: Value) -> (Value, i64) {
    let mut offset = 0i64;
    loop {
        let (base, more) = module.constant_base(constant);
        offset = offset.wrapping_add(more);
        match module.constant(base) {
            Some(Constant::Expr { op: Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr), operands, .. }) => {
                constant = module.value_lists[operands][0];
            }
            _ => return (base, offset),
        }
    }
}
