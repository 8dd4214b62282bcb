//! Makes a half-lowered module into one that LLVM's text can spell.

use throughline_ir::{Inst, Machine, Module, Type};

use crate::shader::ShaderOp;

/// Turns each operation of the shader targets into a call, such as one of `llvm.shader.GlobalId.i32.i32`.
/// They are intrinsics since nothing else may have a token.
pub(super) fn declare_operations(module: &mut Module) {
    for function in module.defined_functions() {
        let edit = &mut module.edit(function);
        let operations: Vec<(Inst, ShaderOp)> =
            edit.all_insts().filter_map(|inst| Some((inst, ShaderOp::of(edit[inst].op)?))).collect();
        for (inst, op) in operations {
            let result = edit[inst].ty;
            let operands = edit.copy_operands(inst);
            let types: Vec<Type> =
                [result].into_iter().chain(operands.iter().map(|&operand| edit.type_of(operand))).collect();
            let call = edit.instead_of(inst).intrinsic(&format!("llvm.shader.{op:?}"), &types, result, &operands);
            if result == Type::VOID { edit.erase(inst) } else { edit.replace(inst, call) }
        }
    }
}
