//! Unrolls small counted loops, so that several turns share one test, one taken branch and one step of each variable.
//!
//! Where the count is not known to be a multiple, the unrolled loop runs first, for as many whole rounds as there are,
//! and the original one takes what is left:
//!
//! ```text
//! if (turns & -4) {
//!     do { body; body; body; body; } while (counter != end);
//!     if (!test) goto done;
//! }
//! do body; while (test);
//! ```
//!
//! It assumes that the count of turns is exact in modular arithmetic, and that every block of the loop may be copied.

use rcc_base::Arrange;
use rcc_machine::Code;
use rcc_rtl::analysis::Predecessor;
use rcc_rtl::{Block, Builder, Context, Edge, Function, Op, Value};

use super::evolution::Evolutions;
use super::full_unroll::{drop_exit, scale};
use super::linear::{Linear, Terms};
use super::nest::{Nest, Shape, at_end, edge, edge_mut};
use super::trip_count::TripCount;
use crate::analysis::Facts;
use crate::cfg;
use crate::duplicate::Duplicator;

/// In instructions, at `-O2`: how large the unrolled body may be, and how much the whole function may grow.
const LARGEST_BODY: u32 = 40;
const GREATEST_GROWTH: u32 = 100;
const LARGEST_ASKED_BODY: u32 = 10_000;
/// A loop is unrolled only if its branch and its steps take this share of its time.
const LEAST_OVERHEAD: f32 = 0.2;
/// And only if it makes this many turns in a call.
const LEAST_FREQUENCY: f32 = 2.0;

const ENTERS_UNROLLED: f32 = 0.8;
const REPEATS_UNROLLED: f32 = 0.85;
const REPEATS_REMAINDER: f32 = 0.5;

pub fn run(function: &mut Function, context: &mut Context) {
    let has_pragma = || function.layout.iter().any(|&block| function[function.terminator(block)].hints.unroll() > 1);
    if scale(context) == 0 && !has_pragma() {
        return;
    }
    let Some(nest) = Nest::prepare(function) else { return };
    let (facts, frequencies) = (Facts::new(function, context), nest.frequencies(function));
    let mut shapes = nest.innermost_shapes(function);
    shapes.retain(|shape| {
        let pays = || frequencies[shape.header] >= LEAST_FREQUENCY && !shape.will_call(function, context);
        shape.unroll_count(function).map_or_else(pays, |count| count > 1) && shape.is_copyable(function)
    });
    shapes.arrange_by(|first, second| frequencies[second.header].total_cmp(&frequencies[first.header]));
    let mut budget = GREATEST_GROWTH * scale(context);
    let mut duplicator = Duplicator::default();
    for shape in shapes {
        let size = shape.size(function, context);
        let factors = match shape.unroll_count(function) {
            Some(count) => Factors::Asked(u32::from(count).min(LARGEST_ASKED_BODY / size.max(1))),
            None => Factors::UpTo((LARGEST_BODY * scale(context)).min(budget) / size.max(1)),
        };
        let Some(plan) = Plan::new(function, context, &shape, &facts, size, factors) else { continue };
        if context.spend_fuel() {
            budget = budget.saturating_sub(size * plan.factor);
            plan.apply(function, &mut duplicator, &shape);
        }
    }
    if duplicator.finish(function) {
        cfg::clean(function);
    }
}

/// How many turns may be made one.
#[derive(Clone, Copy)]
enum Factors {
    UpTo(u32),
    /// By a pragma. Where it does not divide the count of turns, it is rounded down to a power of two.
    Asked(u32),
}

struct Plan {
    terms: Terms,
    count: TripCount,
    factor: u32,
    /// `None` if the count is a multiple of the factor.
    remainder: Option<Remainder>,
}

/// What is needed to find where the unrolled loop ends.
struct Remainder {
    turns: Linear,
    /// The counter a step before its first test.
    origin: Linear,
    step: i64,
}

