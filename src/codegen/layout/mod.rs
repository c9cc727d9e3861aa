//! The order of the blocks, chosen so that few branches are taken and few jumps are run.
//!
//! It assumes that the assembler lengthens any branch that cannot reach.

mod chains;
pub mod cross_jump;
mod direction;
mod duplicate;
mod islands;

use std::rc::Rc;

use cranelift_entity::SecondaryMap;

use rcc_rtl::analysis::{ControlFlow, Loops, frequencies};
use rcc_rtl::{Block, Function, Op};

use crate::Context;

use crate::notes::is_vast;

type Frequencies = SecondaryMap<Block, f32>;

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = bypass_empty_blocks(function);
    let mut frequencies = estimate(function, &flow);
    chains::arrange(function, &flow, &frequencies, context.options.for_size);
    if duplicate::run(function, &mut frequencies, context) {
        chains::arrange(function, &ControlFlow::of(function), &frequencies, context.options.for_size);
    }
    if !context.options.for_size && !is_vast(function) {
        direction::run(function, &frequencies, context.machine.core());
    }
}

fn estimate(function: &Function, flow: &ControlFlow) -> Frequencies {
    frequencies(function, flow, &Loops::of(flow))
}

/// Sends each edge past the blocks that only jump, and drops what is then unreachable.
fn bypass_empty_blocks(function: &mut Function) -> Rc<ControlFlow> {
    // A cycle of empty blocks has no end.
    const LONGEST_CHAIN: usize = 16;
    for position in (0..function.layout.len()).rev() {
        let block = function.layout[position];
        for index in 0..function[block].edges.len() {
            let onward = |&block: &Block| {
                let data = &function[block];
                (data.insns.len() == 1 && function[data.insns[0]].op == Op::Jump && data.label.is_none())
                    .then(|| data.edges[0].target)
            };
            let chain = std::iter::successors(Some(function[block].edges[index].target), onward);
            function[block].edges[index].target = chain.take(LONGEST_CHAIN).last().expect("it has a start");
        }
        let terminator = function.terminator(block);
        if let (Op::Machine(..), [first, second]) = (function[terminator].op, &function[block].edges[..])
            && first.target == second.target
            && function[terminator].result_count == 0
        {
            function[terminator].rewrite(Op::Jump, &[]);
            function[block].edges.truncate(1);
            function[block].edges[0].probability = 1.0;
        }
    }
    let flow = ControlFlow::of(function);
    function.layout.retain(|&block| flow.is_reachable(block));
    flow
}
