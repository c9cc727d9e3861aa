//! An object file under construction.
//!
//! Most bytes are known as soon as they are written, and go straight into a [`Part`], one for each subsection. What has
//! no size until addresses are known (a branch, alignment, `.org`) is a [`Fragment`] that sits between two of those
//! bytes, and what has a size but no value yet is a [`Fixup`]. A [`Place`] counts the bytes and the fragments before it.
//!
//! The linker will shorten code too. Each instruction that it may shorten is a barrier, and a distance across one is
//! never taken for a constant: it is left to relocations.

mod attributes;
mod elf_file;
mod frames;
mod image;
mod layout;
mod lines;
mod listing;
mod source_unit;
mod symbols;
mod value;

use ::object::elf;
use rcc_base::{Diagnostics, Location, Name};
use rcc_machine::{Id, Machine, Relocation};
use rustc_hash::FxHashMap;

pub(crate) use attributes::{ARCH_TAG, AttributeValue, Attributes, TAGS};
pub(crate) use frames::{Frames, Insertion, Pointer, Procedure};
pub(crate) use layout::Branch;
pub(crate) use lines::Lines;
pub(crate) use listing::Listing;
pub use listing::ListingStyle;
pub(crate) use symbols::{Definition, Entry, Fate, SymbolId, Symbols};
pub(crate) use value::{BinaryOperator, Knowledge, Value};

use crate::Section;
use crate::encoder::Encoded;

/// The most bytes that the sections of one object may hold, not counting those that are all zeros.
pub(crate) const SIZE_LIMIT: u64 = 1 << 30;

/// Where something was written, for errors that are found only at the end.
#[derive(Clone, Copy, Default, Debug)]
pub(crate) struct Site {
    pub location: Location,
    /// A byte of the string literal that is at `location`. Finding its column is put off until it is needed.
    pub string_offset: Option<u32>,
}

impl Site {
    pub fn location(self, diagnostics: &Diagnostics) -> Location {
        let in_string = |offset| diagnostics.sources().location_in_string(self.location, offset as usize);
        self.string_offset.map_or(self.location, in_string)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) struct Place {
    part: u32,
    offset: u32,
    fragments: u32,
}

struct SectionData {
    header: Section,
    /// The symbol whose section this one must stay in order with.
    link: Option<SymbolId>,
    alignment: u64,
    /// Subsection numbers and their parts, in order.
    parts: Vec<(u32, u32)>,
    size: u64,
}

#[derive(Default)]
struct Part {
    section: u32,
    is_code: bool,
    bytes: Vec<u8>,
    fragments: Vec<Fragment>,
    fixups: Vec<Fixup>,
    barriers: Vec<Place>,
    /// The latest mapping symbol.
    mapping: Name,
    /// Its offset in the section, once laid out.
    start: u64,
}

struct Fragment {
    offset: u32,
    kind: FragmentKind,
    site: Site,
    size: u64,
    /// The size of this fragment and all those before it.
    total: u64,
}

/// Bytes that repeat.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pattern {
    pub value: u64,
    pub width: u8,
}

impl Pattern {
    pub const ZERO: Pattern = Pattern { value: 0, width: 1 };

    fn write(self, bytes: &mut Vec<u8>, size: usize) {
        match self.value {
            0 => bytes.resize(bytes.len() + size, 0),
            _ => bytes.extend(self.value.to_le_bytes()[..usize::from(self.width)].iter().cycle().take(size)),
        }
    }
}

pub(crate) enum FragmentKind {
    Branch(Branch),
    /// With no pattern, the padding is instructions that do nothing.
    Align {
        alignment: u64,
        limit: u64,
        pattern: Option<Pattern>,
    },
    Fill {
        count: Value,
        pattern: Pattern,
    },
    Origin {
        target: Value,
        pattern: Pattern,
    },
    Leb128 {
        value: Value,
        is_signed: bool,
    },
}

struct Fixup {
    place: Place,
    kind: FixupKind,
    value: Value,
    site: Site,
}

