//! Modelled cycles: an in-order core with perfect caches, as `define_core` and the reservations describe it.
//!
//! An instruction starts once its registers are ready, the units that it needs are free, and its cycle has a slot left. A
//! jump or a taken branch adds the core's cost for one. Each block starts in a new cycle.
//!
//! A block's schedule is worked out once, as though nothing were pending. It is worked out again only on a run that finds
//! something which it needs still busy.

use rcc_machine::{Decoded, Insn, OpcodeId, Register, TargetMachine, TemplateLine, Timing, UnitUse};
use rustc_hash::FxHashMap;

use crate::simulator::Step;

/// The registers, and then the units.
const RESOURCES: usize = Register::LIMIT + u64::BITS as usize;

/// The cycle from which each resource is free.
type Board = [u64; RESOURCES];

/// A block's run on an idle core. Times count from its start.
pub(crate) struct Schedule {
    cycles: u64,
    /// When each resource is first needed.
    needs: Vec<(usize, u64)>,
    /// The resources that are still busy at the end, and until when.
    pending: Vec<(usize, u64)>,
}

pub(crate) struct Clock<'m> {
    machine: &'m TargetMachine<'m>,
    /// That of the first insn that is just this opcode, and of the first that has this value of the attribute `type`.
    by_opcode: FxHashMap<OpcodeId, Timing>,
    by_type: FxHashMap<usize, Timing>,
    board: Box<Board>,
    /// From when everything is free.
    horizon: u64,
}

impl<'m> Clock<'m> {
    pub fn new(machine: &'m TargetMachine<'m>) -> Clock<'m> {
        let (mut by_opcode, mut by_type) = (FxHashMap::default(), FxHashMap::default());
        for (code, insn) in machine.rows::<Insn>() {
            by_type.entry(insn.kind.into()).or_insert_with(|| machine.timing(code));
            if let &[TemplateLine::Instruction { opcodes, .. }] = &machine[insn.template]
                && machine.holds(insn.guard)
                && let Some(opcode) = machine.line_opcode(opcodes)
            {
                by_opcode.entry(opcode).or_insert_with(|| machine.timing(code));
            }
        }
        Clock { machine, by_opcode, by_type, board: Box::new([0; RESOURCES]), horizon: 0 }
    }

    pub fn taken_branch(&self) -> u64 {
        self.machine.core().taken_branch.into()
    }

    pub fn timing(&self, opcode: OpcodeId) -> Timing {
        let notes = &self.machine[self.machine[opcode].notes];
        let by_type = || self.by_type.get(&self.machine.attribute_value("type", &self.machine[notes.type_name])?);
        let timing = self.by_opcode.get(&opcode).or_else(by_type).copied().unwrap_or(Timing::SIMPLE);
        Timing { latency: notes.latency.unwrap_or(timing.latency), ..timing }
    }

    /// Gives each step its cycles on an idle core.
    pub fn schedule(&self, steps: &mut [Step]) -> Schedule {
        let (mut board, mut needs) = ([0; RESOURCES], Vec::new());
        let need = |resource, time| {
            if needs.iter().all(|&(known, _)| known != resource) {
                needs.push((resource, time));
            }
        };
        let cycles = issue(self.machine, steps, &mut board, 0, need, |step, cycles| step.cycles = cycles);
        let pending = board.into_iter().enumerate().filter(|&(_, time)| time > cycles).collect();
        Schedule { cycles, needs, pending }
    }

    /// Runs a block from the cycle `now`, and returns the cycle after its last.
    #[inline]
    pub fn run(&mut self, schedule: &Schedule, steps: &mut [Step], now: u64) -> u64 {
        if self.horizon > now && schedule.needs.iter().any(|&(resource, time)| self.board[resource] > now + time) {
            return self.run_stalled(steps, now);
        }
        for &(resource, time) in &schedule.pending {
            self.board[resource] = now + time;
            self.horizon = self.horizon.max(now + time);
        }
        now + schedule.cycles
    }

    fn run_stalled(&mut self, steps: &mut [Step], now: u64) -> u64 {
        let mut longest = 0;
        let end = issue(
            self.machine,
            steps,
            &mut self.board,
            now,
            |_, _| {},
            |step, cycles| {
                step.further_cycles += cycles as i64 - step.cycles as i64;
                let busy =
                    self.machine[step.timing.uses].iter().map(|used| u64::from(used.start) + u64::from(used.cycles));
                longest = busy.fold(longest.max(step.timing.latency.into()), u64::max);
            },
        );
        self.horizon = self.horizon.max(end + longest);
        end
    }
}

/// Starts the steps in turn from the cycle `end`, and returns the cycle after the last. `need` hears of each resource that
/// a step waits for, and `charge` of the cycles by which each step moves the clock.
fn issue(
    machine: &TargetMachine,
    steps: &mut [Step],
    board: &mut Board,
    mut end: u64,
    mut need: impl FnMut(usize, u64),
    mut charge: impl FnMut(&mut Step, u64),
) -> u64 {
    let mut free_slots = 0;
    for step in steps {
        let (effects, uses) = (&machine[machine[step.expanded.opcode].effects], &machine[step.timing.uses]);
        let written = || registers(&step.expanded, effects.written_operands).chain(effects.writes.iter());
        let touched = || registers(&step.expanded, effects.read_operands).chain(effects.reads.iter()).chain(written());
        let unit =
            |board: &Board, used: &UnitUse| units(used).min_by_key(|&unit| board[unit]).unwrap_or(Register::LIMIT);
        let for_units = uses.iter().map(|used| board[unit(board, used)].saturating_sub(used.start.into()));
        let earliest = if free_slots > 0 { end - 1 } else { end };
        let start = touched().map(|register| board[register.index()]).chain(for_units).fold(earliest, u64::max);

        touched().for_each(|register| need(register.index(), start));
        for register in written().filter(|&register| register != Register::ZERO) {
            board[register.index()] = start + u64::from(step.timing.latency);
        }
        for used in uses {
            units(used).for_each(|unit| need(unit, start + u64::from(used.start)));
            board[unit(board, used)] = start + u64::from(used.start) + u64::from(used.cycles);
        }
        free_slots = if start < end { free_slots - 1 } else { machine.core().issue - 1 };
        charge(step, start + 1 - end);
        end = start + 1;
    }
    end
}

fn units(used: &UnitUse) -> impl Iterator<Item = usize> + use<> {
    let choices = used.choices;
    (0..u64::BITS as usize).filter(move |unit| choices >> unit & 1 != 0).map(|unit| Register::LIMIT + unit)
}

/// The registers in the operands that have their bit set.
fn registers(decoded: &Decoded, operands: u8) -> impl Iterator<Item = Register> + use<> {
    let chosen = decoded.operands.into_iter().enumerate().filter(move |(index, _)| operands >> index & 1 != 0);
    chosen.map(|(_, number)| Register(number as u8))
}
