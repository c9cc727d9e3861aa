//! Telling directives apart (C17 6.10), and those that are too small for a file of their own.

use rcc_base::{LineMark, Location, Name, Standard, Warning};

use crate::preprocessor::Outcome;
use crate::print::Change;
use crate::token::spell;
use crate::{Language, Preprocessor, Token, TokenKind, text};

impl Preprocessor<'_> {
    /// Obeys the directive that `hash` starts. It may leave tokens pending.
    pub(crate) fn directive(&mut self, hash: Token) {
        self.lexer.in_directive = true;
        let name = self.lexer.next();
        let is_assembly = self.options.language == Language::Assembler;
        let _ = match name.text.as_bytes() {
            _ if name.kind == TokenKind::End => Ok(()),
            _ if name.kind == TokenKind::Number && !is_assembly => self.line_marker(name),
            b"pragma" => return self.pragma_directive(hash),
            b"ident" | b"sccs" => self.ident(name),
            b"define" | b"undef" if self.options.language == Language::Preprocessed => Ok(()),
            b"define" => self.define(name),
            b"undef" => self.undefine(name),
            b"include" | b"include_next" | b"import" => return self.include(name),
            b"embed" if !is_assembly => return self.embed(name),
            b"if" | b"ifdef" | b"ifndef" => return self.open_conditional(hash, name),
            _ if self.continues_conditional(name) => return self.end_of_taken_group(name),
            b"line" => self.line(name),
            b"error" | b"warning" => self.user_message(name),
            _ if is_assembly => {
                // It is a comment, or the assembler's business.
                self.lexer.in_directive = false;
                return self.expander.pending.extend([name, hash]);
            }
            b"assert" | b"unassert" => self.assert(name),
            _ => self.fail(name, format!("invalid preprocessing directive #{}", name.shown())),
        };
        self.leave_directive();
    }

    pub(crate) fn leave_directive(&mut self) {
        self.drop_pending_tokens();
        self.lexer.skip_line();
        self.lexer.in_directive = false;
    }

    pub(crate) fn expect_line_end(&mut self, directive: Token, warning: Warning) {
        let token = self.unexpanded_token();
        self.check_line_end(token, directive, warning);
    }

    pub(crate) fn check_line_end(&self, token: Token, directive: Token, warning: Warning) {
        if token.kind != TokenKind::End {
            let message = format!("extra tokens at end of #{} directive", directive.text);
            self.diagnostics.required(warning, token.location, message);
        }
    }

    /// The tokens up to the end of the line, each read by `next`.
    pub(crate) fn rest_of_line(&mut self, next: fn(&mut Self) -> Token) -> Vec<Token> {
        std::iter::repeat_with(|| next(self)).take_while(|token| token.kind != TokenKind::End).collect()
    }

    fn user_message(&mut self, directive: Token) -> Outcome {
        let words = spell(&self.rest_of_line(|this| this.lexer.next()));
        let message = format!("#{} {}", directive.text, String::from_utf8_lossy(&words));
        if directive.word() == "error" {
            return self.fail(directive, message.trim_end());
        }
        self.extension_before(Standard::C23, directive, "#warning is a GCC extension");
        self.diagnostics.warning(Warning::Cpp, directive.location, message.trim_end());
        Ok(())
    }

    fn ident(&mut self, directive: Token) -> Outcome {
        self.extension(directive, format!("#{} is a GCC extension", directive.text));
        let string = self.expanded_token();
        if string.kind != TokenKind::String {
            return self.fail(directive, format!("invalid #{} directive", directive.text));
        }
        self.echo(directive.location, [b"#ident ", string.spelling()].concat());
        self.expect_line_end(directive, Warning::Unnamed);
        Ok(())
    }

    /// What describes the current line.
    pub(crate) fn current_mark(&self) -> LineMark {
        let start = self.lexer.location();
        let unknown = LineMark { start, file: Name::EMPTY, line: 1, is_system: false, included_from: Location::NONE };
        self.diagnostics.sources().line_mark(start).unwrap_or(unknown)
    }

    /// `# line digit-sequence "s-char-sequence"?`
    fn line(&mut self, directive: Token) -> Outcome {
        let number = self.expanded_token();
        let mark = self.line_and_file(number)?;
        let greatest = if self.is_at_least(Standard::C99) { i32::MAX as u32 } else { i16::MAX as u32 };
        if mark.line == 0 || mark.line > greatest {
            self.extension(number, "line number out of range");
        }
        let token = self.expanded_token();
        self.check_line_end(token, directive, Warning::Unnamed);
        self.renumber(mark, Change::Rename);
        Ok(())
    }

    /// `# digit-sequence "s-char-sequence" flags`, as `-E` writes it.
    fn line_marker(&mut self, number: Token) -> Outcome {
        self.extension(number, "style of line directive is a GCC extension");
        let is_named = self.lexer.peek().is_some();
        let mut mark = self.line_and_file(number)?;
        mark.is_system &= !is_named;
        let mut change = Change::Rename;
        for flag in self.rest_of_line(Self::source_token) {
            match flag.spelling() {
                b"1" => (change, mark.included_from) = (Change::Enter, number.location),
                b"2" => {
                    let includer = self.diagnostics.sources().line_mark(mark.included_from);
                    (change, mark.included_from) =
                        (Change::Leave, includer.map_or(Location::NONE, |mark| mark.included_from));
                }
                b"3" => mark.is_system = true,
                b"4" => {}
                _ => return self.fail(flag, format!("invalid flag \"{}\" in line directive", flag.shown())),
            }
        }
        self.renumber(mark, change);
        Ok(())
    }

    fn line_and_file(&mut self, number: Token) -> Outcome<LineMark> {
        let digits = number.shown().replace('\'', "");
        if number.kind != TokenKind::Number || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return self.fail(number, format!("\"{}\" after #line is not a positive integer", number.shown()));
        }
        let mut mark = self.current_mark();
        mark.line = digits.parse().unwrap_or_else(|_| {
            self.diagnostics.required(Warning::Unnamed, number.location, "line number out of range");
            u32::MAX
        });
        let name = self.expanded_token();
        match name.spelling() {
            _ if name.kind == TokenKind::End => {}
            spelling @ [b'"', ..] if name.kind == TokenKind::String => {
                mark.file = Name::from_bytes(&text::unquoted(spelling))
            }
            _ => return self.fail(name, format!("\"{}\" is not a valid filename", name.shown())),
        }
        Ok(mark)
    }

    /// Makes `mark` describe the lines after this directive.
    fn renumber(&mut self, mark: LineMark, change: Change) {
        self.lexer.skip_line();
        let start = self.lexer.next_line();
        self.diagnostics.sources_mut().add_line_mark(LineMark { start, ..mark });
        self.note_file_change(start, change);
    }
}
