//! The interpreter of `define_lanes`.
//!
//! A term with no mode of its own takes the one that its place suggests. Writes to vector registers wait until the
//! instruction ends, so every lane reads the old state.

use rcc_machine::evaluate::{evaluate, signed};
use rcc_machine::{
    Code, CodeClass, Decoded, FieldKind, FieldPurpose, LaneKind, LaneQuantity, LaneRule, LaneTerm, Mode, Register,
};

use super::{Groups, vector_number};
use crate::hart::Event;
use crate::{Hart, Trap};

/// Bits, zero-extended, and their mode.
pub(super) type Value = (u128, Mode);

/// A place in the vector registers: the number of its first bit, and how many it has.
type Bits = (usize, u32);

struct Lanes<'l, 'm> {
    hart: &'l mut Hart<'m>,
    decoded: &'l Decoded,
    groups: Groups,
    element: Mode,
    lane: u64,
    segment: u32,
    total: Value,
    writes: Vec<(Bits, u128)>,
}

fn integer_mode(bits: u32) -> Mode {
    Mode::integer_of_bytes(bits.div_ceil(8).into()).unwrap_or(Mode::TI)
}

pub(super) fn run(
    hart: &mut Hart,
    rule: &LaneRule,
    decoded: &Decoded,
    groups: Groups,
    element_bits: u32,
    segments: u32,
) -> Result<(), Trap> {
    let (element, total) = (integer_mode(element_bits), (0, Mode::DI));
    let mut lanes = Lanes { hart, decoded, groups, element, lane: 0, segment: 0, total, writes: Vec::new() };
    let outcome = lanes.all(rule, segments);
    let unit = &mut lanes.hart.vector;
    unit.start = if outcome.is_ok() { 0 } else { lanes.lane };
    for ((first, count), value) in lanes.writes {
        match unit.bytes.get_mut(first / 8..).and_then(|rest| rest.get_mut(..count.div_ceil(8) as usize)) {
            Some([byte]) if count == 1 => *byte = *byte & !(1 << (first % 8)) | u8::from(value != 0) << (first % 8),
            Some(bytes) => bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]),
            None => {}
        }
    }
    outcome
}

impl Lanes<'_, '_> {
    fn all(&mut self, rule: &LaneRule, segments: u32) -> Result<(), Trap> {
        let machine = self.hart.machine.machine;
        let mask = machine.opcode_fields(self.decoded.opcode).zip(self.decoded.operands).find_map(|(field, value)| {
            let (FieldPurpose::Masking(register), 0) = (field.purpose, value) else { return None };
            Some(vector_number(register)? as usize * self.register_bits())
        });
        let (start, most) = (self.hart.vector.start, 8 * self.hart.vector.bytes.len() as u64);
        self.lane = start;
        let count = match &rule.count {
            _ if rule.each.is_empty() => 0,
            Some(count) => (self.value(count, Mode::DI)?.0 as u64).min(most),
            None => self.hart.vector.length,
        };
        self.effects(&machine[rule.before])?;
        for lane in start..count {
            if mask.is_some_and(|first| self.read((first + lane as usize, 1)) == 0) {
                continue;
            }
            let done = self.writes.len();
            let outcome = (0..segments).try_for_each(|segment| {
                (self.lane, self.segment) = (lane, segment);
                self.effects(&machine[rule.each])
            });
            if matches!(outcome, Err(Trap::BadAccess(..) | Trap::PageFault(..))) && rule.trims && lane > 0 {
                self.writes.truncate(done);
                self.hart.vector.length = lane;
                break;
            }
            outcome?;
        }
        self.segment = 0;
        self.effects(&machine[rule.after])
    }

    fn register_bits(&self) -> usize {
        8 * self.hart.vector.register_bytes()
    }

