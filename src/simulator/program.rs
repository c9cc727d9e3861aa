//! Reads an ELF executable, and lays it out in memory.

use object::elf;
use object::read::elf::{ElfFile, FileHeader, ProgramHeader, Sym};
use object::{FileKind, LittleEndian, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use rcc_base::Arrange;
use rcc_machine::arch_attribute;

use crate::Memory;

/// The symbols that mean something to the simulator.
const SPECIAL_SYMBOLS: [&str; 3] = ["__stack", "tohost", "fromhost"];

pub(crate) struct Segment<'d> {
    pub address: u64,
    /// Where firmware keeps the initial contents, from which its start-up code copies them.
    pub load_address: u64,
    pub contents: &'d [u8],
    pub size: u64,
    /// How many of its bytes come before any section.
    pub headers_size: u64,
    is_writable: bool,
}

pub(crate) struct Function<'d> {
    pub start: u64,
    end: u64,
    pub name: &'d str,
}

pub struct Program<'d> {
    pub xlen: u32,
    /// The architecture that its attributes state.
    pub arch: Option<&'d str>,
    pub(crate) entry: u64,
    pub(crate) is_static: bool,
    pub(crate) is_embedded_abi: bool,
    /// The address, entry size and count of the program headers.
    pub(crate) headers: [u64; 3],
    pub(crate) segments: Vec<Segment<'d>>,
    /// Sorted by address.
    pub(crate) functions: Vec<Function<'d>>,
    /// The name, address and contents of each.
    sections: Vec<(&'d str, u64, &'d [u8])>,
    /// Where a bare-metal linker script has put the top of the stack.
    pub(crate) stack_top: Option<u64>,
    /// The words through which it talks to Spike's host interface.
    pub(crate) to_host: Option<u64>,
    pub(crate) from_host: Option<u64>,
}

