//! What the stages of a link share: its files, sections and symbols.

mod inputs;

use std::path::Path;

use cranelift_entity::{PrimaryMap, entity_impl};
use object::elf;
use rustc_hash::FxHashMap;

pub use self::inputs::*;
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

/// No more errors than this are shown.
pub const ERROR_LIMIT: usize = 50;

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
    /// For the patterns that name a file, the path by which it was read if that is different.
    pub found_files: FxHashMap<&'static str, &'static str>,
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
    /// A symbol for whose sake the link must be made again, with no optimization.
    pub misfit: Option<&'static str>,
    pub printed: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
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
            self.errors.truncate(ERROR_LIMIT);
            self.errors.push(format!("there are more than these {ERROR_LIMIT} errors"));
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
