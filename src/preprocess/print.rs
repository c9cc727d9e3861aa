//! The output of `-E`, laid out as GCC's: tokens stay on their lines, and line markers say where those came from.

use std::io::Write;

use rcc_base::{Diagnostics, Location, Name};

use crate::scan::{Syntax, scan};
use crate::{Dependency, Language, Options, Preprocessor, Token, TokenKind, text};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum MacroListing {
    #[default]
    None,
    /// `-dD`: definitions stay among the text.
    InPlace,
    /// `-dN`: only their names do.
    Names,
    /// `-dM`: only the macros that are defined at the end.
    Only,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// `-P`.
    pub omit_line_markers: bool,
    /// `-C`.
    pub keep_comments: bool,
    pub macros: MacroListing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    /// Reaching the line of an `#include`.
    Approach,
    Enter,
    Leave,
    Rename,
}

/// Something that happened between two tokens.
pub(crate) enum Event {
    File(Location, Change),
    Directive(Location, Vec<u8>),
}

impl Event {
    pub fn is_file_change(&self) -> bool {
        matches!(self, Event::File(..))
    }
}

/// A gap of this many lines is bridged by a marker rather than by blank lines.
const LONG_GAP: u32 = 8;

impl<'a> Preprocessor<'a> {
    /// Preprocesses the file `name`, whose contents are `bytes`. Returns the text, and the headers that were read.
    pub fn print(
        name: Name,
        bytes: Vec<u8>,
        options: &'a Options,
        style: PrintOptions,
        diagnostics: &'a Diagnostics,
    ) -> (Vec<u8>, Vec<Dependency>) {
        let mut this = Preprocessor::idle(options, diagnostics);
        this.events = Some(Vec::new());
        this.lists_definitions = matches!(style.macros, MacroListing::InPlace | MacroListing::Names);
        this.lists_only_names = style.macros == MacroListing::Names;
        this.lexer.keeps_comments = style.keep_comments;
        this.start(name, bytes);
        let text = if style.macros == MacroListing::Only { this.print_macros() } else { this.print_tokens(style) };
        (text, this.dependencies)
    }

    fn print_macros(&mut self) -> Vec<u8> {
        while self.expanded_token().kind != TokenKind::End {}
        let defined: Vec<_> = self.macros.defined().collect();
        defined.iter().for_each(|&id| self.read_body(id));
        defined.into_iter().flat_map(|id| self.macros.directive(id).into_iter().chain([b'\n'])).collect()
    }

    fn print_tokens(&mut self, style: PrintOptions) -> Vec<u8> {
        let mut printer = Printer {
            diagnostics: self.diagnostics,
            syntax: self.syntax,
            has_markers: !style.omit_line_markers,
            follows_lines: !style.omit_line_markers && self.options.language != Language::Assembler,
            text: Vec::new(),
            file: Name::EMPTY,
            line: 0,
            is_system: false,
            line_end: Location::NONE,
            previous: None,
            is_in_pragma: false,
        };
        loop {
            let token = self.expanded_token();
            for event in self.events.iter_mut().flat_map(|events| events.drain(..)) {
                printer.event(event);
            }
            if token.kind == TokenKind::End {
                printer.end_line();
                return printer.text;
            }
            self.check_quotes(token);
            let is_from_macro = self.expander.is_in_macro() || token.location.is_in_macro();
            printer.token(token, if is_from_macro { self.expander.outermost } else { token.location });
        }
    }

    pub(crate) fn note_file_change(&mut self, location: Location, change: Change) {
        if self.macro_log.is_some() {
            self.log_file_change(location, change);
        }
        if let Some(events) = &mut self.events {
            events.push(Event::File(location, change));
        }
    }

    /// Keeps a directive in the output.
    pub(crate) fn echo(&mut self, location: Location, directive: Vec<u8>) {
        self.log_directive(location, &directive);
        if let Some(events) = &mut self.events {
            events.push(Event::Directive(location, directive));
        }
    }
}

struct Printer<'a> {
    diagnostics: &'a Diagnostics,
    syntax: Syntax,
    has_markers: bool,
    /// The rest of a line that a macro invocation or a splice has carried on goes to its own line.
    follows_lines: bool,
    text: Vec<u8>,
    /// The file and line that a reader of the output believes it is at.
    file: Name,
    line: u32,
    is_system: bool,
    /// The end of the source line that is being printed.
    line_end: Location,
    /// The last token of the output line, if it has any.
    previous: Option<Token>,
    is_in_pragma: bool,
}

