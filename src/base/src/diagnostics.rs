//! Errors and warnings. Every stage shares one [`Diagnostics`], which also owns the source map.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::fmt::Write;

use crate::{Location, SourceMap, Warning};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    Error,
    Warning(Warning),
    /// A warning that the standard requires, which `-pedantic-errors` makes an error.
    Required(Warning),
}

#[derive(Clone, Debug)]
pub struct Note {
    pub location: Location,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub notes: Vec<Note>,
}

impl Diagnostic {
    pub fn new(severity: Severity, location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity, location, message: message.into(), notes: Vec::new() }
    }

    pub fn error(location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, location, message)
    }

    pub fn with_note(mut self, location: Location, message: impl Into<String>) -> Diagnostic {
        self.notes.push(Note { location, message: message.into() });
        self
    }
}

/// Collects rendered diagnostics until [`Diagnostics::take_output`] is called.
#[derive(Default)]
pub struct Diagnostics {
    sources: RefCell<SourceMap>,
    output: RefCell<String>,
    error_count: Cell<u32>,
}

impl Diagnostics {
    pub fn sources(&self) -> Ref<'_, SourceMap> {
        self.sources.borrow()
    }

    pub fn sources_mut(&self) -> RefMut<'_, SourceMap> {
        self.sources.borrow_mut()
    }

    pub fn error(&self, location: Location, message: impl Into<String>) {
        self.report(Diagnostic::error(location, message));
    }

    pub fn warning(&self, warning: Warning, location: Location, message: impl Into<String>) {
        self.report(Diagnostic::new(Severity::Warning(warning), location, message));
    }

    /// Whether the warning would be shown, for callers that would otherwise work to find it.
    pub fn is_enabled(&self, warning: Warning, _location: Location) -> bool {
        warning.is_on_by_default()
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        let label = match diagnostic.severity {
            Severity::Error => {
                self.error_count.set(self.error_count.get() + 1);
                "error"
            }
            Severity::Warning(warning) | Severity::Required(warning) => {
                if !self.is_enabled(warning, diagnostic.location) {
                    return;
                }
                "warning"
            }
        };
        self.render(label, diagnostic.location, &diagnostic.message);
        for note in &diagnostic.notes {
            self.render("note", note.location, &note.message);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.error_count.get() > 0
    }

    pub fn take_output(&self) -> String {
        self.output.take()
    }

    fn render(&self, label: &str, location: Location, message: &str) {
        let mut output = self.output.borrow_mut();
        let _ = match self.sources().position(location) {
            Some(at) => writeln!(output, "{}:{}:{}: {label}: {message}", at.file, at.line, at.column),
            None => writeln!(output, "rcc: {label}: {message}"),
        };
    }
}
