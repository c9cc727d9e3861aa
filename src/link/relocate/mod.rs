//! Relocations. What each type does is in the description; this gives its formulas their variables, and stores the result.

mod faults;
mod jumps;
mod relax;
mod rules;

use object::elf;
use rcc_machine::{AddressPart, BitRun, Expression, Id, LinkVariable, RelocationData, RelocationRange};

pub use self::jumps::JumpTable;
pub use self::relax::Sites;
pub use self::rules::Rules;
use self::rules::{Kind, Shortening};
use crate::state::{ERROR_LIMIT, Fate, Link, Place, Relocation, SectionId, Symbol, SymbolId};

/// A relocation as a formula sees it.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    link: &'a Link,
    rules: &'a Rules,
    section: SectionId,
    relocation: &'a Relocation,
    kind: &'a Kind,
    /// These are the relocation's own, unless a relaxation has given it those of its pair.
    symbol: SymbolId,
    addend: i64,
    contents: i64,
}

/// What a relocation has come to, for those who read the linked code.
#[derive(Clone, Copy)]
pub struct Reference {
    pub place: u64,
    pub symbol: SymbolId,
    pub addend: i64,
    pub target: u64,
    pub is_data: bool,
    /// It is a branch, a jump or a call.
    pub is_transfer: bool,
    /// Its instruction completes the address, or with `is_slot` that of the slot in the GOT that holds it.
    pub completes: bool,
    pub is_slot: bool,
}

fn read_word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

fn write_word(bytes: &mut [u8], word: u64) {
    let length = bytes.len();
    bytes.copy_from_slice(&word.to_le_bytes()[..length]);
}

impl<'a> Site<'a> {
    fn new(link: &'a Link, rules: &'a Rules, section: SectionId, relocation: &'a Relocation) -> Site<'a> {
        let kind = rules.kind(relocation.kind);
        Site {
            link,
            rules,
            section,
            relocation,
            kind,
            symbol: relocation.symbol,
            addend: relocation.addend,
            contents: 0,
        }
    }

    fn target(&self) -> &'a Symbol {
        &self.link.symbols[self.symbol]
    }

    /// On RV32 the arithmetic of addresses wraps, but for data that is wider than they are.
    fn wrapped(&self, value: i64) -> i64 {
        if self.link.is_64_bit() || self.kind.width > 32 { value } else { value as i32 as i64 }
    }

    fn address(&self) -> u64 {
        let (link, symbol) = (self.link, self.target());
        match symbol.place {
            // Debugging information may name a section of a duplicate group, and means the one that is linked.
            Place::Section(section) if let Fate::Duplicate(Some(twin)) = link.sections[section].fate => {
                link.target(&Symbol { place: Place::Section(twin), ..*symbol }, self.addend)
            }
            _ => link.target(symbol, self.addend),
        }
    }

    fn variable(&self, variable: LinkVariable) -> i64 {
        let (link, symbol) = (self.link, self.target());
        self.wrapped(match variable {
            LinkVariable::Symbol => (self.address() as i64).wrapping_sub(self.addend),
            LinkVariable::Addend => self.addend,
            LinkVariable::Place => link.locate(self.section, self.relocation.offset.into()).1 as i64,
            LinkVariable::Contents => self.contents,
            LinkVariable::GlobalPointer => link.layout.global_pointer.unwrap_or(0) as i64,
            // An absent variable is at offset zero.
            LinkVariable::ThreadBlock if symbol.place == Place::Undefined => 0,
            LinkVariable::ThreadBlock => link.layout.thread_block as i64,
            LinkVariable::AddressSlot | LinkVariable::OffsetSlot | LinkVariable::ModuleSlots => {
                link.slot_address(self.symbol, variable) as i64
            }
            LinkVariable::Pair => self.pair().map_or(0, |pair| pair.resolved().value()),
            LinkVariable::JumpIndex => self.table_index(false),
            LinkVariable::CallIndex => self.table_index(true),
            LinkVariable::IsAbsent => (symbol.place == Place::Undefined).into(),
            LinkVariable::IsCode => match symbol.place {
                Place::Section(section) => link.sections[section].has(elf::SHF_EXECINSTR).into(),
                Place::Output(output) => link.outputs[output].has(elf::SHF_EXECINSTR).into(),
                _ => 0,
            },
        })
    }

    fn evaluate(&self, formula: Id<Expression>) -> i64 {
        let machine = self.rules.target_of(self.link.sections[self.section].file);
        machine.evaluate_formula(formula, |variable| self.variable(variable))
    }

