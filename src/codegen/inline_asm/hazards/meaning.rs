//! What one instruction reads and writes, from its opcode's effects and semantics.

use rcc_asm::Operand;
use rcc_machine::{Code, Flow, Mode, OpcodeId, Register, RegisterSet, TargetMachine, Term, TermKind, VectorGroup};

use super::interface::Interface;
use super::program::{Instruction, Kind, Shelf, Source};

/// An instruction's semantics, with its operands in place.
pub struct Meaning<'a> {
    pub machine: &'a TargetMachine<'a>,
    pub interface: &'a Interface,
    pub opcode: OpcodeId,
    pub operands: &'a [Operand],
}

impl Meaning<'_> {
    fn effects(&self) -> &[Term] {
        &self.machine[self.machine[self.opcode].semantics]
    }

    /// The logarithms of LMUL and of the element width, if the instruction sets them. One that takes them from a register
    /// is given the least that they could be.
    pub fn vector_shape(&self) -> Option<(i32, i32)> {
        let machine = self.machine;
        let writes = machine[machine[self.opcode].effects].writes;
        if writes.is_empty() || !writes.contains(machine.lookup_register("vtype")?) {
            return None;
        }
        let field = |start: &str| {
            machine.opcode_fields(self.opcode).zip(self.operands).find_map(|(field, &operand)| match operand {
                Operand::Integer(value) if machine[field.name].starts_with(start) => Some(value as i32),
                _ => None,
            })
        };
        let whole = field("vtype").unwrap_or(0);
        let (multiplier, width) = (field("lmul").unwrap_or(whole), field("sew").unwrap_or(whole >> 3));
        Some((multiplier << 29 >> 29, 3 + (width & 7)))
    }

    pub fn has_primitive(&self, wanted: &str) -> bool {
        self.effects()
            .iter()
            .any(|effect| matches!(effect.kind, TermKind::Primitive { name, .. } if self.machine.is_text(name, wanted)))
    }

    /// Fills in what any instruction's summary gives.
    pub fn registers(&self, instruction: &mut Instruction, (multiplier, element_bits): (i32, i32)) {
        let machine = self.machine;
        let (opcode, effects) = (&machine[self.opcode], &machine[machine[self.opcode].effects]);
        let source = if effects.loads || effects.is_volatile || effects.flow != Flow::Next {
            Source::Unknown
        } else {
            Source::Computed
        };
        let mut offset = 0;
        for (index, (place, &operand)) in machine[opcode.operands].iter().zip(self.operands).enumerate() {
            let register = match operand {
                Operand::Register(register) => register,
                Operand::Integer(integer) => {
                    offset = integer;
                    continue;
                }
                Operand::Address(_) => continue,
            };
            if machine[place.prefix].ends_with('(') {
                instruction.address = Some((register, offset));
            }
            instruction.takes_pairs |= matches!(machine[place.field].group, VectorGroup::Count(2..));
            let count = match machine[place.field].group {
                _ if register.index() >= machine.registers.len() => 1,
                VectorGroup::Count(count) => count.max(1),
                VectorGroup::Scaled(power) => 1 << (multiplier + i32::from(power)).clamp(0, 3),
                VectorGroup::Elements(bits) => 1 << (multiplier + bits.ilog2() as i32 - element_bits).clamp(0, 3),
            };
            let segments = if index == 0 && register.index() < machine.registers.len() {
                machine[opcode.notes].segments.max(1)
            } else {
                1
            };
            let group = (0..count * segments).map(|step| Register(register.0.saturating_add(step)));
            if effects.reads_operand(index) {
                instruction.reads.extend(group.clone());
            }
            if effects.writes_operand(index) {
                instruction.writes.extend(group.map(|register| (register, source)));
            }
        }
        instruction.reads.extend(effects.reads.iter());
        instruction.writes.extend(effects.writes.iter().map(|register| (register, Source::Unknown)));
        instruction.writes.retain(|write| write.0 != Register::ZERO);
        if instruction.loads || instruction.stores {
            let other = || instruction.reads.iter().copied().find(|read| !self.is_stored(*read)).map(|base| (base, 0));
            instruction.address = instruction.address.or_else(other);
        }
        let type_name = &machine[machine[opcode.notes].type_name];
        instruction.kind = match () {
            () if self.has_primitive("ecall") => Kind::SystemCall,
            () if self.has_primitive("ebreak") => Kind::Breakpoint,
            () if type_name == "csr" || effects.is_volatile && opcode.semantics.is_empty() => Kind::Volatile,
            () => Kind::Plain,
        };
    }

    fn is_stored(&self, register: Register) -> bool {
        self.effects().iter().any(|effect| match &self.machine[effect.operands] {
            [destination, source] => {
                destination.kind == TermKind::Operation(Code::Mem) && self.register(source) == Some(register)
            }
            _ => false,
        })
    }

    fn register(&self, term: &Term) -> Option<Register> {
        match term.kind {
            TermKind::Operand(index) => {
                if let Operand::Register(register) = self.operands[usize::from(index)] {
                    Some(register)
                } else {
                    None
                }
            }
            TermKind::Register(register) => Some(register),
            _ => None,
        }
    }

    fn integer(&self, term: &Term) -> Option<i64> {
        match term.kind {
            TermKind::Operand(index) if let Operand::Integer(integer) = self.operands[usize::from(index)] => {
                Some(integer)
            }
            TermKind::Integer(integer) => Some(integer),
            _ => (self.register(term) == Some(Register::ZERO)).then_some(0),
        }
    }

    /// Whether the term covers all the bits of the register.
    fn is_whole(&self, term: &Term, register: Register) -> bool {
        let class = self
            .interface
            .in_register(register)
            .next()
            .map_or(RegisterSet::only(register), |(_, operand)| operand.class);
        let width = class.first().map_or(Mode::TI, |first| self.machine.register_mode(first));
        term.mode_on(&self.machine.target).bits() >= width.bits()
    }

    /// Sharpens the summary with what the semantics say of copies, saves and restores.
    pub fn refine(&self, instruction: &mut Instruction) {
        let shelf = instruction.address.map(|(base, offset)| Shelf::Memory { base, offset });
        for effect in self.effects() {
            match (effect.kind, &self.machine[effect.operands]) {
                (TermKind::Operation(Code::Set), [destination, source]) => {
                    match (self.register(destination), self.register(source)) {
                        (Some(written), _) => {
                            let found = self
                                .source(source, shelf)
                                .filter(|&found| found == Source::Number || self.is_whole(destination, written));
                            if found == Some(Source::Number) {
                                instruction.reads.clear();
                            }
                            for write in instruction.writes.iter_mut().filter(|write| write.0 == written) {
                                write.1 = found.unwrap_or(write.1);
                            }
                        }
                        (None, Some(saved)) if destination.kind == TermKind::Operation(Code::Mem) => {
                            instruction.saves = shelf.map(|shelf| (saved, shelf, self.is_whole(source, saved)));
                        }
                        _ => {}
                    }
                }
                (TermKind::Primitive { name, .. }, [number, source]) if self.machine.is_text(name, "write_csr") => {
                    instruction.saves = self
                        .register(source)
                        .zip(self.integer(number))
                        .map(|(saved, number)| (saved, Shelf::Csr(number), true));
                }
                _ => {}
            }
        }
    }

    fn source(&self, term: &Term, shelf: Option<Shelf>) -> Option<Source> {
        let copy = |register: &Term, offset| Some(Source::Copy(self.register(register)?, offset));
        match (term.kind, &self.machine[term.operands]) {
            (TermKind::Operation(Code::Mem), _) => shelf.map(Source::Shelf),
            (TermKind::Primitive { name, .. }, [number]) if self.machine.is_text(name, "read_csr") => {
                Some(Source::Shelf(Shelf::Csr(self.integer(number)?)))
            }
            (TermKind::Operation(Code::Bitcast), [only]) => copy(only, 0),
            (TermKind::Operation(code), [left, right]) => match (code, self.integer(left), self.integer(right)) {
                (_, Some(_), Some(_)) | (Code::Div | Code::Udiv, _, Some(0)) => Some(Source::Number),
                (Code::Plus, _, Some(offset)) => copy(left, offset),
                (Code::Ior | Code::Xor, _, Some(0)) => copy(left, 0),
                (Code::Plus | Code::Ior, Some(0), _) => copy(right, 0),
                _ if self.register(left)? != self.register(right)? => None,
                (Code::Xor | Code::Minus, ..) if !term.mode.is_some_and(Mode::is_float) => Some(Source::Number),
                (Code::Copysign | Code::And | Code::Ior, ..) => copy(left, 0),
                _ => None,
            },
            _ => copy(term, 0),
        }
    }
}
