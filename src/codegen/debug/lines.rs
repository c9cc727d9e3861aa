//! The rows of the line table, which the assembler builds.

use crate::debug::Records;
use rcc_asm::{Directive, Line, Stream};
use rcc_base::{Location, Name};
use rcc_rtl::{DebugOptions, Scope};

use crate::Context;

pub fn start_file(context: &mut Context, stream: &mut dyn Stream) {
    let (options, name) = (&context.options.debug, context.module.source_name);
    if options.version >= 5 {
        let [directory, name] = [&options.directory[..], name.as_bytes()].map(|path| options.prefix_map.apply(path));
        stream.directive(Directive::DebugFile { number: 0, directory: &directory, name: &name });
    }
    file_number(name, &mut context.unit.records, options, stream);
    if !context.options.unwind_tables {
        stream.directive(Directive::CfiSections { eh_frame: false, debug_frame: true });
    }
}

/// Tells the assembler of the file, if it is new.
pub fn file_number(name: Name, debug: &mut Records, options: &DebugOptions, stream: &mut dyn Stream) -> u32 {
    let (index, is_new) = debug.files.insert_full(name);
    let number = index as u32 + 1;
    if is_new {
        stream.directive(Directive::DebugFile {
            number,
            directory: &[],
            name: &options.prefix_map.apply(name.as_bytes()),
        });
    }
    number
}

/// A line in one copy of a body.
type Key = (Name, u32, Scope);

/// A debugger stops only at statements. Where scheduling has mixed lines, each is one only at its first instruction in a
/// block.
pub struct Lines {
    /// That of the function itself, and so of its prologue, until something else comes.
    prologue: Option<Location>,
    location: Location,
    current: Option<Key>,
    seen: Vec<Key>,
}

impl Lines {
    pub fn new(start: Location) -> Lines {
        Lines { prologue: Some(start), location: Location::NONE, current: None, seen: Vec::new() }
    }

    pub fn enter_block(&mut self) {
        self.seen.clear();
        self.seen.extend(self.current);
    }

    pub fn reach(
        &mut self,
        location: Location,
        body: Scope,
        debug: &mut Records,
        context: &Context,
        stream: &mut dyn Stream,
    ) {
        if std::mem::replace(&mut self.location, location) == location && self.current.is_some_and(|key| key.2 == body)
        {
            return;
        }
        let Some(position) = context.diagnostics.sources().position(location) else { return };
        let key = (position.file, position.line, body);
        let is_prologue_end = self.prologue.take_if(|start| *start != location).is_some();
        if self.current.replace(key) == Some(key) && !is_prologue_end {
            return;
        }
        let is_statement = is_prologue_end
            || !context.options.is_optimizing()
            || !self.seen.iter().rev().take(64).any(|&seen| seen == key);
        self.seen.push(key);
        let file = file_number(position.file, debug, &context.options.debug, stream);
        let (line, column) = (position.line, position.column);
        stream.directive(Directive::Line(Line {
            file,
            line,
            column,
            is_statement,
            is_prologue_end,
            ..Line::default()
        }));
    }
}
