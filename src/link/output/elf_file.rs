//! The ELF file: where each section goes in it, and its headers.

use cranelift_entity::SecondaryMap;
use object::elf;
use rcc_base::Arrange;

use super::symbols::{Numbers, SymbolTable};
use super::{Chunks, Contents, add_name};
use crate::Result;
use crate::layout::align;
use crate::options::Product;
use crate::relocate::Rules;
use crate::state::{Fate, Group, Link, OutputId, Place, Relocation, SectionId, Symbol};

/// Sections of one segment that are further apart than this are taken for a mistake.
const FILE_LIMIT: u64 = 1 << 32;

type Offsets = SecondaryMap<OutputId, Option<u64>>;

#[derive(Clone, Default)]
struct Header {
    name: u32,
    kind: u32,
    flags: u64,
    address: u64,
    offset: u64,
    size: u64,
    link: u32,
    info: u32,
    alignment: u64,
    entry_size: u64,
}

struct Writer {
    chunks: Chunks,
    headers: Vec<Header>,
    names: Vec<u8>,
    end: u64,
}

/// The type and flags that ELF gives a section of this name, for one that has no inputs to take them from.
fn usual_traits(name: &str) -> (u32, u32) {
    const DATA: u32 = elf::SHF_ALLOC | elf::SHF_WRITE;
    match name {
        ".text" | ".init" | ".fini" => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR),
        ".rodata" => (elf::SHT_PROGBITS, elf::SHF_ALLOC),
        ".data" | ".got" => (elf::SHT_PROGBITS, DATA),
        ".bss" | ".noinit" => (elf::SHT_NOBITS, DATA),
        ".tdata" => (elf::SHT_PROGBITS, DATA | elf::SHF_TLS),
        ".tbss" => (elf::SHT_NOBITS, DATA | elf::SHF_TLS),
        ".init_array" => (elf::SHT_INIT_ARRAY, DATA),
        ".fini_array" => (elf::SHT_FINI_ARRAY, DATA),
        ".preinit_array" => (elf::SHT_PREINIT_ARRAY, DATA),
        _ => (elf::SHT_PROGBITS, 0),
    }
}

impl Writer {
    /// Puts bytes after all that is placed so far, and returns their offset.
    fn append(&mut self, bytes: Vec<u8>, alignment: u64) -> u64 {
        let offset = align(self.end, alignment);
        self.end = offset + bytes.len() as u64;
        self.chunks.push((offset, bytes));
        offset
    }

    fn add_table(&mut self, number: u32, name: &str, header: Header, bytes: Vec<u8>) {
        let (name, size) = (add_name(&mut self.names, name), bytes.len() as u64);
        self.headers[number as usize] = Header { name, size, offset: self.append(bytes, header.alignment), ..header };
    }
}

impl Link {
    pub(super) fn section_numbers(&self) -> Numbers {
        let (mut numbers, mut next) = (Numbers::new(), 1 + self.kept_groups().len() as u32);
        for id in self.written_outputs() {
            numbers[id] = next;
            next += 1 + u32::from(self.passes_relocations(id));
        }
        numbers
    }

    /// Whether a table of relocations follows the section.
    fn passes_relocations(&self, id: OutputId) -> bool {
        let output = &self.outputs[id];
        (self.is_relocatable() || self.options.emits_relocations)
            && output.kind != elf::SHT_NOBITS
            && output.all_inputs().any(|input| !self.sections[input].relocations.is_empty())
    }

    fn kept_groups(&self) -> Vec<&Group> {
        let is_kept =
            |&member: &SectionId| self.sections[member].is_live() && self.sections[member].has(elf::SHF_GROUP);
        let files = self.files.values().take(if self.is_relocatable() { usize::MAX } else { 0 });
        files.flat_map(|file| &file.groups).filter(|group| group.members.iter().any(is_kept)).collect()
    }

