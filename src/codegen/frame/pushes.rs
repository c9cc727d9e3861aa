//! The patterns that push and pop several registers, on a target that has them.

use rcc_machine::{InsnCode, RegisterSet, TargetMachine};

#[derive(Clone, Copy)]
pub struct Push {
    pub push: InsnCode,
    pub pop: InsnCode,
    pop_and_return: InsnCode,
}

/// By how many registers go with ra.
pub struct Pushes(Vec<Option<Push>>);

impl Pushes {
    pub fn new(machine: &TargetMachine) -> Pushes {
        let mode = machine.target.word_mode().name().to_lowercase();
        let with = |count: usize| {
            let named = |name| machine.named_insn(&format!("{name}_{count}{mode}"));
            Some(Push { push: named("push")?, pop: named("pop")?, pop_and_return: named("pop_return")? })
        };
        let most = (machine.callee_saved_registers() & RegisterSet::INTEGER).len();
        Pushes(if with(0).is_some() { (0..=most).map(with).collect() } else { Vec::new() })
    }

    pub fn of(&self, count: usize) -> Option<Push> {
        *self.0.get(count)?
    }

    /// The insn that does what `code` does and then returns, if it is a pop.
    pub fn returning(&self, code: InsnCode) -> Option<InsnCode> {
        self.0.iter().flatten().find(|push| push.pop == code).map(|push| push.pop_and_return)
    }
}
