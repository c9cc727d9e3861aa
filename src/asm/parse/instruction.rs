//! Instructions. Each opcode with the mnemonic is tried in turn, its syntax guiding how the text is read.

use std::ops::Range;
use std::rc::Rc;

use rcc_base::Name;
use rcc_machine::{
    Field, FieldKind, FieldPurpose, Id, Machine, OPERAND_LIMIT, Opcode, OpcodeId, OpcodeKind, Register, Relocation,
    Role, VectorGroup, instruction_length,
};
use rustc_apfloat::ieee::Double;

use super::cursor::is_blank;
use super::data::parse_float;
use super::explain::unknown;
use super::{Fault, Parser, Result, fault_at, lossy};
use crate::object::{Definition, Site, Value};
use crate::trace::STAND_IN_PREFIX;
use crate::{Address, Operand, Operands};

/// The operands that have been read, and where each was.
#[derive(Default)]
pub(super) struct Reading {
    pub operands: Operands,
    pub spans: [Range<usize>; OPERAND_LIMIT],
}

/// Why the text does not follow an opcode's syntax. Most are only a reason to try the next, and are never put in words.
pub(super) enum Mismatch {
    Punctuation(u8),
    /// What is here is not of the kind that the next operand has.
    Operand,
    /// `8(a0)`, where only `(a0)` will do.
    Offset,
    Surplus,
    Fault(Box<Fault>),
}

impl From<Box<Fault>> for Mismatch {
    fn from(fault: Box<Fault>) -> Mismatch {
        Mismatch::Fault(fault)
    }
}

type Match<T> = std::result::Result<T, Mismatch>;

/// Whether an operand is the `imm` of `imm(rs1)`.
#[inline]
pub(super) fn is_displacement(machine: &Machine, opcode: &Opcode, index: usize) -> bool {
    machine[opcode.operands].get(index + 1).is_some_and(|next| machine.is_text(next.prefix, "("))
}

/// The operand by which a masked instruction would write elements over its own mask. A mask or a scalar may go there.
fn overwritten_mask(machine: &Machine, opcode: OpcodeId, operands: &[Operand]) -> Option<usize> {
    let field = machine.opcode_fields(opcode).last()?;
    let FieldPurpose::Masking(mask) = field.purpose else { return None };
    let is_masked = operands.last().copied() != field.default.map(Operand::Integer);
    machine.opcode_fields(opcode).enumerate().position(|(index, field)| {
        is_masked
            && machine[machine[opcode].effects].writes_operand(index)
            && operands[index] == Operand::Register(mask)
            && field.group != VectorGroup::Count(1)
    })
}

impl Parser<'_, '_> {
    pub(super) fn opcodes_named(&mut self, mnemonic: &[u8]) -> Rc<[OpcodeId]> {
        let mnemonics = &mut self.assembler.reader.mnemonics;
        mnemonics.get(mnemonic).cloned().unwrap_or_else(|| {
            let opcodes: Rc<[OpcodeId]> = self.machine.opcodes_named(&lossy(mnemonic).to_ascii_lowercase()).collect();
            mnemonics.insert(mnemonic.into(), opcodes.clone());
            opcodes
        })
    }

    pub(super) fn instruction(&mut self, mnemonic: &[u8]) -> Result {
        let (machine, candidates, operands) = (self.machine, self.opcodes_named(mnemonic), self.cursor);
        let mut reading = Reading::default();
        for &id in candidates.iter() {
            self.cursor = operands;
            if self.assembler.machine().holds(machine[id].guard)
                && self.read_operands(&machine[id], &mut reading).is_ok()
                && let Some(encoded) = self.assembler.settings.encoder.encode(id, |index| &reading.operands[index])
            {
                return self.emit(id, encoded.word, &reading);
            }
        }
        self.cursor = operands;
        Err(self.explain(mnemonic, &candidates))
    }

