//! The profile of where the modelled cycles went.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use crate::Simulator;

/// Instructions and cycles.
type Tally<'a> = BTreeMap<&'a str, (u64, u64)>;

impl Simulator<'_> {
    /// The totals, and tables by function and by opcode.
    pub fn profile(&self) -> String {
        let machine = self.hart.machine.machine;
        let (mut by_function, mut by_opcode) = (Tally::new(), Tally::new());
        for block in &self.blocks {
            for (index, step) in block.steps.iter().enumerate() {
                let jumps = if index + 1 == block.steps.len() { block.jumps * self.clock.taken_branch() } else { 0 };
                let function = self.program.function_at(step.address).map_or("?", |(name, _)| name);
                let mnemonic = &machine[machine[step.expanded.opcode].mnemonic];
                for entry in [by_function.entry(function).or_default(), by_opcode.entry(mnemonic).or_default()] {
                    *entry = (
                        entry.0 + block.runs,
                        entry.1 + (block.runs * step.cycles).saturating_add_signed(step.further_cycles) + jumps,
                    );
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
