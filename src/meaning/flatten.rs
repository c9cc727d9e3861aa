//! Turns branches and short loops into formulas, by running them on formulas in place of numbers.
//!
//! A branch on something that is not constant splits the run in two, and each half remembers the tests on its *path*.
//! The run that is furthest behind goes on first, so runs that reach one block meet there, and become one again with a
//! choice for each value that differs. A counted loop is thereby simply unrolled. Any other is followed for as many turns as
//! a word has bits, and beyond that its results are unknown.

use std::cell::RefCell;

use indexmap::IndexSet;
use rcc_base::Arrange;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::{ControlFlow, Loops};
use rcc_rtl::{Block, Context, Function, Insn, InsnData, Op, Symbol, Value, ValueKind};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::formula::{Graph, NodeId, Table};

/// In bytes.
const LARGEST_TABLE: u64 = 4096;

/// A load from a constant table.
pub struct TableLoad {
    pub table: Table,
    pub index: Value,
    pub offset: i64,
}

/// What is needed to read a function's insns as formulas.
pub struct Reader<'a> {
    pub function: &'a Function,
    pub flow: &'a ControlFlow,
    pub loops: &'a Loops,
    context: &'a Context<'a>,
    tables: RefCell<FxHashMap<Symbol, Option<Table>>>,
    /// A load beyond its table gives an unknown value. Otherwise it is taken not to happen.
    pub checks_bounds: bool,
}

/// Where a run ends.
pub struct Span<'a> {
    pub start: Block,
    /// Whether the start's insns are run, or only its terminator.
    pub is_whole: bool,
    /// `None` for the function's return.
    pub end: Option<Block>,
    /// Values to give besides those that are passed to the end.
    pub kept: &'a [Value],
    /// In insns.
    pub budget: u32,
}

pub struct Flattened {
    pub graph: Graph,
    /// The value that each input stands for.
    pub inputs: Vec<Value>,
    /// What is passed to the end, and then what is kept.
    pub outputs: Vec<NodeId>,
    /// How many insns were run on all paths together.
    pub steps: u32,
}

type Test = (NodeId, bool);
/// The positions of the headers of the loops around a block, and then its own.
type Progress = SmallVec<[u32; 4]>;

#[derive(Clone)]
struct Run {
    /// `None` once it has ended.
    block: Option<Block>,
    progress: Progress,
    passed: SmallVec<[NodeId; 4]>,
    path: Vec<Test>,
    values: FxHashMap<Value, NodeId>,
}

struct Flattener<'a> {
    reader: &'a Reader<'a>,
    span: &'a Span<'a>,
    graph: Graph,
    inputs: IndexSet<Value, FxBuildHasher>,
    runs: Vec<Run>,
    steps: u32,
    /// Some run had not ended when it was given up, and these were the tests on its way.
    abandoned: Vec<Vec<Test>>,
}

