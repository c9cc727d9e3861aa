//! Reading one ELF object. Every index and offset that later stages use is checked here.

use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian, Object, ObjectSymbol, SectionIndex, SymbolIndex, SymbolKind, elf};
use rcc_base::Arrange;

use super::Loader;
use crate::state::{Fate, File, FileId, Group, Place, Relocation, Section, SectionId, Symbol, SymbolId};
use crate::{Failure, Result, keep_text};

const ENDIAN: LittleEndian = LittleEndian;
const CLASS_AT: usize = 4;
const DATA_AT: usize = 5;
const MACHINE_AT: usize = 18;
const VISIBILITY_BITS: u8 = 3;
const SHT_CREL: u32 = 0x4000_0014;
/// Larger alignments and sections are taken for damage.
const ALIGNMENT_LIMIT: u64 = 1 << 32;
const SIZE_LIMIT: u64 = 1 << 48;

type Bytes = &'static [u8];

/// Why an object cannot be read. It lacks the file's name.
enum Fault {
    Damaged(String),
    Unsupported(&'static str),
}

impl From<object::Error> for Fault {
    fn from(error: object::Error) -> Fault {
        Fault::Damaged(error.to_string())
    }
}

type Reading<T = ()> = std::result::Result<T, Fault>;

fn damage<T>(message: impl Into<String>) -> Reading<T> {
    Err(Fault::Damaged(message.into()))
}

fn is_for_riscv(data: &[u8]) -> bool {
    data.get(DATA_AT) == Some(&elf::ELFDATA2LSB)
        && data.get(MACHINE_AT..MACHINE_AT + 2) == Some(&elf::EM_RISCV.to_le_bytes())
}

fn has_wide_class(data: &[u8]) -> bool {
    data.get(CLASS_AT) == Some(&elf::ELFCLASS64)
}

pub fn suits(data: &[u8], is_64_bit: Option<bool>) -> bool {
    is_for_riscv(data) && is_64_bit.is_none_or(|is_64_bit| is_64_bit == has_wide_class(data))
}

/// Whether an object has a definition that would replace a common symbol.
pub fn defines_data(data: &[u8], name: &str) -> bool {
    object::File::parse(data).is_ok_and(|file| {
        file.symbols().any(|symbol| {
            let is_strong = symbol.is_global() && !symbol.is_weak() && symbol.section_index().is_some();
            is_strong && symbol.kind() != SymbolKind::Text && symbol.name() == Ok(name)
        })
    })
}

/// A table of names, checked once as a whole.
#[derive(Clone, Copy)]
struct Names(&'static str);

impl Names {
    fn new(bytes: Bytes) -> Reading<Names> {
        str::from_utf8(bytes).map(Names).map_err(|_| Fault::Unsupported("a name that is not UTF-8"))
    }

    fn at(self, offset: u32) -> Reading<&'static str> {
        let rest = self.0.get(offset as usize..);
        let name = rest.and_then(|rest| Some(&rest[..memchr::memchr(0, rest.as_bytes())?]));
        name.map_or_else(|| damage("a name lies outside its table"), Ok)
    }
}

struct Reader<'r, 'l, Elf: FileHeader> {
    loader: &'r mut Loader<'l>,
    file: FileId,
    data: Bytes,
    headers: SectionTable<'static, Elf>,
    table: SymbolTable<'static, Elf>,
    names: Names,
    /// By their index in the file. Tables of symbols and their like have none.
    sections: Vec<Option<SectionId>>,
}

impl Loader<'_> {
    pub(super) fn add_object(&mut self, file: File, data: Bytes, gives_only_symbols: bool) -> Result {
        let (options, is_64_bit) = (&mut self.link.options, has_wide_class(data));
        if !data.starts_with(&elf::ELFMAG) {
            return Err(format!("{file}: file format not recognized").into());
        } else if !is_for_riscv(data) {
            return Err(format!("{file}: this is not an object for little-endian RISC-V").into());
        } else if *options.is_64_bit.get_or_insert(is_64_bit) != is_64_bit {
            let (own, other) = if is_64_bit { (64, 32) } else { (32, 64) };
            return Err(format!("{file}: this object is for RV{own}, and the link is for RV{other}").into());
        }
        let file = self.link.files.push(file);
        self.read_object(file, data, gives_only_symbols)
    }

