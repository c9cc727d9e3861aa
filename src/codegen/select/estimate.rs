//! What the selector would pay for a set of insns, for passes that weigh replacing them.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_machine::{ArgumentKind, Code, Mode, SIMPLE_COST as SIMPLE};
use rcc_rtl::analysis::Loops;
use rcc_rtl::{Block, Function, Insn, Op, Value, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::choose::{Method, UNMATCHED};
use super::graph::{Graph, Node};
use crate::Context;

pub struct Estimator<'a> {
    function: &'a Function,
    context: &'a Context<'a>,
    loops: &'a Loops,
    is_visible: SecondaryMap<Value, bool>,
    /// What a visible value costs its only user.
    prices: SecondaryMap<Value, u32>,
}

impl<'a> Estimator<'a> {
    pub fn new(function: &'a Function, context: &'a Context<'a>, loops: &'a Loops) -> Estimator<'a> {
        Estimator { function, context, loops, is_visible: SecondaryMap::new(), prices: SecondaryMap::new() }
    }

    /// In a loop, a constant is likely to be loaded once outside.
    fn discounted(&self, price: u32, block: Block) -> u32 {
        if self.loops.depth(block) > 0 && !self.context.options.for_size { price.div_ceil(SIMPLE) } else { price }
    }

    /// What it costs to have an integer in registers, for one use in the block.
    pub fn integer(&self, integer: i64, block: Block) -> u32 {
        let (machine, word) = (self.context.machine, self.function.word_mode());
        let of_word = |integer| if integer == 0 { 0 } else { self.context.hooks().integer_cost(machine, integer) };
        let high = if word.wrap(integer) == integer { 0 } else { integer >> word.bits() };
        self.discounted(of_word(word.wrap(integer)) + of_word(high), block)
    }

    pub fn alone(&mut self, insn: Insn) -> u32 {
        let (function, data) = (self.function, &self.function[insn]);
        let (Op::Pure(_), &[first, ref rest @ ..]) = (data.op, data.arguments()) else { return self.cover(&[insn]) };
        let modes = [data.result(), first].map(|value| function.mode(value));
        if !function.is_variable(first)
            || rest.len() > 1
            || rest == [first]
            || modes.iter().any(|&mode| mode > function.word_mode())
        {
            return self.cover(&[insn]);
        }
        let constant = rest.first().copied().filter(|&second| !function.is_variable(second));
        let number = constant.map(|constant| function.integer(constant));
        if number == Some(None) {
            return self.cover(&[insn]);
        }
        let key = (data.op, modes, number.flatten(), self.loops.depth(data.block) > 0, self.context.options.for_size);
        let known = &self.context.facts.prices;
        let price = known.borrow().get(&key).copied();
        price.unwrap_or_else(|| {
            let price = self.cover(&[insn]);
            known.borrow_mut().insert(key, price);
            price
        })
    }

    /// The price of the cheapest cover of the insns, which are in the order in which they run.
    pub fn cover(&mut self, insns: &[Insn]) -> u32 {
        let function = self.function;
        let mut total = 0;
        for (position, &insn) in insns.iter().enumerate() {
            // The selector looks into a choice's comparison, whoever else uses that.
            let test = (function[insn].op == Op::Pure(Code::IfThenElse)).then(|| function[insn].argument(0));
            let hidden = test.filter(|&test| !std::mem::replace(&mut self.is_visible[test], true));
            let price = self.cheapest(insn);
            hidden.into_iter().for_each(|test| self.is_visible[test] = false);
            let result = function[insn].results().first().copied();
            let later = insns[position + 1..].iter().flat_map(|&user| function[user].arguments());
            match result {
                Some(result) if later.filter(|&&argument| argument == result).count() == 1 => {
                    self.prices[result] = price
                }
                _ => total += price,
            }
            result.into_iter().for_each(|result| self.is_visible[result] = true);
        }
        for &result in insns.iter().flat_map(|&insn| function[insn].results()) {
            (self.is_visible[result], self.prices[result]) = (false, 0);
        }
        total
    }

    fn operand(&self, value: Value, block: Block) -> u32 {
        match self.function.kind(value) {
            ValueKind::Integer(integer) => self.integer(integer, block),
            ValueKind::Result(_) | ValueKind::Parameter(_) => self.prices[value],
            _ => self.discounted(2 * SIMPLE, block),
        }
    }

    fn cheapest(&self, insn: Insn) -> u32 {
        let (machine, data) = (self.context.machine, &self.function[insn]);
        let operands: u32 = data.arguments().iter().map(|&argument| self.operand(argument, data.block)).sum();
        let word = self.function.word_mode();
        let code = match data.op {
            Op::Pure(code) => code,
            Op::Load | Op::Store if data.operands.iter().all(|&operand| self.function.mode(operand) <= word) => {
                Code::Mem
            }
            _ => return operands + SIMPLE,
        };
        if data.operands.iter().map(|&operand| self.function.mode(operand)).any(|mode| mode.is_integer() && mode > word)
        {
            let variables = data.arguments().iter().map(|&argument| self.prices[argument]);
            return variables.sum::<u32>() + self.on_words(code, data.arguments(), word);
        }

        let graph =
            Graph { function: self.function, root: data, is_visible: &self.is_visible, was_entered: false.into() };
        let mut best = None;
        self.context.facts.matches.for_each(machine, &graph, |_, method, nodes| {
            best = best.into_iter().chain([self.price(&graph, method, nodes)]).min();
        });
        best.unwrap_or(operands + if code == Code::IfThenElse { 2 * SIMPLE } else { UNMATCHED })
    }

    fn price(&self, graph: &Graph, method: Method, nodes: &[Node]) -> u32 {
        let machine = self.context.machine;
        let mut values: SmallVec<[Value; 4]> = SmallVec::new();
        let mut note = |node: Node| values.extend(if let Node::Value(value) = node { Some(value) } else { None });
        let own = match method {
            Method::Expand(steps) => {
                nodes.iter().copied().for_each(&mut note);
                values.retain(|value| self.function.is_variable(*value));
                machine[steps].iter().map(super::choose::step_price).sum()
            }
            Method::Insn(code) => {
                let slots = machine.arguments(code).iter().filter(|slot| slot.kind != ArgumentKind::Immediate);
                slots.for_each(|slot| match slot.kind {
                    ArgumentKind::Base => note(Node::Value(graph.root.argument(0))),
                    _ => note(nodes[usize::from(slot.operand)]),
                });
                if machine[code].flags.is_copy { 0 } else { machine[code].cost.into() }
            }
        };
        values.arrange();
        values.dedup();
        own + values.iter().map(|&value| self.operand(value, graph.root.block)).sum::<u32>()
    }

    /// What `legalize` makes of an operation on double words.
    fn on_words(&self, code: Code, arguments: &[Value], word: Mode) -> u32 {
        use Code::*;
        let constant = arguments.last().and_then(|&last| self.function.integer(last));
        let is_extended = |&value: &Value| {
            self.function.definition(value).is_none_or(|data| matches!(data.op, Op::Pure(SignExtend | ZeroExtend)))
        };
        let multiplication = self.context.machine.find_insn(Mult, word, &[rcc_machine::Leaf::Value(word); 2]);
        let instructions = match (code, constant) {
            (Truncate | Lo | Hi | Concat | ZeroExtend, _) => 0,
            (Ashift | Ashiftrt | Lshiftrt, Some(count)) if count == i64::from(word.bits()) => 0,
            (Ashift | Ashiftrt | Lshiftrt, Some(count)) if count > i64::from(word.bits()) => 1,
            (SignExtend, _) => 1,
            (And | Ior | Xor | Not, _) => 2,
            (Plus | Minus | Neg | IfThenElse, _) | (Ashift | Ashiftrt | Lshiftrt, Some(_)) => 4,
            (Mult, _) if let Some(code) = multiplication => {
                let products = if arguments.iter().all(is_extended) { 2 } else { 4 };
                return products * u32::from(self.context.machine[code].cost);
            }
            _ if code.is_comparison() => 4,
            _ => return 2 * UNMATCHED,
        };
        instructions * SIMPLE
    }
}

/// What operations cost alone: by their code, their modes, any number, and whether they are in a loop and for size.
pub(crate) type Prices = FxHashMap<(Op, [Mode; 2], Option<i64>, bool, bool), u32>;
