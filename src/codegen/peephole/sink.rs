//! Moves copies and constants down past a branch, to the one side that uses them.
//!
//! Above all this takes the copies of arguments into callee-saved registers off the early exits, which then need no frame.

use rcc_machine::RegisterSet;
use rcc_rtl::{Block, Function, Op};

use super::Cleaner;
use crate::liveness::{self, Liveness};

impl Cleaner<'_> {
    pub(super) fn sink(&self, function: &mut Function, liveness: &mut Liveness) {
        for &block in &self.flow.order {
            if function[block].edges.len() == 2 && matches!(function[function.terminator(block)].op, Op::Machine(..)) {
                self.sink_from(function, block, liveness);
            }
        }
    }

    fn sink_from(&self, function: &mut Function, block: Block, liveness: &mut Liveness) {
        let (mut read_later, mut changed_later) = (RegisterSet::EMPTY, RegisterSet::EMPTY);
        for index in (0..function[block].insns.len()).rev() {
            let insn = function[block].insns[index];
            let (read, written) = (liveness::reads(function, insn), liveness::writes(function, insn));
            let is_free = (written & (read_later | changed_later)).is_empty()
                && (read & changed_later).is_empty()
                && (read - self.allocatable - RegisterSet::only(rcc_machine::Register::ZERO)).is_empty()
                && self.is_movable(function, insn);
            if is_free
                && !self.fills_stall(function, block, index)
                && let Some(user) = self.only_user(function, block, written, liveness)
                && self.context.spend_fuel()
            {
                function[block].insns.remove(index);
                function[user].insns.insert(0, insn);
                function[insn].block = user;
                liveness.live_in[user] = liveness::live_before(function, insn, liveness.live_in[user]);
            } else {
                read_later |= read;
                changed_later |= liveness::changes(function, insn, self.context);
            }
        }
    }

    /// Whether the insn at `index` stands between a slow one and the use of its result, where it takes no time.
    fn fills_stall(&self, function: &Function, block: Block, index: usize) -> bool {
        let Some(&[before, insn, after]) = function[block].insns.get(index.wrapping_sub(1)..index + 2) else {
            return false;
        };
        matches!(function[insn].op, Op::Machine(..))
            && matches!(function[before].op, Op::Machine(code, _) if self.context.machine.timing(code).latency > 1)
            && !(liveness::writes(function, before) & liveness::reads(function, after)).is_empty()
    }

    /// The successor in which `registers` are live, if there is just one and it has no other way in.
    fn only_user(
        &self,
        function: &Function,
        block: Block,
        registers: RegisterSet,
        liveness: &Liveness,
    ) -> Option<Block> {
        let mut users =
            function.successors(block).filter(|&successor| !(liveness.live_in[successor] & registers).is_empty());
        let user = users.next().filter(|&user| users.next().is_none() && self.flow.predecessors(user).len() == 1)?;
        // An empty block is bypassed later. On the likely side, filling it would cost a jump.
        let is_likely = function[block].edges.iter().any(|edge| edge.target == user && edge.probability > 0.5);
        let is_empty = function[user].insns.len() == 1 && function[function.terminator(user)].op == Op::Jump;
        (!is_likely || !is_empty).then_some(user)
    }
}