    fn emit(&mut self, id: OpcodeId, word: u64, reading: &Reading) -> Result {
        let (machine, operands) = (self.machine, &reading.operands[..]);
        let opcode = &machine[id];
        let (mnemonic, deprecation) = (&machine[opcode.mnemonic], machine[opcode.notes].deprecation);
        if !deprecation.is_empty() {
            self.warn(self.start, format!("'{mnemonic}' is deprecated; {}", &machine[deprecation]))?;
        }
        if let &[register, Operand::Integer(value)] = operands
            && !self.assembler.object.is_64_bit
            && !matches!(value >> 32, 0 | -1)
            && machine.opcode_with_role(Role::LoadConstant) == Some(id)
        {
            self.warn(reading.spans[1].start, format!("{value:#x} is truncated to 32 bits"))?;
            let operands = [register, Operand::Integer((value as i32).into())].into_iter().collect();
            return self.emit(id, word, &Reading { operands, spans: reading.spans.clone() });
        }
        let effects = &machine[opcode.effects];
        if opcode.kind == OpcodeKind::Instruction && effects.written_operands.count_ones() > 1 {
            let written = || (0..operands.len()).filter(|&index| effects.writes_operand(index));
            if let Some(index) =
                written().find(|&index| written().any(|other| other < index && operands[other] == operands[index]))
                // Until its model has been compiled, an opcode is taken to write all its registers.
                && machine.model_of(id).is_none_or(|model| machine[model].is_settled)
            {
                return Err(fault_at(
                    reading.spans[index].start,
                    format!("the registers that {mnemonic} writes must differ"),
                ));
            }
        } else if opcode.kind == OpcodeKind::Format && instruction_length(word as u16) != opcode.size {
            return Err(fault_at(
                reading.spans[0].start,
                format!("this is not the opcode of a {}-byte instruction", opcode.size),
            ));
        }
        if let Some(index) = overwritten_mask(machine, id, operands) {
            return Err(fault_at(
                reading.spans[index].start,
                format!("a masked {mnemonic} cannot write the mask register"),
            ));
        }
        let address = operands.iter().position(|operand| matches!(operand, Operand::Address(_)));
        let site = address.map_or(Site::default(), |index| self.site(reading.spans[index].start));
        let statement = self.site(self.start);
        self.assembler.watch_instruction(id, operands, statement);
        let outcome = match self.assembler.trace {
            Some(_) => self.assembler.trace_instruction(id, operands),
            None => self.assembler.instruction(id, operands, site),
        };
        outcome.map_err(|_| self.explain_expansion(id, reading))
    }

    /// Reads operands as far as they follow the syntax. Whether their values fit is not yet asked.
    pub(super) fn read_operands(&mut self, opcode: &Opcode, reading: &mut Reading) -> Match<()> {
        let machine = self.machine;
        let places = &machine[opcode.operands];
        reading.operands.clear();
        for (index, place) in places.iter().enumerate() {
            let (field, (prefix, comma)) = (&machine[place.field], machine.split_prefix(place));
            self.punctuation(prefix.as_bytes(), index == 0 || prefix.len() > 1)?;
            let (before, punctuated) = (self.cursor, self.punctuation(comma.as_bytes(), false));
            let start = self.cursor.position;
            let operand = match (
                punctuated.and_then(|()| self.operand(place, is_displacement(machine, opcode, index))),
                field.default,
            ) {
                (Ok(operand), _) => operand,
                // An optional operand is taken to be absent, unless it is the last and something is there.
                (Err(_), Some(default)) if index + 1 < places.len() || before.peek() != Some(b',') => {
                    self.cursor = before;
                    Operand::Integer(default)
                }
                (Err(mismatch), _) => {
                    self.cursor.position =
                        if matches!(mismatch, Mismatch::Operand) { start } else { self.cursor.position };
                    return Err(mismatch);
                }
            };
            reading.spans[index] = start.min(self.cursor.position)..self.cursor.position;
            reading.operands.push(operand);
        }
        self.punctuation(machine[opcode.suffix].as_bytes(), false)?;
        if self.cursor.is_at_end() { Ok(()) } else { Err(Mismatch::Surplus) }
    }