    /// What lies beyond the last register is zero.
    fn read(&self, (first, count): Bits) -> u128 {
        let bytes = self.hart.vector.bytes.get(first / 8..).and_then(|rest| rest.get(..count.div_ceil(8) as usize));
        let value = bytes.unwrap_or_default().iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte));
        if count == 1 { value >> (first % 8) & 1 } else { value }
    }

    /// Where a term is, if it is in a vector register.
    fn place(&mut self, term: &LaneTerm) -> Result<Option<Bits>, Trap> {
        let (LaneKind::Operand(index) | LaneKind::Element(index)) = term.kind else { return Ok(None) };
        let Some(group) = self.groups[usize::from(index)] else { return Ok(None) };
        let (position, bits) = match &self.hart.machine.machine[term.operands] {
            [position] => {
                (self.value(position, Mode::DI)?.0.min(u32::MAX.into()) as u64, self.mode(term, self.element)?.bits())
            }
            _ => (self.lane, group.element_bits),
        };
        let register = group.first + if index == 0 { self.segment * group.registers } else { 0 };
        Ok(Some((register as usize * self.register_bits() + position as usize * bits as usize, bits)))
    }

    fn mode(&self, term: &LaneTerm, suggested: Mode) -> Result<Mode, Trap> {
        let Some(mode) = term.mode else { return Ok(suggested) };
        mode.resolve(self.element.bits(), self.hart.word_mode()).ok_or(Trap::Illegal)
    }

    fn effects(&mut self, effects: &[LaneTerm]) -> Result<(), Trap> {
        effects.iter().try_for_each(|effect| self.effect(effect))
    }

    fn effect(&mut self, effect: &LaneTerm) -> Result<(), Trap> {
        let machine = self.hart.machine.machine;
        let [first, second] = &machine[effect.operands] else { return Ok(()) };
        if effect.kind == LaneKind::Operation(Code::If) {
            return if self.value(first, self.element)?.0 != 0 { self.effect(second) } else { Ok(()) };
        }
        let is_total = first.kind == LaneKind::Quantity(LaneQuantity::Total);
        let suggested = self.mode(first, if is_total { Mode::DI } else { self.element })?;
        let (bits, mode) = self.value(second, suggested)?;
        match (self.place(first)?, first.kind, &machine[first.operands]) {
            (Some(place), ..) => self.writes.push((place, bits)),
            (_, LaneKind::Operand(index), _) => {
                let register = Register(self.decoded.operands[usize::from(index)] as u8);
                let held = if register.is_float() { mode } else { self.hart.machine.register_mode(register) };
                self.hart.write_register(register, held, bits & held.mask());
                self.hart.record(Event::Register(register));
            }
            (_, _, [address]) => {
                let address = self.value(address, self.hart.word_mode())?.0 as u64;
                self.hart.write_memory(address, &bits.to_le_bytes()[..suggested.bytes() as usize])?;
                self.hart.record(Event::Store(address, suggested, bits));
            }
            _ => self.total = (bits, mode),
        }
        Ok(())
    }

    fn value(&mut self, term: &LaneTerm, suggested: Mode) -> Result<Value, Trap> {
        let (machine, mode) = (self.hart.machine.machine, self.mode(term, suggested)?);
        if let Some(place @ (_, bits)) = self.place(term)? {
            return Ok((self.read(place), if mode.bits() == bits { mode } else { integer_mode(bits) }));
        }
        let (unit, children) = (&self.hart.vector, &machine[term.operands]);
        let bits = match term.kind {
            LaneKind::Operand(index) | LaneKind::Element(index) => {
                let value = self.decoded.operands[usize::from(index)];
                let (field, register) =
                    (machine.opcode_fields(self.decoded.opcode).nth(index.into()), Register(value as u8));
                match field.map(|field| field.kind) {
                    Some(FieldKind::Register) if mode.is_float() => self.hart.read_register(register, mode),
                    Some(FieldKind::Register) => signed(Mode::DI, self.hart.registers[register.index()].into()) as u128,
                    _ => value as u128,
                }
            }
            LaneKind::Integer(integer) => integer as u128,
            LaneKind::RegisterNumber(index) => {
                let register = self.decoded.operands[usize::from(index)] as u8;
                let is_register = usize::from(register) < machine.registers.len();
                return Ok((
                    if is_register { machine.register_number(Register(register)).into() } else { 0 },
                    Mode::DI,
                ));
            }
            LaneKind::Quantity(quantity) => {
                let number = match quantity {
                    LaneQuantity::Total => return Ok(self.total),
                    LaneQuantity::Lane => self.lane,
                    LaneQuantity::Segment => self.segment.into(),
                    LaneQuantity::Length => unit.length,
                    LaneQuantity::LongestLength => unit.longest_length(),
                    LaneQuantity::ElementBits => self.element.bits().into(),
                    LaneQuantity::RegisterBytes => unit.register_bytes() as u64,
                };
                return Ok((number.into(), Mode::DI));
            }
            LaneKind::Primitive(name) => {
                let operands: Vec<Value> =
                    children.iter().map(|child| self.value(child, mode)).collect::<Result<_, _>>()?;
                self.hart.lane_primitive(&machine[name], mode, &operands)?
            }
            LaneKind::Operation(code) if code.is_comparison() => return self.operation(code, Mode::DI, children),
            LaneKind::Operation(code) => return self.operation(code, mode, children),
        };
        Ok((bits & mode.mask(), mode))
    }

    fn operation(&mut self, code: Code, mode: Mode, children: &[LaneTerm]) -> Result<Value, Trap> {
        use Code::*;
        match (code, children) {
            (IfThenElse, [condition, then, otherwise]) => {
                let chosen = if self.value(condition, self.element)?.0 != 0 { then } else { otherwise };
                return Ok((self.value(chosen, mode)?.0 & mode.mask(), mode));
            }
            (Mem, [address]) => {
                let (address, mut bytes) = (self.value(address, self.hart.word_mode())?.0 as u64, [0; 16]);
                self.hart.read_memory(address, &mut bytes[..mode.bytes() as usize])?;
                self.hart.record(Event::Load(address));
                return Ok((u128::from_le_bytes(bytes), mode));
            }
            _ => {}
        }
        let keeps_mode = !code.is_comparison()
            && (code.class() != CodeClass::Unary
                || matches!(code, Neg | Not | Abs | Sqrt | Clz | Ctz | Popcount | Bswap));
        let (mut operands, mut from) = ([0; 3], if keeps_mode { mode } else { self.element });
        for (index, child) in children.iter().enumerate() {
            let (bits, own) = self.value(child, from)?;
            if index == 0 && !keeps_mode {
                from = own;
            }
            operands[index] = bits & from.mask();
        }
        let operands = &operands[..children.len()];
        let is_rounded = from.is_float() || matches!(code, Float | UnsignedFloat);
        let rounded =
            if is_rounded { self.hart.float.operation(code, mode, from, operands).map(u128::from) } else { None };
        let bits = rounded.or_else(|| evaluate(code, mode, from, operands).map(|outcome| outcome.bits));
        Ok((bits.ok_or_else(|| Trap::Undescribed(format!("{code}:{mode}")))? & mode.mask(), mode))
    }
}
