//! Runs the compiler and the simulator, which are in the folder of this program.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Output, Stdio};

pub fn run(name: &str, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Output, String> {
    run_in(Path::new("."), name, arguments)
}

fn run_in(folder: &Path, name: &str, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Output, String> {
    let started = std::env::current_exe().and_then(|own| {
        Command::new(own.with_file_name(name)).args(arguments).current_dir(folder).stdin(Stdio::null()).output()
    });
    started.map_err(|error| format!("cannot run {name}: {error}"))
}

/// Returns what the compiler has said.
pub fn compile(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String, String> {
    let output = run_in(folder, "rcc", arguments)?;
    let said = String::from_utf8_lossy(&output.stderr).trim_end().to_owned();
    if output.status.success() { Ok(said) } else { Err(format!("the program cannot be built\n{said}")) }
}

pub fn scratch_folder() -> Result<tempfile::TempDir, String> {
    tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))
}

pub fn write(path: &Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).map_err(|error| format!("{}: {}", path.display(), rcc_base::describe_io_error(&error)))
}
