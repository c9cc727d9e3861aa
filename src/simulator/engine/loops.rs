//! Hardware loops. A trace ends at every address that has ever been the end of a loop, with an instruction that is left to
//! the interpreter, which then looks at the loop's registers.

use std::collections::BTreeSet;

use rcc_machine::{Effects, HardwareLoop, TargetMachine};

use crate::Hart;

pub(super) struct Loops {
    /// The innermost first.
    loops: Vec<HardwareLoop>,
    ends: BTreeSet<u64>,
    /// Some trace may run past an end that is new.
    pub has_new_end: bool,
}

impl Loops {
    pub fn new(machine: &TargetMachine) -> Loops {
        Loops { loops: machine.enabled_loops().copied().collect(), ends: BTreeSet::new(), has_new_end: false }
    }

    /// Whether an instruction with these effects, and with this address after it, must be seen by [`Loops::pass`].
    pub fn concerns(&self, effects: &Effects, next_pc: u64) -> bool {
        !self.loops.is_empty()
            && (self.ends.contains(&next_pc) || self.loops.iter().any(|it| effects.writes.contains(it.end)))
    }

    /// Follows an instruction that has not jumped.
    pub fn pass(&mut self, hart: &mut Hart) {
        for own in &self.loops {
            let (end, count) = (hart.word(own.end), hart.word(own.count));
            self.has_new_end |= end != 0 && self.ends.insert(end);
            if end == hart.pc && count != 0 {
                hart.set_word(own.count, count - 1);
                if count > 1 {
                    hart.pc = hart.word(own.start);
                    return;
                }
            }
        }
    }
}
