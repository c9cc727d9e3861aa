//! The grammar, by recursive descent. Each function is named after its production.
//!
//! A syntax error is reported at once, and unwinds as [`Abandoned`] to the nearest statement, member or declaration,
//! whose remaining tokens are skipped. Whatever opens a scope closes it on that path too.

mod asm;
mod attribute;
mod declaration;
mod declarator;
mod expression;
mod initializer;
mod keyword;
mod pragma;
mod primary;
mod specifier;
mod statement;
mod tag;

use std::collections::VecDeque;

use rcc_base::{Location, Name};
use rcc_preprocess::{Token, TokenKind, TokenSource};
use smallvec::SmallVec;

pub use self::keyword::is_builtin_keyword;
use self::keyword::{Keyword, Keywords};
use crate::TranslationUnit;
use crate::check::Checker;

/// How deeply expressions, statements, declarators and initializers may nest.
const NESTING_LIMIT: u32 = 20_000;

/// A syntax error has been reported.
struct Abandoned;

type Parsed<T> = Result<T, Abandoned>;

pub struct Parser<'a> {
    source: &'a mut dyn TokenSource,
    keywords: Keywords,
    token: Token,
    /// What `token` is, if it is a keyword.
    keyword: Option<Keyword>,
    ahead: VecDeque<Token>,
    previous: Token,
    /// How many braces are open before `token`.
    braces: u32,
    nesting: u32,
    wants_vector_types: bool,
    check: Checker<'a>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a mut dyn TokenSource, check: Checker<'a>) -> Parser<'a> {
        let token = Token { kind: TokenKind::End, flags: 0, text: Name::EMPTY, location: Location::NONE };
        let keywords = Keywords::new(check.dialect);
        Parser {
            source,
            keywords,
            token,
            keyword: None,
            ahead: VecDeque::new(),
            previous: token,
            braces: 0,
            nesting: 0,
            wants_vector_types: false,
            check,
        }
    }

    /// translation-unit: external-declaration*
    pub fn translation_unit(mut self) -> TranslationUnit {
        self.advance();
        if self.at(TokenKind::End) {
            self.check.pedantic(self.token.location, "ISO C forbids an empty translation unit");
        }
        while !self.at(TokenKind::End) && !self.check.diagnostics.has_stopped() {
            self.declare_for_pragmas();
            self.recovering(Self::external_declaration);
            if self.at(TokenKind::RightBrace) {
                let _ = self.expected::<()>("identifier or '('");
                self.advance();
            }
        }
        self.check.finish()
    }

    #[inline(always)]
    fn fetch(&mut self) -> Token {
        loop {
            let token = self.source.next_token().unpacked();
            if token.kind != TokenKind::Pragma {
                return token;
            }
            self.pragma(token.location);
        }
    }

    /// Moves on, and yields the token that was current.
    #[inline(always)]
    fn advance(&mut self) -> Token {
        self.move_on();
        self.previous
    }

    fn move_on(&mut self) {
        // The token was just written field by field, and a processor stalls on reading it back whole.
        let Token { kind, flags, text, location } = self.token;
        self.previous = Token { kind, flags, text, location };
        match self.previous.kind {
            TokenKind::LeftBrace => self.braces += 1,
            TokenKind::RightBrace => self.braces = self.braces.saturating_sub(1),
            _ => {}
        }
        let token = match self.ahead.pop_front() {
            Some(token) => token,
            None => self.fetch(),
        };
        (self.token, self.keyword) = (token, None);
        if token.kind == TokenKind::Identifier {
            let entry = self.keywords.get(token.text);
            self.keyword = entry.keyword;
            if let Some(standard) = entry.is_from {
                self.note_later_keyword(standard);
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn note_later_keyword(&mut self, standard: rcc_base::Standard) {
        self.check.since(standard, self.token.location, &format!("'{}'", self.token.text));
    }

    /// The token that comes `distance` after the current one.
    fn peek(&mut self, distance: usize) -> Token {
        while self.ahead.len() < distance {
            let token = self.fetch();
            self.ahead.push_back(token);
        }
        self.ahead[distance - 1]
    }

    fn is_next(&mut self, kind: TokenKind) -> bool {
        self.peek(1).kind == kind
    }

    fn keyword_of(&self, token: Token) -> Option<Keyword> {
        if token.kind == TokenKind::Identifier { self.keywords.get(token.text).keyword } else { None }
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn at_identifier(&self) -> bool {
        self.at(TokenKind::Identifier) && self.keyword.is_none()
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.keyword == Some(keyword) && self.eat(TokenKind::Identifier)
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { self.missing(kind) }
    }

    /// A missing closer is reported where it belongs. A semicolon that is missing at the end of a line is assumed.
    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Parsed<()> {
        use TokenKind::{Colon, RightBracket, RightParenthesis, Semicolon};
        let wanted = format!("'{}'", kind.punctuator().unwrap_or_default());
        let Token { location, text, .. } = self.previous;
        if !matches!(kind, Semicolon | RightParenthesis | RightBracket | Colon) || location.is_in_macro() {
            return self.expected(&wanted);
        }
        let length = self.previous.kind.punctuator().map_or(text.as_bytes().len(), str::len);
        self.check.error(location.advanced(length), self.expectation(&wanted));
        let line = |location| self.check.diagnostics.sources().position(location).map(|position| position.line);
        if kind == Semicolon && line(location) != line(self.token.location) { Ok(()) } else { Err(Abandoned) }
    }

    #[cold]
    fn expected<T>(&self, wanted: &str) -> Parsed<T> {
        self.check.error(
            if self.at(TokenKind::End) { self.previous.location } else { self.token.location },
            self.expectation(wanted),
        );
        Err(Abandoned)
    }

    fn expectation(&self, wanted: &str) -> String {
        match self.token.kind {
            TokenKind::End => format!("expected {wanted} at end of input"),
            TokenKind::Number => format!("expected {wanted} before numeric constant"),
            TokenKind::String => format!("expected {wanted} before string constant"),
            TokenKind::Character => format!("expected {wanted} before {}", self.token.text),
            kind => match kind.punctuator() {
                Some(spelling) => format!("expected {wanted} before '{spelling}' token"),
                None => format!("expected {wanted} before '{}'", self.token.text),
            },
        }
    }

    fn identifier(&mut self) -> Parsed<Token> {
        if self.at_identifier() { Ok(self.advance()) } else { self.expected("identifier") }
    }

    /// string-literal+
    fn string_tokens(&mut self) -> Parsed<SmallVec<[Token; 4]>> {
        let mut tokens = SmallVec::new();
        while self.at(TokenKind::String) {
            tokens.push(self.advance());
        }
        if tokens.is_empty() { self.expected("string literal") } else { Ok(tokens) }
    }

    fn string_text(&mut self) -> Parsed<Name> {
        let tokens = self.string_tokens()?;
        Ok(self.check.string_text(&tokens))
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(TokenKind::LeftParenthesis)?;
        let result = inner(self)?;
        self.expect(TokenKind::RightParenthesis)?;
        Ok(result)
    }

    /// item (',' item)*
    fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        loop {
            item(self)?;
            if !self.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    /// Every cycle of the grammar passes through here.
    #[inline]
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == NESTING_LIMIT {
            self.check
                .diagnostics
                .fatal(self.token.location, format!("constructs are nested more than {NESTING_LIMIT} deep"));
            return Err(Abandoned);
        }
        self.nesting += 1;
        let result = inner(self);
        self.nesting -= 1;
        result
    }

    /// Reads what is not evaluated, if `applies`.
    fn unevaluated<T>(&mut self, applies: bool, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.check.unevaluated_depth += u32::from(applies);
        let result = inner(self);
        self.check.unevaluated_depth -= u32::from(applies);
        result
    }

    /// '__extension__' inner
    fn extension<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.check.extension_depth += 1;
        self.advance();
        let result = self.nested(inner);
        self.check.extension_depth -= 1;
        result
    }

    /// Reads an item of a block, record or file. After a syntax error, skips past its semicolon or closing brace.
    fn recovering(&mut self, item: impl FnOnce(&mut Self) -> Parsed<()>) {
        let (braces, lengths) = (self.braces, self.check.length_mark());
        if item(self).is_ok() {
            return;
        }
        self.check.drop_lengths(lengths);
        while !(self.at(TokenKind::End) || self.at(TokenKind::RightBrace) && self.braces <= braces) {
            let skipped = self.advance().kind;
            if self.braces <= braces && matches!(skipped, TokenKind::Semicolon | TokenKind::RightBrace) {
                self.eat(TokenKind::Semicolon);
                return;
            }
        }
    }
}
