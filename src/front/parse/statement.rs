//! Statements (6.8). Each adds itself to the checker's current block.

use rcc_base::{Location, Standard, Warning};
use rcc_preprocess::{Token, TokenKind};

use super::keyword::Keyword;
use super::{Abandoned, Parsed, Parser};
use crate::check::attribute::{self, AttributeKind, Attributes, Subject};
use crate::check::lint::layout::Guarded;
use crate::{ExpressionId, StatementId, StatementKind};

/// What is known of a statement at its first keyword.
#[derive(Clone, Copy)]
struct Start {
    keyword: Token,
    location: Location,
    hints: rcc_base::LoopHints,
}

impl Parser<'_> {
    /// '{' ('__label__' identifier-list ';')* block-item* '}', in a block that the caller opens.
    pub(super) fn block_items(&mut self) -> Parsed<()> {
        self.expect(TokenKind::LeftBrace)?;
        while self.eat_keyword(Keyword::Label) {
            self.check.pedantic(self.previous.location, "ISO C forbids label declarations");
            self.separated(|parser| {
                parser.identifier().map(|name| parser.check.declare_local_label(name.text, name.location))
            })?;
            self.expect(TokenKind::Semicolon)?;
        }
        let mut follows_statement = false;
        while !self.at(TokenKind::RightBrace) && !self.at(TokenKind::End) {
            self.declare_for_pragmas();
            self.recovering(|parser| parser.block_item(&mut follows_statement));
        }
        if self.eat(TokenKind::RightBrace) { Ok(()) } else { self.expected("declaration or statement") }
    }

    /// block-item: labels (declaration | unlabeled-statement)?
    fn block_item(&mut self, follows_statement: &mut bool) -> Parsed<()> {
        let mut attributes = Attributes::new();
        let is_labeled = self.labels(&mut attributes)?;
        let location = self.token.location;
        let is_declaration = self.at_declaration();
        if is_labeled && (is_declaration || self.at(TokenKind::RightBrace)) {
            self.check.since(Standard::C23, location, "a label that is not part of a statement");
        }
        if is_declaration {
            if std::mem::take(follows_statement) {
                self.check.lint_late_declaration(location);
            }
            return self.block_declaration(attributes);
        }
        *follows_statement = true;
        if is_labeled && self.at(TokenKind::RightBrace) { Ok(()) } else { self.unlabeled_statement(&attributes) }
    }

    fn at_declaration(&mut self) -> bool {
        let (mut token, mut distance) = (self.token, 0);
        while self.keyword_of(token) == Some(Keyword::Extension) {
            distance += 1;
            token = self.peek(distance);
        }
        self.starts_specifiers(token)
            || self.keyword_of(token) == Some(Keyword::StaticAssert)
            || self.at_unknown_type_name()
    }

    fn block_declaration(&mut self, attributes: Attributes) -> Parsed<()> {
        match self.keyword {
            Some(Keyword::Extension) => self.extension(|parser| parser.block_declaration(attributes)),
            _ => self.declaration(attributes),
        }
    }

    /// (attributes (identifier | 'case' constant-range | 'default') ':')* attributes
    fn labels(&mut self, attributes: &mut Attributes) -> Parsed<bool> {
        let mut found = false;
        loop {
            self.attributes(attributes)?;
            let location = self.token.location;
            if self.eat_keyword(Keyword::Case) {
                let (low, high) = self.constant_range()?;
                self.check.case_label(low, high, location);
                self.expect(TokenKind::Colon)?;
            } else if self.eat_keyword(Keyword::Default) {
                self.check.default_label(location);
                self.expect(TokenKind::Colon)?;
            } else if self.at_identifier() && self.is_next(TokenKind::Colon) {
                let name = self.advance().text;
                self.advance();
                self.gnu_attributes(attributes)?;
                attributes.retain(|attribute| attribute.kind != AttributeKind::Fallthrough);
                self.check.define_label(name, attributes, location);
            } else {
                return Ok(found);
            }
            attributes.clear();
            found = true;
        }
    }

    /// The statement that another one controls.
    fn secondary_block(&mut self, guard: Token) -> Parsed<StatementId> {
        let (mark, body) = (self.check.open_implicit_block(), self.token);
        let mut attributes = Attributes::new();
        let result = self.labels(&mut attributes).and_then(|_| self.unlabeled_statement(&attributes));
        let statement = self.check.close_block(mark, body.location);
        if body.kind != TokenKind::LeftBrace
            && self.keyword != Some(Keyword::Else)
            && self.keyword_of(guard) != Some(Keyword::Do)
        {
            self.check.lint_guarded(Guarded { guard, body, end: self.previous, next: self.token });
        }
        result.map(|()| statement)
    }

    fn unlabeled_statement(&mut self, attributes: &Attributes) -> Parsed<()> {
        self.check.check_subject(attributes, Subject::STATEMENT);
        let hints = std::mem::take(&mut self.check.pragmas.hints);
        let location = self.token.location;
        if attribute::has(attributes, AttributeKind::Fallthrough) {
            if !self.at(TokenKind::Semicolon) {
                self.check.warn(rcc_base::Warning::Attributes, location, "'fallthrough' attribute not followed by ';'");
            }
            self.check.fallthrough_statement(location);
        }
        let compound = match self.keyword {
            Some(Keyword::If) => Self::if_statement,
            Some(Keyword::Switch) => Self::switch_statement,
            Some(Keyword::While) => Self::while_statement,
            Some(Keyword::Do) => Self::do_statement,
            Some(Keyword::For) => Self::for_statement,
            _ if self.at(TokenKind::LeftBrace) => {
                let mark = self.check.open_block();
                let result = self.nested(Self::block_items);
                self.check.add_block(mark, location);
                self.check.notes.ends_in_else = false;
                return result;
            }
            _ => {
                self.simple_statement(location)?;
                self.check.notes.ends_in_else = false;
                return self.expect(TokenKind::Semicolon);
            }
        };
        let keyword = self.advance();
        let mark = self.check.open_implicit_block();
        let result = self.nested(|parser| compound(parser, Start { keyword, location, hints }));
        self.check.add_block(mark, location);
        result
    }

    /// A statement that ends with a semicolon, up to that.
    fn simple_statement(&mut self, location: Location) -> Parsed<()> {
        if self.eat_keyword(Keyword::Return) {
            let operand = self.optional_expression(TokenKind::Semicolon)?;
            self.check.return_statement(operand, location);
        } else if self.eat_keyword(Keyword::Break) {
            self.check.break_statement(location);
        } else if self.eat_keyword(Keyword::Continue) {
            self.check.continue_statement(location);
        } else if self.eat_keyword(Keyword::Goto) {
            self.goto_statement(location)?;
        } else if self.eat_keyword(Keyword::Asm) {
            self.asm_statement(location)?;
        } else if self.keyword == Some(Keyword::Else) {
            self.check.error(location, "'else' without a previous 'if'");
            return Err(Abandoned);
        } else if let Some(expression) = self.optional_expression(TokenKind::Semicolon)? {
            let gives_value = self.is_next(TokenKind::RightBrace) && self.peek(2).kind == TokenKind::RightParenthesis;
            self.check.expression_statement(expression, gives_value, location);
        }
        Ok(())
    }

    fn optional_expression(&mut self, end: TokenKind) -> Parsed<Option<ExpressionId>> {
        if self.at(end) { Ok(None) } else { self.expression().map(Some) }
    }

    /// After 'goto': identifier | '*' expression
    fn goto_statement(&mut self, location: Location) -> Parsed<()> {
        if self.eat(TokenKind::Star) {
            return self.expression().map(|target| self.check.computed_goto(target, location));
        }
        let name = self.identifier()?.text;
        self.check.goto(name, location);
        Ok(())
    }

    fn condition(&mut self) -> Parsed<ExpressionId> {
        self.parenthesized(Self::expression).map(|expression| self.check.full_condition(expression))
    }

    /// After 'if': '(' expression ')' statement ('else' statement)?
    fn if_statement(&mut self, Start { keyword, location, .. }: Start) -> Parsed<()> {
        let (condition, body, then) = (self.condition()?, self.token, self.secondary_block(keyword)?);
        let otherwise = if self.eat_keyword(Keyword::Else) {
            self.check.lint_empty_body("else", self.token);
            Some(self.secondary_block(self.previous)?)
        } else {
            self.check.lint_empty_body("if", body);
            None
        };
        if std::mem::replace(&mut self.check.notes.ends_in_else, otherwise.is_some()) && otherwise.is_none() {
            self.check.warn(Warning::DanglingElse, location, "suggest explicit braces to avoid ambiguous 'else'");
        }
        self.check.lint_if(condition, then, otherwise, location);
        self.check.add_statement(StatementKind::If { condition, then, otherwise }, location);
        Ok(())
    }

    /// After 'switch': '(' expression ')' statement
    fn switch_statement(&mut self, Start { keyword, location, .. }: Start) -> Parsed<()> {
        let value = self.parenthesized(Self::expression)?;
        self.check.open_switch(value);
        let body = self.secondary_block(keyword);
        self.check.close_switch(body.as_ref().ok().copied(), location);
        body.map(drop)
    }

    fn loop_body(&mut self, keyword: Token) -> Parsed<StatementId> {
        self.check.enter_loop();
        let body = self.secondary_block(keyword);
        self.check.leave_loop();
        body
    }

    /// After 'while': '(' expression ')' statement
    fn while_statement(&mut self, Start { keyword, location, hints }: Start) -> Parsed<()> {
        let (condition, body) = (Some(self.condition()?), self.loop_body(keyword)?);
        self.check.add_statement(StatementKind::Loop { condition, step: None, body, hints }, location);
        Ok(())
    }

    /// After 'do': statement 'while' '(' expression ')' ';'
    fn do_statement(&mut self, Start { keyword, location, hints }: Start) -> Parsed<()> {
        self.check.lint_empty_body("do", self.token);
        let body = self.loop_body(keyword)?;
        self.check.notes.ends_in_else = false;
        if !self.eat_keyword(Keyword::While) {
            return self.expected("'while'");
        }
        let condition = self.condition()?;
        self.check.add_statement(StatementKind::DoWhile { body, condition, hints }, location);
        self.expect(TokenKind::Semicolon)
    }

    /// After 'for': '(' (declaration | expression? ';') expression? ';' expression? ')' statement
    fn for_statement(&mut self, Start { keyword, location, hints }: Start) -> Parsed<()> {
        self.expect(TokenKind::LeftParenthesis)?;
        if self.at_declaration() || self.at_standard_attribute() {
            self.block_declaration(Attributes::new())?;
            self.check.check_loop_declarations(location);
        } else {
            if let Some(first) = self.optional_expression(TokenKind::Semicolon)? {
                self.check.expression_statement(first, false, location);
            }
            self.expect(TokenKind::Semicolon)?;
        }
        let condition = self.optional_expression(TokenKind::Semicolon)?.map(|it| self.check.full_condition(it));
        self.expect(TokenKind::Semicolon)?;
        let step = self.optional_expression(TokenKind::RightParenthesis)?.map(|it| self.check.discarded(it));
        self.expect(TokenKind::RightParenthesis)?;
        let body = self.loop_body(keyword)?;
        self.check.add_statement(StatementKind::Loop { condition, step, body, hints }, location);
        Ok(())
    }
}
