//! The vector unit: its registers, its control registers, and which instructions its state allows.
//!
//! Tails and masked-off elements are always left undisturbed, and `vl` is always as long as it may be.

mod lanes;
mod primitives;

use std::ops::Range;

use rcc_machine::{
    Decoded, FieldKind, FieldPurpose, LaneKind, LaneMode, LaneRule, LaneTerm, Mode, Register, RegisterSet,
    TargetMachine, VectorGroup,
};

use crate::{Hart, Trap};

const REGISTERS: usize = 32;
/// VLEN, unless the instruction set promises more.
const USUAL_LENGTH: u32 = 128;
const GREATEST_LENGTH: u32 = 1 << 16;
const LONGEST_GROUP: u32 = 8;
/// The fields of `vtype`: the size of a group, the width of an element, and the two policies.
const GROUP_BITS: u32 = 3;
const WIDTH_BITS: u32 = 3;
const TYPE_BITS: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum VectorCsr {
    Start,
    Saturated,
    Rounding,
    Status,
    Length,
    Type,
    RegisterBytes,
}

const CSR_NAMES: [(&str, VectorCsr); 7] = [
    ("vstart", VectorCsr::Start),
    ("vxsat", VectorCsr::Saturated),
    ("vxrm", VectorCsr::Rounding),
    ("vcsr", VectorCsr::Status),
    ("vl", VectorCsr::Length),
    ("vtype", VectorCsr::Type),
    ("vlenb", VectorCsr::RegisterBytes),
];

/// A legal value of `vtype`.
#[derive(Clone, Copy)]
struct Setting {
    bits: u64,
    element_bits: u32,
    /// The size of a group, in eighths of a register.
    group_eighths: u32,
}

#[derive(Default)]
pub(crate) struct VectorUnit {
    /// All the registers, in order. A hart with no vector unit has none.
    bytes: Vec<u8>,
    widest_element: u32,
    /// The modes of the floats that there is any operation for.
    floats: Vec<Mode>,
    csrs: Vec<(u64, VectorCsr)>,
    setting: Option<Setting>,
    length: u64,
    start: u64,
    rounding: u8,
    is_saturated: bool,
}

/// The number of a vector register within its file.
fn vector_number(register: Register) -> Option<u32> {
    let first = RegisterSet::VECTOR.iter().next()?;
    RegisterSet::VECTOR.contains(register).then(|| (register.0 - first.0).into())
}

/// The least VLEN that an instruction set allows, or 0 if it has no vectors.
fn least_vector_length(machine: &TargetMachine) -> u32 {
    let promised = |name: &str| name.strip_prefix("zvl")?.strip_suffix('b')?.parse().ok();
    machine.target.isa.extensions.iter().filter_map(|extension| promised(&extension.name)).max().unwrap_or(0)
}

impl VectorUnit {
    pub fn is_present(&self) -> bool {
        !self.bytes.is_empty()
    }

    fn register_bytes(&self) -> usize {
        self.bytes.len() / REGISTERS
    }

    pub fn register(&mut self, register: Register) -> Option<&mut [u8]> {
        let size = self.register_bytes();
        self.bytes
            .get_mut(vector_number(register)? as usize * size..)?
            .get_mut(..size)
            .filter(|bytes| !bytes.is_empty())
    }

    pub fn csr(&self, number: u64) -> Option<VectorCsr> {
        self.csrs.iter().find(|csr| csr.0 == number).map(|csr| csr.1)
    }

    pub fn read_csr(&self, csr: VectorCsr, xlen: u32) -> u64 {
        match csr {
            VectorCsr::Start => self.start,
            VectorCsr::Saturated => self.is_saturated.into(),
            VectorCsr::Rounding => self.rounding.into(),
            VectorCsr::Status => u64::from(self.rounding) << 1 | u64::from(self.is_saturated),
            VectorCsr::Length => self.length,
            VectorCsr::Type => self.setting.map_or(1 << (xlen - 1), |setting| setting.bits),
            VectorCsr::RegisterBytes => self.register_bytes() as u64,
        }
    }

