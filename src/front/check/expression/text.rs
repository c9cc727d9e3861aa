//! Character constants and string literals (6.4.4.4, 6.4.5). The source and execution character sets are UTF-8.

use rcc_base::{Location, Name, Standard, Warning};
use rcc_machine::System;
use rcc_preprocess::Token;

use crate::check::Checker;
use crate::check::lint::Origin;
use crate::{ArrayLength, ExpressionId, ExpressionKind, StringLiteral, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

/// The encoding of a literal, and what is between its quotes, with whether that is raw.
fn split(text: &[u8]) -> (Encoding, &[u8], bool) {
    let (encoding, rest) = match text {
        [b'u', b'8', rest @ ..] => (Encoding::Utf8, rest),
        [b'u', rest @ ..] => (Encoding::Utf16, rest),
        [b'U', rest @ ..] => (Encoding::Utf32, rest),
        [b'L', rest @ ..] => (Encoding::Wide, rest),
        _ => (Encoding::Plain, text),
    };
    let fence = if rest.first() == Some(&b'R') { rest.iter().position(|&byte| byte == b'(') } else { None };
    let body = match fence {
        Some(open) => rest.get(open + 1..rest.len().saturating_sub(open)),
        None => rest.get(1..rest.len().saturating_sub(1)),
    };
    (encoding, body.unwrap_or_default(), fence.is_some())
}

/// Little-endian code units of one size.
struct Units {
    size: usize,
    bytes: Vec<u8>,
}

impl Units {
    fn push(&mut self, unit: u32) {
        self.bytes.extend_from_slice(&unit.to_le_bytes()[..self.size]);
    }

    fn push_character(&mut self, character: char) {
        match self.size {
            1 => self.bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            2 => character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.push(unit.into())),
            _ => self.push(character.into()),
        }
    }

    fn push_source(&mut self, text: &[u8]) {
        if self.size == 1 {
            return self.bytes.extend_from_slice(text);
        }
        for chunk in text.utf8_chunks() {
            chunk.valid().chars().for_each(|character| self.push_character(character));
            chunk.invalid().iter().for_each(|&byte| self.push(byte.into()));
        }
    }
}

/// Reads up to `limit` digits. Yields their value, which is over `u32::MAX` if it overflowed, and their count.
fn digits(text: &[u8], radix: u32, limit: usize) -> (u64, usize) {
    let values = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
    values.fold((0, 0), |(value, count), digit| {
        let next = (value & 0xffff_ffff) * u64::from(radix) + u64::from(digit);
        (next | value & !0xffff_ffff, count + 1)
    })
}

