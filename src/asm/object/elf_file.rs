//! Writes the relocatable ELF file.

use ::object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, Writer};
use ::object::{Endianness, elf};
use indexmap::IndexMap;
use rcc_base::{Arrange, Diagnostics, Location, Name};

use super::image::Image;
use super::{Definition, Fate, Knowledge, Object, Place, SectionData, SymbolId, Value};
use crate::directive::RETAIN_FLAG;
use crate::{Binding, Section, SymbolType};

/// The name of every symbol that has none. Linkers drop it, as they do all that begin with `.L`.
const TEMPORARY_NAME: &[u8] = b".L0 ";

/// A section need be no more aligned than this within the file.
const FILE_ALIGNMENT_LIMIT: u64 = 64;

#[derive(Clone, Copy)]
enum Home {
    Section(usize),
    /// `SHN_UNDEF`, `SHN_ABS` or `SHN_COMMON`.
    Special(u16),
}

#[derive(Clone, Copy)]
struct OutputSymbol {
    id: Option<SymbolId>,
    name: &'static [u8],
    home: Home,
    value: u64,
    size: u64,
    binding: u8,
    kind: u8,
    other: u8,
}

/// Where a section and its relocations are in the file.
struct Placement {
    index: SectionIndex,
    name: object::write::StringId,
    offset: usize,
    relocations: Option<(SectionIndex, object::write::StringId, usize)>,
}