    /// The offsets of the segments and of the sections that they load. A segment's offset and its address agree within a page.
    fn place_segments(&self, end: &mut u64) -> Result<(Vec<u64>, Offsets)> {
        let segments = &self.layout.segments;
        let (mut starts, mut offsets) = (vec![0; segments.len()], SecondaryMap::new());
        let mut order: Vec<_> = (0..segments.len()).filter(|&index| segments[index].kind == elf::PT_LOAD).collect();
        order.arrange_by_key(|&index| {
            (!segments[index].has_file_header && !segments[index].has_program_headers, segments[index].load_address)
        });
        for index in order {
            let segment = &segments[index];
            let first = segment.sections.first().map(|&first| &self.outputs[first]);
            let taken = segment.sections.first().and_then(|&first| offsets[first]);
            starts[index] = match taken {
                _ if segment.has_file_header => 0,
                _ if segment.has_program_headers => self.header_sizes().0,
                Some(offset) => offset,
                None if segment.file_size == 0 => segment.address % segment.alignment,
                None => *end + segment.address.wrapping_sub(*end) % segment.alignment,
            };
            if starts[index].saturating_add(segment.file_size) >= FILE_LIMIT {
                let names: Vec<_> = segment.sections.iter().map(|&id| self.outputs[id].name()).collect();
                return Err(format!("the sections of one segment are too far apart: {}", names.join(", ")).into());
            }
            for &id in &segment.sections {
                let distance = self.outputs[id].load_address.wrapping_sub(first.map_or(0, |first| first.load_address));
                let inside = segment.lead.saturating_add(distance).min(segment.file_size);
                offsets[id] = offsets[id].or(Some(starts[index] + inside));
            }
            *end = (*end).max(starts[index] + segment.file_size);
        }
        Ok((starts, offsets))
    }

