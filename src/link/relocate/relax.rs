//! Relaxation: shortening code by the rules of the description, and trimming the padding of `R_RISCV_ALIGN`.
//!
//! Each round gives every site the best rule that holds at the present addresses, and the script is then run again. A
//! rule that has stopped holding is ruled out for that site for good, so the rounds end; and after the last, every rule in
//! force holds at the final addresses. So no margins are needed.
//!
//! A high part may serve several low parts. It is deleted only if some low part could depend on it, and all those that could
//! have been changed.

use object::elf;
use rcc_base::Arrange;
use rcc_machine::{AddressPart, BitRun, ExpansionLine, FieldValue, Register, Relaxation, Span, Supply, TargetMachine};
use rustc_hash::FxHashMap;

use super::rules::{Rules, Shortening};
use super::{Site, read_word, write_word};
use crate::Result;
use crate::place::tables::{Automatic, GLOBAL_POINTER};
use crate::state::{Cut, FileId, Link, Place, Relocation, SectionId, SymbolId};

/// The relocations of a section that relaxation looks at, by their indices.
pub struct Sites(Vec<(SectionId, Vec<u32>)>);

impl Sites {
    /// Those that may be relaxed.
    pub(super) fn all<'a>(&'a self, link: &'a Link, rules: &'a Rules) -> impl Iterator<Item = Site<'a>> {
        let all = self.0.iter().flat_map(|(id, indices)| {
            indices.iter().map(|&index| (*id, &link.sections[*id].relocations[index as usize]))
        });
        all.filter(|(_, relocation)| relocation.open != 0)
            .map(|(id, relocation)| Site::new(link, rules, id, relocation))
    }
}

/// What a high part and its low parts have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bond {
    /// The low parts name the high part's place.
    Label(SectionId, u32),
    /// They name one symbol in one file, and have the same upper bits.
    Value(FileId, SymbolId, i64),
}

/// How far an immediate reaches on either side of gp.
const REACH: i64 = 0x800;
/// More registers than a rule's lines can name.
const REGISTER_LIMIT: usize = 32;

type Registers = [Option<Register>; REGISTER_LIMIT];

fn is_alignment(relocation: &Relocation) -> bool {
    relocation.kind == Relocation::MARKER && u32::from(relocation.number) == elf::R_RISCV_ALIGN
}

/// The padding of an `R_RISCV_ALIGN` is the most that its alignment can need.
fn alignment_of(relocation: &Relocation) -> u64 {
    (relocation.addend as u64 + 1).next_power_of_two()
}

/// The registers that the names in `lines` stand for, if the code is those instructions.
fn recognize(machine: &TargetMachine, lines: Span<ExpansionLine>, mut code: &[u8]) -> Option<Registers> {
    let mut registers = [None; REGISTER_LIMIT];
    for line in &machine[lines] {
        let opcode = &machine[line.opcode];
        let word = read_word(code.split_off(..usize::from(opcode.size))?);
        if word & opcode.mask != opcode.bits {
            return None;
        }
        for (operand, &supply) in machine[opcode.operands].iter().zip(&machine[line.operands]) {
            let found = || machine.decode_field(&machine[operand.field], BitRun::gather(&machine[operand.runs], word));
            let agrees = match supply {
                Supply::Operand(Relaxation::ANY) => true,
                Supply::Operand(index) => match found()? {
                    FieldValue::Register(register) => {
                        *registers.get_mut(usize::from(index))?.get_or_insert(register) == register
                    }
                    FieldValue::Integer(_) => false,
                },
                Supply::Register(register) => found()? == FieldValue::Register(register),
                Supply::Integer(integer) => found()? == FieldValue::Integer(integer),
                Supply::Relocated { .. } | Supply::RelocatedStart(_) => false,
            };
            agrees.then_some(())?;
        }
    }
    Some(registers)
}

/// Gives `emit` each instruction's size and bits, unless the target lacks one or it cannot take its register.
fn encode(
    machine: &TargetMachine,
    lines: Span<ExpansionLine>,
    registers: &Registers,
    mut emit: impl FnMut(usize, u64),
) -> Option<()> {
    for line in &machine[lines] {
        let opcode = machine.variants(line.opcode).map(|id| &machine[id]).find(|opcode| machine.holds(opcode.guard))?;
        let mut word = (opcode.size == machine[line.opcode].size).then_some(opcode.bits)?;
        for (operand, &supply) in machine[opcode.operands].iter().zip(&machine[line.operands]) {
            let field = &machine[operand.field];
            let store =
                |register| machine.field_takes(field, register).then(|| machine.store_register(field, register));
            let stored = match supply {
                Supply::Operand(Relaxation::ANY) => 0,
                Supply::Operand(index) => store((*registers.get(usize::from(index))?)?)?,
                Supply::Register(register) => store(register)?,
                Supply::Integer(integer) => field.store(integer, machine.target.isa.xlen)?,
                Supply::Relocated { .. } | Supply::RelocatedStart(_) => return None,
            };
            word |= BitRun::scatter(&machine[operand.runs], stored);
        }
        emit(opcode.size.into(), word);
    }
    Some(())
}

