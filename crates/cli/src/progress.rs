//! Counts the inputs of a batch on the last line of a terminal.
//!
//! The libraries for this need the C maths library, and loading that would slow every short run by a few percent.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::files;

/// Shows nothing unless standard error is a terminal, and leaves nothing behind.
pub struct Progress {
    total: usize,
    done: Mutex<usize>,
    is_shown: bool,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        Self { total, done: Mutex::new(0), is_shown: io::stderr().is_terminal() }
    }

    pub fn advance(&self) {
        let mut done = self.done();
        *done += 1;
        self.show(&format!("{done}/{}", self.total));
    }

    /// Prints a message in place of the count, which comes back with the next input.
    pub fn say(&self, text: &str) {
        let _turn = self.done();
        self.erase();
        files::say(text);
    }

    fn done(&self) -> MutexGuard<'_, usize> {
        self.done.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn erase(&self) {
        self.show(&" ".repeat(format!("{0}/{0}", self.total).len()));
    }

    fn show(&self, line: &str) {
        if self.is_shown {
            let _ = write!(io::stderr(), "{line}\r");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.erase();
    }
}
