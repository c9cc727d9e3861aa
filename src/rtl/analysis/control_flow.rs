//! Predecessors and depth-first orders of the blocks that the entry reaches.

use cranelift_entity::EntityRef;

use crate::{Block, Function};

/// An edge, seen from its target.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Predecessor {
    pub block: Block,
    /// The index among that block's edges.
    pub edge: u32,
}

const UNREACHED: u32 = u32::MAX;

pub struct ControlFlow {
    /// Reverse postorder: a block comes after its dominators, and after any predecessor that is not in a cycle with it.
    pub order: Vec<Block>,
    /// Preorder, with the index in it of each block's parent in the search.
    pub(super) preorder: Vec<(Block, u32)>,
    positions: Vec<u32>,
    starts: Vec<u32>,
    predecessors: Vec<Predecessor>,
}

impl ControlFlow {
    pub fn new(function: &Function) -> ControlFlow {
        let count = function.blocks.len();
        let mut positions = vec![UNREACHED; count];
        let mut starts = vec![0; count + 1];
        let mut order = Vec::with_capacity(function.layout.len());
        let mut preorder = Vec::with_capacity(function.layout.len());
        let entry = function.entry();
        preorder.push((entry, 0));
        positions[entry.index()] = 0;
        // Edges are taken last first, which leaves the first edge's target earliest in the order.
        let mut stack = vec![(entry, 0, function[entry].edges.len())];
        while let Some((block, number, remaining)) = stack.last_mut() {
            if *remaining == 0 {
                order.push(*block);
                stack.pop();
                continue;
            }
            *remaining -= 1;
            let target = function[*block].edges[*remaining].target;
            starts[target.index()] += 1;
            if positions[target.index()] == UNREACHED {
                positions[target.index()] = 0;
                preorder.push((target, *number));
                stack.push((target, preorder.len() as u32 - 1, function[target].edges.len()));
            }
        }
        order.reverse();

        // Each count becomes the end of its block's run, and then its start as the run is filled backwards.
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut predecessors = vec![Predecessor::default(); total as usize];
        for (position, &block) in order.iter().enumerate().rev() {
            positions[block.index()] = position as u32;
            for (edge, data) in function[block].edges.iter().enumerate().rev() {
                let start = &mut starts[data.target.index()];
                *start -= 1;
                predecessors[*start as usize] = Predecessor { block, edge: edge as u32 };
            }
        }
        ControlFlow { order, preorder, positions, starts, predecessors }
    }

    /// The edges into `block` from reachable blocks, in reverse postorder.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Predecessor] {
        &self.predecessors[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    /// False also for a block made since the analysis.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.positions.get(block.index()).is_some_and(|&position| position != UNREACHED)
    }

    /// The block's index in [`ControlFlow::order`].
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.positions[block.index()]
    }

    pub(super) fn block_count(&self) -> usize {
        self.positions.len()
    }
}
