//! Declaration specifiers (6.7.1 to 6.7.5).

use rcc_base::{Location, Standard, Warning};

use super::{Declarator, TagUse};
use crate::check::Checker;
use crate::check::attribute::Attributes;
use crate::{ExpressionId, Qualifiers, Rank, RealKind, Type, TypeKind, Types};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StorageClass {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

/// Where the type of some specifiers comes from.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Typing {
    Given,
    /// There is no type specifier, which means `int`.
    #[default]
    Implicit,
    /// From the initializer: `__auto_type`, or C23's `auto`.
    Inferred,
}

#[derive(Clone, Default)]
pub struct Specifiers {
    pub ty: Type,
    pub typing: Typing,
    pub storage: Option<StorageClass>,
    pub is_thread_local: bool,
    pub is_constexpr: bool,
    pub is_inline: bool,
    pub is_noreturn: bool,
    pub has_alignas: bool,
    pub alignment: Option<u32>,
    pub attributes: Attributes,
    /// The type is spelled with `struct`, `union` or `enum`.
    pub tag_use: Option<TagUse>,
    /// There is something besides attributes.
    pub has_any: bool,
    /// The type is spelled with `signed`, perhaps in a typedef, so `-funsigned-bitfields` leaves it alone.
    pub says_signed: bool,
}

/// The type specifier that others modify.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    /// A type that takes no modifier.
    Whole(Type),
    Char,
    Int,
    Int128,
    BitInt(u16),
    Real(RealKind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeWord {
    Base(Base),
    Short,
    Long,
    Signed,
    Unsigned,
    Complex,
}

/// A multiset of type specifiers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct TypeWords {
    base: Option<Base>,
    is_short: bool,
    longs: u8,
    is_signed: Option<bool>,
    is_complex: bool,
}

impl TypeWords {
    pub fn is_empty(&self) -> bool {
        *self == TypeWords::default()
    }

    pub fn add(&mut self, word: TypeWord) -> Result<(), &'static str> {
        match (word, self.is_signed) {
            (TypeWord::Base(_), _) if self.base.is_some() => {
                return Err("two or more data types in declaration specifiers");
            }
            (TypeWord::Base(base), _) => self.base = Some(base),
            (TypeWord::Short, _) if self.is_short => return Err("duplicate 'short'"),
            (TypeWord::Short, _) => self.is_short = true,
            (TypeWord::Long, _) if self.longs == 2 => return Err("'long long long' is too long for rcc"),
            (TypeWord::Long, _) => self.longs += 1,
            (TypeWord::Signed | TypeWord::Unsigned, None) => self.is_signed = Some(word == TypeWord::Signed),
            (TypeWord::Signed, Some(true)) => return Err("duplicate 'signed'"),
            (TypeWord::Unsigned, Some(false)) => return Err("duplicate 'unsigned'"),
            (TypeWord::Signed | TypeWord::Unsigned, _) => {
                return Err("both 'signed' and 'unsigned' in declaration specifiers");
            }
            (TypeWord::Complex, _) if self.is_complex => return Err("duplicate '_Complex'"),
            (TypeWord::Complex, _) => self.is_complex = true,
        }
        Ok(())
    }

    /// The type that the words name together, if they do.
    pub fn resolve(self, types: &mut Types) -> Option<Type> {
        let is_signed = self.is_signed.unwrap_or(true);
        let real = match (self.base, self.is_short, self.longs, self.is_signed) {
            (Some(Base::Whole(ty)), false, 0, None) if !self.is_complex => ty,
            (Some(Base::Char), false, 0, None) => Type::CHAR,
            (Some(Base::Char), false, 0, _) => Type::integer(Rank::Char, is_signed),
            (None, false, 0, None) if self.is_complex => Type::DOUBLE,
            (Some(Base::Int) | None, true, 0, _) => Type::integer(Rank::Short, is_signed),
            (Some(Base::Int) | None, false, longs, _) => {
                Type::integer([Rank::Int, Rank::Long, Rank::LongLong][usize::from(longs)], is_signed)
            }
            (Some(Base::Int128), false, 0, _) => Type::integer(Rank::Int128, is_signed),
            (Some(Base::BitInt(width)), false, 0, _) if !self.is_complex && (width > 1 || !is_signed) => {
                types.intern(TypeKind::BitInt { width, is_signed })
            }
            (Some(Base::Real(RealKind::Double)), false, 1, None) => Type::LONG_DOUBLE,
            (Some(Base::Real(kind)), false, 0, None) => types.intern(TypeKind::Real(kind)),
            _ => return None,
        };
        Some(if self.is_complex { types.intern(TypeKind::Complex(real)) } else { real })
    }
}

