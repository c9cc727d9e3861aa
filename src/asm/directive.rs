//! Everything in a stream that is not an instruction or a label.

use ::object::elf;
use rcc_base::Name;
pub use rcc_base::{Binding, Visibility};
use rcc_machine::Register;

use crate::{Address, Symbol};

#[derive(Clone, Copy, Debug)]
pub enum Directive<'a> {
    /// The name of the source file.
    File(&'a [u8]),
    Ident(&'a str),
    /// Shown only in text.
    Comment(&'a str),
    Option(OptionChange<'a>),

    Section(Section),
    /// To a power of two, in bytes.
    Align(u64),

    Binding(Name, Binding),
    Visibility(Name, Visibility),
    /// `.variant_cc`: the function keeps more registers than the usual convention does.
    VariantConvention(Name),
    Type(Name, SymbolType),
    Size(Name, u64),
    /// `.size name, .-name`
    SizeToHere(Name),
    /// A symbol that was made [`Binding::Local`] first is allocated in `.bss`.
    Common {
        name: Name,
        size: u64,
        alignment: u64,
    },
    Set(Symbol, Address),
    Weakref {
        alias: Name,
        target: Name,
    },

    /// Text shows these as a string.
    Bytes(&'a [u8]),
    Zeros(u64),
    /// Of 1, 2, 4 or 8 bytes, as the next two are.
    Integer {
        size: u8,
        value: i64,
    },
    Address {
        size: u8,
        address: Address,
    },
    /// `address - base`. Linker relaxation keeps it right.
    Difference {
        size: u8,
        address: Address,
        base: Symbol,
    },
    /// The offset of a thread-local symbol within its module, for debuggers.
    ThreadOffset {
        size: u8,
        address: Address,
    },

    Cfi(Cfi),
    /// Whether frame information goes to `.eh_frame`, as it does by default, and whether to `.debug_frame`.
    CfiSections {
        eh_frame: bool,
        debug_frame: bool,
    },
    /// Numbers a file for [`Directive::Line`]. File 0, which has the working directory, asks for DWARF 5.
    DebugFile {
        number: u32,
        directory: &'a [u8],
        name: &'a [u8],
    },
    Line(Line),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OptionChange<'a> {
    Push,
    Pop,
    Compress(bool),
    Relax(bool),
    Pic(bool),
    /// Each instruction is assembled as it is written: not compressed, lengthened or relaxed.
    Exact(bool),
    /// A list such as `+zbb,-c`, or a whole architecture string.
    Arch(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SymbolType {
    None,
    Object,
    Function,
    ThreadLocal,
    IndirectFunction,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Section {
    pub name: Name,
    /// ELF's `SHT_` type and `SHF_` flags.
    pub kind: u32,
    pub flags: u32,
    pub entry_size: u32,
    /// The signature of its group, or empty.
    pub group: Name,
    /// The linker keeps only one group with that signature.
    pub is_comdat: bool,
}

/// What a section holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Contents {
    Code,
    ReadOnly,
    Writable,
    ThreadLocal,
    /// Strings with characters of this size, which the linker may merge.
    Strings(u32),
    /// Constants of this size, likewise.
    Constants(u32),
    /// It is not loaded, as debug information is not.
    Unloaded,
    UnloadedStrings,
}

/// Keeps a section from the linker's garbage collection.
pub(crate) const RETAIN_FLAG: u32 = 0x20_0000;

pub(crate) const SECTION_FLAGS: [(u8, u32); 10] = [
    (b'a', elf::SHF_ALLOC),
    (b'e', elf::SHF_EXCLUDE),
    (b'w', elf::SHF_WRITE),
    (b'x', elf::SHF_EXECINSTR),
    (b'M', elf::SHF_MERGE),
    (b'S', elf::SHF_STRINGS),
    (b'T', elf::SHF_TLS),
    (b'G', elf::SHF_GROUP),
    (b'o', elf::SHF_LINK_ORDER),
    (b'R', RETAIN_FLAG),
];

pub(crate) const SECTION_KINDS: [(&str, u32); 6] = [
    ("progbits", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("note", elf::SHT_NOTE),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("fini_array", elf::SHT_FINI_ARRAY),
    ("preinit_array", elf::SHT_PREINIT_ARRAY),
];

/// The names that have a meaning by convention, alone or followed by a dot and more.
const CONVENTIONAL_SECTIONS: [(&str, u32, Contents); 19] = [
    (".text", elf::SHT_PROGBITS, Contents::Code),
    (".rodata", elf::SHT_PROGBITS, Contents::ReadOnly),
    (".rodata1", elf::SHT_PROGBITS, Contents::ReadOnly),
    (".data", elf::SHT_PROGBITS, Contents::Writable),
    (".data1", elf::SHT_PROGBITS, Contents::Writable),
    (".sdata", elf::SHT_PROGBITS, Contents::Writable),
    (".persistent", elf::SHT_PROGBITS, Contents::Writable),
    (".tdata", elf::SHT_PROGBITS, Contents::ThreadLocal),
    (".bss", elf::SHT_NOBITS, Contents::Writable),
    (".sbss", elf::SHT_NOBITS, Contents::Writable),
    (".noinit", elf::SHT_NOBITS, Contents::Writable),
    (".tbss", elf::SHT_NOBITS, Contents::ThreadLocal),
    (".init_array", elf::SHT_INIT_ARRAY, Contents::Writable),
    (".fini_array", elf::SHT_FINI_ARRAY, Contents::Writable),
    (".preinit_array", elf::SHT_PREINIT_ARRAY, Contents::Writable),
    (".note.GNU-stack", elf::SHT_PROGBITS, Contents::Unloaded),
    (".note", elf::SHT_NOTE, Contents::Unloaded),
    (".gnu.linkonce.t", elf::SHT_PROGBITS, Contents::Code),
    (".gnu.linkonce.b", elf::SHT_NOBITS, Contents::Writable),
];

impl Section {
    /// The name decides the type, so that `.bss.x` takes no room in the file and `.init_array` is run.
    pub fn new(name: Name, contents: Contents) -> Section {
        let (flags, entry_size) = match contents {
            Contents::Code => (elf::SHF_ALLOC | elf::SHF_EXECINSTR, 0),
            Contents::ReadOnly => (elf::SHF_ALLOC, 0),
            Contents::Writable => (elf::SHF_ALLOC | elf::SHF_WRITE, 0),
            Contents::ThreadLocal => (elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_TLS, 0),
            Contents::Strings(size) => (elf::SHF_ALLOC | elf::SHF_MERGE | elf::SHF_STRINGS, size),
            Contents::Constants(size) => (elf::SHF_ALLOC | elf::SHF_MERGE, size),
            Contents::Unloaded => (0, 0),
            Contents::UnloadedStrings => (elf::SHF_MERGE | elf::SHF_STRINGS, 1),
        };
        let kind = convention(name).map_or(elf::SHT_PROGBITS, |(kind, _)| kind);
        Section { name, kind, flags, entry_size, group: Name::EMPTY, is_comdat: false }
    }

    /// The section that `.section NAME` gives, with nothing more said.
    pub fn named(name: Name) -> Section {
        let unknown = if matches!(name.as_bytes(), b".init" | b".fini") { Contents::Code } else { Contents::Unloaded };
        Section::new(name, convention(name).map_or(unknown, |(_, contents)| contents))
    }

    pub fn retained(self) -> Section {
        Section { flags: self.flags | RETAIN_FLAG, ..self }
    }

    pub fn in_group(self, signature: Name) -> Section {
        Section { flags: self.flags | elf::SHF_GROUP, group: signature, is_comdat: true, ..self }
    }

    /// Whether it can hold only zeros.
    pub fn is_zeroed(&self) -> bool {
        self.kind == elf::SHT_NOBITS
    }

    /// Whether it lists constructors or destructors.
    pub fn is_array(&self) -> bool {
        matches!(self.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY)
    }

    pub fn is_code(&self) -> bool {
        self.flags & elf::SHF_EXECINSTR != 0
    }
}

fn convention(name: Name) -> Option<(u32, Contents)> {
    let name = name.as_bytes();
    let follows = |stem: &str| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..]));
    CONVENTIONAL_SECTIONS.iter().find(|row| follows(row.0)).map(|row| (row.1, row.2))
}

/// The `.cfi_` directives. Registers are given by [`dwarf_number`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cfi {
    StartProcedure,
    EndProcedure,
    DefineCfa {
        register: u32,
        offset: i64,
    },
    /// The register that holds the return address.
    ReturnColumn(u32),
    DefineCfaRegister(u32),
    DefineCfaOffset(i64),
    /// The register is saved at this offset from the CFA.
    Offset {
        register: u32,
        offset: i64,
    },
    /// The register's value is the CFA plus this offset.
    ValueOffset {
        register: u32,
        offset: i64,
    },
    HeldIn {
        register: u32,
        holder: u32,
    },
    SameValue(u32),
    Restore(u32),
    Undefined(u32),
    RememberState,
    RestoreState,
}

pub fn dwarf_number(register: Register) -> u32 {
    // Vector registers come after a gap.
    u32::from(register.0) + if register.is_integer() || register.is_float() { 0 } else { 32 }
}

/// `.loc`: where the instructions that follow came from.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Line {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub is_statement: bool,
    pub is_prologue_end: bool,
    pub is_epilogue_begin: bool,
    pub discriminator: u32,
}

/// The psABI's `STO_RISCV_VARIANT_CC`, in the `st_other` of a symbol.
pub(crate) const VARIANT_CALLING_CONVENTION: u8 = 0x80;
