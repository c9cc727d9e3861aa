//! Picks the cheapest pattern for an insn.

use rcc_machine::{Action, ArgumentKind, Code, Id, InsnCode, Pattern, Span, Step, StepInput, TargetMachine};
use rcc_rtl::{Insn, InsnData, Op, Value, ValueKind};
use smallvec::SmallVec;

use super::Selector;
use super::graph::{Graph, Node};
use crate::remarks;

pub use rcc_machine::SIMPLE_COST as SIMPLE;

/// What is charged for an operation that no pattern matches: a branch, or a call.
pub const UNMATCHED: u32 = 5 * SIMPLE;

/// What is charged for one operation of an expander.
pub fn step_price(step: &Step) -> u32 {
    match step.code {
        Code::Set | Code::SignExtend => 0,
        Code::IfThenElse => 2 * SIMPLE,
        _ => SIMPLE,
    }
}

#[derive(Clone, Copy)]
pub enum Method {
    Insn(InsnCode),
    Expand(Span<Step>),
}

impl Method {
    /// How a pattern that has matched would be emitted.
    #[inline]
    pub(super) fn of(
        machine: &TargetMachine,
        graph: &Graph,
        pattern: Id<Pattern>,
        operands: &[Node],
    ) -> Option<Method> {
        match machine[pattern].action {
            Action::Expand(steps) => Some(Method::Expand(steps)),
            _ => machine.choose_alternative(pattern, graph, operands).map(Method::Insn),
        }
    }
}

#[derive(Clone)]
pub struct Choice {
    pub pattern: Id<Pattern>,
    pub method: Method,
    pub operands: SmallVec<[Node; 4]>,
    /// Its own cost, with that of the operands that nothing else needs.
    pub price: u32,
}

