//! The syntax of conditions: C expressions, without assignment or pointers.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while1};
use nom::character::complete::multispace1;
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Offset, Parser};

/// How deep an expression's tree may be.
const DEPTH_LIMIT: usize = 200;

/// Every slice is a piece of the source, and so says where it is.
pub enum Syntax<'t> {
    /// A name or a number.
    Word(&'t str),
    Call(&'t str, Vec<Syntax<'t>>),
    Index(&'t str, Box<Syntax<'t>>),
    /// Its operator may be a cast's type.
    Prefix(&'t str, Box<Syntax<'t>>),
    Infix(&'t str, Box<[Syntax<'t>; 2]>),
    Conditional(Box<[Syntax<'t>; 3]>),
}

pub struct SyntaxError<'t> {
    pub at: &'t str,
    pub message: String,
}

type Parsed<'t> = Result<Syntax<'t>, SyntaxError<'t>>;

/// Binary operators and their precedence. Of two that start alike, the longer comes first.
const INFIX: [(&str, u8); 18] = [
    ("||", 1),
    ("&&", 2),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("==", 6),
    ("!=", 6),
    ("<<", 8),
    (">>", 8),
    ("<=", 7),
    (">=", 7),
    ("<", 7),
    (">", 7),
    ("+", 9),
    ("-", 9),
    ("*", 10),
    ("/", 10),
    ("%", 10),
];

const TYPE_WORDS: [&str; 6] = ["unsigned", "int", "long", "HOST_WIDE_INT", "int64_t", "uint64_t"];

pub fn parse(text: &str) -> Parsed<'_> {
    let mut cursor = Cursor { rest: text };
    let syntax = cursor.conditional(0)?;
    if cursor.skip_blank().is_empty() { Ok(syntax) } else { Err(cursor.error("expected an operator")) }
}

fn blank(input: &str) -> IResult<&str, usize> {
    many0_count(alt((multispace1, delimited(tag("/*"), take_until("*/"), tag("*/"))))).parse(input)
}

fn word(input: &str) -> IResult<&str, &str> {
    preceded(blank, take_while1(|character: char| character.is_ascii_alphanumeric() || character == '_')).parse(input)
}

/// `(unsigned HOST_WIDE_INT)`, giving what is inside.
fn cast(input: &str) -> IResult<&str, &str> {
    let type_words = nom::multi::many1_count(nom::combinator::verify(word, |word: &str| TYPE_WORDS.contains(&word)));
    delimited((tag("("), blank), nom::combinator::recognize(type_words), (blank, tag(")"))).parse(input)
}

struct Cursor<'t> {
    rest: &'t str,
}

impl<'t> Cursor<'t> {
    fn error(&self, message: impl Into<String>) -> SyntaxError<'t> {
        SyntaxError { at: self.rest, message: message.into() }
    }

    fn skip_blank(&mut self) -> &'t str {
        self.rest = blank(self.rest).map_or(self.rest, |(rest, _)| rest);
        self.rest
    }

    fn accept(&mut self, symbol: &str) -> Option<&'t str> {
        let before = self.skip_blank();
        self.rest = before.strip_prefix(symbol)?;
        Some(&before[..before.offset(self.rest)])
    }

    fn expect(&mut self, symbol: &str) -> Result<&'t str, SyntaxError<'t>> {
        self.accept(symbol).ok_or_else(|| self.error(format!("expected '{symbol}'")))
    }

    /// `infix ? conditional : conditional`
    fn conditional(&mut self, depth: usize) -> Parsed<'t> {
        let test = self.infix(1, depth)?;
        if self.accept("?").is_none() {
            return Ok(test);
        }
        let then = self.conditional(depth + 1)?;
        self.expect(":")?;
        Ok(Syntax::Conditional(Box::new([test, then, self.conditional(depth + 1)?])))
    }

    fn infix(&mut self, lowest: u8, mut depth: usize) -> Parsed<'t> {
        let mut left = self.prefix(depth)?;
        loop {
            let rest = self.skip_blank();
            match INFIX.iter().find(|(symbol, _)| rest.starts_with(symbol)) {
                Some(&(symbol, precedence)) if precedence >= lowest => {
                    let operator = self.expect(symbol)?;
                    depth += 1;
                    left = Syntax::Infix(operator, Box::new([left, self.infix(precedence + 1, depth)?]));
                }
                _ => return Ok(left),
            }
        }
    }

    fn prefix(&mut self, depth: usize) -> Parsed<'t> {
        if depth > DEPTH_LIMIT {
            return Err(self.error("this expression is too deep"));
        }
        let mut operator = ["!", "~", "-", "+"].into_iter().find_map(|symbol| self.accept(symbol));
        if let (None, Ok((rest, type_name))) = (operator, cast(self.rest)) {
            (self.rest, operator) = (rest, Some(type_name));
        }
        match operator {
            Some(operator) => Ok(Syntax::Prefix(operator, Box::new(self.prefix(depth + 1)?))),
            None => self.primary(depth + 1),
        }
    }

    fn primary(&mut self, depth: usize) -> Parsed<'t> {
        if self.accept("(").is_some() {
            let inner = self.conditional(depth)?;
            return self.expect(")").map(|_| inner);
        }
        let (rest, name) = word(self.rest).map_err(|_| self.error("expected an expression"))?;
        self.rest = rest;
        if self.accept("[").is_some() {
            let index = self.conditional(depth)?;
            return self.expect("]").map(|_| Syntax::Index(name, Box::new(index)));
        }
        if self.accept("(").is_none() {
            return Ok(Syntax::Word(name));
        }
        let mut arguments = vec![self.conditional(depth)?];
        while self.accept(",").is_some() {
            arguments.push(self.conditional(depth)?);
        }
        self.expect(")").map(|_| Syntax::Call(name, arguments))
    }
}
