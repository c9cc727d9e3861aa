//! Keeps the paths that return before any call apart from the others, so that they can do without a frame.
//!
//! They get their own copy of a shared return, whose value would otherwise be in a register that calls preserve. And each way
//! from them into a join gets a block, to which the moves that need the frame can sink after allocation.
//!
//! It assumes that a copyable block means the same in two places, and that no later pass removes an empty block before allocation.

use cranelift_entity::SecondaryMap;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Context, Function, Op, side_table};
use rustc_hash::FxHashMap;

use crate::duplicate::{Duplicator, is_copyable};

/// In insns, with the return itself.
const LARGEST_COPY: usize = 3;
/// The share of calls that must be expected to return early.
const LEAST_SHARE: f32 = 0.1;

pub fn run(function: &mut Function, context: &mut Context) {
    let calls = |block: Block| function[block].insns.iter().any(|&insn| matches!(function[insn].op, Op::Call(_)));
    if function.layout.len() < 3 || function.calls_returns_twice || calls(function.entry()) {
        return;
    }
    let flow = ControlFlow::of(function);
    let mut is_late: SecondaryMap<Block, bool> = side_table(function.blocks.len());
    let mut pending: Vec<Block> = flow.order.iter().copied().filter(|&block| calls(block)).collect();
    if pending.is_empty() {
        return;
    }
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_late[block], true) {
            pending.extend(function.successors(block));
        }
    }
    let returns = |block: Block| matches!(function[function.terminator(block)].op, Op::Return | Op::TailCall(_));
    let is_brief_return = |block: Block| {
        returns(block) && function[block].insns.len() <= LARGEST_COPY && !calls(block) && is_copyable(function, block)
    };

    let mut shares: SecondaryMap<Block, f32> = side_table(function.blocks.len());
    shares[function.entry()] = 1.0;
    let (mut early_share, mut exits, mut joins) = (0.0, Vec::new(), Vec::new());
    for &block in flow.order.iter().filter(|&&block| !is_late[block]) {
        early_share += if returns(block) { shares[block] } else { 0.0 };
        let is_plain = matches!(function[function.terminator(block)].op, Op::Jump | Op::Machine(..));
        for (index, edge) in function[block].edges.iter().enumerate() {
            let share = shares[block] * edge.probability;
            shares[edge.target] += share;
            if is_plain && is_late[edge.target] && is_brief_return(edge.target) {
                early_share += share;
                exits.extend(
                    (!function[function.terminator(edge.target)].arguments().is_empty()).then_some((block, index)),
                );
            } else if is_plain && is_late[edge.target] && function[block].edges.len() == 2 {
                joins.extend((flow.predecessors(edge.target).len() > 1).then_some((block, index)));
            }
        }
    }
    if early_share < LEAST_SHARE || !context.spend_fuel() {
        return;
    }
    let (mut duplicator, mut copies) = (Duplicator::default(), FxHashMap::default());
    for (block, index) in exits {
        let shared = function[block].edges[index].target;
        function[block].edges[index].target = *copies.entry(shared).or_insert_with(|| {
            duplicator.copy_blocks(function, [shared]);
            duplicator.block(shared)
        });
    }
    duplicator.finish(function);
    joins.into_iter().for_each(|(block, index)| _ = function.split_edge(block, index));
}
