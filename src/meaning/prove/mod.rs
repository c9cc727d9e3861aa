//! Proves that two formulas are the same function.
//!
//! Both become one [`circuit`], in a normal form in which most spellings of sums, products and xors are the very same
//! gates. What still differs is decided by trying every value, by a decision [`diagram`] or by a [`solver`]. None of those
//! can see into a multiplier, so they are first tried with products, and with whatever both sides share, made into
//! variables. Long formulas are taken a piece at a time: inner values that agree in every trial are proved equal and
//! merged, from the inputs on.
//!
//! Every budget is a count of steps, so the verdict is the same on every machine.

mod blast;
mod circuit;
mod diagram;
mod exhaust;
mod solver;
#[cfg(test)]
mod tests;
mod weights;

use rcc_machine::{Code, Mode};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formula::{Formula, Graph, Kind, NodeId};
use crate::trials::{self, Domain, Inputs};
use blast::{Blaster, Veil};
use circuit::{Bit, Circuit, Variable};

/// The steps of one decision diagram: for a first look or an inner value, and in the end.
const SMALL_BUDGET: usize = 40_000;
const LARGE_BUDGET: usize = 600_000;
/// How many pairs of inner values may turn out to differ, or to be too hard.
const MOST_FAILED_MERGES: usize = 8;

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Verdict {
    Equal,
    /// On these inputs.
    Differ(Inputs),
    Undecided,
}

/// Whether a circuit's bits can be set.
enum Finding {
    NeverSet,
    /// When just these variables are.
    SetBy(Vec<u32>),
}

/// The two nodes have one mode, and their inputs have these.
pub fn prove(graph: &mut Graph, sides: [NodeId; 2], inputs: &[Mode]) -> Verdict {
    let mut prover = Prover { graph, inputs };
    let verdict = prover.settle(sides, SMALL_BUDGET).or_else(|| {
        let sides = prover.merge_inner_values(sides);
        prover.settle(sides, LARGE_BUDGET).or_else(|| prover.attempt(sides, &Veil::default(), solver::decide))
    });
    verdict.unwrap_or(Verdict::Undecided)
}

/// Gives up after a first look.
pub fn prove_briefly(graph: &mut Graph, sides: [NodeId; 2], inputs: &[Mode]) -> Verdict {
    Prover { graph, inputs }.settle(sides, SMALL_BUDGET).unwrap_or(Verdict::Undecided)
}

struct Prover<'a> {
    graph: &'a mut Graph,
    inputs: &'a [Mode],
}

fn by_diagrams(circuit: &Circuit, bits: &[Bit], budget: usize) -> Option<Finding> {
    let by_column = |variable: &Variable| variable.column.unwrap_or(variable.position);
    let is_shifted = circuit.variables.iter().any(|variable| by_column(variable) != variable.position);
    diagram::decide(circuit, bits, by_column, budget)
        .or_else(|| is_shifted.then(|| diagram::decide(circuit, bits, |variable| variable.position, budget))?)
}

