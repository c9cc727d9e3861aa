//! The preprocessor's state, and the two ends of its stream: tokens from files, and tokens for the parser.

use std::collections::VecDeque;

use rcc_base::{Diagnostics, Location, Name, Standard, Warning};
use rustc_hash::FxHashSet;

use crate::assertion::Assertion;
use crate::conditional::Conditional;
use crate::expand::Expander;
use crate::files::Files;
use crate::include::OpenFile;
use crate::lexer::Lexer;
use crate::macros::{MacroId, Macros, USUAL_MACROS};
use crate::print::Event;
use crate::scan::{Syntax, extended_character};
use crate::{Dependency, Language, Options, PackedToken, Token, TokenKind, TokenSource, text};

/// An error has been reported, and the rest of the directive is to be passed over.
pub(crate) struct Failed;

pub(crate) type Outcome<T = ()> = Result<T, Failed>;

/// Names that are tested for often.
pub(crate) struct Words {
    pub defined: Name,
    pub variable_arguments: Name,
    pub optional: Name,
}

pub struct Preprocessor<'a> {
    pub(crate) diagnostics: &'a Diagnostics,
    pub(crate) options: &'a Options,
    pub(crate) syntax: Syntax,
    pub(crate) words: Words,

    pub(crate) files: Files,
    pub(crate) lexer: Lexer<'a>,
    pub(crate) file: OpenFile,
    pub(crate) includers: Vec<(Lexer<'a>, OpenFile)>,
    /// The end of the file that was last searched for disguised text.
    pub(crate) checked_end: Location,
    pub(crate) forced_includes: VecDeque<&'a [u8]>,
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) conditionals: Vec<Conditional>,

    pub(crate) macros: Macros,
    pub(crate) unread_bodies: Vec<Lexer<'a>>,
    pub(crate) expander: Expander,
    pub(crate) pushed_macros: Vec<(Name, Option<MacroId>)>,
    pub(crate) poisoned: FxHashSet<Name>,
    pub(crate) assertions: Vec<Assertion>,
    pub(crate) counter: u32,
    pub(crate) start_time: Option<u64>,
    /// The operand of `_Pragma` or of a `__has_` operator is being read. They do not nest.
    pub(crate) is_in_operator: bool,
    /// A macro has changed the warning policy, so each of its later tokens must be told which holds.
    pub(crate) has_policy_in_macro: bool,

    /// What `-E` must print besides tokens. `None` when feeding the parser.
    pub(crate) events: Option<Vec<Event>>,
    pub(crate) lists_definitions: bool,
    pub(crate) lists_only_names: bool,
    pub(crate) macro_log: Option<crate::macro_log::MacroLog>,
}