    pub(super) fn elf_file(&self, rules: Option<&Rules>, mut contents: Contents, entry: u64) -> Result<Chunks> {
        let (outputs, groups, numbers, word) =
            (self.written_outputs(), self.kept_groups(), self.section_numbers(), self.word_bytes());
        let has_relocations = outputs.iter().any(|&id| self.passes_relocations(id)) || !groups.is_empty();
        let table =
            (has_relocations || !self.options.strips_symbols).then(|| self.symbol_table(&numbers, has_relocations));
        let table_number =
            outputs.last().map_or(1, |&last| numbers[last] + 1 + u32::from(self.passes_relocations(last)));
        let is_crowded = table_number >= elf::SHN_LORESERVE.into();
        let names_number = table_number + if table.is_some() { 2 + u32::from(is_crowded) } else { 0 };
        let headers = vec![Header::default(); names_number as usize + 1];
        let mut writer = Writer { chunks: Vec::new(), headers, names: vec![0], end: self.headers_size() };
        let (starts, mut offsets) = self.place_segments(&mut writer.end)?;

        for &id in &outputs {
            let (output, bytes) = (&self.outputs[id], std::mem::take(&mut contents[id]));
            let offset = match offsets[id] {
                Some(offset) => {
                    writer.chunks.push((offset, bytes));
                    offset
                }
                None => writer.append(bytes, output.alignment.min(self.page_size())),
            };
            offsets[id] = Some(offset);
            let is_bare = output.all_inputs().next().is_none() && !output.description.is_unallocated;
            let (usual_kind, usual_flags) = usual_traits(if is_bare { output.name() } else { "" });
            let described = output.all_inputs().find_map(|input| self.sections[self.sections[input].link?].home);
            let (link, info) =
                self.dynamic_links(output.kind, &numbers).unwrap_or((described.map_or(0, |home| numbers[home.0]), 0));
            writer.headers[numbers[id] as usize] = Header {
                name: add_name(&mut writer.names, output.name()),
                kind: if output.kind == elf::SHT_NULL { usual_kind } else { output.kind },
                flags: output.flags
                    | u64::from(usual_flags)
                    | if described.is_some() { elf::SHF_LINK_ORDER.into() } else { 0 },
                address: output.address,
                offset,
                size: output.size,
                link,
                info,
                alignment: output.alignment.min(1 << output.address.trailing_zeros().min(63)),
                entry_size: output.entry_size,
            };
        }
        if let Some(table) = table {
            for &id in outputs.iter().filter(|&&id| self.passes_relocations(id)) {
                let flags = u64::from(elf::SHF_INFO_LINK) | self.outputs[id].flags & u64::from(elf::SHF_GROUP);
                let header = Header {
                    kind: elf::SHT_RELA,
                    flags,
                    link: table_number,
                    info: numbers[id],
                    alignment: word,
                    entry_size: 3 * word,
                    ..Header::default()
                };
                writer.add_table(
                    numbers[id] + 1,
                    &format!(".rela{}", self.outputs[id].name()),
                    header,
                    self.relocation_table(rules, id, &table),
                );
            }
            for (number, group) in (1..).zip(groups) {
                let info = self.passed_symbol(&table, group.signature, 0).map_or(0, |found| found.0);
                let header = Header {
                    kind: elf::SHT_GROUP,
                    link: table_number,
                    info,
                    alignment: 4,
                    entry_size: 4,
                    ..Header::default()
                };
                writer.add_table(number, ".group", header, self.group_table(group, &numbers));
            }
            let entry_size = if self.is_64_bit() { 24 } else { 16 };
            let header = Header {
                kind: elf::SHT_SYMTAB,
                link: table_number + 1,
                info: table.first_global,
                alignment: word,
                entry_size,
                ..Header::default()
            };
            writer.add_table(table_number, ".symtab", header, table.entries.bytes);
            writer.add_table(
                table_number + 1,
                ".strtab",
                Header { kind: elf::SHT_STRTAB, alignment: 1, ..Header::default() },
                table.names,
            );
            if is_crowded {
                let header = Header {
                    kind: elf::SHT_SYMTAB_SHNDX,
                    link: table_number,
                    alignment: 4,
                    entry_size: 4,
                    ..Header::default()
                };
                writer.add_table(
                    table_number + 2,
                    ".symtab_shndx",
                    header,
                    table.wide_sections.into_iter().flat_map(u32::to_le_bytes).collect(),
                );
            }
        }
        let names = [&writer.names[..], b".shstrtab\0"].concat();
        writer.add_table(
            names_number,
            ".shstrtab",
            Header { kind: elf::SHT_STRTAB, alignment: 1, ..Header::default() },
            names,
        );

        let segment_offset = |index: usize| match &self.layout.segments[index] {
            segment if segment.kind == elf::PT_LOAD || segment.has_file_header => starts[index],
            segment if segment.has_program_headers => self.header_sizes().0,
            segment => segment.sections.first().and_then(|&first| offsets[first]).unwrap_or(0),
        };
        let program_headers = self.program_headers(segment_offset);
        self.finish_file(&mut writer, entry, program_headers);
        Ok(writer.chunks)
    }

    fn program_headers(&self, offset: impl Fn(usize) -> u64) -> Vec<u8> {
        let mut out = self.encoder();
        for (index, segment) in self.layout.segments.iter().enumerate() {
            out.word(segment.kind);
            if self.is_64_bit() {
                out.word(segment.flags);
            }
            out.address(offset(index)).address(segment.address).address(segment.load_address);
            out.address(segment.file_size).address(segment.memory_size);
            if !self.is_64_bit() {
                out.word(segment.flags);
            }
            out.address(segment.alignment);
        }
        out.bytes
    }

