//! Runs a hart quickly.
//!
//! [`Hart::execute`] interprets any semantics, and is the reference. The engine decodes code once, into [`traces`], and
//! [`lower`]s each instruction whose semantics it can to a few [`operations`], which run as [`native`] code or else by their
//! [`handlers`]. Operations only ever do the usual case. Traps, devices and all else are the interpreter's, to which they
//! hand an instruction over.
//!
//! A hart runs until its deadline, which it notices only when it leaves a trace. Tracing follows the same traces with the
//! interpreter alone, and a breakpoint moves no trace's end, so watching a program does not change when interrupts arrive.

mod caches;
mod float_operations;
mod handlers;
mod loops;
mod lower;
mod lower_float;
mod lower_value;
mod native;
mod operations;
mod traces;

use rcc_machine::{Flow, TargetMachine};

use crate::hart::Event;
use crate::misses::Misses;
use crate::profile::Profile;
use crate::timing::PipelineId;
use crate::{Hart, Trap};
pub(crate) use caches::Caches;
use operations::{Exit, UNLINKED};
pub use traces::Instruction;
use traces::{Step, Traces};

/// Handlers return after about this many instructions, which bounds the stack in a build whose calls nest.
const LONGEST_RUN: u64 = if cfg!(debug_assertions) { 1 << 7 } else { 1 << 11 };

/// Is shown each instruction that has been executed, with its address and whether it completed. An error ends the run.
pub type Observer<'o> = dyn FnMut(&mut Hart, u64, &Instruction, bool) -> std::io::Result<()> + 'o;

pub(crate) struct Engine<'m> {
    traces: Traces<'m>,

    pub profile: Option<Profile>,
    /// With these, the interpreter does everything.
    misses: Option<Misses>,
}

/// How a hart came to the end of what it was following.
enum End {
    /// It has left a trace, perhaps by this operation, which is a branch that has no link yet.
    Trace(Option<usize>),
    /// A single step has ended within a trace.
    Step,
}