impl Prover<'_> {
    fn settle(&self, sides: [NodeId; 2], budget: usize) -> Option<Verdict> {
        let decide = |circuit: &Circuit, bits: &[Bit]| {
            by_diagrams(circuit, bits, budget).or_else(|| exhaust::decide(circuit, bits))
        };
        let [left, right] = sides.map(|side| self.graph.cone(side));
        let is_shared = |id: NodeId| left.get(id as usize) == Some(&true) && right.get(id as usize) == Some(&true);
        let members =
            |cone: &[bool]| (0..).zip(cone).filter_map(|(id, &is_in)| is_in.then_some(id)).collect::<Vec<NodeId>>();
        let all = [members(&left), members(&right)].concat();

        let is_product = |&id: &NodeId| {
            matches!(self.graph[id].kind, Kind::Operation(Code::Mult | Code::SmulHighpart | Code::UmulHighpart))
        };
        let own_operands = all.iter().filter(|&&id| !is_shared(id)).flat_map(|&id| self.graph[id].operands()).copied();
        let shared: FxHashSet<NodeId> =
            own_operands.filter(|&id| is_shared(id) && !self.graph[id].operands().is_empty()).collect();
        let has_products = all.iter().any(is_product);

        // The normal form alone may do, and then no diagram need fail first.
        let mut verdict = if has_products { self.attempt(sides, &Veil::default(), |_, _| None) } else { None };
        if verdict.is_none() && !shared.is_empty() {
            verdict = self.attempt(sides, &Veil { products: true, nodes: shared }, decide);
        }
        if verdict.is_none() && has_products {
            verdict = self.attempt(sides, &Veil { products: true, ..Veil::default() }, decide);
        }
        verdict.or_else(|| self.attempt(sides, &Veil::default(), decide))
    }

    fn attempt(
        &self,
        sides: [NodeId; 2],
        veil: &Veil,
        decide: impl Fn(&Circuit, &[Bit]) -> Option<Finding>,
    ) -> Option<Verdict> {
        let mut blaster = Blaster::new(self.graph, veil);
        let (left, right) = (blaster.whole(sides[0])?, blaster.whole(sides[1])?);
        let mut circuit = blaster.circuit;
        let mut differences: Vec<Bit> =
            left.iter().zip(&*right).map(|(&left, &right)| circuit.xor(left, right)).collect();
        differences.retain(|&bit| bit != Bit::FALSE);
        if differences.is_empty() {
            return Some(Verdict::Equal);
        }
        let Finding::SetBy(ones) = decide(&circuit, &differences)? else { return Some(Verdict::Equal) };

        // The example may need hidden values that cannot arise, so it counts only if the formulas bear it out.
        let mut inputs = Inputs::from_elem(0, self.inputs.len());
        for variable in ones.into_iter().map(|index| circuit.variables[index as usize]) {
            variable.input.into_iter().for_each(|input| inputs[input as usize] |= 1 << variable.position);
        }
        let [left, right] = sides.map(|side| self.graph.extract(side).evaluate(&inputs, &mut Vec::new()));
        (left != right).then_some(Verdict::Differ(inputs))
    }

    /// The sides, with each inner value replaced by an earlier one that it has been proved to equal.
    fn merge_inner_values(&mut self, sides: [NodeId; 2]) -> [NodeId; 2] {
        let pair = self.graph.operation(Code::Eq, Mode::SI, &sides);
        let both = self.graph.extract(pair);
        let (Some(signatures), [_, _]) = (self.signatures(&both), both.root().operands()) else { return sides };

        let mut firsts: FxHashMap<(Mode, &[u128]), NodeId> = FxHashMap::default();
        let (mut copies, mut failures) = (Vec::new(), 0);
        for (index, (node, signature)) in (0..).zip(both.nodes.iter().zip(&signatures)) {
            let operands: Vec<NodeId> = node.operands().iter().map(|&operand| copies[operand as usize]).collect();
            let mut copy = self.graph.copy(node, &both.tables, &operands);
            let first = *firsts.entry((node.mode, signature)).or_insert(copy);
            let is_telling = signature.iter().any(|&value| value != signature[0]);
            if first != copy && is_telling && failures < MOST_FAILED_MERGES && !both.root().operands().contains(&index)
            {
                match self.settle([first, copy], SMALL_BUDGET) {
                    Some(Verdict::Equal) => copy = first,
                    _ => failures += 1,
                }
            }
            copies.push(copy);
        }
        [0, 1].map(|side| copies[both.root().operands()[side] as usize])
    }

    /// The values that each node has in the trials.
    fn signatures(&self, formula: &Formula) -> Option<Vec<Vec<u128>>> {
        let domains: Vec<Domain> = self.inputs.iter().map(|&mode| Domain::whole(mode)).collect();
        let (mut signatures, mut values) = (vec![Vec::new(); formula.nodes.len()], Vec::new());
        for inputs in trials::thorough(&domains, formula) {
            formula.evaluate(&inputs, &mut values)?;
            signatures.iter_mut().zip(&values).for_each(|(signature, &value)| signature.push(value));
        }
        Some(signatures)
    }
}
