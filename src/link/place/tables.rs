//! The sections and symbols that the linker makes itself.

use object::elf;
use rcc_base::Arrange;
use rcc_machine::LinkVariable;
use rustc_hash::FxHashMap;

use crate::options::BuildId;
use crate::relocate::{JumpTable, Rules};
use crate::state::{FileId, Link, Place, Section, SectionId, Symbol, SymbolId};
use crate::{Failure, Result};

pub const GLOBAL_POINTER: &str = "__global_pointer$";
/// The name and the sizes that come before the identifier in its note.
pub const BUILD_ID_AT: usize = 16;
/// An offset from a module's block of thread-local storage is stored less this.
const MODULE_BIAS: u64 = 0x800;

/// A symbol whose value the linker works out in each pass of layout.
#[derive(Clone, Copy)]
pub enum Automatic {
    Start(&'static str),
    Stop(&'static str),
    FileHeader,
    /// The start of a section, or zero if that is empty.
    Table(SectionId),
    /// For gp: at a distance from a symbol, once one has been chosen.
    Beside(Option<(SymbolId, i64)>),
}

#[derive(Default)]
pub struct Tables {
    pub got: Option<SectionId>,
    /// The index of the first slot of each kind that a symbol has.
    pub slots: FxHashMap<(SymbolId, u8), u64>,
    pub build_id: Option<SectionId>,
    pub jumps: JumpTable,
    pub automatic: Vec<(SymbolId, Automatic)>,
}

/// The section that `__start_NAME` or `__stop_NAME` bounds, and whether it is the start.
pub fn bounded_section(symbol: &'static str) -> Option<(&'static str, bool)> {
    let (name, is_start) = symbol
        .strip_prefix("__start_")
        .map(|name| (name, true))
        .or(symbol.strip_prefix("__stop_").map(|name| (name, false)))?;
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_').then_some((name, is_start))
}

impl Link {
    pub fn make_tables(&mut self, rules: &Rules) -> Result {
        let Some(first) = self.files.keys().next() else { return Ok(()) };
        self.make_build_id(first);
        self.make_got(rules, first)?;
        self.make_frame_index();
        self.make_jump_table(first);
        self.make_automatic_symbols();
        if self.is_shared() {
            self.make_dynamic_sections(rules, first)?;
        }
        Ok(())
    }

    /// Defines a symbol at the start of a section, if nothing else has.
    pub fn define_at(&mut self, name: &'static str, section: SectionId) {
        let id = self.global(name);
        if !self.symbols[id].is_defined() {
            let symbol =
                Symbol { place: Place::Section(section), kind: elf::STT_OBJECT, ..Symbol::new(name, elf::STB_GLOBAL) };
            self.symbols[id] = Symbol { is_localized: true, ..symbol };
        }
    }

    fn make_build_id(&mut self, file: FileId) {
        const RANDOM_BYTES: usize = 16;
        let identifier = match &self.options.build_id {
            None => return,
            Some(BuildId::Digest(length)) => vec![0; *length],
            Some(BuildId::Random) => std::iter::repeat_with(|| fastrand::u8(..)).take(RANDOM_BYTES).collect(),
            Some(BuildId::Bytes(bytes)) => bytes.clone(),
        };
        let header = [4, identifier.len() as u32, elf::NT_GNU_BUILD_ID].map(u32::to_le_bytes).concat();
        let mut data = [&header[..], b"GNU\0", &identifier].concat();
        data.resize(data.len().next_multiple_of(4), 0);
        let mut section = Section::new(file, ".note.gnu.build-id", elf::SHT_NOTE, elf::SHF_ALLOC, 4, 0);
        section.set_data(data);
        self.tables.build_id = Some(self.add_section(section));
    }

    fn make_got(&mut self, rules: &Rules, first: FileId) -> Result {
        let (mut owner, mut needs) = (None, FxHashMap::<SymbolId, Vec<LinkVariable>>::default());
        for section in self.sections.values().filter(|section| section.is_live()) {
            for relocation in &section.relocations {
                let symbol = &self.symbols[relocation.symbol];
                if symbol.kind == elf::STT_GNU_IFUNC && section.has(elf::SHF_ALLOC) {
                    return Err(Failure::Unsupported(format!(
                        "{}: the indirect function '{}'",
                        self.files[section.file], symbol.name
                    )));
                } else if let Some(slot) = rules.slot_of(relocation) {
                    owner.get_or_insert(section.file);
                    let kinds = needs.entry(relocation.symbol).or_default();
                    if !kinds.contains(&slot) {
                        kinds.push(slot);
                    }
                }
            }
        }
        let is_named = self.lookup("_GLOBAL_OFFSET_TABLE_").is_some_and(|id| !self.symbols[id].is_defined());
        if owner.is_none() && !is_named && !self.is_shared() {
            return Ok(());
        }
        let (mut locals, mut globals): (Vec<_>, Vec<_>) = needs.keys().partition(|&&id| self.symbols[id].is_local());
        locals.arrange();
        self.sort_traditionally(&mut globals);
        // The first slot is for the address of `_DYNAMIC`.
        let mut count = 1;
        for id in locals.into_iter().chain(globals) {
            for (slot, length) in
                [(LinkVariable::ModuleSlots, 2), (LinkVariable::OffsetSlot, 1), (LinkVariable::AddressSlot, 1)]
            {
                if needs[&id].contains(&slot) {
                    self.tables.slots.insert((id, slot as u8), count);
                    count += length;
                }
            }
        }
        let (file, word) = (owner.unwrap_or(first), self.word_bytes());
        let table = |name, size| Section {
            entry_size: word,
            ..Section::new(file, name, elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_WRITE, word, size)
        };
        let got = self.add_section(table(".got", count * word));
        self.tables.got = Some(got);
        self.define_at("_GLOBAL_OFFSET_TABLE_", got);
        if count > 1 || is_named {
            // The two words that a dynamic loader would fill in.
            let mut reserved = table(".got.plt", 0);
            reserved.set_data([0xff, 0].iter().flat_map(|&byte| vec![byte; word as usize]).collect());
            self.add_section(reserved);
        }
        Ok(())
    }

    pub fn slot_address(&self, symbol: SymbolId, slot: LinkVariable) -> u64 {
        let index = self.tables.slots.get(&(symbol, slot as u8)).copied().unwrap_or(0);
        self.tables.got.map_or(0, |got| self.sections[got].address.wrapping_add(index * self.word_bytes()))
    }

    pub fn got_contents(&self, got: SectionId) -> Vec<u8> {
        let mut words = vec![0; (self.sections[got].size / self.word_bytes()) as usize];
        words[0] = self.lookup("_DYNAMIC").map_or(0, |id| self.address(id));
        for (&(symbol, slot), &index) in &self.tables.slots {
            let (address, index) = (self.address(symbol), index as usize);
            let offset = address.wrapping_sub(self.layout.thread_block);
            if slot == LinkVariable::ModuleSlots as u8 {
                // A static program is module 1.
                words[index..][..2].copy_from_slice(&[1, offset.wrapping_sub(MODULE_BIAS)]);
            } else {
                words[index] = if slot == LinkVariable::OffsetSlot as u8 { offset } else { address };
            }
        }
        words.into_iter().flat_map(|word| word.to_le_bytes().into_iter().take(self.word_bytes() as usize)).collect()
    }

    /// The loaded sections that name a symbol.
    pub fn users_of(&self, symbol: SymbolId) -> impl Iterator<Item = SectionId> {
        let loaded = self.sections.iter().filter(|(_, section)| section.is_live() && section.has(elf::SHF_ALLOC));
        loaded.filter(move |(_, section)| section.relocations.iter().any(|it| it.symbol == symbol)).map(|entry| entry.0)
    }

    fn make_automatic_symbols(&mut self) {
        let mut missing: Vec<_> = self.globals.values().copied().filter(|&id| !self.symbols[id].is_defined()).collect();
        missing.arrange();
        for id in missing {
            let name = self.symbols[id].name;
            let is_there = |section: &Section, name| {
                section.is_live() && section.home.map_or(section.name, |home| self.outputs[home.0].name()) == name
            };
            let (automatic, visibility) = match bounded_section(name) {
                Some((name, is_start)) if self.sections.values().any(|section| is_there(section, name)) => {
                    (if is_start { Automatic::Start(name) } else { Automatic::Stop(name) }, elf::STV_PROTECTED)
                }
                None if name == "__ehdr_start" => (Automatic::FileHeader, elf::STV_HIDDEN),
                None if name == GLOBAL_POINTER && !self.is_shared() && self.users_of(id).next().is_some() => {
                    (Automatic::Beside(None), elf::STV_DEFAULT)
                }
                _ => continue,
            };
            let symbol = &mut self.symbols[id];
            (symbol.is_assigned, symbol.is_localized) = (true, visibility == elf::STV_HIDDEN);
            if symbol.visibility() == elf::STV_DEFAULT {
                symbol.other |= visibility;
            }
            self.tables.automatic.push((id, automatic));
        }
    }
}
