//! Declaration specifiers (6.7) and type names (6.7.7).

use rcc_base::{Location, Standard, Warning};
use rcc_preprocess::{Token, TokenKind};

use super::declarator::Naming;
use super::keyword::Keyword;
use super::{Parsed, Parser};
use crate::check::declaration::{Base, Specifiers, TypeWord, TypeWords, Typing};
use crate::{Qualifiers, Type};

impl Parser<'_> {
    #[inline]
    pub(super) fn starts_specifiers(&self, token: Token) -> bool {
        use Keyword::*;
        match self.keyword_of(token) {
            None => token.kind == TokenKind::Identifier && self.check.scopes.is_typedef(token.text),
            Some(
                Storage(_) | Word(_) | Qualifier(_) | Tag(_) | Alignas | Attribute | AutoType | BitInt | Constexpr,
            ) => true,
            Some(Inline | Noreturn | ThreadLocal | Typeof | TypeofUnqualified | UnsupportedType) => true,
            Some(_) => false,
        }
    }

    /// Whether an undeclared identifier is evidently meant as a type.
    pub(super) fn at_unknown_type_name(&mut self) -> bool {
        self.at_identifier() && self.check.scopes.ordinary(self.token.text).is_none() && {
            let next = self.peek(1);
            next.kind == TokenKind::Star || next.kind == TokenKind::Identifier && self.keyword_of(next).is_none()
        }
    }

    /// declaration-specifiers: (storage-class | type-specifier | qualifier | function-specifier | alignment-specifier
    /// | attribute-specifier)*
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let mut specifiers = Specifiers::default();
        self.add_specifiers(&mut specifiers)?;
        Ok(specifiers)
    }

    /// Reads them in place, which spares the commonest callers a copy.
    pub(super) fn add_specifiers(&mut self, specifiers: &mut Specifiers) -> Parsed<()> {
        let location = self.token.location;
        let (mut words, mut qualifiers) = (TypeWords::default(), Qualifiers::NONE);
        loop {
            let (text, place) = (self.token.text, self.token.location);
            let is_late = !words.is_empty() || !qualifiers.is_empty();
            if is_late
                && matches!(
                    self.keyword,
                    Some(Keyword::Storage(_) | Keyword::Inline | Keyword::Noreturn | Keyword::ThreadLocal)
                )
            {
                self.check.warn(
                    Warning::OldStyleDeclaration,
                    place,
                    format!("'{text}' is not at beginning of declaration"),
                );
            }
            if self.attributes(&mut specifiers.attributes)? {
                continue;
            } else if let Some(word) = self.type_specifier(specifiers, words.is_empty())? {
                words.add(word).unwrap_or_else(|message| self.check.error(place, message));
            } else if !self.other_specifier(specifiers, &mut qualifiers)? {
                break;
            }
            specifiers.has_any = true;
        }
        self.check.finish_specifiers(specifiers, words, qualifiers, location);
        Ok(())
    }

    fn type_specifier(&mut self, specifiers: &mut Specifiers, is_first: bool) -> Parsed<Option<TypeWord>> {
        let (Token { text, location, .. }, keyword) = (self.token, self.keyword);
        let ty = match keyword {
            Some(Keyword::Word(word)) => {
                self.advance();
                return Ok(Some(word));
            }
            Some(Keyword::BitInt) => {
                self.advance();
                let width = self.parenthesized(Self::conditional_expression)?;
                return Ok(Some(TypeWord::Base(self.check.bit_int_base(width, location))));
            }
            Some(Keyword::Tag(kind)) => self.nested(|parser| parser.tagged_specifier(kind, specifiers))?,
            Some(Keyword::Typeof) => self.typeof_specifier()?,
            Some(Keyword::TypeofUnqualified) => self.typeof_specifier()?.unqualified(),
            Some(Keyword::Qualifier(Qualifiers::ATOMIC)) if self.is_next(TokenKind::LeftParenthesis) => {
                self.advance();
                let ty = self.parenthesized(Self::type_name)?;
                self.check.atomic_type(ty, location)
            }
            Some(Keyword::UnsupportedType) => self.bad_type(format!("'{text}' is not supported on this target")),
            None if !is_first || !self.at(TokenKind::Identifier) || specifiers.typing == Typing::Inferred => {
                return Ok(None);
            }
            None if self.check.scopes.is_typedef(text) => {
                self.advance();
                self.check.typedef_type(text, location)
            }
            None if self.at_unknown_type_name() => self.bad_type(format!("unknown type name '{text}'")),
            _ => return Ok(None),
        };
        Ok(Some(TypeWord::Base(Base::Whole(ty))))
    }

    fn bad_type(&mut self, message: String) -> Type {
        let location = self.advance().location;
        self.check.error(location, message);
        Type::ERROR
    }

    /// Reads a specifier that is not of a type, if there is one.
    fn other_specifier(&mut self, specifiers: &mut Specifiers, qualifiers: &mut Qualifiers) -> Parsed<bool> {
        let location = self.token.location;
        match self.keyword {
            Some(Keyword::Qualifier(qualifier)) => self.add_qualifier(qualifiers, qualifier),
            Some(Keyword::Storage(class)) => self.check.add_storage_class(specifiers, class, location),
            Some(Keyword::Inline) => specifiers.is_inline = true,
            Some(Keyword::Noreturn) => specifiers.is_noreturn = true,
            Some(Keyword::ThreadLocal) => specifiers.is_thread_local = true,
            Some(Keyword::Constexpr) => specifiers.is_constexpr = true,
            Some(Keyword::AutoType) => specifiers.typing = Typing::Inferred,
            Some(Keyword::Alignas) => {
                self.advance();
                specifiers.alignment = self.parenthesized(Self::alignment)?.max(specifiers.alignment);
                specifiers.has_alignas = true;
                return Ok(true);
            }
            _ => return Ok(false),
        }
        self.advance();
        Ok(true)
    }

    pub(super) fn add_qualifier(&self, qualifiers: &mut Qualifiers, qualifier: Qualifiers) {
        if qualifiers.has(qualifier) {
            self.check.since(Standard::C99, self.token.location, "duplicate qualifiers");
            if !self.previous.location.is_in_macro() {
                let message = format!("duplicate '{}' declaration specifier", self.token.text);
                self.check.warn_outside_macros(Warning::DuplicateDeclSpecifier, self.token.location, message);
            }
        }
        *qualifiers = *qualifiers | qualifier;
    }

    /// The operand of `_Alignas`: type-name | constant-expression
    fn alignment(&mut self) -> Parsed<Option<u32>> {
        if !self.starts_specifiers(self.token) {
            let value = self.assignment_expression()?;
            return Ok(self.check.alignment_argument(value, false));
        }
        let (location, ty) = (self.token.location, self.unevaluated_type_name()?);
        if !self.check.types().is_complete(ty) {
            self.check.error(location, "invalid application of '_Alignas' to an incomplete or function type");
        }
        Ok(Some(self.check.types().alignment(ty)))
    }

    /// 'typeof' '(' (type-name | expression) ')'
    fn typeof_specifier(&mut self) -> Parsed<Type> {
        let location = self.advance().location;
        self.parenthesized(|parser| {
            if parser.starts_specifiers(parser.token) {
                return parser.type_name();
            }
            let operand = parser.unevaluated(true, Self::expression)?;
            Ok(parser.check.typeof_expression(operand, location))
        })
    }

    /// type-name: specifier-qualifier-list abstract-declarator?
    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let location = self.token.location;
        let (specifiers, ty) = self.nested(Self::type_name_with_specifiers)?;
        self.reject_declaration_specifiers(&specifiers, location);
        Ok(ty)
    }

    /// A type name whose array lengths are not evaluated.
    pub(super) fn unevaluated_type_name(&mut self) -> Parsed<Type> {
        let mark = self.check.length_mark();
        let ty = self.type_name();
        self.check.drop_lengths(mark);
        ty
    }

    /// The same with any specifiers, as a compound literal may have.
    pub(super) fn type_name_with_specifiers(&mut self) -> Parsed<(Specifiers, Type)> {
        let specifiers = self.specifiers()?;
        if !specifiers.has_any && specifiers.attributes.is_empty() {
            return self.expected("specifier-qualifier-list");
        }
        let declarator = self.declarator(&specifiers, Naming::Abstract)?;
        let ty = self.check.type_name(&specifiers, &declarator);
        Ok((specifiers, ty))
    }

    pub(super) fn reject_declaration_specifiers(&self, specifiers: &Specifiers, location: Location) {
        if specifiers.has_alignas {
            self.check.error(location, "alignment specified for type name");
        }
        self.reject_storage_specifiers(specifiers, location);
    }

    pub(super) fn reject_storage_specifiers(&self, specifiers: &Specifiers, location: Location) {
        let Specifiers { storage, is_thread_local, is_constexpr, is_inline, is_noreturn, .. } = *specifiers;
        if storage.is_some() || is_thread_local || is_constexpr || is_inline || is_noreturn {
            self.check.error(location, "expected specifier-qualifier-list, not a storage class or function specifier");
        }
    }
}
