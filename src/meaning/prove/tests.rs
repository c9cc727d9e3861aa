//! The circuits are held to RTL's evaluator, and the verdicts to trying every value.

use fastrand::Rng;
use rcc_machine::Code::{self, *};
use rcc_machine::Mode;

use super::blast::{Blaster, Veil};
use super::circuit::{Bit, Circuit, Gate};
use super::{Finding, Verdict, by_diagrams, exhaust, prove, solver};
use crate::formula::{Graph, NodeId};
use crate::trials::{Domain, thorough};

const BINARY: [Code; 24] = [
    Plus,
    Plus,
    Minus,
    Minus,
    Mult,
    And,
    And,
    Ior,
    Xor,
    Smin,
    Smax,
    Umin,
    Umax,
    SmulHighpart,
    UmulHighpart,
    Ashift,
    Ashift,
    Ashiftrt,
    Lshiftrt,
    Rotate,
    Rotatert,
    Lt,
    Leu,
    Eq,
];
const UNARY: [Code; 7] = [Neg, Not, Abs, Clz, Ctz, Popcount, Bswap];

fn random_node(graph: &mut Graph, random: &mut Rng, inputs: &[Mode], mode: Mode, depth: u32) -> NodeId {
    let choice = if depth == 0 { random.u8(..3) } else { random.u8(1..16) };
    let other = [Mode::QI, Mode::HI, Mode::SI, Mode::DI][random.usize(..4)];
    let (number, bit) = (random.usize(..), random.u32(..mode.bits()));
    let mut operand = |mode| random_node(graph, random, inputs, mode, depth - 1);
    let (code, operands) = match choice {
        0 => return graph.bits(mode, [bit.into(), (1 << bit) - 1, u128::MAX << bit, number as u128][number % 4]),
        1 | 2 => {
            let input = graph.input(number % inputs.len(), inputs[number % inputs.len()]);
            return graph.resize(input, mode, bit % 2 == 0);
        }
        3 | 4 => {
            let inner = operand(other);
            return graph.resize(inner, mode, bit % 2 == 0);
        }
        5 => {
            let inner = operand(mode);
            let raised = graph.with_constant(Ashift, inner, bit.into());
            return graph.with_constant([Ashiftrt, Lshiftrt][number % 2], raised, bit.into());
        }
        6 => {
            let offset = operand(Mode::SI);
            return graph.lookup(&(0..27_u8).map(|byte| byte.wrapping_mul(number as u8)).collect(), offset, mode);
        }
        7 => (UNARY[number % UNARY.len()], vec![operand(mode)]),
        8 => (IfThenElse, vec![operand(other), operand(mode), operand(mode)]),
        9 | 10 => (BINARY[number % BINARY.len()], vec![operand(mode), random_node(graph, random, inputs, mode, 0)]),
        _ => (BINARY[number % BINARY.len()], vec![operand(mode), operand(mode)]),
    };
    graph.operation(code, mode, &operands)
}

fn run(circuit: &Circuit, word: &[Bit], inputs: &[u128]) -> u128 {
    let mut values: Vec<bool> = Vec::new();
    let value = |values: &[bool], bit: Bit| {
        circuit.terms(bit).iter().fold(bit.is_inverted(), |sum, &gate| sum ^ values[gate as usize])
    };
    for gate in &circuit.gates {
        let operands: Vec<bool> = gate.operands().iter().map(|&bit| value(&values, bit)).collect();
        values.push(match *gate {
            Gate::Variable(index) => {
                let variable = circuit.variables[index as usize];
                inputs[variable.input.unwrap() as usize] >> variable.position & 1 != 0
            }
            Gate::Choice(_) => operands[if operands[0] { 1 } else { 2 }],
            Gate::And(_) | Gate::Majority(_) => operands.iter().filter(|&&is_set| is_set).count() >= 2,
        });
    }
    word.iter().rev().fold(0, |bits, &bit| bits << 1 | u128::from(value(&values, bit)))
}

#[test]
fn circuits_compute_what_their_formulas_do() {
    let (inputs, veil) = ([Mode::SI, Mode::HI, Mode::QI], Veil::default());
    for seed in 0..600 {
        let (mut graph, mode) = (Graph::default(), [Mode::QI, Mode::HI, Mode::SI, Mode::DI][seed as usize % 4]);
        let root = random_node(&mut graph, &mut Rng::with_seed(seed), &inputs, mode, 3);
        let (formula, mut blaster) = (graph.extract(root), Blaster::new(&graph, &veil));
        let word = blaster.whole(root).unwrap();
        for trial in thorough(&inputs.map(Domain::whole), &formula).step_by(5) {
            let trial = &trial;
            assert_eq!(
                Some(run(&blaster.circuit, &word, trial)),
                formula.evaluate(trial, &mut Vec::new()),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn every_method_agrees_with_trying_each_value() {
    let (inputs, veil, mut equal) = ([Mode::QI], Veil::default(), 0);
    for seed in 0..600 {
        let (mut graph, mut random) = (Graph::default(), Rng::with_seed(seed));
        let sides = [(); 2].map(|()| {
            let whole = random_node(&mut graph, &mut random, &inputs, Mode::QI, 2);
            graph.with_constant(And, whole, 1 << (seed % 8))
        });
        let formulas = sides.map(|side| graph.extract(side));
        let agree =
            |input| formulas[0].evaluate(&[input], &mut Vec::new()) == formulas[1].evaluate(&[input], &mut Vec::new());
        let are_equal = (0..256).all(agree);
        equal += usize::from(are_equal);

        let mut blaster = Blaster::new(&graph, &veil);
        let [left, right] = sides.map(|side| blaster.whole(side).unwrap()[seed as usize % 8]);
        let (bits, circuit) = ([blaster.circuit.xor(left, right)], &blaster.circuit);
        for finding in
            [by_diagrams(circuit, &bits, usize::MAX), exhaust::decide(circuit, &bits), solver::decide(circuit, &bits)]
        {
            assert_eq!(matches!(finding.unwrap(), Finding::NeverSet), are_equal, "seed {seed}");
        }
        match prove(&mut graph, sides, &inputs) {
            Verdict::Differ(example) => assert!(!agree(example[0]), "seed {seed}"),
            verdict => assert!(are_equal && verdict == Verdict::Equal, "seed {seed}"),
        }
    }
    assert!(equal > 30);
}

#[test]
fn order_and_factoring_make_no_difference() {
    let mut graph = Graph::default();
    let [a, b, c] = [0, 1, 2].map(|index| graph.input(index, Mode::SI));
    let mut binary = |code, left, right| graph.operation(code, Mode::SI, &[left, right]);
    let (sum, first, second) = (binary(Plus, b, c), binary(Mult, c, a), binary(Mult, a, b));
    let sides = [binary(Mult, sum, a), binary(Plus, first, second)];
    assert_eq!(prove(&mut graph, sides, &[Mode::SI; 3]), Verdict::Equal);
}

#[test]
fn unfinished_loops_are_never_equal() {
    let mut graph = Graph::default();
    let unknown = graph.unknown(Mode::SI);
    let formula = graph.extract(unknown);
    let sides = [(); 2].map(|()| graph.apply(&formula, &[]));
    assert_eq!(prove(&mut graph, sides, &[]), Verdict::Undecided);
}
