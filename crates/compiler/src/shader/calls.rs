//! Replaces every call that is left after inlining, but for those of LLVM's own intrinsics.

use throughline_ir::edit::Editor;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{BinaryOp, Error, Flags, GlobalId, Inst, Module, Op, Ordering, Result, Type};

use super::formula::{Call, Site, Term};
use super::{Interface, Platform, ShaderOp, barrier, library};
use crate::source::builtins::{Builtin, Builtins, Conversion, Declared, Library, Signature, has_builtin_name};

pub(super) fn lower_calls(
    module: &mut Module,
    builtins: &Builtins,
    interface: &Interface,
    platform: Platform,
) -> Result<()> {
    for entry in &interface.entries {
        let edit = &mut module.edit(entry.function);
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
                (None, None) => return Err(edit.locate(inst, refusal_of(edit.module, function, platform))),
                (declared, intrinsic) => calls.push((inst, declared, intrinsic)),
            }
        }
        // Backwards, since a formula with a loop splits its block, at the cost of the block's tail.
        for (inst, declared, intrinsic) in calls.into_iter().rev() {
            if let Some(declared) = declared.filter(|declared| !is_left_to_legalizer(edit, inst, declared.builtin)) {
                lower_builtin(edit, inst, declared, platform)?;
            } else if let Some(function) =
                intrinsic.and_then(|intrinsic| exact_function(edit, inst, intrinsic, entry.is_kernel))
            {
                replace_call(edit, inst, Flags::empty(), |call| Ok(library::lower_function(call, function)))?;
            }
        }
        if entry.is_kernel {
            lower_remainders(edit);
        }
    }
    Ok(())
}

/// Why a function without a body cannot be called.
fn refusal_of(module: &Module, function: GlobalId, platform: Platform) -> Error {
    let name = Signature::of(module, function).name;
    if has_builtin_name(module, function) {
        misfit(module, function)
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

/// `frem` is exact, and a device's own remainder is not.
fn lower_remainders(edit: &mut Editor) {
    let is_remainder =
        |&inst: &Inst| edit[inst].op == Op::Binary(BinaryOp::FRem) && is_plain(edit.module, edit[inst].ty);
    for inst in edit.all_insts().filter(is_remainder).collect::<Vec<_>>().into_iter().rev() {
        let site = Site::new(edit, inst, Flags::empty());
        let exact = library::lower_function(&site.call(), Library::fmod).map(|term| term.value);
        exact.into_iter().for_each(|exact| edit.replace(inst, exact));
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

/// A constrained conversion that rounds to nearest is a plain one.
fn is_left_to_legalizer(edit: &Editor, call: Inst, builtin: Builtin) -> bool {
    let Builtin::ConvertAsTold { from_unsigned } = builtin else { return false };
    Conversion::as_told(edit.module, edit.arguments(call)[1], from_unsigned).is_none()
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

fn lower_builtin(edit: &mut Editor, inst: Inst, declared: &Declared, platform: Platform) -> Result<()> {
    if let Builtin::Collective(..) = declared.builtin {
        converge(edit, inst);
    }
    // The other formulas rely on the order of their steps.
    let fast_math = if let Builtin::Shading(_) = declared.builtin { edit[inst].flags } else { Flags::empty() };
    let mut types = edit.arguments(inst).iter().map(|&argument| edit.type_of(argument));
    let has_plain_types = types.all(|ty| is_plain(edit.module, ty) || ty == Type::METADATA);
    drop(types);
    if has_plain_types && replace_call(edit, inst, fast_math, |call| library::lower(call, declared))? {
        return Ok(());
    }
    let message = format!("the builtin `{}` is not supported on {}", declared.signature.name, platform.name());
    Err(edit.unsupported(inst, message))
}

/// Puts the result of `formula` in the place of a call. Says whether there was one.
pub(super) fn replace_call(
    edit: &mut Editor,
    inst: Inst,
    fast_math: Flags,
    formula: impl for<'c> FnOnce(&Call<'c>) -> Result<Option<Term<'c>>>,
) -> Result<bool> {
    let ty = edit[inst].ty;
    let site = Site::new(edit, inst, fast_math);
    let result =
        formula(&site.call())?.map(|term| (term.value, !site.is_misfit() && (ty == Type::VOID || term.ty() == ty)));
    match result {
        Some((_, false)) => {
            let callee = edit.callee(inst).expect("it is a call of a declared function");
            return Err(edit.locate(inst, misfit(edit.module, callee)));
        }
        Some(_) if ty == Type::VOID => edit.erase(inst),
        Some((value, _)) => edit.replace(inst, value),
        None => {}
    }
    Ok(result.is_some())
}
