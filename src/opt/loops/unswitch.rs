//! Moves a branch on an invariant condition out of a small loop, by making a copy of the loop for each outcome.
//!
//! The branch then runs even if no turn would have reached it. So this assumes that no value outside the loop is
//! poison, which holds because `hoist` drops promises, and it moves only a comparison that may be speculated.

use rcc_rtl::{Block, Context, Edge, Function, Op};

use super::full_unroll::scale;
use super::nest::{Nest, Shape, edge};
use crate::analysis::may_speculate;
use crate::cfg;
use crate::duplicate::Duplicator;

/// Each round may double a loop.
const MOST_ROUNDS: u32 = 2;
/// In instructions, at `-O2`: how large a loop may be, and how much the whole function may grow.
const LARGEST_LOOP: u32 = 60;
const GREATEST_GROWTH: u32 = 300;
/// The branch must run in this share of the turns.
const LEAST_SHARE: f32 = 0.45;

pub fn run(function: &mut Function, context: &mut Context) {
    let mut budget = GREATEST_GROWTH * scale(context);
    for _ in 0..MOST_ROUNDS {
        if !unswitch_innermost(function, context, &mut budget) {
            break;
        }
        cfg::clean(function);
    }
}

fn unswitch_innermost(function: &mut Function, context: &Context, budget: &mut u32) -> bool {
    let Some(nest) = Nest::prepare(function) else { return false };
    let frequencies = nest.frequencies(function);
    let mut duplicator = Duplicator::default();
    for shape in nest.innermost_shapes(function) {
        let is_worthwhile = |&&block: &&Block| {
            let test = &function[function.terminator(block)];
            matches!(test.op, Op::Branch(_))
                && may_speculate(function, context, function.terminator(block))
                && test.arguments().iter().all(|&operand| !shape.defines(function, operand))
                && frequencies[block] >= LEAST_SHARE * frequencies[shape.header].max(1.0)
        };
        let Some(&block) = shape.blocks.iter().find(is_worthwhile) else { continue };
        let size = shape.size(function, context);
        let limit =
            (LARGEST_LOOP * scale(context) / if shape.will_call(function, context) { 4 } else { 1 }).min(*budget);
        if size <= limit && shape.is_copyable(function) && context.spend_fuel() {
            *budget -= size;
            unswitch(function, &mut duplicator, &shape, block);
        }
    }
    duplicator.finish(function)
}

/// The original loop is for the branch's first edge, and the copy for its second.
fn unswitch(function: &mut Function, duplicator: &mut Duplicator, shape: &Shape, block: Block) {
    duplicator.copy_region(function, shape.blocks);
    let (test, terminator) = (function[function.terminator(block)].clone(), function.terminator(shape.preheader));
    function[terminator].rewrite(test.op, test.arguments());
    let way_in = edge(function, shape.entry());
    let headers = [shape.header, duplicator.block(shape.header)];
    let edges = function[block]
        .edges
        .iter()
        .zip(headers)
        .map(|(edge, header)| Edge::new(header, &way_in.arguments, edge.probability));
    function[shape.preheader].edges = edges.collect();
    function[shape.preheader].is_hinted = function[block].is_hinted;
    cfg::keep_only_edge(function, block, 0);
    cfg::keep_only_edge(function, duplicator.block(block), 1);
}
