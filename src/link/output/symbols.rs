//! The symbol table.

use cranelift_entity::{EntitySet, SecondaryMap};
use object::elf;
use rcc_base::Arrange;

use super::{Encoder, add_name};
use crate::options::Locals;
use crate::state::{Link, OutputId, Place, Symbol, SymbolId};

/// The number of each output section's header, or 0.
pub type Numbers = SecondaryMap<OutputId, u32>;

pub struct SymbolTable {
    pub entries: Encoder,
    pub names: Vec<u8>,
    /// For `SHT_SYMTAB_SHNDX`: the section of each symbol whose own field is too narrow.
    pub wide_sections: Vec<u32>,
    pub first_global: u32,
    pub indices: SecondaryMap<SymbolId, u32>,
    pub section_indices: SecondaryMap<OutputId, u32>,
}

/// A symbol as the output has it.
#[derive(Clone, Copy)]
pub struct Entry {
    pub value: u64,
    pub size: u64,
    pub info: u8,
    pub other: u8,
    /// A section's number, or else one of ELF's special ones.
    pub section: Result<u32, u16>,
}

impl Encoder {
    pub(super) fn symbol(&mut self, name: u32, entry: Entry) {
        let narrow = |number| {
            u16::try_from(number).ok().filter(|&number| number < elf::SHN_LORESERVE).unwrap_or(elf::SHN_XINDEX)
        };
        let section = entry.section.map_or_else(|special| special, narrow);
        self.word(name);
        if self.is_64_bit {
            self.byte(entry.info).byte(entry.other).half(section).address(entry.value).address(entry.size);
        } else {
            self.address(entry.value).address(entry.size).byte(entry.info).byte(entry.other).half(section);
        }
    }
}

impl Entry {
    pub const NONE: Entry = Entry { value: 0, size: 0, info: 0, other: 0, section: Err(elf::SHN_UNDEF) };
    const FILE: Entry = Entry { info: elf::STT_FILE, section: Err(elf::SHN_ABS), ..Entry::NONE };
}

impl SymbolTable {
    fn add(&mut self, name: &str, entry: Entry) -> u32 {
        self.entries.symbol(add_name(&mut self.names, name), entry);
        self.wide_sections.push(entry.section.ok().filter(|&number| number >= elf::SHN_LORESERVE.into()).unwrap_or(0));
        self.wide_sections.len() as u32 - 1
    }
}

impl Link {
    /// A symbol of a section that is dropped moves to one that is written: the nearest below it, or else above.
    fn written_home(&self, output: OutputId, address: u64) -> Option<OutputId> {
        if self.outputs[output].is_written() {
            return Some(output);
        }
        let others = self
            .outputs
            .iter()
            .filter(|(_, other)| other.is_written() && other.has(elf::SHF_ALLOC) && !other.has(elf::SHF_TLS));
        others.min_by_key(|(_, other)| (other.address > address, other.address.abs_diff(address))).map(|entry| entry.0)
    }

    pub(super) fn entry(&self, symbol: &Symbol, numbers: &Numbers) -> Entry {
        let (mut value, mut size) = (self.target(symbol, 0), symbol.size);
        if let Place::Section(section) = symbol.place {
            let section = &self.sections[section];
            size = section.moved(symbol.value.saturating_add(size)) - section.moved(symbol.value);
        }
        let home = self.output_of(symbol).and_then(|output| self.written_home(output, value));
        if self.is_relocatable() {
            value = value.wrapping_sub(home.map_or(0, |home| self.outputs[home].address));
        } else if symbol.kind == elf::STT_TLS && symbol.place != Place::Undefined {
            value = value.wrapping_sub(self.layout.thread_block);
        }
        let section = match symbol.place {
            Place::Undefined => Err(elf::SHN_UNDEF),
            Place::Common => Err(elf::SHN_COMMON),
            _ => home.map(|home| numbers[home]).ok_or(elf::SHN_ABS),
        };
        value = if symbol.place == Place::Common { symbol.value } else { value };
        Entry { value, size, info: symbol.binding << 4 | symbol.kind, other: symbol.other, section }
    }

    pub(super) fn symbol_table(&self, numbers: &Numbers, has_relocations: bool) -> SymbolTable {
        let mut table = SymbolTable {
            entries: self.encoder(),
            names: vec![0],
            wide_sections: Vec::new(),
            first_global: 0,
            indices: SecondaryMap::with_capacity(if has_relocations { self.symbols.len() } else { 0 }),
            section_indices: SecondaryMap::new(),
        };
        table.add("", Entry::NONE);
        for id in self.written_outputs() {
            let value = if self.is_relocatable() { 0 } else { self.outputs[id].address };
            table.section_indices[id] =
                table.add("", Entry { value, info: elf::STT_SECTION, section: Ok(numbers[id]), ..Entry::NONE });
        }
        let mut used = EntitySet::new();
        if has_relocations {
            let relocations =
                self.sections.values().filter(|section| section.is_live()).flat_map(|section| &section.relocations);
            let signatures = self.files.values().flat_map(|file| &file.groups).map(|group| group.signature);
            relocations.map(|relocation| relocation.symbol).chain(signatures).for_each(|id| _ = used.insert(id));
        }
        let is_shown = |id: SymbolId| {
            let symbol = &self.symbols[id];
            let is_label = symbol.name.starts_with(".L") || symbol.name.is_empty();
            let is_wanted = match self.options.locals {
                _ if self.options.strips_symbols => false,
                _ if !symbol.is_local() => {
                    symbol.place != Place::Undefined
                        || self.is_relocatable()
                        || self.options.wanted.contains(&symbol.name)
                        || self.entry_name() == Some(symbol.name)
                }
                Locals::All => true,
                Locals::NoLabels => !is_label,
                Locals::None => false,
            };
            let is_null = symbol.name.is_empty() && symbol.place == Place::Absolute && symbol.value == 0;
            (is_wanted || used.contains(id))
                && !is_null
                && symbol.kind != elf::STT_SECTION
                && self.lost_section(symbol).is_none()
        };
        let add = |table: &mut SymbolTable, id: SymbolId, entry: Entry| {
            let index = table.add(self.symbols[id].name, entry);
            if has_relocations {
                table.indices[id] = index;
            }
        };
        for (file_id, file) in self.files.iter() {
            let mut is_named = false;
            // The parts of a whole program name one another's local symbols.
            let is_own = |symbol: &Symbol| symbol.is_local() && symbol.file.is_none_or(|owner| owner == file_id);
            for &id in file.symbols.iter().filter(|&&id| is_own(&self.symbols[id]) && is_shown(id)) {
                if !std::mem::replace(&mut is_named, true) && self.symbols[id].kind != elf::STT_FILE {
                    table.add(file.name.rsplit('/').next().unwrap_or_default(), Entry::FILE);
                }
                add(&mut table, id, self.entry(&self.symbols[id], numbers));
            }
        }
        let mut globals: Vec<_> = self.globals.values().copied().filter(|&id| is_shown(id)).collect();
        globals.arrange();
        let (localized, globals): (Vec<_>, Vec<_>) =
            globals.into_iter().partition(|&id| self.symbols[id].is_localized && !self.is_relocatable());
        if !localized.is_empty() {
            table.add("", Entry::FILE);
        }
        for id in localized {
            add(
                &mut table,
                id,
                Entry { info: self.symbols[id].kind, other: 0, ..self.entry(&self.symbols[id], numbers) },
            );
        }
        table.first_global = table.wide_sections.len() as u32;
        for id in globals {
            add(&mut table, id, self.entry(&self.symbols[id], numbers));
        }
        table
    }
}