    fn value(&self) -> i64 {
        let add = |sum: i64, &(variable, sign): &(LinkVariable, i64)| {
            sum.wrapping_add(self.variable(variable).wrapping_mul(sign))
        };
        self.wrapped(match &self.kind.sum {
            Some(terms) => terms.iter().fold(0, add),
            None => self.evaluate(self.kind.action.value),
        })
    }

    /// The relocation that this one's symbol labels.
    fn pair(&self) -> Option<Site<'a>> {
        let label = &self.link.symbols[self.relocation.symbol];
        let Place::Section(section) = label.place else { return None };
        let relocations = &self.link.sections[section].relocations;
        let from = &relocations[relocations.partition_point(|other| u64::from(other.offset) < label.value)..];
        let is_high = |other: &&Relocation| {
            other.kind != Relocation::MARKER
                && self.rules.kind(other.kind).is_high()
                && !self.rules.kind(other.kind).is_paired
        };
        let high = from.iter().take_while(|other| u64::from(other.offset) == label.value).find(is_high)?;
        Some(Site::new(self.link, self.rules, section, high))
    }

    /// With the type that takes its own one's place, if one does.
    fn resolved(self) -> Site<'a> {
        match self.kind.action.instead {
            Some((other, condition)) if self.evaluate(condition) != 0 => {
                Site { kind: self.rules.kind(other.index() as u16), ..self }
            }
            _ => self,
        }
    }

    /// As it is under a relaxation. One that deletes the instruction leaves the type alone.
    fn relaxed(self, shortening: &Shortening) -> Site<'a> {
        let kind = shortening.rule.becomes.map_or(self.kind, |other| self.rules.kind(other.index() as u16));
        let pair = if shortening.rule.pair.is_some() { self.pair() } else { None };
        let (symbol, addend) =
            pair.map_or((self.symbol, self.addend), |pair| (pair.symbol, pair.addend.wrapping_add(self.addend)));
        Site { kind, symbol, addend, ..self }
    }

    fn part(&self, part: Option<AddressPart>, value: i64) -> i64 {
        match part {
            Some(AddressPart::High) => self.wrapped(value.wrapping_add(0x800)) >> 12,
            Some(AddressPart::Low) => AddressPart::Low.of(value),
            None => value,
        }
    }

    /// What is stored for a value, if there is room for it.
    fn stored(&self, value: i64) -> Option<i64> {
        let (kind, stored) = (self.kind, self.part(self.kind.action.part, value));
        let above = |bits: u8| stored.unbounded_shr(bits.into());
        let is_signed = kind.width == 0 || matches!(above(kind.width - 1), 0 | -1);
        let is_unsigned = above(kind.width) == 0 || kind.width >= 64 || (kind.width == 32 && !self.link.is_64_bit());
        let fits = match kind.action.range {
            RelocationRange::Signed => is_signed,
            RelocationRange::Unsigned => is_unsigned,
            RelocationRange::Either => is_signed || is_unsigned,
            RelocationRange::Wraps => true,
        };
        (fits && stored.trailing_zeros() >= kind.lowest.into()).then_some(stored)
    }

    /// Stores a value at the start of `bytes`.
    fn patch(&self, bytes: &mut [u8], value: i64) -> Option<()> {
        let (kind, stored) = (self.kind, self.stored(value)?);
        let (own, rest) = bytes.split_at_mut_checked(kind.size.into())?;
        let bits = if kind.runs.is_empty() { stored as u64 & kind.mask } else { BitRun::scatter(kind.runs, stored) };
        write_word(own, read_word(own) & !(kind.mask | kind.action.mask) | bits | kind.action.bits);
        kind.action
            .followed_by
            .map_or(Some(()), |next| Site { kind: self.rules.kind(next.index() as u16), ..*self }.patch(rest, value))
    }

    /// Whether the symbol is in a section that is left out, with nothing to stand for it.
    fn is_lost(&self) -> bool {
        let (link, is_loaded) = (self.link, self.link.sections[self.section].has(elf::SHF_ALLOC));
        link.lost_section(self.target()).is_some_and(|lost| {
            is_loaded
                || !matches!(link.sections[lost].fate, Fate::Duplicate(Some(twin)) if link.sections[twin].is_live())
        })
    }
}

