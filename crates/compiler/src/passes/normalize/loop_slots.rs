//! Each run of an `alloca` gives new memory, and a GPU has one place for all of them. That makes no difference unless
//! the address from one turn of a loop is still in use in the next.

use rustc_hash::FxHashSet;
use throughline_ir::analysis::{Cfg, Dominators};
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::{AttributeValue, Body, CastOp, Error, Inst, Module, Op, Result, Slot};

use super::Sites;

pub(super) fn refuse_lasting(module: &Module, slots: &Sites) -> Result<()> {
    for slots in slots.chunk_by(|a, b| a.0 == b.0) {
        let function = slots[0].0;
        let Some(body) = module.body(function) else { continue };
        let frees = |inst: Inst| {
            module.callee(body, inst).and_then(|id| Intrinsic::of(module, id)) == Some(Intrinsic::StackRestore)
        };
        // A front end that frees its slots does so before their scope comes round again.
        if body.all_insts().any(frees) {
            continue;
        }
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        let repeats = repeated_ranks(&cfg);
        let mut seen = FxHashSet::default();
        for &(_, slot) in slots {
            let block = body.block_of(slot);
            let is_repeated = cfg.is_reachable(block) && repeats[cfg.rank(block) as usize];
            if is_repeated && may_outlast_its_turn(module, body, &dominators, slot, &mut seen) {
                let message = "an `alloca` in a loop, whose address may outlast one turn of it, is not supported";
                return Err(module.error_at(function, body, slot, Error::unsupported(message)));
            }
        }
    }
    Ok(())
}

/// For each block in reverse postorder, whether an edge leads back over it. Every block of a cycle has one.
fn repeated_ranks(cfg: &Cfg) -> Vec<bool> {
    let mut end = 0;
    let is_spanned = |&block: &_| {
        let sources = cfg.predecessors(block).iter().filter(|&&source| cfg.is_reachable(source));
        end = sources.map(|&source| cfg.rank(source) + 1).fold(end, u32::max);
        cfg.rank(block) < end
    };
    cfg.reverse_postorder().iter().map(is_spanned).collect()
}

fn may_outlast_its_turn(
    module: &Module,
    body: &Body,
    dominators: &Dominators,
    slot: Inst,
    seen: &mut FxHashSet<Inst>,
) -> bool {
    let home = body.block_of(slot);
    let mut pending = vec![slot];
    while let Some(address) = pending.pop() {
        for used in body.uses(address) {
            let block = body.block_of(used.user);
            let passes_on = match body[used.user].op {
                Op::Phi if block == home || !dominators.dominates(home, block) => return true,
                Op::Phi | Op::Select | Op::Freeze | Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {
                    true
                }
                Op::ICmp(_) => false,
                Op::Call { .. } if !may_keep(module, body, used.user, used.position) => false,
                op if op.address_position() == Some(used.position) => false,
                _ => return true,
            };
            pending.extend((passes_on && seen.insert(used.user)).then_some(used.user));
        }
    }
    false
}

/// Whether a callee may keep the operand at `position`. No builtin does.
fn may_keep(module: &Module, body: &Body, call: Inst, position: usize) -> bool {
    let Some((callee, parameter)) = module.callee(body, call).zip(position.checked_sub(1)) else { return true };
    let attribute = |name: &str| module.attribute(module[callee].attributes, Slot::Param(parameter), name);
    let captures_nothing =
        matches!(attribute("captures"), Some(AttributeValue::Arguments(what)) if module.strings[what] == *b"none");
    module[callee].has_body()
        && !captures_nothing
        && ["nocapture", "byval", "sret"].into_iter().all(|name| attribute(name).is_none())
}
