//! Initializers (6.7.9).

use rcc_base::Standard;
use rcc_preprocess::TokenKind;

use super::{Parsed, Parser};
use crate::check::initializer::InitializerState;
use crate::{ExpressionId, ObjectId};

impl Parser<'_> {
    pub(super) fn initializer(&mut self, object: Option<ObjectId>) -> Parsed<()> {
        let mut state = self.check.begin_initializer(object, self.token.location);
        let result = self.initializer_item(&mut state);
        self.check.finish_initializer(object, state);
        result
    }

    /// initializer: assignment-expression | '{' (designation? initializer (',' designation? initializer)* ','?)? '}'
    fn initializer_item(&mut self, state: &mut InitializerState) -> Parsed<()> {
        if !self.at(TokenKind::LeftBrace) {
            let expression = self.assignment_expression()?;
            self.check.initialize_with(state, expression);
            return Ok(());
        }
        let location = self.advance().location;
        self.check.open_brace(state, location);
        if self.at(TokenKind::RightBrace) {
            self.check.since(Standard::C23, location, "empty initializer braces");
        }
        while !self.at(TokenKind::RightBrace) {
            self.designation(state)?;
            self.nested(|parser| parser.initializer_item(state))?;
            if self.at(TokenKind::Comma) && self.ahead.is_empty() && self.source.is_embedding() {
                let bytes = self.source.take_embedded(self.check.room_for_bytes(state));
                if !bytes.is_empty() {
                    self.check.initialize_with_bytes(state, &bytes, self.token.location);
                }
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.check.close_brace(state, self.token.location);
        self.expect(TokenKind::RightBrace)
    }

    /// designation: ('.' identifier | '[' constant-range ']')+ '=', or one of GNU's obsolete forms
    fn designation(&mut self, state: &mut InitializerState) -> Parsed<()> {
        let location = self.token.location;
        if self.at_identifier() && self.is_next(TokenKind::Colon) {
            self.check.pedantic(location, "obsolete use of designated initializer with ':'");
            let name = self.advance().text;
            self.check.designate_member(state, name, true, location);
            return self.expect(TokenKind::Colon);
        }
        let mut count = 0;
        loop {
            if self.eat(TokenKind::Dot) {
                let name = self.identifier()?;
                self.check.designate_member(state, name.text, count == 0, name.location);
            } else if self.eat(TokenKind::LeftBracket) {
                let (first, last) = self.constant_range()?;
                self.check.designate_elements(state, first, last, count == 0);
                self.expect(TokenKind::RightBracket)?;
            } else {
                break;
            }
            count += 1;
        }
        match (count, self.previous.kind) {
            (0, _) => {}
            (1, TokenKind::RightBracket) if !self.at(TokenKind::Equal) => {
                self.check.pedantic(location, "obsolete use of designated initializer without '='")
            }
            _ => {
                self.check.since(Standard::C99, location, "specifying subobject to initialize");
                self.expect(TokenKind::Equal)?;
            }
        }
        Ok(())
    }

    /// constant-range: constant-expression ('...' constant-expression)?
    pub(super) fn constant_range(&mut self) -> Parsed<(ExpressionId, Option<ExpressionId>)> {
        let first = self.conditional_expression()?;
        if !self.eat(TokenKind::Ellipsis) {
            return Ok((first, None));
        }
        self.check.pedantic(self.previous.location, "ISO C forbids ranges in designators and case labels");
        Ok((first, Some(self.conditional_expression()?)))
    }
}
