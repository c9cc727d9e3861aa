//! The dominator tree, by the semi-NCA algorithm.
//!
//! Semidominators are found as Lengauer and Tarjan do, with path compression. A block's immediate dominator is then
//! the nearest ancestor in the tree so far that is no deeper than its semidominator.

use std::rc::Rc;

use cranelift_entity::EntityRef;

use super::ControlFlow;
use crate::Block;

#[derive(Clone, Copy, Default, Debug)]
struct Node {
    parent: Block,
    depth: u32,
    /// The subtree is `order[first..first + size]`.
    first: u32,
    size: u32,
}

/// Every query is about reachable blocks.
#[derive(Debug)]
pub struct Dominators {
    /// A preorder of the tree in which siblings keep their reverse postorder.
    pub order: Vec<Block>,
    nodes: Vec<Node>,
}

impl Dominators {
    pub fn of(flow: &ControlFlow) -> Rc<Dominators> {
        flow.dominators.get_or_init(|| Rc::new(Dominators::new(flow))).clone()
    }

    fn new(flow: &ControlFlow) -> Dominators {
        let mut nodes = vec![Node::default(); flow.block_count()];
        for (&(block, _), parent) in flow.preorder.iter().zip(immediate_dominators(flow)) {
            nodes[block.index()] = Node { parent: flow.preorder[parent as usize].0, depth: 0, first: 0, size: 1 };
        }
        for &block in flow.order[1..].iter().rev() {
            let Node { parent, size, .. } = nodes[block.index()];
            nodes[parent.index()].size += size;
        }
        let mut order = flow.order.clone();
        let mut next_child = vec![1; nodes.len()];
        for &block in &flow.order[1..] {
            let parent = nodes[block.index()].parent.index();
            let first = next_child[parent];
            next_child[parent] += nodes[block.index()].size;
            next_child[block.index()] = first + 1;
            nodes[block.index()].first = first;
            nodes[block.index()].depth = nodes[parent].depth + 1;
            order[first as usize] = block;
        }
        Dominators { order, nodes }
    }

    /// The immediate dominator. The entry has none.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        let node = self.nodes[block.index()];
        (node.depth > 0).then_some(node.parent)
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block.index()].depth
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let above = self.nodes[above.index()];
        self.nodes[below.index()].first.wrapping_sub(above.first) < above.size
    }

    /// The blocks that `block` dominates, itself first.
    pub fn subtree(&self, block: Block) -> &[Block] {
        let node = self.nodes[block.index()];
        &self.order[node.first as usize..(node.first + node.size) as usize]
    }

    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        let mut rest = &self.subtree(block)[1..];
        std::iter::from_fn(move || {
            let &child = rest.first()?;
            rest = &rest[self.nodes[child.index()].size as usize..];
            Some(child)
        })
    }

    /// The deepest block that dominates both.
    pub fn common(&self, mut first: Block, second: Block) -> Block {
        while !self.dominates(first, second) {
            first = self.nodes[first.index()].parent;
        }
        first
    }
}

/// Works wholly in preorder numbers.
fn immediate_dominators(flow: &ControlFlow) -> Vec<u32> {
    let mut numbers = vec![0; flow.block_count()];
    for (number, &(block, _)) in flow.preorder.iter().enumerate() {
        numbers[block.index()] = number;
    }
    let mut dominators: Vec<u32> = flow.preorder.iter().map(|&(_, parent)| parent).collect();
    let mut ancestors = dominators.clone();
    let mut semidominators: Vec<u32> = (0..dominators.len() as u32).collect();
    // The least semidominator on the compressed path above each block.
    let mut least = semidominators.clone();
    let mut path = Vec::new();
    for number in (1..dominators.len()).rev() {
        for predecessor in flow.predecessors(flow.preorder[number].0) {
            let from = numbers[predecessor.block.index()];
            let mut top = from;
            while ancestors[top] as usize > number {
                path.push(top);
                top = ancestors[top] as usize;
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestors[below] = ancestors[top];
                top = below;
            }
            semidominators[number] = semidominators[number].min(least[from]);
        }
        least[number] = semidominators[number];
    }
    for number in 1..dominators.len() {
        while dominators[number] > semidominators[number] {
            dominators[number] = dominators[dominators[number] as usize];
        }
    }
    dominators
}
