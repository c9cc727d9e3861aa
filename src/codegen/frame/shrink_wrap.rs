//! Shrink-wrapping: makes the frame, and saves each register, only on the paths that need it.
//!
//! A region is a subtree of the dominator tree. Its set-up runs at its head, and is undone wherever it is left. Every
//! block with the need is in a region, and none of them leads to a head, so nothing that a region holds outlives it. The
//! cheapest such set of heads is found bottom-up: a subtree either is a region or leaves the matter to its children.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_machine::{Register, RegisterSet};
use rcc_rtl::analysis::{ControlFlow, Dominators, Loops, frequencies};
use rcc_rtl::{Block, Effects, Function, Insn, Op, ValueKind};

use super::plan::{Frame, LONGEST_STEP, to_be_saved};
use crate::Context;
use crate::liveness;
use crate::notes::is_vast;

/// What the code of one more region is worth, as a share of the calls.
const REGION_COST: f32 = 0.04;
/// In instructions: a save with its restore, and the jump that code on a branch's edge tends to need.
const SAVE_COST: f32 = 2.0;
const EXIT_COST: f32 = 1.5;

pub struct Region {
    /// The head is first.
    pub blocks: Vec<Block>,
    pub saved: RegisterSet,
    /// Otherwise it lies within a region that does, and only saves some more registers.
    pub makes_frame: bool,
}

/// What a block does that bears on the frame. The sets hold only registers that the function saves.
#[derive(Clone, Copy, Default)]
struct Needs {
    frame: bool,
    changed: RegisterSet,
    mentioned: RegisterSet,
}

struct Wrapper<'a> {
    function: &'a Function,
    flow: Rc<ControlFlow>,
    dominators: Rc<Dominators>,
    frequencies: SecondaryMap<Block, f32>,
    needs: SecondaryMap<Block, Needs>,
}

/// A region comes before any that holds it.
pub fn regions(function: &Function, frame: &Frame, context: &Context) -> Vec<Region> {
    let may_wrap = context.options.is_optimizing()
        && !context.options.for_size
        && function.layout.len() > 1
        && frame.size <= 2 * LONGEST_STEP
        && frame.group.is_none()
        && !frame.registers.has_frame_pointer
        && !function.calls_returns_twice
        && !is_vast(function)
        && function.variadic_from.is_none()
        && context.module[function.symbol].attributes.interrupt.is_none();
    if frame.size == 0 {
        return Vec::new();
    } else if !may_wrap || !context.spend_fuel() {
        return vec![Region { blocks: function.layout.clone(), saved: frame.saved(), makes_frame: true }];
    }
    let flow = ControlFlow::of(function);
    let dominators = Dominators::of(&flow);
    let frequencies = frequencies(function, &flow, &Loops::of(&flow));
    let wrapper = Wrapper { function, needs: survey(function, frame.saved(), context), flow, dominators, frequencies };
    let heads = wrapper.choose_heads(|block| wrapper.needs[block].frame, |_| true);
    let mut outer: Vec<Region> = heads.into_iter().map(|head| wrapper.frame_region(head)).collect();
    let mut regions = if frame.size == frame.first_step { wrapper.inner_regions(&mut outer) } else { Vec::new() };
    regions.append(&mut outer);
    regions
}

fn survey(function: &Function, saved: RegisterSet, context: &Context) -> SecondaryMap<Block, Needs> {
    let mentions_frame = |insn: Insn| {
        function[insn].arguments().iter().any(|&argument| matches!(function.kind(argument), ValueKind::Frame(..)))
    };
    let touches_memory = |insn: Insn| function.effects(insn).intersects(Effects::READS | Effects::WRITES);
    let mut all: SecondaryMap<Block, Needs> = rcc_rtl::side_table(function.blocks.len());
    let mut exposing = Vec::new();
    for &block in &function.layout {
        let needs = &mut all[block];
        for &insn in &function[block].insns {
            let (op, read) = (function[insn].op, liveness::reads(function, insn));
            needs.changed |= to_be_saved(function, insn, context) & saved;
            needs.mentioned |= (read & saved) | needs.changed;
            needs.frame |= read.contains(Register::STACK_POINTER) || op == Op::StackSave;
            if mentions_frame(insn) {
                needs.frame = true;
                exposing.extend((matches!(op, Op::Asm(_)) || !touches_memory(insn)).then_some(block));
            }
        }
        needs.frame |= !needs.mentioned.is_empty();
    }
    // Once the address of an object has been formed, any access may be to it.
    let is_exposed = reachable(function, exposing);
    for &block in function.layout.iter().filter(|&&block| is_exposed[block]) {
        all[block].frame |= function[block].insns.iter().any(|&insn| touches_memory(insn));
    }
    all
}