impl<'d> Program<'d> {
    pub fn parse(data: &'d [u8]) -> Result<Program<'d>, String> {
        match FileKind::parse(data) {
            Ok(FileKind::Elf32) => Program::parse_as::<elf::FileHeader32<LittleEndian>>(data),
            Ok(FileKind::Elf64) => Program::parse_as::<elf::FileHeader64<LittleEndian>>(data),
            _ => Err("it is not an ELF file".to_owned()),
        }
    }

    fn parse_as<Header: FileHeader<Endian = LittleEndian>>(data: &'d [u8]) -> Result<Program<'d>, String> {
        let file = ElfFile::<Header>::parse(data).map_err(|error| error.to_string())?;
        let (header, endian) = (file.elf_header(), LittleEndian);
        if header.e_machine(endian) != elf::EM_RISCV {
            return Err("it is not for RISC-V".to_owned());
        }
        let is_dynamic = file.elf_program_headers().iter().any(|segment| segment.p_type(endian) == elf::PT_INTERP);
        if !matches!(header.e_type(endian), elf::ET_EXEC | elf::ET_DYN) {
            return Err("it is not an executable".to_owned());
        }
        let first_section = file.sections().filter_map(|section| section.file_range()).map(|range| range.0);
        let first_section = first_section.filter(|&offset| offset > 0).min().unwrap_or(0);
        let (mut segments, mut headers_address) = (Vec::new(), 0);
        for segment in file.elf_program_headers().iter().filter(|segment| segment.p_type(endian) == elf::PT_LOAD) {
            let contents = segment.data(endian, data).map_err(|()| "a segment lies outside the file")?;
            let address: u64 = segment.p_vaddr(endian).into();
            if segment.p_offset(endian).into() == 0 {
                headers_address = address.wrapping_add(header.e_phoff(endian).into());
            }
            let (load_address, size) = (segment.p_paddr(endian).into(), segment.p_memsz(endian).into());
            segments.push(Segment {
                address,
                load_address,
                contents,
                size,
                headers_size: first_section.saturating_sub(segment.p_offset(endian).into()),
                is_writable: segment.p_flags(endian) & elf::PF_W != 0,
            });
        }
        let [stack_top, to_host, from_host] =
            SPECIAL_SYMBOLS.map(|name| file.symbol_by_name(name).map(|symbol| symbol.address()));
        let sections = file.sections().filter_map(|part| Some((part.name().ok()?, part.address(), part.data().ok()?)));
        Ok(Program {
            xlen: if header.is_class_64() { 64 } else { 32 },
            arch: file.section_by_name(".riscv.attributes").and_then(|section| arch_attribute(section.data().ok()?)),
            entry: file.entry(),
            is_static: header.e_type(endian) == elf::ET_EXEC && !is_dynamic,
            is_embedded_abi: header.e_flags(endian) & elf::EF_RISCV_RVE != 0,
            headers: [headers_address, header.e_phentsize(endian).into(), header.e_phnum(endian).into()],
            segments,
            functions: functions(&file),
            sections: sections.collect(),
            stack_top,
            to_host,
            from_host,
        })
    }

    /// The address and contents of a section, which are empty if there is none of that name.
    pub fn section(&self, name: &str) -> (u64, &'d [u8]) {
        self.sections.iter().find(|section| section.0 == name).map_or((0, &[]), |section| (section.1, section.2))
    }

    /// The function that holds an address, and the offset within it.
    pub fn function_at(&self, address: u64) -> Option<(&'d str, u64)> {
        let function =
            &self.functions[self.functions.partition_point(|function| function.start <= address).checked_sub(1)?];
        (address < function.end).then_some((function.name, address - function.start))
    }

    /// Returns the end of the highest segment.
    pub(crate) fn load(&self, memory: &mut Memory) -> Option<u64> {
        for segment in &self.segments {
            memory.map(segment.address, segment.size, false)?;
            memory.map(segment.load_address, segment.contents.len() as u64, false)?;
            for address in [segment.address, segment.load_address] {
                memory.initialize(address, segment.contents).ok()?;
            }
        }
        for segment in self.segments.iter().filter(|segment| segment.is_writable) {
            memory.map(segment.address, segment.size, true)?;
        }
        // Firmware's heap and stack fill its memory, from its data to the top.
        if let Some(top) = self.stack_top {
            let data = self.segments.iter().filter(|segment| segment.is_writable && segment.address <= top);
            let bottom = data.map(|segment| segment.address).min().unwrap_or(top.saturating_sub(1 << 20));
            memory.map(bottom, top - bottom, true)?;
        }
        self.segments.iter().map(|segment| segment.address + segment.size).max()
    }
}

/// The functions, and those labels of assembly code that are in none. Each reaches to the next, or to its section's end.
fn functions<'d, Header: FileHeader>(file: &ElfFile<'d, Header>) -> Vec<Function<'d>> {
    let candidate = |symbol: object::read::elf::ElfSymbol<'d, '_, Header>| {
        let (section, name) = (file.section_by_index(symbol.section_index()?).ok()?, symbol.name().ok()?);
        let is_typed = symbol.kind() == SymbolKind::Text || symbol.address() == file.entry();
        let is_label = section.kind() == SectionKind::Text && symbol.elf_symbol().st_type() == elf::STT_NOTYPE;
        let function =
            Function { start: symbol.address(), end: section.address().saturating_add(section.size()), name };
        let is_named = !name.is_empty() && !name.starts_with(['$', '.']);
        (is_named && (is_typed || is_label)).then_some((function, is_typed, symbol.size()))
    };
    let mut candidates: Vec<_> = file.symbols().filter_map(candidate).collect();
    candidates.arrange_by_key(|(function, is_typed, _)| (function.start, !is_typed, function.name.len()));
    let (mut functions, mut covered) = (Vec::<Function>::new(), 0);
    for (function, is_typed, size) in candidates {
        let is_alias = functions.last().is_some_and(|last| last.start == function.start);
        let is_wanted = !is_alias && (is_typed || function.start >= covered);
        covered = covered.max(function.start.saturating_add(size));
        if is_wanted {
            functions.push(function);
        }
    }
    functions
}
