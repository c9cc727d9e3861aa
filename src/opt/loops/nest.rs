//! A function's loops in the shape that the passes expect: each has a preheader, which is the only way in and does
//! nothing but lead there, and one back edge.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rcc_rtl::analysis::{ControlFlow, Dominators, Loop, Loops, Predecessor, frequencies};
use rcc_rtl::{Block, Builder, Edge, Effects, Function, Insn, Op, Operands, Value};
use smallvec::SmallVec;

use crate::analysis::size;
use crate::cfg;
use crate::duplicate::is_copyable;

/// The passes look at a block once for each loop around it, so they leave alone the outer loops of a taller nest.
const GREATEST_HEIGHT: u32 = 8;

pub struct Nest {
    pub flow: Rc<ControlFlow>,
    pub dominators: Rc<Dominators>,
    pub loops: Rc<Loops>,
}

impl Nest {
    /// `None` if there is no loop to work on.
    pub fn prepare(function: &mut Function) -> Option<Nest> {
        let nest = Nest::find(function)?;
        let mut is_changed = false;
        for (id, data) in
            nest.loops.loops.iter().filter(|(_, data)| function[data.header].label.is_none()).collect::<Vec<_>>()
        {
            let (back, entering): (Edges, Edges) = nest
                .flow
                .predecessors(data.header)
                .iter()
                .copied()
                .partition(|from| nest.loops.contains(id, from.block));
            if entering.len() > 1 || function[function.terminator(entering[0].block)].op != Op::Jump {
                funnel(function, &entering);
                is_changed = true;
            }
            if back.len() > 1 {
                funnel(function, &back);
                is_changed = true;
            }
        }
        if is_changed { Nest::find(function) } else { Some(nest) }
    }

    /// The loops as they stand.
    pub fn find(function: &mut Function) -> Option<Nest> {
        // After a second return from `setjmp`, nothing that was kept in a register can be trusted.
        if function.calls_returns_twice || !has_backward_edge(function) {
            return None;
        }
        let flow = cfg::remove_unreachable(function);
        let dominators = Dominators::of(&flow);
        let loops = Loops::of(&flow);
        (!loops.loops.is_empty()).then_some(Nest { flow, dominators, loops })
    }

    pub fn frequencies(&self, function: &Function) -> SecondaryMap<Block, f32> {
        frequencies(function, &self.flow, &self.loops)
    }

    /// The loops of a prepared function, each before the one around it.
    pub fn shapes(&self, function: &Function) -> Vec<Shape<'_>> {
        let mut heights = SecondaryMap::<Loop, u32>::new();
        let mut shapes = Vec::new();
        for (id, data) in &self.loops.loops {
            if let Some(parent) = data.parent {
                heights[parent] = heights[parent].max(heights[id] + 1);
            }
            if let &[entering, latch] = self.flow.predecessors(data.header)
                && function[data.header].label.is_none()
                && heights[id] < GREATEST_HEIGHT
            {
                let leaving = |&block: &Block| {
                    let outward =
                        function.successors(block).zip(0..).filter(|&(target, _)| !self.loops.contains(id, target));
                    outward.map(move |(_, edge)| Predecessor { block, edge })
                };
                let exits = data.blocks.iter().flat_map(leaving).collect();
                let (header, preheader, height) = (data.header, entering.block, heights[id]);
                shapes.push(Shape { nest: self, id, header, preheader, latch, blocks: &data.blocks, exits, height });
            }
        }
        shapes
    }

    pub fn innermost_shapes(&self, function: &Function) -> Vec<Shape<'_>> {
        let mut shapes = self.shapes(function);
        shapes.retain(|shape| shape.height == 0);
        shapes
    }
}

type Edges = SmallVec<[Predecessor; 4]>;

/// Every cycle has an edge that does not go forward in the layout.
pub fn has_backward_edge(function: &Function) -> bool {
    let mut is_passed = rcc_rtl::side_table(function.blocks.len());
    function.layout.iter().any(|&block| {
        is_passed[block] = true;
        function.successors(block).any(|target| is_passed[target])
    })
}

/// Leads edges that have one target through a new block.
fn funnel(function: &mut Function, edges: &[Predecessor]) {
    if let [only] = edges {
        function.split_edge(only.block, only.edge as usize);
        return;
    }
    let target = edge(function, edges[0]).target;
    let block = function.append_block();
    let originals = function[target].parameters.clone();
    let parameters: Operands =
        originals.iter().map(|&original| function.add_parameter(block, function.mode(original))).collect();
    edges.iter().for_each(|&from| edge_mut(function, from).target = block);
    let terminator = function.terminator(edges[edges.len() - 1].block);
    let mut builder = Builder::new(function, block);
    builder.locate_at(terminator);
    builder.jump(target, &parameters);
}