impl Wrapper<'_> {
    fn frame_region(&self, head: Block) -> Region {
        let blocks = self.dominators.subtree(head).to_vec();
        let saved = blocks.iter().fold(RegisterSet::EMPTY, |saved, &block| saved | self.needs[block].changed);
        Region { blocks, saved, makes_frame: true }
    }

    /// Takes from the outer regions the registers that are better saved further in.
    fn inner_regions(&self, outer: &mut [Region]) -> Vec<Region> {
        let mut has_frame: SecondaryMap<Block, bool> = SecondaryMap::new();
        outer.iter().flat_map(|region| &region.blocks).for_each(|&block| has_frame[block] = true);
        let saved = outer.iter().fold(RegisterSet::EMPTY, |saved, region| saved | region.saved);
        let heads_for = |register| {
            self.choose_heads(|block| self.needs[block].mentioned.contains(register), |block| has_frame[block])
        };
        let wishes: Vec<(Register, Vec<Block>)> =
            saved.iter().map(|register| (register, heads_for(register))).collect();
        let mut sharers: SecondaryMap<Block, f32> = SecondaryMap::new();
        wishes.iter().flat_map(|(_, heads)| heads).for_each(|&head| sharers[head] += 1.0);

        let mut inner: Vec<Region> = Vec::new();
        for (register, heads) in wishes {
            let savers = outer.iter().filter(|region| region.saved.contains(register));
            let before: f32 = savers.map(|region| SAVE_COST * self.frequencies[region.blocks[0]]).sum();
            let saves: f32 = heads.iter().map(|&head| SAVE_COST * (self.frequencies[head] + REGION_COST)).sum();
            if saves >= before
                || saves + heads.iter().map(|&head| self.exit_cost(head) / sharers[head]).sum::<f32>() >= before
            {
                continue;
            }
            outer.iter_mut().for_each(|region| region.saved.remove(register));
            for head in heads {
                match inner.iter_mut().find(|region| region.blocks[0] == head) {
                    Some(region) => region.saved.insert(register),
                    None => {
                        let blocks = self.dominators.subtree(head).to_vec();
                        inner.push(Region { blocks, saved: RegisterSet::only(register), makes_frame: false });
                    }
                }
            }
        }
        inner.arrange_by_key(|region| region.blocks.len());
        inner
    }

    fn exit_cost(&self, head: Block) -> f32 {
        let branches = self.dominators.subtree(head).iter().filter(|&&block| self.function[block].edges.len() > 1);
        let exits = branches.flat_map(|&block| {
            let leaving =
                self.function[block].edges.iter().filter(move |edge| !self.dominators.dominates(head, edge.target));
            leaving.map(move |edge| self.frequencies[block] * edge.probability)
        });
        EXIT_COST * exits.sum::<f32>()
    }

    fn choose_heads(&self, has_need: impl Fn(Block) -> bool, may_head: impl Fn(Block) -> bool) -> Vec<Block> {
        let Wrapper { flow, dominators, .. } = self;
        let follows_need =
            reachable(self.function, flow.order.iter().copied().filter(|&block| has_need(block)).collect());
        let mut costs: SecondaryMap<Block, f32> = SecondaryMap::new();
        let mut is_head: SecondaryMap<Block, bool> = SecondaryMap::new();
        for &block in dominators.order.iter().rev() {
            let is_in_cycle = || flow.predecessors(block).iter().any(|from| dominators.dominates(block, from.block));
            let is_barred = follows_need[block] || !may_head(block) || is_in_cycle();
            let own = if is_barred { f32::INFINITY } else { self.frequencies[block] + REGION_COST };
            let delegated = if has_need(block) { f32::INFINITY } else { costs[block] };
            is_head[block] = !is_barred && own <= delegated;
            if let Some(parent) = dominators.parent(block) {
                costs[parent] += own.min(delegated);
            }
        }
        let mut heads = Vec::new();
        let mut rest = &dominators.order[..];
        while let Some(&block) = rest.first() {
            heads.extend(is_head[block].then_some(block));
            rest = &rest[if is_head[block] { dominators.subtree(block).len() } else { 1 }..];
        }
        heads
    }
}

/// The blocks that one edge or more lead to from `pending`.
fn reachable(function: &Function, mut pending: Vec<Block>) -> SecondaryMap<Block, bool> {
    let mut is_reached = rcc_rtl::side_table(function.blocks.len());
    while let Some(block) = pending.pop() {
        pending.extend(function.successors(block).filter(|&next| !std::mem::replace(&mut is_reached[next], true)));
    }
    is_reached
}
