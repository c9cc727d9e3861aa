//! Runs a command under a time limit.

use std::fmt;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

/// A command that prints more loses its pipe.
const OUTPUT_LIMIT: u64 = 16 << 20;

pub struct Finished {
    /// None after a time-out.
    pub status: Option<ExitStatus>,
    /// Standard output and standard error, as they came.
    pub output: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

/// The output, then how the command ended unless that was well.
impl fmt::Display for Finished {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.output.lines().try_for_each(|line| writeln!(out, "{line}"))?;
        match self.status {
            None => writeln!(out, "timed out"),
            Some(status) if status.success() => Ok(()),
            Some(status) => writeln!(out, "{status}"),
        }
    }
}

/// Runs `command`; when `limit` has passed, ends it and all that it started.
pub fn run(mut command: Command, limit: Duration) -> io::Result<Finished> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).process_group(0);
    let mut child = command.spawn().map_err(|error| {
        io::Error::new(error.kind(), format!("cannot run {}: {error}", command.get_program().display()))
    })?;
    // The command holds the pipe's writing end, which must close for the reader to finish.
    drop(command);
    let group = Pid::from_child(&child);
    #[cfg(target_os = "linux")]
    restrain(group, limit);

    let (done, waiting) = mpsc::channel::<()>();
    let watchdog = std::thread::spawn(move || {
        waiting.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout)
            && kill_process_group(group, Signal::KILL).is_ok()
    });
    let mut output = Vec::new();
    let read = reader.take(OUTPUT_LIMIT).read_to_end(&mut output);
    let status = child.wait();
    drop(done);
    let timed_out = watchdog.join().unwrap_or(false);
    read?;
    Ok(Finished { status: (!timed_out).then_some(status?), output: String::from_utf8_lossy(&output).into_owned() })
}

/// Forbids core files, and makes sure that an endless loop ends even if the runner is interrupted first.
#[cfg(target_os = "linux")]
fn restrain(process: Pid, limit: Duration) {
    use rustix::process::{Resource, Rlimit, prlimit};
    for (resource, most) in [(Resource::Core, 0), (Resource::Cpu, limit.as_secs().saturating_add(2))] {
        // This fails only if the process has already ended, or is under a tighter limit.
        let _ = prlimit(Some(process), resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
}

/// The command as one would type it.
pub fn command_line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| shell_quoted(&word.to_string_lossy())).collect::<Vec<_>>().join(" ")
}

pub(crate) fn shell_quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), Into::into)
}

/// Where `PATH` has the program.
pub fn find_program(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}
