//! The host's standard input and output, as a board's devices see them.
//!
//! All of a file is there from the start, so a run that reads one repeats exactly. A thread reads a terminal or a pipe, since
//! the board must go on while there is nothing to read.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use rustix::fs::FileType;

use crate::Trap;

/// How long the first look at a pipe waits, so that what a command like `echo` writes arrives at the same time in every run.
const FIRST_WAIT: Duration = Duration::from_millis(50);

#[derive(Default)]
enum Input {
    #[default]
    Untouched,
    File,
    Stream(Receiver<Vec<u8>>),
    Ended,
}

#[derive(Default)]
pub(crate) struct Console {
    input: Input,
    arrived: VecDeque<u8>,
    /// The terminal passes each key on, unechoed, until this is dropped.
    has_changed_terminal: bool,
    has_unwritten_output: bool,
}

fn read_some() -> Option<Vec<u8>> {
    let mut bytes = [0; 4096];
    let length = io::stdin().read(&mut bytes).ok().filter(|&length| length > 0)?;
    Some(bytes[..length].to_vec())
}

fn set_terminal(settings: [&str; 2]) -> bool {
    Command::new("stty").args(settings).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}

impl Console {
    pub fn put(&mut self, byte: u8) -> Result<(), Trap> {
        self.has_unwritten_output = true;
        io::stdout().write_all(&[byte]).map_err(|_| Trap::ClosedOutput)
    }

    pub fn flush(&mut self) -> Result<(), Trap> {
        if std::mem::take(&mut self.has_unwritten_output) { io::stdout().flush() } else { Ok(()) }
            .map_err(|_| Trap::ClosedOutput)
    }

    pub fn is_terminal(&self) -> bool {
        self.has_changed_terminal
    }

    /// Whether there is no input now, and yet may be some later.
    pub fn may_get_input(&mut self) -> bool {
        !self.has_input() && !matches!(self.input, Input::Ended)
    }

    pub fn has_input(&mut self) -> bool {
        if self.arrived.is_empty() {
            self.wait(Duration::ZERO);
        }
        !self.arrived.is_empty()
    }

    pub fn take(&mut self) -> Option<u8> {
        self.has_input();
        self.arrived.pop_front()
    }

    /// Waits at most that long for more input.
    pub fn wait(&mut self, patience: Duration) {
        let bytes = match &self.input {
            Input::Untouched => return self.open(),
            Input::File => read_some(),
            Input::Stream(receiver) if patience.is_zero() => match receiver.try_recv() {
                Err(std::sync::mpsc::TryRecvError::Empty) => return,
                received => received.ok(),
            },
            Input::Stream(receiver) => match receiver.recv_timeout(patience) {
                Err(RecvTimeoutError::Timeout) => return,
                received => received.ok(),
            },
            Input::Ended => return,
        };
        match bytes {
            Some(bytes) => self.arrived.extend(bytes),
            None => self.input = Input::Ended,
        }
    }

    fn open(&mut self) {
        if rustix::fs::fstat(io::stdin()).is_ok_and(|status| FileType::from_raw_mode(status.st_mode).is_file()) {
            self.input = Input::File;
        } else {
            self.has_changed_terminal = io::stdin().is_terminal() && set_terminal(["-icanon", "-echo"]);
            let (sender, receiver) = sync_channel(1);
            std::thread::spawn(move || std::iter::from_fn(read_some).try_for_each(|bytes| sender.send(bytes)));
            self.input = Input::Stream(receiver);
        }
        self.wait(FIRST_WAIT);
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        if self.has_changed_terminal {
            set_terminal(["icanon", "echo"]);
        }
    }
}
