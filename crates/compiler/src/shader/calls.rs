//! Replaces every call that is left after inlining, but for those of LLVM's own intrinsics.

use rustc_hash::FxHashMap;
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{BinaryOp, Error, Flags, GlobalId, Inst, Machine, Module, Op, Ordering, Result, Type};

use super::formula::{Call, Term};
use super::library::{self, Context};
use super::{Interface, Platform, Settings, ShaderOp, barrier, rounding};
use crate::formula::{self, Outcome};
use crate::legalize::expose_math;
use crate::source::builtins::{
    Builtin, Builtins, Declared, Library, Query, Shading, Signature, has_builtin_name, has_builtin_prefix, variables,
};

pub(super) fn lower_calls(
    module: &mut Module,
    builtins: &Builtins,
    interface: &mut Interface,
    platform: Platform,
    settings: Settings,
) -> Result<()> {
    let variables = variables::builtin_variables(module);
    let converts_halves = platform == Platform::Vulkan && !settings.has_portable_halves;
    for entry in &mut interface.entries {
        let context = Context { platform, group_size: entry.workgroup_size, converts_halves };
        let edit = &mut module.edit(entry.function);
        expose_math(edit);
        if entry.is_kernel {
            rounding::of_floats(edit);
        }
        lower_variables(edit, &variables, context)?;
        let is_call = |&inst: &Inst| matches!(edit[inst].op, Op::Call { .. } | Op::Fence(..));
        let mut calls = Vec::new();
        // Tokens go first, since other calls look at what has become of them.
        for inst in edit.all_insts().filter(is_call).collect::<Vec<_>>() {
            let Some(function) = edit.callee(inst) else {
                lower_fence(edit, inst)?;
                continue;
            };
            match (builtins.get(function), Intrinsic::of(edit.module, function)) {
                (_, Some(intrinsic)) if intrinsic.is_convergence_token() => lower_token(edit, inst, intrinsic),
                // The log takes its binding after the arguments.
                (Some(declared), _) if declared.builtin == Builtin::PRINTF => {}
                (None, None) => return Err(edit.locate(inst, refusal_of(edit.module, function, platform))),
                (declared, intrinsic) => calls.push((inst, declared, intrinsic)),
            }
        }
        // Backwards, since a formula with a loop splits its block, at the cost of the block's tail.
        for (inst, declared, intrinsic) in calls.into_iter().rev() {
            if let Some(declared) = declared {
                if let Builtin::Shading(Shading::Derivative(_) | Shading::FilterWidth) = declared.builtin {
                    entry.take_derivatives(edit, inst)?;
                }
                if let Builtin::AccessVector(access) = declared.builtin {
                    entry.keeps_subnormal_halves |= context.device_converts(access);
                }
                lower_builtin(edit, inst, declared, context)?;
            } else if let Some(cast @ (Intrinsic::FpToSiSat | Intrinsic::FpToUiSat)) = intrinsic {
                lower_saturating(edit, inst, cast == Intrinsic::FpToSiSat);
            } else if let Some(function) =
                intrinsic.and_then(|intrinsic| exact_function(edit, inst, intrinsic, entry.is_kernel))
            {
                replace_call(edit, inst, Flags::empty(), |call| Ok(library::lower_function(call, function)))?;
            }
        }
        if entry.is_kernel {
            lower_remainders(edit);
        }
        if platform == Platform::Direct3D {
            number_waves(edit, context);
        }
        rounding::of_wide_numbers(edit, platform);
    }
    Ok(())
}

/// Loads from globals such as `@__spirv_BuiltInWorkgroupId`.
fn lower_variables(edit: &mut Editor, variables: &FxHashMap<GlobalId, spirv::BuiltIn>, context: Context) -> Result<()> {
    let mut reads = Vec::new();
    variables::lower_loads(edit, variables, |build, builtin| {
        let query = Query::of_variable(builtin)?;
        let ty = variables::type_of(build.edit.module, builtin);
        // Any operation without operands can hold the place.
        let stand_in = ShaderOp::LocalIndex.build(build, ty, &[]);
        reads.push((stand_in.inst(), query));
        Some(stand_in)
    })?;
    for (inst, query) in reads {
        if formula::replace(edit, inst, Flags::empty(), |call| Some(library::query(call, context, query)))
            != Outcome::Replaced
        {
            return Err(Error::internal("a builtin variable does not have the type of its query"));
        }
    }
    Ok(())
}

