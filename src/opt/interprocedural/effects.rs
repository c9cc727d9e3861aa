//! Infers that a function is pure or never returns, and tells its calls.
//!
//! It assumes that the body in sight is the one that will run. A function that may loop for ever is not taken to
//! return.

use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Builder, Context, Effects, Function, Insn, Op, Purity, SlotKind};

use super::{direct_calls, is_transparent};
use crate::analysis::{Aliases, Object, Reference, is_barrier};
use crate::cfg;

/// Gives each direct call what is known of its callee.
pub fn apply(function: &mut Function, context: &Context) {
    let calls: Vec<_> = direct_calls(function).filter(|&(_, callee)| is_transparent(context, callee)).collect();
    let mut is_cut = false;
    // Backwards, since cutting a block short drops the calls that follow.
    for (insn, callee) in calls.into_iter().rev() {
        let (Op::Call(call), block) = (function[insn].op, function[insn].block) else { continue };
        let attributes = &context.module[callee].attributes;
        if attributes.noreturn && !function[call].signature.catches() {
            let position = function[block].insns.iter().rposition(|&other| other == insn).unwrap_or_default();
            if function[function[block].insns[position + 1]].op != Op::Unreachable && context.spend_fuel() {
                function[block].insns.truncate(position + 1);
                let mut builder = Builder::new(function, block);
                builder.locate_at(insn);
                builder.terminate(Op::Unreachable, &[], Vec::new());
                is_cut = true;
            }
        } else if attributes.purity > function[call].purity && is_fixed(context, callee) && context.spend_fuel() {
            function[call].purity = attributes.purity;
        }
    }
    if is_cut {
        cfg::remove_unreachable(function);
    }
}

/// A variadic function may be passed aggregates in memory, whatever it promises.
fn is_fixed(context: &Context, callee: rcc_rtl::Symbol) -> bool {
    context.module[callee].function.as_ref().is_some_and(|function| function.variadic_from.is_none())
}

pub fn infer(function: &mut Function, context: &mut Context) {
    if !is_transparent(context, function.symbol) || !context.spend_fuel() {
        return;
    }
    let leaves = |&block: &rcc_rtl::Block| match function[function.terminator(block)].op {
        Op::Return | Op::TailCall(_) => true,
        Op::IndirectJump => function[block].edges.is_empty(),
        _ => false,
    };
    let returns = function.layout.iter().any(leaves);
    let purity = if returns { purity(function, context) } else { Purity::Impure };
    let attributes = &mut context.module[function.symbol].attributes;
    attributes.noreturn |= !returns;
    attributes.purity = attributes.purity.max(purity);
}

fn purity(function: &Function, context: &Context) -> Purity {
    let insns = || function.layout.iter().flat_map(|&block| &function[block].insns).copied();
    let is_impure = |insn: Insn| match function[insn].op {
        Op::Jump | Op::Branch(_) | Op::Switch(_) | Op::Return => false,
        Op::FrameAddress | Op::ReturnAddress => true,
        Op::Call(call) => function[call].purity == Purity::Impure,
        _ => {
            let effects = function.effects(insn);
            effects.intersects(Effects::VOLATILE) || effects.intersects(Effects::WRITES) && is_barrier(function, insn)
        }
    };
    if function.variadic_from.is_some() || insns().any(is_impure) {
        return Purity::Impure;
    }
    let flow = ControlFlow::of(function);
    let has_cycle = flow
        .order
        .iter()
        .any(|&block| function.successors(block).any(|next| flow.position(next) <= flow.position(block)));
    // Under `-ffinite-loops`, a loop that computes a result is taken to end. One that only waits never is.
    let cycles_end =
        context.options.finite_loops && !function.signature.results.is_empty() && always_reaches_exit(function, &flow);
    let calls_endless =
        |insn: Insn| matches!(function[insn].op, Op::Call(call) if function[call].purity == Purity::Endless);
    let aliases = Aliases::new(function, context, &flow);
    let is_foreign = |reference: Reference| {
        !matches!(reference.object(), Some(Object::Slot(slot))
        if function[slot].kind == SlotKind::Local)
    };
    if insns().any(|insn| aliases.written(function, insn).is_some_and(is_foreign)) {
        return Purity::Impure;
    }
    let reads = |insn: Insn| {
        function.effects(insn).intersects(Effects::READS) && aliases.read(function, insn).is_none_or(is_foreign)
    };
    if has_cycle && !cycles_end || insns().any(calls_endless) {
        Purity::Endless
    } else if has_cycle || insns().any(reads) {
        Purity::Pure
    } else {
        Purity::Const
    }
}

fn always_reaches_exit(function: &Function, flow: &ControlFlow) -> bool {
    let mut pending: Vec<_> = flow.order.iter().copied().filter(|&block| function[block].edges.is_empty()).collect();
    let mut reaches = vec![false; flow.order.len()];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut reaches[flow.position(block) as usize], true) {
            pending.extend(flow.predecessors(block).iter().map(|from| from.block));
        }
    }
    !reaches.contains(&false)
}
