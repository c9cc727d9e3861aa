//! Entering and leaving files (C17 6.10.2), and all that is read before the main one.

use rcc_base::{Location, Name, Warning, describe_io_error};

use crate::files::{Found, Search};
use crate::preprocessor::Outcome;
use crate::print::Change;
use crate::token::spell;
use crate::{Dependency, Language, MacroOption, Preprocessor, Token, TokenKind, text};

/// A file that is being read.
#[derive(Clone, Copy, Default)]
pub(crate) struct OpenFile {
    pub index: usize,
    next_directory: Option<usize>,
    /// How many conditionals were open when it was entered.
    pub outer_conditionals: usize,
    pub first_token: Location,
    /// Its end is the end of the stream, for now.
    is_read_alone: bool,
}

pub(crate) struct HeaderName {
    pub name: Vec<u8>,
    is_angled: bool,
}

impl HeaderName {
    pub fn shown(&self) -> String {
        String::from_utf8_lossy(&self.name).into_owned()
    }
}

impl Preprocessor<'_> {
    pub(crate) fn start(&mut self, name: Name, bytes: Vec<u8>) {
        let options = self.options;
        let main = self.files.add(name, bytes, true);
        self.enter(Found { file: main, next_directory: None, is_system: false }, Location::NONE);
        self.includers.clear();
        if options.language == Language::Preprocessed {
            return;
        }
        self.define_dynamic_macros();
        self.read_text("<built-in>", options.predefined.clone().into_bytes(), true);
        for option in &options.macros {
            self.read_text("<command-line>", macro_directive(option), false);
        }
        if let Some(name) = options.implicit_include {
            let search = Search { nearby: None, first_directory: options.search_path.first_angled() };
            if let Ok(Some(found)) = self.files.find(&options.search_path, search, name.as_bytes()) {
                self.read_alone(found);
            }
        }
        for name in &options.macro_files {
            if let Some(found) = self.find_from_command_line(name) {
                self.read_alone(found);
            }
        }
        self.forced_includes = options.forced_includes.iter().map(|name| &name[..]).collect();
        self.enter_forced_include();
    }

    fn read_text(&mut self, name: &str, directives: Vec<u8>, is_system: bool) {
        let file = self.files.add(Name::new(name), directives, true);
        self.read_alone(Found { file, next_directory: None, is_system });
    }

    /// Obeys a file's directives and drops its text.
    fn read_alone(&mut self, found: Found) {
        let first_event = self.events.as_ref().map_or(0, Vec::len);
        if self.enter(found, Location::NONE) {
            self.file.is_read_alone = true;
            while self.expanded_token().kind != TokenKind::End {}
            self.leave();
        }
        if let Some(events) = &mut self.events {
            let later = events.split_off(first_event);
            events.extend(later.into_iter().filter(|event| !event.is_file_change()));
        }
    }

    fn find_from_command_line(&mut self, name: &[u8]) -> Option<Found> {
        let header = HeaderName { name: name.to_vec(), is_angled: false };
        self.find_header(&header, Search { nearby: Some((b"", false)), first_directory: 0 }, Location::NONE)
    }

    fn enter_forced_include(&mut self) {
        while let Some(name) = self.forced_includes.pop_front() {
            if self.find_from_command_line(name).is_some_and(|found| self.enter(found, Location::NONE)) {
                return;
            }
        }
    }

    /// `#include`, `#include_next` and `#import`.
    pub(crate) fn include(&mut self, directive: Token) {
        let word = directive.word();
        if word != "include" {
            self.extension(directive, format!("#{word} is a GCC extension"));
        }
        let location = self.lexer.peek().map_or(directive.location, |(location, _)| location);
        let header = self.header_name(&format!("#{word}"));
        if header.is_ok() {
            let token = self.expanded_token();
            self.check_line_end(token, directive, Warning::Unnamed);
        }
        self.leave_directive();
        let Ok(header) = header else { return };
        if self.includers.len() + 1 >= self.options.include_depth {
            let depth = self.options.include_depth;
            return self.abandon(
                location,
                format!("#include nested more than {depth} deep; -fmax-include-depth raises the limit"),
            );
        }
        if word == "include_next" && self.includers.is_empty() {
            self.diagnostics.warning(Warning::Unnamed, directive.location, "#include_next in primary source file");
        }
        let Some(found) = self.find_header(&header, self.search_for(&header, word == "include_next"), location) else {
            return;
        };
        if word != "import" || !self.files.all[found.file].was_entered {
            self.enter(Found { is_system: found.is_system || self.current_mark().is_system, ..found }, location);
        }
        if word == "import" {
            self.files.once_only.push(found.file);
        }
    }

    /// Reads `<name>` or `"name"`, as it is written or as macros yield it, for the directive or operator `user`.
    pub(crate) fn header_name(&mut self, user: &str) -> Outcome<HeaderName> {
        let written = if self.expander.pending.is_empty() { self.lexer.header_name() } else { None };
        let at = Token::new(TokenKind::End, Name::EMPTY, self.lexer.location());
        let spelling = match written {
            Some(spelling) => spelling,
            None => self.computed_header_name(user)?,
        };
        if spelling.len() == 2 {
            return self.fail(at, format!("empty filename in {user}"));
        }
        Ok(HeaderName { name: spelling[1..spelling.len() - 1].to_vec(), is_angled: spelling[0] == b'<' })
    }

    fn computed_header_name(&mut self, user: &str) -> Outcome<Vec<u8>> {
        let mut token = self.expanded_token();
        if token.kind == TokenKind::String && token.spelling()[0] == b'"' {
            return Ok(token.spelling().to_vec());
        } else if token.kind != TokenKind::Less {
            return self.fail(token, format!("{user} expects \"FILENAME\" or <FILENAME>"));
        }
        let mut tokens = Vec::new();
        loop {
            token = self.expanded_token();
            match token.kind {
                TokenKind::Greater => return Ok([b"<", &spell(&tokens)[..], b">"].concat()),
                TokenKind::End => return self.fail(token, "missing terminating > character"),
                _ => tokens.push(token),
            }
        }
    }

    pub(crate) fn search_for(&self, header: &HeaderName, is_next: bool) -> Search<'static> {
        let next_directory = if is_next { self.file.next_directory } else { None };
        match next_directory {
            Some(first_directory) => Search { nearby: None, first_directory },
            None if header.is_angled => {
                Search { nearby: None, first_directory: self.options.search_path.first_angled() }
            }
            None => {
                let path = self.files.all[self.file.index].path.as_bytes();
                let directory = &path[..memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)];
                Search { nearby: Some((directory, false)), first_directory: 0 }
            }
        }
    }

    /// Finds a header that must exist.
    fn find_header(&mut self, header: &HeaderName, search: Search, location: Location) -> Option<Found> {
        let path = &self.options.search_path;
        let found = self.files.find(path, search, &header.name);
        match found.map(|found| found.or_else(|| self.files.find_precompiled(path, search, &header.name))) {
            Ok(Some(found)) => return Some(found),
            Ok(None) => self.missing_file(header, location),
            Err(error) => self.abandon(location, format!("{}: {}", header.shown(), describe_io_error(&error))),
        }
        None
    }

    pub(crate) fn missing_file(&mut self, header: &HeaderName, location: Location) {
        if self.options.allow_missing_headers {
            return self.add_dependency(Name::from_bytes(&header.name), header.is_angled);
        }
        let advice = if header.is_angled { self.options.missing_header_advice.as_deref() } else { None };
        let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
        self.abandon(location, format!("{}: No such file or directory{advice}", header.shown()));
    }

    pub(crate) fn add_dependency(&mut self, path: Name, is_system: bool) {
        if self.dependencies.iter().all(|dependency| dependency.path != path) {
            self.dependencies.push(Dependency { path, is_system });
        }
    }

    /// Starts to read a file, unless that would have no effect.
    fn enter(&mut self, found: Found, from: Location) -> bool {
        let file = &self.files.all[found.file];
        if file.guard.is_some_and(|guard| self.macros.find(guard).is_some()) || self.files.is_once_only(found.file) {
            return false;
        }
        if !self.diagnostics.sources().has_room_for(file.text.len()) {
            self.abandon(from, "the translation unit is larger than 2 GiB".to_owned());
            return false;
        }
        let file = &mut self.files.all[found.file];
        if !std::mem::replace(&mut file.is_listed, true) {
            self.dependencies.push(Dependency { path: file.path, is_system: found.is_system });
        }
        file.was_entered = true;
        let start =
            self.diagnostics.sources_mut().add_included_file(file.path, file.text.clone(), from, found.is_system);
        self.diagnostics.apply_policy_from(start);
        if let Some(encoding) = text::wide_encoding(&file.text) {
            self.diagnostics.fatal(start, format!("the file is encoded in {encoding}; save it as UTF-8"));
        }
        let mut syntax = self.syntax;
        syntax.line_comments |= found.is_system;
        let mut lexer = self.lexer.for_text(syntax, file.text.clone(), start);
        lexer.keeps_comments = self.lexer.keeps_comments;
        let open = OpenFile {
            index: found.file,
            next_directory: found.next_directory,
            outer_conditionals: self.conditionals.len(),
            first_token: lexer.peek().map_or(Location::NONE, |(location, _)| location),
            is_read_alone: false,
        };
        if from != Location::NONE {
            self.note_file_change(from, Change::Approach);
        }
        let change = if self.lexer.location() == Location::NONE { Change::Rename } else { Change::Enter };
        self.includers.push((std::mem::replace(&mut self.lexer, lexer), std::mem::replace(&mut self.file, open)));
        self.note_file_change(start, change);
        true
    }

    /// At the end of a file, goes back to its includer and says whether there is more to read.
    pub(crate) fn finish_file(&mut self) -> bool {
        self.close_conditionals();
        if self.file.is_read_alone || !self.leave() {
            return false;
        }
        if self.includers.is_empty() {
            self.enter_forced_include();
        }
        true
    }

    fn leave(&mut self) -> bool {
        let end = self.lexer.location();
        if std::mem::replace(&mut self.checked_end, end) != end {
            crate::disguise::check_file(self.diagnostics, end);
        }
        let Some(includer) = self.includers.pop() else { return false };
        (self.lexer, self.file) = includer;
        self.diagnostics.apply_policy_from(self.lexer.location());
        self.note_file_change(self.lexer.next_line(), Change::Leave);
        true
    }
}

/// The directive that `-D` or `-U` stands for.
fn macro_directive(option: &MacroOption) -> Vec<u8> {
    let (MacroOption::Define(text) | MacroOption::Undefine(text) | MacroOption::Assert(text)) = option;
    let text = &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())];
    match (option, memchr::memchr(b'=', text)) {
        (MacroOption::Undefine(_), _) => [b"#undef ", text].concat(),
        (MacroOption::Assert(_), equals) => {
            let (question, answer) = text.split_at(equals.unwrap_or(text.len()));
            let (verb, question) =
                question.strip_prefix(b"-").map_or((&b"#assert "[..], question), |it| (b"#unassert ", it));
            let answer = answer.get(1..).map(|answer| [b"(", answer, b")"].concat()).unwrap_or_default();
            [verb, question, &answer].concat()
        }
        // The comment keeps a final backslash from being a splice.
        (_, Some(equals)) if text.ends_with(b"\\") => {
            [b"#define ", &text[..equals], b" ", &text[equals + 1..], b"/**/"].concat()
        }
        (_, Some(equals)) => [b"#define ", &text[..equals], b" ", &text[equals + 1..]].concat(),
        (_, None) => [b"#define ", text, b" 1"].concat(),
    }
}
