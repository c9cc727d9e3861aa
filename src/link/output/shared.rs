//! A shared object that needs no other, as a kernel's vDSO is: its dynamic symbols, their hash tables and versions, and
//! relocations of whole words. Calls through a PLT and thread-local storage are not supported.

use object::elf;
use rcc_base::Arrange;
use rcc_machine::{LinkVariable, RelocationData};
use rustc_hash::FxHashMap;

use super::add_name;
use super::symbols::{Entry, Numbers};
use crate::relocate::Rules;
use crate::script::Glob;
use crate::state::{FileId, Link, Place, Section, SectionId, Symbol, SymbolId};
use crate::{Failure, Result};

const HIDDEN_VERSION: u16 = 0x8000;
const DEFINITION_BYTES: u32 = 20;
const DEFINITION_NAME_BYTES: u32 = 8;

/// A word that the loader fills in.
#[derive(Clone, Copy)]
struct Fixup {
    section: SectionId,
    offset: u64,
    symbol: SymbolId,
    addend: i64,
}

#[derive(Default)]
pub struct Shared {
    /// After the null one, each with the offset of its name. The undefined ones come first.
    symbols: Vec<(SymbolId, u32)>,
    indices: FxHashMap<SymbolId, u32>,
    fixups: Vec<Fixup>,
    /// The entries of `.dynamic` that do not depend on the layout.
    tags: Vec<(i64, u64)>,
    sections: FxHashMap<&'static str, SectionId>,
    definitions: u32,
}

impl Link {
    /// The index of the version whose patterns name a symbol, and whether they make it local. Plain names come first.
    fn version_of(&self, name: &str) -> Option<(usize, bool)> {
        let rank = |glob: &Glob| if glob.is_plain() { 0 } else { 1 + u8::from(glob.text == "*") };
        let patterns = self.script.versions.iter().enumerate().flat_map(|(index, version)| {
            let globals = version.globals.iter().map(move |glob| (glob, index, false));
            globals.chain(version.locals.iter().map(move |glob| (glob, index, true)))
        });
        patterns.filter(|it| it.0.matches(name)).min_by_key(|it| (rank(it.0), it.2)).map(|it| (it.1, it.2))
    }

    pub fn is_exportable(&self, id: SymbolId) -> bool {
        let symbol = &self.symbols[id];
        matches!(symbol.visibility(), elf::STV_DEFAULT | elf::STV_PROTECTED)
            && !symbol.is_localized
            && symbol.is_defined()
            && self.lost_section(symbol).is_none()
            && (symbol.name.contains('@') || self.version_of(symbol.name).is_none_or(|(_, is_local)| !is_local))
    }

    /// Whether the loader decides which definition a reference gets.
    fn is_preemptible(&self, id: SymbolId) -> bool {
        let symbol = &self.symbols[id];
        let is_open = !symbol.is_local() && !symbol.is_localized && symbol.visibility() == elf::STV_DEFAULT;
        is_open && (!symbol.is_defined() || !self.options.is_symbolic)
    }

    fn find_fixups(&self, rules: &Rules) -> Result<Vec<Fixup>> {
        let mut fixups = Vec::new();
        for (id, section) in
            self.sections.iter().filter(|(_, section)| section.is_live() && section.has(elf::SHF_ALLOC))
        {
            for (relocation, kind) in section.relocations.iter().filter_map(|it| Some((it, rules.kind_of(it)?))) {
                let symbol = &self.symbols[relocation.symbol];
                let is_set = matches!(kind.action.data, RelocationData::Bits(_) | RelocationData::Uleb128)
                    && !kind.is_pc_relative;
                let fault = if kind.is_thread_local {
                    "thread-local storage in a shared object"
                } else if kind.slot.is_some()
                    || kind.is_paired
                    || kind.is_cumulative
                    || self.lost_section(symbol).is_some()
                {
                    continue;
                } else if matches!(kind.number, elf::R_RISCV_32 | elf::R_RISCV_64)
                    && u64::from(kind.size) == self.word_bytes()
                {
                    fixups.push(Fixup {
                        section: id,
                        offset: relocation.offset.into(),
                        symbol: relocation.symbol,
                        addend: relocation.addend,
                    });
                    continue;
                } else if kind.is_pc_relative && self.is_preemptible(relocation.symbol) {
                    "in a shared object, a call or a direct reference that another object may satisfy"
                } else if kind.is_pc_relative
                    || symbol.place == Place::Absolute
                    || (is_set && !matches!(kind.number, elf::R_RISCV_32 | elf::R_RISCV_64))
                {
                    continue;
                } else {
                    let place = self.place_text(id, relocation.offset);
                    return Err(format!(
                        "{place}: {} cannot be used in a shared object; compile with -fPIC",
                        kind.name
                    )
                    .into());
                };
                return Err(Failure::Unsupported(format!(
                    "{}: '{}': {fault}",
                    self.place_text(id, relocation.offset),
                    symbol.name
                )));
            }
        }
        let mut slots: Vec<_> =
            self.tables.slots.iter().filter(|slot| slot.0.1 == LinkVariable::AddressSlot as u8).collect();
        slots.arrange_by_key(|slot| slot.1);
        for (got, (&(symbol, _), index)) in
            self.tables.got.iter().flat_map(|got| slots.iter().map(move |&slot| (*got, slot)))
        {
            fixups.push(Fixup { section: got, offset: index * self.word_bytes(), symbol, addend: 0 });
        }
        let moves = |symbol: &Symbol| symbol.is_defined() && symbol.place != Place::Absolute;
        fixups.retain(|fixup| self.is_preemptible(fixup.symbol) || moves(&self.symbols[fixup.symbol]));
        Ok(fixups)
    }

