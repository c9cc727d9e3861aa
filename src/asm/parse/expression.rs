//! Expressions, with the precedence that GNU as gives them, and the literals in them.

use super::cursor::quotation_end;
use super::{Parser, Result, fault_at, lossy};
use crate::object::{BinaryOperator, Knowledge, Value};

/// How deeply parentheses and operators may nest.
const DEPTH_LIMIT: u32 = 200;

/// The operator at the front of `text`, with its length and how tightly it binds.
#[inline]
fn binary_operator(text: &[u8]) -> Option<(BinaryOperator, usize, u8)> {
    use BinaryOperator::*;
    Some(match text {
        [b'|', b'|', ..] => (LogicalOr, 2, 1),
        [b'&', b'&', ..] => (LogicalAnd, 2, 2),
        [b'<', b'<', ..] => (ShiftLeft, 2, 6),
        [b'>', b'>', ..] => (ShiftRight, 2, 6),
        [b'=', b'=', ..] => (Equal, 2, 3),
        [b'!', b'=', ..] | [b'<', b'>', ..] => (NotEqual, 2, 3),
        [b'<', b'=', ..] => (LessOrEqual, 2, 3),
        [b'>', b'=', ..] => (GreaterOrEqual, 2, 3),
        [b'<', ..] => (Less, 1, 3),
        [b'>', ..] => (Greater, 1, 3),
        [b'+', ..] => (Add, 1, 4),
        [b'-', ..] => (Subtract, 1, 4),
        [b'|', ..] => (Or, 1, 5),
        [b'&', ..] => (And, 1, 5),
        [b'^', ..] => (Xor, 1, 5),
        [b'!', _, ..] => (OrNot, 1, 5),
        [b'*', ..] => (Multiply, 1, 6),
        [b'/', ..] => (Divide, 1, 6),
        [b'%', ..] => (Remainder, 1, 6),
        _ => return None,
    })
}

/// A number in any base, with any of C's suffixes.
#[inline]
pub(crate) fn parse_number(word: &[u8]) -> Option<u128> {
    let (radix, digits) = match word {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', ..] => (8, word),
        _ => (10, word),
    };
    let length = digits.iter().rposition(|byte| !matches!(byte, b'u' | b'U' | b'l' | b'L'))? + 1;
    let digit = |&byte: &u8| char::from(byte).to_digit(radix);
    if length < 16 {
        return digits[..length]
            .iter()
            .try_fold(0, |value, byte| Some(value * u64::from(radix) + u64::from(digit(byte)?)))
            .map(u128::from);
    }
    digits[..length]
        .iter()
        .try_fold(0u128, |value, byte| value.checked_mul(radix.into())?.checked_add(digit(byte)?.into()))
}

