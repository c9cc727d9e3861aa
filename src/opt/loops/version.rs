//! Gives a loop a second version for when nothing wraps, so that the vectorizer can count its turns and follow its addresses.
//!
//! C lets an unsigned or a narrow counter wrap. So `for (unsigned i = 0; i <= n; i++)` may never end, and on RV64 `a[k + i]` may
//! jump back by 16 GiB. A test ahead of the loop finds that this run does neither, and otherwise leaves the work to a copy.
//!
//! It assumes that every block of the loop may be copied. The tests only choose between two loops that mean the same.

use rcc_base::LoopHints;
use rcc_machine::{Code, Mode};
use rcc_rtl::{Builder, Context, Edge, Function, Insn, Level, Op, Value};

use super::evolution::{Evolution, Evolutions};
use super::linear::{Linear, Terms};
use super::nest::{Nest, Shape, at_end, edge, edge_mut};
use crate::analysis::{Facts, Known, is_tracked};
use crate::duplicate::Duplicator;
use crate::{cfg, gvn};

/// In instructions.
const LARGEST_LOOP: u32 = 120;
const MOST_INDEXES: usize = 12;
/// The probability that a test fails.
const WRAPS: f32 = 0.001;

/// `left code right`, for the loop as it is entered.
type Condition = (Code, Value, Value);

pub fn run(function: &mut Function, context: &mut Context) {
    let is_wanted = context.options.level >= Level::O3 && context.options.vectorizes_loops != Some(false);
    if !is_wanted || context.machine.vector_unit().is_none() {
        return;
    }
    for version in [for_a_count, for_indexes] {
        let Some(nest) = Nest::prepare(function) else { return };
        let facts = Facts::analyze(function, context, &nest.flow, &nest.dominators);
        let mut duplicator = Duplicator::default();
        for shape in nest.innermost_shapes(function) {
            if is_candidate(function, context, &shape) {
                version(function, context, &shape, &facts, &mut duplicator);
            }
        }
        if duplicator.finish(function) {
            cfg::clean(function);
            gvn::run_thorough(function, context);
        }
    }
}

fn is_candidate(function: &Function, context: &Context, shape: &Shape) -> bool {
    let is_plain_access =
        |insn: Insn| matches!(function[insn].op, Op::Load | Op::Store) && function[insn].access.is_plain();
    let is_computation =
        |insn: Insn| matches!(function[insn].op, Op::Pure(_) | Op::Jump | Op::Branch(_) | Op::Switch(_));
    matches!(shape.exits[..], [exit] if exit.block == shape.latch.block)
        && !function[function.terminator(shape.latch.block)].hints.has(LoopHints::SCALAR)
        && shape.insns(function).all(|insn| is_plain_access(insn) || is_computation(insn))
        && shape.insns(function).any(is_plain_access)
        && shape.size(function, context) <= LARGEST_LOOP
        && shape.is_copyable(function)
}

/// For a loop that counts up to a bound, which the counter may be unable to reach or may have passed at the start.
fn for_a_count(function: &mut Function, context: &Context, shape: &Shape, facts: &Facts, duplicator: &mut Duplicator) {
    let test = &function[function.terminator(shape.latch.block)];
    let Op::Branch(code) = test.op else { return };
    let code = if shape.latch.edge == 0 { code } else { code.reversed(false) };
    let (left, right) = (test.argument(0), test.argument(1));
    let (code, counter, bound) =
        if shape.defines(function, left) { (code, left, right) } else { (code.swapped(), right, left) };
    let mode = function.mode(counter);
    let mut evolutions = Evolutions::new(function, shape, facts);
    if !matches!(code, Code::Lt | Code::Ltu | Code::Le | Code::Leu)
        || !is_tracked(mode)
        || shape.defines(function, bound)
        || evolutions.counts.iter().any(|count| count.is_exact)
    {
        return;
    }
    let below = if code == code.unsigned() { Code::Ltu } else { Code::Lt };
    let conditions: Vec<Condition> = if let Some(evolution) = evolutions.of(counter) {
        let Some(step @ 1..0x1000) = evolution.step.as_constant() else { return };
        let terms = evolutions.terms;
        // Ranges are kept as signed numbers, so an unsigned bound is held to those too.
        let greatest = Known::any(mode).max;
        let origin = at_end(function, shape.preheader, |builder| terms.emit(builder, &evolution.base.offset(-step)));
        vec![(code, origin, bound), (below, bound, function.constant(mode, greatest - (step - 1)))]
    } else {
        let Some(greatest) = greatest_of_narrow_counter(function, counter) else { return };
        vec![(below, bound, function.constant(mode, greatest))]
    };
    if context.spend_fuel() {
        split(function, duplicator, shape, &conditions);
    }
}

