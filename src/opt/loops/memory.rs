//! What a loop does to memory, and which of its insns are sure to run.

use rcc_rtl::{Block, Effects, Function, Insn};

use super::nest::Shape;
use crate::analysis::{Aliases, Reference, is_barrier};

/// Each query goes through them all, so a loop with more is taken to touch everything.
const MOST_ACCESSES: usize = 128;

/// The reads, or the writes, of a loop.
pub struct Accesses {
    listed: Vec<(Insn, Reference)>,
    /// Something in the loop touches whatever a call can.
    has_barrier: bool,
}

impl Accesses {
    /// `kind` is [`Effects::READS`] or [`Effects::WRITES`].
    pub fn new(function: &Function, aliases: &Aliases, shape: &Shape, kind: Effects) -> Accesses {
        let mut accesses = Accesses { listed: Vec::new(), has_barrier: false };
        for insn in shape.insns(function).filter(|&insn| function.effects(insn).intersects(kind)) {
            accesses.has_barrier |= is_barrier(function, insn);
            let reference =
                if kind == Effects::READS { aliases.read(function, insn) } else { aliases.written(function, insn) };
            accesses.listed.extend(reference.map(|reference| (insn, reference)));
        }
        accesses
    }

    /// The insns other than `own` that may touch the bytes, as whatever type.
    pub fn overlapping<'s>(&'s self, reference: &'s Reference, own: &'s [Insn]) -> impl Iterator<Item = Insn> + 's {
        let others =
            self.listed.iter().filter(|(insn, other)| other.untyped().may_alias(reference) && !own.contains(insn));
        others.map(|&(insn, _)| insn)
    }

    /// Whether any but `own` may touch the bytes, whose address must be the same in every turn.
    pub fn may_touch(&self, reference: &Reference, own: &[Insn]) -> bool {
        self.has_barrier && !reference.is_hidden_from_calls()
            || self.listed.len() > MOST_ACCESSES
            || self.listed.iter().any(|(insn, other)| other.may_alias(reference) && !own.contains(insn))
    }
}

/// Follows a walk of a loop's blocks and insns in order, and tells whether the first turn is sure to get this far.
#[derive(Default)]
pub struct Certainty {
    may_have_stopped: bool,
}

impl Certainty {
    pub fn reaches(&self, shape: &Shape, block: Block) -> bool {
        !self.may_have_stopped && shape.always_passes(block)
    }

    pub fn pass(&mut self, function: &Function, shape: &Shape, insn: Insn) {
        let data = &function[insn];
        self.may_have_stopped |= if data.op.always_terminates() {
            // An inner cycle may never end.
            function
                .successors(data.block)
                .any(|target| !shape.contains(target) || shape.repeats_inside(data.block, target))
        } else {
            function.effects(insn).intersects(Effects::VOLATILE)
        };
    }
}
