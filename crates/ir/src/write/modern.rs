//! Brings a module into the forms that LLVM 16 reads, which every later one upgrades.

use crate::entity::SideTable;
use crate::intrinsic::Intrinsic;
use crate::metadata::{Field, Kind, Md};
use crate::{AttributeList, AttributeValue, Const, Constant, Error, GlobalId, Module, Result, Slot, Type, Value};

pub(super) fn prepare(module: &mut Module) -> Result<()> {
    refuse_old_initializers(module)?;
    settle_intrinsics(module)?;
    move_retained_nodes(module);
    if module.dialect.typed_pointers {
        state_pointees(module);
    }
    // A bound is a constant in a record, where a node has a plain number.
    let metadata = &module.metadata;
    for node in metadata.nodes_of(Kind::Subrange).chain(metadata.nodes_of(Kind::CompositeType)).collect::<Vec<_>>() {
        for field in [Field::Count, Field::LowerBound, Field::UpperBound, Field::Stride, Field::Rank] {
            if let Some(number) = module.metadata.as_int(module.metadata.get(node, field)) {
                let constant = module.int(Type::I64, number).as_const().map_or(Md::NULL, Md::value);
                module.metadata.set(node, field, constant);
            }
        }
    }
    Ok(())
}

/// Later LLVMs list a function's static variables, imports and types in the function, and 16 wants them in its unit.
fn move_retained_nodes(module: &mut Module) {
    let metadata = &mut module.metadata;
    let mut moved: Vec<(Md, Field, Md)> = Vec::new();
    for function in metadata.nodes_of(Kind::Subprogram).collect::<Vec<_>>() {
        let stays = |node: &Md| matches!(metadata.kind(*node), Some(Kind::LocalVariable | Kind::Label));
        if metadata.list(function, Field::RetainedNodes).iter().all(stays) {
            continue;
        }
        let (kept, others): (Vec<Md>, Vec<Md>) =
            metadata.list(function, Field::RetainedNodes).iter().partition(|node| stays(node));
        for node in others {
            let list = match metadata.kind(node) {
                Some(Kind::GlobalVariableExpression) => Field::Globals,
                Some(Kind::ImportedEntity) => Field::Imports,
                _ => Field::RetainedTypes,
            };
            moved.push((metadata.get(function, Field::Unit), list, node));
        }
        let kept = metadata.tuple(&kept);
        metadata.set(function, Field::RetainedNodes, kept);
    }
    moved.sort_by_key(|&(unit, list, _)| (unit, list as u8));
    for group in moved.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (unit, list, _) = group[0];
        let all: Vec<Md> = metadata.list(unit, list).iter().copied().chain(group.iter().map(|entry| entry.2)).collect();
        let all = metadata.tuple(&all);
        metadata.set(unit, list, all);
    }
}

/// LLVM turns the constant expressions that it has dropped into instructions, which it can only do in code.
fn refuse_old_initializers(module: &Module) -> Result<()> {
    let mut is_seen = SideTable::<Const, bool>::default();
    for &id in module.globals() {
        let mut waiting: Vec<Const> = module[id].initializer.and_then(Value::as_const).into_iter().collect();
        while let Some(constant) = waiting.pop() {
            if matches!(module.constants[constant].kind, Constant::Expr { op, .. } if !op.is_modern_constant()) {
                let name = module.name_of(id);
                return Err(Error::unsupported(format!(
                    "today's LLVM has no constant expression for the initializer of `{name}`"
                )));
            } else if !std::mem::replace(&mut is_seen[constant], true) {
                waiting.extend(module.constant_operands(constant).iter().filter_map(|operand| operand.as_const()));
            }
        }
    }
    Ok(())
}

/// LLVM 22 took an operand from some intrinsics and kept their names, so that earlier ones reject the calls.
fn settle_intrinsics(module: &mut Module) -> Result<()> {
    use Intrinsic::*;
    let mut hints: Vec<GlobalId> = Vec::new();
    for &id in module.globals() {
        match (Intrinsic::of(module, id), module.types.params(module[id].ty).len()) {
            (Some(LifetimeStart | LifetimeEnd), 1) => hints.push(id),
            (Some(MaskedLoad | MaskedStore | MaskedGather | MaskedScatter), 3) => {
                let name = module.name_of(id);
                return Err(Error::unsupported(format!("LLVM 16 has no such form of `{name}`; run `legalize` first")));
            }
            _ => {}
        }
    }
    if hints.is_empty() {
        return Ok(());
    }
    for function in module.defined_functions() {
        let mut edit = module.edit(function);
        let calls = edit.all_insts().filter(|&inst| edit.callee(inst).is_some_and(|callee| hints.contains(&callee)));
        calls.collect::<Vec<_>>().into_iter().for_each(|call| edit.erase(call));
    }
    module.retain_globals("", |_, id| !hints.contains(&id));
    Ok(())
}

/// Pointers are written as opaque ones, so an attribute can no longer leave its type to them.
fn state_pointees(module: &mut Module) {
    for id in module.globals().to_vec() {
        module[id].attributes = with_pointees(module, module[id].attributes, module[id].ty);
    }
    for site in module.call_sites.items.keys() {
        let call = module.call_sites[site];
        module.call_sites.items[site].attributes = with_pointees(module, call.attributes, call.signature);
    }
}

fn with_pointees(module: &mut Module, mut list: AttributeList, signature: Type) -> AttributeList {
    for position in 0..module.types.params(signature).len() {
        let pointee = module.types.pointee(module.types.params(signature)[position]);
        for name in ["byval", "sret", "inalloca"] {
            if module.attribute(list, Slot::Param(position), name) == Some(AttributeValue::Flag) {
                list = module.with_attribute(list, Slot::Param(position), name, pointee.map(AttributeValue::Type));
            }
        }
    }
    list
}
