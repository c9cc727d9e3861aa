//! Fills the stalls that are left in a block with work from the blocks that its branch leads to. That costs the other path
//! nothing, since the core would have waited.
//!
//! It assumes SSA form, and that an insn on integers that has no effects cannot trap.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Effects, Function, Insn, Op, Value, ValueKind};
use smallvec::SmallVec;

use super::{Scheduler, members};

/// Work is not taken from a path that is rarer than this.
const LEAST_PROBABILITY: f32 = 0.3;
/// How many insns are looked at on each side of the branch.
const REACH: usize = 8;
/// That of a pattern with one plain instruction.
const SIMPLE_COST: u16 = 4;

impl Scheduler<'_> {
    pub(super) fn speculate(
        &mut self,
        function: &mut Function,
        block: Block,
        flow: &ControlFlow,
        counts: &SecondaryMap<Value, u32>,
    ) {
        let mut edges: SmallVec<[_; 2]> = match &function[block].edges[..] {
            both @ [_, _] => both.iter().map(|edge| (edge.probability, edge.target)).collect(),
            _ => return,
        };
        edges.retain(|&mut (probability, target)| {
            probability >= LEAST_PROBABILITY && flow.predecessors(target).len() == 1
        });
        edges.arrange_by(|first, second| second.0.total_cmp(&first.0));
        if edges.is_empty() {
            return;
        }
        let Some((mut position, mut slots, late)) = self.last_stall(function, block) else { return };
        for (_, source) in edges {
            let mut index = 0;
            while slots > 0 && index < REACH.min(function[source].insns.len() - 1) {
                let insn = function[source].insns[index];
                let is_ready = |&argument: &Value| match function.kind(argument) {
                    ValueKind::Result(maker) => function[maker].block != source && !late.contains(&maker),
                    ValueKind::Parameter(owner) => owner != source,
                    ValueKind::Register(_) => false,
                    _ => true,
                };
                if function[insn].arguments().iter().all(is_ready) && self.may_fill(function, insn, counts) {
                    function[source].insns.remove(index);
                    function[block].insns.insert(position, insn);
                    function[insn].block = block;
                    (position, slots) = (position + 1, slots - 1);
                } else {
                    index += 1;
                }
            }
        }
    }

    /// The position of the last insn that waits, for how many slots it does, and the insns that are not done by then.
    fn last_stall(&mut self, function: &Function, block: Block) -> Option<(usize, u32, SmallVec<[Insn; 8]>)> {
        let insns = &function[block].insns;
        let body = &insns[..insns.len() - 1];
        let mut near = (body.len().saturating_sub(REACH)..body.len()).rev();
        let start = near.find(|&index| self.is_barrier(function, body[index]));
        let start = start.map_or(body.len().saturating_sub(REACH), |barrier| barrier + 1);
        let insns = &insns[start..];
        if !matches!(function[function.terminator(block)].op, Op::Machine(..)) || insns.len() < 2 {
            return None;
        }
        self.link_operands(function, insns);
        let (mut ready, mut now, mut stall) = ([0; REACH + 1], 0, None);
        for (index, node) in self.nodes.iter().enumerate() {
            let issue = members(node.inputs).map(|input| ready[input]).fold(now, u32::max);
            if issue > now {
                stall = Some((index, now, issue));
            }
            (ready[index], now) = (issue + u32::from(node.latency), issue + 1);
        }
        let (index, from, until) = stall?;
        let late = insns.iter().zip(ready).filter(|&(_, ready)| ready > from).map(|(&insn, _)| insn).collect();
        Some((start + index, until - from, late))
    }

    fn may_fill(&self, function: &Function, insn: Insn, counts: &SecondaryMap<Value, u32>) -> bool {
        let data = &function[insn];
        let (Op::Machine(code, Effects::NONE), &[result]) = (data.op, data.results()) else { return false };
        let is_quick = self.machine[code].cost <= SIMPLE_COST
            && self.machine[self.machine.timing(code).uses].iter().all(|used| used.cycles <= 1);
        let mut variables = data.arguments().iter().filter(|&&argument| function.is_variable(argument));
        // A constant is the allocator's to place. To step a variable whose old value is still wanted would take a copy.
        is_quick
            && !self.is_barrier(function, insn)
            && data.operands.iter().all(|&operand| function.mode(operand).is_integer())
            && function.is_variable(result)
            && variables.clone().next().is_some()
            && (self.heirs[result].is_none() || variables.all(|&argument| counts[argument] == 1))
    }
}
