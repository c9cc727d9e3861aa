//! The rules for `make` that `-M` and its kin write.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rcc_preprocess::Dependency;

use super::input::Source;
use super::options::Stage;
use super::{Invocation, Result, output};

const LINE_WIDTH: usize = 76;

#[derive(Clone, Debug, Default)]
pub struct DependencyOptions {
    pub is_wanted: bool,
    /// The rule takes the place of the preprocessor's output.
    pub is_only_output: bool,
    pub omits_system_headers: bool,
    pub file: Option<PathBuf>,
    /// Ready for `make`.
    pub targets: Vec<Vec<u8>>,
    /// `-MP`.
    pub has_phony_targets: bool,
}

/// A file name as `make` reads it back.
pub fn escaped(name: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for (index, &byte) in name.iter().enumerate() {
        match byte {
            b' ' | b'\t' | b'#' | b':' => {
                let backslashes = name[..index].iter().rev().take_while(|&&before| before == b'\\').count();
                text.extend(std::iter::repeat_n(b'\\', backslashes + 1));
            }
            b'$' => text.push(b'$'),
            _ => {}
        }
        text.push(byte);
    }
    text
}

impl Invocation<'_> {
    /// Writes the rule for `source`, if one was asked for.
    pub fn write_dependencies(&self, source: &Source, headers: &[Dependency]) -> Result {
        let (options, named_output) = (&self.settings.dependencies, self.settings.output.as_deref());
        if !options.is_wanted {
            return Ok(());
        }
        let headers = headers.iter().filter(|header| !(header.is_system && options.omits_system_headers));
        let descriptions = self.description_files.iter().map(|path| path.as_os_str().as_bytes());
        let others: Vec<_> =
            headers.map(|header| header.path.as_bytes()).chain(descriptions).map(prerequisite).collect();
        if others.iter().any(|name| name.contains(&b'\n')) || source.name().as_bytes().contains(&b'\n') {
            return Err("a file name with a newline cannot be written in a rule for make".into());
        }

        let object = named_output.filter(|_| self.settings.stage != Stage::Preprocess);
        let object = escaped(object.unwrap_or(&source.product("o")).as_os_str().as_bytes());
        let mut rule = if options.targets.is_empty() { object } else { options.targets.join(&b' ') };
        rule.push(b':');
        let main = (!source.is_standard_input()).then(|| prerequisite(source.name().as_bytes()));
        let mut line_start = 0;
        for name in main.iter().chain(&others) {
            if rule.len() - line_start + name.len() > LINE_WIDTH {
                rule.extend(b" \\\n");
                line_start = rule.len();
            }
            rule.push(b' ');
            rule.extend(name);
        }
        rule.push(b'\n');
        for name in others.iter().filter(|_| options.has_phony_targets) {
            rule.extend([name, &b":\n"[..]].concat());
        }

        let path = match (&options.file, named_output) {
            (Some(file), _) => file.clone(),
            (None, _) if options.is_only_output => named_output.unwrap_or(Path::new("-")).to_owned(),
            (None, Some(path)) if !output::is_standard_output(path) => path.with_extension("d"),
            (None, _) => source.product("d"),
        };
        self.refuse_overwriting(&path)?;
        output::write(&path, &rule)
    }
}

fn prerequisite(mut path: &[u8]) -> Vec<u8> {
    while let Some(rest) = path.strip_prefix(b"./").filter(|rest| !rest.starts_with(b"/")) {
        path = rest;
    }
    escaped(path)
}
