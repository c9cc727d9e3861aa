//! The profile of where the modelled cycles went: as tables, and in Callgrind's format.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::AddAssign;

use rcc_base::Arrange;
use rcc_machine::{OpcodeId, Register};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::timing::registers;
use crate::{Hart, Instruction, Simulator, Source};

/// The table by line has at most this many rows.
const MOST_LINES: usize = 50;
/// A return is looked for among this many of the latest calls, since `longjmp` or a change of task may skip some.
const RETURN_SEARCH: usize = 64;
/// Calls that never return are forgotten beyond this depth.
const DEEPEST: usize = 1 << 16;
/// The registers in which the psABI lets a call leave its return address.
const LINKS: [Register; 2] = [Register::RETURN_ADDRESS, Register::integer(5)];

#[derive(Clone, Copy, Default)]
struct Cost {
    cycles: u64,
    instructions: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        *self = Cost { cycles: self.cycles + other.cycles, instructions: self.instructions + other.instructions };
    }
}

/// An instruction's address and opcode.
type Place = (u64, OpcodeId);

/// A call that has not returned.
struct Call {
    site: u64,
    callee: u64,
    return_address: u64,
    spent_before: Cost,
}

#[derive(Default)]
pub(crate) struct Profile {
    /// By the engine's step, which is quick. When a step comes to stand for another place, its cost moves to `settled`.
    by_step: Vec<Option<(Place, Cost)>>,
    settled: FxHashMap<Place, Cost>,
    function_starts: FxHashSet<u64>,
    /// By hart.
    stacks: Vec<Vec<Call>>,
    /// By site and callee: how many there were, and all that they cost.
    calls: FxHashMap<(u64, u64), (u64, Cost)>,
}

fn spent(hart: &Hart) -> Cost {
    Cost { cycles: hart.cycles, instructions: hart.retired }
}

impl Profile {
    #[inline]
    pub fn count(&mut self, step: usize, address: u64, instruction: &Instruction, cycles: u32) {
        if step >= self.by_step.len() {
            self.by_step.resize(step + 1, None);
        }
        let (place, cost) = ((address, instruction.expanded.opcode), Cost { cycles: cycles.into(), instructions: 1 });
        match &mut self.by_step[step] {
            Some((known, total)) if *known == place => *total += cost,
            slot => {
                if let Some((old, total)) = slot.replace((place, cost)) {
                    *self.settled.entry(old).or_default() += total;
                }
            }
        }
    }

    /// Follows calls and returns. The instruction at `site` has just gone to the hart's `pc`.
    pub fn jump(&mut self, hart: &Hart, site: u64, instruction: &Instruction) {
        let effects = &hart.machine[hart.machine[instruction.expanded.opcode].effects];
        let next = site.wrapping_add(instruction.length.into());
        let mut written = registers(&instruction.expanded, effects.written_operands).chain(effects.writes.iter());
        let links = written.any(|register| LINKS.contains(&register) && hart.word(register) == next);
        let id = hart.privileged.as_ref().map_or(0, |state| state.hart_id);
        let stack = &mut self.stacks[id];
        let call = |return_address| Call { site, callee: hart.pc, return_address, spent_before: spent(hart) };
        if links {
            stack.push(call(next));
        } else if effects.flow == rcc_machine::Flow::Branch {
            return;
        } else if let Some(depth) =
            stack.iter().rev().take(RETURN_SEARCH).position(|call| call.return_address == hart.pc)
        {
            // The calls that were made by jumping end along with the one that was made by linking.
            let mut kept = stack.len() - 1 - depth;
            while kept > 0 && stack[kept].return_address == hart.pc && !Profile::has_linked(&stack[kept]) {
                kept -= 1;
            }
            self.end_calls(id, kept, spent(hart));
        } else if let Some(last) = stack.last()
            && last.callee != hart.pc
            && self.function_starts.contains(&hart.pc)
        {
            stack.push(call(last.return_address));
        }
        if self.stacks[id].len() > DEEPEST {
            self.end_calls(id, 0, spent(hart));
        }
    }

    fn has_linked(call: &Call) -> bool {
        call.return_address.wrapping_sub(call.site) <= size_of::<u64>() as u64
    }

    fn end_calls(&mut self, hart: usize, kept: usize, now: Cost) {
        for Call { site, callee, spent_before, .. } in self.stacks[hart].drain(kept..) {
            let (count, total) = self.calls.entry((site, callee)).or_default();
            *count += 1;
            *total += Cost {
                cycles: now.cycles - spent_before.cycles,
                instructions: now.instructions - spent_before.instructions,
            };
        }
    }

