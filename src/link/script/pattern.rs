//! The descriptions of input sections: `KEEP (*crt0.o (SORT (.text.*)))`.

use std::fmt;

use object::elf;

use super::scanner::Scanner;
use crate::{Failure, Result};

/// A shell's pattern, in which `*` matches `/` too.
#[derive(Clone, Copy, Debug)]
pub struct Glob {
    pub text: &'static str,
    /// How many bytes come before the first wildcard.
    plain: usize,
}

/// `FILE`, `ARCHIVE:FILE`, `ARCHIVE:`, or `:FILE` for one that is in no archive.
#[derive(Clone, Copy, Debug)]
pub struct FilePattern {
    pub archive: Option<Glob>,
    pub file: Glob,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Sort {
    Name,
    Alignment,
    Priority,
    /// `SORT_NONE`, which `--sort-section` leaves alone.
    Never,
}

#[derive(Clone, Debug)]
pub struct SectionPattern {
    pub name: Glob,
    pub excluded: Vec<FilePattern>,
    /// The outermost first.
    pub sorts: Vec<Sort>,
    pub is_reversed: bool,
}

#[derive(Debug)]
pub struct InputRule {
    pub file: FilePattern,
    pub sorts_files: bool,
    pub excluded: Vec<FilePattern>,
    pub sections: Vec<SectionPattern>,
    pub is_kept: bool,
    /// From `INPUT_SECTION_FLAGS`.
    pub with_flags: u64,
    pub without_flags: u64,
}

const SORTS: [(&str, Sort); 5] = [
    ("SORT_BY_NAME", Sort::Name),
    ("SORT", Sort::Name),
    ("SORT_BY_ALIGNMENT", Sort::Alignment),
    ("SORT_BY_INIT_PRIORITY", Sort::Priority),
    ("SORT_NONE", Sort::Never),
];

const FLAGS: [(&str, u32); 11] = [
    ("SHF_WRITE", elf::SHF_WRITE),
    ("SHF_ALLOC", elf::SHF_ALLOC),
    ("SHF_EXECINSTR", elf::SHF_EXECINSTR),
    ("SHF_MERGE", elf::SHF_MERGE),
    ("SHF_STRINGS", elf::SHF_STRINGS),
    ("SHF_INFO_LINK", elf::SHF_INFO_LINK),
    ("SHF_LINK_ORDER", elf::SHF_LINK_ORDER),
    ("SHF_OS_NONCONFORMING", elf::SHF_OS_NONCONFORMING),
    ("SHF_GROUP", elf::SHF_GROUP),
    ("SHF_TLS", elf::SHF_TLS),
    ("SHF_EXCLUDE", elf::SHF_EXCLUDE),
];

impl Glob {
    pub fn new(text: &'static str) -> Glob {
        Glob { text, plain: text.find(['*', '?', '[']).unwrap_or(text.len()) }
    }

    pub fn is_plain(self) -> bool {
        self.plain == self.text.len()
    }

    #[inline]
    pub fn matches(self, name: &str) -> bool {
        let (prefix, pattern) = self.text.as_bytes().split_at(self.plain);
        name.as_bytes().strip_prefix(prefix).is_some_and(|rest| pattern == b"*" || matches(pattern, rest))
    }
}

/// Only the latest `*` is ever retried, which is enough and keeps the time quadratic.
fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut retry: Option<(&[u8], &[u8])> = None;
    while let [byte, rest @ ..] = name {
        if let [b'*', after @ ..] = pattern {
            (pattern, retry) = (after, Some((after, name)));
        } else if let Some(after) = match_one(pattern, *byte) {
            (pattern, name) = (after, rest);
        } else if let Some((after, [_, later @ ..])) = retry {
            (pattern, name, retry) = (after, later, Some((after, later)));
        } else {
            return false;
        }
    }
    pattern.iter().all(|&byte| byte == b'*')
}

/// What is left of the pattern, if its first element matches the byte.
fn match_one(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    if let [b'[', inside @ ..] = pattern {
        let is_negated = matches!(inside, [b'!' | b'^', ..]);
        let inside = &inside[usize::from(is_negated)..];
        if let Some(end) = inside.iter().skip(1).position(|&other| other == b']') {
            let (mut set, mut is_member) = (&inside[..=end], false);
            while let [low, b'-', high, rest @ ..] | [low @ high, rest @ ..] = set {
                (set, is_member) = (rest, is_member || (*low..=*high).contains(&byte));
            }
            return (is_member != is_negated).then_some(&inside[end + 2..]);
        }
    }
    match pattern {
        [b'?', rest @ ..] => Some(rest),
        [b'\\', wanted, rest @ ..] | [wanted, rest @ ..] => (*wanted == byte).then_some(rest),
        [] => None,
    }
}

