//! Errors and warnings. Every stage shares one [`Diagnostics`], which also owns the source map.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::render::{Label, Renderer};
use crate::{Appearance, Journal, Location, Record, SourceMap, Warning, WarningPolicy, WarningRequest};

/// How many errors end a compilation, unless `-fmax-errors` says otherwise.
pub const DEFAULT_ERROR_LIMIT: u32 = 1000;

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
    pub fix: Option<Box<Fix>>,
}

/// An edit that mends what a diagnostic reports.
#[derive(Clone, Debug)]
pub struct Fix {
    pub location: Location,
    /// How many bytes are replaced.
    pub length: usize,
    pub replacement: String,
}

impl Diagnostic {
    pub fn new(severity: Severity, location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity, location, message: message.into(), notes: Vec::new(), fix: None }
    }

    pub fn error(location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, location, message)
    }

    pub fn with_note(mut self, location: Location, message: impl Into<String>) -> Diagnostic {
        self.notes.push(Note { location, message: message.into() });
        self
    }
}

/// The policies that diagnostic pragmas have made, and where each holds. A warning may be given long after the
/// preprocessor has passed its place.
struct Policies {
    /// The command line's comes first.
    all: Vec<WarningPolicy>,
    current: usize,
    pushed: Vec<usize>,
    /// The policy from each of these places to the next, within one file.
    regions: BTreeMap<Location, usize>,
    /// The policy at single tokens, for a macro that holds pragmas.
    tokens: FxHashMap<Location, usize>,
}

impl Policies {
    fn at(&self, sources: &SourceMap, location: Location) -> &WarningPolicy {
        if self.all.len() == 1 {
            return &self.all[0];
        }
        let of_region = || {
            let region = sources.file_start(location)?..=sources.expansion_point(location);
            self.regions.range(region).next_back().map(|(_, index)| index)
        };
        &self.all[self.tokens.get(&location).or_else(of_region).copied().unwrap_or(0)]
    }
}

/// Collects rendered diagnostics until [`Diagnostics::take_output`] is called.
pub struct Diagnostics {
    sources: RefCell<SourceMap>,
    policies: RefCell<Policies>,
    /// The warnings that some policy shows.
    shown: [Cell<bool>; Warning::COUNT],
    renderer: RefCell<Renderer>,
    journal: Option<Journal>,
    error_count: Cell<u32>,
    error_limit: u32,
    has_stopped: Cell<bool>,
}

impl Default for Diagnostics {
    fn default() -> Diagnostics {
        Diagnostics::new(WarningPolicy::default(), Appearance::default(), DEFAULT_ERROR_LIMIT)
    }
}

impl Diagnostics {
    /// An `error_limit` of 0 is none.
    pub fn new(policy: WarningPolicy, appearance: Appearance, error_limit: u32) -> Diagnostics {
        let (regions, tokens) = Default::default();
        let shown = [const { Cell::new(false) }; Warning::COUNT];
        Warning::all().for_each(|warning| shown[warning as usize].set(policy.is_shown(warning)));
        Diagnostics {
            shown,
            sources: RefCell::default(),
            policies: RefCell::new(Policies { all: vec![policy], current: 0, pushed: Vec::new(), regions, tokens }),
            renderer: RefCell::new(Renderer::new(appearance)),
            journal: None,
            error_count: Cell::new(0),
            error_limit,
            has_stopped: Cell::new(false),
        }
    }

    /// With a journal, diagnostics go there, and leave no output.
    pub fn with_journal(self, journal: Option<Journal>) -> Diagnostics {
        Diagnostics { journal, ..self }
    }

