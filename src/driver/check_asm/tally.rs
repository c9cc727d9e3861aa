//! What has been found so far. A header's statement is one statement, however many files include it.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rcc_base::{Arrange, Label, Name, Record, Span};
use rcc_rtl::AsmVerdict;

use crate::input::path_of;

#[derive(Default)]
pub struct Tally {
    home: PathBuf,
    /// Where the names in the last message started from.
    shown_directory: PathBuf,
    /// By file, line and column.
    verdicts: BTreeMap<(&'static [u8], u32, u32), AsmVerdict>,
    records: Vec<Record>,
    seen: HashSet<([Option<Span>; 2], String)>,
    has_errors: bool,
    checked_files: usize,
    failed_files: usize,
    pub skipped_files: usize,
}

impl Tally {
    pub fn new(home: &Path) -> Tally {
        Tally { home: home.to_owned(), shown_directory: home.to_owned(), ..Tally::default() }
    }

    /// The one name of a file that the current directory knows as `name`.
    fn true_name(&self, name: Name) -> Name {
        let Ok(path) = path_of(name).canonicalize() else { return name };
        Name::from_bytes(path.strip_prefix(&self.home).unwrap_or(&path).as_os_str().as_bytes())
    }

    /// `None` is for a file that could not be checked.
    pub fn add_file(&mut self, verdicts: Option<Vec<(Span, AsmVerdict)>>) {
        let Some(mut verdicts) = verdicts else { return self.failed_files += 1 };
        self.checked_files += 1;
        verdicts.arrange_by_key(|(span, _)| span.file.as_bytes());
        for group in verdicts.chunk_by(|first, second| first.0.file == second.0.file) {
            let file = self.true_name(group[0].0.file).as_bytes();
            for &(span, verdict) in group {
                let known = self.verdicts.entry((file, span.line, span.column)).or_insert(verdict);
                *known = verdict.max(*known);
            }
        }
    }

    /// Keeps the records that are new, and returns their text.
    pub fn add_records(&mut self, records: impl Iterator<Item = Record>, directory: &Path) -> String {
        let mut text = String::new();
        for mut record in records {
            let notes = record.notes.iter_mut().filter_map(|note| note.0.as_mut());
            for span in record.span.iter_mut().chain(notes).chain(record.fix.as_mut().map(|fix| &mut fix.0)) {
                span.file = self.true_name(span.file);
            }
            self.has_errors |= matches!(record.label, Label::Error | Label::FatalError);
            if self.seen.insert(([record.span, record.notes.first().and_then(|note| note.0)], record.message.clone())) {
                // Editors follow these words of make's.
                if std::mem::replace(&mut self.shown_directory, directory.to_owned()) != directory {
                    let _ = writeln!(text, "rcc: Entering directory '{}'", directory.display());
                }
                text += &record.text;
                self.records.push(record);
            }
        }
        text
    }

    pub fn take_records(&mut self) -> Vec<Record> {
        std::mem::take(&mut self.records)
    }

    fn count(&self, wanted: AsmVerdict) -> usize {
        self.verdicts.values().filter(|&&verdict| verdict == wanted).count()
    }

    /// Whether there was something to check, and no error stopped that.
    pub fn has_run_well(&self) -> bool {
        !self.has_errors && self.failed_files == 0 && self.checked_files > 0
    }

    pub fn has_faults(&self) -> bool {
        !self.has_run_well() || self.count(AsmVerdict::Faulty) > 0
    }

    pub fn summary(&self, lists_unknown: bool) -> String {
        let mut text = String::new();
        for ((file, line, column), _) in
            self.verdicts.iter().filter(|entry| lists_unknown && *entry.1 == AsmVerdict::Unknown)
        {
            let _ =
                writeln!(text, "{}:{line}:{column}: note: this asm cannot be followed", String::from_utf8_lossy(file));
        }
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (statements, files) = (counted(self.verdicts.len(), "asm statement"), counted(self.checked_files, "file"));
        let [clean, faulty, unknown] =
            [AsmVerdict::Clean, AsmVerdict::Faulty, AsmVerdict::Unknown].map(|verdict| self.count(verdict));
        let _ = writeln!(text, "{statements} in {files}: {clean} clean, {faulty} faulty, {unknown} unknown");
        for (count, fate) in
            [(self.skipped_files, "skipped as not C for RISC-V"), (self.failed_files, "could not be checked")]
        {
            if count > 0 {
                let _ = writeln!(text, "{} {fate}", counted(count, "file"));
            }
        }
        if self.checked_files + self.failed_files == 0 {
            text += "rcc: error: no file was checked\n";
        }
        text
    }
}
