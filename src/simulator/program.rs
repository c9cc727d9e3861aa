//! Reads a static ELF executable, and lays it out in memory.

use object::elf;
use object::read::elf::{ElfFile, FileHeader, ProgramHeader};
use object::{FileKind, LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind};
use rcc_machine::arch_attribute;

use crate::Memory;

struct Segment<'d> {
    address: u64,
    /// Where firmware keeps the initial contents, from which its start-up code copies them.
    load_address: u64,
    contents: &'d [u8],
    size: u64,
    is_writable: bool,
}

pub struct Program<'d> {
    pub xlen: u32,
    /// The architecture that its attributes state.
    pub arch: Option<&'d str>,
    pub(crate) entry: u64,
    pub(crate) is_embedded_abi: bool,
    /// The address, entry size and count of the program headers.
    pub(crate) headers: [u64; 3],
    segments: Vec<Segment<'d>>,
    /// Sorted by address.
    functions: Vec<(u64, &'d str)>,
    /// Where a bare-metal linker script has put the top of the stack.
    stack_top: Option<u64>,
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
        if header.e_type(endian) != elf::ET_EXEC || is_dynamic {
            return Err("it is not a static executable; link it with -static".to_owned());
        }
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
                is_writable: segment.p_flags(endian) & elf::PF_W != 0,
            });
        }
        let is_code = |symbol: &object::read::elf::ElfSymbol<Header>| {
            symbol.kind() == SymbolKind::Text || symbol.address() == file.entry()
        };
        let functions =
            file.symbols().filter(is_code).filter_map(|symbol| Some((symbol.address(), symbol.name().ok()?)));
        let mut functions: Vec<_> = functions.filter(|(_, name)| !name.is_empty() && !name.starts_with('$')).collect();
        functions.sort_by_key(|&(address, name)| (address, std::cmp::Reverse(name.len())));
        Ok(Program {
            xlen: if header.is_class_64() { 64 } else { 32 },
            arch: file.section_by_name(".riscv.attributes").and_then(|section| arch_attribute(section.data().ok()?)),
            entry: file.entry(),
            is_embedded_abi: header.e_flags(endian) & elf::EF_RISCV_RVE != 0,
            headers: [headers_address, header.e_phentsize(endian).into(), header.e_phnum(endian).into()],
            segments,
            functions,
            stack_top: file.symbol_by_name("__stack").map(|symbol| symbol.address()),
        })
    }

    /// The function that holds an address, and the offset within it.
    pub fn function_at(&self, address: u64) -> Option<(&'d str, u64)> {
        let (start, name) =
            self.functions[self.functions.partition_point(|&(start, _)| start <= address).checked_sub(1)?];
        Some((name, address - start))
    }

    /// Returns the end of the highest segment.
    pub(crate) fn load(&self, memory: &mut Memory) -> Option<u64> {
        for segment in &self.segments {
            memory.map(segment.address, segment.size, segment.is_writable)?;
            memory.map(segment.load_address, segment.contents.len() as u64, false)?;
            for address in [segment.address, segment.load_address] {
                memory.initialize(address, segment.contents).ok()?;
            }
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
