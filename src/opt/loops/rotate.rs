//! Moves a loop's test from its top to its bottom, by copying the header ahead of the loop as a guard.
//!
//! A turn then ends in one branch in place of a branch and a jump, and the preheader runs only if the body does, so
//! loads may be hoisted into it.
//!
//! It assumes that the header may be copied. The copy runs just where the first turn's header did.

use rcc_rtl::{Context, Function, Op, Value};

use super::nest::{Nest, Shape, edge_mut};
use crate::analysis::size;
use crate::cfg;
use crate::duplicate::{Duplicator, is_copyable};

/// In instructions, with the branch.
const LARGEST_HEADER: u32 = 8;

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::prepare(function) else { return };
    let mut duplicator = Duplicator::default();
    for shape in nest.shapes(function) {
        if is_worth_rotating(function, context, &shape) && context.spend_fuel() {
            duplicator.copy_blocks(function, [shape.header]);
            edge_mut(function, shape.entry()).target = duplicator.block(shape.header);
        }
    }
    if duplicator.finish(function) {
        cfg::clean(function);
    }
}

fn is_worth_rotating(function: &Function, context: &Context, shape: &Shape) -> bool {
    let leaves = |block| shape.exits.iter().any(|exit| exit.block == block);
    let is_tested_first =
        matches!(function[function.terminator(shape.header)].op, Op::Branch(_)) && leaves(shape.header);
    if !is_tested_first || leaves(shape.latch.block) || !is_copyable(function, shape.header) {
        return false;
    }
    let size = size::of_block(function, context.machine, shape.header);
    if context.options.for_size { size == 1 && guard_is_small(function, shape) } else { size <= LARGEST_HEADER }
}

/// Whether the guard will be decided, or be a test against zero, which is no larger than the jump that goes.
fn guard_is_small(function: &Function, shape: &Shape) -> bool {
    let on_entry = |value: Value| {
        let column = function[shape.header].parameters.iter().position(|&parameter| parameter == value);
        column.map_or(value, |column| shape.arguments(function, column)[0])
    };
    let test = &function[function.terminator(shape.header)];
    let operands = [0, 1].map(|index| on_entry(test.argument(index)));
    operands.iter().all(|&operand| function.constancy(operand) > 0)
        || operands.iter().any(|&operand| function.integer(operand) == Some(0))
}
