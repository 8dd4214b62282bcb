//! "Video Instructions", on whole registers. CUDA's `__vadd4` and its kin are made of them.

use throughline_ir::Type;
use throughline_ir::intrinsic::Intrinsic;

use super::compare::comparison;
use super::convert::saturate;
use super::instruction::{Instruction, Kind, only};
use super::integer::field;
use crate::formula::Terms;

/// What `vabsdiff4` does, and to how many fields.
pub(super) fn operation(name: &str) -> Option<(&str, i128)> {
    let name = name.strip_prefix('v')?;
    let (stem, count) =
        [("2", 2), ("4", 4), ("", 1)].into_iter().find_map(|(end, count)| Some((name.strip_suffix(end)?, count)))?;
    let is_known = match stem {
        "add" | "sub" | "absdiff" | "min" | "max" | "set" => true,
        "avrg" => count > 1,
        "shl" | "shr" => count == 1,
        _ => false,
    };
    is_known.then_some((stem, count))
}

pub(super) fn apply<'c>(op: &Instruction<'_, 'c>) -> Option<Terms<'c>> {
    let (stem, count) = operation(op.name)?;
    let (result, left, right) = match (stem, &op.kinds[..]) {
        ("set", &[left, right]) => (Kind::WORD, left, right),
        (_, &[result, left, right]) => (result, left, right),
        _ => return None,
    };
    let code = op.gpu.code;
    let bits = 32 / count;
    // Each field is worked out with room to spare.
    let fields = |position: usize, kind: Kind| {
        let word = op.word(position)?;
        let widened = |index: i128| field(word, bits, index, kind.is_signed());
        Some(if count == 1 {
            word.resize(Type::I64, kind.is_signed())
        } else {
            code.vector(&(0..count).map(widened).collect::<Terms>())
        })
    };
    let x = fields(0, left)?;
    let y = fields(1, right)?;
    let shift = || Some(if op.one_of(&["clamp", "wrap"])? == "clamp" { y.min(32) } else { y & 31 });
    let mut answers = match stem {
        "add" => x + y,
        "sub" => x - y,
        "absdiff" => (x - y).total(Intrinsic::Abs),
        "min" => x.min(y),
        "max" => x.max(y),
        // A half rounds away from zero.
        "avrg" => (x + y + (x + y).ge(0).resize(x.ty(), false)).shift_right(1, true),
        "shl" => x << shift()?,
        "shr" => x.shift_right(shift()?, true),
        _ => comparison(op, x, y, true)?.resize(x.ty(), false),
    };
    if op.has("sat") {
        answers = saturate(answers, true, Kind { bits: bits as u32, ..result });
    }
    let third = || op.word(2);
    let words = answers.resize(answers.ints(32), false);
    only(match (op.one_of(&["add", "min", "max"]), count) {
        (Some("add"), _) => words.reduce(|sum, answer| sum + answer) + third()?,
        (Some(name), 1) => {
            let third = third()?.resize(Type::I64, result.is_signed());
            if name == "min" { answers.min(third) } else { answers.max(third) }.resize(Type::I32, false)
        }
        (Some(_), _) => return None,
        (None, 1) => words,
        // The third operand fills the fields that are masked out, and none is.
        (None, _) => {
            let placed = words
                .lanes()
                .into_iter()
                .zip(0..)
                .map(|(answer, index): (_, i128)| (answer & ((1 << bits) - 1)) << (index * bits));
            third().and(placed.reduce(|low, high| low | high))?
        }
    })
}