impl<'m> Engine<'m> {
    pub fn new(machine: &'m TargetMachine<'m>, traps_misaligned: bool, may_compile: bool) -> Engine<'m> {
        let mut traces = Traces::new(machine);
        traces.traps_misaligned = traps_misaligned;
        traces.native = if may_compile { native::Native::new() } else { None };
        Engine { traces, profile: None, misses: Misses::new(machine.core()) }
    }

    pub fn set_breakpoint(&mut self, hart: &mut Hart, address: u64, is_set: bool) {
        self.forget_code(hart);
        if is_set {
            self.traces.breakpoints.insert(address)
        } else {
            self.traces.breakpoints.remove(&address)
        };
    }

    /// Whether the hart is at a jump to itself, from which only an interrupt can take it.
    pub fn is_spinning(&mut self, hart: &mut Hart) -> bool {
        let Ok(first) = self.enter(hart, None) else { return false };
        let step = &self.traces.steps[first];
        let opcode = &hart.machine[self.traces.instructions[step.instruction as usize].expanded.opcode];
        let origin = self.traces.origins[step.first_operation as usize];
        hart.machine[opcode.effects].flow == Flow::Jump && origin.target == hart.pc && hart.pc != 0
    }

    fn forget_code(&mut self, hart: &mut Hart) {
        self.traces.clear();
        hart.memory.generation += 1;
    }

    /// Runs to the deadline, or for one instruction. Returns whether the hart is then between traces.
    pub fn run(
        &mut self,
        hart: &mut Hart,
        is_single_step: bool,
        observers: &mut [Box<Observer>],
    ) -> Result<bool, Trap> {
        let mut branch = None;
        loop {
            let first = self.enter(hart, branch).inspect_err(|_| hart.count_failed_fetch())?;
            match self.follow(hart, first, is_single_step, observers)? {
                End::Step => return Ok(false),
                End::Trace(_) if is_single_step || hart.retired >= hart.deadline => return Ok(true),
                End::Trace(unlinked) => branch = unlinked,
            }
        }
    }

    /// Finds the first step for the hart's `pc`, and links to it the branch that led there.
    fn enter(&mut self, hart: &mut Hart, mut branch: Option<usize>) -> Result<usize, Trap> {
        if self.traces.is_full() {
            self.forget_code(hart);
            branch = None;
        }
        let in_register = hart.word_mode().wrap(hart.pc as i64) as u64;
        if let Some(first) = hart.caches.jumps.find_step(in_register, hart.pipeline)
            && hart.caches.generation == hart.memory.generation
            && hart.pc.is_multiple_of(2)
            && branch.is_none()
        {
            return Ok(first);
        }
        while let Some(page) = hart.memory.stale_pages.pop() {
            self.traces.drop_page(page);
        }
        let first = self.traces.find(hart)?;
        if let Some(branch) = branch {
            self.traces.link(branch, first);
        }
        if hart.caches.generation != hart.memory.generation {
            hart.caches.generation = hart.memory.generation;
            hart.caches.forget_all();
        }
        let operation = self.traces.steps[first].first_operation as usize;
        let start = self.traces.native.as_ref().map_or(operation, |native| native.start(operation));
        hart.caches.jumps.remember(in_register, hart.pipeline, start, first);
        Ok(first)
    }

    fn follow(
        &mut self,
        hart: &mut Hart,
        mut index: usize,
        is_single_step: bool,
        observers: &mut [Box<Observer>],
    ) -> Result<End, Trap> {
        loop {
            if !is_single_step
                && observers.is_empty()
                && self.misses.is_none()
                && let Some(end) = self.run_operations(hart, &mut index)
            {
                return Ok(end);
            }
            if self.interpret(hart, index, is_single_step, observers)? {
                return Ok(End::Trace(None));
            }
            index += 1;
            if is_single_step {
                self.stop_within(hart, index);
                return Ok(End::Step);
            }
        }
    }

    /// Runs from a step. If that comes to one for the interpreter, rather than to an end, `index` is then that step.
    #[inline]
    fn run_operations(&mut self, hart: &mut Hart, index: &mut usize) -> Option<End> {
        let Traces { steps, operations, origins, native, .. } = &self.traces;
        let (first, step) = (*index, &steps[*index]);
        // Operations count a whole trace when they leave it.
        hart.retired -= u64::from(step.count_before);
        hart.cycles -= u64::from(step.cycles_before);
        let is_within = step.count_before > 0;
        let (must_return, start) = (self.profile.is_some(), step.first_operation as usize);
        let (exit, at) = match native {
            Some(native) if !is_within => {
                hart.pause = if must_return { 0 } else { hart.deadline };
                native.run(hart, operations, start)
            }
            _ => {
                // Handlers only finish a trace that the host's code has left, or in which code has been overwritten.
                let only_finishes = native.is_some() || hart.caches.generation != hart.memory.generation;
                hart.pause =
                    if must_return || only_finishes { 0 } else { hart.deadline.min(hart.retired + LONGEST_RUN) };
                let exit = (operations.0[start].handler)(hart, &operations.0[start..], operations);
                (exit, operations.0.len() - hart.operations_left)
            }
        };
        let (operation, origin) = (&operations.0[at], origins[at]);
        *index = origin.step as usize;
        if exit == Exit::General {
            hart.retired += u64::from(steps[*index].count_before);
            hart.cycles += u64::from(steps[*index].cycles_before);
            self.count(hart, first..*index, false, 0);
            return None;
        }
        hart.pc = if exit == Exit::Branched { origin.target } else { hart.pc & hart.address_mask() };
        hart.pipeline = operation.pipeline;
        let unlinked = (exit == Exit::Branched && operation.number == UNLINKED).then_some(at);
        self.count(hart, first..*index + 1, !origin.falls_through, 0);
        Some(End::Trace(unlinked))
    }

    /// Executes one step with the interpreter, and tells whether that left the trace.
    fn interpret(
        &mut self,
        hart: &mut Hart,
        index: usize,
        ignores_breakpoint: bool,
        observers: &mut [Box<Observer>],
    ) -> Result<bool, Trap> {
        let step = &self.traces.steps[index];
        let instruction = &self.traces.instructions[step.instruction as usize];
        let next_pc = step.address.wrapping_add(instruction.length.into()) & hart.address_mask();
        hart.pc = step.address;
        if !observers.is_empty() || self.misses.is_some() {
            hart.journal.get_or_insert_default().clear();
        }
        let outcome = if !ignores_breakpoint && self.traces.breakpoints.contains(&step.address) {
            Err(Trap::Halted)
        } else {
            execute(hart, instruction, self.traces.traps_misaligned)
        };
        if let Err(trap @ (Trap::Halted | Trap::Watched(..))) = outcome {
            self.stop_within(hart, index);
            return Err(trap);
        }
        let outcome = if outcome == Err(Trap::InstructionFence) {
            // Writes to code have been noticed already.
            hart.pc = next_pc;
            Ok(())
        } else {
            outcome
        };
        let bytes = [step.address, next_pc.wrapping_sub(1)];
        let events = hart.journal.as_deref().unwrap_or_default();
        let missed = self.misses.as_mut().map_or(0, |misses| misses.cycles(bytes, events));
        for observer in observers {
            observer(hart, step.address, instruction, outcome.is_ok()).map_err(|_| Trap::ClosedOutput)?;
        }
        let effects = &hart.machine[hart.machine[instruction.expanded.opcode].effects];

        let has_jumped = outcome.is_ok() && (hart.pc != next_pc || effects.flow == Flow::Jump);
        if outcome.is_ok() && !has_jumped && step.is_last {
            self.traces.loops.pass(hart);
        }
        hart.retired += 1;
        hart.cycles += u64::from(step.cycles[usize::from(has_jumped)] + missed);
        hart.pipeline = if has_jumped { step.jumped } else { step.fallen };
        let has_left = has_jumped || step.is_last;
        self.count(hart, index..index + 1, has_jumped, missed);
        outcome.map(|()| has_left)
    }

    /// Gives the hart the pipeline that a step finds, so that a trace can start there.
    fn stop_within(&mut self, hart: &mut Hart, index: usize) {
        let Traces { steps, instructions, clock, .. } = &mut self.traces;
        let Step { count_before, entered, .. } = steps[index];
        let mut pipeline = clock.pipeline(entered);
        for step in &steps[index - usize::from(count_before)..index] {
            let instruction = &instructions[step.instruction as usize];
            pipeline.fetch(hart.machine.core(), step.address, instruction.length);
            pipeline.issue(hart.machine, &instruction.expanded, instruction.timing);
            if hart.machine[hart.machine[instruction.expanded.opcode].effects].flow != Flow::Next {
                pipeline.end_cycle(clock.transfer_cycles(&instruction.expanded)[0]);
            }
        }
        hart.pipeline = clock.id(&pipeline);
    }

    /// Tells the profile of steps that have run, the last of which may have jumped. `missed` goes to each.
    #[inline]
    fn count(&mut self, hart: &Hart, range: std::ops::Range<usize>, has_jumped: bool, missed: u32) {
        let Some(profile) = &mut self.profile else { return };
        let Traces { steps, instructions, .. } = &self.traces;
        for (index, step) in range.clone().zip(&steps[range.clone()]) {
            let instruction = &instructions[step.instruction as usize];
            let jumps = has_jumped && index + 1 == range.end;
            profile.count(index, step.address, instruction, step.cycles[usize::from(jumps)] + missed);
            if jumps {
                profile.jump(hart, step.address, instruction);
            }
        }
    }
}

