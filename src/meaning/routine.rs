//! A formula of words, made ready to be run very many times. Its constants are in place from the start, and no value takes
//! more than 64 bits.

use std::cell::RefCell;

use rcc_machine::evaluate::{evaluate, on_words};
use rcc_machine::{Code, Mode};

use crate::formula::{Formula, Kind};

#[derive(Clone)]
struct Step {
    code: Code,
    mode: Mode,
    /// That of the first operand.
    operand_mode: Mode,
    operands: [u32; 3],
    result: u32,
    mask: u64,
}

#[derive(Clone)]
pub struct Routine {
    /// Each input's number, its place among the values, and its mask.
    inputs: Vec<(usize, usize, u64)>,
    steps: Vec<Step>,
    values: RefCell<Vec<u64>>,
}

impl Routine {
    /// A formula with a table, an unknown or a wider value has none.
    pub fn of(formula: &Formula) -> Option<Routine> {
        let (mut inputs, mut steps, mut values) = (Vec::new(), Vec::new(), vec![0; formula.nodes.len()]);
        for (position, node) in formula.nodes.iter().enumerate() {
            let mask = u64::try_from(node.mode.mask()).ok()?;
            match node.kind {
                Kind::Input(number) => inputs.push((number as usize, position, mask)),
                Kind::Constant(bits) => values[position] = bits as u64,
                Kind::Operation(code) => {
                    let operands = std::array::from_fn(|index| node.operands().get(index).copied().unwrap_or(0));
                    let operand_mode = formula.nodes[operands[0] as usize].mode;
                    steps.push(Step { code, mode: node.mode, operand_mode, operands, result: position as u32, mask });
                }
                Kind::Lookup(_) | Kind::Unknown(_) => return None,
            }
        }
        Some(Routine { inputs, steps, values: values.into() })
    }

    /// Gives what [`Formula::evaluate`] does.
    pub fn run(&self, input: impl Fn(usize) -> u128) -> Option<u128> {
        let values = &mut self.values.borrow_mut()[..];
        for &(number, position, mask) in &self.inputs {
            values[position] = input(number) as u64 & mask;
        }
        for step in &self.steps {
            let operand = |index: usize| values[step.operands[index] as usize];
            let bits = match on_words(step.code, step.operand_mode, operand(0), operand(1)) {
                Some(bits) => bits,
                None if step.code == Code::IfThenElse => operand(if operand(0) != 0 { 1 } else { 2 }),
                None => {
                    let operands = [0, 1, 2].map(|index| operand(index).into());
                    evaluate(step.code, step.mode, step.operand_mode, &operands[..step.code.format().len()])?.bits
                        as u64
                }
            };
            values[step.result as usize] = bits & step.mask;
        }
        values.last().map(|&bits| bits.into())
    }
}