    /// Adds the section headers and the file's own. Counts that are too large for it go into the first section header.
    fn finish_file(&self, writer: &mut Writer, entry: u64, program_headers: Vec<u8>) {
        let count = writer.headers.len();
        let (mut stated_count, mut stated_names) = (count as u16, (count - 1) as u16);
        if count >= elf::SHN_LORESERVE.into() {
            (writer.headers[0].size, writer.headers[0].link) = (count as u64, count as u32 - 1);
            (stated_count, stated_names) = (0, elf::SHN_XINDEX);
        }
        let mut out = self.encoder();
        for header in &writer.headers {
            out.word(header.name)
                .word(header.kind)
                .address(header.flags)
                .address(header.address)
                .address(header.offset);
            out.address(header.size)
                .word(header.link)
                .word(header.info)
                .address(header.alignment)
                .address(header.entry_size);
        }
        let header_size = (out.bytes.len() / count) as u16;
        let headers_at = writer.append(out.bytes, self.word_bytes());

        let mut out = self.encoder();
        let class = if self.is_64_bit() { elf::ELFCLASS64 } else { elf::ELFCLASS32 };
        out.bytes.extend(elf::ELFMAG.into_iter().chain([class, elf::ELFDATA2LSB, elf::EV_CURRENT]).chain([0; 9]));
        let kind = match self.options.product {
            Product::Program => elf::ET_EXEC,
            Product::Object => elf::ET_REL,
            Product::Shared => elf::ET_DYN,
        };
        let ((own_size, segment_size), segments) = (self.header_sizes(), self.layout.segments.len() as u16);
        out.half(kind).half(elf::EM_RISCV).word(elf::EV_CURRENT.into()).address(entry);
        out.address(if segments > 0 { own_size } else { 0 }).address(headers_at).word(self.flags).half(own_size as u16);
        out.half(if segments > 0 { segment_size as u16 } else { 0 })
            .half(segments)
            .half(header_size)
            .half(stated_count)
            .half(stated_names);
        out.bytes.extend(program_headers);
        writer.chunks.push((0, out.bytes));
    }

    /// The index and the addend that a reference has in the output, unless what it names is left out.
    fn passed_symbol(&self, table: &SymbolTable, id: crate::state::SymbolId, addend: i64) -> Option<(u32, i64)> {
        let mut symbol = self.symbols[id];
        let Place::Section(section) = symbol.place else { return Some((table.indices[id], addend)) };
        if let Fate::Duplicate(Some(twin)) = self.sections[section].fate {
            symbol = Symbol { place: Place::Section(twin), ..symbol };
        }
        let output = self.output_of(&symbol)?;
        Some(match table.indices[id] {
            0 => (
                table.section_indices[output],
                self.target(&symbol, addend).wrapping_sub(self.outputs[output].address) as i64,
            ),
            index => (index, addend),
        })
    }

    fn relocation_table(&self, rules: Option<&Rules>, id: OutputId, table: &SymbolTable) -> Vec<u8> {
        let mut out = self.encoder();
        let base = if self.is_relocatable() { self.outputs[id].address } else { 0 };
        for input in self.outputs[id].all_inputs() {
            for relocation in &self.sections[input].relocations {
                let Relocation { number, symbol, addend, offset, .. } = *relocation;
                let now =
                    rules.map_or(Some((number.into(), symbol, addend)), |rules| self.emitted(rules, input, relocation));
                let Some((kind, symbol, addend)) = now else { continue };
                let (kind, (index, addend)) = self
                    .passed_symbol(table, symbol, addend)
                    .map_or((elf::R_RISCV_NONE, (0, 0)), |found| (kind, found));
                out.relocation(self.locate(input, offset.into()).1.wrapping_sub(base), index, kind, addend);
            }
        }
        out.bytes
    }

    fn group_table(&self, group: &Group, numbers: &Numbers) -> Vec<u8> {
        let mut words = vec![group.flags];
        for (output, _) in group
            .members
            .iter()
            .filter(|&&member| self.sections[member].is_live())
            .filter_map(|&member| self.sections[member].home)
        {
            words.extend(numbers[output]..=numbers[output] + u32::from(self.passes_relocations(output)));
        }
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}
