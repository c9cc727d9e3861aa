//! `.if` and its relatives.

use super::cursor::{Cursor, is_blank, is_symbol_byte, quotation_end};
use super::{Parser, Result, lossy};
use crate::object::Site;

pub(super) struct Conditional {
    pub site: Site,
    is_active: bool,
    /// A branch has been taken, or the whole conditional is being skipped.
    is_decided: bool,
    has_else: bool,
}

type Test = fn(&mut Parser<'_, '_>) -> Result<bool>;

fn test_named(name: &str) -> Option<Test> {
    Some(match name {
        "if" | "ifne" => |parser| Ok(parser.constant()? != 0),
        "ifeq" => |parser| Ok(parser.constant()? == 0),
        "iflt" => |parser| Ok(parser.constant()? < 0),
        "ifle" => |parser| Ok(parser.constant()? <= 0),
        "ifgt" => |parser| Ok(parser.constant()? > 0),
        "ifge" => |parser| Ok(parser.constant()? >= 0),
        "ifdef" => |parser| parser.is_defined(),
        "ifndef" | "ifnotdef" => |parser| Ok(!parser.is_defined()?),
        "ifb" => |parser| Ok(parser.cursor.take_rest().is_empty()),
        "ifnb" => |parser| Ok(!parser.cursor.take_rest().is_empty()),
        "ifc" => |parser| parser.are_same_texts(),
        "ifnc" => |parser| Ok(!parser.are_same_texts()?),
        "ifeqs" => |parser| parser.are_same_strings(),
        "ifnes" => |parser| Ok(!parser.are_same_strings()?),
        _ => return None,
    })
}

/// Moves past any labels, and gives the name of the directive that follows, in lower case and without its dot.
pub(super) fn directive_after_labels(cursor: &mut Cursor<'_>) -> Option<String> {
    loop {
        let mut after = *cursor;
        // In a macro's body, a label may be made of parameters.
        let word = after.take_while(|byte| is_symbol_byte(byte) || matches!(byte, b'\\' | b'@'));
        if !after.eat(b':') {
            return word.strip_prefix(b".").map(|name| lossy(name).to_ascii_lowercase());
        }
        *cursor = after;
    }
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn is_skipping(&self) -> bool {
        self.assembler.reader.conditionals.last().is_some_and(|conditional| !conditional.is_active)
    }

    /// Passes over a statement, heeding only conditionals.
    pub(super) fn skip(&mut self) -> Result {
        let Some(name) = directive_after_labels(&mut self.cursor) else { return Ok(()) };
        self.cursor.word();
        match name.as_str() {
            "else" | "elsec" => self.otherwise(false),
            "elseif" => self.otherwise(true),
            "endif" | "endc" => self.end_conditional(),
            _ => self.conditional(&name).unwrap_or(Ok(())),
        }
    }

    /// Opens a conditional, if `name` is that of one.
    pub(super) fn conditional(&mut self, name: &str) -> Option<Result> {
        let (test, is_decided, site) = (test_named(name)?, self.is_skipping(), self.site(self.start));
        self.assembler.reader.conditionals.push(Conditional { site, is_active: false, is_decided, has_else: false });
        Some(self.decide(test))
    }

    /// A test that has an error takes no branch at all.
    fn decide(&mut self, test: Test) -> Result {
        let was_decided = self.assembler.reader.conditionals.last().is_none_or(|conditional| conditional.is_decided);
        let outcome = if was_decided { self.ignore_rest().map(|()| false) } else { test(self) };
        if let Some(conditional) = self.assembler.reader.conditionals.last_mut() {
            conditional.is_active = matches!(outcome, Ok(true));
            conditional.is_decided |= !matches!(outcome, Ok(false));
        }
        outcome.map(drop)
    }

    /// `.else` or `.elseif`.
    pub(super) fn otherwise(&mut self, has_test: bool) -> Result {
        match self.assembler.reader.conditionals.last_mut() {
            None => return Err(self.fault("this has no .if")),
            Some(Conditional { has_else: true, .. }) => return Err(self.fault("this comes after an .else")),
            Some(conditional) => conditional.has_else = !has_test,
        }
        self.decide(if has_test { |parser| Ok(parser.constant()? != 0) } else { |_| Ok(true) })
    }

    pub(super) fn end_conditional(&mut self) -> Result {
        self.assembler.reader.conditionals.pop().map(drop).ok_or_else(|| self.fault("this .endif has no .if"))
    }

    fn is_defined(&mut self) -> Result<bool> {
        let (name, symbols) = (self.symbol_name()?, &self.assembler.object.symbols);
        Ok(symbols.find(name).is_some_and(|id| symbols[id].is_defined()))
    }

    /// Blanks do not count.
    fn are_same_texts(&mut self) -> Result<bool> {
        let rest = self.cursor.rest();
        let quoted = if rest.starts_with(b"\"") { quotation_end(rest, 0) } else { 0 };
        let comma = quoted + rest[quoted..].iter().take_while(|&&byte| byte != b',').count();
        self.cursor.advance(comma);
        self.expect(b',')?;
        let significant = |text: &[u8]| text.iter().copied().filter(|&byte| !is_blank(byte)).collect::<Vec<u8>>();
        Ok(significant(&rest[..comma]) == significant(self.cursor.take_rest()))
    }

    fn are_same_strings(&mut self) -> Result<bool> {
        let first = self.string()?;
        self.expect(b',')?;
        Ok(first == self.string()?)
    }
}
