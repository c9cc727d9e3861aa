//! The linked program, as the search for its deepest path needs it: its code, its functions, and the addresses in it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use object::elf;
use rcc_base::Arrange;
use rcc_machine::{Decoded, Decoder, Isa, Target, TargetMachine, instruction_length};

use crate::output::Contents;
use crate::relocate::{Reference, Rules};
use crate::state::{Link, Place, Symbol, SymbolId};

/// What is decoded where no object states its architecture, and what old objects leave unsaid.
const USUAL_EXTENSIONS: &str = "rv64i_m_a_f_d_c";
const IMPLIED_EXTENSIONS: &str = "rv64zicsr_zifencei";

pub struct Program<'p> {
    pub link: &'p Link,
    pub machine: &'p TargetMachine<'p>,
    decoder: Decoder<'p>,
    code: Vec<(u64, &'p [u8])>,
    section_starts: BTreeSet<u64>,
    /// The best name for each address in code that has one, and the size of the function that starts there.
    names: BTreeMap<u64, (&'static str, u64)>,
    /// By their places.
    pub references: BTreeMap<u64, Reference>,
    /// The addresses in code that are taken, and those in data.
    taken: BTreeSet<u64>,
    taken_data: BTreeSet<u64>,
    /// Those of the first that something other than a table of constructors has.
    escaping: BTreeSet<u64>,
}

fn is_array(name: &str) -> bool {
    [".init_array", ".fini_array", ".preinit_array"].iter().any(|prefix| name.starts_with(prefix))
}

impl<'p> Program<'p> {
    /// One that has the instructions of all the objects.
    pub fn target(link: &Link, rules: &Rules) -> TargetMachine<'static> {
        let mut isa = Isa { xlen: link.word_bytes() as u32 * 8, extensions: Vec::new() };
        let mut stated: Vec<_> = link.files.values().filter_map(|file| file.architecture).collect();
        stated.arrange();
        stated.dedup();
        let extra = if stated.is_empty() { USUAL_EXTENSIONS } else { IMPLIED_EXTENSIONS };
        stated
            .into_iter()
            .chain([IMPLIED_EXTENSIONS, extra])
            .filter_map(Isa::from_attribute)
            .for_each(|other| isa.include(&other));
        // With the base that has all the registers.
        isa.extensions.retain(|extension| extension.name != "e");
        TargetMachine::new(rules.machine, Target::bare(isa))
    }

    pub fn new(link: &'p Link, rules: &Rules, machine: &'p TargetMachine<'p>, contents: &'p Contents) -> Program<'p> {
        let is_code = |symbol: &Symbol| match symbol.place {
            Place::Section(id) => link.sections[id].is_live() && link.sections[id].has(elf::SHF_EXECINSTR),
            _ => false,
        };
        let mut named: Vec<_> =
            link.symbols.values().filter(|symbol| is_code(symbol) && symbol.kind != elf::STT_SECTION).collect();
        named.retain(|symbol| {
            !symbol.name.is_empty() && !symbol.name.starts_with(".L") && !symbol.name.starts_with('$')
        });
        named.arrange_by_key(|symbol| {
            (
                symbol.kind == elf::STT_FUNC,
                symbol.size > 0,
                symbol.binding == elf::STB_GLOBAL,
                std::cmp::Reverse(symbol.name.len()),
            )
        });
        let size = |symbol: &Symbol| match symbol.place {
            Place::Section(id) if symbol.kind == elf::STT_FUNC => {
                link.locate(id, symbol.value.saturating_add(symbol.size)).1.wrapping_sub(link.target(symbol, 0))
            }
            _ => 0,
        };
        let holds_code = |output: &crate::state::Output| output.is_loaded() && output.has(elf::SHF_EXECINSTR);
        let mut program = Program {
            link,
            machine,
            decoder: Decoder::new(machine),
            code: link
                .outputs
                .iter()
                .filter(|entry| holds_code(entry.1))
                .map(|(id, output)| (output.address, &contents[id][..]))
                .collect(),
            names: named.into_iter().map(|symbol| (link.target(symbol, 0), (symbol.name, size(symbol)))).collect(),
            section_starts: link
                .sections
                .values()
                .filter(|it| it.is_live() && it.has(elf::SHF_ALLOC))
                .map(|it| it.address)
                .collect(),
            references: BTreeMap::new(),
            taken: BTreeSet::new(),
            taken_data: BTreeSet::new(),
            escaping: BTreeSet::new(),
        };
        for (id, section) in
            link.sections.iter().filter(|(id, it)| it.is_live() && it.has(elf::SHF_ALLOC) && !link.is_frame_table(*id))
        {
            for reference in link.references(rules, id) {
                // Of the two relocations of a difference, the first has the address that it leads to.
                program.references.entry(reference.place).or_insert(reference);
                let symbol = &link.symbols[reference.symbol];
                // A script's alias has the type of the function that it names.
                if reference.is_transfer {
                    continue;
                } else if !is_code(symbol) && symbol.kind != elf::STT_FUNC {
                    program.taken_data.insert(reference.target);
                    continue;
                }
                program.taken.insert(reference.target);
                program.escaping.extend((!is_array(section.name)).then_some(reference.target));
            }
        }
        program
    }

    /// The instruction and its length. Overlays share their addresses, so nothing is known of what is there.
    pub fn instruction(&self, address: u64) -> Option<(Option<Decoded>, u64)> {
        let mut holders = self
            .code
            .iter()
            .filter_map(|&(start, bytes)| bytes.get(usize::try_from(address.checked_sub(start)?).ok()?..));
        let bytes = holders.find(|bytes| !bytes.is_empty())?;
        if holders.any(|bytes| !bytes.is_empty()) {
            return None;
        }
        let word = bytes.iter().take(size_of::<u64>()).rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        // Zeros are sure to trap, in code and in the padding after it.
        let length = if word as u16 == 0 { 0 } else { instruction_length(word as u16) };
        Some((self.decoder.decode(word).map(|decoded| decoded.expanded(self.machine)), length.into()))
    }

    /// The extent of the function that has this address, if its symbol states one.
    pub fn function_around(&self, address: u64) -> Option<Range<u64>> {
        const NEARBY: usize = 64;
        let mut extents = self
            .names
            .range(..=address)
            .rev()
            .take(NEARBY)
            .map(|(&start, &(_, size))| start..start.saturating_add(size));
        extents.find(|extent| !extent.is_empty()).filter(|extent| extent.contains(&address))
    }

    pub fn is_one_section(&self, first: u64, second: u64) -> bool {
        self.section_starts.range(first + 1..=second).next().is_none() && self.instruction(second).is_some()
    }

    /// Whether the call that ends at this instruction is of a weak function that is not defined.
    pub fn calls_absent(&self, address: u64) -> bool {
        let latest = self.references.range(..=address).next_back().map(|entry| entry.1);
        latest.is_some_and(|reference| self.link.symbols[reference.symbol].place == Place::Undefined)
    }

    pub fn is_start(&self, address: u64) -> bool {
        self.function_around(address).map_or(self.names.contains_key(&address), |extent| extent.start == address)
    }

    fn is_label(&self, address: u64) -> bool {
        self.function_around(address).is_some_and(|extent| extent.start != address)
    }

    /// Every address that might be that of a handler.
    pub fn starts(&self) -> impl Iterator<Item = u64> {
        let functions = self.names.iter().filter(|entry| entry.1.1 > 0).map(|entry| *entry.0);
        let untyped = self.taken.iter().copied().filter(|&address| self.function_around(address).is_none());
        // Those of a table of jumps are not taken, and may have no type.
        let jumps = self.references.values().filter(|it| it.is_transfer && self.function_around(it.place).is_none());
        let jumped_to = jumps.filter(|it| !self.link.symbols[it.symbol].is_local()).map(|it| it.target);
        functions.chain(untyped).chain(jumped_to).collect::<BTreeSet<_>>().into_iter()
    }

    /// In how many places the address of a function is taken.
    pub fn takers(&self, function: u64) -> usize {
        self.references.values().filter(|it| it.target == function && (it.completes || it.is_data)).count()
    }

    pub fn pointed_to(&self) -> impl Iterator<Item = u64> {
        self.escaping.iter().copied().filter(|&address| !self.is_label(address))
    }

    /// The labels whose addresses are taken in the function around an address.
    pub fn labels_around(&self, address: u64) -> Vec<u64> {
        self.function_around(address)
            .map_or_else(Vec::new, |extent| self.taken.range(extent.start + 1..extent.end).copied().collect())
    }

    pub fn name(&self, address: u64) -> String {
        match self.names.range(..=address).next_back() {
            Some((&start, (name, _))) if start == address => (*name).to_owned(),
            Some((&start, (name, _))) if self.instruction(address).is_some() => {
                format!("{name}+{:#x}", address - start)
            }
            _ => format!("{address:#x}"),
        }
    }

    pub fn name_around(&self, address: u64) -> String {
        let is_code = self.instruction(address).is_some();
        let named = if is_code { self.names.range(..=address).next_back().map(|entry| *entry.0) } else { None };
        self.name(self.function_around(address).map(|extent| extent.start).or(named).unwrap_or(address))
    }

    /// Every address of code that a table may give, if nothing can change the table.
    pub fn table(&self, id: SymbolId) -> Option<Vec<u64>> {
        let (link, symbol) = (self.link, &self.link.symbols[id]);
        let start = link.address(id);
        let targets = |extent: Range<u64>| {
            let inside = self.references.range(extent.start..extent.end.max(extent.start)).map(|entry| entry.1);
            inside.filter(|it| !it.is_transfer && it.is_data).map(|it| it.target).collect::<Vec<_>>()
        };
        if let Some(stem) = symbol.name.strip_suffix("_array_start").or(symbol.name.strip_suffix("_array_end")) {
            let [start, end] =
                ["start", "end"].map(|side| link.lookup(&format!("{stem}_array_{side}")).map(|id| link.address(id)));
            return Some(targets(start?..end?));
        }
        let Place::Section(section) = symbol.place else { return None };
        let section = &link.sections[section];
        if section.has(elf::SHF_WRITE) && !section.name.starts_with(".data.rel.ro") {
            return None;
        }
        let end = section.address + section.size;
        let extent = match self.references.get(&start) {
            _ if symbol.size > 0 => start..start.saturating_add(symbol.size),
            // The table of a switch ends where something else that code names begins.
            Some(first)
                if self.is_label(first.target)
                    && symbol.kind != elf::STT_SECTION
                    && !symbol.name.contains("ANCHOR") =>
            {
                start..self.taken_data.range(start + 1..).next().map_or(end, |&next| next.min(end))
            }
            _ => section.address..end,
        };
        let is_inside = |target: u64| {
            link.outputs.values().any(|it| it.has(elf::SHF_ALLOC) && target.wrapping_sub(it.address) <= it.size)
        };
        let code: Vec<_> =
            targets(extent).into_iter().filter(|&target| self.taken.contains(&target) || !is_inside(target)).collect();
        (!code.is_empty()).then_some(code)
    }
}