    pub(super) fn read_object(&mut self, file: FileId, data: Bytes, gives_only_symbols: bool) -> Result {
        let outcome = match has_wide_class(data) {
            true => Reader::<elf::FileHeader64<LittleEndian>>::read(self, file, data, gives_only_symbols),
            false => Reader::<elf::FileHeader32<LittleEndian>>::read(self, file, data, gives_only_symbols),
        };
        outcome.map_err(|fault| match fault {
            Fault::Damaged(reason) => format!("{}: this object is damaged: {reason}", self.link.files[file]).into(),
            Fault::Unsupported(what) => Failure::Unsupported(format!("{}: {what}", self.link.files[file])),
        })
    }
}

impl<'r, 'l, Elf: FileHeader<Endian = LittleEndian>> Reader<'r, 'l, Elf> {
    fn read(loader: &'r mut Loader<'l>, file: FileId, data: Bytes, gives_only_symbols: bool) -> Reading {
        let header = Elf::parse(data)?;
        let headers = header.sections(ENDIAN, data)?;
        let table = headers.symbols(ENDIAN, data, elf::SHT_SYMTAB)?;
        let names_in = |index| Names::new(headers.section(index)?.data(ENDIAN, data)?);
        let names = if table.is_empty() { Names("") } else { names_in(table.string_section())? };
        let mut reader = Reader { loader, file, data, headers, table, names, sections: Vec::new() };
        match header.e_type(ENDIAN) {
            _ if gives_only_symbols => return reader.read_addresses(),
            elf::ET_REL => {}
            elf::ET_DYN => return Err(Fault::Unsupported("linking with a shared object")),
            _ => return Err(Fault::Unsupported("a program as an input")),
        }
        reader.loader.link.files[file].flags = header.e_flags(ENDIAN);
        let end = header.e_shoff(ENDIAN).into() as usize + headers.len() * size_of::<Elf::SectionHeader>();
        reader.loader.link.files[file].trailer = data.get(end..).unwrap_or_default();
        reader.read_sections(names_in(header.section_strings_index(ENDIAN, data)?)?)?;
        reader.read_groups()?;
        reader.read_symbols()?;
        reader.read_relocations()
    }

    fn section(&self, index: usize) -> Option<SectionId> {
        self.sections.get(index).copied().flatten()
    }

    fn read_sections(&mut self, names: Names) -> Reading {
        let link = &mut *self.loader.link;
        for header in self.headers.iter() {
            let (kind, name) = (header.sh_type(ENDIAN), names.at(header.sh_name(ENDIAN))?);
            let (flags, size): (u64, u64) = (header.sh_flags(ENDIAN).into(), header.sh_size(ENDIAN).into());
            self.sections.push(None);
            match kind {
                elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_RELA | elf::SHT_GROUP => continue,
                elf::SHT_STRTAB if matches!(name, ".strtab" | ".shstrtab") => continue,
                elf::SHT_REL | SHT_CREL => {
                    return Err(Fault::Unsupported("a table of relocations that is not SHT_RELA"));
                }
                elf::SHT_RISCV_ATTRIBUTES => {
                    link.files[self.file].attributes = header.data(ENDIAN, self.data)?;
                    continue;
                }
                _ => {}
            }
            let alignment = header.sh_addralign(ENDIAN).into().max(1);
            if !alignment.is_power_of_two() || alignment > ALIGNMENT_LIMIT || size > SIZE_LIMIT {
                return damage(format!("section '{name}' has an impossible size or alignment"));
            }
            let data = header.data(ENDIAN, self.data)?;
            let blank = Section::new(self.file, name, kind, 0, alignment, size);
            let mut section = Section { flags, data, entry_size: header.sh_entsize(ENDIAN).into(), ..blank };
            if name == ".note.GNU-stack" {
                link.stack_is_executable = link.stack_is_executable.max(Some(section.has(elf::SHF_EXECINSTR)));
            }
            let is_for_linker = section.has(elf::SHF_EXCLUDE)
                || [".note.GNU-stack", ".gnu.lto_", ".gnu.debuglto_", ".gnu.warning"]
                    .iter()
                    .any(|it| name.starts_with(it));
            if (is_for_linker && !link.is_relocatable()) || (link.options.strips_debug && section.is_debug()) {
                section.fate = Fate::Discarded;
            } else if section.has(elf::SHF_COMPRESSED) || name.starts_with(".zdebug") {
                return Err(Fault::Unsupported("a compressed section"));
            } else if data.len() > u32::MAX as usize {
                return Err(Fault::Unsupported("a section of 4 GiB"));
            }
            *self.sections.last_mut().expect("it was just pushed") = Some(link.add_section(section));
        }
        for (header, &id) in self.headers.iter().zip(&self.sections) {
            let described = self.section(header.sh_link(ENDIAN) as usize);
            if let Some(section) =
                id.map(|id| &mut self.loader.link.sections[id]).filter(|it| it.has(elf::SHF_LINK_ORDER))
            {
                section.link = described;
            }
        }
        Ok(())
    }

