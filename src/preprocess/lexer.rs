//! Turns one file into tokens: white space, comments and line splices (translation phases 2 and 3).
//!
//! The file is read in place. A token that touches a backslash, which is rare, is scanned again from a spliced copy.

use std::rc::Rc;

use rcc_base::literal::splice_length;
use rcc_base::{Diagnostics, Location, Name, Warning};

use crate::recent::{LONGEST_WORD, RecentWords};
use crate::runs::{blank_length, plain_body_length, plain_length, word_length};
use crate::scan::{KIND_BY_FIRST_BYTE, Scanned, Syntax, common_mark, may_continue_word, scan};
use crate::{PackedToken, Token, TokenKind, text};

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    diagnostics: &'a Diagnostics,
    syntax: Syntax,
    recent_words: Rc<RecentWords>,
    text: Rc<[u8]>,
    start: Location,
    position: usize,
    /// While this is set, a newline reads as the end.
    pub in_directive: bool,
    /// Comments outside directives are `Other` tokens.
    pub keeps_comments: bool,
}

impl<'a> Lexer<'a> {
    /// A lexer with no text.
    pub fn new(diagnostics: &'a Diagnostics, syntax: Syntax) -> Lexer<'a> {
        let (recent_words, text, start) = (Rc::default(), Rc::default(), Location::NONE);
        Lexer {
            diagnostics,
            syntax,
            recent_words,
            text,
            start,
            position: 0,
            in_directive: false,
            keeps_comments: false,
        }
    }

    pub fn for_text(&self, syntax: Syntax, text: Rc<[u8]>, start: Location) -> Lexer<'a> {
        Lexer { syntax, text, start, position: 0, in_directive: false, keeps_comments: false, ..self.clone() }
    }

    pub fn location(&self) -> Location {
        self.start.advanced(self.position)
    }

    /// Where the next line starts, when a directive has been read to its end.
    pub fn next_line(&self) -> Location {
        self.start.advanced(if self.position == 0 { 0 } else { self.text.len().min(self.position + 1) })
    }

    pub fn skip_to_end(&mut self) {
        self.position = self.text.len();
    }

    #[inline]
    pub fn next(&mut self) -> Token {
        self.next_packed().unpacked()
    }

    /// Most tokens are a mark, a word or a short number, at the start of a line or after one space or none. These small
    /// functions read those, and need few registers. They leave all else to [`Lexer::any_token`].
    #[inline(never)]
    pub fn next_packed(&mut self) -> PackedToken {
        let Some(&[first, second]) = self.text[self.position..].first_chunk() else { return self.any_token() };
        if self.position == 0 {
            return self.any_token();
        } else if first == b'\n' {
            return self.after_newline();
        }
        let is_spaced = first == b' ';
        let flags = u8::from(is_spaced) * Token::SPACE_BEFORE;
        self.usual_token(if is_spaced { second } else { first }, self.position + usize::from(is_spaced), flags)
    }

    #[inline(never)]
    fn after_newline(&mut self) -> PackedToken {
        if self.in_directive {
            return Token::new(TokenKind::End, Name::EMPTY, self.location()).packed();
        }
        let Some(line) = self.text[self.position + 1..].first_chunk::<LONGEST_WORD>() else { return self.any_token() };
        let indentation = blank_length(line);
        let Some(&first) = line.get(indentation) else { return self.any_token() };
        let flags = Token::STARTS_LINE | (u8::from(indentation > 0) * Token::SPACE_BEFORE);
        self.usual_token(first, self.position + 1 + indentation, flags)
    }

    #[inline(always)]
    fn usual_token(&mut self, first: u8, position: usize, flags: u8) -> PackedToken {
        match KIND_BY_FIRST_BYTE[usize::from(first)] {
            TokenKind::Other => self.mark(position, flags),
            TokenKind::Identifier => self.word(position, flags),
            TokenKind::Number => self.number(position, flags),
            kind => {
                self.position = position + 1;
                Token { kind, flags, text: Name::EMPTY, location: self.start.advanced(position) }.packed()
            }
        }
    }

    #[inline(never)]
    fn mark(&mut self, position: usize, flags: u8) -> PackedToken {
        let start = self.text[position..].first_chunk();
        let Some((kind, length)) = start.and_then(|&start| common_mark(start)) else { return self.any_token() };
        self.position = position + length;
        Token { kind, flags, text: Name::EMPTY, location: self.start.advanced(position) }.packed()
    }

    #[inline(never)]
    fn word(&mut self, position: usize, flags: u8) -> PackedToken {
        self.short_run(TokenKind::Identifier, position, flags, may_continue_word)
    }

