//! Finds the value that a load would give, from the stores and loads before it. Value numbering drives it.
//!
//! A search goes backwards from the load along every path, under a budget, until each path has met an access that
//! covers the same bytes. It fails if any path meets a write that may alias them first. Where the paths bring
//! different values, block parameters merge them. If only one edge into the load's block lacks a value, the load moves
//! onto that edge.

use cranelift_entity::SecondaryMap;
use rcc_machine::Mode;
use rcc_rtl::analysis::{ControlFlow, Predecessor};
use rcc_rtl::{Block, Builder, Context, Effects, Function, Insn, InsnData, Op, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::events::{Action, Events, redefines};
use super::{bytes, constant};
use crate::analysis::{Aliases, Base, Reference, split_address};

/// What one search may spend. An event costs 1.
const BUDGET: i32 = 500;
const BLOCK_COST: i32 = 4;
/// A load is not moved up past more insns than this.
const MOST_INSNS_PASSED: usize = 32;

/// An access that covers the bytes sought, which start `position` bytes into it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Source {
    insn: Insn,
    position: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Found(Source),
    Clobbered,
    Transparent,
}

/// The fields count only if the stamp is that of the search in hand.
#[derive(Clone, Copy, Default)]
struct Visit {
    stamp: u32,
    on_exit: Option<Value>,
    on_entry: Option<Value>,
}

pub struct Forwarder<'a> {
    context: &'a Context<'a>,
    flow: &'a ControlFlow,
    aliases: Aliases<'a>,
    events: Events,
    /// The first event, in the block being walked, that is still to come.
    cursor: usize,
    is_walked: Vec<bool>,
    /// The bases and word numbers accessed so far, with `None` for a block. No other is worth a search.
    seen: FxHashSet<(Base, Option<i64>)>,
    visits: SecondaryMap<Block, Visit>,
    stamp: u32,
    budget: i32,
    pub has_added_parameters: bool,
}

