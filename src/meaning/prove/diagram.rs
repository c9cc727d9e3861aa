//! Binary decision diagrams. With the bits of a column side by side, those of sums, comparisons, limits and counts of bits
//! stay small, and equal functions are the same node.

use indexmap::IndexSet;
use rcc_base::Arrange;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Finding;
use super::circuit::{Bit, Circuit, Gate, Variable};

type Diagram = u32;
const FALSE: Diagram = 0;
const TRUE: Diagram = 1;

struct Diagrams<'a> {
    circuit: &'a Circuit,
    /// The variable at each level, from the top, and the level of each variable.
    order: Vec<u32>,
    levels: Vec<u32>,
    /// A level, and what follows if its variable is 0 and if it is 1.
    nodes: IndexSet<(u32, [Diagram; 2]), FxBuildHasher>,
    choices: FxHashMap<[Diagram; 3], Diagram>,
    of_gates: Vec<Option<Diagram>>,
    of_sums: Vec<Option<Diagram>>,
    budget: usize,
}

/// Whether any of the bits can be set. Variables of a higher `rank` are tested first.
pub fn decide(circuit: &Circuit, bits: &[Bit], rank: fn(&Variable) -> u32, budget: usize) -> Option<Finding> {
    let mut order: Vec<u32> = (0..circuit.variables.len() as u32).collect();
    order.arrange_by_key(|&index| {
        let variable = &circuit.variables[index as usize];
        std::cmp::Reverse((variable.steers, rank(variable)))
    });
    let mut levels = vec![0; order.len()];
    (0..).zip(&order).for_each(|(level, &variable)| levels[variable as usize] = level);
    let mut diagrams = Diagrams {
        circuit,
        order,
        levels,
        nodes: IndexSet::from_iter([FALSE, TRUE].map(|end| (u32::MAX, [end; 2]))),
        choices: FxHashMap::default(),
        of_gates: vec![None; circuit.gates.len()],
        of_sums: vec![None; circuit.sum_count()],
        budget,
    };
    for &bit in bits {
        let diagram = diagrams.of_bit(bit)?;
        if diagram != FALSE {
            return Some(Finding::SetBy(diagrams.example(diagram)));
        }
    }
    Some(Finding::NeverSet)
}

impl Diagrams<'_> {
    fn node(&mut self, level: u32, ways: [Diagram; 2]) -> Diagram {
        if ways[0] == ways[1] { ways[0] } else { self.nodes.insert_full((level, ways)).0 as Diagram }
    }

    fn choose(&mut self, condition: Diagram, then: Diagram, otherwise: Diagram) -> Option<Diagram> {
        let key = [condition, then, otherwise];
        match key {
            [TRUE, only, _] | [FALSE, _, only] | [only, TRUE, FALSE] => return Some(only),
            _ if then == otherwise => return Some(then),
            _ if let Some(&known) = self.choices.get(&key) => return Some(known),
            _ => self.budget = self.budget.checked_sub(1)?,
        }
        let nodes = key.map(|diagram| self.nodes[diagram as usize]);
        let level = nodes.iter().map(|node| node.0).min()?;
        let mut way = |value: usize| {
            let [condition, then, otherwise] =
                [0, 1, 2].map(|at| if nodes[at].0 == level { nodes[at].1[value] } else { key[at] });
            self.choose(condition, then, otherwise)
        };
        let ways = [way(0)?, way(1)?];
        let diagram = self.node(level, ways);
        self.choices.insert(key, diagram);
        Some(diagram)
    }

    fn of_bit(&mut self, bit: Bit) -> Option<Diagram> {
        if self.of_sums[bit.sum()].is_none() {
            let sum = self.circuit.terms(bit).iter().try_fold(FALSE, |sum, &gate| {
                let (term, inverse) = (self.of_gate(gate)?, self.choose(sum, FALSE, TRUE)?);
                self.choose(term, inverse, sum)
            });
            self.of_sums[bit.sum()] = Some(sum?);
        }
        let sum = self.of_sums[bit.sum()]?;
        if bit.is_inverted() { self.choose(sum, FALSE, TRUE) } else { Some(sum) }
    }

    fn of_gate(&mut self, index: u32) -> Option<Diagram> {
        if let Some(known) = self.of_gates[index as usize] {
            return Some(known);
        }
        let gate = self.circuit.gates[index as usize];
        let mut operands = [FALSE; 3];
        for (operand, &bit) in operands.iter_mut().zip(gate.operands()) {
            *operand = self.of_bit(bit)?;
        }
        let [first, second, third] = operands;
        let diagram = match gate {
            Gate::Variable(variable) => self.node(self.levels[variable as usize], [FALSE, TRUE]),
            Gate::And(_) | Gate::Choice(_) => self.choose(first, second, third)?,
            Gate::Majority(_) => {
                let (either, both) = (self.choose(first, TRUE, second)?, self.choose(first, second, FALSE)?);
                self.choose(third, either, both)?
            }
        };
        self.of_gates[index as usize] = Some(diagram);
        Some(diagram)
    }

    fn example(&self, mut diagram: Diagram) -> Vec<u32> {
        let mut ones = Vec::new();
        while diagram != TRUE {
            let (level, [zero, one]) = self.nodes[diagram as usize];
            ones.extend((zero == FALSE).then(|| self.order[level as usize]));
            diagram = if zero == FALSE { one } else { zero };
        }
        ones
    }
}
