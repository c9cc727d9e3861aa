//! Moves computations down to where their results are used, if that runs less often.
//!
//! The function is walked backward, so all the uses of a value have been seen, and have settled, when its definition is
//! reached. Nothing moves into a loop. A load goes no further than the next block, and past no write. Nor does an
//! operation that may raise a floating-point flag pass a call or an asm, which could test that.
//!
//! It assumes that an operation with no effects gives the same result later, on any path that its old place dominates.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rcc_machine::Code;
use rcc_machine::immediate::is_small;
use rcc_rtl::analysis::{ControlFlow, Dominators, Loops, Predecessor, frequencies};
use rcc_rtl::{Block, Builder, Context, Effects, Function, Insn, Op, Value};

use crate::analysis::may_raise;
use crate::cfg;

/// A move must save at least this share of the executions.
const LEAST_SAVING: f32 = 0.15;
/// An edge that is more likely than this gets no block of its own, which might need a jump.
const LIKELIEST_SPLIT: f32 = 0.5;
/// How far up from its uses a place for an insn is sought.
const MOST_STEPS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Block(Block),
    Edge(Predecessor),
}

impl Place {
    fn block(self) -> Block {
        match self {
            Place::Block(block) | Place::Edge(Predecessor { block, .. }) => block,
        }
    }
}

struct Sinker<'s> {
    function: &'s Function,
    context: &'s Context<'s>,
    flow: &'s ControlFlow,
    dominators: Rc<Dominators>,
    loops: Rc<Loops>,
    frequencies: SecondaryMap<Block, f32>,
    /// The lowest place that comes before every use seen so far.
    needed_at: SecondaryMap<Value, Option<Place>>,
    /// Users come before what they use.
    moves: Vec<(Insn, Place)>,
}

pub fn run(function: &mut Function, context: &mut Context) {
    if function.layout.len() < 2 || function.calls_returns_twice {
        return;
    }
    let flow = cfg::remove_unreachable(function);
    let dominators = Dominators::of(&flow);
    let loops = Loops::of(&flow);
    let frequencies = frequencies(function, &flow, &loops);
    separate_addresses(function, &flow);
    let needed_at = rcc_rtl::side_table(function.value_count());
    let mut sinker =
        Sinker { function, context, flow: &flow, dominators, loops, frequencies, needed_at, moves: Vec::new() };
    flow.order.iter().rev().for_each(|&block| sinker.visit(block));
    let moves = sinker.moves;
    if !moves.is_empty() {
        apply(function, &moves);
    }
}

/// An access adds a constant for nothing. So a sum that its block needs for nothing else gets a twin for its accesses, and
/// can then move.
fn separate_addresses(function: &mut Function, flow: &ControlFlow) {
    let mut is_passed_on = SecondaryMap::<Value, bool>::with_capacity(function.value_count());
    let mut is_needed_at_once = is_passed_on.clone();
    for &block in &flow.order {
        for edge in &function[block].edges {
            let is_likely = edge.probability > LIKELIEST_SPLIT || flow.position(edge.target) <= flow.position(block);
            let marks = if is_likely { &mut is_needed_at_once } else { &mut is_passed_on };
            edge.arguments.iter().for_each(|&argument| marks[argument] = true);
        }
    }
    let mut added = rustc_hash::FxHashMap::default();
    for &block in &flow.order {
        for position in 0..function[block].insns.len() {
            let access = function[block].insns[position];
            let (Op::Load | Op::Store, &[address, ..]) = (function[access].op, function[access].arguments()) else {
                continue;
            };
            let sum =
                function.definition(address).filter(|sum| sum.op == Op::Pure(Code::Plus) && is_passed_on[address]);
            if let Some(sum) = sum
                && !is_needed_at_once[address]
                && let (base, Some(offset)) = (sum.argument(0), function.integer(sum.argument(1)))
                && is_small(offset)
            {
                let insns = Builder::aside(function, access, |builder| {
                    builder[access].arguments_mut()[0] = builder.offset(base, offset);
                });
                added.insert(access, insns);
            }
        }
    }
    function.insert_before(added);
}