impl<'a> Preprocessor<'a> {
    /// Starts on the file `name`, whose contents are `bytes`.
    pub fn new(name: Name, bytes: Vec<u8>, options: &'a Options, diagnostics: &'a Diagnostics) -> Preprocessor<'a> {
        let mut preprocessor = Preprocessor::idle(options, diagnostics);
        if options.logs_macros {
            preprocessor.macro_log.insert(Default::default()).main_file = name;
            preprocessor.lists_definitions = true;
        }
        preprocessor.start(name, bytes);
        preprocessor
    }

    pub(crate) fn idle(options: &'a Options, diagnostics: &'a Diagnostics) -> Preprocessor<'a> {
        let syntax = Syntax::new(options);
        let [defined, variable_arguments, optional] = ["defined", "__VA_ARGS__", "__VA_OPT__"].map(Name::new);
        Preprocessor {
            diagnostics,
            options,
            syntax,
            words: Words { defined, variable_arguments, optional },
            files: Files::new(options),
            lexer: Lexer::new(diagnostics, syntax),
            file: OpenFile::default(),
            includers: Vec::new(),
            checked_end: Location::NONE,
            forced_includes: VecDeque::new(),
            dependencies: Vec::new(),
            conditionals: Vec::new(),
            macros: Macros::new(),
            unread_bodies: Vec::with_capacity(USUAL_MACROS),
            expander: Expander::default(),
            pushed_macros: Vec::new(),
            poisoned: FxHashSet::default(),
            assertions: Vec::new(),
            counter: 0,
            start_time: options.fixed_time,
            is_in_operator: false,
            has_policy_in_macro: false,
            events: None,
            lists_definitions: false,
            lists_only_names: false,
            macro_log: None,
        }
    }

    /// The headers read so far, each once, in order.
    pub fn dependencies(&self) -> &[Dependency] {
        &self.dependencies
    }

    /// The next token of the current file as it is written, minding no directives.
    #[inline(always)]
    pub(crate) fn source_token(&mut self) -> Token {
        let token = self.lexer.next();
        if !self.poisoned.is_empty() {
            self.check_poison(token.text, token.location);
        }
        token
    }

    #[cold]
    fn check_poison(&self, text: Name, location: Location) {
        if self.poisoned.contains(&text) {
            self.diagnostics.error(location, format!("attempt to use poisoned \"{text}\""));
        }
    }

    /// The next token from the files, after any directives.
    #[inline(always)]
    pub(crate) fn file_token(&mut self) -> Token {
        if self.expander.embedding.is_some() {
            return self.embedded_token();
        }
        let token = self.source_token();
        self.past_directives(token)
    }

    #[inline(always)]
    fn past_directives(&mut self, token: Token) -> Token {
        let is_plain = !matches!(token.kind, TokenKind::Hash | TokenKind::End) && !self.diagnostics.has_stopped();
        if is_plain { token } else { self.after_directives(token.packed()).unpacked() }
    }

    #[inline(never)]
    fn after_directives(&mut self, token: PackedToken) -> PackedToken {
        let mut token = token.unpacked();
        loop {
            if self.diagnostics.has_stopped() {
                self.lexer.skip_to_end();
                return Token::new(TokenKind::End, Name::EMPTY, token.location).packed();
            }
            match token.kind {
                _ if self.lexer.in_directive => return token.packed(),
                TokenKind::Hash if token.has(Token::STARTS_LINE) => self.directive(token),
                TokenKind::End if !self.expander.is_collecting && self.finish_file() => {}
                _ => return token.packed(),
            }
            if let Some(left_by_directive) = self.expander.pending.pop() {
                return left_by_directive.packed();
            }
            token = self.source_token();
        }
    }

    /// Reports a fatal error, after which the stream is at its end.
    pub(crate) fn abandon(&mut self, location: Location, message: String) {
        self.diagnostics.fatal(location, message);
        self.drop_pending_tokens();
    }

    pub(crate) fn fail<T>(&self, at: Token, message: impl Into<String>) -> Outcome<T> {
        self.diagnostics.error(at.location, message);
        Err(Failed)
    }

    pub(crate) fn expected<T>(&self, found: Token, wanted: &str) -> Outcome<T> {
        match found.kind {
            TokenKind::End => self.fail(found, format!("expected {wanted} before end of line")),
            _ => self.fail(found, format!("expected {wanted}, found \"{}\"", found.shown())),
        }
    }

    /// Reads a token, with macros replaced, that must be the punctuator `kind`.
    pub(crate) fn expect(&mut self, kind: TokenKind) -> Outcome {
        let token = self.expanded_token();
        if token.kind == kind {
            Ok(())
        } else {
            self.expected(token, &format!("'{}'", kind.punctuator().unwrap_or("")))
        }
    }

    pub(crate) fn is_at_least(&self, standard: Standard) -> bool {
        self.options.dialect.standard >= standard && self.options.language != Language::Assembler
    }

    /// Tells `-pedantic` of something that ISO C lacks.
    pub(crate) fn extension(&self, at: Token, message: impl Into<String>) {
        if self.options.language == Language::C {
            self.diagnostics.required(Warning::Pedantic, at.location, message);
        }
    }

    pub(crate) fn extension_before(&self, standard: Standard, at: Token, message: &str) {
        if !self.is_at_least(standard) {
            self.extension(at, message);
        }
    }

    /// Warns of a literal that is never closed, where it need not be an error.
    #[inline]
    pub(crate) fn check_quotes(&self, token: Token) {
        if token.kind == TokenKind::Other
            && self.options.language != Language::Assembler
            && let Some(message) = unterminated(token)
        {
            self.diagnostics.required(Warning::Unnamed, token.location, message);
        }
    }
}

