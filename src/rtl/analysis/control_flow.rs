//! Predecessors and depth-first orders of the blocks that the entry reaches.
//!
//! Most passes change no edge. So a function keeps its latest analysis, with the dominators and loops that were found from
//! it, and hands it out again if the edges are still the same. No pass has to say what it has changed.

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::EntityRef;

use super::{Dominators, Loops};
use crate::{Block, Function};

/// An edge, seen from its target.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Predecessor {
    pub block: Block,
    /// The index among that block's edges.
    pub edge: u32,
}

const UNREACHED: u32 = u32::MAX;

#[derive(Debug)]
pub struct ControlFlow {
    /// Reverse postorder: a block comes after its dominators, and after any predecessor that is not in a cycle with it.
    pub order: Vec<Block>,
    /// Preorder, with the index in it of each block's parent in the search.
    pub(super) preorder: Vec<(Block, u32)>,
    positions: Vec<u32>,
    starts: Vec<u32>,
    predecessors: Vec<Predecessor>,
    /// For each block in preorder, the number of its edges and then their targets.
    edges: Vec<u32>,
    pub(super) dominators: OnceCell<Rc<Dominators>>,
    pub(super) loops: OnceCell<Rc<Loops>>,
}

impl ControlFlow {
    pub fn of(function: &Function) -> Rc<ControlFlow> {
        let mut latest = function.latest_flow.borrow_mut();
        latest.take_if(|flow| !flow.describes(function));
        latest.get_or_insert_with(|| Rc::new(ControlFlow::new(function))).clone()
    }

    fn describes(&self, function: &Function) -> bool {
        let mut kept = self.edges.iter();
        self.positions.len() == function.blocks.len()
            && self.order[0] == function.entry()
            && self.preorder.iter().all(|&(block, _)| {
                let edges = &function[block].edges;
                kept.next() == Some(&(edges.len() as u32))
                    && edges.iter().zip(&mut kept).all(|(edge, &target)| edge.target.as_u32() == target)
            })
    }

    fn new(function: &Function) -> ControlFlow {
        let count = function.blocks.len();
        let mut positions = vec![UNREACHED; count];
        let mut starts = vec![0; count + 1];
        let mut order = Vec::with_capacity(function.layout.len());
        let mut preorder = Vec::with_capacity(function.layout.len());
        // The search works on its own copy of the edges, which is compact. Each block is kept with the range of its targets.
        let mut edges = Vec::with_capacity(3 * function.layout.len());
        let mut targets_of = vec![(0, 0); count];
        let mut stack = Vec::with_capacity(function.layout.len());
        let mut entered = Some((function.entry(), 0));
        while let Some((block, parent)) = entered.take() {
            let own = &function[block].edges;
            edges.push(own.len() as u32);
            let start = edges.len() as u32;
            own.iter().for_each(|edge| edges.push(edge.target.as_u32()));
            targets_of[block.index()] = (start, edges.len() as u32);
            positions[block.index()] = 0;
            stack.push((block, preorder.len() as u32, start..edges.len() as u32));
            preorder.push((block, parent));
            while let Some((block, number, remaining)) = stack.last_mut() {
                // Edges are taken last first, which leaves the first edge's target earliest in the order.
                let Some(target) = remaining.next_back().map(|edge| edges[edge as usize] as usize) else {
                    order.push(*block);
                    stack.pop();
                    continue;
                };
                starts[target] += 1;
                if positions[target] == UNREACHED {
                    entered = Some((Block::new(target), *number));
                    break;
                }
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
            let (first, end) = targets_of[block.index()];
            for edge in (first..end).rev() {
                let start = &mut starts[edges[edge as usize] as usize];
                *start -= 1;
                predecessors[*start as usize] = Predecessor { block, edge: edge - first };
            }
        }
        let (dominators, loops) = Default::default();
        ControlFlow { order, preorder, positions, starts, predecessors, edges, dominators, loops }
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
