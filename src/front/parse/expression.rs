//! Expressions (6.5), down to postfix ones.

use rcc_base::{Location, Standard};
use rcc_preprocess::TokenKind;

use super::keyword::Keyword;
use super::{Parsed, Parser};
use crate::check::declaration::Specifiers;
use crate::check::expression::{Arguments, Measure, Operator};
use crate::{BinaryOperator, Comparison, ExpressionId, Type, UnaryOperator};

/// A binary operator, and its precedence.
fn binary_operator(kind: TokenKind) -> Option<(Operator, u8)> {
    use Operator::{Arithmetic, Compare};
    Some(match kind {
        TokenKind::BarBar => (Operator::Or, 1),
        TokenKind::AmpersandAmpersand => (Operator::And, 2),
        TokenKind::Bar => (Arithmetic(BinaryOperator::Or), 3),
        TokenKind::Caret => (Arithmetic(BinaryOperator::Xor), 4),
        TokenKind::Ampersand => (Arithmetic(BinaryOperator::And), 5),
        TokenKind::EqualEqual => (Compare(Comparison::Equal), 6),
        TokenKind::BangEqual => (Compare(Comparison::NotEqual), 6),
        TokenKind::Less => (Compare(Comparison::Less), 7),
        TokenKind::LessEqual => (Compare(Comparison::LessEqual), 7),
        TokenKind::Greater => (Compare(Comparison::Greater), 7),
        TokenKind::GreaterEqual => (Compare(Comparison::GreaterEqual), 7),
        TokenKind::ShiftLeft => (Arithmetic(BinaryOperator::ShiftLeft), 8),
        TokenKind::ShiftRight => (Arithmetic(BinaryOperator::ShiftRight), 8),
        TokenKind::Plus => (Arithmetic(BinaryOperator::Add), 9),
        TokenKind::Minus => (Arithmetic(BinaryOperator::Subtract), 9),
        TokenKind::Star => (Arithmetic(BinaryOperator::Multiply), 10),
        TokenKind::Slash => (Arithmetic(BinaryOperator::Divide), 10),
        TokenKind::Percent => (Arithmetic(BinaryOperator::Remainder), 10),
        _ => return None,
    })
}

fn compound_assignment(kind: TokenKind) -> Option<BinaryOperator> {
    Some(match kind {
        TokenKind::StarEqual => BinaryOperator::Multiply,
        TokenKind::SlashEqual => BinaryOperator::Divide,
        TokenKind::PercentEqual => BinaryOperator::Remainder,
        TokenKind::PlusEqual => BinaryOperator::Add,
        TokenKind::MinusEqual => BinaryOperator::Subtract,
        TokenKind::ShiftLeftEqual => BinaryOperator::ShiftLeft,
        TokenKind::ShiftRightEqual => BinaryOperator::ShiftRight,
        TokenKind::AmpersandEqual => BinaryOperator::And,
        TokenKind::CaretEqual => BinaryOperator::Xor,
        TokenKind::BarEqual => BinaryOperator::Or,
        _ => return None,
    })
}

fn step_operator(kind: TokenKind) -> BinaryOperator {
    if kind == TokenKind::PlusPlus { BinaryOperator::Add } else { BinaryOperator::Subtract }
}

/// What a parenthesized type name turns out to be.
enum TypeOrLiteral {
    /// With the mark of its array lengths.
    Type(Type, usize),
    Literal(ExpressionId),
}