#[derive(Clone, Copy)]
pub(crate) enum FixupKind {
    Data {
        size: u8,
    },
    /// The target of a jump.
    Target(Encoded),
    Operand {
        encoded: Encoded,
        index: u8,
        operator: Option<Id<Relocation>>,
        relaxes: bool,
    },
    /// A relocation of this ELF type, to be written as it is.
    Relocation(u32),
}

/// Instructions that the assembler adds of its own accord.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fillers {
    pub nop: u32,
    pub short_nop: u16,
    pub jump: Option<Encoded>,
}

pub(crate) struct Object<'m> {
    machine: &'m Machine,
    pub is_64_bit: bool,
    /// ELF's `e_flags`.
    pub flags: u32,
    pub has_short_instructions: bool,
    /// Where the compiler's latest function or object is defined.
    pub latest_definition: Site,
    pub fillers: Fillers,
    pub symbols: Symbols,
    pub frames: Frames,
    pub lines: Lines,
    pub attributes: Attributes,
    pub file_name: Option<Name>,
    sections: Vec<SectionData>,
    /// By name, group, `unique` number and linked symbol.
    section_ids: FxHashMap<(Name, Name, u32, Option<SymbolId>), u32>,
    parts: Vec<Part>,
    /// The part that is being written.
    pub current: u32,
    /// From `.reloc`: where, of what type, and to what.
    explicit_relocations: Vec<(Value, rcc_machine::RelocationType, Value, Site)>,
    data_mapping: Name,
}

