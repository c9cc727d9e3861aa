//! Declarations (6.7) and function definitions (6.9).

use rcc_base::{Standard, Warning};
use rcc_preprocess::TokenKind;

use super::declarator::Naming;
use super::keyword::Keyword;
use super::{Abandoned, Parsed, Parser};
use crate::SignatureForm;
use crate::check::attribute::Attributes;
use crate::check::declaration::{Declarator, Parameters, Specifiers, StorageClass, Typing};

impl Parser<'_> {
    /// external-declaration: declaration | function-definition | 'asm' '(' string-literal ')' ';'
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        let location = self.token.location;
        match self.keyword {
            Some(Keyword::Extension) => self.extension(Self::external_declaration),
            Some(Keyword::Asm) => self.file_scope_asm(),
            _ if self.at(TokenKind::Semicolon) => {
                self.advance();
                self.check.pedantic(location, "ISO C does not allow extra ';' outside of a function");
                Ok(())
            }
            _ => self.declaration(Attributes::new()),
        }
    }

    /// declaration: specifiers (init-declarator (',' init-declarator)*)? ';' | static-assertion
    pub(super) fn declaration(&mut self, attributes: Attributes) -> Parsed<()> {
        if self.keyword == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let location = self.token.location;
        let mut specifiers = Specifiers { attributes, ..Specifiers::default() };
        self.add_specifiers(&mut specifiers)?;
        if self.eat(TokenKind::Semicolon) {
            if specifiers.has_any {
                self.check.empty_declaration(&specifiers, location);
            }
            return Ok(());
        }
        let mut declarator = Declarator::default();
        self.fill_declarator(&mut declarator, &specifiers, Naming::Named)?;
        let starts_body = self.at(TokenKind::LeftBrace)
            || self.keyword != Some(Keyword::Attribute) && self.starts_specifiers(self.token);
        if let Some(parameters) = declarator.parameters()
            && starts_body
            && (self.at(TokenKind::LeftBrace) || !parameters.identifiers.is_empty())
        {
            return self.function_definition(&specifiers, &declarator, parameters);
        }
        if !specifiers.has_any && specifiers.attributes.is_empty() {
            self.check.violation(Warning::Unnamed, location, "data definition has no type or storage class");
        }
        loop {
            self.init_declarator(&specifiers, &mut declarator)?;
            if !self.at(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
            if specifiers.typing == Typing::Inferred {
                self.check.error(self.token.location, "an inferred type may only be used with a single declarator");
            }
            self.advance();
            declarator = self.declarator(&specifiers, Naming::Named)?;
        }
    }

    /// After the declarator: ('asm' '(' string-literal ')')? attributes ('=' initializer)?
    fn init_declarator(&mut self, specifiers: &Specifiers, declarator: &mut Declarator) -> Parsed<()> {
        if self.eat_keyword(Keyword::Asm) {
            declarator.asm_label = Some(self.parenthesized(Self::string_text)?);
        }
        self.gnu_attributes(&mut declarator.attributes)?;
        let has_initializer = self.eat(TokenKind::Equal);
        let object = if has_initializer && specifiers.typing == Typing::Inferred && declarator.derivations.is_empty() {
            let value = self.assignment_expression()?;
            let specifiers = self.check.inferred(specifiers, value);
            let object = self.check.declare(&specifiers, declarator, true);
            let mut state = self.check.begin_initializer(object, declarator.location);
            self.check.initialize_with(&mut state, value);
            self.check.finish_initializer(object, state);
            object
        } else {
            let object = self.check.declare(specifiers, declarator, has_initializer);
            if has_initializer {
                self.initializer(object)?;
            }
            object
        };
        if let Some(object) = object {
            self.check.finish_object(object);
        }
        Ok(())
    }

    /// After the declarator: declaration* compound-statement
    fn function_definition(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        parameters: &Parameters,
    ) -> Parsed<()> {
        if specifiers.storage == Some(StorageClass::Typedef) {
            self.check.error(declarator.location, "function definition declared 'typedef'");
            return Err(Abandoned);
        }
        let mark = self.check.begin_function(specifiers, declarator, parameters);
        if parameters.form == SignatureForm::Unprototyped {
            self.old_style_declarations(parameters);
        }
        self.check.evaluate_lengths();
        let body = self.nested(Self::block_items);
        self.check.end_function(mark, self.previous.location);
        body
    }

    fn old_style_declarations(&mut self, parameters: &Parameters) {
        let mut declared = Vec::new();
        while self.starts_specifiers(self.token) {
            self.recovering(|parser| {
                let specifiers = parser.specifiers()?;
                if !parser.at(TokenKind::Semicolon) {
                    parser.separated(|parser| {
                        let mut declarator = parser.declarator(&specifiers, Naming::Named)?;
                        parser.gnu_attributes(&mut declarator.attributes)?;
                        declared.push(parser.check.parameter(&specifiers, &declarator));
                        Ok(())
                    })?;
                }
                parser.expect(TokenKind::Semicolon)
            });
        }
        self.check.old_style_parameters(&parameters.identifiers, &declared);
    }

    /// static-assertion: '_Static_assert' '(' constant-expression (',' string-literal)? ')' ';'
    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        let location = self.advance().location;
        let (condition, message) = self.parenthesized(|parser| {
            let condition = parser.assignment_expression()?;
            if !parser.eat(TokenKind::Comma) {
                parser.check.since(Standard::C23, location, "omitting the string in '_Static_assert'");
                return Ok((condition, None));
            }
            let tokens = parser.string_tokens()?;
            Ok((condition, Some(parser.check.message_text(&tokens))))
        })?;
        self.check.static_assertion(condition, message, location);
        self.expect(TokenKind::Semicolon)
    }
}
