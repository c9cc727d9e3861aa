//! Jump threading: where the way into a join decides a branch further on, that way gets its own copy of the blocks in
//! between, without the branch.
//!
//! A walk of the dominator tree knows the conditions that hold on each edge. From every edge into a join, a few blocks
//! are run symbolically to see which branches are decided. Edges that lead down the same path share one copy.
//!
//! A path stays within one turn of a loop, so that loops keep one entry and their counters. The exception is a state
//! machine, where a turn that sets the state to a constant goes straight to that case of the next turn's switch.
//! So then does the way into the loop.
//!
//! It assumes that a copyable block means the same in two places. A copy runs only where the original would have, so it
//! keeps its promises.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rcc_machine::Code;
use rcc_rtl::analysis::{ControlFlow, Dominators, Predecessor};
use rcc_rtl::{Block, Context, Function, InsnData, Op, Value, ValueKind};
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::{Facts, Known, is_tracked, size};
use crate::cfg;
use crate::duplicate::{Duplicator, is_copyable};

const MOST_ROUNDS: u32 = 2;
const MOST_BLOCKS: usize = 6;
/// In instructions: how much one path may copy, and how large a block may be before what folds is taken off.
const LONGEST_PATH: u32 = 4;
const LONGEST_STATE_PATH: u32 = 24;
const LARGEST_BLOCK: u32 = 24;
/// How many branches that it cannot decide the path of a state machine may pass.
const MOST_FORKS: u32 = 2;

pub fn run(function: &mut Function, context: &mut Context) {
    for _ in 0..MOST_ROUNDS {
        if !thread(function, context, false) {
            break;
        }
    }
}

/// As [`run`], and through the switches of state machines too. Their loops then have several entries.
pub fn run_on_state_machines(function: &mut Function, context: &mut Context) {
    let is_on_state = |&block: &Block| {
        let last = &function[function.terminator(block)];
        matches!(last.op, Op::Switch(_))
            && matches!(function.kind(last.argument(0)), ValueKind::Parameter(home) if home != function.entry())
    };
    if function.layout.iter().any(is_on_state) {
        thread(function, context, true);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    block: Block,
    edge: usize,
    is_decided: bool,
}

type Path = SmallVec<[Step; 4]>;

fn thread(function: &mut Function, context: &Context, has_state_machine: bool) -> bool {
    if function.layout.len() < 3 || function.calls_returns_twice {
        return false;
    }
    let paths = find_paths(function, context, has_state_machine);
    let mut budget = if paths.is_empty() { 0 } else { 100 + size::of_function(function, context.machine) / 2 };
    let mut duplicator = Duplicator::default();
    for (path, (cost, entries)) in paths {
        if cost > budget || !context.spend_fuel() {
            continue;
        }
        budget -= cost;
        duplicator.copy_path(function, path.iter().map(|step| (step.block, step.is_decided.then_some(step.edge))));
        for (step, next) in path.iter().zip(&path[1..]) {
            let edge = if step.is_decided { 0 } else { step.edge };
            function[duplicator.block(step.block)].edges[edge].target = duplicator.block(next.block);
        }
        for entry in entries {
            function[entry.block].edges[entry.edge as usize].target = duplicator.block(path[0].block);
        }
    }
    let is_changed = duplicator.finish(function);
    if is_changed {
        cfg::clean(function);
    }
    is_changed
}

/// Each path, with what copying it costs and the edges that lead down it.
fn find_paths(
    function: &Function,
    context: &Context,
    has_state_machine: bool,
) -> IndexMap<Path, (u32, Vec<Predecessor>), FxBuildHasher> {
    let flow = ControlFlow::of(function);
    let dominators = Dominators::of(&flow);
    let graph = Graph::new(function, &flow, has_state_machine);
    let mut facts = Facts::new(function, context);
    let mut paths = IndexMap::<_, (_, Vec<_>), _>::default();
    for &block in &dominators.order {
        facts.enter(function, &flow, &dominators, block);
        function[block].insns.iter().for_each(|&insn| facts.learn(function, insn));
        for (target, edge) in function.successors(block).zip(0..) {
            if !graph.is_passable[target] || flow.predecessors(target).len() == 1 {
                continue;
            }
            let entry = Predecessor { block, edge };
            let found = facts.along(function, entry, |facts| {
                let mut search = Search {
                    function,
                    context,
                    graph: &graph,
                    facts,
                    start: block,
                    values: Vec::new(),
                    path: Path::new(),
                    best: None,
                };
                search.follow(block, edge as usize, Progress::default());
                search.best
            });
            if let Some((path, cost)) = found {
                paths.entry(path).or_insert((cost, Vec::new())).1.push(entry);
            }
        }
    }
    if has_state_machine {
        // The way into a loop skips its switch only where the loop gets several entries anyway.
        let enters_loop = |path: &Path, entry: &Predecessor| {
            let blocks = || path.iter().map(|step| step.block);
            let mut steps = std::iter::once(entry.block).chain(blocks()).zip(blocks());
            steps.any(|(from, to)| graph.is_header[to] && !graph.is_backward(from, to))
        };
        let end = |path: &Path| path.last().map(|step| step.block);
        let within = paths.iter().filter(|(path, (_, entries))| entries.iter().any(|entry| !enters_loop(path, entry)));
        let skipped: FxHashSet<_> = within.map(|(path, _)| end(path)).collect();
        paths.retain(|path, _| skipped.contains(&end(path)));
    }
    paths
}

struct Graph<'g> {
    flow: &'g ControlFlow,
    is_passable: SecondaryMap<Block, bool>,
    is_header: SecondaryMap<Block, bool>,
    /// Some switch is on a parameter, and paths may go round a loop to reach it.
    has_state_machine: bool,
}

