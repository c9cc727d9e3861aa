//! The programs beside `rcc` share nearly all of its code, so they are built into it once. Each is only a launcher.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use crate::describe_io_error;

/// Hands this process over to the `rcc` in the same folder, under the name `program`.
pub fn launch(program: &str) -> ExitCode {
    let error = match std::env::current_exe() {
        Ok(path) => Command::new(path.with_file_name("rcc")).arg0(program).args(std::env::args_os().skip(1)).exec(),
        Err(error) => error,
    };
    eprintln!("{program}: error: cannot run rcc, which must be in the same folder: {}", describe_io_error(&error));
    ExitCode::FAILURE
}
