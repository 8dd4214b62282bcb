//! Every pass that `opt` can run, and the only place where a name becomes a pass.

use throughline_ir::{Error, Module, Op, Result};

use crate::legalize::{self, Legal, legalize};
use crate::passes::{self, Pass, Runner};
use crate::shader::{self, Interface, MemoryRules, Platform};
use crate::source::{self, Choice, Triple};
use crate::spirv::opencl;

#[derive(Clone, Copy)]
pub(super) enum Listed {
    Pass(Pass),
    /// A step of legalisation for OpenCL, after those that it relies on.
    Legalize(&'static legalize::Step),
}

const PASSES: &[Pass] = &[
    passes::OPTIMIZE,
    passes::INLINE,
    passes::INLINE_ALL,
    passes::SROA,
    passes::MEM2REG,
    passes::FOLD,
    passes::CSE,
    passes::SIMPLIFY_CFG,
    passes::DCE,
    passes::DEFINE_FROZEN,
    passes::STATEFUL,
    passes::LOWER_COMPUTE_INPUTS,
    passes::REPAIR_DEBUG_INFO,
    passes::STRIP_DEBUG,
    passes::STRIP_VARIABLES,
    passes::DEBUGIFY,
    passes::CHECK_DEBUGIFY,
    passes::LOWER_ASSIGNMENTS,
    Pass::of_steps("lower-builtins", "turn builtins into the operations of the shader targets", |module, runner| {
        prepare_shader(module, runner).map(drop)
    }),
    Pass::of_steps(
        "lower-pointers",
        "turn pointers into a buffer and an offset, for the shader targets",
        lower_pointers,
    ),
    shader::flow::MAKE_REDUCIBLE,
    shader::flow::STRUCTURIZE,
    Pass::of_steps("scalarize", "legalise for a target with only 32-bit and 64-bit scalars", |module, runner| {
        legalize(module, &Legal::SCALAR, runner)
    }),
    Pass::of_steps("legalize", "all the steps below, for OpenCL", |module, runner| {
        legalize(module, &opencl::LEGAL, runner)
    }),
];

fn all() -> impl Iterator<Item = Listed> {
    PASSES.iter().copied().map(Listed::Pass).chain(legalize::STEPS.iter().map(Listed::Legalize))
}

/// The name of each pass that [`opt`](crate::opt) can run, and what it does.
pub fn passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    all().map(|listed| match listed {
        Listed::Pass(pass) => (pass.name, pass.summary),
        Listed::Legalize(step) => (step.name, step.summary),
    })
}

impl Listed {
    pub fn named(name: &str) -> Result<Self> {
        all()
            .find(|listed| listed.name() == name)
            .ok_or_else(|| Error::invalid(format!("there is no pass named `{name}`")))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass(pass) => pass.name,
            Self::Legalize(step) => step.name,
        }
    }

    pub fn run(self, module: &mut Module, runner: &mut Runner) -> Result<()> {
        match self {
            Self::Pass(pass) => runner.apply(module, &[pass]),
            Self::Legalize(step) => legalize::legalize_through(module, &opencl::LEGAL, runner, step),
        }
    }
}

/// The steps that Vulkan starts with.
fn prepare_shader(module: &mut Module, runner: &mut Runner) -> Result<Interface> {
    // The numbers in those operations refer to an interface that is gone.
    let mut bodies = module.globals().iter().filter_map(|&id| module.body(id));
    if bodies.any(|body| body.scan().any(|(_, data)| matches!(data.op, Op::Machine { .. }))) {
        return Err(Error::invalid(
            "the builtins are lowered already; `lower-pointers` does all that `lower-builtins` does",
        ));
    }
    legalize::refuse_scalable_vectors(module)?;
    let mut source = source::settle(module, Triple::of(module), Choice::default())?;
    passes::normalize::run(module, &mut source, passes::normalize::Native::default(), runner)?;
    shader::prepare(module, source, shader::Settings::default(), Platform::Vulkan, runner)
}

/// For a target that has only words.
fn lower_pointers(module: &mut Module, runner: &mut Runner) -> Result<()> {
    let mut interface = prepare_shader(module, runner)?;
    legalize(module, &Legal { aggregates: false, memcpy: false, ..opencl::LEGAL }, runner)?;
    runner.run(module, "lower-pointers", |module| shader::lower_pointers(module, &mut interface, MemoryRules::WORDS))
}
