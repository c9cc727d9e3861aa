//! Chooses operands that a pattern takes: its immediates, and the registers of its other operands.

use fastrand::Rng;
use rcc_machine::{
    ArgumentKind, Expression, GroupWord, InsnCode, Leaf, Leaves, Mode, OperandRole, PatternOperand, Recipe, Register,
    RegisterSet, TargetMachine, TemplateLine,
};

use super::Claim;

/// How hard to look for operands that pass a pattern's predicates and condition.
const ATTEMPTS: usize = 20_000;

pub struct Sample {
    pub claim: Claim,
    /// By operand number.
    pub leaves: Vec<Leaf>,
    /// For an immediate whose every value in a range is allowed and is used as it is, that range.
    pub ranges: Vec<Option<(i64, i64)>>,
    pub results: Vec<Register>,
    /// By slot, where it holds a register.
    pub arguments: Vec<Option<Register>>,
}

/// Mostly the integers at which operations change their behaviour: small ones, runs of ones, and their neighbours.
pub fn integer(random: &mut Rng, mode: Mode) -> i64 {
    let width = if mode == Mode::Void { 64 } else { mode.bits().min(64) };
    let run = (u64::MAX >> random.u32(64 - width..64)) as i64;
    let value = match random.u8(..10) {
        0 => random.i64(-2..=4),
        1 | 2 => random.i64(0..=i64::from(width)),
        3 => random.i64(-4100..=4100),
        4 => run,
        5 => run << random.u32(..width),
        6 => 1 << random.u32(..width),
        7 => run.wrapping_add(random.i64(-1..=2)),
        8 => random.i64(..) >> random.u32(..64) << random.u32(..13),
        _ => random.i64(..),
    };
    mode.wrap(if random.u8(..4) == 0 { !value } else { value })
}

/// The bits of a value. Floats are zeros, infinities, NaNs and numbers near one as often as not.
pub fn value(random: &mut Rng, mode: Mode) -> u128 {
    let bits = if mode.is_float() && random.bool() {
        let special = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -2.0, 3e9, -1e19, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]
            [random.usize(..12)];
        let wide = rcc_simulator::float::widen(Mode::DF, special.to_bits().into()).value;
        rcc_simulator::float::FloatState::default().narrow(mode, wide).into()
    } else {
        integer(random, Mode::integer_of_bytes(mode.bytes().into()).unwrap_or(Mode::DI)) as u128
    };
    bits & mode.mask()
}

impl Sample {
    pub fn new(machine: &TargetMachine, claim: Claim, random: &mut Rng) -> Option<Sample> {
        let leaves = (0..ATTEMPTS).find_map(|_| leaves(machine, claim, random))?;
        let mut sample =
            Sample { claim, ranges: vec![None; leaves.len()], leaves, results: Vec::new(), arguments: Vec::new() };
        if let Some(insn) = claim.insn {
            (0..ATTEMPTS).find_map(|_| sample.assign_registers(machine, insn, random))?;
            sample.find_ranges(machine, insn);
        }
        Some(sample)
    }

    /// For each result and argument, the first that has the same register.
    pub fn overlaps(&self) -> Vec<Option<usize>> {
        let registers: Vec<_> = self.results.iter().copied().map(Some).chain(self.arguments.iter().copied()).collect();
        registers.iter().map(|register| register.and(registers.iter().position(|other| other == register))).collect()
    }

