//! Modelled cycles: an in-order core, as `define_core` and the reservations describe it.
//!
//! An instruction starts once its registers are ready, the units that it needs are free, and its cycle has a slot left. A
//! jump or a taken branch adds the core's cost for one, and whatever follows a branch starts a new cycle.
//!
//! What an instruction takes depends only on the [`Pipeline`] that it finds. So the engine decodes a piece of code once for
//! each pipeline with which it is entered, and its cycles are then constants: counting them exactly costs one addition.

use rcc_machine::{
    Core, Decoded, FieldKind, Flow, Insn, InsnCode, OpcodeId, Register, TargetMachine, TemplateLine, Timing, UnitUse,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What is still going on in the core. Times count from the cycle in which the last instruction started.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pipeline {
    /// The registers and then the units that are busy, in order, and from when each is free.
    busy: SmallVec<[(u16, u32); 4]>,
    /// How many more instructions may start in this cycle.
    free_slots: u8,
    /// A jump has led here, on a core where the place of its target matters.
    has_jumped: bool,
}

/// The number of a pipeline. The default is the idle one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct PipelineId(pub u16);

pub(crate) struct Clock<'m> {
    machine: &'m TargetMachine<'m>,
    /// The first insn that is just this opcode, and the first that has this value of the attribute `type`.
    by_opcode: FxHashMap<OpcodeId, InsnCode>,
    by_type: FxHashMap<usize, InsnCode>,
    pipelines: Vec<Pipeline>,
    ids: FxHashMap<Pipeline, PipelineId>,
}

impl<'m> Clock<'m> {
    pub fn new(machine: &'m TargetMachine<'m>) -> Clock<'m> {
        let (mut by_opcode, mut by_type) = (FxHashMap::default(), FxHashMap::default());
        for (code, insn) in machine.rows::<Insn>() {
            by_type.entry(insn.kind.into()).or_insert(code);
            if let &[TemplateLine::Instruction { opcodes, .. }] = &machine[insn.template]
                && machine.holds(insn.guard)
                && let Some(opcode) = machine.line_opcode(opcodes)
            {
                by_opcode.entry(opcode).or_insert(code);
            }
        }
        let mut clock = Clock { machine, by_opcode, by_type, pipelines: Vec::new(), ids: FxHashMap::default() };
        clock.id(&Pipeline::default());
        clock
    }

    /// What an instruction adds if execution goes on to the next, and if it goes elsewhere.
    pub fn transfer_cycles(&self, decoded: &Decoded) -> [u32; 2] {
        let (machine, core) = (self.machine, self.machine.core());
        let mut operands = machine.opcode_fields(decoded.opcode).zip(decoded.operands);
        let distance = operands.find(|(field, _)| field.kind == FieldKind::PcRelative).map(|(_, distance)| distance);
        let cycles = match (machine[machine[decoded.opcode].effects].flow, distance) {
            (Flow::Branch, Some(..=0)) => [core.untaken_backward_branch, core.backward_branch],
            (Flow::Branch, _) => [0, core.taken_branch],
            (_, Some(_)) => [0, core.jump],
            (_, None) => [0, core.indirect_jump],
        };
        cycles.map(u32::from)
    }

    pub fn timing(&self, opcode: OpcodeId) -> Timing {
        let notes = &self.machine[self.machine[opcode].notes];
        let by_type = || self.by_type.get(&self.machine.attribute_value("type", &self.machine[notes.type_name])?);
        match (self.by_opcode.get(&opcode).or_else(by_type), notes.latency) {
            (Some(&code), Some(latency)) => self.machine.timing_with_latency(code, latency),
            (Some(&code), None) => self.machine.timing(code),
            (None, latency) => Timing { latency: latency.unwrap_or(Timing::SIMPLE.latency), ..Timing::SIMPLE },
        }
    }

    /// Once the numbers run out, any new pipeline counts as idle.
    pub fn id(&mut self, pipeline: &Pipeline) -> PipelineId {
        if let Some(&id) = self.ids.get(pipeline) {
            return id;
        }
        let Ok(id) = u16::try_from(self.pipelines.len()).map(PipelineId) else { return PipelineId::default() };
        self.pipelines.push(pipeline.clone());
        self.ids.insert(pipeline.clone(), id);
        id
    }

    pub fn pipeline(&self, id: PipelineId) -> Pipeline {
        self.pipelines[usize::from(id.0)].clone()
    }
}