impl TokenSource for Preprocessor<'_> {
    fn is_embedding(&self) -> bool {
        self.expander.embedding.is_some() && self.expander.pending.is_empty()
    }

    fn take_embedded(&mut self, most: u64) -> Vec<u8> {
        self.expander.embedding.as_mut().map_or_else(Vec::new, |embedding| embedding.take(most))
    }

    /// Most tokens come straight from a file. This reads those, and needs few registers.
    fn next_token(&mut self) -> PackedToken {
        if !self.expander.is_idle() || self.has_policy_in_macro || !self.poisoned.is_empty() {
            return self.any_token();
        }
        let token = self.lexer.next_packed();
        let is_special = token.is(TokenKind::Hash) || token.is(TokenKind::End) || token.is(TokenKind::Other);
        if is_special || self.macros.find(token.text()).is_some() || self.diagnostics.has_stopped() {
            return self.token_from(token);
        }
        token
    }
}

impl Preprocessor<'_> {
    #[inline(never)]
    fn any_token(&mut self) -> PackedToken {
        let token = self.expanded_in_line();
        self.checked(token)
    }

    /// The next token, where the lexer has just read `first`.
    #[inline(never)]
    fn token_from(&mut self, first: PackedToken) -> PackedToken {
        let first = self.past_directives(first.unpacked());
        match self.unless_replaced(first) {
            Some(token) => self.checked(token),
            None => self.any_token(),
        }
    }

    #[inline(always)]
    fn checked(&mut self, token: PackedToken) -> PackedToken {
        if self.has_policy_in_macro || token.is(TokenKind::Other) { self.unusual_token(token) } else { token }
    }

    #[cold]
    #[inline(never)]
    fn unusual_token(&mut self, token: PackedToken) -> PackedToken {
        let mut token = token.unpacked();
        loop {
            if self.has_policy_in_macro {
                self.has_policy_in_macro = self.expander.is_in_macro();
                self.diagnostics.apply_policy_at(token.location);
            }
            if token.kind != TokenKind::Other || token.has(Token::NEVER_EXPANDS) {
                return token.packed();
            }
            self.diagnostics.error(token.location, unterminated(token).unwrap_or_else(|| stray(token.spelling())));
            token = self.expanded_token();
        }
    }
}

fn unterminated(token: Token) -> Option<String> {
    let spelling = token.spelling();
    let quote = *spelling.get(text::split_literal(spelling).0.len())?;
    let is_literal = matches!(quote, b'"' | b'\'') && !token.has(Token::NEVER_EXPANDS);
    is_literal.then(|| format!("missing terminating {} character", char::from(quote)))
}

/// Describes a character that is in no token, naming those that word processors and web pages bring in.
fn stray(spelling: &[u8]) -> String {
    let Some((character, _)) = extended_character(spelling) else {
        return match spelling[0] {
            byte @ b'!'..=b'~' => format!("stray '{}' in program", char::from(byte)),
            byte @ 0x80.. => {
                format!("stray '\\{byte:o}' in program; outside comments and literals, text must be UTF-8")
            }
            byte => format!("stray '\\{byte:o}' in program"),
        };
    };
    let advice = match character {
        '\u{2018}' | '\u{2019}' => "; this is a typographic quote, and C needs '",
        '\u{201c}'..='\u{201e}' => "; this is a typographic quote, and C needs \"",
        '\u{a0}' | '\u{2007}' | '\u{202f}' => "; this is a no-break space, and C needs a plain one",
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "; this is a typographic dash, and C needs '-'",
        '\u{ff01}'..='\u{ff5e}' => "; this is a full-width character",
        _ if character.is_whitespace() => "; this is a Unicode space, and C needs a plain one",
        _ => "",
    };
    format!("stray '{}' (U+{:04X}) in program{advice}", String::from_utf8_lossy(spelling), u32::from(character))
}