impl FilePattern {
    fn new(text: &'static str) -> FilePattern {
        match text.split_once(':') {
            Some((archive, file)) => FilePattern { archive: Some(Glob::new(archive)), file: Glob::new(file) },
            None => FilePattern { archive: None, file: Glob::new(text) },
        }
    }

    /// `name` is a path as the command line gave it, or the name of a member of `archive`.
    pub fn matches(self, archive: Option<&str>, name: &str) -> bool {
        let Some(wanted) = self.archive else { return self.file.matches(name) };
        (self.file.text.is_empty() || self.file.matches(name))
            && archive.map_or(wanted.text.is_empty(), |archive| wanted.matches(archive))
    }

    /// In `EXCLUDE_FILE`, a pattern with no colon may name the archive too.
    pub fn excludes(self, archive: Option<&str>, name: &str) -> bool {
        self.matches(archive, name) || (self.archive.is_none() && archive.is_some_and(|name| self.file.matches(name)))
    }
}

impl Scanner {
    pub fn input_rule(&mut self) -> Result<InputRule> {
        if self.eat_call("KEEP") {
            return Ok(InputRule { is_kept: true, ..self.closed(Scanner::bare_input_rule)? });
        }
        self.bare_input_rule()
    }

    fn bare_input_rule(&mut self) -> Result<InputRule> {
        let [with_flags, without_flags] = self.section_flags()?;
        let file = self.section_pattern()?;
        if file.is_reversed {
            return Err(Failure::Unsupported(format!("{}: REVERSE of files", self.position())));
        }
        let mut sections = Vec::new();
        if self.eat("(") {
            while !self.eat(")") {
                sections.push(self.section_pattern()?);
                self.eat(",");
            }
        } else {
            sections.push(SectionPattern { name: Glob::new("*"), excluded: vec![], sorts: vec![], is_reversed: false });
        }
        Ok(InputRule {
            file: FilePattern::new(file.name.text),
            sorts_files: file.sorts.contains(&Sort::Name),
            excluded: file.excluded,
            sections,
            is_kept: false,
            with_flags,
            without_flags,
        })
    }

    fn section_flags(&mut self) -> Result<[u64; 2]> {
        let mut flags = [0; 2];
        let mut has_more = self.eat_call("INPUT_SECTION_FLAGS");
        while has_more {
            let is_negated = self.eat("!");
            let name = self.symbol()?;
            let row = FLAGS.iter().find(|row| row.0 == name);
            flags[usize::from(is_negated)] |=
                u64::from(row.ok_or_else(|| self.error(format!("unknown flag '{name}'")))?.1);
            has_more = self.eat("&");
            if !has_more {
                self.expect(")")?;
            }
        }
        Ok(flags)
    }

    /// A pattern inside any sorts. That of the files is written in the same way as those of the sections.
    fn section_pattern(&mut self) -> Result<SectionPattern> {
        let (mut sorts, mut excluded, mut is_reversed, mut open) = (Vec::new(), Vec::new(), false, 0);
        loop {
            if let Some(&(_, sort)) = SORTS.iter().find(|row| self.eat_call(row.0)) {
                sorts.push(sort);
                open += 1;
            } else if self.eat_call("REVERSE") {
                (is_reversed, open) = (true, open + 1);
            } else if self.eat_call("EXCLUDE_FILE") {
                excluded.extend(self.list()?.into_iter().map(FilePattern::new));
            } else {
                break;
            }
        }
        let name = Glob::new(self.pattern()?);
        (0..open).try_for_each(|_| self.expect(")"))?;
        if is_reversed && sorts.is_empty() {
            sorts.push(Sort::Name);
        }
        Ok(SectionPattern { name, excluded, sorts, is_reversed })
    }
}

impl fmt::Display for FilePattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.archive.iter().try_for_each(|archive| write!(out, "{}:", archive.text))?;
        write!(out, "{}", self.file.text)
    }
}

fn exclusions(excluded: &[FilePattern]) -> String {
    let names: Vec<_> = excluded.iter().map(ToString::to_string).collect();
    if names.is_empty() { String::new() } else { format!("EXCLUDE_FILE({}) ", names.join(" ")) }
}

impl fmt::Display for InputRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sorted = |text: String, sort: &Sort| {
            format!("{}({text})", SORTS.iter().find(|row| row.1 == *sort).map_or("", |row| row.0))
        };
        let section = |pattern: &SectionPattern| {
            pattern.sorts.iter().rev().fold(exclusions(&pattern.excluded) + pattern.name.text, sorted)
        };
        let file = exclusions(&self.excluded) + &self.file.to_string();
        let file = if self.sorts_files { sorted(file, &Sort::Name) } else { file };
        write!(out, "{file}({})", self.sections.iter().map(section).collect::<Vec<_>>().join(" "))
    }
}
