//! Primary expressions (6.5.1), and the builtins that have a syntax of their own.

use rcc_base::Location;
use rcc_preprocess::TokenKind;

use super::keyword::Keyword;
use super::{Abandoned, Parsed, Parser};
use crate::check::expression::Association;
use crate::{ExpressionId, Type};

impl Parser<'_> {
    /// primary-expression: identifier | constant | string-literal+ | '(' expression ')' | '(' compound-statement ')'
    pub(super) fn primary_expression(&mut self) -> Parsed<ExpressionId> {
        let token = self.token;
        match (token.kind, self.keyword) {
            (TokenKind::Identifier, Some(keyword)) => self.keyword_expression(keyword),
            (TokenKind::Identifier, None) if !self.check.scopes.is_typedef(token.text) => {
                self.advance();
                Ok(self.check.identifier(token.text, self.at(TokenKind::LeftParenthesis), token.location))
            }
            (TokenKind::Number, _) => {
                self.advance();
                Ok(self.check.number(token.text, token.location))
            }
            (TokenKind::Character, _) => {
                self.advance();
                Ok(self.check.character(token))
            }
            (TokenKind::String, _) => self.string_tokens().map(|tokens| self.check.string(&tokens)),
            (TokenKind::LeftParenthesis, _) => {
                let inner = self.parenthesized(|parser| match parser.token.kind {
                    TokenKind::LeftBrace => parser.statement_expression(token.location),
                    _ => parser.expression(),
                })?;
                Ok(self.check.parenthesized(inner))
            }
            _ => self.expected("expression"),
        }
    }

    fn statement_expression(&mut self, location: Location) -> Parsed<ExpressionId> {
        if !self.check.is_in_function() {
            self.check.error(location, "braced-group within expression allowed only inside a function");
            return Err(Abandoned);
        }
        self.check.pedantic(location, "ISO C forbids braced-groups within expressions");
        let mark = self.check.open_statement_expression();
        let block = self.block_items();
        let value = self.check.close_statement_expression(mark, location);
        block.map(|_| value)
    }

    fn keyword_expression(&mut self, keyword: Keyword) -> Parsed<ExpressionId> {
        let (name, location) = (self.token.text, self.token.location);
        let operands = match keyword {
            Keyword::Generic => Self::generic_selection,
            Keyword::ChooseExpression => Self::choose_expression,
            Keyword::TypesCompatible => Self::types_compatible,
            Keyword::Offsetof => Self::offsetof,
            Keyword::VaArg => Self::va_arg,
            Keyword::HasAttribute => Self::has_attribute,
            Keyword::ConvertVector => Self::convert_vector,
            Keyword::Truth(_) | Keyword::Nullptr | Keyword::FunctionName => {
                self.advance();
                return Ok(match keyword {
                    Keyword::Truth(holds) => self.check.constant(holds.into(), Type::BOOL, location),
                    Keyword::Nullptr => self.check.constant(0, Type::NULL_POINTER, location),
                    _ => self.check.function_name(name, location),
                });
            }
            _ => return self.expected("expression"),
        };
        self.advance();
        self.parenthesized(|parser| operands(parser, location))
    }

    /// An item, and the comma after it.
    fn before_comma<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let result = item(self)?;
        self.expect(TokenKind::Comma)?;
        Ok(result)
    }

    /// assignment-expression (',' (type-name | 'default') ':' assignment-expression)+
    fn generic_selection(&mut self, location: Location) -> Parsed<ExpressionId> {
        let controlling = self.unevaluated(true, |parser| parser.before_comma(Self::assignment_expression))?;
        let controlling = self.check.value_type(controlling);
        let mut arms = Vec::new();
        self.separated(|parser| {
            let location = parser.token.location;
            let ty = if parser.eat_keyword(Keyword::Default) { None } else { Some(parser.unevaluated_type_name()?) };
            let is_chosen = ty.is_none_or(|ty| parser.check.association_matches(controlling, ty, &arms, location));
            parser.expect(TokenKind::Colon)?;
            let expression = parser.unevaluated(!is_chosen, Self::assignment_expression)?;
            arms.push(Association { ty, location, expression });
            Ok(())
        })?;
        Ok(self.check.generic_selection(controlling, &arms, location))
    }

    fn choose_expression(&mut self, location: Location) -> Parsed<ExpressionId> {
        let condition = self.before_comma(Self::assignment_expression)?;
        let holds = self.check.integer_value(condition, "first argument to '__builtin_choose_expr'").map(|it| it != 0);
        let then = self.unevaluated(holds != Some(true), |parser| parser.before_comma(Self::assignment_expression))?;
        let otherwise = self.unevaluated(holds != Some(false), Self::assignment_expression)?;
        Ok(match holds {
            Some(holds) => self.check.chosen(if holds { then } else { otherwise }),
            None => self.check.error_expression(location),
        })
    }

    fn types_compatible(&mut self, location: Location) -> Parsed<ExpressionId> {
        let (left, right) = (self.before_comma(Self::unevaluated_type_name)?, self.unevaluated_type_name()?);
        Ok(self.check.constant(self.check.types().are_compatible_unqualified(left, right).into(), Type::INT, location))
    }

    /// type-name ',' identifier ('.' identifier | '[' expression ']')*
    fn offsetof(&mut self, location: Location) -> Parsed<ExpressionId> {
        let ty = self.before_comma(Self::unevaluated_type_name)?;
        let (whole, name) = (self.check.object_at_zero(ty, location), self.identifier()?);
        let first = self.check.member(whole, name.text, name.location);
        let member = self.postfix_operators(first)?;
        Ok(self.check.offset_of(member, location))
    }

    fn va_arg(&mut self, location: Location) -> Parsed<ExpressionId> {
        let (list, mark) = (self.before_comma(Self::assignment_expression)?, self.check.length_mark());
        let ty = self.type_name()?;
        let value = self.check.next_variable_argument(list, ty, location);
        Ok(self.check.after_lengths(mark, value))
    }

    fn convert_vector(&mut self, location: Location) -> Parsed<ExpressionId> {
        let (operand, ty) = (self.before_comma(Self::assignment_expression)?, self.unevaluated_type_name()?);
        Ok(self.check.convert_vector(operand, ty, location))
    }
}
