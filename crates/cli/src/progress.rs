//! The progress bar of a batch.
//!
//! `indicatif` would link the C math library for its time estimates, and loading that library adds
//! about 7% to the compile of a typical kernel.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};

use crate::files;

const WIDTH: usize = 30;
const ERASE_LINE: &str = "\r\x1b[K";

pub struct Progress {
    total: usize,
    /// Its lock also keeps one thread's message apart from another's bar.
    done: Mutex<usize>,
    is_shown: bool,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        Self { total, done: Mutex::new(0), is_shown: io::stderr().is_terminal() }
    }

    pub fn advance(&self) {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        *done += 1;
        self.draw(&bar(*done, self.total));
    }

    /// Prints a message above the bar.
    pub fn say(&self, text: &str) {
        let done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        self.draw("");
        files::say(text);
        self.draw(&bar(*done, self.total));
    }

    pub fn finish(self) {
        self.draw("");
    }

    fn draw(&self, line: &str) {
        if self.is_shown {
            let _ = write!(anstream::AutoStream::always(io::stderr()), "{ERASE_LINE}{line}");
        }
    }
}

fn bar(done: usize, total: usize) -> String {
    format!("[{:WIDTH$}] {done}/{total}", "#".repeat(WIDTH * done / total))
}

#[test]
fn the_bar_fills_in_proportion() {
    assert_eq!(bar(1, 3), "[##########                    ] 1/3");
    assert_eq!(bar(3, 3), "[##############################] 3/3");
}
