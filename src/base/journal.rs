//! Diagnostics as data, for output that programs read and for telling whether two files have the same finding.

use std::cell::RefCell;
use std::rc::Rc;

use crate::{Diagnostic, Label, Location, Name, Severity, SourceMap};

/// Some text on one line, where it is spelled. Lines and columns count from 1, and a column is a character.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Span {
    pub file: Name,
    pub line: u32,
    pub column: u32,
    pub length: u32,
}

impl SourceMap {
    pub fn span(&self, location: Location, bytes: usize) -> Option<Span> {
        let (position, (text, offset)) = self.position(self.spelling(location)).zip(self.text_around(location))?;
        let characters = |range| Some(String::from_utf8_lossy(text.get(range)?).chars().count() as u32);
        let column = characters(offset + 1 - position.column as usize..offset)? + 1;
        Some(Span { file: position.file, line: position.line, column, length: characters(offset..offset + bytes)? })
    }
}

/// A diagnostic that no longer needs its source map.
#[derive(Debug)]
pub struct Record {
    pub label: Label,
    /// What follows `-W`, if anything does.
    pub flag: &'static str,
    pub span: Option<Span>,
    pub message: String,
    pub notes: Vec<(Option<Span>, String)>,
    /// What to replace, and with what.
    pub fix: Option<(Span, String)>,
    /// The whole of it, as people read it.
    pub text: String,
}

impl Record {
    pub(crate) fn new(label: Label, diagnostic: Diagnostic, text: String, sources: &SourceMap) -> Record {
        let trail =
            std::iter::successors(sources.invocation(diagnostic.location), |&(_, outer)| sources.invocation(outer));
        let expansions = trail.map(|(name, place)| (sources.span(place, 0), format!("in expansion of macro '{name}'")));
        let notes = diagnostic.notes.into_iter().map(|note| (sources.span(note.location, 0), note.message));
        Record {
            label,
            flag: match diagnostic.severity {
                Severity::Error => "",
                Severity::Warning(warning) | Severity::Required(warning) => warning.flag(),
            },
            span: sources.span(diagnostic.location, 0),
            message: diagnostic.message,
            notes: notes.chain(expansions).collect(),
            fix: diagnostic.fix.and_then(|fix| Some((sources.span(fix.location, fix.length)?, fix.replacement))),
            text,
        }
    }
}

/// Gathers the records of any number of compilations. Its clones share one list.
#[derive(Clone, Default, Debug)]
pub struct Journal(Rc<RefCell<Vec<Record>>>);

impl Journal {
    pub fn add(&self, record: Record) {
        self.0.borrow_mut().push(record);
    }

    pub fn take(&self) -> Vec<Record> {
        self.0.take()
    }
}
