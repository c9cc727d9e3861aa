//! The arguments of macros: how they are divided, and how they replace parameters.

use super::cursor::{is_blank, is_symbol_byte, quotation_end};
use super::{EXPANSION_LIMIT, Parser, Result};

/// A parameter's name, and the text that replaces it.
pub(super) type Binding<'b> = (&'b [u8], Vec<u8>);

impl Parser<'_, '_> {
    /// One argument, and any comma after it.
    pub(super) fn argument(&mut self) -> Result<Vec<u8>> {
        let is_alternate = self.assembler.reader.macros.is_alternate;
        let argument = match self.cursor.peek() {
            Some(b'%') if is_alternate => {
                self.cursor.advance(1);
                self.constant()?.to_string().into_bytes()
            }
            Some(b'<') if is_alternate => self.bracketed_argument(),
            Some(b'"') => {
                let quoted = &self.cursor.rest()[..quotation_end(self.cursor.rest(), 0)];
                self.cursor.advance(quoted.len());
                if is_alternate { quoted } else { quoted[1..].strip_suffix(b"\"").unwrap_or(&quoted[1..]) }.to_vec()
            }
            _ => self.plain_argument(),
        };
        self.cursor.eat(b',');
        Ok(argument)
    }

    /// A blank ends an argument only between two operands, so `a + 1 b` is two arguments.
    fn plain_argument(&mut self) -> Vec<u8> {
        let (rest, mut argument) = (self.cursor.rest(), Vec::new());
        let (mut position, mut depth) = (0, 0u32);
        while let Some(&byte) = rest.get(position).filter(|&&byte| byte != b',' || depth > 0) {
            let length = match byte {
                b'"' | b'\'' => quotation_end(rest, position) - position,
                _ if is_blank(byte) => rest[position..].iter().take_while(|&&byte| is_blank(byte)).count(),
                _ => 1,
            };
            if !is_blank(byte) {
                depth = depth.saturating_add_signed(
                    i32::from(matches!(byte, b'(' | b'[')) - i32::from(matches!(byte, b')' | b']')),
                );
                argument.extend(&rest[position..position + length]);
            } else if self.separates(argument.last(), rest.get(position + length)) {
                if depth == 0 {
                    break;
                }
                argument.push(b' ');
            }
            position += length;
        }
        self.cursor.advance(position);
        argument
    }

    fn separates(&self, before: Option<&u8>, after: Option<&u8>) -> bool {
        let openers: &[u8] = if self.assembler.reader.macros.is_alternate { b"\"'\\%<" } else { b"\"'\\" };
        before.is_some_and(|byte| is_symbol_byte(*byte) || b")]\"'".contains(byte))
            && after.is_some_and(|byte| is_symbol_byte(*byte) || openers.contains(byte))
    }

    /// `<TEXT>`, in which `!` quotes the next character.
    fn bracketed_argument(&mut self) -> Vec<u8> {
        let (mut bytes, mut argument, mut depth) = (self.cursor.rest()[1..].iter(), Vec::new(), 0);
        while let Some(&byte) = bytes.next().filter(|&&byte| byte != b'>' || depth > 0) {
            depth += i32::from(byte == b'<') - i32::from(byte == b'>');
            argument.extend(if byte == b'!' { bytes.next().copied() } else { Some(byte) });
        }
        self.cursor.advance(self.cursor.rest().len() - bytes.len());
        argument
    }
}

/// How many expansions came before this one: of all macros, which is `\@`, and of the same body, which is `\+`.
#[derive(Clone, Copy)]
pub(super) struct Counters {
    pub all: Option<u32>,
    pub own: u32,
}

/// A body with `\NAME` replaced by its argument, the counters by their values, and `\()` by nothing. Under `.altmacro` a name needs
/// no backslash, and `&` joins it to its neighbours.
pub(super) fn substitute(body: &[u8], bindings: &[Binding<'_>], counters: Counters, is_alternate: bool) -> Vec<u8> {
    let mut text = Vec::with_capacity(body.len());
    let mut rest = body;
    // Once the text is over the limit it will be refused, so there is no need to finish it.
    while text.len() <= EXPANSION_LIMIT
        && let Some(start) = rest.iter().position(|&byte| byte == b'\\' || (is_alternate && is_symbol_byte(byte)))
    {
        text.extend(&rest[..start]);
        let backslash = usize::from(rest[start] == b'\\');
        let after = &rest[start + backslash..];
        let (name, beyond) = after.split_at(after.iter().take_while(|&&byte| is_symbol_byte(byte)).count());
        rest = match (bindings.iter().find(|binding| binding.0 == name), after, counters.all) {
            (Some((_, argument)), ..) if is_alternate => {
                text.pop_if(|last| *last == b'&');
                text.extend(argument);
                beyond.strip_prefix(b"&").unwrap_or(beyond)
            }
            (Some((_, argument)), ..) => {
                text.extend(argument);
                beyond
            }
            (None, [b'(', b')', beyond @ ..], _) => beyond,
            (None, [b'+', beyond @ ..], _) => {
                text.extend(counters.own.to_string().bytes());
                beyond
            }
            (None, [b'@', beyond @ ..], Some(count)) => {
                text.extend(count.to_string().bytes());
                beyond
            }
            _ => {
                text.extend(&rest[start..start + backslash + name.len()]);
                beyond
            }
        };
    }
    text.extend(rest);
    text
}
