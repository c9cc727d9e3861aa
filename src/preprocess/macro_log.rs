//! Records definitions and inclusions in order, for `-g3`.

use rcc_base::{Location, MacroAction, MacroNote, Name, Position};

use crate::Preprocessor;
use crate::print::Change;

#[derive(Default)]
pub(crate) struct MacroLog {
    notes: Vec<MacroNote>,
    pub main_file: Name,
    has_entered_main_file: bool,
    /// Of the latest `#include`.
    including_line: u32,
    /// For each open file below the main one, whether it has a note. The built-in ones have none.
    open: Vec<bool>,
}

impl MacroLog {
    fn add(&mut self, action: MacroAction, position: Option<Position>, text: Name) {
        if position.is_some() || action == MacroAction::Include {
            self.enter_main_file();
        }
        self.notes.push(MacroNote { action, line: position.map_or(0, |position| position.line), text });
    }

    fn enter_main_file(&mut self) {
        if !std::mem::replace(&mut self.has_entered_main_file, true) {
            self.notes.push(MacroNote { action: MacroAction::Include, line: 0, text: self.main_file });
        }
    }
}

impl Preprocessor<'_> {
    /// `None` among the predefined macros and the command line's.
    fn position_in_file(&self, location: Location) -> Option<Position> {
        self.diagnostics.sources().position(location).filter(|position| !position.file.as_bytes().starts_with(b"<"))
    }

    pub(crate) fn log_directive(&mut self, location: Location, directive: &[u8]) {
        let position = self.position_in_file(location);
        let Some(log) = &mut self.macro_log else { return };
        if let Some(text) = directive.strip_prefix(b"#define ") {
            log.add(MacroAction::Define, position, Name::from_bytes(text));
        } else if let Some(name) = directive.strip_prefix(b"#undef ") {
            log.add(MacroAction::Undefine, position, Name::from_bytes(name));
        }
    }

    pub(crate) fn log_file_change(&mut self, location: Location, change: Change) {
        let position = self.position_in_file(location);
        let Some(log) = &mut self.macro_log else { return };
        match change {
            Change::Approach => log.including_line = position.map_or(0, |position| position.line),
            Change::Enter => {
                log.open.push(position.is_some());
                let line = std::mem::take(&mut log.including_line);
                if let Some(position) = position {
                    log.add(MacroAction::Include, Some(Position { line, ..position }), position.file);
                }
            }
            Change::Leave if log.open.pop() == Some(true) => log.add(MacroAction::EndInclude, None, Name::EMPTY),
            Change::Leave | Change::Rename => {}
        }
    }

    /// At the end of the unit. There are none unless the options ask for them.
    pub fn take_macro_notes(&mut self) -> Vec<MacroNote> {
        let Some(mut log) = self.macro_log.take() else { return Vec::new() };
        log.enter_main_file();
        for _ in 0..=log.open.iter().filter(|&&has_note| has_note).count() {
            log.add(MacroAction::EndInclude, None, Name::EMPTY);
        }
        log.notes
    }
}
