//! Selects the patterns that legalization would otherwise destroy.
//!
//! An instruction that takes and gives single words may well be described with wider arithmetic inside, as a fixed-point
//! multiply on RV32 is. Its shape exists only until double words are split, so it is matched here. Everything else is
//! left for the selector proper.
//!
//! It assumes that a pattern's instructions do what its RTL says, as `rcc-md verify` checks.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Abilities, Action, ArgumentKind, InsnCode, Machine, Rtx};
use rcc_rtl::{Function, Insn, Op, Operands, ValueKind};
use smallvec::SmallVec;

use super::graph::{Graph, Node};
use crate::Context;
use crate::emit;

pub fn run(function: &mut Function, context: &mut Context) {
    let (machine, abilities) = (context.machine, context.machine.abilities());
    let is_wide = |pattern: &rcc_machine::Pattern| {
        machine.holds(pattern.guard)
            && matches!(pattern.action, Action::Insns(_))
            && machine[pattern.operands].iter().all(|operand| abilities.is_legal(operand.mode))
            && has_illegal_mode(machine, abilities, &machine[pattern.rtl])
    };
    if !context.facts.has_wide_patterns.get_or_init(|| machine.patterns.iter().any(is_wide)) {
        return;
    }
    let is_visible = SecondaryMap::with_default(true);
    let insns: Vec<Insn> = function.layout.iter().flat_map(|&block| &function[block].insns).copied().collect();
    // Users come first, so that the largest tree wins.
    for insn in insns.into_iter().rev() {
        if !matches!(function[insn].op, Op::Pure(_) | Op::Store) {
            continue;
        }
        let graph = Graph { function, root: &function[insn], is_visible: &is_visible };
        let mut best: Option<(InsnCode, SmallVec<[Node; 4]>)> = None;
        machine.recognize(&graph, Node::Set, |pattern, nodes| {
            if is_wide(&machine[pattern])
                && let Some(code) = machine.choose_alternative(pattern, &graph, nodes)
                && best.as_ref().is_none_or(|best| machine[code].cost < machine[best.0].cost)
            {
                best = Some((code, SmallVec::from_slice(nodes)));
            }
        });
        if let Some((code, nodes)) = best {
            crate::remarks::used_insn(context, function[insn].location, code);
            rewrite(function, context, insn, code, &nodes);
        }
    }
}

fn has_illegal_mode(machine: &Machine, abilities: &Abilities, rtx: &Rtx) -> bool {
    !abilities.is_legal(rtx.mode)
        || machine[rtx.children].iter().any(|child| has_illegal_mode(machine, abilities, child))
}

fn rewrite(function: &mut Function, context: &Context, insn: Insn, code: InsnCode, nodes: &[Node]) {
    let mut operands = Operands::new();
    for result in context.machine.results(code) {
        operands.push(if result.is_scratch {
            function.new_value(ValueKind::Result(insn), result.mode)
        } else {
            function[insn].result()
        });
    }
    let result_count = operands.len() as u8;
    for slot in context.machine.arguments(code) {
        operands.push(match (slot.kind, nodes[slot.operand as usize]) {
            (ArgumentKind::Base, _) => function[insn].argument(0),
            (_, Node::Value(value)) => value,
            _ => function.constant(function.word_mode(), 0),
        });
    }
    let op = emit::machine_op_with(context.machine, code, function.effects(insn));
    let data = &mut function[insn];
    (data.op, data.operands, data.result_count, data.no_signed_wrap) = (op, operands, result_count, false);
}
