//! Runs one sample on one set of values.

use std::fmt::Write;

use fastrand::Rng;
use rcc_machine::evaluate::signed;
use rcc_machine::{ArgumentKind, InsnCode, Leaf, Mode, Register};

use super::Verdict;
use super::formula::{Effect, Formula};
use super::sample::{self, Sample};
use super::template::{BRANCH_TARGET, LINE_BYTES, Line, instantiate};
use rcc_simulator::{Hart, Trap, float};

pub const MEMORY_SIZE: u64 = 1 << 32;
/// The bytes on each side of an access that must not change.
const MARGIN: u64 = 16;
const MOST_STEPS: usize = 1000;

/// What memory holds at first.
fn initial_byte(address: u64, seed: u64) -> u8 {
    ((address ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u8
}

struct Trial<'t, 'm> {
    hart: &'t mut Hart<'m>,
    sample: &'t Sample,
    /// By operand number.
    inputs: Vec<u128>,
    seed: u64,
    /// The addresses that the pattern reads or writes.
    touched: Vec<u64>,
    listing: String,
}

pub fn run(hart: &mut Hart, sample: &Sample, random: &mut Rng) -> Result<(), Verdict> {
    let machine = hart.machine;
    let effects = sample.effects(machine)?;
    let flags = sample.claim.insn.map(|insn| machine[insn].flags);
    // Operands that may be parts of an address stay small enough to be in memory.
    let has_address = flags.is_some_and(|flags| flags.loads || flags.stores)
        && !sample.leaves.iter().any(|leaf| matches!(leaf, Leaf::Memory(_)));
    let input = |leaf: &Leaf| match *leaf {
        Leaf::Value(mode) if has_address && mode.is_integer() => random.u128(0x4000..0x10_0000) & mode.mask(),
        Leaf::Value(mode) => sample::value(random, mode),
        Leaf::Memory(_) => random.u128(0x1000..0x2000) * 16,
        Leaf::Integer(value) => value as u128,
        _ => 0,
    };
    let inputs = sample.leaves.iter().map(input).collect();
    let mut trial = Trial { hart, sample, inputs, seed: random.u64(..), touched: Vec::new(), listing: String::new() };
    match (sample.claim.insn, effects.as_slice()) {
        (Some(insn), _) => trial.insn(insn, &effects, random),
        (None, [Effect::Set { value, .. }]) => {
            let (expected, found) = (trial.evaluate(value)?, trial.evaluate(&sample.expansion(machine)?)?);
            trial.compare("the result", value.mode, expected, found)
        }
        (None, _) => Err("it expands more than a value".into()),
    }
}

impl Trial<'_, '_> {
    fn evaluate(&mut self, formula: &Formula) -> Result<u128, Verdict> {
        let mut load = |address: u64, mode: Mode| {
            self.touched.push(address);
            (0..u64::from(mode.bytes()))
                .rev()
                .fold(0, |bits, index| bits << 8 | u128::from(initial_byte(address.wrapping_add(index), self.seed)))
        };
        Ok(formula.evaluate(&self.inputs, &mut load)?)
    }

    fn wrong(&self, complaint: &str) -> Verdict {
        let mut text = self.listing.clone();
        for (number, (leaf, bits)) in self.sample.leaves.iter().zip(&self.inputs).enumerate() {
            let is_input = self.hart.machine[self.hart.machine[self.sample.claim.pattern].operands][number].role
                != rcc_machine::OperandRole::Output;
            let _ = match leaf {
                Leaf::Integer(value) => write!(text, "%{number} = {value}, "),
                Leaf::Value(_) | Leaf::Memory(_) if is_input => write!(text, "%{number} = {bits:#x}, "),
                _ => Ok(()),
            };
        }
        Verdict::Wrong(text + complaint)
    }

    fn compare(&self, what: &str, mode: Mode, expected: u128, found: u128) -> Result<(), Verdict> {
        let is_nan = |bits| mode.is_float() && float::is_nan(mode, bits);
        if expected == found || is_nan(expected) && is_nan(found) {
            return Ok(());
        }
        Err(self.wrong(&format!("{what} should be {expected:#x}, and is {found:#x}")))
    }

    /// Gives the operands' registers their values, and returns the displacement of the one in memory.
    fn set_up(&mut self, insn: InsnCode, random: &mut Rng) -> i64 {
        let machine = self.hart.machine;
        let slots = machine.arguments(insn);
        let may_displace = slots.iter().any(|slot| slot.kind == ArgumentKind::Displacement { is_allowed: true });
        let displacement = if may_displace { random.i64(-2048..2048) } else { 0 };
        for register in machine.allocatable_registers().iter() {
            self.hart.write_register(register, machine.register_mode(register).min(Mode::DF), random.u128(..));
        }
        self.hart.float = Default::default();
        for (index, (slot, register)) in slots.iter().zip(&self.sample.arguments).enumerate() {
            let (Some(register), number) = (*register, usize::from(slot.operand)) else { continue };
            if let Some(earlier) = self.sample.arguments[..index].iter().position(|&other| other == Some(register)) {
                self.inputs[number] = self.inputs[usize::from(slots[earlier].operand)];
            }
            match self.sample.leaves[number] {
                // The first word's slot has filled the group.
                _ if slot.word.index > 0 => {}
                Leaf::Value(mode) => self.hart.write_register(register, mode, self.inputs[number]),
                _ => self.hart.set_word(register, (self.inputs[number] as u64).wrapping_sub(displacement as u64)),
            }
        }
        displacement
    }

    fn execute(&mut self, lines: &[Line]) -> Result<(), Verdict> {
        self.hart.pc = 0;
        for _ in 0..MOST_STEPS {
            let Some(line) = lines.get((self.hart.pc / u64::from(LINE_BYTES)) as usize) else { return Ok(()) };
            if line.loads_constant {
                self.hart.set_word(Register(line.decoded.operands[0] as u8), line.decoded.operands[1] as u64);
                self.hart.pc += u64::from(LINE_BYTES);
                continue;
            }
            match self.hart.execute(&line.decoded.expanded(self.hart.machine), LINE_BYTES) {
                Ok(()) => {}
                Err(Trap::Undescribed(_)) => return Err("one of its instructions has no semantics".into()),
                Err(trap) => return Err(self.wrong(&format!("it traps: {trap}"))),
            }
        }
        Err(self.wrong("it does not end"))
    }

    fn insn(&mut self, insn: InsnCode, effects: &[Effect], random: &mut Rng) -> Result<(), Verdict> {
        let machine = self.hart.machine;
        let displacement = self.set_up(insn, random);
        let (mut results, mut stores, mut is_taken) = (Vec::new(), Vec::new(), false);
        for effect in effects {
            match effect {
                Effect::Set { operand, value } => {
                    results.push((*operand, value.specified_mode(), self.evaluate(value)?))
                }
                Effect::Store { address, value } => {
                    stores.push((self.evaluate(address)? as u64, value.mode, self.evaluate(value)?))
                }
                Effect::Branch { condition } => is_taken = self.evaluate(condition)? != 0,
            }
        }
        self.touched.extend(stores.iter().map(|store| store.0));
        if self.touched.iter().any(|address| !(MARGIN..MEMORY_SIZE - 2 * MARGIN).contains(address)) {
            return Ok(());
        }
        let watched: Vec<u64> =
            self.touched.iter().flat_map(|&address| address - MARGIN..address + 2 * MARGIN).collect();
        for &address in &watched {
            let _ = self.hart.memory.store(address, 1, initial_byte(address, self.seed).into());
        }

        let lines = instantiate(machine, self.sample, insn, displacement)?;
        self.listing = lines.iter().map(|line| format!("`{}`; ", line.decoded.text(machine))).collect();
        let before = self.hart.registers;
        self.execute(&lines)?;

        self.compare("whether it branches", Mode::SI, is_taken.into(), (self.hart.pc as i64 == BRANCH_TARGET).into())?;
        for (operand, mode, expected) in results {
            let index = machine[machine[insn].operands][operand].result.ok_or("it writes an input")?;
            let register = self.sample.results[usize::from(index)];
            self.compare(&format!("%{operand}"), mode, expected, self.hart.read_register(register, mode))?;
            if mode == Mode::SI
                && register.is_integer()
                && self.hart.registers[register.index()] != signed(mode, expected) as u64
            {
                return Err(self.wrong(&format!("%{operand} is not sign-extended, as every SI value must be")));
            }
        }
        for address in watched {
            let store = stores.iter().find(|store| (store.0..store.0 + u64::from(store.1.bytes())).contains(&address));
            let expected =
                store.map_or(initial_byte(address, self.seed), |store| (store.2 >> (8 * (address - store.0))) as u8);
            let found = self.hart.memory.load(address, 1).unwrap_or_default();
            self.compare(&format!("the byte at {address:#x}"), Mode::QI, expected.into(), found.into())?;
        }
        let kept = machine.present_registers() - machine.clobbers(insn) - self.sample.results.iter().copied().collect();
        match kept.iter().find(|register| self.hart.registers[register.index()] != before[register.index()]) {
            Some(register) => Err(self.wrong(&format!("it changes {}", machine.register_name(register)))),
            None => Ok(()),
        }
    }
}
