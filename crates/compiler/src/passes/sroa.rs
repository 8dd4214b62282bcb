//! Splits a stack slot that is only accessed at known offsets into one slot for each part that is
//! used on its own, and then turns those into values.

use std::ops::Range;

use smallvec::SmallVec;
use throughline_ir::edit::{Builder, Editor, Piece};
use throughline_ir::*;

use super::effects::Effects;
use super::mem2reg::{self, Filter};
use throughline_ir::intrinsic::{Intrinsic, MemoryCall};

/// A copy or a fill of more parts than this is better left in memory.
const MOST_COPIED_PARTS: usize = 64;

/// Each round can free the slots whose addresses were kept in those of the round before.
const MOST_ROUNDS: usize = 32;

pub(crate) fn run(module: &mut Module) {
    run_on(module, &|_, _| true);
}

/// Splits and promotes only the slots whose type is wanted.
pub(crate) fn run_on(module: &mut Module, is_wanted: Filter) {
    module.lower_assignments();
    let mut effects = Effects::default();
    for function in module.defined_functions() {
        let edit = &mut module.edit(function);
        for _ in 0..MOST_ROUNDS {
            for (slot, ty) in mem2reg::static_slots(edit, is_wanted) {
                if !mem2reg::is_promotable(edit, &mut effects, slot, ty) {
                    split(edit, &mut effects, slot, ty);
                }
            }
            if !mem2reg::promote(edit, &mut effects, is_wanted) {
                break;
            }
        }
    }
}

/// Some bytes of a slot, as one scalar or vector.
#[derive(Clone, Copy)]
struct Span {
    start: u64,
    end: u64,
    ty: Type,
}

impl Span {
    fn of(module: &Module, start: u64, ty: Type) -> Self {
        Self { start, end: start.saturating_add(module.store_size(ty)), ty }
    }

    fn int(module: &mut Module, bytes: Range<u64>) -> Self {
        Self { start: bytes.start, end: bytes.end, ty: module.types.int((bytes.end - bytes.start) as u32 * 8) }
    }
}

/// All that is done with a slot.
#[derive(Default)]
struct Usage {
    /// Loads and stores, with their offsets.
    accesses: Vec<(Inst, u64)>,
    /// Calls of `mem*`, with their bytes and whether they write to the slot.
    copies: Vec<(Inst, Intrinsic, Range<u64>, bool)>,
    /// Addresses and lifetime markers. Each comes after those that it uses.
    others: Vec<Inst>,
}

fn accessed_type(edit: &Editor, access: Inst) -> Type {
    if let [value, _] = *edit.operands(access) { edit.type_of(value) } else { edit[access].ty }
}

/// `None` if the address escapes, or is used at an offset that is unknown or outside the slot.
fn usage(edit: &Editor, effects: &mut Effects, slot: Inst, size: u64) -> Option<Usage> {
    let (module, mut usage, mut pending) = (&*edit.module, Usage::default(), vec![(slot, 0i64)]);
    while let Some((address, offset)) = pending.pop() {
        let inside = |len: u64| u64::try_from(offset).ok().filter(|start| start.saturating_add(len) <= size);
        for Use { user, position } in edit.uses(address) {
            match edit[user].op {
                op @ (Op::Load(access) | Op::Store(access))
                    if access.is_simple() && op.address_position() == Some(position) =>
                {
                    usage.accesses.push((user, inside(module.store_size(accessed_type(edit, user)))?));
                }
                op @ (Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast))
                    if module.types.is_pointer(edit[user].ty) =>
                {
                    let added = if let Op::Gep(_) = op { module.constant_offset(edit, user)? } else { 0 };
                    pending.push((user, offset.checked_add(added)?));
                    usage.others.push(user);
                }
                _ => match effects.intrinsic(module, edit, user)? {
                    Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => usage.others.push(user),
                    kind @ (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => {
                        let call = MemoryCall::read(module, edit, user, kind);
                        let len = module.as_u64(call.length).filter(|_| !call.volatile)?;
                        let start = inside(len)?;
                        usage.copies.push((user, kind, start..start + len, position == 1));
                    }
                    _ => return None,
                },
            }
        }
    }
    usage.copies.sort_by_key(|copy| copy.0);
    let copies_to_itself = usage.copies.windows(2).any(|pair| pair[0].0 == pair[1].0);
    (!copies_to_itself).then_some(usage)
}

/// Adds the scalars and vectors in `ty`. `None` if there are too many.
fn add_leaves(module: &Module, start: u64, ty: Type, leaves: &mut Vec<Span>, budget: &mut usize) -> Option<()> {
    *budget = budget.checked_sub(1)?;
    if !module.types.is_aggregate(ty) {
        leaves.extend(module.padding_bytes(ty).is_none().then(|| Span::of(module, start, ty)));
        return Some(());
    }
    (0..module.types.member_count(ty)?).try_for_each(|index| {
        add_leaves(module, start + module.member_offset(ty, index), module.types.member(ty, index)?, leaves, budget)
    })
}

