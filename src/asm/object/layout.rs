//! Gives every fragment a size, and so every place an address.
//!
//! Each pass walks a section and sizes its fragments, using this pass's addresses for what is behind and the last
//! pass's for what is ahead, until nothing changes. A branch at the very edge of its reach has two stable sizes. The
//! first pass makes the same guess about it as GNU as does, so that the two assemblers write the same code.

use ::object::elf;
use rcc_base::{Diagnostics, Location};
use rcc_machine::{BitRun, FieldKind, Flow, Machine, OpcodeId, OpcodeOperand};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{FragmentKind, Knowledge, Object, Pattern, Place, SIZE_LIMIT, SectionData, Value, leb128_size};
use crate::Binding;
use crate::encoder::Encoded;

/// After this many passes a branch may no longer shrink, which ends any oscillation.
const FREE_PASSES: u32 = 40;
const PASS_LIMIT: u32 = 200;

/// No fragment may be larger, so that no sum of them overflows.
const FRAGMENT_LIMIT: i64 = 1 << 40;

/// The branch that is taken when another is not, for those that have been asked about.
pub(super) type Opposites = FxHashMap<OpcodeId, Option<OpcodeId>>;

/// A branch or jump that has more than one size.
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    pub(super) long: Encoded,
    pub(super) short: Option<Encoded>,
    pub(super) target: Value,
    /// The size of each form, and how far back it reaches. The short one is first, and reaches nowhere if it is absent.
    reaches: [(u8, u32); 2],
    /// The linker can correct its distance.
    is_relocatable: bool,
    /// The target and an addend, once it is known to be in the same section and to stay there.
    pub(super) local: Option<(Place, i64)>,
}

impl Branch {
    pub fn new(machine: &Machine, long: Encoded, short: Option<Encoded>, target: Value) -> Branch {
        let reach = |form: Encoded| {
            let field = &machine[target_operand(machine, form.opcode)?.field];
            Some((machine[form.opcode].size, u32::try_from(field.maximum).unwrap_or(u32::MAX).saturating_add(1)))
        };
        Branch {
            long,
            short,
            target,
            reaches: [short, Some(long)].map(|form| form.and_then(reach).unwrap_or_default()),
            is_relocatable: target_operand(machine, long.opcode)
                .is_some_and(|operand| machine[operand.relocations].iter().any(|&kind| !machine[kind].is_avoided)),
            local: None,
        }
    }
}

#[inline]
pub(super) fn target_operand(machine: &Machine, opcode: OpcodeId) -> Option<&OpcodeOperand> {
    machine[machine[opcode].operands].iter().find(|operand| machine[operand.field].kind == FieldKind::PcRelative)
}

impl Encoded {
    #[inline]
    pub(crate) fn size(self, machine: &Machine) -> u64 {
        machine[self.opcode].size.into()
    }

    pub(crate) fn aimed(self, machine: &Machine, distance: i64) -> Encoded {
        let bits =
            target_operand(machine, self.opcode).map_or(0, |operand| BitRun::scatter(&machine[operand.runs], distance));
        Encoded { word: self.word | bits, ..self }
    }

    /// Another opcode with the same operands in the same places.
    pub(crate) fn changed_to(self, machine: &Machine, opcode: OpcodeId) -> Encoded {
        Encoded { opcode, word: self.word ^ machine[self.opcode].bits ^ machine[opcode].bits }
    }
}

