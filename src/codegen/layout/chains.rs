//! Joins blocks into chains in which each falls through to the next, taking the edges that save most first.
//!
//! An edge of a jump saves the jump as well as its being taken, so it counts double. A loop's cycle can never be closed,
//! so its cheapest edge stays a taken branch, and that rotates the loop without any rule for it.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Function, Op};

use super::Frequencies;

/// A chain that never runs as often as this, for one call, goes to the end.
const COLD: f32 = 0.005;

pub fn arrange(function: &mut Function, flow: &ControlFlow, frequencies: &Frequencies, for_size: bool) {
    let mut candidates = Vec::new();
    for &block in &flow.order {
        let edges = &function[block].edges;
        let (saving, count) = match function[function.terminator(block)].op {
            Op::Jump | Op::Asm(_) => (2.0, 1),
            Op::Machine(..) => (1.0, 2),
            _ => continue,
        };
        for edge in edges.iter().take(count) {
            let frequency = frequencies[block] * edge.probability;
            let is_backward = flow.position(edge.target) <= flow.position(block);
            let weight = match (for_size, is_backward) {
                // Every jump costs the same, and keeping to the source's order keeps branches short.
                (true, true) => 0.5 * saving - 0.1,
                (true, false) => {
                    1.0 + 1.0 / (1 + flow.position(edge.target) - flow.position(block)) as f32 + 0.1 * saving
                }
                (false, true) => frequency * saving * 0.99,
                (false, false) => frequency * saving,
            };
            candidates.push((weight, block, edge.target));
        }
    }
    candidates.sort_by(|first, second| second.0.total_cmp(&first.0));

    let mut next: SecondaryMap<Block, Option<Block>> = rcc_rtl::side_table(function.blocks.len());
    let mut is_follower: SecondaryMap<Block, bool> = rcc_rtl::side_table(function.blocks.len());
    // For the first block of a chain its last, and for the last its first.
    let mut other_end: SecondaryMap<Block, Block> = rcc_rtl::side_table(function.blocks.len());
    flow.order.iter().for_each(|&block| other_end[block] = block);
    for (_, from, to) in candidates {
        if next[from].is_none() && !is_follower[to] && other_end[from] != to {
            (next[from], is_follower[to]) = (Some(to), true);
            let (first, last) = (other_end[from], other_end[to]);
            (other_end[first], other_end[last]) = (last, first);
        }
    }

    let chain = |first: Block| std::iter::successors(Some(first), |&block| next[block]);
    let is_cold = |chain: &Vec<Block>| !for_size && chain.iter().all(|&block| frequencies[block] < COLD);
    let firsts = flow.order.iter().copied().filter(|&block| !is_follower[block]);
    let mut chains: Vec<Vec<Block>> = firsts.map(|first| chain(first).collect()).collect();
    chains.arrange_by_cached_key(|chain| (is_cold(chain), chain.iter().map(|&block| flow.position(block)).min()));
    let first_cold = if for_size { 0 } else { chains.partition_point(|chain| !is_cold(chain)) };
    function.layout = super::islands::join(function, chains, first_cold);
}