    fn costs(&self) -> impl Iterator<Item = (Place, Cost)> {
        self.by_step.iter().flatten().copied().chain(self.settled.iter().map(|(&place, &cost)| (place, cost)))
    }
}

impl Simulator<'_> {
    pub fn start_profile(&mut self, source: &Source) {
        let (function_starts, stacks) =
            (source.function_starts().collect(), self.harts.iter().map(|_| Vec::new()).collect());
        self.engine.profile = Some(Profile { function_starts, stacks, ..Profile::default() });
    }

    /// The totals, and tables by function, by opcode and by line.
    pub fn profile_tables(&self, source: &Source) -> String {
        let (machine, mut total) = (self.harts[0].machine.machine, Cost::default());
        let mut tables: [BTreeMap<String, Cost>; 3] = Default::default();
        for ((address, opcode), cost) in self.engine.profile.iter().flat_map(Profile::costs) {
            let function = source.function_at(address).map_or("?", |(name, _)| name);
            let line = source.line_at(address).map(|(file, line)| format!("{file}:{line}"));
            let names = [Some(function.to_owned()), Some(machine[machine[opcode].mnemonic].to_owned()), line];
            for (table, name) in tables.iter_mut().zip(names) {
                if let Some(name) = name {
                    *table.entry(name).or_default() += cost;
                }
            }
            total += cost;
        }
        let mut text = format!("{} instructions, {} cycles\n", total.instructions, total.cycles);
        let headings = [("function", usize::MAX), ("opcode", usize::MAX), ("line", MOST_LINES)];
        for ((heading, most), table) in headings.into_iter().zip(tables).filter(|(_, table)| !table.is_empty()) {
            let _ = writeln!(text, "\n{:>14} {:>6} {:>14}  {heading}", "cycles", "share", "instructions");
            let mut rows: Vec<_> = table.into_iter().collect();
            rows.arrange_by_key(|(_, cost)| Reverse(cost.cycles));
            for (name, Cost { cycles, instructions }) in rows.into_iter().take(most) {
                let share = 100.0 * cycles as f64 / total.cycles.max(1) as f64;
                let _ = writeln!(text, "{cycles:14} {share:5.1}% {instructions:14}  {name}");
            }
        }
        text
    }

    /// The profile as Callgrind writes one, for KCachegrind and its kin.
    pub fn profile_for_callgrind(&mut self, source: &Source) -> String {
        let Some(profile) = &mut self.engine.profile else { return String::new() };
        self.harts.iter().enumerate().for_each(|(index, hart)| profile.end_calls(index, 0, spent(hart)));
        let one_line = |name: &str| name.replace(['\n', '\r'], " ");
        let position =
            |address| source.line_at(address).map_or(("???".to_owned(), 0), |(file, line)| (one_line(file), line));
        let function = |address: u64| match source.function_at(address) {
            Some((name, offset)) => (position(address - offset).0, one_line(name)),
            None => ("???".to_owned(), "???".to_owned()),
        };
        let (mut by_address, mut total) = (BTreeMap::<u64, (Cost, String)>::new(), Cost::default());
        for ((address, _), cost) in profile.costs() {
            by_address.entry(address).or_default().0 += cost;
            total += cost;
        }
        for (&(site, callee), &(count, Cost { cycles, instructions })) in
            profile.calls.iter().collect::<BTreeMap<_, _>>()
        {
            let ((file, name), target, line) = (function(callee), position(callee).1, position(site).1);
            let text = &mut by_address.entry(site).or_default().1;
            let _ = writeln!(text, "cfi={file}\ncfn={name}\ncalls={count} {callee:#x} {target}");
            let _ = writeln!(text, "{site:#x} {line} {cycles} {instructions}");
        }
        let mut text = "# callgrind format\nversion: 1\ncreator: rcc-sim\npositions: instr line\n".to_owned();
        let _ = writeln!(text, "events: Cycles Instructions\nsummary: {} {}", total.cycles, total.instructions);
        let (mut current_function, mut current_file) = (None, String::new());
        for (address, (Cost { cycles, instructions }, calls)) in by_address {
            let (owner, (file, line)) = (function(address), position(address));
            if current_function.as_ref() != Some(&owner) {
                let _ = writeln!(text, "\nfl={}\nfn={}", owner.0, owner.1);
                (current_file, current_function) = (owner.0.clone(), Some(owner));
            }
            if file != current_file {
                let _ = writeln!(text, "fi={file}");
                current_file = file;
            }
            let _ = write!(text, "{address:#x} {line} {cycles} {instructions}\n{calls}");
        }
        text
    }
}