    pub fn write_csr(&mut self, csr: VectorCsr, value: u64) {
        match csr {
            VectorCsr::Start => self.start = value % (8 * self.register_bytes() as u64),
            VectorCsr::Saturated => self.is_saturated = value & 1 != 0,
            VectorCsr::Rounding => self.rounding = value as u8 & 3,
            VectorCsr::Status => (self.rounding, self.is_saturated) = (value as u8 >> 1 & 3, value & 1 != 0),
            VectorCsr::Length | VectorCsr::Type | VectorCsr::RegisterBytes => {}
        }
    }

    fn longest_length(&self) -> u64 {
        let register_bytes = self.register_bytes() as u64;
        self.setting
            .map_or(0, |setting| register_bytes * u64::from(setting.group_eighths) / u64::from(setting.element_bits))
    }

    /// Sets `vtype`, and returns the new `vl`.
    fn configure(&mut self, wanted: u64, bits: u64) -> u64 {
        let element_bits = 8 << (bits >> GROUP_BITS & ((1 << WIDTH_BITS) - 1));
        let group_eighths = [8, 16, 32, 64, 0, 1, 2, 4][bits as usize % (1 << GROUP_BITS)];
        let is_legal = bits >> TYPE_BITS == 0 && 8 * element_bits <= self.widest_element * group_eighths.min(8);
        self.setting = is_legal.then_some(Setting { bits, element_bits, group_eighths });
        self.length = wanted.min(self.longest_length());
        self.length
    }
}

/// Where an instruction's vector operand is.
#[derive(Clone, Copy)]
struct Group {
    first: u32,
    /// Of each field of a structure.
    registers: u32,
    /// One for a single register or a fixed number of them, which is then a mask unless it is indexed.
    element_bits: u32,
    is_fraction: bool,
}

impl Group {
    fn numbers(&self, segments: u32) -> Range<u32> {
        self.first..self.first + self.registers * segments
    }
}

type Groups = [Option<Group>; rcc_machine::OPERAND_LIMIT];

