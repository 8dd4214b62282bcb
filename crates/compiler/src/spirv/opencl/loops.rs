//! Loop hints. LLVM has them on the branch back to a loop's header, and SPIR-V in an `OpLoopMerge`
//! in the header.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use spirv::{Capability, LoopControl};
use throughline_ir::analysis::{Cfg, Dominators};
use throughline_ir::metadata::Kind;
use throughline_ir::{Block, Md, Module, Op, Result};

use crate::spirv::{Emitter, Layout, Merge, Version};

const UNROLL_DISABLE: &[u8] = b"llvm.loop.unroll.disable";
const UNROLL_ENABLE: &[u8] = b"llvm.loop.unroll.enable";
const UNROLL_FULL: &[u8] = b"llvm.loop.unroll.full";
const UNROLL_COUNT: &[u8] = b"llvm.loop.unroll.count";
const INDEPENDENT: &[u8] = b"llvm.loop.ivdep.enable";
const SAFE_LENGTH: &[u8] = b"llvm.loop.ivdep.safelen";

/// With debug info every loop has a node, but few modules name a hint.
pub(super) fn may_have_hints(module: &Module) -> bool {
    let hints = [UNROLL_DISABLE, UNROLL_ENABLE, UNROLL_FULL, UNROLL_COUNT, INDEPENDENT, SAFE_LENGTH];
    hints.iter().any(|hint| module.strings.find(hint).is_some())
}

pub(super) fn add_hints(emitter: &mut Emitter, layout: &mut Layout) -> Result<()> {
    let body = emitter.body();
    let mut flow = None;
    let mut merges = FxHashSet::<Block>::default();
    for &latch in &layout.order {
        let attachments = body[body.terminator(latch)].attachments;
        if attachments.is_empty() {
            continue;
        }
        let Some((control, version)) = control(emitter, emitter.module.attachment(attachments, "llvm.loop")) else {
            continue;
        };
        let (cfg, dominators) = flow.get_or_insert_with(|| {
            let cfg = Cfg::new(body);
            let dominators = Dominators::new(&cfg);
            (cfg, dominators)
        });
        let Some(header) = body.successors(latch).find(|&target| cfg.rank(target) <= cfg.rank(latch)) else { continue };
        if layout.merges[header].is_some() || !matches!(body[body.terminator(header)].op, Op::Br | Op::CondBr) {
            continue;
        }
        // A loop with several entries has no header in SPIR-V's sense.
        if !dominators.dominates(header, latch) {
            if emitter.writer.features.require(Capability::UnstructuredLoopControlsINTEL).is_ok() {
                emitter.writer.features.require_version(version, "a loop hint")?;
                layout.merges[header] = Some(Box::new(Merge::UnstructuredLoop(control)));
            }
            continue;
        }
        // A loop leaves from its end, or from its start into a block that comes after all of it.
        let mut exits = body.successors(latch).chain(body.successors(header));
        let merge = exits.find(|&exit| {
            cfg.rank(exit) > cfg.rank(latch) && dominators.dominates(header, exit) && merges.insert(exit)
        });
        emitter.writer.features.require_version(version, "a loop hint")?;
        layout.merges[header] = Some(Box::new(Merge::Loop { merge, continue_target: latch, control }));
    }
    Ok(())
}

/// The loop control for a `!llvm.loop` node, and the version that it needs. `None` if it has no
/// hint that can be written.
fn control(emitter: &Emitter, node: Md) -> Option<(SmallVec<[u32; 4]>, Version)> {
    let module = emitter.module;
    let features = &emitter.writer.features;
    let mut mask = LoopControl::NONE;
    let mut dependency_length = None;
    let mut count = None;
    // The other elements are the node itself, and the locations of the loop.
    for &hint in module.metadata.elements(node).iter().filter(|&&hint| module.metadata.is(hint, Kind::Tuple)) {
        let number = module.md_u64(module.metadata.element(hint, 1)).and_then(|number| u32::try_from(number).ok());
        match (module.md_bytes(module.metadata.element(hint, 0)), number) {
            (UNROLL_DISABLE, _) | (UNROLL_COUNT, Some(1)) => mask |= LoopControl::DONT_UNROLL,
            (UNROLL_ENABLE | UNROLL_FULL, _) => mask |= LoopControl::UNROLL,
            (UNROLL_COUNT, Some(2..)) if features.allows_version(Version(4)) => count = number,
            (INDEPENDENT, _) if features.allows_version(Version(1)) => mask |= LoopControl::DEPENDENCY_INFINITE,
            (SAFE_LENGTH, Some(1..)) if features.allows_version(Version(1)) => dependency_length = number,
            _ => {}
        }
    }
    if mask.contains(LoopControl::DONT_UNROLL) {
        mask -= LoopControl::UNROLL;
        count = None;
    }
    mask.set(LoopControl::DEPENDENCY_LENGTH, dependency_length.is_some());
    mask.set(LoopControl::PARTIAL_COUNT, count.is_some());
    let has_dependency = mask.intersects(LoopControl::DEPENDENCY_INFINITE | LoopControl::DEPENDENCY_LENGTH);
    let mut control: SmallVec<[u32; 4]> = smallvec![mask.bits()];
    control.extend(dependency_length.into_iter().chain(count));
    (!mask.is_empty()).then_some((control, Version(if count.is_some() { 4 } else { has_dependency.into() })))
}
