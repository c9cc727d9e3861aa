//! What stands inside `SECTIONS`.

use object::elf;

use super::parse::{Command, Parser};
use super::scanner::{Scanner, is_symbol_byte};
use super::{
    Assignment, Binary, Constraint, Expression, Fill, Function, Item, Query, SectionDescription, Statement, Term,
};
use crate::{Failure, Result, keep, keep_text};

const DATA: [(&str, u8); 5] = [("BYTE", 1), ("SHORT", 2), ("LONG", 4), ("QUAD", 8), ("SQUAD", 8)];

const KINDS: [(&str, u32); 7] = [
    ("SHT_PROGBITS", elf::SHT_PROGBITS),
    ("SHT_STRTAB", elf::SHT_STRTAB),
    ("SHT_NOTE", elf::SHT_NOTE),
    ("SHT_NOBITS", elf::SHT_NOBITS),
    ("SHT_INIT_ARRAY", elf::SHT_INIT_ARRAY),
    ("SHT_FINI_ARRAY", elf::SHT_FINI_ARRAY),
    ("SHT_PREINIT_ARRAY", elf::SHT_PREINIT_ARRAY),
];

impl Scanner {
    fn optional_call(&mut self, keyword: &str) -> Result<Option<Term>> {
        if self.eat_call(keyword) { self.closed(Scanner::expression).map(Some) } else { Ok(None) }
    }

    fn fill(&mut self) -> Result<Fill> {
        let (word, mut after) = (self.peek(is_symbol_byte), *self);
        after.advance(word.len());
        let digits = word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")).unwrap_or_default();
        let is_alone = !after.rest.starts_with(|next| "+-*/%&|^<>?".contains(next)) || after.is_at("/DISCARD/");
        let nibbles: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
        let Some(nibbles) = nibbles.filter(|nibbles| is_alone && !nibbles.is_empty()) else {
            return self.expression().map(Fill::Value);
        };
        *self = after;
        let bytes = nibbles.rchunks(2).rev().map(|pair| pair.iter().fold(0, |byte, &nibble| byte << 4 | nibble as u8));
        Ok(Fill::Bytes(bytes.collect::<Vec<_>>().leak()))
    }

    /// Takes `(NOLOAD)` or its like, if that comes next and not an address in parentheses.
    fn section_type(&mut self, section: &mut SectionDescription) -> Result<bool> {
        let mut inside = *self;
        if !inside.eat("(") {
            return Ok(false);
        }
        let word = inside.peek(is_symbol_byte);
        inside.advance(word.len());
        match word {
            "" if inside.is_at(")") => {}
            "NOLOAD" => section.has_no_contents = true,
            "COPY" | "INFO" | "DSECT" | "OVERLAY" => section.is_unallocated = true,
            "READONLY" => {
                section.is_read_only = true;
                inside.section_type(section)?;
            }
            "TYPE" if inside.eat("=") => section.kind = Some(inside.named_number(&KINDS, "section")?),
            _ => return Ok(false),
        }
        inside.expect(")")?;
        *self = inside;
        Ok(true)
    }

    /// What follows the closing brace.
    fn section_ending(&mut self, section: &mut SectionDescription) -> Result {
        loop {
            let mut ahead = *self;
            if self.eat(">") {
                section.region = Some(self.name()?);
            } else if ahead.eat_keyword("AT") && ahead.eat(">") {
                *self = ahead;
                section.load_region = Some(self.name()?);
            } else if self.eat(":") {
                section.segments.push(self.name()?);
            } else if self.eat("=") {
                section.fill = Some(self.fill()?);
            } else {
                break;
            }
        }
        self.eat(",");
        if section.load_address.is_some() && section.load_region.is_some() {
            return Err(
                format!("{}: a section cannot have both a load address and a load region", section.position).into()
            );
        }
        Ok(())
    }
}