    fn symbol_section(&self, index: SymbolIndex, symbol: &Elf::Sym) -> Reading<Option<SectionId>> {
        match self.table.symbol_section(ENDIAN, symbol, index)? {
            Some(SectionIndex(section)) if section >= self.sections.len() => damage("a symbol is in no section"),
            section => Ok(section.and_then(|section| self.section(section.0))),
        }
    }

    /// Of the groups with one signature, only the first is linked.
    fn read_groups(&mut self) -> Reading {
        let mut groups = Vec::new();
        for header in self.headers.iter() {
            let Some((flags, indices)) = header.group(ENDIAN, self.data)? else { continue };
            let index = SymbolIndex(header.sh_info(ENDIAN) as usize);
            let symbol = self.table.symbol(index)?;
            let name = match self.symbol_section(index, symbol)? {
                Some(section) if symbol.st_type() == elf::STT_SECTION => self.loader.link.sections[section].name,
                _ => self.names.at(symbol.st_name(ENDIAN))?,
            };
            let members = indices.iter().filter_map(|index| self.section(index.get(ENDIAN) as usize)).collect();
            // `read_symbols` turns the index into a symbol.
            groups.push((name, Group { signature: SymbolId::from_u32(index.0 as u32), flags, members }));
        }
        let Loader { link, groups: known, .. } = &mut *self.loader;
        for &id in self.sections.iter().flatten() {
            let section = &link.sections[id];
            if section.name.starts_with(".gnu.linkonce.") && !section.has(elf::SHF_GROUP) {
                groups.push((
                    section.name,
                    Group { signature: SymbolId::from_u32(0), flags: elf::GRP_COMDAT, members: vec![id] },
                ));
            }
        }
        for (name, group) in groups {
            let own = (self.file, link.files[self.file].groups.len());
            let first = if group.flags & elf::GRP_COMDAT != 0 { *known.entry(name).or_insert(own) } else { own };
            for &id in &group.members {
                if first != own {
                    let mut others = link.files[first.0].groups[first.1].members.iter().copied();
                    let twin = others.find(|&other| {
                        let (other, own) = (&link.sections[other], &link.sections[id]);
                        (other.name, other.size) == (own.name, own.size)
                    });
                    link.sections[id].fate = Fate::Duplicate(twin);
                }
                link.sections[id].group = Some(own.1 as u32);
            }
            link.files[self.file].groups.push(group);
        }
        Ok(())
    }

    fn plain_symbol(&self, raw: &Elf::Sym) -> Reading<Symbol> {
        Ok(Symbol {
            value: raw.st_value(ENDIAN).into(),
            size: raw.st_size(ENDIAN).into(),
            kind: raw.st_type(),
            other: raw.st_other(),
            file: Some(self.file),
            ..Symbol::new(self.names.at(raw.st_name(ENDIAN))?, raw.st_bind())
        })
    }