impl Object<'_> {
    /// The offset of a place within its section.
    #[inline]
    pub(super) fn address(&self, place: Place) -> u64 {
        let part = &self.parts[place.part as usize];
        let grown = place.fragments.checked_sub(1).map_or(0, |last| part.fragments[last as usize].total);
        part.start.wrapping_add(place.offset.into()).wrapping_add(grown)
    }

    /// Makes code a whole number of its alignment, and merged data a whole number of entries. As in GNU as, the
    /// end of code that the linker may relax is padded with zeros.
    pub(super) fn pad_section_ends(&mut self, relaxes: bool) {
        for index in 0..self.sections.len() {
            let section = &self.sections[index];
            let (alignment, header) = (section.alignment, section.header);
            self.current = section.parts[section.parts.len() - 1].1;
            if header.is_code() {
                self.pad(alignment, relaxes.then_some(Pattern::ZERO), u64::MAX);
            } else if header.flags & elf::SHF_MERGE != 0 && header.entry_size != 0 {
                self.pad(1 << header.entry_size.trailing_zeros(), Some(Pattern::ZERO), u64::MAX);
            }
        }
    }

    pub(super) fn lay_out(&mut self, sections: impl Iterator<Item = usize> + Clone, diagnostics: &Diagnostics) {
        let mut opposites = Opposites::default();
        sections.clone().for_each(|section| self.find_branch_targets(section));
        let is_settled = (0..PASS_LIMIT).any(|pass| {
            let changes = sections.clone().filter(|&section| self.size_section(section, pass, &mut opposites)).count();
            changes == 0 && pass > 0
        });
        let stored = self.sections.iter().filter(|section| !section.header.is_zeroed());
        let largest = self.sections.iter().map(|section| section.size).max().unwrap_or(0);
        let (message, is_culprit): (String, fn(&SectionData) -> bool) = if !is_settled {
            ("the size of a section depends on itself, and never settles".into(), |_| true)
        } else if stored.fold(0u64, |sum, section| sum.saturating_add(section.size)) > SIZE_LIMIT {
            (format!("the object would be larger than {} MiB", SIZE_LIMIT >> 20), |section| !section.header.is_zeroed())
        } else if !self.is_64_bit && largest > u32::MAX.into() {
            ("a section is larger than the address space".into(), |section| section.size > u32::MAX.into())
        } else {
            return;
        };
        let parts = self.parts.iter().filter(|part| is_culprit(&self.sections[part.section as usize]));
        let placed = parts.flat_map(|part| &part.fragments).filter(|fragment| fragment.site.location != Location::NONE);
        let site = placed.max_by_key(|fragment| fragment.size).map_or(self.latest_definition, |fragment| fragment.site);
        if !diagnostics.has_errors() {
            diagnostics.error(site.location(diagnostics), message);
        }
    }

    fn find_branch_targets(&mut self, section: usize) {
        for (_, part) in self.sections[section].parts.clone() {
            for number in 0..self.parts[part as usize].fragments.len() {
                let FragmentKind::Branch(Branch { target, .. }) = self.parts[part as usize].fragments[number].kind
                else {
                    continue;
                };
                let is_weak = target.plus.is_some_and(|id| self.symbols[id].binding == Some(Binding::Weak));
                let local = if !is_weak { self.target_in(section, target, Knowledge::SO_FAR) } else { None };
                if let FragmentKind::Branch(branch) = &mut self.parts[part as usize].fragments[number].kind {
                    branch.local = local;
                }
            }
        }
    }

    /// One pass. Returns whether any size changed.
    fn size_section(&mut self, section: usize, pass: u32, opposites: &mut Opposites) -> bool {
        let (mut address, mut has_changed) = (0u64, false);
        for index in 0..self.sections[section].parts.len() {
            let part = self.sections[section].parts[index].1;
            self.parts[part as usize].start = address;
            let mut total = 0u64;
            for number in 0..self.parts[part as usize].fragments.len() {
                let fragment = &self.parts[part as usize].fragments[number];
                let here = Place { part, offset: fragment.offset, fragments: number as u32 };
                let size = match &fragment.kind {
                    FragmentKind::Branch(branch) => {
                        let least = if pass < FREE_PASSES { 0 } else { fragment.size };
                        self.branch_size(branch, here, pass == 0, opposites).max(least)
                    }
                    kind => self.fragment_size(kind, here, fragment.size).unwrap_or(0),
                };
                total = total.wrapping_add(size);
                let fragment = &mut self.parts[part as usize].fragments[number];
                has_changed |= fragment.size != size;
                (fragment.size, fragment.total) = (size, total);
            }
            address = address.wrapping_add(total).wrapping_add(self.parts[part as usize].bytes.len() as u64);
        }
        self.sections[section].size = address;
        has_changed
    }

    /// For any fragment but a branch. An error matters only once the layout has settled.
    pub(super) fn fragment_size(&self, kind: &FragmentKind, here: Place, old_size: u64) -> Result<u64, &'static str> {
        let constant = |value| self.evaluate(value, Knowledge::LAYOUT).and_then(Value::as_constant);
        let size = match *kind {
            FragmentKind::Branch(_) => return Ok(old_size),
            FragmentKind::Align { alignment, limit, .. } => {
                let size = self.address(here).wrapping_neg() & (alignment - 1);
                return Ok(if size <= limit { size } else { 0 });
            }
            FragmentKind::Leb128 { value, is_signed } => {
                let value =
                    constant(value).ok_or("a LEB128 value must be a constant or a distance within a section")?;
                return Ok(leb128_size(value, is_signed).max(old_size));
            }
            FragmentKind::Fill { count, pattern } => {
                let count = constant(count).ok_or("this size is not a constant")?;
                if count < 0 { Err("this size is negative") } else { Ok(count.saturating_mul(pattern.width.into())) }
            }
            FragmentKind::Origin { target, .. } => {
                let target = constant(target).or_else(|| {
                    self.local_target(target, here)
                        .map(|(place, addend)| addend.wrapping_add_unsigned(self.address(place)))
                });
                let size =
                    target.ok_or(".org needs a place in this section")?.wrapping_sub_unsigned(self.address(here));
                if size < 0 { Err(".org cannot move backwards") } else { Ok(size) }
            }
        }?;
        if size > FRAGMENT_LIMIT { Err("this size is too large") } else { Ok(size as u64) }
    }

    /// The place that a value names and its offset from there, if it is in the same section as `here`.
    #[inline]
    pub(super) fn local_target(&self, value: Value, here: Place) -> Option<(Place, i64)> {
        self.target_in(self.section_of(here), value, Knowledge::LAYOUT)
    }

    #[inline]
    fn target_in(&self, section: usize, value: Value, knowledge: Knowledge) -> Option<(Place, i64)> {
        let flat = self.evaluate(value, knowledge).filter(|flat| flat.minus.is_none())?;
        Some((self.place_of(flat.plus?).filter(|&place| self.section_of(place) == section)?, flat.constant))
    }

    #[inline]
    fn branch_size(&self, branch: &Branch, here: Place, is_first_pass: bool, opposites: &mut Opposites) -> u64 {
        let distance = branch.local.map(|(place, addend)| {
            let address = if is_first_pass && place > here { self.first_guess(place) } else { self.address(place) };
            addend.wrapping_add_unsigned(address).wrapping_sub_unsigned(self.address(here))
        });
        // Without a relocation, it cannot cross code that the linker may shorten.
        let is_fixed = branch.is_relocatable || branch.local.is_some_and(|(place, _)| !self.has_barrier(here, place));
        let reaches = |reach: u32| {
            is_fixed && distance.is_some_and(|distance| (-i64::from(reach)..reach.into()).contains(&distance))
        };
        match branch.reaches.iter().find(|form| reaches(form.1)) {
            Some(&(size, _)) => size.into(),
            None => {
                self.far_branch(branch, distance.is_some(), opposites).iter().map(|step| step.size(self.machine)).sum()
            }
        }
    }

    /// A place that has not been reached yet is taken to be as far from the section's start as from the last fragment
    /// or barrier. Most branches to it then begin long, and shrink.
    fn first_guess(&self, place: Place) -> u64 {
        let part = &self.parts[place.part as usize];
        let fragment = part.fragments[..place.fragments as usize].last().map_or(0, |fragment| fragment.offset);
        let barrier = part.barriers[..part.barriers.partition_point(|&barrier| barrier < place)].last();
        (place.offset - barrier.map_or(0, |barrier| barrier.offset).max(fragment)).into()
    }

    /// The instructions for a target that is out of reach, or unknown. The last of them goes to the target.
    pub(super) fn far_branch(
        &self,
        branch: &Branch,
        is_local: bool,
        opposites: &mut Opposites,
    ) -> SmallVec<[Encoded; 3]> {
        let (machine, long) = (self.machine, branch.long);
        let is_conditional = machine[machine[long.opcode].effects].flow == Flow::Branch;
        let (Some(jump), true) = (self.fillers.jump, is_conditional) else { return [long].into_iter().collect() };
        let over_jump = |form: Encoded| form.aimed(machine, (form.size(machine) + jump.size(machine)) as i64);
        let Some(opposite) = *opposites.entry(long.opcode).or_insert_with(|| machine.opposite_branch(long.opcode))
        else {
            return [over_jump(long), over_jump(jump), jump].into();
        };
        let short = if is_local { branch.short } else { None };
        let short_opposite = short.and_then(|short| {
            let mut candidates = machine.compressions(&machine[opposite]).map(|compression| compression.short);
            candidates
                .find(|&id| machine[id].operands == machine[short.opcode].operands)
                .map(|id| short.changed_to(machine, id))
        });
        [over_jump(short_opposite.unwrap_or(long.changed_to(machine, opposite))), jump].into_iter().collect()
    }
}
