//! Macro replacement (C17 6.10.3).
//!
//! A replacement is pushed, reversed, on one stack of pending tokens, with a frame that notes the height beneath it.
//! The macro is *active* until a token below that height is asked for. The name of an active macro is marked as it is
//! read, and never expands afterwards; so no token needs a hide set.
//!
//! Arguments and half-built replacements live in a second stack, the workspace. To expand an argument, it is pushed on
//! the pending stack over an `End` token and read back. Nothing is allocated once the two stacks have grown.

use std::ops::Range;

use rcc_base::{Diagnostic, Location, Name, Standard};

use crate::macros::{Form, Item, Macro, MacroId, Role, widened};
use crate::{PackedToken, Preprocessor, Token, TokenKind, limits};

struct Frame {
    /// The height of the pending stack beneath this macro's tokens.
    floor: usize,
    id: MacroId,
    /// The spacing that an empty argument at the end of the body leaves for the next token.
    spacing_after: u8,
}

/// An argument with its macros expanded, and the spacing that empty ones leave at its two ends.
#[derive(Clone, Default)]
pub(crate) struct Expanded {
    pub tokens: Range<usize>,
    pub spacing_before: u8,
    pub spacing_after: u8,
}

/// Ranges are of the workspace.
struct Argument {
    written: Range<usize>,
    expanded: Option<Expanded>,
}

#[derive(Default)]
pub(crate) struct Expander {
    pub pending: Vec<Token>,
    /// What comes after the pending tokens, and before the rest of the file.
    pub embedding: Option<Box<crate::embed::Embedding>>,
    frames: Vec<Frame>,
    pub workspace: Vec<Token>,
    arguments: Vec<Argument>,
    /// Pragmas from among the arguments, which go before the replacement.
    hoisted: Vec<Token>,
    pub spelling: Vec<u8>,
    /// The spacing of a macro's name, which goes to the next token.
    carried_spacing: u8,
    /// How many arguments are being expanded, one within another.
    pub argument_depth: usize,
    /// Arguments are being read, which may not run past the end of a file.
    pub is_collecting: bool,
    /// The name of the macro that all others now being expanded came from.
    pub outermost: Location,
    /// Tokens handled since `outermost`.
    work: usize,
}

