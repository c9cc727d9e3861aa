//! The expressions of scripts: reading them, and printing them for the map.

use std::fmt;

use super::Term;
use super::scanner::{Scanner, is_symbol_byte};
use crate::{Result, keep};

/// How deep an expression may be, so that evaluating one cannot overflow the stack.
const DEPTH_LIMIT: u32 = 500;

#[derive(Debug)]
pub enum Expression {
    Number(u64),
    Dot,
    Symbol(&'static str),
    SizeOfHeaders,
    Query(Query, &'static str),
    Unary(Unary, Term),
    Binary(Binary, Term, Term),
    Conditional(Term, Term, Term),
    Call(Function, Vec<Term>),
    SegmentStart(&'static str, Term),
    Assert(Term, &'static str),
}

/// A function of a name.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Query {
    Address,
    LoadAddress,
    Size,
    Alignment,
    Origin,
    Length,
    Defined,
    Constant,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Function {
    Absolute,
    AlignDot,
    Align,
    Maximum,
    Minimum,
    Log2Ceiling,
    DataSegmentAlign,
    DataSegmentRelroEnd,
    DataSegmentEnd,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Unary {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

const QUERIES: [(&str, Query); 8] = [
    ("ADDR", Query::Address),
    ("LOADADDR", Query::LoadAddress),
    ("SIZEOF", Query::Size),
    ("ALIGNOF", Query::Alignment),
    ("ORIGIN", Query::Origin),
    ("LENGTH", Query::Length),
    ("DEFINED", Query::Defined),
    ("CONSTANT", Query::Constant),
];

/// Each with its number of arguments.
const FUNCTIONS: [(&str, usize, Function); 11] = [
    ("ABSOLUTE", 1, Function::Absolute),
    ("ALIGN", 1, Function::AlignDot),
    ("BLOCK", 1, Function::AlignDot),
    ("NEXT", 1, Function::AlignDot),
    ("ALIGN", 2, Function::Align),
    ("MAX", 2, Function::Maximum),
    ("MIN", 2, Function::Minimum),
    ("LOG2CEIL", 1, Function::Log2Ceiling),
    ("DATA_SEGMENT_ALIGN", 2, Function::DataSegmentAlign),
    ("DATA_SEGMENT_RELRO_END", 2, Function::DataSegmentRelroEnd),
    ("DATA_SEGMENT_END", 1, Function::DataSegmentEnd),
];

const UNARY: [(&str, Unary); 3] = [("-", Unary::Negate), ("~", Unary::Complement), ("!", Unary::Not)];

/// Each with its precedence. An operator comes before any that is its own beginning.
pub(super) const BINARY: [(&str, u8, Binary); 18] = [
    ("||", 1, Binary::Or),
    ("&&", 2, Binary::And),
    ("|", 3, Binary::BitOr),
    ("^", 4, Binary::BitXor),
    ("&", 5, Binary::BitAnd),
    ("==", 6, Binary::Equal),
    ("!=", 6, Binary::NotEqual),
    ("<<", 8, Binary::ShiftLeft),
    (">>", 8, Binary::ShiftRight),
    ("<=", 7, Binary::LessOrEqual),
    (">=", 7, Binary::GreaterOrEqual),
    ("<", 7, Binary::Less),
    (">", 7, Binary::Greater),
    ("+", 9, Binary::Add),
    ("-", 9, Binary::Subtract),
    ("*", 10, Binary::Multiply),
    ("/", 10, Binary::Divide),
    ("%", 10, Binary::Remainder),
];

pub fn number(word: &str) -> Option<u64> {
    let word = word.to_ascii_lowercase();
    let scaled = |suffix, scale| word.strip_suffix(suffix).map(|digits| (digits, scale));
    let (digits, scale) = scaled('k', 1 << 10).or_else(|| scaled('m', 1 << 20)).unwrap_or((&word, 1));
    let suffixed = [('h', 16), ('x', 16), ('o', 8), ('b', 2), ('d', 10)]
        .into_iter()
        .find_map(|(suffix, radix)| Some((digits.strip_suffix(suffix)?, radix)));
    let (digits, radix) = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix('$')) {
        Some(digits) => (digits, 16),
        None => suffixed.unwrap_or((digits, if digits.starts_with('0') { 8 } else { 10 })),
    };
    u64::from_str_radix(digits, radix).ok()?.checked_mul(scale)
}

impl Scanner {
    pub fn expression(&mut self) -> Result<Term> {
        self.conditional(0)
    }

    fn conditional(&mut self, depth: u32) -> Result<Term> {
        let test = self.binary(0, depth)?;
        if !self.eat("?") {
            return Ok(test);
        }
        let then = self.conditional(depth + 1)?;
        self.expect(":")?;
        Ok(keep(Expression::Conditional(test, then, self.conditional(depth + 1)?)))
    }

    fn binary(&mut self, above: u8, mut depth: u32) -> Result<Term> {
        let mut left = self.operand(depth)?;
        while let Some(&(text, precedence, operator)) = BINARY.iter().find(|row| self.is_at(row.0))
            && precedence > above
            && !self.is_at("/DISCARD/")
        {
            self.advance(text.len());
            depth += 1;
            left = keep(Expression::Binary(operator, left, self.binary(precedence, depth)?));
        }
        Ok(left)
    }

    fn operand(&mut self, depth: u32) -> Result<Term> {
        if depth > DEPTH_LIMIT {
            return Err(self.error(format!("this expression is more than {DEPTH_LIMIT} levels deep")));
        } else if self.eat("(") {
            return self.closed(|inside| inside.conditional(depth + 1));
        } else if self.eat("+") {
            return self.operand(depth + 1);
        } else if let Some(&(_, operator)) = UNARY.iter().find(|row| self.eat(row.0)) {
            return Ok(keep(Expression::Unary(operator, self.operand(depth + 1)?)));
        } else if self.is_at("\"") {
            return Ok(keep(Expression::Symbol(self.symbol()?)));
        }
        let start = *self;
        let word = self.word(is_symbol_byte, "an expression")?;
        Ok(keep(match word {
            "." => Expression::Dot,
            "SIZEOF_HEADERS" | "sizeof_headers" => Expression::SizeOfHeaders,
            _ if word.starts_with(|first: char| first.is_ascii_digit()) => {
                Expression::Number(number(word).ok_or_else(|| start.error(format!("'{word}' is not a number")))?)
            }
            _ if word.starts_with('$') => number(word).map_or(Expression::Symbol(word), Expression::Number),
            _ if self.is_at("(") => self.call(word, depth + 1)?.unwrap_or(Expression::Symbol(word)),
            _ => Expression::Symbol(word),
        }))
    }

    /// Takes nothing if `name` is no function: a section's address may be a symbol, followed by `(NOLOAD)`.
    fn call(&mut self, name: &str, depth: u32) -> Result<Option<Expression>> {
        let mut inside = *self;
        inside.expect("(")?;
        let call = if let Some(&(_, query)) = QUERIES.iter().find(|row| row.0 == name) {
            Expression::Query(query, inside.name()?)
        } else if name == "SEGMENT_START" {
            let segment = inside.name()?;
            inside.expect(",")?;
            Expression::SegmentStart(segment, inside.conditional(depth)?)
        } else if name == "ASSERT" {
            let test = inside.conditional(depth)?;
            inside.expect(",")?;
            Expression::Assert(test, inside.name()?)
        } else if FUNCTIONS.iter().any(|row| row.0 == name) {
            let mut arguments = vec![inside.conditional(depth)?];
            while inside.eat(",") {
                arguments.push(inside.conditional(depth)?);
            }
            let row = FUNCTIONS.iter().find(|row| row.0 == name && row.1 == arguments.len());
            let row = row.ok_or_else(|| self.error(format!("{name} cannot have {} arguments", arguments.len())))?;
            Expression::Call(row.2, arguments)
        } else {
            return Ok(None);
        };
        inside.expect(")")?;
        *self = inside;
        Ok(Some(call))
    }
}

impl Expression {
    pub fn operands(&self) -> Vec<Term> {
        match *self {
            Expression::Unary(_, only) | Expression::SegmentStart(_, only) | Expression::Assert(only, _) => vec![only],
            Expression::Binary(_, left, right) => vec![left, right],
            Expression::Conditional(test, then, otherwise) => vec![test, then, otherwise],
            Expression::Call(_, ref arguments) => arguments.clone(),
            _ => Vec::new(),
        }
    }
}

fn spelling<T: PartialEq>(rows: impl IntoIterator<Item = (&'static str, T)>, wanted: T) -> &'static str {
    rows.into_iter().find(|row| row.1 == wanted).map_or("", |row| row.0)
}

impl fmt::Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Expression::Number(number) => write!(out, "{number:#x}"),
            Expression::Dot => write!(out, "."),
            Expression::Symbol(name) => write!(out, "{name}"),
            Expression::SizeOfHeaders => write!(out, "SIZEOF_HEADERS"),
            Expression::Query(query, name) => write!(out, "{} ({name})", spelling(QUERIES, query)),
            Expression::Unary(operator, operand) => write!(out, "{} ({operand})", spelling(UNARY, operator)),
            Expression::Binary(operator, left, right) => {
                write!(out, "({left} {} {right})", spelling(BINARY.map(|row| (row.0, row.2)), operator))
            }
            Expression::Conditional(test, then, otherwise) => write!(out, "{test}?{then}:{otherwise}"),
            Expression::Call(function, ref arguments) => {
                let arguments: Vec<_> = arguments.iter().map(ToString::to_string).collect();
                write!(out, "{} ({})", spelling(FUNCTIONS.map(|row| (row.0, row.2)), function), arguments.join(", "))
            }
            Expression::SegmentStart(name, default) => write!(out, "SEGMENT_START (\"{name}\", {default})"),
            Expression::Assert(test, message) => write!(out, "ASSERT ({test}, {message})"),
        }
    }
}
