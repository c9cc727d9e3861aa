//! Moves copies, constants and spills down past a branch, to the one side that uses them.
//!
//! Above all this takes the saving of arguments off the early exits, which then need no frame.

use cranelift_entity::SecondaryMap;
use rcc_machine::RegisterSet;
use rcc_rtl::{Block, Function, Insn, Op, SlotKind, ValueKind};

use super::Cleaner;
use crate::liveness::{self, Liveness};

fn mentions_spill(function: &Function, insn: Insn) -> bool {
    let is_spill = |kind| matches!(kind, ValueKind::Frame(slot, _) if function[slot].kind == SlotKind::Spill);
    function[insn].arguments().iter().any(|&argument| is_spill(function.kind(argument)))
}

impl Cleaner<'_> {
    pub(super) fn sink(&self, function: &mut Function, liveness: &mut Liveness) {
        let needs_frame = self.blocks_before_frame_use(function);
        for &block in &self.flow.order {
            if let [first, second] = &function[block].edges[..]
                && matches!(function[function.terminator(block)].op, Op::Machine(..))
            {
                let mut framed = [first.target, second.target].into_iter().filter(|&side| needs_frame[side]);
                let is_early = block == function.entry() || needs_frame[block] && self.is_early(function, block);
                let slow_side = if let (true, Some(side), None) = (is_early, framed.next(), framed.next()) {
                    Some(side)
                } else {
                    None
                };
                self.sink_from(function, block, slow_side, liveness);
            }
        }
    }

    /// Whether a short, straight way without calls leads from the entry to the end of the block.
    fn is_early(&self, function: &Function, block: Block) -> bool {
        const LONGEST_WAY: usize = 6;
        let before = |&block: &Block| if let [only] = self.flow.predecessors(block) { Some(only.block) } else { None };
        let calls = |block: Block| function[block].insns.iter().any(|&insn| matches!(function[insn].op, Op::Call(_)));
        let way = std::iter::successors(Some(block), before).take(LONGEST_WAY);
        way.take_while(|&block| !calls(block)).any(|block| block == function.entry())
    }

    /// The blocks that call or touch a spill slot, or may lead to one that does.
    fn blocks_before_frame_use(&self, function: &Function) -> SecondaryMap<Block, bool> {
        let needs = |&insn: &Insn| matches!(function[insn].op, Op::Call(_)) || mentions_spill(function, insn);
        let mut found = rcc_rtl::side_table(function.blocks.len());
        let mut pending = self.flow.order.clone();
        pending.retain(|&block| function[block].insns.iter().any(needs));
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut found[block], true) {
                pending.extend(self.flow.predecessors(block).iter().map(|from| from.block));
            }
        }
        found
    }

    /// `slow_side` is the successor that needs a frame, where the other is an early exit that does not.
    fn sink_from(&self, function: &mut Function, block: Block, slow_side: Option<Block>, liveness: &mut Liveness) {
        let (mut read_later, mut changed_later) = (RegisterSet::EMPTY, RegisterSet::EMPTY);
        let mut place_for_spills = slow_side.filter(|&side| self.flow.predecessors(side).len() == 1);
        for index in (0..function[block].insns.len()).rev() {
            let insn = function[block].insns[index];
            let (read, written) = (liveness::reads(function, insn), liveness::writes(function, insn));
            let is_free = (written & (read_later | changed_later)).is_empty()
                && (read & changed_later).is_empty()
                && (read - self.allocatable - RegisterSet::only(rcc_machine::Register::ZERO)).is_empty();
            let is_spill = mentions_spill(function, insn);
            let user = match function[insn].op {
                _ if !is_free => None,
                Op::Store if is_spill => place_for_spills,
                _ if !self.is_movable(function, insn) || self.fills_stall(function, block, index) => None,
                _ => self.only_user(function, block, written, slow_side, liveness),
            };
            if let Some(user) = user
                && self.context.spend_fuel()
            {
                function[block].insns.remove(index);
                function[user].insns.insert(0, insn);
                function[insn].block = user;
                liveness.live_in[user] = liveness::live_before(function, insn, liveness.live_in[user]);
            } else {
                read_later |= read;
                changed_later |= liveness::changes(function, insn, self.context);
                if is_spill || matches!(function[insn].op, Op::Call(_)) {
                    place_for_spills = None;
                }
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
        slow_side: Option<Block>,
        liveness: &Liveness,
    ) -> Option<Block> {
        let mut users =
            function.successors(block).filter(|&successor| !(liveness.live_in[successor] & registers).is_empty());
        let user = users.next().filter(|&user| users.next().is_none() && self.flow.predecessors(user).len() == 1)?;
        // An empty block is bypassed later. On the likely side, filling it would cost a jump, which only a frame outweighs.
        let is_likely = function[block].edges.iter().any(|edge| edge.target == user && edge.probability > 0.5);
        let is_empty = function[user].insns.len() == 1 && function[function.terminator(user)].op == Op::Jump;
        (!is_likely || !is_empty || slow_side == Some(user)).then_some(user)
    }
}
