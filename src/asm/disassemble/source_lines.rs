//! Which line of which file each address came from, read from DWARF's line tables.
//!
//! The sections of an object all start at zero, and its tables are not yet relocated. So each section is given a base of
//! its own, and the relocations are applied here.

use std::path::PathBuf;

use ::object::{File, Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, elf};
use gimli::{DwarfSections, EndianSlice, LittleEndian};
use indexmap::IndexSet;
use rcc_base::Arrange;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SourceLine {
    pub file: usize,
    pub line: usize,
}

#[derive(Default)]
pub(super) struct SourceLines {
    pub files: IndexSet<PathBuf>,
    /// What is added to the addresses of each section.
    bases: Vec<u64>,
    /// By address. The end of a sequence has no line.
    rows: Vec<(u64, Option<SourceLine>)>,
}

impl SourceLines {
    /// A table that is damaged gives the rows before the damage.
    pub fn read(file: &File<'_>) -> SourceLines {
        let (mut lines, mut next) = (SourceLines::default(), 1u64);
        for section in file.sections() {
            let is_moved = file.kind() == ObjectKind::Relocatable && section.kind() == ::object::SectionKind::Text;
            lines.bases.resize(section.index().0, 0);
            lines.bases.push(if is_moved { next } else { 0 });
            next = next.wrapping_add(if is_moved { section.size().wrapping_add(1) } else { 0 });
        }
        let _ = lines.read_tables(file);
        lines.rows.arrange_by_key(|row| (row.0, row.1.is_some()));
        lines
    }

    pub fn at(&self, section: usize, address: u64) -> Option<SourceLine> {
        let address = address.wrapping_add(*self.bases.get(section)?);
        self.rows[..self.rows.partition_point(|row| row.0 <= address)].last()?.1
    }

    fn read_tables(&mut self, file: &File<'_>) -> gimli::Result<()> {
        let sections = DwarfSections::load(|id| Ok::<_, gimli::Error>(self.relocated(file, id.name())))?;
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let Some(program) = unit.line_program.clone() else { continue };
            let text = |value| dwarf.attr_string(&unit, value).map(|text| text.to_string_lossy().into_owned());
            let mut rows = program.rows();
            while let Some((header, row)) = rows.next_row()? {
                let mut line = None;
                if let (Some(entry), Some(number), false) = (row.file(header), row.line(), row.end_sequence()) {
                    let mut path: PathBuf =
                        unit.comp_dir.map(|it| it.to_string_lossy().into_owned()).unwrap_or_default().into();
                    path.extend(entry.directory(header).map(text).transpose()?);
                    path.push(text(entry.path_name())?);
                    line = Some(SourceLine { file: self.files.insert_full(path).0, line: number.get() as usize });
                }
                self.rows.push((row.address(), line));
            }
        }
        Ok(())
    }

    fn relocated(&self, file: &File<'_>, name: &str) -> Vec<u8> {
        let Some(section) = file.section_by_name(name) else { return Vec::new() };
        let mut bytes = section.data().unwrap_or_default().to_vec();
        for (offset, relocation) in section.relocations().take_while(|_| file.kind() == ObjectKind::Relocatable) {
            let (RelocationFlags::Elf { r_type }, RelocationTarget::Symbol(index)) =
                (relocation.flags(), relocation.target())
            else {
                continue;
            };
            let Ok(symbol) = file.symbol_by_index(index) else { continue };
            let base = symbol.section_index().and_then(|index| self.bases.get(index.0)).copied().unwrap_or(0);
            let value = base.wrapping_add(symbol.address()).wrapping_add_signed(relocation.addend());
            let (size, change): (usize, fn(u64, u64) -> u64) = match r_type {
                elf::R_RISCV_32 => (4, |_, value| value),
                elf::R_RISCV_64 => (8, |_, value| value),
                elf::R_RISCV_ADD8..=elf::R_RISCV_ADD64 => (1 << (r_type - elf::R_RISCV_ADD8), u64::wrapping_add),
                elf::R_RISCV_SUB8..=elf::R_RISCV_SUB64 => (1 << (r_type - elf::R_RISCV_SUB8), u64::wrapping_sub),
                _ => continue,
            };
            if let Some(place) = bytes.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..size)) {
                let old = place.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
                place.copy_from_slice(&change(old, value).to_le_bytes()[..size]);
            }
        }
        bytes
    }
}
