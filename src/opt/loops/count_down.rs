//! Gives each loop that the hardware might count a counter of its own, which goes down to zero and which nothing else
//! reads. The back end drops that counter if the loop is still one block of plain instructions in the end.
//!
//! It assumes that no loop walks through every address there is.

use rcc_machine::Code;
use rcc_rtl::{Context, Effects, Function, Op};

use super::evolution::Evolutions;
use super::nest::{Nest, at_end, edge, edge_mut};
use crate::analysis::Facts;

/// Setting a loop up takes as long as the branches of this many turns.
const FEWEST_TURNS: u64 = 3;

pub fn run(function: &mut Function, context: &mut Context) {
    let (machine, word) = (context.machine, function.word_mode());
    // A handler would have to save the loop that it has interrupted.
    if machine.loop_usage().is_none() || context.module[function.symbol].attributes.interrupt.is_some() {
        return;
    }
    let step = machine.named_insn(&format!("count_turn{}", word.name().to_lowercase()));
    let (Some(nest), Some(step)) = (Nest::prepare(function), step) else { return };
    let facts = Facts::new(function, context);
    for shape in nest.innermost_shapes(function).iter().filter(|shape| shape.blocks.len() == 1) {
        let mut evolutions = Evolutions::new(function, shape, &facts);
        let Some(count) = evolutions.counts.pop().filter(|count| count.is_exact && count.most >= FEWEST_TURNS) else {
            continue;
        };
        let mut walks = |insn: rcc_rtl::Insn| {
            let is_access = matches!(function[insn].op, Op::Load | Op::Store);
            is_access
                && evolutions
                    .of(function[insn].argument(0))
                    .and_then(|it| it.step.as_constant())
                    .is_some_and(|it| it != 0)
        };
        let fits = count.most < word.unsigned(-1) || shape.insns(function).any(&mut walks);
        let is_plain = shape.insns(function).all(|insn| !matches!(function[insn].op, Op::Call(_) | Op::Asm(_)));
        let is_long = edge(function, shape.latch).probability > 0.5;
        if !fits || !is_plain || !is_long || !context.spend_fuel() {
            continue;
        }
        let (turns, terms) = (evolutions.terms.successor(&count.last_turn), evolutions.terms);
        let first = at_end(function, shape.preheader, |builder| terms.emit(builder, &turns));
        let left = function.add_parameter(shape.header, word);
        let next =
            at_end(function, shape.header, |builder| builder.value(Op::Machine(step, Effects::NONE), word, &[left]));
        edge_mut(function, shape.entry()).arguments.push(first);
        edge_mut(function, shape.latch).arguments.push(next);
        let (test, zero) = (function.terminator(shape.header), function.constant(word, 0));
        function[test].rewrite(Op::Branch(if shape.latch.edge == 0 { Code::Ne } else { Code::Eq }), &[next, zero]);
    }
    crate::gvn::run_after_legalizing(function, context);
}
