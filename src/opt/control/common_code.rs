//! Does once, ahead of a branch, what both of its arms begin by doing.
//!
//! It assumes that an insn which both arms run before anything that they could be seen to do may as well run first.

use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Context, Effects, Function, Insn, Op};
use smallvec::SmallVec;

/// How many insns at the start of an arm are looked at.
const REACH: usize = 12;

pub fn run(function: &mut Function, context: &mut Context) {
    // Elsewhere it costs registers, and the arms lose what could have filled a delay.
    let pays = context.options.for_size || context.machine.has_lanes();
    if !pays || function.layout.len() < 3 {
        return;
    }
    let flow = ControlFlow::of(function);
    let mut is_changed = false;
    for &head in flow.order.iter().rev() {
        let (Op::Branch(_), [first, second]) = (function[function.terminator(head)].op, &function[head].edges[..])
        else {
            continue;
        };
        let arms = [first.target, second.target];
        if arms.iter().any(|&arm| flow.predecessors(arm).len() > 1 || !function[arm].parameters.is_empty()) {
            continue;
        }
        let [own, mut others] = arms.map(|arm| opening(function, arm));
        for insn in own {
            function.resolve_arguments(insn);
            if function[insn].arguments().iter().any(|&argument| function.defining_block(argument) == Some(arms[0])) {
                continue;
            }
            let Some(index) = others.iter().position(|&other| are_alike(function, insn, other)) else { continue };
            if !context.spend_fuel() {
                break;
            }
            let twin = others.remove(index);
            function[insn].no_signed_wrap &= function[twin].no_signed_wrap;
            function.replace(function[twin].result(), function[insn].result());
            function.remove(twin);
            function[arms[0]].insns.retain(|&other| other != insn);
            let terminator = function.terminator(head);
            let (location, scope) = (function[terminator].location, function[terminator].scope);
            let data = &mut function[insn];
            (data.block, data.location, data.scope) = (head, location, scope);
            let end = function[head].insns.len() - 1;
            function[head].insns.insert(end, insn);
            is_changed = true;
        }
    }
    if is_changed {
        function.tidy();
    }
}

/// The operations and loads that come before anything else in a block.
fn opening(function: &Function, block: Block) -> SmallVec<[Insn; REACH]> {
    let insns = function[block].insns.iter().copied().take(REACH);
    let quiet = insns.take_while(|&insn| !function.effects(insn).intersects(Effects::WRITES | Effects::VOLATILE));
    quiet.filter(|&insn| matches!(function[insn].op, Op::Pure(_) | Op::Load)).collect()
}

fn are_alike(function: &Function, first: Insn, second: Insn) -> bool {
    let (first, second) = (&function[first], &function[second]);
    (first.op, first.access, function.mode(first.result()))
        == (second.op, second.access, function.mode(second.result()))
        && first.arguments().iter().copied().eq(second.arguments().iter().map(|&it| function.resolve(it)))
}