impl Hart<'_> {
    /// Gives the hart a vector unit with registers of so many bits, if its instruction set has one.
    pub(crate) fn add_vector_unit(&mut self, bits: Option<u32>) -> Result<(), String> {
        let (isa, least) = (&self.machine.target.isa, least_vector_length(self.machine));
        let bits = bits.unwrap_or(least.max(USUAL_LENGTH));
        if !bits.is_power_of_two() || !(least..=GREATEST_LENGTH).contains(&bits) {
            return Err(format!("VLEN must be a power of two from {least} to {GREATEST_LENGTH}"));
        } else if least == 0 {
            return Ok(());
        }
        let floats = [("zvfhmin", Mode::HF), ("zve32f", Mode::SF), ("zve64d", Mode::DF)];
        self.vector = VectorUnit {
            bytes: vec![0; REGISTERS * bits as usize / 8],
            widest_element: if isa.has("zve64x") { 64 } else { 32 },
            floats: floats.into_iter().filter(|(name, _)| isa.has(name)).map(|(_, mode)| mode).collect(),
            csrs: CSR_NAMES.into_iter().filter_map(|(name, csr)| Some((self.csr_number(name)?, csr))).collect(),
            ..VectorUnit::default()
        };
        Ok(())
    }

    /// The bytes of a vector register, lowest first.
    pub fn vector_register(&self, register: Register) -> Option<&[u8]> {
        let size = self.vector.register_bytes();
        self.vector.bytes.get(vector_number(register)? as usize * size..)?.get(..size)
    }

    /// Finds the vector operands, and checks that their sizes, alignments and overlaps are legal.
    fn groups(&self, decoded: &Decoded, setting: Setting, segments: u32) -> Option<Groups> {
        let (machine, mut groups): (_, Groups) = (self.machine, Default::default());
        let mut is_masked = false;
        for (index, (field, value)) in machine.opcode_fields(decoded.opcode).zip(decoded.operands).enumerate() {
            is_masked |= matches!(field.purpose, FieldPurpose::Masking(_)) && value == 0;
            let (FieldKind::Register, Some(first)) = (field.kind, vector_number(Register(value as u8))) else {
                continue;
            };
            let element_bits = match field.group {
                VectorGroup::Count(_) => 1,
                VectorGroup::Scaled(power) => (setting.element_bits << 3 << power.max(0) >> -power.min(0)) / 8,
                VectorGroup::Elements(bits) => bits.into(),
            };
            let eighths = match field.group {
                VectorGroup::Count(count) => 8 * u32::from(count),
                _ if !(8..=self.vector.widest_element).contains(&element_bits) => return None,
                _ => setting.group_eighths * element_bits / setting.element_bits,
            };
            let group = Group { first, registers: eighths.div_ceil(8), element_bits, is_fraction: eighths < 8 };
            let numbers = group.numbers(if index == 0 { segments } else { 1 });
            let fits = numbers.len() <= LONGEST_GROUP as usize && numbers.end as usize <= REGISTERS;
            if eighths == 0 || !fits || !first.is_multiple_of(group.registers) {
                return None;
            }
            groups[index] = Some(group);
        }
        let effects = &machine[machine[decoded.opcode].effects];
        let Some(written) = groups[0].filter(|group| effects.writes_operand(0) && group.element_bits > 1) else {
            return Some(groups);
        };
        let clashes = |source: &Group| {
            let (to, from) = (written.numbers(segments), source.numbers(1));
            let is_allowed = match written.element_bits.cmp(&source.element_bits) {
                std::cmp::Ordering::Equal => true,
                std::cmp::Ordering::Less => to.start == from.start,
                std::cmp::Ordering::Greater => to.end == from.end && !source.is_fraction,
            };
            to.start < from.end && from.start < to.end && source.element_bits > 1 && !(is_allowed && segments == 1)
        };
        let overwrites_mask = is_masked && written.first == 0;
        (!overwrites_mask && !groups[1..].iter().flatten().any(clashes)).then_some(groups)
    }

    /// Checks that the unit has the modes that the terms need. Returns whether any is a float.
    fn check_modes(&self, terms: &[LaneTerm], element_bits: u32) -> Option<bool> {
        terms.iter().try_fold(false, |has_float, term| {
            let mode = term.mode.unwrap_or(LaneMode::Word).resolve(element_bits, self.word_mode())?;
            let is_too_wide = matches!(term.kind, LaneKind::Element(_)) && mode.bits() > self.vector.widest_element;
            if is_too_wide || mode.is_float() && !self.vector.floats.contains(&mode) {
                return None;
            }
            Some(self.check_modes(&self.machine[term.operands], element_bits)? || mode.is_float() || has_float)
        })
    }

    /// Executes a vector instruction that takes `length` bytes at `pc`. After a fault, `vstart` is the lane that had it.
    pub(crate) fn execute_lanes(&mut self, rule: &LaneRule, decoded: &Decoded, length: u8) -> Result<(), Trap> {
        let (machine, opcode) = (self.machine.machine, &self.machine.machine[decoded.opcode]);
        let needs_type =
            machine[opcode.effects].reads.iter().any(|register| machine.register_name(register) == "vtype");
        let any_type = Setting { bits: 0, element_bits: 8, group_eighths: 8 };
        let setting = if needs_type { self.vector.setting.ok_or(Trap::Illegal)? } else { any_type };
        let segments = machine[opcode.notes].segments.into();
        let groups = self.groups(decoded, setting, segments).ok_or(Trap::Illegal)?;
        let mut has_float = false;
        for terms in [rule.before, rule.each, rule.after] {
            has_float |= self.check_modes(&machine[terms], setting.element_bits).ok_or(Trap::Illegal)?;
        }
        if !self.vector.is_present() || self.is_vector_unit_off() || has_float && self.is_float_unit_off() {
            return Err(Trap::Illegal);
        }
        self.float.choose_rounding(has_float.then_some(crate::float::DYNAMIC_ROUNDING))?;
        self.dirty_vector_unit();
        lanes::run(self, rule, decoded, groups, setting.element_bits, segments)?;
        self.pc = self.pc.wrapping_add(length.into()) & self.address_mask();
        Ok(())
    }
}
