//! How large and how slow the logic of a formula is, and where registers cut it into cycles.
//!
//! Both are counted in gates of two inputs, as a synthesis with no library of cells would count them.

use rcc_machine::Code::*;
use rcc_meaning::formula::{Formula, Kind, Node};

pub struct Estimate {
    /// For each node, the bits that may be set.
    pub ones: Vec<u128>,
    /// For each node, the cycle in which it is computed, from 0.
    pub stages: Vec<u32>,
    /// Whether a later cycle reads the node, and so needs a register for it.
    pub is_held: Vec<bool>,
    pub gates: u32,
    /// The longest path within one cycle.
    pub delay: u32,
}

fn length(bits: u128) -> u32 {
    u128::BITS - bits.leading_zeros()
}

fn levels(width: u32) -> u32 {
    width.max(1).next_power_of_two().ilog2()
}

fn constant(formula: &Formula, node: &Node, position: usize) -> Option<u128> {
    let Kind::Constant(bits) = formula.nodes[*node.operands().get(position)? as usize].kind else { return None };
    Some(bits)
}

fn possible_ones(formula: &Formula, node: &Node, operands: &[u128]) -> u128 {
    let (all, width) = (node.mode.mask(), node.mode.bits());
    let below = |bits: u32| if bits < width { (1 << bits) - 1 } else { all };
    let count = constant(formula, node, 1).map(|count| count as u32 % width);
    all & match (node.kind, operands, count) {
        (Kind::Constant(bits), ..) => bits,
        (Kind::Operation(code), ..) if code.is_comparison() => 1,
        (Kind::Operation(And), &[left, right], _) => left & right,
        (Kind::Operation(Ior | Xor | Smin | Smax | Umin | Umax | IfThenElse), &[.., left, right], _) => left | right,
        (Kind::Operation(Ashift), &[value, _], Some(count)) => value << count,
        (Kind::Operation(Lshiftrt), &[value, _], Some(count)) => value >> count,
        (Kind::Operation(Ashiftrt), &[value, _], Some(count)) if length(value) < width => value >> count,
        (Kind::Operation(ZeroExtend | Truncate), &[value], _) => value,
        (Kind::Operation(Plus), &[left, right], _) => below(length(left | right) + 1),
        (Kind::Operation(Mult), &[left, right], _) => below(length(left) + length(right)),
        (Kind::Operation(Popcount | Clz | Ctz), ..) => below(levels(width) + 1),
        _ => all,
    }
}

/// The gates of one node, and those on its longest path.
fn size(formula: &Formula, node: &Node, operands: &[u128], ones: u128) -> (u32, u32) {
    let (width, read) = (ones.count_ones(), operands.iter().fold(0, |all, ones| all | ones).count_ones());
    let adder = |width: u32| (7 * width, 2 + 3 * levels(width));
    let comparator = (4 * read, 2 + 2 * levels(read));
    let fixed = constant(formula, node, 1);
    let product = |rows: u32, width: u32| {
        // Each level of full adders makes two rows of three.
        let depth = std::iter::successors(Some(rows), |&rows| (rows > 2).then(|| rows - rows / 3)).count() as u32;
        (3 * rows * width + adder(width).0, 3 * depth + adder(width).1)
    };
    let rows = || operands.iter().map(|ones| ones.count_ones()).min().unwrap_or(0);
    match node.kind {
        Kind::Input(_) | Kind::Constant(_) | Kind::Unknown(_) => (0, 0),
        Kind::Lookup(_) => (width << read.min(12) >> 2, 2 * read.min(12)),
        Kind::Operation(code) => match code {
            And | Ior | Ashift | Ashiftrt | Lshiftrt | Rotate | Rotatert if fixed.is_some() => (0, 0),
            Ior | Xor if operands[0] & operands[1] == 0 => (0, 0),
            SignExtend | ZeroExtend | Truncate | Lo | Hi | Concat | Bswap | Bitcast => (0, 0),
            And | Ior | Xor | Not => (width, 1),
            IfThenElse => (width, 1 + levels(operands[0].count_ones())),
            Ashift | Ashiftrt | Lshiftrt | Rotate | Rotatert => (width * levels(width), levels(width) + 1),
            ZeroExtract | SignExtract => (2 * width * levels(width), 3 * levels(width)),
            Plus | Minus | Neg | Abs => adder(width),
            Eq | Ne => (2 * read, 1 + levels(read)),
            Smin | Smax | Umin | Umax => (comparator.0 + width, comparator.1 + 1),
            Popcount | Clz | Ctz => (6 * read, 5 * levels(read)),
            Mult => product(rows(), width),
            SmulHighpart | UmulHighpart => product(rows(), 2 * width),
            Div | Udiv | Mod | Umod => (width * (adder(width).0 + width), width * (adder(width).1 + 1)),
            _ => comparator,
        },
    }
}

impl Estimate {
    /// An operation that is slower than `most_delay` has a cycle to itself.
    pub fn of(formula: &Formula, most_delay: u32) -> Estimate {
        let is_held = vec![false; formula.nodes.len()];
        let mut estimate = Estimate { ones: Vec::new(), stages: Vec::new(), is_held, gates: 0, delay: 0 };
        let mut arrivals: Vec<u32> = Vec::new();
        for node in &formula.nodes {
            let operands = || node.operands().iter().map(|&operand| operand as usize);
            let read: Vec<u128> = operands().map(|operand| estimate.ones[operand]).collect();
            let ones = possible_ones(formula, node, &read);
            let (gates, delay) = size(formula, node, &read, ones);
            let (stage, start) = operands().map(|it| (estimate.stages[it], arrivals[it])).max().unwrap_or_default();
            let is_late = start > 0 && delay > 0 && start + delay > most_delay;
            let (stage, arrival) = if is_late { (stage + 1, delay) } else { (stage, start + delay) };
            // The inputs stay as they are for the whole instruction, and so does what is only wired to them.
            for operand in operands().filter(|&it| estimate.stages[it] < stage && arrivals[it] > 0) {
                if !std::mem::replace(&mut estimate.is_held[operand], true) {
                    estimate.gates += estimate.ones[operand].count_ones();
                }
            }
            (estimate.gates, estimate.delay) = (estimate.gates + gates, estimate.delay.max(arrival));
            estimate.ones.push(ones);
            estimate.stages.push(stage);
            arrivals.push(arrival);
        }
        estimate
    }

    pub fn cycles(&self) -> u32 {
        1 + self.stages.last().copied().unwrap_or(0)
    }
}