impl Parser<'_> {
    /// expression: assignment-expression (',' assignment-expression)*
    pub(super) fn expression(&mut self) -> Parsed<ExpressionId> {
        let mut left = self.assignment_expression()?;
        while self.at(TokenKind::Comma) {
            let location = self.advance().location;
            let right = self.assignment_expression()?;
            left = self.check.comma(left, right, location);
        }
        Ok(left)
    }

    /// assignment-expression: conditional-expression (assignment-operator assignment-expression)?
    pub(super) fn assignment_expression(&mut self) -> Parsed<ExpressionId> {
        let target = self.conditional_expression()?;
        let operator = compound_assignment(self.token.kind);
        if operator.is_none() && !self.at(TokenKind::Equal) {
            return Ok(target);
        }
        let location = self.advance().location;
        let source = self.nested(Self::assignment_expression)?;
        Ok(self.check.assignment(operator, target, source, location))
    }

    /// conditional-expression: binary-expression ('?' expression? ':' conditional-expression)?
    pub(super) fn conditional_expression(&mut self) -> Parsed<ExpressionId> {
        let (first, _) = self.binary_expression(1)?;
        if self.at(TokenKind::Question) { self.nested(|parser| parser.conditional_arms(first)) } else { Ok(first) }
    }

    fn conditional_arms(&mut self, first: ExpressionId) -> Parsed<ExpressionId> {
        self.advance();
        let (condition, then) = if self.at(TokenKind::Colon) {
            self.check.pedantic(self.token.location, "ISO C forbids omitting the middle term of a '?:' expression");
            self.check.repeated_condition(first)
        } else {
            let condition = self.check.condition(first);
            (condition, self.unevaluated(self.check.known_truth(condition) == Some(false), Self::expression)?)
        };
        let location = self.token.location;
        self.expect(TokenKind::Colon)?;
        let otherwise =
            self.unevaluated(self.check.known_truth(condition) == Some(true), Self::conditional_expression)?;
        Ok(self.check.conditional(condition, then, otherwise, location))
    }

    /// Operators of at least a precedence, by precedence climbing. Also yields the last that was applied.
    fn binary_expression(&mut self, least: u8) -> Parsed<(ExpressionId, Option<Operator>)> {
        let (mut left, mut left_operator) = (self.cast_expression()?, None);
        while let Some((operator, precedence)) = binary_operator(self.token.kind).filter(|it| it.1 >= least) {
            let location = self.advance().location;
            let mut is_decided = false;
            if matches!(operator, Operator::And | Operator::Or) {
                left = self.check.condition(left);
                is_decided = self.check.known_truth(left) == Some(operator == Operator::Or);
            }
            let (right, right_operator) =
                self.unevaluated(is_decided, |parser| parser.binary_expression(precedence + 1))?;
            self.check.lint_precedence(operator, [left_operator, right_operator], location);
            (left, left_operator) = (self.check.binary(operator, left, right, location), Some(operator));
        }
        Ok((left, left_operator))
    }

    fn at_parenthesized_type(&mut self) -> bool {
        self.at(TokenKind::LeftParenthesis) && {
            let next = self.peek(1);
            self.starts_specifiers(next)
        }
    }

    /// '(' type-name ')', and any braced initializer and postfix operators that follow.
    fn type_or_literal(&mut self) -> Parsed<TypeOrLiteral> {
        let (mark, location) = (self.check.length_mark(), self.token.location);
        let (specifiers, ty) = self.parenthesized(Self::type_name_with_specifiers)?;
        if !self.at(TokenKind::LeftBrace) {
            self.reject_declaration_specifiers(&specifiers, location);
            return Ok(TypeOrLiteral::Type(ty, mark));
        }
        let literal = self.compound_literal(&specifiers, ty, mark, location)?;
        self.postfix_operators(literal).map(TypeOrLiteral::Literal)
    }

    fn compound_literal(
        &mut self,
        specifiers: &Specifiers,
        ty: Type,
        mark: usize,
        location: Location,
    ) -> Parsed<ExpressionId> {
        if specifiers.storage.is_some() {
            self.check.since(Standard::C23, location, "storage class specifiers in compound literals");
        }
        let object = self.check.compound_literal_object(specifiers, ty, location);
        self.initializer(Some(object))?;
        Ok(self.check.compound_literal(object, mark, location))
    }

    /// cast-expression: '(' type-name ')' cast-expression | unary-expression
    pub(super) fn cast_expression(&mut self) -> Parsed<ExpressionId> {
        self.nested(|parser| {
            if !parser.at_parenthesized_type() {
                return parser.unary_expression();
            }
            let location = parser.token.location;
            match parser.type_or_literal()? {
                TypeOrLiteral::Literal(literal) => Ok(literal),
                TypeOrLiteral::Type(ty, mark) => {
                    let operand = parser.cast_expression()?;
                    Ok(parser.check.cast(ty, mark, operand, location))
                }
            }
        })
    }

    /// unary-expression: unary-operator cast-expression | ('sizeof' | '_Alignof') operand | '&&' identifier
    /// | postfix-expression
    fn unary_expression(&mut self) -> Parsed<ExpressionId> {
        use TokenKind::*;
        let (kind, keyword, location) = (self.token.kind, self.keyword, self.token.location);
        match (kind, keyword) {
            (Ampersand | Star | Plus | Minus | Tilde | Bang | PlusPlus | MinusMinus, _)
            | (_, Some(Keyword::ComplexPart(_))) => {}
            (AmpersandAmpersand, _) => {
                self.advance();
                let name = self.identifier()?.text;
                return Ok(self.check.label_address(name, location));
            }
            (_, Some(Keyword::Sizeof)) => return self.measure(Measure::Size),
            (_, Some(Keyword::Alignof)) => return self.measure(Measure::Alignment),
            (_, Some(Keyword::Extension)) => return self.extension(Self::cast_expression),
            _ => {
                let primary = self.primary_expression()?;
                return self.postfix_operators(primary);
            }
        }
        self.advance();
        let operand = self.cast_expression()?;
        Ok(match (kind, keyword) {
            (_, Some(Keyword::ComplexPart(index))) => self.check.complex_part(operand, index, location),
            (Ampersand, _) => self.check.address(operand, location),
            (Star, _) => self.check.dereference(operand, location),
            (Plus, _) => self.check.plus(operand, location),
            (Minus, _) => self.check.unary(UnaryOperator::Negate, operand, location),
            (Tilde, _) => self.check.unary(UnaryOperator::Complement, operand, location),
            (Bang, _) => self.check.not(operand, location),
            _ => self.check.step(step_operator(kind), operand, false, location),
        })
    }

    /// ('sizeof' | '_Alignof') ('(' type-name ')' | unary-expression)
    fn measure(&mut self, measure: Measure) -> Parsed<ExpressionId> {
        let keyword = self.advance();
        let operand = self.unevaluated(true, |parser| match parser.at_parenthesized_type() {
            true => parser.type_or_literal(),
            false => parser.cast_expression().map(TypeOrLiteral::Literal),
        })?;
        Ok(match operand {
            TypeOrLiteral::Type(ty, mark) => self.check.measure_type(measure, ty, mark, keyword.location),
            TypeOrLiteral::Literal(operand) => {
                if measure == Measure::Alignment && !keyword.text.as_bytes().starts_with(b"__") {
                    self.check.pedantic(keyword.location, "ISO C does not allow '_Alignof (expression)'");
                }
                self.check.measure_expression(measure, operand, keyword.location)
            }
        })
    }

    /// ('[' expression ']' | '(' arguments? ')' | ('.' | '->') identifier | '++' | '--')*
    pub(super) fn postfix_operators(&mut self, mut operand: ExpressionId) -> Parsed<ExpressionId> {
        loop {
            let (kind, location) = (self.token.kind, self.token.location);
            operand = match kind {
                TokenKind::LeftBracket => {
                    self.advance();
                    let index = self.expression()?;
                    self.expect(TokenKind::RightBracket)?;
                    self.check.subscript(operand, index, location)
                }
                TokenKind::LeftParenthesis => self.call(operand)?,
                TokenKind::Dot | TokenKind::Arrow => {
                    self.advance();
                    let name = self.identifier()?.text;
                    match kind {
                        TokenKind::Dot => self.check.member(operand, name, location),
                        _ => self.check.pointed_member(operand, name, location),
                    }
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    self.advance();
                    self.check.step(step_operator(kind), operand, true, location)
                }
                _ => return Ok(operand),
            };
        }
    }

    fn call(&mut self, callee: ExpressionId) -> Parsed<ExpressionId> {
        let mut arguments = Arguments::new();
        self.advance();
        if !self.at(TokenKind::RightParenthesis) {
            self.separated(|parser| parser.assignment_expression().map(|argument| arguments.push(argument)))?;
        }
        self.expect(TokenKind::RightParenthesis)?;
        Ok(self.check.call(callee, &arguments, self.check.location_of(callee)))
    }
}
