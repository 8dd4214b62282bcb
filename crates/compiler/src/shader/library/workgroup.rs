//! What a whole work-group works out together, through shared memory.
//!
//! Neither platform says how work-items are dealt out to waves, and a scan goes by their index. So this uses no waves.

use throughline_ir::{Align, Global, GlobalKind, Linkage, Type};

use super::Context;
use super::barrier::sync;
use super::collective::{reduce, truth};
use super::work_item::{along, group_volume};
use crate::shader::formula::{Call, Code, Term, Terms};
use crate::shader::{ShaderOp, barrier};
use crate::source::builtins::{Collective, Reduction, Span};
use crate::source::space;

/// A larger group takes turns, so the memory does not depend on a size that the host may set.
const MOST_SLOTS: u32 = 256;
/// One work-item scans this many slots.
const RUN: i128 = 16;

/// Shared memory for values of one type. Each use ends in a barrier, so all can have the same.
#[derive(Clone, Copy)]
struct Slots<'c> {
    first: Term<'c>,
    /// The integer that a value is kept in.
    word: Type,
    model: Term<'c>,
}

impl<'c> Slots<'c> {
    fn new(model: Term<'c>, count: u32) -> Self {
        let bits = model.width().max(32);
        let word = model.ints(bits);
        let first = model.code.term(|build| {
            let module = build.module();
            let name = module.strings.add(&format!("throughline.group.i{bits}.{count}"));
            let ty = module.types.array(word, count.into());
            let variable = module.global_named(name).filter(|&id| module[id].ty == ty).unwrap_or_else(|| {
                let mut variable = Global::new(GlobalKind::Variable, name, ty, space::SHARED);
                variable.linkage = Linkage::Internal;
                variable.align = Align::new(bits as u64 / 8);
                variable.initializer = Some(module.undef(ty));
                module.add_global(variable)
            });
            module[variable].address
        });
        Self { first, word, model }
    }

    fn get(self, slot: Term<'c>) -> Term<'c> {
        let word = self.first.at(self.word, slot).load(self.word, self.model.width().max(32) as u64 / 8);
        word.resize(self.model.ints(self.model.width()), false).bitcast(self.model.ty())
    }

    fn set(self, slot: Term<'c>, value: Term<'c>) {
        self.first.at(self.word, slot).give(value.bits().resize(self.word, false));
    }
}

fn wait(code: Code) {
    sync(code, barrier::WAIT | barrier::SHARED);
}

fn local_index(code: Code) -> Term {
    code.shader(ShaderOp::LocalIndex, Type::I32, &[])
}

fn broadcast<'c>(x: Term<'c>, is_source: Term<'c>) -> Term<'c> {
    let code = x.code;
    let slots = Slots::new(x, 1);
    code.only_if(is_source, || slots.set(code.i32(0), x));
    wait(code);
    let result = slots.get(code.i32(0));
    wait(code);
    result
}

/// Each run of slots is scanned in place. A work-item then combines the last slot of each run up to its own.
fn combine(x: Term, context: Context, span: Span, how: Reduction) -> Term {
    let code = x.code;
    let most =
        context.group_size.map_or(MOST_SLOTS, |size| size.into_iter().fold(1, u32::saturating_mul).min(MOST_SLOTS));
    let slots = Slots::new(x, most);
    let index = local_index(code);
    let volume = group_volume(code);
    let nothing = how.identity(x);
    let [_, total, own] = code.repeat(
        [code.i32(0), nothing, nothing],
        |[start, ..]| start.lt(volume),
        |[start, earlier, own]| {
            let slot = index - start;
            let count = (volume - start).min(i128::from(most));
            let has_turn = slot.below(count);
            code.only_if(has_turn, || slots.set(slot, x));
            wait(code);
            let end = (index * RUN + RUN).min(count);
            code.repeat(
                [index * RUN + 1],
                |[next]| next.lt(end),
                |[next]| {
                    slots.set(next, how.combine(slots.get(next - 1), slots.get(next)));
                    [next + 1]
                },
            );
            wait(code);
            let of_first = |count| {
                code.repeat(
                    [code.i32(0), earlier],
                    |[run, _]| run.lt(count),
                    |[run, total]| [run + RUN, how.combine(total, slots.get((run + RUN).min(count) - 1))],
                )[1]
            };
            let own = match span {
                Span::Whole | Span::Cluster => own,
                Span::UpToThis | Span::BeforeThis => {
                    own.unless(has_turn, of_first((slot + i128::from(span == Span::UpToThis)).unless(!has_turn, 0)))
                }
            };
            let total = of_first(count);
            wait(code);
            [start + i128::from(most), total, own]
        },
    );
    if span == Span::Whole { total } else { own }
}

/// `None` for what only the lanes of a sub-group can do.
pub(super) fn lower<'c>(call: &Call<'c>, context: Context, operation: Collective) -> Option<Term<'c>> {
    let code = call.code;
    let x = *call.arguments.first().filter(|x| x.is_int() || x.is_float())?;
    let of_truths = |span: Span, how: Reduction| {
        let ones = truth(x).resize(x.ints(32), false);
        ones.map_lanes(|one| combine(one, context, span, how)).differs(0).resize(call.ty, false)
    };
    Some(match operation {
        Collective::Combine(Span::Cluster, _) | Collective::CombineTruths(Span::Cluster, _) => return None,
        Collective::All => of_truths(Span::Whole, Reduction::And),
        Collective::Any => of_truths(Span::Whole, Reduction::Or),
        Collective::CombineTruths(span, how) => of_truths(span, how),
        Collective::Combine(span, how) => x.map_lanes(|x| combine(x, context, span, how)),
        Collective::Broadcast => {
            let ids: Terms =
                call.arguments[1..].iter().flat_map(|id| id.lanes()).map(|id| id.resize(Type::I32, false)).collect();
            // One id alone is the flattened one, which in a group of one dimension is the same.
            let is_source = match ids[..] {
                [id] => id.equals(local_index(code)),
                _ => (0..3)
                    .zip(ids)
                    .map(|(axis, id)| id.equals(along(code, ShaderOp::LocalId, axis)))
                    .reduce(|a, b| a & b)?,
            };
            x.map_lanes(|x| broadcast(x, is_source))
        }
        _ => return None,
    })
}

/// [`ShaderOp::WaveIndex`] or [`ShaderOp::WaveCount`], where all of the group runs. Direct3D may deal out a group of
/// several dimensions in tiles, so the waves are numbered in the order of their first work-items.
pub(in crate::shader) fn number_waves(code: Code, context: Context, wanted: ShaderOp) -> Term {
    let index = local_index(code);
    let is_first = reduce(index, Reduction::UMin).equals(index);
    let span = if wanted == ShaderOp::WaveCount { Span::Whole } else { Span::BeforeThis };
    reduce(combine(is_first.resize(Type::I32, false), context, span, Reduction::Sum), Reduction::UMin)
}
