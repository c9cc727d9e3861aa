//! Decides whether a fault that only some paths have can happen, by finding inputs that take one of them.
//!
//! The search goes backward from the fault to the entry, never around a loop, and notes the edge by which it leaves each
//! block. That gives each phi one operand. The guards on the path are then constants, or constraints on *atoms*: the
//! values that they compare with constants. A path counts if each atom can meet its constraints, and the atoms that
//! lead to the fault are made of different free inputs. So
//!
//! ```c
//! if (n > 0) x = f();   if (n > 5) use(x);
//! ```
//!
//! has no such path, and neither has one whose two conditions call a function that can be seen here.

use cranelift_entity::EntityRef;
use rcc_base::Arrange;
use rcc_front::{BinaryOperator, Comparison, ExpressionKind, Linkage, Storage, SwitchId, TypeKind};
use rustc_hash::FxHashMap;

use crate::graph::{Block, Cell, Guard, Node, Value};
use crate::propagate::Analysis;
use crate::range::Range;

/// How many blocks one search may visit, and how deep it looks into a condition.
const SEARCH_LIMIT: usize = 600;
const DEPTH_LIMIT: u32 = 8;
/// How many blocks are searched for the way back to a loop's header.
const LOOP_LIMIT: usize = 128;

/// Where a path must come from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// The value comes, through phis, from one that the test accepts.
    Value(Value, &'a dyn Fn(Value) -> bool),
    /// The path goes through this block.
    Block(Block),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Atom {
    Value(Value),
    Cell(Cell),
}

struct Constraint {
    /// One of the values that the atom stands for.
    value: Value,
    range: Range,
    excluded: Vec<Range>,
    /// It is on the part of the path that decides whether the fault happens.
    is_decisive: bool,
}

pub struct Search<'a> {
    analysis: &'a Analysis<'a>,
    /// Whether the function's callers can pass anything.
    has_free_parameters: bool,
    /// Whether some paths avoid the fault. If none does, its callers cannot avoid it but by never running it.
    has_choice: bool,
    /// A value that must not be zero.
    pub nonzero: Option<Value>,
    /// From the fault backward.
    path: Vec<Block>,
    chosen: FxHashMap<Block, usize>,
    budget: usize,
    constraints: Vec<(Atom, Constraint)>,
}