/// Executes an instruction, with the checks that its semantics leave unsaid.
fn execute(hart: &mut Hart, instruction: &Instruction, traps_misaligned: bool) -> Result<(), Trap> {
    if instruction.uses_float && hart.is_float_unit_off() {
        return Err(Trap::Illegal);
    }
    let flags = hart.float.flags;
    // A journal tells of the flags that are raised, even if they were up already.
    let isolates_flags = instruction.uses_float && hart.journal.is_some();
    if isolates_flags {
        hart.float.flags = 0;
    }
    hart.requires_alignment = instruction.is_atomic || traps_misaligned;
    let outcome = match instruction.lanes {
        Some(rule) => hart.execute_lanes(&hart.machine.machine[rule], &instruction.expanded, instruction.length),
        None => hart.execute(&instruction.expanded, instruction.length),
    };
    hart.requires_alignment = false;
    if isolates_flags {
        if hart.float.flags != 0 {
            hart.record(Event::FloatFlags);
        }
        hart.float.flags |= flags;
    }
    if instruction.is_atomic && hart.machine[hart.machine[instruction.expanded.opcode].effects].stores {
        return outcome.map_err(Trap::of_update);
    } else if outcome.is_ok() && (instruction.writes_float || hart.float.flags != flags) {
        hart.dirty_float_unit();
    }
    outcome
}

impl Hart<'_> {
    /// Time passes even for a hart that can fetch nothing, so that a limit ends its traps.
    fn count_failed_fetch(&mut self) {
        self.retired += 1;
        self.pipeline = PipelineId::default();
    }
}
