//! Places the step of each induction variable so that its old and new values are never live together, and can share a
//! register. It runs last before selection, since simplification would undo it.
//!
//! The step moves down to the first insn that needs the new value in a register. Uses of the old value beyond that
//! point are then put in terms of the new one, which is free for an address, a sum with a constant, or a test of equality.
//!
//! It assumes only modular arithmetic.

use cranelift_entity::SecondaryMap;
use rcc_machine::Code;
use rcc_rtl::analysis::{Loop, Predecessor};
use rcc_rtl::{Block, Builder, Context, Function, Insn, Op, Value, ValueKind};

use super::nest::{Nest, at_end, edge, edge_mut};
use crate::cfg::EdgeBlocks;
use crate::simplify::is_small;

/// Finding an insn's place in its block takes time, so a variable with more uses is left as it is.
const MOST_USES: usize = 96;

#[derive(Clone, Copy)]
enum Use {
    /// An argument of an insn.
    Insn(Insn, usize),
    Edge(Predecessor, usize),
}

struct Variable {
    id: Loop,
    old: Value,
    new: Value,
    step_insn: Insn,
    step: i64,
    old_uses: Vec<Use>,
    new_uses: Vec<Use>,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::find(function) else { return };
    let mut variables = find_variables(function, &nest);
    find_uses(function, &mut variables);
    let mut on_exits = Vec::new();
    for variable in &variables {
        if variable.old_uses.len() + variable.new_uses.len() <= MOST_USES && context.spend_fuel() {
            variable.delay_step(function, &nest);
            variable.rewrite_late_uses(function, &nest, &mut on_exits);
        }
    }
    let mut exit_blocks = EdgeBlocks::default();
    for (from, column, new, step) in on_exits {
        let middle = exit_blocks.on(function, from);
        function[middle].edges[0].arguments[column] = at_end(function, middle, |builder| builder.offset(new, -step));
    }
}

fn find_variables(function: &Function, nest: &Nest) -> Vec<Variable> {
    let mut variables = Vec::new();
    for (id, data) in &nest.loops.loops {
        let back: Vec<_> =
            nest.flow.predecessors(data.header).iter().filter(|from| nest.loops.contains(id, from.block)).collect();
        for (column, &old) in function[data.header].parameters.iter().enumerate() {
            let new = edge(function, *back[0]).arguments[column];
            if let ValueKind::Result(step_insn) = function.kind(new)
                && function[step_insn].op == Op::Pure(Code::Plus)
                && function[step_insn].argument(0) == old
                && let Some(step) = function
                    .integer(function[step_insn].argument(1))
                    .filter(|step| *step != 0 && is_small(step.saturating_abs()))
                && back.iter().all(|&&from| edge(function, from).arguments[column] == new)
            {
                variables.push(Variable { id, old, new, step_insn, step, old_uses: Vec::new(), new_uses: Vec::new() });
            }
        }
    }
    variables
}

fn find_uses(function: &Function, variables: &mut [Variable]) {
    let mut owners = SecondaryMap::<Value, Option<u32>>::new();
    for (variable, index) in variables.iter().zip(0..) {
        (owners[variable.old], owners[variable.new]) = (Some(index), Some(index));
    }
    let mut note = |value: Value, place: Use| {
        if let Some(variable) = owners[value].map(|index| &mut variables[index as usize]) {
            if value == variable.old { &mut variable.old_uses } else { &mut variable.new_uses }.push(place);
        }
    };
    for &block in &function.layout {
        for &insn in &function[block].insns {
            function[insn]
                .arguments()
                .iter()
                .enumerate()
                .for_each(|(index, &value)| note(value, Use::Insn(insn, index)));
        }
        for (data, edge) in function[block].edges.iter().zip(0..) {
            data.arguments
                .iter()
                .enumerate()
                .for_each(|(index, &value)| note(value, Use::Edge(Predecessor { block, edge }, index)));
        }
    }
}

impl Use {
    fn insn(self, function: &Function) -> Insn {
        match self {
            Use::Insn(insn, _) => insn,
            Use::Edge(from, _) => function.terminator(from.block),
        }
    }

    fn block(self, function: &Function) -> Block {
        function[self.insn(function)].block
    }

    fn is_address(self, function: &Function) -> bool {
        matches!(self, Use::Insn(insn, 0) if matches!(function[insn].op, Op::Load | Op::Store))
    }

