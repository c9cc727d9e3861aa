//! Attribute specifiers: GNU's `__attribute__ ((...))` and the standard's `[[...]]`.

use rcc_base::{Standard, Warning};
use rcc_preprocess::{Token, TokenKind};
use smallvec::SmallVec;

use super::keyword::Keyword;
use super::{Parsed, Parser};
use crate::check::attribute::{Argument, AttributeKind, Attributes, plain};

impl Parser<'_> {
    #[inline]
    pub(super) fn at_standard_attribute(&mut self) -> bool {
        self.at(TokenKind::LeftBracket) && self.is_next(TokenKind::LeftBracket)
    }

    /// Reads specifiers of either syntax, and says whether there were any.
    #[inline]
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Parsed<bool> {
        let mut found = false;
        loop {
            if self.keyword == Some(Keyword::Attribute) {
                self.gnu_attribute_specifier(attributes)?;
            } else if self.at_standard_attribute() {
                self.standard_attribute_specifier(attributes)?;
            } else {
                return Ok(found);
            }
            found = true;
        }
    }

    #[inline]
    pub(super) fn gnu_attributes(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        while self.keyword == Some(Keyword::Attribute) {
            self.gnu_attribute_specifier(attributes)?;
        }
        Ok(())
    }

    /// '__attribute__' '(' '(' attribute? (',' attribute?)* ')' ')'
    fn gnu_attribute_specifier(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        self.advance();
        let item = |parser: &mut Self| {
            if !parser.at(TokenKind::Identifier) {
                return Ok(());
            }
            let name = parser.advance();
            parser.attribute(Some("gnu"), name, attributes)
        };
        self.parenthesized(|parser| parser.parenthesized(|parser| parser.separated(item)))
    }

    /// '[' '[' ((identifier '::')? attribute)? (',' ...)* ']' ']'
    pub(super) fn standard_attribute_specifier(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        self.check.since(Standard::C23, self.token.location, "'[[]]' attributes");
        self.advance();
        self.advance();
        self.separated(|parser| {
            if !parser.at(TokenKind::Identifier) {
                return Ok(());
            }
            let first = parser.advance();
            if !parser.eat(TokenKind::Colon) {
                return parser.attribute(None, first, attributes);
            }
            parser.expect(TokenKind::Colon)?;
            let name = if parser.at(TokenKind::Identifier) { parser.advance() } else { parser.identifier()? };
            parser.attribute(Some(first.text.as_str()), name, attributes)
        })?;
        self.expect(TokenKind::RightBracket)?;
        self.expect(TokenKind::RightBracket)
    }

    /// After its name: ('(' (argument (',' argument)*)? ')')?
    fn attribute(&mut self, vendor: Option<&str>, name: Token, attributes: &mut Attributes) -> Parsed<()> {
        let spelling = plain(name.text.as_str());
        match AttributeKind::of(vendor, spelling) {
            None => {
                self.check.warn(Warning::Attributes, name.location, format!("'{spelling}' attribute directive ignored"))
            }
            Some(AttributeKind::Unsupported) => {
                self.check.error(name.location, format!("the '{spelling}' attribute is not supported"))
            }
            Some(AttributeKind::Hint) => {}
            Some(kind) if kind.only_states_contract() && !self.check.reads_contracts() => {}
            Some(kind) => {
                let mut arguments = SmallVec::<[Argument; 4]>::new();
                if self.eat(TokenKind::LeftParenthesis) {
                    if !self.at(TokenKind::RightParenthesis) {
                        self.separated(|parser| {
                            parser
                                .attribute_argument(kind.takes_name() && arguments.is_empty())
                                .map(|it| arguments.push(it))
                        })?;
                    }
                    self.expect(TokenKind::RightParenthesis)?;
                }
                match kind {
                    AttributeKind::Copy => attributes.extend(self.check.copied_attributes(&arguments, name.location)),
                    _ if kind.only_states_contract() => {
                        attributes.extend(self.check.contract_attributes(kind, name.text, &arguments, name.location))
                    }
                    _ => attributes.extend(self.check.attribute(kind, name.text, &arguments, name.location)),
                }
                return Ok(());
            }
        }
        self.skip_balanced_tokens()
    }

    /// The operands of `__builtin_has_attribute`: (type-name | assignment-expression) ',' attribute
    pub(super) fn has_attribute(&mut self, location: rcc_base::Location) -> Parsed<crate::ExpressionId> {
        let (subject, ty) = if self.starts_specifiers(self.token) {
            (None, self.unevaluated_type_name()?)
        } else {
            let subject = self.unevaluated(true, Self::assignment_expression)?;
            (Some(subject), self.check.type_of(subject))
        };
        self.expect(TokenKind::Comma)?;
        let (name, mut wanted) = (self.advance(), Attributes::new());
        if self.at(TokenKind::LeftParenthesis) {
            self.attribute(Some("gnu"), name, &mut wanted)?;
        }
        Ok(match AttributeKind::of(Some("gnu"), name.text.as_str()) {
            None => self.check.reject(name.location, format!("unknown attribute '{}'", name.text)),
            Some(AttributeKind::Hint) => {
                self.check.reject(name.location, format!("rcc keeps no record of '{}'", name.text))
            }
            Some(kind) => {
                let holds = self.check.bears_attribute(subject, ty, kind, wanted.pop());
                self.check.constant(holds.into(), crate::Type::BOOL, location)
            }
        })
    }

    fn attribute_argument(&mut self, is_name: bool) -> Parsed<Argument> {
        match self.token.kind {
            TokenKind::Identifier if is_name => Ok(Argument::Name(self.advance().text)),
            TokenKind::String => self.string_text().map(Argument::Text),
            _ => self.assignment_expression().map(Argument::Expression),
        }
    }

    /// ('(' balanced-token* ')')?
    fn skip_balanced_tokens(&mut self) -> Parsed<()> {
        let mut depth = u32::from(self.eat(TokenKind::LeftParenthesis));
        while depth > 0 {
            match self.advance().kind {
                TokenKind::LeftParenthesis => depth += 1,
                TokenKind::RightParenthesis => depth -= 1,
                TokenKind::End => return self.expected("')'"),
                _ => {}
            }
        }
        Ok(())
    }
}
