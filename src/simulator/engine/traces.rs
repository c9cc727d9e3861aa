//! The cache of decoded code.
//!
//! A trace is a run of instructions that goes on past branches, and ends at a jump, at an instruction with an effect that is
//! not in its RTL, or at an aligned boundary. Where traces end thus depends on the code alone, and not on where they began.
//!
//! A branch is linked straight to its target only within one page. Any other way out goes through the hart's table of jumps,
//! which is emptied when translation changes. So the traces of a page can be dropped without a search for links to them.

use std::collections::BTreeSet;

use rcc_machine::{Decoded, Decoder, Flow, Id, LaneRule, Register, TargetMachine, Timing, instruction_length};
use rustc_hash::FxHashMap;

use super::lower::{Control, Lowering};
use super::native::Native;
use super::operations::{Kind, Operation, Operations, UNLINKED};
use crate::memory::{PAGE, Permission, pieces};
use crate::timing::{Clock, PipelineId, registers};
use crate::{Access, Hart, Trap};

/// No trace goes on past a multiple of this, so one has at most 128 instructions.
const BOUNDARY: u64 = 256;
/// All code is forgotten when there are this many operations.
const MOST_OPERATIONS: usize = 1 << 21;

/// What one word of code says, wherever it is.
pub struct Instruction {
    pub word: u64,
    pub length: u8,
    /// As it is encoded, which may be compressed.
    pub written: Decoded,
    pub expanded: Decoded,
    pub(super) timing: Timing,
    pub(super) lanes: Option<Id<LaneRule>>,
    pub(super) is_atomic: bool,
    pub(super) uses_float: bool,
    pub(super) writes_float: bool,
}

/// One instruction of a trace.
pub(super) struct Step {
    pub address: u64,
    pub instruction: u32,
    pub first_operation: u32,
    /// The instructions before it in the trace, and their cycles.
    pub count_before: u8,
    pub cycles_before: u32,
    /// Its own, if it goes on to the next and if it jumps.
    pub cycles: [u32; 2],
    pub is_last: bool,
    /// The physical page of its trace, if that is one page, all of which may be executed.
    pub page: Option<u64>,
    /// The pipeline at the start of the trace, after this instruction if it jumps, and after it if it is the last.
    pub entered: PipelineId,
    pub jumped: PipelineId,
    pub fallen: PipelineId,
}

/// What an operation was made from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub step: u32,
    /// For a way out: where it leads if that is known, and whether that is just the next instruction.
    pub target: u64,
    pub falls_through: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    address: u64,
    pipeline: PipelineId,
    physical: u64,
    /// The physical address of the last byte of an instruction that must be a trace of its own.
    alone_until: Option<u64>,
}

pub(super) struct Traces<'m> {
    machine: &'m TargetMachine<'m>,
    decoder: Decoder<'m>,
    pub clock: Clock<'m>,
    pub instructions: Vec<Instruction>,
    by_word: FxHashMap<u64, u32>,
    pub steps: Vec<Step>,
    pub operations: Operations,
    pub origins: Vec<Origin>,
    pub native: Option<Native>,
    /// The first step of each trace.
    by_key: FxHashMap<Key, u32>,
    by_page: FxHashMap<u64, Vec<Key>>,
    /// Instructions at these addresses are left to the interpreter.
    pub breakpoints: BTreeSet<u64>,
    pub traps_misaligned: bool,
    pub loops: super::loops::Loops,
}

