//! The intrinsics that access memory lane by lane.

use throughline_ir::intrinsic::Intrinsic::{self, *};
use throughline_ir::intrinsic::argument_align;
use throughline_ir::{Access, Align, Flags, Type};

use crate::formula::{Call, Term, Terms};
use crate::legalize::rewrite::index_type;

/// Where the lanes are.
#[derive(Clone, Copy)]
pub(super) enum Places<'c> {
    /// One after the other.
    Row(Term<'c>),
    /// Those that are on, one after the other.
    Packed(Term<'c>),
    /// This many bytes apart.
    Strided(Term<'c>, Term<'c>),
    /// At a vector of addresses.
    Each(Term<'c>),
}

/// The alignment that the call states for this argument, or 1.
pub(super) fn alignment(call: &Call, position: usize) -> Align {
    call.code.ask(|build| argument_align(build.edit.module, build.edit, call.inst, position))
}

/// `count` elements further on. An access that is off may lie outside of its object, so this is not `inbounds`.
fn advance<'c>(pointer: Term<'c>, element: Type, count: Term<'c>) -> Term<'c> {
    pointer.code.term(|build| build.gep(element, pointer.value, &[count.value], Flags::empty()))
}

fn load(pointer: Term, ty: Type, access: Access) -> Term {
    pointer.code.term(|build| build.load(ty, pointer.value, access))
}

fn store<'c>(pointer: Term<'c>, value: Term<'c>, access: Access) -> Term<'c> {
    pointer.code.term(|build| build.store(value.value, pointer.value, access).into())
}

/// Stores each lane of `data` that is on, or else loads into it, under a branch of its own.
pub(super) fn each_lane<'c>(
    data: Term<'c>,
    stores: bool,
    places: Places<'c>,
    align: Align,
    mask: Term<'c>,
) -> Term<'c> {
    let code = data.code;
    let mut lanes = data.lanes();
    let element = lanes[0].ty();
    let size = code.ask(|build| build.module().store_size(element));
    let mut taken = code.i32(0);
    for (lane, index) in lanes.iter_mut().zip(0u32..) {
        let is_on = mask.lane(index);
        let given = *lane;
        let access = || {
            let (pointer, align) = match places {
                Places::Row(first) => {
                    let offset = size * u64::from(index);
                    (advance(first, Type::I8, code.int(Type::I32, offset)), align.at_offset(offset))
                }
                Places::Packed(first) => (advance(first, element, taken), align.at_offset(size)),
                Places::Strided(first, by) => {
                    let by = by.resize(code.ask(|build| index_type(build, first.value)), true);
                    (advance(first, Type::I8, by * i128::from(index)), align)
                }
                Places::Each(all) => (all.lane(index), align),
            };
            let access = Access::aligned(align);
            if stores { store(pointer, given, access) } else { load(pointer, element, access) }
        };
        if stores {
            code.only_if(is_on, || _ = access());
        } else {
            [*lane] = code.when(is_on, [given], || [access()]);
        }
        if matches!(places, Places::Packed(_)) {
            taken = taken + is_on.resize(Type::I32, false);
        }
    }
    if stores { data } else { code.compose(data.ty(), &lanes) }
}

pub(super) fn expand<'c>(call: &Call<'c>, intrinsic: Intrinsic) -> Option<Term<'c>> {
    let code = call.code;
    let places = |address| match intrinsic {
        MaskedGather | MaskedScatter => Places::Each(address),
        ExpandLoad | CompressStore => Places::Packed(address),
        _ => Places::Row(address),
    };
    // Until LLVM 22, the alignment is an argument.
    let stated = |align: Term| align.constant().map_or(Align::ONE, Align::new).max(Align::ONE);
    Some(match (intrinsic, &call.arguments[..]) {
        (MaskedLoad | MaskedGather, &[address, align, mask, rest]) => {
            each_lane(rest, false, places(address), stated(align), mask)
        }
        (MaskedStore | MaskedScatter, &[data, address, align, mask]) => {
            each_lane(data, true, places(address), stated(align), mask)
        }
        (MaskedLoad | MaskedGather | ExpandLoad, &[address, mask, rest]) => {
            each_lane(rest, false, places(address), alignment(call, 0), mask)
        }
        (MaskedStore | MaskedScatter | CompressStore, &[data, address, mask]) => {
            each_lane(data, true, places(address), alignment(call, 1), mask)
        }
        (HistogramAdd | HistogramUAddSat | HistogramUMin | HistogramUMax, &[addresses, step, mask]) => {
            let update = |old: Term<'c>| match intrinsic {
                HistogramUAddSat => old.with(UAddSat, step),
                HistogramUMin => old.with(UMin, step),
                HistogramUMax => old.with(UMax, step),
                _ => old + step,
            };
            let access = Access::default();
            for (address, is_on) in addresses.lanes().into_iter().zip(mask.lanes()) {
                code.only_if(is_on, || _ = store(address, update(load(address, step.ty(), access)), access));
            }
            step
        }
        (MatrixLoad, _) => {
            let element = code.zero(call.ty).lane(0).ty();
            let places = matrix_places(call, 0, code.zero(call.ty))?;
            code.compose(call.ty, &places.map(|(address, access)| load(address, element, access)).collect::<Terms>())
        }
        (MatrixStore, &[matrix, ..]) => {
            let places = matrix_places(call, 1, matrix)?.zip(0..);
            places.map(|((address, access), lane)| store(address, matrix.lane(lane), access)).last()?
        }
        (MemsetPattern, &[first, pattern, count, is_volatile]) => {
            let size = code.ask(|build| build.edit.module.size_of(build.type_of(pattern.value)));
            let volatile = is_volatile.constant() != Some(0);
            let access = Access { volatile, ..Access::aligned(alignment(call, 0).at_offset(size)) };
            let count = count.resize(code.ask(|build| index_type(build, first.value)), false);
            let step = |[done]: [Term<'c>; 1]| {
                store(advance(first, pattern.ty(), done), pattern, access);
                [done + 1]
            };
            code.repeat([count.like(0)], |[done]| done.below(count), step)[0]
        }
        (LoadRelative, &[table, offset]) if table.is_pointer() => {
            let distance = load(advance(table, Type::I8, offset), Type::I32, Access::aligned(Align::new(4)));
            let address = advance(table, Type::I8, distance);
            code.term(|build| build.bitcast(address.value, call.ty))
        }
        _ => return None,
    })
}

/// The address of each element of a matrix, column by column. The call's operands from `start` on say where it is.
fn matrix_places<'c>(
    call: &Call<'c>,
    start: usize,
    matrix: Term<'c>,
) -> Option<impl Iterator<Item = (Term<'c>, Access)>> {
    let [first, stride, is_volatile, rows, columns] = call.arguments[start..] else { return None };
    let code = call.code;
    let rows = rows.constant()?;
    let count = Some(rows * columns.constant()?).filter(|&count| count == u64::from(matrix.lane_count()))?;
    let element = code.zero(matrix.ty()).lane(0).ty();
    let stated = Some(alignment(call, start)).filter(|&align| align != Align::ONE);
    let align =
        code.ask(|build| stated.map_or(Align::UNSTATED, |align| align.at_offset(build.module().size_of(element))));
    let access = Access { volatile: is_volatile.constant() != Some(0), ..Access::aligned(align) };
    let stride = stride.resize(code.ask(|build| index_type(build, first.value)), false);
    let place = move |lane: u64| advance(first, element, stride * i128::from(lane / rows) + i128::from(lane % rows));
    Some((0..count).map(move |lane| (place(lane), access)))
}