pub fn edge(function: &Function, from: Predecessor) -> &Edge {
    &function[from.block].edges[from.edge as usize]
}

pub fn edge_mut(function: &mut Function, from: Predecessor) -> &mut Edge {
    &mut function[from.block].edges[from.edge as usize]
}

/// Builds insns just ahead of a block's terminator.
pub fn at_end<T>(function: &mut Function, block: Block, build: impl FnOnce(&mut Builder) -> T) -> T {
    let terminator = function.terminator(block);
    function[block].insns.pop();
    let mut builder = Builder::new(function, block);
    builder.locate_at(terminator);
    let built = build(&mut builder);
    builder.keep(terminator);
    built
}

/// One prepared loop.
pub struct Shape<'n> {
    pub nest: &'n Nest,
    pub id: Loop,
    pub header: Block,
    pub preheader: Block,
    /// The back edge.
    pub latch: Predecessor,
    /// In reverse postorder, with those of inner loops.
    pub blocks: &'n [Block],
    pub exits: Edges,
    /// 0 for an innermost loop.
    pub height: u32,
}

impl Shape<'_> {
    pub fn entry(&self) -> Predecessor {
        Predecessor { block: self.preheader, edge: 0 }
    }

    #[inline]
    pub fn contains(&self, block: Block) -> bool {
        self.nest.loops.contains(self.id, block)
    }

    /// Whether the block is in this loop and in no inner one.
    #[inline]
    pub fn owns(&self, block: Block) -> bool {
        self.nest.loops.loop_of(block) == Some(self.id)
    }

    #[inline]
    pub fn defines(&self, function: &Function, value: Value) -> bool {
        function.defining_block(value).is_some_and(|block| self.contains(block))
    }

    /// Whether an edge closes a cycle within one turn.
    pub fn repeats_inside(&self, from: Block, to: Block) -> bool {
        let flow = &self.nest.flow;
        to != self.header && self.contains(to) && flow.position(to) <= flow.position(from)
    }

    /// Whether a turn has a cycle in it. An innermost loop may, if that has several entries.
    pub fn has_inner_cycle(&self, function: &Function) -> bool {
        self.blocks.iter().any(|&block| function.successors(block).any(|target| self.repeats_inside(block, target)))
    }

    /// Whether every turn that comes round again has been through the block.
    pub fn always_passes(&self, block: Block) -> bool {
        self.nest.dominators.dominates(block, self.latch.block)
    }

    pub fn insns<'f>(&'f self, function: &'f Function) -> impl Iterator<Item = Insn> + 'f {
        self.blocks.iter().flat_map(|&block| function[block].insns.iter().copied())
    }

    /// The insns other than terminators that do more than read memory. An `asm goto` is among them.
    pub fn effectful_insns<'f>(&'f self, function: &'f Function) -> impl Iterator<Item = Insn> + 'f {
        self.insns(function)
            .filter(|&insn| !function[insn].op.always_terminates() && !function.effects(insn).is_removable())
    }

    /// Whether the outside world may see the loop run, or something in it may never return.
    pub fn is_observable(&self, function: &Function) -> bool {
        self.effectful_insns(function).any(|insn| function.effects(insn).intersects(Effects::VOLATILE))
    }

    /// The count of the loop's `#pragma GCC unroll`, if it has one.
    pub fn unroll_count(&self, function: &Function) -> Option<u16> {
        let own_exits = self.exits.iter().filter(|exit| self.owns(exit.block));
        own_exits.map(|exit| function[function.terminator(exit.block)].hints.unroll()).find(|&count| count > 0)
    }

    pub fn has_calls(&self, function: &Function) -> bool {
        self.insns(function).any(|insn| matches!(function[insn].op, Op::Call(_)))
    }

    /// As [`Shape::has_calls`], with those that the back end will make.
    pub fn will_call(&self, function: &Function, context: &rcc_rtl::Context) -> bool {
        self.insns(function).any(|insn| size::becomes_call(function, context.machine, &function[insn]))
    }

    pub fn size(&self, function: &Function, context: &rcc_rtl::Context) -> u32 {
        self.blocks.iter().map(|&block| size::of_block(function, context.machine, block)).sum()
    }

    pub fn is_copyable(&self, function: &Function) -> bool {
        self.blocks.iter().all(|&block| is_copyable(function, block))
    }

    /// What a parameter of the header starts as, and what the back edge makes it.
    pub fn arguments(&self, function: &Function, column: usize) -> [Value; 2] {
        [self.entry(), self.latch].map(|from| function.resolve(edge(function, from).arguments[column]))
    }
}