/// The byte that the text after a backslash stands for, and the length of that text.
fn escape(text: &[u8]) -> (u8, usize) {
    let number = |digits: &[u8], radix: u32, limit: usize| {
        let digits = digits.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u8, 0), |(value, length), digit| {
            (value.wrapping_mul(radix as u8).wrapping_add(digit as u8), length + 1)
        })
    };
    match text {
        [b'0'..=b'7', ..] => number(text, 8, 3),
        [b'x' | b'X', digits @ ..] => {
            let (value, length) = number(digits, 16, usize::MAX);
            (value, length + 1)
        }
        [b'b', ..] => (8, 1),
        [b'f', ..] => (12, 1),
        [b'n', ..] => (b'\n', 1),
        [b'r', ..] => (b'\r', 1),
        [b't', ..] => (b'\t', 1),
        [b'v', ..] => (11, 1),
        [other, ..] => (*other, 1),
        [] => (b'\\', 0),
    }
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Result<Value> {
        self.binary(0, 0)
    }

    /// An expression whose value is needed now.
    pub(super) fn constant(&mut self) -> Result<i64> {
        let (start, value) = (self.cursor.position, self.expression()?);
        let text = self.cursor.text[start..self.cursor.position].trim_ascii_end();
        self.known(value).ok_or_else(|| fault_at(start, format!("'{}' is not a constant at this point", lossy(text))))
    }

    pub(super) fn constant_in(&mut self, range: std::ops::RangeInclusive<i64>) -> Result<i64> {
        let (start, value) = (self.cursor.position, self.constant()?);
        let outside = || fault_at(start, format!("{value} is outside {} to {}", range.start(), range.end()));
        if range.contains(&value) { Ok(value) } else { Err(outside()) }
    }

    pub(super) fn unsigned(&mut self) -> Result<u32> {
        Ok(self.constant_in(0..=u32::MAX.into())? as u32)
    }

    #[inline]
    pub(super) fn known(&self, value: Value) -> Option<i64> {
        self.assembler.object.evaluate(value, Knowledge::SO_FAR)?.as_constant()
    }

    /// Operands joined by operators that bind more tightly than `precedence`.
    pub(super) fn binary(&mut self, precedence: u8, depth: u32) -> Result<Value> {
        let mut left = self.unary(depth)?;
        while let Some((operator, length, own)) = binary_operator(self.cursor.rest()).filter(|row| row.2 > precedence) {
            let position = self.cursor.position;
            self.cursor.advance(length);
            let right = self.binary(own, depth + 1)?;
            left = self
                .assembler
                .object
                .combine(operator, left, right)
                .ok_or_else(|| fault_at(position, "division by zero"))?;
        }
        Ok(left)
    }

    fn unary(&mut self, depth: u32) -> Result<Value> {
        let start = self.cursor.position;
        if depth > DEPTH_LIMIT {
            return Err(fault_at(start, format!("this expression nests more than {DEPTH_LIMIT} deep")));
        }
        let (operator, left) = match self.cursor.peek() {
            Some(b'0'..=b'9') => return self.number(),
            Some(b'-') => (BinaryOperator::Subtract, 0),
            Some(b'+') => (BinaryOperator::Add, 0),
            Some(b'~') => (BinaryOperator::Xor, -1),
            Some(b'!') => (BinaryOperator::Equal, 0),
            Some(open @ (b'(' | b'[')) => {
                self.cursor.advance(1);
                let value = self.binary(0, depth + 1)?;
                return self.expect(if open == b'(' { b')' } else { b']' }).map(|()| value);
            }
            Some(b'\'') => return Ok(Value::constant(self.character().into())),
            _ if self.cursor.peek_word().is_empty() && self.cursor.peek() != Some(b'"') => {
                return Err(self.expected("an expression"));
            }
            _ => return self.symbol_name().and_then(|name| self.named_value(name, depth)),
        };
        self.cursor.advance(1);
        let operand = self.unary(depth + 1)?;
        let value = self.assembler.object.combine(operator, Value::constant(left), operand).unwrap_or(operand);
        // A comparison that holds is -1, and `!` gives 1.
        Ok(if operator == BinaryOperator::Equal { value.negated() } else { value })
    }

    /// A number, or a reference to a numeric label.
    fn number(&mut self) -> Result<Value> {
        let (start, word) = (self.cursor.position, self.cursor.word());
        if let Some(number) = parse_number(word) {
            let too_large = |_| fault_at(start, "this number does not fit in 64 bits");
            return u64::try_from(number).map(|number| Value::constant(number as i64)).map_err(too_large);
        }
        let symbol = self.numeric_reference(word).map_err(|message| fault_at(start, message))?;
        Ok(Value::symbol(symbol, 0))
    }

    /// `'c`, with or without a closing quote.
    fn character(&mut self) -> u8 {
        let rest = self.cursor.rest();
        self.cursor.advance(quotation_end(rest, 0));
        match rest {
            [_, b'\\', escaped @ ..] => escape(&escaped[..escaped.len().min(1)]).0,
            [_, character, ..] => *character,
            _ => 0,
        }
    }

    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        let Some(mut rest) = self.cursor.rest().strip_prefix(b"\"") else { return Err(self.expected("a string")) };
        let mut bytes = Vec::new();
        while let Some(special) = memchr::memchr2(b'"', b'\\', rest) {
            bytes.extend(&rest[..special]);
            if rest[special] == b'"' {
                self.cursor.advance(self.cursor.rest().len() - rest.len() + special + 1);
                return Ok(bytes);
            }
            let (byte, length) = escape(&rest[special + 1..]);
            bytes.push(byte);
            rest = &rest[special + 1 + length..];
        }
        Err(fault_at(self.cursor.position, "this string has no end"))
    }
}
