//! `#define` and `#undef` (C17 6.10.3). A body is checked and compiled once, into the items that expansion runs through.
//!
//! Most macros of a header are never used. So a body in which nothing could be wrong is read only when it is needed.

use rcc_base::{Diagnostic, Name, Severity, Standard, Warning};

use crate::lexer::Lexer;
use crate::macros::{Form, Item, Macro, MacroId, Role, widened};
use crate::preprocessor::{Failed, Outcome};
use crate::{Language, Preprocessor, Token, TokenKind, limits};

/// The macro whose body is being read.
#[derive(Clone, Copy)]
struct Header {
    form: Form,
    first_parameter: usize,
    parameter_count: usize,
}

impl<'a> Preprocessor<'a> {
    /// Reads the name that a directive is about.
    #[inline(always)]
    pub(crate) fn macro_name(&mut self, directive: Token) -> Outcome<Token> {
        let name = self.source_token();
        match name.kind {
            TokenKind::Identifier => Ok(name),
            TokenKind::End => self.fail(name, format!("no macro name given in #{} directive", directive.text)),
            _ => self.fail(name, "macro names must be identifiers"),
        }
    }

    #[inline(always)]
    fn definable_name(&mut self, directive: Token) -> Outcome<Token> {
        let name = self.macro_name(directive)?;
        if name.text == self.words.defined {
            return self.fail(name, "\"defined\" cannot be used as a macro name");
        }
        if self.poisoned.contains(&name.text) { Err(Failed) } else { Ok(name) }
    }

    pub(crate) fn undefine(&mut self, directive: Token) -> Outcome {
        let name = self.definable_name(directive)?;
        if self.macros.find(name.text).is_some_and(|id| matches!(self.macros[id].form, Form::Dynamic(_))) {
            self.diagnostics.warning(
                Warning::BuiltinMacroRedefined,
                name.location,
                format!("undefining \"{}\"", name.text),
            );
        }
        self.macros.bind(name.text, None);
        if self.lists_definitions {
            self.echo(name.location, [b"#undef ", name.spelling()].concat());
        }
        self.expect_line_end(directive, Warning::Unnamed);
        Ok(())
    }

    pub(crate) fn define(&mut self, directive: Token) -> Outcome {
        let name = self.definable_name(directive)?;
        let previous = self.macros.find(name.text);
        if let Some(previous) = previous {
            self.read_body(previous);
        }
        let (first_parameter, first_item) = (self.macros.parameters.len(), self.macros.items.len());
        let may_wait =
            previous.is_none() && !self.lists_definitions && !self.lists_only_names && self.poisoned.is_empty();
        let wait = |this: &mut Self| if may_wait { this.lexer.skip_plain_body(&mut this.unread_bodies) } else { None };
        let (mut form, mut first, mut unread) = (Form::Object, None, wait(self));
        if unread.is_none() {
            let token = self.source_token();
            if !token.has(Token::SPACE_BEFORE) && token.kind == TokenKind::LeftParenthesis {
                form = self.parameter_list(first_parameter)?;
                unread = wait(self);
            } else {
                self.check_space_after_name(token);
                first = Some(token);
            }
        }
        let end = if unread.is_some() {
            self.lexer.location()
        } else {
            let mut first = first.unwrap_or_else(|| self.source_token());
            first.set_spacing(0);
            let parameter_count = self.macros.parameters.len() - first_parameter;
            self.replacement_list(first, Header { form, first_parameter, parameter_count }, false)?.location
        };
        let id = self.macros.define(Macro {
            name: name.text,
            location: name.location,
            form,
            is_active: false,
            parameters: first_parameter as u32..self.macros.parameters.len() as u32,
            body: first_item as u32..self.macros.items.len() as u32,
            unread,
            extent: end.offset_from(name.location) as u32,
        });
        if let Some(previous) = previous {
            self.check_redefinition(previous, &self.macros[id]);
        }
        if self.lists_only_names {
            self.echo(name.location, [b"#define ", name.spelling()].concat());
        } else if self.lists_definitions {
            self.echo(name.location, self.macros.directive(id));
        }
        Ok(())
    }

