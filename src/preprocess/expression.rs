//! The expressions of `#if` (C17 6.10.1), evaluated as they are read. Every value is an `intmax_t` or a `uintmax_t`.

use rcc_base::literal::{Escape, read_escape};
use rcc_base::{Name, Standard, Warning};

use crate::conditional::Condition;
use crate::preprocessor::Outcome;
use crate::{Preprocessor, Token, TokenKind, limits, text};

#[derive(Clone, Copy, Default)]
struct Value {
    bits: u64,
    is_unsigned: bool,
    /// The expression is just a test of whether this macro is defined, negated or not.
    test: Option<(Name, bool)>,
}

impl Value {
    fn new(bits: u64, is_unsigned: bool) -> Value {
        Value { bits, is_unsigned, test: None }
    }

    fn truth(holds: bool) -> Value {
        Value::new(holds.into(), false)
    }

    fn exact(self) -> i128 {
        if self.is_unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;

/// How tightly a binary operator binds.
fn precedence(kind: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match kind {
        Comma => COMMA,
        Question => CONDITIONAL,
        BarBar => 3,
        AmpersandAmpersand => 4,
        Bar => 5,
        Caret => 6,
        Ampersand => 7,
        EqualEqual | BangEqual => 8,
        Less | Greater | LessEqual | GreaterEqual => 9,
        ShiftLeft | ShiftRight => 10,
        Plus | Minus => 11,
        Star | Slash | Percent => 12,
        _ => return None,
    })
}

impl Preprocessor<'_> {
    pub(crate) fn controlling_expression(&mut self, directive: Token) -> Outcome<Condition> {
        let last_macro = self.expander.outermost;
        let token = self.expanded_token();
        if token.kind == TokenKind::End {
            return self.fail(token, format!("#{} with no expression", directive.text));
        }
        let value = Evaluator { preprocessor: self, token, depth: 0 }.expression_before(TokenKind::End, true)?;
        // A macro in the condition may be defined otherwise the next time.
        let has_macros = self.expander.outermost != last_macro;
        let undefined = value.test.and_then(|(name, is_negated)| (is_negated && !has_macros).then_some(name));
        Ok(Condition { holds: value.bits != 0, undefined })
    }

    /// `( constant-expression )`
    pub(crate) fn parenthesized_expression(&mut self) -> Outcome<i128> {
        self.expect(TokenKind::LeftParenthesis)?;
        let token = self.expanded_token();
        let mut evaluator = Evaluator { preprocessor: self, token, depth: 0 };
        evaluator.expression_before(TokenKind::RightParenthesis, true).map(Value::exact)
    }
}

