//! Calls that may return a second time, although nothing says so.
//!
//! Interpreters and kernels write their own `setjmp` in assembly, and seldom declare it `returns_twice`. Such a call
//! looks like this: it goes to code that the compiler cannot see, it takes a buffer and at most one more argument, and
//! its block ends by testing its result against zero. The second return brings back the callee-saved registers, but
//! not the frame. So a value that is needed after it must find its spill slot as it left it, even though the value
//! is dead on the first way through.

use rcc_rtl::analysis::{ControlFlow, Dominators};
use rcc_rtl::{Block, Context, Function, Insn, Op, Purity, Value, ValueKind};

use super::program::Program;
use super::ranges::{PHASES, Point, READ, Range, Ranges};

/// How many copies and extensions may stand between the result and its test.
const MOST_STEPS: usize = 3;

/// What a web has to do with second returns.
#[derive(Clone, Copy, Default)]
pub struct Exposure {
    /// It is live through such a call, and so gets a slot of its own.
    pub is_kept: bool,
    /// It is given a value after the first return.
    is_set_later: bool,
    /// One of its variables is of the first kind, and another of the second.
    is_torn: bool,
}

impl Exposure {
    pub fn joined(self, other: Exposure) -> Exposure {
        let tears = self.is_kept && other.is_set_later || other.is_kept && self.is_set_later;
        Exposure {
            is_kept: self.is_kept || other.is_kept,
            is_set_later: self.is_set_later || other.is_set_later,
            is_torn: self.is_torn || other.is_torn || tears,
        }
    }

    /// Whether a store to its slot could overwrite a value that a second return needs.
    pub fn is_torn(self) -> bool {
        self.is_torn
    }
}

pub struct Landings {
    /// Where each such call starts, in order.
    calls: Vec<Point>,
    /// By the number of a block: it is reached only after such a call has returned zero.
    follows_zero: Vec<bool>,
}

impl Landings {
    pub fn new(function: &Function, context: &Context, program: &Program) -> Landings {
        let (mut calls, mut heads) = (Vec::new(), Vec::new());
        for stretch in program.stretches() {
            if let Some((position, on_zero)) = tested_call(function, context, stretch.block) {
                calls.push(stretch.start + (position as u32 + 1) * PHASES);
                heads.push(on_zero);
            }
        }
        let mut follows_zero = vec![false; program.stretches().len()];
        if !heads.is_empty() {
            let dominators = Dominators::of(&ControlFlow::of(function));
            heads.iter().for_each(|&head| follows_zero[program.numbers[head] as usize] = true);
            for &block in &dominators.order {
                if dominators.parent(block).is_some_and(|parent| follows_zero[program.numbers[parent] as usize]) {
                    follows_zero[program.numbers[block] as usize] = true;
                }
            }
        }
        Landings { calls, follows_zero }
    }

    pub fn exposure(&self, program: &Program, ranges: &Ranges, definition: Point) -> Exposure {
        if self.calls.is_empty() {
            return Exposure::default();
        }
        let spans_call = |&Range { start, end }: &Range| {
            let next = self.calls.partition_point(|&call| call + READ < start);
            self.calls.get(next).is_some_and(|&call| call + PHASES <= end)
        };
        let is_set_later = self.follows_zero[program.number_at(definition) as usize];
        Exposure { is_kept: ranges.0.iter().any(spans_call), is_set_later, is_torn: false }
    }
}

/// If the block ends by testing the result of such a call: the call's position, and where a result of zero leads.
fn tested_call(function: &Function, context: &Context, block: Block) -> Option<(usize, Block)> {
    let test = &function[function.terminator(block)];
    let (Op::Machine(code, _), [first, second]) = (test.op, &function[block].edges[..]) else { return None };
    let is_zero =
        |value: &Value| !function.is_variable(*value) && function.integer(*value).is_none_or(|integer| integer == 0);
    let (&tested, rest) = test.arguments().split_first()?;
    if !rest.iter().all(is_zero) {
        return None;
    }
    let source = |value: Value| match function.kind(value) {
        ValueKind::Result(insn) => Some(insn),
        _ => None,
    };
    let sources = std::iter::successors(source(tested), |&insn| source(*function[insn].arguments().first()?));
    let call = sources.take(MOST_STEPS).find(|&insn| matches!(function[insn].op, Op::Call(_)))?;
    if !may_return_twice(function, context, call) {
        return None;
    }
    let machine = context.machine;
    let choice = machine[machine[machine[machine[code].pattern].rtl].children].get(1)?;
    let holds_for_zero = matches!(
        machine[choice.children].first()?.code,
        rcc_machine::Code::Eq | rcc_machine::Code::Le | rcc_machine::Code::Ge
    );
    let position = function[block].insns.iter().rposition(|&insn| insn == call)?;
    Some((position, if holds_for_zero { first.target } else { second.target }))
}

fn may_return_twice(function: &Function, context: &Context, call: Insn) -> bool {
    let data = &function[call];
    let is_unseen = match function.kind(data.argument(0)) {
        ValueKind::Symbol(callee, _) => {
            let callee = &context.module[callee];
            !callee.is_definitive(context.target) || callee.attributes.naked || callee.alias_of.is_some()
        }
        _ => true,
    };
    is_unseen
        && matches!(data.op, Op::Call(id)
            if function[id].purity == Purity::Impure && (1..=2).contains(&function[id].signature.parameters.len()))
}