    #[inline(never)]
    fn number(&mut self, position: usize, flags: u8) -> PackedToken {
        self.short_run(TokenKind::Number, position, flags, |byte| may_continue_word(byte) || b".+-".contains(&byte))
    }

    #[inline(always)]
    fn short_run(&mut self, kind: TokenKind, position: usize, flags: u8, may_go_on: fn(u8) -> bool) -> PackedToken {
        let Some(start) = self.text[position..].first_chunk::<LONGEST_WORD>() else { return self.any_token() };
        let length = word_length(start);
        match start.get(length) {
            None if kind == TokenKind::Identifier => return self.long_word(position, flags),
            Some(&next) if !may_go_on(next) => {}
            _ => return self.any_token(),
        }
        self.position = position + length;
        let (text, location) = (self.recent_words.name(start, length), self.start.advanced(position));
        Token { kind, flags, text, location }.packed()
    }

    #[inline(never)]
    fn long_word(&mut self, position: usize, flags: u8) -> PackedToken {
        let rest = &self.text[position..];
        let length = LONGEST_WORD + word_length(&rest[LONGEST_WORD..]);
        if rest.get(length).copied().is_none_or(may_continue_word) {
            return self.any_token();
        }
        self.position = position + length;
        let (text, location) = (Name::from_start(rest, length), self.start.advanced(position));
        Token { kind: TokenKind::Identifier, flags, text, location }.packed()
    }

    #[inline(never)]
    fn any_token(&mut self) -> PackedToken {
        let text = &*self.text;
        let mut position = self.position;
        let mut flags = if position == 0 { Token::STARTS_LINE } else { 0 };
        let is_spaced = text.get(position) == Some(&b' ');
        position += usize::from(is_spaced);
        flags |= u8::from(is_spaced) * Token::SPACE_BEFORE;
        loop {
            match text.get(position) {
                Some(b' ' | b'\t' | b'\x0b' | b'\x0c' | 0) => {
                    flags |= Token::SPACE_BEFORE;
                    position += 1 + blank_length(&text[position + 1..]);
                }
                Some(b'\n') if !self.in_directive => {
                    let indentation = blank_length(&text[position + 1..]);
                    flags = Token::STARTS_LINE | (u8::from(indentation > 0) * Token::SPACE_BEFORE);
                    position += 1 + indentation;
                }
                None | Some(b'\n') => {
                    self.position = position;
                    let last = position.min(text.len().saturating_sub(1));
                    return Token::new(TokenKind::End, Name::EMPTY, self.start.advanced(last)).packed();
                }
                Some(b'/') => {
                    let Some(end) = self.comment_end(position, true) else { break };
                    if self.keeps_comments && !self.in_directive {
                        self.position = end;
                        let (text, location) = (Name::from_bytes(&text[position..end]), self.start.advanced(position));
                        return Token { kind: TokenKind::Other, flags: flags | Token::NEVER_EXPANDS, text, location }
                            .packed();
                    }
                    flags |= Token::SPACE_BEFORE;
                    position = end;
                }
                Some(b'\\') => match splice_length(&text[position..]) {
                    Some(length) => position += length,
                    None => break,
                },
                Some(_) => break,
            }
        }
        let rest = &text[position..];
        let scanned = scan(rest, self.syntax);
        let mut token = Token::new(scanned.kind, Name::EMPTY, self.start.advanced(position));
        token.flags = flags;
        if is_doubtful(scanned, rest) {
            return self.careful_token(position, token).packed();
        }
        self.position = position + scanned.length;
        Token { flags: flags | scanned.flags, text: scanned.name(rest), ..token }.packed()
    }

    /// Reads the token at `position` from ever longer spliced copies, until it ends well inside one.
    #[cold]
    fn careful_token(&mut self, position: usize, token: Token) -> Token {
        const LOOKAHEAD: usize = "\\U00000000".len();
        let mut window = 64;
        loop {
            let (offsets, copy): (Vec<_>, Vec<_>) = self.logical_line(position).take(window).unzip();
            let scanned = scan(&copy, self.syntax);
            if copy.len() < window || scanned.length + LOOKAHEAD < window {
                self.position = offsets[scanned.length - 1] + 1;
                let flags = token.flags | scanned.flags;
                let token = Token { kind: scanned.kind, flags, text: scanned.name(&copy), ..token };
                return self.raw_string(token).unwrap_or(token);
            }
            window *= 4;
        }
    }

