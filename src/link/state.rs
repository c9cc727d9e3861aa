//! What the stages of a link share: its files, sections and symbols.

use std::fmt;
use std::path::Path;

use cranelift_entity::{PrimaryMap, entity_impl};
use object::elf;
use rustc_hash::FxHashMap;

use crate::input::search::Search;
use crate::layout::Layout;
use crate::options::{Format, Options, Product};
use crate::output::shared::Shared;
use crate::place::frames::Frames;
use crate::place::tables::Tables;
use crate::script::{RegionDescription, SectionDescription, SegmentDescription, Statement, Version};
use crate::{Failure, Result};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $name(u32);
        entity_impl!($name);
    )*};
}

ids!(FileId, SectionId, SymbolId, OutputId);

/// After this many, errors are only counted.
const ERROR_LIMIT: usize = 50;

pub struct File {
    /// A path as it was given, or the name of a member.
    pub name: &'static str,
    pub archive: Option<&'static str>,
    pub sections: Vec<SectionId>,
    /// By their index in the file.
    pub symbols: Vec<SymbolId>,
    /// The global symbols that it uses and does not define.
    pub imports: Vec<SymbolId>,
    pub groups: Vec<Group>,
    /// ELF's `e_flags`.
    pub flags: u32,
    pub attributes: &'static [u8],
    pub architecture: Option<&'static str>,
    /// The symbol for which a member was taken from its archive, and the file that wanted it.
    pub reason: Option<(SymbolId, Option<FileId>)>,
}

pub struct Group {
    pub signature: SymbolId,
    pub flags: u32,
    pub members: Vec<SectionId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fate {
    Live,
    /// Another file has the same group, in which this section may have a twin.
    Duplicate(Option<SectionId>),
    /// By `/DISCARD/`, or by an option.
    Discarded,
    /// By `--gc-sections`.
    Collected,
}

pub struct Section {
    pub file: FileId,
    pub name: &'static str,
    pub kind: u32,
    pub flags: u64,
    pub alignment: u64,
    pub entry_size: u64,
    /// As they are in the file. They are empty for a section that takes no room there.
    pub data: &'static [u8],
    pub original_size: u64,
    pub relocations: Vec<Relocation>,
    /// With `SHF_LINK_ORDER`, the section that this one describes.
    pub link: Option<SectionId>,
    /// An index into the groups of its file.
    pub group: Option<u32>,

