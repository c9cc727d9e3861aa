//! Cross-jumping: blocks that end with the same insns, and go on to the same places, share one copy of them.
//!
//! Blocks are grouped by how they end. A group's common tail moves to a new block, and since all its members then jump
//! there, those that agree further back form groups in their turn.
//!
//! It assumes that equal insns with equal successors are interchangeable once registers are allocated.

use rcc_rtl::{Block, Builder, Function, Insn, Op, Operands};
use smallvec::SmallVec;

use super::Frequencies;
use crate::Context;
use crate::notes::is_vast;

/// Merging blocks makes their predecessors alike, and each round follows that one block further up.
const ROUNDS: usize = 8;
/// Where speed comes first, only the blocks that run in a smaller share of calls take part, in functions of some size.
const RARE: f32 = 0.3;
const FEWEST_BLOCKS: usize = 8;

/// What must agree for one insn to stand for another.
type Likeness = (Op, Operands);

fn likeness(function: &Function, insn: Insn) -> Option<Likeness> {
    let op = match function[insn].op {
        Op::Asm(_) | Op::TableJump(_) | Op::IndirectJump => return None,
        Op::Call(call) if function[call].returns_twice => return None,
        Op::Call(_) => Op::Call(Default::default()),
        Op::TailCall(_) => Op::TailCall(Default::default()),
        op => op,
    };
    Some((op, function[insn].operands.clone()))
}

pub fn run(function: &mut Function, context: &mut Context) {
    let for_size = context.options.for_size;
    if is_vast(function) || !for_size && function.layout.len() < FEWEST_BLOCKS {
        return;
    }
    for _ in 0..if for_size { ROUNDS } else { 1 } {
        let flow = super::bypass_empty_blocks(function);
        let frequencies = if for_size { Frequencies::new() } else { super::estimate(function, &flow) };
        let blocks: Vec<Block> = function.layout.iter().copied().filter(|&block| frequencies[block] < RARE).collect();
        let ending = |&block: &Block| {
            let targets: SmallVec<[Block; 2]> = function.successors(block).collect();
            Some((likeness(function, function.terminator(block))?, targets))
        };
        let mut pending = groups(&blocks, ending);
        let mut has_changed = false;
        while let Some(members) = pending.pop() {
            let last = |&block: &Block| likeness(function, *function[block].insns.iter().rev().nth(1)?);
            let is_branch = function[members[0]].edges.len() == 2;
            // Bare branches can still be shared, since nothing need jump to them.
            let bare: Vec<Block> =
                members.iter().copied().filter(|&block| is_branch && function[block].insns.len() == 1).collect();
            for group in groups(&members, last).into_iter().chain((bare.len() > 1).then_some(bare)) {
                if context.spend_fuel() && share_tail(function, &group) {
                    has_changed = true;
                    pending.push(group.into_iter().filter(|&block| function[block].insns.len() > 1).collect());
                    pending.pop_if(|group| group.len() < 2);
                }
            }
        }
        if !has_changed {
            break;
        }
    }
}

/// The sets of two or more blocks that have the same key, in a fixed order.
fn groups<K: std::hash::Hash + Eq>(blocks: &[Block], key: impl Fn(&Block) -> Option<K>) -> Vec<Vec<Block>> {
    let mut indices = rustc_hash::FxHashMap::default();
    let mut groups: Vec<Vec<Block>> = Vec::new();
    for (key, &block) in blocks.iter().filter_map(|block| Some((key(block)?, block))) {
        let index = *indices.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(block);
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// Returns whether that was worth doing.
fn share_tail(function: &mut Function, members: &[Block]) -> bool {
    let from_end =
        |block: Block, distance: usize| likeness(function, *function[block].insns.iter().rev().nth(distance)?);
    let is_common = |&distance: &usize| {
        let first = from_end(members[0], distance);
        first.is_some() && members[1..].iter().all(|&block| from_end(block, distance) == first)
    };
    let length = 1 + (1..).take_while(is_common).count();
    let terminator = function.terminator(members[0]);
    // Each member but one needs a jump in place of the tail, unless that is the whole of it or it had a jump already.
    let is_whole = |&&block: &&Block| function[block].insns.len() == length;
    let new_jumps = if function[terminator].op == Op::Jump {
        0
    } else {
        members.len() - 1 - members[1..].iter().filter(is_whole).count()
    };
    let saved =
        (length - usize::from(matches!(function[terminator].op, Op::Jump | Op::Unreachable))) * (members.len() - 1);
    if saved <= new_jumps {
        return false;
    }
    let shared = function.append_block();
    for &block in members {
        let mut builder = Builder::new(function, block);
        builder.locate_at(builder.terminator(block));
        let start = builder[block].insns.len() - length;
        let (tail, edges) = (builder[block].insns.split_off(start), std::mem::take(&mut builder[block].edges));
        builder.jump(shared, &[]);
        if block == members[0] {
            builder.block = shared;
            builder[shared].edges = edges;
            tail.into_iter().for_each(|insn| builder.keep(insn));
        } else if function.has_bindings() {
            for (insn, twin) in function[shared].insns.clone().into_iter().zip(tail) {
                function[insn].scope = function.common_scope(function[insn].scope, function[twin].scope);
            }
        }
    }
    true
}
