//! The state of a processor, and the interpreter of instructions' semantics.

use std::fmt;

use rcc_machine::evaluate::{evaluate, signed};
use rcc_machine::{Code, Decoded, FieldKind, FieldPurpose, Mode, Register, TargetMachine, Term, TermKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Memory;
use crate::float::FloatState;

/// Why an instruction did not simply complete.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Trap {
    /// `ecall`, which the caller serves.
    EnvironmentCall,
    Breakpoint,
    /// The code may have changed. The instruction has completed.
    InstructionFence,
    Illegal,
    BadAccess {
        address: u64,
        writes: bool,
    },
    /// The description does not say enough to simulate this.
    Undescribed(String),
}

impl fmt::Display for Trap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Trap::EnvironmentCall => formatter.write_str("environment call"),
            Trap::Breakpoint => formatter.write_str("breakpoint"),
            Trap::InstructionFence => formatter.write_str("instruction fence"),
            Trap::Illegal => formatter.write_str("illegal instruction"),
            Trap::BadAccess { address, writes: true } => write!(formatter, "cannot write address {address:#x}"),
            Trap::BadAccess { address, writes: false } => write!(formatter, "cannot read address {address:#x}"),
            Trap::Undescribed(what) => write!(formatter, "the description gives no semantics for '{what}'"),
        }
    }
}

pub struct Hart<'m> {
    pub machine: &'m TargetMachine<'m>,
    /// By register number. Integers are sign-extended to 64 bits, whatever XLEN is, and floats are NaN-boxed.
    pub registers: [u64; Register::LIMIT],
    pub pc: u64,
    pub memory: Memory,
    pub float: FloatState,
    pub retired: u64,
    pub cycles: u64,
    pub(crate) reservation: Option<u64>,
    /// The CSRs that have no meaning here, and only keep what is written to them.
    pub(crate) plain_csrs: FxHashMap<u64, u64>,
}

/// A change that waits until every effect of the instruction has read the old state.
enum Write {
    Register(Register, Mode, u128),
    Memory(u64, Mode, u128),
    Pc(u64),
}

type Writes = SmallVec<[Write; 4]>;

/// The instruction that is being executed.
pub(crate) struct Current<'a> {
    pub decoded: &'a Decoded,
    next_pc: u64,
}

