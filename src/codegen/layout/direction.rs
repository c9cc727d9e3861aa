//! Moves blocks so that branches which are seldom taken go forward, for a core that guesses a branch by its direction.
//!
//! The target of such a backward branch, with some of the blocks that it falls into, is tried after the branch's own run of
//! blocks. The move is kept if the core's costs say that it pays for any jumps that it adds.

use rcc_base::Arrange;
use rcc_machine::Core;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Function, Op};

use super::Frequencies;

/// How many branches of a function are looked at, and how many blocks may move for one.
const MOST_BRANCHES: usize = 32;
const LONGEST_MOVE: usize = 3;
/// In cycles for each call.
const LEAST_GAIN: f32 = 0.1;

/// The cycles that leaving a block adds, where `place` numbers the blocks in order.
fn cost(function: &Function, core: &Core, block: Block, place: &dyn Fn(Block) -> usize) -> f32 {
    let is_next = |target: Block| place(target) == place(block) + 1;
    let jump = |target: Block| if is_next(target) { 0.0 } else { 1.0 + f32::from(core.jump) };
    match (function[function.terminator(block)].op, &function[block].edges[..]) {
        (Op::Jump | Op::Asm(_), [edge, ..]) => jump(edge.target),
        (Op::Machine(..), [first, second]) => {
            let is_reversed =
                !is_next(second.target) && (is_next(first.target) || first.probability < second.probability);
            let (taken, other) = if is_reversed { (second, first) } else { (first, second) };
            let [if_taken, if_not] = match place(taken.target) <= place(block) {
                true => [core.backward_branch, core.untaken_backward_branch],
                false => [core.taken_branch, 0],
            };
            taken.probability * f32::from(if_taken) + other.probability * (f32::from(if_not) + jump(other.target))
        }
        _ => 0.0,
    }
}

fn falls_into(function: &Function, block: Block, next: Block) -> bool {
    matches!(function[function.terminator(block)].op, Op::Jump | Op::Machine(..) | Op::Asm(_))
        && function.successors(block).any(|target| target == next)
}

pub fn run(function: &mut Function, frequencies: &Frequencies, core: &Core) {
    if core.untaken_backward_branch == 0 {
        return;
    }
    let mut places = rcc_rtl::side_table(function.blocks.len());
    function.layout.iter().enumerate().for_each(|(place, &block)| places[block] = place);
    let mut branches = Vec::new();
    for &block in function.layout.iter().filter(|&&block| function[block].edges.len() == 2) {
        let back =
            function[block].edges.iter().filter(|edge| places[edge.target] < places[block] && edge.probability <= 0.5);
        if frequencies[block] >= LEAST_GAIN {
            branches.extend(back.map(|edge| (block, edge.target)));
        }
    }
    if branches.is_empty() {
        return;
    }
    branches.arrange_by(|first, second| frequencies[second.0].total_cmp(&frequencies[first.0]));
    let flow = ControlFlow::of(function);
    for (branch, target) in branches.into_iter().take(MOST_BRANCHES) {
        let (layout, start) = (&function.layout, places[target]);
        if start == 0 || start > places[branch] {
            continue;
        }
        let is_gap = |&end: &usize| end == layout.len() || !falls_into(function, layout[end - 1], layout[end]);
        let gap = (places[branch] + 1..=layout.len()).find(is_gap).unwrap_or(layout.len());
        let gain = |length: usize| {
            let moved = &layout[start..start + length];
            let before = moved.iter().flat_map(|&block| flow.predecessors(block)).map(|from| from.block);
            let mut affected: Vec<Block> =
                before.chain(moved.iter().copied()).chain([layout[start - 1], layout[gap - 1]]).collect();
            affected.arrange();
            affected.dedup();
            let after = |block: Block| match places[block] {
                place if place < start || place >= gap => place,
                place if place < start + length => place + gap - start - length,
                place => place - length,
            };
            let saved =
                |&block: &Block| cost(function, core, block, &|it| places[it]) - cost(function, core, block, &after);
            affected.iter().map(|block| frequencies[*block] * saved(block)).sum::<f32>()
        };
        let lengths = 1..=LONGEST_MOVE.min(places[branch] - start);
        let best = lengths.map(|length| (gain(length), length)).max_by(|first, second| first.0.total_cmp(&second.0));
        if let Some((_, length)) = best.filter(|best| best.0 >= LEAST_GAIN) {
            function.layout[start..gap].rotate_left(length);
            (start..gap).for_each(|place| places[function.layout[place]] = place);
        }
    }
}
