//! Runs the steps of a pipeline, and watches them for the people who work on the compiler.

use std::time::{Duration, Instant};

use throughline_ir::{self as ir, Error, Module, Result};

use super::debugify::{Audit, Coverage};

#[derive(Default)]
pub(crate) struct Runner {
    pub warnings: Vec<Error>,
    /// The steps after which the module is printed to `log`.
    pub print_after: Vec<String>,
    pub log: String,
    /// If present, it gets the time of each step.
    pub times: Option<Vec<(&'static str, Duration)>>,
    /// If present, it gets what each step does to the debug info.
    pub audit: Option<Audit>,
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
        let (before, start) =
            (self.audit.as_ref().map(|_| Coverage::of(module)), self.times.as_ref().map(|_| Instant::now()));
        let result = step(module)?;
        if let (Some(times), Some(start)) = (&mut self.times, start) {
            times.push((name, start.elapsed()));
        }
        if let (Some(audit), Some(before)) = (&mut self.audit, before) {
            audit.add(name, &before, module);
        }
        self.print_if_asked(module, name);
        if cfg!(debug_assertions)
            && let Some(fault) = ir::verify::code(module).first()
        {
            return Err(Error::new(format!("internal error: `{name}` left invalid code: {fault}")));
        }
        Ok(result)
    }

    pub(super) fn print_if_asked(&mut self, module: &Module, name: &str) {
        if self.print_after.iter().any(|asked| asked == name) {
            self.log += &format!("; after {name}\n{}\n", String::from_utf8_lossy(&ir::print(module)));
        }
    }

    /// The log, and then the table of times.
    pub fn take_log(&mut self) -> String {
        if let Some(times) = self.times.take() {
            let total = ("total", times.iter().map(|step| step.1).sum());
            for (name, time) in times.into_iter().chain([total]) {
                self.log += &format!("{name:<24}{:>10.3} ms\n", time.as_secs_f64() * 1e3);
            }
        }
        std::mem::take(&mut self.log)
    }
}
