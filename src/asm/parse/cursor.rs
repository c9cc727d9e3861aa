//! The characters of assembly text, and a position among them.

use std::borrow::Cow;

const SYMBOL: u8 = 1;
const BLANK: u8 = 2;
/// May end a statement, or hide something that would.
const SPECIAL: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | 0x80.. => SYMBOL,
            b' ' | b'\t' | b'\r' | b'\x0c' | b'\x0b' => BLANK,
            b'\n' | b';' | b'#' | b'"' | b'\'' => SPECIAL,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub fn is_symbol_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == SYMBOL
}

#[inline]
pub fn is_blank(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == BLANK
}

/// The end of the string or character constant that starts at `start`. An unclosed string ends with its line.
pub fn quotation_end(text: &[u8], start: usize) -> usize {
    let is_in_line = |position: usize| text.get(position).is_some_and(|&byte| byte != b'\n');
    let mut position = start + 1;
    while is_in_line(position) && (text[start] == b'\'' || text[position] != b'"') {
        position += if text[position] == b'\\' && is_in_line(position + 1) { 2 } else { 1 };
        if text[start] == b'\'' {
            break;
        }
    }
    position + usize::from(text.get(position) == Some(&text[start]))
}

/// The end of a string that may span lines, if the statement at `start` is one that writes strings.
#[cold]
fn long_string_end(text: &[u8], start: usize, opening: usize) -> Option<usize> {
    let head = &text[start..opening];
    [&b".asci"[..], b".string"].iter().find(|name| memchr::memmem::find(head, name).is_some())?;
    let mut position = opening + 1;
    loop {
        position += memchr::memchr2(b'"', b'\\', text.get(position..)?)? + 1;
        if text[position - 1] == b'"' {
            return Some(position);
        }
        position += 1;
    }
}

fn line_end(text: &[u8], start: usize) -> usize {
    memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |offset| start + offset)
}

/// Where the statement at `start` ends, and where the next begins.
#[inline]
pub fn statement_end(text: &[u8], start: usize) -> (usize, usize) {
    let mut position = start;
    loop {
        position += text[position..].iter().take_while(|&&byte| CLASSES[usize::from(byte)] != SPECIAL).count();
        match text.get(position) {
            Some(b'"' | b'\'') => {
                let opening = position;
                position = quotation_end(text, opening);
                if text.get(position) == Some(&b'\n') && text[opening] == b'"' {
                    position = long_string_end(text, start, opening).unwrap_or(position);
                }
            }
            Some(b'#') => return (position, line_end(text, position) + 1),
            _ => return (position, position + 1),
        }
    }
}

/// The text with a line feed for each carriage return that ends a line alone, and blanks for a byte-order mark, if it
/// has either. Offsets are unchanged.
pub fn with_line_feeds(text: &[u8]) -> Option<Vec<u8>> {
    const MARK: &[u8] = "\u{feff}".as_bytes();
    let mut changed: Option<Vec<u8>> = text.strip_prefix(MARK).map(|rest| [b"   ", rest].concat());
    for position in memchr::memchr_iter(b'\r', text).filter(|&position| text.get(position + 1) != Some(&b'\n')) {
        changed.get_or_insert_with(|| text.to_vec())[position] = b'\n';
    }
    changed
}

/// The text with spaces in place of its `/* */` comments, so that offsets are unchanged.
pub fn without_block_comments(text: &[u8]) -> Cow<'_, [u8]> {
    let mut result = Cow::Borrowed(text);
    let mut position = if memchr::memmem::find(text, b"/*").is_some() { 0 } else { text.len() };
    while let Some(&byte) = text.get(position) {
        position = match byte {
            b'"' | b'\'' => quotation_end(text, position),
            b'#' => line_end(text, position),
            b'/' if text.get(position + 1) == Some(&b'*') => {
                let end = memchr::memmem::find(&text[position + 2..], b"*/")
                    .map_or(text.len(), |offset| position + offset + 4);
                result.to_mut()[position..end].fill(b' ');
                end
            }
            _ => position + 1,
        };
    }
    result
}

/// A position in a statement, which is never at a blank.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    /// Everything up to the statement's end.
    pub text: &'t [u8],
    pub position: usize,
}

impl<'t> Cursor<'t> {
    #[inline]
    pub fn new(text: &'t [u8], position: usize) -> Cursor<'t> {
        let mut cursor = Cursor { text, position };
        cursor.advance(0);
        cursor
    }

    #[inline]
    pub fn rest(&self) -> &'t [u8] {
        &self.text[self.position..]
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.text.get(self.position).copied()
    }

    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.position == self.text.len()
    }

    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.position += count;
        while self.peek().is_some_and(is_blank) {
            self.position += 1;
        }
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.advance(1);
        }
        is_next
    }

    pub fn eat_word(&mut self, word: &[u8]) -> bool {
        let is_next = self.peek_word() == word;
        if is_next {
            self.advance(word.len());
        }
        is_next
    }

    #[inline]
    pub fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'t [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !is_wanted(byte)).unwrap_or(rest.len());
        self.advance(length);
        &rest[..length]
    }

    /// A name or a number, or nothing.
    #[inline]
    pub fn word(&mut self) -> &'t [u8] {
        self.take_while(is_symbol_byte)
    }

    pub fn peek_word(mut self) -> &'t [u8] {
        self.word()
    }

    /// Up to the next comma.
    pub fn item(&mut self) -> &'t [u8] {
        self.take_while(|byte| byte != b',').trim_ascii_end()
    }

    pub fn take_rest(&mut self) -> &'t [u8] {
        self.take_while(|_| true).trim_ascii_end()
    }
}
