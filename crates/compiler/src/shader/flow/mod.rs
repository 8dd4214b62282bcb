//! Control flow that a shader can have: reducible loops for DXIL, and nested constructs for Vulkan.
//!
//! No block is ever copied. A path that has to share a way with others carries a selector, which
//! says where it is really going.

mod reducible;
mod repair;
mod routes;
mod structure;

use throughline_ir::edit::Editor;
use throughline_ir::{Block, Inst, Machine, Result};

pub(crate) use reducible::make_reducible;
pub(crate) use structure::{Breaks, Construct, structure};

use super::ShaderOp;
use crate::passes::Pass;

/// SPIR-V's limit on constructs inside one another.
const DEEPEST_NESTING: usize = 1023;

fn check_nesting(edit: &Editor, block: Block, depth: usize) -> Result<()> {
    if depth < DEEPEST_NESTING {
        return Ok(());
    }
    Err(edit.limit(edit.terminator(block), format!("control flow is nested more than {DEEPEST_NESTING} deep")))
}

/// Erases the convergence tokens. Returns `(header, block)` for each block that must run inside the
/// loop with that header, so that only the lanes of one iteration run it together.
pub(crate) fn take_convergence(edit: &mut Editor) -> Vec<(Block, Block)> {
    let is_token = |inst: &Inst| ShaderOp::of(edit[*inst].op) == Some(ShaderOp::Converge);
    let tokens: Vec<Inst> = edit.scan().map(|(inst, _)| inst).filter(is_token).collect();
    let tie = |&inst: &Inst| Some((edit.block_of(edit.operands(inst).first()?.as_inst()?), edit.block_of(inst)));
    let ties = tokens.iter().filter_map(tie).collect();
    tokens.into_iter().for_each(|inst| edit.erase(inst));
    ties
}

pub(crate) const MAKE_REDUCIBLE: Pass = Pass::fallible("make-reducible", "give each loop one entry", |module| {
    for function in module.defined_functions() {
        make_reducible(&mut module.edit(function))?;
    }
    Ok(Vec::new())
});

pub(crate) const STRUCTURIZE: Pass =
    Pass::fallible("structurize", "give control flow the structure that Vulkan needs", |module| {
        for function in module.defined_functions() {
            let edit = &mut module.edit(function);
            let graph = make_reducible(edit)?;
            structure(edit, graph, Breaks::AnyDepth)?;
        }
        Ok(Vec::new())
    });
