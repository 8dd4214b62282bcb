//! The atomic functions of OpenCL C 1.2, and C11's, as LLVM's atomic instructions.

use throughline_ir::{Access, Align, Op, Ordering, RmwOp, Type};

use crate::shader::formula::{Call, Term};
use crate::source::builtins::{Atomic, Order};

fn can_be_atomic(value: &Term) -> bool {
    matches!(value.ty(), Type::I16 | Type::F16 | Type::I32 | Type::I64 | Type::F32 | Type::F64)
}

fn access(value: Term, ordering: Ordering) -> Access {
    Access { align: Align::new(value.width() as u64 / 8), ordering, ..Access::default() }
}

/// It gives the old value.
fn update<'c>(op: RmwOp, pointer: Term<'c>, value: Term<'c>, ordering: Ordering) -> Option<Term<'c>> {
    let fits =
        op == RmwOp::Xchg || value.is_float() == matches!(op, RmwOp::FAdd | RmwOp::FSub | RmwOp::FMin | RmwOp::FMax);
    (can_be_atomic(&value) && fits && pointer.is_pointer()).then_some(())?;
    let op = Op::AtomicRmw(op, access(value, ordering));
    let ty = value.ty();
    Some(pointer.code.term(|build| {
        let address = build.pointer_as(pointer.value, ty);
        build.inst(op, ty, &[address, value.value]).into()
    }))
}

fn compare_exchange<'c>(pointer: Term<'c>, expected: Term<'c>, new: Term<'c>, ordering: Ordering) -> Option<Term<'c>> {
    if !can_be_atomic(&new) || !pointer.is_pointer() || expected.ty() != new.ty() {
        return None;
    }
    let op = Op::CmpXchg { access: access(new, ordering), failure: Ordering::Monotonic, weak: false };
    let [expected_bits, new_bits] = [expected, new].map(Term::bits);
    let ty = new_bits.ty();
    let old = pointer.code.term(|build| {
        let address = build.pointer_as(pointer.value, ty);
        let pair = build.types().literal_struct(&[ty, Type::I1], false);
        let pair = build.inst(op, pair, &[address, expected_bits.value, new_bits.value]);
        build.extract_value(pair.into(), &[0])
    });
    Some(old.bitcast(new.ty()))
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower<'c>(call: &Call<'c>, operation: Atomic, order: Order) -> Option<Term<'c>> {
    const MEMORY_ORDER_RELAXED: u64 = 0;
    let code = call.code;
    let [pointer, value, new] = call.with(|operands| operands);
    // The order follows the operation's own operands. Any that is not relaxed becomes the strongest.
    let ordering = |position: usize| {
        let stated = call.arguments.get(position).and_then(|order| order.constant());
        if order == Order::Relaxed || stated == Some(MEMORY_ORDER_RELAXED) {
            Ordering::Monotonic
        } else {
            Ordering::SeqCst
        }
    };
    match operation {
        Atomic::Init => Some(pointer.store(value, value.width() as u64 / 8)),
        Atomic::Load => {
            let access = access(
                Some(code.zero(call.ty)).filter(|zero| can_be_atomic(zero) && pointer.is_pointer())?,
                ordering(1),
            );
            Some(code.term(|build| build.load(call.ty, pointer.value, access)))
        }
        Atomic::Store => update(RmwOp::Xchg, pointer, value, ordering(2)),
        Atomic::Update(op) => update(op, pointer, value, ordering(2)),
        Atomic::Step(op) => update(op, pointer, code.int(call.ty, 1), ordering(1)),
        Atomic::CompareExchange => compare_exchange(pointer, value, new, ordering(3)),
        Atomic::CompareExchangeInPlace => {
            let expected = value.load(new.ty(), new.width() as u64 / 8);
            let old = compare_exchange(pointer, expected, new, ordering(3))?;
            value.give(old);
            Some(old.bits().equals(expected.bits()))
        }
        Atomic::SetFlag => {
            Some(update(RmwOp::Xchg, pointer, code.i32(1), ordering(1))?.differs(0).resize(call.ty, false))
        }
        Atomic::ClearFlag => update(RmwOp::Xchg, pointer, code.i32(0), ordering(1)),
    }
}
