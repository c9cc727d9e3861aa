//! Conversions of text: translation phase 1, and between bytes and string literals.

use rcc_base::literal::{Escape, read_escape};

/// Makes a file's bytes ready for the lexer: no byte-order mark, every line ended by one newline, and trigraphs
/// replaced if they are wanted.
pub(crate) fn normalize(mut text: Vec<u8>, trigraphs: bool) -> Vec<u8> {
    if text.starts_with("\u{feff}".as_bytes()) {
        text.drain(..3);
    }
    if memchr::memchr(b'\r', &text).is_some() {
        text = rewrite(&text, |rest| match rest {
            [b'\r', b'\n', ..] => Some((b'\n', 2)),
            [b'\r', ..] => Some((b'\n', 1)),
            _ => None,
        });
    }
    if trigraphs && memchr::memmem::find(&text, b"??").is_some() {
        text = rewrite(&text, |rest| match rest {
            [b'?', b'?', third, ..] => Some((b"#[\\]^{|}~"[memchr::memchr(*third, b"=(/)'<!>-")?], 3)),
            _ => None,
        });
    }
    if text.last() != Some(&b'\n') {
        text.push(b'\n');
    }
    text
}

/// Copies `text`, putting one byte for each run that `rule` gives the length of.
fn rewrite(mut text: &[u8], rule: impl Fn(&[u8]) -> Option<(u8, usize)>) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len() + 1);
    while let Some(&first) = text.first() {
        let (byte, length) = rule(text).unwrap_or((first, 1));
        result.push(byte);
        text = &text[length..];
    }
    result
}

/// The name of the encoding, if the text is plainly in one whose units are wider than a byte.
pub(crate) fn wide_encoding(text: &[u8]) -> Option<&'static str> {
    match text {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("UTF-16"),
        [1..0x80, 0, 1..0x80, 0, 1..0x80, 0, ..] | [0, 1..0x80, 0, 1..0x80, 0, 1..0x80, ..] => Some("UTF-16"),
        _ => None,
    }
}

/// A string literal that stands for `bytes`.
pub fn quoted(bytes: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'"'];
    append_escaped(&mut literal, bytes);
    literal.push(b'"');
    literal
}

pub(crate) fn append_escaped(literal: &mut Vec<u8>, bytes: &[u8]) {
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            b'\n' => literal.extend(b"\\n"),
            b'\r' => literal.extend(b"\\r"),
            _ => literal.push(byte),
        }
    }
}

/// The prefix of a character or string literal, and what is between its quotes.
pub(crate) fn split_literal(spelling: &[u8]) -> (&[u8], &[u8]) {
    let quote = memchr::memchr2(b'"', b'\'', spelling).unwrap_or(0);
    (&spelling[..quote], spelling.get(quote + 1..spelling.len().saturating_sub(1)).unwrap_or_default())
}

/// The bytes that a literal stands for, as a narrow one.
pub(crate) fn unquoted(spelling: &[u8]) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), split_literal(spelling).1);
    while let Some(&first) = rest.first() {
        let (escape, length) = if first == b'\\' { read_escape(rest) } else { (Escape::Unit(first.into()), 1) };
        match escape {
            Escape::Unit(value) => bytes.push(value as u8),
            Escape::CodePoint(value) => {
                let character = char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER);
                bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
        }
        rest = &rest[length..];
    }
    bytes
}

/// The text of a `_Pragma` (C17 6.10.9), in which only quotes and backslashes are unescaped.
pub(crate) fn destringized(spelling: &[u8]) -> Vec<u8> {
    rewrite(split_literal(spelling).1, |rest| match rest {
        [b'\\', byte @ (b'"' | b'\\'), ..] => Some((*byte, 2)),
        _ => None,
    })
}