    /// If `prefix` opens a raw string, such as `R"x(text)x"`, reads it and spells it as an ordinary one.
    fn raw_string(&mut self, prefix: Token) -> Option<Token> {
        const LONGEST_DELIMITER: usize = 16;
        let encoding = prefix.word().strip_suffix('R').filter(|word| matches!(*word, "" | "L" | "u" | "U" | "u8"))?;
        let rest = self.text[self.position..].strip_prefix(b"\"")?;
        if !self.syntax.raw_strings {
            return None;
        }
        let is_delimiter = |byte: &&u8| byte.is_ascii_graphic() && !b"()\\$@`".contains(byte);
        let (delimiter, rest) = rest.split_at(rest.iter().take(LONGEST_DELIMITER).take_while(is_delimiter).count());
        let Some(body) = rest.strip_prefix(b"(") else {
            self.diagnostics.error(prefix.location, "invalid raw string delimiter");
            return None;
        };
        let Some(length) = memchr::memmem::find(body, &[b")", delimiter, b"\""].concat()) else {
            self.diagnostics.error(prefix.location, "unterminated raw string");
            self.position = self.text.len();
            return None;
        };
        let spelling = [encoding.as_bytes(), &text::quoted(&body[..length])].concat();
        self.position += length + 2 * (delimiter.len() + 2);
        Some(Token { kind: TokenKind::String, text: Name::from_bytes(&spelling), ..prefix })
    }

    /// The bytes from `position` to the end of its line, without splices, each with its offset.
    fn logical_line(&self, mut position: usize) -> impl Iterator<Item = (usize, u8)> {
        std::iter::from_fn(move || {
            position = self.after_splices(position) + 1;
            self.text.get(position - 1).filter(|&&byte| byte != b'\n').map(|&byte| (position - 1, byte))
        })
    }

    #[inline]
    fn after_splices(&self, mut position: usize) -> usize {
        while let Some(length) = splice_length(&self.text[position..]) {
            position += length;
        }
        position
    }

