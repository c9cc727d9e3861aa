//! Known bits and ranges of every integer value, by conditional propagation.
//!
//! A sweep visits the dominator tree in preorder. Entering a block that has one way in assumes that edge's
//! condition, and leaving the block's subtree forgets it. Only edges that may be taken carry facts to parameters, and a
//! loop's parameters start from the edge that enters it, so constants are found as by sparse conditional constant
//! propagation. Sweeps repeat, widening what keeps changing, until the backward edges bring nothing new.
//!
//! The way out of a loop counts as taken from the first sweep. Waiting for each counter to reach its bound would take
//! more sweeps for every loop in a row or a nest.
//!
//! A pass that wants the conditions too drives a sweep of its own with [`Facts::enter`] and [`Facts::learn`].

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::{ControlFlow, Dominators, Loops, Predecessor};
use rcc_rtl::{Block, Context, Function, Insn, Op, Passed, SymbolKind, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::{Known, Orderings, is_tracked};

/// After this many sweeps, nothing is known of the parameters of loops.
const MOST_SWEEPS: u32 = 6;
/// How far a condition is followed back through the definitions of its operands.
const ASSUMPTION_DEPTH: u32 = 3;

enum Undo {
    Value(Value, Option<Known>),
    Relation((Value, Value), Option<Orderings>),
}

pub struct Facts<'a> {
    context: &'a Context<'a>,
    values: Vec<Option<Known>>,
    /// What the conditions in force say of pairs of values, the lesser id first.
    relations: FxHashMap<(Value, Value), Orderings>,
    undo: Vec<Undo>,
    /// The blocks whose conditions are in force, each with the length of `undo` before it.
    scopes: Vec<(Block, usize)>,
}

