//! The commands of a script.

use std::path::{Path, PathBuf};

use object::elf;

use super::expression::BINARY;
use super::scanner::{Scanner, is_symbol_byte};
use super::{Assignment, Expression, RegionDescription, SegmentDescription, Statement, Version};
use crate::input::search::{Search, read_text};
use crate::{Failure, Result, keep, keep_text};

const INCLUDE_LIMIT: u32 = 10;

#[derive(Clone, Debug)]
pub enum Command {
    Statement(Statement),
    Entry(&'static str),
    Extern(&'static str),
    /// `INPUT`, or with `is_group` `GROUP`.
    Files {
        names: Vec<&'static str>,
        is_group: bool,
    },
    Startup(&'static str),
    Output(&'static str),
    Format(&'static str),
    Region(RegionDescription),
    RegionAlias(&'static str, &'static str),
    Segment(SegmentDescription),
    Insert {
        section: &'static str,
        is_after: bool,
    },
    /// The sections that may not refer to each other, or with `is_one_way` to the first.
    NoCrossReferences {
        sections: Vec<&'static str>,
        is_one_way: bool,
    },
    Versions(Vec<Version>),
    AllocateCommons(bool),
    SaneExpressions,
}

pub(super) struct Parser<'s> {
    pub commands: Vec<Command>,
    search: &'s mut Search,
    depth: u32,
}

/// Reads a script, or with `has_only_versions` a version script.
pub fn parse_script(
    name: &Path,
    text: &'static str,
    has_only_versions: bool,
    search: &mut Search,
) -> Result<Vec<Command>> {
    let mut scanner = Scanner::new(keep_text(name.display()), text);
    let mut parser = Parser { commands: Vec::new(), search, depth: 0 };
    if has_only_versions {
        parser.commands.push(Command::Versions(scanner.versions()?));
        return if scanner.rest.is_empty() { Ok(parser.commands) } else { Err(scanner.expected("a version")) };
    }
    while !scanner.rest.is_empty() {
        parser.command(&mut scanner)?;
    }
    Ok(parser.commands)
}

/// The argument of `--defsym`.
pub fn parse_definition(text: &'static str) -> Result<Statement> {
    let mut scanner = Scanner::new("--defsym", text);
    match scanner.bare_assignment()? {
        Some(assignment) if scanner.rest.is_empty() => Ok(Statement::Assign(keep(assignment))),
        _ => Err(format!("--defsym needs SYMBOL=EXPRESSION, and not '{text}'").into()),
    }
}

impl Scanner {
    /// Takes nothing unless a symbol and an assignment operator come next.
    fn bare_assignment(&mut self) -> Result<Option<Assignment>> {
        let (position, mut ahead) = (self.position(), *self);
        let Ok(name) = ahead.symbol() else { return Ok(None) };
        let compound =
            BINARY.iter().find(|row| ahead.rest.strip_prefix(row.0).is_some_and(|rest| rest.starts_with('=')));
        compound.inspect(|row| ahead.advance(row.0.len()));
        if !ahead.eat("=") {
            return Ok(None);
        }
        *self = ahead;
        let mut value = self.expression()?;
        if let Some(&(_, _, operator)) = compound {
            let old = keep(if name == "." { Expression::Dot } else { Expression::Symbol(name) });
            value = keep(Expression::Binary(operator, old, value));
        }
        Ok(Some(Assignment { name, value, is_provided: false, is_hidden: false, position }))
    }

    /// An assignment of any kind or an `ASSERT`, if one comes next.
    pub(super) fn simple_statement(&mut self) -> Result<Option<Statement>> {
        const WRAPPERS: [(&str, bool, bool); 3] =
            [("PROVIDE", true, false), ("PROVIDE_HIDDEN", true, true), ("HIDDEN", false, true)];
        let position = self.position();
        if self.peek(is_symbol_byte) == "ASSERT" {
            return Ok(Some(Statement::Check(self.assertion()?, position)));
        } else if let Some(&(_, is_provided, is_hidden)) = WRAPPERS.iter().find(|row| self.eat_call(row.0)) {
            let inner = self.bare_assignment()?.ok_or_else(|| self.expected("an assignment"))?;
            self.expect(")")?;
            self.eat(",");
            return Ok(Some(Statement::Assign(keep(Assignment { is_provided, is_hidden, ..inner }))));
        }
        let Some(assignment) = self.bare_assignment()? else { return Ok(None) };
        if !self.eat(";") && !self.eat(",") {
            return Err(self.expected("';'"));
        }
        Ok(Some(Statement::Assign(keep(assignment))))
    }

    /// It needs no semicolon, so what follows it must not be read as an operator.
    fn assertion(&mut self) -> Result<super::Term> {
        self.symbol()?;
        self.expect("(")?;
        let test = self.expression()?;
        self.expect(",")?;
        Ok(keep(Expression::Assert(test, self.closed(Scanner::name)?)))
    }

    fn region(&mut self) -> Result<RegionDescription> {
        let (position, name) = (self.position(), self.name()?);
        let mut letters = [String::new(), String::new()];
        if self.eat("(") {
            let mut is_negated = false;
            for letter in self.list()?.concat().to_ascii_lowercase().chars() {
                match letter {
                    '!' => is_negated = !is_negated,
                    'a' | 'r' | 'w' | 'x' | 'i' | 'l' => letters[usize::from(is_negated)].push(letter),
                    _ => return Err(self.error(format!("'{letter}' is not an attribute of a region"))),
                }
            }
        }
        self.expect(":")?;
        let mut setting = |names: [&str; 3]| {
            if !names.iter().any(|name| self.eat_keyword(name)) {
                return Err(self.expected(names[0]));
            }
            self.expect("=")?;
            let value = self.expression();
            self.eat(",");
            value
        };
        let (origin, length) = (setting(["ORIGIN", "org", "o"])?, setting(["LENGTH", "len", "l"])?);
        let [wanted, unwanted] = letters.map(keep_text);
        Ok(RegionDescription { name, wanted, unwanted, origin, length, position })
    }

    fn segment(&mut self) -> Result<SegmentDescription> {
        const KINDS: [(&str, u32); 13] = [
            ("PT_NULL", elf::PT_NULL),
            ("PT_LOAD", elf::PT_LOAD),
            ("PT_DYNAMIC", elf::PT_DYNAMIC),
            ("PT_INTERP", elf::PT_INTERP),
            ("PT_NOTE", elf::PT_NOTE),
            ("PT_SHLIB", elf::PT_SHLIB),
            ("PT_PHDR", elf::PT_PHDR),
            ("PT_TLS", elf::PT_TLS),
            ("PT_GNU_EH_FRAME", elf::PT_GNU_EH_FRAME),
            ("PT_GNU_STACK", elf::PT_GNU_STACK),
            ("PT_GNU_RELRO", elf::PT_GNU_RELRO),
            ("PT_GNU_PROPERTY", elf::PT_GNU_PROPERTY),
            ("PT_RISCV_ATTRIBUTES", crate::layout::PT_RISCV_ATTRIBUTES),
        ];
        let (position, name) = (self.position(), self.name()?);
        let kind = self.named_number(&KINDS, "segment")?;
        let mut segment = SegmentDescription {
            name,
            kind,
            has_file_header: false,
            has_program_headers: false,
            load_address: None,
            flags: None,
            position,
        };
        while !self.eat(";") {
            if self.eat_keyword("FILEHDR") {
                segment.has_file_header = true;
            } else if self.eat_keyword("PHDRS") {
                segment.has_program_headers = true;
            } else if self.eat_call("AT") {
                segment.load_address = Some(self.closed(Scanner::expression)?);
            } else if self.eat_call("FLAGS") {
                segment.flags = Some(self.closed(Scanner::expression)?);
            } else {
                return Err(self.expected("';'"));
            }
        }
        Ok(segment)
    }

    pub(super) fn named_number(&mut self, names: &[(&str, u32)], what: &str) -> Result<u32> {
        let term = self.expression()?;
        let number = match *term {
            Expression::Number(number) => u32::try_from(number).ok(),
            Expression::Symbol(name) => names.iter().find(|row| row.0 == name).map(|row| row.1),
            _ => None,
        };
        number.ok_or_else(|| self.error(format!("'{term}' is not a type of {what}")))
    }
}

impl Parser<'_> {
    /// If an `INCLUDE` comes next, reads the whole of its file with `one`.
    pub(super) fn include(
        &mut self,
        scanner: &mut Scanner,
        mut one: impl FnMut(&mut Self, &mut Scanner) -> Result,
    ) -> Result<bool> {
        let start = *scanner;
        if !scanner.eat_keyword("INCLUDE") {
            return Ok(false);
        }
        let name = scanner.pattern()?;
        if self.depth >= INCLUDE_LIMIT {
            return Err(start.error(format!("INCLUDE is nested more than {INCLUDE_LIMIT} deep")));
        }
        let path =
            self.search.find_file(Path::new(name)).ok_or_else(|| start.error(format!("cannot find '{name}'")))?;
        self.search.opened.push(path.clone());
        let mut inner = Scanner::new(keep_text(path.display()), read_text(&path)?);
        self.depth += 1;
        while !inner.rest.is_empty() {
            one(self, &mut inner)?;
        }
        self.depth -= 1;
        Ok(true)
    }

    fn block(&mut self, scanner: &mut Scanner, one: fn(&mut Self, &mut Scanner) -> Result) -> Result {
        scanner.expect("{")?;
        while !scanner.eat("}") {
            one(self, scanner)?;
        }
        Ok(())
    }

    fn memory_line(&mut self, scanner: &mut Scanner) -> Result {
        if !self.include(scanner, Self::memory_line)? {
            self.commands.push(Command::Region(scanner.region()?));
        }
        Ok(())
    }

    fn command(&mut self, scanner: &mut Scanner) -> Result {
        if scanner.eat(";") || self.include(scanner, Self::command)? {
            return Ok(());
        } else if let Some(statement) = scanner.simple_statement()? {
            self.commands.push(Command::Statement(statement));
            return Ok(());
        }
        let start = *scanner;
        let command = match scanner.word(is_symbol_byte, "a command")? {
            "SECTIONS" => return self.block(scanner, Self::sections_line),
            "MEMORY" => return self.block(scanner, Self::memory_line),
            "PHDRS" => {
                return self.block(scanner, |parser, scanner| {
                    scanner.segment().map(|segment| parser.commands.push(Command::Segment(segment)))
                });
            }
            "VERSION" => {
                scanner.expect("{")?;
                let versions = scanner.versions()?;
                scanner.expect("}")?;
                Command::Versions(versions)
            }
            "INSERT" => match scanner.symbol()? {
                side @ ("AFTER" | "BEFORE") => Command::Insert { section: scanner.name()?, is_after: side == "AFTER" },
                _ => return Err(start.error("syntax error: INSERT needs AFTER or BEFORE")),
            },
            "FORCE_COMMON_ALLOCATION" => Command::AllocateCommons(true),
            word @ ("INHIBIT_COMMON_ALLOCATION" | "FORCE_GROUP_ALLOCATION" | "TARGET" | "MAP" | "HLL" | "SYSLIB") => {
                return Err(Failure::Unsupported(format!("{}: {word}", start.position())));
            }
            word if scanner.eat("(") => return self.call(word, scanner, &start),
            _ => return Err(start.expected("a command")),
        };
        self.commands.push(command);
        Ok(())
    }

    /// A command whose arguments are names in parentheses.
    pub(super) fn call(&mut self, word: &str, scanner: &mut Scanner, start: &Scanner) -> Result {
        let mut names = Vec::new();
        while !scanner.eat(")") {
            if scanner.eat_call("AS_NEEDED") {
                names.extend(scanner.list()?);
            } else {
                names.push(scanner.pattern()?);
            }
            scanner.eat(",");
        }
        let command = match (word, &names[..]) {
            ("ENTRY", &[name]) => Command::Entry(name),
            ("STARTUP", &[name]) => Command::Startup(name),
            ("OUTPUT", &[name]) => Command::Output(name),
            ("OUTPUT_FORMAT", &[name] | &[_, _, name]) => Command::Format(name),
            ("REGION_ALIAS", &[alias, region]) => Command::RegionAlias(alias, region),
            ("LD_FEATURE", &[name]) if name.eq_ignore_ascii_case("SANE_EXPR") => Command::SaneExpressions,
            ("INPUT" | "GROUP", _) => Command::Files { names, is_group: word == "GROUP" },
            ("NOCROSSREFS" | "NOCROSSREFS_TO", _) => {
                Command::NoCrossReferences { sections: names, is_one_way: word == "NOCROSSREFS_TO" }
            }
            ("EXTERN", _) => {
                self.commands.extend(names.into_iter().map(Command::Extern));
                return Ok(());
            }
            ("SEARCH_DIR", &[name]) => {
                self.search.add_directory(PathBuf::from(name));
                return Ok(());
            }
            ("OUTPUT_ARCH", &[name]) if name.to_ascii_lowercase().starts_with("riscv") => return Ok(()),
            ("OUTPUT_ARCH", &[name]) => {
                return Err(start.error(format!("this script is for {name}, and not for RISC-V")));
            }
            _ => return Err(start.error(format!("syntax error: there is no command {word} with such arguments"))),
        };
        self.commands.push(command);
        Ok(())
    }
}