    fn check_space_after_name(&self, next: Token) {
        if !next.has(Token::SPACE_BEFORE) && next.kind != TokenKind::End && self.is_at_least(Standard::C99) {
            let message = "ISO C99 requires whitespace after the macro name";
            self.diagnostics.required(Warning::Unnamed, next.location, message);
        }
    }

    /// Compiles the macro's body, if that was put off.
    #[inline]
    pub(crate) fn read_body(&mut self, id: MacroId) {
        if let Some(index) = self.macros[id].unread {
            self.read_body_from(id, self.unread_bodies[index as usize].clone());
        }
    }

    #[inline(never)]
    fn read_body_from(&mut self, id: MacroId, lexer: Lexer<'a>) {
        let (form, parameters) = (self.macros[id].form, widened(&self.macros[id].parameters));
        let header = Header { form, first_parameter: parameters.start, parameter_count: parameters.len() };
        // A name that has been poisoned since the definition may still be used through it.
        let aside = (std::mem::replace(&mut self.lexer, lexer), std::mem::take(&mut self.poisoned));
        let (first_item, mut first) = (self.macros.items.len() as u32, self.source_token());
        first.set_spacing(0);
        assert!(self.replacement_list(first, header, false).is_ok(), "nothing is wrong with a plain body");
        self.macros.set_body(id, first_item..self.macros.items.len() as u32);
        (self.lexer, self.poisoned) = aside;
    }

    fn check_redefinition(&self, previous: MacroId, definition: &Macro) {
        let previous = &self.macros[previous];
        if self.macros.are_alike(previous, definition) {
            return;
        }
        let message = format!("\"{}\" redefined", definition.name);
        if matches!(previous.form, Form::Dynamic(_)) {
            return self.diagnostics.required(Warning::BuiltinMacroRedefined, definition.location, message);
        }
        let diagnostic = Diagnostic::new(Severity::Required(Warning::Unnamed), definition.location, message);
        self.diagnostics
            .report(diagnostic.with_note(previous.location, "this is the location of the previous definition"));
    }

    /// `identifier-list? ...? )`, where GNU C lets the last name stand before the dots.
    fn parameter_list(&mut self, first: usize) -> Outcome<Form> {
        loop {
            let mut token = self.source_token();
            let count = self.macros.parameters.len() - first;
            match token.kind {
                TokenKind::RightParenthesis if count == 0 => return Ok(Form::Function),
                _ if count == limits::MACRO_PARAMETERS => {
                    return self.fail(token, format!("a macro may have at most {count} parameters"));
                }
                TokenKind::Ellipsis => {
                    if !self.is_at_least(Standard::C99) {
                        self.variadic_extension(token, "anonymous variadic macros were introduced in C99");
                    }
                    self.macros.parameters.push(self.words.variable_arguments);
                }
                TokenKind::Identifier if self.macros.parameters[first..].contains(&token.text) => {
                    return self.fail(token, format!("duplicate macro parameter \"{}\"", token.text));
                }
                TokenKind::Identifier => {
                    self.check_variadic_word(token);
                    self.macros.parameters.push(token.text);
                    token = self.source_token();
                    if token.kind == TokenKind::Ellipsis {
                        self.variadic_extension(token, "ISO C does not permit named variadic macros");
                    }
                }
                _ => return self.expected(token, "parameter name"),
            }
            match token.kind {
                TokenKind::Comma => {}
                TokenKind::RightParenthesis => return Ok(Form::Function),
                TokenKind::Ellipsis => {
                    let closer = self.source_token();
                    let is_closed = closer.kind == TokenKind::RightParenthesis;
                    return if is_closed { Ok(Form::Variadic) } else { self.expected(closer, "')' after \"...\"") };
                }
                _ => return self.expected(token, "',' or ')'"),
            }
        }
    }