    #[inline]
    pub fn sources(&self) -> Ref<'_, SourceMap> {
        self.sources.borrow()
    }

    #[inline]
    pub fn sources_mut(&self) -> RefMut<'_, SourceMap> {
        self.sources.borrow_mut()
    }

    pub fn error(&self, location: Location, message: impl Into<String>) {
        self.report(Diagnostic::error(location, message));
    }

    pub fn warning(&self, warning: Warning, location: Location, message: impl Into<String>) {
        self.report(Diagnostic::new(Severity::Warning(warning), location, message));
    }

    /// A warning that the standard requires.
    pub fn required(&self, warning: Warning, location: Location, message: impl Into<String>) {
        self.report(Diagnostic::new(Severity::Required(warning), location, message));
    }

    /// A note that stands alone.
    pub fn note(&self, location: Location, message: &str) {
        self.show(Label::Note, Diagnostic::error(location, message), "");
    }

    /// An error after which nothing more is reported, and the preprocessor yields no more.
    pub fn fatal(&self, location: Location, message: impl Into<String>) {
        self.show(Label::FatalError, Diagnostic::error(location, message), "");
        self.error_count.set(self.error_count.get() + 1);
        self.has_stopped.set(true);
    }

    /// Whether the warning would be shown, for callers that would otherwise work to find it.
    #[inline]
    pub fn is_enabled(&self, warning: Warning, location: Location) -> bool {
        self.is_on(warning) && self.judge(warning, true, location).is_some()
    }

    /// Whether the warning is shown anywhere so far. It costs one load, so it comes before any search for a fault.
    #[inline]
    pub fn is_on(&self, warning: Warning) -> bool {
        self.shown[warning as usize].get()
    }

    /// Whether an option or a pragma has asked for the warning, so that it is not merely on by default.
    pub fn is_requested(&self, warning: Warning) -> bool {
        self.is_on(warning) && self.policies.borrow().all.iter().any(|policy| policy.is_requested(warning))
    }

    /// The level or the limit that a warning has at a place, if it is shown there.
    pub fn value(&self, warning: Warning, location: Location) -> Option<u64> {
        self.is_enabled(warning, location).then(|| self.policies.borrow().at(&self.sources(), location).value(warning))
    }

    /// How a warning is labelled and whether `-Werror` made it so, or `None` if it is not shown.
    fn judge(&self, warning: Warning, is_required: bool, location: Location) -> Option<(Label, bool)> {
        let (sources, policies) = (self.sources(), self.policies.borrow());
        let policy = policies.at(&sources, location);
        let shows_anywhere = policy.in_system_headers || warning == Warning::Cpp;
        if !policy.is_shown(warning) || (!shows_anywhere && sources.is_in_system_header(location)) {
            return None;
        }
        Some(match policy.is_error(warning) {
            None if is_required && policy.required_are_errors => (Label::Error, false),
            choice if choice.unwrap_or(policy.all_are_errors) => (Label::Error, true),
            _ => (Label::Warning, false),
        })
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        let (label, option) = match diagnostic.severity {
            Severity::Error => (Label::Error, String::new()),
            Severity::Warning(warning) | Severity::Required(warning) => {
                let is_required = diagnostic.severity == Severity::Required(warning);
                let Some((label, is_promoted)) = self.judge(warning, is_required, diagnostic.location) else { return };
                let option = match (warning.option(), is_promoted) {
                    ("", false) => String::new(),
                    ("", true) => "-Werror".to_owned(),
                    (flag, false) => format!("-W{flag}"),
                    (flag, true) => format!("-Werror={flag}"),
                };
                (label, option)
            }
        };
        self.show(label, diagnostic, &option);
        if label == Label::Error {
            self.error_count.set(self.error_count.get().saturating_add(1));
            if self.error_count.get() == self.error_limit {
                self.note(Location::NONE, &format!("stopping at the limit, -fmax-errors={}", self.error_limit));
                self.has_stopped.set(true);
            }
        }
    }

    pub fn error_count(&self) -> u32 {
        self.error_count.get()
    }

    pub fn has_errors(&self) -> bool {
        self.error_count.get() > 0
    }

    /// Whether there has been a fatal error, or too many others.
    #[inline]
    pub fn has_stopped(&self) -> bool {
        self.has_stopped.get()
    }

    pub fn take_output(&self) -> String {
        std::mem::take(&mut self.renderer.borrow_mut().output)
    }

    fn show(&self, label: Label, diagnostic: Diagnostic, option: &str) {
        if self.has_stopped() {
            return;
        }
        let (sources, mut renderer) = (self.sources(), self.renderer.borrow_mut());
        renderer.message(&sources, label, diagnostic.location, &diagnostic.message, option);
        for note in &diagnostic.notes {
            renderer.message(&sources, Label::Note, note.location, &note.message, "");
        }
        if let Some(fix) = &diagnostic.fix {
            let verb = if fix.length == 0 { "insert" } else { "replace this with" };
            renderer.message(&sources, Label::Note, fix.location, &format!("fix-it: {verb} '{}'", fix.replacement), "");
        }
        if let Some(journal) = &self.journal {
            journal.add(Record::new(label, diagnostic, std::mem::take(&mut renderer.output), &sources));
        }
    }
}

/// `#pragma GCC diagnostic`. The preprocessor changes the current policy, then says where it holds.
impl Diagnostics {
    pub fn push_policy(&self) {
        let policies = &mut *self.policies.borrow_mut();
        policies.pushed.push(policies.current);
    }

    pub fn pop_policy(&self) {
        let mut policies = self.policies.borrow_mut();
        policies.current = policies.pushed.pop().unwrap_or(0);
    }

    pub fn change_policy(&self, name: &str, requests: &[WarningRequest]) {
        let mut policies = self.policies.borrow_mut();
        let mut policy = policies.all[policies.current].clone();
        requests.iter().for_each(|&request| policy.request_by_pragma(name, request));
        Warning::all().filter(|&it| policy.is_shown(it)).for_each(|warning| self.shown[warning as usize].set(true));
        policies.current = policies.all.len();
        policies.all.push(policy);
    }

    /// The current policy holds from `start` on, in its file.
    pub fn apply_policy_from(&self, start: Location) {
        let policies = &mut *self.policies.borrow_mut();
        if policies.all.len() > 1 {
            policies.regions.insert(start, policies.current);
        }
    }

    /// The current policy holds at one token.
    pub fn apply_policy_at(&self, token: Location) {
        let policies = &mut *self.policies.borrow_mut();
        policies.tokens.insert(token, policies.current);
    }
}
