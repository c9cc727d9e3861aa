//! Hands a circuit to a SAT solver. Its budget is counted in conflicts, so that no answer depends on the machine's speed.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

use super::Finding;
use super::circuit::{Bit, Circuit, Gate};

const MOST_CONFLICTS: u32 = 3000;
const MOST_GATES: usize = 20_000;
/// A conflict takes time in proportion to the count of variables, which long sums make far greater than that of the gates.
/// So this bounds the product of the two.
const MOST_WORK: u32 = 15_000_000;
const MOST_VARIABLES: u32 = 100_000;

#[derive(Default)]
struct Budget {
    conflicts: u32,
    most: u32,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.conflicts += u32::from(matches!(kind, ClauseKind::Learnt));
    }

    fn stop(&self) -> bool {
        self.conflicts >= self.most
    }
}

struct Encoder<'a> {
    circuit: &'a Circuit,
    solver: Solver<Budget>,
    truth: Lit,
    of_gates: Vec<Lit>,
    of_sums: Vec<Option<Lit>>,
}

/// Whether any of the bits can be set.
pub fn decide(circuit: &Circuit, bits: &[Bit]) -> Option<Finding> {
    let cone = circuit.cone(bits);
    if cone.len() > MOST_GATES {
        return None;
    }
    let mut solver = Solver::new(SolverOpts::default(), Budget::default());
    let truth = Lit::new(solver.new_var_default(), true);
    let (of_gates, of_sums) = (vec![truth; circuit.gates.len()], vec![None; circuit.sum_count()]);
    let mut encoder = Encoder { circuit, solver, truth, of_gates, of_sums };
    encoder.require(&[truth]);
    for &gate in &cone {
        encoder.gate(gate);
        if encoder.solver.num_vars() > MOST_VARIABLES {
            return None;
        }
    }
    let any: Vec<Lit> = bits.iter().map(|&bit| encoder.literal(bit)).collect();
    encoder.require(&any);

    encoder.solver.cb_mut().most = MOST_CONFLICTS.min(MOST_WORK / encoder.solver.num_vars());
    let answer = encoder.solver.solve_limited(&[]);
    let one = |&gate: &u32| match circuit.gates[gate as usize] {
        Gate::Variable(variable) if encoder.solver.value_lit(encoder.of_gates[gate as usize]) == lbool::TRUE => {
            Some(variable)
        }
        _ => None,
    };
    if answer == lbool::TRUE {
        Some(Finding::SetBy(cone.iter().filter_map(one).collect()))
    } else {
        (answer == lbool::FALSE).then_some(Finding::NeverSet)
    }
}

impl Encoder<'_> {
    fn require(&mut self, clause: &[Lit]) {
        self.solver.add_clause_reuse(&mut clause.to_vec());
    }

    fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    fn choice(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let result = self.fresh();
        for (unless, chosen) in [(!condition, then), (condition, otherwise)] {
            self.require(&[unless, !chosen, result]);
            self.require(&[unless, chosen, !result]);
        }
        result
    }

    fn literal(&mut self, bit: Bit) -> Lit {
        if self.of_sums[bit.sum()].is_none() {
            let terms: Vec<Lit> = self.circuit.terms(bit).iter().map(|&gate| self.of_gates[gate as usize]).collect();
            self.of_sums[bit.sum()] = terms.into_iter().reduce(|sum, term| self.choice(term, !sum, sum));
        }
        let sum = self.of_sums[bit.sum()].unwrap_or(!self.truth);
        if bit.is_inverted() { !sum } else { sum }
    }

    fn gate(&mut self, index: u32) {
        self.of_gates[index as usize] = match self.circuit.gates[index as usize] {
            Gate::Variable(_) => self.fresh(),
            Gate::And(operands) => {
                let ([left, right], result) = (operands.map(|bit| self.literal(bit)), self.fresh());
                self.require(&[!result, left]);
                self.require(&[!result, right]);
                self.require(&[result, !left, !right]);
                result
            }
            Gate::Choice(operands) => {
                let [condition, then, otherwise] = operands.map(|bit| self.literal(bit));
                self.choice(condition, then, otherwise)
            }
            Gate::Majority(operands) => {
                let ([first, second, third], result) = (operands.map(|bit| self.literal(bit)), self.fresh());
                for [one, other] in [[first, second], [first, third], [second, third]] {
                    self.require(&[!one, !other, result]);
                    self.require(&[one, other, !result]);
                }
                result
            }
        };
    }
}
