//! Which edges the walk has found may be taken, and what they bring to each block's parameters.

use cranelift_entity::SecondaryMap;
use rcc_rtl::analysis::{ControlFlow, Dominators, Predecessor};
use rcc_rtl::{Block, Function, Value, side_table};

use crate::analysis::{Arrivals, Facts, is_tracked};
use crate::cfg;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Exit {
    #[default]
    NotWalked,
    Never,
    Only(u32),
    Any,
}

/// The graph stays as it is during the walk, and [`Paths::apply`] changes it afterwards.
pub struct Paths<'a> {
    flow: &'a ControlFlow,
    dominators: &'a Dominators,
    exits: SecondaryMap<Block, Exit>,
    /// The blocks that the walk has found a way to. The others that it enters are in or after a loop with several entrances.
    is_reached: SecondaryMap<Block, bool>,
    arriving: Arrivals,
}

impl<'a> Paths<'a> {
    pub fn new(function: &Function, flow: &'a ControlFlow, dominators: &'a Dominators) -> Paths<'a> {
        let (exits, is_reached) = (side_table(function.blocks.len()), side_table(function.blocks.len()));
        Paths { flow, dominators, exits, is_reached, arriving: Arrivals::new(function) }
    }

    /// Whether a value that is sought for `block` may come along `edge`.
    ///
    /// A loop may have lost all its entrances while each part still seems to be reached from another. Without the dead edges, a
    /// value there would be found to come only from itself.
    pub fn may_bring(&self, block: Block, edge: Predecessor) -> bool {
        self.is_live(edge) || !self.is_reached[block]
    }

    fn is_live(&self, edge: Predecessor) -> bool {
        match self.exits[edge.block] {
            Exit::Never => false,
            Exit::Only(only) => only == edge.edge,
            Exit::NotWalked | Exit::Any => true,
        }
    }

    /// Moves the walk to `block`. Returns false if no path leads there any more.
    pub fn enter(&mut self, function: &Function, facts: &mut Facts, block: Block) -> bool {
        let is_entrance = |&from: &Predecessor| self.is_live(from) && !self.dominators.dominates(block, from.block);
        let is_beyond_dead_end = self.dominators.parent(block).is_some_and(|parent| self.exits[parent] == Exit::Never);
        let predecessors = self.flow.predecessors(block);
        if is_beyond_dead_end || block != function.entry() && !predecessors.iter().any(is_entrance) {
            self.exits[block] = Exit::Never;
            return false;
        }
        self.is_reached[block] = block == function.entry()
            || predecessors.iter().any(|&from| self.is_reached[from.block] && self.is_live(from));
        facts.enter(function, self.flow, self.dominators, block);
        if predecessors.iter().all(|from| self.exits[from.block] != Exit::NotWalked) {
            for &parameter in &function[block].parameters {
                if let Some(known) = self.arriving.of(parameter) {
                    facts.set(parameter, known);
                }
            }
        }
        true
    }

    /// The one value that the edges that may be taken pass to parameter number `index`.
    pub fn only_argument(&self, function: &Function, block: Block, index: usize) -> Option<Value> {
        let parameter = function[block].parameters[index];
        let edges = self.flow.predecessors(block).iter().filter(|&&from| self.may_bring(block, from));
        let argument =
            |from: &Predecessor| function.resolve(function[from.block].edges[from.edge as usize].arguments[index]);
        let mut arguments = edges.map(argument).filter(|&argument| argument != parameter);
        arguments.next().filter(|&first| arguments.all(|other| other == first))
    }

    /// Leaves `block` by all its edges, or by only one.
    pub fn leave(&mut self, function: &Function, facts: &mut Facts, block: Block, only: Option<usize>) {
        self.exits[block] = only.map_or(Exit::Any, |index| Exit::Only(index as u32));
        for (index, edge) in function[block].edges.iter().enumerate() {
            let from = Predecessor { block, edge: index as u32 };
            if edge.arguments.is_empty() || !self.is_live(from) || self.exits[edge.target] != Exit::NotWalked {
                continue;
            }
            facts.along(function, from, |facts| {
                for (&parameter, &argument) in function[edge.target].parameters.iter().zip(&edge.arguments) {
                    if is_tracked(function.mode(parameter)) {
                        self.arriving.add(parameter, facts.of(function, argument));
                    }
                }
            });
        }
    }

    /// Removes the parameters that were replaced, and the edges that are never taken.
    pub fn apply(self, function: &mut Function) {
        for &block in &self.flow.order {
            let parameters = &function[block].parameters;
            if !parameters.iter().all(|&parameter| function.is_variable(parameter)) {
                let is_kept: Vec<bool> = parameters.iter().map(|&parameter| function.is_variable(parameter)).collect();
                cfg::retain_parameters(function, self.flow, block, |index| is_kept[index]);
            }
        }
        for &block in &self.flow.order {
            if let Exit::Only(index) = self.exits[block] {
                cfg::keep_only_edge(function, block, index as usize);
            }
        }
    }
}