fn apply(function: &mut Function, moves: &[(Insn, Place)]) {
    let mut middles = cfg::EdgeBlocks::default();
    let mut arrivals = SecondaryMap::<Block, Vec<Insn>>::new();
    for &(insn, place) in moves.iter().rev() {
        let block = match place {
            Place::Block(block) => block,
            Place::Edge(edge) => middles.on(function, edge),
        };
        function[insn].block = block;
        arrivals[block].push(insn);
    }
    let Function { layout, blocks, insns, .. } = function;
    for &block in layout.iter() {
        blocks[block].insns.retain(|&insn| insns[insn].block == block);
        blocks[block].insns.splice(..0, std::mem::take(&mut arrivals[block]));
    }
}

impl Sinker<'_> {
    fn visit(&mut self, block: Block) {
        let function = self.function;
        let can_split =
            matches!(function[function.terminator(block)].op, Op::Branch(_)) && !self.context.options.for_size;
        for (data, edge) in function[block].edges.iter().zip(0..) {
            let is_forward = self.flow.position(data.target) > self.flow.position(block);
            let is_apart = can_split && is_forward && data.probability <= LIKELIEST_SPLIT;
            let place = if is_apart { Place::Edge(Predecessor { block, edge }) } else { Place::Block(block) };
            data.arguments.iter().for_each(|&argument| self.note_use(argument, place));
        }
        let mut later = Effects::NONE;
        for &insn in function[block].insns.iter().rev() {
            let mut better = self.better_place(insn, later);
            if better.is_some() && !self.context.spend_fuel() {
                better = None;
            }
            self.moves.extend(better.map(|place| (insn, place)));
            function[insn]
                .arguments()
                .iter()
                .for_each(|&argument| self.note_use(argument, better.unwrap_or(Place::Block(block))));
            if !function[insn].op.always_terminates() {
                later = later | function.effects(insn);
            }
        }
    }

    fn note_use(&mut self, value: Value, place: Place) {
        self.needed_at[value] = Some(match self.needed_at[value] {
            _ if !self.function.is_variable(value) => return,
            Some(earlier) if earlier != place => Place::Block(self.dominators.common(earlier.block(), place.block())),
            _ => place,
        });
    }

    /// `later` are the effects of the rest of the insn's block.
    fn better_place(&self, insn: Insn, later: Effects) -> Option<Place> {
        let (function, data) = (self.function, &self.function[insn]);
        // What it must not pass, which keeps it within reach of its own block.
        let obstacles = match data.op {
            Op::Load if data.access.is_plain() => Effects::WRITES,
            Op::Pure(_) if may_raise(function, self.context, insn) => Effects::VOLATILE,
            Op::Pure(_) => Effects::NONE,
            Op::Vector(op) if op.effects == Effects::NONE && data.results().len() == 1 => Effects::VOLATILE,
            _ => return None,
        };
        if later.intersects(obstacles) {
            return None;
        }
        let above = |&place: &Place| match place {
            Place::Edge(edge) => Some(Place::Block(edge.block)),
            Place::Block(block) => self.dominators.parent(block).map(Place::Block),
        };
        let is_next = |place: Place| match place {
            Place::Edge(edge) => edge.block == data.block,
            Place::Block(block) => matches!(self.flow.predecessors(block), [from] if from.block == data.block),
        };
        let enters_no_loop =
            |place: Place| self.loops.loop_of(place.block()).is_none_or(|id| self.loops.contains(id, data.block));
        std::iter::successors(self.needed_at[data.result()], above)
            .take(MOST_STEPS)
            .take_while(|&place| place != Place::Block(data.block))
            .filter(|&place| enters_no_loop(place) && (obstacles == Effects::NONE || is_next(place)))
            .min_by(|&first, &second| self.frequency(first).total_cmp(&self.frequency(second)))
            .filter(|&place| self.frequency(place) < (1.0 - LEAST_SAVING) * self.frequencies[data.block])
    }

    fn frequency(&self, place: Place) -> f32 {
        match place {
            Place::Block(block) => self.frequencies[block],
            Place::Edge(from) => {
                self.frequencies[from.block] * self.function[from.block].edges[from.edge as usize].probability
            }
        }
    }
}
