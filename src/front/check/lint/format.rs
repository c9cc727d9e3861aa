//! Checks the arguments of `printf` and `scanf` functions against a literal format.

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::check::attribute::Format;
use crate::{Builtin, ExpressionId, ExpressionKind, FunctionId, Type, TypeKind};

/// A conversion specification.
#[derive(Default)]
struct Conversion<'a> {
    /// How many `*` take a width or precision from the arguments.
    stars: usize,
    is_suppressed: bool,
    /// `scanf`'s `m`.
    allocates: bool,
    length: &'a [u8],
    letter: u8,
}

/// Reads what follows a `%`, and moves past it. Yields nothing at the end of the text.
fn read_conversion<'a>(text: &mut &'a [u8], is_scanf: bool) -> Option<Conversion<'a>> {
    let mut take =
        |set: &[u8]| text.split_off(..text.iter().take_while(|byte| set.contains(byte)).count()).unwrap_or_default();
    let prefix = take(if is_scanf { b"*'I0123456789m" } else { b"-+ #'I0123456789.*" });
    let (stars, length) = (prefix.iter().filter(|&&byte| byte == b'*').count(), take(b"hlLqjzZt"));
    let letter = *text.split_off_first()?;
    if is_scanf && letter == b'[' {
        let start = 1 + usize::from(text.first() == Some(&b'^'));
        *text = &text[start + text.get(start..)?.iter().position(|&byte| byte == b']')? + 1..];
    }
    Some(match is_scanf {
        true => Conversion {
            is_suppressed: stars > 0,
            allocates: prefix.contains(&b'm'),
            length,
            letter,
            ..Conversion::default()
        },
        false => Conversion { stars, length, letter, ..Conversion::default() },
    })
}

impl Checker<'_> {
    pub(in crate::check) fn lint_format(&mut self, function: FunctionId, arguments: &[ExpressionId]) {
        let Some(Format { is_scanf, string, first_argument }) = self.functions[function].format else { return };
        let Some(&format) = arguments.get(usize::from(string) - 1) else { return };
        let (location, first) = (self.location_of(format), usize::from(first_argument).wrapping_sub(1));
        let is_forwarded = |&last: &ExpressionId| {
            matches!(self.kind_of(last), ExpressionKind::Builtin { builtin: Builtin::VaArgPack, .. })
        };
        if first > arguments.len()
            || arguments.last().is_some_and(is_forwarded)
            || !self.wants(Warning::Format, location)
        {
            return;
        }
        let Some(text) = self.literal_text(format).filter(|text| !text.contains(&b'$')).map(<[u8]>::to_vec) else {
            return;
        };
        let (mut rest, mut next) = (&text[..], first);
        while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
            let whole = &rest[start..];
            rest = &whole[1..];
            let Some(conversion) = read_conversion(&mut rest, is_scanf) else {
                return self.warn(
                    Warning::Format,
                    location,
                    "incomplete conversion specification at the end of format",
                );
            };
            let spelling = String::from_utf8_lossy(&whole[..whole.len() - rest.len()]);
            let Some(wanted) = self.format_argument_type(&conversion, is_scanf, location) else { return };
            let takes_value = wanted != Type::VOID && !conversion.is_suppressed;
            for wanted in std::iter::repeat_n(Type::INT, conversion.stars).chain(takes_value.then_some(wanted)) {
                self.check_format_argument(&spelling, wanted, arguments.get(next).copied(), next + 1, location);
                next += 1;
            }
        }
        if next < arguments.len() {
            self.warn(Warning::FormatExtraArgs, location, "too many arguments for format");
        }
    }

    /// The type that a conversion takes, which is `void` if it takes nothing. Yields nothing if it is not understood.
    fn format_argument_type(&mut self, conversion: &Conversion, is_scanf: bool, location: Location) -> Option<Type> {
        let types = self.types();
        let integer = |is_signed| {
            let rank_of = |ty| {
                if let TypeKind::Integer { rank, .. } = types.kind(ty) {
                    Some(Type::integer(rank, is_signed))
                } else {
                    None
                }
            };
            rank_of(match conversion.length {
                b"hh" => Type::SIGNED_CHAR,
                b"h" => Type::SHORT,
                b"" => Type::INT,
                b"l" => Type::LONG,
                b"ll" | b"L" | b"q" => Type::LONG_LONG,
                b"j" => types.integer_of_size(8, true)?,
                b"z" | b"Z" | b"t" => types.size_type,
                _ => return None,
            })
        };
        let character = if conversion.length == b"l" { types.wide_character_type } else { Type::CHAR };
        let (value, mut indirections) = match (conversion.letter, conversion.length) {
            (b'%' | b'm', b"") => return Some(Type::VOID),
            (b'd' | b'i', _) => (integer(true)?, 0),
            (b'b' | b'B' | b'o' | b'u' | b'x' | b'X', _) => (integer(false)?, 0),
            (b'n', _) => (integer(true)?, usize::from(!is_scanf)),
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', length) => match length {
                b"" if is_scanf => (Type::FLOAT, 0),
                b"" | b"l" => (Type::DOUBLE, 0),
                _ => (Type::LONG_DOUBLE, 0),
            },
            (b'c' | b'[', _) => (character, 0),
            (b's', _) => (character, usize::from(!is_scanf)),
            (b'p', _) => (Type::VOID, 1),
            (b'C' | b'S' | b'H' | b'D' | b'%' | b'm', _) => return None,
            (letter, _) => {
                self.warn(
                    Warning::Format,
                    location,
                    format!("unknown conversion type character '{}' in format", letter.escape_ascii()),
                );
                return None;
            }
        };
        indirections += usize::from(is_scanf) + usize::from(conversion.allocates);
        let value = if indirections == 0 { types.promoted(value) } else { value };
        Some((0..indirections).fold(value, |ty, _| self.unit.types.pointer_to(ty)))
    }

    fn suits_format(&self, wanted: Type, given: Type) -> bool {
        let types = self.types();
        match (types.pointee(wanted), types.pointee(given)) {
            (Some(wanted), Some(given)) => types.is_void(wanted) || self.suits_format(wanted, given),
            _ => {
                types.are_compatible_unqualified(wanted, given)
                    || types.differ_only_in_sign(wanted, given)
                    || types.is_real(wanted) && types.mode(wanted) == types.mode(given)
                    || matches!(types.kind(given), TypeKind::BitInt { .. } | TypeKind::NullPointer)
            }
        }
    }

    fn check_format_argument(
        &self,
        spelling: &str,
        wanted: Type,
        argument: Option<ExpressionId>,
        position: usize,
        location: Location,
    ) {
        let message = match argument.map(|argument| self.type_of(argument)) {
            None => format!("format '{spelling}' expects a matching {} argument", self.quoted(wanted)),
            Some(given) if self.suits_format(wanted, given) => return,
            Some(given) => {
                let (wanted, given) = (self.quoted(wanted), self.quoted(given));
                format!(
                    "format '{spelling}' expects argument of type {wanted}, but argument {position} has type {given}"
                )
            }
        };
        self.warn(Warning::Format, location, message);
    }
}
