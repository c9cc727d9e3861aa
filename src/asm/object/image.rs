//! The final bytes of each section, with fixups either applied or turned into relocations.

use ::object::elf;
use rcc_base::{Arrange, Diagnostics};
use rcc_machine::{BitRun, Id, OpcodeOperand, RelocationType};

use super::layout::{Opposites, target_operand};
use super::{
    Definition, Fixup, FixupKind, Fragment, FragmentKind, Knowledge, Object, Place, Site, SymbolId, Value,
    push_padded_leb128,
};
use crate::encoder::Encoded;
use crate::{Binding, SymbolType};

#[derive(Default)]
pub(super) struct Image {
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Copy)]
pub(super) struct Relocation {
    pub offset: u64,
    pub kind: u32,
    pub symbol: Option<SymbolId>,
    pub addend: i64,
}

type Outcome<T = ()> = Result<T, String>;

impl Image {
    fn patch(&mut self, address: u64, size: u64, bits: u64) {
        let bytes = &mut self.bytes[address as usize..][..size as usize];
        bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, new)| *byte |= new);
    }

    fn push(&mut self, word: u64, size: u64) {
        self.bytes.extend(&word.to_le_bytes()[..size as usize]);
    }
}

impl Object<'_> {
    pub(super) fn images(&mut self, diagnostics: &Diagnostics) -> Vec<Image> {
        let report = |site: Site, outcome: Outcome| {
            if let Err(message) = outcome {
                diagnostics.error(site.location(diagnostics), message);
            }
        };
        let mut images: Vec<Image> = (0..self.sections.len()).map(|section| self.image(section, &report)).collect();
        for (offset, kind, value, site) in std::mem::take(&mut self.explicit_relocations) {
            report(site, self.explicit(&mut images, offset, kind, value));
        }
        images.iter_mut().for_each(|image| image.relocations.arrange_by_key(|relocation| relocation.offset));
        images
    }

    fn image(&mut self, section: usize, report: &impl Fn(Site, Outcome)) -> Image {
        let (header, parts) = (self.sections[section].header, self.sections[section].parts.clone());
        let mut image = Image::default();
        if header.is_zeroed() {
            parts.iter().for_each(|&(_, part)| self.check_zeroed(part, report));
            return image;
        }
        image.bytes.reserve(self.sections[section].size as usize);
        let mut opposites = Opposites::default();
        for (_, part) in parts {
            let mut copied = 0;
            for number in 0..self.parts[part as usize].fragments.len() {
                let Fragment { offset, site, size, .. } = self.parts[part as usize].fragments[number];
                image.bytes.extend(&self.parts[part as usize].bytes[copied..offset as usize]);
                copied = offset as usize;
                let end = image.bytes.len() + size as usize;
                report(
                    site,
                    self.write_fragment(&mut image, Place { part, offset, fragments: number as u32 }, &mut opposites),
                );
                image.bytes.resize(end, 0);
            }
            image.bytes.extend(&self.parts[part as usize].bytes[copied..]);
            for fixup in std::mem::take(&mut self.parts[part as usize].fixups) {
                report(fixup.site, self.apply(&mut image, &fixup));
            }
        }
        image
    }

    fn check_zeroed(&self, number: u32, report: &impl Fn(Site, Outcome)) {
        let part = &self.parts[number as usize];
        let mut is_zero = part.fixups.is_empty() && part.bytes.iter().all(|&byte| byte == 0);
        for (fragments, fragment) in (0..).zip(&part.fragments) {
            let here = Place { part: number, offset: fragment.offset, fragments };
            report(fragment.site, self.fragment_size(&fragment.kind, here, 0).map(drop).map_err(String::from));
            is_zero &= match fragment.kind {
                FragmentKind::Fill { pattern, .. } | FragmentKind::Origin { pattern, .. } => pattern.value == 0,
                ref other => matches!(other, FragmentKind::Align { .. }),
            };
        }
        if !is_zero {
            let name = self.sections[part.section as usize].header.name;
            report(Site::default(), Err(format!("section '{name}' can hold only zeros")));
        }
    }

    fn write_fragment(&mut self, image: &mut Image, here: Place, opposites: &mut Opposites) -> Outcome {
        let (machine, fragment) = (self.machine, &self.parts[here.part as usize].fragments[here.fragments as usize]);
        let size = self.fragment_size(&fragment.kind, here, fragment.size)?;
        match fragment.kind {
            FragmentKind::Align { pattern: None, .. } => self.fillers.write(&mut image.bytes, size as usize),
            FragmentKind::Align { pattern: Some(pattern), .. }
            | FragmentKind::Fill { pattern, .. }
            | FragmentKind::Origin { pattern, .. } => pattern.write(&mut image.bytes, size as usize),
            FragmentKind::Leb128 { value, is_signed } => return self.write_leb128(image, value, is_signed, size),
            FragmentKind::Branch(branch) => {
                let single = branch.short.into_iter().chain([branch.long]).find(|form| form.size(machine) == size);
                let steps = single.map_or_else(
                    || self.far_branch(&branch, branch.local.is_some(), opposites),
                    |form| [form].into_iter().collect(),
                );
                steps.iter().for_each(|step| image.push(step.word, step.size(machine)));
                let last = steps[steps.len() - 1];
                return self.aim(image, here, image.bytes.len() as u64 - last.size(machine), last, branch.target);
            }
        }
        Ok(())
    }

    fn write_leb128(&mut self, image: &mut Image, value: Value, is_signed: bool, size: u64) -> Outcome {
        let (address, flat) = (image.bytes.len() as u64, self.resolve(value)?);
        let present = self.evaluate(value, Knowledge::LAYOUT).map_or(0, |value| value.constant);
        push_padded_leb128(&mut image.bytes, present, is_signed, size);
        if flat.as_constant().is_none() {
            if is_signed {
                return Err(".sleb128 cannot follow a distance that the linker may shorten".into());
            }
            self.relocate(image, address, elf::R_RISCV_SET_ULEB128, flat.plus, flat.constant);
            self.relocate(image, address, elf::R_RISCV_SUB_ULEB128, flat.minus, 0);
        }
        Ok(())
    }

    /// A value as a relocation would have it. An alias for a place stays itself, since it has a binding of its own.
    fn resolve(&mut self, value: Value) -> Outcome<Value> {
        let flat = self.evaluate(value, Knowledge::FINAL);
        let flat = flat.ok_or("this expression is circular, or is more than a relocation can express")?;
        let is_missing = |id| self.symbols[id].name.is_empty() && !self.symbols[id].is_defined();
        if flat.plus.into_iter().chain(flat.minus).any(is_missing) {
            return Err("this refers to a local label that is never defined".into());
        }
        let (Some(written), Some(found), None, None) = (value.plus, flat.plus, value.minus, flat.minus) else {
            return Ok(flat);
        };
        match self.symbols[written].definition {
            Definition::Equal(_) if !self.symbols[written].name.is_empty() && self.place_of(found).is_some() => {
                Ok(value)
            }
            Definition::Weakref(_) => Ok(value),
            _ => Ok(flat),
        }
    }

    fn relocate(&mut self, image: &mut Image, offset: u64, kind: u32, mut symbol: Option<SymbolId>, mut addend: i64) {
        if let Some(id) = symbol {
            if let Definition::Weakref(_) = self.symbols[id].definition
                && let Some(Value { plus: Some(target), constant, .. }) =
                    self.evaluate(Value::symbol(id, addend), Knowledge::FINAL)
            {
                (symbol, addend) = (Some(target), constant);
                self.symbols[target].is_used_weakly = true;
            } else {
                self.symbols[id].is_used = true;
            }
        }
        image.relocations.push(Relocation { offset, kind, symbol, addend });
    }

    /// A vendor's own type has a relocation before it, whose symbol names the vendor.
    fn relocate_as(&mut self, image: &mut Image, offset: u64, kind: &RelocationType, value: Value) {
        if !kind.vendor.is_empty() {
            let vendor = self
                .symbols
                .add(rcc_base::Name::new(&self.machine[kind.vendor]), Definition::Equal(Value::constant(0)));
            self.relocate(image, offset, rcc_machine::R_RISCV_VENDOR, Some(vendor), 0);
        }
        self.relocate(image, offset, kind.number, value.plus, value.constant);
    }

    fn resolve_address(&mut self, value: Value) -> Outcome<Value> {
        let flat = self.resolve(value)?;
        flat.minus
            .map_or(Ok(flat), |_| Err("this difference is not known until link time, and cannot be used here".into()))
    }

    fn apply(&mut self, image: &mut Image, fixup: &Fixup) -> Outcome {
        let (machine, address) = (self.machine, self.address(fixup.place));
        match fixup.kind {
            FixupKind::Data { size } => self.apply_data(image, fixup, size)?,
            FixupKind::Target(jump) => self.aim(image, fixup.place, address, jump, fixup.value)?,
            FixupKind::Relocation(kind) => {
                let value = self.resolve_address(fixup.value)?;
                self.relocate(image, address, kind, value.plus, value.constant);
            }
            FixupKind::Operand { encoded, index, operator, relaxes } => {
                let operand = &machine[machine[encoded.opcode].operands][usize::from(index)];
                let value = self.resolve_address(fixup.value)?;
                if let (Some(constant), Some(part)) = (value.as_constant(), operator.and_then(|it| machine[it].part)) {
                    image.patch(
                        address,
                        encoded.size(machine),
                        BitRun::scatter(&machine[operand.runs], part.of(constant)),
                    );
                    return Ok(());
                }
                let kind = self.relocation_type(operand, operator).ok_or("this operand takes no such operator")?;
                self.relocate_as(image, address, &kind, value);
                if let Some(id) = image.relocations[image.relocations.len() - 1].symbol
                    && operator.is_some_and(|it| machine[it].is_thread_local)
                {
                    self.symbols[id].kind = SymbolType::ThreadLocal;
                }
                if relaxes {
                    self.relocate(image, address, elf::R_RISCV_RELAX, None, 0);
                }
            }
        }
        Ok(())
    }

    pub fn relocation_type(
        &self,
        operand: &OpcodeOperand,
        operator: Option<Id<rcc_machine::Relocation>>,
    ) -> Option<RelocationType> {
        self.machine[operand.relocations].iter().map(|&id| self.machine[id]).find(|kind| kind.operator == operator)
    }

    fn apply_data(&mut self, image: &mut Image, fixup: &Fixup, size: u8) -> Outcome {
        let (address, value) = (self.address(fixup.place), self.resolve(fixup.value)?);
        if let Some(constant) = value.as_constant() {
            if size < 8 && !matches!(constant >> (8 * size), 0 | -1) {
                return Err(format!("{constant} does not fit in {} bits", 8 * size));
            }
            image.patch(address, size.into(), constant as u64);
            return Ok(());
        }
        // The linker reads frame tables, and knows only this way to say "from here".
        let is_frame_table = || self.sections[self.section_of(fixup.place)].header.name.as_bytes() == b".eh_frame";
        let base = match value.minus {
            Some(minus) if size == 4 && is_frame_table() => self.place_of(minus),
            _ => None,
        };
        if let Some(distance) = base.and_then(|base| self.distance(base, fixup.place, Knowledge::FINAL)) {
            self.relocate(image, address, elf::R_RISCV_32_PCREL, value.plus, value.constant.wrapping_add(distance));
        } else if value.minus.is_some() {
            let width = size.trailing_zeros();
            self.relocate(image, address, elf::R_RISCV_ADD8 + width, value.plus, value.constant);
            self.relocate(image, address, elf::R_RISCV_SUB8 + width, value.minus, 0);
        } else if size >= 4 {
            let kind = if size == 8 { elf::R_RISCV_64 } else { elf::R_RISCV_32 };
            self.relocate(image, address, kind, value.plus, value.constant);
        } else {
            return Err(format!("an address does not fit in {} bits", 8 * size));
        }
        Ok(())
    }

    /// Points the branch or jump at `address`, which belongs to the fragment or fixup at `here`, at its target.
    fn aim(&mut self, image: &mut Image, here: Place, address: u64, jump: Encoded, target: Value) -> Outcome {
        let machine = self.machine;
        let operand = target_operand(machine, jump.opcode).ok_or("this instruction has no target")?;
        let (value, kind) = (self.resolve_address(target)?, self.relocation_type(operand, None));
        let binding = value.plus.and_then(|id| self.symbols[id].binding).unwrap_or(Binding::Local);
        if let Some((place, addend)) = self.local_target(value, here)
            && binding != Binding::Weak
        {
            let distance = addend.wrapping_add_unsigned(self.address(place)).wrapping_sub_unsigned(address);
            let (field, mnemonic) = (&machine[operand.field], &machine[machine[jump.opcode].mnemonic]);
            if distance & 1 != 0 {
                return Err("the target is at an odd address".into());
            } else if field.store(distance, 64).is_none() {
                let reach = format!("{} to {}", field.minimum, field.maximum & !1);
                return Err(format!("the target is {distance} bytes away, and {mnemonic} reaches {reach}"));
            }
            image.patch(address, jump.size(machine), jump.aimed(machine, distance).word);
            // With an addend, what lies between is not known by place, so any barrier in the part counts.
            let may_move =
                self.has_barrier(here, place) || (addend != 0 && !self.parts[here.part as usize].barriers.is_empty());
            if (!may_move && binding == Binding::Local) || (kind.is_none() && !self.has_barrier(here, place)) {
                return Ok(());
            }
        }
        let kind = kind.ok_or("no relocation fits this branch, so its target must be near, under '.option norelax'")?;
        self.relocate_as(image, address, &kind, value);
        Ok(())
    }

    fn explicit(&mut self, images: &mut [Image], offset: Value, kind: RelocationType, value: Value) -> Outcome {
        let offset = self.evaluate(offset, Knowledge::LAYOUT).filter(|offset| offset.minus.is_none());
        let place = offset.and_then(|offset| Some((self.place_of(offset.plus?)?, offset.constant)));
        let (place, addend) = place.ok_or(".reloc needs a place in a section")?;
        let (address, value) = (self.address(place).wrapping_add_signed(addend), self.resolve_address(value)?);
        self.relocate_as(&mut images[self.section_of(place)], address, &kind, value);
        Ok(())
    }
}