impl Checker<'_> {
    pub fn add_storage_class(&self, specifiers: &mut Specifiers, class: StorageClass, location: Location) {
        use StorageClass::{Auto, Extern, Register, Static};
        match (specifiers.storage.replace(class), class) {
            (None, _) => {}
            (Some(Auto), other @ (Extern | Register | Static)) | (Some(other @ (Extern | Register | Static)), Auto)
                if self.is_at_least(Standard::C23) =>
            {
                (specifiers.storage, specifiers.typing) = (Some(other), Typing::Inferred);
            }
            _ => self.error(location, "multiple storage classes in declaration specifiers"),
        }
    }

    /// Gives specifiers their type, once all have been read.
    pub fn finish_specifiers(
        &mut self,
        specifiers: &mut Specifiers,
        words: TypeWords,
        qualifiers: Qualifiers,
        location: Location,
    ) {
        use StorageClass::{Auto, Extern, Static, Typedef};
        if specifiers.is_thread_local && !matches!(specifiers.storage, None | Some(Static | Extern)) {
            self.error(location, "'_Thread_local' used with 'auto', 'register' or 'typedef'");
        }
        if specifiers.is_constexpr
            && (specifiers.is_thread_local || matches!(specifiers.storage, Some(Extern | Typedef)))
        {
            self.error(location, "'constexpr' used with 'extern', 'typedef' or 'thread_local'");
        }
        if words.is_empty() {
            if specifiers.storage == Some(Auto) && self.is_at_least(Standard::C23) {
                (specifiers.storage, specifiers.typing) = (None, Typing::Inferred);
            }
            specifiers.ty = Type::INT.with(qualifiers);
            return;
        }
        let resolved = if specifiers.typing == Typing::Inferred { None } else { words.resolve(&mut self.unit.types) };
        let ty = resolved.unwrap_or_else(|| {
            self.error(location, "invalid combination of type specifiers");
            Type::ERROR
        });
        if words.longs == 2 {
            self.check_long_long(location);
        }
        if words.base == Some(Base::Int128) {
            self.pedantic(location, "ISO C does not support '__int128' types");
            if !self.target.is_64_bit() {
                self.error(location, "'__int128' is not supported on this target");
            }
        }
        if words.is_complex && !matches!(words.base, Some(Base::Real(_))) {
            self.pedantic(location, "ISO C does not support plain 'complex' or complex integer types");
        }
        specifiers.typing = Typing::Given;
        specifiers.says_signed = words.is_signed == Some(true) || self.signed_typedefs.contains(&ty.unqualified());
        specifiers.ty = self.qualified(ty, qualifiers, location);
    }

    pub(in crate::check) fn check_long_long(&self, location: Location) {
        if !self.is_at_least(Standard::C99) && self.extension_depth == 0 {
            self.violation(Warning::LongLong, location, "ISO C90 does not support 'long long'");
        }
    }

    #[inline]
    pub fn qualified(&self, ty: Type, qualifiers: Qualifiers, location: Location) -> Type {
        let types = self.types();
        let points_to_object =
            || types.pointee(types.innermost_element(ty)).is_some_and(|target| !types.is_function(target));
        if qualifiers.is_empty() || types.is_error(ty) {
        } else if qualifiers.has(Qualifiers::ATOMIC) && (types.is_array(ty) || types.is_function(ty)) {
            self.error(location, "'_Atomic'-qualified array or function type");
        } else if qualifiers.has(Qualifiers::RESTRICT) && !points_to_object() {
            self.error(location, "invalid use of 'restrict'");
        } else if types.is_function(ty) {
            self.pedantic(location, "ISO C forbids qualified function types");
        } else {
            return ty.with(qualifiers);
        }
        ty
    }

    /// `_Atomic (ty)`.
    pub fn atomic_type(&self, ty: Type, location: Location) -> Type {
        if !ty.qualifiers().is_empty() {
            self.error(location, "'_Atomic' applied to a qualified type");
        }
        self.qualified(ty, Qualifiers::ATOMIC, location)
    }

    pub fn bit_int_base(&mut self, width: ExpressionId, location: Location) -> Base {
        let limit = i128::from(u16::MAX);
        match self.integer_value(width, "'_BitInt' argument") {
            Some(width) if (1..=limit).contains(&width) => return Base::BitInt(width as u16),
            Some(width) => self.error(
                location,
                format!("'_BitInt' argument '{width}' is not from 1 to 'BITINT_MAXWIDTH', which is {limit}"),
            ),
            None => {}
        }
        Base::Int
    }

    pub(super) fn check_function_specifiers(&self, specifiers: &Specifiers, kind: &str, declarator: &Declarator) {
        for (is_present, word) in [(specifiers.is_inline, "inline"), (specifiers.is_noreturn, "_Noreturn")] {
            if is_present {
                self.violation(
                    Warning::Unnamed,
                    declarator.location,
                    format!("{kind} '{}' declared '{word}'", declarator.name),
                );
            }
        }
    }

    /// The alignment that `_Alignas` gives something of a type, which may not be less than the type's.
    pub(super) fn specified_alignment(
        &self,
        specifiers: &Specifiers,
        ty: Type,
        declarator: &Declarator,
    ) -> Option<u32> {
        let alignment = specifiers.alignment?;
        if alignment < self.types().alignment(ty) {
            self.error(
                declarator.location,
                format!("'_Alignas' specifiers cannot reduce alignment of '{}'", declarator.name),
            );
        }
        Some(alignment)
    }
}
