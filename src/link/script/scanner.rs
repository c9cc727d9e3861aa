//! The words of a script. What makes a word depends on where it stands, so the parser says which kind it expects.

use super::Position;
use crate::{Failure, Result};

#[derive(Clone, Copy)]
pub struct Scanner {
    pub rest: &'static str,
    file: &'static str,
    line: u32,
}

pub fn is_symbol_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$".contains(&byte) || !byte.is_ascii()
}

/// The names of output sections, regions and segments.
pub fn is_name_byte(byte: u8) -> bool {
    is_symbol_byte(byte) || b"/\\~-+".contains(&byte)
}

/// The names of files and input sections, with wildcards.
pub fn is_pattern_byte(byte: u8) -> bool {
    is_name_byte(byte) || b":[]?*^!=@%".contains(&byte)
}

impl Scanner {
    pub fn new(file: &'static str, text: &'static str) -> Scanner {
        let mut scanner = Scanner { rest: text.strip_prefix('\u{feff}').unwrap_or(text), file, line: 1 };
        scanner.advance(0);
        scanner
    }

    pub fn position(&self) -> Position {
        Position { file: self.file, line: self.line }
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Failure {
        format!("{}: {message}", self.position()).into()
    }

    pub fn expected(&self, what: &str) -> Failure {
        let word = self.rest.split(char::is_whitespace).next().unwrap_or_default();
        match word.chars().take(24).collect::<String>() {
            word if word.is_empty() => {
                self.error(format!("syntax error: expected {what} before the end of the script"))
            }
            word if word.starts_with("/*") => self.error("syntax error: this comment has no end"),
            word => self.error(format!("syntax error: expected {what} before '{}'", word.escape_debug())),
        }
    }

    /// Passes `count` bytes, and the blanks and comments after them.
    pub fn advance(&mut self, count: usize) {
        let mut rest = &self.rest[count..];
        loop {
            rest = rest.trim_start();
            if let Some((_, after)) = rest.strip_prefix("/*").and_then(|inside| inside.split_once("*/")) {
                rest = after;
            } else if rest.starts_with('#') {
                rest = rest.trim_start_matches(|character| character != '\n' && character != '\r');
            } else {
                break;
            }
        }
        let passed = &self.rest.as_bytes()[..self.rest.len() - rest.len()];
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.rest = rest;
    }

    pub fn is_at(&self, punctuation: &str) -> bool {
        self.rest.starts_with(punctuation)
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        let is_there = self.is_at(punctuation);
        if is_there {
            self.advance(punctuation.len());
        }
        is_there
    }

    pub fn expect(&mut self, punctuation: &str) -> Result {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("'{punctuation}'"))) }
    }

    pub fn peek(&self, is_part: fn(u8) -> bool) -> &'static str {
        if self.is_at("/*") {
            return "";
        }
        &self.rest[..self.rest.bytes().take_while(|&byte| is_part(byte)).count()]
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek(is_symbol_byte) == keyword && self.eat(keyword)
    }

    /// Takes a keyword and the parenthesis after it, or neither.
    pub fn eat_call(&mut self, keyword: &str) -> bool {
        let mut ahead = *self;
        let is_there = ahead.eat_keyword(keyword) && ahead.eat("(");
        if is_there {
            *self = ahead;
        }
        is_there
    }

    /// A word of that kind, or anything in double quotes.
    pub fn word(&mut self, is_part: fn(u8) -> bool, what: &str) -> Result<&'static str> {
        if let Some(inside) = self.rest.strip_prefix('"') {
            let (text, _) = inside.split_once('"').ok_or_else(|| self.error("syntax error: this string has no end"))?;
            self.advance(text.len() + 2);
            return Ok(text);
        }
        let word = self.peek(is_part);
        if word.is_empty() {
            return Err(self.expected(what));
        }
        self.advance(word.len());
        Ok(word)
    }

    pub fn symbol(&mut self) -> Result<&'static str> {
        self.word(is_symbol_byte, "a symbol")
    }

    pub fn name(&mut self) -> Result<&'static str> {
        self.word(is_name_byte, "a name")
    }

    pub fn pattern(&mut self) -> Result<&'static str> {
        self.word(is_pattern_byte, "a name or a pattern")
    }

    /// Gives what `inside` reads, after the closing parenthesis that must follow it.
    pub fn closed<T>(&mut self, inside: impl FnOnce(&mut Scanner) -> Result<T>) -> Result<T> {
        let value = inside(self)?;
        self.expect(")").map(|()| value)
    }

    /// Words up to a closing parenthesis, with or without commas.
    pub fn list(&mut self) -> Result<Vec<&'static str>> {
        let mut words = Vec::new();
        while !self.eat(")") {
            words.push(self.pattern()?);
            self.eat(",");
        }
        Ok(words)
    }
}