    pub fn make_dynamic_sections(&mut self, rules: &Rules, file: FileId) -> Result {
        let word = self.word_bytes();
        let add = |link: &mut Link, name, kind, alignment, entry_size, data: Vec<u8>| {
            let flags = elf::SHF_ALLOC | if kind == elf::SHT_DYNAMIC { elf::SHF_WRITE } else { 0 };
            let mut section = Section { entry_size, ..Section::new(file, name, kind, flags, alignment, 0) };
            section.set_data(data);
            let id = link.add_section(section);
            link.shared.sections.insert(name, id);
            id
        };
        let dynamic = add(self, ".dynamic", elf::SHT_DYNAMIC, word, 2 * word, Vec::new());
        self.define_at("_DYNAMIC", dynamic);
        let versions: Vec<_> =
            self.script.versions.iter().filter(|version| !version.name.is_empty()).cloned().collect();
        for version in &versions {
            let symbol =
                Symbol { place: Place::Absolute, kind: elf::STT_OBJECT, ..Symbol::new(version.name, elf::STB_GLOBAL) };
            self.add_global(symbol);
        }
        let mut symbols: Vec<_> = self.globals.values().copied().collect();
        symbols.arrange();
        let version_named = |name: &str| versions.iter().position(|version| version.name == name);
        for &id in &symbols {
            let symbol = &self.symbols[id];
            self.symbols[id].is_localized =
                symbol.is_defined() && !self.is_exportable(id) && version_named(symbol.name).is_none();
        }
        self.shared.fixups = self.find_fixups(rules)?;
        symbols
            .retain(|&id| !self.symbols[id].is_localized && (self.symbols[id].is_defined() || self.is_preemptible(id)));

        let bare = |symbol: &Symbol| symbol.name.split('@').next().unwrap_or_default();
        let defined = symbols.iter().filter(|&&id| self.symbols[id].is_defined()).count();
        let buckets = (defined as u32 / 2) | 1;
        symbols.arrange_by_key(|&id| {
            self.symbols[id].is_defined().then(|| elf::gnu_hash(bare(&self.symbols[id]).as_bytes()) % buckets)
        });
        let names: Vec<_> = symbols.iter().map(|&id| bare(&self.symbols[id])).collect();
        let mut strings = vec![0];
        self.shared.symbols =
            symbols.iter().zip(&names).map(|(&id, name)| (id, add_name(&mut strings, name))).collect();
        self.shared.indices = symbols.iter().copied().zip(1..).collect();

        if !self.options.lacks_sysv_hash {
            add(self, ".hash", elf::SHT_HASH, word, 4, sysv_hash_table(&names));
        }
        if self.options.has_gnu_hash {
            add(self, ".gnu.hash", elf::SHT_GNU_HASH, word, 0, gnu_hash_table(&names, defined, buckets, word));
        }
        let entry_size = if self.is_64_bit() { 24 } else { 16 };
        add(self, ".dynsym", elf::SHT_DYNSYM, word, entry_size, vec![0; (symbols.len() + 1) * entry_size as usize]);
        if !versions.is_empty() {
            let mut numbers = vec![elf::VER_NDX_LOCAL];
            for symbol in symbols.iter().map(|&id| &self.symbols[id]) {
                let stated = symbol
                    .name
                    .split_once('@')
                    .map(|(_, version)| version.strip_prefix('@').map_or((version, HIDDEN_VERSION), |it| (it, 0)));
                let (index, flag) = match stated {
                    _ if !symbol.is_defined() => (None, 0),
                    Some((name, flag)) => (
                        Some(
                            version_named(name)
                                .ok_or_else(|| format!("'{}' has a version that no script defines", symbol.name))?,
                        ),
                        flag,
                    ),
                    None => (version_named(symbol.name).or(self.version_of(symbol.name).map(|found| found.0)), 0),
                };
                numbers.push(index.map_or(elf::VER_NDX_GLOBAL, |index| index as u16 + 2) | flag);
            }
            add(
                self,
                ".gnu.version",
                elf::SHT_GNU_VERSYM,
                2,
                2,
                numbers.into_iter().flat_map(u16::to_le_bytes).collect(),
            );
            let own = self.options.soname.map_or_else(
                || self.output_path().file_name().unwrap_or_default().display().to_string(),
                str::to_owned,
            );
            let all: Vec<_> = [vec![own.as_str()]]
                .into_iter()
                .chain(versions.iter().map(|it| [&[it.name][..], &it.parents].concat()))
                .collect();
            let definitions = self.version_definitions(&all, &mut strings);
            add(self, ".gnu.version_d", elf::SHT_GNU_VERDEF, word, 0, definitions);
            self.shared.definitions = all.len() as u32;
        }
        if !self.shared.fixups.is_empty() {
            add(
                self,
                ".rela.dyn",
                elf::SHT_RELA,
                word,
                3 * word,
                vec![0; self.shared.fixups.len() * 3 * word as usize],
            );
        }

        let (options, run_path) = (&self.options, self.options.run_paths.join(":"));
        let has_text_fixups = self.shared.fixups.iter().any(|fixup| !self.sections[fixup.section].has(elf::SHF_WRITE));
        let flags = [
            (options.is_symbolic, elf::DF_SYMBOLIC),
            (options.binds_now, elf::DF_BIND_NOW),
            (has_text_fixups, elf::DF_TEXTREL),
        ];
        let tags = [
            (elf::DT_SONAME, add_name(&mut strings, options.soname.unwrap_or_default())),
            (elf::DT_RUNPATH, add_name(&mut strings, &run_path)),
            (elf::DT_FLAGS, flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1).sum()),
            (elf::DT_VERDEFNUM, self.shared.definitions),
            (elf::DT_SYMENT, entry_size as u32),
            (elf::DT_RELAENT, if self.shared.fixups.is_empty() { 0 } else { 3 * word as u32 }),
        ];
        self.shared.tags = tags.into_iter().filter(|tag| tag.1 != 0).map(|(tag, value)| (tag, value.into())).collect();
        add(self, ".dynstr", elf::SHT_STRTAB, 1, 0, strings);
        let size = self.dynamic_tags().len() * 2 * word as usize;
        self.sections[dynamic].set_data(vec![0; size]);
        Ok(())
    }

    /// Each of `all` is a name, followed by those of its parents. The first is the object's own.
    fn version_definitions(&self, all: &[Vec<&str>], strings: &mut Vec<u8>) -> Vec<u8> {
        let mut out = self.encoder();
        for (number, names) in (1..).zip(all) {
            let size = DEFINITION_BYTES + DEFINITION_NAME_BYTES * names.len() as u32;
            out.half(elf::VER_DEF_CURRENT)
                .half(if number == 1 { elf::VER_FLG_BASE } else { 0 })
                .half(number)
                .half(names.len() as u16);
            out.word(elf::hash(names[0].as_bytes())).word(DEFINITION_BYTES).word(if usize::from(number) == all.len() {
                0
            } else {
                size
            });
            for (index, name) in names.iter().enumerate() {
                out.word(add_name(strings, name)).word(if index + 1 == names.len() {
                    0
                } else {
                    DEFINITION_NAME_BYTES
                });
            }
        }
        out.bytes
    }

    /// How many there are does not depend on the layout.
    fn dynamic_tags(&self) -> Vec<(i64, u64)> {
        const TABLES: [(&str, i64, Option<i64>); 7] = [
            (".hash", elf::DT_HASH, None),
            (".gnu.hash", elf::DT_GNU_HASH, None),
            (".dynstr", elf::DT_STRTAB, Some(elf::DT_STRSZ)),
            (".dynsym", elf::DT_SYMTAB, None),
            (".rela.dyn", elf::DT_RELA, Some(elf::DT_RELASZ)),
            (".gnu.version_d", elf::DT_VERDEF, None),
            (".gnu.version", elf::DT_VERSYM, None),
        ];
        const ARRAYS: [(u32, i64, i64); 2] = [
            (elf::SHT_INIT_ARRAY, elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ),
            (elf::SHT_FINI_ARRAY, elf::DT_FINI_ARRAY, elf::DT_FINI_ARRAYSZ),
        ];
        let mut tags = self.shared.tags.clone();
        for (name, address_tag, size_tag) in TABLES {
            if let Some(section) =
                self.shared.sections.get(name).map(|&id| &self.sections[id]).filter(|section| section.is_live())
            {
                tags.extend(
                    [(address_tag, section.address)].into_iter().chain(size_tag.map(|tag| (tag, section.size))),
                );
            }
        }
        for (kind, address_tag, size_tag) in ARRAYS {
            if let Some(section) = self.sections.values().find(|section| section.kind == kind && section.is_live()) {
                let (address, size) =
                    section.home.map_or((0, 0), |home| (self.outputs[home.0].address, self.outputs[home.0].size));
                tags.extend([(address_tag, address), (size_tag, size)]);
            }
        }
        for (name, tag) in [("_init", elf::DT_INIT), ("_fini", elf::DT_FINI)] {
            tags.extend(
                self.lookup(name).filter(|&id| self.symbols[id].is_defined()).map(|id| (tag, self.address(id))),
            );
        }
        tags.push((elf::DT_NULL, 0));
        tags
    }

    /// The bytes of a section that could not be known before the layout.
    pub(super) fn dynamic_contents(&self, id: SectionId) -> Option<Vec<u8>> {
        let (name, mut out) = (self.sections[id].name, self.encoder());
        match name {
            _ if self.shared.sections.get(name) != Some(&id) => return None,
            ".dynamic" => {
                self.dynamic_tags().into_iter().for_each(|(tag, value)| _ = out.address(tag as u64).address(value))
            }
            ".dynsym" => {
                let numbers = self.section_numbers();
                out.symbol(0, Entry::NONE);
                self.shared
                    .symbols
                    .iter()
                    .for_each(|&(id, name)| out.symbol(name, self.entry(&self.symbols[id], &numbers)));
            }
            ".rela.dyn" => {
                for &Fixup { section, offset, symbol, addend } in &self.shared.fixups {
                    let place = self.locate(section, offset).1;
                    match self.shared.indices.get(&symbol) {
                        Some(&index) if self.is_preemptible(symbol) => out.relocation(
                            place,
                            index,
                            if self.is_64_bit() { elf::R_RISCV_64 } else { elf::R_RISCV_32 },
                            addend,
                        ),
                        _ => out.relocation(
                            place,
                            0,
                            elf::R_RISCV_RELATIVE,
                            self.target(&self.symbols[symbol], addend) as i64,
                        ),
                    }
                }
            }
            _ => return None,
        }
        Some(out.bytes)
    }

    /// The `sh_link` and `sh_info` of a dynamic table.
    pub(super) fn dynamic_links(&self, kind: u32, numbers: &Numbers) -> Option<(u32, u32)> {
        let (name, info) = match kind {
            elf::SHT_DYNSYM => (".dynstr", 1),
            elf::SHT_DYNAMIC => (".dynstr", 0),
            elf::SHT_GNU_VERDEF => (".dynstr", self.shared.definitions),
            elf::SHT_HASH | elf::SHT_GNU_HASH | elf::SHT_GNU_VERSYM | elf::SHT_RELA => (".dynsym", 0),
            _ => return None,
        };
        Some((numbers[self.sections[*self.shared.sections.get(name)?].home?.0], info))
    }
}

