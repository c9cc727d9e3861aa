//! What takes several commands to show. Each script under `tests/commands` runs in an empty folder, with the project's
//! programs first on the path, and must succeed at every line. A first line `# needs: PROGRAM...` names other tools.

use std::path::Path;
use std::process::Command;

use libtest_mimic::{Completion, Failed, Trial};
use rcc_runner::process::find_program;

use crate::support::{binary, files_under, first_line_field, project, skip_for_lack_of, trial_name};

/// `! command` would not stop a script.
const PRELUDE: &str = r#"set -eux; fails() { if "$@"; then exit 1; fi; }; . "$0""#;

pub fn trials() -> Vec<Trial> {
    let scripts = files_under(&project("tests/commands")).into_iter();
    scripts.map(|script| Trial::ignorable_test(trial_name(&script), move || run(&script))).collect()
}

fn run(script: &Path) -> Result<Completion, Failed> {
    let needs = first_line_field(script, "needs:").unwrap_or_default();
    if let Some(missing) = needs.split_whitespace().find(|tool| find_program(tool).is_none()) {
        return skip_for_lack_of(missing);
    }
    let folder = tempfile::tempdir()?;
    let path = format!("{}:{}", binary("").display(), std::env::var("PATH")?);
    let output =
        Command::new("bash").args(["-c", PRELUDE]).arg(script).env("PATH", path).current_dir(&folder).output()?;
    if output.status.success() {
        Ok(Completion::Completed)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}
