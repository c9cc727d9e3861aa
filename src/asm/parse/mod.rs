//! The parser of GNU assembly language.
//!
//! Text is split into statements, and each is carried out as soon as it is read. A [`Parser`] reads one piece of text:
//! a file, a template, or what a macro expanded to. What outlasts a piece, such as macros and open conditionals, is in
//! the [`Reader`]. An error abandons its statement, and reading goes on with the next.

mod absolute;
mod arguments;
mod conditionals;
pub(crate) mod cursor;
mod data;
mod debug;
mod directives;
mod explain;
mod expression;
mod instruction;
mod macros;
mod rare;
mod sections;
mod symbols;

use std::ops::Range;
use std::rc::Rc;

use rcc_base::{Diagnostic, LineMark, Location, Name, Severity, Warning};
use rcc_machine::{Machine, OpcodeId, Register};
use rustc_hash::FxHashMap;

use crate::assembler::Assembler;
use crate::object::{Place, SIZE_LIMIT, Site, SymbolId};
use crate::{Event, InlineAsm, Substitution};
use cursor::Cursor;
pub(crate) use expression::parse_number;

/// How deeply macros, repeats and included files may nest.
const NESTING_LIMIT: u32 = 100;

/// How much text macros, repeats and included files may produce in all.
const EXPANSION_LIMIT: usize = 64 << 20;

/// An error at an offset of the text.
struct Fault {
    offset: usize,
    message: String,
}

type Result<T = ()> = std::result::Result<T, Box<Fault>>;

#[derive(Default)]
pub(crate) struct Reader<'m> {
    /// Filled in as mnemonics are met.
    mnemonics: FxHashMap<Box<[u8]>, Rc<[OpcodeId]>>,
    registers: FxHashMap<&'m [u8], Register>,
    numeric_labels: FxHashMap<u64, symbols::NumericLabel>,
    /// The symbol that the latest `.` became.
    pub dot: Option<SymbolId>,
    /// The expressions that `.eqv` has named.
    formulas: FxHashMap<Name, Rc<[u8]>>,
    macros: macros::Macros,
    recording: Option<macros::Recording>,
    conditionals: Vec<conditionals::Conditional>,
    /// From `.pushsection`: the current part and the previous one.
    section_stack: Vec<(u32, u32)>,
    pub procedure_site: Site,
    /// Those that `.include` and `.incbin` have read.
    pub files: Vec<std::path::PathBuf>,
    expanded_size: usize,
    error_count: u32,
    unwinding: Option<Unwinding>,
}

impl Reader<'_> {
    pub fn new(options: &crate::Options) -> Self {
        let mut reader = Reader::default();
        reader.macros.is_alternate = options.has_alternate_macros;
        reader
    }

    pub fn register(&self, name: &[u8]) -> Option<Register> {
        self.registers.get(name).copied()
    }
}

/// Why the rest of a text is not being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unwinding {
    /// `.exitm`.
    Macro,
    /// `.end`, or a limit.
    Everything,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    File(Location),
    Template(&'a InlineAsm<'a>),
    /// Made by the statement at this site, from a body whose lines were written at those.
    Expansion(Site, &'a [Site]),
}

struct Parser<'a, 'm> {
    assembler: &'a mut Assembler<'m>,
    machine: &'m Machine,
    origin: Origin<'a>,
    depth: u32,
    cursor: Cursor<'a>,
    /// Where the mnemonic or directive is.
    start: usize,
    /// How many lines of the text are before the statement.
    line: usize,
}