impl Parser<'_> {
    pub(super) fn sections_line(&mut self, scanner: &mut Scanner) -> Result {
        let start = *scanner;
        if scanner.eat(";") || self.include(scanner, Self::sections_line)? {
            return Ok(());
        } else if scanner.eat_call("ENTRY") {
            return self.call("ENTRY", scanner, &start);
        } else if scanner.eat_keyword("OVERLAY") {
            return self.overlay(scanner);
        }
        let statement = match scanner.simple_statement()? {
            Some(statement) => statement,
            None => Statement::Section(keep(self.section(scanner)?)),
        };
        self.commands.push(Command::Statement(statement));
        Ok(())
    }

    fn section(&mut self, scanner: &mut Scanner) -> Result<SectionDescription> {
        let position = scanner.position();
        let mut section =
            SectionDescription::new(scanner.word(super::scanner::is_name_byte, "a section or '}'")?, position);
        if !scanner.section_type(&mut section)? && !scanner.is_at(":") {
            section.address = Some(scanner.expression()?);
            scanner.section_type(&mut section)?;
        }
        scanner.expect(":")?;
        while !scanner.is_at("{") {
            if let Some(address) = scanner.optional_call("AT")? {
                section.load_address = Some(address);
            } else if let Some(alignment) = scanner.optional_call("ALIGN")? {
                section.alignment = Some(alignment);
            } else if let Some(alignment) = scanner.optional_call("SUBALIGN")? {
                section.input_alignment = Some(alignment);
            } else if scanner.eat_keyword("ALIGN_WITH_INPUT") {
                section.aligns_with_input = true;
            } else if scanner.eat_keyword("ONLY_IF_RO") {
                section.constraint = Some(Constraint::OnlyIfReadOnly);
            } else if scanner.eat_keyword("ONLY_IF_RW") {
                section.constraint = Some(Constraint::OnlyIfWritable);
            } else {
                return Err(scanner.expected("'{'"));
            }
        }
        section.items = self.items(scanner)?;
        scanner.section_ending(&mut section)?;
        Ok(section)
    }

    fn items(&mut self, scanner: &mut Scanner) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        scanner.expect("{")?;
        while !scanner.eat("}") {
            self.item(scanner, &mut items)?;
        }
        Ok(items)
    }

    fn item(&mut self, scanner: &mut Scanner, items: &mut Vec<Item>) -> Result {
        let (start, position) = (*scanner, scanner.position());
        // Only formats older than ELF have anything for these to do.
        if scanner.eat(";")
            || scanner.eat_keyword("CONSTRUCTORS")
            || self.include(scanner, |parser, inner| parser.item(inner, items))?
        {
            return Ok(());
        } else if scanner.eat_call("ENTRY") {
            return self.call("ENTRY", scanner, &start);
        } else if let word @ ("CREATE_OBJECT_SYMBOLS" | "LINKER_VERSION") = scanner.peek(is_symbol_byte) {
            return Err(Failure::Unsupported(format!("{position}: {word}")));
        }
        let item = if let Some(&(_, size)) = DATA.iter().find(|row| scanner.eat_call(row.0)) {
            Item::Data(size, scanner.closed(Scanner::expression)?, position)
        } else if scanner.eat_call("FILL") {
            Item::Fill(scanner.closed(Scanner::fill)?, position)
        } else if scanner.eat_keyword("ASCIZ") {
            Item::Text(unescaped(scanner.name()?).leak())
        } else {
            match scanner.simple_statement()? {
                Some(Statement::Assign(assignment)) => Item::Assign(assignment),
                Some(Statement::Check(term, _)) => Item::Check(term, position),
                _ => match scanner.input_rule()? {
                    rule if rule.file.file.text == "CONSTRUCTORS" => return Ok(()),
                    rule => Item::Inputs(keep(rule)),
                },
            }
        };
        items.push(item);
        Ok(())
    }

    /// Becomes sections that share an address and are loaded one after another.
    fn overlay(&mut self, scanner: &mut Scanner) -> Result {
        let mut shared = SectionDescription { is_overlaid: true, ..SectionDescription::new("", scanner.position()) };
        if !scanner.is_at(":") {
            shared.address = Some(scanner.expression()?);
        }
        scanner.expect(":")?;
        let forbids_references = scanner.eat_keyword("NOCROSSREFS");
        shared.load_address = scanner.optional_call("AT")?;
        shared.input_alignment = scanner.optional_call("SUBALIGN")?;
        scanner.expect("{")?;
        let mut members = Vec::new();
        while !scanner.eat("}") {
            let position = scanner.position();
            let mut member = SectionDescription::new(scanner.name()?, position);
            member.items = self.items(scanner)?;
            scanner.section_ending(&mut member)?;
            members.push(member);
        }
        scanner.section_ending(&mut shared)?;

        let names: Vec<_> = members.iter().map(|member| member.name).collect();
        let query = |query, name| -> Term { keep(Expression::Query(query, name)) };
        let after = |start, name| -> Term { keep(Expression::Binary(Binary::Add, start, query(Query::Size, name))) };
        let mut end: Option<Term> = None;
        for (index, member) in members.into_iter().enumerate() {
            let SectionDescription { name, position, items, segments, fill, .. } = member;
            let mut section =
                SectionDescription { name, position, items, fill: fill.or(shared.fill), ..shared.clone() };
            if !segments.is_empty() {
                section.segments = segments;
            }
            if let Some(&previous) = names[..index].last() {
                section.address = Some(query(Query::Address, names[0]));
                if section.load_region.is_none() {
                    section.load_address = Some(after(query(Query::LoadAddress, previous), previous));
                }
            }
            let own_end = after(query(Query::Address, names[0]), name);
            end = Some(end.map_or(own_end, |end| keep(Expression::Call(Function::Maximum, vec![end, own_end]))));
            if index + 1 == names.len() {
                section.overlay_end = end;
            }
            self.commands.push(Command::Statement(Statement::Section(keep(section))));
            let stem: String = name.chars().filter(|&letter| letter.is_ascii_alphanumeric() || letter == '_').collect();
            let start = query(Query::LoadAddress, name);
            for (side, value) in [("start", start), ("stop", after(start, name))] {
                let name = keep_text(format!("__load_{side}_{stem}"));
                let assignment = Assignment { name, value, is_provided: true, is_hidden: false, position };
                self.commands.push(Command::Statement(Statement::Assign(keep(assignment))));
            }
        }
        if forbids_references {
            self.commands.push(Command::NoCrossReferences { sections: names, is_one_way: false });
        }
        Ok(())
    }
}

/// The bytes of an `ASCIZ`, with the zero at their end.
fn unescaped(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while !rest.is_empty() {
        let octal = rest.iter().skip(1).take(3).take_while(|digit| (b'0'..=b'7').contains(digit));
        let (byte, length) = match rest {
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'0'..=b'7', ..] => {
                octal.fold((0, 1), |(byte, length), digit| (byte << 3 | (digit - b'0'), length + 1))
            }
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.push(0);
    bytes
}
