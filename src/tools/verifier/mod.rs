//! Checks that each pattern's instructions, or an expander's operations, do what its RTL says.
//!
//! Every alternative is tried on boundary and random values, with its registers overlapping in every way that its
//! constraints permit, and the simulator runs the template. Where a solver is at hand, and the pattern is straight-line
//! integer arithmetic, the two sides are also proved equal for all values.

mod formula;
mod proof;
mod sample;
mod template;
mod trial;

use fastrand::Rng;
use rcc_machine::{Action, Id, InsnCode, Pattern, TargetMachine};

pub use proof::Solver;
use sample::Sample;

const TRIALS: usize = 300;

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Verdict {
    /// With a counterexample.
    Wrong(String),
    /// With the reason that it cannot be checked.
    Exempt(&'static str),
    Tested,
    Proved,
}

impl From<&'static str> for Verdict {
    fn from(reason: &'static str) -> Verdict {
        Verdict::Exempt(reason)
    }
}

/// One alternative of a `define_insn`, or a `define_expand`.
#[derive(Clone, Copy)]
pub struct Claim {
    pub pattern: Id<Pattern>,
    pub insn: Option<InsnCode>,
}

/// What the target has, from the pattern numbered `first` on.
pub fn claims(machine: &TargetMachine, first: usize) -> Vec<Claim> {
    let mut claims = Vec::new();
    // The pattern through which an opcode is selected by its meaning is that opcode, and claims nothing more.
    let is_opaque = |pattern| machine.meanings.iter().any(|it| it.pattern == pattern && it.opcode.is_some());
    for (pattern, row) in
        machine.rows::<Pattern>().skip(first).filter(|&(id, row)| machine.holds(row.guard) && !is_opaque(id))
    {
        let insns = row.insns().ids().filter(|&insn| machine.holds(machine[insn].guard));
        claims.extend(insns.map(|insn| Claim { pattern, insn: Some(insn) }));
        claims.extend(matches!(row.action, Action::Expand(_)).then_some(Claim { pattern, insn: None }));
    }
    claims
}

pub struct Verifier<'m> {
    hart: rcc_simulator::Hart<'m>,
}

impl<'m> Verifier<'m> {
    pub fn new(machine: &'m TargetMachine<'m>) -> Verifier<'m> {
        let mut hart = rcc_simulator::Hart::new(machine);
        hart.memory.map(0, trial::MEMORY_SIZE, true);
        Verifier { hart }
    }

    pub fn verify(&mut self, claim: Claim, solver: Option<&mut Solver>) -> Verdict {
        let machine = self.hart.machine;
        let mut random = Rng::with_seed(0);
        let mut overlaps: Vec<Sample> = Vec::new();
        for _ in 0..TRIALS {
            let Some(sample) = Sample::new(machine, claim, &mut random) else { break };
            if let Err(verdict) = trial::run(&mut self.hart, &sample, &mut random) {
                return verdict;
            }
            if !overlaps.iter().any(|other| other.overlaps() == sample.overlaps()) {
                overlaps.push(sample);
            }
        }
        if overlaps.is_empty() {
            return Verdict::Exempt("no operands were found that it takes");
        }
        let Some(solver) = solver else { return Verdict::Tested };
        let mut verdicts = overlaps.iter().map(|sample| solver.prove(machine, sample));
        verdicts.find(|verdict| *verdict != Verdict::Proved).unwrap_or(Verdict::Proved)
    }
}
