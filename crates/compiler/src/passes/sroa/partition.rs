//! Chooses the parts that a slot is split into.

use std::ops::Range;

use throughline_ir::edit::Editor;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::*;

use super::{Usage, accessed_type};

/// A copy or a fill of more parts than this is better left in memory.
const MOST_COPIED_PARTS: usize = 64;

/// Some bytes of a slot, as one scalar or vector.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: u64,
    pub end: u64,
    pub ty: Type,
}

impl Span {
    fn of(module: &Module, start: u64, ty: Type) -> Self {
        Self { start, end: start.saturating_add(module.store_size(ty)), ty }
    }

    pub fn int(module: &mut Module, bytes: Range<u64>) -> Self {
        Self { start: bytes.start, end: bytes.end, ty: module.types.int((bytes.end - bytes.start) as u32 * 8) }
    }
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
    let first = group[0];
    let end = group.iter().map(|span| span.end).max()?;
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
    let mut parts = Vec::new();
    let mut rest = &spans[..];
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
pub(super) fn overlapping(parts: &[Span], bytes: &Range<u64>) -> Range<usize> {
    let first = parts.partition_point(|part| part.end <= bytes.start);
    first..if bytes.is_empty() { first } else { parts.partition_point(|part| part.start < bytes.end) }
}

/// The parts of a slot, in order. Loads and stores decide them, and then the slot's own type.
pub(super) fn partition(edit: &mut Editor, usage: &Usage, ty: Type) -> Option<Vec<Span>> {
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