/// Whether the type is numbers that fill all of their bytes.
fn is_plain_bits(module: &Module, ty: Type) -> bool {
    module.types.scalar_bits(ty).is_some_and(|bits| bits.is_multiple_of(8))
}

/// One type that can hold all of these overlapping spans, which are in order.
fn common_span(module: &mut Module, group: &[Span]) -> Option<Span> {
    let (first, end) = (group[0], group.iter().map(|span| span.end).max()?);
    let space = |span: &Span| module.types.space(span.ty).filter(|_| module.types.is_pointer(span.ty));
    if group.iter().all(|span| {
        span.start == first.start && (span.ty == first.ty || space(span).is_some() && space(span) == space(&first))
    }) {
        return Some(first);
    }
    if !group.iter().all(|span| is_plain_bits(module, span.ty)) {
        return None;
    }
    let holds_all = |whole: &&Span| {
        let lane = module.store_size(module.types.scalar(whole.ty));
        group.iter().all(|span| [span.start, span.end].iter().all(|edge| (edge - whole.start).is_multiple_of(lane)))
    };
    let covering = group.iter().filter(|span| span.start == first.start && span.end == end);
    let chosen = covering.take(4).find(holds_all).copied();
    chosen.or_else(|| (end - first.start <= 8).then(|| Span::int(module, first.start..end)))
}

/// Merges the spans that overlap.
fn merge(module: &mut Module, mut spans: Vec<Span>) -> Option<Vec<Span>> {
    spans.sort_by_key(|span| span.start);
    let (mut parts, mut rest) = (Vec::new(), &spans[..]);
    while let Some(first) = rest.first() {
        let mut end = first.end;
        let len = 1 + rest[1..]
            .iter()
            .take_while(|span| {
                span.start < end && {
                    end = end.max(span.end);
                    true
                }
            })
            .count();
        parts.push(common_span(module, &rest[..len])?);
        rest = &rest[len..];
    }
    Some(parts)
}

/// The parts that overlap `bytes`.
fn overlapping(parts: &[Span], bytes: &Range<u64>) -> Range<usize> {
    let first = parts.partition_point(|part| part.end <= bytes.start);
    first..if bytes.is_empty() { first } else { parts.partition_point(|part| part.start < bytes.end) }
}

/// The parts of a slot, in order. Loads and stores decide them, and then the slot's own type.
fn partition(edit: &mut Editor, usage: &Usage, ty: Type) -> Option<Vec<Span>> {
    let mut spans = Vec::new();
    for &(access, offset) in &usage.accesses {
        add_leaves(edit.module, offset, accessed_type(edit, access), &mut spans, &mut (4 * MOST_COPIED_PARTS))?;
    }
    let module = &mut *edit.module;
    let mut parts = merge(module, spans)?;
    if usage.copies.is_empty() {
        return Some(parts);
    }
    let mut leaves = Vec::new();
    add_leaves(module, 0, ty, &mut leaves, &mut (4 * MOST_COPIED_PARTS))?;
    for (_, _, bytes, _) in &usage.copies {
        // A copy takes the padding too, where a union may keep another member.
        let mut at = bytes.start;
        for count in 0.. {
            if at >= bytes.end {
                break;
            } else if count == MOST_COPIED_PARTS {
                return None;
            }
            let index = parts.partition_point(|part| part.end <= at);
            let free = parts.get(index).map_or(bytes.end, |part| part.start.min(bytes.end));
            if free > at {
                let next = leaves.get(leaves.partition_point(|leaf| leaf.start < at));
                let part = match next {
                    Some(&leaf)
                        if leaf.start == at && leaf.end <= free && module.bits_of(leaf.ty).is_multiple_of(8) =>
                    {
                        leaf
                    }
                    _ => {
                        let room =
                            next.map_or(free, |leaf| if leaf.start > at { leaf.start.min(free) } else { free }) - at;
                        Span::int(module, at..at + (1 << room.ilog2().min(at.trailing_zeros()).min(2)))
                    }
                };
                parts.insert(index, part);
            }
            at = parts[index].end;
        }
    }
    // A copy that ends inside a part is one more way to access it.
    let mut spans = parts.clone();
    for (_, kind, bytes, _) in &usage.copies {
        for &part in &parts[overlapping(&parts, bytes)] {
            let is_cut = part.start < bytes.start || part.end > bytes.end;
            if is_cut && part.end - part.start > 8 || *kind == Intrinsic::Memset && !can_fill(module, part.ty) {
                return None;
            }
            spans.extend(is_cut.then(|| Span::int(module, part.start.max(bytes.start)..part.end.min(bytes.end))));
        }
    }
    merge(module, spans)
}

