//! Instantiates the locals, and checks the operands of each asm.
//!
//! Until now every local has had a slot of its own, which is what lets the optimizer tell them apart. Here those that
//! are still used get their offsets in one area. Small ones go first, where short instructions reach them, and two
//! whose lifetimes never overlap share their bytes. This is also the first point at which an asm is known to have
//! survived inlining and dead-code removal, and its constants to be as constant as they will get.
//!
//! It assumes that a slot is not touched outside its marked lives, and that one with no marks lives throughout.

use std::collections::BTreeSet;

use bitvec::prelude::bitvec;
use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Function, Insn, Op, Slot, SlotKind, Value, ValueKind};

use crate::Context;

/// How many entries the sets of live slots may have in all. Beyond it, the smaller half of the slots goes unshared.
const SHARING_BUDGET: usize = 4_000_000;

pub fn run(function: &mut Function, context: &mut Context) {
    let Survey { is_used, mut marks, asms } = survey(function);
    let is_local = |&slot: &Slot| function[slot].kind == SlotKind::Local;
    let mut locals: Vec<Slot> = function.slots.keys().filter(is_local).filter(|&slot| is_used[slot]).collect();
    locals.arrange_by_key(|&slot| (function[slot].risk, function[slot].size));

    let mut marked: Vec<Slot> = marks.iter().map(|&(_, slot)| slot).filter(|&slot| is_used[slot]).collect();
    marked.arrange_by_key(|&slot| (std::cmp::Reverse(function[slot].size), slot));
    marked.dedup();
    if function.calls_returns_twice || !context.options.reuses_stack {
        marked.clear();
    }
    let hosts = share(function, &marked);
    gather(function, &locals, &hosts);

    marks.dedup_by_key(|&mut (block, _)| block);
    for (block, _) in marks {
        let Function { blocks, insns, .. } = function;
        blocks[block].insns.retain(|&insn| !matches!(insns[insn].op, Op::LifetimeStart(_) | Op::LifetimeEnd(_)));
    }
    for insn in asms {
        crate::inline_asm::check_asm_operands(function, insn, context);
    }
}

struct Survey {
    is_used: SecondaryMap<Slot, bool>,
    /// The starts and ends of lives.
    marks: Vec<(Block, Slot)>,
    asms: Vec<Insn>,
}

fn survey(function: &Function) -> Survey {
    let (mut is_used, mut marks, mut asms) = (rcc_rtl::side_table(function.slots.len()), Vec::new(), Vec::new());
    let mut note = |value: &Value| {
        if let ValueKind::Frame(slot, _) = function.kind(*value) {
            is_used[slot] = true;
        }
    };
    for &block in &function.layout {
        function[block].edges.iter().flat_map(|edge| &edge.arguments).for_each(&mut note);
        for &insn in &function[block].insns {
            function[insn].arguments().iter().for_each(&mut note);
            match function[insn].op {
                Op::LifetimeStart(slot) | Op::LifetimeEnd(slot) => marks.push((block, slot)),
                Op::Asm(_) => asms.push(insn),
                _ => {}
            }
        }
    }
    Survey { is_used, marks, asms }
}

/// The slots whose addresses are operands.
pub(crate) fn used_slots(function: &Function) -> SecondaryMap<Slot, bool> {
    survey(function).is_used
}

/// Gives each slot that has no host its own bytes in a new area, and each other its host's.
fn gather(function: &mut Function, locals: &[Slot], hosts: &SecondaryMap<Slot, Option<Slot>>) {
    let mut offsets: SecondaryMap<Slot, Option<i64>> = SecondaryMap::new();
    let (mut size, mut alignment) = (0_u64, 1);
    for &slot in locals.iter().filter(|&&slot| hosts[slot].is_none()) {
        let start = size.checked_next_multiple_of(function[slot].alignment).unwrap_or(size);
        offsets[slot] = Some(start as i64);
        size = start.saturating_add(function[slot].size);
        alignment = alignment.max(function[slot].alignment);
    }
    for slot in function.slots.values_mut().filter(|slot| slot.kind == SlotKind::Local) {
        (slot.size, slot.alignment) = (0, 1);
    }
    if !locals.is_empty() {
        let area = function.new_local(size, alignment);
        function.move_slots(|slot| Some((area, offsets[hosts[slot].unwrap_or(slot)]?)));
    }
}

