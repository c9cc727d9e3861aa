//! The rules for `make` that `-M` and its kin write.

use std::ffi::OsStr;
use std::io::Write;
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
    /// The rule was asked for by the environment, and is added to the end of the file.
    pub is_appended: bool,
    pub omits_source: bool,
}

impl DependencyOptions {
    /// `DEPENDENCIES_OUTPUT` and `SUNPRO_DEPENDENCIES` hold a file and perhaps a target. Options come before them.
    pub fn read_environment(&mut self) {
        let values = ["DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"].map(std::env::var_os);
        let Some(value) = values.iter().flatten().next() else { return };
        if self.is_wanted {
            return;
        }
        let mut words = value.as_bytes().splitn(2, |&byte| byte == b' ');
        let file = words.next().map(|name| PathBuf::from(OsStr::from_bytes(name)));
        self.file = self.file.take().or(file);
        self.targets.extend(words.map(<[u8]>::to_vec));
        (self.is_wanted, self.is_appended) = (true, true);
        (self.omits_system_headers, self.omits_source) = (values[0].is_some(), values[0].is_none());
    }
}

/// Gives files their real names in a rule that GNU as wrote while they had scratch ones.
pub fn rename_in_rule(file: &Path, names: &[(&Path, &Path)]) -> Result {
    let Ok(mut rule) = std::fs::read(file) else { return Ok(()) };
    for (old, new) in names {
        let [old, new] = [old, new].map(|path| escaped(path.as_os_str().as_bytes()));
        if let Some(start) = rule.windows(old.len()).position(|window| window == old) {
            rule.splice(start..start + old.len(), new);
        }
    }
    output::write(file, &rule)
}

pub fn simple_rule<'p>(target: &Path, needs: impl Iterator<Item = &'p PathBuf>) -> Vec<u8> {
    let mut rule = escaped(target.as_os_str().as_bytes());
    rule.push(b':');
    needs.for_each(|path| rule.extend([&b" "[..], &prerequisite(path.as_os_str().as_bytes())].concat()));
    rule.push(b'\n');
    rule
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

        let object = if self.settings.stage == Stage::Preprocess || options.is_appended { None } else { named_output };
        let object = escaped(object.unwrap_or(&source.product("o")).as_os_str().as_bytes());
        let mut rule = if options.targets.is_empty() { object } else { options.targets.join(&b' ') };
        rule.push(b':');
        let main =
            (!source.is_standard_input() && !options.omits_source).then(|| prerequisite(source.name().as_bytes()));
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
        if options.has_phony_targets {
            for name in others.iter() {
                rule.extend([name, &b":\n"[..]].concat());
            }
        }

        let path = match (&options.file, named_output) {
            (Some(file), _) => file.clone(),
            (None, _) if options.is_only_output => named_output.unwrap_or(Path::new("-")).to_owned(),
            (None, Some(path)) if !output::is_standard_output(path) => path.with_extension("d"),
            (None, _) => source.product("d"),
        };
        self.refuse_overwriting(&path)?;
        if options.is_appended {
            let file = std::fs::File::options().append(true).create(true).open(&path);
            return file.and_then(|mut file| file.write_all(&rule)).map_err(|error| output::failure(&path, &error));
        }
        output::write(&path, &rule)
    }
}

fn prerequisite(mut path: &[u8]) -> Vec<u8> {
    while let Some(rest) = path.strip_prefix(b"./").filter(|rest| !rest.starts_with(b"/")) {
        path = rest;
    }
    escaped(path)
}
