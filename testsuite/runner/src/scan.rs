//! Checks of the files that a compilation leaves: `dg-final` and `object-has-word`.

use std::path::{Path, PathBuf};

use object::{Object, ObjectSection, SectionKind};
use regex::Regex;

use crate::{Target, pattern, selector};

pub struct Scan {
    /// How the results name it.
    pub name: String,
    pub xfail: bool,
    pub question: Question,
}

pub enum Question {
    Text {
        subject: Subject,
        regex: Regex,
        count: Count,
    },
    Word {
        value: u32,
        mask: u32,
    },
    /// About a file that only GCC writes.
    Unsupported,
}

pub enum Subject {
    Assembly,
    /// The dump of the pass with this name.
    Dump(String),
    File(String),
}

#[derive(Clone, Copy)]
pub enum Count {
    Some,
    Exactly(usize),
}

impl Count {
    pub fn admits(self, found: usize) -> bool {
        match self {
            Count::Some => found > 0,
            Count::Exactly(wanted) => found == wanted,
        }
    }
}

impl Scan {
    /// Reads a command of `dg-final`; there is no scan if it has nothing to check on this target.
    pub fn read(command: &[String], target: &Target) -> Result<Option<Scan>, String> {
        let mut words = command.iter();
        let mut next = || words.next().cloned().ok_or("an argument is missing");
        let name = next()?;
        let family = name.trim_end_matches("-not").trim_end_matches("-times");
        let mut file = None;
        let pattern = match family {
            "scan-assembler" | "scan-rtl-dump" => next()?,
            "scan-file" => {
                file = Some(next()?);
                next()?
            }
            "scan-hidden" | "scan-not-hidden" => format!(r"hidden[ \t_]*{}", next()?),
            "scan-tree-dump" | "scan-ipa-dump" | "scan-stack-usage" | "scan-assembler-symbol-section" => {
                return Ok(Some(Scan { name: describe(command), xfail: false, question: Question::Unsupported }));
            }
            _ if name.starts_with("cleanup-") => return Ok(None),
            _ => return Err(format!("unknown command '{name}'")),
        };
        let count = if name.ends_with("-times") {
            Count::Exactly(next()?.parse().map_err(|_| "the count is not a number")?)
        } else if name.contains("-not") {
            Count::Exactly(0)
        } else {
            Count::Some
        };
        let subject = match file {
            Some(file) => Subject::File(file),
            None if family == "scan-rtl-dump" => Subject::Dump(next()?),
            None => Subject::Assembly,
        };
        let name = describe(&command[..command.len() - words.len()]);
        let selection = selector::select(words.next(), target)?;
        if !selection.applies {
            return Ok(None);
        }
        let question = Question::Text { subject, regex: pattern::regex(&pattern)?, count };
        Ok(Some(Scan { name, xfail: selection.xfail, question }))
    }

    pub fn word((value, mask): (String, String)) -> Result<Scan, String> {
        let number = |text: &str| {
            u32::from_str_radix(text.trim_start_matches("0x"), 16).map_err(|_| format!("'{text}' is not a hex word"))
        };
        let question = Question::Word { value: number(&value)?, mask: number(&mask)? };
        Ok(Scan { name: format!("object-has-word {value} {mask}"), xfail: false, question })
    }
}

fn describe(command: &[String]) -> String {
    command.join(" ").replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t")
}

/// The dump of `pass` for the output `stem`, under rcc's name for it or GCC's.
pub fn find_dump(folder: &Path, stem: &str, pass: &str) -> Option<PathBuf> {
    let globs = [format!("{stem}.{pass}.rtl"), format!("{stem}.*r.{pass}")];
    let is_dump = |name: &str| globs.iter().any(|glob| pattern::glob_matches(glob, name));
    folder
        .read_dir()
        .ok()?
        .flatten()
        .find(|entry| is_dump(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
}

/// Whether an instruction of the object file has the bits of `value` under `mask`.
pub fn has_word(object: &[u8], value: u32, mask: u32) -> Result<bool, object::Error> {
    for section in object::File::parse(object)?.sections().filter(|section| section.kind() == SectionKind::Text) {
        let mut code = section.data()?;
        while let Some(first) = code.first() {
            let (instruction, rest) = code.split_at(code.len().min(if first & 3 == 3 { 4 } else { 2 }));
            // A word may also be two short instructions.
            let is_wanted =
                |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)) & mask == value & mask;
            if is_wanted(instruction) || code.get(..4).is_some_and(is_wanted) {
                return Ok(true);
            }
            code = rest;
        }
    }
    Ok(false)
}
