//! The atomic functions of OpenCL C 1.2, and C11's, as LLVM's atomic instructions.

use throughline_ir::{Access, Align, Op, Ordering, RmwOp, Type};

use crate::shader::formula::{Call, Term};

fn is_word(value: &Term) -> bool {
    matches!(value.ty(), Type::I32 | Type::I64 | Type::F32 | Type::F64)
}

fn access(value: Term, ordering: Ordering) -> Access {
    Access { align: Align::new(value.width() as u64 / 8), ordering, ..Access::default() }
}

/// The atomic operation that OpenCL and HLSL both call `name`. It gives the old value.
pub(in crate::shader) fn update<'c>(
    name: &str,
    signed: bool,
    ordering: Ordering,
    arguments: &[Term<'c>],
) -> Option<Term<'c>> {
    let (&pointer, &value) =
        (arguments.first().filter(|first| first.is_pointer())?, arguments.get(1).filter(|value| is_word(value))?);
    let op = match name {
        "add" if value.is_float() => RmwOp::FAdd,
        "sub" if value.is_float() => RmwOp::FSub,
        "xchg" | "exchange" => RmwOp::Xchg,
        "cmpxchg" | "compare.exchange" => return compare_exchange(pointer, value, *arguments.get(2)?, ordering),
        _ if value.is_float() => return None,
        "min" if !signed => RmwOp::UMin,
        "max" if !signed => RmwOp::UMax,
        "smin" => RmwOp::Min,
        "smax" => RmwOp::Max,

        _ => RmwOp::from_name(name).filter(|&op| op <= RmwOp::UMin)?,
    };
    let (op, ty) = (Op::AtomicRmw(op, access(value, ordering)), value.ty());
    Some(pointer.code.term(|build| {
        let address = build.pointer_as(pointer.value, ty);
        build.inst(op, ty, &[address, value.value]).into()
    }))
}

fn compare_exchange<'c>(pointer: Term<'c>, expected: Term<'c>, new: Term<'c>, ordering: Ordering) -> Option<Term<'c>> {
    if !is_word(&new) || expected.ty() != new.ty() {
        return None;
    }
    let op = Op::CmpXchg { access: access(new, ordering), failure: Ordering::Monotonic, weak: false };
    let [expected_bits, new_bits] = [expected, new].map(Term::bits);
    let ty = new_bits.ty();
    let old = pointer.code.term(|build| {
        let (address, pair) =
            (build.pointer_as(pointer.value, ty), build.types().literal_struct(&[ty, Type::I1], false));
        let pair = build.inst(op, pair, &[address, expected_bits.value, new_bits.value]);
        build.extract_value(pair.into(), &[0])
    });
    Some(old.bitcast(new.ty()))
}

pub(super) fn lower<'c>(call: &Call<'c>, name: &str, signed: bool) -> Option<Term<'c>> {
    let name = name.strip_prefix("atomic_").or(name.strip_prefix("atom_"))?;
    let (code, arguments) = (call.code, &call.arguments[..]);
    let pointer = *arguments.first().filter(|first| first.is_pointer())?;
    // C11's functions are sequentially consistent, unless they are told `memory_order_relaxed`.
    let is_explicit = name.ends_with("_explicit");
    let ordering = |position: usize| match arguments.get(position).and_then(|order| order.constant()) {
        Some(0) if is_explicit => Ordering::Monotonic,
        _ => Ordering::SeqCst,
    };
    match (name.trim_end_matches("_explicit"), &arguments[1..]) {
        ("inc", []) => update("add", signed, Ordering::Monotonic, &[pointer, code.int(call.ty, 1)]),
        ("dec", []) => update("sub", signed, Ordering::Monotonic, &[pointer, code.int(call.ty, 1)]),
        ("init", &[value]) => Some(pointer.store(value, value.width() as u64 / 8)),
        ("load", _) if is_word(&code.zero(call.ty)) => {
            let access = access(code.zero(call.ty), ordering(1));
            Some(code.term(|build| build.load(call.ty, pointer.value, access)))
        }
        ("store" | "exchange", _) => update("xchg", signed, ordering(2), arguments),
        ("compare_exchange_strong" | "compare_exchange_weak", &[slot, new, ..]) if slot.is_pointer() => {
            let expected = slot.load(new.ty(), new.width() as u64 / 8);
            let old = compare_exchange(pointer, expected, new, ordering(3))?;
            slot.give(old);
            Some(old.bits().equals(expected.bits()))
        }
        (name, _) => match name.strip_prefix("fetch_") {
            Some(name) => update(name, signed, ordering(2), arguments),
            None => update(name, signed, Ordering::Monotonic, arguments),
        },
    }
}