/// The greatest value of a counter that is stepped and then cut back to its own type.
fn greatest_of_narrow_counter(function: &Function, counter: Value) -> Option<i64> {
    let data = function.definition(counter)?;
    let constant = || function.integer(data.argument(1));
    match data.op {
        Op::Pure(Code::ZeroExtend) if function.mode(data.argument(0)) == Mode::SI => Some(u32::MAX.into()),
        Op::Pure(Code::And) => constant().filter(|mask| matches!(mask, 0xff | 0xffff)),
        Op::Pure(Code::Ashiftrt) if function.mode(counter) == Mode::SI && constant() == Some(16) => {
            Some(i16::MAX.into())
        }
        _ => None,
    }
}

/// For a loop with unsigned indexes that are narrower than an address. In the new version each is a whole word that steps by itself.
fn for_indexes(function: &mut Function, context: &Context, shape: &Shape, facts: &Facts, duplicator: &mut Duplicator) {
    let mut evolutions = Evolutions::new(function, shape, facts);
    let Some(count) = evolutions.counts.iter().find(|count| count.is_exact && count.most <= u32::MAX.into()).cloned()
    else {
        return;
    };
    let index_of = |insn: Insn| {
        let data = &function[insn];
        let is_extension = data.op == Op::Pure(Code::ZeroExtend) && function.mode(data.result()) == Mode::DI;
        if !is_extension || function.word_mode() != Mode::DI || evolutions.of(data.result()).is_some() {
            return None;
        }
        Some((insn, evolutions.of(data.argument(0))?))
    };
    let indexes: Vec<(Insn, Evolution)> = shape.insns(function).filter_map(index_of).collect();
    if !(1..=MOST_INDEXES).contains(&indexes.len()) || !context.spend_fuel() {
        return;
    }
    let terms = evolutions.terms;
    let mut walks = Vec::new();
    let excess = at_end(function, shape.preheader, |builder| {
        let last_turn = terms.emit(builder, &count.last_turn);
        let mut ends = builder.constant(Mode::DI, 0);
        for (insn, Evolution { base, step, .. }) in &indexes {
            // Neither factor has more than 32 bits, so this sum is exact. An index that is in range at both ends is so between.
            let start = widened(builder, &terms, base, false);
            let step = widened(builder, &terms, step, step.as_constant().is_some());
            let travel = builder.binary(Code::Mult, last_turn, step);
            let end = builder.binary(Code::Plus, start, travel);
            ends = builder.binary(Code::Ior, end, ends);
            walks.push((*insn, start, step));
        }
        builder.binary_constant(Code::Lshiftrt, ends, Mode::SI.bits().into())
    });
    let zero = function.constant(Mode::DI, 0);
    let way_in = split(function, duplicator, shape, &[(Code::Eq, excess, zero)]);
    for (insn, start, step) in walks {
        let index = function.add_parameter(shape.header, Mode::DI);
        let next = at_end(function, shape.latch.block, |builder| builder.binary(Code::Plus, index, step));
        function[way_in].edges[0].arguments.push(start);
        edge_mut(function, shape.latch).arguments.push(next);
        function[insn].rewrite(Op::Pure(Code::Plus), &[index, zero]);
    }
}

fn widened(builder: &mut Builder, terms: &Terms, form: &Linear, signed: bool) -> Value {
    let narrow = terms.emit(builder, form);
    builder.resize(narrow, Mode::DI, signed)
}

/// Enters the loop only if all the conditions hold, and otherwise a copy of it. Returns the block that now jumps into the loop.
fn split(
    function: &mut Function,
    duplicator: &mut Duplicator,
    shape: &Shape,
    conditions: &[Condition],
) -> rcc_rtl::Block {
    duplicator.copy_region(function, shape.blocks);
    let copied_test = function.terminator(duplicator.block(shape.latch.block));
    function[copied_test].hints = LoopHints::SPARE.with(LoopHints::SCALAR).with_unroll(1);
    let (way_in, jump) = (edge(function, shape.entry()).clone(), function.terminator(shape.preheader));
    let mut builder = Builder::new(function, shape.preheader);
    builder.locate_at(jump);
    builder[shape.preheader].insns.pop();
    for &(code, left, right) in conditions {
        let (next, spare) =
            (builder.append_block(), Edge::new(duplicator.block(shape.header), &way_in.arguments, WRAPS));
        builder.branch(code, left, right, Edge::new(next, &[], 1.0 - WRAPS), spare);
        let tested = std::mem::replace(&mut builder.block, next);
        builder[tested].is_hinted = true;
    }
    builder.jump(way_in.target, &way_in.arguments);
    builder.block
}
