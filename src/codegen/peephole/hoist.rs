//! Empties a block that holds only an edge's moves, by making them before the branch that leads to it.
//!
//! They then run on the other path too, which must not notice, and in return this path is spared a jump.

use rcc_machine::{Register, RegisterSet};
use rcc_rtl::{Block, Function, Insn, Op};

use super::Cleaner;
use crate::liveness::{self, Liveness};

/// In instructions: the jump itself, and its being taken.
const DETOUR_COST: f32 = 2.0;
const LONGEST_HOIST: usize = 6;

impl Cleaner<'_> {
    pub(super) fn hoist(&self, function: &mut Function, liveness: &mut Liveness) {
        for &block in &self.flow.order {
            if function[block].edges.len() == 2 && matches!(function[function.terminator(block)].op, Op::Machine(..)) {
                let likelier = usize::from(function[block].edges[1].probability > function[block].edges[0].probability);
                let _ = self.hoist_side(function, block, likelier, liveness)
                    || self.hoist_side(function, block, 1 - likelier, liveness);
            }
        }
    }

    fn hoist_side(&self, function: &mut Function, block: Block, side: usize, liveness: &mut Liveness) -> bool {
        let (edge, other) = (&function[block].edges[side], &function[block].edges[1 - side]);
        let (middle, branch) = (edge.target, function.terminator(block));
        let Some((&jump, moves)) = function[middle].insns.split_last() else { return false };
        if function[jump].op != Op::Jump
            || !(1..=LONGEST_HOIST).contains(&moves.len())
            || self.flow.predecessors(middle).len() > 1
        {
            return false;
        }
        let pays =
            self.context.options.for_size || moves.len() as f32 * other.probability <= DETOUR_COST * edge.probability;
        // A user's branch may write registers too.
        let changed = liveness::changes(function, branch, self.context);
        let untouchable = liveness.live_in[other.target] | liveness::reads(function, branch) | changed;
        let is_harmless = |&insn: &Insn| {
            let is_simple = match function[insn].op {
                Op::Machine(..) => liveness::reads(function, insn).is_empty(),
                _ => function[insn].op == Op::Copy,
            };
            is_simple
                && (liveness::reads(function, insn) & changed).is_empty()
                && self.is_movable(function, insn)
                && (liveness::writes(function, insn) & untouchable).is_empty()
        };
        if !pays || !moves.iter().all(is_harmless) || !self.context.spend_fuel() {
            return false;
        }
        let moves = std::mem::replace(&mut function[middle].insns, vec![jump]);
        function[block].insns.pop();
        for &insn in moves.iter().filter(|&&insn| insn != jump).chain([&branch]) {
            function[insn].block = block;
            function[block].insns.push(insn);
        }
        liveness.live_in[middle] = liveness.live_out(function, middle);
        self.drop_repeats(function, function[block].edges[1 - side].target, &moves[..moves.len() - 1], liveness);
        true
    }

    /// The other side often begins by making a constant that has just been made ahead of the branch.
    fn drop_repeats(&self, function: &mut Function, side: Block, hoisted: &[Insn], liveness: &mut Liveness) {
        while let ([_], [first, _, ..]) = (self.flow.predecessors(side), &function[side].insns[..]) {
            let (first, written) = (*first, liveness::writes(function, *first));
            let writer = hoisted.iter().rfind(|&&insn| !(liveness::writes(function, insn) & written).is_empty());
            let is_same = |&insn: &Insn| {
                (function[insn].op, &function[insn].operands) == (function[first].op, &function[first].operands)
            };
            if !writer.is_some_and(is_same)
                || !(liveness::reads(function, first) - RegisterSet::only(Register::ZERO)).is_empty()
            {
                return;
            }
            function[side].insns.remove(0);
            liveness.live_in[side] |= written;
        }
    }
}
