//! Finds the stretches of control flow that do nothing but compute one integer.
//!
//! A region starts at the terminator of its *head*, is entered nowhere else, and leaves only for its *end*, or only by
//! returning. So it can be replaced whole by a jump, once something else gives its value.

use cranelift_entity::SecondaryMap;
use rcc_machine::SIMPLE_COST;
use rcc_rtl::analysis::Dominators;
use rcc_rtl::{Block, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::flatten::{Reader, Span};
use crate::formula::{Formula, Kind};

const MOST_BLOCKS: usize = 24;
/// How many insns may be run in flattening one, with its loops unrolled.
const MOST_STEPS: u32 = 1500;

/// Something that a region gives.
#[derive(Clone, Copy)]
pub enum Output {
    /// The value of its formula.
    Computed,
    Constant(u128),
    Unchanged(Value),
}

pub struct Region {
    pub head: Block,
    pub blocks: Vec<Block>,
    pub end: Option<Block>,
    /// What is passed to the end or returned.
    pub passed: Vec<(Output, rcc_machine::Mode)>,
    /// The values that it defines and that are used after it.
    pub kept: Vec<(Value, Output)>,
    /// The name by which later code knows the computed value, if it has just one, and how often that code uses it.
    pub value: Option<(Value, u32)>,
    pub formula: Formula,
    /// The values that the formula's inputs stand for, each with the uses that go when the region does. An input that the
    /// formula does not read is `None`.
    pub inputs: Vec<Option<(Value, u32)>>,
    /// In the description's units.
    pub cost: u32,
}

struct Finder<'a> {
    reader: &'a Reader<'a>,
    dominators: &'a Dominators,
    uses: &'a SecondaryMap<Value, u32>,
    is_plain: SecondaryMap<Block, bool>,
}

/// Inner regions come before those around them.
pub fn find(reader: &Reader, dominators: &Dominators, uses: &SecondaryMap<Value, u32>) -> Vec<Region> {
    let mut finder = Finder { reader, dominators, uses, is_plain: rcc_rtl::side_table(reader.function.blocks.len()) };
    reader.flow.order.iter().for_each(|&block| finder.is_plain[block] = reader.is_plain(block));
    reader.flow.order.iter().rev().filter_map(|&head| finder.region(head)).collect()
}

impl Finder<'_> {
    /// The blocks from the head on, up to where all paths have met.
    fn extent(&self, head: Block) -> Option<(Vec<Block>, Option<Block>)> {
        let Reader { function, loops, flow, .. } = self.reader;
        let is_branch = matches!(function[function.terminator(head)].op, Op::Branch(_));
        let own_loop = |block: Block| loops.loop_of(block).filter(|&id| !loops.contains(id, head));
        let mut pending: SmallVec<[Block; 8]> = function.successors(head).collect();
        if !is_branch && (function[function.terminator(head)].op != Op::Jump || own_loop(pending[0]).is_none()) {
            return None;
        }
        // Most branches lead straight to a call or a store.
        if !pending.iter().any(|&block| self.is_plain[block]) && pending.first() != pending.last() {
            return None;
        }
        pending.dedup();

        let (mut blocks, mut returns) = (Vec::new(), false);
        while let Some(&first) = pending.first() {
            let is_midway = own_loop(first).is_some_and(|id| blocks.contains(&loops.loops[id].header));
            if pending.len() == 1 && !returns && !is_midway && (is_branch || !blocks.is_empty()) {
                break;
            }
            let may_enter =
                |&block: &Block| self.is_plain[block] && block != head && self.dominators.dominates(head, block);
            let next = pending.iter().copied().filter(may_enter).min_by_key(|&block| self.reader.progress(block))?;
            blocks.push(next);
            if blocks.len() > MOST_BLOCKS {
                return None;
            }
            returns |= function[next].edges.is_empty();
            pending.retain(|block| *block != next);
            for successor in function.successors(next) {
                if !blocks.contains(&successor) && !pending.contains(&successor) {
                    pending.push(successor);
                }
            }
        }
        let is_sealed = |&block: &Block| {
            flow.predecessors(block).iter().all(|from| from.block == head || blocks.contains(&from.block))
        };
        blocks.iter().all(is_sealed).then(|| (blocks.clone(), pending.first().copied()))
    }

    fn region(&self, head: Block) -> Option<Region> {
        let function = self.reader.function;
        let (blocks, end) = self.extent(head)?;
        let inner_insns = || blocks.iter().flat_map(|&block| &function[block].insns).map(|&insn| &function[insn]);
        let edges = blocks.iter().chain([&head]).flat_map(|&block| &function[block].edges);
        let arguments = inner_insns().chain([&function[function.terminator(head)]]).flat_map(|data| data.arguments());
        let mut inner_uses: FxHashMap<Value, u32> = FxHashMap::default();
        inner_uses.reserve(2 * inner_insns().count());
        arguments
            .chain(edges.flat_map(|edge| &edge.arguments))
            .for_each(|&value| *inner_uses.entry(value).or_default() += 1);
        let outer_uses = |value: Value| self.uses[value] - inner_uses.get(&value).copied().unwrap_or(0);

        let parameters = blocks.iter().flat_map(|&block| &function[block].parameters);
        let defined = parameters.chain(inner_insns().flat_map(|data| data.results())).copied();
        let kept: Vec<Value> = defined.filter(|&value| outer_uses(value) > 0).collect();
        let flattened =
            self.reader.flatten(&Span { start: head, is_whole: false, end, kept: &kept, budget: MOST_STEPS })?;

        let graph = &flattened.graph;
        let output = |&node: &u32| match graph[node].kind {
            Kind::Constant(bits) => Output::Constant(bits),
            Kind::Input(index) => Output::Unchanged(flattened.inputs[index as usize]),
            _ => Output::Computed,
        };
        let mut computed =
            flattened.outputs.iter().enumerate().filter(|(_, node)| matches!(output(node), Output::Computed));
        let ((position, &root), None) = (computed.next()?, computed.next()) else { return None };
        let formula = graph.extract(root);
        if !formula.nodes.iter().all(|node| node.mode.is_integer()) {
            return None;
        }

        let (passed, rest) = flattened.outputs.split_at(flattened.outputs.len() - kept.len());
        let is_own = |end: &Block| {
            *end != head
                && self
                    .reader
                    .flow
                    .predecessors(*end)
                    .iter()
                    .all(|from| from.block == head || blocks.contains(&from.block))
        };
        let value = match position.checked_sub(passed.len()) {
            Some(index) => Some(kept[index]),
            None => end.filter(is_own).map(|end| function[end].parameters[position]),
        };
        let input = |(index, &value): (u32, &Value)| {
            let is_passed_on = flattened.outputs.iter().any(|&node| graph[node].kind == Kind::Input(index));
            let is_read = formula.nodes.iter().any(|node| node.kind == Kind::Input(index));
            is_read.then(|| (value, if is_passed_on { 0 } else { inner_uses.get(&value).copied().unwrap_or(0) }))
        };
        Some(Region {
            head,
            end,
            passed: passed.iter().map(|node| (output(node), graph[*node].mode)).collect(),
            kept: kept.iter().copied().zip(rest.iter().map(output)).collect(),
            value: value.map(|value| (value, if kept.contains(&value) { outer_uses(value) } else { self.uses[value] })),
            inputs: (0..).zip(&flattened.inputs).map(input).collect(),
            // One more for the move that puts the value in its place.
            cost: SIMPLE_COST * (flattened.steps + 1),
            formula,
            blocks,
        })
    }
}
