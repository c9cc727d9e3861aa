//! What the program's own name says. A link called `TRIPLE-gcc` chooses that target, and takes its first options from
//! the file `TRIPLE.options` beside it, if there is one.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::Settings;
use crate::Result;
use crate::input::{Input, Kind};

pub const EXTENSION: &str = "options";

/// Returns the words that come before the command line's.
pub fn read_program_name(settings: &mut Settings, program: &Path) -> Vec<OsString> {
    let alias = program.file_name().and_then(OsStr::to_str).unwrap_or_default();
    // The name may end in a version, as `riscv64-linux-gnu-gcc-14` does.
    let name = alias.trim_end_matches(|letter: char| letter.is_ascii_digit() || matches!(letter, '.' | '-'));
    let Some((triple, tool)) = name.rsplit_once('-').filter(|(triple, _)| triple.starts_with("riscv")) else {
        return Vec::new();
    };
    settings.target.triple = Some(triple.to_owned());
    settings.alias = Some(alias.to_owned());
    settings.is_for_cxx = tool.ends_with("++");
    settings.is_preprocessor = tool == "cpp";
    settings.defaults_file =
        folder_of(program).map(|folder| folder.join(format!("{triple}.{EXTENSION}"))).filter(|path| path.is_file());
    let file = settings.defaults_file.iter().map(|path| [OsStr::new("@"), path.as_os_str()].join(OsStr::new("")));
    file.chain(settings.is_preprocessor.then(|| "-E".into())).collect()
}

/// `cpp` reads a file of any name as C, or else standard input, and writes to a second file if one is named.
pub fn take_preprocessors_files(settings: &mut Settings) -> Result {
    if let [_, second] = &settings.inputs[..]
        && settings.output.is_none()
    {
        settings.output = second.path().map(Path::to_owned);
        settings.inputs.pop();
    }
    match &mut settings.inputs[..] {
        [] if settings.queries.is_empty() => settings.inputs.push(Input::new(OsStr::new("-"), settings.kind)?),
        [input @ Input::Object(_)] => {
            *input = Input::new(input.path().map_or(OsStr::new("-"), Path::as_os_str), Some(Kind::C))?
        }
        _ => {}
    }
    Ok(())
}

/// Where the link itself is, which the shell may have found on the `PATH`.
fn folder_of(program: &Path) -> Option<PathBuf> {
    match program.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        Some(folder) => Some(folder.to_owned()),
        None => std::env::split_paths(&std::env::var_os("PATH")?).find(|folder| folder.join(program).is_file()),
    }
}
