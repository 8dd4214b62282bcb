//! Transformations that do not depend on a target, and the table that gives every pass its name.

pub(crate) mod convergence;
pub(crate) mod dce;
mod effects;
pub(crate) mod simplify_cfg;

use throughline_ir::{Convention, Error, GlobalId, Module, Result, Slot};

use crate::legalize::{self, Legal};
use crate::shader;

/// A pass that `opt --passes` can name.
pub(crate) struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Module, &mut Runner) -> Result<()>,
}

const PASSES: &[Pass] = &[
    Pass { name: "legalize", run: |module, runner| legalize::legalize(module, &Legal::OPENCL, runner) },
    Pass { name: "lower-builtins", run: shader::lower_builtins_pass },
    Pass { name: "lower-pointers", run: shader::lower_pointers_pass },
    Pass { name: "make-reducible", run: shader::flow::make_reducible_pass },
    Pass { name: "structurize", run: shader::flow::structure_pass },
];

/// Whether the function is a kernel or a shader.
pub(crate) fn is_entry_point(module: &Module, function: GlobalId) -> bool {
    module[function].convention == Convention::SPIR_KERNEL
        || module.has_attribute(module[function].attributes, Slot::Function, "hlsl.shader")
}

pub(crate) fn find(name: &str) -> Option<&'static Pass> {
    PASSES.iter().find(|pass| pass.name == name)
}

/// Runs the steps of a pipeline, and gathers what they have to say.
#[derive(Default)]
pub(crate) struct Runner {
    pub warnings: Vec<Error>,
}

impl Runner {
    /// Runs one step. The ledger blames `name` for each variable record that it loses.
    pub fn run<T>(
        &mut self,
        module: &mut Module,
        name: &'static str,
        step: impl FnOnce(&mut Module) -> Result<T>,
    ) -> Result<T> {
        module.ledger.step = name;
        step(module)
    }
}
