//! Joins two branches into one where `a || b` or `a && b` is one test of one value: a range, a letter in either case,
//! or some bits. The second test may also be the last of a `&&` or `||` that gives a value.
//!
//! It assumes that the second test may run where the first had decided, so it joins only integer tests, and what it
//! builds carries no promise.

use rcc_machine::Code;
use rcc_rtl::{Block, Builder, Context, Edge, Function, Insn, Op, Value};

use crate::analysis::{is_tracked, speculate};
use crate::simplify::{Interval, is_small};
use crate::{cfg, dce};

/// When a branch takes one of its edges.
#[derive(Clone, Copy)]
enum Test {
    Within(Value, Interval),
    /// Whether the value is within the interval once this bit is set.
    WithinOnceSet(Value, i64, Interval),
    /// Whether the bits of the value under a mask are not these.
    Differs {
        value: Value,
        mask: i64,
        bits: i64,
    },
}

/// A join may leave a block with one way in, and so make another possible.
const MOST_ROUNDS: u32 = 3;

pub fn run(function: &mut Function, context: &mut Context) {
    for _ in 0..MOST_ROUNDS {
        if !join_all(function, context) {
            break;
        }
        dce::sweep(function);
        cfg::clean(function);
    }
}

fn join_all(function: &mut Function, context: &Context) -> bool {
    let flow = cfg::remove_unreachable(function);
    let mut is_changed = false;
    for &block in &flow.order {
        let is_only_entered_here = |next: Block| flow.predecessors(next).len() == 1;
        while let Some(pair) = find_pair(function, block, is_only_entered_here)
            && context.spend_fuel()
        {
            join(function, block, pair);
            is_changed = true;
        }
    }
    is_changed
}

/// A block's edge number `shared` leads to where the `next` block may. Otherwise that takes the edge `rest`.
struct Pair {
    shared: usize,
    next: Block,
    rest: Edge,
    either: Test,
}

fn find_pair(function: &mut Function, block: Block, is_only_entered_here: impl Fn(Block) -> bool) -> Option<Pair> {
    if function[block].edges.len() != 2 {
        return None;
    }
    [0, 1].into_iter().find_map(|shared| {
        let next = function[block].edges[1 - shared].target;
        if !is_only_entered_here(next) || !function[next].parameters.is_empty() || function[next].label.is_some() {
            return None;
        }
        let comparison = only_comparison(function, next)?;
        let first = test_for(function, function.terminator(block), shared == 0)?;
        let mut outcomes = outcomes(function, comparison);
        let next_shared = outcomes.iter().position(|edge| cfg::are_alike(edge, &function[block].edges[shared]))?;
        let either = either(first, test_for(function, comparison, next_shared == 0)?)?;
        Some(Pair { shared, next, rest: outcomes.swap_remove(1 - next_shared), either })
    })
}

/// The branch that ends a block, or the comparison whose result it passes on. All else that the block may do is make the operand.
fn only_comparison(function: &Function, block: Block) -> Option<Insn> {
    let (&last, mut earlier) = function[block].insns.split_last()?;
    let comparison = match function[last].op {
        Op::Branch(_) => last,
        Op::Jump => {
            let (&comparison, before) = earlier.split_last()?;
            earlier = before;
            matches!(function[comparison].op, Op::Pure(code) if code.is_comparison()).then_some(comparison)?
        }
        _ => return None,
    };
    let makes_operand = |insn: Insn| {
        matches!(function[insn].op, Op::Pure(Code::Plus | Code::And))
            && function[insn].result() == function[comparison].argument(0)
    };
    (earlier.len() <= 1 && earlier.iter().all(|&insn| makes_operand(insn))).then_some(comparison)
}