/// Keeps the number's length, and gives nothing if that is too short.
fn patch_uleb128(bytes: &mut [u8], mut value: u64) -> Option<()> {
    let length = bytes.iter().position(|byte| byte & 0x80 == 0)? + 1;
    for byte in &mut bytes[..length] {
        *byte = *byte & 0x80 | value as u8 & 0x7f;
        value >>= 7;
    }
    (value == 0).then_some(())
}

impl Link {
    /// Applies the relocations of a section to its bytes in the output, and returns the faults.
    pub fn relocate(&self, rules: &Rules, id: SectionId, bytes: &mut [u8]) -> Vec<String> {
        let (section, mut faults) = (&self.sections[id], Vec::new());
        // The first of two relocations of a LEB128 number may give more than the number can hold.
        let mut carried = None;
        for (index, relocation) in section.relocations.iter().enumerate() {
            let offset = section.moved(relocation.offset.into()) as usize;
            let here = bytes.get_mut(offset..).unwrap_or_default();
            if faults.len() > ERROR_LIMIT {
                break;
            }
            if relocation.kind == Relocation::MARKER {
                if u32::from(relocation.number) == elf::R_RISCV_ALIGN {
                    faults.extend(self.write_padding(rules, id, relocation, here));
                }
                continue;
            }
            let mut site = Site::new(self, rules, id, relocation);
            if let Some(shortening) = site.shortening() {
                site.write_replacement(shortening, here);
                if shortening.rule.becomes.is_none() {
                    continue;
                }
                site = site.relaxed(shortening);
            }
            site = site.resolved();
            let is_lost = site.is_lost();
            if let Some(fault) = site.misuse(is_lost) {
                faults.push(fault);
                continue;
            }
            let kind = site.kind;
            site.contents = match kind.action.data {
                RelocationData::Bits(_) => {
                    (read_word(here.get(..kind.size.into()).unwrap_or_default()) & kind.mask) as i64
                }
                RelocationData::Uleb128 => carried.take().unwrap_or(0),
                RelocationData::None => 0,
            };
            // Two zeros would end a list of ranges early.
            let value =
                if is_lost { i64::from(matches!(section.name, ".debug_ranges" | ".debug_loc")) } else { site.value() };
            let has_second = || section.relocations.get(index + 1).is_some_and(|next| next.offset == relocation.offset);
            let outcome = match kind.action.data {
                RelocationData::Uleb128 if has_second() => {
                    carried = Some(value);
                    continue;
                }
                RelocationData::Uleb128 => patch_uleb128(here, value as u64),
                _ => site.patch(here, value),
            };
            if outcome.is_none() && !site.is_undefined() {
                faults.push(site.overflow(value));
            }
        }
        faults
    }

    pub fn references<'a>(&'a self, rules: &'a Rules, id: SectionId) -> impl Iterator<Item = Reference> {
        self.sections[id].relocations.iter().filter(|relocation| relocation.kind != Relocation::MARKER).filter_map(
            move |relocation| {
                let written = Site::new(self, rules, id, relocation);
                let site = match written.shortening() {
                    Some(shortening) => shortening.rule.becomes.map(|_| written.relaxed(shortening))?,
                    None => written,
                };
                let named = if site.kind.is_paired { site.pair()? } else { site };
                let (kind, is_data) = (written.kind, written.kind.action.data != RelocationData::None);
                let is_transfer = !is_data
                    && kind.is_pc_relative
                    && (kind.action.part.is_none() || kind.action.followed_by.is_some());
                Some(Reference {
                    place: self.locate(id, relocation.offset.into()).1,
                    symbol: named.symbol,
                    addend: named.addend,
                    target: named.address(),
                    is_data,
                    is_transfer,
                    completes: !is_data && !is_transfer && !kind.is_high(),
                    is_slot: site.kind.is_paired && named.kind.slot == Some(LinkVariable::AddressSlot),
                })
            },
        )
    }

    /// The type, symbol and addend that a relocation has for `--emit-relocs`, unless its instruction is gone.
    pub fn emitted(&self, rules: &Rules, id: SectionId, relocation: &Relocation) -> Option<(u32, SymbolId, i64)> {
        if relocation.kind == Relocation::MARKER {
            // The padding is now exact, and what was relaxed cannot be relaxed again.
            return None;
        }
        let site = Site::new(self, rules, id, relocation);
        let site = match site.shortening() {
            Some(shortening) => shortening.rule.becomes.map(|_| site.relaxed(shortening))?,
            None => site.resolved(),
        };
        Some((site.kind.number, site.symbol, site.addend))
    }
}
