//! Instruction selection: covers the graph of generic operations with the description's patterns.
//!
//! A block is walked twice. Going forward, each pure insn is matched and priced, which gives its users the true worth of
//! swallowing it. Going backward, only the insns that something still needs are emitted, so an operation that every user
//! has swallowed simply drops out. Blocks are taken in postorder, so that uses come before definitions.
//!
//! The backward walk pops the block's own list. Whatever an expander or a hook builds is therefore pushed on the same
//! stack, ahead of the insn that asked for it, and is selected in its turn.
//!
//! It needs values that fit registers, and no switches, block moves or lifetime marks. It leaves `Stage::Selected`.
//!
//! It assumes that a pattern's instructions do what its RTL says, and that a pure operation may be done again at any
//! use in its block.

mod branches;
mod calls;
mod choose;
pub mod estimate;
mod graph;
mod matches;
mod multiply;
mod operands;
mod pairs;
mod remembered;
mod shape;
pub mod wide;

use cranelift_entity::SecondaryMap;
use rcc_machine::{ArgumentKind, Code, InsnCode, Mode, Span, Step, StepInput};
use rcc_rtl::analysis::{ControlFlow, Known, Loops, use_counts};
use rcc_rtl::{Block, Builder, Effects, Function, Insn, Op, Operands, Stage, Value, ValueKind};

use rustc_hash::FxHashMap;

use crate::Context;
use crate::riscv::Hooks;
use crate::{emit, library, remarks};
use choose::{Choice, Method};
use graph::Node;
pub(crate) use matches::Matches;
pub(crate) use remembered::Remembered;

/// Expanders that lead back to each other would never end.
const MOST_STEPS_PER_OPERAND: usize = 1000;

pub fn run(function: &mut Function, context: &mut Context) {
    calls::load_stack_parameters(function);
    let flow = ControlFlow::of(function);
    function.layout.retain(|&block| flow.is_reachable(block));
    let is_optimizing = context.options.is_optimizing();
    let loops = (is_optimizing && !context.options.for_size).then(|| Loops::of(&flow));
    let entry = function.entry();
    let mut selector = Selector {
        uses: if is_optimizing { use_counts(function) } else { SecondaryMap::new() },
        // Selection adds values of its own.
        is_needed: rcc_rtl::side_table(2 * function.value_count()),
        addresses: operands::AddressUses::new(function, is_optimizing),
        builder: Builder::new(function, entry),
        hooks: context.hooks(),
        remembered: (!is_optimizing && !reports_choices(context)).then_some(&context.facts.choices),
        context,
        is_visible: SecondaryMap::new(),
        prices: SecondaryMap::new(),
        choices: Vec::new(),
        pairs: FxHashMap::default(),
        selected: Vec::new(),
        followers: Vec::new(),
        is_in_hot_loop: false,
        loops: loops.clone(),
    };
    for &block in flow.order.iter().rev() {
        selector.is_in_hot_loop = loops.as_ref().is_some_and(|loops| loops.depth(block) > 0);
        selector.block(block);
    }
    let followers = selector.followers;
    function.place_after(&followers);
    function.stage = Stage::Selected;
}

fn reports_choices(context: &Context) -> bool {
    context.options.report_patterns || context.options.question.is_some()
}

struct Selector<'f, 'c, 'a> {
    builder: Builder<'f>,
    context: &'c mut Context<'a>,
    hooks: &'a Hooks,
    remembered: Option<&'a Remembered>,
    uses: SecondaryMap<Value, u32>,
    addresses: operands::AddressUses,
    is_needed: SecondaryMap<Value, bool>,
    is_visible: SecondaryMap<Value, bool>,
    /// What is saved if the value's only user swallows it.
    prices: SecondaryMap<Value, u16>,
    /// What the forward walk found, for the insns that are still on the stack.
    choices: Vec<(Insn, Option<Choice>)>,
    /// By anchor.
    pairs: FxHashMap<Insn, pairs::Pair>,
    /// The end of the block, last insn first.
    selected: Vec<Insn>,
    /// New blocks, each with the one that it is to follow.
    followers: Vec<(Block, Block)>,
    is_in_hot_loop: bool,
    /// There are none where size comes first.
    loops: Option<std::rc::Rc<Loops>>,
}