impl Printer<'_> {
    fn event(&mut self, event: Event) {
        match event {
            Event::File(location, Change::Approach) => self.move_to(location),
            Event::File(location, change) => self.marker(location, change),
            Event::Directive(location, directive) => {
                self.move_to(location);
                self.text.extend(directive);
                self.newline();
            }
        }
    }

    fn newline(&mut self) {
        self.text.push(b'\n');
        self.line = self.line.wrapping_add(1);
        self.previous = None;
    }

    fn end_line(&mut self) {
        if self.previous.is_some() {
            self.newline();
        }
    }

    fn marker(&mut self, location: Location, change: Change) {
        self.is_system = self.diagnostics.sources().line_mark(location).is_some_and(|mark| mark.is_system);
        let flag = match change {
            Change::Enter => " 1",
            Change::Leave => " 2",
            Change::Approach | Change::Rename => "",
        };
        self.write_marker(location, flag);
    }

    fn write_marker(&mut self, location: Location, flag: &str) {
        self.end_line();
        let Some(at) = self.diagnostics.sources().position(location) else { return };
        if !self.has_markers {
            return;
        }
        (self.file, self.line) = (at.file, at.line);
        let _ = write!(self.text, "# {} ", at.line);
        self.text.extend(text::quoted(at.file.as_bytes()));
        let _ = writeln!(self.text, "{flag}{}", if self.is_system { " 3 4" } else { "" });
    }

    /// Marks the tokens that a system header's macro puts into other text, so that compiling the output, as ccache and
    /// distcc do, gives no more warnings than compiling the source.
    fn mark_system_tokens(&mut self, token: Token, origin: Location) {
        let may_change =
            token.location.is_in_macro() || self.previous.is_none_or(|previous| previous.location.is_in_macro());
        if may_change && self.diagnostics.sources().is_in_system_header(token.location) != self.is_system {
            self.is_system = !self.is_system;
            self.write_marker(origin, "");
        }
    }

    /// Starts a line that stands for the one of `location`.
    fn move_to(&mut self, location: Location) {
        self.end_line();
        let Some(at) = self.diagnostics.sources().position(location) else { return };
        if !self.has_markers {
            return;
        }
        match at.line.checked_sub(self.line) {
            Some(gap @ ..LONG_GAP) if at.file == self.file => (0..gap).for_each(|_| self.newline()),
            _ if at.file == self.file => self.write_marker(location, ""),
            _ => self.marker(location, Change::Rename),
        }
    }

    fn start_line(&mut self, token: Token, origin: Location) {
        self.move_to(origin);
        let sources = self.diagnostics.sources();
        let origin = sources.expansion_point(origin);
        let Some((source, offset)) = sources.text_around(origin) else { return };
        let (before, after) = source.split_at(offset);
        self.line_end = origin.advanced(memchr::memchr(b'\n', after).unwrap_or(after.len()));
        let indent = before.iter().rev().take(usize::from(u8::MAX)).take_while(|&&byte| byte != b'\n').count();
        // A `#` that starts a line would be a directive when it is read again.
        let is_false_directive = token.kind == TokenKind::Hash && token.location != origin;
        self.text.extend(std::iter::repeat_n(b' ', indent.max(is_false_directive.into())));
    }

    /// Prints a token that stands at `origin` in the file.
    fn token(&mut self, token: Token, origin: Location) {
        if self.follows_lines && !self.is_in_pragma && token.kind != TokenKind::Pragma {
            self.mark_system_tokens(token, origin);
        }
        match (token.kind, self.previous) {
            (TokenKind::Pragma, _) => {
                self.move_to(origin);
                self.text.extend(b"#pragma ");
                self.is_in_pragma = true;
                return;
            }
            (TokenKind::PragmaEnd, _) => {
                self.newline();
                self.is_in_pragma = false;
                return;
            }
            (_, None) if self.is_in_pragma => {}
            (_, None) => self.start_line(token, origin),
            (_, Some(previous)) => {
                let has_space = token.has(Token::SPACE_BEFORE);
                let is_on_later_line =
                    self.follows_lines && has_space && origin > self.line_end && !origin.is_in_macro();
                if !self.is_in_pragma && (token.has(Token::STARTS_LINE) || is_on_later_line) {
                    self.start_line(token, origin);
                } else if has_space || self.would_merge(previous, token) {
                    self.text.push(b' ');
                }
            }
        }
        self.text.extend_from_slice(token.spelling());
        if token.kind == TokenKind::Other {
            self.line = self.line.wrapping_add(memchr::memchr_iter(b'\n', token.spelling()).count() as u32);
        }
        self.previous = Some(token);
    }

    /// Whether two tokens that macros have put side by side would be read back as others.
    fn would_merge(&self, first: Token, second: Token) -> bool {
        use TokenKind::*;
        let left = first.spelling();
        let were_adjacent = second.location == first.location.advanced(left.len());
        match (first.kind, second.kind) {
            (LeftParenthesis | RightParenthesis | Comma | Semicolon | LeftBracket | RightBracket | String, _) => false,
            (_, LeftParenthesis | RightParenthesis | Comma | Semicolon | LeftBracket | RightBracket) => false,
            (Slash, Slash | Star | SlashEqual | StarEqual) | (Dot, Dot) => !were_adjacent,
            (Other, Identifier) if left == b"\\" => !were_adjacent && second.spelling()[0].eq_ignore_ascii_case(&b'u'),
            _ => scan(&[left, second.spelling()].concat(), self.syntax).length > left.len(),
        }
    }
}
