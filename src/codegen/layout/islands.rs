//! Keeps the detours from a very long chain of blocks within reach of their branches.
//!
//! A branch that cannot reach becomes the opposite branch around a jump, so that the likely path takes a branch too. It is
//! cheaper to break the chain now and then, and to put the detours so far in the gap.

use rcc_rtl::{Block, Function};

/// How far a branch reaches, in insns that are not compressed.
const REACH: usize = 2 * rcc_machine::immediate::LIMIT as usize / 4;

/// A shorter chain leaves some room for the detours that follow it.
const LONG_CHAIN: usize = REACH * 2 / 3;

/// Joins the chains in their order. Those from `first_cold` on stay where they are.
pub fn join(function: &Function, mut chains: Vec<Vec<Block>>, first_cold: usize) -> Vec<Block> {
    let size = |blocks: &[Block]| blocks.iter().map(|&block| function[block].insns.len()).sum::<usize>();
    let sizes: Vec<usize> = chains.iter().map(|chain| size(chain)).collect();
    if sizes[..first_cold].iter().all(|&size| size <= LONG_CHAIN) {
        return chains.concat();
    }
    let mut detour_from = rcc_rtl::side_table(function.blocks.len());
    for index in (1..first_cold).filter(|&index| sizes[index] < REACH / 4) {
        detour_from[chains[index][0]] = Some(index);
    }
    let mut layout = Vec::new();
    for index in 0..chains.len() {
        // The span runs from the first branch that waits to the end of the island, if that came now.
        let (mut island, mut span) = (Vec::new(), 0);
        for block in std::mem::take(&mut chains[index]) {
            if span > REACH * 3 / 4 {
                layout.append(&mut island);
                span = 0;
            }
            layout.push(block);
            if index < first_cold && sizes[index] > LONG_CHAIN {
                for detour in function.successors(block).filter_map(|target| detour_from[target]) {
                    span += size(&chains[detour]);
                    island.append(&mut chains[detour]);
                }
            }
            span += if island.is_empty() { 0 } else { size(&[block]) };
        }
        layout.append(&mut island);
    }
    layout
}