    /// Draws from just a few registers of each class, so that they often coincide, and fails if they must not.
    fn assign_registers(&mut self, machine: &TargetMachine, insn: InsnCode, random: &mut Rng) -> Option<()> {
        let (results, slots) = (machine.results(insn), machine.arguments(insn));
        let usable = machine.allocatable_registers() - machine.clobbers(insn);
        let mut latest = Register::ZERO;
        let mut draw = |constraints, word: GroupWord| {
            if word.index > 0 {
                return Some(Register(latest.0 + word.index));
            }
            let starts_group = |first: &Register| {
                first.0.is_multiple_of(word.count)
                    && (0..word.count).all(|index| usable.contains(Register(first.0 + index)))
            };
            let class: RegisterSet = machine.registers(constraints).iter().filter(starts_group).collect();
            let few = class.len().min(results.len() + slots.len());
            latest = class.iter().nth(class.len().checked_sub(1 + random.usize(..few.max(1)))?)?;
            Some(latest)
        };
        self.results = results.iter().map(|result| draw(result.constraints, result.word)).collect::<Option<_>>()?;
        self.arguments.clear();
        for slot in slots {
            let leaf = self.leaves[usize::from(slot.operand)];
            let register = match slot.kind {
                ArgumentKind::Tied(result) => Some(self.results[usize::from(result)]),
                _ if !slot.kind.can_be_register() || matches!(leaf, Leaf::Integer(_) | Leaf::Float(..)) => None,
                _ => Some(draw(slot.constraints, slot.word)?),
            };
            let is_overwritten_early = results.iter().zip(&self.results).zip(0..).any(|((result, &written), index)| {
                result.is_early_clobber && Some(written) == register && slot.kind != ArgumentKind::Tied(index)
            });
            let holds_another_kind = slots.iter().zip(&self.arguments).any(|(other, &held)| {
                register.is_some()
                    && held == register
                    && (self.leaves[usize::from(other.operand)] != leaf
                        || other.word != slot.word
                        || other.kind == ArgumentKind::Base)
            });
            if is_overwritten_early || holds_another_kind {
                return None;
            }
            self.arguments.push(register);
        }
        self.results.iter().enumerate().all(|(index, result)| !self.results[..index].contains(result)).then_some(())
    }

    fn find_ranges(&mut self, machine: &TargetMachine, insn: InsnCode) {
        let computes = |line: &TemplateLine| match *line {
            TemplateLine::Instruction { operands, .. } => {
                machine[operands].iter().any(|recipe| matches!(recipe, Recipe::Computed(_)))
            }
            TemplateLine::Label(_) => false,
        };
        if machine[self.claim.pattern].condition != Expression::TRUE
            || machine[machine[insn].template].iter().any(computes)
        {
            return;
        }
        for slot in machine.arguments(insn).iter().filter(|slot| slot.kind == ArgumentKind::Immediate) {
            if let [only] = machine[machine[slot.constraints].members] {
                self.ranges[usize::from(slot.operand)] = machine[only].range;
            }
        }
    }
}

fn leaves(machine: &TargetMachine, claim: Claim, random: &mut Rng) -> Option<Vec<Leaf>> {
    let pattern = &machine[claim.pattern];
    let mut leaves = Vec::new();
    for (operand, number) in machine[pattern.operands].iter().zip(0..) {
        let slot = claim.insn.and_then(|insn| machine.arguments(insn).iter().find(|slot| slot.operand == number));
        let predicate = operand.predicate.map(|predicate| &machine[predicate]);
        let mode = operand.mode;
        let constant = |random: &mut Rng| match mode.is_float() {
            true => Leaf::Float(mode, value(random, mode) as i64),
            false => Leaf::Integer(integer(random, mode)),
        };
        let leaf = match slot.map(|slot| slot.kind) {
            _ if operand.role == OperandRole::Label => Leaf::Label,
            Some(ArgumentKind::Base) => Leaf::Memory(mode),
            Some(ArgumentKind::RegisterOrZero) if random.u8(..4) == 0 => {
                if mode.is_float() {
                    Leaf::Float(mode, 0)
                } else {
                    Leaf::Integer(0)
                }
            }
            Some(ArgumentKind::Immediate) => {
                let constraints = slot?.constraints;
                (0..50)
                    .map(|_| constant(random))
                    .chain([Leaf::Symbol])
                    .find(|&leaf| machine.satisfies_any(constraints, &Leaves, leaf))?
            }
            None if operand.role == OperandRole::Input
                && predicate.is_some_and(|predicate| !predicate.takes_any_value) =>
            {
                constant(random)
            }
            _ => Leaf::Value(if mode == Mode::Void { machine.target.word_mode() } else { mode }),
        };
        leaves.push(leaf);
    }
    let passes = |(operand, &leaf): (&PatternOperand, &Leaf)| {
        operand.role == OperandRole::Operator
            || operand.predicate.is_none_or(|predicate| machine.passes(predicate, &Leaves, leaf))
    };
    let holds = || machine.evaluate(pattern.condition, &Leaves, &leaves) != 0;
    (machine[pattern.operands].iter().zip(&leaves).all(passes) && holds()).then_some(leaves)
}
