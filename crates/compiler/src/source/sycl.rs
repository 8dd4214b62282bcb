//! SYCL's specialisation constants, as `-fsycl-device-only` leaves them for Intel's linker to number.
//!
//! A call names the `specialization_id` that holds the default. Each scalar in that becomes one of SPIR-V's constants.

use rustc_hash::FxHashMap;
use throughline_ir::edit::{Builder, Editor, Operands};
use throughline_ir::{Access, GlobalId, Inst, Module, Result, Type, Value};

/// Past this, a device would not take them anyway.
const MOST_SCALARS: u64 = 1 << 12;

fn is_getter(module: &Module, id: GlobalId) -> bool {
    let prefixes = [&b"_Z37__sycl_getScalar2020SpecConstantValue"[..], b"_Z40__sycl_getComposite2020SpecConstantValue"];
    !module[id].has_body() && prefixes.iter().any(|prefix| module.strings[module[id].name].starts_with(prefix))
}

pub(super) fn number_constants(module: &mut Module) -> Result<()> {
    if !module.globals().iter().any(|&id| is_getter(module, id)) {
        return Ok(());
    }
    let mut calls = Vec::new();
    for function in module.defined_functions() {
        let edit = module.edit(function);
        for inst in edit.all_insts().filter(|&inst| edit.callee(inst).is_some_and(|id| is_getter(edit.module, id))) {
            let unknown = || edit.invalid(inst, "this call names no specialisation constant of its type");
            calls.push((function, inst, holder(&edit, inst).ok_or_else(unknown)?));
        }
    }
    // The numbers follow the order of the definitions, so they do not depend on which kernel is compiled.
    let mut first_numbers: FxHashMap<GlobalId, u32> = calls.iter().map(|call| (call.2, 0)).collect();
    let mut next = 0;
    for id in module.globals() {
        if let Some(first) = first_numbers.get_mut(id) {
            *first = next;
            next += scalars_in(module, module[*id].ty) as u32;
        }
    }
    for (function, inst, holder) in calls {
        let edit = &mut module.edit(function);
        let default = edit.module[holder].initializer.and_then(|whole| edit.module.constant_member(whole, 0));
        let ty = edit[inst].ty;
        let destination = edit.arguments(inst)[0];
        let build = &mut edit.instead_of(inst);
        let value = default.and_then(|default| specialised(build, default, &mut first_numbers[&holder].clone()));
        let value = value.ok_or_else(|| build.unsupported("a specialisation constant must be made of numbers"))?;
        if ty == Type::VOID {
            build.store(value, destination, Access::default());
            edit.erase(inst);
        } else {
            // A `bool` is a byte in memory.
            let value = if ty == Type::I1 { build.trunc(value, ty) } else { value };
            edit.replace(inst, value);
        }
    }
    Ok(())
}

/// The arguments end with the constant's name, its default, and a buffer that only emulation needs.
fn holder(edit: &Editor, call: Inst) -> Option<GlobalId> {
    let module = &*edit.module;
    let (destination, &[_, default, _]) = edit.arguments(call).split_last_chunk()?;
    let (base, 0) = module.constant_base(default) else { return None };
    let holder = module.as_global(base).filter(|&id| module[id].is_variable())?;
    let &[held] = module.types.fields(module[holder].ty)? else { return None };
    let fits = match (edit[call].ty, destination) {
        (Type::VOID, &[destination]) => module.types.is_pointer(edit.type_of(destination)),
        (Type::I1, []) => held == Type::I8,
        (result, _) => result == held,
    };
    (fits && scalars_in(module, held) <= MOST_SCALARS).then_some(holder)
}

fn scalars_in(module: &Module, ty: Type) -> u64 {
    let types = &module.types;
    match (types.fields(ty), types.member(ty, 0).zip(types.member_count(ty))) {
        (Some(fields), _) => {
            // Stopping at the limit keeps a type that doubles at each level from taking for ever.
            let add =
                |sum: u64, &field: &Type| (sum <= MOST_SCALARS).then(|| sum.saturating_add(scalars_in(module, field)));
            fields.iter().try_fold(0, add).unwrap_or(u64::MAX).max(1)
        }
        (None, Some((element, count))) => scalars_in(module, element).saturating_mul(count).max(1),
        (None, None) => 1,
    }
}

fn specialised(build: &mut Builder, default: Value, next: &mut u32) -> Option<Value> {
    let ty = build.type_of(default);
    if let Some(count) = build.types().member_count(ty) {
        let member = |index: u64| {
            let default = build.module().constant_member(default, index)?;
            specialised(build, default, next)
        };
        let members: Operands = (0..count).map(member).collect::<Option<_>>()?;
        return Some(build.compose(ty, &members));
    }
    let number = build.i32(*next);
    *next += 1;
    // Padding has no default.
    if build.module().is_undefined(default) {
        return Some(default);
    }
    build.module().as_bits(default)?;
    Some(build.intrinsic("__spirv_SpecConstant", &[ty], ty, &[number, default]))
}