impl<'a> Reader<'a> {
    pub fn new(
        function: &'a Function,
        context: &'a Context<'a>,
        flow: &'a ControlFlow,
        loops: &'a Loops,
    ) -> Reader<'a> {
        Reader { function, flow, loops, context, tables: RefCell::default(), checks_bounds: false }
    }

    pub fn table_load(&self, data: &InsnData) -> Option<TableLoad> {
        let function = self.function;
        if data.op != Op::Load || !data.access.is_plain() || !function.mode(data.result()).is_integer() {
            return None;
        }
        let sum = function.definition(data.argument(0)).filter(|sum| sum.op == Op::Pure(Code::Plus))?;
        let ValueKind::Symbol(symbol, offset) = function.kind(sum.argument(1)) else { return None };
        let read = || rcc_opt::memory::constant::bytes(self.context, symbol, LARGEST_TABLE).map(Table::from);
        let table = self.tables.borrow_mut().entry(symbol).or_insert_with(read).clone()?;
        Some(TableLoad { table, index: sum.argument(0), offset })
    }

    /// Whether the insn computes an integer from integers.
    pub fn is_operation(&self, data: &InsnData) -> bool {
        let is_integer = |&operand: &Value| self.function.mode(operand).is_integer();
        matches!(data.op, Op::Pure(code) if !matches!(code, Code::High | Code::LoSum))
            && data.operands.iter().all(is_integer)
    }

    /// Whether a block does nothing but compute integers and branch on them.
    pub fn is_plain(&self, block: Block) -> bool {
        let function = self.function;
        let is_plain = |&insn: &Insn| match function[insn].op {
            Op::Jump | Op::Return => true,
            Op::Branch(_) => function.mode(function[insn].argument(0)).is_integer(),
            _ => self.is_operation(&function[insn]) || self.table_load(&function[insn]).is_some(),
        };
        function[block].label.is_none() && function[block].insns.iter().all(is_plain)
    }

    /// The formula of an operation or of a load from a table.
    pub fn formula(
        &self,
        data: &InsnData,
        graph: &mut Graph,
        mut node_of: impl FnMut(&mut Graph, Value) -> NodeId,
    ) -> Option<NodeId> {
        let mode = self.function.mode(*data.results().first()?);
        if let (Op::Pure(code), true) = (data.op, self.is_operation(data)) {
            let operands: SmallVec<[NodeId; 3]> =
                data.arguments().iter().map(|&argument| node_of(graph, argument)).collect();
            return Some(graph.operation(code, mode, &operands));
        }
        let load = self.table_load(data)?;
        let index = node_of(graph, load.index);
        let offset = if load.offset == 0 { index } else { graph.with_constant(Code::Plus, index, load.offset) };
        let mut entry = graph.lookup(&load.table, offset, data.access.mode);
        if self.checks_bounds {
            let last = load.table.len().checked_sub(data.access.mode.bytes() as usize)?;
            let operands =
                [graph.with_constant(Code::Leu, offset, last as i64), entry, graph.unknown(data.access.mode)];
            entry = graph.operation(Code::IfThenElse, data.access.mode, &operands);
        }
        Some(graph.resize(entry, mode, data.access.signed))
    }

    /// Orders blocks so that a whole loop comes before what follows it.
    pub fn progress(&self, block: Block) -> Progress {
        let around = std::iter::successors(self.loops.loop_of(block), |&inner| self.loops.loops[inner].parent);
        let mut progress: Progress = around.map(|id| self.flow.position(self.loops.loops[id].header)).collect();
        progress.reverse();
        progress.push(self.flow.position(block));
        progress
    }

    /// `None` if some insn is not plain, or the budget runs out.
    pub fn flatten(&self, span: &Span) -> Option<Flattened> {
        let (graph, inputs) = (Graph::default(), IndexSet::default());
        let mut flattener =
            Flattener { reader: self, span, graph, inputs, runs: Vec::new(), steps: 0, abandoned: Vec::new() };
        let first = Run {
            block: None,
            progress: Progress::new(),
            passed: SmallVec::new(),
            path: Vec::new(),
            values: FxHashMap::default(),
        };
        flattener.block(span.start, first, span.is_whole)?;
        let last = loop {
            let mut run = flattener.next_run()?;
            let Some(block) = run.block else { break run };
            run.values.extend(self.function[block].parameters.iter().copied().zip(run.passed.iter().copied()));
            flattener.block(block, run, true)?;
        };

        let kept = span.kept.iter().map(|value| last.values.get(value).copied());
        let mut outputs: Vec<NodeId> = last.passed.iter().copied().map(Some).chain(kept).collect::<Option<_>>()?;
        for path in std::mem::take(&mut flattener.abandoned) {
            let (goes_on, graph) = (flattener.all_hold(&path), &mut flattener.graph);
            for output in &mut outputs {
                let (mode, unknown) = (graph[*output].mode, graph.unknown(graph[*output].mode));
                *output = graph.operation(Code::IfThenElse, mode, &[goes_on, unknown, *output]);
            }
        }
        Some(Flattened {
            graph: flattener.graph,
            inputs: flattener.inputs.into_iter().collect(),
            outputs,
            steps: flattener.steps,
        })
    }
}

fn common_length(first: &[Test], second: &[Test]) -> usize {
    first.iter().zip(second).take_while(|(own, other)| own == other).count()
}

/// Whether the paths part at one test, so that no run takes both.
fn are_exclusive(first: &[Test], second: &[Test]) -> bool {
    let common = common_length(first, second);
    first.get(common).zip(second.get(common)).is_some_and(|(own, other)| own.0 == other.0)
}

fn node_of(
    function: &Function,
    graph: &mut Graph,
    inputs: &mut IndexSet<Value, FxBuildHasher>,
    run: &Run,
    value: Value,
) -> NodeId {
    let mode = function.mode(value);
    match (run.values.get(&value), function.bits(value)) {
        (Some(&node), _) => node,
        (_, Some(bits)) if mode.is_integer() => graph.bits(mode, bits),
        _ => graph.input(inputs.insert_full(value).0, mode),
    }
}

