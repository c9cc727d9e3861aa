//! Unrolls completely the small loops that make a constant number of turns.
//!
//! In each copy the counters are constants, so much of it folds, and a local array that was indexed by one can become
//! scalars. The size that counts is therefore an estimate of what will be left.
//!
//! It assumes that the count of turns is exact, and that every block of the loop may be copied.

use rcc_machine::Code;
use rcc_rtl::analysis::Predecessor;
use rcc_rtl::{Block, Context, Function, Level, Op, Value, ValueKind};
use rustc_hash::FxHashSet;

use super::evolution::Evolutions;
use super::linear::Term;
use super::nest::{Nest, Shape, edge_mut};
use super::trip_count::TripCount;
use crate::analysis::{Facts, size};
use crate::duplicate::Duplicator;
use crate::memory::sroa;
use crate::{cfg, gvn};

/// Each round takes one level of a nest.
const MOST_ROUNDS: u32 = 3;
const MOST_TURNS: u64 = 64;
/// In instructions, at `-O2`: how large one loop may become, and how much the whole function may grow.
const LARGEST_RESULT: u32 = 100;
const GREATEST_GROWTH: u32 = 500;
/// Bounds the copying of insns that are all expected to fold.
const LARGEST_COPY: u64 = 2000;
/// The same, for a loop whose pragma asks for it.
const LARGEST_ASKED_COPY: u64 = 100_000;
/// A loop that is entered in a smaller share of calls than this is not worth any growth.
const RARELY: f32 = 0.01;
/// One that is entered this often in a call is within another, and worth the most.
const OFTEN: f32 = 2.25;

pub fn run(function: &mut Function, context: &mut Context) {
    let mut budget = GREATEST_GROWTH * scale(context);
    let mut opens_memory = false;
    for _ in 0..MOST_ROUNDS {
        if !unroll_innermost(function, context, &mut budget, &mut opens_memory) {
            break;
        }
        cfg::clean(function);
    }
    if opens_memory {
        gvn::run(function, context);
        sroa::run(function, context);
    }
}

/// How many times the growth of `-O2` is allowed.
pub(super) fn scale(context: &Context) -> u32 {
    match context.options.level {
        _ if context.options.for_size || !context.options.unrolls_loops => 0,
        Level::O3 => 2,
        Level::O2 => 1,
        _ => 0,
    }
}

fn unroll_innermost(function: &mut Function, context: &Context, budget: &mut u32, opens_memory: &mut bool) -> bool {
    let Some(nest) = Nest::prepare(function) else { return false };
    let (facts, frequencies) = (Facts::new(function, context), nest.frequencies(function));
    let mut duplicator = Duplicator::default();
    let mut has_unrolled = false;
    for shape in nest.shapes(function) {
        // An outer loop is taken only at its pragma's request, and only while the nest is as it was found.
        let asked = shape.unroll_count(function);
        if shape.height > 0 && (asked.is_none() || has_unrolled) {
            continue;
        }
        let mut evolutions = Evolutions::new(function, &shape, &facts);
        let constant_counts =
            evolutions.counts.iter().filter(|count| count.is_exact && count.last_turn.terms.is_empty());
        let Some(count) = constant_counts
            .min_by_key(|count| count.most)
            .filter(|count| count.most < asked.map_or(MOST_TURNS, |asked| u64::from(asked) + 1) && asked != Some(1))
            .cloned()
        else {
            continue;
        };
        let (before, estimate) = (shape.size(function, context), Estimate::new(&mut evolutions, context, &count));
        let after = estimate.size.saturating_mul(count.most as u32 + 1);
        // Entering the loop takes a start and a bound.
        let growth = after.saturating_sub(before + 2);
        let limit = match () {
            () if frequencies[shape.preheader] < RARELY => 0,
            () if shape.will_call(function, context) => LARGEST_RESULT / 4,
            () if frequencies[shape.preheader] < OFTEN => LARGEST_RESULT / 3,
            () if estimate.opens_memory => LARGEST_RESULT * 3,
            () if shape.blocks.len() > 1 => LARGEST_RESULT / 2,
            () => LARGEST_RESULT,
        };
        let is_small = growth == 0 || after <= limit * scale(context) && growth <= *budget;
        let copied = u64::from(before) * count.most;
        let is_wanted = if asked.is_some() { copied <= LARGEST_ASKED_COPY } else { is_small && copied <= LARGEST_COPY };
        if is_wanted && shape.is_copyable(function) && context.spend_fuel() {
            *budget = budget.saturating_sub(growth);
            has_unrolled = true;
            unroll(function, &mut duplicator, &shape, &count);
            *opens_memory |= estimate.opens_memory;
            if shape.height > 0 {
                break;
            }
        }
    }
    duplicator.finish(function)
}