impl Expander {
    /// Whether the next token is the file's, just as it stands there.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.frames.is_empty() && self.pending.is_empty() && self.embedding.is_none() && self.carried_spacing == 0
    }

    /// Whether the last token read came from a macro.
    #[inline]
    pub fn is_in_macro(&self) -> bool {
        !self.frames.is_empty()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Invocation {
    name: Token,
    definition: Location,
    /// What stands for `definition` in this expansion, if that is recorded.
    expansion: Option<Location>,
    first_argument: usize,
    /// The index of the variable argument, if the macro has one.
    pub variable: Option<u16>,
    /// The variable argument was left out, comma and all.
    pub is_variable_absent: bool,
}

impl Invocation {
    /// A token of the body, placed in this expansion.
    #[inline]
    pub(crate) fn placed(&self, token: Token) -> Token {
        let in_expansion = |start: Location| start.advanced(token.location.offset_from(self.definition));
        Token { location: self.expansion.map_or(self.name.location, in_expansion), ..token }
    }
}

impl Preprocessor<'_> {
    /// The next token, with macros replaced.
    #[inline]
    pub(crate) fn expanded_token(&mut self) -> Token {
        self.expanded_and_packed().unpacked()
    }

    fn expanded_and_packed(&mut self) -> PackedToken {
        self.expanded_in_line()
    }

    #[inline(always)]
    pub(crate) fn expanded_in_line(&mut self) -> PackedToken {
        loop {
            let token = self.unexpanded_token();
            if let Some(token) = self.unless_replaced(token) {
                return token;
            }
        }
    }

    /// There is no token if this one names a macro, whose replacement is then pending.
    #[inline(always)]
    pub(crate) fn unless_replaced(&mut self, mut token: Token) -> Option<PackedToken> {
        token.flags |= std::mem::take(&mut self.expander.carried_spacing);
        if token.kind != TokenKind::Identifier || token.has(Token::NEVER_EXPANDS) {
            return Some(token.packed());
        }
        let Some(id) = self.macros.find(token.text) else { return Some(token.packed()) };
        self.expand(id, token.packed()).map(Token::packed)
    }

    #[inline(always)]
    pub(crate) fn unexpanded_token(&mut self) -> Token {
        self.leave_finished_macros();
        let Some(mut token) = self.expander.pending.last().copied() else { return self.file_token() };
        if token.kind == TokenKind::Identifier
            && self.macros.find(token.text).is_some_and(|id| self.macros[id].is_active)
        {
            token.flags |= Token::NEVER_EXPANDS;
        }
        // The end of an argument stays, however often it is read.
        if token.kind != TokenKind::End {
            self.expander.pending.pop();
        }
        token
    }

    #[inline]
    fn leave_finished_macros(&mut self) {
        let height = self.expander.pending.len();
        while let Some(frame) = self.expander.frames.pop_if(|frame| frame.floor >= height) {
            self.macros.set_active(frame.id, false);
            self.expander.carried_spacing |= frame.spacing_after;
        }
    }

    pub(crate) fn drop_pending_tokens(&mut self) {
        self.expander.pending.clear();
        self.expander.embedding = None;
        self.leave_finished_macros();
        self.expander.carried_spacing = 0;
    }

    /// Pushes the replacement of the macro that `name` names, or else returns the token that stands in its place.
    #[inline(never)]
    fn expand(&mut self, id: MacroId, name: PackedToken) -> Option<Token> {
        let name = name.unpacked();
        if !self.expander.is_in_macro() && self.expander.argument_depth == 0 {
            (self.expander.outermost, self.expander.work) = (name.location, 0);
        }
        let form = self.macros[id].form;
        match form {
            Form::Dynamic(dynamic) => return self.expand_dynamic(dynamic, name),
            Form::Object => {}
            Form::Function | Form::Variadic if self.is_before_parenthesis() => {}
            Form::Function | Form::Variadic => return Some(name),
        }
        self.read_body(id);
        if form == Form::Object && self.macros.items[widened(&self.macros[id].body)].iter().all(Item::is_plain) {
            self.push_plain_body(id, name);
            return None;
        }
        self.expand_in_workspace(id, name)
    }

    #[inline(never)]
    fn expand_in_workspace(&mut self, id: MacroId, name: Token) -> Option<Token> {
        let (base, first_argument) = (self.expander.workspace.len(), self.expander.arguments.len());
        let first_hoisted = self.expander.hoisted.len();
        let invocation = self.invocation(id, name);
        if let Some(invocation) = &invocation {
            self.push_replacement(id, invocation);
        }
        if self.expander.hoisted.len() > first_hoisted {
            self.expander.pending.extend(self.expander.hoisted.drain(first_hoisted..).rev());
        }
        self.expander.workspace.truncate(base);
        self.expander.arguments.truncate(first_argument);
        invocation.is_none().then_some(Token { flags: name.flags | Token::NEVER_EXPANDS, ..name })
    }

    /// Most macros are objects with nothing to paste, which need no workspace.
    #[inline]
    fn push_plain_body(&mut self, id: MacroId, name: Token) {
        let (body, invocation) = (widened(&self.macros[id].body), self.recorded_invocation(id, name));
        if self.charge(body.len()) {
            let expander = &mut self.expander;
            expander.frames.push(Frame { floor: expander.pending.len(), id, spacing_after: 0 });
            expander.pending.extend(self.macros.items[body].iter().rev().map(|item| invocation.placed(item.token)));
            expander.carried_spacing = name.flags & Token::SPACING;
            self.macros.set_active(id, true);
        }
    }

    /// An invocation with no arguments so far.
    #[inline]
    fn recorded_invocation(&self, id: MacroId, name: Token) -> Invocation {
        let Macro { location: definition, extent, ref body, .. } = self.macros[id];
        let expansion = if self.options.track_expansions && !body.is_empty() {
            self.diagnostics.sources_mut().add_expansion(name.text, definition, extent, name.location)
        } else {
            None
        };
        Invocation { name, definition, expansion, first_argument: 0, variable: None, is_variable_absent: false }
    }

    pub(crate) fn is_before_parenthesis(&mut self) -> bool {
        self.leave_finished_macros();
        match self.expander.pending.last() {
            Some(token) => token.kind == TokenKind::LeftParenthesis,
            None => self.lexer.peek().is_some_and(|(_, byte)| byte == b'('),
        }
    }

    /// Reads and counts the arguments, if the macro takes any.
    fn invocation(&mut self, id: MacroId, name: Token) -> Option<Invocation> {
        let definition = &self.macros[id];
        let first_argument = self.expander.arguments.len();
        let variable = (definition.form == Form::Variadic).then(|| definition.parameters.len() as u16 - 1);
        let mut is_variable_absent = false;
        if definition.form != Form::Object {
            let was_collecting = std::mem::replace(&mut self.expander.is_collecting, true);
            let kept_comments = std::mem::take(&mut self.lexer.keeps_comments);
            let is_closed = self.collect_arguments(variable);
            (self.expander.is_collecting, self.lexer.keeps_comments) = (was_collecting, kept_comments);
            if !is_closed {
                self.diagnostics
                    .error(name.location, format!("unterminated argument list invoking macro \"{}\"", name.text));
                return None;
            }
            is_variable_absent = self.count_arguments(id, name, first_argument)?;
        }
        Some(Invocation { first_argument, variable, is_variable_absent, ..self.recorded_invocation(id, name) })
    }

    /// Reads from the opening parenthesis to the closing one, and says whether there was one.
    fn collect_arguments(&mut self, variable: Option<u16>) -> bool {
        if self.collect_pending_arguments(variable) {
            return true;
        }
        self.unexpanded_token();
        let (mut start, mut index, mut depth) = (self.expander.workspace.len(), 0, 0);
        loop {
            let mut token = self.unexpanded_token();
            token.flags |= std::mem::take(&mut self.expander.carried_spacing);
            let ends_argument = match token.kind {
                TokenKind::End => return false,
                TokenKind::Pragma => {
                    self.hoist_pragma(token);
                    continue;
                }
                TokenKind::LeftParenthesis => {
                    depth += 1;
                    false
                }
                TokenKind::RightParenthesis => {
                    depth -= 1;
                    depth < 0
                }
                TokenKind::Comma => depth == 0 && variable.is_none_or(|variable| index < usize::from(variable)),
                _ => false,
            };
            let expander = &mut self.expander;
            if !ends_argument {
                if token.has(Token::STARTS_LINE) {
                    token.set_spacing(Token::SPACE_BEFORE);
                }
                expander.workspace.push(token);
                continue;
            }
            expander.arguments.push(Argument { written: start..expander.workspace.len(), expanded: None });
            if depth < 0 {
                return true;
            }
            (start, index) = (expander.workspace.len(), index + 1);
        }
    }

    /// Does the same more quickly, if the whole list is in the innermost macro's replacement, so that no macro ends on the way.
    fn collect_pending_arguments(&mut self, variable: Option<u16>) -> bool {
        let expander = &mut self.expander;
        let floor = expander.frames.last().map_or(0, |frame| frame.floor);
        let Some([list @ .., _opener]) = expander.pending.get(floor..) else { return false };
        let (base, first_argument) = (expander.workspace.len(), expander.arguments.len());
        let most_commas = variable.map_or(usize::MAX, usize::from);
        let (mut start, mut depth, mut spacing) = (base, 0, expander.carried_spacing);
        for (height, &(mut token)) in list.iter().enumerate().rev() {
            token.flags |= std::mem::take(&mut spacing);
            match token.kind {
                TokenKind::Identifier if self.macros.find(token.text).is_some_and(|id| self.macros[id].is_active) => {
                    token.flags |= Token::NEVER_EXPANDS;
                }
                TokenKind::End | TokenKind::Pragma => break,
                TokenKind::LeftParenthesis => depth += 1,
                TokenKind::RightParenthesis if depth > 0 => depth -= 1,
                TokenKind::RightParenthesis => {
                    expander.arguments.push(Argument { written: start..expander.workspace.len(), expanded: None });
                    expander.pending.truncate(floor + height);
                    expander.carried_spacing = 0;
                    return true;
                }
                TokenKind::Comma if depth == 0 && expander.arguments.len() - first_argument < most_commas => {
                    expander.arguments.push(Argument { written: start..expander.workspace.len(), expanded: None });
                    start = expander.workspace.len();
                    continue;
                }
                _ => {}
            }
            if token.has(Token::STARTS_LINE) {
                token.set_spacing(Token::SPACE_BEFORE);
            }
            expander.workspace.push(token);
        }
        expander.workspace.truncate(base);
        expander.arguments.truncate(first_argument);
        false
    }

    fn hoist_pragma(&mut self, mut token: Token) {
        while !matches!(token.kind, TokenKind::PragmaEnd | TokenKind::End) {
            self.expander.hoisted.push(token);
            token = self.unexpanded_token();
        }
        self.expander.hoisted.push(token);
    }

    /// Checks the number of arguments, and says whether the variable one is absent.
    fn count_arguments(&mut self, id: MacroId, name: Token, first: usize) -> Option<bool> {
        let (wanted, is_variadic) = (self.macros[id].parameters.len(), self.macros[id].form == Form::Variadic);
        let given = self.expander.arguments.len() - first;
        let is_empty = given == 1 && self.expander.arguments[first].written.is_empty();
        if given == wanted || (wanted == 0 && is_empty) {
            return Some(is_empty && self.options.dialect.gnu);
        }
        if is_variadic && given + 1 == wanted {
            if !self.diagnostics.sources().is_in_system_header(self.macros[id].location) {
                let message = "ISO C99 requires at least one argument for the \"...\" in a variadic macro";
                self.extension_before(Standard::C23, name, message);
            }
            self.expander.arguments.push(Argument { written: 0..0, expanded: None });
            return Some(true);
        }
        let problem = if given < wanted {
            format!("requires {wanted} arguments, but only {given} given")
        } else {
            format!("passed {given} arguments, but takes just {wanted}")
        };
        let error = Diagnostic::error(name.location, format!("macro \"{}\" {problem}", name.text));
        self.diagnostics
            .report(error.with_note(self.macros[id].location, format!("macro \"{}\" defined here", name.text)));
        None
    }

    fn push_replacement(&mut self, id: MacroId, invocation: &Invocation) {
        let body = widened(&self.macros[id].body);
        if self.macros[id].form != Form::Object {
            self.expand_arguments(body.clone(), invocation);
        }
        let start = self.expander.workspace.len();
        let spacing_after = self.substitute(body, invocation);
        if !self.charge(self.expander.workspace.len() - start) {
            return;
        }
        let expander = &mut self.expander;
        expander.frames.push(Frame { floor: expander.pending.len(), id, spacing_after });
        expander.pending.extend(expander.workspace[start..].iter().rev());
        expander.carried_spacing = invocation.name.flags & Token::SPACING;
        self.macros.set_active(id, true);
    }

    /// Counts work against the limit, and says whether to go on.
    #[inline]
    pub(crate) fn charge(&mut self, tokens: usize) -> bool {
        self.expander.work += tokens;
        if self.expander.work > limits::EXPANSION_TOKENS {
            let message = format!("macro expansion exceeds the limit of {} tokens", limits::EXPANSION_TOKENS);
            self.abandon(self.expander.outermost, message);
        }
        !self.diagnostics.has_stopped()
    }

    /// Expands each argument that the body needs so, in the order of their use.
    fn expand_arguments(&mut self, mut body: Range<usize>, invocation: &Invocation) {
        while let Some(index) = body.next() {
            let role = self.macros.items[index].role;
            match role {
                Role::Expanded(argument) => {
                    self.expanded_argument(argument, invocation);
                }
                Role::Optional { length, .. } if !self.has_variable_arguments(invocation) => {
                    body.start += length as usize
                }
                _ => {}
            }
        }
    }

    pub(crate) fn has_variable_arguments(&mut self, invocation: &Invocation) -> bool {
        invocation.variable.is_some_and(|variable| !self.expanded_argument(variable, invocation).tokens.is_empty())
    }

    #[inline]
    pub(crate) fn written_argument(&self, index: u16, invocation: &Invocation) -> Range<usize> {
        self.expander.arguments[invocation.first_argument + usize::from(index)].written.clone()
    }

    #[inline(always)]
    pub(crate) fn expanded_argument(&mut self, index: u16, invocation: &Invocation) -> Expanded {
        let slot = invocation.first_argument + usize::from(index);
        if self.expander.arguments[slot].expanded.is_none() {
            self.expand_argument(slot, invocation);
        }
        self.expander.arguments[slot].expanded.clone().unwrap_or_default()
    }

    fn expand_argument(&mut self, slot: usize, invocation: &Invocation) {
        let written = self.expander.arguments[slot].written.clone();
        let has_macros =
            self.expander.workspace[written.clone()].iter().any(|token| self.macros.find(token.text).is_some());
        let expanded = if has_macros {
            self.expand_in_isolation(written, invocation.name)
        } else {
            Expanded { tokens: written, ..Expanded::default() }
        };
        self.expander.arguments[slot].expanded = Some(expanded);
    }

    fn expand_in_isolation(&mut self, written: Range<usize>, name: Token) -> Expanded {
        if self.expander.argument_depth == limits::ARGUMENT_DEPTH {
            let message = format!("macro arguments are nested more than {} deep", limits::ARGUMENT_DEPTH);
            self.abandon(self.expander.outermost, message);
        }
        if !self.charge(written.len()) {
            return Expanded::default();
        }
        let expander = &mut self.expander;
        let (start, floor) = (expander.workspace.len(), expander.pending.len());
        expander.pending.push(Token::new(TokenKind::End, Name::EMPTY, name.location));
        expander.pending.extend(expander.workspace[written].iter().rev());
        expander.pending.last_mut().into_iter().for_each(|first| first.set_spacing(0));
        expander.argument_depth += 1;
        let end = loop {
            let token = self.expanded_token();
            if token.kind == TokenKind::End {
                break token;
            }
            self.expander.workspace.push(token);
        };
        let expander = &mut self.expander;
        expander.argument_depth -= 1;
        expander.pending.truncate(floor);
        let spacing_before = expander.workspace.get(start).map_or(0, |first| first.flags & Token::SPACE_BEFORE);
        Expanded { tokens: start..expander.workspace.len(), spacing_before, spacing_after: end.flags }
    }
}