    /// An address that has no offset may still be written with one of zero.
    #[inline]
    fn punctuation(&mut self, expected: &[u8], allows_zero: bool) -> Match<()> {
        for &byte in expected {
            if byte == b'(' && allows_zero && !self.is_at_base() {
                self.zero_offset()?;
            }
            if !self.cursor.eat(byte) {
                return Err(Mismatch::Punctuation(byte));
            }
        }
        Ok(())
    }

    fn zero_offset(&mut self) -> Match<()> {
        let before = self.cursor;
        let outcome = match self.small_expression().ok() {
            _ if self.cursor.peek() != Some(b'(') => Ok(()),
            Some((None, value)) if self.known(value) == Some(0) => return Ok(()),
            Some(_) => Err(Mismatch::Offset),
            None => Ok(()),
        };
        self.cursor = before;
        outcome
    }

    /// Whether `(register)` comes next.
    #[inline]
    fn is_at_base(&self) -> bool {
        let mut cursor = self.cursor;
        cursor.eat(b'(') && self.register_named(cursor.word()).is_some() && cursor.eat(b')')
    }

    #[inline]
    pub(super) fn register_named(&self, name: &[u8]) -> Option<Register> {
        self.assembler.reader.registers.get(name).copied().or_else(|| {
            let index: usize = lossy(name.strip_prefix(STAND_IN_PREFIX.as_bytes())?).parse().ok()?;
            self.assembler.settings.encoder.stand_ins.get(index)?;
            u8::try_from(self.machine.registers.len() + index).ok().map(Register)
        })
    }

    #[inline]
    fn operand(&mut self, place: &rcc_machine::OpcodeOperand, is_displacement: bool) -> Match<Operand> {
        let field = &self.machine[place.field];
        match field.kind {
            FieldKind::Register => {
                let name = self.cursor.word();
                self.register_named(name).map(Operand::Register).ok_or(Mismatch::Operand)
            }
            FieldKind::Keyword => self.keyword(field).map(Operand::Integer).ok_or(Mismatch::Operand),
            FieldKind::Integer if is_displacement && self.is_at_base() => Ok(Operand::Integer(0)),
            _ if self.cursor.is_at_end() => Err(Mismatch::Operand),
            FieldKind::Integer => self.integer_operand(place),
            FieldKind::PcRelative | FieldKind::Symbol => self.address_operand(field),
        }
    }

    /// A keyword that is a floating-point number may be spelt in any way.
    fn keyword(&mut self, field: &Field) -> Option<i64> {
        let (machine, word) = (self.machine, self.cursor.take_while(|byte| byte != b',' && !is_blank(byte)));
        machine.keyword_value(field, &lossy(word)).or_else(|| {
            let number = parse_float::<Double>(word)?;
            if !word.iter().any(|byte| b".ep".contains(byte)) {
                return None;
            }
            let is_equal = |name: &str| parse_float::<Double>(name.as_bytes()) == Some(number);
            machine[field.keywords].iter().find(|keyword| is_equal(&machine[keyword.name])).map(|keyword| keyword.value)
        })
    }

    fn integer_operand(&mut self, place: &rcc_machine::OpcodeOperand) -> Match<Operand> {
        let field = &self.machine[place.field];
        if !field.keywords.is_empty()
            && let Some(value) = self.machine.keyword_value(field, &lossy(self.cursor.peek_word()))
        {
            self.cursor.word();
            return Ok(Operand::Integer(value));
        }
        match self.small_expression()? {
            (None, value) => {
                let Some(number) = self.known(value) else {
                    let takes_symbol = self.assembler.object.relocation_type(place, None).is_some();
                    return if takes_symbol { Ok(self.address(None, value)) } else { Err(Mismatch::Operand) };
                };
                // On RV32, 0xffffffff is -1.
                let wraps = field.is_signed() && !self.assembler.object.is_64_bit;
                Ok(Operand::Integer(if wraps && u32::try_from(number).is_ok() {
                    i64::from(number as i32)
                } else {
                    number
                }))
            }
            (operator, value) => Ok(self.address(operator, value)),
        }
    }

