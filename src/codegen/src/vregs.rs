//! Instantiates the locals, and checks the operands of each asm.
//!
//! Until now every local has had a slot of its own, which is what lets the optimizer tell them apart. Here those that
//! are still used get their offsets in one area. Small ones go first, where short instructions reach them, and two
//! whose lifetimes never overlap share their bytes. This is also the first point at which an asm is known to have
//! survived inlining and dead-code removal, and its constants to be as constant as they will get.

use bitvec::prelude::{BitVec, bitvec};
use cranelift_entity::SecondaryMap;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Context, Function, Op, Slot, SlotKind, Value, ValueKind};

/// Sharing takes time and space quadratic in this.
const MOST_SHARED_SLOTS: usize = 512;

pub fn run(function: &mut Function, context: &mut Context) {
    let is_used = used_slots(function);
    let (mut marks, mut asms) = (Vec::new(), Vec::new());
    for &block in &function.layout {
        for &insn in &function[block].insns {
            match function[insn].op {
                Op::LifetimeStart(slot) | Op::LifetimeEnd(slot) => marks.push((insn, slot)),
                Op::Asm(_) => asms.push(insn),
                _ => {}
            }
        }
    }
    let is_local = |&slot: &Slot| function[slot].kind == SlotKind::Local;
    let mut locals: Vec<Slot> = function.slots.keys().filter(is_local).filter(|&slot| is_used[slot]).collect();
    locals.sort_by_key(|&slot| (function[slot].risk, function[slot].size));

    let mut marked: Vec<Slot> = marks.iter().map(|&(_, slot)| slot).filter(|&slot| is_used[slot]).collect();
    marked.sort_by_key(|&slot| (std::cmp::Reverse(function[slot].size), slot));
    marked.dedup();
    marked.truncate(if function.calls_returns_twice { 0 } else { MOST_SHARED_SLOTS });
    let hosts = share(function, &marked);
    gather(function, &locals, &hosts);

    if !marks.is_empty() {
        marks.iter().for_each(|&(insn, _)| function.remove(insn));
        function.tidy();
    }
    for insn in asms {
        crate::inline_asm::check_asm_operands(function, insn, context);
    }
}

/// The slots whose addresses are operands.
pub(crate) fn used_slots(function: &Function) -> SecondaryMap<Slot, bool> {
    let mut is_used = SecondaryMap::new();
    let mut note = |value: &Value| {
        if let ValueKind::Frame(slot, _) = function.kind(*value) {
            is_used[slot] = true;
        }
    };
    for &block in &function.layout {
        function[block].edges.iter().flat_map(|edge| &edge.arguments).for_each(&mut note);
        function[block].insns.iter().flat_map(|&insn| function[insn].arguments()).for_each(&mut note);
    }
    is_used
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
    let conflicts = conflicts(function, slots);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, &slot) in slots.iter().enumerate() {
        let is_apart = |&other: &usize| {
            function[slot].risk == function[slots[other]].risk && !conflicts[index][other] && !conflicts[other][index]
        };
        match groups.iter_mut().find(|group| group.iter().all(is_apart)) {
            Some(group) => {
                let host = slots[group[0]];
                function[host].alignment = function[host].alignment.max(function[slot].alignment);
                hosts[slot] = Some(host);
                group.push(index);
            }
            None => groups.push(vec![index]),
        }
    }
    hosts
}

/// For each slot, those that may be alive where its own life starts. One that never starts conflicts with all.
fn conflicts(function: &Function, slots: &[Slot]) -> Vec<BitVec> {
    let mut indices: SecondaryMap<Slot, Option<usize>> = SecondaryMap::new();
    slots.iter().enumerate().for_each(|(index, &slot)| indices[slot] = Some(index));
    let none = bitvec![0; slots.len()];
    let mut conflicts: Vec<Option<BitVec>> = vec![None; slots.len()];
    let mut alive_at: SecondaryMap<Block, BitVec> = SecondaryMap::with_default(none.clone());
    let flow = ControlFlow::new(function);
    let mut is_stale: SecondaryMap<Block, bool> = SecondaryMap::with_default(true);
    while flow.order.iter().any(|&block| is_stale[block]) {
        for &block in &flow.order {
            if !std::mem::take(&mut is_stale[block]) {
                continue;
            }
            let mut alive = alive_at[block].clone();
            for &insn in &function[block].insns {
                let (Op::LifetimeStart(slot) | Op::LifetimeEnd(slot)) = function[insn].op else { continue };
                let Some(index) = indices[slot] else { continue };
                let starts = function[insn].op == Op::LifetimeStart(slot);
                if starts {
                    include(conflicts[index].get_or_insert_with(|| none.clone()), &alive);
                }
                alive.set(index, starts);
            }
            for target in function.successors(block) {
                is_stale[target] |= include(&mut alive_at[target], &alive);
            }
        }
    }
    conflicts.into_iter().map(|conflicts| conflicts.unwrap_or_else(|| !none.clone())).collect()
}

/// Adds `more` to `set`, and says whether that changed it.
fn include(set: &mut BitVec, more: &BitVec) -> bool {
    let words = set.as_raw_mut_slice().iter_mut().zip(more.as_raw_slice());
    words.fold(false, |has_grown, (word, more)| has_grown | (std::mem::replace(word, *word | more) != *word))
}
