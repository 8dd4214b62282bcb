//! Watches the steps of `opt`, for the people who work on the compiler.

use std::time::{Duration, Instant};

use throughline_ir::{self as ir, Module};

use super::printing::declare_operations;
use crate::passes::Watcher;

/// Times each step, and prints the module after some.
pub(super) struct Log<'a> {
    print_after: &'a [String],
    text: String,
    /// The step that ended last, within the current pass.
    latest: Option<&'static str>,
    started: Instant,
    times: Vec<(&'static str, Duration)>,
}

impl<'a> Log<'a> {
    pub fn new(print_after: &'a [String]) -> Self {
        Self { print_after, text: String::new(), latest: None, started: Instant::now(), times: Vec::new() }
    }

    /// Prints the module after a pass, unless its last step had the same name and has done so.
    pub fn end_pass(&mut self, name: &'static str, module: &Module) {
        if self.latest.take() != Some(name) {
            self.print_if_asked(name, module);
        }
    }

    fn print_if_asked(&mut self, name: &str, module: &Module) {
        if self.print_after.iter().any(|asked| asked == name) {
            let mut copy = module.clone();
            declare_operations(&mut copy);
            self.text += &format!("; after {name}\n{}\n", String::from_utf8_lossy(&ir::print(&copy)));
        }
    }

    pub fn finish(mut self, with_times: bool) -> String {
        let total = ("total", self.times.iter().map(|step| step.1).sum());
        for (name, time) in self.times.into_iter().chain([total]).filter(|_| with_times) {
            self.text += &format!("{name:<24}{:>10.3} ms\n", time.as_secs_f64() * 1e3);
        }
        self.text
    }
}

impl Watcher for Log<'_> {
    fn before(&mut self, _: &Module) {
        self.started = Instant::now();
    }

    fn after(&mut self, step: &'static str, module: &Module) {
        self.times.push((step, self.started.elapsed()));
        self.print_if_asked(step, module);
        self.latest = Some(step);
    }
}