impl Object<'_> {
    pub(super) fn write_elf(mut self, mut images: Vec<Image>, diagnostics: &Diagnostics) -> Vec<u8> {
        if let Some(bytes) = self.attributes.encode() {
            let header = Section { kind: elf::SHT_RISCV_ATTRIBUTES, ..Section::named(Name::new(".riscv.attributes")) };
            self.sections.push(SectionData {
                header,
                link: None,
                alignment: 1,
                parts: Vec::new(),
                size: bytes.len() as u64,
            });
            images.push(Image { bytes, relocations: Vec::new() });
        }
        let groups = self.groups();
        let symbols = self.output_symbols(diagnostics);
        let mut file = Vec::new();
        if !diagnostics.has_errors()
            && let Err(error) = self.write_file(&mut file, &images, &groups, &symbols)
        {
            diagnostics.error(Location::NONE, format!("cannot write the object: {error}"));
        }
        file
    }

    /// The members of each group, by its signature. A signature that is nothing else is defined in the first member.
    fn groups(&mut self) -> IndexMap<SymbolId, Vec<usize>> {
        let mut groups: IndexMap<SymbolId, Vec<usize>> = IndexMap::new();
        for (index, section) in self.sections.iter().enumerate().filter(|(_, section)| !section.header.group.is_empty())
        {
            let id = self.symbols.named(section.header.group);
            let signature = &mut self.symbols[id];
            if !signature.is_defined() && !signature.is_used && signature.binding.is_none() {
                signature.definition = Definition::Place(Place { part: section.parts[0].1, offset: 0, fragments: 0 });
            }
            signature.is_used = true;
            groups.entry(id).or_default().push(index);
        }
        groups
    }

    /// Local symbols first, as ELF demands.
    fn output_symbols(&self, diagnostics: &Diagnostics) -> Vec<OutputSymbol> {
        let mut sizes = vec![0; self.symbols.entries.len()];
        for &(id, size, site) in &self.symbols.sizes {
            match self.evaluate(size, Knowledge::LAYOUT).and_then(Value::as_constant) {
                Some(size) => sizes[id.index()] = size as u64,
                None => diagnostics.error(
                    site.location(diagnostics),
                    format!("the size of '{}' is not a constant", self.symbols[id].name),
                ),
            }
        }
        let file = self.file_name.map(|name| OutputSymbol {
            id: None,
            name: name.as_bytes(),
            home: Home::Special(elf::SHN_ABS),
            value: 0,
            size: 0,
            binding: elf::STB_LOCAL,
            kind: elf::STT_FILE,
            other: 0,
        });
        let is_wanted = |&id: &SymbolId| {
            let entry = &self.symbols[id];
            let is_shown = || !entry.name.is_empty() && !entry.name.as_bytes().starts_with(b".L");
            let is_exported = entry.binding.is_some_and(|binding| binding != Binding::Local);
            entry.is_used || entry.is_used_weakly || is_exported || (entry.is_defined() && is_shown())
        };
        let mut symbols: Vec<OutputSymbol> = file.into_iter().collect();
        symbols
            .extend(self.symbol_ids().filter(is_wanted).filter_map(|id| self.output_symbol(id, &sizes, diagnostics)));
        self.add_versions(&mut symbols);
        symbols.arrange_by_key(|symbol| symbol.binding != elf::STB_LOCAL);
        symbols
    }

    fn output_symbol(&self, id: SymbolId, sizes: &[u64], diagnostics: &Diagnostics) -> Option<OutputSymbol> {
        let entry = &self.symbols[id];
        let (mut size, mut kind, mut binding) =
            (sizes[id.index()], entry.kind, entry.binding.unwrap_or(Binding::Local));
        let (home, value) = match entry.definition {
            Definition::Weakref(_) => return None,
            Definition::Undefined => {
                let is_weak = binding == Binding::Weak || (entry.binding.is_none() && !entry.is_used);
                binding = if is_weak { Binding::Weak } else { Binding::Global };
                (Home::Special(elf::SHN_UNDEF), 0)
            }
            Definition::Common { size: common_size, alignment } => {
                (size, binding) = (common_size, Binding::Global);
                (Home::Special(elf::SHN_COMMON), alignment)
            }
            _ => match self.evaluate(Value::symbol(id, 0), Knowledge::LAYOUT) {
                Some(Value { plus: None, minus: None, constant }) => (Home::Special(elf::SHN_ABS), constant as u64),
                Some(Value { plus: Some(target), minus: None, constant }) => {
                    // An alias takes the type and size of what it names, unless it has its own.
                    let place = self.place_of(target)?;
                    size = if size == 0 { sizes[target.index()] } else { size };
                    kind = if kind == SymbolType::None { self.symbols[target].kind } else { kind };
                    (Home::Section(self.section_of(place)), self.address(place).wrapping_add_signed(constant))
                }
                _ => {
                    diagnostics.error(
                        Location::NONE,
                        format!("the value of '{}' is circular, or is not an address", entry.name),
                    );
                    return None;
                }
            },
        };
        if matches!(home, Home::Section(section) if self.sections[section].header.flags & elf::SHF_TLS != 0) {
            kind = SymbolType::ThreadLocal;
        }
        let name = if entry.name.is_empty() { TEMPORARY_NAME } else { entry.name.as_bytes() };
        Some(OutputSymbol {
            id: Some(id),
            name,
            home,
            value,
            size,
            binding: binding_number(binding),
            kind: type_number(kind),
            other: entry.other,
        })
    }

    /// A version renames a reference, and gives a definition one more name. `@@@` means `@@` for a definition only.
    fn add_versions(&self, symbols: &mut Vec<OutputSymbol>) {
        for &(id, versioned, fate) in &self.symbols.versions {
            let Some(index) = symbols.iter().position(|symbol| symbol.id == Some(id)) else { continue };
            let is_defined = self.symbols[id].is_defined();
            let name = Name::new(&versioned.as_str().replace("@@@", if is_defined { "@@" } else { "@" }));
            match is_defined && name == versioned && fate != Some(Fate::Removed) {
                true => symbols.push(OutputSymbol { id: None, name: name.as_bytes(), ..symbols[index] }),
                false => symbols[index].name = name.as_bytes(),
            }
            match fate {
                Some(Fate::Local) if is_defined => symbols[index].binding = elf::STB_LOCAL,
                Some(Fate::Hidden) if is_defined => symbols[index].other = elf::STV_HIDDEN,
                _ => {}
            }
        }
    }

    fn write_file(
        &self,
        file: &mut Vec<u8>,
        images: &[Image],
        groups: &IndexMap<SymbolId, Vec<usize>>,
        symbols: &[OutputSymbol],
    ) -> object::write::Result<()> {
        let mut writer = Writer::new(Endianness::Little, self.is_64_bit, file);
        writer.reserve_file_header();
        writer.reserve_null_section_index();
        let group_name = (!groups.is_empty()).then(|| writer.add_section_name(b".group"));
        groups.iter().for_each(|_| _ = writer.reserve_section_index());
        let mut placements: Vec<Placement> = self
            .sections
            .iter()
            .zip(images)
            .map(|(section, image)| reserve_section(&mut writer, section, image))
            .collect();
        let members = |sections: &[usize], placements: &[Placement]| -> Vec<SectionIndex> {
            let indices =
                |&section: &usize| [Some(placements[section].index), placements[section].relocations.map(|row| row.0)];
            sections.iter().flat_map(indices).flatten().collect()
        };
        let group_members: Vec<_> = groups.values().map(|sections| members(sections, &placements)).collect();
        let group_offsets: Vec<_> = group_members.iter().map(|members| writer.reserve_comdat(members.len())).collect();

        writer.reserve_null_symbol_index();
        let mut indices = vec![0; self.symbols.entries.len()];
        let mut entries = Vec::with_capacity(symbols.len());
        let temporary_name = writer.add_string(TEMPORARY_NAME);
        for symbol in symbols {
            let (section, st_shndx) = match symbol.home {
                Home::Section(section) => (Some(placements[section].index), 0),
                Home::Special(number) => (None, number),
            };
            let index = writer.reserve_symbol_index(section);
            symbol.id.into_iter().for_each(|id| indices[id.index()] = index.0);
            let text = symbol.name.split(|&byte| byte == 0).next().unwrap_or_default();
            let name = (!text.is_empty())
                .then(|| if text == TEMPORARY_NAME { temporary_name } else { writer.add_string(text) });
            let (st_info, st_other) = (symbol.binding << 4 | symbol.kind, symbol.other);
            entries.push(Sym {
                name,
                section,
                st_info,
                st_other,
                st_shndx,
                st_value: symbol.value,
                st_size: symbol.size,
            });
        }
        let symbol_table = reserve_tables(&mut writer);
        for (placement, image) in placements.iter_mut().zip(images) {
            if let Some((_, _, offset)) = &mut placement.relocations {
                *offset = writer.reserve_relocations(image.relocations.len(), true);
            }
        }
        writer.reserve_section_headers();

        writer.write_file_header(&self.file_header(symbols))?;
        for (placement, image) in placements.iter().zip(images).filter(|(_, image)| !image.bytes.is_empty()) {
            writer.pad_until(placement.offset);
            writer.write(&image.bytes);
        }
        for (sections, members) in groups.values().zip(&group_members) {
            writer.write_align(4);
            writer.write(&(u32::from(self.sections[sections[0]].header.is_comdat) * elf::GRP_COMDAT).to_le_bytes());
            members.iter().for_each(|&member| writer.write_comdat_entry(member));
        }
        write_tables(&mut writer, &entries, images, &indices);

        writer.write_null_section_header();
        for (((signature, _), members), offset) in groups.iter().zip(&group_members).zip(group_offsets) {
            let signature = object::write::elf::SymbolIndex(indices[signature.index()]);
            group_name.into_iter().for_each(|name| {
                writer.write_comdat_section_header(name, symbol_table, signature, offset, members.len())
            });
        }
        for (index, image) in images.iter().enumerate() {
            self.write_section_headers(&mut writer, index, &placements, image, symbol_table);
        }
        writer.write_symtab_section_header(
            1 + symbols.iter().take_while(|symbol| symbol.binding == elf::STB_LOCAL).count() as u32,
        );
        writer.write_symtab_shndx_section_header();
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
        Ok(())
    }

    fn file_header(&self, symbols: &[OutputSymbol]) -> FileHeader {
        let needs_gnu = symbols.iter().any(|symbol| symbol.kind == elf::STT_GNU_IFUNC)
            || self.sections.iter().any(|section| section.header.flags & RETAIN_FLAG != 0);
        let os_abi = if needs_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
        FileHeader {
            os_abi,
            abi_version: 0,
            e_type: elf::ET_REL,
            e_machine: elf::EM_RISCV,
            e_entry: 0,
            e_flags: self.flags,
        }
    }

    fn write_section_headers(
        &self,
        writer: &mut Writer<'_>,
        index: usize,
        placements: &[Placement],
        image: &Image,
        symbol_table: SectionIndex,
    ) {
        let (section, placement) = (&self.sections[index], &placements[index]);
        let linked =
            section.link.and_then(|id| self.place_of(self.evaluate(Value::symbol(id, 0), Knowledge::LAYOUT)?.plus?));
        let header = SectionHeader {
            name: Some(placement.name),
            sh_type: section.header.kind,
            sh_flags: section.header.flags.into(),
            sh_addr: 0,
            sh_offset: placement.offset as u64,
            sh_size: section.size,
            sh_link: linked.map_or(0, |place| placements[self.section_of(place)].index.0),
            sh_info: 0,
            sh_addralign: section.alignment,
            sh_entsize: if section.header.is_array() {
                self.word_size().into()
            } else {
                section.header.entry_size.into()
            },
        };
        writer.write_section_header(&header);
        if let Some((_, name, offset)) = placement.relocations {
            let entry_size = 3 * u64::from(self.word_size());
            writer.write_section_header(&SectionHeader {
                name: Some(name),
                sh_type: elf::SHT_RELA,
                sh_flags: (elf::SHF_INFO_LINK | section.header.flags & elf::SHF_GROUP).into(),
                sh_offset: offset as u64,
                sh_size: image.relocations.len() as u64 * entry_size,
                sh_link: symbol_table.0,
                sh_info: placement.index.0,
                sh_addralign: self.word_size().into(),
                sh_entsize: entry_size,
                ..header
            });
        }
    }
}

