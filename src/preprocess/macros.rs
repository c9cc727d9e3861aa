//! The table of macros. A name leads to its definition by plain indexing.

use std::ops::Range;

use rcc_base::{Location, Name};

use crate::Token;
use crate::dynamic::Dynamic;

/// What an item of a macro's body turns into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Itself,
    /// An argument, with its macros expanded.
    Expanded(u16),
    /// An argument as it was written, because it is an operand of `##`.
    Verbatim(u16),
    Stringized(u16),
    /// `__VA_OPT__`, whose contents are the next `length` items.
    Optional {
        length: u32,
        is_stringized: bool,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub token: Token,
    pub role: Role,
    /// `##` comes before it.
    pub is_pasted: bool,
}

impl Item {
    /// Whether it is only copied, as most are.
    #[inline]
    pub fn is_plain(&self) -> bool {
        matches!(self.role, Role::Itself) && !self.is_pasted
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Object,
    Function,
    Variadic,
    Dynamic(Dynamic),
}

#[derive(Clone)]
pub(crate) struct Macro {
    pub name: Name,
    pub location: Location,
    pub form: Form,
    /// It is being expanded.
    pub is_active: bool,
    pub parameters: Range<u32>,
    pub body: Range<u32>,
    /// Until the body has been read, the index of a lexer that stands before it.
    pub unread: Option<u32>,
    /// The bytes from `location` to the end of the definition.
    pub extent: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct MacroId(u32);

/// The predefined macros and those of a few standard headers are about this many.
pub(crate) const USUAL_MACROS: usize = 1500;

pub(crate) struct Macros {
    /// By name: one more than the index of its macro, or 0.
    bindings: Vec<u32>,
    definitions: Vec<Macro>,
    pub parameters: Vec<Name>,
    pub items: Vec<Item>,
}

impl std::ops::Index<MacroId> for Macros {
    type Output = Macro;
    #[inline]
    fn index(&self, id: MacroId) -> &Macro {
        &self.definitions[id.0 as usize]
    }
}

#[inline]
pub(crate) fn widened(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Macros {
    pub fn new() -> Macros {
        let (definitions, items) = (Vec::with_capacity(USUAL_MACROS), Vec::with_capacity(USUAL_MACROS));
        Macros { bindings: Vec::new(), definitions, parameters: Vec::new(), items }
    }

    #[inline]
    pub fn find(&self, name: Name) -> Option<MacroId> {
        self.bindings.get(name.index())?.checked_sub(1).map(MacroId)
    }

    pub fn bind(&mut self, name: Name, id: Option<MacroId>) {
        if self.bindings.len() <= name.index() {
            self.bindings.resize((name.index() + 1).next_power_of_two(), 0);
        }
        self.bindings[name.index()] = id.map_or(0, |id| id.0 + 1);
    }

    #[inline(always)]
    pub fn define(&mut self, definition: Macro) -> MacroId {
        let (id, name) = (MacroId(self.definitions.len() as u32), definition.name);
        self.definitions.push(definition);
        self.bind(name, Some(id));
        id
    }

    #[inline]
    pub fn set_active(&mut self, id: MacroId, is_active: bool) {
        self.definitions[id.0 as usize].is_active = is_active;
    }

    pub fn set_body(&mut self, id: MacroId, body: Range<u32>) {
        let definition = &mut self.definitions[id.0 as usize];
        (definition.body, definition.unread) = (body, None);
    }

    /// The macros that are now defined by a directive, oldest first.
    pub fn defined(&self) -> impl Iterator<Item = MacroId> {
        let is_current = |&id: &MacroId| self.find(self[id].name) == Some(id);
        let ids = (0..self.definitions.len() as u32).map(MacroId);
        ids.filter(is_current).filter(|&id| !matches!(self[id].form, Form::Dynamic(_)))
    }

    /// Whether one may redefine the other (C17 6.10.3p2).
    pub fn are_alike(&self, first: &Macro, second: &Macro) -> bool {
        let parameters = |definition: &Macro| &self.parameters[widened(&definition.parameters)];
        let essence = |item: &Item| (item.token.kind, item.token.text, item.token.flags, item.role, item.is_pasted);
        let body = |definition: &Macro| self.items[widened(&definition.body)].iter().map(essence);
        first.form == second.form && parameters(first) == parameters(second) && body(first).eq(body(second))
    }

    /// The directive that defines a macro, whose body must have been read.
    pub fn directive(&self, id: MacroId) -> Vec<u8> {
        let definition = &self[id];
        let mut text = [b"#define ", definition.name.as_bytes()].concat();
        if definition.form != Form::Object {
            let names = self.parameters[widened(&definition.parameters)].iter().map(|name| name.as_bytes());
            let names: Vec<_> = names.map(|name| if name == b"__VA_ARGS__" { b"" } else { name }).collect();
            let end: &[u8] = if definition.form == Form::Variadic { b"...)" } else { b")" };
            text.extend([b"(", &names.join(&b',')[..], end].concat());
        }
        text.push(b' ');
        spell_items(&self.items[widened(&definition.body)], &mut text);
        text
    }
}

fn spell_items(mut items: &[Item], text: &mut Vec<u8>) {
    while let Some((item, rest)) = items.split_first() {
        items = rest;
        if item.is_pasted {
            text.extend(b" ##");
        }
        if item.token.has(Token::SPACE_BEFORE) {
            text.push(b' ');
        }
        if matches!(item.role, Role::Stringized(_) | Role::Optional { is_stringized: true, .. }) {
            text.push(b'#');
        }
        text.extend(item.token.spelling());
        if let Role::Optional { length, .. } = item.role {
            let contents;
            (contents, items) = items.split_at(length as usize);
            text.push(b'(');
            spell_items(contents, text);
            text.push(b')');
        }
    }
}