    /// The start of the splice that ends just before `position`, if one does.
    fn splice_before(&self, position: usize) -> Option<usize> {
        let line = self.text[..position].strip_suffix(b"\n")?;
        let last = line.iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | b'\x0b' | b'\x0c'))?;
        (line[last] == b'\\').then_some(last)
    }

    /// The end of the comment that the slash at `start` opens, if it opens one.
    fn comment_end(&self, start: usize, reports: bool) -> Option<usize> {
        let second = self.after_splices(start + 1);
        match self.text.get(second)? {
            b'*' => Some(self.block_comment_end(start, second + 1, reports)),
            b'/' if self.syntax.line_comments => Some(self.line_comment_end(start, reports)),
            // In C89 this is two divisions, which only `//*` can make sense of.
            b'/' if !self.in_directive && self.text.get(second + 1) != Some(&b'*') => {
                if reports {
                    self.diagnostics.error(self.start.advanced(start), "C++ style comments are not allowed in ISO C90");
                }
                Some(self.line_comment_end(start, false))
            }
            _ => None,
        }
    }

    fn line_comment_end(&self, start: usize, reports: bool) -> usize {
        let newlines = memchr::memchr_iter(b'\n', &self.text[start..]).map(|offset| start + offset);
        let end = newlines.enumerate().find(|&(_, newline)| self.splice_before(newline + 1).is_none());
        if reports && end.is_some_and(|(splices, _)| splices > 0) {
            self.diagnostics.warning(Warning::Comment, self.start.advanced(start), "multi-line comment");
        }
        end.map_or(self.text.len(), |(_, newline)| newline)
    }

    fn block_comment_end(&self, start: usize, body: usize, reports: bool) -> usize {
        for slash in memchr::memchr_iter(b'/', &self.text[body..]).map(|offset| body + offset) {
            let mut after_star = slash;
            while let Some(splice) = self.splice_before(after_star) {
                after_star = splice;
            }
            if after_star > body && self.text[after_star - 1] == b'*' {
                return slash + 1;
            }
            if reports && matches!(self.text[slash + 1..], [b'*', next, ..] if next != b'/') {
                self.diagnostics.warning(Warning::Comment, self.start.advanced(slash), "\"/*\" within comment");
            }
        }
        if reports {
            self.diagnostics.error(self.start.advanced(start), "unterminated comment");
        }
        self.text.len()
    }

    /// The first byte from `position` on that is not blank or in a comment.
    #[inline]
    fn after_blanks(&self, mut position: usize, crosses_lines: bool, reports: bool) -> usize {
        loop {
            let next = match self.text.get(position) {
                Some(b' ' | b'\t' | b'\x0b' | b'\x0c' | 0) => Some(position + 1),
                Some(b'\n') if crosses_lines => Some(position + 1 + blank_length(&self.text[position + 1..])),
                Some(b'/') => self.comment_end(position, reports),
                Some(b'\\') => splice_length(&self.text[position..]).map(|length| position + length),
                _ => None,
            };
            let Some(next) = next else { return position };
            position = next;
        }
    }

    /// The location and first byte of the next token, if there is one. Nothing is consumed.
    #[inline]
    pub fn peek(&self) -> Option<(Location, u8)> {
        let position = self.after_blanks(self.position, !self.in_directive, false);
        self.text.get(position).filter(|&&byte| byte != b'\n').map(|&byte| (self.start.advanced(position), byte))
    }

    /// Reads a header name in angle brackets or quotes, in which nothing is special, with its delimiters.
    pub fn header_name(&mut self) -> Option<Vec<u8>> {
        let start = self.after_blanks(self.position, false, false);
        let closer = match self.text.get(start)? {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let mut name = Vec::new();
        let (last, _) = self.logical_line(start).find(|&(offset, byte)| {
            name.push(byte);
            byte == closer && offset > start
        })?;
        self.position = last + 1;
        Some(name)
    }

    /// Moves to the newline that ends this line, minding only comments, quotes and splices.
    #[inline]
    pub fn skip_line(&mut self) {
        if self.text.get(self.position) != Some(&b'\n') {
            self.skip_rest_of_line();
        }
    }

    fn skip_rest_of_line(&mut self) {
        let text = &*self.text;
        let mut position = self.position;
        let mut quote = None;
        loop {
            position += plain_length(&text[position..]);
            position = match text.get(position) {
                None | Some(b'\n') => break,
                Some(b'/') if quote.is_none() => self.comment_end(position, true).unwrap_or(position + 1),
                Some(b'/') => position + 1,
                Some(b'\\') => match splice_length(&text[position..]) {
                    Some(length) => position + length,
                    None if quote.is_none() => position + 1,
                    None => self.logical_line(position + 1).next().map_or(position, |(escaped, _)| escaped) + 1,
                },
                Some(&mark) => {
                    quote = if quote == Some(mark) { None } else { quote.or(Some(mark)) };
                    position + 1
                }
            };
        }
        self.position = position;
    }

    /// If a space comes next, and then the body of a macro in which nothing could be wrong, moves to the end of the line.
    /// It adds to `bodies` a lexer that is still before the body, and returns the index of that.
    pub fn skip_plain_body(&mut self, bodies: &mut Vec<Lexer<'a>>) -> Option<u32> {
        let (text, mut position) = (&*self.text, self.position);
        if !matches!(text.get(position), Some(b' ' | b'\t')) {
            return None;
        }
        loop {
            position += plain_body_length(&text[position..]);
            position += match text[position..] {
                [b'\n', ..] => break,
                [b'\\', b'\n', ..] => 2,
                [b'/', b'*', ref rest @ ..] => {
                    2 + memchr::memchr(b'/', rest).filter(|&slash| rest[..slash].ends_with(b"*"))? + 1
                }
                [b'V', b'A', b'_' | b'\\', ..] | [b'/', b'/', ..] | [b'%', b':', ..] => return None,
                [b'V' | b'/' | b'%', next, ..] if next != b'\\' => 1,
                _ => return None,
            };
        }
        bodies.push(self.clone());
        self.position = position;
        Some(bodies.len() as u32 - 1)
    }

    /// Passes over lines up to the next directive, and reads its `#`. Returns false at the end of the file.
    pub fn skip_to_directive(&mut self) -> bool {
        self.in_directive = true;
        loop {
            self.skip_line();
            self.position = self.after_blanks(self.position, true, true);
            match self.text.get(self.position).copied() {
                Some(b'#' | b'%') if self.next().kind == TokenKind::Hash => return true,
                Some(_) => {}
                None => return false,
            }
        }
    }
}

/// Whether a splice might carry the token on, or it might be the prefix of a raw string.
#[inline]
fn is_doubtful(scanned: Scanned, text: &[u8]) -> bool {
    match (scanned.kind, &text[scanned.length..]) {
        (TokenKind::Other, _) | (_, [b'\\', ..]) => true,
        (TokenKind::Identifier, [b'"', ..]) => text[scanned.length - 1] == b'R',
        (TokenKind::Dot | TokenKind::Hash | TokenKind::Number, [b'.' | b'%' | b'\'', b'\\', ..]) => true,
        _ => false,
    }
}
