//! Selects the patterns that legalization would otherwise destroy.
//!
//! A pattern may have wider arithmetic inside than any register holds, or take a double word in a pair of registers. Its
//! shape exists only until double words are split, so it is matched here. Everything else is left for the selector proper.
//!
//! It assumes that a pattern's instructions do what its RTL says, as `rcc-md verify` checks.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Abilities, Action, ArgumentKind, InsnCode, Machine, Pattern, Rtx};
use rcc_rtl::{Builder, Effects, Function, Insn, InsnData, Op, Operands};
use smallvec::SmallVec;

use super::graph::{Graph, Node};
use crate::Context;

pub fn run(function: &mut Function, context: &mut Context) {
    let (machine, abilities) = (context.machine, context.machine.abilities());
    // Arithmetic on pairs is worth having only at times, and is left to the passes that can tell.
    let moves_pair = |code: InsnCode| {
        let flags = machine[code].flags;
        flags.has_groups && (flags.loads || flags.stores)
    };
    let is_wide = |pattern: &Pattern| {
        machine.holds(pattern.guard)
            && matches!(pattern.action, Action::Insns(_))
            && has_illegal_mode(machine, abilities, &machine[pattern.rtl])
            && (machine[pattern.operands].iter().all(|operand| abilities.is_legal(operand.mode))
                || pattern.insns().ids().all(moves_pair))
    };
    if !context.facts.has_wide_patterns.get_or_init(|| machine.patterns.iter().any(is_wide)) {
        return;
    }
    let is_visible = SecondaryMap::with_default(true);
    let insns: Vec<Insn> = function.layout.iter().flat_map(|&block| &function[block].insns).copied().collect();
    let mut replacements = rustc_hash::FxHashMap::default();
    // Users come first, so that the largest tree wins.
    for insn in insns.into_iter().rev() {
        if !is_candidate(&function[insn]) {
            continue;
        }
        let graph = Graph { function, root: &function[insn], is_visible: &is_visible, was_entered: false.into() };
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
            replacements.insert(insn, replace(function, context, insn, code, &nodes));
        }
    }
    function.insert_before(replacements);
    function.tidy();
}

fn is_candidate(data: &InsnData) -> bool {
    match data.op {
        Op::Load | Op::Store => data.access.is_plain() && data.access.alignment() >= data.access.mode.bytes().into(),
        op => matches!(op, Op::Pure(_)),
    }
}

fn has_illegal_mode(machine: &Machine, abilities: &Abilities, rtx: &Rtx) -> bool {
    !abilities.is_legal(rtx.mode)
        || machine[rtx.children].iter().any(|child| has_illegal_mode(machine, abilities, child))
}

/// Removes the insn, and returns those that take its place.
fn replace(function: &mut Function, context: &Context, insn: Insn, code: InsnCode, nodes: &[Node]) -> Vec<Insn> {
    let (machine, old) = (context.machine, function[insn].clone());
    let effects = Effects::of(machine[code].flags) | function.effects(insn);
    Builder::aside(function, insn, |builder| {
        let zero = builder.function.constant(machine.target.word_mode(), 0);
        let slots = machine.arguments(code).iter().filter(|slot| slot.word.index == 0);
        let arguments: Operands = slots
            .map(|slot| match (slot.kind, nodes[usize::from(slot.operand)]) {
                (ArgumentKind::Base, _) => old.argument(0),
                (_, Node::Value(value)) => value,
                _ => zero,
            })
            .collect();
        let declared = &machine[machine[machine[code].pattern].operands];
        let (new, results) =
            builder.whole_insn(machine, (code, effects), &arguments, |slot| declared[usize::from(slot.operand)].mode);
        builder[new].access = old.access;
        let slots = machine.results(code).iter().filter(|slot| slot.word.index == 0);
        if let Some((_, &result)) = slots.zip(&results).find(|(slot, _)| !slot.is_scratch) {
            builder.replace(old.result(), result);
        }
        builder.remove(insn);
    })
}
