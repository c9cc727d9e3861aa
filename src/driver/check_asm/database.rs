//! A project's `compile_commands.json`, in Clang's format.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Result;
use crate::input::{Input, Kind, Source};
use crate::options::{self, Settings};
use crate::output::failure;

/// Programs that are given the compiler's command to run.
const WRAPPERS: [&str; 4] = ["ccache", "sccache", "distcc", "icecc"];

pub struct Entry {
    /// Absolute.
    pub directory: PathBuf,
    pub file: PathBuf,
    /// The compiler's name comes first.
    words: Vec<OsString>,
}

/// `path` is the file or its folder.
pub fn read(path: &Path) -> Result<Vec<Entry>> {
    let path = if path.is_dir() { path.join("compile_commands.json") } else { path.to_owned() };
    let bytes = std::fs::read(&path).map_err(|error| failure(&path, &error))?;
    let absolute = std::path::absolute(&path).map_err(|error| failure(&path, &error))?;
    let fault = |reason: String| format!("{}: {reason}", path.display());
    let json: Value = serde_json::from_slice(&bytes).map_err(|error| fault(error.to_string()))?;
    let entries = json.as_array().ok_or_else(|| fault("it is not an array of commands".to_owned()))?;
    let read_entry = |(json, number)| {
        let lack = || format!("entry {number} needs \"directory\", \"file\", and \"arguments\" or \"command\"");
        Ok(entry(json, absolute.parent().unwrap_or(&absolute)).ok_or_else(|| fault(lack()))?)
    };
    entries.iter().zip(1..).map(read_entry).collect()
}

fn entry(json: &Value, folder: &Path) -> Option<Entry> {
    let mut words: Vec<OsString> = match json["arguments"].as_array() {
        Some(words) => words.iter().map(|word| word.as_str().map(OsString::from)).collect::<Option<_>>()?,
        None => shlex::split(json["command"].as_str()?)?.into_iter().map(OsString::from).collect(),
    };
    words.drain(..words.iter().position(|word| !WRAPPERS.iter().any(|name| Path::new(word).ends_with(name)))?);
    // To GCC it asks for profiling, and takes no value.
    words.retain(|word| word != "-p");
    Some(Entry { directory: folder.join(json["directory"].as_str()?), file: json["file"].as_str()?.into(), words })
}

impl Entry {
    /// Reads the command, after the options in `common`. `None` if it does not compile C for RISC-V.
    pub fn settings(&self, common: &Settings) -> Result<Option<(Settings, Source)>> {
        let mut settings = Settings { inputs: Vec::new(), skips_faulty_options: true, ..common.clone() };
        options::parse_command_line(&mut settings, self.words.clone())?;
        let is_named = |path: &Path| path.file_name() == self.file.file_name();
        let given = settings.inputs.iter().find(|input| input.path().is_some_and(is_named)).cloned();
        let source = match given.or_else(|| Input::new(self.file.as_os_str(), settings.kind).ok()) {
            Some(Input::Source(source)) if matches!(source.kind, Kind::C | Kind::Header | Kind::PreprocessedC) => {
                source
            }
            _ => return Ok(None),
        };
        (settings.color, settings.appearance) = (common.color, common.appearance);
        (settings.journal, settings.warnings.hide_all) = (common.journal.clone(), false);
        Ok((!self.is_for_another_machine(&settings)).then_some((settings, source)))
    }

    /// As the tools that a build makes for its host are.
    fn is_for_another_machine(&self, settings: &Settings) -> bool {
        let program = Path::new(&self.words[0]).file_name().unwrap_or_default().to_string_lossy();
        let has_triple = ["-linux-", "-elf-", "-eabi-", "-mingw32-"].iter().any(|system| program.contains(system));
        let is_cplusplus = |pair: &[OsString]| pair[0] == "-x" && pair[1].to_string_lossy().contains("++");
        settings.target.triple.as_ref().map_or(has_triple, |triple| !triple.starts_with("riscv"))
            || settings.target.arch.as_ref().is_some_and(|arch| !arch.starts_with("rv"))
            || self.words.windows(2).any(is_cplusplus)
    }
}