impl Flattener<'_> {
    fn nodes(&mut self, run: &Run, values: &[Value]) -> SmallVec<[NodeId; 4]> {
        values
            .iter()
            .map(|&value| node_of(self.reader.function, &mut self.graph, &mut self.inputs, run, value))
            .collect()
    }

    fn block(&mut self, block: Block, mut run: Run, is_whole: bool) -> Option<()> {
        let function = self.reader.function;
        let (&terminator, body) = function[block].insns.split_last()?;
        for data in body.iter().take(if is_whole { body.len() } else { 0 }).map(|&insn| &function[insn]) {
            let operand = |graph: &mut Graph, value| node_of(function, graph, &mut self.inputs, &run, value);
            let node = self.reader.formula(data, &mut self.graph, operand)?;
            run.values.insert(data.result(), node);
            self.steps += 1;
        }
        self.steps += 1;
        if self.steps > self.span.budget {
            return None;
        }

        let operands = self.nodes(&run, function[terminator].arguments());
        match function[terminator].op {
            Op::Return => self.runs.push(Run {
                block: None,
                progress: Progress::from_slice(&[u32::MAX]),
                passed: operands,
                ..run
            }),
            Op::Jump => self.follow(block, 0, run),
            Op::Branch(code) if self.graph[operands[0]].mode.is_integer() => {
                let test = self.graph.operation(code, Mode::SI, &operands);
                let settled = run.path.iter().find(|earlier| earlier.0 == test).map(|earlier| earlier.1);
                match settled.or(self.graph.constant_of(test).map(|holds| holds != 0)) {
                    Some(holds) => self.follow(block, usize::from(!holds), run),
                    None => {
                        for (edge, mut half) in [run.clone(), run].into_iter().enumerate() {
                            half.path.push((test, edge == 0));
                            self.follow(block, edge, half);
                        }
                    }
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn follow(&mut self, from: Block, edge: usize, mut run: Run) {
        let (reader, edge) = (self.reader, &self.reader.function[from].edges[edge]);
        run.passed = self.nodes(&run, &edge.arguments);
        (run.block, run.progress) = (Some(edge.target), reader.progress(edge.target));
        if run.block == self.span.end {
            (run.block, run.progress) = (None, Progress::from_slice(&[u32::MAX]));
        } else if reader.flow.position(edge.target) <= reader.flow.position(from) {
            if run.path.len() > reader.function.word_mode().bits() as usize + 1 {
                return self.abandoned.push(run.path);
            }
            // The next turn waits until every run has finished this one.
            run.progress.pop();
            run.progress.push(u32::MAX);
        }
        self.runs.push(run);
    }

    /// Merges the runs that are furthest behind, those with the most in common first.
    fn next_run(&mut self) -> Option<Run> {
        let earliest = self.runs.iter().min_by_key(|run| &run.progress).map(|run| (run.progress.clone(), run.block))?;
        let mut met: Vec<Run> =
            self.runs.extract_if(.., |run| run.progress == earliest.0 && run.block == earliest.1).collect();
        met.arrange_by(|first, second| first.path.cmp(&second.path));
        while met.len() > 1 {
            let at = (1..met.len()).max_by_key(|&at| common_length(&met[at - 1].path, &met[at].path))?;
            let (second, first) = (met.remove(at), met.remove(at - 1));
            let merged = self.merge(first, second, &met);
            met.insert(at - 1, merged);
        }
        met.pop()
    }

    fn merge(&mut self, mut first: Run, second: Run, waiting: &[Run]) -> Run {
        let common = common_length(&first.path, &second.path);
        let (own, other) = (first.path.split_off(common), &second.path[common..]);
        let (condition, is_first) = match (&own[..], other) {
            (&[only], _) => only,
            (_, &[only]) => (only.0, !only.1),
            _ => (self.all_hold(&own), true),
        };
        // What happens after an abandoned path does not count, so only the runs that go on need to be told apart.
        let is_all = own.len() == 1 && other.len() == 1 && own[0].0 == other[0].0
            || waiting.iter().chain(&self.runs).all(|run| are_exclusive(&run.path, &first.path));
        if !is_all {
            let either = [self.all_hold(&own), self.all_hold(other)];
            first.path.push((self.graph.operation(Code::Ior, Mode::SI, &either), true));
        }

        let mut choose = |own: &mut NodeId, other: NodeId| {
            let operands = if is_first { [condition, *own, other] } else { [condition, other, *own] };
            *own = self.graph.operation(Code::IfThenElse, self.graph[other].mode, &operands);
        };
        first.passed.iter_mut().zip(second.passed).for_each(|(own, other)| choose(own, other));
        first.values.retain(|value, own| second.values.get(value).map(|&other| choose(own, other)).is_some());
        first
    }

    fn all_hold(&mut self, tests: &[Test]) -> NodeId {
        let mut all = None;
        for &(test, holds) in tests {
            let test = if holds { test } else { self.graph.with_constant(Code::Xor, test, 1) };
            all = Some(all.map_or(test, |all| self.graph.operation(Code::And, Mode::SI, &[all, test])));
        }
        all.unwrap_or_else(|| self.graph.integer(Mode::SI, 1))
    }
}