/// What will be left of one turn.
struct Estimate {
    size: u32,
    /// A local array or a constant table will be accessed at constant offsets.
    opens_memory: bool,
}

impl Estimate {
    fn new(evolutions: &mut Evolutions, context: &Context, count: &TripCount) -> Estimate {
        let (function, shape) = (evolutions.function, evolutions.shape);
        let mut estimate = Estimate { size: 0, opens_memory: false };
        let is_counter = |&parameter: &Value| {
            evolutions
                .of(parameter)
                .is_some_and(|counter| counter.base.terms.is_empty() && counter.step.terms.is_empty())
        };
        let mut constants: FxHashSet<Value> =
            function[shape.header].parameters.iter().copied().filter(is_counter).collect();
        for insn in shape.insns(function).filter(|&insn| insn != function.terminator(count.exit.block)) {
            let data = &function[insn];
            let is_constant = |value: &Value| function.constancy(*value) > 0 || constants.contains(value);
            let size = size::of_insn(function, context.machine, insn);
            match data.op {
                Op::Pure(_) | Op::Branch(_) | Op::Switch(_) if data.arguments().iter().all(is_constant) => {
                    constants.extend(data.results())
                }
                Op::Pure(Code::Plus) if becomes_offset(evolutions, data.result()) => {}
                Op::Load | Op::Store => {
                    let loads_constant = data.op == Op::Store && constants.contains(&data.argument(1));
                    estimate.size += size + u32::from(loads_constant);
                    match object_indexed(evolutions, data.argument(0)) {
                        Some(ValueKind::Symbol(symbol, _))
                            if context.module[symbol].read_only && context.module[symbol].data.is_some() =>
                        {
                            constants.extend(data.results());
                            estimate.opens_memory = true;
                        }
                        object => estimate.opens_memory |= matches!(object, Some(ValueKind::Frame(..))),
                    }
                }
                _ => estimate.size += size,
            }
        }
        estimate
    }
}

/// Whether the sum is an address that moves by constants.
fn becomes_offset(evolutions: &mut Evolutions, sum: Value) -> bool {
    let is_word = evolutions.function.mode(sum) == evolutions.function.word_mode();
    is_word && evolutions.of(sum).is_some_and(|evolution| evolution.step.terms.is_empty())
}

/// The symbol or slot within which the address moves by constants.
fn object_indexed(evolutions: &mut Evolutions, address: Value) -> Option<ValueKind> {
    let evolution =
        evolutions.of(address).filter(|evolution| !evolution.is_invariant() && evolution.step.terms.is_empty())?;
    if let Term::Address(object) = evolutions.terms.get(evolution.base.as_term()?) { Some(*object) } else { None }
}

/// The original blocks become the last turn.
fn unroll(function: &mut Function, duplicator: &mut Duplicator, shape: &Shape, count: &TripCount) {
    let mut way_in = shape.entry();
    for _ in 0..count.most {
        duplicator.copy_region(function, shape.blocks);
        edge_mut(function, way_in).target = duplicator.block(shape.header);
        way_in = drop_exit(function, shape, count.exit, |block| duplicator.block(block));
    }
    edge_mut(function, way_in).target = shape.header;
    cfg::keep_only_edge(function, count.exit.block, count.exit.edge as usize);
}

/// Removes an exit from one copy of a loop, and returns that copy's back edge.
pub(super) fn drop_exit(
    function: &mut Function,
    shape: &Shape,
    exit: Predecessor,
    copy_of: impl Fn(Block) -> Block,
) -> Predecessor {
    cfg::keep_only_edge(function, copy_of(exit.block), 1 - exit.edge as usize);
    Predecessor {
        block: copy_of(shape.latch.block),
        edge: if exit.block == shape.latch.block { 0 } else { shape.latch.edge },
    }
}
