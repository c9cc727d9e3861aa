//! Which line of which file each address came from, read from DWARF's line tables.
//!
//! The sections of an object all start at zero, and its tables are not yet relocated. So each section is given a base of
//! its own, and the relocations are applied here.

use ::object::{File, Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, elf};
use rcc_lines::{LineTable, SourceLine};

#[derive(Default)]
pub(super) struct SourceLines {
    pub table: LineTable,
    /// What is added to the addresses of each section.
    bases: Vec<u64>,
}

impl SourceLines {
    pub fn read(file: &File<'_>) -> SourceLines {
        let (mut lines, mut next) = (SourceLines::default(), 1u64);
        for section in file.sections() {
            let is_moved = file.kind() == ObjectKind::Relocatable && section.kind() == ::object::SectionKind::Text;
            lines.bases.resize(section.index().0, 0);
            lines.bases.push(if is_moved { next } else { 0 });
            next = next.wrapping_add(if is_moved { section.size().wrapping_add(1) } else { 0 });
        }
        let sections = LineTable::SECTIONS.map(|name| (name, lines.relocated(file, name)));
        lines.table = LineTable::read(&|name| sections.iter().find(|it| it.0 == name).map_or(&[], |it| &it.1));
        lines
    }

    pub fn at(&self, section: usize, address: u64) -> Option<SourceLine> {
        self.table.at(address.wrapping_add(*self.bases.get(section)?))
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
