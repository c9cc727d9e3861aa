//! The forest of natural loops. A cycle with several entries is no loop here.

use std::rc::Rc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::{ControlFlow, Dominators};
use crate::Block;

/// Inner loops have lower numbers than the loops around them.
/// Most loops have no more.
const USUAL_BLOCKS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Debug)]
pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
    /// In reverse postorder, so the header is first, and with the blocks of inner loops.
    pub blocks: Vec<Block>,
}

#[derive(Debug)]
pub struct Loops {
    pub loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, PackedOption<Loop>>,
}

impl Loops {
    pub fn of(flow: &ControlFlow) -> Rc<Loops> {
        flow.loops.get_or_init(|| Rc::new(Loops::new(flow, &Dominators::of(flow)))).clone()
    }

    fn new(flow: &ControlFlow, dominators: &Dominators) -> Loops {
        let mut forest = Loops { loops: PrimaryMap::new(), innermost: crate::side_table(flow.block_count()) };
        let mut pending = Vec::with_capacity(USUAL_BLOCKS);
        for &header in flow.order.iter().rev() {
            let sources = flow.predecessors(header).iter().map(|predecessor| predecessor.block);
            pending.extend(sources.filter(|&latch| dominators.dominates(header, latch)));
            if !pending.is_empty() {
                forest.discover(flow, header, &mut pending);
            }
        }
        for id in forest.loops.keys().rev() {
            forest.loops[id].depth = forest.loops[id].parent.map_or(1, |parent| forest.loops[parent].depth + 1);
        }
        for &block in &flow.order {
            let mut around = forest.loop_of(block);
            while let Some(id) = around {
                forest.loops[id].blocks.push(block);
                around = forest.loops[id].parent;
            }
        }
        forest
    }

    /// Walks back from the latches in `pending`, adopting the loops that it meets.
    fn discover(&mut self, flow: &ControlFlow, header: Block, pending: &mut Vec<Block>) {
        let blocks = Vec::with_capacity(USUAL_BLOCKS);
        let id = self.loops.push(LoopData { header, parent: None, depth: 0, is_innermost: true, blocks });
        self.innermost[header] = id.into();
        while let Some(mut block) = pending.pop() {
            if let Some(mut inner) = self.loop_of(block) {
                while let Some(parent) = self.loops[inner].parent {
                    inner = parent;
                }
                if inner == id {
                    continue;
                }
                self.loops[inner].parent = Some(id);
                self.loops[id].is_innermost = false;
                block = self.loops[inner].header;
            } else {
                self.innermost[block] = id.into();
            }
            flow.predecessors(block).iter().for_each(|predecessor| pending.push(predecessor.block));
        }
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<Loop> {
        self.innermost[block].expand()
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.loop_of(block).map_or(0, |id| self.loops[id].depth)
    }

    #[inline]
    pub fn is_header(&self, block: Block) -> bool {
        self.loop_of(block).is_some_and(|id| self.loops[id].header == block)
    }

    #[inline]
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        let mut around = self.loop_of(block);
        while let Some(id) = around.filter(|&id| id < outer) {
            around = self.loops[id].parent;
        }
        around == Some(outer)
    }
}