impl<'m> Traces<'m> {
    pub fn new(machine: &'m TargetMachine<'m>) -> Traces<'m> {
        Traces {
            machine,
            decoder: Decoder::new(machine),
            clock: Clock::new(machine),
            instructions: Vec::new(),
            by_word: FxHashMap::default(),
            steps: Vec::new(),
            operations: Operations::default(),
            origins: Vec::new(),
            native: None,
            by_key: FxHashMap::default(),
            by_page: FxHashMap::default(),
            breakpoints: BTreeSet::new(),
            traps_misaligned: false,
            loops: super::loops::Loops::new(machine),
        }
    }

    pub fn is_full(&self) -> bool {
        self.operations.0.len().max(self.steps.len()) >= MOST_OPERATIONS
            || self.native.as_ref().is_some_and(Native::is_full)
            || self.loops.has_new_end
    }

    /// Every hart must then forget its jumps.
    pub fn clear(&mut self) {
        self.loops.has_new_end = false;
        self.steps.clear();
        self.operations.0.clear();
        self.origins.clear();
        self.native.iter_mut().for_each(Native::clear);
        self.by_key.clear();
        self.by_page.clear();
    }

    pub fn drop_page(&mut self, page: u64) {
        for key in self.by_page.remove(&page).unwrap_or_default() {
            self.by_key.remove(&key);
        }
    }

    /// The first step of the trace for the hart's `pc` and pipeline.
    pub fn find(&mut self, hart: &mut Hart) -> Result<usize, Trap> {
        let (address, pipeline) = (hart.pc, hart.pipeline);
        if !address.is_multiple_of(2) {
            return Err(Trap::Misaligned(Access::Fetch, address));
        }
        let first = hart.locate(address, 2, Access::Fetch)?;
        let mut key = Key { address, pipeline, physical: first.physical, alone_until: None };
        let is_uniform = first.is_uniform && hart.memory.permits(key.physical / PAGE * PAGE, PAGE, Permission::Read);
        if !is_uniform || address % PAGE > PAGE - size_of::<u64>() as u64 {
            let (word, last) = fetch(hart, address)?;
            if !is_uniform || address % PAGE + u64::from(instruction_length(word as u16)) > PAGE {
                key.alone_until = Some(last);
            }
        }
        if let Some(&first) = self.by_key.get(&key) {
            return Ok(first as usize);
        }
        let first = self.steps.len();
        self.translate(hart, key)?;
        if let Some(native) = &mut self.native {
            native.add(&self.operations.0, self.steps[first].first_operation as usize);
        }
        self.by_key.insert(key, first as u32);
        for physical in [key.physical].into_iter().chain(key.alone_until) {
            self.by_page.entry(physical / PAGE).or_default().push(key);
        }
        Ok(first)
    }

    /// Makes the branch that is this operation go straight on to a trace.
    pub fn link(&mut self, branch: usize, first_step: usize) {
        let origin = self.origins[branch];
        let (source, target) = (&self.steps[origin.step as usize], &self.steps[first_step]);
        let mut index = target.first_operation as usize;
        if source.page.is_none() || source.page != target.page || source.address / PAGE != target.address / PAGE {
            index = self.operations.0.len();
            let pipeline = self.operations.0[branch].pipeline;
            self.operations.0.push(Operation { pipeline, ..self.far_jump(origin.target) });
            self.origins.push(origin);
            self.native.iter_mut().for_each(|native| native.add(&self.operations.0, index));
        }
        self.operations.0[branch].number = index as u64;
        self.native.iter_mut().for_each(|native| native.link(branch, index));
    }

    fn far_jump(&self, target: u64) -> Operation {
        Operation { number: self.machine.target.word_mode().wrap(target as i64) as u64, ..Operation::new(Kind::Jump) }
    }

    fn decode(&mut self, word: u64) -> Option<u32> {
        if let Some(&index) = self.by_word.get(&word) {
            return Some(index);
        }
        let machine = self.machine;
        let written = self.decoder.decode(word)?;
        let expanded = written.expanded(machine);
        let opcode = &machine[expanded.opcode];
        let effects = &machine[opcode.effects];
        let has_float = |operands| registers(&expanded, operands).any(Register::is_float);
        self.instructions.push(Instruction {
            word,
            length: instruction_length(word as u16),
            written,
            expanded,
            timing: self.clock.timing(expanded.opcode),
            lanes: if opcode.semantics.is_empty() { machine.lane_rule(expanded.opcode) } else { None },
            is_atomic: machine.is_text(machine[opcode.notes].type_name, "atomic"),
            uses_float: has_float(effects.read_operands | effects.written_operands),
            writes_float: has_float(effects.written_operands),
        });
        self.by_word.insert(word, self.instructions.len() as u32 - 1);
        Some(self.instructions.len() as u32 - 1)
    }

    /// The instructions of a trace. A fault after the first is reported only if execution gets there.
    fn read(&mut self, hart: &mut Hart, key: Key) -> Result<Vec<u32>, Trap> {
        let first = self.decode(fetch(hart, key.address)?.0).ok_or(Trap::Illegal)?;
        let (mut run, mut size) = (vec![first], 0);
        loop {
            let last = &self.instructions[run[run.len() - 1] as usize];
            let effects = &self.machine[self.machine[last.expanded.opcode].effects];
            size += u64::from(last.length);
            let is_over = effects.flow == Flow::Jump || effects.is_volatile || key.alone_until.is_some();
            if is_over || key.address % BOUNDARY + size >= BOUNDARY || self.loops.concerns(effects, key.address + size)
            {
                break;
            }
            let Ok(parcel) = hart.memory.load(key.physical + size, 2) else { break };
            let length = instruction_length(parcel as u16);
            if key.address % PAGE + size + u64::from(length) > PAGE {
                break;
            }
            let Some(next) =
                hart.memory.load(key.physical + size, length.into()).ok().and_then(|word| self.decode(word))
            else {
                break;
            };
            run.push(next);
        }
        let in_first_page = size.min(PAGE - key.physical % PAGE);
        hart.memory.mark_code(key.physical, in_first_page);
        if let Some(last) = key.alone_until
            && size > in_first_page
        {
            hart.memory.mark_code(last / PAGE * PAGE, size - in_first_page);
        }
        Ok(run)
    }

    #[cold]
    fn translate(&mut self, hart: &mut Hart, key: Key) -> Result<(), Trap> {
        let (machine, run) = (self.machine, self.read(hart, key)?);
        let (mut pipeline, mut address, mut cycles_before) = (self.clock.pipeline(key.pipeline), key.address, 0);
        let mut is_float_unit_ready = hart.privileged.is_none();
        for (count_before, &index) in run.iter().enumerate() {
            let instruction = &self.instructions[index as usize];
            let effects = &machine[machine[instruction.expanded.opcode].effects];
            let own = pipeline.fetch(machine.core(), address, instruction.length)
                + pipeline.issue(machine, &instruction.expanded, instruction.timing);
            let added = self.clock.transfer_cycles(&instruction.expanded);
            let cycles = added.map(|added| own + added);
            let (is_last, mut jumped) = (count_before + 1 == run.len(), PipelineId::default());
            if effects.flow != Flow::Next || effects.is_volatile {
                let mut after = pipeline.clone();
                after.jump(machine.core(), added[1]);
                jumped = self.clock.id(&after);
                pipeline.end_cycle(added[0]);
            }
            self.steps.push(Step {
                address,
                instruction: index,
                first_operation: self.operations.0.len() as u32,
                count_before: count_before as u8,
                cycles_before,
                cycles,
                is_last,
                page: key.alone_until.is_none().then_some(key.physical / PAGE),
                entered: key.pipeline,
                jumped,
                fallen: if is_last { self.clock.id(&pipeline) } else { PipelineId::default() },
            });
            let needs_guard = instruction.uses_float && !is_float_unit_ready;
            is_float_unit_ready |= instruction.writes_float;
            address = address.wrapping_add(instruction.length.into()) & hart.address_mask();
            cycles_before += cycles[0];
            let start = self.operations.0.len();
            if self.lower_last_step(address, needs_guard).is_none() {
                self.operations.0.truncate(start);
                self.origins.truncate(start);
                self.push(Operation::new(Kind::General), 0, false);
            }
        }
        // A handler that may go on needs an operation after its own.
        self.push(Operation::new(Kind::General), 0, false);
        Ok(())
    }

    /// Adds an operation of the last step, and gives any before it that have no origin the same one.
    fn push(&mut self, operation: Operation, target: u64, falls_through: bool) {
        self.operations.0.push(operation);
        let origin = Origin { step: self.steps.len() as u32 - 1, target, falls_through };
        self.origins.resize(self.operations.0.len(), origin);
    }

    fn lower_last_step(&mut self, next_pc: u64, needs_float_guard: bool) -> Option<()> {
        let step = self.steps.last()?;
        let &Step { address, is_last, jumped, fallen, .. } = step;
        let (instruction, count) = (&self.instructions[step.instruction as usize], step.count_before + 1);
        let total = |own: u32| u16::try_from(step.cycles_before + own).ok();
        let (cycles, cycles_if_taken) = (total(step.cycles[0])?, total(step.cycles[1])?);
        let effects = &self.machine[self.machine[instruction.expanded.opcode].effects];
        if self.breakpoints.contains(&address) || self.loops.concerns(effects, next_pc) {
            return None;
        } else if needs_float_guard {
            self.operations.0.push(Operation::new(Kind::RequireFloatUnit));
        }
        let mut lowering = Lowering {
            machine: self.machine,
            decoded: &instruction.expanded,
            pc: address,
            next_pc,
            requires_alignment: instruction.is_atomic || self.traps_misaligned,
            operations: &mut self.operations.0,
            temporaries: self.machine.registers.len()..Register::LIMIT,
        };
        let control = lowering.instruction()?;
        let origin = Origin { step: self.steps.len() as u32 - 1, target: 0, falls_through: false };
        self.origins.resize(self.operations.0.len(), origin);

        let leave = |traces: &mut Traces, operation: Operation, target: u64, falls_through: bool| {
            let (cycles, pipeline) = if falls_through { (cycles, fallen) } else { (cycles_if_taken, jumped) };
            traces.push(Operation { count, cycles, pipeline, ..operation }, target, falls_through);
        };
        let go = |traces: &mut Traces, target: u64, falls_through: bool| {
            let near = Operation { number: UNLINKED, ..Operation::new(Kind::Go) };
            let operation = if target / PAGE == address / PAGE { near } else { traces.far_jump(target) };
            leave(traces, operation, target, falls_through);
        };
        match control {
            Control::Go(target) => go(self, target, false),
            Control::Jump(operation) => leave(self, operation, !address, false),
            // As in the interpreter, a branch to the next instruction is never taken.
            Control::Branch(operation, target) if target != next_pc => {
                leave(self, Operation { number: UNLINKED, ..operation }, target, false);
                if is_last {
                    go(self, next_pc, true);
                }
            }
            _ if is_last => go(self, next_pc, true),
            _ => {}
        }
        Some(())
    }
}

/// The bits of an instruction, and the physical address of its last byte.
fn fetch(hart: &mut Hart, start: u64) -> Result<(u64, u64), Trap> {
    let (mut bytes, mut last) = ([0; size_of::<u64>()], 0);
    let mut read = |bytes: &mut [u8]| {
        pieces(start, bytes.len()).try_for_each(|(address, part)| {
            let (address, size) = (address & hart.address_mask(), part.len() as u64);
            let physical = hart.locate(address, size, Access::Fetch)?.physical;
            last = physical.wrapping_add(size - 1);
            hart.memory.read(physical, &mut bytes[part]).map_err(|_| Trap::BadAccess(Access::Fetch, address))
        })
    };
    read(&mut bytes[..2])?;
    let length = instruction_length(u16::from_le_bytes([bytes[0], bytes[1]]));
    read(&mut bytes[..length.into()])?;
    Ok((u64::from_le_bytes(bytes), last))
}
