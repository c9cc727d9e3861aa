//! Finds the [`Facts`] that hold of values wherever they are used, by conditional propagation.
//!
//! A sweep walks the dominator tree. Only edges that may be taken carry facts to parameters, and a loop's parameters start
//! from the edge that enters it, so constants are found as by sparse conditional constant propagation. Sweeps repeat,
//! widening what keeps changing, until the backward edges bring nothing new.
//!
//! The way out of a loop counts as taken from the first sweep. Waiting for each counter to reach its bound would take
//! more sweeps for every loop in a row or a nest.

use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_rtl::analysis::{ControlFlow, Dominators, Loops, Predecessor};
use rcc_rtl::{Block, Context, Function, Insn, Op, Value};

use super::{Arrivals, Facts, Known, is_tracked};

/// After this many sweeps, nothing is known of the parameters of loops.
const MOST_SWEEPS: u32 = 10;

impl<'a> Facts<'a> {
    /// Finds what holds of each value wherever it is used.
    pub fn analyze(
        function: &Function,
        context: &'a Context<'a>,
        flow: &ControlFlow,
        dominators: &Dominators,
    ) -> Facts<'a> {
        Facts::analyze_for(function, context, flow, dominators, |_| true)
    }

    /// Finds that only of the parameters, and of the operands of the insns that are wanted.
    pub fn analyze_for(
        function: &Function,
        context: &'a Context<'a>,
        flow: &ControlFlow,
        dominators: &Dominators,
        is_wanted: fn(Op) -> bool,
    ) -> Facts<'a> {
        let mut solver = Solver {
            slice: Slice::new(function, dominators, is_wanted),
            facts: Facts::new(function, context),
            function,
            flow,
            dominators,
            loops: Loops::of(flow),
            is_reached: rcc_rtl::side_table(function.blocks.len()),
            arriving: Arrivals::new(function),
        };
        solver.solve();
        solver.facts
    }
}

/// The insns that a sweep must look at: the wanted ones, and those that they, the branches and the edges depend on.
struct Slice {
    /// Last first.
    insns: Vec<Insn>,
    /// Where each block's insns are, for the blocks of the dominator tree's preorder, last first.
    ranges: Vec<Range<usize>>,
}

impl Slice {
    fn new(function: &Function, dominators: &Dominators, is_wanted: fn(Op) -> bool) -> Slice {
        let mut is_needed = vec![false; function.value_count()];
        let mut slice = Slice { insns: Vec::new(), ranges: Vec::with_capacity(dominators.order.len()) };
        for &block in dominators.order.iter().rev() {
            let passed = function[block].edges.iter().flat_map(|edge| &edge.arguments);
            for value in passed.chain(function[function.terminator(block)].arguments()) {
                is_needed[value.index()] = true;
            }
            let start = slice.insns.len();
            for &insn in function[block].insns.iter().rev() {
                let data = &function[insn];
                let is_wanted = is_wanted(data.op);
                if is_wanted || data.results().iter().any(|result| is_needed[result.index()]) {
                    slice.insns.push(insn);
                    if is_wanted || matches!(data.op, Op::Pure(_)) {
                        data.arguments().iter().for_each(|argument| is_needed[argument.index()] = true);
                    }
                }
            }
            slice.ranges.push(start..slice.insns.len());
        }
        slice
    }
}

struct Solver<'a, 'f> {
    slice: Slice,
    facts: Facts<'a>,
    function: &'f Function,
    flow: &'f ControlFlow,
    dominators: &'f Dominators,
    loops: Rc<Loops>,
    is_reached: SecondaryMap<Block, bool>,
    /// Those of this sweep.
    arriving: Arrivals,
}

impl Solver<'_, '_> {
    fn solve(&mut self) {
        let (function, flow) = (self.function, self.flow);
        let mut positions = rcc_rtl::side_table(function.blocks.len());
        for (position, &block) in self.dominators.order.iter().enumerate() {
            positions[block] = position;
        }
        let is_header =
            |&block: &Block| flow.predecessors(block).iter().any(|from| positions[from.block] >= positions[block]);
        let headers: Vec<Block> = flow.order.iter().copied().filter(is_header).collect();
        let carried: Vec<Value> = headers.iter().flat_map(|&header| function[header].parameters.clone()).collect();
        self.is_reached[function.entry()] = true;
        let mut changes = vec![0; carried.len()];
        for _ in 0..MOST_SWEEPS {
            let mut is_changed = self.sweep();
            for (&parameter, changes) in carried.iter().zip(&mut changes) {
                is_changed |= self.absorb(parameter, changes);
            }
            if !is_changed {
                // What arrives is no wider than what was assumed, and just as true.
                for parameter in carried {
                    self.facts.values[parameter.index()] = self.arriving.of(parameter);
                }
                return;
            }
            self.arriving.clear();
        }
        for header in headers {
            self.is_reached[header] = true;
        }
        for parameter in carried {
            self.facts.set(parameter, Known::any(function.mode(parameter)));
        }
        self.sweep();
    }

    /// Grows what is assumed of a loop's parameter to cover what arrived. Returns whether it had to.
    fn absorb(&mut self, parameter: Value, changes: &mut u32) -> bool {
        let Some((assumed, arrived)) = self.facts.values[parameter.index()].zip(self.arriving.of(parameter)) else {
            return false;
        };
        let grown = assumed.join(arrived);
        if grown == assumed {
            return false;
        }
        *changes += 1;
        let mode = self.function.mode(parameter);
        self.facts.set(parameter, assumed.widened(mode, grown, *changes > 1));
        true
    }

    /// Returns whether it reached a block that it had already passed over.
    fn sweep(&mut self) -> bool {
        let function = self.function;
        let mut skipped = Vec::new();
        for (position, &block) in self.dominators.order.iter().enumerate() {
            if !self.is_reached[block] {
                skipped.push(block);
                continue;
            }
            self.facts.enter(function, self.flow, self.dominators, block);
            for &parameter in &function[block].parameters {
                if let Some(arrived) = self.arriving.of(parameter) {
                    let assumed = &mut self.facts.values[parameter.index()];
                    *assumed = Some(assumed.map_or(arrived, |assumed| assumed.join(arrived)));
                }
            }
            let range = self.slice.ranges[self.slice.ranges.len() - 1 - position].clone();
            self.slice.insns[range].iter().rev().for_each(|&insn| self.facts.learn(function, insn));
            let certain = self.facts.certain_edge(function, block);
            let around = self.loops.loop_of(block);
            for (index, edge) in function[block].edges.iter().enumerate() {
                let leaves_loop = || around.is_some_and(|around| !self.loops.contains(around, edge.target));
                if certain.is_none_or(|certain| certain == index) || leaves_loop() {
                    self.follow(block, index);
                }
            }
        }
        self.facts.leave();
        skipped.into_iter().any(|block| self.is_reached[block])
    }

    fn follow(&mut self, block: Block, index: usize) {
        let function = self.function;
        let edge = &function[block].edges[index];
        self.is_reached[edge.target] = true;
        if edge.arguments.is_empty() {
            return;
        }
        self.facts.along(function, Predecessor { block, edge: index as u32 }, |facts| {
            for (&parameter, &argument) in function[edge.target].parameters.iter().zip(&edge.arguments) {
                if is_tracked(function.mode(parameter)) {
                    self.arriving.add(parameter, facts.of(function, argument));
                }
            }
        });
    }
}