impl Pipeline {
    /// Starts an instruction, and returns the cycles by which that moves the clock.
    pub fn issue(&mut self, machine: &TargetMachine, decoded: &Decoded, timing: Timing) -> u32 {
        let (effects, uses) = (&machine[machine[decoded.opcode].effects], &machine[timing.uses]);
        let written = || registers(decoded, effects.written_operands).chain(effects.writes.iter());
        let touched = registers(decoded, effects.read_operands).chain(effects.reads.iter()).chain(written());
        let for_units = uses.iter().map(|used| self.free_from(self.unit(used)).saturating_sub(used.start.into()));
        let for_registers = touched.map(|register| self.free_from(register.0.into()));
        let start = for_registers.chain(for_units).fold(self.earliest(), u32::max);

        for register in written().filter(|&register| register != Register::ZERO) {
            self.occupy(register.0.into(), start + u32::from(timing.latency));
        }
        for used in uses {
            self.occupy(self.unit(used), start + u32::from(used.start) + u32::from(used.cycles));
        }
        self.free_slots = if start == 0 { self.free_slots } else { machine.core().issue } - 1;
        self.pass(start);
        start
    }

    /// The cycles that fetching an instruction adds.
    pub fn fetch(&mut self, core: &Core, address: u64, length: u8) -> u32 {
        let straddles = std::mem::take(&mut self.has_jumped) && !address.is_multiple_of(4) && length > 2;
        let cycles = if straddles { core.straddling_target.into() } else { 0 };
        self.pass(cycles);
        cycles
    }

    pub fn jump(&mut self, core: &Core, cycles: u32) {
        self.end_cycle(cycles);
        self.has_jumped = core.straddling_target > 0;
    }

    /// Lets nothing more start in this cycle, nor in `further` more.
    pub fn end_cycle(&mut self, further: u32) {
        self.free_slots = 0;
        self.pass(further);
    }

    fn earliest(&self) -> u32 {
        (self.free_slots == 0).into()
    }

    fn pass(&mut self, cycles: u32) {
        let earliest = self.earliest();
        self.busy.retain(|(_, time)| {
            *time = time.saturating_sub(cycles);
            *time > earliest
        });
    }

    fn free_from(&self, resource: u16) -> u32 {
        self.busy.iter().find(|entry| entry.0 == resource).map_or(0, |entry| entry.1)
    }

    fn occupy(&mut self, resource: u16, until: u32) {
        match self.busy.binary_search_by_key(&resource, |entry| entry.0) {
            Ok(index) => self.busy[index].1 = until,
            Err(index) => self.busy.insert(index, (resource, until)),
        }
    }

    /// The one that is free soonest, of the units that would do.
    fn unit(&self, used: &UnitUse) -> u16 {
        const FIRST_UNIT: u16 = Register::LIMIT as u16;
        let choices = (0..u64::BITS as u16).filter(|unit| used.choices >> unit & 1 != 0).map(|unit| FIRST_UNIT + unit);
        choices.min_by_key(|&unit| self.free_from(unit)).unwrap_or(FIRST_UNIT)
    }
}

/// The registers in the operands that have their bit set.
pub(crate) fn registers(decoded: &Decoded, operands: u8) -> impl Iterator<Item = Register> + use<> {
    let chosen = decoded.operands.into_iter().enumerate().filter(move |(index, _)| operands >> index & 1 != 0);
    chosen.map(|(_, number)| Register(number as u8))
}
