//! Instruction scheduling for an in-order core, within blocks, both before allocation and after it.
//!
//! The order that the insns have is kept except where it stalls. Going forwards, an insn that would wait is passed over
//! for the first that would not; going backwards the same is done in the mirror. Since an insn moves only as far as some
//! latency, few more values are live at once than before.
//!
//! Time is counted in slots of issue, of which a cycle has as many as the core starts instructions. An insn that needs a
//! unit which an earlier one keeps busy waits for it as for an operand.
//!
//! It assumes that an insn's operands, clobbers and effects are all that tie it to the others.

mod speculate;

use cranelift_entity::SecondaryMap;
use rcc_machine::{ArgumentKind, TargetMachine, Timing};
use rcc_rtl::analysis::{ControlFlow, use_counts};
use rcc_rtl::{Block, Effects, Function, Insn, Op, SlotKind, Stage, Value, ValueKind};
use smallvec::SmallVec;

use crate::Context;

/// A set of the insns of a window, by their present order.
type Set = u64;
const WINDOW: usize = Set::BITS as usize;
/// How many insns that are not yet placed are considered for each cycle.
const LOOKAHEAD: usize = 24;
const RELOAD_LATENCY: u8 = 2;

#[derive(Clone, Copy, Default)]
struct Node {
    latency: u8,
    /// The insns that must come earlier, and those among them whose results it reads.
    after: Set,
    inputs: Set,
    /// The same seen from the other side.
    before: Set,
    outputs: Set,
}

/// What a window has done to a value or a hard register so far.
#[derive(Clone, Copy, Default)]
struct History {
    window: u32,
    writer: Set,
    readers: Set,
}

struct Scheduler<'a> {
    machine: &'a TargetMachine<'a>,
    histories: SecondaryMap<Value, History>,
    window: u32,
    /// Before allocation: the parameter that a value is likeliest to be passed to, whose register it should share.
    heirs: SecondaryMap<Value, Option<(Value, f32)>>,
    nodes: Vec<Node>,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let histories = rcc_rtl::side_table(function.value_count());
    let mut scheduler =
        Scheduler { machine: context.machine, histories, window: 0, heirs: SecondaryMap::new(), nodes: Vec::new() };
    for edge in function.layout.iter().flat_map(|&block| &function[block].edges) {
        for (&argument, &parameter) in edge.arguments.iter().zip(&function[edge.target].parameters) {
            if scheduler.heirs[argument].is_none_or(|(_, probability)| probability < edge.probability) {
                scheduler.heirs[argument] = Some((parameter, edge.probability));
            }
        }
    }
    let flow = ControlFlow::of(function);
    let counts = (function.stage == Stage::Selected).then(|| use_counts(function));
    for &block in &flow.order {
        if function[block].insns.len() > 2 && context.spend_fuel() {
            scheduler.block(function, block);
        }
        if let Some(counts) = &counts
            && context.spend_fuel()
        {
            scheduler.speculate(function, block, &flow, counts);
        }
    }
}

fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}

