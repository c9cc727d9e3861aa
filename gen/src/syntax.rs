//! The tree that the reader makes of a description, and the means to take it apart.

use std::fmt;
use std::rc::Rc;

use rcc_base::{Diagnostic, Location, closest_spelling};

pub type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, PartialEq, Debug)]
pub struct Node {
    pub location: Location,
    pub kind: Kind,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Kind {
    /// A name or a number, with any mode: `plus:SI`, `0x7ff`, `<code>`.
    Atom(Rc<str>),
    /// With its escapes undone.
    String(Rc<str>),
    /// C code in braces, which only other compilers' descriptions have.
    Block(Rc<str>),
    List(Vec<Node>),
    Vector(Vec<Node>),
}

/// A list whose head has been read, giving up its other items in order.
#[derive(Clone)]
pub struct Form<'n> {
    pub node: &'n Node,
    /// The head, up to any colon.
    pub name: &'n str,
    /// What follows the colon.
    pub mode: Option<&'n str>,
    pub rest: &'n [Node],
}

impl Node {
    pub fn new_atom(location: Location, text: &str) -> Node {
        Node { location, kind: Kind::Atom(text.into()) }
    }

    pub fn new_string(location: Location, text: &str) -> Node {
        Node { location, kind: Kind::String(text.into()) }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.location, message)
    }

    /// An error for a name that is not among `known`, which suggests one that is.
    pub fn unknown<'k>(&self, what: &str, name: &str, known: impl IntoIterator<Item = &'k str>) -> Diagnostic {
        unknown(self.location, what, name, known)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        match self.kind {
            Kind::Block(_) => self.error(format!("expected {what}; a description cannot hold C code")),
            _ => self.error(format!("expected {what}")),
        }
    }

    pub fn atom(&self) -> Result<&str> {
        if let Kind::Atom(text) = &self.kind { Ok(text) } else { Err(self.expected("a name")) }
    }

    /// A string, which GCC's syntax allows in parentheses.
    pub fn string(&self) -> Result<&str> {
        match &self.kind {
            Kind::String(text) => Ok(text),
            Kind::List(items) if items.len() == 1 && matches!(items[0].kind, Kind::String(_)) => items[0].string(),
            _ => Err(self.expected("a string")),
        }
    }

    /// An atom or a string.
    pub fn word(&self) -> Result<&str> {
        self.atom().or_else(|_| self.string()).map_err(|_| self.expected("a name"))
    }

    pub fn integer(&self) -> Result<i64> {
        self.atom().ok().and_then(parse_integer).ok_or_else(|| self.expected("an integer"))
    }

    pub fn integer_in(&self, range: std::ops::RangeInclusive<i64>) -> Result<i64> {
        let value = self.integer()?;
        let message = || format!("{value} is not between {} and {}", range.start(), range.end());
        if range.contains(&value) { Ok(value) } else { Err(self.error(message())) }
    }

    pub fn list(&self) -> Result<&[Node]> {
        if let Kind::List(items) = &self.kind { Ok(items) } else { Err(self.expected("a list in parentheses")) }
    }

    pub fn vector(&self) -> Result<&[Node]> {
        if let Kind::Vector(items) = &self.kind { Ok(items) } else { Err(self.expected("a vector in brackets")) }
    }

    pub fn form(&self) -> Result<Form<'_>> {
        let (head, rest) = self.list()?.split_first().ok_or_else(|| self.error("expected a name after '('"))?;
        let (name, mode) = split_mode(head.atom()?);
        Ok(Form { node: self, name, mode, rest })
    }

    /// The name at the head of a list, or nothing.
    pub fn head(&self) -> &str {
        match &self.kind {
            Kind::List(items) => match items.first().map(|head| &head.kind) {
                Some(Kind::Atom(head)) => split_mode(head).0,
                _ => "",
            },
            _ => "",
        }
    }

    /// The items of a list or a vector.
    pub fn items(&self) -> &[Node] {
        if let Kind::List(items) | Kind::Vector(items) = &self.kind { items } else { &[] }
    }

    pub fn items_mut(&mut self) -> &mut [Node] {
        if let Kind::List(items) | Kind::Vector(items) = &mut self.kind { items } else { &mut [] }
    }

    /// The name of a definition, without GCC's `@`.
    pub fn definition_name(&self) -> Option<&str> {
        let name = self.items().get(1)?.word().ok()?;
        Some(name.trim_start_matches('@')).filter(|name| !name.is_empty())
    }

    /// The location of a byte of a string. It is a little early after an escape or an iterator's attribute.
    pub fn location_in_string(&self, offset: usize) -> Location {
        self.location.advanced(1 + offset)
    }
}

impl<'n> Form<'n> {
    /// The next item. `what` completes "needs …".
    pub fn take(&mut self, what: &str) -> Result<&'n Node> {
        self.optional().ok_or_else(|| self.node.error(format!("'{}' needs {what}", self.name)))
    }

    pub fn optional(&mut self) -> Option<&'n Node> {
        self.rest.split_off_first()
    }

    /// All the items that are left.
    pub fn remaining(&mut self) -> &'n [Node] {
        std::mem::take(&mut self.rest)
    }

    pub fn finish(&self) -> Result<()> {
        self.rest.first().map_or(Ok(()), |extra| Err(extra.error(format!("too many operands for '{}'", self.name))))
    }
}

/// Splits `plus:SI`, but not within `<GPR:code>`.
pub fn split_mode(text: &str) -> (&str, Option<&str>) {
    let mut depth = 0;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'<' => depth += 1,
            b'>' => depth -= 1,
            b':' if depth == 0 => return (&text[..index], Some(&text[index + 1..])),
            _ => {}
        }
    }
    (text, None)
}

/// A decimal or hexadecimal number of up to 64 bits.
pub fn parse_integer(text: &str) -> Option<i64> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let magnitude = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16),
        None => digits.parse(),
    };
    magnitude.ok().map(|magnitude| if digits.len() < text.len() { magnitude.wrapping_neg() } else { magnitude } as i64)
}

/// The items of a string such as `"load, store"`.
pub fn comma_list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

pub fn unknown<'k>(location: Location, what: &str, name: &str, known: impl IntoIterator<Item = &'k str>) -> Diagnostic {
    unknown_among(location, what, name, &mut known.into_iter())
}

#[inline(never)]
fn unknown_among(location: Location, what: &str, name: &str, mut known: &mut dyn Iterator<Item = &str>) -> Diagnostic {
    // Any letter is one edit from any other, so a single letter is taken for the start of a longer name.
    let closest = if name.len() == 1 {
        (&mut known).find(|other| other.starts_with(name))
    } else {
        closest_spelling(name, known)
    };
    let hint = closest.map_or(String::new(), |other| format!("; did you mean '{other}'?"));
    Diagnostic::error(location, format!("unknown {what} '{name}'{hint}"))
}

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = match &self.kind {
            Kind::Atom(text) | Kind::Block(text) => return formatter.write_str(text),
            Kind::String(text) => {
                let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\t', "\\t");
                return write!(formatter, "\"{escaped}\"");
            }
            Kind::List(_) => ('(', ')'),
            Kind::Vector(_) => ('[', ']'),
        };
        write!(formatter, "{open}")?;
        for (index, item) in self.items().iter().enumerate() {
            write!(formatter, "{}{item}", if index == 0 { "" } else { " " })?;
        }
        write!(formatter, "{close}")
    }
}