impl<'m> Hart<'m> {
    pub fn new(machine: &'m TargetMachine<'m>) -> Hart<'m> {
        Hart {
            machine,
            registers: [0; Register::LIMIT],
            pc: 0,
            memory: Memory::default(),
            float: FloatState::default(),
            retired: 0,
            cycles: 0,
            reservation: None,
            plain_csrs: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn word_mode(&self) -> Mode {
        self.machine.target.word_mode()
    }

    /// An integer register, unsigned.
    pub fn word(&self, register: Register) -> u64 {
        self.word_mode().unsigned(self.registers[register.index()] as i64)
    }

    pub fn set_word(&mut self, register: Register, value: u64) {
        self.write_register(register, self.word_mode(), value.into());
    }

    /// Whether a double takes this register and the next, as under Zdinx on RV32.
    fn is_pair(&self, register: Register, mode: Mode) -> bool {
        register.is_integer() && mode.bits() > self.word_mode().bits()
    }

    /// A float that is not properly NaN-boxed reads as the canonical NaN.
    #[inline]
    pub fn read_register(&self, register: Register, mode: Mode) -> u128 {
        let bits = self.registers[register.index()];
        if register.is_float() && mode.is_float() && bits | mode.mask() as u64 != u64::MAX {
            return crate::float::canonical_nan(mode).into();
        }
        if self.is_pair(register, mode) && register != Register::ZERO {
            return (self.word(register) | self.word(Register(register.0 + 1)) << 32).into();
        }
        u128::from(bits) & mode.mask()
    }

    #[inline]
    pub fn write_register(&mut self, register: Register, mode: Mode, bits: u128) {
        if register == Register::ZERO {
            return;
        }
        if self.is_pair(register, mode) {
            self.set_word(Register(register.0 + 1), (bits >> 32) as u64);
            return self.set_word(register, bits as u64);
        }
        self.registers[register.index()] =
            if register.is_float() { (bits | !mode.mask()) as u64 } else { signed(mode, bits) as u64 };
    }

    /// Executes an uncompressed instruction that takes `length` bytes at `pc`. After a trap `pc` is unchanged.
    pub fn execute(&mut self, decoded: &Decoded, length: u8) -> Result<(), Trap> {
        let machine = self.machine.machine;
        let opcode = &machine[decoded.opcode];
        if opcode.semantics.is_empty() {
            return Err(Trap::Undescribed(machine[opcode.mnemonic].to_owned()));
        }
        let rounding = machine.opcode_fields(decoded.opcode).position(|field| field.purpose == FieldPurpose::Rounding);
        self.float.choose_rounding(rounding.map(|index| decoded.operands[index] as u8))?;
        let current = Current { decoded, next_pc: self.pc.wrapping_add(length.into()) };
        let mut writes = Writes::new();
        machine[opcode.semantics].iter().try_for_each(|effect| self.effect(effect, &current, &mut writes))?;
        let mut next_pc = current.next_pc;
        for write in writes {
            match write {
                Write::Register(register, mode, bits) => self.write_register(register, mode, bits),
                Write::Memory(address, mode, bits) => {
                    self.memory.write(address, &bits.to_le_bytes()[..mode.bytes() as usize])?
                }
                Write::Pc(target) => next_pc = target,
            }
        }
        self.pc = next_pc;
        Ok(())
    }

    fn effect(&mut self, effect: &Term, current: &Current, writes: &mut Writes) -> Result<(), Trap> {
        let machine = self.machine.machine;
        match (effect.kind, &machine[effect.operands]) {
            (TermKind::Operation(Code::If), [condition, then]) => {
                if self.value(condition, current)? != 0 {
                    self.effect(then, current, writes)?;
                }
            }
            (TermKind::Operation(Code::Parallel), effects) => {
                effects.iter().try_for_each(|effect| self.effect(effect, current, writes))?;
            }
            (TermKind::Operation(Code::Set), [destination, source]) => {
                let (mode, bits) = (destination.mode_on(&self.machine.target), self.value(source, current)?);
                writes.push(match (destination.kind, &machine[destination.operands]) {
                    (TermKind::Operand(index), _) => {
                        Write::Register(Register(current.decoded.operands[usize::from(index)] as u8), mode, bits)
                    }
                    (TermKind::Register(register), _) => Write::Register(register, mode, bits),
                    (_, [address]) => Write::Memory(self.value(address, current)? as u64, mode, bits),
                    _ => Write::Pc(bits as u64),
                });
            }
            _ => drop(self.value(effect, current)?),
        }
        Ok(())
    }

    /// The bits of a term, zero-extended.
    fn value(&mut self, term: &Term, current: &Current) -> Result<u128, Trap> {
        let (machine, target) = (self.machine.machine, &self.machine.target);
        let mode = term.mode_on(target);
        let children = &machine[term.operands];
        let operands =
            children.iter().map(|child| self.value(child, current)).collect::<Result<SmallVec<[u128; 3]>, _>>()?;
        let from = children.first().map_or(Mode::Void, |first| first.mode_on(target));
        let bits = match term.kind {
            TermKind::Operand(index) => {
                let value = current.decoded.operands[usize::from(index)];
                let field = &machine[machine[machine[current.decoded.opcode].operands][usize::from(index)].field];
                if field.kind == FieldKind::Register {
                    self.read_register(Register(value as u8), mode)
                } else {
                    value as u128
                }
            }
            TermKind::Register(register) => self.read_register(register, mode),
            TermKind::Integer(integer) => integer as u128,
            TermKind::Pc => self.pc.into(),
            TermKind::NextPc => current.next_pc.into(),
            TermKind::Primitive { name, .. } => {
                let operands: SmallVec<[u64; 3]> = operands.iter().map(|&bits| bits as u64).collect();
                self.primitive(&machine[name], mode, from, &operands, current)?.into()
            }
            TermKind::Operation(Code::Mem) => {
                let mut bytes = [0; 16];
                self.memory.read(operands[0] as u64, &mut bytes[..mode.bytes() as usize])?;
                u128::from_le_bytes(bytes)
            }
            TermKind::Operation(code) => {
                let rounded = self.float.operation(code, mode, from, &operands).map(u128::from);
                let bits = rounded.or_else(|| evaluate(code, mode, from, &operands).map(|outcome| outcome.bits));
                bits.ok_or_else(|| Trap::Undescribed(format!("{code}:{mode}")))?
            }
        };
        Ok(bits & mode.mask())
    }
}
