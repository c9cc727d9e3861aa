//! Assertions, an old GNU extension: `#assert predicate(answer)`, `#unassert`, and `#predicate(answer)` in an `#if`.

use rcc_base::{Name, Warning};

use crate::preprocessor::Outcome;
use crate::token::spell;
use crate::{Preprocessor, Token, TokenKind};

/// A predicate with one answer, or with any.
#[derive(PartialEq, Eq)]
pub(crate) struct Assertion {
    predicate: Name,
    answer: Option<Vec<u8>>,
}

impl Assertion {
    fn covers(&self, made: &Assertion) -> bool {
        self.predicate == made.predicate && (self.answer.is_none() || self.answer == made.answer)
    }
}

impl Preprocessor<'_> {
    pub(crate) fn assert(&mut self, directive: Token) -> Outcome {
        let assertion = self.assertion(directive)?;
        if directive.word() == "unassert" {
            self.assertions.retain(|made| !assertion.covers(made));
        } else if assertion.answer.is_none() {
            return self.fail(directive, "missing '(' after predicate");
        } else {
            self.assertions.push(assertion);
        }
        self.expect_line_end(directive, Warning::Unnamed);
        Ok(())
    }

    /// Reads the test that `hash` starts.
    pub(crate) fn is_asserted(&mut self, hash: Token) -> Outcome<bool> {
        let assertion = self.assertion(hash)?;
        Ok(self.assertions.iter().any(|made| assertion.covers(made)))
    }

    fn assertion(&mut self, start: Token) -> Outcome<Assertion> {
        self.extension(start, "assertions are a GCC extension");
        let predicate = self.unexpanded_token();
        if predicate.kind != TokenKind::Identifier {
            return self.expected(predicate, "a predicate");
        } else if !self.is_before_parenthesis() {
            return Ok(Assertion { predicate: predicate.text, answer: None });
        }
        self.unexpanded_token();
        let mut answer = Vec::new();
        loop {
            let token = self.unexpanded_token();
            match token.kind {
                TokenKind::End => return self.expected(token, "')'"),
                TokenKind::RightParenthesis if answer.is_empty() => return self.expected(token, "an answer"),
                TokenKind::RightParenthesis => {
                    return Ok(Assertion { predicate: predicate.text, answer: Some(spell(&answer)) });
                }
                _ => answer.push(token),
            }
        }
    }
}
