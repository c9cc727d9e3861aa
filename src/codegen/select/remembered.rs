//! Without optimization a pattern covers one insn, so insns of one shape get one choice, which is worked out once.
//!
//! Most then become a machine insn with the same result and arguments, and perhaps a zero. For those, that insn is kept.

use std::cell::RefCell;

use rcc_rtl::{Insn, InsnData, Op, Operands, ValueKind};
use rustc_hash::FxHashMap;

use super::Selector;
use super::shape::{MOST_OPERANDS, Outline, Shape};

#[derive(Clone, Copy)]
enum Outcome {
    Choice(Outline),
    Insn(Rewriting),
}

#[derive(Clone, Copy)]
struct Rewriting {
    op: Op,
    count: u8,
    /// For each new operand, which of the old ones it is. Any other is a zero.
    sources: [Option<u8>; MOST_OPERANDS],
}

#[derive(Default)]
pub struct Remembered(RefCell<FxHashMap<Shape, Outcome>>);

impl Selector<'_, '_, '_> {
    /// Returns false if no pattern matches.
    pub(super) fn select_by_pattern(&mut self, insn: Insn) -> bool {
        match self.recall(insn) {
            None => return self.select_afresh(insn),
            Some(Outcome::Insn(rewriting)) => self.repeat(insn, rewriting),
            Some(Outcome::Choice(outline)) => {
                let nodes = outline.nodes_for(self.builder[insn].arguments());
                self.use_method(insn, outline.method, &nodes[..outline.count.into()]);
            }
        }
        true
    }

    #[inline]
    fn recall(&self, insn: Insn) -> Option<Outcome> {
        self.remembered?.0.borrow().get(&Shape::of(&self.builder, &self.builder[insn], |_| 0)?).copied()
    }

    #[inline]
    fn repeat(&mut self, insn: Insn, Rewriting { op, count, sources }: Rewriting) {
        let zero = self.builder.constant(self.context.target.word_mode(), 0);
        let data = &mut self.builder[insn];
        let operands = sources.map(|source| source.map_or(zero, |index| data.operands[usize::from(index)]));
        (data.op, data.operands, data.no_signed_wrap) = (op, Operands::from_buf_and_len(operands, count.into()), false);
        self.finish(insn);
    }

    #[inline(never)]
    fn select_afresh(&mut self, insn: Insn) -> bool {
        let Some(choice) = self.choose(insn) else { return false };
        let Some(remembered) = self.remembered else {
            self.apply(insn, &choice);
            return true;
        };
        let (original, insn_count) = (self.builder[insn].clone(), self.builder.insns.len());
        let shape = Shape::of(&self.builder, &original, |_| 0);
        self.apply(insn, &choice);
        let rewriting = if self.builder.insns.len() == insn_count { self.rewriting(&original, insn) } else { None };
        let outline = || Outline::new(choice.pattern, choice.method, &choice.operands, original.arguments());
        let outcome = rewriting.map(Outcome::Insn).or_else(|| outline().map(Outcome::Choice));
        remembered.0.borrow_mut().extend(shape.zip(outcome));
        true
    }

    /// How `original` became what `insn` now is, if every insn of its shape would do the same.
    fn rewriting(&self, original: &InsnData, insn: Insn) -> Option<Rewriting> {
        let (function, data) = (&*self.builder, &self.builder[insn]);
        // The shape tells neither how an address was made, nor how a symbol is reached.
        let has_computed_address = matches!(original.op, Op::Load | Op::Store)
            && !matches!(function.kind(original.argument(0)), ValueKind::Frame(..));
        let has_symbol = original.arguments().iter().any(|&it| matches!(function.kind(it), ValueKind::Symbol(..)));
        if has_computed_address
            || has_symbol
            || !matches!(data.op, Op::Machine(..))
            || data.results() != original.results()
        {
            return None;
        }
        let mut sources = [None; MOST_OPERANDS];
        for (index, &operand) in data.operands.iter().enumerate() {
            let source = original.operands.iter().position(|&old| old == operand);
            let is_zero = function.integer(operand) == Some(0) && function.mode(operand) == function.word_mode();
            if source.is_none() && !is_zero {
                return None;
            }
            *sources.get_mut(index)? = source.map(|source| source as u8);
        }
        Some(Rewriting { op: data.op, count: data.operands.len() as u8, sources })
    }
}