impl<'m> Object<'m> {
    pub fn new(machine: &'m Machine, is_64_bit: bool) -> Object<'m> {
        let mut object = Object {
            machine,
            is_64_bit,
            flags: 0,
            has_short_instructions: false,
            latest_definition: Site::default(),
            fillers: Fillers::default(),
            symbols: Symbols::default(),
            frames: Frames::default(),
            lines: Lines::default(),
            attributes: Attributes::default(),
            file_name: None,
            sections: Vec::new(),
            section_ids: FxHashMap::default(),
            parts: Vec::new(),
            current: 0,
            explicit_relocations: Vec::new(),
            data_mapping: Name::new("$d"),
        };
        for name in [".text", ".data", ".bss"] {
            object.part_of(Section::named(Name::new(name)));
        }
        object
    }

    /// The first part of a section, which is made if it is new.
    pub fn part_of(&mut self, header: Section) -> u32 {
        self.part_of_unique(header, 0, None)
    }

    pub fn part_of_unique(&mut self, header: Section, unique: u32, link: Option<SymbolId>) -> u32 {
        let section = *self.section_ids.entry((header.name, header.group, unique, link)).or_insert_with(|| {
            self.sections.push(SectionData { header, link, alignment: 1, parts: Vec::new(), size: 0 });
            self.sections.len() as u32 - 1
        });
        self.subsection_of(section, 0)
    }

    /// Lets the current section be written or run, if `header` says that it may be.
    pub fn widen_permissions(&mut self, header: Section) {
        let section = self.part().section as usize;
        self.sections[section].header.flags |= header.flags & (elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR);
        self.part_mut().is_code |= header.is_code();
    }

    /// Puts the current section in a group, unless it is in one.
    pub fn join_group(&mut self, signature: Name, is_comdat: bool) {
        let section = self.part().section as usize;
        let header = &mut self.sections[section].header;
        if header.group.is_empty() {
            *header = Section { is_comdat, ..header.in_group(signature) };
        }
    }

    /// Another part of the current section.
    pub fn subsection(&mut self, number: u32) -> u32 {
        self.subsection_of(self.part().section, number)
    }

    fn subsection_of(&mut self, section: u32, number: u32) -> u32 {
        let data = &mut self.sections[section as usize];
        let index = data.parts.binary_search_by_key(&number, |part| part.0).unwrap_or_else(|index| {
            data.parts.insert(index, (number, self.parts.len() as u32));
            self.parts.push(Part { section, is_code: data.header.is_code(), ..Part::default() });
            index
        });
        data.parts[index].1
    }

    /// The header of the current section.
    pub fn section(&self) -> Section {
        self.sections[self.part().section as usize].header
    }

    #[inline]
    fn part(&self) -> &Part {
        &self.parts[self.current as usize]
    }

    #[inline]
    fn part_mut(&mut self) -> &mut Part {
        &mut self.parts[self.current as usize]
    }

    #[inline]
    pub fn here(&self) -> Place {
        let part = self.part();
        Place { part: self.current, offset: part.bytes.len() as u32, fragments: part.fragments.len() as u32 }
    }

    /// What has been written to the current part since `start`, if all of it is known.
    pub fn bytes_since(&self, start: Place) -> Option<&[u8]> {
        let part = self.part();
        let is_known = part.fragments.len() as u32 == start.fragments
            && part.fixups.last().is_none_or(|fixup| fixup.place < start);
        if is_known { part.bytes.get(start.offset as usize..) } else { None }
    }

    /// Removes what has been written to the current part since `start`, and returns its size if that is known.
    pub fn take_back(&mut self, start: Place) -> Option<i64> {
        let size = self.distance(start, self.here(), Knowledge::SO_FAR);
        let part = self.part_mut();
        part.bytes.truncate(start.offset as usize);
        part.fragments.truncate(start.fragments as usize);
        part.fixups.truncate(part.fixups.partition_point(|fixup| fixup.place < start));
        size
    }

    /// A nameless symbol at a place.
    pub fn mark(&mut self, place: Place) -> SymbolId {
        self.symbols.add(Name::EMPTY, Definition::Place(place))
    }

    pub fn is_overfull(&self) -> bool {
        self.part().bytes.len() as u64 > SIZE_LIMIT
    }

    /// The size that every instruction is a multiple of.
    pub fn instruction_alignment(&self) -> u64 {
        if self.has_short_instructions { 2 } else { 4 }
    }

    /// Says that instructions follow, with the mapping symbol that names their architecture.
    #[inline]
    pub fn begin_code(&mut self, mapping: Name) {
        if self.part().mapping != mapping {
            self.change_to_code(mapping);
        }
    }

    #[cold]
    fn change_to_code(&mut self, mapping: Name) {
        self.raise_alignment(self.instruction_alignment());
        self.set_mapping(mapping);
    }

    #[inline]
    fn begin_data(&mut self) {
        if self.part().is_code && self.part().mapping != self.data_mapping {
            self.set_mapping(self.data_mapping);
        }
    }

    fn set_mapping(&mut self, mapping: Name) {
        self.part_mut().mapping = mapping;
        if self.part().is_code {
            self.symbols.add(mapping, Definition::Place(self.here()));
        }
    }

    /// Writes the low bytes of an instruction or a number.
    #[inline]
    pub fn put(&mut self, word: u64, size: u8) {
        let bytes = &mut self.part_mut().bytes;
        // Writing a whole word and taking some back is quicker than a copy of unknown length.
        bytes.extend_from_slice(&word.to_le_bytes());
        bytes.truncate(bytes.len() - 8 + usize::from(size));
    }

    pub fn data(&mut self, bytes: &[u8]) {
        self.begin_data();
        self.part_mut().bytes.extend_from_slice(bytes);
    }

    pub fn datum(&mut self, size: u8, value: Value, site: Site) {
        self.begin_data();
        if value.as_constant().is_none() {
            self.fix(FixupKind::Data { size }, value, site);
        }
        self.put(value.as_constant().unwrap_or(0) as u64, size);
    }

    /// Zeros, which a relocation of that ELF type will fill in.
    pub fn relocated(&mut self, size: u8, kind: u32, value: Value) {
        self.begin_data();
        self.fix(FixupKind::Relocation(kind), value, Site::default());
        self.put(0, size);
    }

    pub fn thread_offset(&mut self, size: u8, value: Value) {
        self.relocated(size, if size == 8 { elf::R_RISCV_TLS_DTPREL64 } else { elf::R_RISCV_TLS_DTPREL32 }, value);
    }

    pub fn leb128(&mut self, value: Value, is_signed: bool, site: Site) {
        self.begin_data();
        match value.as_constant() {
            Some(constant) => push_leb128(&mut self.part_mut().bytes, constant, is_signed),
            None => self.fragment(FragmentKind::Leb128 { value, is_signed }, site),
        }
    }

    pub fn fill(&mut self, count: Value, pattern: Pattern, site: Site) {
        const DIRECT_LIMIT: i64 = 256;
        self.begin_data();
        match count.as_constant() {
            Some(count @ 0..=DIRECT_LIMIT) => {
                pattern.write(&mut self.part_mut().bytes, count as usize * usize::from(pattern.width))
            }
            _ => self.fragment(FragmentKind::Fill { count, pattern }, site),
        }
    }

    pub fn origin(&mut self, target: Value, pattern: Pattern, site: Site) {
        self.fragment(FragmentKind::Origin { target, pattern }, site);
    }

    /// Pads to a power of two, unless that takes more than `limit` bytes.
    pub fn align(&mut self, alignment: u64, pattern: Option<Pattern>, limit: u64, relaxes: bool) {
        self.raise_alignment(alignment);
        let least = self.instruction_alignment();
        // Only the linker can align what follows code that it may shorten, whatever the options are now.
        let parts = &self.sections[self.part().section as usize].parts;
        let may_move = alignment > least
            && limit >= alignment - least
            && parts.iter().any(|&(_, part)| !self.parts[part as usize].barriers.is_empty());
        let relaxes = relaxes || may_move;
        if (pattern.is_some() && !may_move) || !self.part().is_code {
            return self.pad(alignment, Some(pattern.unwrap_or(Pattern::ZERO)), limit);
        }
        if self.part().mapping == self.data_mapping {
            self.pad(alignment.min(least), Some(Pattern::ZERO), limit);
        }
        if alignment > least && relaxes {
            // The linker is given the most padding that could be needed, and deletes what is not.
            let size = alignment - least;
            self.fix(FixupKind::Relocation(elf::R_RISCV_ALIGN), Value::constant(size as i64), Site::default());
            self.barrier();
            let fillers = self.fillers;
            fillers.write(&mut self.part_mut().bytes, size as usize);
        } else if alignment > least {
            self.pad(alignment, None, limit);
        }
    }

    fn pad(&mut self, alignment: u64, pattern: Option<Pattern>, limit: u64) {
        let part = self.part();
        let size = (part.bytes.len() as u64).wrapping_neg() & (alignment - 1);
        let is_known = part.fragments.is_empty() && self.sections[part.section as usize].parts[0].1 == self.current;
        match pattern {
            _ if alignment == 1 => {}
            Some(pattern) if is_known && size <= limit.min(256) => {
                pattern.write(&mut self.part_mut().bytes, size as usize)
            }
            _ => self.fragment(FragmentKind::Align { alignment, limit, pattern }, Site::default()),
        }
    }

    pub fn raise_alignment(&mut self, alignment: u64) {
        let section = &mut self.sections[self.parts[self.current as usize].section as usize];
        section.alignment = section.alignment.max(alignment);
    }

    #[inline]
    pub fn fragment(&mut self, kind: FragmentKind, site: Site) {
        let part = self.part_mut();
        part.fragments.push(Fragment { offset: part.bytes.len() as u32, kind, site, size: 0, total: 0 });
    }

    /// Arranges for what is written next to be completed once `value` is known.
    #[inline]
    pub fn fix(&mut self, kind: FixupKind, value: Value, site: Site) {
        let place = self.here();
        self.part_mut().fixups.push(Fixup { place, kind, value, site });
    }

    /// Says that the linker may shorten what is written next.
    #[inline]
    pub fn barrier(&mut self) {
        let place = self.here();
        self.part_mut().barriers.push(place);
    }

    pub fn explicit_relocation(&mut self, offset: Value, kind: rcc_machine::RelocationType, value: Value, site: Site) {
        let start = Place { part: self.sections[self.part().section as usize].parts[0].1, offset: 0, fragments: 0 };
        let offset = if offset.plus.is_none() { Value { plus: Some(self.mark(start)), ..offset } } else { offset };
        // Relaxation that is asked for by hand moves code like any other.
        if matches!(kind.number, elf::R_RISCV_RELAX | elf::R_RISCV_ALIGN) {
            let known = self.evaluate(offset, Knowledge::SO_FAR).and_then(|offset| self.place_of(offset.plus?));
            let place = known.unwrap_or(self.here());
            let barriers = &mut self.parts[place.part as usize].barriers;
            barriers.insert(barriers.partition_point(|&barrier| barrier <= place), place);
        }
        self.explicit_relocations.push((offset, kind, value, site));
    }

    pub fn comment(&mut self, text: &[u8]) {
        let previous = self.current;
        self.current = self.part_of(Section::new(Name::new(".comment"), crate::Contents::UnloadedStrings));
        let separator: &[u8] = if self.part().bytes.is_empty() { b"\0" } else { b"" };
        self.data(&[separator, text, b"\0"].concat());
        self.current = previous;
    }

    pub fn unloaded_strings(&mut self, section: &str, strings: &[u8]) {
        self.current = self.part_of(Section::new(Name::new(section), crate::Contents::UnloadedStrings));
        self.data(strings);
    }

    /// Linkers before binutils 2.41 crash on the relocations of a LEB128 distance. If there is one that the linker
    /// could change, nothing in the object may be shortened, which makes it a constant.
    fn keep_leb128_distances(&mut self) {
        let is_unsure = |fragment: &Fragment| match fragment.kind {
            FragmentKind::Leb128 { value, .. } => {
                let ends = self
                    .evaluate(value, Knowledge::CERTAIN)
                    .and_then(|flat| Some((self.place_of(flat.plus?)?, self.place_of(flat.minus?)?)));
                ends.is_some_and(|(end, start)| self.has_barrier(start, end))
            }
            _ => false,
        };
        if !self.parts.iter().flat_map(|part| &part.fragments).any(is_unsure) {
            return;
        }
        for part in &mut self.parts {
            let mut fixed = Vec::new();
            for fixup in &mut part.fixups {
                if let FixupKind::Operand { relaxes, .. } = &mut fixup.kind
                    && std::mem::take(relaxes)
                {
                    fixed.push(fixup.place);
                }
            }
            part.barriers.retain(|barrier| fixed.binary_search(barrier).is_err());
        }
    }

    /// Lays the object out and writes it, unless there is an error.
    pub fn finish(mut self, relaxes: bool, listing: Option<&mut Listing>, diagnostics: &Diagnostics) -> Vec<u8> {
        self.allocate_local_commons();
        self.pad_section_ends(relaxes);
        self.keep_leb128_distances();
        self.lay_out(0..self.sections.len(), diagnostics);
        // These tables need the distances within code, and change none of them.
        let frames = [self.write_frames(true), self.write_frames(false)];
        let lines = self.write_lines();
        self.lay_out(frames.into_iter().flatten().chain(lines), diagnostics);
        if diagnostics.has_errors() {
            return Vec::new();
        }
        let images = self.images(diagnostics);
        if let Some(listing) = listing {
            self.write_listing(listing, &images);
        }
        if diagnostics.has_errors() { Vec::new() } else { self.write_elf(images, diagnostics) }
    }
}

impl Fillers {
    fn write(self, bytes: &mut Vec<u8>, size: usize) {
        Pattern::ZERO.write(bytes, size & 1);
        Pattern { value: self.short_nop.into(), width: 2 }.write(bytes, size & 2);
        Pattern { value: self.nop.into(), width: 4 }.write(bytes, size & !3);
    }
}

pub fn push_leb128(bytes: &mut Vec<u8>, value: i64, is_signed: bool) {
    push_padded_leb128(bytes, value, is_signed, leb128_size(value, is_signed));
}

fn leb128_size(value: i64, is_signed: bool) -> u64 {
    let bits = if is_signed { 65 - (value ^ value >> 63).leading_zeros() } else { 64 - value.leading_zeros() };
    bits.div_ceil(7).max(1).into()
}

fn push_padded_leb128(bytes: &mut Vec<u8>, value: i64, is_signed: bool, size: u64) {
    let value = if is_signed { i128::from(value) } else { i128::from(value as u64) };
    bytes.extend((0..size).map(|index| (value >> (7 * index)) as u8 & 0x7f | u8::from(index + 1 < size) << 7));
}
