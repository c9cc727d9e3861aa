//! One pass over the blocks, in an order where each comes after all that lead to it but by a loop.
//!
//! It finds which blocks can run, gives equal values one name, and gives each value a range. A guard narrows the
//! ranges of what it tests, in the blocks that it dominates. A loop's phi is known only if it counts in one direction.

use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_front::{BinaryOperator, Comparison, IntegerFormat, SwitchId, TranslationUnit};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::{Block, Cell, Graph, Guard, Node, Value, ValueData};
use crate::range::Range;
use crate::ssa::Order;

/// How many of the latest facts about a value are consulted.
const FACT_LIMIT: usize = 32;
/// Through how many operations a guard narrows what it tests.
const NARROWING_DEPTH: u32 = 6;

/// A graph, and all that is known of it.
pub struct Analysis<'a> {
    pub unit: &'a TranslationUnit,
    pub graph: Graph,
    pub order: Order,
    pub is_live: SecondaryMap<Block, bool>,
    /// It is `Undefined`, or a phi that such a value reaches other than around a loop.
    pub may_be_undefined: SecondaryMap<Value, bool>,
    ranges: SecondaryMap<Value, Range>,
    facts: SecondaryMap<Value, SmallVec<[(Block, Range); 1]>>,
}

/// Yields nothing if a loop is entered in the middle in a way that one pass cannot follow.
pub fn run(unit: &TranslationUnit, graph: Graph, order: Order) -> Option<Analysis<'_>> {
    let (is_live, may_be_undefined, facts) = Default::default();
    let ranges = SecondaryMap::with_default(Range::ANY);
    let mut analysis = Analysis { unit, graph, order, is_live, may_be_undefined, ranges, facts };
    let mut names = FxHashMap::default();
    for block in analysis.order.blocks.clone() {
        let is_entered = analysis.graph.blocks[block].predecessors.iter().any(|&it| analysis.is_live[it]);
        analysis.is_live[block] = block.index() == 0 || is_entered && analysis.enter(block).is_some();
        if !analysis.is_live[block] {
            continue;
        }
        let data = &analysis.graph.blocks[block];
        if data.successors.iter().any(|&it| analysis.order.precedes(it, block) && !analysis.is_live[it]) {
            return None;
        }
        let (phis, values) = (data.phis.clone(), data.values.clone());
        phis.into_iter().for_each(|(_, phi)| analysis.merge(phi, block));
        values.for_each(|number| analysis.define(Value::from_u32(number), &mut names));
    }
    Some(analysis)
}

