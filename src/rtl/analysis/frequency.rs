//! How often each block runs, estimated from the edges' probabilities.
//!
//! Each loop, innermost first, is given one visit to its header. The share that comes back round is the chance of
//! another turn, which multiplies the header's frequency when the loop around it has its own visit.

use cranelift_entity::SecondaryMap;

use super::{ControlFlow, Loops};
use crate::{Block, Function};

/// Caps a loop at 100 turns, so that an endless one stays finite.
const GREATEST_REPEAT_CHANCE: f32 = 0.99;
const GREATEST_FREQUENCY: f32 = 1e12;

/// The entry has frequency 1.
pub fn frequencies(function: &Function, flow: &ControlFlow, loops: &Loops) -> SecondaryMap<Block, f32> {
    let mut frequencies = crate::side_table(function.blocks.len());
    let mut turns = SecondaryMap::with_default(1.0);
    for blocks in loops.loops.values().map(|data| &data.blocks).chain([&flow.order]) {
        let head = blocks[0];
        frequencies[head] = 1.0;
        for &block in &blocks[1..] {
            let entering = inflow(function, flow, &frequencies, block, false);
            frequencies[block] = f32::min(entering * turns[block], GREATEST_FREQUENCY);
        }
        turns[head] = 1.0 / (1.0 - inflow(function, flow, &frequencies, head, true).min(GREATEST_REPEAT_CHANCE));
    }
    frequencies
}

/// The flow into `block` along its backward edges, or along the others.
fn inflow(
    function: &Function,
    flow: &ControlFlow,
    frequencies: &SecondaryMap<Block, f32>,
    block: Block,
    backward: bool,
) -> f32 {
    let predecessors = flow.predecessors(block).iter();
    predecessors
        .filter(|from| (flow.position(from.block) >= flow.position(block)) == backward)
        .map(|from| frequencies[from.block] * function[from.block].edges[from.edge as usize].probability)
        .sum()
}