impl Selector<'_, '_, '_> {
    pub(super) fn graph(&self, insn: Insn) -> Graph<'_> {
        Graph {
            function: &self.builder,
            root: &self.builder[insn],
            is_visible: &self.is_visible,
            was_entered: false.into(),
        }
    }

    pub(super) fn choose(&self, insn: Insn) -> Option<Choice> {
        let (machine, root) = (self.context.machine, &self.builder[insn]);
        let mut best: Option<Choice> = None;
        self.context.facts.matches.for_each(machine, &self.graph(insn), |pattern, method, operands| {
            let (price, wins_ties) = (self.price(method, root, operands), machine[pattern].wins_ties);
            if best.as_ref().is_none_or(|best| price < best.price || price == best.price && wins_ties) {
                best = Some(Choice { pattern, method, operands: SmallVec::from_slice(operands), price });
            }
        });
        best
    }

    fn price(&self, method: Method, root: &InsnData, operands: &[Node]) -> u32 {
        match method {
            Method::Insn(code) => self.insn_price(code, root, operands),
            Method::Expand(steps) => self.expansion_price(steps, operands),
        }
    }

    #[cold]
    pub(super) fn report_choice(&self, insn: Insn, choice: &Choice) {
        let graph = self.graph(insn);
        let price = |pattern, operands: &[Node]| {
            Some(self.price(Method::of(self.context.machine, &graph, pattern, operands)?, graph.root, operands))
        };
        remarks::missed(self.context, graph.root.location, (&graph, Node::Set), (choice.pattern, choice.price), price);
        remarks::used(self.context, graph.root.location, &self.context.machine[choice.pattern]);
    }

    /// Chooses for a pure insn ahead of its users, who may then swallow it and save its price.
    pub(super) fn label(&mut self, insn: Insn) -> Option<Choice> {
        let choice = self.choose(insn);
        let data = &self.builder[insn];
        let unmatched =
            || UNMATCHED + data.arguments().iter().map(|&argument| self.register_price(argument)).sum::<u32>();
        let price = choice.as_ref().map_or_else(unmatched, |choice| choice.price);
        let result = data.result();
        self.is_visible[result] = true;
        self.prices[result] = if self.uses[result] <= 1 { price.min(u16::MAX.into()) as u16 } else { 0 };
        choice
    }

    fn insn_price(&self, code: InsnCode, root: &InsnData, operands: &[Node]) -> u32 {
        let machine = self.context.machine;
        let argument_price = |slot: &rcc_machine::InsnArgument| match (slot.kind, operands[slot.operand as usize]) {
            (ArgumentKind::Base, Node::Memory) => self.address_price(root.argument(0)),
            // `combine` removes an extension whose upper bits are only stored.
            (_, Node::Value(value))
                if root.op == Op::Store
                    && let Some(narrowing) = self.builder.definition(value)
                    && narrowing.op == Op::Pure(Code::Truncate) =>
            {
                self.register_price(value).saturating_sub(SIMPLE)
            }
            // A constant that is overwritten must be made afresh, even if it is zero.
            (ArgumentKind::Tied(_), Node::Value(value)) if !self.builder.is_variable(value) => {
                self.register_price(value).max(SIMPLE)
            }
            (ArgumentKind::Tied(_), Node::Value(value)) if self.uses[value] > 1 => 1,
            (kind, Node::Value(value)) if kind.can_be_register() => self.register_price(value),
            _ => 0,
        };
        let own = if self.is_free_copy(code) { 0 } else { machine[code].cost.into() };
        own + machine.arguments(code).iter().map(argument_price).sum::<u32>()
    }

    /// Whether the insn only moves an integer between registers, which the allocator may make needless.
    pub(super) fn is_free_copy(&self, code: InsnCode) -> bool {
        let machine = self.context.machine;
        let is_integer = |operand: &rcc_machine::PatternOperand| operand.mode.is_integer();
        machine[code].flags.is_copy && machine[machine[machine[code].pattern].operands].iter().all(is_integer)
    }

    fn expansion_price(&self, steps: Span<Step>, operands: &[Node]) -> u32 {
        let machine = self.context.machine;
        let mut is_counted = 0_u32;
        let mut price = 0;
        for step in &machine[steps] {
            price += step_price(step);
            for &input in &machine[step.inputs] {
                // A constant may become an immediate, but not as the arm of a select.
                if let StepInput::Operand(number) = input
                    && let Node::Value(value) = operands[number as usize]
                    && is_counted & 1 << number == 0
                    && (self.builder.is_variable(value) || step.code == Code::IfThenElse)
                {
                    is_counted |= 1 << number;
                    price += self.register_price(value);
                }
            }
        }
        price
    }

    fn address_price(&self, address: Value) -> u32 {
        match self.builder.definition(address) {
            Some(sum) if sum.op == Op::Pure(Code::Plus) && self.builder.integer(sum.argument(1)).is_some() => {
                let is_near = self.builder.integer(sum.argument(1)).is_some_and(crate::riscv::is_small);
                // A far displacement needs its upper part loaded and added.
                self.register_price(sum.argument(0)) + if is_near { 0 } else { 2 * SIMPLE }
            }
            Some(_) => self.register_price(address),
            None => 0,
        }
    }

    /// What it costs to have the value in a register for this one use.
    fn register_price(&self, value: Value) -> u32 {
        let price = match self.builder.kind(value) {
            ValueKind::Result(insn) if self.builder[insn].block == self.builder.block => {
                return self.prices[value].into();
            }
            ValueKind::Integer(0) | ValueKind::Result(_) | ValueKind::Parameter(_) | ValueKind::Register(_) => {
                return 0;
            }
            ValueKind::Integer(integer) => self.hooks.integer_cost(self.context.machine, integer),
            ValueKind::Frame(..) => SIMPLE,
            _ => 2 * SIMPLE,
        };
        // In a loop, a constant is likely to be loaded once outside.
        if self.is_in_hot_loop { price.div_ceil(SIMPLE) } else { price }
    }
}
