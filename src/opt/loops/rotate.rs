//! Moves a loop's test from its top to its bottom, by copying the header ahead of the loop as a guard.
//!
//! A turn then ends in one branch in place of a branch and a jump, and the preheader runs only if the body does, so
//! loads may be hoisted into it.
//!
//! It assumes that the header may be copied. The copy runs just where the first turn's header did.

use rcc_machine::Code;
use rcc_rtl::{Builder, Context, Function, Op, Value, ValueKind};

use super::nest::{Nest, Shape, edge_mut};
use crate::analysis::size;
use crate::duplicate::{Duplicator, is_copyable, uses_in};
use crate::{cfg, gvn};

/// In instructions, with the branch.
const LARGEST_HEADER: u32 = 8;

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::prepare(function) else { return };
    let (mut duplicator, mut has_passed_mask) = (Duplicator::default(), false);
    for shape in nest.shapes(function) {
        if is_worth_rotating(function, context, &shape) && context.spend_fuel() {
            has_passed_mask |= step_in_the_body(function, &shape);
            duplicator.copy_blocks(function, [shape.header]);
            edge_mut(function, shape.entry()).target = duplicator.block(shape.header);
        }
    }
    if duplicator.finish(function) {
        cfg::clean(function);
    }
    if has_passed_mask {
        gvn::run_thorough(function, context);
    }
}

/// In `while (n--)` the body uses a variable and also what the header makes of it. Both would go round the rotated loop, one a turn
/// behind the other, and neither be seen to be a counter. So the body works the second out for itself.
///
/// A short `n` is masked for its test. Once the step comes after that test, the mask can be seen to change nothing, so this returns
/// whether it moved such a step.
fn step_in_the_body(function: &mut Function, shape: &Shape) -> bool {
    let Some(body) = function.successors(shape.header).find(|&block| shape.contains(block)) else { return false };
    if body == shape.header || shape.nest.flow.predecessors(body).len() > 1 {
        return false;
    }
    let rest = || shape.blocks.iter().copied().filter(|&block| block != shape.header);
    let mut has_passed_mask = false;
    for insn in function[shape.header].insns.clone() {
        let data = function[insn].clone();
        let adds_constant = data.op == Op::Pure(Code::Plus) && function.integer(data.argument(1)).is_some();
        if !adds_constant && data.op != Op::Pure(Code::SignExtend) {
            continue;
        }
        let (old, operand) = (data.result(), data.argument(0));
        let is_used = |value: Value| rest().any(|block| uses_in(function, block).any(|used| used == value));
        let is_masked = function.definition(operand).is_some_and(|mask| mask.op == Op::Pure(Code::And))
            && function[function.terminator(shape.header)].argument(0) == operand;
        let is_variable = function.kind(operand) == ValueKind::Parameter(shape.header);
        if !(is_masked || is_variable && is_used(operand)) || !is_used(old) {
            continue;
        }
        has_passed_mask |= is_masked;
        let mut builder = Builder::new(function, body);
        builder.locate_at(insn);
        let twin = builder.insn(data.op, &[builder.mode(old)], data.arguments());
        function[twin].no_signed_wrap = data.no_signed_wrap;
        function[body].insns.rotate_right(1);
        let new = function[twin].result();
        for block in rest() {
            let Function { blocks, insns, .. } = function;
            let replace = |value: &mut Value| *value = if *value == old { new } else { *value };
            blocks[block].insns.iter().for_each(|&user| insns[user].arguments_mut().iter_mut().for_each(replace));
            blocks[block].edges.iter_mut().flat_map(|edge| &mut edge.arguments).for_each(replace);
        }
    }
    has_passed_mask
}

fn is_worth_rotating(function: &Function, context: &Context, shape: &Shape) -> bool {
    let leaves = |block| shape.exits.iter().any(|exit| exit.block == block);
    let is_tested_first =
        matches!(function[function.terminator(shape.header)].op, Op::Branch(_)) && leaves(shape.header);
    if !is_tested_first || leaves(shape.latch.block) || !is_copyable(function, shape.header) {
        return false;
    }
    let size = size::of_block(function, context.machine, shape.header);
    if context.options.for_size { size == 1 && guard_is_small(function, shape) } else { size <= LARGEST_HEADER }
}

/// Whether the guard will be decided, or be a test against zero, which is no larger than the jump that goes.
fn guard_is_small(function: &Function, shape: &Shape) -> bool {
    let on_entry = |value: Value| {
        let column = function[shape.header].parameters.iter().position(|&parameter| parameter == value);
        column.map_or(value, |column| shape.arguments(function, column)[0])
    };
    let test = &function[function.terminator(shape.header)];
    let operands = [0, 1].map(|index| on_entry(test.argument(index)));
    operands.iter().all(|&operand| function.constancy(operand) > 0)
        || operands.iter().any(|&operand| function.integer(operand) == Some(0))
}