impl Scheduler<'_> {
    /// Nothing moves past such an insn.
    fn is_barrier(&self, function: &Function, insn: Insn) -> bool {
        match function[insn].op {
            Op::Machine(code, _) => self.machine[code].flags.is_volatile || self.machine[code].clobbers.is_some(),
            Op::Copy => function[insn].access.volatile,
            Op::Load | Op::Store | Op::Placed(_) => false,
            _ => true,
        }
    }

    fn block(&mut self, function: &mut Function, block: Block) {
        let mut insns = std::mem::take(&mut function[block].insns);
        let mut start = 0;
        while start + 1 < insns.len() {
            // A window's last insn stays last, so it may be a barrier, and it starts the next window if it is not.
            let limit = insns.len().min(start + WINDOW) - 1;
            let last = (start..limit).find(|&index| self.is_barrier(function, insns[index])).unwrap_or(limit);
            if last > start + 1 {
                self.window(function, &mut insns[start..=last]);
            }
            start = if last == start || self.is_barrier(function, insns[last]) { last + 1 } else { last };
        }
        function[block].insns = insns;
    }

    fn window(&mut self, function: &Function, insns: &mut [Insn]) {
        self.link_operands(function, insns);
        let mut order: SmallVec<[u8; WINDOW]> = (0..insns.len() as u8).collect();
        let (mut cycles, mut has_changed) = (self.cycles(&order), false);
        if cycles == insns.len() as u32 {
            return;
        }
        self.link_memory(function, insns);
        let last = insns.len() - 1;
        self.nodes[last].after = (1 << last) - 1;
        for index in 0..insns.len() {
            let Node { after, inputs, .. } = self.nodes[index];
            members(after).for_each(|earlier| self.nodes[earlier].before |= 1 << index);
            members(inputs).for_each(|earlier| self.nodes[earlier].outputs |= 1 << index);
        }
        for is_backward in [false, true, false] {
            let candidate = self.reorder(&order, is_backward);
            let taken = self.cycles(&candidate);
            if taken < cycles {
                (order, cycles, has_changed) = (candidate, taken, true);
            }
            if cycles == insns.len() as u32 || is_backward && !has_changed {
                break;
            }
        }
        let original: SmallVec<[Insn; WINDOW]> = SmallVec::from_slice(insns);
        insns.iter_mut().zip(order).for_each(|(insn, index)| *insn = original[index as usize]);
    }

    fn history(&mut self, value: Value) -> &mut History {
        let history = &mut self.histories[value];
        if history.window != self.window {
            *history = History { window: self.window, ..History::default() };
        }
        history
    }

    fn link_operands(&mut self, function: &Function, insns: &[Insn]) {
        self.window += 1;
        self.nodes.clear();
        let issue = self.machine.core().issue;
        // Units that stay busy, each with the insn that took it.
        let mut occupants: SmallVec<[(u64, Set); 4]> = SmallVec::new();
        for (index, &insn) in insns.iter().enumerate() {
            let data = &function[insn];
            let timing = match data.op {
                Op::Machine(code, _) => self.machine.timing(code),
                Op::Load => Timing { latency: RELOAD_LATENCY, ..Timing::SIMPLE },
                _ => Timing::SIMPLE,
            };
            let mut node = Node { latency: timing.latency.saturating_mul(issue), ..Node::default() };
            for used in self.machine[timing.uses].iter().filter(|used| used.choices.is_power_of_two()) {
                node.inputs |=
                    occupants.iter().rfind(|occupant| occupant.0 == used.choices).map_or(0, |occupant| occupant.1);
                if used.cycles > 1 {
                    occupants.push((used.choices, 1 << index));
                }
            }
            node.inputs &= !(1 << index);
            for &argument in data.arguments() {
                node.inputs |= self.history(argument).writer;
            }
            for &result in data.results() {
                // The parameter may be reached only through others, and is then most likely the first argument.
                let heir = self.heirs[result].map(|(parameter, _)| parameter);
                let stepped =
                    data.arguments().first().copied().filter(|&first| heir.is_some() && function.is_variable(first));
                for overwritten in [result].into_iter().chain(heir).chain(stepped) {
                    let history = self.history(overwritten);
                    node.after |= history.writer | history.readers;
                }
            }
            data.arguments().iter().for_each(|&argument| self.history(argument).readers |= 1 << index);
            for &result in data.results() {
                *self.history(result) = History { window: self.window, writer: 1 << index, readers: 0 };
            }
            node.after |= node.inputs;
            self.nodes.push(node);
        }
    }

    fn link_memory(&mut self, function: &Function, insns: &[Insn]) {
        let (mut stores, mut accesses, mut volatiles): (Set, Set, Set) = (0, 0, 0);
        let places: SmallVec<[Option<Place>; WINDOW]> = insns.iter().map(|&insn| self.place(function, insn)).collect();
        for (index, &insn) in insns.iter().enumerate() {
            let effects = function.effects(insn);
            if effects == Effects::NONE {
                continue;
            }
            let writes = effects.intersects(Effects::WRITES);
            if effects.intersects(Effects::VOLATILE) || !function[insn].access.is_plain() {
                self.nodes[index].after |= accesses;
                volatiles |= 1 << index;
            }
            self.nodes[index].after |= volatiles & !(1 << index);
            for earlier in members(if writes { accesses } else { stores }) {
                // Storage may be reused for another type, so types tell only that a load did not need an earlier store.
                let [first, second] = [insns[earlier], insn].map(|insn| function[insn].access);
                let differ = |first: u16, second: u16| first != second && first != 0 && second != 0;
                let is_unrelated = !writes
                    && (differ(first.type_tag.into(), second.type_tag.into())
                        || differ(first.member_tag, second.member_tag));
                if !is_unrelated
                    && !places[earlier].zip(places[index]).is_some_and(|(first, second)| first.avoids(second, function))
                {
                    self.nodes[index].after |= 1 << earlier;
                }
            }
            accesses |= 1 << index;
            stores |= Set::from(writes) << index;
        }
    }

    fn place(&self, function: &Function, insn: Insn) -> Option<Place> {
        let data = &function[insn];
        let (base, displacement) = match data.op {
            Op::Load | Op::Store => (data.argument(0), Some(0)),
            Op::Machine(code, effects) if effects != Effects::NONE => {
                let mut bases =
                    self.machine.arguments(code).iter().enumerate().filter(|(_, slot)| slot.kind == ArgumentKind::Base);
                let (index, _) = bases.next()?;
                if bases.next().is_some() {
                    return None;
                }
                (data.argument(index), function.integer(data.argument(index + 1)))
            }
            _ => return None,
        };
        let size = i64::from(data.access.mode.bytes());
        Some(Place { base, extent: if size > 0 { displacement.map(|start| (start, size)) } else { None } })
    }

    /// How long the order takes, from the first insn's issue to the last's.
    fn cycles(&self, order: &[u8]) -> u32 {
        let mut ready = [0; WINDOW];
        order.iter().fold(0, |now, &index| {
            let node = &self.nodes[index as usize];
            let issue = members(node.inputs).map(|input| ready[input]).fold(now, u32::max);
            ready[index as usize] = issue + u32::from(node.latency);
            issue + 1
        })
    }

    /// Places insns one by one, each time the first in `order` of those that can issue soonest.
    fn reorder(&self, order: &[u8], is_backward: bool) -> SmallVec<[u8; WINDOW]> {
        let mut waiting: SmallVec<[u8; WINDOW]> = SmallVec::from_slice(order);
        if !is_backward {
            waiting.reverse();
        }
        let mut result = SmallVec::new();
        let (mut placed, mut now, mut earliest): (Set, u32, _) = (0, 0, [0; WINDOW]);
        while !waiting.is_empty() {
            let mut best = (u32::MAX, 0);
            for (position, &index) in waiting.iter().enumerate().rev().take(LOOKAHEAD) {
                let (node, time) = (&self.nodes[index as usize], now.max(earliest[index as usize]));
                if (if is_backward { node.before } else { node.after }) & !placed == 0 && time < best.0 {
                    best = (time, position);
                    if time == now {
                        break;
                    }
                }
            }
            let index = waiting.remove(best.1);
            let node = &self.nodes[index as usize];
            for other in members(if is_backward { node.inputs } else { node.outputs }) {
                let latency = if is_backward { self.nodes[other].latency } else { node.latency };
                earliest[other] = earliest[other].max(best.0 + u32::from(latency));
            }
            (placed, now) = (placed | 1 << index, best.0 + 1);
            result.push(index);
        }
        if is_backward {
            result.reverse();
        }
        result
    }
}

/// The memory that an insn touches.
#[derive(Clone, Copy)]
struct Place {
    base: Value,
    /// The displacement and the size.
    extent: Option<(i64, i64)>,
}

impl Place {
    /// A hard register may hold two values in turn, but then its redefinition keeps the two accesses in order anyway.
    fn avoids(self, other: Place, function: &Function) -> bool {
        let is_apart = |shift: i64| {
            let extents = self.extent.zip(other.extent);
            extents.is_some_and(|((start, size), (other_start, other_size))| {
                let distance = other_start.wrapping_add(shift).wrapping_sub(start);
                distance >= size || distance <= -other_size
            })
        };
        match (function.kind(self.base), function.kind(other.base)) {
            (ValueKind::Frame(slot, offset), ValueKind::Frame(other_slot, other_offset)) => {
                slot != other_slot || is_apart(other_offset.wrapping_sub(offset))
            }
            (ValueKind::Frame(slot, _), _) | (_, ValueKind::Frame(slot, _)) => function[slot].kind == SlotKind::Spill,
            _ => self.base == other.base && is_apart(0),
        }
    }
}
