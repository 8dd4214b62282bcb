//! Both families of atomic functions, which become LLVM's own atomic instructions.
//!
//! An order or a scope that is not a constant becomes the strongest one, which is always right.

use throughline_ir::{Access, Align, IntPredicate, Op, Ordering, Result, RmwOp, Type, Value};

use super::Call;
use crate::source::builtins::{Atomic, Order};
use crate::source::space;

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower(call: &mut Call, operation: Atomic, order: Order) -> Result<Value> {
    let arguments = call.arguments.clone();
    let object = arguments[0];
    let result = call.result;
    // The order and the scope follow the operation's own operands.
    let access_to = |call: &mut Call, ty: Type, operands: usize, strongest: Ordering| match order {
        Order::Relaxed => relaxed(call, object, ty),
        Order::Stated => access(call, ty, &arguments[operands..], strongest),
    };
    Ok(match operation {
        Atomic::Init => call.build.store(arguments[1], object, Access::default()).into(),
        Atomic::Load => {
            call.require(result != Type::VOID)?;
            let access = access_to(call, result, 1, Ordering::Acquire)?;
            call.build.load(result, object, access)
        }
        Atomic::Store => store(call, object, arguments[1], &arguments[2..])?,
        Atomic::ClearFlag => {
            let clear = call.build.i32(0);
            store(call, object, clear, &arguments[1..])?
        }
        Atomic::SetFlag => {
            let set = call.build.i32(1);
            let access = access_to(call, Type::I32, 1, Ordering::AcqRel)?;
            let old = update(call, RmwOp::Xchg, object, set, access);
            let was_set = call.build.icmp_imm(IntPredicate::Ne, old, 0);
            call.as_result(was_set)?
        }
        Atomic::CompareExchangeInPlace => compare_exchange(call, object, arguments[1], arguments[2], &arguments[3..])?,
        Atomic::CompareExchange => {
            let ty = call.type_of(arguments[2]);
            call.require(call.is_int(arguments[2]) && call.type_of(arguments[1]) == ty)?;
            let access = access_to(call, ty, 3, Ordering::AcqRel)?;
            let pair = exchange_if(call, object, arguments[1], arguments[2], access, Ordering::Monotonic);
            call.build.member(pair, 0)
        }
        Atomic::Step(op) => {
            call.require(call.types().int_bits(result).is_some())?;
            let one = call.build.int(result, 1);
            let access = access_to(call, result, 1, Ordering::AcqRel)?;
            update(call, op, object, one, access)
        }
        Atomic::Update(op) => {
            let access = access_to(call, call.type_of(arguments[1]), 2, Ordering::AcqRel)?;
            update(call, op, object, arguments[1], access)
        }
    })
}

/// A `memory_order`.
fn ordering(call: &Call, order: Option<&Value>) -> Ordering {
    match order.and_then(|&order| call.constant(order)) {
        Some(0) => Ordering::Monotonic,
        Some(1 | 2) => Ordering::Acquire,
        Some(3) => Ordering::Release,
        Some(4) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    }
}

/// What is left of an ordering for an operation that can at most be `strongest`, short of `seq_cst`.
fn restrict(ordering: Ordering, strongest: Ordering) -> Ordering {
    match (ordering, strongest) {
        (Ordering::AcqRel, _) => strongest,
        (Ordering::Acquire, Ordering::Release) | (Ordering::Release, Ordering::Acquire) => Ordering::Monotonic,
        _ => ordering,
    }
}

fn scoped(call: &mut Call, ty: Type, ordering: Ordering, scope: &str) -> Result<Access> {
    let is_scalar = call.types().scalar(ty) == ty && !call.types().is_aggregate(ty);
    call.require(is_scalar && matches!(call.build.edit.module.bits_of(ty), 16 | 32 | 64))?;
    let module = call.build.module();
    let name = module.strings.add(scope);
    let align = Align::new(module.store_size(ty));
    Ok(Access { align, volatile: false, ordering, scope: module.sync_scope(name).unwrap_or_default() })
}

/// The access for the order and the scope in `options`, which may both be left out.
fn access(call: &mut Call, ty: Type, options: &[Value], strongest: Ordering) -> Result<Access> {
    let scope = match options.get(1).map(|&scope| call.constant(scope)) {
        Some(Some(0)) => "singlethread",
        Some(Some(1)) => "workgroup",
        None | Some(Some(2)) => "device",
        Some(Some(4)) => "subgroup",
        Some(_) => "",
    };
    scoped(call, ty, restrict(ordering(call, options.first()), strongest), scope)
}

/// The functions of OpenCL 1.x are atomic for all who can see the object, and order nothing else.
fn relaxed(call: &mut Call, object: Value, ty: Type) -> Result<Access> {
    let is_local = call.types().space(call.type_of(object)) == Some(space::SHARED);
    scoped(call, ty, Ordering::Monotonic, if is_local { "workgroup" } else { "device" })
}

fn store(call: &mut Call, object: Value, value: Value, options: &[Value]) -> Result<Value> {
    let access = access(call, call.type_of(value), options, Ordering::Release)?;
    Ok(call.build.store(value, object, access).into())
}

fn update(call: &mut Call, op: RmwOp, object: Value, value: Value, access: Access) -> Value {
    let ty = call.type_of(value);
    let object = call.build.pointer_as(object, ty);
    call.build.inst(Op::AtomicRmw(op, access), ty, &[object, value]).into()
}

fn exchange_if(
    call: &mut Call,
    object: Value,
    expected: Value,
    desired: Value,
    access: Access,
    failure: Ordering,
) -> Value {
    let ty = call.type_of(desired);
    let object = call.build.pointer_as(object, ty);
    let pair = call.build.types().literal_struct(&[ty, Type::I1], false);
    call.build.inst(Op::CmpXchg { access, failure, weak: false }, pair, &[object, expected, desired]).into()
}

/// Compares bits, so floats go through integers.
fn compare_exchange(
    call: &mut Call,
    object: Value,
    expected: Value,
    desired: Value,
    options: &[Value],
) -> Result<Value> {
    let bits = call.types().scalar_bits(call.type_of(desired)).ok_or_else(|| call.misfit())?;
    let success: Vec<Value> = options.first().into_iter().chain(options.get(2)).copied().collect();
    let access = access(call, call.type_of(desired), &success, Ordering::AcqRel)?;
    let failure = restrict(ordering(call, options.get(1)), Ordering::Acquire);
    let ty = call.build.types().int(bits);
    let plain = Access::aligned(access.align);
    let wanted = call.build.load(ty, expected, plain);
    let desired = call.build.bitcast(desired, ty);
    let pair = exchange_if(call, object, wanted, desired, access, failure);
    let found = call.build.member(pair, 0);
    let succeeded = call.build.member(pair, 1);
    call.build.store(found, expected, plain);
    call.as_result(succeeded)
}
