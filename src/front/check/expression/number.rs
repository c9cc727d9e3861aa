//! Integer and floating constants (6.4.4.1, 6.4.4.2).

use rcc_base::{Location, Name, Standard, Warning};
use rcc_machine::Mode;
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, Round};

use crate::check::Checker;
use crate::constant::fold;
use crate::{ExpressionId, ExpressionKind, IntegerFormat, Rank, RealKind, Type, TypeKind};

/// A number, split where its digits end.
struct Spelling<'a> {
    radix: u32,
    /// With any prefix, point and exponent.
    body: &'a str,
    suffix: &'a str,
    is_real: bool,
}

fn split(text: &str) -> Result<Spelling<'_>, &'static str> {
    let bytes = text.as_bytes();
    let (radix, start) = match bytes {
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        _ => (10, 0),
    };
    let is_mantissa = |byte: &&u8| char::from(**byte).is_digit(u32::max(radix, 10)) || **byte == b'.';
    let mut end = start + bytes[start..].iter().take_while(is_mantissa).count();
    let points = bytes[..end].iter().filter(|&&byte| byte == b'.').count();
    let has_exponent = bytes.get(end).map(u8::to_ascii_lowercase) == Some(if radix == 16 { b'p' } else { b'e' });
    match (points, has_exponent) {
        (2.., _) => return Err("too many decimal points in number"),
        (1, _) | (_, true) if radix == 2 => return Err("invalid prefix \"0b\" for floating constant"),
        (1, _) if end == start + 1 => return Err("no digits in hexadecimal floating constant"),
        (1, false) if radix == 16 => return Err("hexadecimal floating constants require an exponent"),
        _ => {}
    }
    if has_exponent {
        end += 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        match bytes[end..].iter().take_while(|byte| byte.is_ascii_digit()).count() {
            0 => return Err("exponent has no digits"),
            digits => end += digits,
        }
    }
    let is_real = points > 0 || has_exponent;
    let radix = if radix == 10 && !is_real && bytes[0] == b'0' { 8 } else { radix };
    Ok(Spelling { radix, body: &text[..end], suffix: &text[end..], is_real })
}

/// Reads the usual constant quickly: decimal or hexadecimal, with the type that its suffix names, on every target.
fn small_integer(text: &[u8]) -> Option<(u32, Type)> {
    let (digits, ty) = match text {
        [digits @ .., b'u' | b'U', b'l' | b'L'] => (digits, Type::UNSIGNED_LONG),
        [digits @ .., b'u' | b'U'] => (digits, Type::UNSIGNED_INT),
        [digits @ .., b'l' | b'L'] => (digits, Type::LONG),
        digits => (digits, Type::INT),
    };
    let (digits, radix) = match digits {
        [b'0', b'x' | b'X', digits @ ..] if !digits.is_empty() => (digits, 16),
        [b'0', _, ..] => return None,
        digits => (digits, 10),
    };
    let append = |value: u32, &digit: &u8| value.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?);
    let value = digits.iter().try_fold(0, append)?;
    (value <= i32::MAX as u32 || matches!(ty, Type::UNSIGNED_INT | Type::UNSIGNED_LONG)).then_some((value, ty))
}

/// 6.4.4.1: a separator stands between two digits.
fn has_stray_separator(text: &[u8]) -> bool {
    let is_hexadecimal = matches!(text, [b'0', b'x' | b'X', ..]);
    let exponent = text.iter().position(|byte| byte.eq_ignore_ascii_case(&b'p')).unwrap_or(text.len());
    let is_digit = |index: usize| {
        let radix = if is_hexadecimal && index < exponent { 16 } else { 10 };
        text.get(index).is_some_and(|&byte| char::from(byte).is_digit(radix))
    };
    (1..text.len()).any(|index| text[index] == b'\'' && !(is_digit(index - 1) && is_digit(index + 1)))
}

/// Takes the `i` or `j` of an imaginary constant out of a suffix.
fn without_imaginary(suffix: &str) -> (String, bool) {
    let rest = suffix.replacen(['i', 'I', 'j', 'J'], "", 1);
    let is_imaginary = rest.len() < suffix.len();
    (rest, is_imaginary)
}