    pub fate: Fate,
    pub is_kept: bool,
    /// The output section, and the item of it that matched.
    pub home: Option<(OutputId, u32)>,
    pub address: u64,
    pub size: u64,
    /// The bytes that have been taken out, in order.
    pub cuts: Vec<Cut>,
    /// Where the constants of a merged section have gone, in order.
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    pub start: u32,
    pub length: u32,
    /// The sum of the lengths before.
    pub earlier: u32,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u32,
    pub section: SectionId,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u32,
    pub symbol: SymbolId,
    pub addend: i64,
    /// As in the file.
    pub number: u8,
    /// Its row among the machine's types, or [`Relocation::MARKER`].
    pub kind: u16,
    /// An `R_RISCV_RELAX` follows.
    pub may_relax: bool,
    /// Which of its type's relaxations is in force, and those that still may be, one bit each.
    pub relaxation: Option<u8>,
    pub open: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    Undefined,
    Absolute,
    /// The value is an offset in the section as it was read.
    Section(SectionId),
    /// The value is an address, which a script or the linker has tied to the section.
    Output(OutputId),
    /// The value is an alignment.
    Common,
}

#[derive(Clone, Copy)]
pub struct Symbol {
    pub name: &'static str,
    pub place: Place,
    pub value: u64,
    pub size: u64,
    /// ELF's type, binding and `st_other`.
    pub kind: u8,
    pub binding: u8,
    pub other: u8,
    /// The file that defines it, or else the first that uses it.
    pub file: Option<FileId>,
    pub is_referenced: bool,
    /// A script, or the linker, gives it its value during layout.
    pub is_assigned: bool,
    /// The latest pass of layout that has done so.
    pub pass: u32,
    /// It comes from the location counter between sections. Scripts take it for absolute, though it is tied to a section.
    pub is_between_sections: bool,
    /// It is global in the link, and local in the output.
    pub is_localized: bool,
}

pub struct Output {
    pub description: &'static SectionDescription,
    /// For each item of the description, and then for orphans.
    pub inputs: Vec<Vec<SectionId>>,
    pub kind: u32,
    pub flags: u64,
    pub entry_size: u64,
    pub region: Option<usize>,
    pub load_region: Option<usize>,
    /// Its `ONLY_IF_RO` or `ONLY_IF_RW` fails, or it is `/DISCARD/`.
    pub is_void: bool,
    /// It is empty, and nothing else keeps it.
    pub is_dropped: bool,
    pub address: u64,
    pub load_address: u64,
    pub size: u64,
    pub alignment: u64,
}

/// What the scripts say, taken together.
#[derive(Default)]
pub struct Script {
    /// In the order of layout.
    pub statements: Vec<Statement>,
    /// In the order in which their patterns are tried, which `INSERT` makes different.
    pub sections: Vec<&'static SectionDescription>,
    pub regions: Vec<RegionDescription>,
    pub aliases: Vec<(&'static str, &'static str)>,
    pub segments: Vec<SegmentDescription>,
    pub versions: Vec<Version>,
    pub forbidden_references: Vec<(Vec<&'static str>, bool)>,
    pub entry: Option<&'static str>,
    pub has_sane_expressions: bool,
    /// The `PROVIDE`s that hold, by their symbols.
    pub providers: FxHashMap<&'static str, &'static crate::script::Assignment>,
    /// The definitions in objects that assignments have replaced.
    pub replaced: FxHashMap<SymbolId, Symbol>,
}

#[derive(Default)]
pub struct Link {
    pub options: Options,
    pub search: Search,
    pub script: Script,
    pub files: PrimaryMap<FileId, File>,
    pub sections: PrimaryMap<SectionId, Section>,
    pub symbols: PrimaryMap<SymbolId, Symbol>,
    pub globals: FxHashMap<&'static str, SymbolId>,
    pub outputs: PrimaryMap<OutputId, Output>,
    /// ELF's `e_flags`.
    pub flags: u32,
    /// What the sections `.note.GNU-stack` say, if there are any.
    pub stack_is_executable: Option<bool>,
    pub frames: Frames,
    pub tables: Tables,
    pub shared: Shared,
    pub layout: Layout,
    /// For symbols that are still missing, an archive that has them and was searched before they were wanted.
    pub passed_over: FxHashMap<&'static str, &'static str>,
    /// The map's lines for the files, in the order of the command line.
    pub loaded: Vec<String>,
    pub printed: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
}

impl fmt::Display for File {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.archive {
            Some(archive) => write!(out, "{archive}({})", self.name),
            None => write!(out, "{}", self.name),
        }
    }
}

impl File {
    pub fn new(name: &'static str, archive: Option<&'static str>) -> File {
        File {
            name,
            archive,
            sections: Vec::new(),
            symbols: Vec::new(),
            imports: Vec::new(),
            groups: Vec::new(),
            flags: 0,
            attributes: &[],
            architecture: None,
            reason: None,
        }
    }
}

impl Relocation {
    /// The kind of one that patches nothing.
    pub const MARKER: u16 = u16::MAX;
}

impl Section {
    pub fn new(file: FileId, name: &'static str, kind: u32, flags: u32, alignment: u64, size: u64) -> Section {
        Section {
            file,
            name,
            kind,
            flags: flags.into(),
            alignment,
            entry_size: 0,
            data: &[],
            original_size: size,
            relocations: Vec::new(),
            link: None,
            group: None,
            fate: Fate::Live,
            is_kept: false,
            home: None,
            address: 0,
            size,
            cuts: Vec::new(),
            pieces: Vec::new(),
        }
    }

    pub fn has(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }

    pub fn is_live(&self) -> bool {
        self.fate == Fate::Live
    }

    pub fn is_debug(&self) -> bool {
        !self.has(elf::SHF_ALLOC) && is_debug_name(self.name)
    }

    pub fn set_data(&mut self, data: Vec<u8>) {
        (self.size, self.data) = (data.len() as u64, data.leak());
    }

    /// Where an offset of the section as it was read has moved to. One inside a cut moves to its start.
    #[inline]
    pub fn moved(&self, offset: u64) -> u64 {
        let before = self.cuts.partition_point(|cut| u64::from(cut.start) < offset);
        self.cuts[..before].last().map_or(offset, |cut| {
            offset - u64::from(cut.earlier) - u64::from(cut.length).min(offset - u64::from(cut.start))
        })
    }
}

pub fn is_debug_name(name: &str) -> bool {
    [".debug", ".zdebug", ".stab", ".line", ".gnu.linkonce.wi."].iter().any(|prefix| name.starts_with(prefix))
}

impl Cut {
    pub fn push(cuts: &mut Vec<Cut>, start: u32, length: u32) {
        if length > 0 {
            cuts.push(Cut { start, length, earlier: Cut::total(cuts) });
        }
    }

    pub fn total(cuts: &[Cut]) -> u32 {
        cuts.last().map_or(0, |cut| cut.earlier + cut.length)
    }
}

impl Symbol {
    pub const fn new(name: &'static str, binding: u8) -> Symbol {
        Symbol {
            name,
            place: Place::Undefined,
            value: 0,
            size: 0,
            kind: elf::STT_NOTYPE,
            binding,
            other: 0,
            file: None,
            is_referenced: false,
            is_assigned: false,
            pass: 0,
            is_between_sections: false,
            is_localized: false,
        }
    }

    pub fn is_defined(&self) -> bool {
        self.place != Place::Undefined || self.is_assigned
    }

    pub fn is_local(&self) -> bool {
        self.binding == elf::STB_LOCAL
    }