impl<'a> Search<'a> {
    pub fn new(analysis: &'a Analysis<'a>, has_free_parameters: bool) -> Search<'a> {
        let (path, chosen, constraints) = Default::default();
        Search {
            analysis,
            has_free_parameters,
            has_choice: true,
            nonzero: None,
            path,
            chosen,
            budget: SEARCH_LIMIT,
            constraints,
        }
    }

    /// The value, or any for `Origin::Block`, with which a path to `end` starts.
    pub fn find(&mut self, end: Block, origin: Origin) -> Option<Value> {
        // A value that no phi chooses is decided by every guard since it was made.
        let graph = &self.analysis.graph;
        let fork = if let Origin::Value(value, _) = origin { graph.values[value].block } else { end };
        self.has_choice = match origin {
            Origin::Value(value, _) => self.offers_choice(value, end),
            Origin::Block(_) => true,
        };
        self.visit(end, Some(origin), fork, Value::new(0))
    }

    /// Whether a value that is used in `end` is anything but what it is on entry to the loops around that block.
    pub fn offers_choice(&self, mut value: Value, end: Block) -> bool {
        let analysis = self.analysis;
        while analysis.graph.node(value) == Node::Phi {
            let block = analysis.graph.values[value].block;
            let mut entering = analysis.incoming(value).filter(|entry| analysis.order.precedes(entry.0, block));
            let (Some((_, only)), None) = (entering.next(), entering.next()) else { return true };
            if !self.is_in_loop(end, block) {
                return true;
            }
            value = only;
        }
        false
    }

    fn is_in_loop(&self, block: Block, header: Block) -> bool {
        let (mut seen, mut next) = (vec![block], 0);
        while let Some(&block) = seen.get(next) {
            for &successor in &self.analysis.graph.blocks[block].successors {
                if successor == header {
                    return true;
                } else if self.analysis.order.dominates(header, successor)
                    && seen.len() < LOOP_LIMIT
                    && !seen.contains(&successor)
                {
                    seen.push(successor);
                }
            }
            next += 1;
        }
        false
    }

    /// `open` is what is still to be passed. Once that is nothing, the guards below `fork` are the decisive ones.
    fn visit(&mut self, block: Block, mut open: Option<Origin>, mut fork: Block, mut found: Value) -> Option<Value> {
        let (analysis, graph) = (self.analysis, &self.analysis.graph);
        self.budget = self.budget.checked_sub(1)?;
        match open {
            Some(Origin::Block(wanted)) if wanted == block => (open, fork) = (None, block),
            Some(Origin::Block(wanted)) if analysis.order.precedes(block, wanted) => return None,
            Some(Origin::Value(value, accepts)) if graph.node(value) != Node::Phi => {
                (open, found) = (None, accepts(value).then_some(value)?);
            }
            _ => {}
        }
        self.path.push(block);
        let mut result = None;
        if block.index() == 0 {
            result = (open.is_none() && self.is_feasible(fork).is_some()).then_some(found);
        }
        for (number, &source) in graph.blocks[block].predecessors.iter().enumerate() {
            if result.is_some() || !analysis.is_live[source] || !analysis.order.precedes(source, block) {
                continue;
            }
            self.chosen.insert(block, number);
            result = match open {
                Some(Origin::Value(phi, accepts)) if graph.values[phi].block == block => {
                    let next = Origin::Value(graph.resolve(graph.phis[&phi][number]), accepts);
                    self.visit(source, Some(next), analysis.order.parent(block), found)
                }
                _ => self.visit(source, open, fork, found),
            };
        }
        self.chosen.remove(&block);
        self.path.pop();
        result
    }

    fn is_feasible(&mut self, fork: Block) -> Option<()> {
        let (analysis, graph) = (self.analysis, &self.analysis.graph);
        self.constraints.clear();
        self.budget = self.budget.saturating_sub(self.path.len() / 8);

        let decisive = self.path.iter().position(|&block| block == fork)?;
        for index in 0..self.path.len() {
            let (data, is_decisive) = (&graph.blocks[self.path[index]], index < decisive);
            if is_decisive && index > 0 && data.may_stop && !analysis.order.dominates(self.path[index], self.path[0]) {
                return None;
            }
            match data.guard {
                Guard::Nothing => {}
                Guard::Unknown => (!is_decisive).then_some(())?,
                Guard::Is(value, truth) => self.require_truth(value, truth, is_decisive, 0)?,
                Guard::Case(value, range) => self.require(value, range, &[], is_decisive)?,
                Guard::Default(_, switch) if is_decisive && self.names_every_enumerator(switch) => return None,
                Guard::Default(value, switch) => {
                    self.require(value, Range::ANY, &analysis.cases(switch).collect::<Vec<_>>(), is_decisive)?
                }
            }
        }
        if let Some(value) = self.nonzero {
            self.require(value, Range::ANY, &[Range::ZERO], true)?;
        }
        let mut owners = FxHashMap::default();
        for (_, constraint) in &self.constraints {
            self.can_be_met(constraint).then_some(())?;
            let mut inputs = Vec::new();
            let is_free = self.find_inputs(constraint.value, 0, &mut inputs);
            (is_free || !constraint.is_decisive).then_some(())?;
            for input in inputs {
                let (owner, is_decisive) = *owners.entry(input).or_insert((constraint.value, constraint.is_decisive));
                (owner == constraint.value || !is_decisive && !constraint.is_decisive).then_some(())?;
            }
        }
        Some(())
    }

    fn names_every_enumerator(&self, switch: SwitchId) -> bool {
        let unit = self.analysis.unit;
        let value = unit[switch].value;
        let written = if let ExpressionKind::Convert(inner) = unit[value].kind { inner } else { value };
        match unit.types.kind(unit[written].ty) {
            TypeKind::Enum(id) => unit[switch].cases.len() + 1 >= unit.types.enums[id].enumerators.len(),
            _ => false,
        }
    }

    /// What a value is on this path, without conversions that keep it.
    fn on_path(&self, mut value: Value) -> Value {
        let graph = &self.analysis.graph;
        loop {
            value = graph.resolve(value);
            let data = graph.values[value];
            value = match (data.node, self.chosen.get(&data.block)) {
                (Node::Phi, Some(&number)) => graph.phis[&value][number],
                (Node::Convert(inner), _)
                    if Range::of(data.format).contains(self.analysis.range(inner, data.block)) =>
                {
                    inner
                }
                _ => return value,
            };
        }
    }

    fn range(&self, value: Value, depth: u32) -> Range {
        let value = self.on_path(value);
        let data = self.analysis.graph.values[value];
        let of = |operand| self.range(operand, depth + 1);
        let known = self.analysis.range(value, data.block);
        known.meet(match (data.node, data.format) {
            _ if depth == DEPTH_LIMIT => known,
            (Node::Convert(inner), Some(format)) => of(inner).wrapped(format),
            (Node::Binary(operator, left, right), Some(format)) => of(left).apply(operator, of(right), format, true),
            (Node::Differs(left, right), _) => of(left).compared(Comparison::NotEqual, of(right)),
            (Node::Less(left, right), _) => of(left).compared(Comparison::Less, of(right)),
            (Node::Not(inner), _) => Range::exactly(1).plus(of(inner).negated()),
            _ => known,
        })
    }

    fn require_truth(&mut self, value: Value, truth: bool, is_decisive: bool, depth: u32) -> Option<()> {
        let value = self.on_path(value);
        let (comparison, left, right) = match self.analysis.graph.node(value) {
            _ if depth == DEPTH_LIMIT => return None,
            Node::Not(inner) => return self.require_truth(inner, !truth, is_decisive, depth + 1),
            Node::Differs(left, right) => (Comparison::NotEqual, left, right),
            Node::Less(left, right) => (Comparison::Less, left, right),
            _ => return self.require(value, Range::exactly(truth.into()), &[], is_decisive),
        };
        // A loop that comes earlier may have run any number of turns.
        let is_carried = |operand| {
            let data = self.analysis.graph.values[self.analysis.graph.resolve(operand)];
            data.node == Node::Phi && self.analysis.is_loop_header(data.block)
        };
        if !is_decisive && (is_carried(left) || is_carried(right)) {
            return Some(());
        }
        let comparison = if truth { comparison } else { comparison.negated() };
        let (operand, comparison, number) = match (self.range(left, 0).constant(), self.range(right, 0).constant()) {
            _ if self.on_path(left) == self.on_path(right) => return comparison.holds(0, 0).then_some(()),
            (_, Some(number)) => (left, comparison, number),
            (Some(number), _) => (right, comparison.swapped(), number),
            _ => {
                (!self.range(left, 0).satisfying(comparison, self.range(right, 0)).is_empty()).then_some(())?;
                return self.require(value, Range::exactly(truth.into()), &[], is_decisive);
            }
        };
        let is_test = matches!(
            self.analysis.graph.node(self.on_path(operand)),
            Node::Not(_) | Node::Differs(..) | Node::Less(..)
        );
        match comparison {
            Comparison::Equal | Comparison::NotEqual if is_test && number == 0 => {
                self.require_truth(operand, comparison == Comparison::NotEqual, is_decisive, depth + 1)
            }
            Comparison::NotEqual => self.require(operand, Range::ANY, &[Range::exactly(number)], is_decisive),
            _ => self.require(operand, Range::ANY.satisfying(comparison, Range::exactly(number)), &[], is_decisive),
        }
    }

    fn require(&mut self, value: Value, range: Range, excluded: &[Range], is_decisive: bool) -> Option<()> {
        let (value, known) = (self.on_path(value), self.range(value, 0));
        if known.meet(range).is_empty() || excluded.iter().any(|it| it.contains(known)) {
            return None;
        } else if range.contains(known) && excluded.iter().all(|it| it.meet(known).is_empty()) {
            return Some(());
        }
        let atom = self.atom(value);
        if self.constraints.iter().all(|entry| entry.0 != atom) {
            self.constraints.push((atom, Constraint { value, range: known, excluded: Vec::new(), is_decisive }));
        }
        let (_, constraint) = self.constraints.iter_mut().find(|entry| entry.0 == atom)?;
        constraint.range = constraint.range.meet(range);
        constraint.excluded.extend(excluded);
        constraint.excluded.arrange_by_key(|it| it.low);
        constraint.is_decisive |= is_decisive;
        Some(())
    }

    fn atom(&self, value: Value) -> Atom {
        if let Node::Load(cell) = self.analysis.graph.node(value) { Atom::Cell(cell) } else { Atom::Value(value) }
    }

    fn can_be_met(&self, constraint: &Constraint) -> bool {
        let Constraint { value, mut range, ref excluded, .. } = *constraint;
        let bits = match self.analysis.graph.node(value) {
            Node::Binary(BinaryOperator::And, _, mask) => self.range(mask, 0).constant().map(i128::count_ones),

            _ => None,
        };
        for hole in excluded {
            range.low = if hole.low <= range.low { range.low.max(hole.high + 1) } else { range.low };
        }
        !range.is_empty() && bits.is_none_or(|bits| bits >= usize::BITS || excluded.len() < 1 << bits)
    }

    /// Lists what a value is computed from, and says whether each of those can be anything.
    fn find_inputs(&self, value: Value, depth: u32, inputs: &mut Vec<Atom>) -> bool {
        let (unit, graph, value) = (self.analysis.unit, &self.analysis.graph, self.on_path(value));
        let is_free = match graph.node(value) {
            Node::Constant(_) => return true,
            Node::Parameter(_) => self.has_free_parameters || !self.has_choice,
            Node::Load(cell) if graph.stored_cells.contains(&cell) => false,
            Node::Load(Cell::Object(object)) => {
                unit[object].symbol.linkage == Linkage::External && unit[object].storage != Storage::Automatic
            }
            Node::Load(_) => self.has_free_parameters || !self.has_choice,
            Node::Result(call) => unit.direct_callee(graph.calls[call].callee).is_some_and(|it| {
                unit[it].body.is_none() && !unit[it].attributes.pure && !unit[it].attributes.is_const
            }),
            node @ (Node::Convert(_) | Node::Not(_) | Node::Binary(..) | Node::Differs(..) | Node::Less(..))
                if depth < DEPTH_LIMIT =>
            {
                let mut is_free = true;
                node.with_operands(|operand| {
                    is_free &= self.find_inputs(operand, depth + 1, inputs);
                    operand
                });
                return is_free;
            }
            _ => false,
        };
        inputs.push(self.atom(value));
        is_free
    }
}
