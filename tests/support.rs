//! What the test modules share.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use libtest_mimic::{Completion, Failed};
use rcc_runner::{REQUIRE_TOOLS_VARIABLE, summary};

/// The missing tool of each trial that was skipped.
static SKIPPED: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// A path from the project's root.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// One of the project's programs.
pub fn binary(name: &str) -> PathBuf {
    Path::new(env!("CARGO_BIN_EXE_rcc")).with_file_name(name)
}

/// The files under `folder`, in order of name.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The name of the trial for a file under `tests/`.
pub fn trial_name(path: &Path) -> String {
    path.strip_prefix(project("tests")).unwrap().display().to_string()
}

/// What follows `label` in the comment on the file's first line.
pub fn first_line_field(path: &Path, label: &str) -> Option<String> {
    let bytes = std::fs::read(path).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    let comment = text.lines().next()?.trim_start_matches(['\u{feff}', '/', '*', ';', '#', ' ']);
    Some(comment.strip_prefix(label)?.trim().trim_end_matches("*/").trim().to_owned())
}

/// Ends a trial that cannot run without `tool`.
pub fn skip_for_lack_of(tool: &str) -> Result<Completion, Failed> {
    if rcc_runner::tools_are_required() {
        return Err(format!("needs {tool}, and {REQUIRE_TOOLS_VARIABLE} is set").into());
    }
    SKIPPED.lock().unwrap().push(tool.to_owned());
    Ok(Completion::ignored_with(format!("needs {tool}")))
}

pub fn report_skipped() {
    let skipped = SKIPPED.lock().unwrap();
    if !skipped.is_empty() {
        let counts = summary::missing_tools(skipped.iter().map(String::as_str));
        eprintln!("{counts}testsuite/run-all installs what is missing and runs every test.\n");
    }
}