/// For each of `slots`, which come largest first, an earlier one whose bytes it can use.
fn share(function: &mut Function, slots: &[Slot]) -> SecondaryMap<Slot, Option<Slot>> {
    let mut hosts = SecondaryMap::new();
    if slots.len() < 2 {
        return hosts;
    }
    let Some(conflicts) = conflicts(function, slots) else { return share(function, &slots[..slots.len() / 2]) };
    // The first slot of each group, and the group of each slot so far.
    let (mut firsts, mut groups): (Vec<Slot>, Vec<Option<usize>>) = (Vec::new(), vec![None; slots.len()]);
    let mut is_barred = bitvec![0; slots.len()];
    for (index, &slot) in slots.iter().enumerate() {
        let Some(conflicts) = &conflicts[index] else { continue };
        let barred = || conflicts.iter().filter_map(|&other| groups[other as usize]);
        barred().for_each(|group| is_barred.set(group, true));
        let suits = |&group: &usize| function[firsts[group]].risk == function[slot].risk;
        let group = is_barred[..firsts.len()].iter_zeros().find(suits).unwrap_or(firsts.len());
        barred().for_each(|group| is_barred.set(group, false));
        groups[index] = Some(group);
        match firsts.get(group) {
            Some(&host) => {
                function[host].alignment = function[host].alignment.max(function[slot].alignment);
                hosts[slot] = Some(host);
            }
            None => firsts.push(slot),
        }
    }
    hosts
}

/// For each slot, the indices of the earlier ones whose lives overlap its own, or `None` if it never starts and so lives
/// throughout. Fails if that is over budget.
fn conflicts(function: &Function, slots: &[Slot]) -> Option<Vec<Option<Vec<u32>>>> {
    let mut indices: SecondaryMap<Slot, Option<u32>> = SecondaryMap::new();
    slots.iter().zip(0..).for_each(|(&slot, index)| indices[slot] = Some(index));
    let (mut conflicts, mut has_start) = (vec![Vec::new(); slots.len()], vec![false; slots.len()]);
    // Each set is sorted.
    let mut alive_at: SecondaryMap<Block, Vec<u32>> = SecondaryMap::new();
    let flow = ControlFlow::of(function);
    let mut stale: BTreeSet<u32> = (0..flow.order.len() as u32).collect();
    let mut budget = SHARING_BUDGET;
    while let Some(position) = stale.pop_first() {
        let block = flow.order[position as usize];
        let mut alive = alive_at[block].clone();
        for &insn in &function[block].insns {
            let (Op::LifetimeStart(slot) | Op::LifetimeEnd(slot)) = function[insn].op else { continue };
            let Some(index) = indices[slot] else { continue };
            if let Ok(place) = alive.binary_search(&index) {
                alive.remove(place);
            }
            if function[insn].op == Op::LifetimeStart(slot) {
                budget = budget.checked_sub(alive.len())?;
                has_start[index as usize] = true;
                alive.iter().for_each(|&other| conflicts[index.max(other) as usize].push(index.min(other)));
                alive.insert(alive.partition_point(|&other| other < index), index);
            }
        }
        for target in function.successors(block) {
            let before = alive_at[target].len();
            budget = budget.checked_sub(before + alive.len())?;
            alive_at[target].extend(&alive);
            alive_at[target].arrange();
            alive_at[target].dedup();
            if alive_at[target].len() > before {
                stale.insert(flow.position(target));
            }
        }
    }
    Some(conflicts.into_iter().zip(has_start).map(|(conflicts, has_start)| has_start.then_some(conflicts)).collect())
}
