//! Marks the lives of slots, so that those whose lives are apart can share their bytes.
//!
//! A life starts where control enters the object's scope and ends where it leaves. With labels, neither is known until
//! the whole function has been seen. So a scope with labels starts its lives at its top, a `goto` ends every life
//! around it, and afterwards the wrong marks go: the ends of a scope that the `goto` stays in, and all the marks of a
//! scope that some jump enters from outside.
//!
//! Places in the source are compared by a clock, which ticks at each jump, label and end of a scope.

use rcc_rtl::{Block, Insn, Op, Slot};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::Lowering;

type Time = u32;

#[derive(Default)]
pub struct Lifetimes {
    clock: Time,
    /// When the scope of each slot opens and closes, if that has labels.
    scopes: FxHashMap<Slot, (Time, Time)>,
    /// In order.
    labels: Vec<(Time, Block)>,
    /// The earliest and the latest jump to each label's block.
    jumps: FxHashMap<Block, (Time, Time)>,
    /// The ends that precede a `goto`, each with the block that it goes to.
    doubtful_ends: Vec<(Insn, Slot, Block)>,
    /// Those that live until the end of the statement being lowered.
    pub temporaries: Vec<Slot>,
}

impl Lifetimes {
    /// Stands for the place of a computed goto, which may be anywhere.
    pub const ANYWHERE: Time = 0;

    pub fn now(&mut self) -> Time {
        self.clock += 1;
        self.clock
    }

    pub fn note_label(&mut self, block: Block) {
        let now = self.now();
        self.labels.push((now, block));
    }

    pub fn note_jump(&mut self, from: Time, to: Block) {
        let (earliest, latest) = self.jumps.entry(to).or_insert((from, from));
        (*earliest, *latest) = (from.min(*earliest), from.max(*latest));
    }

    pub fn note_scope(&mut self, slots: &[Slot], start: Time) {
        let end = self.now();
        self.scopes.extend(slots.iter().map(|&slot| (slot, (start, end))));
    }

    fn labels_within(&self, (start, end): (Time, Time)) -> &[(Time, Block)] {
        let [first, last] = [start, end].map(|time| self.labels.partition_point(|label| label.0 < time));
        &self.labels[first..last]
    }

    fn is_entered_from_outside(&self, scope: (Time, Time)) -> bool {
        let mut jumps = self.labels_within(scope).iter().filter_map(|(_, block)| self.jumps.get(block));
        jumps.any(|&(earliest, latest)| earliest < scope.0 || latest > scope.1)
    }
}

impl Lowering<'_, '_> {
    /// Whether lives are marked at all. A second return from `setjmp` could come back into one that had ended.
    pub fn marks_lives(&self) -> bool {
        self.input.options.reuses_stack && !self.rtl.calls_returns_twice
    }

    pub fn start_life(&mut self, slot: Slot) {
        self.rtl.insn(Op::LifetimeStart(slot), &[], &[]);
    }

    pub fn end_life_unless_within(&mut self, slot: Slot, target: Block) {
        let end = self.rtl.insn(Op::LifetimeEnd(slot), &[], &[]);
        self.lifetimes.doubtful_ends.push((end, slot, target));
    }

    /// Ends the lives of all but the first `count` temporaries.
    pub fn end_temporaries(&mut self, count: usize) {
        for slot in self.lifetimes.temporaries.drain(count..) {
            self.rtl.insn(Op::LifetimeEnd(slot), &[], &[]);
        }
    }

    /// Removes the marks that the function's jumps have made wrong.
    pub fn settle_lifetimes(&mut self) {
        let lifetimes = std::mem::take(&mut self.lifetimes);
        if lifetimes.scopes.is_empty() {
            return;
        }
        let label_times: FxHashMap<Block, Time> = lifetimes.labels.iter().map(|&(time, block)| (block, time)).collect();
        for &(end, slot, target) in &lifetimes.doubtful_ends {
            if let Some((&(first, last), time)) = lifetimes.scopes.get(&slot).zip(label_times.get(&target))
                && (first..last).contains(time)
            {
                self.rtl.remove(end);
            }
        }
        let scopes: FxHashSet<(Time, Time)> = lifetimes.scopes.values().copied().collect();
        let entered: FxHashSet<_> =
            scopes.into_iter().filter(|&scope| lifetimes.is_entered_from_outside(scope)).collect();
        for insn in self.rtl.insns.keys() {
            if let Op::LifetimeStart(slot) | Op::LifetimeEnd(slot) = self.rtl[insn].op
                && lifetimes.scopes.get(&slot).is_some_and(|scope| entered.contains(scope))
            {
                self.rtl.remove(insn);
            }
        }
        self.rtl.tidy();
    }
}