/// Where control goes if the comparison holds, and where if it fails.
fn outcomes(function: &mut Function, comparison: Insn) -> Vec<Edge> {
    let edges = function[function[comparison].block].edges.clone();
    let (&[result], [onward]) = (function[comparison].results(), &edges[..]) else { return edges };
    let with = |outcome: i64| {
        let known = function.constant(function.mode(result), outcome);
        let arguments = onward.arguments.iter().map(|&value| if value == result { known } else { value }).collect();
        Edge { target: onward.target, arguments, probability: 0.5 }
    };
    [1, 0].map(with).into()
}

fn test_for(function: &Function, comparison: Insn, holds: bool) -> Option<Test> {
    let data = &function[comparison];
    let (Op::Branch(code) | Op::Pure(code)) = data.op else { return None };
    let (left, constant) = (data.argument(0), function.integer(data.argument(1))?);
    let (code, mode) = (if holds { code } else { code.reversed(false) }, function.mode(left));
    if !is_tracked(mode) {
        return None;
    }
    let inner = function
        .definition(left)
        .and_then(|data| Some((data.op, *data.arguments().first()?, function.integer(*data.arguments().get(1)?)?)));
    Some(match (inner, code) {
        (Some((Op::Pure(Code::And), value, mask)), Code::Ne) if constant & !mask == 0 => {
            Test::Differs { value, mask, bits: constant }
        }
        (Some((Op::Pure(Code::And), value, mask)), Code::Eq) if constant == 0 && mask.count_ones() == 1 => {
            Test::Differs { value, mask, bits: mask }
        }
        (Some((Op::Pure(Code::Plus), value, addend)), _) => {
            Test::Within(value, Interval::of(code, mode, addend, constant))
        }
        _ => Test::Within(left, Interval::of(code, mode, 0, constant)),
    })
}

fn either(first: Test, second: Test) -> Option<Test> {
    match (first, second) {
        (Test::Within(value, first), Test::Within(other, second)) if value == other => {
            let twins = || first.twin(second).filter(|&(bit, _)| is_small(bit));
            match first.union(second) {
                Some(both) => Some(Test::Within(value, both)),
                None => twins().map(|(bit, upper)| Test::WithinOnceSet(value, bit, upper)),
            }
        }
        (Test::Differs { value, mask: first, bits }, Test::Differs { value: other, mask: second, bits: more })
            if value == other && (bits ^ more) & first & second == 0 =>
        {
            let (mask, bits) = (first | second, bits | more);
            let is_cheap = is_small(mask) || !is_small(first) && (bits == 0 || bits == mask);
            is_cheap.then_some(Test::Differs { value, mask, bits })
        }
        _ => None,
    }
}

fn join(function: &mut Function, block: Block, Pair { shared, next, rest, either }: Pair) {
    let mut builder = Builder::new(function, block);
    let branch = builder[block].insns.pop().expect("it ends in a branch");
    builder.locate_at(branch);
    let mut emptied = std::mem::take(&mut builder[next]);
    emptied.insns.pop();
    for insn in emptied.insns {
        speculate(&mut builder, insn);
        builder.keep(insn);
    }
    let (code, left, constant) = match either {
        Test::Within(value, interval) => {
            let (addend, code, constant) = interval.test();
            (code, builder.binary_constant(Code::Plus, value, addend), constant)
        }
        Test::WithinOnceSet(value, bit, interval) => {
            let ((addend, code, constant), set) = (interval.test(), builder.binary_constant(Code::Ior, value, bit));
            (code, builder.binary_constant(Code::Plus, set, addend), constant)
        }
        Test::Differs { value, mask, bits } => (Code::Ne, builder.binary_constant(Code::And, value, mask), bits),
    };
    let mode = builder.mode(left);
    let right = builder.constant(mode, constant);
    let probability = builder[block].edges[1 - shared].probability * rest.probability;
    let taken = Edge { probability: 1.0 - probability, ..builder[block].edges[shared].clone() };
    builder[block].is_hinted |= emptied.is_hinted;
    builder.branch(code, left, right, taken, Edge { probability, ..rest });
}
