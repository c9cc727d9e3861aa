//! What the objects bring: files, sections, relocations and symbols.

use std::fmt;

use object::elf;

use super::{FileId, OutputId, SectionId, SymbolId};

pub struct File {
    /// A path as it was given, or the name of a member.
    pub name: &'static str,
    pub archive: Option<&'static str>,
    /// The archive only names it, by its path.
    pub is_thin: bool,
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
    /// The bytes after the end of the ELF file.
    pub trailer: &'static [u8],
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

impl fmt::Display for File {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.archive {
            Some(archive) if !self.is_thin => write!(out, "{archive}({})", self.name),
            _ => write!(out, "{}", self.name),
        }
    }
}

impl File {
    pub fn new(name: &'static str, archive: Option<&'static str>) -> File {
        File {
            name,
            archive,
            is_thin: false,
            sections: Vec::new(),
            symbols: Vec::new(),
            imports: Vec::new(),
            groups: Vec::new(),
            flags: 0,
            attributes: &[],
            architecture: None,
            trailer: &[],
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