impl<'g> Graph<'g> {
    fn new(function: &Function, flow: &'g ControlFlow, has_state_machine: bool) -> Graph<'g> {
        let mut graph = Graph {
            flow,
            is_passable: rcc_rtl::side_table(function.blocks.len()),
            is_header: rcc_rtl::side_table(function.blocks.len()),
            has_state_machine,
        };
        for &block in &flow.order {
            let last = &function[function.terminator(block)];
            graph.is_passable[block] = matches!(last.op, Op::Jump | Op::Branch(_) | Op::Switch(_))
                && function[block].insns.len() as u32 <= LARGEST_BLOCK
                && is_copyable(function, block);
            graph.is_header[block] = flow.predecessors(block).iter().any(|from| graph.is_backward(from.block, block));
        }
        graph
    }

    fn is_backward(&self, from: Block, to: Block) -> bool {
        self.flow.position(to) <= self.flow.position(from)
    }
}

/// What the path has made of a value.
#[derive(Clone, Copy)]
struct Outcome {
    /// What it is equal to among the values at the path's start.
    equal: Option<Value>,
    known: Known,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    cost: u32,
    forks: u32,
    /// Only a switch can pay for this path.
    needs_switch: bool,
}

struct Search<'s> {
    function: &'s Function,
    context: &'s Context<'s>,
    graph: &'s Graph<'s>,
    facts: &'s Facts<'s>,
    start: Block,
    /// The values that the path defines. What `facts` says of them is about an earlier turn.
    values: Vec<(Value, Outcome)>,
    path: Path,
    best: Option<(Path, u32)>,
}

