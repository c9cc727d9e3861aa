//! Building a macro's replacement from its body and arguments: `#`, `##` and `__VA_OPT__` (C23 6.10.5.1 to 6.10.5.3).

use std::ops::Range;

use rcc_base::{Location, Name, Standard, Warning};

use crate::expand::Invocation;
use crate::macros::{Item, Role};
use crate::scan::scan;
use crate::{Language, Preprocessor, Token, TokenKind, limits, text};

impl Preprocessor<'_> {
    /// Appends to the workspace what the items of `body` stand for. Returns the spacing that is owed to the next token.
    pub(crate) fn substitute(&mut self, mut body: Range<usize>, invocation: &Invocation) -> u8 {
        // Whether the operands of this run of `##` have yielded a token.
        let mut has_left_operand = false;
        let mut spacing = 0;
        // A `__VA_OPT__` whose contents stand in its place lends the first of them its spacing and its `##`.
        let mut opener: Option<Item> = None;
        while let Some(index) = body.next() {
            let item = self.macros.items[index];
            if item.is_plain() && opener.is_none() && !invocation.is_variable_absent {
                let mut token = invocation.placed(item.token);
                token.set_spacing(std::mem::take(&mut spacing) | token.flags & Token::SPACE_BEFORE);
                self.expander.workspace.push(token);
                has_left_operand = true;
                continue;
            }
            let Item { token: leader, is_pasted, .. } = opener.take().unwrap_or(item);
            if let Role::Optional { length, is_stringized } = item.role {
                if length > 0 && !is_stringized && self.has_variable_arguments(invocation) {
                    opener = Some(item);
                    continue;
                }
                body.start += length as usize;
            }
            if !is_pasted {
                has_left_operand = false;
                spacing |= leader.flags & Token::SPACE_BEFORE;
            }
            // GNU C's `, ## __VA_ARGS__` pastes nothing, and drops the comma if the argument is absent.
            if invocation.is_variable_absent && !body.is_empty() && self.is_variable_after_comma(index + 1, invocation)
            {
                continue;
            }
            let start = self.expander.workspace.len();
            let (spacing_before, spacing_after) = self.append_operand(index, invocation);
            if self.expander.workspace.len() > start {
                if !has_left_operand {
                    self.expander.workspace[start].set_spacing(std::mem::take(&mut spacing) | spacing_before);
                } else if !self.is_variable_after_comma(index, invocation) {
                    self.paste(start);
                }
                has_left_operand = true;
            }
            spacing |= spacing_after;
        }
        spacing
    }

    /// Appends the tokens of one item, and returns any spacing that it adds before and after them.
    #[inline]
    fn append_operand(&mut self, index: usize, invocation: &Invocation) -> (u8, u8) {
        let Item { token, role, .. } = self.macros.items[index];
        let token = invocation.placed(token);
        match role {
            Role::Itself => self.expander.workspace.push(token),
            Role::Expanded(argument) => {
                let expanded = self.expanded_argument(argument, invocation);
                self.append_argument(expanded.tokens);
                return (expanded.spacing_before, expanded.spacing_after);
            }
            Role::Verbatim(argument) => self.append_argument(self.written_argument(argument, invocation)),
            Role::Stringized(argument) => {
                let string = self.stringize(self.written_argument(argument, invocation), token.location);
                self.expander.workspace.push(string);
            }
            Role::Optional { is_stringized: false, .. } => {}
            Role::Optional { length, .. } => {
                let start = self.expander.workspace.len();
                if self.has_variable_arguments(invocation) {
                    self.substitute(index + 1..index + 1 + length as usize, invocation);
                }
                let string = self.stringize(start..self.expander.workspace.len(), token.location);
                self.expander.workspace.truncate(start);
                self.expander.workspace.push(string);
            }
        }
        (0, 0)
    }

    #[inline(always)]
    fn append_argument(&mut self, tokens: Range<usize>) {
        // A short body may use a long argument many times, so the limit is checked before the copy is made.
        let height = self.expander.workspace.len();
        if tokens.len() == 1 {
            self.expander.workspace.push(self.expander.workspace[tokens.start]);
        } else if height <= limits::EXPANSION_TOKENS || self.charge(height) {
            self.expander.workspace.extend_from_within(tokens);
        }
    }

    fn is_variable_after_comma(&self, index: usize, invocation: &Invocation) -> bool {
        let items = &self.macros.items;
        invocation.variable.is_some_and(|variable| items[index].role == Role::Verbatim(variable))
            && items[index].is_pasted
            && items[index - 1].token.kind == TokenKind::Comma
    }

    /// Joins the workspace's token at `right` to the one before it.
    fn paste(&mut self, right: usize) {
        let expander = &mut self.expander;
        let (first, second) = (expander.workspace[right - 1], expander.workspace[right]);
        expander.spelling.clear();
        expander.spelling.extend_from_slice(first.spelling());
        expander.spelling.extend_from_slice(second.spelling());
        let length = expander.spelling.len();
        let scanned = (length > 0).then(|| scan(&expander.spelling, self.syntax));
        if let Some(scanned) = scanned.filter(|scanned| scanned.length == length) {
            let (flags, text) = (first.flags & Token::SPACING | scanned.flags, scanned.name(&expander.spelling));
            expander.workspace[right - 1] = Token { kind: scanned.kind, flags, text, location: first.location };
            expander.workspace.remove(right);
            self.charge(length / 8);
        } else if self.options.language == Language::Assembler
            || (expander.spelling == b"::" && self.options.is_gnu_or(Standard::C23))
        {
            // The parser takes `::` as two colons.
            expander.workspace[right].set_spacing(0);
        } else {
            let (first_text, second_text) = (first.shown(), second.shown());
            let message =
                format!("pasting \"{first_text}\" and \"{second_text}\" does not give a valid preprocessing token");
            self.diagnostics.error(first.location, message);
        }
    }

    fn stringize(&mut self, tokens: Range<usize>, location: Location) -> Token {
        let literal = &mut self.expander.spelling;
        literal.clear();
        literal.push(b'"');
        for token in &self.expander.workspace[tokens] {
            if token.has(Token::SPACE_BEFORE) && literal.len() > 1 {
                literal.push(b' ');
            }
            match token.kind {
                TokenKind::String | TokenKind::Character => text::append_escaped(literal, token.spelling()),
                _ => literal.extend_from_slice(token.spelling()),
            }
        }
        if literal.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            self.diagnostics.warning(Warning::Unnamed, location, "invalid string literal, ignoring final '\\'");
            literal.pop();
        }
        literal.push(b'"');
        let (text, length) = (Name::from_bytes(literal), literal.len());
        self.charge(length / 8);
        Token::new(TokenKind::String, text, location)
    }
}
