//! Transformations that do not depend on a target, and the table that gives every pass its name.

mod compute_inputs;
pub(crate) mod convergence;
pub(crate) mod cse;
pub(crate) mod dce;
pub(crate) mod debugify;
mod effects;
mod evaluate;
pub(crate) mod fold;
pub(crate) mod inline;
pub(crate) mod mem2reg;
mod runner;
pub(crate) mod simplify_cfg;
pub(crate) mod sroa;
mod stateful;

use throughline_ir::{Convention, Error, GlobalId, Module, Result, Slot};

use crate::legalize::{self, Legal};
use crate::shader;
use crate::spirv::opencl;
use Action::{Fallible, Plain, Steps, Warns};
pub(crate) use runner::Runner;

/// A pass that `opt --passes` can name.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    action: Action,
}

#[derive(Clone, Copy)]
enum Action {
    /// One step that cannot fail.
    Plain(fn(&mut Module)),
    Fallible(fn(&mut Module) -> Result<()>),
    /// One step that gives warnings.
    Warns(fn(&mut Module) -> Result<Vec<Error>>),
    /// It starts its own steps.
    Steps(fn(&mut Module, &mut Runner) -> Result<()>),
    /// A step of legalisation, after those that it relies on.
    Legalize,
}

macro_rules! passes {
    ($($name:literal, $action:expr, $summary:literal;)*) => {
        &[$(Pass { name: $name, summary: $summary, action: $action },)*]
    };
}

const PASSES: &[Pass] = passes![
    "optimize", Steps(optimize), "all that -O1 runs";
    "inline", Plain(inline::run), "inline small functions, and those that are called once";
    "inline-all", Steps(inline_entry_points), "inline every call into the kernels and shaders";
    "sroa", Plain(sroa::run), "split stack slots into their parts, and turn those into values";
    "mem2reg", Plain(mem2reg::run), "turn stack slots that are accessed as a whole into values";
    "fold", Plain(fold::run), "work out constants and simple identities";
    "cse", Plain(cse::run), "reuse the result of an equal instruction";
    "simplify-cfg", Plain(simplify_cfg::run), "merge blocks, and remove needless branches";
    "dce", Plain(dce::run), "remove unused instructions, functions and variables";
    "stateless-to-stateful", Fallible(stateful::run), "access a kernel's pointer arguments as a buffer and an offset";
    "lower-compute-inputs", Fallible(compute_inputs::run), "turn an HLSL entry's system-value parameters into dx.op calls";
    "repair-debug-info", Warns(|module| Ok(module.repair_debug_info())), "mend the faults in debug info that `verify` names";
    "strip-debug", Plain(Module::strip_debug_info), "remove all debug info";
    "strip-variables", Plain(Module::strip_variables), "remove all debug info but functions and lines";
    "debugify", Plain(Module::debugify), "make up a line for each instruction and a variable for each value";
    "check-debugify", Warns(|module| debugify::check(module)), "say what is missing of what `debugify` made";
    "lower-assignments", Plain(Module::lower_assignments), "turn #dbg_assign into plain values and declares";
    "lower-builtins", Steps(shader::lower_builtins_pass), "turn builtins into the operations of the shader targets";
    "lower-pointers", Steps(shader::lower_pointers_pass), "turn pointers into a buffer and an offset, for the shader targets";
    "make-reducible", Steps(shader::flow::make_reducible_pass), "give each loop one entry";
    "structurize", Steps(shader::flow::structure_pass), "give control flow the structure that Vulkan needs";
    "scalarize", Steps(|module, runner| legalize::legalize(module, &Legal::SCALAR, runner)), "legalise for a target with only 32-bit and 64-bit scalars";
    "legalize", Steps(|module, runner| legalize::legalize(module, &opencl::LEGAL, runner)), "all the steps below, for OpenCL";
];

pub(crate) fn all() -> impl Iterator<Item = Pass> {
    let steps =
        legalize::STEPS.iter().map(|step| Pass { name: step.name, summary: step.summary, action: Action::Legalize });
    PASSES.iter().copied().chain(steps)
}

pub(crate) fn find(name: &str) -> Option<Pass> {
    all().find(|pass| pass.name == name)
}

impl Pass {
    pub(crate) fn run(self, module: &mut Module, runner: &mut Runner) -> Result<()> {
        match self.action {
            Plain(run) => runner.run(module, self.name, |module| {
                run(module);
                Ok(())
            }),
            Fallible(run) => runner.run(module, self.name, run),
            Warns(run) => runner.run(module, self.name, run).map(|warnings| runner.warnings.extend(warnings)),
            Steps(run) => {
                // A step may have the name of the pass that it is in.
                let printed = runner.log.len();
                run(module, runner)?;
                if !runner.log[printed..].contains(&format!("; after {}\n", self.name)) {
                    runner.print_if_asked(module, self.name);
                }
                Ok(())
            }
            Action::Legalize => legalize::legalize_through(module, &opencl::LEGAL, runner, self.name),
        }
    }
}

/// Runs the passes with these names, in order.
pub(crate) fn run_named(module: &mut Module, runner: &mut Runner, names: &[impl AsRef<str>]) -> Result<()> {
    names.iter().map(AsRef::as_ref).try_for_each(|name| {
        find(name).ok_or_else(|| Error::new(format!("there is no pass named `{name}`")))?.run(module, runner)
    })
}

/// The pipeline of `-O1`. Functions are cleaned up first, so that the inliner sees their true size.
pub(crate) fn optimize(module: &mut Module, runner: &mut Runner) -> Result<()> {
    run_named(module, runner, &["sroa", "fold", "dce", "simplify-cfg", "inline"])?;
    run_named(module, runner, &["sroa", "fold", "simplify-cfg", "cse", "fold", "dce", "simplify-cfg"])
}

fn inline_entry_points(module: &mut Module, runner: &mut Runner) -> Result<()> {
    let mut entries = module.defined_functions();
    entries.retain(|&function| is_entry_point(module, function));
    runner.run(module, "inline-all", |module| inline::inline_all(module, &entries))
}

/// Whether the function is a kernel or a shader.
pub(crate) fn is_entry_point(module: &Module, function: GlobalId) -> bool {
    module[function].convention == Convention::SPIR_KERNEL
        || module.has_attribute(module[function].attributes, Slot::Function, "hlsl.shader")
}