impl Search<'_> {
    fn outcome(&self, value: Value) -> Outcome {
        let defined = self.values.iter().rev().find(|entry| entry.0 == value);
        defined
            .map_or_else(|| Outcome { equal: Some(value), known: self.facts.of(self.function, value) }, |entry| entry.1)
    }

    fn follow(&mut self, from: Block, index: usize, mut progress: Progress) {
        let (function, graph) = (self.function, self.graph);
        let edge = &function[from].edges[index];
        let block = edge.target;
        let is_new = block != self.start && self.path.iter().all(|step| step.block != block);
        let may_enter = !graph.is_header[block] || graph.has_state_machine;
        if !is_new || !may_enter || !graph.is_passable[block] || self.path.len() == MOST_BLOCKS {
            return;
        }
        let mark = self.values.len();
        let arguments: SmallVec<[Outcome; 8]> = edge.arguments.iter().map(|&argument| self.outcome(argument)).collect();
        self.values.extend(function[block].parameters.iter().copied().zip(arguments));
        progress.cost += self.run_block(block);
        progress.needs_switch |= graph.is_header[block];
        if progress.cost <= if graph.has_state_machine { LONGEST_STATE_PATH } else { LONGEST_PATH } {
            self.leave(block, progress);
        }
        self.values.truncate(mark);
    }

    fn leave(&mut self, block: Block, progress: Progress) {
        let last = &self.function[self.function.terminator(block)];
        match (last.op, self.decide_edge(last)) {
            (Op::Jump, _) => self.take(Step { block, edge: 0, is_decided: false }, progress),
            (_, Some(edge)) => self.take(Step { block, edge, is_decided: true }, progress),
            (Op::Branch(_), None) if self.graph.has_state_machine && progress.forks < MOST_FORKS => {
                let progress = Progress { cost: progress.cost + 1, forks: progress.forks + 1, needs_switch: true };
                (0..2).for_each(|edge| self.take(Step { block, edge, is_decided: false }, progress));
            }
            _ => {}
        }
    }

    fn take(&mut self, step: Step, progress: Progress) {
        let function = self.function;
        self.path.push(step);
        let is_switch = matches!(function[function.terminator(step.block)].op, Op::Switch(_));
        let limit = match () {
            () if self.context.options.for_size => 0,
            () if is_switch => LONGEST_STATE_PATH,
            () => LONGEST_PATH,
        };
        let repeats_loop = self.graph.is_backward(step.block, function[step.block].edges[step.edge].target);
        let steps_counter = repeats_loop && progress.cost > 0;
        if step.is_decided && progress.cost <= limit && (is_switch || !progress.needs_switch && !steps_counter) {
            self.best = Some((self.path.clone(), progress.cost));
        }
        if !(is_switch && progress.needs_switch) {
            self.follow(step.block, step.edge, progress);
        }
        self.path.pop();
    }

    /// Works out what it can of the block's values, and returns the size of what does not fold.
    fn run_block(&mut self, block: Block) -> u32 {
        let function = self.function;
        let mut cost = 0;
        for &insn in function[block].insns.iter().filter(|&&insn| !function[insn].op.always_terminates()) {
            let data = &function[insn];
            let mut folds = false;
            for &result in data.results() {
                let known = self.evaluate(data, result).unwrap_or_else(|| Known::any(function.mode(result)));
                folds = known.as_constant().is_some();
                self.values.push((result, Outcome { equal: None, known }));
            }
            cost += if folds { 0 } else { size::of_insn(function, self.context.machine, insn) };
        }
        cost
    }

    fn evaluate(&self, data: &InsnData, result: Value) -> Option<Known> {
        let mode = Some(self.function.mode(result)).filter(|&mode| is_tracked(mode))?;
        let Op::Pure(code) = data.op else { return None };
        if code.is_comparison() {
            return Some(
                self.decide(code, data).map_or(Known::range(mode, 0, 1), |holds| Known::constant(holds.into())),
            );
        }
        let known = |&argument: &Value| is_tracked(self.function.mode(argument)).then(|| self.outcome(argument).known);
        let operands: SmallVec<[Known; 3]> = data.arguments().iter().map(known).collect::<Option<_>>()?;
        Some(Known::of_operation(code, mode, &operands, false))
    }

    fn decide_edge(&self, last: &InsnData) -> Option<usize> {
        match last.op {
            Op::Branch(code) => self.decide(code, last).map(|holds| (!holds).into()),
            Op::Switch(switch) => {
                self.outcome(last.argument(0)).known.as_constant().map(|value| self.function[switch].edge_for(value))
            }
            _ => None,
        }
    }

    fn decide(&self, code: Code, comparison: &InsnData) -> Option<bool> {
        let mode = self.function.mode(comparison.argument(0));
        let [left, right] = [0, 1].map(|index| self.outcome(comparison.argument(index)));
        match left.equal.zip(right.equal) {
            Some((address, zero)) if self.is_object(address) && self.function.integer(zero) == Some(0) => {
                matches!(code, Code::Eq | Code::Ne).then_some(code == Code::Ne)
            }
            Some((left, right)) => self.facts.decide(self.function, code, left, right),
            None => is_tracked(mode).then(|| left.known.orderings(mode, right.known).decide(code, mode))?,
        }
    }

    /// Whether the value is an address that cannot be null.
    fn is_object(&self, value: Value) -> bool {
        match self.function.kind(value) {
            ValueKind::Frame(_, 0) => true,
            ValueKind::Symbol(symbol, 0) => {
                !self.context.module[symbol].may_be_null() && self.context.options.null_is_invalid
            }
            _ => false,
        }
    }
}
