//! Turns variables with many definitions into SSA form.
//!
//! The client says what each block leaves in each variable, and asks for the values on entry to blocks. Those are
//! placeholders until [`SsaUpdater::finish`], which adds a parameter wherever definitions meet (the iterated dominance
//! frontier) and the variable is live. The work for a variable is proportional to the blocks in which it is live:
//! the frontier is found as Sreedhar and Gao do, on the part of the dominator tree that those blocks make up.

use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use rcc_machine::Mode;
use rcc_rtl::analysis::{ControlFlow, Dominators};
use rcc_rtl::{Block, Function, Value, ValueKind};

use crate::cfg;
use crate::debug::Families;
use crate::duplicate::uses_in;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable(u32);
entity_impl!(Variable, "variable");

#[derive(Clone, Copy)]
struct Mention {
    variable: Variable,
    block: Block,
    value: Value,
    is_definition: bool,
}

#[derive(Default)]
pub struct SsaUpdater {
    modes: PrimaryMap<Variable, Mode>,
    mentions: Vec<Mention>,
}

impl SsaUpdater {
    pub fn variable(&mut self, mode: Mode) -> Variable {
        self.modes.push(mode)
    }

    /// Says what the variable holds at the end of `block`. The last word on a block counts.
    pub fn define(&mut self, variable: Variable, block: Block, value: Value) {
        self.mentions.push(Mention { variable, block, value, is_definition: true });
    }

    /// What the variable holds at the start of `block`. Where nothing has defined it, that is zero.
    pub fn value_on_entry(&mut self, function: &mut Function, variable: Variable, block: Block) -> Value {
        let value = function.new_value(ValueKind::Parameter(block), self.modes[variable]);
        self.mentions.push(Mention { variable, block, value, is_definition: false });
        value
    }

    /// Resolves the placeholders. It drops unreachable blocks and leaves the function tidy. Returns the parameters that
    /// it added.
    pub fn finish(mut self, function: &mut Function) -> Vec<(Variable, Block, Value)> {
        let flow = cfg::remove_unreachable(function);
        let dominators = Dominators::of(&flow);
        self.mentions.retain(|mention| flow.is_reachable(mention.block));
        self.mentions.sort_by_key(|mention| mention.variable);
        let mut states = vec![BlockState::default(); function.blocks.len()];
        for &block in &flow.order {
            states[block.index()].depth = dominators.parent(block).map_or(0, |parent| states[parent.index()].depth + 1);
        }
        let mut placer = Placer {
            states,
            links: Vec::new(),
            roots: BinaryHeap::new(),
            flow: &flow,
            dominators: &dominators,
            stamp: 0,
            pending: Vec::new(),
            added: Vec::new(),
        };
        for mentions in self.mentions.chunk_by(|first, second| first.variable == second.variable) {
            placer.place(function, self.modes[mentions[0].variable], mentions);
        }
        function.tidy();
        placer.added
    }
}

/// Restores SSA form after code was duplicated. Each of `copies` is `(original, block, copy)`: from the end of `block`
/// on, `copy` stands for `original`. The uses within the copied blocks must have been renamed already. Every use of an
/// original outside the block that defines it gets the definition that reaches it.
pub fn repair(function: &mut Function, copies: &[(Value, Block, Value)]) {
    let families = function.has_bindings().then(|| Families::new(function, copies));
    let (is_used_elsewhere, users) = find_distant_uses(function, copies);
    let (mut updater, mut originals) = (SsaUpdater::default(), Vec::new());
    let mut variables: SecondaryMap<Value, Option<(Variable, Block)>> = SecondaryMap::new();
    for &(original, block, copy) in copies.iter().filter(|copy| is_used_elsewhere[copy.0]) {
        let Some(home) = function.defining_block(original) else { continue };
        let (variable, _) = *variables[original].get_or_insert_with(|| {
            let variable = updater.variable(function.mode(original));
            updater.define(variable, home, original);
            originals.push(original);
            (variable, home)
        });
        updater.define(variable, block, copy);
    }
    let mut rename = |function: &mut Function, value: Value, block: Block| match variables[function.resolve(value)] {
        Some((variable, home)) if home != block => updater.value_on_entry(function, variable, block),
        _ => value,
    };
    for block in users {
        for index in 0..function[block].insns.len() {
            let insn = function[block].insns[index];
            for operand in 0..function[insn].arguments().len() {
                function[insn].arguments_mut()[operand] = rename(function, function[insn].argument(operand), block);
            }
        }
        let mut edges = std::mem::take(&mut function[block].edges);
        for argument in edges.iter_mut().flat_map(|edge| &mut edge.arguments) {
            *argument = rename(function, *argument, block);
        }
        function[block].edges = edges;
    }
    let added = updater.finish(function);
    if let Some(families) = families {
        let added = added.into_iter().map(|(variable, block, value)| (originals[variable.index()], block, value));
        families.rebind(function, added);
    }
}

/// Which of the originals are used outside their own blocks, and the blocks that use them there.
fn find_distant_uses(function: &Function, copies: &[(Value, Block, Value)]) -> (SecondaryMap<Value, bool>, Vec<Block>) {
    let mut is_original: SecondaryMap<Value, bool> = rcc_rtl::side_table(function.value_count());
    let (mut is_used_elsewhere, mut users) = (is_original.clone(), Vec::new());
    copies.iter().for_each(|copy| is_original[copy.0] = true);
    for &block in &function.layout {
        uses_in(function, block).map(|value| function.resolve(value)).for_each(|value| {
            if is_original[value] && function.defining_block(value) != Some(block) {
                is_used_elsewhere[value] = true;
                users.push(block);
            }
        });
    }
    users.dedup();
    (is_used_elsewhere, users)
}