fn real_kind(suffix: &str) -> Option<RealKind> {
    match suffix {
        "" | "d" | "D" => Some(RealKind::Double),
        "l" | "L" => Some(RealKind::LongDouble),
        _ => RealKind::of_width_suffix(suffix.strip_prefix(['f', 'F'])?),
    }
}

impl RealKind {
    /// The type that `f` followed by `width` stands for, in a constant or the name of a function.
    pub(crate) fn of_width_suffix(width: &str) -> Option<RealKind> {
        Some(match width {
            "" => RealKind::Float,
            "16" => RealKind::Float16,
            "32" => RealKind::Float32,
            "64" => RealKind::Float64,
            "128" => RealKind::Float128,
            "32x" => RealKind::Float32x,
            "64x" => RealKind::Float64x,
            _ => return None,
        })
    }
}

/// The nearest value, and whether it is infinite.
fn real_bits(spelling: &Spelling, mode: Mode) -> Option<(u128, bool)> {
    fn nearest<F: Float>(text: &str) -> Option<(u128, bool)> {
        let value = F::from_str_r(text, Round::NearestTiesToEven).ok()?.value;
        Some((value.to_bits(), value.is_infinite()))
    }
    let text = spelling.body;
    match (mode, spelling.radix) {
        (Mode::SF, 10) => text.parse::<f32>().ok().map(|value| (value.to_bits().into(), value.is_infinite())),
        (Mode::DF, 10) => text.parse::<f64>().ok().map(|value| (value.to_bits().into(), value.is_infinite())),
        (Mode::HF, _) => nearest::<Half>(text),
        (Mode::SF, _) => nearest::<Single>(text),
        (Mode::DF, _) => nearest::<Double>(text),
        _ => nearest::<Quad>(text),
    }
}