    fn address_operand(&mut self, field: &Field) -> Match<Operand> {
        // A symbol may have a register's name, but not if the compiler put that name here.
        let substitution = self.substitution(&(self.cursor.position..self.cursor.position));
        let is_operand = substitution.is_some_and(|row| row.constraint.contains(['r', 'f']))
            || self.cursor.rest().starts_with(STAND_IN_PREFIX.as_bytes());
        if is_operand && self.register_named(self.cursor.peek_word()).is_some() {
            return Err(Mismatch::Operand);
        }
        let (operator, value) = self.small_expression()?;
        if self.cursor.rest().get(..4).is_some_and(|suffix| suffix.eq_ignore_ascii_case(b"@plt")) {
            self.cursor.advance(4);
        }
        if field.kind == FieldKind::Symbol && operator.is_none() && self.known(value).is_some() {
            return Err(Mismatch::Operand);
        }
        Ok(self.address(operator, value))
    }

    fn address(&mut self, operator: Option<Id<Relocation>>, value: Value) -> Operand {
        let (symbol, addend) = match value {
            Value { plus: Some(symbol), minus: None, constant } => (symbol, constant),
            _ => (self.assembler.object.symbols.add(Name::EMPTY, Definition::Equal(value)), 0),
        };
        Operand::Address(Address { symbol: symbol.into(), addend, operator })
    }

    /// An expression that may be under an operator, which applies to all that follows it: `%lo(x)+4` is `%lo(x+4)`.
    #[inline]
    fn small_expression(&mut self) -> Result<(Option<Id<Relocation>>, Value)> {
        let mut cursor = self.cursor;
        let parentheses = std::iter::from_fn(|| cursor.eat(b'(').then_some(())).count();
        let start = cursor.position;
        if !cursor.eat(b'%') {
            return Ok((None, self.expression()?));
        }
        let (machine, name) = (self.machine, cursor.word());
        let mut operators = machine.rows::<Relocation>();
        let operator = operators.find(|(_, row)| machine[row.name].as_bytes().eq_ignore_ascii_case(name));
        let (operator, _) = operator
            .ok_or_else(|| fault_at(start, unknown("operator", &lossy(name), "%", machine.names::<Relocation>())))?;
        self.cursor = cursor;
        let value = self.expression()?;
        (0..parentheses).try_for_each(|_| self.expect(b')'))?;
        Ok((Some(operator), value))
    }

    /// `.insn FORMAT OPERANDS`, `.insn VALUE` or `.insn LENGTH, VALUE`.
    pub(super) fn insn(&mut self) -> Result {
        let mut after = self.cursor;
        let mnemonic = [b".insn ", after.word()].concat();
        if !after.is_at_end() && !self.opcodes_named(&mnemonic).is_empty() {
            self.cursor = after;
            return self.instruction(&mnemonic);
        }
        let first = self.constant()?;
        let second = if self.cursor.eat(b',') { Some(self.constant()?) } else { None };
        let word = second.unwrap_or(first) as u64;
        let size = instruction_length(word as u16);
        if second.is_some() && first != size.into() {
            return Err(self.fault(format!("the low bits of {word:#x} say that it has {size} bytes, not {first}")));
        } else if size < 8 && word >> (8 * size) != 0 {
            return Err(self.fault(format!("{word:#x} does not fit the {size} bytes that its low bits say it has")));
        }
        self.assembler.raw_instruction(word, size);
        Ok(())
    }
}