impl Checker<'_> {
    /// `uint32_t`, which newlib and picolibc make `long` where they can.
    pub(in crate::check) fn uint32_type(&self) -> Type {
        let is_long = self.target.system == System::BareMetal && !self.target.is_64_bit();
        if is_long { Type::UNSIGNED_LONG } else { Type::UNSIGNED_INT }
    }

    fn element_type(&self, encoding: Encoding) -> Type {
        match encoding {
            Encoding::Utf8 if self.is_at_least(Standard::C23) => Type::UNSIGNED_CHAR,
            Encoding::Plain | Encoding::Utf8 => Type::CHAR,
            Encoding::Utf16 => Type::UNSIGNED_SHORT,
            Encoding::Utf32 => self.uint32_type(),
            Encoding::Wide => self.types().wide_character_type,
        }
    }

    fn decode(&self, tokens: &[Token], element: Type) -> Units {
        let mut units = Units { size: self.types().size(element) as usize, bytes: Vec::with_capacity(64) };
        for token in tokens {
            let (_, mut text, is_raw) = split(token.text.as_bytes());
            while let Some(backslash) = text.iter().position(|&byte| byte == b'\\')
                && !is_raw
            {
                units.push_source(&text[..backslash]);
                text = &text[backslash + 1..];
                text = &text[self.escape(text, &mut units, token.location)..];
            }
            units.push_source(text);
        }
        units
    }

    /// Decodes what follows a backslash, and yields its length.
    fn escape(&self, text: &[u8], units: &mut Units, location: Location) -> usize {
        let Some(&first) = text.first() else { return 0 };
        let (value, length) = match first {
            b'0'..=b'7' => digits(text, 8, 3),
            b'x' => {
                let (value, count) = digits(&text[1..], 16, usize::MAX);
                if count == 0 {
                    self.error(location, "\\x used with no following hex digits");
                }
                (value, count + 1)
            }
            b'u' | b'U' => return self.universal_character(text, units, location),
            b'e' | b'E' => {
                self.pedantic(location, format!("non-ISO-standard escape sequence, '\\{}'", char::from(first)));
                (27, 1)
            }
            b'\\' | b'\'' | b'"' | b'?' | b'(' | b'{' | b'[' | b'%' => (first.into(), 1),
            _ => match b"abtnvfr".iter().position(|&letter| letter == first) {
                Some(index) => (7 + index as u64, 1),
                None => {
                    let message = format!("unknown escape sequence: '\\{}'", first.escape_ascii());
                    self.violation(Warning::Unnamed, location, message);
                    return 0;
                }
            },
        };
        if value >> (8 * units.size) != 0 {
            let kind = if first == b'x' { "hex" } else { "octal" };
            self.violation(Warning::Unnamed, location, format!("{kind} escape sequence out of range"));
        }
        units.push(value as u32);
        length
    }

    fn universal_character(&self, text: &[u8], units: &mut Units, location: Location) -> usize {
        let wanted = if text[0] == b'u' { 4 } else { 8 };
        let (value, count) = digits(&text[1..], 16, wanted);
        let spelling = text[..=count].escape_ascii();
        let is_allowed = |character: &char| {
            *character >= '\u{a0}' || matches!(character, '$' | '@' | '`') || self.is_at_least(Standard::C23)
        };
        match char::from_u32(value as u32).filter(is_allowed) {
            _ if count < wanted => self.error(location, format!("incomplete universal character name \\{spelling}")),
            Some(character) => units.push_character(character),
            None => self.error(location, format!("\\{spelling} is not a valid universal character")),
        }
        count + 1
    }

    pub fn character(&mut self, token: Token) -> ExpressionId {
        let location = token.location;
        let (encoding, body, _) = split(token.text.as_bytes());
        let element = if encoding == Encoding::Utf8 { Type::UNSIGNED_CHAR } else { self.element_type(encoding) };
        let Units { size, bytes } = self.decode(&[token], element);
        let count = bytes.len() / size;
        match (count, encoding) {
            _ if body.is_empty() => return self.reject(location, "empty character constant"),
            (0, _) => return self.error_expression(location),
            (1, _) => {}
            (2..=4, Encoding::Plain) => self.warn(Warning::Multichar, location, "multi-character character constant"),
            (_, Encoding::Utf8) => return self.reject(location, "character constant too long for its type"),
            _ => self.warn(Warning::Unnamed, location, "character constant too long for its type"),
        }
        let append = |value: u128, &byte: &u8| value << 8 | u128::from(byte);
        let (bits, read_as) = match encoding {
            Encoding::Plain if count > 1 => (bytes.iter().fold(0, append), Type::INT),
            _ => (bytes.iter().rev().take(size).fold(0, append), element),
        };
        let bits = self.types().integer_format(read_as).map_or(bits, |format| format.wrap(bits));
        let constant = self.constant(bits, if encoding == Encoding::Plain { Type::INT } else { element }, location);
        if bits == 0 { self.note_origin(constant, Origin::Character) } else { constant }
    }

    /// Joins adjacent string literals, of which there is at least one.
    pub fn string(&mut self, tokens: &[Token]) -> ExpressionId {
        let mut encoding = Encoding::Plain;
        for token in tokens {
            match split(token.text.as_bytes()).0 {
                Encoding::Plain => {}
                next if encoding == Encoding::Plain || encoding == next => encoding = next,
                _ => self.error(token.location, "unsupported non-standard concatenation of string literals"),
            }
        }
        let element = self.element_type(encoding);
        let units = self.decode(tokens, element);
        let (length, limit) =
            (units.bytes.len() / units.size, if self.is_at_least(Standard::C99) { 4095 } else { 509 });
        if length > limit && self.extension_depth == 0 {
            let message = format!(
                "string length '{length}' is greater than the length '{limit}' that ISO C compilers must support"
            );
            self.violation(Warning::OverlengthStrings, tokens[0].location, message);
        }
        self.string_of(&units.bytes, element, tokens[0].location)
    }

    /// The bytes of string literals that are text for the compiler or assembler, and no object.
    pub fn string_text(&mut self, tokens: &[Token]) -> Name {
        let is_wide = |token: &&Token| !matches!(split(token.text.as_bytes()).0, Encoding::Plain | Encoding::Utf8);
        if let Some(wide) = tokens.iter().find(is_wide) {
            self.error(wide.location, "a wide string is invalid in this context");
        }
        self.message_text(tokens)
    }

    /// The same, of literals with any prefix.
    pub fn message_text(&self, tokens: &[Token]) -> Name {
        Name::from_bytes(&self.decode(tokens, Type::CHAR).bytes)
    }

    pub(in crate::check) fn narrow_string(&mut self, text: &[u8], location: Location) -> ExpressionId {
        self.string_of(text, Type::CHAR, location)
    }

    fn string_of(&mut self, text: &[u8], element: Type, location: Location) -> ExpressionId {
        let size = self.types().size(element) as usize;
        let bytes = self.unit.list(text.iter().chain(&[0; 4][..size]).copied());
        let string = self.unit.strings.push(StringLiteral { bytes, element_size: size as u8 });
        let ty = self.unit.types.array_of(element, ArrayLength::Fixed((bytes.len() / size) as u64));
        self.node(ExpressionKind::String(string), ty, location)
    }

    /// The bytes, up to the terminator, of the narrow string literal that an expression is or points to.
    pub(in crate::check) fn literal_text(&self, expression: ExpressionId) -> Option<&[u8]> {
        match self.kind_of(expression) {
            ExpressionKind::AddressOf(inner) => self.literal_text(inner),
            ExpressionKind::String(string) if self.unit[string].element_size == 1 => {
                self.unit[self.unit[string].bytes].split(|&byte| byte == 0).next()
            }
            _ => None,
        }
    }
}