impl<'a> Facts<'a> {
    /// Facts that know only constants.
    pub fn new(function: &Function, context: &'a Context<'a>) -> Facts<'a> {
        let values = vec![None; function.value_count()];
        Facts { context, values, relations: FxHashMap::default(), undo: Vec::new(), scopes: Vec::new() }
    }

    /// Finds what holds of each value wherever it is used.
    pub fn analyze(
        function: &Function,
        context: &'a Context<'a>,
        flow: &ControlFlow,
        dominators: &Dominators,
    ) -> Facts<'a> {
        let mut solver = Solver {
            facts: Facts::new(function, context),
            function,
            flow,
            dominators,
            loops: Loops::of(flow),
            is_reached: rcc_rtl::side_table(function.blocks.len()),
            arriving: vec![None; function.value_count()],
        };
        solver.solve();
        solver.facts
    }

    /// What is known of a value of mode SI or DI, under the conditions in force.
    #[inline]
    pub fn of(&self, function: &Function, value: Value) -> Known {
        match function.kind(value) {
            ValueKind::Integer(integer) => Known::constant(integer),
            address @ (ValueKind::Frame(..) | ValueKind::Symbol(..)) => self.of_address(function, address),
            _ => self.values.get(value.index()).copied().flatten().unwrap_or_else(|| Known::any(function.mode(value))),
        }
    }

    #[inline(never)]
    fn of_address(&self, function: &Function, address: ValueKind) -> Known {
        let aligned = |alignment: u64, offset: i64| {
            let low = alignment.max(1) as i64 - 1;
            Known::bits(function.word_mode(), !offset & low, offset & low)
        };
        match address {
            ValueKind::Frame(slot, offset) => aligned(function[slot].alignment, offset),
            ValueKind::Symbol(symbol, offset) => {
                let data = &self.context.module[symbol];
                let is_data = matches!(data.kind, SymbolKind::Object | SymbolKind::Literal) && data.alias_of.is_none();
                aligned(if is_data && data.is_definitive(self.context.target) { data.alignment } else { 1 }, offset)
            }
            _ => Known::any(function.word_mode()),
        }
    }

    /// The size of the symbol or slot that an address names, or 0 if it is not known.
    pub fn object_size(&self, function: &Function, address: ValueKind) -> u64 {
        match address {
            ValueKind::Frame(slot, _) => function[slot].size,
            ValueKind::Symbol(symbol, _) => self.context.module[symbol].size,
            _ => 0,
        }
    }

    /// Whether the options let a loop that does nothing visible be taken to end.
    pub fn assumes_finite_loops(&self) -> bool {
        self.context.options.finite_loops
    }

    /// Records a fact that holds wherever the value is used.
    pub fn set(&mut self, value: Value, known: Known) {
        *self.entry(value) = Some(known);
    }

    fn entry(&mut self, value: Value) -> &mut Option<Known> {
        if value.index() >= self.values.len() {
            self.values.resize(value.index() + 1, None);
        }
        &mut self.values[value.index()]
    }

    /// The outcome of a comparison, if it is certain.
    pub fn decide(&self, function: &Function, code: Code, left: Value, right: Value) -> Option<bool> {
        self.orderings(function, left, right).decide(code, function.mode(left))
    }

    /// The ways in which two values of any mode may be related.
    pub fn orderings(&self, function: &Function, left: Value, right: Value) -> Orderings {
        let mode = function.mode(left);
        let mut orderings = if left == right {
            Orderings::reflexive(mode)
        } else if is_tracked(mode) {
            self.of(function, left).orderings(mode, self.of(function, right))
        } else {
            Orderings::all(mode)
        };
        if let Some(&recorded) = self.relations.get(&(left.min(right), left.max(right))) {
            orderings = orderings & if left <= right { recorded } else { recorded.swapped() };
        }
        orderings
    }

    /// What would be known of the result of an operation, whose `mode` is SI or DI.
    pub fn of_operation(
        &self,
        function: &Function,
        code: Code,
        mode: Mode,
        arguments: &[Value],
        no_signed_wrap: bool,
    ) -> Known {
        if code.is_comparison() {
            let outcome = self.decide(function, code, arguments[0], arguments[1]);
            return outcome.map_or(Known::range(mode, 0, 1), |holds| Known::constant(holds.into()));
        }
        let mut operands = [Known::any(mode); 3];
        for (operand, &argument) in operands.iter_mut().zip(arguments) {
            if !is_tracked(function.mode(argument)) {
                return Known::any(mode);
            }
            *operand = self.of(function, argument);
        }
        Known::of_operation(code, mode, &operands[..arguments.len()], no_signed_wrap)
    }

    /// Records what is known of the results of `insn`.
    pub fn learn(&mut self, function: &Function, insn: Insn) {
        let data = &function[insn];
        for (index, &result) in data.results().iter().enumerate() {
            let mode = function.mode(result);
            if !is_tracked(mode) {
                continue;
            }
            let known = match data.op {
                Op::Pure(code) => self.of_operation(function, code, mode, data.arguments(), data.no_signed_wrap),
                Op::Load | Op::Atomic(_) | Op::CompareAndSwap => {
                    Known::extended(mode, data.access.mode.bits(), data.access.signed)
                }
                Op::Call(call) => of_passed(function[call].signature.results[index]),
                Op::IsConstant => Known::range(mode, 0, 1),
                _ => continue,
            };
            self.set(result, known);
        }
    }

    /// Moves a preorder walk of the dominator tree on to `block`.
    pub fn enter(&mut self, function: &Function, flow: &ControlFlow, dominators: &Dominators, block: Block) {
        while let Some(&(_, mark)) = self.scopes.last().filter(|scope| !dominators.dominates(scope.0, block)) {
            self.scopes.pop();
            self.forget(mark);
        }
        // A loop cannot change the values that were tested on the way in, so its backward edges do not count.
        let mut entrances = flow.predecessors(block).iter().filter(|from| !dominators.dominates(block, from.block));
        if let (Some(&edge), None) = (entrances.next(), entrances.next()) {
            self.scopes.push((block, self.undo.len()));
            self.assume_edge(function, edge);
        } else if block == function.entry() {
            for (&parameter, &passed) in function[block].parameters.iter().zip(&function.signature.parameters) {
                self.set(parameter, of_passed(passed));
            }
        }
    }

    /// Runs `query` as if control had just taken `edge`, which leaves the block that the walk is in.
    pub fn along<T>(&mut self, function: &Function, edge: Predecessor, query: impl FnOnce(&Self) -> T) -> T {
        let mark = self.undo.len();
        self.assume_edge(function, edge);
        let answer = query(self);
        self.forget(mark);
        answer
    }

    /// The edge that `block`, which the walk is in, is sure to leave by.
    pub fn certain_edge(&self, function: &Function, block: Block) -> Option<usize> {
        let data = &function[function.terminator(block)];
        match data.op {
            Op::Branch(code) => self.decide(function, code, data.argument(0), data.argument(1)).map(|to| (!to).into()),
            Op::Switch(switch) => {
                self.of(function, data.argument(0)).as_constant().map(|value| function[switch].edge_for(value))
            }
            _ => None,
        }
    }

    fn forget(&mut self, mark: usize) {
        for undo in self.undo.drain(mark..).rev() {
            match undo {
                Undo::Value(value, known) => self.values[value.index()] = known,
                Undo::Relation(pair, Some(orderings)) => _ = self.relations.insert(pair, orderings),
                Undo::Relation(pair, None) => _ = self.relations.remove(&pair),
            }
        }
    }

    fn assume_edge(&mut self, function: &Function, from: Predecessor) {
        let data = &function[function.terminator(from.block)];
        match data.op {
            Op::Branch(code) => {
                let is_float = function.mode(data.argument(0)).is_float();
                let code = if from.edge == 0 { code } else { code.reversed(is_float) };
                self.assume(function, code, data.argument(0), data.argument(1), ASSUMPTION_DEPTH);
            }
            // Searching a large switch once for each edge would be quadratic.
            Op::Switch(switch) if from.edge > 0 && function[switch].cases.len() <= 64 => {
                let mode = function.mode(data.argument(0));
                let cases = function[switch].cases.iter().filter(|case| case.edge == from.edge);
                if let Some(known) = cases.map(|case| Known::range(mode, case.low, case.high)).reduce(Known::join) {
                    self.narrow(function, data.argument(0), known, ASSUMPTION_DEPTH);
                }
            }
            _ => {}
        }
    }

    fn assume(&mut self, function: &Function, code: Code, left: Value, right: Value, depth: u32) {
        let mode = function.mode(left);
        let holding = Orderings::of(code, mode);
        let pair = (left.min(right), left.max(right));
        let holding = if left <= right { holding } else { holding.swapped() };
        let earlier = self.relations.insert(pair, holding);
        if let Some(earlier) = earlier {
            self.relations.insert(pair, earlier & holding);
        }
        self.undo.push(Undo::Relation(pair, earlier));
        if !is_tracked(mode) {
            return;
        }
        for (code, value, other) in [(code, left, right), (code.swapped(), right, left)] {
            if function.is_variable(value)
                && let Some(known) = self.of(function, value).given(mode, code, self.of(function, other))
            {
                self.narrow(function, value, known, depth);
            }
        }
    }

    /// Adds to what is known of `value`, and so of the values that it was computed from.
    fn narrow(&mut self, function: &Function, value: Value, known: Known, depth: u32) {
        let mode = function.mode(value);
        if !function.is_variable(value) || !is_tracked(mode) {
            return;
        }
        let before = self.of(function, value);
        let Some(known) = before.meet(mode, known).filter(|&known| known != before) else { return };
        let old = self.entry(value).replace(known);
        self.undo.push(Undo::Value(value, old));
        let Some(data) = function.definition(value) else { return };
        if depth == 0 {
            return;
        }
        let Op::Pure(code) = data.op else { return };
        let (first, last) = (data.argument(0), data.argument(data.arguments().len() - 1));
        let first_mode = function.mode(first);
        let implied = match (code, function.integer(last)) {
            _ if code.is_comparison() => {
                if let Some(outcome) = known.as_constant() {
                    let code = if outcome != 0 { code } else { code.reversed(first_mode.is_float()) };
                    self.assume(function, code, first, last, depth - 1);
                }
                return;
            }
            (Code::And, Some(mask)) => Known::bits(mode, known.zeros & mask, known.ones),
            (Code::And | Code::Ior, _) => {
                let both = if code == Code::And {
                    Known::bits(mode, 0, known.ones)
                } else {
                    Known::bits(mode, known.zeros, 0)
                };
                self.narrow(function, last, both, depth - 1);
                both
            }
            (Code::Plus, Some(addend)) => {
                Known::of_operation(Code::Minus, mode, &[known, Known::constant(addend)], false)
            }
            (Code::SignExtend | Code::ZeroExtend, _) => {
                Known::of_operation(Code::Truncate, first_mode, &[known], false)
            }
            _ => return,
        };
        self.narrow(function, first, implied, depth - 1);
    }
}

