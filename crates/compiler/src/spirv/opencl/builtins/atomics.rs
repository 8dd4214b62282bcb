//! Both families of atomic functions, which become LLVM's own atomic instructions.
//!
//! An order or a scope that is not a constant becomes the strongest one, which is always right.

use throughline_ir::{Access, Align, IntPredicate, Op, Ordering, Result, RmwOp, Type, Value};

use super::Call;
use crate::spirv::opencl::space;

pub(super) fn lower(call: &mut Call) -> Result<Option<Value>> {
    let Some(name) = call.name.strip_prefix("atomic_").or(call.name.strip_prefix("atom_")) else { return Ok(None) };
    let (name, arguments) = (name.strip_suffix("_explicit").unwrap_or(name), call.arguments.clone());
    let Some((&object, rest)) = arguments.split_first().filter(|(object, _)| call.is_pointer(**object)) else {
        return Ok(None);
    };
    let result = call.result;
    let value = match (name, rest) {
        ("init", &[value]) => call.build.store(value, object, Access::default()).into(),
        ("load", options) if result != Type::VOID => {
            let access = access(call, result, options, Ordering::Acquire)?;
            call.build.load(result, object, access)
        }
        ("store", &[value, ref options @ ..]) => store(call, object, value, options)?,
        ("flag_clear", options) => {
            let clear = call.build.i32(0);
            store(call, object, clear, options)?
        }
        ("flag_test_and_set", options) => {
            let (set, access) = (call.build.i32(1), access(call, Type::I32, options, Ordering::AcqRel)?);
            let old = update(call, RmwOp::Xchg, object, set, access);
            let was_set = call.build.icmp_imm(IntPredicate::Ne, old, 0);
            call.as_result(was_set)?
        }
        ("compare_exchange_strong" | "compare_exchange_weak", &[expected, desired, ref options @ ..])
            if call.is_pointer(expected) =>
        {
            compare_exchange(call, object, expected, desired, options)?
        }
        ("cmpxchg", &[expected, desired])
            if call.is_int(desired) && call.type_of(expected) == call.type_of(desired) =>
        {
            let access = relaxed(call, object, call.type_of(desired))?;
            let pair = exchange_if(call, object, expected, desired, access, Ordering::Monotonic);
            call.build.member(pair, 0)
        }
        ("inc" | "dec", []) if call.types().int_bits(result).is_some() => {
            let (one, access) = (call.build.int(result, 1), relaxed(call, object, result)?);
            update(call, if name == "inc" { RmwOp::Add } else { RmwOp::Sub }, object, one, access)
        }
        (_, &[value, ref options @ ..]) => {
            let modern = name.strip_prefix("fetch_").or((name == "exchange").then_some("xchg"));
            let Some(op) = operation(call, modern.unwrap_or(name), value) else { return Ok(None) };
            let ty = call.type_of(value);
            let access =
                if modern.is_some() { access(call, ty, options, Ordering::AcqRel) } else { relaxed(call, object, ty) }?;
            update(call, op, object, value, access)
        }
        _ => return Ok(None),
    };
    Ok(Some(value))
}

fn operation(call: &Call, name: &str, value: Value) -> Option<RmwOp> {
    let is_unsigned = call.signature.is_unsigned(0);
    Some(match (name, call.is_float(value)) {
        ("xchg", _) => RmwOp::Xchg,
        ("add", true) => RmwOp::FAdd,
        ("sub", true) => RmwOp::FSub,
        ("min", true) => RmwOp::FMin,
        ("max", true) => RmwOp::FMax,
        _ if !call.is_int(value) => return None,
        ("min", _) if is_unsigned => RmwOp::UMin,
        ("max", _) if is_unsigned => RmwOp::UMax,
        ("add" | "sub" | "and" | "or" | "xor" | "min" | "max", _) => RmwOp::from_name(name)?,
        _ => return None,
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
    let (name, align) = (module.strings.add(scope), Align::new(module.store_size(ty)));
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
    let is_local = call.types().space(call.type_of(object)) == Some(space::LOCAL);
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
    let (object, pair) = (call.build.pointer_as(object, ty), call.build.types().literal_struct(&[ty, Type::I1], false));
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
    let (ty, plain) = (call.build.types().int(bits), Access::aligned(access.align));
    let (wanted, desired) = (call.build.load(ty, expected, plain), call.build.bitcast(desired, ty));
    let pair = exchange_if(call, object, wanted, desired, access, failure);
    let (found, succeeded) = (call.build.member(pair, 0), call.build.member(pair, 1));
    call.build.store(found, expected, plain);
    call.as_result(succeeded)
}
