//! Removes the writes that nothing can read.
//!
//! A search goes forward from the write along every path, under a budget. The write is dead if on each path its bytes
//! are overwritten, or their lifetime ends, before anything may read them. A local that is never read needs no search.
//!
//! It assumes that an object which has not escaped is read only through its own addresses. An object escapes as a
//! call's target too, and an asm that clobbers memory may read any that has.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rcc_machine::Code;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Builder, Context, Effects, Function, Insn, Op, SlotKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::events::{Action, Events, redefines};
use crate::analysis::{Aliases, Base, Object, Origin, Reference};
use crate::{cfg, gvn};

/// What one search may spend. An event costs 1.
const BUDGET: i32 = 300;
const BLOCK_COST: i32 = 4;
/// The bytes of a write are followed one by one if there are no more than this.
const MOST_BYTES_TRACKED: u64 = 128;
/// A longer fill is kept or removed whole.
const MOST_WORDS_FILLED: u64 = 16;

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = cfg::remove_unreachable(function);
    let aliases = Aliases::new(function, context, &flow);
    let events = Events::new(function, &flow, &aliases);
    let mut read_objects = FxHashSet::default();
    let mut has_compiler_barrier = false;
    let mut writes = FxHashMap::<Base, u32>::default();
    for event in &events.list {
        match event.action {
            Action::Read(Reference { origin: Origin::Object(object), .. }) => _ = read_objects.insert(object),
            Action::Write(written) => *writes.entry(written.base).or_default() += 1,
            Action::Barrier(_) => has_compiler_barrier |= is_compiler_barrier(function, event.insn),
            _ => {}
        }
    }
    let mut search = Search { events: &events, flow: &flow, stamps: SecondaryMap::new(), stamp: 0 };
    let mut fills = Vec::new();
    let (mut is_changed, mut frees_field) = (false, false);
    for &block in &flow.order {
        for index in events.of(block) {
            let event = &events.list[index];
            let (Action::Write(written), data) = (&event.action, &function[event.insn]) else { continue };
            if !matches!(data.op, Op::Store | Op::BlockCopy | Op::BlockSet) || !data.access.is_plain() {
                continue;
            }
            let is_never_read = written.is_hidden_from_calls()
                && !has_compiler_barrier
                && matches!(written.origin, Origin::Object(object) if !read_objects.contains(&object));
            let may_be_dead = is_local(function, written) || writes[&written.base] > 1;
            if (is_never_read || may_be_dead && search.is_dead(function, block, index, written)) && context.spend_fuel()
            {
                let content = function.definition(data.argument(1));
                frees_field |= content.is_some_and(|content| content.op == Op::Pure(Code::Ior));
                remove(function, event.insn, written.origin);
                is_changed = true;
            } else if may_be_dead && data.op == Op::BlockSet && writes[&written.base] > 1 {
                let runs = search.live_runs(function, block, index, written);
                fills.extend(runs.map(|runs| (event.insn, written.origin, runs)));
            }
        }
    }
    let mut added = FxHashMap::default();
    for (fill, origin, runs) in fills {
        if context.spend_fuel() {
            added.insert(fill, Builder::aside(function, fill, |builder| fill_runs(builder, fill, &runs)));
            remove(function, fill, origin);
            is_changed = true;
        }
    }
    function.insert_before(added);
    if is_changed {
        function.tidy();
    }
    // Now that only the last store of a word of bit-fields is left, their masks can be made one.
    if frees_field {
        gvn::run(function, context);
    }
}

fn remove(function: &mut Function, write: Insn, origin: Origin) {
    function.remove(write);
    if let Origin::Object(Object::Slot(slot)) = origin {
        function.distrust_slot(slot);
    }
}

fn fill_runs(builder: &mut Builder, fill: Insn, runs: &[Range<u64>]) {
    let (start, byte, access) = (builder[fill].argument(0), builder[fill].argument(1), builder[fill].access);
    for run in runs {
        let (address, word) = (builder.offset(start, run.start as i64), builder.word_mode());
        let size = builder.constant(word, (run.end - run.start) as i64);
        let part = builder.insn(Op::BlockSet, &[], &[address, byte, size]);
        builder[part].access = access.part(access.mode, run.start);
    }
}

/// Whether the insn reads even the objects that have not escaped. That is how a program makes sure that a secret is wiped.
fn is_compiler_barrier(function: &Function, insn: Insn) -> bool {
    match function[insn].op {
        Op::Asm(asm) => function[asm].clobbers_memory,
        op => op == Op::Fence,
    }
}