impl Assembler<'_> {
    pub fn read_file(&mut self, name: Name, text: Rc<[u8]>) {
        let text: Rc<[u8]> = cursor::with_line_feeds(&text).map_or(text, Rc::from);
        let start = self.diagnostics.sources_mut().add_file(name, text.clone());
        self.read(&text, Origin::File(start), 0);
    }

    pub fn read_inline(&mut self, asm: &InlineAsm<'_>) {
        self.read(
            asm.text,
            if asm.location == Location::NONE {
                Origin::Expansion(Site::default(), &[])
            } else {
                Origin::Template(asm)
            },
            0,
        );
        self.reader.unwinding = None;
    }

    fn read(&mut self, text: &[u8], origin: Origin<'_>, depth: u32) {
        let machine = self.machine().machine;
        if self.reader.registers.is_empty() {
            self.reader
                .registers
                .extend(machine.register_names.iter().map(|row| (machine[row.name].as_bytes(), row.register)));
        }
        let text = cursor::without_block_comments(text);
        Parser { assembler: self, machine, origin, depth, cursor: Cursor::new(&[], 0), start: 0, line: 0 }.run(&text);
    }

    /// Reports a macro, a repeat or a conditional that is still open. None can enclose the compiler's own output.
    #[inline]
    pub fn check_closed(&mut self) {
        if self.reader.recording.is_some() || !self.reader.conditionals.is_empty() {
            self.report_unclosed();
        }
    }

    #[cold]
    fn report_unclosed(&mut self) {
        let conditional =
            self.reader.conditionals.drain(..).next_back().map(|conditional| (conditional.site, ".endif"));
        let recording = self.reader.recording.take().map(|recording| (recording.site, recording.terminator()));
        if let Some((site, terminator)) = recording.or(conditional)
            && self.reader.unwinding.is_none()
        {
            self.report(Diagnostic::error(site.location(self.diagnostics), format!("this has no {terminator}")));
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        self.reader.error_count += u32::from(is_error);
        match &mut self.trace {
            Some(trace) => trace.has_failed |= is_error,
            None => self.diagnostics.report(diagnostic),
        }
        if self.diagnostics.has_stopped() {
            self.reader.unwinding = Some(Unwinding::Everything);
        }
    }
}