impl<'a> Forwarder<'a> {
    pub fn new(function: &Function, context: &'a Context<'a>, flow: &'a ControlFlow) -> Forwarder<'a> {
        let aliases = Aliases::new(function, context, flow);
        let events = Events::new(function, flow, &aliases);
        let is_walked = vec![false; events.list.len()];
        let (seen, visits) = Default::default();
        Forwarder {
            context,
            flow,
            aliases,
            events,
            cursor: 0,
            is_walked,
            seen,
            visits,
            stamp: 0,
            budget: 0,
            has_added_parameters: false,
        }
    }

    pub fn enter(&mut self, block: Block) {
        self.cursor = self.events.of(block).start;
    }

    /// Moves past `insn`, taking note of what its operands have become. Every insn that touches memory comes here.
    pub fn pass(&mut self, function: &Function, insn: Insn) {
        while let Some(event) = self.events.list.get_mut(self.cursor).filter(|event| event.insn == insn) {
            let update = match &mut event.action {
                Action::Read(reference) => self.aliases.read(function, insn).map(|new| (reference, new)),
                Action::Write(reference) => self.aliases.written(function, insn).map(|new| (reference, new)),
                Action::Barrier(_) => None,
            };
            if let Some((reference, new)) = update {
                *reference = new;
                match function[insn].op {
                    Op::Load | Op::Store => _ = self.seen.insert((new.base, Some(new.offset >> 3))),
                    Op::BlockCopy | Op::BlockSet => _ = self.seen.insert((new.base, None)),
                    _ => {}
                }
            }
            self.is_walked[self.cursor] = true;
            self.cursor += 1;
        }
    }

    fn is_worth_searching(&self, base: Base, offset: i64) -> bool {
        self.seen.contains(&(base, Some(offset >> 3))) || self.seen.contains(&(base, None))
    }

    /// Builds the value of a plain load, if it can be had without one. `is_live` tells the edges that may be taken.
    pub fn value_of(
        &mut self,
        builder: &mut Builder,
        load: Insn,
        is_live: &dyn Fn(Predecessor) -> bool,
    ) -> Option<Value> {
        let data = &builder[load];
        let (access, mode) = (data.access, builder.mode(data.result()));
        let (base, offset) = split_address(builder, data.argument(0));
        let block = builder.block;
        let is_header = self
            .flow
            .predecessors(block)
            .last()
            .is_some_and(|from| self.flow.position(from.block) >= self.flow.position(block));
        if !is_header && !self.is_worth_searching(base, offset) {
            return None;
        }
        let sought = self.aliases.read(builder, load)?;
        let (sources, lacking) = match self.search(builder, block, &sought, None, is_live) {
            Ok(sources) => (sources, None),
            Err(lacking) => {
                let lacking = lacking.filter(|&lacking| self.can_move(builder, load, lacking))?;
                (self.search(builder, block, &sought, Some(lacking), is_live).ok()?, Some(lacking))
            }
        };
        let (_, first) = *sources.first()?;
        let raw = if lacking.is_none() && sources.iter().all(|&(_, source)| source == first) {
            let earlier = &builder[first.insn];
            let is_repeat =
                earlier.op == Op::Load && (earlier.access.mode, earlier.access.signed) == (access.mode, access.signed);
            if is_repeat && builder.mode(earlier.result()) == mode {
                return Some(earlier.result());
            }
            self.constant_from(builder, first, access.mode)
                .or_else(|| extracted(builder, first, &sought, access.mode))?
        } else {
            for (block, source) in sources {
                let whole = whole_value(builder, source, access.mode);
                self.visits[block].on_exit = Some(self.constant_from(builder, source, access.mode).or(whole)?);
            }
            if let Some(lacking) = lacking {
                self.visits[lacking].on_exit = Some(copy_to_end(builder.function, load, lacking));
            }
            self.merged(builder.function, block, bytes::raw_mode(access.mode), is_live)
        };
        Some(bytes::extend(builder, raw, access, mode))
    }

    /// Whether a plain store writes what an earlier access in its block shows to be there.
    pub fn is_redundant(&mut self, function: &Function, block: Block, store: Insn) -> bool {
        let data = &function[store];
        let (base, offset) = split_address(function, data.argument(0));
        if !self.is_worth_searching(base, offset) {
            return false;
        }
        // A store of another type in between would have changed the object's type, which this one changes back.
        let sought = self.aliases.bytes_at(function, data.argument(0), data.access.mode.bytes().into());
        self.budget = BUDGET / 8;
        let Outcome::Found(source) = self.scan(function, self.events.of(block).start..self.cursor, &sought) else {
            return false;
        };
        let earlier = function[source.insn].access;
        (earlier.type_tag, earlier.member_tag) == (data.access.type_tag, data.access.member_tag)
            && whole_value(function, source, data.access.mode) == Some(data.argument(1))
    }

    /// Whether the load is sure to run after the predecessor `from`, and nothing is lost by doing it there.
    fn can_move(&self, function: &Function, load: Insn, from: Block) -> bool {
        let block = function[load].block;
        let may_leave = |&insn: &Insn| function.effects(insn).intersects(Effects::VOLATILE);
        let earlier = &function[block].insns;
        let has_plain_address = matches!(split_address(function, function[load].argument(0)), (Base::Value(_), _))
            || !function.is_variable(function[load].argument(0));
        from != block
            && has_plain_address
            && function[function.terminator(from)].op == Op::Jump
            && earlier.len() <= MOST_INSNS_PASSED
            && !earlier.iter().any(may_leave)
    }

    /// The access that each path back from the cursor meets, and its block. The paths through `excused` are left out.
    /// A failure names the predecessor of `start` that the failing path goes through.
    fn search(
        &mut self,
        function: &Function,
        start: Block,
        sought: &Reference,
        excused: Option<Block>,
        is_live: &dyn Fn(Predecessor) -> bool,
    ) -> Result<Vec<(Block, Source)>, Option<Block>> {
        self.budget = BUDGET;
        self.stamp += 1;
        if let Some(excused) = excused {
            self.visits[excused] = Visit { stamp: self.stamp, ..Visit::default() };
        }
        let mut sources = Vec::new();
        let mut pending = SmallVec::<[_; 8]>::from_elem((start, self.events.of(start).start..self.cursor, None), 1);
        while let Some((block, range, through)) = pending.pop() {
            match self.scan(function, range, sought) {
                Outcome::Found(source) => sources.push((block, source)),
                Outcome::Clobbered => return Err(through),
                Outcome::Transparent => {
                    self.budget -= BLOCK_COST * self.flow.predecessors(block).len() as i32;
                    if self.budget < 0 || block == function.entry() || redefines(function, block, sought.base) {
                        return Err(through);
                    }
                    for from in self.flow.predecessors(block).iter().filter(|&&from| is_live(from)) {
                        if self.visits[from.block].stamp != self.stamp {
                            self.visits[from.block] = Visit { stamp: self.stamp, ..Visit::default() };
                            pending.push((from.block, self.events.of(from.block), through.or(Some(from.block))));
                        }
                    }
                }
            }
        }
        Ok(sources)
    }

    fn scan(&mut self, function: &Function, range: std::ops::Range<usize>, sought: &Reference) -> Outcome {
        let place = (sought.base, sought.offset, sought.size);
        let is_plain_load = |data: &InsnData| data.op == Op::Load && data.access.is_plain();
        for index in range.rev() {
            self.budget -= 1;
            if self.budget < 0 {
                return Outcome::Clobbered;
            }
            let event = &self.events.list[index];
            let data = &function[event.insn];
            match &event.action {
                // A load that the walk has not reached may itself be about to take this one's value.
                Action::Read(read)
                    if self.is_walked[index] && (read.base, read.offset, read.size) == place && is_plain_load(data) =>
                {
                    return Outcome::Found(Source { insn: event.insn, position: 0 });
                }
                Action::Read(_) => {}
                _ if sought.is_read_only || data.op == Op::Nop => {}
                Action::Write(written) if written.may_alias(sought) => {
                    let position = if data.access.is_plain() { written.position_of(sought) } else { None };
                    return position
                        .map_or(Outcome::Clobbered, |position| Outcome::Found(Source { insn: event.insn, position }));
                }
                Action::Barrier(effects) if effects.intersects(Effects::WRITES) && !sought.is_hidden_from_calls() => {
                    return Outcome::Clobbered;
                }
                _ => {}
            }
        }
        Outcome::Transparent
    }

    /// The raw value of `mode` that `source` wrote, if it is a constant.
    fn constant_from(&self, builder: &mut Builder, source: Source, mode: Mode) -> Option<Value> {
        let data = &builder[source.insn];
        let (op, content) = (data.op, builder.resolve(*data.arguments().get(1)?));
        match (op, builder.bits(content)) {
            _ if mode.is_scalable() => None,
            (Op::Store, Some(bits)) => {
                Some(builder.constant_bits(bytes::raw_mode(mode), (bits >> (source.position * 8)) & mode.mask()))
            }
            (Op::BlockSet, Some(_)) => Some(bytes::splat(builder, content, mode)),
            (Op::BlockCopy, _) => match split_address(builder, content) {
                (Base::Symbol(symbol), offset) => {
                    constant::read(builder, self.context, symbol, offset.checked_add_unsigned(source.position)?, mode)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The value on entry to a block that the last search passed through.
    fn merged(
        &mut self,
        function: &mut Function,
        block: Block,
        mode: Mode,
        is_live: &dyn Fn(Predecessor) -> bool,
    ) -> Value {
        if self.visits[block].stamp != self.stamp {
            self.visits[block] = Visit { stamp: self.stamp, ..Visit::default() };
        }
        if let Some(value) = self.visits[block].on_entry {
            return value;
        }
        let predecessors = self.flow.predecessors(block);
        let parameter = (predecessors.len() > 1).then(|| function.add_parameter(block, mode));
        self.has_added_parameters |= parameter.is_some();
        self.visits[block].on_entry = parameter;
        for &from in predecessors {
            let value = match self.visits[from.block].on_exit {
                _ if !is_live(from) => function.constant(mode, 0),
                Some(value) => value,
                None => self.merged(function, from.block, mode, is_live),
            };
            match parameter {
                Some(_) => function[from.block].edges[from.edge as usize].arguments.push(value),
                None => self.visits[block].on_entry = Some(value),
            }
        }
        self.visits[block].on_entry.expect("the search did not pass the entry")
    }
}

/// Loads the raw value that `load` would, last in `block`.
fn copy_to_end(function: &mut Function, load: Insn, block: Block) -> Value {
    let (address, access) = (function[load].argument(0), function[load].access);
    let mut builder = Builder::new(function, block);
    builder.locate_at(load);
    let jump = builder[block].insns.pop();
    let address = match split_address(&builder, address) {
        (Base::Value(base), offset) => builder.offset(base, offset),
        _ => address,
    };
    let value = builder.load(bytes::raw_mode(access.mode), address, access);
    builder[block].insns.extend(jump);
    value
}

fn content(function: &Function, source: Source) -> Option<Value> {
    let data = &function[source.insn];
    match data.op {
        Op::Load => Some(data.result()),
        Op::Store => Some(function.resolve(data.argument(1))),
        _ => None,
    }
}

/// What `source` loaded or stored, if that is the raw value of `mode` as it stands.
fn whole_value(function: &Function, source: Source, mode: Mode) -> Option<Value> {
    let is_whole = function[source.insn].access.mode == mode;
    content(function, source).filter(|&value| is_whole && function.mode(value) == bytes::raw_mode(mode))
}

/// Takes the raw value of `mode` out of what `source` loaded or stored, unless loading it again is cheaper.
fn extracted(builder: &mut Builder, source: Source, sought: &Reference, mode: Mode) -> Option<Value> {
    let value = content(builder, source)?;
    let is_opaque = |mode: Mode| bytes::is_opaque(mode, builder.word_mode());
    let is_possible = builder.mode(value) == mode || !is_opaque(mode) && !is_opaque(builder.mode(value));
    (is_possible && (source.position == 0 || sought.is_hidden_from_calls()))
        .then(|| bytes::extract(builder, value, source.position, mode))
}
