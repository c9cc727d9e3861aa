//! `#pragma` and `_Pragma` (C17 6.10.6, 6.10.9). Those that are not the preprocessor's go on in the stream, between
//! `Pragma` and `PragmaEnd`.

use rcc_base::{LineMark, Location, Name, Warning, WarningRequest};

use crate::preprocessor::{Failed, Outcome};
use crate::print::Change;
use crate::{Preprocessor, Token, TokenKind, text};

impl Preprocessor<'_> {
    pub(crate) fn pragma_directive(&mut self, hash: Token) {
        let first = self.lexer.next();
        let second = (first.word() == "GCC").then(|| self.lexer.next());
        let is_count = second.is_some_and(|second| second.word() == "unroll");
        let takes_macros = is_count || matches!(first.word(), "message" | "redefine_extname");
        let mut tokens = self.rest_of_line(if takes_macros { Self::expanded_token } else { |this| this.lexer.next() });
        tokens.splice(..0, [first].into_iter().chain(second).filter(|token| token.kind != TokenKind::End));
        self.leave_directive();
        self.pragma(hash.location, &tokens);
    }

    pub(crate) fn pragma_operator(&mut self, operator: Token) -> Outcome {
        self.is_in_operator = true;
        let mut take = |kind| Some(self.expanded_token()).filter(|token| token.kind == kind);
        let string = take(TokenKind::LeftParenthesis).and_then(|_| take(TokenKind::String));
        let is_closed = string.is_some() && take(TokenKind::RightParenthesis).is_some();
        self.is_in_operator = false;
        let (Some(string), true) = (string, is_closed) else {
            return self.fail(operator, "_Pragma takes a parenthesized string literal");
        };
        let text = text::destringized(string.spelling()).into();
        let mut lexer = self.lexer.for_text(self.syntax, text, Location::NONE);
        let tokens = std::iter::repeat_with(|| lexer.next()).take_while(|token| token.kind != TokenKind::End);
        let place =
            |token: Token| Token { location: operator.location, flags: token.flags & !Token::STARTS_LINE, ..token };
        self.pragma(operator.location, &tokens.map(place).collect::<Vec<_>>());
        Ok(())
    }

    fn pragma(&mut self, location: Location, tokens: &[Token]) {
        let word = |index: usize| tokens.get(index).map_or("", |token| token.word());
        // Two of them are the compiler's, so `-E` passes them on.
        let is_printing = self.events.is_some();
        let _ = match (word(0), word(1)) {
            ("once", _) => self.pragma_once(location),
            ("push_macro" | "pop_macro", _) => self.push_or_pop_macro(tokens),
            ("GCC", "poison") => self.poison(&tokens[2..]),
            ("GCC", "system_header") => self.system_header(location),
            ("GCC", "warning" | "error") => self.pragma_message(tokens[1], &tokens[2..]),
            ("GCC", "dependency") => Ok(()),
            ("message", _) if !is_printing => self.pragma_message(tokens[0], &tokens[1..]),
            ("GCC", "diagnostic") => {
                self.diagnostic_pragma(tokens[1], &tokens[2..]);
                if is_printing { self.pass_on(location, tokens) } else { Ok(()) }
            }
            _ => self.pass_on(location, tokens),
        };
    }

    fn pass_on(&mut self, location: Location, tokens: &[Token]) -> Outcome {
        let pending = &mut self.expander.pending;
        pending.push(Token::new(TokenKind::PragmaEnd, Name::EMPTY, location));
        pending.extend(tokens.iter().rev().map(|&token| Token { flags: token.flags | Token::NEVER_EXPANDS, ..token }));
        pending.push(Token::new(TokenKind::Pragma, Name::EMPTY, location));
        Ok(())
    }

    fn pragma_once(&mut self, location: Location) -> Outcome {
        if self.includers.is_empty() {
            self.diagnostics.warning(Warning::Unnamed, location, "#pragma once in main file");
        }
        self.files.once_only.push(self.file.index);
        Ok(())
    }

    fn push_or_pop_macro(&mut self, tokens: &[Token]) -> Outcome {
        use TokenKind::{LeftParenthesis, RightParenthesis, String};
        if !tokens[1..].iter().map(|token| token.kind).take(3).eq([LeftParenthesis, String, RightParenthesis]) {
            return self.fail(tokens[0], format!("invalid #pragma {} directive", tokens[0].text));
        }
        let name = Name::from_bytes(&text::unquoted(tokens[2].spelling()));
        if tokens[0].word() == "push_macro" {
            self.pushed_macros.push((name, self.macros.find(name)));
        } else if let Some(index) = self.pushed_macros.iter().rposition(|pushed| pushed.0 == name) {
            self.macros.bind(name, self.pushed_macros.remove(index).1);
        }
        Ok(())
    }

    fn poison(&mut self, names: &[Token]) -> Outcome {
        for &name in names {
            if name.kind != TokenKind::Identifier {
                return self.fail(name, "invalid #pragma GCC poison directive");
            }
            if self.macros.find(name.text).is_some() {
                self.diagnostics.warning(
                    Warning::Unnamed,
                    name.location,
                    format!("poisoning existing macro \"{}\"", name.text),
                );
                self.macros.bind(name.text, None);
            }
            self.poisoned.insert(name.text);
        }
        Ok(())
    }

    fn system_header(&mut self, location: Location) -> Outcome {
        if self.includers.is_empty() {
            self.diagnostics.warning(Warning::Unnamed, location, "#pragma system_header ignored outside include file");
            return Ok(());
        }
        let start = self.lexer.location();
        let line = self.diagnostics.sources().position(start).ok_or(Failed)?.line;
        let mark = LineMark { start, line, is_system: true, ..self.current_mark() };
        self.diagnostics.sources_mut().add_line_mark(mark);
        self.note_file_change(start, Change::Rename);
        Ok(())
    }

    /// `message`, `GCC warning` or `GCC error`, with strings that may be in parentheses.
    fn pragma_message(&self, keyword: Token, operands: &[Token]) -> Outcome {
        let strings = match operands {
            [open, inner @ .., _] if open.kind == TokenKind::LeftParenthesis => inner,
            _ => operands,
        };
        let strings: Vec<_> = strings.iter().take_while(|token| token.kind == TokenKind::String).collect();
        let bytes: Vec<_> = strings.iter().flat_map(|string| text::unquoted(string.spelling())).collect();
        let message = String::from_utf8_lossy(&bytes);
        match keyword.word() {
            "message" if strings.is_empty() => self.bad_pragma(keyword, "expected a string after '#pragma message'"),
            "message" => self.diagnostics.note(keyword.location, &format!("'#pragma message: {message}'")),
            word if strings.is_empty() => {
                return self.fail(keyword, format!("invalid \"#pragma GCC {word}\" directive"));
            }
            "warning" => self.diagnostics.warning(Warning::Unnamed, strings[0].location, message),
            _ => self.diagnostics.error(strings[0].location, message),
        }
        Ok(())
    }

    fn bad_pragma(&self, at: Token, message: &str) {
        self.diagnostics.warning(Warning::Pragmas, at.location, message);
    }

    fn diagnostic_pragma(&mut self, keyword: Token, operands: &[Token]) {
        let change = |requests: &[WarningRequest]| {
            let option = operands.get(1).filter(|token| token.kind == TokenKind::String);
            let option = option.map(|string| text::unquoted(string.spelling())).unwrap_or_default();
            match String::from_utf8_lossy(&option).strip_prefix("-W") {
                Some(name) => self.diagnostics.change_policy(name, requests),
                None => self.bad_pragma(keyword, "expected a warning option after '#pragma GCC diagnostic' kind"),
            }
        };
        match operands.first().map_or("", |token| token.word()) {
            "push" => self.diagnostics.push_policy(),
            "pop" => self.diagnostics.pop_policy(),
            "ignored" => change(&[WarningRequest::Hide]),
            "warning" => change(&[WarningRequest::Show, WarningRequest::NotError]),
            "error" => change(&[WarningRequest::Error]),
            "ignored_attributes" => {}
            _ => self.bad_pragma(keyword, "expected [error|warning|ignored|push|pop] after '#pragma GCC diagnostic'"),
        }
        self.diagnostics.apply_policy_from(self.lexer.location());
        self.has_policy_in_macro |= self.expander.is_in_macro();
    }
}