fn of_passed(passed: Passed) -> Known {
    if is_tracked(passed.mode) {
        Known::extended(passed.mode, passed.significant_bits.into(), passed.signed)
    } else {
        Known::any(passed.mode)
    }
}

struct Solver<'a, 'f> {
    facts: Facts<'a>,
    function: &'f Function,
    flow: &'f ControlFlow,
    dominators: &'f Dominators,
    loops: Rc<Loops>,
    is_reached: SecondaryMap<Block, bool>,
    /// For each parameter, the join of the arguments that this sweep has sent to it.
    arriving: Vec<Option<Known>>,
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
                    self.facts.values[parameter.index()] = self.arriving[parameter.index()];
                }
                return;
            }
            self.arriving.fill(None);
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
        let Some((assumed, arrived)) = self.facts.values[parameter.index()].zip(self.arriving[parameter.index()])
        else {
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
        for &block in &self.dominators.order {
            if !self.is_reached[block] {
                skipped.push(block);
                continue;
            }
            self.facts.enter(function, self.flow, self.dominators, block);
            for parameter in &function[block].parameters {
                if let Some(arrived) = self.arriving[parameter.index()] {
                    let assumed = &mut self.facts.values[parameter.index()];
                    *assumed = Some(assumed.map_or(arrived, |assumed| assumed.join(arrived)));
                }
            }
            function[block].insns.iter().for_each(|&insn| self.facts.learn(function, insn));
            let certain = self.facts.certain_edge(function, block);
            let around = self.loops.loop_of(block);
            for (index, edge) in function[block].edges.iter().enumerate() {
                let leaves_loop = || around.is_some_and(|around| !self.loops.contains(around, edge.target));
                if certain.is_none_or(|certain| certain == index) || leaves_loop() {
                    self.follow(block, index);
                }
            }
        }
        self.facts.scopes.clear();
        self.facts.forget(0);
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
                    let known = facts.of(function, argument);
                    let arriving = &mut self.arriving[parameter.index()];
                    *arriving = Some(arriving.map_or(known, |earlier| earlier.join(known)));
                }
            }
        });
    }
}