impl<'a> Parser<'a, '_> {
    fn run(&mut self, text: &'a [u8]) {
        let (mut position, mut is_listed) = (0, false);
        while position < text.len() && self.assembler.reader.unwinding.is_none() {
            let listed = self.assembler.listing.is_some().then(|| self.list_line(text, position, &mut is_listed));
            let (end, next) = cursor::statement_end(text, position);
            self.cursor = Cursor::new(&text[..end], position);
            if !self.cursor.is_at_end() {
                if let Err(fault) = self.statement() {
                    self.report(Diagnostic::error(self.location(fault.offset), fault.message));
                }
            } else if let (Origin::File(start), Some([b'#', comment @ ..])) =
                (self.origin, text.get(position..next - 1))
            {
                self.line_marker(comment, start.advanced(next.min(text.len())));
            }
            if let (Some(listing), Some((start, count))) = (&mut self.assembler.listing, listed)
                && is_listed
                && listing.entry_count() == count
            {
                listing.add_bytes(start..self.assembler.object.here());
            }
            self.line += usize::from(text.get(next - 1) == Some(&b'\n'));
            position = next;
        }
    }

    /// Lists the line that starts here, if one does. Returns where the object and the listing have got to.
    #[cold]
    fn list_line(&mut self, text: &[u8], position: usize, is_listed: &mut bool) -> (Place, usize) {
        let (here, is_skipping) = (self.assembler.object.here(), self.is_skipping());
        let Some(listing) = &mut self.assembler.listing else { return (here, 0) };
        if position == 0 || text[position - 1] == b'\n' {
            let line = text[position..].split(|&byte| byte == b'\n').next().unwrap_or_default();
            let is_expansion = matches!(self.origin, Origin::Expansion(..));
            *is_listed =
                !(is_skipping && listing.style.omits_skipped) && listing.add_line(self.line + 1, line, is_expansion);
        }
        (here, listing.entry_count())
    }

    /// Where the statement was written: for one of an expansion, that is in the body of the macro or repeat.
    fn written_site(&self) -> Site {
        match self.origin {
            Origin::Expansion(_, lines) => lines.get(self.line).copied().unwrap_or_default(),
            _ => self.site(self.start),
        }
    }

    /// The text of an expansion is in no file, so a note shows it, at the line of the body that it came from.
    fn report(&mut self, mut diagnostic: Diagnostic) {
        if let Origin::Expansion(..) = self.origin {
            let statement = lossy(self.cursor.text[self.start..].trim_ascii()).replace('\t', " ");
            diagnostic = diagnostic
                .with_note(self.written_site().location(self.assembler.diagnostics), format!("in '{statement:.200}'"));
        }
        self.assembler.report(diagnostic);
    }

    /// `# 12 "file.S"`, as the preprocessor leaves it.
    fn line_marker(&mut self, comment: &'a [u8], next_line: Location) {
        self.cursor = Cursor::new(comment, 0);
        if let Some(line) = lossy(self.cursor.word()).parse().ok().filter(|&line| line < 1 << 31)
            && let Ok(name) = self.string()
        {
            let mark = LineMark {
                start: next_line,
                file: Name::from_bytes(&name),
                line,
                is_system: false,
                included_from: Location::NONE,
            };
            self.assembler.diagnostics.sources_mut().add_line_mark(mark);
        }
    }

    fn statement(&mut self) -> Result {
        self.start = self.cursor.position;
        if self.assembler.reader.recording.is_some() {
            return self.record();
        } else if self.is_skipping() {
            return self.skip();
        }
        while !self.cursor.is_at_end() {
            self.start = self.cursor.position;
            if let (Some(trace), 0) = (&mut self.assembler.trace, self.depth) {
                trace.offset = self.start;
            }
            let quoted;
            let word = match self.cursor.peek() {
                Some(b'"') => {
                    quoted = self.string()?;
                    &quoted[..]
                }
                _ => self.cursor.word(),
            };
            match self.cursor.rest() {
                _ if word.is_empty() => return Err(self.expected("a mnemonic, a directive or a label")),
                [b':', ..] => {
                    self.cursor.advance(1);
                    self.label(word)?;
                }
                [b'=', rest @ ..] => {
                    let is_formula = rest.starts_with(b"=");
                    self.cursor.advance(1 + usize::from(is_formula));
                    let outcome = if is_formula { self.name_formula(word) } else { self.assign(word, true) };
                    return outcome.and_then(|()| self.expect_end());
                }
                [..] if word[0] == b'.' => return self.directive_statement(word),
                [..] => {
                    return match self.find_macro(word) {
                        Some(definition) => self.invoke(&definition),
                        None if self.assembler.absolute_offset.is_some() => {
                            Err(self.fault("the absolute section can hold no instruction"))
                        }
                        None => {
                            self.note_source_line();
                            self.instruction(word)
                        }
                    };
                }
            }
        }
        Ok(())
    }

    /// Carries out a directive, and tells a trace what came of it.
    fn directive_statement(&mut self, word: &[u8]) -> Result {
        let (part, before) = (self.assembler.object.current, self.assembler.object.here());
        let step_count = self.assembler.trace.as_ref().map(|trace| trace.steps.len());
        let was_absolute = self.assembler.absolute_offset.is_some();
        self.directive(word)?;
        self.expect_end()?;
        if was_absolute && self.assembler.absolute_offset.is_some() {
            return self.count_absolute_bytes(before);
        }
        let object = &self.assembler.object;
        if let Some(trace) = self.assembler.trace.as_mut().filter(|trace| Some(trace.steps.len()) == step_count) {
            if object.current != part {
                trace.push(Event::Section { section: object.section(), part: object.current });
            } else if object.here() != before {
                let is_text = word.starts_with(b".asci") || word.starts_with(b".string");
                trace.push(Event::Data(if is_text { None } else { object.bytes_since(before).map(<[u8]>::to_vec) }));
            }
        }
        let is_zero = || object.bytes_since(before).is_none_or(|bytes| bytes.iter().all(|&byte| byte == 0));
        if object.current == part && object.section().is_zeroed() && self.depth == 0 && !is_zero() {
            return Err(self.fault(format!("section '{}' can hold only zeros", object.section().name)));
        } else if object.is_overfull() {
            return Err(self.stop(format!("this section is larger than {} MiB", SIZE_LIMIT >> 20)));
        }
        Ok(())
    }

    /// Reads text that this statement has produced.
    fn read_nested(&mut self, text: &[u8], origin: Origin<'_>) -> Result {
        if self.depth == NESTING_LIMIT {
            return Err(self.stop(format!("macros, repeats and included files nest more than {NESTING_LIMIT} deep")));
        }
        self.spend(text.len() + 16)?;
        self.assembler.read(text, origin, self.depth + 1);
        Ok(())
    }

    /// Counts produced text, or work that is worth as much, against its limit.
    fn spend(&mut self, size: usize) -> Result {
        let spent = &mut self.assembler.reader.expanded_size;
        *spent = spent.saturating_add(size);
        if *spent > EXPANSION_LIMIT {
            return Err(
                self.stop(format!("macros and repeats have produced more than {} MiB of text", EXPANSION_LIMIT >> 20))
            );
        }
        Ok(())
    }

    /// An error after which nothing more is read.
    fn stop(&mut self, message: String) -> Box<Fault> {
        self.assembler.reader.unwinding = Some(Unwinding::Everything);
        self.fault(message)
    }

    /// An error in the statement as a whole.
    fn fault(&self, message: impl Into<String>) -> Box<Fault> {
        fault_at(self.start, message)
    }

    fn check<T>(&self, outcome: std::result::Result<T, impl Into<String>>) -> Result<T> {
        outcome.map_err(|message| self.fault(message))
    }

    fn expected(&self, what: &str) -> Box<Fault> {
        let message = match self.next_token() {
            [] => format!("expected {what}"),
            found => format!("expected {what} before '{}'", lossy(found)),
        };
        fault_at(self.cursor.position, message)
    }

    fn next_token(&self) -> &'a [u8] {
        let rest = self.cursor.rest();
        &rest[..self.cursor.peek_word().len().max(1).min(rest.len())]
    }

    fn expect(&mut self, byte: u8) -> Result {
        if self.cursor.eat(byte) { Ok(()) } else { Err(self.expected(&format!("'{}'", char::from(byte)))) }
    }

    fn expect_end(&self) -> Result {
        if self.cursor.is_at_end() { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    /// Runs `item` for each entry of a list with commas between, which may be empty.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        while !self.cursor.is_at_end() {
            item(self)?;
            if !self.cursor.eat(b',') {
                break;
            }
        }
        Ok(())
    }

    /// A warning costs as much as a good deal of text, so that a repeat cannot give millions.
    fn warn(&mut self, offset: usize, message: String) -> Result {
        if self.assembler.options.rejects_warnings {
            return Err(fault_at(offset, message));
        } else if !self.assembler.options.hides_warnings {
            self.report(Diagnostic::new(Severity::Warning(Warning::Unnamed), self.location(offset), message));
        }
        self.spend(if self.depth > 0 { 4096 } else { 0 })
    }

    #[inline]
    fn site(&self, offset: usize) -> Site {
        match self.origin {
            Origin::File(start) => Site { location: start.advanced(offset), string_offset: None },
            Origin::Expansion(site, _) => site,
            Origin::Template(asm) => {
                let in_template =
                    last_substitution(asm, offset).map_or(offset, |last| match offset.checked_sub(last.text.end) {
                        Some(beyond) => last.template.end + beyond,
                        None => last.template.start,
                    });
                Site { location: asm.location, string_offset: Some(in_template as u32) }
            }
        }
    }

    fn location(&self, offset: usize) -> Location {
        self.site(offset).location(self.assembler.diagnostics)
    }

    /// The operand of the asm statement that this text came from, if it came from one.
    fn substitution(&self, text: &Range<usize>) -> Option<&'a Substitution> {
        let Origin::Template(asm) = self.origin else { return None };
        last_substitution(asm, text.start)
            .filter(|row| !row.name.is_empty() && text.start < row.text.end && text.end <= row.text.end)
    }
}

/// The last one that starts at or before `offset`.
fn last_substitution<'a>(asm: &InlineAsm<'a>, offset: usize) -> Option<&'a Substitution> {
    asm.substitutions[..asm.substitutions.partition_point(|row| row.text.start <= offset)].last()
}

fn fault_at(offset: usize, message: impl Into<String>) -> Box<Fault> {
    Box::new(Fault { offset, message: message.into() })
}

fn lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
