//! Known bits and ranges of integer values, under the conditions of the branches above.
//!
//! A walk visits the dominator tree in preorder. Entering a block that has one way in assumes that edge's condition, and
//! leaving the block's subtree forgets it. A pass drives such a walk with [`Facts::enter`] and [`Facts::learn`], and may
//! start it from what [`Facts::analyze`] has found of loops.

use cranelift_entity::EntityRef;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::{ControlFlow, Dominators, Predecessor};
use rcc_rtl::{Block, Context, Function, Insn, InsnData, Op, Passed, SymbolKind, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::{Known, Orderings, is_tracked};

/// How far a condition is followed back through the definitions of its operands.
const ASSUMPTION_DEPTH: u32 = 3;

enum Undo {
    Value(Value, Option<Known>),
    Relation((Value, Value), Option<Orderings>),
}

pub struct Facts<'a> {
    context: &'a Context<'a>,
    pub(super) values: Vec<Option<Known>>,
    /// What the conditions in force say of pairs of values, the lesser id first.
    relations: FxHashMap<(Value, Value), Orderings>,
    undo: Vec<Undo>,
    /// The blocks whose conditions are in force, each with the length of `undo` before it.
    scopes: Vec<(Block, usize)>,
}

impl<'a> Facts<'a> {
    /// Facts that know only constants.
    pub fn new(function: &Function, context: &'a Context<'a>) -> Facts<'a> {
        // A pass that learns as it goes makes some new values.
        let mut values = Vec::with_capacity(function.value_count() * 5 / 4);
        values.resize(function.value_count(), None);
        Facts { context, values, relations: FxHashMap::default(), undo: Vec::new(), scopes: Vec::new() }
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
                _ => {
                    let Some(known) = of_impure(function, data, index) else { continue };
                    known
                }
            };
            self.set(result, known);
        }
    }

    /// What an analysis would find of a value of mode SI or DI, if that depends on no other value.
    pub fn of_source(function: &Function, value: Value) -> Option<Known> {
        let position = |values: &[Value]| values.iter().position(|&other| other == value);
        match function.kind(value) {
            ValueKind::Parameter(block) if block == function.entry() => {
                Some(of_passed(function.signature.parameters[position(&function[block].parameters)?]))
            }
            ValueKind::Result(insn) => of_impure(function, &function[insn], position(function[insn].results())?),
            _ => None,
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

    /// Ends a walk, and forgets every condition.
    pub(super) fn leave(&mut self) {
        self.scopes.clear();
        self.forget(0);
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

/// What is known of a result of an insn that is no pure operation.
#[inline]
fn of_impure(function: &Function, data: &InsnData, index: usize) -> Option<Known> {
    let mode = function.mode(data.operands[index]);
    match data.op {
        Op::Load | Op::Atomic(_) | Op::CompareAndSwap => {
            Some(Known::extended(mode, data.access.mode.bits(), data.access.signed))
        }
        Op::Call(call) => Some(of_passed(function[call].signature.results[index])),
        Op::IsConstant => Some(Known::range(mode, 0, 1)),
        _ => None,
    }
}

fn of_passed(passed: Passed) -> Known {
    if is_tracked(passed.mode) {
        Known::extended(passed.mode, passed.significant_bits.into(), passed.signed)
    } else {
        Known::any(passed.mode)
    }
}
