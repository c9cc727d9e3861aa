//! Conditional inclusion (C17 6.10.1). A false group is passed over without being made into tokens.
//!
//! A file that is all one `#ifndef NAME` or `#if !defined NAME` is remembered as *guarded* by that name, and is not
//! opened again while the name is defined.

use rcc_base::{Diagnostic, Name, Standard, Warning};

use crate::{Preprocessor, Token};

pub(crate) struct Conditional {
    /// The name of the directive that opened it.
    opener: Token,
    was_taken: bool,
    has_else: bool,
    /// The macro that guards the file, if this turns out to be all of it.
    guard: Option<Name>,
}

/// The value of a condition.
#[derive(Clone, Copy, Default)]
pub(crate) struct Condition {
    pub holds: bool,
    /// The condition is just that this macro is not defined.
    pub undefined: Option<Name>,
}

impl Preprocessor<'_> {
    pub(crate) fn open_conditional(&mut self, hash: Token, opener: Token) {
        let condition = self.condition(opener);
        let guard = if hash.location == self.file.first_token { condition.undefined } else { None };
        self.conditionals.push(Conditional { opener, was_taken: condition.holds, has_else: false, guard });
        if !condition.holds {
            self.skip_groups();
        }
    }

    /// Reads the rest of the directive `name`, which is of the `#if` or `#elif` family.
    fn condition(&mut self, name: Token) -> Condition {
        let word = name.text.as_bytes();
        let condition = if word.ends_with(b"def") {
            self.macro_name(name).map(|tested| {
                self.expect_line_end(name, Warning::Unnamed);
                let is_negated = word.ends_with(b"ndef");
                let holds = self.macros.find(tested.text).is_some() != is_negated;
                Condition { holds, undefined: is_negated.then_some(tested.text) }
            })
        } else {
            self.controlling_expression(name)
        };
        self.leave_directive();
        condition.unwrap_or_default()
    }

    pub(crate) fn continues_conditional(&self, name: Token) -> bool {
        match name.text.as_bytes() {
            b"elif" | b"else" | b"endif" => true,
            b"elifdef" | b"elifndef" => self.options.is_gnu_or(Standard::C23),
            _ => false,
        }
    }

    pub(crate) fn end_of_taken_group(&mut self, name: Token) {
        if self.conditionals.len() == self.file.outer_conditionals {
            self.diagnostics.error(name.location, format!("#{} without #if", name.text));
            self.leave_directive();
        } else if !self.next_group(name) {
            self.skip_groups();
        }
    }

    /// Obeys `#elif`, `#else` or `#endif`, and says whether the text after it is wanted.
    fn next_group(&mut self, name: Token) -> bool {
        let Some(mut conditional) = self.conditionals.pop() else { return true };
        let word = name.text.as_bytes();
        if matches!(word, b"else" | b"endif") {
            self.expect_line_end(name, Warning::EndifLabels);
        }
        if word == b"endif" {
            self.leave_directive();
            if conditional.guard.is_some() && self.lexer.peek().is_none() {
                self.files.all[self.file.index].guard = conditional.guard;
            }
            return true;
        }
        if conditional.has_else {
            let error = Diagnostic::error(name.location, format!("#{} after #else", name.text));
            self.diagnostics.report(error.with_note(conditional.opener.location, "the conditional began here"));
        }
        if word.ends_with(b"def") {
            self.extension_before(Standard::C23, name, &format!("#{} before C23 is a GCC extension", name.text));
        }
        let is_taken = !conditional.was_taken && (word == b"else" || self.condition(name).holds);
        self.leave_directive();
        conditional.was_taken |= is_taken;
        conditional.has_else |= word == b"else";
        self.conditionals.push(Conditional { guard: None, ..conditional });
        is_taken
    }

    /// Passes over text until a group of the innermost conditional is taken, or it ends.
    fn skip_groups(&mut self) {
        let mut depth = 0usize;
        while self.lexer.skip_to_directive() {
            let name = self.lexer.next();
            match name.text.as_bytes() {
                b"if" | b"ifdef" | b"ifndef" => depth += 1,
                b"endif" if depth > 0 => depth -= 1,
                _ if depth == 0 && self.continues_conditional(name) && self.next_group(name) => return,
                _ => {}
            }
        }
        self.lexer.in_directive = false;
    }

    /// Reports the conditionals that the current file has left open.
    pub(crate) fn close_conditionals(&mut self) {
        for conditional in self.conditionals.drain(self.file.outer_conditionals..).rev() {
            let word = if conditional.has_else { "else" } else { conditional.opener.word() };
            self.diagnostics.error(conditional.opener.location, format!("unterminated #{word}"));
        }
    }
}
