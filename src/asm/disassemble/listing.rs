//! Lists the code of an ELF file, in the layout of GNU objdump.

use std::io::{self, Write};

use ::object::{
    Architecture, File, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationFlags, RelocationTarget,
    SectionKind, SymbolKind, elf,
};
use indexmap::IndexSet;
use rcc_base::{Arrange, Name};
use rcc_machine::{
    AddressPart, FieldKind, Isa, Machine, OpcodeId, OpcodeOperand, Register, Role, Span, TargetMachine, Term, TermKind,
    arch_attribute, instruction_length,
};

use super::source::Annotator;
use super::{Disassembler, operands_of};
use crate::Operand;
use crate::print::{self, put};

#[derive(Default)]
pub struct ListingOptions {
    /// Every section that has contents, and not only code.
    pub all_sections: bool,
    /// If there are any, only the sections with these names.
    pub sections: Vec<String>,
    pub shows_relocations: bool,
    pub hides_bytes: bool,
    pub hides_aliases: bool,
    /// The file and line that each instruction came from, and the text there.
    pub shows_lines: bool,
    pub shows_source: bool,
    /// If there are any, only the functions with these names.
    pub functions: Vec<String>,
    pub start_address: Option<u64>,
    pub stop_address: Option<u64>,
    /// Takes the place of what the file says of its architecture.
    pub arch: Option<String>,
}

/// The symbols of a file, by section and then by address.
struct Symbols<'d> {
    names: Vec<(usize, u64, &'d str)>,
    /// Mapping symbols. Each says that data follows, or else code, perhaps for an architecture of its own.
    mappings: Vec<(usize, u64, Option<&'d str>)>,
    global_pointer: Option<u64>,
}

impl<'d> Symbols<'d> {
    fn new(file: &File<'d>) -> Symbols<'d> {
        let (mut ranked, mut mappings, mut global_pointer) = (Vec::new(), Vec::new(), None);
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            let (name, address) = (symbol.name().unwrap_or_default(), symbol.address());
            global_pointer = global_pointer.or((name == "__global_pointer$").then_some(address));
            let Some(section) = symbol.section_index().map(|index| index.0) else { continue };
            if name.starts_with("$x") || name == "$d" || name.starts_with("$d.") {
                mappings.push((
                    section,
                    address,
                    name.strip_prefix("$x").map(|arch| if arch.starts_with("rv") { arch } else { "" }),
                ));
            } else if !name.is_empty()
                && name != ".L0 "
                && !matches!(symbol.kind(), SymbolKind::Section | SymbolKind::Tls)
            {
                // Of several at one address, a function is the best name, and then a global.
                ranked.push((
                    section,
                    address,
                    symbol.kind() != SymbolKind::Text,
                    symbol.is_local(),
                    name.starts_with(".L"),
                    name,
                ));
            }
        }
        ranked.extend(
            linkage_stubs(file)
                .unwrap_or_default()
                .into_iter()
                .map(|(section, address, name)| (section, address, false, false, false, name)),
        );
        ranked.arrange();
        ranked.dedup_by_key(|row| (row.0, row.1));
        mappings.arrange_by_key(|row| (row.0, row.1));
        Symbols { names: ranked.into_iter().map(|row| (row.0, row.1, row.5)).collect(), mappings, global_pointer }
    }
}

/// Names for the entries of the procedure linkage table, which are in the order of their relocations.
fn linkage_stubs(file: &File<'_>) -> Option<Vec<(usize, u64, &'static str)>> {
    const HEADER_SIZE: u64 = 32;
    const ENTRY_SIZE: u64 = 16;
    let (table, symbols) = (file.section_by_name(".plt")?, file.dynamic_symbol_table()?);
    let slots = file
        .dynamic_relocations()?
        .filter(|(_, relocation)| relocation.flags() == RelocationFlags::Elf { r_type: elf::R_RISCV_JUMP_SLOT });
    let stub = |(number, (_, relocation)): (u64, (u64, ::object::Relocation))| {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        let name = Name::new(&format!("{}@plt", symbols.symbol_by_index(index).ok()?.name().ok()?));
        Some((table.index().0, table.address().wrapping_add(HEADER_SIZE + number * ENTRY_SIZE), name.as_str()))
    };
    Some((0..).zip(slots).filter_map(stub).collect())
}

/// The rows of one section that are at or before an address, and those that are after it.
fn around<T>(rows: &[(usize, u64, T)], section: usize, address: u64) -> [Option<&(usize, u64, T)>; 2] {
    let next = rows.partition_point(|row| (row.0, row.1) <= (section, address));
    [rows[..next].last(), rows.get(next)].map(|row| row.filter(|row| row.0 == section))
}

/// Lists `data`, which is the file `name`. `target_for` gives the machine for an architecture.
pub fn list_object<'m>(
    out: &mut dyn Write,
    (name, data): (&str, &[u8]),
    machine: &'m Machine,
    target_for: impl Fn(Isa) -> TargetMachine<'m>,
    options: &ListingOptions,
) -> io::Result<()> {
    let file = File::parse(data).map_err(|_| io::Error::other("this is not an ELF file"))?;
    let xlen = match file.architecture() {
        Architecture::Riscv32 => 32,
        Architecture::Riscv64 => 64,
        _ => return Err(io::Error::other("this file is not for RISC-V")),
    };
    let symbols = Symbols::new(&file);
    let stated = file.section_by_name(".riscv.attributes").and_then(|section| arch_attribute(section.data().ok()?));
    let mut arches = IndexSet::from([""]);
    if options.arch.is_none() {
        arches.extend(symbols.mappings.iter().filter_map(|row| row.2));
    }
    let isa = |arch: &&str| match &options.arch {
        Some(given) => machine.parse_arch(given).map_err(|fault| format!("'{given}': {fault}")),
        None => known_part(machine, Some(*arch).filter(|arch| !arch.is_empty()).or(stated), xlen),
    };
    let targets = arches
        .iter()
        .map(|arch| isa(arch).map(&target_for))
        .collect::<Result<Vec<_>, _>>()
        .map_err(io::Error::other)?;
    let disassemblers = targets.iter().map(Disassembler::new).collect();
    let annotator = (options.shows_lines || options.shows_source).then(|| Annotator::new(&file));
    let mut listing = Listing {
        out,
        file: &file,
        annotator,
        machine,
        options,
        symbols,
        arches,
        disassemblers,
        upper_parts: [None; 32],
    };

    writeln!(listing.out, "\n{name}:     file format elf{xlen}-littleriscv\n")?;
    for section in file.sections() {
        let (name, bytes) = (section.name().unwrap_or_default(), section.data().unwrap_or_default());
        let is_wanted = match options.sections.is_empty() {
            true => {
                section.kind() == SectionKind::Text || (options.all_sections && section.kind() != SectionKind::Metadata)
            }
            false => options.sections.iter().any(|wanted| wanted == name),
        };
        let spans = if is_wanted { listing.chosen_spans(&section, bytes.len()) } else { Vec::new() };
        if !spans.is_empty() {
            writeln!(listing.out, "\nDisassembly of section {name}:")?;
        }
        for span in spans {
            listing.section(&section, &bytes[..span.end], span.start)?;
        }
    }
    Ok(())
}