impl Analysis<'_> {
    /// The values that something can have in a block.
    pub fn range(&self, value: Value, block: Block) -> Range {
        let value = self.graph.resolve(value);
        let facts = self.facts[value].iter().rev().take(FACT_LIMIT);
        facts
            .filter(|fact| self.order.dominates(fact.0, block))
            .fold(self.ranges[value], |range, fact| range.meet(fact.1))
    }

    /// The operands of a phi that can reach it, each with the block that it comes from.
    pub fn incoming(&self, phi: Value) -> impl Iterator<Item = (Block, Value)> {
        let sources = &self.graph.blocks[self.graph.values[phi].block].predecessors;
        let all = sources.iter().copied().zip(self.graph.phis[&phi].iter().map(|&it| self.graph.resolve(it)));
        all.filter(|&(source, _)| self.is_live[source])
    }

    pub fn is_loop_header(&self, block: Block) -> bool {
        self.graph.blocks[block]
            .predecessors
            .iter()
            .any(|&it| self.order.is_reached(it) && !self.order.precedes(it, block))
    }

    /// Takes note of a block's guard, or yields nothing if it cannot hold.
    fn enter(&mut self, block: Block) -> Option<()> {
        match self.graph.blocks[block].guard {
            Guard::Nothing | Guard::Unknown => Some(()),
            Guard::Is(value, truth) => self.narrow(value, Range::exactly(truth.into()), block, 0),
            Guard::Case(value, range) => self.narrow(value, range, block, 0),
            Guard::Default(value, switch) => {
                let mut range = self.range(value, block);
                for case in self.cases(switch) {
                    range.low = if case.low <= range.low { range.low.max(case.high + 1) } else { range.low };
                }
                for case in self.cases(switch).rev() {
                    range.high = if case.high >= range.high { range.high.min(case.low - 1) } else { range.high };
                }
                self.narrow(value, range, block, 0)
            }
        }
    }

    pub fn cases(&self, switch: SwitchId) -> impl DoubleEndedIterator<Item = Range> {
        self.unit[switch].cases.iter().map(|case| Range::new(case.low as i128, case.high as i128))
    }

    fn narrow(&mut self, value: Value, wanted: Range, block: Block, depth: u32) -> Option<()> {
        let value = self.graph.resolve(value);
        let (known, data) = (self.range(value, block), self.graph.values[value]);
        let range = known.meet(wanted);
        if range.is_empty() {
            return None;
        } else if range == known || depth == NARROWING_DEPTH || data.format.is_none() {
            return Some(());
        }
        self.facts[value].push((block, range));
        match data.node {
            Node::Not(inner) => self.narrow(inner, Range::exactly(1 - range.low), block, depth + 1),
            Node::Differs(left, right) | Node::Less(left, right) if self.graph.values[left].format.is_some() => {
                let comparison =
                    if matches!(data.node, Node::Less(..)) { Comparison::Less } else { Comparison::NotEqual };
                let comparison = if range.low == 1 { comparison } else { comparison.negated() };
                let (first, second) = (self.range(left, block), self.range(right, block));
                self.narrow(left, first.satisfying(comparison, second), block, depth + 1)?;
                self.narrow(right, second.satisfying(comparison.swapped(), first), block, depth + 1)
            }
            Node::Convert(inner) => match (self.graph.values[inner].format, data.format) {
                _ if Range::of(data.format).contains(self.range(inner, block)) => {
                    self.narrow(inner, range, block, depth + 1)
                }
                (Some(from), Some(to))
                    if from.width <= to.width
                        && Range::of(Some(from)).contains(range.wrapped(IntegerFormat { width: to.width, ..from })) =>
                {
                    self.narrow(inner, range.wrapped(from), block, depth + 1)
                }
                _ => Some(()),
            },
            Node::Binary(operator @ (BinaryOperator::Add | BinaryOperator::Subtract), left, right) => {
                let step = self.range(right, block);
                let before = range.plus(if operator == BinaryOperator::Add { step.negated() } else { step });
                self.narrow(left, before.wrapped(data.format?), block, depth + 1)
            }
            _ => Some(()),
        }
    }

    /// By how much one turn of a loop changes its phi, if by a constant.
    pub fn step(&self, phi: Value, next: Value) -> Option<i128> {
        match self.graph.node(next) {
            _ if self.graph.resolve(next) == phi => Some(0),
            Node::Binary(operator, left, right) if self.graph.resolve(left) == phi => {
                match (operator, self.graph.node(right)) {
                    (BinaryOperator::Add, Node::Constant(step)) => Some(step.into()),
                    (BinaryOperator::Subtract, Node::Constant(step)) => Some(-i128::from(step)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn merge(&mut self, phi: Value, block: Block) {
        let all = Range::of(self.graph.values[phi].format);
        let entering: SmallVec<[_; 4]> = self.incoming(phi).filter(|&(source, _)| source != block).collect();
        let ranges = entering.iter().map(|&(source, value)| self.range(value, source));
        let mut range = ranges.reduce(Range::join).map_or(all, |range| range.meet(all));
        let mut is_one_value = entering.iter().all(|entry| entry.1 == entering[0].1);
        let sources = self.graph.blocks[block].predecessors.iter().zip(&self.graph.phis[&phi]);
        for (_, &next) in sources.filter(|&(&it, _)| self.order.is_reached(it) && !self.order.precedes(it, block)) {
            range = match self.step(phi, next) {
                Some(0) => continue,
                Some(1..) if range.low >= all.low => Range::new(range.low, all.high),
                Some(..0) if all.low < 0 => Range::new(all.low, range.high),
                _ => all,
            };
            is_one_value = false;
        }
        self.may_be_undefined[phi] = entering.iter().any(|entry| self.may_be_undefined[entry.1]);
        self.ranges[phi] = range;
        if let (true, Some(&(_, value))) = (is_one_value, entering.first()) {
            self.rename(phi, value, range);
        }
    }

    fn rename(&mut self, value: Value, original: Value, range: Range) {
        let block = self.graph.values[value].block;
        self.graph.values[value].node = Node::Copy(original);
        if !range.contains(self.range(original, block)) {
            self.facts[original].push((block, range));
        }
    }

    fn define(&mut self, value: Value, names: &mut FxHashMap<(Node, Option<IntegerFormat>), Value>) {
        let ValueData { node, format, block } = self.graph.values[value];
        let mut node = match node.with_operands(|operand| self.graph.resolve(operand)) {
            Node::Copy(original) => return self.graph.values[value].node = Node::Copy(self.graph.resolve(original)),
            Node::Differs(left, right)
                if self.ranges[right] == Range::ZERO && Range::new(0, 1).contains(self.ranges[left]) =>
            {
                return self.graph.values[value].node = Node::Copy(left);
            }
            Node::Result(call) if let Some(argument) = self.returned_argument(call) => {
                return self.graph.values[value].node = Node::Copy(self.graph.resolve(argument));
            }
            Node::Constant(_) | Node::Binary(..) if format.is_none() => Node::Unknown,
            node => node,
        };
        let range = self.evaluate(node, format, block).filter(|range| !range.is_empty()).unwrap_or(Range::of(format));
        if let Some(number) = range.constant()
            && !matches!(node, Node::Result(_))
        {
            node = Node::Constant(number as i64);
        }
        (self.graph.values[value].node, self.ranges[value]) = (node, range);
        self.may_be_undefined[value] = matches!(node, Node::Undefined(_));
        if matches!(
            node,
            Node::Unknown | Node::Undefined(_) | Node::Parameter(_) | Node::Load(_) | Node::Result(_) | Node::Stack(..)
        ) {
            return;
        }
        let name = names.entry((node, format)).or_insert(value);
        let is_everywhere = matches!(node, Node::Constant(_) | Node::Object(_) | Node::String(_) | Node::Function(_));
        if *name != value && (is_everywhere || self.order.dominates(self.graph.values[*name].block, block)) {
            self.rename(value, *name, range);
        } else {
            *name = value;
        }
    }

    fn evaluate(&self, node: Node, format: Option<IntegerFormat>, block: Block) -> Option<Range> {
        let (of, format) = (|value| self.range(value, block), format?);
        let not_null = Range::new(1, format.bounds().1);
        let is_number = |value| self.graph.values[value].format.is_some();
        Some(match node {
            Node::Constant(bits) => Range::exactly(bits.into()).wrapped(format),
            Node::Convert(inner) => of(inner).wrapped(format),
            Node::Binary(operator, left, right) => {
                of(left).apply(operator, of(right), format, self.unit.dialect.wrapping_overflow)
            }
            Node::Differs(left, right) | Node::Less(left, right)
                if left == right && is_number(left) && !self.may_be_undefined[left] =>
            {
                Range::ZERO
            }
            Node::Differs(left, right) if let Some(differs) = self.differ_as_addresses(left, right) => {
                Range::exactly(differs.into())
            }
            Node::Differs(left, right) => of(left).compared(Comparison::NotEqual, of(right)),
            Node::Less(left, right) => of(left).compared(Comparison::Less, of(right)),
            Node::Not(inner) => Range::exactly(1).plus(of(inner).negated()).meet(Range::new(0, 1)),
            Node::Object(object) if !self.unit[object].symbol.is_weak => not_null,
            Node::Function(function) if !self.unit[function].symbol.is_weak => not_null,
            Node::String(_) | Node::Stack(..) => not_null,
            Node::Member(base, _) | Node::Offset(base, _) if of(base).low > 0 => not_null,
            Node::Result(call) => self.result_range(call, block)?,
            Node::Load(Cell::Field(field)) => Range::of(Some(IntegerFormat {
                width: self.unit.types.fields[field].bit_field?.width.into(),
                ..format
            })),
            _ => return None,
        })
    }

    /// Whether two addresses of whole objects differ.
    fn differ_as_addresses(&self, left: Value, right: Value) -> Option<bool> {
        let is_local = |value| match self.graph.node(value) {
            Node::Object(it) => self.unit[it].storage == rcc_front::Storage::Automatic,
            _ => false,
        };
        let is_other = |value| matches!(self.graph.node(value), Node::Object(_) | Node::Parameter(_) | Node::String(_));
        (is_local(left) && is_other(right) || is_local(right) && is_other(left)).then_some(true)
    }
}
