//! The grammar of preprocessing tokens (C17 6.4), as a function of bytes.
//!
//! Nothing here knows of line splices, except to end a token at a backslash that may start one. The lexer then tries
//! again on a spliced copy.

use rcc_base::literal::{Escape, read_escape, splice_length};
use rcc_base::{Name, Standard};

use crate::runs::word_length;
use crate::token::DIGRAPHS;
use crate::{Language, Options, Token, TokenKind};

/// The parts of the lexical grammar that depend on the dialect.
#[derive(Clone, Copy)]
pub(crate) struct Syntax {
    pub line_comments: bool,
    pub raw_strings: bool,
    dollars: bool,
    digraphs: bool,
    /// Identifiers may hold characters beyond ASCII, and numbers a binary exponent.
    c99: bool,
    unicode_literals: bool,
    /// Digit separators and `u8` characters.
    c23: bool,
}

impl Syntax {
    pub fn new(options: &Options) -> Syntax {
        let is_c = options.language != Language::Assembler;
        let standard = options.dialect.standard;
        let gnu99 = options.dialect.gnu && standard >= Standard::C99;
        Syntax {
            line_comments: !is_c || options.is_gnu_or(Standard::C99),
            raw_strings: is_c && gnu99,
            dollars: options.dollars.unwrap_or(is_c),
            digraphs: is_c && options.is_gnu_or(Standard::C94),
            c99: is_c && options.is_gnu_or(Standard::C99),
            unicode_literals: is_c && (gnu99 || standard >= Standard::C11),
            c23: is_c && standard >= Standard::C23,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Scanned {
    pub kind: TokenKind,
    pub flags: u8,
    /// An identifier that holds a universal character name.
    has_escape: bool,
    pub length: usize,
}

impl Scanned {
    #[inline]
    fn new(kind: TokenKind, length: usize) -> Scanned {
        Scanned { kind, flags: 0, has_escape: false, length }
    }

    /// The interned spelling, given the text that was scanned. A punctuator has none.
    #[inline]
    pub fn name(self, text: &[u8]) -> Name {
        if self.kind as u8 > TokenKind::Other as u8 {
            Name::EMPTY
        } else if self.has_escape {
            name_with_escapes(&text[..self.length])
        } else {
            Name::from_start(text, self.length)
        }
    }
}

#[cold]
fn name_with_escapes(mut text: &[u8]) -> Name {
    let mut name = Vec::new();
    while let Some(&byte) = text.first() {
        match extended_character(text) {
            Some((character, length)) => {
                name.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                text = &text[length..];
            }
            None => {
                name.push(byte);
                text = &text[1..];
            }
        }
    }
    Name::from_bytes(&name)
}

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// `Identifier` or `Number` for what starts one, the kind of a mark that starts nothing longer, and otherwise `Other`.
pub(crate) static KIND_BY_FIRST_BYTE: [TokenKind; 256] = {
    use TokenKind::*;
    let mut table = [Other; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Identifier,
            b'0'..=b'9' => Number,
            b'(' => LeftParenthesis,
            b')' => RightParenthesis,
            b'[' => LeftBracket,
            b']' => RightBracket,
            b'{' => LeftBrace,
            b'}' => RightBrace,
            b',' => Comma,
            b';' => Semicolon,
            b'~' => Tilde,
            b'?' => Question,
            _ => Other,
        };
        byte += 1;
    }
    table
};

/// The mark that `text` starts with, and its length, if it is a common one and what follows cannot belong to it.
#[inline(always)]
pub(crate) fn common_mark(text: [u8; 3]) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    static ALONE: [TokenKind; 256] = {
        let mut table = [Other; 256];
        let marks = *b"*=+-&|<>!^/:.#";
        let kinds = [Star, Equal, Plus, Minus, Ampersand, Bar, Less, Greater, Bang, Caret, Slash, Colon, Dot, Hash];
        let mut index = 0;
        while index < marks.len() {
            table[marks[index] as usize] = kinds[index];
            index += 1;
        }
        table
    };
    let [first, second, third] = text;
    let (kind, next) = (ALONE[usize::from(first)], KIND_BY_FIRST_BYTE[usize::from(second)]);
    if next != Other || second == b' ' {
        return (kind != Other && (kind, next) != (Dot, Number)).then_some((kind, 1));
    }
    let kind = match &[first, second] {
        b"->" => Arrow,
        b"==" => EqualEqual,
        b"!=" => BangEqual,
        b"&&" => AmpersandAmpersand,
        b"||" => BarBar,
        b"++" => PlusPlus,
        b"+=" => PlusEqual,
        b">>" if third == b' ' => ShiftRight,
        b"<<" if third == b' ' => ShiftLeft,
        _ => return None,
    };
    Some((kind, 2))
}

/// Whether this byte, after a run of letters, digits and underscores, may belong to the same token.
#[inline]
pub(crate) fn may_continue_word(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'$' | b'\\' | 0x80..)
}

