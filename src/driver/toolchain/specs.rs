//! GCC's spec files: named templates for parts of a command line. rcc's own link lines are written so too, which lets
//! the files of picolibc and newlib change them as they do GCC's.
//!
//! | form | yields |
//! |---|---|
//! | `%(name)`, `%L`, `%G`, `%S`, `%E` | another spec: by name, or `lib`, `libgcc`, `startfile`, `endfile` |
//! | `%{a:X; !b&c*:Y; :Z}` | the first body whose condition on the options holds; `%*` is what `*` matched |
//! | `%{a}`, `%{a*}` | those options themselves |
//! | `%M`, `%O`, `%R`, `%%` | the multilib's directory, `.o`, the sysroot, `%` |
//! | `%s` | nothing, but the word is looked for among the libraries |
//! | `%:replace-outfile(a b)` | nothing, but the input `a` becomes `b` |

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rcc_machine::System;

use super::Toolchain;
use crate::Result;
use crate::options::Switch;
use crate::output::failure;

/// How deeply specs may refer to specs, and files include files.
const DEPTH_LIMIT: usize = 64;

#[derive(Clone, Default)]
pub struct Specs(HashMap<String, String>);

impl Specs {
    pub fn built_in(toolchain: &Toolchain) -> Result<Specs> {
        let mut specs = Specs::default();
        let text = match toolchain.system {
            _ if toolchain.libc.is_own => include_str!("rcc.specs"),
            System::Linux => include_str!("linux.specs"),
            System::BareMetal => include_str!("bare-metal.specs"),
        };
        specs.read(text, toolchain, 0)?;
        Ok(specs)
    }

    pub fn set(&mut self, name: &str, body: String) {
        self.0.insert(name.to_owned(), body);
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|body| !body.trim().is_empty())
    }

    /// Replaces some text in every spec.
    pub fn replace(&mut self, old: &str, new: &str) {
        self.0.values_mut().for_each(|body| *body = body.replace(old, new));
    }

    pub fn load(&mut self, name: &Path, toolchain: &Toolchain, depth: usize) -> Result {
        let path = toolchain.find_spec_file(name).ok_or_else(|| {
            let advice = match name.to_str() {
                Some("picolibc.specs") => format!("; on Debian, install {}", toolchain.packages().libc),
                Some("nano.specs" | "nosys.specs") => "; without newlib, --libc=rcc stands in for it".into(),
                _ => String::new(),
            };
            format!("cannot find the spec file '{}'{advice}", name.display())
        })?;
        if depth == DEPTH_LIMIT {
            return Err(format!("{}: spec files include one another too deeply", path.display()).into());
        }
        let text = std::fs::read_to_string(&path).map_err(|error| failure(&path, &error))?;
        self.read(&text, toolchain, depth)
    }

    fn read(&mut self, text: &str, toolchain: &Toolchain, depth: usize) -> Result {
        let mut lines =
            text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.starts_with('#'));
        while let Some(line) = lines.next() {
            let file = |name: &str| PathBuf::from(name.trim_matches(['<', '>']));
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [] => {}
                ["%rename", old, new] => self.set(new, self.0.get(old).cloned().unwrap_or_default()),
                ["%include_noerr", name] if toolchain.find_spec_file(&file(name)).is_none() => {}
                ["%include" | "%include_noerr", name] => self.load(&file(name), toolchain, depth + 1)?,
                _ => {
                    let heading = line.strip_prefix('*').and_then(|rest| rest.split_once(':'));
                    let (name, first) = heading.ok_or_else(|| format!("cannot read '{line}' in a spec file"))?;
                    let rest = lines.by_ref().take_while(|line| !line.is_empty());
                    let parts: Vec<_> =
                        [first].into_iter().chain(rest).map(|part| part.trim_end_matches('\\')).collect();
                    let body = parts.join(" ");
                    match body.trim_start().strip_prefix("+ ") {
                        Some(more) => self.0.entry(name.to_owned()).or_default().push_str(&format!(" {more}")),
                        None => self.set(name, body.trim().to_owned()),
                    }
                }
            }
        }
        Ok(())
    }
}

/// What specs may ask about.
pub struct SpecContext<'a> {
    pub specs: &'a Specs,
    pub switches: &'a [Switch],
    pub multilib: &'a str,
    pub sysroot: &'a Path,
    pub library_directories: &'a [PathBuf],
}

/// The result of a spec.
#[derive(Default)]
pub struct Expansion {
    pub words: Vec<OsString>,
    /// Inputs of the linker that others are to replace.
    pub replacements: Vec<(String, String)>,
    word: OsString,
    is_searched: bool,
}

/// Splits `text` at its first `separator` that is outside braces and parentheses.
fn split_outside(text: &str, separator: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    let (index, _) = text.char_indices().find(|&(_, character)| {
        let is_found = depth == 0 && character == separator;
        depth += i32::from(matches!(character, '{' | '(')) - i32::from(matches!(character, '}' | ')'));
        is_found
    })?;
    Some((&text[..index], &text[index + 1..]))
}

