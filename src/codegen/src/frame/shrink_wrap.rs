//! Shrink-wrapping: sets up the frame only on the paths that need it.
//!
//! A region is a subtree of the dominator tree. The prologue runs at its head, and an epilogue wherever it is left. Every
//! block that needs the frame is in a region, and none of them leads to a head, so nothing in the frame outlives it. The
//! cheapest such set of heads is found bottom-up: a subtree either is a region or leaves the matter to its children.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Register, RegisterSet};
use rcc_rtl::analysis::{ControlFlow, Dominators, Loops, frequencies};
use rcc_rtl::{Block, Context, Effects, Function, Insn, Op, ValueKind};

use super::plan::{Frame, LONGEST_STEP, to_be_saved};
use crate::liveness;
use crate::output::is_vast;

/// What the code of one more prologue and epilogue is worth, as a share of the calls.
const REGION_COST: f32 = 0.04;

pub struct Region {
    /// The head is first.
    pub blocks: Vec<Block>,
    pub saved: RegisterSet,
}

pub fn regions(function: &Function, frame: &Frame, context: &Context) -> Vec<Region> {
    let may_wrap = context.options.is_optimizing()
        && !context.options.for_size
        && function.layout.len() > 1
        && frame.size <= 2 * LONGEST_STEP
        && frame.millicode.is_none()
        && !frame.registers.has_frame_pointer
        && !function.calls_returns_twice
        && !is_vast(function)
        && function.variadic_from.is_none()
        && context.module[function.symbol].attributes.interrupt.is_none();
    if frame.size == 0 {
        return Vec::new();
    } else if !may_wrap || !context.spend_fuel() {
        return vec![Region { blocks: function.layout.clone(), saved: frame.saved() }];
    }
    let flow = ControlFlow::new(function);
    let dominators = Dominators::new(&flow);
    let frequencies = frequencies(function, &flow, &Loops::new(&flow, &dominators));
    let mut changed: SecondaryMap<Block, RegisterSet> = SecondaryMap::new();
    let mut needs: SecondaryMap<Block, bool> = SecondaryMap::new();
    for &block in &flow.order {
        (needs[block], changed[block]) = survey(function, block, frame.saved(), context);
    }
    // Once the address of an object has been formed, any access may be to it.
    let takes_address = |&block: &Block| {
        function[block].insns.iter().any(|&insn| {
            mentions_frame(function, insn)
                && (matches!(function[insn].op, Op::Asm(_)) || !touches_memory(function, insn))
        })
    };
    let is_exposed = reachable(function, flow.order.iter().copied().filter(takes_address));
    for &block in flow.order.iter().filter(|&&block| is_exposed[block]) {
        needs[block] |= function[block].insns.iter().any(|&insn| touches_memory(function, insn));
    }
    let region = |head| {
        let blocks = dominators.subtree(head).to_vec();
        Region { saved: blocks.iter().fold(RegisterSet::EMPTY, |saved, &block| saved | changed[block]), blocks }
    };
    choose_heads(function, &flow, &dominators, &frequencies, &needs).into_iter().map(region).collect()
}

fn mentions_frame(function: &Function, insn: Insn) -> bool {
    function[insn].arguments().iter().any(|&argument| matches!(function.kind(argument), ValueKind::Frame(..)))
}

fn touches_memory(function: &Function, insn: Insn) -> bool {
    function.effects(insn).intersects(Effects::READS | Effects::WRITES)
}

/// Whether the block needs the frame, and which of the saved registers it changes.
fn survey(function: &Function, block: Block, saved: RegisterSet, context: &Context) -> (bool, RegisterSet) {
    let (mut needs_frame, mut changed) = (false, RegisterSet::EMPTY);
    for &insn in &function[block].insns {
        changed |= to_be_saved(function, insn, context) & saved;
        needs_frame |= !(liveness::reads(function, insn) & (saved | RegisterSet::only(Register::STACK_POINTER)))
            .is_empty()
            || mentions_frame(function, insn)
            || function[insn].op == Op::StackSave;
    }
    (needs_frame || !changed.is_empty(), changed)
}

fn choose_heads(
    function: &Function,
    flow: &ControlFlow,
    dominators: &Dominators,
    frequencies: &SecondaryMap<Block, f32>,
    needs: &SecondaryMap<Block, bool>,
) -> Vec<Block> {
    let follows_need = reachable(function, flow.order.iter().copied().filter(|&block| needs[block]));
    let mut costs: SecondaryMap<Block, f32> = SecondaryMap::new();
    let mut is_head: SecondaryMap<Block, bool> = SecondaryMap::new();
    for &block in dominators.order.iter().rev() {
        let is_in_cycle = flow.predecessors(block).iter().any(|from| dominators.dominates(block, from.block));
        let own = if follows_need[block] || is_in_cycle { f32::INFINITY } else { frequencies[block] + REGION_COST };
        let delegated = if needs[block] { f32::INFINITY } else { costs[block] };
        is_head[block] = own <= delegated;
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

/// The blocks that one edge or more lead to from `sources`.
fn reachable(function: &Function, sources: impl Iterator<Item = Block>) -> SecondaryMap<Block, bool> {
    let mut is_reached = SecondaryMap::new();
    let mut pending: Vec<Block> = sources.collect();
    while let Some(block) = pending.pop() {
        pending.extend(function.successors(block).filter(|&next| !std::mem::replace(&mut is_reached[next], true)));
    }
    is_reached
}