/// DXIL has no index and no count of waves. Working them out takes all of the group, so it is done once, at the start.
fn number_waves(edit: &mut Editor, context: Context) {
    for op in [ShaderOp::WaveIndex, ShaderOp::WaveCount] {
        let uses: Vec<Inst> =
            edit.scan().filter(|(_, data)| ShaderOp::of(data.op) == Some(op)).map(|(inst, _)| inst).collect();
        if uses.is_empty() {
            continue;
        }
        let stand_in = op.build(&mut edit.at_entry(Origin::Prologue), Type::I32, &[]);
        let is_slot = |&inst: &Inst| matches!(edit[inst].op, Op::Alloca { .. }) && edit.operand(inst, 0).is_const();
        for slot in edit.insts(edit.entry()).filter(is_slot).collect::<Vec<_>>() {
            edit.move_before(slot, stand_in.inst());
        }
        uses.into_iter().for_each(|inst| edit.replace(inst, stand_in));
        formula::replace(edit, stand_in.inst(), Flags::empty(), |call| {
            Some(library::number_waves(call.code, context, op))
        });
    }
}

/// Why a function without a body cannot be called.
fn refusal_of(module: &Module, function: GlobalId, platform: Platform) -> Error {
    let name = Signature::of(module, function).name;
    if has_builtin_name(module, function) {
        misfit(module, function)
    } else if has_builtin_prefix(&name) {
        Error::unsupported(format!("the builtin `{name}` is not supported on {}", platform.name()))
    } else if name.starts_with("llvm.") {
        Error::unsupported(format!("the intrinsic `{name}` is not supported on {}", platform.name()))
    } else {
        let advice = crate::source::advice_on_missing_body(module, function).map(|advice| format!("; {advice}"));
        let advice = advice.unwrap_or_default();
        Error::unsupported(format!(
            "`{name}` has no body, and is no builtin function that {} has{advice}",
            platform.name()
        ))
    }
}

fn misfit(module: &Module, function: GlobalId) -> Error {
    Error::invalid(format!("this call of `{}` has the wrong types", module.name_of(function)))
}

/// The legaliser has a longer way, for any types.
fn lower_saturating(edit: &mut Editor, call: Inst, is_signed: bool) {
    let types = [edit[call].ty, edit.type_of(edit.arguments(call)[0])];
    if types.iter().all(|&ty| is_plain(edit.module, ty) && edit.module.types.scalar(ty) != Type::I1) {
        formula::replace(edit, call, Flags::empty(), |call| {
            Some(library::saturated(call.arguments[0], call.ty, is_signed))
        });
    }
}

/// `frem` is exact, and a device's own remainder is not.
fn lower_remainders(edit: &mut Editor) {
    let is_remainder = |&inst: &Inst| {
        edit[inst].op == Op::Binary(BinaryOp::FRem) && edit.module.types.scalar_bits(edit[inst].ty) <= Some(64)
    };
    for inst in edit.all_insts().filter(is_remainder).collect::<Vec<_>>().into_iter().rev() {
        formula::replace(edit, inst, Flags::empty(), |call| library::lower_function(call, Library::fmod));
    }
}

fn lower_fence(edit: &mut Editor, inst: Inst) -> Result<()> {
    let Op::Fence(ordering, _) = edit[inst].op else {
        return Err(edit.unsupported(inst, "a shader cannot make an indirect call or use inline assembly"));
    };
    if ordering > Ordering::Monotonic {
        let mut build = edit.instead_of(inst);
        let flags = build.i32(barrier::DEVICE | barrier::SHARED);
        ShaderOp::Barrier.build(&mut build, Type::VOID, &[flags]);
    }
    edit.erase(inst);
    Ok(())
}