impl SpecContext<'_> {
    pub fn expand(&self, name: &str) -> Result<Expansion> {
        let mut expansion = Expansion::default();
        self.append(&format!("%({name}) "), "", 0, &mut expansion)?;
        Ok(expansion)
    }

    fn append(&self, mut text: &str, matched: &str, depth: usize, output: &mut Expansion) -> Result {
        if depth == DEPTH_LIMIT {
            return Err("specs refer to one another too deeply".into());
        }
        while let Some(first) = text.chars().next() {
            text = &text[first.len_utf8()..];
            match first {
                '%' => text = self.append_form(text, matched, depth, output)?,
                _ if first.is_whitespace() => self.end_word(output),
                _ => output.word.push(first.encode_utf8(&mut [0; 4])),
            }
        }
        Ok(())
    }

    /// Expands the form that follows a `%`, and returns the text after it.
    fn append_form<'t>(&self, text: &'t str, matched: &str, depth: usize, output: &mut Expansion) -> Result<&'t str> {
        let unsupported = || format!("the spec '%{}' is not supported", text.split(' ').next().unwrap_or_default());
        let (letter, mut rest) = text.split_at_checked(1).ok_or_else(unsupported)?;
        let mut enclosed = |start: &'t str, closer| {
            let (inside, after) = split_outside(start, closer).ok_or_else(unsupported)?;
            rest = after;
            Ok::<_, String>(inside)
        };
        let mut named =
            |name: &str| self.append(self.specs.0.get(name).map_or("", String::as_str), "", depth + 1, output);
        match letter {
            "(" => named(enclosed(&text[1..], ')')?)?,
            "L" => named("lib")?,
            "G" => named("libgcc")?,
            "S" => named("startfile")?,
            "E" => named("endfile")?,
            "{" => self.append_choice(enclosed(&text[1..], '}')?, depth + 1, output)?,
            ":" => {
                let operands = enclosed(text.strip_prefix(":replace-outfile(").ok_or_else(unsupported)?, ')')?;
                output
                    .replacements
                    .extend(operands.split_once(' ').map(|(old, new)| (old.to_owned(), new.trim().to_owned())));
            }
            "*" => output.word.push(matched),
            "M" => output.word.push(self.multilib),
            "O" => output.word.push(".o"),
            "R" => output.word.push(self.sysroot),
            "%" => output.word.push("%"),
            "s" => output.is_searched = true,
            _ => return Err(unsupported().into()),
        }
        Ok(rest)
    }

    fn end_word(&self, output: &mut Expansion) {
        let word = std::mem::take(&mut output.word);
        let places = if std::mem::take(&mut output.is_searched) { self.library_directories } else { &[] };
        if !word.is_empty() {
            let found = places.iter().map(|directory| directory.join(&word)).find(|path| path.exists());
            output.words.push(found.map_or(word, OsString::from));
        }
    }

    /// The options that `pattern` stands for, each with the part that its `*` matched.
    fn matches(&self, pattern: &str) -> impl Iterator<Item = (String, String)> {
        self.switches.iter().filter_map(move |switch| {
            let whole = format!("{}{}", switch.name, switch.value);
            let matched = match pattern.strip_suffix('*') {
                Some(start) => whole.strip_prefix(start)?,
                // The clause that has no condition must not match once for each option that has no name.
                None if pattern.is_empty() => return None,
                None => (pattern == whole || pattern == switch.name.trim_end_matches('=')).then_some("")?,
            };
            Some((format!("-{whole}"), matched.to_owned()))
        })
    }

    fn append_choice(&self, mut clauses: &str, depth: usize, output: &mut Expansion) -> Result {
        if split_outside(clauses, ':').is_none() {
            self.end_word(output);
            output
                .words
                .extend(clauses.split('&').flat_map(|pattern| self.matches(pattern)).map(|found| found.0.into()));
            return Ok(());
        }
        while let Some((condition, rest)) = split_outside(clauses, ':') {
            let (body, later) = split_outside(rest, ';').unwrap_or((rest, ""));
            let holds = |test: &str| match test.trim().strip_prefix('!') {
                Some(pattern) => self.matches(pattern).next().is_none(),
                None => test.trim().is_empty() || self.matches(test.trim()).next().is_some(),
            };
            if condition.split('|').any(|tests| tests.split('&').all(holds)) {
                let mut matches: Vec<_> = self.matches(condition.trim()).map(|found| found.1).collect();
                if matches.is_empty() || !body.contains("%*") {
                    matches = vec![String::new()];
                }
                for (index, matched) in matches.iter().enumerate() {
                    if index > 0 {
                        self.end_word(output);
                    }
                    self.append(body.trim(), matched, depth, output)?;
                }
                break;
            }
            clauses = later;
        }
        Ok(())
    }
}