    /// Compiles tokens from `token` up to the end of the line or of a `__VA_OPT__`, and returns that end.
    fn replacement_list(&mut self, mut token: Token, header: Header, is_optional: bool) -> Outcome<Token> {
        let mut paste: Option<Token> = None;
        let mut depth = 0;
        let mut last_item = None;
        loop {
            let is_closer = is_optional && depth == 0 && token.kind == TokenKind::RightParenthesis;
            if token.kind == TokenKind::End || is_closer {
                return paste.map_or(Ok(token), |paste| self.misplaced_paste(paste, is_optional));
            }
            depth += i32::from(token.kind == TokenKind::LeftParenthesis);
            depth -= i32::from(token.kind == TokenKind::RightParenthesis);
            if token.kind == TokenKind::HashHash {
                let Some(left) = last_item else { return self.misplaced_paste(token, is_optional) };
                keep_verbatim(&mut self.macros.items[left]);
                paste = Some(token);
                token = self.source_token();
                continue;
            }
            let index = self.macros.items.len();
            token = self.body_item(token, header, is_optional)?;
            if paste.take().is_some() {
                self.macros.items[index].is_pasted = true;
                keep_verbatim(&mut self.macros.items[index]);
            }
            last_item = Some(index);
        }
    }

    fn misplaced_paste(&self, paste: Token, is_optional: bool) -> Outcome<Token> {
        let place = if is_optional { "__VA_OPT__" } else { "a macro expansion" };
        self.fail(paste, format!("'##' cannot appear at either end of {place}"))
    }

    /// Compiles the item that starts at `first`, and returns the token after it.
    fn body_item(&mut self, first: Token, header: Header, is_optional: bool) -> Outcome<Token> {
        let is_stringized = first.kind == TokenKind::Hash && header.form != Form::Object;
        let mut token = if is_stringized { self.source_token() } else { first };
        let role = match self.parameter_index(token, header) {
            Some(index) if is_stringized => Role::Stringized(index),
            Some(index) => Role::Expanded(index),
            None if header.form == Form::Variadic && token.text == self.words.optional => {
                if is_optional {
                    return self.fail(token, "__VA_OPT__ may not appear in a __VA_OPT__");
                }
                Role::Optional { length: 0, is_stringized }
            }
            None if is_stringized && self.options.language == Language::Assembler => {
                self.macros.items.push(Item { token: first, role: Role::Itself, is_pasted: false });
                return Ok(token);
            }
            None if is_stringized => return self.fail(first, "'#' is not followed by a macro parameter"),
            None => {
                self.check_variadic_word(token);
                self.check_quotes(token);
                Role::Itself
            }
        };
        token.set_spacing(first.flags);
        let index = self.macros.items.len();
        self.macros.items.push(Item { token, role, is_pasted: false });
        if matches!(role, Role::Optional { .. }) {
            let length = self.optional_contents(token, header)?;
            self.macros.items[index].role = Role::Optional { length, is_stringized };
        }
        Ok(self.source_token())
    }

    /// Compiles the parentheses after `__VA_OPT__`, and returns how many items they hold.
    fn optional_contents(&mut self, keyword: Token, header: Header) -> Outcome<u32> {
        self.extension_before(Standard::C23, keyword, "__VA_OPT__ is not available until C23");
        if self.source_token().kind != TokenKind::LeftParenthesis {
            return self.fail(keyword, "__VA_OPT__ must be followed by an open parenthesis");
        }
        let (first_item, first) = (self.macros.items.len(), self.source_token());
        if self.replacement_list(first, header, true)?.kind == TokenKind::End {
            return self.fail(keyword, "unterminated __VA_OPT__");
        }
        Ok((self.macros.items.len() - first_item) as u32)
    }

    fn parameter_index(&self, token: Token, header: Header) -> Option<u16> {
        let is_named = |name: &Name| *name == token.text;
        self.macros.parameters[header.first_parameter..][..header.parameter_count]
            .iter()
            .position(is_named)
            .map(|index| index as u16)
    }

    fn variadic_extension(&self, at: Token, message: &str) {
        if self.options.language == Language::C {
            self.diagnostics.required(Warning::VariadicMacros, at.location, message);
        }
    }

    fn check_variadic_word(&self, token: Token) {
        if token.text == self.words.variable_arguments || token.text == self.words.optional {
            let message = format!("{} can only appear in the expansion of a C99 variadic macro", token.text);
            self.diagnostics.required(Warning::Unnamed, token.location, message);
        }
    }
}

fn keep_verbatim(item: &mut Item) {
    if let Role::Expanded(index) = item.role {
        item.role = Role::Verbatim(index);
    }
}
