//! `llvm.structured.gep` and `llvm.structured.alloca`, which leave the layout of a type to the target. Ours is the
//! module's own, so they become the plain instructions.

use throughline_ir::edit::{Builder, Operands};
use throughline_ir::{Align, AttributeList, AttributeValue, Flags, GlobalId, Module, Op, Result, Slot, Type, Value};

pub(super) fn rewrite_calls(module: &mut Module) -> Result<()> {
    let has_prefix = |module: &Module, id: GlobalId, prefix: &[u8]| module.strings[module[id].name].starts_with(prefix);
    if !module.globals().iter().any(|&id| has_prefix(module, id, b"llvm.structured.")) {
        return Ok(());
    }
    for function in module.defined_functions() {
        let mut edit = module.edit(function);
        for inst in edit.all_insts().collect::<Vec<_>>() {
            let (Some(callee), Op::Call { site, .. }) = (edit.callee(inst), edit[inst].op) else { continue };
            let attributes = edit.module.call_sites[site].attributes;
            let arguments = edit.copy_arguments(inst);
            let value = if has_prefix(edit.module, callee, b"llvm.structured.gep") {
                address(&mut edit.instead_of(inst), attributes, &arguments)
            } else if has_prefix(edit.module, callee, b"llvm.structured.alloca") {
                let ty = element_type(edit.module, attributes, Slot::Result);
                ty.map(|ty| edit.instead_of(inst).alloca(ty, Align::UNSTATED))
            } else {
                continue;
            };
            match value.filter(|&value| edit.type_of(value) == edit[inst].ty) {
                Some(value) => edit.replace(inst, value),
                None => {
                    let message = format!("this call of `{}` has the wrong types", edit.module.name_of(callee));
                    return Err(edit.invalid(inst, message));
                }
            }
        }
    }
    // The types came from attributes, and may have no size.
    throughline_ir::verify::code(module).into_iter().next().map_or(Ok(()), Err)
}

fn element_type(module: &Module, attributes: AttributeList, slot: Slot) -> Option<Type> {
    match module.attribute(attributes, slot, "elementtype")? {
        AttributeValue::Type(ty) => Some(ty),
        _ => None,
    }
}

/// Its first index is already one into the type, and those of fields may have any width.
fn address(build: &mut Builder, attributes: AttributeList, arguments: &[Value]) -> Option<Value> {
    let (&base, given) =
        arguments.split_first().filter(|(base, _)| build.edit.module.types.is_pointer(build.type_of(**base)))?;
    let whole = element_type(build.module(), attributes, Slot::Param(0))?;
    let mut indexes = Operands::from_slice(&[build.i32(0)]);
    let mut ty = whole;
    for &index in given {
        let module = &*build.edit.module;
        module.types.int_bits(build.type_of(index)).filter(|_| module.types.lanes(build.type_of(index)).is_none())?;
        let field =
            if module.types.fields(ty).is_some() { Some(u32::try_from(module.as_u64(index)?).ok()?) } else { None };
        ty = module.types.member(ty, field.map_or(0, u64::from))?;
        indexes.push(field.map_or(index, |field| build.i32(field)));
    }
    Some(build.gep(whole, base, &indexes, Flags::empty()))
}