/// The token that starts `text`, which is not empty.
#[inline(always)]
pub(crate) fn scan(text: &[u8], syntax: Syntax) -> Scanned {
    use TokenKind::*;
    let at = |index: usize| text.get(index).copied().unwrap_or(0);
    let or_equal = |plain, with_equal| if at(1) == b'=' { (with_equal, 2) } else { (plain, 1) };
    let (kind, length) = match text[0] {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
            let length = word_length(text);
            return if may_continue_word(at(length)) {
                identifier(text, syntax)
            } else {
                Scanned::new(Identifier, length)
            };
        }
        b'0'..=b'9' => return number(text, syntax),
        b'"' | b'\'' => return literal(text, 0),
        first if KIND_BY_FIRST_BYTE[usize::from(first)] != Other => (KIND_BY_FIRST_BYTE[usize::from(first)], 1),
        b'*' => or_equal(Star, StarEqual),
        b'/' => or_equal(Slash, SlashEqual),
        b'=' => or_equal(Equal, EqualEqual),
        b'!' => or_equal(Bang, BangEqual),
        b'^' => or_equal(Caret, CaretEqual),
        b'.' if at(1).is_ascii_digit() => return number(text, syntax),
        b'.' if at(1) == b'.' && at(2) == b'.' => (Ellipsis, 3),
        b'.' => (Dot, 1),
        b'#' if at(1) == b'#' => (HashHash, 2),
        b'#' => (Hash, 1),
        b'+' if at(1) == b'+' => (PlusPlus, 2),
        b'+' => or_equal(Plus, PlusEqual),
        b'-' if at(1) == b'>' => (Arrow, 2),
        b'-' if at(1) == b'-' => (MinusMinus, 2),
        b'-' => or_equal(Minus, MinusEqual),
        b'&' if at(1) == b'&' => (AmpersandAmpersand, 2),
        b'&' => or_equal(Ampersand, AmpersandEqual),
        b'|' if at(1) == b'|' => (BarBar, 2),
        b'|' => or_equal(Bar, BarEqual),
        b'>' if at(1) == b'>' && at(2) == b'=' => (ShiftRightEqual, 3),
        b'>' if at(1) == b'>' => (ShiftRight, 2),
        b'>' => or_equal(Greater, GreaterEqual),
        b'<' if at(1) == b'<' && at(2) == b'=' => (ShiftLeftEqual, 3),
        b'<' if at(1) == b'<' => (ShiftLeft, 2),
        b'<' => return digraph(text, syntax, or_equal(Less, LessEqual)),
        b'%' => return digraph(text, syntax, or_equal(Percent, PercentEqual)),
        b':' => return digraph(text, syntax, (Colon, 1)),
        _ => return unusual(text, syntax),
    };
    Scanned::new(kind, length)
}

fn digraph(text: &[u8], syntax: Syntax, (kind, length): (TokenKind, usize)) -> Scanned {
    match DIGRAPHS.iter().find(|digraph| syntax.digraphs && text.starts_with(digraph.0)) {
        Some(&(spelling, kind)) => Scanned { flags: Token::DIGRAPH, ..Scanned::new(kind, spelling.len()) },
        None => Scanned::new(kind, length),
    }
}

#[cold]
fn unusual(text: &[u8], syntax: Syntax) -> Scanned {
    match extended_word_character(text, syntax) {
        Some((character, _)) if !is_combining(character) => identifier(text, syntax),
        _ => Scanned::new(TokenKind::Other, extended_character(text).map_or(1, |(_, length)| length)),
    }
}

#[cold]
fn identifier(text: &[u8], syntax: Syntax) -> Scanned {
    let mut word = Scanned::new(TokenKind::Identifier, 0);
    loop {
        word.length += word_length(&text[word.length..]);
        match text.get(word.length) {
            Some(&quote @ (b'"' | b'\'')) if is_literal_prefix(&text[..word.length], quote, syntax) => {
                return literal(text, word.length);
            }
            Some(&byte @ (b'$' | b'\\' | 0x80..)) => {
                let Some((_, length)) = extended_word_character(&text[word.length..], syntax) else { return word };
                word.has_escape |= byte == b'\\';
                word.length += length;
            }
            _ => return word,
        }
    }
}

fn is_literal_prefix(word: &[u8], quote: u8, syntax: Syntax) -> bool {
    match word {
        b"L" => true,
        b"u" | b"U" => syntax.unicode_literals,
        b"u8" => syntax.unicode_literals && (quote == b'"' || syntax.c23),
        _ => false,
    }
}

