//! Declarators (6.7.6).

use rcc_base::Standard;
use rcc_preprocess::TokenKind;

use super::keyword::Keyword;
use super::{Abandoned, Parsed, Parser};
use crate::check::attribute::{AttributeKind, Attributes};
use crate::check::declaration::{ArrayDerivation, Declarator, Derivation, Parameters, Specifiers, StorageClass};
use crate::{Qualifiers, SignatureForm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Named,
    Abstract,
    /// As of a parameter.
    Either,
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<Declarator> {
        let mut declarator = Declarator::default();
        self.fill_declarator(&mut declarator, specifiers, naming)?;
        Ok(declarator)
    }

    /// Reads into an empty one, which spares the commonest callers a copy.
    pub(super) fn fill_declarator(
        &mut self,
        declarator: &mut Declarator,
        specifiers: &Specifiers,
        naming: Naming,
    ) -> Parsed<()> {
        declarator.location = self.token.location;
        declarator.attributes.extend_from_slice(&specifiers.attributes);
        self.gnu_attributes(&mut declarator.attributes)?;
        self.pointers(declarator, naming)
    }

    /// declarator: '*' (qualifier | attributes)* declarator | direct-declarator
    fn pointers(&mut self, declarator: &mut Declarator, naming: Naming) -> Parsed<()> {
        if !self.eat(TokenKind::Star) {
            return self.direct_declarator(declarator, naming);
        }
        let mut attributes = Attributes::new();
        let qualifiers = self.qualifier_list(&mut attributes)?;
        self.nested(|parser| parser.pointers(declarator, naming))?;
        // Other attributes, and all just before the name of a function, are for what is declared.
        let is_result = matches!(declarator.derivations[..], [Derivation::Function(_)]);
        let for_type = |kind| !is_result && matches!(kind, AttributeKind::Aligned | AttributeKind::MayAlias);
        declarator.attributes.extend(attributes.extract_if(.., |attribute| !for_type(attribute.kind)));
        declarator.derivations.push(Derivation::Pointer(qualifiers, attributes));
        Ok(())
    }

    fn qualifier_list(&mut self, attributes: &mut Attributes) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            let Some(Keyword::Qualifier(qualifier)) = self.keyword else { return Ok(qualifiers) };
            self.add_qualifier(&mut qualifiers, qualifier);
            self.advance();
        }
    }

    /// direct-declarator: (identifier | '(' declarator ')')? (array-declarator | '(' parameters ')')*
    fn direct_declarator(&mut self, declarator: &mut Declarator, naming: Naming) -> Parsed<()> {
        if self.at_identifier() && naming != Naming::Abstract {
            let name = self.advance();
            (declarator.name, declarator.location) = (name.text, name.location);
        } else if self.eat(TokenKind::LeftParenthesis) {
            let mut attributes = Attributes::new();
            self.gnu_attributes(&mut attributes)?;
            let starts_parameters = self.starts_specifiers(self.token)
                || matches!(self.token.kind, TokenKind::RightParenthesis | TokenKind::Ellipsis);
            if naming != Naming::Named && (starts_parameters || self.at_standard_attribute()) {
                declarator.derivations.push(self.function_declarator(attributes)?);
            } else {
                declarator.attributes.append(&mut attributes);
                self.nested(|parser| parser.pointers(declarator, naming))?;
                self.expect(TokenKind::RightParenthesis)?;
            }
        } else if naming == Naming::Named {
            return self.expected("identifier or '('");
        }
        loop {
            if self.at_standard_attribute() {
                self.standard_attribute_specifier(&mut declarator.attributes)?;
            } else if self.eat(TokenKind::LeftBracket) {
                declarator.derivations.push(Derivation::Array(self.array_declarator()?));
            } else if self.eat(TokenKind::LeftParenthesis) {
                declarator.derivations.push(self.function_declarator(Attributes::new())?);
            } else {
                return Ok(());
            }
        }
    }

    /// After '[': 'static'? qualifier* 'static'? ('*' | assignment-expression)? ']'
    fn array_declarator(&mut self) -> Parsed<ArrayDerivation> {
        let is_static = |parser: &mut Self| parser.eat_keyword(Keyword::Storage(StorageClass::Static));
        let location = self.token.location;
        let mut array = ArrayDerivation { is_static: is_static(self), ..ArrayDerivation::default() };
        array.qualifiers = self.qualifier_list(&mut Attributes::new())?;
        array.is_static = array.is_static || is_static(self);
        array.is_star = !array.is_static
            && self.at(TokenKind::Star)
            && self.is_next(TokenKind::RightBracket)
            && self.eat(TokenKind::Star);
        if array.is_static || !self.at(TokenKind::RightBracket) {
            array.length = Some(self.assignment_expression()?);
        }
        if array.is_static || array.is_star || !array.qualifiers.is_empty() {
            self.check.since(Standard::C99, location, "'static', '*' or type qualifiers in array declarators");
        }
        self.expect(TokenKind::RightBracket)?;
        Ok(array)
    }

    /// After '(' and any attributes: (identifier-list | parameter-type-list)? ')'
    fn function_declarator(&mut self, mut attributes: Attributes) -> Parsed<Derivation> {
        self.gnu_attributes(&mut attributes)?;
        let mut parameters = self.check.open_parameters();
        let list = if self.at(TokenKind::RightParenthesis) {
            Ok(())
        } else if self.at_identifier() && !self.starts_specifiers(self.token) && !self.at_unknown_type_name() {
            parameters.form = SignatureForm::Unprototyped;
            self.separated(|parser| {
                parser.identifier().map(|name| parameters.identifiers.push((name.text, name.location)))
            })
        } else {
            self.nested(|parser| parser.parameter_type_list(&mut parameters, attributes))
        };
        self.check.close_parameters(&mut parameters);
        list?;
        self.expect(TokenKind::RightParenthesis)?;
        Ok(Derivation::Function(parameters))
    }

    /// parameter-type-list: parameter-declaration (',' parameter-declaration)* (',' '...')? | '...'
    fn parameter_type_list(&mut self, parameters: &mut Parameters, mut attributes: Attributes) -> Parsed<()> {
        parameters.form = SignatureForm::Fixed;
        loop {
            if self.at(TokenKind::Ellipsis) {
                if parameters.objects.is_empty() {
                    self.check.since(Standard::C23, self.token.location, "'...' with no parameter before it");
                }
                parameters.form = SignatureForm::Variadic;
                self.advance();
                return Ok(());
            }
            let mut specifiers = Specifiers { attributes: std::mem::take(&mut attributes), ..Specifiers::default() };
            self.add_specifiers(&mut specifiers)?;
            if !specifiers.has_any && self.at_identifier() {
                self.check.error(self.token.location, format!("unknown type name '{}'", self.token.text));
                return Err(Abandoned);
            } else if !specifiers.has_any {
                return self.expected("declaration specifiers or '...'");
            }
            let mut declarator = Declarator::default();
            self.fill_declarator(&mut declarator, &specifiers, Naming::Either)?;
            self.gnu_attributes(&mut declarator.attributes)?;
            parameters.objects.push(self.check.parameter(&specifiers, &declarator));
            if self.at(TokenKind::Semicolon) {
                let location = self.advance().location;
                self.check.declare_parameters_ahead(parameters, location);
                if self.at(TokenKind::RightParenthesis) {
                    return Ok(());
                }
            } else if !self.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }
}
