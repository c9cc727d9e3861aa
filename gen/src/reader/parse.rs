//! The surface syntax of `.md` files, which is GCC's.

use std::rc::Rc;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_till1, take_until};
use nom::character::complete::{anychar, char, multispace1, none_of};
use nom::combinator::{recognize, value};
use nom::multi::{fold_many0, many0_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Offset, Parser};
use rcc_base::{Diagnostic, Location};

use crate::syntax::{Kind, Node, Result};

/// How deeply lists may nest.
const DEPTH_LIMIT: usize = 100;

/// Reads every top-level item of a file that starts at `start`.
pub fn parse(text: &str, start: Location) -> Result<Vec<Node>> {
    let file = File { text, start };
    let (rest, nodes) = file.items(text, 0)?;
    match rest.chars().next() {
        None => Ok(nodes),
        Some(stray) => Err(file.error(rest, format!("'{stray}' closes nothing"))),
    }
}

struct File<'t> {
    text: &'t str,
    start: Location,
}

impl<'t> File<'t> {
    fn location(&self, at: &str) -> Location {
        self.start.advanced(self.text.offset(at))
    }

    fn error(&self, at: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.location(at), message)
    }

    /// Items up to a closing bracket or the end.
    fn items(&self, mut input: &'t str, depth: usize) -> Result<(&'t str, Vec<Node>)> {
        let mut nodes = Vec::new();
        loop {
            input = input.trim_ascii_start();
            if input.starts_with([';', '/']) {
                input = blank(input).map_or(input, |(rest, _)| rest);
            }
            if input.is_empty() || input.starts_with([')', ']']) {
                return Ok((input, nodes));
            }
            let (rest, kind) = self.item(input, depth)?;
            nodes.push(Node { location: self.location(input), kind });
            input = rest;
        }
    }

    fn item(&self, input: &'t str, depth: usize) -> Result<(&'t str, Kind)> {
        let (parsed, failure) = match input.as_bytes() {
            [b'(', ..] => return self.bracketed(input, ')', depth).map(|(rest, items)| (rest, Kind::List(items))),
            [b'[', ..] => return self.bracketed(input, ']', depth).map(|(rest, items)| (rest, Kind::Vector(items))),
            [b'"', ..] => (string.map(Kind::String).parse(input), "this string has no end"),
            [b'{', ..] => (block.map(|text| Kind::Block(text.into())).parse(input), "this block has no end"),
            [b'/', b'*', ..] => return Err(self.error(input, "this comment has no end")),
            _ => (atom.map(|text| Kind::Atom(text.into())).parse(input), "stray character"),
        };
        parsed.map_err(|_| self.error(input, failure))
    }

    fn bracketed(&self, input: &'t str, close: char, depth: usize) -> Result<(&'t str, Vec<Node>)> {
        if depth == DEPTH_LIMIT {
            return Err(self.error(input, format!("lists nest more than {DEPTH_LIMIT} deep")));
        }
        let (rest, mut items) = self.items(&input[1..], depth + 1)?;
        join_detached_mode(&mut items);
        match rest.strip_prefix(close) {
            Some(rest) => Ok((rest, items)),
            None if rest.is_empty() => Err(self.error(input, format!("this '{}' is never closed", &input[..1]))),
            None => {
                Err(self.error(rest, format!("expected '{close}'")).with_note(self.location(input), "to match this"))
            }
        }
    }
}

/// GCC allows `(plus :SI` and `(plus: SI`.
fn join_detached_mode(items: &mut Vec<Node>) {
    while let [Node { kind: Kind::Atom(head), .. }, Node { kind: Kind::Atom(next), .. }, ..] = items.as_slice()
        && (head.ends_with(':') || next.starts_with(':'))
    {
        items[0].kind = Kind::Atom(format!("{head}{next}").into());
        items.remove(1);
    }
}

fn block_comment(input: &str) -> IResult<&str, &str> {
    delimited(tag("/*"), take_until("*/"), tag("*/")).parse(input)
}

fn blank(input: &str) -> IResult<&str, usize> {
    let line_comment = preceded(char(';'), take_till(|character| character == '\n'));
    many0_count(alt((multispace1, tag("\x0c"), line_comment, block_comment))).parse(input)
}

fn atom(input: &str) -> IResult<&str, &str> {
    take_till1(|character: char| {
        character.is_ascii_whitespace() || matches!(character, '(' | ')' | '[' | ']' | '{' | '}' | '"' | ';')
    })
    .parse(input)
}

/// `\;` separates instructions, and an escaped newline vanishes. An escape that means nothing here is kept.
fn string(input: &str) -> IResult<&str, Rc<str>> {
    let escape = alt((
        value("", alt((tag("\\\n"), tag("\\\r\n")))),
        value(";", tag("\\;")),
        value("\n", tag("\\n")),
        value("\t", tag("\\t")),
        preceded(char('\\'), alt((tag("\\"), tag("\""), tag("'")))),
        recognize((char('\\'), anychar)),
    ));
    let pieces = fold_many0(alt((is_not("\\\""), escape)), String::new, |text, piece| text + piece);
    let plain = terminated(take_till(|character| matches!(character, '"' | '\\')), char('"'));
    preceded(char('"'), alt((plain.map(Rc::from), terminated(pieces, char('"')).map(Rc::from)))).parse(input)
}

/// C code in braces. Like GCC, this counts every brace that is not escaped, even one in a literal or a comment.
fn block(input: &str) -> IResult<&str, &str> {
    let mut rest = input;
    let mut depth = 0usize;
    loop {
        (rest, _) = many0_count(alt((is_not("{}\\"), recognize((char('\\'), anychar))))).parse(rest)?;
        let brace;
        (rest, brace) = none_of("\\").parse(rest)?;
        depth = if brace == '{' { depth + 1 } else { depth - 1 };
        if depth == 0 {
            return Ok((rest, &input[..input.offset(rest)]));
        }
    }
}