/// An architecture less the extensions that are not described, whose instructions are then shown as numbers.
fn known_part(machine: &Machine, arch: Option<&str>, xlen: u32) -> Result<Isa, String> {
    let mut words = arch.unwrap_or_default().split('_');
    let base =
        machine.parse_arch(words.next().unwrap_or_default()).or_else(|_| machine.parse_arch(&format!("rv{xlen}gc")))?;
    Ok(words.fold(base, |isa, word| machine.modify_arch(&isa, &format!("+{word}")).unwrap_or(isa)))
}

struct Listing<'l, 'd> {
    out: &'l mut dyn Write,
    file: &'l File<'d>,
    machine: &'l Machine,
    options: &'l ListingOptions,
    symbols: Symbols<'d>,
    annotator: Option<Annotator>,
    arches: IndexSet<&'d str>,
    /// One for each of those architectures.
    disassemblers: Vec<Disassembler<'l>>,
    /// What the last `lui` or `auipc` left in each register, until something uses it.
    upper_parts: [Option<u64>; 32],
}

impl<'d> Listing<'_, 'd> {
    /// The offsets in a section that the options ask for. A function with no size lasts until the next name.
    fn chosen_spans(&self, section: &::object::Section<'d, '_>, size: usize) -> Vec<std::ops::Range<usize>> {
        let (options, index) = (self.options, section.index());
        let is_chosen = |symbol: &::object::Symbol<'_, '_>| {
            symbol.section_index() == Some(index) && options.functions.iter().any(|name| symbol.name() == Ok(name))
        };
        let extent = |symbol: ::object::Symbol<'_, '_>| {
            let mut later = self.symbols.names.iter().filter(|row| row.0 == index.0 && row.1 > symbol.address());
            let end = match symbol.size() {
                0 => later.find(|row| !row.2.starts_with(".L")).map_or(u64::MAX, |row| row.1),
                size => symbol.address().saturating_add(size),
            };
            (symbol.address(), end)
        };
        let extents = match options.functions.is_empty() {
            true => vec![(0, u64::MAX)],
            false => self.file.symbols().filter(is_chosen).map(extent).collect(),
        };
        let (least, most) = (options.start_address.unwrap_or(0), options.stop_address.unwrap_or(u64::MAX));
        let offset = |address: u64| address.saturating_sub(section.address()).min(size as u64) as usize;
        let spans = extents.into_iter().map(|(start, end)| offset(start.max(least))..offset(end.min(most)));
        spans.filter(|span| !span.is_empty()).collect()
    }

    /// Lists `bytes` from `offset` on.
    fn section(&mut self, section: &::object::Section<'d, '_>, bytes: &[u8], mut offset: usize) -> io::Result<()> {
        let (index, start) = (section.index().0, section.address());
        let mut relocations: Vec<_> =
            if self.options.shows_relocations { section.relocations().collect() } else { Vec::new() };
        relocations.retain(|row| row.0 >= start.wrapping_add(offset as u64));
        relocations.arrange_by_key(|row| row.0);
        let mut relocations = relocations.into_iter().peekable();
        let digits = format!("{:x}", start.wrapping_add(bytes.len() as u64)).len();
        let (width, full_width) = ((digits + 1).next_multiple_of(4).min(16), if self.file.is_64() { 16 } else { 8 });
        while offset < bytes.len() {
            let address = start.wrapping_add(offset as u64);
            let ([symbol, next_symbol], [mapping, next_mapping]) =
                (around(&self.symbols.names, index, address), around(&self.symbols.mappings, index, address));
            let heading = symbol.filter(|row| row.1 == address).map(|row| row.2);
            if let Some(name) = heading.or(if offset == 0 { section.name().ok() } else { None }) {
                writeln!(self.out, "\n{address:0full_width$x} <{name}>:")?;
            }
            if let Some(annotator) = &mut self.annotator {
                let function = heading.filter(|name| !name.starts_with(".L"));
                annotator.write(self.out, (index, address), function, self.options)?;
            }
            let boundary = [next_symbol.map(|row| row.1), next_mapping.map(|row| row.1)].into_iter().flatten().min();
            let room = boundary.map_or(usize::MAX, |boundary| (boundary - address) as usize).min(bytes.len() - offset);
            let is_code = section.kind() == SectionKind::Text || self.options.all_sections;
            let arch = mapping.map_or(is_code.then_some(""), |row| row.2);
            let (size, line) = self.line(&bytes[offset..offset + room], (index, address), arch);
            writeln!(self.out, "{address:width$x}:\t{line}")?;
            offset += size;
            while let Some((at, relocation)) = relocations.next_if(|row| row.0 < address.wrapping_add(size as u64)) {
                let text = self.relocation(&relocation);
                writeln!(self.out, "\t\t\t{at:x}: {text}")?;
            }
        }
        Ok(())
    }

    /// The instruction at the front of `bytes`, or the datum if there is no `arch`, and its size.
    fn line(&mut self, bytes: &[u8], place: (usize, u64), arch: Option<&str>) -> (usize, String) {
        let number = |size: usize| bytes[..size].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let length = (arch.is_some() && bytes.len() >= 2).then(|| usize::from(instruction_length(number(2) as u16)));
        let length = length.filter(|&length| length <= bytes.len());
        let size = length.unwrap_or(1 << bytes.len().min(4).ilog2());
        let (word, digits) = (number(size), 2 * size);
        let text = match (length, size) {
            (Some(_), _) => {
                let which = arch.and_then(|arch| self.arches.get_index_of(arch)).unwrap_or(0);
                self.instruction(which, word, place).unwrap_or_else(|| format!(".insn\t{size}, 0x{word:0digits$x}"))
            }
            (None, 1) => format!(".byte\t{word:#04x}"),
            (None, 2) => format!(".short\t{word:#06x}"),
            (None, _) => format!(".word\t{word:#010x}"),
        };
        let shown = format!("{word:0digits$x}");
        (
            size,
            if self.options.hides_bytes {
                text
            } else {
                format!("{shown:0$}\t{text}", if size == 2 { 20 } else { 18 })
            },
        )
    }

    fn instruction(&mut self, which: usize, word: u64, (section, address): (usize, u64)) -> Option<String> {
        let (opcode, operands) = self.disassemblers[which].disassemble(word, !self.options.hides_aliases)?;
        let mut text = Vec::new();
        print::instruction(&mut text, self.machine, opcode, &operands, |text, field, value| match field.kind {
            FieldKind::PcRelative => put!(text, self.describe(section, address.wrapping_add_signed(value)).as_str()),
            _ if field.is_hexadecimal => put!(text, format!("{value:#x}").as_str()),
            _ => put!(text, value),
        });
        let decoded = self.disassemblers[which].decoder.decode(word)?.expanded(self.machine);
        if let Some(target) = self.follow_address(decoded.opcode, &operands_of(self.machine, decoded), address) {
            put!(&mut text, " # ", self.describe(section, target).as_str());
        }
        Some(String::from_utf8_lossy(&text).into_owned())
    }

    /// Pairs an instruction that makes the upper part of an address with the one that adds the rest.
    fn follow_address(&mut self, opcode: OpcodeId, operands: &[Operand], address: u64) -> Option<u64> {
        let (machine, row) = (self.machine, &self.machine[opcode]);
        let part = |place: &OpcodeOperand| {
            machine[place.relocations].iter().find_map(|&id| machine[machine[id].operator?].part)
        };
        let (index, part) =
            machine[row.operands].iter().enumerate().find_map(|(index, place)| Some((index, part(place)?)))?;
        let Operand::Integer(value) = operands[index] else { return None };
        let register = |index: usize| match operands.get(index)? {
            Operand::Register(register) => Some(*register).filter(|register| register.is_integer()),
            _ => None,
        };
        if part == AddressPart::High {
            let base = if mentions_pc(machine, row.semantics) { address } else { 0 };
            self.upper_parts[register(0)?.index()] = Some(base.wrapping_add_signed(((value as i32) << 12).into()));
            return None;
        }
        // The base follows an offset, and precedes an addend.
        let is_addition = Some(opcode) == machine.opcode_with_role(Role::AddImmediate);
        let base = register(if is_addition { index - 1 } else { index + 1 })?;
        let known = self.upper_parts[base.index()].take().or(if base == Register::GLOBAL_POINTER {
            self.symbols.global_pointer
        } else {
            None
        });
        Some(known?.wrapping_add_signed(value))
    }

    /// `101b8 <f+0x60>`. In an object, whose sections all start at zero, an address is taken to be in `section`.
    fn describe(&self, section: usize, address: u64) -> String {
        let address = if self.file.is_64() { address } else { address & u64::from(u32::MAX) };
        let holds = |other: &::object::Section<'_, '_>| {
            other.address() != 0 && address.wrapping_sub(other.address()) < other.size()
        };
        let home = self
            .file
            .sections()
            .find(holds)
            .or_else(|| self.file.section_by_index(::object::SectionIndex(section)).ok());
        let named = home.and_then(|home| {
            let symbol = around(&self.symbols.names, home.index().0, address)[0].map(|row| (row.2, row.1));
            symbol.or(home.name().ok().map(|name| (name, home.address())))
        });
        named.map_or_else(
            || format!("{address:x}"),
            |(name, start)| format!("{address:x} <{name}{}>", offset_text(address.wrapping_sub(start) as i64)),
        )
    }

    fn relocation(&self, relocation: &::object::Relocation) -> String {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { return String::new() };
        let kind = self.machine.relocation_types.iter().find(|kind| kind.number == r_type);
        let symbol = match relocation.target() {
            RelocationTarget::Symbol(index) => self.file.symbol_by_index(index).ok(),
            _ => None,
        };
        let name = symbol.and_then(|symbol| match symbol.kind() {
            SymbolKind::Section => self.file.section_by_index(symbol.section_index()?).ok()?.name().ok(),
            _ => symbol.name().ok(),
        });
        let kind = kind.map_or_else(|| format!("type {r_type}"), |kind| self.machine[kind.name].to_owned());
        format!("{kind}\t{}{}", name.unwrap_or("*ABS*"), offset_text(relocation.addend()))
    }
}

fn offset_text(offset: i64) -> String {
    match offset {
        0 => String::new(),
        _ => format!("{}{:#x}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs()),
    }
}

fn mentions_pc(machine: &Machine, terms: Span<Term>) -> bool {
    machine[terms].iter().any(|term| term.kind == TermKind::Pc || mentions_pc(machine, term.operands))
}
