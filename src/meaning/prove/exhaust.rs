//! Tries every value of a circuit's variables, 64 at a time.

use super::Finding;
use super::circuit::{Bit, Circuit, Gate};

/// How many gates may be evaluated.
const BUDGET: usize = 1 << 22;
/// The values of the first six variables in each of the 64 lanes.
const LANES: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// Whether any of the bits can be set, if they depend on few enough variables.
pub fn decide(circuit: &Circuit, bits: &[Bit]) -> Option<Finding> {
    let cone = circuit.cone(bits);
    let as_variable = |&gate: &u32| {
        if let Gate::Variable(variable) = circuit.gates[gate as usize] { Some((gate, variable)) } else { None }
    };
    let variables: Vec<(u32, u32)> = cone.iter().filter_map(as_variable).collect();
    let rounds = 1_usize.checked_shl(variables.len().saturating_sub(LANES.len()) as u32)?;
    if rounds.checked_mul(cone.len())? > BUDGET {
        return None;
    }

    let mut values = vec![0_u64; circuit.gates.len()];
    let value = |values: &[u64], bit: Bit| {
        let start = if bit.is_inverted() { u64::MAX } else { 0 };
        circuit.terms(bit).iter().fold(start, |sum, &gate| sum ^ values[gate as usize])
    };
    for round in 0..rounds {
        for (index, &(gate, _)) in variables.iter().enumerate() {
            let of_round = || ((round >> (index - LANES.len()) & 1) as u64).wrapping_neg();
            values[gate as usize] = LANES.get(index).copied().unwrap_or_else(of_round);
        }
        for &gate in &cone {
            values[gate as usize] = match circuit.gates[gate as usize] {
                Gate::Variable(_) => continue,
                Gate::And([left, right]) => value(&values, left) & value(&values, right),
                Gate::Choice(operands) => {
                    let [condition, then, otherwise] = operands.map(|bit| value(&values, bit));
                    condition & then | !condition & otherwise
                }
                Gate::Majority(operands) => {
                    let [first, second, third] = operands.map(|bit| value(&values, bit));
                    first & second | third & (first | second)
                }
            };
        }
        let set = bits.iter().fold(0, |any, &bit| any | value(&values, bit));
        if set != 0 {
            let is_one = |&&(gate, _): &&(u32, u32)| values[gate as usize] >> set.trailing_zeros() & 1 != 0;
            return Some(Finding::SetBy(variables.iter().filter(is_one).map(|&(_, variable)| variable).collect()));
        }
    }
    Some(Finding::NeverSet)
}
