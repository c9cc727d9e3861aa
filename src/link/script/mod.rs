//! Linker scripts as they are written.

mod expression;
mod parse;
mod pattern;
mod scanner;
mod sections;
mod versions;

use std::fmt;

pub use expression::{Binary, Expression, Function, Query, Unary, number};
pub use parse::{Command, parse_definition, parse_script};
pub use pattern::{Glob, InputRule, SectionPattern, Sort};
pub use versions::Version;

/// The script that is used when the command line gives none.
pub const DEFAULT: &str = include_str!("default.ld");

/// Scripts last as long as the link, so their parts are shared by reference.
pub type Term = &'static Expression;

#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub file: &'static str,
    pub line: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

#[derive(Debug)]
pub struct Assignment {
    /// The location counter is ".".
    pub name: &'static str,
    pub value: Term,
    /// From `PROVIDE`: it holds only if the symbol is wanted and has no other definition.
    pub is_provided: bool,
    pub is_hidden: bool,
    pub position: Position,
}

/// What may stand between output sections.
#[derive(Clone, Copy, Debug)]
pub enum Statement {
    Assign(&'static Assignment),
    /// An `ASSERT`, evaluated for its effect.
    Check(Term, Position),
    Section(&'static SectionDescription),
}

/// What may stand inside one.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    Assign(&'static Assignment),
    Check(Term, Position),
    Inputs(&'static InputRule),
    /// `BYTE` and its kin, with the size in bytes.
    Data(u8, Term, Position),
    Text(&'static [u8]),
    Fill(Fill, Position),
}

#[derive(Clone, Copy, Debug)]
pub enum Fill {
    /// A plain hexadecimal number, which may have any length.
    Bytes(&'static [u8]),
    /// Four bytes, the highest first.
    Value(Term),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Constraint {
    OnlyIfReadOnly,
    OnlyIfWritable,
}

#[derive(Clone, Debug)]
pub struct SectionDescription {
    pub name: &'static str,
    pub position: Position,
    pub address: Option<Term>,
    pub load_address: Option<Term>,
    pub alignment: Option<Term>,
    pub input_alignment: Option<Term>,
    pub aligns_with_input: bool,
    /// `NOLOAD`.
    pub has_no_contents: bool,
    /// `COPY`, `INFO`, `DSECT` or `OVERLAY` in parentheses.
    pub is_unallocated: bool,
    pub is_read_only: bool,
    /// From `TYPE =`.
    pub kind: Option<u32>,
    pub constraint: Option<Constraint>,
    pub items: Vec<Item>,
    pub region: Option<&'static str>,
    pub load_region: Option<&'static str>,
    pub segments: Vec<&'static str>,
    pub fill: Option<Fill>,
    /// For the last section of an `OVERLAY`: where the longest of them ends.
    pub overlay_end: Option<Term>,
    pub is_overlaid: bool,
}

impl SectionDescription {
    pub const DISCARD: &str = "/DISCARD/";

    pub fn new(name: &'static str, position: Position) -> SectionDescription {
        SectionDescription {
            name,
            position,
            address: None,
            load_address: None,
            alignment: None,
            input_alignment: None,
            aligns_with_input: false,
            has_no_contents: false,
            is_unallocated: false,
            is_read_only: false,
            kind: None,
            constraint: None,
            items: Vec::new(),
            region: None,
            load_region: None,
            segments: Vec::new(),
            fill: None,
            overlay_end: None,
            is_overlaid: false,
        }
    }

    /// Every expression that is not in an assignment.
    pub fn other_terms(&self) -> impl Iterator<Item = Term> {
        let inner = self.items.iter().filter_map(|item| match *item {
            Item::Check(term, _) | Item::Data(_, term, _) | Item::Fill(Fill::Value(term), _) => Some(term),
            _ => None,
        });
        let fill = if let Some(Fill::Value(term)) = self.fill { Some(term) } else { None };
        [self.address, self.load_address, self.alignment, self.input_alignment, fill].into_iter().flatten().chain(inner)
    }
}

impl Statement {
    pub fn assignments(self) -> impl Iterator<Item = &'static Assignment> {
        let (own, items) = match self {
            Statement::Assign(assignment) => (Some(assignment), &[][..]),
            Statement::Check(..) => (None, &[][..]),
            Statement::Section(section) => (None, &section.items[..]),
        };
        let inner = items.iter().filter_map(|item| if let Item::Assign(inner) = *item { Some(inner) } else { None });
        own.into_iter().chain(inner)
    }

    pub fn other_terms(self) -> Vec<Term> {
        match self {
            Statement::Assign(_) => Vec::new(),
            Statement::Check(term, _) => vec![term],
            Statement::Section(section) => section.other_terms().collect(),
        }
    }
}

/// A line of `MEMORY`.
#[derive(Clone, Copy, Debug)]
pub struct RegionDescription {
    pub name: &'static str,
    /// The letters that a section with no region must have one of, and those that it must have none of.
    pub wanted: &'static str,
    pub unwanted: &'static str,
    pub origin: Term,
    pub length: Term,
    pub position: Position,
}

/// A line of `PHDRS`.
#[derive(Clone, Copy, Debug)]
pub struct SegmentDescription {
    pub name: &'static str,
    pub kind: u32,
    pub has_file_header: bool,
    pub has_program_headers: bool,
    pub load_address: Option<Term>,
    pub flags: Option<Term>,
    pub position: Position,
}
