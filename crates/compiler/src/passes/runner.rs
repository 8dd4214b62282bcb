//! Runs passes and their steps, so that each is blamed for the debug info that it loses.

use throughline_ir::{self as ir, Error, Module, Result};

/// A transformation of a whole module.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    /// What the command line and the debug report call it.
    pub name: &'static str,
    pub summary: &'static str,
    action: Action,
}

#[derive(Clone, Copy)]
enum Action {
    Plain(fn(&mut Module)),
    /// It gives its warnings.
    Fallible(fn(&mut Module) -> Result<Vec<Error>>),
    Steps(fn(&mut Module, &mut Runner) -> Result<()>),
}

impl Pass {
    /// One step that cannot fail.
    pub const fn new(name: &'static str, summary: &'static str, run: fn(&mut Module)) -> Self {
        Self { name, summary, action: Action::Plain(run) }
    }

    /// One step that may fail, or give warnings.
    pub const fn fallible(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Module) -> Result<Vec<Error>>,
    ) -> Self {
        Self { name, summary, action: Action::Fallible(run) }
    }

    /// One that starts its own steps, each through [`Runner::run`].
    pub const fn of_steps(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Module, &mut Runner) -> Result<()>,
    ) -> Self {
        Self { name, summary, action: Action::Steps(run) }
    }
}

/// Sees the module on both sides of each step.
pub(crate) trait Watcher {
    fn before(&mut self, module: &Module);
    fn after(&mut self, step: &'static str, module: &Module);
}

#[derive(Default)]
pub(crate) struct Runner<'w> {
    pub warnings: Vec<Error>,
    watcher: Option<&'w mut dyn Watcher>,
}

impl<'w> Runner<'w> {
    pub fn watched_by(watcher: &'w mut dyn Watcher) -> Self {
        Self { warnings: Vec::new(), watcher: Some(watcher) }
    }

    pub fn apply(&mut self, module: &mut Module, passes: &[Pass]) -> Result<()> {
        passes.iter().try_for_each(|pass| match pass.action {
            Action::Plain(run) => self.run(module, pass.name, |module| {
                run(module);
                Ok(())
            }),
            Action::Fallible(run) => self.run(module, pass.name, run).map(|warnings| self.warnings.extend(warnings)),
            Action::Steps(run) => run(module, self),
        })
    }

    /// Runs one step. The ledger blames `name` for each variable record that it loses.
    pub fn run<T>(
        &mut self,
        module: &mut Module,
        name: &'static str,
        step: impl FnOnce(&mut Module) -> Result<T>,
    ) -> Result<T> {
        module.ledger.step = name;
        if let Some(watcher) = &mut self.watcher {
            watcher.before(module);
        }
        let result = step(module)?;
        if let Some(watcher) = &mut self.watcher {
            watcher.after(name, module);
        }
        if cfg!(debug_assertions)
            && let Some(fault) = ir::verify::code(module).first()
        {
            return Err(Error::internal(format_args!("`{name}` left invalid code: {fault}")));
        }
        Ok(result)
    }
}