    pub fn visibility(&self) -> u8 {
        self.other & 3
    }
}

impl Output {
    pub fn name(&self) -> &'static str {
        self.description.name
    }

    pub fn has(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }

    pub fn is_written(&self) -> bool {
        !self.is_void && !self.is_dropped
    }

    /// Whether its bytes are part of the image.
    pub fn is_loaded(&self) -> bool {
        self.has(elf::SHF_ALLOC) && self.kind != elf::SHT_NOBITS
    }

    /// The zeros of thread-local storage have addresses, and take none up.
    pub fn is_thread_zeros(&self) -> bool {
        self.has(elf::SHF_TLS) && self.kind == elf::SHT_NOBITS
    }

    pub fn all_inputs(&self) -> impl Iterator<Item = SectionId> {
        self.inputs.iter().flatten().copied()
    }
}

impl Link {
    pub fn new(options: Options) -> Link {
        Link { search: Search::new(&options), options, ..Link::default() }
    }

    pub fn is_64_bit(&self) -> bool {
        self.options.is_64_bit != Some(false)
    }

    pub fn word_bytes(&self) -> u64 {
        if self.is_64_bit() { 8 } else { 4 }
    }

    pub fn is_shared(&self) -> bool {
        self.options.product == Product::Shared
    }

    pub fn is_relocatable(&self) -> bool {
        self.options.product == Product::Object
    }

    pub fn format(&self) -> Format {
        self.options.format.unwrap_or(Format::Elf)
    }

    pub fn output_path(&self) -> &Path {
        self.options.output.as_deref().unwrap_or(Path::new("a.out"))
    }

    /// Fails if there have been errors.
    pub fn check(&mut self) -> Result {
        if self.errors.len() > ERROR_LIMIT {
            let more = self.errors.split_off(ERROR_LIMIT).len();
            self.errors.push(format!("there are {more} more errors"));
        }
        if self.errors.is_empty() { Ok(()) } else { Err(Failure::Errors(std::mem::take(&mut self.errors))) }
    }

    pub fn add_section(&mut self, section: Section) -> SectionId {
        let file = section.file;
        let id = self.sections.push(section);
        self.files[file].sections.push(id);
        id
    }

    pub fn lookup(&self, name: &str) -> Option<SymbolId> {
        self.globals.get(name).copied()
    }

    /// The global symbol of that name, which is made if there is none. Until it is used or defined, it is weak.
    pub fn global(&mut self, name: &'static str) -> SymbolId {
        *self.globals.entry(name).or_insert_with(|| self.symbols.push(Symbol::new(name, elf::STB_WEAK)))
    }

    /// The first of that name.
    pub fn output_named(&self, name: &str) -> Option<OutputId> {
        self.layout.by_name.get(name).copied()
    }

    pub fn section_text(&self, id: SectionId) -> String {
        format!("{}:({})", self.files[self.sections[id].file], self.sections[id].name)
    }

    /// The section that an offset has ended up in, and its address.
    #[inline]
    pub fn locate(&self, id: SectionId, offset: u64) -> (SectionId, u64) {
        let section = &self.sections[id];
        let before = section.pieces.partition_point(|piece| u64::from(piece.start) <= offset);
        match section.pieces[..before].last() {
            Some(piece) => {
                let inside = u64::from(piece.offset).wrapping_add(offset - u64::from(piece.start));
                (piece.section, self.sections[piece.section].address.wrapping_add(inside))
            }
            None => (id, section.address.wrapping_add(section.moved(offset))),
        }
    }

    /// The address of a symbol, plus an addend. That of a section's own symbol names a place in the section, and so
    /// moves with it.
    #[inline]
    pub fn target(&self, symbol: &Symbol, addend: i64) -> u64 {
        match symbol.place {
            Place::Section(section) if symbol.kind == elf::STT_SECTION && addend >= 0 => {
                self.locate(section, symbol.value.wrapping_add_signed(addend)).1
            }
            Place::Section(section) => self.locate(section, symbol.value).1.wrapping_add_signed(addend),
            Place::Absolute | Place::Output(_) => symbol.value.wrapping_add_signed(addend),
            Place::Undefined | Place::Common => addend as u64,
        }
    }

    pub fn address(&self, symbol: SymbolId) -> u64 {
        self.target(&self.symbols[symbol], 0)
    }

    /// The output section that a symbol lies in.
    pub fn output_of(&self, symbol: &Symbol) -> Option<OutputId> {
        match symbol.place {
            Place::Section(section) if self.sections[section].is_live() => {
                self.sections[section].home.map(|home| home.0)
            }
            Place::Output(output) => Some(output),
            _ => None,
        }
    }

    /// The section of a symbol, if that has been left out.
    pub fn lost_section(&self, symbol: &Symbol) -> Option<SectionId> {
        match symbol.place {
            Place::Section(section) if !self.sections[section].is_live() => Some(section),
            _ => None,
        }
    }
}