/// A [`ShaderOp::Converge`] on the token that a call has in its bundle.
fn converge(edit: &mut Editor, call: Inst) -> throughline_ir::Value {
    let bundled = &edit.operands(call)[1 + edit.arguments(call).len()..];
    let token = bundled.iter().copied().find(|&value| !value.is_const() && edit.type_of(value) == Type::TOKEN);
    ShaderOp::Converge.build(&mut edit.instead_of(call), Type::TOKEN, token.as_slice())
}

fn lower_token(edit: &mut Editor, call: Inst, intrinsic: Intrinsic) {
    let token =
        if intrinsic == Intrinsic::ConvergenceLoop { converge(edit, call) } else { edit.module.zero(Type::TOKEN) };
    edit.replace(call, token);
}

/// Whether a builtin function could have an argument of this type.
pub(super) fn is_plain(module: &Module, ty: Type) -> bool {
    module.is_reference(ty)
        || matches!(
            module.types.scalar(ty),
            Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64
        )
}

/// The library's function for an intrinsic that the device cannot be left to do. It has none of these for `double`,
/// and leaves the special cases of some undefined, which only a shader can afford.
fn exact_function(edit: &Editor, call: Inst, intrinsic: Intrinsic, is_kernel: bool) -> Option<Library> {
    use Intrinsic::*;
    let is_double = edit.module.types.scalar(edit[call].ty) == Type::F64;
    let (function, is_needed) = match intrinsic {
        Sqrt => (Library::sqrt, is_kernel),
        Pow => (Library::pow, is_kernel || is_double),
        Atan2 => (Library::atan2, is_kernel || is_double),
        Log => (Library::log, is_kernel || is_double),
        Log2 => (Library::log2, is_kernel || is_double),
        Log10 => (Library::log10, is_kernel || is_double),
        Asin => (Library::asin, is_kernel || is_double),
        Acos => (Library::acos, is_kernel || is_double),
        Sinh => (Library::sinh, is_kernel || is_double),
        Cosh => (Library::cosh, is_kernel || is_double),
        Tanh => (Library::tanh, is_kernel || is_double),
        Sin => (Library::sin, is_double),
        Cos => (Library::cos, is_double),
        Tan => (Library::tan, is_double),
        Atan => (Library::atan, is_double),
        Exp => (Library::exp, is_double),
        Exp2 => (Library::exp2, is_double),
        Exp10 => (Library::exp10, is_double),
        _ => return None,
    };
    (is_needed && is_plain(edit.module, edit[call].ty)).then_some(function)
}

fn lower_builtin(edit: &mut Editor, inst: Inst, declared: &Declared, context: Context) -> Result<()> {
    if let Builtin::Collective(..) = declared.builtin {
        converge(edit, inst);
    }
    // The other formulas rely on the order of their steps.
    let fast_math = if let Builtin::Shading(_) = declared.builtin { edit[inst].flags } else { Flags::empty() };
    let mut types = edit.arguments(inst).iter().map(|&argument| edit.type_of(argument));
    let has_plain_types = types.all(|ty| is_plain(edit.module, ty) || ty == Type::METADATA);
    drop(types);
    if has_plain_types && replace_call(edit, inst, fast_math, |call| library::lower(call, declared, context))? {
        return Ok(());
    }
    let message = format!("the builtin `{}` is not supported on {}", declared.signature.name, context.platform.name());
    Err(edit.unsupported(inst, message))
}

/// Puts the result of `formula` in the place of a call. Says whether there was one.
pub(super) fn replace_call(
    edit: &mut Editor,
    inst: Inst,
    fast_math: Flags,
    formula: impl for<'c> FnOnce(&Call<'c>) -> Result<Option<Term<'c>>>,
) -> Result<bool> {
    let mut failure = None;
    match formula::replace(edit, inst, fast_math, |call| {
        formula(call).map_err(|error| failure = Some(error)).ok().flatten()
    }) {
        Outcome::Replaced => Ok(true),
        Outcome::Declined => failure.map_or(Ok(false), Err),
        Outcome::Misfit => {
            let callee = edit.callee(inst).expect("it is a call of a declared function");
            Err(edit.locate(inst, misfit(edit.module, callee)))
        }
    }
}