impl<'a> Site<'a> {
    /// The relaxation that is in force.
    pub(super) fn shortening(&self) -> Option<&'a Shortening> {
        self.relocation.relaxation.map(|index| &self.kind.shortenings[usize::from(index)])
    }

    pub(super) fn open_shortenings(&self) -> impl Iterator<Item = &'a Shortening> {
        let all = self.kind.shortenings.iter().enumerate();
        all.filter(|(index, _)| self.relocation.open & 1 << index != 0).map(|entry| entry.1)
    }

    fn replace(&self, shortening: &Shortening, emit: impl FnMut(usize, u64)) -> Option<()> {
        let section = &self.link.sections[self.section];
        let machine = self.rules.target_of(section.file);
        let registers = recognize(machine, shortening.rule.from, &section.data[self.relocation.offset as usize..])?;
        encode(machine, shortening.rule.to, &registers, emit)
    }

    pub(super) fn write_replacement(&self, shortening: &Shortening, mut bytes: &mut [u8]) {
        self.replace(shortening, |size, word| {
            bytes.split_off_mut(..size).into_iter().for_each(|bytes| write_word(bytes, word))
        });
    }

    /// Whether a relaxation could ever hold here, with `room` bytes to the next relocation.
    fn may_take(&self, shortening: &Shortening, room: u32) -> bool {
        let link = self.link;
        let has_pair = |kind: rcc_machine::Id<_>| {
            self.pair().is_some_and(|pair| usize::from(pair.relocation.kind) == kind.index())
        };
        let is_gp_usable = || {
            let name = self.relaxed(shortening).target().name;
            link.layout.global_pointer.is_some()
                && !link.options.avoids_global_pointer
                && !link.is_shared()
                && name != GLOBAL_POINTER
        };
        shortening.from_size.max(self.rules.reach(self.kind)) <= room
            && shortening.rule.pair.is_none_or(has_pair)
            && (!shortening.uses_global_pointer || is_gp_usable())
            && !self.relaxed(shortening).is_lost()
            && self.replace(shortening, |_, _| ()).is_some()
    }

    fn bond(&self) -> Option<Bond> {
        if self.kind.is_paired {
            return self.pair().map(|pair| Bond::Label(pair.section, pair.relocation.offset));
        } else if self.kind.is_pc_relative {
            return Some(Bond::Label(self.section, self.relocation.offset));
        }
        Some(Bond::Value(
            self.link.sections[self.section].file,
            self.symbol,
            self.part(Some(AddressPart::High), self.value()),
        ))
    }

    /// The best relaxation that holds now, and those that stay open. `freed` says whether each bond's low parts have
    /// all been changed.
    fn choose(&self, freed: &FxHashMap<Bond, bool>) -> (Option<u8>, u16) {
        let mut open = self.relocation.open;
        for (index, shortening) in (0..).zip(&self.kind.shortenings) {
            if open & 1 << index == 0 {
                continue;
            }
            let relaxed = self.relaxed(shortening);
            let fits = match shortening.rule.becomes {
                Some(_) => relaxed.stored(relaxed.value()).is_some(),
                None => self.bond().is_some_and(|bond| freed.get(&bond) == Some(&true)),
            };
            if fits && relaxed.evaluate(shortening.rule.condition) != 0 {
                return (Some(index), open);
            } else if self.relocation.relaxation == Some(index) {
                open &= !(1 << index);
            }
        }
        (None, open)
    }
}

impl Link {
    /// Finds the relaxations that each site could take.
    pub fn prepare_relaxation(&mut self, rules: &Rules) -> Result<Sites> {
        let mut sites = Vec::new();
        for id in self.sections.keys() {
            let section = &self.sections[id];
            if !section.is_live() || section.relocations.is_empty() || section.is_debug() || self.is_frame_table(id) {
                continue;
            }
            let (mut found, mut free_from) = (Vec::new(), 0);
            let takes_room = |relocation: &Relocation| {
                relocation.kind != Relocation::MARKER || (is_alignment(relocation) && relocation.addend != 0)
            };
            for (index, relocation) in section.relocations.iter().enumerate().filter(|entry| takes_room(entry.1)) {
                let next = section.relocations[index + 1..].iter().find(|next| takes_room(next));
                let end = next.map_or(section.data.len() as u32, |next| next.offset);
                let room = if relocation.offset < free_from { 0 } else { end - relocation.offset };
                if is_alignment(relocation) {
                    if relocation.addend as u64 > room.into() {
                        return Err(format!(
                            "{}: this R_RISCV_ALIGN is damaged",
                            self.place_text(id, relocation.offset)
                        )
                        .into());
                    }
                    found.push((index as u32, 0));
                    continue;
                }
                let (site, mut open) = (Site::new(self, rules, id, relocation), 0);
                free_from = relocation.offset + rules.reach(site.kind);
                if relocation.may_relax && !self.options.never_relaxes {
                    open = site
                        .kind
                        .shortenings
                        .iter()
                        .rev()
                        .fold(0, |open, it| open << 1 | u16::from(site.may_take(it, room)));
                }
                if open != 0 || (site.kind.is_low() && !self.options.never_relaxes) {
                    found.push((index as u32, open));
                }
            }
            found.iter().for_each(|&(index, open)| self.sections[id].relocations[index as usize].open = open);
            if !found.is_empty() {
                sites.push((id, found.into_iter().map(|entry| entry.0).collect()));
            }
        }
        Ok(Sites(sites))
    }