fn number(text: &[u8], syntax: Syntax) -> Scanned {
    let mut length = 1;
    loop {
        length += match text[length..] {
            [b'e' | b'E', b'+' | b'-', ..] => 2,
            [b'p' | b'P', b'+' | b'-', ..] if syntax.c99 => 2,
            [byte, ..] if IS_WORD_BYTE[usize::from(byte)] || byte == b'.' => 1,
            [b'\'', byte, ..] if syntax.c23 && IS_WORD_BYTE[usize::from(byte)] => 2,
            [b'$' | b'\\' | 0x80.., ..] => match extended_word_character(&text[length..], syntax) {
                Some((_, length)) => length,
                None => break,
            },
            _ => break,
        };
    }
    Scanned::new(TokenKind::Number, length)
}

/// The literal whose quote is at `start`. One that is never closed is an `Other` token, to the end of its line.
fn literal(text: &[u8], start: usize) -> Scanned {
    let quote = text[start];
    let mut length = start + 1;
    loop {
        match &text[length..] {
            [] | [b'\n', ..] => break,
            rest @ [b'\\', ..] if splice_length(rest).is_some() => break,
            [b'\\', rest @ ..] if rest.is_empty() || splice_length(rest).is_some() => length += 1,
            [b'\\', ..] => length += 2,
            &[byte, ..] if byte == quote => {
                return Scanned::new(if quote == b'"' { TokenKind::String } else { TokenKind::Character }, length + 1);
            }
            _ => length += 1,
        }
    }
    Scanned::new(TokenKind::Other, length)
}

/// The character that starts `text` in UTF-8 or as a universal character name, and its length there.
pub(crate) fn extended_character(text: &[u8]) -> Option<(char, usize)> {
    match text {
        [b'\\', letter @ (b'u' | b'U'), ..] => match read_escape(text) {
            (Escape::CodePoint(value), length) if length == if *letter == b'u' { 6 } else { 10 } => {
                Some((char::from_u32(value)?, length))
            }
            _ => None,
        },
        [0x80..=0xff, ..] => {
            let character = text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
            Some((character, character.len_utf8()))
        }
        _ => None,
    }
}

#[cold]
fn extended_word_character(text: &[u8], syntax: Syntax) -> Option<(char, usize)> {
    let (character, length) = if text[0] == b'$' { ('$', 1) } else { extended_character(text)? };
    let is_allowed = if character == '$' { syntax.dollars } else { syntax.c99 && is_allowed_in_identifier(character) };
    is_allowed.then_some((character, length))
}

/// C17 D.1.
fn is_allowed_in_identifier(character: char) -> bool {
    match u32::from(character) {
        0xd7 | 0xf7 | 0x1680 | 0x180e => false,
        0xa8 | 0xaa | 0xad | 0xaf | 0xb2..=0xb5 | 0xb7..=0xba | 0xbc..=0xbe | 0xc0..=0x1fff => true,
        0x200b..=0x200d | 0x202a..=0x202e | 0x203f | 0x2040 | 0x2054 | 0x2060..=0x218f | 0x2460..=0x24ff => true,
        0x2776..=0x2793 | 0x2c00..=0x2dff | 0x2e80..=0x2fff | 0x3004..=0x3007 | 0x3021..=0x302f => true,
        0x3031..=0xd7ff | 0xf900..=0xfd3d | 0xfd40..=0xfdcf | 0xfdf0..=0xfe44 | 0xfe47..=0xfffd => true,
        value @ 0x10000..=0xeffff => value & 0xffff <= 0xfffd,
        _ => false,
    }
}

/// C17 D.2: these may not start an identifier.
fn is_combining(character: char) -> bool {
    matches!(u32::from(character), 0x300..=0x36f | 0x1dc0..=0x1dff | 0x20d0..=0x20ff | 0xfe20..=0xfe2f)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_marks_are_what_the_whole_grammar_finds() {
        let syntax = Syntax {
            line_comments: true,
            raw_strings: true,
            dollars: true,
            digraphs: true,
            c99: true,
            unicode_literals: true,
            c23: true,
        };
        let mut found = 0;
        for text in (0..1 << 21).map(|bits: u32| [0, 7, 14].map(|shift| (bits >> shift & 0x7f) as u8)) {
            let Some((kind, length)) = common_mark(text) else { continue };
            let scanned = scan(&text, syntax);
            assert_eq!((kind, length, 0), (scanned.kind, scanned.length, scanned.flags), "{text:?}");
            // Neither a comment nor a splice may be mistaken for the end of a mark.
            assert!(!matches!(text, [b'/', b'/' | b'*', _] | [_, b'\\', _]), "{text:?}");
            found += 1;
        }
        assert!(found > 0);
    }
}
