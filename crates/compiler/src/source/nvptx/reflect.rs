//! `__nvvm_reflect`, by which a library asks how it is being compiled.

use throughline_ir::{AttributeValue, Constant, GlobalId, Inst, Module, Op, Result, Slot, Value};

/// The architecture of a function that names none, as 10 times its compute capability.
const USUAL_ARCHITECTURE: u64 = 70;

/// As in LLVM, a question that is not known has the answer 0.
pub(in crate::source) fn answer_questions(module: &mut Module) -> Result<()> {
    let askers: Vec<GlobalId> =
        ["__nvvm_reflect", "llvm.nvvm.reflect"].iter().filter_map(|name| module.find_global(name)).collect();
    for function in module.defined_functions().into_iter().filter(|_| !askers.is_empty()) {
        let mut edit = module.edit(function);
        let calls: Vec<Inst> =
            edit.all_insts().filter(|&inst| edit.callee(inst).is_some_and(|id| askers.contains(&id))).collect();
        for call in calls {
            let module = &*edit.module;
            let mut name = edit.arguments(call).first().copied();
            // Old NVVM casts the name to a generic pointer with a call.
            if let Some(cast) = name.filter(|&name| matches!(edit.op_of(name), Some(Op::Call { .. } | Op::Cast(_)))) {
                name = edit.arguments(cast.inst()).first().copied();
            }
            let question =
                name.and_then(|name| text(module, name)).filter(|_| module.types.int_bits(edit[call].ty).is_some());
            let answer =
                match question.ok_or_else(|| edit.invalid(call, "`__nvvm_reflect` must be given a string literal"))? {
                    b"__CUDA_ARCH\0" => 10 * architecture(module, function).unwrap_or(USUAL_ARCHITECTURE),
                    b"__CUDA_FTZ\0" => {
                        u64::from(module.md_u64(module.module_flag("nvvm-reflect-ftz")).is_some_and(|flag| flag != 0))
                    }
                    b"__CUDA_PREC_DIV\0" | b"__CUDA_PREC_SQRT\0" => 1,
                    _ => 0,
                };
            let ty = edit[call].ty;
            let answer = edit.module.int(ty, answer);
            edit.replace(call, answer);
        }
    }
    Ok(())
}

fn text(module: &Module, pointer: Value) -> Option<&[u8]> {
    let content = module[module.as_global(module.constant_base(pointer).0)?].initializer?;
    if let Constant::Bytes(bytes) = module.constant(content)? { Some(&module.strings[bytes]) } else { None }
}

fn architecture(module: &Module, function: GlobalId) -> Option<u64> {
    let AttributeValue::Quoted(chip) = module.attribute(module[function].attributes, Slot::Function, "target-cpu")?
    else {
        return None;
    };
    module
        .strings
        .text(chip)
        .strip_prefix("sm_")?
        .trim_end_matches(char::is_alphabetic)
        .parse::<u16>()
        .ok()
        .map(u64::from)
}
