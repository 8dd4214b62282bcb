//! Refuses scalable vectors. No target has them, and later steps would take one for its least size.

use throughline_ir::{Error, Module, Op, Result, Type, TypeKind};

pub(crate) fn refuse_scalable_vectors(module: &Module) -> Result<()> {
    let is_scalable = |ty: &Type| matches!(module.types[*ty], TypeKind::ScalableVector { .. });
    let Some(first) = module.types.iter().map(|(ty, _)| ty).find(is_scalable) else { return Ok(()) };
    let message = |ty: Type| format!("the type `{}` is not supported", module.display_type(ty));
    for function in module.defined_functions() {
        let Some(body) = module.body(function) else { continue };
        for inst in body.all_insts() {
            let own = if let Op::Alloca { ty, .. } | Op::Gep(ty) = body[inst].op { ty } else { body[inst].ty };
            let operands = body.operands(inst).iter().map(|&operand| module.type_of(body, operand));
            if let Some(ty) = operands.chain([own]).find(is_scalable) {
                return Err(module.error_at(function, body, inst, Error::unsupported(message(ty))));
            }
        }
        if let Some(ty) = body.params.iter().map(|param| param.ty).find(is_scalable) {
            return Err(Error::unsupported(message(ty)).in_function(module, function));
        }
    }
    Err(Error::unsupported(message(first)))
}
