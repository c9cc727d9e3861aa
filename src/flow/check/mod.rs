//! Judges the events of the blocks that can run.

mod allocation;
mod bounds;
mod control;
mod library;
mod lifetime;
mod output;
mod uninitialized;

use rcc_base::{Diagnostic, Diagnostics, Location, Severity, Warning};
use rcc_front::{FunctionId, Linkage, ObjectId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Block, Call, Event, EventKind, Value};
use crate::memory::Base;
use crate::propagate::Analysis;
use crate::range::Range;
use crate::witness::Search;

/// How many paths are searched for in one function.
const SEARCH_LIMIT: usize = 128;

struct Judge<'a> {
    analysis: &'a Analysis<'a>,
    function: FunctionId,
    diagnostics: &'a Diagnostics,
    /// The event at hand, and its number.
    event: Event,
    time: usize,
    /// The number of the first call or asm.
    first_call: usize,
    found: Vec<Diagnostic>,
    /// Each fault is reported once for a line, and an uninitialized variable once in all.
    reported_lines: FxHashSet<(Warning, u32)>,
    reported_objects: FxHashSet<ObjectId>,
    /// The events that release each pointer.
    releases: FxHashMap<Value, Vec<usize>>,
    searches: usize,
}

pub fn run(analysis: &Analysis, function: FunctionId, diagnostics: &Diagnostics) -> Vec<Diagnostic> {
    let Some(&event) = analysis.graph.events.first() else { return Vec::new() };
    let (found, reported_lines, reported_objects, releases) = Default::default();
    let is_call = |event: &Event| matches!(event.kind, EventKind::Call(_) | EventKind::Hidden);
    let mut judge = Judge {
        analysis,
        function,
        diagnostics,
        event,
        time: 0,
        first_call: analysis.graph.events.iter().position(is_call).unwrap_or(usize::MAX),
        found,
        reported_lines,
        reported_objects,
        releases,
        searches: 0,
    };
    for (time, &event) in analysis.graph.events.iter().enumerate().filter(|(_, event)| analysis.is_live[event.block]) {
        (judge.time, judge.event) = (time, event);
        judge.check_event();
    }
    judge.check_recursion();
    judge.found
}

impl<'a> Judge<'a> {
    fn check_event(&mut self) {
        match self.event.kind {
            EventKind::Use(value) => self.check_use(value),
            EventKind::Copied(contents) => self.check_copied(contents),
            EventKind::Shown(contents) => self.check_shown(contents),
            EventKind::Load { pointer, size } => self.check_access(pointer, size),
            EventKind::Store { pointer, size, value } => {
                self.check_access(pointer, size);
                self.check_escape(pointer, value);
            }
            EventKind::Subscript { array, ty, bytes, is_accessed } => {
                self.check_subscript(array, ty, bytes, is_accessed)
            }
            EventKind::Call(id) => {
                let call = &self.analysis.graph.calls[id];
                self.check_null_arguments(call);
                self.check_allocation(call);
                self.check_pointer_arguments(call);
                match call.library {
                    Some(name) => self.check_library_call(name, call),
                    None => self.check_stated_accesses(call),
                }
            }
            EventKind::Test(left, right) => {
                for (value, other) in [(left, right), (right, left)] {
                    if self.range(other) == Range::ZERO {
                        self.check_null_test(value);
                        self.check_string_test(value);
                    }
                }
            }
            EventKind::Return(value, written) => self.check_return(value, written),
            EventKind::Allocate(address) => self.check_stack_allocation(address),
            EventKind::Hidden => {}
        }
    }

    fn block(&self) -> Block {
        self.event.block
    }

    fn range(&self, value: Value) -> Range {
        self.analysis.range(value, self.block())
    }

    /// The level of a warning at the event, if it is shown there.
    fn level(&self, warning: Warning) -> Option<u64> {
        self.diagnostics.value(warning, self.event.location)
    }

    fn search(&mut self) -> Option<Search<'a>> {
        self.searches += 1;
        (self.searches <= SEARCH_LIMIT).then(|| Search::new(self.analysis, self.is_public()))
    }

    /// Whether the function has callers that cannot be seen, and that may pass anything.
    fn is_public(&self) -> bool {
        let function = &self.analysis.unit[self.function];
        function.symbol.linkage == Linkage::External && !function.is_inline
    }

    fn report(&mut self, warning: Warning, message: impl Into<String>) {
        self.report_with_note(warning, message.into(), None);
    }

    fn report_with_note(&mut self, warning: Warning, message: String, note: Option<(Location, String)>) {
        let location = self.event.location;
        let line = self.diagnostics.sources().position(location).map_or(0, |position| position.line);
        if self.level(warning).is_some() && self.reported_lines.insert((warning, line)) {
            let diagnostic = Diagnostic::new(Severity::Warning(warning), location, message);
            self.found
                .push(note.into_iter().fold(diagnostic, |diagnostic, (place, text)| diagnostic.with_note(place, text)));
        }
    }

    /// Reports a fault that GCC gives either of two names, depending on the level. A pragma for one silences both.
    fn report_overrun(&mut self, usual: Warning, message: String) {
        let warnings = [usual, Warning::ArrayBounds].into_iter().filter(|&it| self.diagnostics.is_on(it));
        if let Some(warning) = warnings.clone().next()
            && warnings.clone().all(|it| self.level(it).is_some())
        {
            self.report(warning, message);
        }
    }

    /// A base, for a message.
    fn described(&self, base: Base) -> String {
        let object = if let Base::Object(object) = base { Some(object) } else { self.analysis.local(base).flatten() };
        match object.map(|object| self.analysis.unit[object].name) {
            Some(name) if !name.is_empty() => format!("'{name}'"),
            _ if matches!(base, Base::String(_)) => "a string literal".to_owned(),
            _ => "an unnamed object".to_owned(),
        }
    }

    fn callee_name(&self, call: &Call) -> String {
        let unit = self.analysis.unit;
        let name = call.library.or(unit.direct_callee(call.callee).map(|function| unit[function].name.as_str()));
        name.map_or("the call".to_owned(), |name| format!("'{name}'"))
    }
}
