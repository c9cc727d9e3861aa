//! Directives that change the section.

use ::object::elf;
use rcc_base::Name;

use super::cursor::is_blank;
use super::explain::unknown;
use super::{Parser, Result, fault_at, lossy};
use crate::Section;
use crate::directive::{SECTION_FLAGS, SECTION_KINDS};

impl Parser<'_, '_> {
    /// `.text`, with any subsection.
    pub(super) fn standard_section(&mut self, name: &str) -> Result {
        let number = if self.cursor.is_at_end() { 0 } else { self.subsection_number()? };
        let part = self.assembler.object.part_of(Section::named(Name::new(name)));
        self.enter(part, number)
    }

    fn subsection_number(&mut self) -> Result<u32> {
        Ok(self.constant_in(0..=8192)? as u32)
    }

    fn enter(&mut self, part: u32, subsection: u32) -> Result {
        self.assembler.switch_to(part);
        self.assembler.object.current = self.assembler.object.subsection(subsection);
        Ok(())
    }

    pub(super) fn subsection(&mut self) -> Result {
        let number = self.subsection_number()?;
        self.enter(self.assembler.object.current, number)
    }

    pub(super) fn previous_section(&mut self) -> Result {
        self.assembler.switch_to(self.assembler.previous_part);
        Ok(())
    }

    pub(super) fn pop_section(&mut self) -> Result {
        let saved = self.assembler.reader.section_stack.pop();
        self.assembler.absolute_offset = None;
        (self.assembler.object.current, self.assembler.previous_part) =
            saved.ok_or_else(|| self.fault("this has no .pushsection"))?;
        Ok(())
    }

    /// `.section NAME, "FLAGS", @TYPE, ENTRY_SIZE, LINKED, GROUP, comdat, unique, ID`. What follows the type depends on
    /// the flags. `.pushsection` may have a subsection after the name.
    pub(super) fn section(&mut self, pushes: bool) -> Result {
        let mut header = Section::named(self.section_word("a section's name")?);
        let (mut subsection, mut unique, mut link) = (0, 0, None);
        let mut has_more = self.cursor.eat(b',');
        if has_more && pushes && self.cursor.peek() != Some(b'"') {
            subsection = self.subsection_number()?;
            has_more = self.cursor.eat(b',');
        }
        if has_more {
            let flags = self.section_flags(&mut header)?;
            self.section_kind(&mut header)?;
            if flags & elf::SHF_MERGE != 0 && self.cursor.is_at_end() {
                self.warn(self.start, "this has no size of its entries, so they are not merged".into())?;
                header.flags &= !elf::SHF_MERGE;
            } else if flags & elf::SHF_MERGE != 0 {
                self.expect(b',')?;
                header.entry_size = self.unsigned()?;
            }
            if flags & elf::SHF_LINK_ORDER != 0 && self.cursor.eat(b',') && !self.cursor.eat_word(b"0") {
                let name = self.symbol_name()?;
                link = Some(self.assembler.object.symbols.named(name));
            }
            if flags & elf::SHF_GROUP != 0 {
                self.expect(b',')?;
                header.group = self.section_word("a group's name")?;
            }
            while self.cursor.eat(b',') {
                if self.cursor.eat_word(b"unique") {
                    self.expect(b',')?;
                    unique = self.unsigned()?.wrapping_add(1);
                } else if self.cursor.eat_word(b"comdat") {
                    header.is_comdat = true;
                } else {
                    return Err(self.expected("'comdat' or 'unique'"));
                }
            }
        }
        if pushes {
            self.assembler.reader.section_stack.push((self.assembler.object.current, self.assembler.previous_part));
        }
        let part = self.assembler.object.part_of_unique(header, unique, link);
        self.enter(part, subsection)
    }

    fn section_word(&mut self, what: &str) -> Result<Name> {
        let name = match self.cursor.peek() {
            Some(b'"') => self.string()?,
            _ => self.cursor.take_while(|byte| byte != b',' && !is_blank(byte)).to_vec(),
        };
        if name.is_empty() || name.contains(&0) { Err(self.expected(what)) } else { Ok(Name::from_bytes(&name)) }
    }

    /// Returns the flags that were written. A conventional name keeps its own too, unless more are asked for than it has.
    fn section_flags(&mut self, header: &mut Section) -> Result<u32> {
        let (start, written) = (self.cursor.position, self.string()?);
        // A number among the letters gives flags as they are.
        let (letters, number) = written.split_at(written.iter().position(u8::is_ascii_digit).unwrap_or(written.len()));
        let number = if number.is_empty() { Some(0) } else { super::parse_number(number) };
        let mut flags = number.ok_or_else(|| fault_at(start, "expected flags, and then perhaps a number"))? as u32;
        for letter in letters.iter().filter(|&&letter| letter != b'?') {
            let row = SECTION_FLAGS.iter().find(|row| row.0 == *letter);
            flags |= row.ok_or_else(|| fault_at(start, format!("unknown section flag '{}'", letter.escape_ascii())))?.1;
        }
        let asks_for_more = flags & !header.flags & (elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR) != 0;
        header.flags = if asks_for_more { flags } else { header.flags | flags };
        if letters.contains(&b'?') {
            let Section { flags, group, is_comdat, .. } = self.assembler.object.section();
            *header = Section { flags: header.flags | flags & elf::SHF_GROUP, group, is_comdat, ..*header };
        }
        Ok(flags)
    }

    fn section_kind(&mut self, header: &mut Section) -> Result {
        let mut after = self.cursor;
        if !after.eat(b',') || !matches!(after.peek(), Some(b'@' | b'%' | b'"')) {
            return Ok(());
        }
        let is_quoted = after.peek() == Some(b'"');
        after.advance(1);
        self.cursor = after;
        let kind = match SECTION_KINDS.iter().find(|row| self.cursor.eat_word(row.0.as_bytes())) {
            Some(&(_, kind)) => kind,
            None if after.peek().is_some_and(|byte| byte.is_ascii_digit()) => self.unsigned()?,
            None => {
                return Err(fault_at(
                    after.position,
                    unknown("section type", &lossy(after.word()), "", SECTION_KINDS.map(|row| row.0)),
                ));
            }
        };
        // Older compilers call the arrays of constructors `@progbits`.
        header.kind = if header.is_array() { header.kind } else { kind };
        if is_quoted { self.expect(b'"') } else { Ok(()) }
    }
}
