//! Expands the intrinsics that a target lacks, in plain IR or in simpler intrinsics.

pub(super) mod float;
mod integer;
mod vector;

use smallvec::SmallVec;
use throughline_ir::edit::{Builder, Editor};
use throughline_ir::intrinsic::Intrinsic::{self, *};
use throughline_ir::*;

use super::memory;
use super::rewrite::{Values, finish, for_each, int_like, replace_by_blocks};
use super::survey::{Needs, Survey};
use crate::passes::convergence;

pub(super) fn run(survey: &mut Survey, edit: &mut Editor) -> Result<()> {
    for_each(survey, edit, Needs::INTRINSICS, |survey, edit, inst| {
        let Some(intrinsic) = survey.intrinsic(edit.module, edit, inst) else { return Ok(()) };
        let InstData { ty, flags, .. } = edit[inst];
        let arguments = edit.copy_arguments(inst);

        match intrinsic {
            Memcpy | Memmove | Memset => memory::expand(&survey.legal, edit, inst, intrinsic),
            MaskedLoad | MaskedStore | MaskedGather | MaskedScatter => vector::masked(edit, inst, intrinsic),
            Powi => replace_by_blocks(edit, inst, |build| Some(float::power(build, arguments[0], arguments[1]))),
            Trap => trap(edit, inst),
            _ if intrinsic.is_convergence_token() => convergence::drop_token(edit, inst),
            _ if intrinsic.is_hint() || matches!(intrinsic, StackSave | StackRestore | DebugTrap) => {
                let nothing = (ty != Type::VOID).then(|| edit.module.zero(ty));
                finish(edit, inst, nothing);
            }
            _ => {
                let build = &mut edit.instead_of(inst);
                build.set_fast_math(flags);
                let value = match intrinsic {
                    _ if intrinsic.returns_first_argument() => Some(arguments[0]),
                    IsConstant => Some(build.int(ty, 0)),
                    // The size is unknown, which is 0 as a lower bound and -1 as an upper one.
                    ObjectSize => Some(build.int(ty, -i32::from(build.edit.module.is_zero(arguments[1])))),
                    PtrMask => Some(mask_pointer(build, arguments[0], arguments[1])),
                    Constrained => unconstrain(build, inst, &arguments),
                    _ => integer::expand(&survey.legal, build, intrinsic, ty, &arguments)
                        .or_else(|| float::expand(&survey.legal, build, intrinsic, ty, &arguments))
                        .or_else(|| vector::expand(build, intrinsic, ty, &arguments)),
                };
                value.into_iter().for_each(|value| edit.replace(inst, value));
            }
        }
        Ok(())
    })
}

/// Without a way to stop, the function returns. Running on into `unreachable` would let a driver
/// drop the check that led here.
fn trap(edit: &mut Editor, inst: Inst) {
    if let Some(end) = edit.next(inst).filter(|&next| edit[next].op == Op::Unreachable) {
        let result = edit.result_type();
        let value = (result != Type::VOID).then(|| edit.module.undef(result));
        edit.set_op(end, Op::Ret);
        edit.set_operands(end, value.as_slice());
    }
    edit.erase(inst);
}

fn mask_pointer(build: &mut Builder, pointer: Value, mask: Value) -> Value {
    let ty = build.type_of(pointer);
    let bits = super::rewrite::width(build, mask);
    let int = int_like(build, ty, bits);
    let address = build.cast(CastOp::PtrToInt, pointer, int);
    let masked = build.and(address, mask);
    let distance = build.sub(masked, address);
    let moved = build.gep(Type::I8, pointer, &[distance], Flags::empty());
    build.bitcast(moved, ty)
}

/// The plain form of a constrained operation. `None` if it asks for a rounding other than the default.
fn unconstrain(build: &mut Builder, inst: Inst, arguments: &[Value]) -> Option<Value> {
    let module = &*build.edit.module;
    let ty = build.edit[inst].ty;
    let name = module.name_of(build.edit.callee(inst)?).into_owned();
    let name = name.split('.').nth(3)?;
    let word = |&argument: &Value| match module.constant(argument)? {
        Constant::Metadata(md) => std::str::from_utf8(module.md_bytes(md)).ok(),
        _ => None,
    };
    let mut words = arguments.iter().filter_map(word);
    if words.clone().any(|word| word.starts_with("round.") && !matches!(word, "round.tonearest" | "round.dynamic")) {
        return None;
    }
    let values: Values = arguments.iter().copied().take_while(|argument| word(argument).is_none()).collect();
    let op = match (name, values.len()) {
        ("fcmp" | "fcmps", 2) => Some(Op::FCmp(FloatPredicate::from_name(words.next()?)?)),
        (_, 2) => BinaryOp::from_name(name).map(Op::Binary),
        (_, 1) => CastOp::from_name(name).map(Op::Cast),
        (_, 0) => return None,
        _ => None,
    };
    Some(match op {
        Some(op) => build.value(op, ty, &values),
        None => {
            let params: SmallVec<[Type; 3]> = values.iter().map(|&value| build.type_of(value)).collect();
            let plain = Intrinsic::from_name(&format!("llvm.{name}"))?;
            let signature = build.types().function(ty, &params, false);
            (plain.is_elementwise() && plain.can_have(build.module(), signature))
                .then(|| plain.call(build, ty, &values))?
        }
    })
}
