//! Turns the branches of a turn into masks, and the values that meet after them into choices.
//!
//! The exits and the inner loops' back edges are left out, so what remains has no cycle and ends at the latch.

use rcc_machine::Code;
use rcc_rtl::analysis::Predecessor;
use rcc_rtl::{Block, Insn, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Body;
use crate::graph::{MASK, Node};
use crate::program::{Outcome, refusal};

/// A set of the turn's blocks.
type Blocks = u64;
const MOST_CASES: usize = 8;

#[derive(Default)]
pub struct Paths {
    /// Those that can run, each after all that lead to it.
    pub blocks: Vec<Block>,
    /// The edges that stay within the turn.
    onward: FxHashMap<Block, SmallVec<[usize; 2]>>,
    /// What must follow each block, and what may. Both have the block itself.
    must_follow: FxHashMap<Block, Blocks>,
    may_follow: FxHashMap<Block, Blocks>,
    masks: FxHashMap<Block, Node>,
    /// Which of a block's lanes take an edge. It means nothing in the lanes that do not reach the block.
    conditions: FxHashMap<(Block, usize), Node>,
}

impl Paths {
    /// `None` if every turn runs the block.
    pub fn mask(&self, block: Block) -> Option<Node> {
        self.masks.get(&block).copied()
    }

    fn bit(&self, block: Block) -> Blocks {
        self.blocks.iter().position(|&other| other == block).map_or(0, |index| 1 << index)
    }

    pub fn may_lead(&self, from: Block, to: Block) -> bool {
        self.may_follow[&from] & self.bit(to) != 0
    }
}

impl Body<'_> {
    pub(super) fn find_paths(&mut self) -> Outcome<()> {
        let (function, shape) = (self.around.function, self.shape);
        if shape.blocks.len() > Blocks::BITS as usize {
            return Err(refusal("it has too many branches", None));
        }
        let assumed = self.assume_inner_loops_run()?;
        let mut reached = vec![shape.header];
        for &block in shape.blocks {
            if !reached.contains(&block) {
                continue;
            }
            let mut onward = SmallVec::new();
            for (index, target) in function.successors(block).enumerate() {
                let edge = Predecessor { block, edge: index as u32 };
                let is_back = edge == shape.latch || self.inners.iter().any(|inner| inner.shape.latch == edge);
                if !is_back && shape.repeats_inside(block, target) {
                    return Err(refusal("it has a loop within it", None));
                } else if !is_back
                    && shape.contains(target)
                    && !assumed.iter().any(|it| it.block == block && *it != edge)
                {
                    onward.push(index);
                    reached.push(target);
                }
            }
            self.paths.blocks.push(block);
            self.paths.onward.insert(block, onward);
        }
        let paths = &mut self.paths;
        for (index, &block) in paths.blocks.iter().enumerate().rev() {
            let targets = || paths.onward[&block].iter().map(|&edge| function[block].edges[edge].target);
            if targets().next().is_none() && block != shape.latch.block {
                return Err(refusal("its branches are too tangled", None));
            }
            let must = targets().map(|target| paths.must_follow[&target]).reduce(|all, one| all & one).unwrap_or(0);
            let may = targets().fold(0, |all, target| all | paths.may_follow[&target]);
            paths.must_follow.insert(block, must | 1 << index);
            paths.may_follow.insert(block, may | 1 << index);
        }
        Ok(())
    }

    /// Where an inner loop is skipped on a test that no turn changes, the vector code is only for the case that it runs.
    fn assume_inner_loops_run(&mut self) -> Outcome<Vec<Predecessor>> {
        let (function, nest) = (self.around.function, self.shape.nest);
        let mut assumed = Vec::new();
        for preheader in self.inners.iter().map(|inner| inner.shape.preheader).collect::<Vec<_>>() {
            let above = std::iter::successors(Some(preheader), |&block| nest.dominators.parent(block));
            for block in above.take_while(|&block| block != self.shape.header) {
                let &[from] = nest.flow.predecessors(block) else { continue };
                let test = &function[function.terminator(from.block)];
                let is_fixed =
                    |&it: &rcc_rtl::Value| !self.shape.defines(function, it) && function.mode(it).is_integer();
                if let (Op::Branch(code), true) = (test.op, test.arguments().iter().all(is_fixed)) {
                    let (left, right) = (self.node(test.argument(0))?, self.node(test.argument(1))?);
                    self.program.require(if from.edge == 0 { code } else { code.reversed(false) }, left, right);
                    assumed.push(from);
                }
            }
        }
        Ok(assumed)
    }

    fn arrivals(&self, block: Block) -> SmallVec<[Predecessor; 4]> {
        let is_onward = |from: &Predecessor| {
            self.paths.onward.get(&from.block).is_some_and(|it| it.contains(&(from.edge as usize)))
        };
        self.shape.nest.flow.predecessors(block).iter().copied().filter(is_onward).collect()
    }

    pub(super) fn find_mask(&mut self, block: Block) {
        let (paths, dominators) = (&self.paths, &self.shape.nest.dominators);
        if paths.must_follow[&self.shape.header] & paths.bit(block) != 0 {
            return;
        }
        let mask = match dominators.parent(block).filter(|parent| paths.must_follow[parent] & paths.bit(block) != 0) {
            Some(parent) => paths.mask(parent),
            None => {
                let masks: Option<Vec<Node>> =
                    self.arrivals(block).into_iter().map(|from| self.edge_mask(from)).collect();
                let graph = &mut self.program.graph;
                masks.and_then(|masks| masks.into_iter().reduce(|all, one| graph.plain(Code::Ior, MASK, &[all, one])))
            }
        };
        self.paths.masks.extend(mask.map(|mask| (block, mask)));
    }

    fn edge_mask(&mut self, from: Predecessor) -> Option<Node> {
        let mask = self.paths.mask(from.block);
        match self.paths.conditions.get(&(from.block, from.edge as usize)) {
            Some(&condition) if self.paths.onward[&from.block].len() > 1 => {
                Some(self.program.graph.both(mask, condition))
            }
            _ => mask,
        }
    }

    /// Reads a terminator.
    pub(super) fn leave(&mut self, insn: Insn) -> Outcome<()> {
        let (function, block) = (self.around.function, self.block);
        let is_early = |exit: &&Predecessor| {
            exit.block == block
                && self.count.as_ref().is_none_or(|count| count.0 != **exit)
                && !self.other_counted.contains(exit)
        };
        let exits: Vec<Predecessor> = self.shape.exits.iter().filter(is_early).copied().collect();
        if self.paths.onward[&block].len() < 2 && exits.is_empty() {
            return Ok(());
        } else if !exits.is_empty() && self.is_nest() {
            return Err(refusal("it has a loop within it, and may also be left early", None));
        }
        match function[insn].op {
            Op::Branch(code) => {
                let holds = self.comparison(insn, code)?;
                let fails = self.program.graph.not(holds);
                self.paths.conditions.extend([((block, 0), holds), ((block, 1), fails)]);
            }
            Op::Switch(switch) if (1..=MOST_CASES).contains(&function[switch].cases.len()) => {
                self.switch(insn, switch)?
            }
            _ => return Err(refusal("it has a switch with too many cases", None)),
        }
        for exit in exits {
            let Some(&condition) = self.paths.conditions.get(&(block, exit.edge as usize)) else { continue };
            let graph = &mut self.program.graph;
            let mask = graph.both(self.paths.mask(block), condition);
            self.leaving = Some(self.leaving.map_or(mask, |earlier| graph.plain(Code::Ior, MASK, &[earlier, mask])));
        }
        Ok(())
    }

    fn switch(&mut self, insn: Insn, switch: rcc_rtl::SwitchId) -> Outcome<()> {
        let (function, block) = (self.around.function, self.block);
        let value = self.node(function[insn].argument(0))?;
        let (graph, mut any) = (&mut self.program.graph, None);
        let mut taken: Vec<Option<Node>> = vec![None; function[block].edges.len()];
        for case in function[switch].cases.iter().filter(|case| case.edge != 0) {
            let (code, tested, bound) = if case.low == case.high {
                (Code::Eq, value, case.low)
            } else {
                (Code::Leu, graph.with_constant(Code::Minus, value, case.low), case.high.wrapping_sub(case.low))
            };
            let bound = graph.constant(graph[value].mode, bound);
            let mask = graph.compare(code, tested, bound);
            for all in [&mut taken[case.edge as usize], &mut any] {
                *all = Some(all.map_or(mask, |earlier| graph.plain(Code::Ior, MASK, &[earlier, mask])));
            }
        }
        taken[0] = any.map(|any| graph.not(any));
        for (edge, mask) in taken.into_iter().enumerate() {
            self.paths
                .conditions
                .insert((block, edge), mask.ok_or_else(|| refusal("its switch has a dead case", None))?);
        }
        Ok(())
    }

    /// Defines the parameters of a block where paths meet.
    pub(super) fn join(&mut self, block: Block) -> Outcome<()> {
        let function = self.around.function;
        let Some(top) = self.shape.nest.dominators.parent(block) else { return Ok(()) };
        self.block = block;
        for (column, &parameter) in function[block].parameters.iter().enumerate() {
            // Each block's entry is what arrives in the lanes that go through it.
            let mut arriving: FxHashMap<Block, Node> = FxHashMap::default();
            let between = self.paths.blocks.iter().rev().filter(|&&it| it != block && self.paths.may_lead(top, it));
            for from in between.copied().collect::<Vec<_>>() {
                let mut chosen = None;
                for index in self.paths.onward[&from].clone() {
                    let edge = &function[from].edges[index];
                    let value = match arriving.get(&edge.target) {
                        _ if edge.target == block => self.node(edge.arguments[column])?,
                        Some(&value) => value,
                        None => continue,
                    };
                    let conditions = &self.paths.conditions;
                    chosen =
                        Some(chosen.map_or(value, |other| {
                            self.program.graph.select(conditions[&(from, index)], value, other)
                        }));
                }
                arriving.extend(chosen.map(|chosen| (from, chosen)));
            }
            let node = arriving.get(&top).ok_or_else(|| refusal("its branches are too tangled", None))?;
            self.nodes.insert(parameter, *node);
        }
        Ok(())
    }
}
