//! Says why an instruction cannot be assembled, in terms of the asm statement's operands where it has any.

use std::ops::Range;

use rcc_base::closest_spelling;
use rcc_machine::{Field, FieldKind, Notation, Opcode, OpcodeId, OpcodeKind, Register, RegisterSet};

use super::instruction::{Mismatch, Reading, is_displacement};
use super::{Fault, Parser, fault_at, lossy};
use crate::{Address, Operand};

pub(super) fn unknown<'k>(what: &str, name: &str, sigil: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    match closest_spelling(name, known) {
        Some(other) => format!("unknown {what} '{sigil}{name}'; did you mean '{sigil}{other}'?"),
        None => format!("unknown {what} '{sigil}{name}'"),
    }
}

/// How near an opcode came to suiting the text. The nearest is the one that is spoken of.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Nearness {
    is_only_off: bool,
    is_read_through: bool,
    /// How much of the text was read before the fault.
    position: usize,
    is_on: bool,
}

impl Parser<'_, '_> {
    pub(super) fn explain(&mut self, mnemonic: &[u8], candidates: &[OpcodeId]) -> Box<Fault> {
        let operands = self.cursor;
        let mut best: Option<(Nearness, Box<Fault>)> = None;
        // The forms that mark an instruction for the linker are meant only if there is an operator.
        let machine = self.machine;
        let is_marked = |id: OpcodeId| {
            machine[id].size > 0 && machine.opcode_fields(id).any(|field| field.kind == FieldKind::Symbol)
        };
        for &id in candidates.iter().filter(|&&id| !is_marked(id) || operands.rest().contains(&b'%')) {
            self.cursor = operands;
            let (nearness, fault) = self.objection(id);
            if best.as_ref().is_none_or(|(other, _)| nearness > *other) {
                best = Some((nearness, fault));
            }
        }
        best.map(|(_, fault)| fault).unwrap_or_else(|| {
            let known = self.machine.names::<Opcode>().chain(self.assembler.reader.macros.names());
            self.fault(unknown("mnemonic", &lossy(mnemonic), "", known))
        })
    }

    fn objection(&mut self, id: OpcodeId) -> (Nearness, Box<Fault>) {
        let (opcode, mut reading) = (&self.machine[id], Reading::default());
        let is_on = self.assembler.machine().holds(opcode.guard);
        let mismatch = self.read_operands(opcode, &mut reading).err();
        let misfit = (0..reading.operands.len()).find_map(|index| self.misfit(id, index, &reading, is_on));
        let is_only_off = mismatch.is_none() && misfit.is_none();
        let nearness =
            Nearness { is_only_off, is_read_through: mismatch.is_none(), position: self.cursor.position, is_on };
        let fault = misfit.or_else(|| mismatch.map(|mismatch| self.mismatch(id, mismatch, reading.operands.len())));
        (
            nearness,
            match fault {
                Some(fault) if is_on => fault,
                _ => self.fault(self.lack(opcode)),
            },
        )
    }

    /// What the target would need for an opcode that is off.
    fn lack(&self, opcode: &Opcode) -> String {
        let (machine, mnemonic) = (self.assembler.machine(), &self.machine[opcode.mnemonic]);
        let lack = machine.lack(machine[opcode.guard].test);
        match (lack.extension, lack.xlen) {
            (Some(name), _) if !machine.target.isa.has(name) => {
                let (initial, rest) = name.split_at(1);
                let separator = if rest.is_empty() { "" } else { "_" };
                format!("{mnemonic} needs {}{rest}: add {separator}{name} to -march", initial.to_uppercase())
            }
            (_, Some(xlen)) => format!("{mnemonic} exists only on RV{xlen}"),
            _ => format!("{mnemonic} is not available with -march={}", machine.target.isa.arch_string()),
        }
    }

    /// The instruction suits a macro, but not something that the macro expands to.
    pub(super) fn explain_expansion(&self, id: OpcodeId, reading: &Reading) -> Box<Fault> {
        let message = match reading.operands.last() {
            Some(Operand::Integer(value)) => format!("{value} does not fit in a register"),
            _ => format!("{} cannot take this operand", &self.machine[self.machine[id].mnemonic]),
        };
        fault_at(reading.operands.len().checked_sub(1).map_or(self.start, |last| reading.spans[last].start), message)
    }

