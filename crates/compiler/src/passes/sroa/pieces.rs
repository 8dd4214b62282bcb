//! Does the accesses to a slot on the smaller slots that take its place.

use std::ops::Range;

use smallvec::SmallVec;
use throughline_ir::edit::Builder;
use throughline_ir::intrinsic::MemoryCall;
use throughline_ir::*;

use super::partition::{Span, overlapping};

/// The slots that take the place of one.
pub(super) struct Pieces {
    pub parts: Vec<Span>,
    pub slots: Vec<Value>,
}

impl Pieces {
    /// The part that holds the byte at `offset`, and its slot.
    fn at(&self, offset: u64) -> (Span, Value) {
        let index = self.parts.partition_point(|part| part.end <= offset);
        (self.parts[index], self.slots[index])
    }

    pub fn read(&self, build: &mut Builder, offset: u64, ty: Type) -> Value {
        if build.module().padding_bytes(ty).is_some() {
            return build.module().undef(ty);
        }
        if let Some(count) = build.edit.module.types.member_count(ty).filter(|_| build.types().is_aggregate(ty)) {
            let read_member = |index| {
                let member = build.types().member(ty, index).unwrap_or(ty);
                let start = build.module().member_offset(ty, index);
                self.read(build, offset + start, member)
            };
            let members: SmallVec<[Value; 8]> = (0..count).map(read_member).collect();
            return build.compose(ty, &members);
        }
        let (part, slot) = self.at(offset);
        let size = build.module().store_size(ty);
        let mut value = build.load(part.ty, slot, Access::default());
        if size != part.end - part.start {
            value = match lanes_at(build, part, offset, size) {
                Some(lanes) if lanes.len() == 1 => build.member(value, lanes.start),
                Some(lanes) => build.shuffle(value, value, lanes.map(Some)),
                None => {
                    let int = build.types().int(size as u32 * 8);
                    let shifted = build.binary_imm(BinaryOp::LShr, value, (offset - part.start) * 8);
                    build.trunc(shifted, int)
                }
            };
        }
        build.bitcast(value, ty)
    }

    pub fn write(&self, build: &mut Builder, offset: u64, value: Value) {
        let ty = build.type_of(value);
        if build.module().padding_bytes(ty).is_some() {
            return;
        }
        if let Some(count) = build.edit.module.types.member_count(ty).filter(|_| build.types().is_aggregate(ty)) {
            for index in 0..count {
                let member = build.member(value, index as u32);
                let start = build.module().member_offset(ty, index);
                self.write(build, offset + start, member);
            }
            return;
        }
        let (part, slot) = self.at(offset);
        let size = build.module().store_size(ty);
        let new = if size == part.end - part.start {
            build.bitcast(value, part.ty)
        } else if let Some(lanes) = lanes_at(build, part, offset, size) {
            let old = build.load(part.ty, slot, Access::default());
            let element = build.types().scalar(part.ty);
            let shape = if lanes.len() == 1 { element } else { build.types().vector(element, lanes.len() as u32) };
            let value = build.bitcast(value, shape);
            lanes.zip(0..).fold(old, |vector, (lane, index)| {
                let member = build.member(value, index);
                let lane = build.i32(lane);
                build.insert_element(vector, member, lane)
            })
        } else {
            // Frozen, so that bytes that hold no value yet do not spoil the others.
            let old = build.load(part.ty, slot, Access::default());
            let shift = (offset - part.start) * 8;
            let old = build.inst(Op::Freeze, part.ty, &[old]).into();
            let int = build.types().int(size as u32 * 8);
            let bits = build.bitcast(value, int);
            let bits = build.zext(bits, part.ty);
            let placed = build.binary_imm(BinaryOp::Shl, bits, shift);
            let others = build.binary_imm(BinaryOp::And, old, !(((1i128 << (size * 8)) - 1) << shift));
            build.or(others, placed)
        };
        build.store(new, slot, Access::default());
    }

    /// Does a copy or a fill part by part. The other side is never in the same slot.
    pub fn copy(&self, build: &mut Builder, call: &MemoryCall, bytes: Range<u64>, is_target: bool) {
        let (other, align) =
            if is_target { (call.source, call.source_align) } else { (call.target, call.target_align) };
        for &part in &self.parts[overlapping(&self.parts, &bytes)] {
            let shared = part.start.max(bytes.start)..part.end.min(bytes.end);
            let span = if shared == (part.start..part.end) { part } else { Span::int(build.module(), shared) };
            if call.is_fill {
                let value = filled(build, other, span.ty);
                self.write(build, span.start, value);
                continue;
            }
            let distance = build.int(Type::I32, span.start - bytes.start);
            let address = build.offset(other, distance);
            let access = Access::aligned(align.at_offset(span.start - bytes.start));
            if is_target {
                let value = build.load(span.ty, address, access);
                self.write(build, span.start, value);
            } else {
                let value = self.read(build, span.start, span.ty);
                build.store(value, address, access);
            }
        }
    }
}

/// The lanes of a vector part that hold these bytes.
fn lanes_at(build: &mut Builder, part: Span, offset: u64, size: u64) -> Option<Range<u32>> {
    let lane = (part.end - part.start) / u64::from(build.types().lanes(part.ty)?);
    Some(((offset - part.start) / lane) as u32..((offset + size - part.start) / lane) as u32)
}

/// The value of type `ty` that has `byte` in each of its bytes.
fn filled(build: &mut Builder, byte: Value, ty: Type) -> Value {
    if build.module().is_zero(byte) {
        return build.module().zero(ty);
    }
    let scalar = build.types().scalar(ty);
    let bits = build.module().bits_of(scalar) as u32;
    let int = build.types().int(bits);
    let wide = build.zext(byte, int);
    let repeated = build.binary_imm(BinaryOp::Mul, wide, u64::MAX / 0xFF);
    let cast = if build.types().is_pointer(ty) { CastOp::IntToPtr } else { CastOp::Bitcast };
    let lane = build.cast(cast, repeated, scalar);
    build.splat(ty, lane)
}