fn sysv_hash_table(names: &[&str]) -> Vec<u8> {
    let (mut buckets, mut chains) = (vec![0; (names.len() / 2) | 1], vec![0]);
    for (index, name) in (1..).zip(names) {
        let bucket = elf::hash(name.as_bytes()) as usize % buckets.len();
        chains.push(std::mem::replace(&mut buckets[bucket], index));
    }
    [buckets.len() as u32, chains.len() as u32]
        .into_iter()
        .chain(buckets)
        .chain(chains)
        .flat_map(u32::to_le_bytes)
        .collect()
}

/// The last `defined` of the names are in the table, in the order of their buckets. Its filter lets every name through.
fn gnu_hash_table(names: &[&str], defined: usize, count: u32, word: u64) -> Vec<u8> {
    let first = names.len() - defined;
    let hashes: Vec<_> = names[first..].iter().map(|name| elf::gnu_hash(name.as_bytes())).collect();
    let (mut buckets, mut chains) = (vec![0; count as usize], Vec::new());
    for run in hashes.chunk_by(|left, right| left % count == right % count) {
        buckets[(run[0] % count) as usize] = (1 + first + chains.len()) as u32;
        chains.extend(run.iter().enumerate().map(|(index, hash)| hash & !1 | u32::from(index + 1 == run.len())));
    }
    let header = [count, 1 + first as u32, 1, 0].into_iter().chain(std::iter::repeat_n(u32::MAX, word as usize / 4));
    header.chain(buckets).chain(chains).flat_map(u32::to_le_bytes).collect()
}