fn is_local(function: &Function, reference: &Reference) -> bool {
    matches!(reference.object(), Some(Object::Slot(slot)) if function[slot].kind == SlotKind::Local)
}

struct Search<'a> {
    events: &'a Events,
    flow: &'a ControlFlow,
    stamps: SecondaryMap<Block, u32>,
    stamp: u32,
}

impl Search<'_> {
    fn is_dead(&mut self, function: &Function, start: Block, index: usize, written: &Reference) -> bool {
        self.stamp += 1;
        let is_local = is_local(function, written);
        let mut budget = BUDGET;
        let mut pending = vec![(start, index + 1..self.events.of(start).end)];
        while let Some((block, range)) = pending.pop() {
            match self.scan(function, range, written, &mut budget) {
                Some(true) => continue,
                Some(false) => return false,
                None => {}
            }
            let edges = &function[block].edges;
            budget -= BLOCK_COST * edges.len() as i32;
            if budget < 0 || edges.is_empty() && !is_local {
                return false;
            }
            for target in edges.iter().map(|edge| edge.target) {
                // A loop may never end, and leave the bytes for an interrupt handler to see.
                let may_loop = self.flow.position(target) <= self.flow.position(block);
                if redefines(function, target, written.base) || may_loop && !written.is_hidden_from_calls() {
                    return false;
                }
                if std::mem::replace(&mut self.stamps[target], self.stamp) != self.stamp {
                    pending.push((target, self.events.of(target)));
                }
            }
        }
        true
    }

    /// The parts of a short fill that may be read, as in `= {0}` before members are assigned, unless all of it may be.
    fn live_runs(
        &mut self,
        function: &Function,
        block: Block,
        index: usize,
        written: &Reference,
    ) -> Option<Vec<Range<u64>>> {
        let word = u64::from(function.word_mode().bytes());
        if written.size > MOST_WORDS_FILLED * word {
            return None;
        }
        let mut runs: Vec<Range<u64>> = Vec::new();
        for start in (0..written.size).step_by(word as usize) {
            let end = written.size.min(start + word);
            let part = Reference { offset: written.offset.wrapping_add(start as i64), size: end - start, ..*written };
            match runs.last_mut() {
                _ if self.is_dead(function, block, index, &part) => {}
                Some(last) if last.end == start || function.for_size => last.end = end,
                _ => runs.push(start..end),
            }
        }
        // A fill that is misaligned becomes a call, and must not become several.
        let is_aligned = function[self.events.list[index].insn].access.alignment() >= word;
        (runs.first() != Some(&(0..written.size)) && (is_aligned || runs.len() < 2)).then_some(runs)
    }

    /// Whether the events settle that the write is dead, or that it is not.
    fn scan(&self, function: &Function, range: Range<usize>, written: &Reference, budget: &mut i32) -> Option<bool> {
        let mut live = if written.size <= MOST_BYTES_TRACKED { bytes_of(written, written) } else { u128::MAX };
        for event in &self.events.list[range] {
            *budget -= 1;
            match &event.action {
                _ if *budget < 0 => return Some(false),
                _ if function[event.insn].op == Op::Nop => {}
                Action::Read(read) if read.may_alias(written) => return Some(false),
                Action::Barrier(effects) if effects.intersects(Effects::READS) && !written.is_hidden_from_calls() => {
                    return Some(false);
                }
                Action::Barrier(_) if is_compiler_barrier(function, event.insn) => return Some(false),
                Action::Write(later) => {
                    let ends_life = matches!(function[event.insn].op, Op::LifetimeStart(_) | Op::LifetimeEnd(_));
                    if written.size <= MOST_BYTES_TRACKED && later.base == written.base {
                        live &= !bytes_of(written, later);
                    }
                    if live == 0
                        || later.position_of(written).is_some()
                        || ends_life && later.object() == written.object()
                    {
                        return Some(true);
                    }
                }
                _ => {}
            }
        }
        None
    }
}

/// A bit for each byte of the small reference `whole` that `other`, with the same base, is sure to cover.
fn bytes_of(whole: &Reference, other: &Reference) -> u128 {
    let start = i128::from(other.offset) - i128::from(whole.offset);
    let size = if other.size == Reference::UNBOUNDED { 0 } else { other.size };
    let below = |end: i128| u128::MAX.checked_shr(128 - end.clamp(0, whole.size.into()) as u32).unwrap_or(0);
    below(start + i128::from(size)) & !below(start)
}
