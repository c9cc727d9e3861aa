//! Warnings about statements that look as if a condition guarded them, and that it does not.

use rcc_base::{Location, Name, SourceMap, Warning};
use rcc_preprocess::{Token, TokenKind};

use crate::check::Checker;

const TAB_STOP: usize = 8;

/// The first tokens of a construct such as `if (x) a; b;`.
#[derive(Clone, Copy)]
pub struct Guarded {
    /// `if`, `else`, `while`, `for` or `switch`.
    pub guard: Token,
    pub body: Token,
    /// The last token of the body.
    pub end: Token,
    pub next: Token,
}

/// Where a token stands, as an editor shows it.
struct Spot<'a> {
    text: &'a [u8],
    /// The offsets of the token and of its line.
    offset: usize,
    line: usize,
    column: usize,
    /// The column of the first token on its line.
    indentation: usize,
}

fn width(text: &[u8]) -> usize {
    text.iter().fold(0, |column, &byte| if byte == b'\t' { (column / TAB_STOP + 1) * TAB_STOP } else { column + 1 })
}

fn indentation(line: &[u8]) -> usize {
    width(&line[..line.iter().take_while(|byte| b" \t".contains(byte)).count()])
}

impl<'a> Spot<'a> {
    fn of(sources: &'a SourceMap, token: Token) -> Option<Spot<'a>> {
        /// A longer line was not laid out by a person.
        const LINE_LIMIT: usize = 4096;
        let (text, offset) = sources.text_around(sources.expansion_point(token.location))?;
        let length = text[..offset].iter().rev().take(LINE_LIMIT).take_while(|&&byte| byte != b'\n').count();
        let line = offset - length;
        let (column, indentation) = (width(&text[line..offset]), indentation(&text[line..offset]));
        (length < LINE_LIMIT).then_some(Spot { text, offset, line, column, indentation })
    }

    fn starts_line(&self) -> bool {
        self.column == self.indentation
    }
}

fn is_misleading(sources: &SourceMap, Guarded { guard, body, next, .. }: Guarded) -> Option<bool> {
    let (is_empty, opens_block) = (body.kind == TokenKind::Semicolon, next.kind == TokenKind::LeftBrace);
    let (guard, body, next) = (Spot::of(sources, guard)?, Spot::of(sources, body)?, Spot::of(sources, next)?);
    if !std::ptr::eq(guard.text, next.text)
        || !std::ptr::eq(body.text, next.text)
        || guard.offset >= body.offset
        || body.offset >= next.offset
    {
        return None;
    }
    if next.line == body.line {
        return Some(guard.line < body.line || guard.starts_line());
    }
    let looks_guarded = match is_empty {
        true => {
            guard.line == body.line
                && (next.column > guard.indentation || opens_block && next.column == guard.indentation)
        }
        false => next.column == body.column && body.column > guard.indentation && body.column != guard.column,
    };
    if !looks_guarded || !next.starts_line() {
        return None;
    }
    // A directive or a label that stands further left ends what looks like one block.
    let mut between = next.text[body.line..next.line].split(|&byte| byte == b'\n').skip(1);
    Some(between.all(|line| {
        line.trim_ascii().is_empty() || indentation(line) > guard.indentation && !line.trim_ascii().starts_with(b"#")
    }))
}

/// The invocations that led to a location, from the innermost.
fn invocations(sources: &SourceMap, location: Location) -> impl Iterator<Item = (Name, Location)> {
    std::iter::successors(sources.invocation(location), |&(_, outer)| sources.invocation(outer))
}

/// Whether one macro, which the guard is outside of, supplied both the body and what follows it.
fn is_split_macro(sources: &SourceMap, Guarded { guard, end, next, .. }: Guarded) -> bool {
    let is_shared = |&(name, invocation): &(Name, Location)| {
        sources.invocation(next.location) == Some((name, invocation))
            || sources.is_argument(next.location, name, invocation)
    };
    let Some((_, shared)) = invocations(sources, end.location).find(is_shared) else { return false };
    // A token of an argument keeps its own place, which comes after the macro's name.
    let outwards = |start: Location| std::iter::once(start).chain(invocations(sources, start).map(|it| it.1));
    let beside = |own: Location| {
        outwards(shared).find(|&other| sources.invocation(other) == sources.invocation(own)).map(|other| own < other)
    };
    let comes_first = outwards(guard.location).find_map(beside).unwrap_or(false);
    // An argument that is used twice has the same places both times.
    let is_repeated =
        sources.invocation(next.location) == sources.invocation(end.location) && next.location <= end.location;
    comes_first && !is_repeated && invocations(sources, guard.location).all(|it| it.1 != shared)
}

impl Checker<'_> {
    /// After a guarded statement that is not in braces, unless an `else` follows.
    #[inline]
    pub fn lint_guarded(&self, tokens: Guarded) {
        let Guarded { guard, body, end, next } = tokens;
        if matches!(next.kind, TokenKind::Semicolon | TokenKind::RightBrace | TokenKind::End) {
            return;
        }
        if self.is_on(Warning::MultistatementMacros)
            && end.location.is_in_macro()
            && is_split_macro(&self.diagnostics.sources(), tokens)
        {
            self.warn(Warning::MultistatementMacros, end.location, "macro expands to multiple statements");
        }
        if self.is_on(Warning::MisleadingIndentation) && guard.text.as_bytes() != b"switch" {
            let sources = self.diagnostics.sources();
            let is_generated = || {
                sources.is_renumbered(guard.location)
                    || sources.is_from_macro(guard.location) && !guard.location.is_in_macro()
                    || sources.is_from_macro(body.location) && !body.location.is_in_macro()
            };
            if is_misleading(&sources, tokens) == Some(true) && !is_generated() {
                let message = format!(
                    "this '{}' clause does not guard the next statement, which is indented as if it did",
                    guard.text
                );
                self.warn(Warning::MisleadingIndentation, guard.location, message);
            }
        }
    }

    /// The body of `if`, `else` or `do`.
    #[inline]
    pub fn lint_empty_body(&self, keyword: &str, body: Token) {
        if body.kind == TokenKind::Semicolon {
            let message = format!("suggest braces around empty body in this '{keyword}' statement");
            self.warn(Warning::EmptyBody, body.location, message);
        }
    }
}
