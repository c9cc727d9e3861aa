//! Structure, union and enumeration specifiers (6.7.2.1, 6.7.2.2).

use rcc_base::{Name, Standard, Warning};
use rcc_preprocess::TokenKind;

use super::declarator::Naming;
use super::keyword::Keyword;
use super::{Parsed, Parser};
use crate::Type;
use crate::check::attribute::Attributes;
use crate::check::declaration::{Members, Specifiers, TagKind, TagUse};

impl Parser<'_> {
    /// ('struct' | 'union' | 'enum') attributes identifier? (':' specifiers)? ('{' ... '}' attributes)?
    pub(super) fn tagged_specifier(&mut self, kind: TagKind, specifiers: &mut Specifiers) -> Parsed<Type> {
        self.advance();
        let mut attributes = Attributes::new();
        self.attributes(&mut attributes)?;
        let location = self.token.location;
        let tag = if self.at_identifier() { self.advance().text } else { Name::EMPTY };
        let underlying = if kind == TagKind::Enum { self.enum_type_specifier()? } else { None };
        let usage = match self.token.kind {
            TokenKind::LeftBrace => TagUse::Definition,
            _ if tag.is_empty() => return self.expected("'{'"),
            TokenKind::Semicolon if !specifiers.has_any => TagUse::Declaration,
            _ => TagUse::Reference,
        };
        specifiers.tag_use = Some(usage);
        let ty = self.check.tagged_type(kind, tag, usage, location);
        if let Some(underlying) = underlying {
            self.check.fix_underlying_type(ty, underlying, location);
        }
        match (usage, kind) {
            (TagUse::Definition, TagKind::Enum) => {
                let list = self.enumerator_list(ty).and_then(|()| self.gnu_attributes(&mut attributes));
                self.check.finish_enumeration(ty, &attributes, location);
                list?;
            }
            (TagUse::Definition, _) => {
                let members = self.member_list()?;
                self.gnu_attributes(&mut attributes)?;
                self.check.finish_record(ty, members, &attributes, location);
            }
            (_, TagKind::Enum) if !self.check.types().is_complete(ty) => {
                self.check.pedantic(location, "ISO C forbids forward references to 'enum' types");
            }
            _ => {}
        }
        if usage == TagUse::Definition {
            self.check.check_redefinition(ty, location);
        }
        Ok(ty)
    }

    /// ':' specifier-qualifier-list
    fn enum_type_specifier(&mut self) -> Parsed<Option<Type>> {
        if !self.at(TokenKind::Colon) {
            return Ok(None);
        }
        let next = self.peek(1);
        if !self.starts_specifiers(next) {
            return Ok(None);
        }
        self.advance();
        Ok(Some(self.specifiers()?.ty))
    }

    /// '{' enumerator (',' enumerator)* ','? '}'
    fn enumerator_list(&mut self, ty: Type) -> Parsed<()> {
        self.advance();
        loop {
            let name = self.identifier()?;
            let mut attributes = Attributes::new();
            self.attributes(&mut attributes)?;
            let value = if self.eat(TokenKind::Equal) { Some(self.conditional_expression()?) } else { None };
            self.check.enumerator(ty, name.text, value, &attributes, name.location);
            if !self.eat(TokenKind::Comma) {
                return if self.eat(TokenKind::RightBrace) { Ok(()) } else { self.expected("',' or '}'") };
            }
            if self.eat(TokenKind::RightBrace) {
                self.check.since(Standard::C99, name.location, "a comma at end of enumerator list");
                return Ok(());
            }
        }
    }

    /// '{' member-declaration* '}'
    fn member_list(&mut self) -> Parsed<Members> {
        let mut members = Members::default();
        self.advance();
        while !self.at(TokenKind::RightBrace) && !self.at(TokenKind::End) {
            self.recovering(|parser| parser.member_declaration(&mut members));
        }
        self.expect(TokenKind::RightBrace)?;
        Ok(members)
    }

    /// member-declaration: specifiers (member-declarator (',' member-declarator)*)? ';' | static-assertion
    fn member_declaration(&mut self, members: &mut Members) -> Parsed<()> {
        let location = self.token.location;
        match self.keyword {
            Some(Keyword::Extension) => return self.extension(|parser| parser.member_declaration(members)),
            Some(Keyword::StaticAssert) => return self.static_assertion(),
            _ if self.at(TokenKind::Semicolon) => {
                self.advance();
                self.check.pedantic(location, "extra semicolon in struct or union specified");
                return Ok(());
            }
            _ => {}
        }
        let specifiers = self.specifiers()?;
        if !specifiers.has_any {
            return self.expected("specifier-qualifier-list");
        }
        self.reject_storage_specifiers(&specifiers, location);
        if self.at(TokenKind::Semicolon) || self.at(TokenKind::RightBrace) {
            let declarator = self.declarator(&specifiers, Naming::Abstract)?;
            self.check.anonymous_member(members, &specifiers, &declarator);
        } else {
            self.separated(|parser| parser.member_declarator(members, &specifiers))?;
        }
        if self.at(TokenKind::RightBrace) {
            self.check.violation(Warning::Unnamed, self.token.location, "no semicolon at end of struct or union");
            return Ok(());
        }
        self.expect(TokenKind::Semicolon)
    }

    /// member-declarator: declarator? (':' constant-expression)? attributes
    fn member_declarator(&mut self, members: &mut Members, specifiers: &Specifiers) -> Parsed<()> {
        let naming = if self.at(TokenKind::Colon) { Naming::Abstract } else { Naming::Named };
        let mut declarator = self.declarator(specifiers, naming)?;
        let width = if self.eat(TokenKind::Colon) { Some(self.conditional_expression()?) } else { None };
        self.attributes(&mut declarator.attributes)?;
        self.check.add_member(members, specifiers, &declarator, width);
        Ok(())
    }
}