fn can_fill(module: &Module, ty: Type) -> bool {
    module.types.is_pointer(ty) || is_plain_bits(module, ty) && module.types.scalar_bits(ty) <= Some(64)
}

fn split(edit: &mut Editor, effects: &mut Effects, slot: Inst, ty: Type) -> Option<()> {
    let size = Some(edit.module.size_of(ty)).filter(|&size| size < 1 << 32)?;
    let usage = usage(edit, effects, slot, size)?;
    let parts = partition(edit, &usage, ty)?;
    let mut build = edit.instead_of(slot);
    let make_slot = |part: &Span| {
        let align = Align::new(build.module().align_of(part.ty));
        build.alloca(part.ty, align)
    };
    let pieces = Pieces { slots: parts.iter().map(make_slot).collect(), parts };

    for (access, offset) in usage.accesses {
        let (ty, operands) = (accessed_type(edit, access), edit.copy_operands(access));
        if let [value, _] = operands[..] {
            pieces.write(&mut edit.instead_of(access), offset, value);
            edit.erase(access);
        } else {
            let value = pieces.read(&mut edit.instead_of(access), offset, ty);
            edit.replace(access, value);
        }
    }
    for (call, kind, bytes, is_target) in usage.copies {
        let copy = MemoryCall::read(edit.module, edit, call, kind);
        pieces.copy(&mut edit.instead_of(call), &copy, bytes, is_target);
        edit.erase(call);
    }
    usage.others.iter().rev().for_each(|&inst| edit.erase(inst));
    let piece = |(part, &value): (&Span, _)| Piece { value, offset: part.start * 8, bits: (part.end - part.start) * 8 };
    let described: SmallVec<[Piece; 8]> = pieces.parts.iter().zip(&pieces.slots).map(piece).collect();
    edit.describe_slot_by_pieces(slot, size * 8, &described);
    edit.erase(slot);
    Some(())
}

/// The slots that take the place of one.
struct Pieces {
    parts: Vec<Span>,
    slots: Vec<Value>,
}

impl Pieces {
    /// The part that holds the byte at `offset`, and its slot.
    fn at(&self, offset: u64) -> (Span, Value) {
        let index = self.parts.partition_point(|part| part.end <= offset);
        (self.parts[index], self.slots[index])
    }

    fn read(&self, build: &mut Builder, offset: u64, ty: Type) -> Value {
        if build.module().padding_bytes(ty).is_some() {
            return build.module().undef(ty);
        }
        if let Some(count) = build.edit.module.types.member_count(ty).filter(|_| build.types().is_aggregate(ty)) {
            let read_member = |index| {
                let (member, start) =
                    (build.types().member(ty, index).unwrap_or(ty), build.module().member_offset(ty, index));
                self.read(build, offset + start, member)
            };
            let members: SmallVec<[Value; 8]> = (0..count).map(read_member).collect();
            return build.compose(ty, &members);
        }
        let ((part, slot), size) = (self.at(offset), build.module().store_size(ty));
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

    fn write(&self, build: &mut Builder, offset: u64, value: Value) {
        let ty = build.type_of(value);
        if build.types().is_aggregate(ty) || build.module().padding_bytes(ty).is_some() {
            for index in 0..build.types().member_count(ty).unwrap_or(0) {
                let (member, start) = (build.member(value, index as u32), build.module().member_offset(ty, index));
                self.write(build, offset + start, member);
            }
            return;
        }
        let ((part, slot), size) = (self.at(offset), build.module().store_size(ty));
        let new = if size == part.end - part.start {
            build.bitcast(value, part.ty)
        } else if let Some(lanes) = lanes_at(build, part, offset, size) {
            let (old, element) = (build.load(part.ty, slot, Access::default()), build.types().scalar(part.ty));
            let shape = if lanes.len() == 1 { element } else { build.types().vector(element, lanes.len() as u32) };
            let value = build.bitcast(value, shape);
            lanes.zip(0..).fold(old, |vector, (lane, index)| {
                let (member, lane) = (build.member(value, index), build.i32(lane));
                build.insert_element(vector, member, lane)
            })
        } else {
            // Frozen, so that bytes that hold no value yet do not spoil the others.
            let (old, shift) = (build.load(part.ty, slot, Access::default()), (offset - part.start) * 8);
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
    fn copy(&self, build: &mut Builder, call: &MemoryCall, bytes: Range<u64>, is_target: bool) {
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
            let (address, access) =
                (build.offset(other, distance), Access::aligned(align.at_offset(span.start - bytes.start)));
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
