//! Replaces every call that is left after inlining, but for those of LLVM's own intrinsics.

use rustc_hash::FxHashMap;
use throughline_ir::edit::Editor;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{BinaryOp, Flags, GlobalId, Inst, Module, Op, Ordering, Result, Type};

use super::formula::Site;
use super::{Interface, Platform, ShaderOp, barrier, hlsl, library};
use crate::builtins::Signature;

enum Callee {
    Intrinsic(Intrinsic),
    Hlsl { stem: String, is_dx: bool },
    OpenCl(Signature),
}

impl Callee {
    fn of(module: &Module, function: GlobalId) -> Self {
        let name = module.name_of(function);
        match (Intrinsic::of(module, function), hlsl::stem(&name)) {
            (Some(intrinsic), _) => Self::Intrinsic(intrinsic),
            (_, Some(stem)) => Self::Hlsl { stem: stem.to_owned(), is_dx: name.starts_with("llvm.dx.") },
            _ => Self::OpenCl(Signature::of(module, function)),
        }
    }
}

pub(super) fn lower_calls(module: &mut Module, interface: &Interface, platform: Platform) -> Result<()> {
    let mut callees = FxHashMap::default();
    for entry in &interface.entries {
        let mut edit = module.edit(entry.function);
        let is_call = |&inst: &Inst| matches!(edit[inst].op, Op::Call { .. } | Op::Fence(..));
        let mut calls = Vec::new();
        // Tokens and samplers go first, since other calls look at what has become of them.
        for inst in edit.all_insts().filter(is_call).collect::<Vec<_>>() {
            let Some(function) = edit.callee(inst) else {
                lower_fence(&mut edit, inst)?;
                continue;
            };
            let callee = callees.entry(function).or_insert_with(|| Callee::of(edit.module, function));
            match callee {
                Callee::Intrinsic(intrinsic) if intrinsic.is_convergence_token() => {
                    lower_token(&mut edit, inst, *intrinsic)
                }
                Callee::OpenCl(Signature { is_mangled: false, .. }) => {
                    lower_call(&mut edit, inst, callee, entry.is_kernel, platform)?
                }
                _ => calls.push((inst, function)),
            }
        }
        // Backwards, since a formula with a loop splits its block, at the cost of the block's tail.
        for (inst, function) in calls.into_iter().rev() {
            lower_call(&mut edit, inst, &callees[&function], entry.is_kernel, platform)?;
        }
        if entry.is_kernel {
            lower_remainders(&mut edit);
        }
    }
    Ok(())
}

/// `frem` is exact, and a device's own remainder is not.
fn lower_remainders(edit: &mut Editor) {
    let is_remainder =
        |&inst: &Inst| edit[inst].op == Op::Binary(BinaryOp::FRem) && is_plain(edit.module, edit[inst].ty);
    for inst in edit.all_insts().filter(is_remainder).collect::<Vec<_>>().into_iter().rev() {
        let site = Site::new(edit, inst, Flags::empty());
        let exact = library::lower_math(&site.call(), "fmod").map(|term| term.value);
        exact.into_iter().for_each(|exact| edit.replace(inst, exact));
    }
}

fn lower_fence(edit: &mut Editor, inst: Inst) -> Result<()> {
    let Op::Fence(ordering, _) = edit[inst].op else {
        return Err(edit.error(inst, "a shader cannot make an indirect call or use inline assembly"));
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
fn is_plain(module: &Module, ty: Type) -> bool {
    module.is_reference(ty)
        || matches!(
            module.types.scalar(ty),
            Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64
        )
}

fn lower_call(edit: &mut Editor, inst: Inst, callee: &Callee, is_kernel: bool, platform: Platform) -> Result<()> {
    let is_hlsl = matches!(callee, Callee::Hlsl { .. });
    if matches!(callee, Callee::Hlsl { stem, .. } if hlsl::is_wave(stem)) {
        converge(edit, inst);
    }
    // The library's formulas rely on the order of their steps.
    let fast_math = if is_hlsl { edit[inst].flags } else { Flags::empty() };
    let is_plain = edit.arguments(inst).iter().all(|&argument| is_plain(edit.module, edit.type_of(argument)));
    let (ty, site) = (edit[inst].ty, Site::new(edit, inst, fast_math));
    let call = site.call();
    let result = match callee {
        Callee::Intrinsic(_) if !is_plain => return Ok(()),
        _ if !is_plain => None,
        Callee::Hlsl { stem, is_dx } => hlsl::lower(&call, stem, *is_dx),
        Callee::OpenCl(signature) => library::lower(&call, signature)?,
        Callee::Intrinsic(intrinsic) => {
            use Intrinsic::*;
            let is_double = call.arguments.first().is_some_and(|first| first.is_double());
            // A device has none of these for `double`, and leaves the special cases of some undefined.
            let name = match intrinsic {
                Sqrt if is_kernel => "sqrt",
                Pow | Atan2 | Log | Log2 | Log10 | Asin | Acos | Sinh | Cosh | Tanh if is_kernel || is_double => {
                    &intrinsic.name()[5..]
                }
                Sin | Cos | Tan | Atan | Exp | Exp2 | Exp10 if is_double => &intrinsic.name()[5..],
                _ => return Ok(()),
            };
            library::lower_math(&call, name)
        }
    };
    let result = result.map(|term| (term.value, !site.is_misfit() && (ty == Type::VOID || term.ty() == ty)));
    drop(call);
    let name = edit.callee(inst).map(|function| edit.module.name_of(function)).unwrap_or_default();
    match result {
        Some((_, false)) => return Err(edit.error(inst, format!("this call of `{name}` has the wrong types"))),
        Some(_) if ty == Type::VOID => edit.erase(inst),
        Some((value, _)) => edit.replace(inst, value),
        None => {
            let message = match callee {
                Callee::OpenCl(signature) if !name.starts_with("llvm.") => {
                    format!("`{}` has no body, and is no builtin function that {} has", signature.name, platform.name())
                }
                _ => format!("the intrinsic `{name}` is not supported on {}", platform.name()),
            };
            return Err(edit.error(inst, message));
        }
    }
    Ok(())
}