    fn mismatch(&mut self, id: OpcodeId, mismatch: Mismatch, index: usize) -> Box<Fault> {
        if let Mismatch::Fault(fault) = &mismatch {
            self.cursor.position = fault.offset;
        }
        let (machine, position) = (self.machine, self.cursor.position);
        let (mnemonic, form) = (&machine[machine[id].mnemonic], machine.opcode_syntax(id));
        let word = self.next_token();
        let span = position..position + word.len();
        let message = match mismatch {
            // Two lines of a template with nothing between them leave a mnemonic stuck to an operand.
            _ if word.len() > 1 && self.ends_in_mnemonic(word) => {
                format!("unexpected '{}'; is a newline or ';' missing?", lossy(word))
            }
            Mismatch::Fault(fault) => return fault,
            Mismatch::Punctuation(b',') | Mismatch::Operand if word.is_empty() => {
                format!("too few operands for '{form}'")
            }
            Mismatch::Surplus if word == b"," => format!("too many operands for '{form}'"),
            Mismatch::Surplus => self.expected("the end of the instruction").message,
            Mismatch::Punctuation(byte) => {
                format!("{}; the form is '{form}'", self.expected(&format!("'{}'", char::from(byte))).message)
            }
            Mismatch::Offset => match self.substitution(&span) {
                Some(row) => format!(
                    "{} (\"{}\") has an offset, and {mnemonic} takes none; use the constraint \"A\"",
                    row.name, row.constraint
                ),
                None => format!("{mnemonic} takes an address with no offset"),
            },
            Mismatch::Operand
                if self.register_named(word).is_some() && is_displacement(machine, &machine[id], index) =>
            {
                let name = self.substitution(&span).map_or(lossy(word), |row| row.name.as_str().into());
                format!("{name} is a register, and {mnemonic} needs an address, such as 0({name})")
            }
            Mismatch::Operand => self.wrong_kind(mnemonic, &machine[machine[machine[id].operands][index].field], span),
        };
        fault_at(position, message)
    }

    /// Whether the word is a mnemonic, alone or after a number or a register's name.
    fn ends_in_mnemonic(&self, word: &[u8]) -> bool {
        let start = word.iter().take(4).rposition(u8::is_ascii_digit).map_or(0, |digit| digit + 1);
        self.machine.opcodes_named(&lossy(&word[start..])).next().is_some()
    }

    fn wrong_kind(&self, mnemonic: &str, field: &Field, span: Range<usize>) -> String {
        let (machine, word) = (self.machine, lossy(&self.cursor.text[span.clone()]));
        let keywords = || machine[field.keywords].iter().map(|keyword| &machine[keyword.name]);
        let wanted = match field.kind {
            FieldKind::Register => self.describe_registers(self.wanted_registers(field)),
            FieldKind::Keyword => format!("one of {}", keywords().collect::<Vec<_>>().join(", ")),
            FieldKind::Integer => "a constant".into(),
            FieldKind::PcRelative | FieldKind::Symbol => "a symbol".into(),
        };
        match (self.register_named(word.as_bytes()), self.substitution(&span)) {
            (Some(register), _) => format!("{}, and {mnemonic} needs {wanted}", self.describe(register, &span)),
            (None, Some(row)) => {
                let text = lossy(self.cursor.text.get(row.text.clone()).unwrap_or_default());
                format!("{} (\"{}\") is '{text}', and {mnemonic} needs {wanted}", row.name, row.constraint)
            }
            _ if field.kind != FieldKind::Integer => format!("{mnemonic} needs {wanted}, not '{word}'"),
            _ if field.keywords.is_empty() => format!("{mnemonic} needs a constant here, and this is not one"),
            _ => unknown(&machine[field.name].to_uppercase(), &word, "", keywords()),
        }
    }

