//! Golden tests. An input under `golden/` names a command in its first line, as in `/* run: rcc -E %s */`, where `%s`
//! is its own name. All that the command prints, and its exit status, must be as in the `.expected` file beside it.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};

use goldenfile::Mint;
use libtest_mimic::{Failed, Trial};

use crate::support::{binary, files_under, first_line_field, project, trial_name};

pub fn trials() -> Vec<Trial> {
    let files = files_under(&project("tests/golden"));
    let (expected, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|path| path.extension().is_some_and(|extension| extension == "expected"));
    // Files without a command are there to be included.
    let inputs: Vec<_> = others.into_iter().filter_map(|path| Some((first_line_field(&path, "run:")?, path))).collect();
    let orphans =
        expected.iter().filter(|path| !inputs.iter().any(|(_, input)| input.with_extension("expected") == **path));
    let mut trials: Vec<Trial> = orphans
        .map(|path| Trial::test(trial_name(path), || Err("no input with a `run:` line has this name".into())))
        .collect();
    trials.extend(
        inputs.into_iter().map(|(command, path)| Trial::test(trial_name(&path), move || check(&path, &command))),
    );
    trials
}

fn check(input: &Path, command: &str) -> Result<(), Failed> {
    let (folder, name) = (input.parent().unwrap(), Path::new(input.file_name().unwrap()));
    let scratch = tempfile::tempdir()?;
    let expand =
        |word: &str| word.replace("%s", &name.to_string_lossy()).replace("%t", &scratch.path().to_string_lossy());
    let mut words = command.split_whitespace().map(expand);
    let program = binary(&words.next().ok_or("the command is empty")?);
    let output = Command::new(program).args(words).current_dir(folder).output()?;

    // The mint compares, or updates, when it is dropped.
    let mut mint = Mint::new(folder);
    let mut file = mint.new_goldenfile_with_differ(name.with_extension("expected"), Box::new(compare))?;
    Ok(file.write_all(transcript(&output).replace(&*scratch.path().to_string_lossy(), "%t").as_bytes())?)
}

fn transcript(output: &Output) -> String {
    let mut text = String::from_utf8_lossy(&output.stdout).into_owned();
    if !output.stderr.is_empty() {
        text += &format!("--- stderr\n{}", String::from_utf8_lossy(&output.stderr));
    }
    text + &format!("--- {}\n", output.status)
}

pub fn compare(expected: &Path, actual: &Path) {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    similar_asserts::assert_eq!(expected: read(expected), actual: read(actual), "UPDATE_GOLDENFILES=1 accepts the change");
}