    fn read_symbols(&mut self) -> Reading {
        let (mut ids, mut imports) = (Vec::with_capacity(self.table.len()), Vec::new());
        for (index, raw) in self.table.enumerate() {
            let mut symbol = self.plain_symbol(raw)?;
            symbol.place = match (raw.st_shndx(ENDIAN), self.symbol_section(index, raw)?) {
                (_, Some(section)) => Place::Section(section),
                (elf::SHN_UNDEF, _) if !symbol.is_local() => Place::Undefined,
                (elf::SHN_COMMON, _) if !symbol.is_local() => Place::Common,
                _ => Place::Absolute,
            };
            let link = &mut *self.loader.link;
            if symbol.name == "__gnu_lto_slim" {
                return Err(Fault::Unsupported("an object that holds only GCC's form for -flto"));
            } else if symbol.place == Place::Common && (symbol.value > ALIGNMENT_LIMIT || symbol.size > SIZE_LIMIT) {
                return damage(format!("'{}' has an impossible size or alignment", symbol.name));
            } else if symbol.is_local() {
                ids.push(link.symbols.push(symbol));
                continue;
            } else if let Some(&id) = self.loader.shared.get(symbol.name) {
                if symbol.place != Place::Undefined {
                    let other = symbol.other & !VISIBILITY_BITS;
                    link.symbols[id] = Symbol { binding: elf::STB_LOCAL, other, ..symbol };
                }
                ids.push(id);
                continue;
            }
            match symbol.place {
                Place::Section(section) if matches!(link.sections[section].fate, Fate::Duplicate(_)) => {
                    symbol.place = Place::Undefined
                }
                Place::Undefined => symbol.name = wrapped(symbol.name, &link.options.wrapped),
                _ if !link.is_relocatable() && !link.is_shared() => symbol.name = unversioned(symbol.name),
                _ => {}
            }
            let id = link.add_global(symbol);
            if symbol.place == Place::Undefined {
                imports.push(id);
            }
            ids.push(id);
        }
        let link = &mut *self.loader.link;
        if ids.is_empty() {
            ids.push(link.symbols.push(Symbol { place: Place::Absolute, ..Symbol::new("", elf::STB_LOCAL) }));
        }
        let file = &mut link.files[self.file];
        file.groups.iter_mut().for_each(|group| group.signature = ids[group.signature.as_u32() as usize]);
        (file.symbols, file.imports) = (ids, imports);
        Ok(())
    }

    /// For `--just-symbols`.
    fn read_addresses(&mut self) -> Reading {
        for raw in self.table.iter().filter(|raw| raw.st_bind() != elf::STB_LOCAL && !raw.is_undefined(ENDIAN)) {
            let symbol = Symbol { place: Place::Absolute, ..self.plain_symbol(raw)? };
            let id = self.loader.link.add_global(symbol);
            self.loader.link.files[self.file].symbols.push(id);
        }
        Ok(())
    }

    fn read_relocations(&mut self) -> Reading {
        for header in self.headers.iter() {
            let Some((entries, _)) = header.rela(ENDIAN, self.data)? else { continue };
            let Some(id) = self.section(header.sh_info(ENDIAN) as usize) else {
                return damage("relocations are for no section");
            };
            let link = &mut *self.loader.link;
            let (section, symbols) = (&mut link.sections[id], &link.files[self.file].symbols);
            if !section.is_live() {
                continue;
            }
            section.relocations.reserve_exact(entries.len());
            for entry in entries {
                let (offset, number): (u64, _) =
                    (entry.r_offset(ENDIAN).into(), u8::try_from(entry.r_type(ENDIAN, false)));
                let (Some(&symbol), Ok(number), true) =
                    (symbols.get(entry.r_sym(ENDIAN, false) as usize), number, offset <= section.data.len() as u64)
                else {
                    return damage(format!("the relocation at {}+{offset:#x} is impossible", section.name));
                };
                let (offset, addend) = (offset as u32, entry.r_addend(ENDIAN).into());
                let kind = Relocation::MARKER;
                section.relocations.push(Relocation {
                    offset,
                    symbol,
                    addend,
                    number,
                    kind,
                    may_relax: false,
                    relaxation: None,
                    open: 0,
                });
            }
            if !section.relocations.is_sorted_by_key(|relocation| relocation.offset) {
                section.relocations.arrange_by_key(|relocation| relocation.offset);
            }
        }
        Ok(())
    }
}

/// `NAME@@VERSION` defines `NAME`.
pub fn unversioned(name: &str) -> &str {
    name.split_once('@').filter(|parts| parts.1.starts_with('@')).map_or(name, |parts| parts.0)
}

/// The symbol that a use of `name` means under `--wrap`.
pub fn wrapped(name: &'static str, wrapped: &[&'static str]) -> &'static str {
    match name.strip_prefix("__real_") {
        _ if wrapped.contains(&name) => keep_text(format!("__wrap_{name}")),
        Some(real) if wrapped.contains(&real) => real,
        _ => name,
    }
}