    /// The constant that the value is added to, or tested for equality with.
    fn constant(self, function: &Function) -> Option<i64> {
        let Use::Insn(insn, 0) = self else { return None };
        let data = &function[insn];
        matches!(data.op, Op::Pure(Code::Plus) | Op::Branch(Code::Eq | Code::Ne))
            .then(|| function.integer(data.argument(1)))?
    }

    /// Computes the argument as `base + offset` just ahead of its user.
    fn rebuild(self, function: &mut Function, base: Value, offset: i64) {
        let user = self.insn(function);
        let block = function[user].block;
        let position = position(function, user);
        let mut builder = Builder::new(function, block);
        builder.locate_at(user);
        let value = builder.offset(base, offset);
        function[block].insns[position..].rotate_right(1);
        match self {
            Use::Insn(insn, index) => function[insn].arguments_mut()[index] = value,
            Use::Edge(from, index) => edge_mut(function, from).arguments[index] = value,
        }
    }
}

/// Searches from the end, where the insns of interest mostly are.
fn position(function: &Function, insn: Insn) -> usize {
    function[function[insn].block].insns.iter().rposition(|&other| other == insn).unwrap_or_default()
}

impl Variable {
    fn follows_step(&self, function: &Function, nest: &Nest, place: Use) -> bool {
        let (home, block) = (function[self.step_insn].block, place.block(function));
        if home == block {
            position(function, place.insn(function)) > position(function, self.step_insn)
        } else {
            nest.dominators.dominates(home, block)
        }
    }

    fn delay_step(&self, function: &mut Function, nest: &Nest) {
        let needing = || self.new_uses.iter().filter(|place| !place.is_address(function));
        let home = function[self.step_insn].block;
        let lowest =
            needing().map(|place| place.block(function)).reduce(|first, second| nest.dominators.common(first, second));
        let block = lowest.filter(|&block| nest.loops.loop_of(block) == nest.loops.loop_of(home)).unwrap_or(home);
        let users = needing().filter(|place| place.block(function) == block).map(|place| place.insn(function));
        let first_user = users.min_by_key(|&user| position(function, user)).unwrap_or(function.terminator(block));

        let from = position(function, self.step_insn);
        function[home].insns.remove(from);
        let to = position(function, first_user);
        function[block].insns.insert(to, self.step_insn);
        function[self.step_insn].block = block;
        for &place in &self.new_uses {
            if !self.follows_step(function, nest, place) {
                place.rebuild(function, self.old, self.step);
            }
        }
    }

    /// What exits pass on is left in `on_exits`, since splitting an edge would spoil the analyses.
    fn rewrite_late_uses(
        &self,
        function: &mut Function,
        nest: &Nest,
        on_exits: &mut Vec<(Predecessor, usize, Value, i64)>,
    ) {
        let late: Vec<Use> =
            self.old_uses.iter().copied().filter(|&place| self.follows_step(function, nest, place)).collect();
        let is_further_out = |block: Block| nest.loops.depth(block) < nest.loops.loops[self.id].depth;
        let is_outside = |function: &Function, place: Use| match place {
            Use::Edge(from, _) if matches!(function[function.terminator(from.block)].op, Op::Branch(_)) => {
                is_further_out(from.block)
                    || !nest.loops.contains(self.id, edge(function, from).target)
                        && nest.loops.contains(self.id, from.block)
            }
            _ => is_further_out(place.block(function)),
        };
        let is_free = |&place: &Use| {
            place.is_address(function) || place.constant(function).is_some() || is_outside(function, place)
        };
        if !late.iter().all(is_free) {
            return;
        }
        for place in late {
            match (place, place.constant(function)) {
                (Use::Insn(insn, _), Some(constant)) => {
                    let op = function[insn].op;
                    let change = if op == Op::Pure(Code::Plus) { -self.step } else { self.step };
                    let adjusted = constant.wrapping_add(change);
                    if is_small(adjusted) || !is_small(constant) {
                        let adjusted = function.constant(function.mode(self.new), adjusted);
                        function[insn].rewrite(op, &[self.new, adjusted]);
                    }
                }
                (Use::Edge(from, column), _) if nest.loops.contains(self.id, from.block) => {
                    on_exits.push((from, column, self.new, self.step))
                }
                _ => place.rebuild(function, self.new, -self.step),
            }
        }
    }
}
