//! The types that the conversions of a format take.

use rcc_base::{Location, Warning};

use super::format_rules::Takes;
use crate::check::Checker;
use crate::{Conversion, FormatKind, Type, TypeKind};

impl Checker<'_> {
    /// The type that a conversion takes, which is `void` for nothing, if its length modifier suits it.
    pub(super) fn format_argument_type(
        &mut self,
        kind: FormatKind,
        conversion: &Conversion,
        takes: Takes,
    ) -> Option<Type> {
        let (types, is_scanf) = (self.types(), kind == FormatKind::Scanf);
        let integer = |is_signed| {
            let ty = match conversion.length {
                b"hh" | b"w8" | b"wf8" => Type::SIGNED_CHAR,
                b"h" | b"w16" => Type::SHORT,
                b"" => Type::INT,
                b"w32" => self.uint32_type(),
                b"l" => Type::LONG,
                b"L" if takes == Takes::Count => return None,
                b"ll" | b"L" | b"q" => Type::LONG_LONG,
                b"j" | b"w64" | b"wf64" => types.integer_of_size(8, true)?,
                b"z" | b"Z" | b"t" | b"wf16" | b"wf32" => types.size_type,
                _ => return None,
            };
            if let TypeKind::Integer { rank, .. } = types.kind(ty) {
                Some(Type::integer(rank, is_signed))
            } else {
                None
            }
        };
        let (value, mut indirections) = match (takes, conversion.length) {
            (Takes::Nothing, b"") => return Some(Type::VOID),
            (Takes::Signed, _) => (integer(true)?, 0),
            (Takes::Unsigned, _) => (integer(false)?, 0),
            (Takes::Count, _) => (integer(true)?, usize::from(!is_scanf)),
            (Takes::Real, b"") if is_scanf => (Type::FLOAT, 0),
            (Takes::Real, b"" | b"l") => (Type::DOUBLE, 0),
            (Takes::Real, b"L") => (Type::LONG_DOUBLE, 0),
            (Takes::Character, b"") => (Type::INT, 0),
            (Takes::Character, b"l") | (Takes::WideCharacter, b"") => (Type::UNSIGNED_INT, 0),
            (Takes::Text, b"") => (Type::CHAR, usize::from(!is_scanf)),
            (Takes::Text, b"l") | (Takes::WideText, b"") => (types.wide_character_type, usize::from(!is_scanf)),
            (Takes::Pointer, b"") => (Type::VOID, 1),
            _ => return None,
        };
        indirections += usize::from(is_scanf) + usize::from(conversion.has(b'm') || conversion.has(b'a'));
        let value = if indirections == 0 { types.promoted(value) } else { value };
        Some((0..indirections).fold(value, |ty, _| self.unit.types.pointer_to(ty)))
    }

    /// `depth` counts the pointers that lead here.
    pub(super) fn suits_format(&self, wanted: Type, given: Type, depth: u32, location: Location) -> bool {
        let types = self.types();
        let is_pedantic = || self.wants(Warning::Pedantic, location);
        let minds_sign = || depth > 0 && (self.is_on(Warning::FormatSignedness) || is_pedantic());
        match (types.pointee(wanted), types.pointee(given)) {
            (Some(wanted), Some(given)) => self.suits_format(wanted, given, depth + 1, location),
            _ if types.is_void(wanted) => {
                types.is_void(given) || depth == 1 && types.is_character(given) || !is_pedantic()
            }
            _ if types.canonical(wanted) == Type::CHAR => {
                types.is_character(given) && (depth < 2 || !is_pedantic() || types.canonical(given) == Type::CHAR)
            }
            _ => {
                types.are_compatible_unqualified(wanted, given)
                    || types.differ_only_in_sign(wanted, given) && !minds_sign()
                    || types.is_real(wanted) && types.mode(wanted) == types.mode(given)
                    || matches!(types.kind(given), TypeKind::BitInt { .. } | TypeKind::NullPointer)
            }
        }
    }
}