impl Selector<'_, '_, '_> {
    fn block(&mut self, block: Block) {
        self.builder.block = block;
        if self.context.options.is_optimizing() {
            if self.hooks.has_pair_patterns {
                self.find_pairs();
            }
            for index in 0..self.builder[block].insns.len() {
                let insn = self.builder[block].insns[index];
                if matches!(self.builder[insn].op, Op::Pure(_)) && !self.pairs.contains_key(&insn) {
                    let choice = self.label(insn);
                    self.choices.push((insn, choice));
                }
            }
        }
        let first_new_insn = self.builder.insns.next_key();
        let passed: usize = self.builder[block].edges.iter().map(|edge| edge.arguments.len()).sum();
        let mut budget = passed * MOST_STEPS_PER_OPERAND;
        while let Some(insn) = self.builder[block].insns.pop() {
            let choice = self.choices.pop_if(|(labelled, _)| *labelled == insn).map(|(_, choice)| choice);
            self.builder.locate_at(insn);
            if insn < first_new_insn {
                budget += (1 + self.builder[insn].operands.len()) * MOST_STEPS_PER_OPERAND;
            } else if budget == 0 {
                let message = "the machine description's expanders replace each other without end";
                return self.context.diagnostics.error(self.builder.location, message);
            }
            budget -= 1;
            if let Some(pair) = self.hooks.has_pair_patterns.then(|| self.pairs.remove(&insn)).flatten() {
                remarks::used_insn(self.context, self.builder.location, pair.code);
                if pair.is_reversed {
                    self.builder[block].edges.swap(0, 1);
                }
                self.rewrite_as(insn, pair.code, |number| pair.operands[number]);
            } else if self.is_live(insn) {
                self.insn(insn, choice.as_ref());
            }
        }
        self.flush_into(block);
    }

    fn is_live(&self, insn: Insn) -> bool {
        self.builder[insn].results().iter().any(|&result| self.is_needed[result])
            || !self.builder.effects(insn).is_removable()
            || self.selected.is_empty()
    }

    /// Makes what has been selected the contents of `block`.
    fn flush_into(&mut self, block: Block) {
        self.builder.block = block;
        while let Some(insn) = self.selected.pop() {
            self.builder.keep(insn);
        }
    }

    /// `labelled` is the forward walk's choice, if it made one.
    fn insn(&mut self, insn: Insn, labelled: Option<&Option<Choice>>) {
        let op = self.builder[insn].op;
        match op {
            Op::Pure(Code::Mult) if self.multiply_by_constant(insn) => {}
            Op::Vector(vector) => self.vector_insn(insn, vector),
            Op::VectorLength(_) if self.builder.integer(self.builder[insn].argument(0)).is_some() => self.finish(insn),
            Op::Load | Op::Store if self.builder[insn].access.mode.is_scalable() => {
                self.load_arguments(insn, 0, false);
                self.finish(insn);
            }
            Op::Copy if self.builder.mode(self.builder[insn].result()).is_scalable() => self.finish(insn),
            Op::Pure(Code::Truncate) if self.is_sign_extended(self.builder[insn].argument(0)) => {
                self.builder[insn].op = Op::Copy;
                self.insn(insn, None);
            }
            Op::Pure(_) | Op::Load | Op::Store => match labelled {
                Some(Some(choice)) => self.apply(insn, choice),
                None if self.select_by_pattern(insn) => {}
                _ => self.unmatched(insn),
            },
            // Its access carries the volatility to whatever it becomes.
            Op::Strict(code) => {
                (self.builder[insn].op, self.builder[insn].access.volatile) = (Op::Pure(code), true);
                self.insn(insn, None);
            }
            Op::Opaque => {
                self.builder[insn].op = Op::Copy;
                self.insn(insn, None);
            }
            Op::Branch(code) => self.branch(insn, code),
            Op::Machine(code, _) => {
                self.check_builtin(insn, code);
                self.finish_machine_insn(insn, code)
            }
            Op::Call(call) | Op::TailCall(call) => self.call(insn, call),
            Op::Asm(asm) => self.asm(insn, asm),
            Op::Copy if self.builder.constancy(self.builder[insn].argument(0)) > 0 => {
                self.load_constant(self.builder[insn].result(), self.builder[insn].argument(0));
            }
            Op::ReadRegister(register) | Op::WriteRegister(register) => self.global_register(insn, register),
            Op::Return => {
                self.load_arguments(insn, 0, true);
                self.finish(insn);
            }
            // All that is left of a fence by now is its hold on the optimizer, which must last.
            Op::Fence => self.compiler_barrier(insn),
            _ => {
                self.load_arguments(insn, 0, false);
                self.finish(insn);
            }
        }
    }

    /// Accepts an insn as it now stands.
    fn finish(&mut self, insn: Insn) {
        if self.selected.is_empty() {
            self.load_edge_arguments(insn);
        }
        for &argument in self.builder.function[insn].arguments() {
            self.is_needed[argument] = true;
        }
        self.selected.push(insn);
    }

    fn apply(&mut self, insn: Insn, choice: &Choice) {
        if reports_choices(self.context) {
            self.report_choice(insn, choice);
        }
        self.use_method(insn, choice.method, &choice.operands);
    }

    fn use_method(&mut self, insn: Insn, method: Method, operands: &[Node]) {
        match method {
            Method::Insn(code) => self.rewrite_as(insn, code, |number| (insn, operands[number])),
            Method::Expand(steps) => self.expand(insn, steps, operands),
        }
    }

    fn value_of(&mut self, node: Node) -> Value {
        if let Node::Value(value) = node { value } else { self.builder.constant(self.context.target.word_mode(), 0) }
    }

    /// Turns `insn` into a machine insn. `operand` gives a node, and the insn in whose tree it is, for each operand.
    fn rewrite_as(&mut self, insn: Insn, code: InsnCode, operand: impl Fn(usize) -> (Insn, Node)) {
        let machine = self.context.machine;
        let mut operands = Operands::new();
        for result in machine.results(code) {
            let value = match operand(result.operand.into()) {
                (owner, Node::Destination) if !result.is_scratch => self.builder[owner].result(),
                _ => self.builder.new_variable(result.mode),
            };
            self.builder.redefine(value, ValueKind::Result(insn));
            operands.push(value);
        }
        let result_count = operands.len();
        let slots = machine.arguments(code);
        for (index, slot) in slots.iter().enumerate() {
            match slot.kind {
                ArgumentKind::Base => {
                    let may_displace = slots[index + 1].kind == ArgumentKind::Displacement { is_allowed: true };
                    self.address(self.builder[insn].argument(0), may_displace)
                        .into_iter()
                        .for_each(|it| operands.push(it));
                }
                ArgumentKind::Displacement { .. } => {}
                _ => operands.push(self.value_of(operand(slot.operand.into()).1)),
            }
        }
        let op = match () {
            () if self.is_free_copy(code) => Op::Copy,
            () if self.is_pool_load(insn) => Op::Machine(code, Effects::NONE),
            () => {
                let volatility = Effects::VOLATILE.when(self.builder[insn].access.volatile);
                emit::machine_op_with(machine, code, self.builder.effects(insn) | volatility)
            }
        };
        let data = &mut self.builder[insn];
        (data.op, data.operands, data.result_count, data.no_signed_wrap) = (op, operands, result_count as u8, false);
        if let Op::Machine(..) = op { self.finish_machine_insn(insn, code) } else { self.insn(insn, None) }
    }

    /// Whether a DI value is sure to be the sign extension of its low half, as a short look at its definition shows.
    fn is_sign_extended(&self, value: Value) -> bool {
        const DEPTH: u32 = 3;
        Known::nearby(&self.builder, value, DEPTH).sign_bits(Mode::DI) > Mode::SI.bits()
    }

    fn expand(&mut self, insn: Insn, steps: Span<Step>, nodes: &[Node]) {
        let machine = self.context.machine;
        let mut results = Operands::new();
        for step in &machine[steps] {
            let mut inputs = Operands::new();
            for &input in &machine[step.inputs] {
                inputs.push(match input {
                    StepInput::Operand(number) => {
                        // An address would fold the steps back into what they were to replace.
                        let value = self.value_of(nodes[number as usize]);
                        if self.builder.constancy(value) == 1 { self.in_register(value) } else { value }
                    }
                    StepInput::Step(index) => results[index as usize],
                    StepInput::Constant { mode, value } => {
                        let integer = machine.evaluate(value, &self.graph(insn), nodes);
                        self.builder.constant(mode, integer)
                    }
                });
            }
            results.push(if step.code == Code::Set {
                inputs[0]
            } else {
                self.builder.pure(step.code, step.mode, &inputs)
            });
        }
        self.define_as(insn, results[results.len() - 1]);
    }

    /// Gives the result of `insn` a new definition, since its users have been emitted already.
    fn define_as(&mut self, insn: Insn, value: Value) {
        let result = self.builder[insn].result();
        let newest = self.builder[self.builder.block].insns.last().copied().filter(|&last| {
            self.builder.kind(value) == ValueKind::Result(last)
                && value >= self.addresses.first_new_value
                && last > insn
        });
        match newest.filter(|&last| self.builder[last].result_count == 1 && !self.is_needed[value]) {
            Some(last) => {
                self.builder[last].operands[0] = result;
                self.builder.redefine(result, ValueKind::Result(last));
            }
            None => drop(self.builder.insn_defining(Op::Copy, &[result], &[value])),
        }
    }

    fn unmatched(&mut self, insn: Insn) {
        let data = self.builder[insn].clone();
        let Op::Pure(code) = data.op else { panic!("no pattern matches {:?} of {}", data.op, data.access.mode) };
        if code == Code::IfThenElse {
            return self.select_by_branch(insn);
        }
        let mode = self.builder.mode(data.result());
        // Without the optimizer, operands may have become constants since the insn was put in canonical form.
        if let Some(folded) = self.builder.fold(code, mode, data.arguments()) {
            return self.define_as(insn, folded);
        } else if let &[left, right] = data.arguments()
            && (code.is_commutative() || code.is_comparison())
            && self.builder.constancy(left) > self.builder.constancy(right)
        {
            self.builder[insn].rewrite(Op::Pure(code.swapped()), &[right, left]);
            return self.insn(insn, None);
        }
        let value =
            library::operation(&mut self.builder, self.context, (code, data.access.volatile), mode, data.arguments());
        self.define_as(insn, value.unwrap_or_else(|| panic!("no pattern matches '{code}:{mode}'")));
    }
}