/// In its methods, `is_live` is false within an operand that is not evaluated.
struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    token: Token,
    depth: usize,
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.preprocessor.expanded_token())
    }

    /// Reads an expression, and stops on the `closer` that must follow it.
    fn expression_before(&mut self, closer: TokenKind, is_live: bool) -> Outcome<Value> {
        use TokenKind::*;
        let value = self.binary(COMMA, is_live)?;
        let message = match (self.token.kind, closer) {
            (found, _) if found == closer => return Ok(value),
            (End | RightParenthesis, Colon) => "'?' without following ':'".to_owned(),
            (End, _) => "missing ')' in expression".to_owned(),
            (RightParenthesis, _) => "missing '(' in expression".to_owned(),
            (Colon, _) => "':' without preceding '?'".to_owned(),
            (Identifier | Number | Character | LeftParenthesis | Bang | Tilde, _) => {
                format!("missing binary operator before token \"{}\"", self.token.shown())
            }
            _ => return self.invalid_token(),
        };
        self.preprocessor.fail(self.token, message)
    }

    fn invalid_token(&self) -> Outcome<Value> {
        let message = format!("token \"{}\" is not valid in preprocessor expressions", self.token.shown());
        self.preprocessor.fail(self.token, message)
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Outcome<Value>) -> Outcome<Value> {
        if self.depth == limits::EXPRESSION_DEPTH {
            return self.preprocessor.fail(self.token, format!("expression is nested more than {} deep", self.depth));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    /// Reads operators that bind at least as tightly as `loosest`.
    fn binary(&mut self, loosest: u8, is_live: bool) -> Outcome<Value> {
        let mut left = self.unary(is_live)?;
        while let Some(level) = precedence(self.token.kind).filter(|&level| level >= loosest) {
            let operator = self.advance();
            let holds = left.bits != 0;
            left = match operator.kind {
                TokenKind::Question => {
                    let then = self.nested(|this| this.expression_before(TokenKind::Colon, is_live && holds))?;
                    self.advance();
                    let otherwise = self.nested(|this| this.binary(CONDITIONAL, is_live && !holds))?;
                    Value::new(
                        if holds { then.bits } else { otherwise.bits },
                        then.is_unsigned || otherwise.is_unsigned,
                    )
                }
                TokenKind::AmpersandAmpersand => {
                    Value::truth(self.binary(level + 1, is_live && holds)?.bits != 0 && holds)
                }
                TokenKind::BarBar => Value::truth(self.binary(level + 1, is_live && !holds)?.bits != 0 || holds),
                _ => {
                    let right = self.binary(level + 1, is_live)?;
                    self.apply(operator, left, right, is_live)?
                }
            };
        }
        Ok(left)
    }

    fn apply(&self, operator: Token, left: Value, right: Value, is_live: bool) -> Outcome<Value> {
        use TokenKind::*;
        let is_unsigned = left.is_unsigned || right.is_unsigned;
        let [first, second] = [left, right].map(|value| Value::new(value.bits, is_unsigned).exact());
        let result = match operator.kind {
            EqualEqual => return Ok(Value::truth(first == second)),
            BangEqual => return Ok(Value::truth(first != second)),
            Less => return Ok(Value::truth(first < second)),
            Greater => return Ok(Value::truth(first > second)),
            LessEqual => return Ok(Value::truth(first <= second)),
            GreaterEqual => return Ok(Value::truth(first >= second)),
            ShiftLeft | ShiftRight => {
                // A negative count shifts the other way.
                let count = right.exact().unsigned_abs().min(64);
                let is_leftward = (operator.kind == ShiftLeft) == (right.exact() >= 0);
                let shifted = if is_leftward { left.exact() << count } else { left.exact() >> count };
                return Ok(self.narrowed(operator, shifted, left.is_unsigned, is_live));
            }
            Slash | Percent if second == 0 && is_live => {
                return self.preprocessor.fail(operator, "division by zero in #if");
            }
            Slash => first.checked_div(second).unwrap_or(0),
            Percent => first.checked_rem(second).unwrap_or(0),
            Star => first.wrapping_mul(second),
            Plus => first + second,
            Minus => first - second,
            Ampersand => first & second,
            Caret => first ^ second,
            Bar => first | second,
            _ => {
                if is_live || !self.preprocessor.is_at_least(Standard::C99) {
                    self.preprocessor.extension(operator, "comma operator in operand of #if");
                }
                return Ok(Value::new(right.bits, right.is_unsigned));
            }
        };
        Ok(self.narrowed(operator, result, is_unsigned, is_live))
    }

    fn narrowed(&self, operator: Token, exact: i128, is_unsigned: bool, is_live: bool) -> Value {
        if is_live && !is_unsigned && i64::try_from(exact).is_err() {
            self.required(operator, "integer overflow in preprocessor expression");
        }
        Value::new(exact as u64, is_unsigned)
    }

    fn required(&self, at: Token, message: &str) {
        self.preprocessor.diagnostics.required(Warning::Unnamed, at.location, message);
    }

    fn unary(&mut self, is_live: bool) -> Outcome<Value> {
        use TokenKind::*;
        if !matches!(self.token.kind, Plus | Minus | Tilde | Bang) {
            let value = self.primary(is_live)?;
            self.advance();
            return Ok(value);
        }
        let operator = self.advance();
        let value = self.nested(|this| this.unary(is_live))?;
        Ok(match operator.kind {
            Minus => self.narrowed(operator, -value.exact(), value.is_unsigned, is_live),
            Tilde => Value::new(!value.bits, value.is_unsigned),
            Bang => Value {
                test: value.test.map(|(name, is_negated)| (name, !is_negated)),
                ..Value::truth(value.bits == 0)
            },
            _ => value,
        })
    }

    /// Reads an operand, and stops on its last token.
    fn primary(&mut self, is_live: bool) -> Outcome<Value> {
        let token = self.token;
        match token.kind {
            TokenKind::Number => self.integer(token),
            TokenKind::Character => self.character(token),
            TokenKind::Hash => self.preprocessor.is_asserted(token).map(Value::truth),
            TokenKind::Identifier if token.text == self.preprocessor.words.defined => self.defined(),
            TokenKind::Identifier => {
                if self.preprocessor.is_at_least(Standard::C23) && matches!(token.word(), "true" | "false") {
                    return Ok(Value::truth(token.word() == "true"));
                }
                if is_live && self.preprocessor.diagnostics.is_enabled(Warning::Undef, token.location) {
                    let message = format!("\"{}\" is not defined, evaluates to 0", token.text);
                    self.preprocessor.diagnostics.warning(Warning::Undef, token.location, message);
                }
                Ok(Value::default())
            }
            TokenKind::LeftParenthesis => {
                self.advance();
                self.nested(|this| this.expression_before(TokenKind::RightParenthesis, is_live))
            }
            TokenKind::End | TokenKind::RightParenthesis | TokenKind::Colon => {
                self.preprocessor.expected(token, "a value")
            }
            kind if precedence(kind).is_some() => {
                self.preprocessor.fail(token, format!("operator '{}' has no left operand", token.shown()))
            }
            _ => self.invalid_token(),
        }
    }

    /// `defined identifier` or `defined ( identifier )`
    fn defined(&mut self) -> Outcome<Value> {
        if self.token.location.is_in_macro() {
            let message = "this use of \"defined\" may not be portable";
            self.preprocessor.diagnostics.required(Warning::ExpansionToDefined, self.token.location, message);
        }
        let preprocessor = &mut *self.preprocessor;

        let first = preprocessor.unexpanded_token();
        let has_parentheses = first.kind == TokenKind::LeftParenthesis;
        let name = if has_parentheses { preprocessor.unexpanded_token() } else { first };
        if name.kind != TokenKind::Identifier {
            return preprocessor.fail(name, "operator \"defined\" requires an identifier");
        }
        if has_parentheses && preprocessor.unexpanded_token().kind != TokenKind::RightParenthesis {
            return preprocessor.fail(name, "missing ')' after \"defined\"");
        }
        let value = Value::truth(preprocessor.macros.find(name.text).is_some());
        Ok(Value { test: Some((name.text, false)), ..value })
    }

    fn integer(&self, token: Token) -> Outcome<Value> {
        let spelling = token.spelling();
        let (radix, body) = match spelling {
            [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() || *digit == b'.' => (16, &spelling[2..]),
            [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, &spelling[2..]),
            [b'0', ..] => (8, spelling),
            _ => (10, spelling),
        };
        let is_digit = |byte: &&u8| **byte == b'\'' || char::from(**byte).is_digit(radix.max(10));
        let (digits, suffix) = body.split_at(body.iter().take_while(is_digit).count());
        if matches!(suffix, [b'.' | b'e' | b'E', ..]) || (radix == 16 && matches!(suffix, [b'p' | b'P', ..])) {
            return self.preprocessor.fail(token, "floating constant in preprocessor expression");
        }
        let is_marker = |byte: &u8| byte.eq_ignore_ascii_case(&b'u');
        let size = match suffix {
            [first, size @ ..] if is_marker(first) => size,
            [size @ .., last] if is_marker(last) => size,
            _ => suffix,
        };
        if !matches!(size, b"" | b"l" | b"L" | b"ll" | b"LL" | b"wb" | b"WB") {
            let message = format!("invalid suffix \"{}\" on integer constant", String::from_utf8_lossy(suffix));
            return self.preprocessor.fail(token, message);
        }
        if radix == 2 {
            self.preprocessor.extension_before(
                Standard::C23,
                token,
                "binary constants are a C23 feature or GCC extension",
            );
        }
        let (mut bits, mut overflows) = (0u64, false);
        for &byte in digits.iter().filter(|&&byte| byte != b'\'') {
            let Some(digit) = char::from(byte).to_digit(radix) else {
                return self.preprocessor.fail(token, format!("invalid digit \"{}\" in constant", char::from(byte)));
            };
            let wide = u128::from(bits) * u128::from(radix) + u128::from(digit);
            (bits, overflows) = (wide as u64, overflows || wide > u64::MAX.into());
        }
        let (is_marked, is_huge) = (size.len() < suffix.len(), bits > i64::MAX as u64);
        if overflows {
            self.required(token, "integer constant is too large for its type");
        } else if is_huge && !is_marked && radix == 10 {
            self.required(token, "integer constant is so large that it is unsigned");
        }
        Ok(Value::new(bits, is_marked || is_huge))
    }

    fn character(&self, token: Token) -> Outcome<Value> {
        let dialect = &self.preprocessor.options.dialect;
        let (prefix, body) = text::split_literal(token.spelling());
        if body.is_empty() {
            return self.preprocessor.fail(token, "empty character constant");
        }
        let (width, is_unsigned) = match prefix {
            b"" => (8, !dialect.signed_char),
            b"u8" => (8, true),
            b"L" if !dialect.short_wchar => (32, false),
            b"U" => (32, true),
            _ => (16, true),
        };
        let units = if width == 8 {
            text::unquoted(token.spelling()).into_iter().map(u32::from).collect()
        } else {
            wide_units(body)
        };
        if units.len() > 1 && prefix.is_empty() {
            self.preprocessor.diagnostics.warning(
                Warning::Multichar,
                token.location,
                "multi-character character constant",
            );
            return Ok(Value::new(units.iter().fold(0, |value, unit| value << 8 | unit) as i32 as u64, false));
        }
        if units.len() > 1 {
            let message = "character constant too long for its type";
            match prefix {
                b"L" => self.preprocessor.diagnostics.warning(Warning::Unnamed, token.location, message),
                _ => self.required(token, message),
            }
        }
        let high = u64::from(units[units.len() - 1]) << (64 - width);
        let bits = if is_unsigned { high >> (64 - width) } else { (high as i64 >> (64 - width)) as u64 };
        Ok(Value::new(bits, is_unsigned))
    }
}

fn wide_units(body: &[u8]) -> Vec<u32> {
    let body = String::from_utf8_lossy(body);
    let (mut units, mut rest) = (Vec::new(), &*body);
    while let Some(first) = rest.chars().next() {
        let plain = (Escape::Unit(first.into()), first.len_utf8());
        let (Escape::Unit(unit) | Escape::CodePoint(unit), length) =
            if first == '\\' { read_escape(rest.as_bytes()) } else { plain };
        units.push(unit);
        rest = rest.get(length..).unwrap_or_default();
    }
    units
}