    /// One round. Returns whether any size has changed.
    pub fn relax(&mut self, rules: &Rules, sites: &Sites) -> bool {
        let mut freed = FxHashMap::default();
        for wants_low in [true, false] {
            for (id, indices) in &sites.0 {
                for &index in indices {
                    let relocation = &self.sections[*id].relocations[index as usize];
                    if rules.kind_of(relocation).is_none_or(|kind| kind.is_low() != wants_low) {
                        continue;
                    }
                    let site = Site::new(self, rules, *id, relocation);
                    let choice = site.choose(&freed);
                    if let Some(bond) = if wants_low { site.bond() } else { None } {
                        *freed.entry(bond).or_insert(true) &= choice.0.is_some();
                    }
                    let relocation = &mut self.sections[*id].relocations[index as usize];
                    (relocation.relaxation, relocation.open) = choice;
                }
            }
        }
        let mut has_changed = false;
        for (id, indices) in &sites.0 {
            let (section, mut cuts) = (&mut self.sections[*id], Vec::new());
            for relocation in indices.iter().map(|&index| &section.relocations[index as usize]) {
                let (from, to) = match relocation.relaxation {
                    Some(index) => {
                        let shortening = &rules.kind(relocation.kind).shortenings[usize::from(index)];
                        (shortening.from_size, shortening.to_size)
                    }
                    None if is_alignment(relocation) => {
                        let address = section.address.wrapping_add((relocation.offset - Cut::total(&cuts)).into());
                        (
                            relocation.addend as u32,
                            (address.wrapping_neg() % alignment_of(relocation)).min(relocation.addend as u64) as u32,
                        )
                    }
                    None => continue,
                };
                Cut::push(&mut cuts, relocation.offset + to, from - to);
            }
            has_changed |= cuts != section.cuts;
            (section.size, section.cuts) = (section.original_size - u64::from(Cut::total(&cuts)), cuts);
        }
        has_changed
    }

    /// Fills what is left of the padding of an `R_RISCV_ALIGN`, or says why it falls short.
    pub(super) fn write_padding(
        &self,
        rules: &Rules,
        id: SectionId,
        relocation: &Relocation,
        bytes: &mut [u8],
    ) -> Option<String> {
        let section = &self.sections[id];
        let length = u64::from(u32::try_from(relocation.addend).ok()?);
        let [start, end] = [0, length].map(|extra| section.moved(u64::from(relocation.offset) + extra));
        if !section.address.wrapping_add(end).is_multiple_of(alignment_of(relocation)) {
            let place = self.place_text(id, relocation.offset);
            return Some(format!(
                "{place}: there is too little padding to align this to {} bytes",
                alignment_of(relocation)
            ));
        } else if end - start < length {
            let mut rest = bytes.get_mut(..(end - start) as usize)?;
            for filler in &rules.fillers {
                while let Some(bytes) = rest.split_off_mut(..filler.len()) {
                    bytes.copy_from_slice(filler);
                }
            }
        }
        None
    }

    /// If the script leaves gp open, puts it where it reaches the most references. Returns whether it did.
    pub fn choose_global_pointer(&mut self, rules: &Rules, sites: &Sites) -> bool {
        let Some(index) = self.tables.automatic.iter().position(|entry| matches!(entry.1, Automatic::Beside(_))) else {
            return false;
        };
        let mut targets = Vec::new();
        for site in sites.all(self, rules) {
            let mut relaxed =
                site.open_shortenings().filter(|it| it.uses_global_pointer).map(|it| (site.relaxed(it), it));
            if let Some((site, _)) = relaxed.find(|(site, it)| site.evaluate(it.rule.condition) != 0)
                && matches!(site.target().place, Place::Section(_) | Place::Output(_))
            {
                targets.push((site.address(), site.symbol));
            }
        }
        targets.arrange();
        let reached =
            |first: usize| targets[first..].partition_point(|other| other.0 - targets[first].0 < 2 * REACH as u64);
        let best = (0..targets.len()).rev().max_by_key(|&first| reached(first)).map(|first| targets[first]);
        let anchor = best.map(|(address, symbol)| (symbol, address.wrapping_sub(self.address(symbol)) as i64 + REACH));
        self.tables.automatic[index].1 = Automatic::Beside(anchor);
        true
    }
}
