//! Transformations that do not depend on a target.

mod compute_inputs;
pub(crate) mod convergence;
mod cse;
pub(crate) mod dce;
pub(crate) mod debugify;
mod effects;
mod evaluate;
mod fold;
pub(crate) mod freeze;
pub(crate) mod inline;
pub(crate) mod mem2reg;
pub(crate) mod normalize;
mod runner;
pub(crate) mod simplify_cfg;
pub(crate) mod sroa;
mod stateful;

use throughline_ir::Module;

pub(crate) use self::runner::{Pass, Runner, Watcher};
use crate::source;

/// Functions are cleaned up first, so that the inliner sees their true size.
pub(crate) const OPTIMIZE: Pass = Pass::of_steps("optimize", "all that -O1 runs", |module, runner| {
    runner.apply(module, &[SROA, FOLD, DCE, SIMPLIFY_CFG, INLINE])?;
    runner.apply(module, &[SROA, FOLD, SIMPLIFY_CFG, CSE, FOLD, DCE, SIMPLIFY_CFG])
});

pub(crate) const INLINE: Pass =
    Pass::new("inline", "inline small functions, and those that are called once", inline::run);
pub(crate) const INLINE_ALL: Pass =
    Pass::fallible("inline-all", "inline every call into the kernels and shaders", |module| {
        let mut entries = module.defined_functions();
        entries.retain(|&function| source::is_entry_point(module, function));
        inline::inline_all(module, &entries).map(|()| Vec::new())
    });
pub(crate) const SROA: Pass =
    Pass::new("sroa", "split stack slots into their parts, and turn those into values", sroa::run);
pub(crate) const MEM2REG: Pass =
    Pass::new("mem2reg", "turn stack slots that are accessed as a whole into values", mem2reg::run);
pub(crate) const FOLD: Pass = Pass::new("fold", "work out constants and simple identities", fold::run);
pub(crate) const CSE: Pass = Pass::new("cse", "reuse the result of an equal instruction", cse::run);
pub(crate) const SIMPLIFY_CFG: Pass =
    Pass::new("simplify-cfg", "merge blocks, and remove needless branches", simplify_cfg::run);
pub(crate) const DCE: Pass = Pass::new("dce", "remove unused instructions, functions and variables", dce::run);

pub(crate) const DEFINE_FROZEN: Pass =
    Pass::new("define-frozen", "give a value to all that is undefined and leads to a `freeze`", freeze::run);
pub(crate) const STATEFUL: Pass = Pass::fallible(
    "stateless-to-stateful",
    "access a kernel's pointer arguments as a buffer and an offset",
    |module| stateful::run(module).map(|()| Vec::new()),
);
pub(crate) const LOWER_COMPUTE_INPUTS: Pass =
    Pass::fallible("lower-compute-inputs", "turn an HLSL entry's system-value parameters into dx.op calls", |module| {
        compute_inputs::run(module).map(|()| Vec::new())
    });

pub(crate) const REPAIR_DEBUG_INFO: Pass =
    Pass::fallible("repair-debug-info", "mend the faults in debug info that `verify` names", |module| {
        Ok(module.repair_debug_info())
    });
pub(crate) const STRIP_DEBUG: Pass = Pass::new("strip-debug", "remove all debug info", Module::strip_debug_info);
pub(crate) const STRIP_VARIABLES: Pass =
    Pass::new("strip-variables", "remove all debug info but functions and lines", Module::strip_variables);
pub(crate) const DEBUGIFY: Pass =
    Pass::new("debugify", "make up a line for each instruction and a variable for each value", Module::debugify);
pub(crate) const CHECK_DEBUGIFY: Pass =
    Pass::fallible("check-debugify", "say what is missing of what `debugify` made", |module| debugify::check(module));
pub(crate) const LOWER_ASSIGNMENTS: Pass =
    Pass::new("lower-assignments", "turn #dbg_assign into plain values and declares", Module::lower_assignments);
