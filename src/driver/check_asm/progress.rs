//! A line on the terminal that counts the files. The crate that the other programs use for this needs the C library's
//! mathematics, and loading that would slow every compilation.

use std::io::IsTerminal;

use crate::output::print_error;

const ERASE_LINE: &str = "\r\x1b[K";

#[derive(Default)]
pub struct Progress {
    pub total: usize,
    started: usize,
}

impl Progress {
    pub fn start_file(&mut self) {
        self.started += 1;
        show(&format!("checking file {} of {}", self.started, self.total));
    }

    pub fn clear(&self) {
        show("");
    }
}

fn show(text: &str) {
    if std::io::stderr().is_terminal() {
        print_error(&format!("{ERASE_LINE}{text}"));
    }
}
