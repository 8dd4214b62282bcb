//! Simplifies control flow.

use throughline_ir::analysis::Cfg;
use throughline_ir::edit::Editor;
use throughline_ir::*;

/// Whether there was any block that the entry cannot reach.
pub(crate) fn remove_unreachable(edit: &mut Editor) -> bool {
    let cfg = Cfg::new(edit);
    let dead: Vec<Block> = edit.blocks().filter(|&block| !cfg.is_reachable(block)).collect();
    dead.iter().rev().for_each(|&block| edit.erase_block(block, "its code can never run"));
    !dead.is_empty()
}