impl Checker<'_> {
    pub fn number(&mut self, text: Name, location: Location) -> ExpressionId {
        let bytes = text.as_bytes();
        match small_integer(bytes) {
            Some((value, ty)) => self.constant(value.into(), ty, location),
            None => self.any_number(text, location),
        }
    }

    fn any_number(&mut self, text: Name, location: Location) -> ExpressionId {
        let bytes = text.as_bytes();
        if has_stray_separator(bytes) {
            return self.reject(location, "digit separator outside digit sequence");
        }
        let separated = bytes.contains(&b'\'').then(|| text.as_str().replace('\'', ""));
        let spelling = match split(separated.as_deref().unwrap_or(text.as_str())) {
            Ok(spelling) => spelling,
            Err(message) => return self.reject(location, message),
        };
        let (suffix, is_imaginary) = without_imaginary(spelling.suffix);
        let result = if spelling.is_real {
            self.real_number(&spelling, &suffix, location)
        } else {
            self.integer_number(&spelling, &suffix, location)
        };
        let Some(value) = result else {
            let kind = if spelling.is_real { "floating" } else { "integer" };
            return self.reject(location, format!("invalid suffix \"{}\" on {kind} constant", spelling.suffix));
        };
        if !is_imaginary || self.is_error(value) {
            return value;
        }
        self.pedantic(location, "imaginary constants are a GCC extension");
        let real = self.constant(0, self.type_of(value), location);
        let ty = self.unit.types.intern(TypeKind::Complex(self.type_of(value)));
        self.node(ExpressionKind::MakeComplex { real, imaginary: value }, ty, location)
    }

    /// Yields nothing if the suffix is invalid; so too `integer_number`.
    fn real_number(&mut self, spelling: &Spelling, suffix: &str, location: Location) -> Option<ExpressionId> {
        if matches!(suffix, "df" | "dd" | "dl" | "DF" | "DD" | "DL") {
            return Some(self.reject(location, "decimal floating-point not supported for this target"));
        }
        let kind = if suffix.is_empty() && self.dialect.float_constants { RealKind::Float } else { real_kind(suffix)? };
        if spelling.radix == 16 {
            self.since(Standard::C99, location, "hexadecimal floating constants");
        }
        if suffix.is_empty() {
            self.warn(Warning::UnsuffixedFloatConstants, location, "unsuffixed floating constant");
        }
        if suffix.len() > 1 || suffix.eq_ignore_ascii_case("d") {
            self.pedantic(location, "non-standard suffix on floating constant");
        }
        let ty = self.unit.types.intern(TypeKind::Real(kind));
        let (bits, is_infinite) = real_bits(spelling, kind.mode())?;
        let mantissa = spelling.body.split(if spelling.radix == 16 { ['p', 'P'] } else { ['e', 'E'] }).next()?;
        if is_infinite {
            self.warn(Warning::Overflow, location, format!("floating constant exceeds range of {}", self.quoted(ty)));
        } else if bits == 0 && mantissa.chars().any(|digit| digit.to_digit(16).is_some_and(|value| value != 0)) {
            self.warn(Warning::Overflow, location, "floating constant truncated to zero");
        }
        Some(self.constant(bits, ty, location))
    }

    fn integer_number(&mut self, spelling: &Spelling, suffix: &str, location: Location) -> Option<ExpressionId> {
        let radix = spelling.radix;
        let signless = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U']));
        let least_rank = match signless.unwrap_or(suffix) {
            "" => Some(Rank::Int),
            "l" | "L" => Some(Rank::Long),
            "ll" | "LL" => Some(Rank::LongLong),
            "wb" | "WB" => None,
            _ => return None,
        };
        if radix == 2 {
            self.since(Standard::C23, location, "binary constants");
        }
        let (mut value, mut overflowed) = (0u128, false);
        for character in spelling.body[if matches!(radix, 2 | 16) { 2 } else { 0 }..].chars() {
            let Some(digit) = character.to_digit(radix) else {
                let kind = if radix == 2 { "binary" } else { "octal" };
                return Some(self.reject(location, format!("invalid digit \"{character}\" in {kind} constant")));
            };
            let (scaled, first_carry) = value.overflowing_mul(radix.into());
            let (sum, second_carry) = scaled.overflowing_add(digit.into());
            (value, overflowed) = (sum, overflowed || first_carry || second_carry);
        }
        let Some(least_rank) = least_rank else {
            let digits = &spelling.body[if matches!(radix, 2 | 16) { 2 } else { 0 }..];
            return Some(self.bit_precise_number(digits, radix, signless.is_none(), location));
        };
        if overflowed || value > u64::MAX.into() {
            self.violation(Warning::Unnamed, location, "integer constant is too large for its type");
            value = u128::from(value as u64);
        }
        let ty = self.integer_constant_type(value, least_rank, radix == 10, signless.is_some(), location);
        if matches!(ty, Type::LONG_LONG | Type::UNSIGNED_LONG_LONG) {
            self.check_long_long(location);
        }
        Some(self.constant(value, ty, location))
    }

    fn integer_constant_type(
        &self,
        value: u128,
        least: Rank,
        is_decimal: bool,
        is_unsigned: bool,
        location: Location,
    ) -> Type {
        let holds = |ty: Type| {
            let unsigned = IntegerFormat { width: 128, is_signed: false };
            self.types().integer_format(ty).is_some_and(|format| fold::fits(value, unsigned, format))
        };
        for rank in [Rank::Int, Rank::Long, Rank::LongLong].into_iter().filter(|&rank| rank >= least) {
            let is_c90_exception = rank == Rank::Long && !self.is_at_least(Standard::C99);
            if !is_unsigned && holds(Type::integer(rank, true)) {
                return Type::integer(rank, true);
            }
            if (is_unsigned || !is_decimal || is_c90_exception) && holds(Type::integer(rank, false)) {
                return Type::integer(rank, false);
            }
        }
        self.violation(Warning::Unnamed, location, "integer constant is so large that it is unsigned");
        if self.target.is_64_bit() && self.is_at_least(Standard::C99) { Type::INT128 } else { Type::UNSIGNED_LONG_LONG }
    }
}
