//! Running the linker and GNU `as`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use super::output::{self, failure};
use super::{Invocation, Result, scratch};

/// Arguments longer than this in all go into a response file.
const LONGEST_COMMAND: usize = 100 << 10;

/// A word as both the shell and a response file read it back.
fn quoted(word: &OsStr) -> Vec<u8> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_+=/.,:@".contains(byte);
    if !word.is_empty() && word.as_bytes().iter().all(is_plain) {
        return word.as_bytes().to_vec();
    }
    let escaped =
        word.as_bytes().iter().flat_map(|&byte| b"\"\\$`".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
    [b'"'].into_iter().chain(escaped).chain([b'"']).collect()
}

impl Invocation<'_> {
    /// Prints a command under `-v`, and returns its arguments as one line.
    pub fn show_command(&self, program: &Path, arguments: &[OsString]) -> Vec<u8> {
        let line = arguments.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(&b' ');
        if self.settings.is_verbose {
            output::print_error(&format!(" {} {}\n", program.display(), String::from_utf8_lossy(&line)));
        }
        line
    }

    pub fn run_tool(&self, program: &Path, arguments: &[OsString]) -> Result {
        let line = self.show_command(program, arguments);
        if self.settings.is_dry_run {
            return Ok(());
        }
        let mut command = Command::new(program);
        if line.len() > LONGEST_COMMAND {
            let file = scratch::file("arguments")?;
            output::write(&file, &line)?;
            command.arg([OsStr::new("@"), file.as_os_str()].join(OsStr::new("")));
        } else {
            command.args(arguments);
        }
        let status = command.status().map_err(|error| failure(program, &error))?;
        let name = program.file_name().unwrap_or_default().display();
        match status.code() {
            Some(0) => Ok(()),
            Some(code) => Err(format!("{name} returned {code} exit status").into()),
            None => Err(format!("{name} was stopped ({status})").into()),
        }
    }
}