impl Plan {
    fn new(
        function: &Function,
        context: &Context,
        shape: &Shape,
        facts: &Facts,
        size: u32,
        factors: Factors,
    ) -> Option<Plan> {
        if let Factors::UpTo(..2) | Factors::Asked(..2) = factors {
            return None;
        }
        let mut evolutions = Evolutions::new(function, shape, facts);
        let count = evolutions.counts.pop().filter(|count| count.exit.block == shape.latch.block)?;
        let is_stepped =
            |&&parameter: &&Value| evolutions.of(parameter).is_some_and(|variable| variable.step.terms.is_empty());
        let branch_cycles = 1 + usize::from(context.machine.core().backward_branch);
        let overhead = branch_cycles + function[shape.header].parameters.iter().filter(is_stepped).count();
        let is_counted_free = shape.blocks.len() == 1 && context.machine.loop_usage().is_some();
        let is_inner = shape.nest.loops.loops[shape.id].parent.is_some();
        let (exact_factors, factor) = match factors {
            Factors::Asked(count) => (count..=count, 1 << count.ilog2()),
            // Only the waits are left to hide, which does not pay for the remainder of a loop that may well be short.
            Factors::UpTo(_) if is_counted_free && is_inner && !count.last_turn.terms.is_empty() => return None,
            Factors::UpTo(_) if (overhead as f32) < LEAST_OVERHEAD * size as f32 => return None,
            Factors::UpTo(most) => (most.min(4).div_ceil(2) + 1..=most.min(8), if most >= 4 { 4 } else { 2 }),
        };
        let is_constant = count.is_exact && count.last_turn.terms.is_empty();
        let divides = |&factor: &u32| is_constant && count.most % u64::from(factor) == u64::from(factor - 1);
        if let Some(factor) = exact_factors.rev().find(divides) {
            return Some(Plan { terms: evolutions.terms, count, factor, remainder: None });
        }

        let counter = evolutions.of(count.counter)?;
        if count.most < u64::from(2 * factor) {
            return None;
        }
        let step = counter.step.as_constant()?;
        let remainder =
            Remainder { turns: evolutions.terms.successor(&count.last_turn), origin: counter.base.offset(-step), step };
        Some(Plan { terms: evolutions.terms, count, factor, remainder: Some(remainder) })
    }

    fn apply(&self, function: &mut Function, duplicator: &mut Duplicator, shape: &Shape) {
        let exit = self.count.exit;
        let copies = self.factor - u32::from(self.remainder.is_none());
        let (mut first, mut back_edge) = (shape.header, shape.latch);
        for number in 0..copies {
            duplicator.copy_region(function, shape.blocks);
            let header = duplicator.block(shape.header);
            if number == 0 {
                first = header
            } else {
                edge_mut(function, back_edge).target = header
            }
            back_edge = if number + 1 < copies {
                drop_exit(function, shape, exit, |block| duplicator.block(block))
            } else {
                Predecessor { block: duplicator.block(shape.latch.block), ..shape.latch }
            };
        }
        edge_mut(function, back_edge).target = shape.header;
        let Some(remainder) = &self.remainder else {
            edge_mut(function, shape.latch).target = first;
            return cfg::keep_only_edge(function, shape.latch.block, shape.latch.edge as usize);
        };
        let end = self.enter_unrolled(function, shape, remainder, first);
        repeat_until(function, back_edge, first, duplicator.value(self.count.counter), end);
        for from in [shape.latch, exit] {
            edge_mut(function, from).probability = REPEATS_REMAINDER;
        }
    }

    /// Makes the preheader choose between the loops. Returns the value of the counter that ends the unrolled one.
    fn enter_unrolled(&self, function: &mut Function, shape: &Shape, remainder: &Remainder, unrolled: Block) -> Value {
        let way_in = edge(function, shape.entry()).clone();
        let (rounded, end) = at_end(function, shape.preheader, |builder| {
            let turns = self.terms.emit(builder, &remainder.turns);
            let rounded = builder.binary_constant(Code::And, turns, -i64::from(self.factor));
            let narrow = builder.resize(rounded, remainder.origin.mode, false);
            let distance = builder.binary_constant(Code::Mult, narrow, remainder.step.abs());
            let origin = self.terms.emit(builder, &remainder.origin);
            let code = if remainder.step > 0 { Code::Plus } else { Code::Minus };
            (rounded, builder.binary(code, origin, distance))
        });
        let (terminator, zero) = (function.terminator(shape.preheader), function.constant(function.word_mode(), 0));
        function[terminator].rewrite(Op::Branch(Code::Ne), &[rounded, zero]);
        let taken = Edge { target: unrolled, probability: ENTERS_UNROLLED, ..way_in.clone() };
        function[shape.preheader].edges = vec![taken, Edge { probability: 1.0 - ENTERS_UNROLLED, ..way_in }];
        end
    }
}

/// Puts a test that goes back to `header` ahead of the one that ends the block of `back_edge`.
fn repeat_until(function: &mut Function, back_edge: Predecessor, header: Block, counter: Value, end: Value) {
    let again = Edge { target: header, probability: REPEATS_UNROLLED, ..edge(function, back_edge).clone() };
    let (latch, after) = (back_edge.block, function.append_block());
    let test = function.terminator(latch);
    function[latch].insns.pop();
    function[after].edges = std::mem::take(&mut function[latch].edges);
    function[after].edges.iter_mut().for_each(|edge| edge.probability = REPEATS_REMAINDER);
    let mut builder = Builder::new(function, after);
    builder.keep(test);
    builder.block = latch;
    builder.locate_at(test);
    builder.terminate(
        Op::Branch(Code::Ne),
        &[counter, end],
        vec![again, Edge::new(after, &[], 1.0 - REPEATS_UNROLLED)],
    );
}
