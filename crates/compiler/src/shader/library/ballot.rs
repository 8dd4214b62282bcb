//! Ballots: four words, with a bit for each lane.

use throughline_ir::Type;
use throughline_ir::intrinsic::Intrinsic;

use super::collective::{lane_count, lane_index};
use crate::shader::formula::{Code, Term};
use crate::source::builtins::{LaneOrder, Span};

/// The first lane of each word.
fn starts(code: Code) -> Term {
    code.vector(&[0, 32, 64, 96].map(|start| code.i32(start)))
}

/// The ballot of the lanes below `end`.
fn lanes_below(end: Term) -> Term {
    let starts = starts(end.code);
    let count = (starts.like(end) - starts).max(0);
    ((starts.like(1) << (count & 31)) - 1).unless(count.ge(32), -1)
}

pub(super) fn mask(code: Code, order: LaneOrder) -> Term {
    let lane = lane_index(code);
    let (first, end) = match order {
        LaneOrder::Equal => (lane, lane + 1),
        LaneOrder::AtLeast => (lane, lane_count(code)),
        LaneOrder::Above => (lane + 1, lane_count(code)),
        LaneOrder::AtMost => return lanes_below(lane + 1),
        LaneOrder::Below => return lanes_below(lane),
    };
    lanes_below(end) & !lanes_below(first)
}

pub(super) fn bit<'c>(ballot: Term<'c>, lane: Term<'c>) -> Term<'c> {
    let word = (1..4)
        .fold(ballot.lane(0), |word, index| word.unless((lane >> 5).equals(i128::from(index)), ballot.lane(index)));
    ((word >> (lane & 31)) & 1).differs(0)
}

pub(super) fn count(ballot: Term, span: Span) -> Option<Term> {
    let end = match span {
        Span::Whole => lane_count(ballot.code),
        Span::UpToThis => lane_index(ballot.code) + 1,
        Span::BeforeThis => lane_index(ballot.code),
        Span::Cluster => return None,
    };
    Some((ballot & lanes_below(end)).count_ones().reduce(|a, b| a + b))
}

pub(super) fn lowest(ballot: Term) -> Term {
    let positions = (ballot.total(Intrinsic::Cttz) + starts(ballot.code)).unless(ballot.equals(0), -1);
    positions.reduce(|a, b| a.with(Intrinsic::UMin, b))
}

/// Bits past the last lane do not count.
pub(super) fn highest(ballot: Term) -> Term {
    let code = ballot.code;
    let ballot = ballot & lanes_below(lane_count(code));
    (starts(code) + code.int(Type::I32, 31) - ballot.total(Intrinsic::Ctlz))
        .unless(ballot.equals(0), -1)
        .reduce(Term::max)
}