/// An entry of a block's list of the live blocks that follow it.
#[derive(Clone, Copy)]
struct Link {
    to: Block,
    /// It is a child in the dominator tree. Otherwise it is a join that an edge leads to.
    is_child: bool,
    next: Option<u32>,
}

/// A field counts only if its stamp is that of the variable in hand.
#[derive(Clone, Copy, Default)]
struct BlockState {
    /// In the dominator tree. This alone has no stamp.
    depth: u32,
    is_live: u32,
    is_visited: u32,
    first_link: (u32, u32),
    on_entry: (u32, Value),
    on_exit: (u32, Value),
}

struct Placer<'a> {
    flow: &'a ControlFlow,
    dominators: &'a Dominators,
    links: Vec<Link>,
    /// The blocks that define the variable, deepest first.
    roots: BinaryHeap<(u32, Block)>,
    states: Vec<BlockState>,
    stamp: u32,
    pending: Vec<Block>,
    added: Vec<(Variable, Block, Value)>,
}

impl Placer<'_> {
    fn place(&mut self, function: &mut Function, mode: Mode, mentions: &[Mention]) {
        self.stamp += 1;
        let definitions = || mentions.iter().filter(|mention| mention.is_definition);
        let uses = || mentions.iter().filter(|mention| !mention.is_definition);
        if let Some(last) = definitions().next_back()
            && definitions().all(|other| other.block == last.block)
            && uses().all(|user| user.block != last.block && self.dominators.dominates(last.block, user.block))
        {
            return uses().for_each(|user| function.replace(user.value, last.value));
        }

        for definition in definitions() {
            self.states[definition.block.index()].on_exit = (self.stamp, definition.value);
        }
        self.mark_live(uses().map(|user| user.block));
        for join in self.add_parameters(function, mode, definitions().map(|definition| definition.block)) {
            self.added.push((mentions[0].variable, join, self.states[join.index()].on_entry.1));
            for from in self.flow.predecessors(join) {
                let value = self.on_exit(from.block).unwrap_or_else(|| self.on_entry(function, mode, from.block));
                function[from.block].edges[from.edge as usize].arguments.push(value);
            }
        }
        for user in uses() {
            let value = self.on_entry(function, mode, user.block);
            function.replace(user.value, value);
        }
    }

    fn on_exit(&self, block: Block) -> Option<Value> {
        let (stamp, value) = self.states[block.index()].on_exit;
        (stamp == self.stamp).then_some(value)
    }

    fn mark_live(&mut self, users: impl Iterator<Item = Block>) {
        self.links.clear();
        self.pending.extend(users);
        while let Some(block) = self.pending.pop() {
            if std::mem::replace(&mut self.states[block.index()].is_live, self.stamp) == self.stamp {
                continue;
            }
            let parent = self.dominators.parent(block);
            parent.into_iter().for_each(|parent| self.link(parent, block, true));
            for from in self.flow.predecessors(block) {
                if Some(from.block) != parent {
                    self.link(from.block, block, false);
                }
                if self.on_exit(from.block).is_none() {
                    self.pending.push(from.block);
                }
            }
        }
    }

    fn link(&mut self, from: Block, to: Block, is_child: bool) {
        self.links.push(Link { to, is_child, next: self.first_link(from) });
        self.states[from.index()].first_link = (self.stamp, self.links.len() as u32 - 1);
    }

    fn first_link(&self, block: Block) -> Option<u32> {
        let (stamp, link) = self.states[block.index()].first_link;
        (stamp == self.stamp).then_some(link)
    }

    /// Returns the blocks that got one.
    fn add_parameters(
        &mut self,
        function: &mut Function,
        mode: Mode,
        homes: impl Iterator<Item = Block>,
    ) -> Vec<Block> {
        let mut joins = Vec::new();
        self.roots.extend(homes.map(|home| (self.states[home.index()].depth, home)));
        while let Some((depth, root)) = self.roots.pop() {
            self.pending.push(root);
            while let Some(block) = self.pending.pop() {
                let is_new = std::mem::replace(&mut self.states[block.index()].is_visited, self.stamp) != self.stamp;
                let mut link = if is_new { self.first_link(block) } else { None };
                while let Some(Link { to, is_child, next }) = link.map(|link| self.links[link as usize]) {
                    let state = &mut self.states[to.index()];
                    if is_child {
                        self.pending.push(to);
                    } else if state.depth <= depth && state.on_entry.0 != self.stamp {
                        state.on_entry = (self.stamp, function.add_parameter(to, mode));
                        joins.push(to);
                        self.roots.push((state.depth, to));
                    }
                    link = next;
                }
            }
        }
        joins
    }

    /// Climbs the dominator tree to the nearest definition, and remembers it all the way down.
    fn on_entry(&mut self, function: &mut Function, mode: Mode, mut block: Block) -> Value {
        let value = loop {
            let (stamp, value) = self.states[block.index()].on_entry;
            if stamp == self.stamp {
                break value;
            }
            self.pending.push(block);
            let Some(parent) = self.dominators.parent(block) else { break function.constant_bits(mode, 0) };
            match self.on_exit(parent) {
                Some(value) => break value,
                None => block = parent,
            }
        };
        for below in self.pending.drain(..) {
            self.states[below.index()].on_entry = (self.stamp, value);
        }
        value
    }
}
