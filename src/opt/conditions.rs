//! Joins two branches into one where `a || b` or `a && b` is one test of one value: a range, or some bits.
//!
//! It assumes that the second test may run where the first had decided, so it joins only integer tests, and what it
//! builds carries no promise.

use rcc_machine::Code;
use rcc_rtl::{Block, Builder, Context, Edge, Function, Op, Value};

use crate::analysis::{is_tracked, speculate};
use crate::simplify::{Interval, is_small};
use crate::{cfg, dce};

/// When a branch takes one of its edges.
#[derive(Clone, Copy)]
enum Test {
    Within(Value, Interval),
    /// Whether some of these bits are set, or else some are clear.
    SomeBits(Value, i64, bool),
}

pub fn run(function: &mut Function, context: &mut Context) {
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
    if is_changed {
        dce::sweep(function);
        cfg::clean(function);
    }
}

/// A block's edge number `shared` and the `next` block's edge number `next_shared` lead to the same place.
struct Pair {
    shared: usize,
    next: Block,
    next_shared: usize,
    either: Test,
}

fn find_pair(function: &Function, block: Block, is_only_entered_here: impl Fn(Block) -> bool) -> Option<Pair> {
    let edges @ [_, _] = &function[block].edges[..] else { return None };
    [0, 1].into_iter().find_map(|shared| {
        let next = edges[1 - shared].target;
        let data = &function[next];
        if !is_only_entered_here(next) || !data.parameters.is_empty() || data.label.is_some() || data.edges.len() != 2 {
            return None;
        }
        // All that the second block may do is make the operand of its own branch.
        let tested = function[function.terminator(next)].arguments().first();
        let only_tests = match data.insns[..] {
            [_] => true,
            [insn, _] => {
                matches!(function[insn].op, Op::Pure(Code::Plus | Code::And))
                    && tested == Some(&function[insn].result())
            }
            _ => false,
        };
        let next_shared = data.edges.iter().position(|edge| only_tests && cfg::are_alike(edge, &edges[shared]))?;
        let either = either(test_for(function, block, shared)?, test_for(function, next, next_shared)?)?;
        Some(Pair { shared, next, next_shared, either })
    })
}

fn test_for(function: &Function, block: Block, edge: usize) -> Option<Test> {
    let branch = &function[function.terminator(block)];
    let Op::Branch(code) = branch.op else { return None };
    let (left, constant) = (branch.argument(0), function.integer(branch.argument(1))?);
    let (code, mode) = (
        if edge == 0 { code } else { code.reversed(false) },
        Some(function.mode(left)).filter(|&mode| is_tracked(mode))?,
    );
    let inner = function
        .definition(left)
        .and_then(|data| Some((data.op, *data.arguments().first()?, function.integer(*data.arguments().get(1)?)?)));
    Some(match (inner, code) {
        (Some((Op::Pure(Code::And), value, mask)), Code::Ne) if constant == 0 => Test::SomeBits(value, mask, true),
        (Some((Op::Pure(Code::And), value, mask)), Code::Ne) if constant == mask => Test::SomeBits(value, mask, false),
        (Some((Op::Pure(Code::And), value, mask)), Code::Eq) if constant == 0 && mask.count_ones() == 1 => {
            Test::SomeBits(value, mask, false)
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
            Some(Test::Within(value, first.union(second)?))
        }
        (Test::SomeBits(value, first, are_set), Test::SomeBits(other, second, also_set))
            if (value, are_set) == (other, also_set) =>
        {
            (is_small(first | second) || !is_small(first)).then_some(Test::SomeBits(value, first | second, are_set))
        }
        _ => None,
    }
}

fn join(function: &mut Function, block: Block, Pair { shared, next, next_shared, either }: Pair) {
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
        Test::SomeBits(value, mask, are_set) => {
            (Code::Ne, builder.binary_constant(Code::And, value, mask), if are_set { 0 } else { mask })
        }
    };
    let mode = builder.mode(left);
    let right = builder.constant(mode, constant);
    let rest = emptied.edges.swap_remove(1 - next_shared);
    let probability = builder[block].edges[1 - shared].probability * rest.probability;
    let taken = Edge { probability: 1.0 - probability, ..builder[block].edges[shared].clone() };
    builder[block].is_hinted |= emptied.is_hinted;
    builder.branch(code, left, right, taken, Edge { probability, ..rest });
}
