//! Escape sequences, and finding a byte of a string literal in the source.

use crate::{Location, Name, SourceMap};

/// What an escape sequence stands for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Escape {
    /// One element of the literal, whatever its width. A value past 32 bits is cut to them.
    Unit(u32),
    /// A universal character name, which is encoded as the literal's type asks.
    CodePoint(u32),
}

/// Reads the escape sequence whose backslash starts `text`, and returns it with its length.
pub fn read_escape(text: &[u8]) -> (Escape, usize) {
    let number = |start: usize, radix: u32, most: usize| {
        let digits = text[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u32, start), |(value, end), digit| (value.wrapping_mul(radix).wrapping_add(digit), end + 1))
    };
    let unit = |(value, length)| (Escape::Unit(value), length);
    let code_point = |(value, length)| (Escape::CodePoint(value), length);
    match text.get(1) {
        None => unit((b'\\'.into(), 1)),
        Some(b'0'..=b'7') => unit(number(1, 8, 3)),
        Some(b'x') => unit(number(2, 16, usize::MAX)),
        Some(b'u') => code_point(number(2, 16, 4)),
        Some(b'U') => code_point(number(2, 16, 8)),
        Some(&letter) => {
            let control = b"abefnrtvE".iter().position(|&known| known == letter);
            unit((control.map_or(letter, |index| b"\x07\x08\x1b\x0c\n\r\t\x0b\x1b"[index]).into(), 2))
        }
    }
}

/// The length of the line splice that starts `text`: a backslash, any blanks and a newline.
#[inline]
pub fn splice_length(text: &[u8]) -> Option<usize> {
    let rest = text.strip_prefix(b"\\")?;
    let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\x0b' | b'\x0c')).count();
    (rest.get(blanks) == Some(&b'\n')).then_some(blanks + 2)
}

impl SourceMap {
    /// Records the place and spelling of each literal of one string, since macros may have brought them together.
    pub fn add_joined_string(&mut self, literals: Vec<(Location, Name)>) {
        let Some(&(first, _)) = literals.first() else { return };
        // One argument of a macro may start several strings, and then nothing tells them apart.
        self.joined_strings.entry(first).and_modify(Vec::clear).or_insert(literals);
    }

    /// Where byte `index` of a narrow string is written, given the location of its first literal.
    pub fn location_in_string(&self, mut first: Location, mut index: usize) -> Location {
        for &(location, spelling) in self.joined_strings.get(&first).into_iter().flatten() {
            first = location;
            match offset_in_string(spelling.as_bytes(), index) {
                Ok(_) => break,
                Err(length) => index -= length,
            }
        }
        let offset = self.text_around(first).and_then(|(text, start)| offset_in_string(&text[start..], index).ok());
        let found = offset.map_or(first, |offset| first.advanced(offset));
        // The text after a macro's body is no part of its expansion.
        if self.invocation(found) == self.invocation(first) { found } else { first }
    }
}

/// Follows literals that are written side by side. If they end first, the error is how many bytes they hold.
fn offset_in_string(text: &[u8], index: usize) -> Result<usize, usize> {
    let (mut offset, mut produced, mut is_inside) = (0, 0, false);
    loop {
        let rest = &text[offset..];
        let (length, bytes) = match (splice_length(rest), rest) {
            (Some(length), _) => (length, 0),
            (_, [b'"', ..]) => {
                is_inside = !is_inside;
                (1, 0)
            }
            (_, [b'\\', ..]) if is_inside => match read_escape(rest) {
                (Escape::Unit(_), length) => (length, 1),
                (Escape::CodePoint(value), length) => (length, char::from_u32(value).ok_or(produced)?.len_utf8()),
            },
            (_, [_, ..]) if is_inside => (1, 1),
            (_, [b'/', b'*', comment @ ..]) => (memchr::memmem::find(comment, b"*/").ok_or(produced)? + 4, 0),
            (_, [b'/', b'/', ..]) => (memchr::memchr(b'\n', rest).ok_or(produced)?, 0),
            (_, [byte, ..]) if byte.is_ascii_whitespace() => (1, 0),
            _ => return Err(produced),
        };
        produced += bytes;
        if produced > index {
            return Ok(offset);
        }
        offset += length;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_past_escapes_comments_and_splices() {
        let text = b"\"a\\n\\x41\" /* \"no\" */\n \"b\\\nc\" MACRO \"d\"";
        let found: Vec<_> = (0..6).map(|index| offset_in_string(text, index)).collect();
        assert_eq!(found, [Ok(1), Ok(2), Ok(4), Ok(23), Ok(26), Err(5)]);
    }
}
