//! Gives the arguments of kernels the types that drivers take (the OpenCL SPIR-V Environment, "Kernel Arguments").
//! The bytes that a host passes stay the same.

use throughline_ir::edit::{Editor, Origin};
use throughline_ir::{Access, AttributeValue, CastOp, Global, GlobalId, Module, Op, Slot, Type, TypeKind, Value};

use crate::source::{Handle, space};

/// That of `long16`, the most that OpenCL C has a type for.
const GREATEST_ALIGNMENT: u64 = 128;

/// No function may call the kernel.
pub(super) fn make_legal(edit: &mut Editor) {
    for position in 0..edit.params.len() {
        let ty = edit.params[position].ty;
        let function = edit.function();
        let attributes = edit.module[function].attributes;
        let by_value = edit.module.attribute(attributes, Slot::Param(position), "byval");
        let types = &mut edit.module.types;
        let held = match by_value {
            Some(AttributeValue::Type(held)) => Some(held),
            Some(_) => types.pointee(ty),
            None => None,
        };
        if let Some(held) = held.filter(|&held| types.fields(held).is_none()) {
            // Only a struct can be passed by a pointer to a copy.
            let wrapped = types.literal_struct(&[held], false);
            let pointer = types.pointer(types.space_of(ty), types.pointee(ty).map(|_| wrapped));
            pass_copy(edit, position, wrapped);
            retype(edit, position, pointer, Op::Cast(CastOp::Bitcast));
        } else if held.is_none() && types.space(ty) == Some(space::GENERIC) && types.is_pointer(ty) {
            // All that a host can pass for it is a buffer.
            let global = types.pointer(space::GLOBAL, types.pointee(ty));
            retype(edit, position, global, Op::Cast(CastOp::AddrSpaceCast));
        } else if ty == Type::I1 {
            retype(edit, position, Type::I8, Op::Cast(CastOp::Trunc));
        } else if matches!(types[ty], TypeKind::Array { .. }) {
            // As Clang passes a struct, which is the one way that all drivers know.
            let wrapped = types.literal_struct(&[ty], false);
            let pointer = edit.module.pointer_to(wrapped, space::PRIVATE);
            pass_copy(edit, position, wrapped);
            retype_with(edit, position, pointer, |build, param| {
                let address = build.pointer_as(param, ty);
                build.load(ty, address, Access::default())
            });
        }
    }
}

fn pass_copy(edit: &mut Editor, position: usize, held: Type) {
    let function = edit.function();
    let attributes = edit.module[function].attributes;
    let held = Some(AttributeValue::Type(held));
    edit.module[function].attributes = edit.module.with_attribute(attributes, Slot::Param(position), "byval", held);
}

fn retype(edit: &mut Editor, position: usize, ty: Type, cast: Op) {
    let old = edit.params[position].ty;
    if old != ty {
        retype_with(edit, position, ty, |build, param| build.inst(cast, old, &[param]).into());
    }
}

/// `recover` makes the old value from the parameter of its new type.
fn retype_with(
    edit: &mut Editor,
    position: usize,
    ty: Type,
    recover: impl FnOnce(&mut throughline_ir::edit::Builder, Value) -> Value,
) {
    let param = Value::param(position);
    let old = edit.params[position].ty;
    // The uses wait on a stand-in, so that the one in `recover` is not among them.
    let poison = edit.module.poison(old);
    let stand_in = edit.at_entry(Origin::Prologue).inst(Op::Freeze, old, &[poison]);
    edit.replace_uses(param, stand_in.into());
    edit.set_param_type(position, ty);
    let value = recover(&mut edit.instead_of(stand_in), param);
    edit.replace(stand_in, value);
}

/// A driver aligns the memory for a `local` argument as its pointee, whatever the decorations say. So this runs once
/// the pointees are chosen, and replaces those that would give less than the code counts on.
pub(super) fn align_local_memory(module: &mut Module, kernel: GlobalId) {
    // Only the signature has the pointees, and not the parameters of the body.
    let Global { ty: signature, space, .. } = module[kernel];
    let mut params = module.types.params(signature).to_vec();
    let edit = &mut module.edit(kernel);
    for (position, param) in params.iter_mut().enumerate() {
        let ty = *param;
        let module = &*edit.module;
        if module.types.space(ty) != Some(space::SHARED) || Handle::of(module, ty).is_some() {
            continue;
        }
        let wanted = match module.attribute(module[kernel].attributes, Slot::Param(position), "align") {
            Some(AttributeValue::Int(bytes)) => bytes,
            _ if module.dialect.typed_pointers => continue,
            _ => strictest_shared_access(edit),
        };
        let wanted = wanted.min(GREATEST_ALIGNMENT);
        if module.types.pointee(ty).map_or(1, |pointee| module.align_of(pointee)) < wanted {
            let types = &mut edit.module.types;
            let pointee = match wanted {
                ..=4 => Type::I32,
                GREATEST_ALIGNMENT => types.vector(Type::I64, 16),
                _ => types.vector(Type::I32, wanted as u32 / 4),
            };
            *param = types.pointer(space::SHARED, Some(pointee));
        }
    }
    let types = &mut edit.module.types;
    let signature = types.function(types.result(signature), &params, types.is_variadic(signature));
    edit.module.retype(kernel, signature, space);
}

fn strictest_shared_access(edit: &Editor) -> u64 {
    let alignment = |(inst, data): (_, &throughline_ir::InstData)| {
        let (Op::Load(access) | Op::Store(access)) = data.op else { return None };
        let address = edit.operand(inst, data.op.address_position()?);
        let held = if data.ty == Type::VOID { edit.type_of(edit.operand(inst, 0)) } else { data.ty };
        let is_shared = edit.module.types.space(edit.type_of(address)) == Some(space::SHARED);
        is_shared.then(|| edit.module.align_or_natural(access.align, held).bytes()).flatten()
    };
    edit.scan().filter_map(alignment).fold(1, u64::max)
}
