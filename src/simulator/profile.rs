//! Modelled cycles, and the profile of where they went.
//!
//! The model is a single-issue, in-order core with perfect caches. An instruction waits for the results of those before
//! it in its block, whose latencies come from the description, and a jump or a taken branch costs one cycle more.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use rcc_machine::{Decoded, OpcodeId, Register, TargetMachine};

use crate::Simulator;
use crate::simulator::Step;

pub(crate) struct Timing<'m> {
    machine: &'m TargetMachine<'m>,
    /// For each value of the attribute `type`, that of the first insn that has it.
    latencies: BTreeMap<usize, u32>,
}

impl<'m> Timing<'m> {
    pub fn new(machine: &'m TargetMachine<'m>) -> Timing<'m> {
        let insns = machine.rows::<rcc_machine::Insn>().rev();
        Timing { machine, latencies: insns.map(|(code, insn)| (insn.kind.into(), machine.latency(code))).collect() }
    }

    fn latency(&self, opcode: OpcodeId) -> u32 {
        let notes = &self.machine[self.machine[opcode].notes];
        let by_type =
            || self.latencies.get(&self.machine.attribute_value("type", &self.machine[notes.type_name])?).copied();
        notes.latency.map(u32::from).or_else(by_type).unwrap_or(1)
    }

    /// Gives each step its cycle, and those for which it stalls.
    pub fn schedule(&self, steps: &mut [Step]) {
        let mut ready = [0_u32; Register::LIMIT];
        let mut now = 0;
        for step in steps {
            let effects = &self.machine[self.machine[step.expanded.opcode].effects];
            let read = registers(&step.expanded, effects.read_operands).chain(effects.reads.iter());
            let start = read.map(|register| ready[register.index()]).fold(now, u32::max);
            for written in
                registers(&step.expanded, effects.written_operands).filter(|&written| written != Register::ZERO)
            {
                ready[written.index()] = start + self.latency(step.expanded.opcode);
            }
            step.cycles = start + 1 - now;
            now = start + 1;
        }
    }
}

/// The registers in the operands that have their bit set.
fn registers(decoded: &Decoded, operands: u8) -> impl Iterator<Item = Register> {
    decoded
        .operands
        .into_iter()
        .enumerate()
        .filter(move |(index, _)| operands >> index & 1 != 0)
        .map(|(_, number)| Register(number as u8))
}

/// Instructions and cycles.
type Tally<'a> = BTreeMap<&'a str, (u64, u64)>;

impl Simulator<'_> {
    /// The totals, and tables by function and by opcode.
    pub fn profile(&self) -> String {
        let machine = self.hart.machine.machine;
        let (mut by_function, mut by_opcode) = (Tally::new(), Tally::new());
        for block in &self.blocks {
            for (index, step) in block.steps.iter().enumerate() {
                let jumps = if index + 1 == block.steps.len() { block.jumps } else { 0 };
                let function = self.program.function_at(step.address).map_or("?", |(name, _)| name);
                let mnemonic = &machine[machine[step.expanded.opcode].mnemonic];
                for entry in [by_function.entry(function).or_default(), by_opcode.entry(mnemonic).or_default()] {
                    *entry = (entry.0 + block.runs, entry.1 + block.runs * u64::from(step.cycles) + jumps);
                }
            }
        }
        let mut text = format!("{} instructions, {} cycles\n", self.hart.retired, self.hart.cycles);
        for (heading, tally) in [("function", by_function), ("opcode", by_opcode)] {
            let _ = writeln!(text, "\n{:>14} {:>6} {:>14}  {heading}", "cycles", "share", "instructions");
            let mut rows: Vec<_> = tally.into_iter().collect();
            rows.sort_by_key(|&(_, (_, cycles))| Reverse(cycles));
            for (name, (instructions, cycles)) in rows {
                let share = 100.0 * cycles as f64 / self.hart.cycles.max(1) as f64;
                let _ = writeln!(text, "{cycles:14} {share:5.1}% {instructions:14}  {name}");
            }
        }
        text
    }
}