    /// Why an operand that was read does not fit its field, if it does not.
    fn misfit(&self, id: OpcodeId, index: usize, reading: &Reading, is_on: bool) -> Option<Box<Fault>> {
        let (machine, opcode) = (self.machine, &self.machine[id]);
        let (place, operand) = (&machine[opcode.operands][index], reading.operands[index]);
        let (field, mnemonic) = (&machine[place.field], &machine[opcode.mnemonic]);
        let span = &reading.spans[index];
        let span = span.start..span.start + self.cursor.text[span.clone()].trim_ascii_end().len();
        let message = match operand {
            _ if self.assembler.settings.encoder.store(opcode, place, &operand).is_some() => return None,
            Operand::Register(register) if field.registers.contains(register) && !is_on => return None,
            Operand::Register(register) if self.wanted_registers(field).contains(register) => {
                format!("this target has no register {}", machine.register_name(register))
            }
            Operand::Register(register) => {
                let wanted = self.describe_registers(self.wanted_registers(field)).replace(" register", " one");
                format!("{}, and {mnemonic} needs {wanted}", self.describe(register, &span))
            }
            Operand::Integer(value) => match self.substitution(&span) {
                Some(row) => format!("{}, in {}", self.range_fault(field, value), row.name),
                None => self.range_fault(field, value),
            },
            Operand::Address(Address { operator: Some(operator), .. }) => {
                format!("{mnemonic} cannot take %{} here", &machine[machine[operator].name])
            }
            Operand::Address(_) if opcode.kind == OpcodeKind::Instruction => {
                format!("{mnemonic} needs an operator here")
            }
            Operand::Address(_) => format!("{mnemonic} cannot take a symbol here"),
        };
        Some(fault_at(span.start, message))
    }

    fn range_fault(&self, field: &Field, value: i64) -> String {
        let step = i64::from(field.alignment);
        let xlen = i64::from(self.assembler.machine().target.isa.xlen);
        let maximum = if field.is_below_xlen { field.maximum.min(xlen - 1) } else { field.maximum & -step };
        let (one, other) = (field.written(field.minimum as u64), field.written(maximum as u64));
        match field.notation {
            _ if value == 0 && field.is_nonzero => "0 is not allowed here".into(),
            Notation::Wrapped(_) => {
                format!("{value} is outside 0 to {other} and {one:#x} to {:#x}", field.written(u64::MAX))
            }
            _ if (one.min(other)..=one.max(other)).contains(&value) => format!("{value} is not a multiple of {step}"),
            _ => format!("{value} is outside {} to {}", one.min(other), one.max(other)),
        }
    }

    fn wanted_registers(&self, field: &Field) -> RegisterSet {
        *self.assembler.machine().field_class(field)
    }

    /// `%1 is a floating-point register ("f")`, or `fa0 is a floating-point register`.
    fn describe(&self, register: Register, span: &Range<usize>) -> String {
        if register.index() >= self.machine.registers.len() {
            return "the operand is in another register file".into();
        }
        let file = self.describe_registers(self.machine.register_file(register).registers());
        match self.substitution(span) {
            Some(row) => format!("{} is {file} (\"{}\")", row.name, row.constraint),
            None => format!("{} is {file}", lossy(&self.cursor.text[span.clone()])),
        }
    }

    fn describe_registers(&self, registers: RegisterSet) -> String {
        let machine = self.machine;
        let file = machine.register_file(registers.first().unwrap_or(Register::ZERO));
        let names = |set: RegisterSet, joint| {
            set.iter().map(|register| machine.register_name(register)).collect::<Vec<_>>().join(joint)
        };
        let kind = match &machine[file.name] {
            "x" => "an integer register".into(),
            "f" => "a floating-point register".into(),
            "v" => "a vector register".into(),
            other => format!("a register of the file '{other}'"),
        };
        let missing = file.registers() - registers;
        match (registers.len(), missing.len()) {
            (32.., _) if !(registers - file.registers()).is_empty() => "a register".into(),
            (_, 0) => kind,
            (1, _) => names(registers, ""),
            (_, 1 | 2) => format!("{kind} other than {}", names(missing, " and ")),
            _ => format!("one of {}", names(registers, ", ")),
        }
    }
}
