//! The debug info of LLVM 3.7, which DXIL still has.
//!
//! Its links point the other way: a unit lists its subprograms, and a subprogram or a variable
//! names the global that it describes. Readers turn that into today's form, which is the only one
//! that passes see. The printer and the bitcode writer turn it back.

mod downgrade;
mod fields;
mod upgrade;

pub(crate) use downgrade::downgrade;
pub use downgrade::obstacle;
pub(crate) use upgrade::{upgrade, upgrade_expression, upgrade_text};

use crate::entity::SideTable;
use crate::metadata::{Attachments, Md, Node};
use crate::{Constant, Module, Record, Type};

/// The nodes that the module uses, each once.
fn reachable_nodes(module: &Module) -> Vec<Md> {
    let metadata = &module.metadata;
    let mut nodes = Vec::new();
    let mut seen = SideTable::<Node, bool>::with_len(metadata.node_count());
    let mut reach = |nodes: &mut Vec<Md>, md: Md| {
        nodes.extend(md.as_node().filter(|&node| !std::mem::replace(&mut seen[node], true)).map(Md::from));
    };
    let attached = |attachments: Attachments| metadata.attachments[attachments].iter().map(|entry| entry.node);
    metadata.named.iter().flat_map(|entry| &entry.1).for_each(|&md| reach(&mut nodes, md));
    for &id in module.globals() {
        attached(module[id].attachments).for_each(|md| reach(&mut nodes, md));
        let Some(body) = module.body(id) else { continue };
        for (_, inst) in body.scan() {
            attached(inst.attachments).chain([inst.source.location]).for_each(|md| reach(&mut nodes, md));
        }
        for record in body.records() {
            [body[record].variable, body[record].location].into_iter().for_each(|md| reach(&mut nodes, md));
        }
    }
    for (_, constant) in module.constants.iter() {
        if let Constant::Metadata(md) = constant.kind {
            reach(&mut nodes, md);
        }
    }
    let mut next = 0;
    while let Some(&md) = nodes.get(next) {
        metadata.operands(md).iter().for_each(|&operand| reach(&mut nodes, operand));
        next += 1;
    }
    nodes
}

fn change_records(module: &mut Module, mut change: impl FnMut(&mut Module, &mut Record)) {
    for id in module.defined_functions() {
        let Some(mut body) = module[id].body.take() else { continue };
        body.records.table.values_mut().for_each(|record| change(module, record));
        module.set_body(id, body);
    }
}

/// Gives the declaration of `llvm.dbg.value`, if there is one, these parameters.
fn retype_value_intrinsic(module: &mut Module, params: &[Type]) {
    if let Some(id) =
        module.find_global("llvm.dbg.value").filter(|&id| module[id].is_function() && !module[id].has_body())
    {
        let signature = module.types.function(Type::VOID, params, false);
        module.retype(id, signature, module[id].space);
    }
}
