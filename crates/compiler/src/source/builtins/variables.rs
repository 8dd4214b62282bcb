//! SPIR-V's builtin variables, which a module may declare as globals and load from.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::BuiltIn;
use throughline_ir::analysis::GepStep;
use throughline_ir::edit::{Builder, Editor};
use throughline_ir::*;

use super::variable_named;
use crate::source::space;

/// The one type that OpenCL gives a builtin.
pub(crate) fn type_of(module: &mut Module, builtin: BuiltIn) -> Type {
    use BuiltIn::*;
    let size = module.types.int(module.layout.pointer_bits(space::GLOBAL));
    match builtin {
        GlobalInvocationId | LocalInvocationId | WorkgroupId | GlobalOffset => module.types.vector(size, 3),
        GlobalSize | WorkgroupSize | NumWorkgroups | EnqueuedWorkgroupSize => module.types.vector(size, 3),
        GlobalLinearId | LocalInvocationIndex => size,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            module.types.vector(Type::I32, 4)
        }
        _ => Type::I32,
    }
}

/// `value` as an integer of type `ty`, if the two have the same shape.
pub(crate) fn fit(build: &mut Builder, value: Value, ty: Type) -> Option<Value> {
    let from = build.type_of(value);
    let types = &build.edit.module.types;
    (types.int_bits(ty).is_some() && types.lanes(from) == types.lanes(ty)).then(|| build.resize(value, ty, false))
}

/// The globals such as `@__spirv_BuiltInWorkgroupId`.
pub(crate) fn builtin_variables(module: &Module) -> FxHashMap<GlobalId, BuiltIn> {
    let variables = module.globals().iter().filter(|&&id| module[id].is_variable());
    variables.filter_map(|&id| Some((id, variable_named(&module.name_of(id))?))).collect()
}

/// The global that an address is made from, and the steps from there. Real addresses of builtins
/// take two or three.
fn trace(edit: &Editor, mut address: Value) -> Option<(GlobalId, SmallVec<[GepStep; 4]>)> {
    let mut steps = SmallVec::new();
    for _ in 0..16 {
        let (op, operands) = match (address.as_inst(), edit.module.constant(address)) {
            (Some(inst), _) => (edit[inst].op, edit.operands(inst)),
            (_, Some(Constant::Expr { op, operands, .. })) => (op, &edit.module.value_lists[operands]),
            _ => return edit.module.as_global(address).map(|global| (global, steps)),
        };
        match op {
            Op::Gep(source) => steps.extend(edit.module.gep_steps(source, &operands[1..])),
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {}
            _ => return None,
        }
        address = operands[0];
    }
    None
}

/// Turns each load from one of `variables` into a part of what `read` gives for its builtin.
pub(crate) fn lower_loads(
    edit: &mut Editor,
    variables: &FxHashMap<GlobalId, BuiltIn>,
    mut read: impl FnMut(&mut Builder, BuiltIn) -> Option<Value>,
) -> Result<()> {
    if variables.is_empty() {
        return Ok(());
    }
    let mut addresses = Vec::new();
    let is_candidate = |&inst: &Inst| matches!(edit[inst].op, Op::Load(_) | Op::Gep(_) | Op::Cast(_));
    for inst in edit.all_insts().filter(is_candidate).collect::<Vec<_>>() {
        let address = if let Op::Load(_) = edit[inst].op { edit.operand(inst, 0) } else { inst.into() };
        let Some((global, steps)) = trace(edit, address).filter(|found| variables.contains_key(&found.0)) else {
            continue;
        };
        if address == inst.into() {
            addresses.push(inst);
            continue;
        }
        let ty = edit[inst].ty;
        let build = &mut edit.instead_of(inst);
        let value = read(build, variables[&global]).and_then(|whole| part_of(build, whole, &steps, ty));
        let value = value.ok_or_else(|| {
            edit.unsupported(inst, format!("this load from `{}` is not supported", edit.module.name_of(global)))
        })?;
        edit.replace(inst, value);
    }
    for inst in addresses.into_iter().rev() {
        if !edit.is_used(inst) {
            edit.erase(inst);
        }
    }
    Ok(())
}

fn part_of(build: &mut Builder, whole: Value, steps: &[GepStep], ty: Type) -> Option<Value> {
    let whole_type = build.type_of(whole);
    let lane_bytes = build.module().store_size(ty).max(1);
    if build.types().lanes(whole_type).is_none() || build.types().lanes(ty).is_some() {
        return fit(build, whole, ty).filter(|_| steps.iter().all(|&step| step == GepStep::Bytes(0)));
    }
    let mut lane = build.i32(0);
    for &step in steps {
        let more = match step {
            GepStep::Bytes(bytes) if (bytes as u64).is_multiple_of(lane_bytes) => {
                build.int(Type::I32, bytes / lane_bytes as i64)
            }
            GepStep::Scaled { index, stride } if stride == lane_bytes => build.resize(index, Type::I32, true),
            _ => return None,
        };
        lane = build.add(lane, more);
    }
    let value = build.extract_element(whole, lane);
    fit(build, value, ty)
}