/// Reserves all but the room for its relocations.
fn reserve_section(writer: &mut Writer<'_>, section: &SectionData, image: &Image) -> Placement {
    let name = section.header.name.as_bytes();
    let index = writer.reserve_section_index();
    let relocations = (!image.relocations.is_empty()).then(|| {
        let name = Name::from_bytes(&[b".rela", name].concat());
        (writer.reserve_section_index(), writer.add_section_name(name.as_bytes()), 0)
    });
    let alignment = if image.bytes.is_empty() { 1 } else { section.alignment.min(FILE_ALIGNMENT_LIMIT) };
    let offset = writer.reserve(image.bytes.len(), alignment as usize);
    Placement { index, name: writer.add_section_name(name), offset, relocations }
}

/// Reserves the tables of symbols and strings, and returns the index of the first.
fn reserve_tables(writer: &mut Writer<'_>) -> SectionIndex {
    let symbol_table = writer.reserve_symtab_section_index();
    if writer.symtab_shndx_needed() {
        writer.reserve_symtab_shndx_section_index();
    }
    writer.reserve_strtab_section_index();
    writer.reserve_shstrtab_section_index();
    writer.reserve_symtab();
    writer.reserve_symtab_shndx();
    writer.reserve_strtab();
    writer.reserve_shstrtab();
    symbol_table
}

