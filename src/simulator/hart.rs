//! The state of a processor, and the interpreter of instructions' semantics.

use rcc_machine::evaluate::{evaluate, signed};
use rcc_machine::{Code, Decoded, FieldKind, FieldPurpose, Mode, Register, TargetMachine, Term, TermKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use crate::Trap;
use crate::access::Watchpoint;
use crate::engine::Caches;
use crate::float::FloatState;
use crate::privileged::{Level, Privileged};
use crate::timing::PipelineId;
use crate::{Access, Memory};

pub struct Hart<'m> {
    pub machine: &'m TargetMachine<'m>,
    /// By register number. Integers are sign-extended to 64 bits, whatever XLEN is, and floats are NaN-boxed.
    pub registers: [u64; Register::LIMIT],
    pub pc: u64,
    /// Physical memory. Harts take turns, and hand it on.
    pub memory: Memory,
    pub float: FloatState,
    pub(crate) vector: crate::vector::VectorUnit,
    /// The instructions that have been started, whether or not they trapped.
    pub retired: u64,
    pub cycles: u64,
    pub(crate) reservation: Option<u64>,
    /// The CSRs that have no meaning here, and only keep what is written to them.
    pub(crate) plain_csrs: FxHashMap<u64, u64>,
    /// Only a hart on a board has privilege levels.
    pub(crate) privileged: Option<Box<Privileged>>,
    pub(crate) watchpoints: Vec<Watchpoint>,
    /// Whether the current instruction's accesses must be aligned.
    pub(crate) requires_alignment: bool,
    /// If the hart keeps one, what the current instruction has done.
    pub(crate) journal: Option<Vec<Event>>,
    /// The engine runs the hart until `retired` reaches `deadline`, and its operations until it reaches `pause`.
    pub(crate) deadline: u64,
    pub(crate) pause: u64,
    pub(crate) operations_left: usize,
    pub(crate) pipeline: PipelineId,
    pub(crate) caches: Caches,
    /// With their private state, once one has been run.
    pub(crate) models: Option<Box<rcc_model::Models<'m>>>,
}

pub(crate) enum Event {
    Register(Register),
    Csr(u64),
    FloatFlags,
    /// A return from a trap has changed `mstatus`.
    Status,
    /// The hart has left this level.
    Level(Level),
    Load(u64),
    Store(u64, Mode, u128),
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
            vector: Default::default(),
            retired: 0,
            cycles: 0,
            reservation: None,
            plain_csrs: FxHashMap::default(),
            privileged: None,
            watchpoints: Vec::new(),
            requires_alignment: false,
            journal: None,
            deadline: 0,
            pause: 0,
            operations_left: 0,
            pipeline: PipelineId::default(),
            caches: Caches::default(),
            models: None,
        }
    }

    #[inline]
    pub(crate) fn address_mask(&self) -> u64 {
        self.word_mode().mask() as u64
    }

    /// Ends the hart's run at the end of this trace, since an interrupt may be due.
    pub(crate) fn ask_for_attention(&mut self) {
        (self.deadline, self.pause) = (0, 0);
    }

    pub(crate) fn record(&mut self, event: Event) {
        if let Some(journal) = &mut self.journal {
            journal.push(event);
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
            let model = machine.model_of(decoded.opcode);
            self.run_model(model.ok_or_else(|| Trap::Undescribed(machine[opcode.mnemonic].to_owned()))?, decoded)?;
            self.pc = self.pc.wrapping_add(length.into()) & self.address_mask();
            return Ok(());
        }
        let rounding = machine.opcode_fields(decoded.opcode).position(|field| field.purpose == FieldPurpose::Rounding);
        self.float.choose_rounding(rounding.map(|index| decoded.operands[index] as u8))?;
        let current = Current { decoded, next_pc: self.pc.wrapping_add(length.into()) & self.address_mask() };
        let mut writes = Writes::new();
        machine[opcode.semantics].iter().try_for_each(|effect| self.effect(effect, &current, &mut writes))?;
        let mut next_pc = current.next_pc;
        // What may trap comes first, so that the instruction can be started again.
        for write in &writes {
            match *write {
                Write::Memory(address, mode, bits) => {
                    self.write_memory(address, &bits.to_le_bytes()[..mode.bytes() as usize])?;
                    self.record(Event::Store(address, mode, bits));
                }
                Write::Pc(target) if target % 4 != 0 && !self.machine.target.isa.has_compressed() => {
                    return Err(Trap::Misaligned(Access::Fetch, target));
                }
                Write::Pc(target) => next_pc = target,
                Write::Register(..) => {}
            }
        }
        for write in writes {
            if let Write::Register(register, mode, bits) = write {
                self.write_register(register, mode, bits);
                self.record(Event::Register(register));
            }
        }
        self.pc = next_pc;
        Ok(())
    }

    /// Applies a primitive on words outside any instruction.
    pub(crate) fn apply_primitive(&mut self, name: &str, operands: &[u64]) -> Result<u64, Trap> {
        self.apply_primitive_in(name, self.word_mode(), self.word_mode(), operands)
    }

    /// The first operand has the mode `from`.
    pub(crate) fn apply_primitive_in(
        &mut self,
        name: &str,
        mode: Mode,
        from: Mode,
        operands: &[u64],
    ) -> Result<u64, Trap> {
        let decoded = Decoded { opcode: rcc_machine::OpcodeId::new(0), operands: Default::default() };
        self.primitive(name, mode, from, operands, &Current { decoded: &decoded, next_pc: 0 })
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
            (TermKind::Operation(Code::Use), _) => {}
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
                match self.system_primitive(&machine[name], &operands, current)? {
                    Some(bits) => bits.into(),
                    None => self.primitive(&machine[name], mode, from, &operands, current)?.into(),
                }
            }
            TermKind::Operation(Code::Mem) => {
                let mut bytes = [0; 16];
                self.read_memory(operands[0] as u64, &mut bytes[..mode.bytes() as usize])?;
                self.record(Event::Load(operands[0] as u64));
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
