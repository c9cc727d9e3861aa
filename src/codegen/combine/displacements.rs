//! Lets a pointer die at its increment.
//!
//! In `x = *p++` the sum is computed first and the load still needs the old `p`, so the two cannot share a register and
//! the loop pays for a copy. Addressing the load from the new pointer, with the step taken off its displacement, ends
//! the overlap.

use cranelift_entity::SecondaryMap;
use rcc_machine::ArgumentKind;
use rcc_rtl::analysis::{ControlFlow, Dominators};
use rcc_rtl::{Function, Insn, Op, Value};

use crate::Context;
use crate::riscv::is_small;

pub fn rebase_on_increments(function: &mut Function, context: &Context, flow: &ControlFlow) {
    let add_immediate = context.hooks().add_immediate;
    let is_addition =
        |function: &Function, insn: Insn| matches!(function[insn].op, Op::Machine(code, _) if code == add_immediate);
    let mut is_passed_on: SecondaryMap<Value, bool> = SecondaryMap::new();
    let mut has_increments = false;
    for edge in flow.order.iter().flat_map(|&block| &function[block].edges) {
        for &argument in &edge.arguments {
            is_passed_on[argument] = true;
            has_increments |=
                matches!(function.kind(argument), rcc_rtl::ValueKind::Result(insn) if is_addition(function, insn));
        }
    }
    if !has_increments {
        return;
    }

    let dominators = Dominators::of(flow);
    let mut latest_increment: SecondaryMap<Value, Option<Insn>> = SecondaryMap::new();
    for &block in &dominators.order {
        for index in 0..function[block].insns.len() {
            let insn = function[block].insns[index];
            let Op::Machine(code, _) = function[insn].op else { continue };
            if code == add_immediate
                && is_passed_on[function[insn].result()]
                && function.is_variable(function[insn].argument(0))
            {
                latest_increment[function[insn].argument(0)] = Some(insn);
            }
            let is_displacement =
                |slot: &rcc_machine::InsnArgument| slot.kind == ArgumentKind::Displacement { is_allowed: true };
            let Some(slot) = context.machine.arguments(code).iter().position(is_displacement) else { continue };
            if let Some(increment) = latest_increment[function[insn].argument(slot - 1)]
                && dominators.dominates(function[increment].block, block)
                && let Some(step) = function.integer(function[increment].argument(1))
                && let Some(displacement) = function.integer(function[insn].argument(slot))
                && is_small(displacement - step)
                && context.spend_fuel()
            {
                let address =
                    [function[increment].result(), function.constant(function.word_mode(), displacement - step)];
                function[insn].arguments_mut()[slot - 1..=slot].copy_from_slice(&address);
            }
        }
    }
}