fn write_tables(writer: &mut Writer<'_>, symbols: &[Sym], images: &[Image], indices: &[u32]) {
    writer.write_null_symbol();
    symbols.iter().for_each(|symbol| writer.write_symbol(symbol));
    writer.write_symtab_shndx();
    writer.write_strtab();
    writer.write_shstrtab();
    for image in images.iter().filter(|image| !image.relocations.is_empty()) {
        writer.write_align_relocation();
        for relocation in &image.relocations {
            let r_sym = relocation.symbol.map_or(0, |id| indices[id.index()]);
            writer.write_relocation(
                true,
                &Rel { r_offset: relocation.offset, r_sym, r_type: relocation.kind, r_addend: relocation.addend },
            );
        }
    }
}

fn binding_number(binding: Binding) -> u8 {
    match binding {
        Binding::Local => elf::STB_LOCAL,
        Binding::Global => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
    }
}

fn type_number(kind: SymbolType) -> u8 {
    match kind {
        SymbolType::None => elf::STT_NOTYPE,
        SymbolType::Object => elf::STT_OBJECT,
        SymbolType::Function => elf::STT_FUNC,
        SymbolType::ThreadLocal => elf::STT_TLS,
        SymbolType::IndirectFunction => elf::STT_GNU_IFUNC,
    }
}
